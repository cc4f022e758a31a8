//! Wrapping, messages, printing and assertions.

use crate::build::*;

fn with_slots(processes: usize, storage: Storage, initials: &[i32]) -> Network {
    let mut net = network(processes);
    for &initial in initials {
        net.add_slot(Slot { initial, storage, ..net.slots[0].clone() });
    }
    net
}

fn run(net: &Network, edges: &[EdgeRef]) -> Run {
    replay(net, &ANYTHING, Runs::default(), &trace(net, &[("0", edges)])).unwrap()
}

fn expect(value: i32, start: usize) -> Statement {
    Statement::Expect(Expr::Const(value), Span::new(Id::new(0), start..start))
}

/// The kind and the place of the fault that a move with `update` shows to `query`.
fn fault(query: &Query, update: Vec<Statement>) -> Result<(FaultKind, u32), Flaw> {
    let mut net = network(1);
    let edge = net.alone(vec![], update);
    match outcome(&net, query, &ending(&net, Ending::FaultyMove(vec![edge])))? {
        RunEnd::Fault(_, fault) => Ok((fault.kind, fault.span.start)),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_store_wraps_and_yields_what_was_stored() {
    for value in [i32::MIN, -7, -3, -2, 3, 4, 9, i32::MAX] {
        let mut net = with_slots(1, Storage::State, &[0]);
        let range = Interval::new(-2, 3);
        net.slots.iter_mut().for_each(|slot| slot.range = range);
        net.slots[0].overflow = Overflow::Wrap;
        let Statement::Eval(inner) = set_v(value) else { unreachable!() };
        let edge = net.alone(vec![], vec![store(1, None, inner)]);
        assert_eq!(run(&net, &[edge]).last.values, [range.wrap(value); 2]);
    }
}

#[test]
fn a_copy_can_shift_a_queue() {
    let mut net = with_slots(1, Storage::State, &[1, 2, 3]);
    let shift =
        Statement::Copy { target: place(0), source: place(1), len: 3, span: Span::default() };
    let edge = net.alone(vec![], vec![shift]);
    assert_eq!(run(&net, &[edge]).last.values, [1, 2, 3, 3]);
}

#[test]
fn a_message_that_the_receiver_refuses() {
    let mut net = with_slots(2, Storage::Scratch, &[0]);
    let [good, bad] = [2, 0].map(|message| {
        net.add(0, send(BINARY), vec![], vec![store(1, None, Expr::Const(message))])
    });
    let message = || Expr::Load(place(1));
    let update = vec![Statement::Require(message()), store(0, None, message())];
    let receiver = net.add(1, receive(BINARY), vec![], update);
    assert_eq!(run(&net, &[good, receiver]).steps[0].changes, [Change::Slot(Id::new(0), 2)]);
    assert_eq!(flaw(&net, "0", &[bad, receiver]), Some(Flaw::Unmet));

    edge_mut(&mut net, good).guard = vec![data(v())];
    let blocked = Interpreter::new(&net).explain_deadlock(&initial(&net)).unwrap().unwrap();
    assert_eq!(blocked[1].edges, [(receiver, Obstacle::Unmet)]);
}

#[test]
fn a_step_has_what_it_printed() {
    let names = || Notation::Named(["", "ack"].map(String::from).into());
    let values = [
        (-5, Notation::Signed),
        (-1, Notation::Unsigned(16)),
        (8, Notation::Unsigned(8)),
        (65, Notation::Character),
        (1, names()),
        (0, names()),
    ];
    let pieces = values.into_iter().flat_map(|(value, notation)| {
        [Piece::Value(Expr::Const(value), notation), Piece::Text(" ".into())]
    });
    let mut net = network(1);
    let edge = net.alone(vec![], vec![Statement::Print(pieces.collect())]);
    assert_eq!(run(&net, &[edge]).steps[0].output, "-5 ffffffff 10 A ack 0 ");
}

#[test]
fn an_assertion_that_holds() {
    assert_eq!(fault(&Query::Assertions, vec![expect(1, 1)]), Err(Flaw::NoFault));
    let update = vec![expect(1, 1), expect(0, 2), expect(0, 3)];
    assert_eq!(fault(&Query::Assertions, update), Ok((FaultKind::Assertion, 2)));
}

#[test]
fn a_false_expectation_that_another_query_takes_for_a_fault() {
    assert_eq!(fault(&ANYTHING, vec![expect(0, 1)]), Err(Flaw::NoFault));
}

#[test]
fn a_false_expectation_counts_before_a_fault_and_not_after() {
    let fail = || Statement::Fail(FaultKind::Stated(0), Span::default());
    assert_eq!(
        fault(&Query::Assertions, vec![expect(0, 1), fail()]),
        Ok((FaultKind::Assertion, 1))
    );
    assert_eq!(
        fault(&Query::Assertions, vec![fail(), expect(0, 1)]),
        Ok((FaultKind::Stated(0), 0))
    );
}

#[test]
fn a_false_expectation_in_a_move_that_is_then_disabled() {
    let update = vec![expect(0, 1), Statement::Require(v())];
    assert_eq!(fault(&Query::Assertions, update), Err(Flaw::Unmet));
}

#[test]
fn a_long_loop_through_large_states_replays() {
    let mut net = with_slots(1, Storage::State, &[0; 5_000]);
    net.clocks.clear();
    let round = [("0", hop(&mut net, 0, 1, 1)), ("0", hop(&mut net, 1, 0, 0))];
    let settles = Ltl::Eventually(Box::new(Ltl::Always(Box::new(Ltl::Atom(v())))));
    let end = among(FAIR, &net, &ltl(settles), &lasso(&net, 2, &round.repeat(50_000)));
    assert!(matches!(end, Ok(RunEnd::Loop { start: 2, .. })), "{end:?}");
}
