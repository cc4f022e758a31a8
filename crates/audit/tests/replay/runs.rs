//! What the interpreter makes of right traces.

use crate::build::*;

fn fault_kind(net: &Network, query: &Query, claim: Ending) -> Option<FaultKind> {
    match outcome(net, query, &ending(net, claim)) {
        Ok(RunEnd::Fault(_, fault)) => Some(fault.kind),
        _ => None,
    }
}

#[test]
fn a_run_lists_what_each_move_changed_with_the_sender_first() {
    let mut net = network(2);
    let sender = net.add(1, send(BINARY), vec![], vec![set_v(1), set_clock(X, Some(Y), 1)]);
    let double = store(0, Some(BinaryOp::Multiply), Expr::Const(2));
    let receiver = net.add(0, receive(BINARY), vec![], vec![double]);
    let trace = Trace { final_delay: time("1/3"), ..trace(&net, &[("1/2", &[sender, receiver])]) };
    let run = replay(&net, &ANYTHING, Runs::default(), &trace).unwrap();
    assert_eq!(run.steps[0].channel, Some(Id::new(BINARY)));
    assert_eq!(
        run.steps[0].changes,
        [Change::Slot(Id::new(0), 2), Change::Clock(Id::new(X), time("3/2"))]
    );
    assert_eq!(run.last.clocks, [time("11/6"), time("5/6")]);
}

#[test]
fn one_of_very_many_broadcast_combinations_is_checked_alone() {
    let mut net = network(200);
    net.processes[7].priority = 1;
    let mut edges = vec![net.plain(0, send(BROADCAST))];
    for process in 1..200 {
        edges.push([0, 1, 2].map(|_| net.plain(process, receive(BROADCAST)))[process % 3]);
    }
    assert_eq!(flaw(&net, "1", &edges), None);
    net.channels[BINARY].priority = 1;
    assert_eq!(flaw(&net, "1", &edges), None);
}

#[test]
fn the_moves_are_all_combinations_at_the_highest_priority() {
    let mut net = network(3);
    net.plain(0, Sync::Internal);
    net.plain(0, send(BROADCAST));
    for process in [1, 1, 2, 2] {
        net.plain(process, receive(BROADCAST));
    }
    let count = |net: &Network| Interpreter::new(net).moves(&initial(net)).unwrap().len();
    assert_eq!(count(&net), 5);
    net.processes[2].priority = 1;
    assert_eq!(count(&net), 4);
    net.default_priority = 1;
    assert_eq!(count(&net), 1);
}

#[test]
fn initial_states_combine_locations_and_meet_their_invariants() {
    let mut net = network(2);
    net.processes[0].initial = (0..3).map(Id::new).collect();
    net.processes[1].initial = (0..2).map(Id::new).collect();
    net.at(0, 2).invariant = vec![data(v())];
    assert_eq!(Interpreter::new(&net).initial_states().unwrap().len(), 4);
}

#[test]
fn a_faulty_sender_needs_no_partner_and_may_address_a_committed_receiver() {
    let mut net = network(2);
    let sender = net.add(0, send(BINARY), vec![data(invalid())], vec![]);
    let kind = |net: &Network| fault_kind(net, &ANYTHING, Ending::FaultyMove(vec![sender]));
    assert_eq!(kind(&net), Some(FaultKind::DivisionByZero));
    net.at(1, 0).urgency = Urgency::Committed;
    assert_eq!(kind(&net), None);
    net.add(1, receive(BINARY), vec![data(v())], vec![]);
    assert_eq!(kind(&net), Some(FaultKind::DivisionByZero));
}

#[test]
fn a_receiver_with_a_bad_index_listens_on_its_whole_array() {
    let mut net = network(2);
    net.channels[0].kind = ChannelKind::Broadcast;
    let range = Interval::new(1, 2);
    let indices = vec![Index { value: v(), range, stride: 1, span: Span::default() }];
    let edges =
        vec![net.plain(0, send(1)), net.plain(1, Sync::Receive(Place { indices, ..place(0) }))];
    assert_eq!(flaw(&net, "0", &edges[..1]), Some(Flaw::NotACandidate));
    assert_eq!(
        fault_kind(&net, &ANYTHING, Ending::FaultyMove(edges)),
        Some(FaultKind::BadIndex { value: 0, range })
    );
}

#[test]
fn a_rate_is_faulty_at_the_start_or_on_entering_its_location() {
    let mut net = network(1);
    let edge = net.plain(0, Sync::Internal);
    net.at(0, 1).rates = vec![rate(X, 2)];
    assert_eq!(
        fault_kind(&net, &ANYTHING, Ending::FaultyMove(vec![edge])),
        Some(FaultKind::Rate(2))
    );
    net.at(0, 0).rates = vec![rate(X, 3)];
    assert_eq!(fault_kind(&net, &ANYTHING, Ending::FaultyState), Some(FaultKind::Rate(3)));
    assert!(matches!(flaw(&net, "1", &[edge]), Some(Flaw::Fault(_))));
}

#[test]
fn any_kind_of_query_can_be_faulty_but_only_where_it_is_read() {
    let net = network(1);
    let bad = || Predicate::Data(invalid());
    let measure = |among| {
        Query::Extremes(Measure {
            direction: Direction::Supremum,
            among,
            quantities: vec![(String::new(), Quantity::Data(invalid()))],
        })
    };
    let kind = |query| fault_kind(&net, &query, Ending::FaultyState);
    let formula = Ltl::Until(Box::new([Ltl::Atom(v()), Ltl::Atom(invalid())]));
    for query in [
        Query::Inevitable(bad()),
        Query::LeadsTo(Predicate::TRUE, bad()),
        ltl(formula),
        measure(Predicate::TRUE),
    ] {
        assert_eq!(kind(query), Some(FaultKind::DivisionByZero));
    }
    assert_eq!(kind(measure(Predicate::Data(v()))), None);
    assert_eq!(kind(Query::Reachable(Predicate::Or(vec![Predicate::TRUE, bad()]))), None);
}

/// `v = f(limit)`, where `f(n)` counts the rounds of a loop over `0..=9` that returns at `n`.
fn count_rounds(limit: i32) -> Evaluated<Vec<i32>> {
    let mut net = network(1);
    let scratch =
        Slot { storage: Storage::Scratch, range: Interval::new(0, 20), ..net.slots[0].clone() };
    let [n, i, result] = [(); 3].map(|()| net.add_slot(scratch.clone()));
    let span = Span::default();
    let reached = Expr::binary(BinaryOp::Equal, Expr::slot(i), Expr::slot(n), span);
    let round = vec![
        Statement::If(reached, vec![Statement::Return], vec![]),
        store(result.index(), Some(BinaryOp::Add), Expr::Const(1)),
        Statement::Continue,
        Statement::Assert(Expr::Const(0), span),
    ];
    net.functions.push(Function {
        name: "f".into(),
        parameters: vec![Parameter { first: n, len: 1 }],
        result: Some(result),
        body: vec![
            store(result.index(), None, Expr::Const(0)),
            Statement::ForEach { slot: i, range: Interval::new(0, 9), body: round, span },
        ],
        span,
    });
    let call =
        Call { function: Id::new(0), arguments: vec![Argument::Value(Expr::Const(limit))], span };
    let edge = net.alone(vec![], vec![store(0, None, Expr::Call(Box::new(call)))]);
    let taken = Interpreter::new(&net).step(&initial(&net), &[edge]).unwrap();
    taken.successor.map(|state| state.values)
}

#[test]
fn a_call_checks_its_arguments_must_return_and_leaves_no_scratch_behind() {
    assert_eq!(count_rounds(3), Ok(vec![3, 0, 0, 0]));
    assert_eq!(count_rounds(15).unwrap_err().kind, FaultKind::NoResult);
    assert_eq!(
        count_rounds(21).unwrap_err().kind,
        FaultKind::OutOfRange { slot: Id::new(1), value: 21 }
    );
}
