//! Whether a loop can repeat for ever, and whether time then diverges.

use crate::build::*;

#[derive(Debug, PartialEq)]
enum Repeats {
    Periodic,
    Shifting,
    Zeno,
}
use Repeats::*;

fn repeats(net: &Network, start: usize, steps: &[(&str, EdgeRef)]) -> Result<Repeats, Flaw> {
    outcome(net, &ANY_PATH, &lasso(net, start, steps)).map(|end| match end {
        RunEnd::Loop { zeno: true, .. } => Zeno,
        RunEnd::Loop { periodic: true, .. } => Periodic,
        RunEnd::Loop { .. } => Shifting,
        other => panic!("{other:?}"),
    })
}

fn drifts(clock: &str) -> Result<Repeats, Flaw> {
    Err(Flaw::LoopDrifts(clock.into()))
}

fn open(name: &str) -> Result<Repeats, Flaw> {
    Err(Flaw::LoopOpen(name.into()))
}

#[test]
fn a_loop_needs_a_step_and_no_final_delay() {
    let mut net = network(1);
    let edge = net.cycle(vec![], vec![]);
    assert_eq!(repeats(&net, 1, &[("1", edge)]), Err(Flaw::BadLoop));
    assert_eq!(repeats(&net, 0, &[]), Err(Flaw::BadLoop));
    let trace = Trace { final_delay: Time::ONE, ..lasso(&net, 0, &[("1", edge)]) };
    assert_eq!(outcome(&net, &ANY_PATH, &trace), Err(Flaw::BadLoop));
}

#[test]
fn a_loop_must_restore_locations_and_values() {
    let mut net = network(1);
    let (leave, set) = (net.alone(vec![], vec![]), net.cycle(vec![], vec![set_v(1)]));
    assert_eq!(repeats(&net, 0, &[("1", leave)]), open("P0"));
    assert_eq!(repeats(&net, 0, &[("1", set)]), open("v"));
    assert_eq!(repeats(&net, 1, &[("1", set), ("1", set)]), Ok(Periodic));
}

#[test]
fn a_meta_slot_matters_only_if_its_old_value_is_used() {
    let mut net = network(1);
    net.slots[0].storage = Storage::Meta;
    let copy = net.add_slot(net.slots[0].clone()).index();
    let count = || store(0, Some(BinaryOp::Add), Expr::Const(1));
    let successor = Expr::binary(BinaryOp::Add, v(), Expr::Const(1), Span::default());
    let Statement::Eval(counted) = count() else { unreachable!() };
    for (guard, update, expected) in [
        (vec![], vec![set_v(1), store(copy, None, v())], Ok(Periodic)),
        (vec![], vec![count()], Ok(Periodic)),
        (vec![], vec![store(0, None, successor)], Ok(Periodic)),
        (vec![], vec![count(), store(copy, None, v())], open("v")),
        (vec![], vec![store(copy, None, counted)], open("v")),
        (vec![data(v_is(0))], vec![set_v(1)], open("v")),
    ] {
        let edge = net.cycle(guard, update);
        assert_eq!(repeats(&net, 0, &[("1", edge)]), expected);
    }
}

#[test]
fn a_meta_slot_that_the_query_reads_matters() {
    let mut net = network(1);
    net.slots[0].storage = Storage::Meta;
    let edge = net.cycle(vec![], vec![set_v(1)]);
    for query in
        [Query::Recurrent(Predicate::Data(v_is(0))), ltl(Ltl::Eventually(Box::new(Ltl::Atom(v()))))]
    {
        assert_eq!(
            outcome(&net, &query, &lasso(&net, 0, &[("1", edge)])),
            Err(Flaw::LoopOpen("v".into()))
        );
    }
}

#[test]
fn a_clock_that_only_other_edges_test_does_not_matter() {
    let mut net = network(1);
    let edge = net.cycle(vec![clock(X, Equal, 1)], vec![reset(X)]);
    net.alone(vec![clock(Y, Greater, 100)], vec![]);
    let query = Query::Inevitable(Predicate::Deadlock);
    let end = RunEnd::Loop { start: 0, periodic: true, zeno: false };
    assert_eq!(outcome(&net, &query, &lasso(&net, 0, &[("1", edge)])), Ok(end));
}

#[test]
fn a_growing_clock_must_be_above_its_constant_at_both_ends() {
    let mut net = network(1);
    let early = net.cycle(vec![clock(Y, LessOrEqual, 9)], vec![]);
    let late = net.cycle(vec![clock(Y, GreaterOrEqual, 2)], vec![]);
    assert_eq!(repeats(&net, 1, &[("1", early), ("1", early)]), drifts("y"));
    assert_eq!(repeats(&net, 1, &[("2", late), ("1", late)]), drifts("y"));
    assert_eq!(repeats(&net, 1, &[("3", late), ("1", late)]), Ok(Periodic));
}

#[test]
fn an_invariant_tests_a_clock() {
    let mut net = network(1);
    let edge = net.cycle(vec![], vec![]);
    net.at(0, 0).invariant = vec![clock(Y, LessOrEqual, 9)];
    assert_eq!(repeats(&net, 0, &[("1", edge)]), drifts("y"));
}

#[test]
fn the_query_tests_a_clock() {
    let mut net = network(1);
    let edge = net.cycle(vec![], vec![]);
    let query = Query::PotentiallyAlways(x(Less, 9));
    assert_eq!(
        outcome(&net, &query, &lasso(&net, 0, &[("1", edge)])),
        Err(Flaw::LoopDrifts("x".into()))
    );
}

#[test]
fn an_absent_broadcast_receiver_tests_a_clock() {
    let mut net = network(2);
    let edge = net.cycle(vec![], vec![]);
    net.processes[0].edges[0].sync = send(BROADCAST);
    net.add(1, receive(BROADCAST), vec![clock(Y, Greater, 9)], vec![]);
    assert_eq!(repeats(&net, 0, &[("1", edge)]), drifts("y"));
}

#[test]
fn an_edge_of_higher_priority_tests_a_clock() {
    let mut net = network(2);
    let edge = net.cycle(vec![], vec![]);
    net.add(1, Sync::Internal, vec![clock(Y, Greater, 9)], vec![]);
    net.processes[1].priority = 1;
    assert_eq!(repeats(&net, 0, &[("1", edge)]), drifts("y"));
}

#[test]
fn fractions_may_shift_but_must_keep_their_order() {
    let mut net = network(1);
    let guard = || vec![clock(X, Less, 1), clock(Y, Less, 1)];
    let [a, b] = [X, Y].map(|own| net.cycle(guard(), vec![reset(own)]));
    let wait = net.cycle(guard(), vec![]);
    let steps = [("1/9", a), ("1/9", wait), ("1/9", b), ("1/5", a), ("1/9", wait)];
    assert_eq!(repeats(&net, 2, &steps), Ok(Shifting));
    let steps = [("1/9", a), ("1/9", wait), ("1/9", a), ("1/5", b), ("1/9", wait)];
    assert_eq!(repeats(&net, 2, &steps), drifts("x"));
}

#[test]
fn a_difference_must_keep_its_truth_even_above_the_constants() {
    let mut net = network(1);
    let wait = net.cycle(vec![], vec![]);
    let test = net.cycle(vec![difference(X, Some(Y), LessOrEqual, 1)], vec![]);
    let part = net.cycle(vec![], vec![reset(Y)]);
    assert_eq!(repeats(&net, 1, &[("5", wait), ("1", test)]), Ok(Shifting));
    assert_eq!(
        repeats(&net, 1, &[("5", wait), ("1", test), ("0", part), ("5", wait)]),
        drifts("x")
    );
}

#[test]
fn an_assigned_number_raises_the_constants_of_a_difference() {
    let mut net = network(1);
    let edge = net.cycle(vec![difference(Y, Some(X), LessOrEqual, 1)], vec![set_clock(X, None, 9)]);
    assert_eq!(repeats(&net, 1, &[("2", edge), ("1", edge)]), drifts("y"));
}

#[test]
fn a_copied_clock_inherits_the_constant_of_its_copy() {
    let mut net = network(1);
    let copy = net.cycle(vec![], vec![set_clock(X, Some(Y), 0)]);
    let test = net.cycle(vec![clock(X, Less, 9)], vec![reset(X)]);
    assert_eq!(repeats(&net, 0, &[("1", copy), ("0", test)]), drifts("y"));
}

#[test]
fn a_copy_hands_its_differences_on_to_its_source() {
    let mut net = network(1);
    let wait = net.cycle(vec![], vec![]);
    let copy = net.cycle(vec![difference(X, Some(Y), Less, 3)], vec![set_clock(X, Some(Y), 0)]);
    assert_eq!(repeats(&net, 1, &[("9", wait), ("1", copy)]), Ok(Shifting));
}

#[test]
fn a_difference_that_copies_shift_without_end_must_recur_exactly() {
    let mut net = network(1);
    let wait = net.cycle(vec![], vec![]);
    let gain = net.cycle(vec![difference(X, Some(Y), Less, 3)], vec![set_clock(X, Some(X), 1)]);
    assert_eq!(repeats(&net, 1, &[("9", wait), ("1", gain)]), drifts("x"));
}

#[test]
fn with_a_stopwatch_a_region_is_not_enough() {
    let mut net = network(1);
    let enter = net.alone(vec![clock(X, Less, 1)], vec![]);
    let back = net.alone(vec![], vec![]);
    let edge = &mut net.processes[0].edges[back.edge];
    (edge.source, edge.target) = (edge.target, edge.source);
    net.at(0, 1).rates = vec![rate(X, 0)];
    let steps = |delay| [("1/9", enter), ("1", back), (delay, enter), ("1", back)];
    assert_eq!(repeats(&net, 2, &steps("1/9")), drifts("x"));
    assert_eq!(repeats(&net, 2, &steps("0")), Ok(Periodic));
}

#[test]
fn a_loop_without_delay_is_zeno() {
    let mut net = network(1);
    let edge = net.cycle(vec![], vec![]);
    assert_eq!(repeats(&net, 0, &[("0", edge)]), Ok(Zeno));
    let check = |delay| among(NON_ZENO, &net, &ANY_PATH, &lasso(&net, 0, &[(delay, edge)])).err();
    assert_eq!((check("0"), check("1/9")), (Some(Flaw::Zeno), None));
}

#[test]
fn a_bounded_clock_that_is_never_reset_makes_a_loop_zeno() {
    let mut net = network(1);
    let edge = net.cycle(vec![clock(X, Less, 1)], vec![reset(Y)]);
    assert_eq!(repeats(&net, 1, &[("1/2", edge), ("1/4", edge)]), Ok(Zeno));
}

#[test]
fn a_copy_renews_a_clock_only_if_its_source_is_renewed() {
    let mut net = network(1);
    let copy = |to, from| set_clock(to, Some(from), 0);
    let guard = || vec![clock(X, Less, 1), clock(Y, Less, 1)];
    let handed = net.cycle(guard(), vec![copy(X, Y), copy(Y, X)]);
    let renewed = net.cycle(guard(), vec![copy(X, Y), reset(Y)]);
    assert_eq!(repeats(&net, 1, &[("1/2", handed), ("1/4", handed)]), Ok(Zeno));
    assert_eq!(repeats(&net, 1, &[("1/2", renewed), ("1/4", renewed)]), Ok(Shifting));
}

#[test]
fn whatever_is_called_periodic_can_be_unrolled() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut unrolled = 0;
    for _ in 0..20_000 {
        let mut net = network(1);
        let mut edge = || {
            let (own, other) = rng.choice([(X, Y), (Y, X)]).unwrap();
            let relation = rng.choice([Less, LessOrEqual, GreaterOrEqual, Greater]).unwrap();
            let guard = difference(own, rng.bool().then_some(other), relation, rng.i32(0..4));
            let set = set_clock(rng.usize(..2), rng.bool().then(|| rng.usize(..2)), rng.i32(0..2));
            let (guard, update) = (rng.bool().then_some(guard), rng.bool().then_some(set));
            let delay = rng.choice(["0", "1/2", "1", "3"]).unwrap();
            (delay, net.cycle(guard.into_iter().collect(), update.into_iter().collect()))
        };
        let steps = [edge(), edge(), edge(), edge()];
        if repeats(&net, 1, &steps) == Ok(Periodic) {
            let rounds = [&steps[..1], &steps[1..].repeat(9)].concat();
            let trace = Trace { ending: Ending::Witness, ..lasso(&net, 0, &rounds) };
            assert_eq!(outcome(&net, &ANYTHING, &trace), Ok(RunEnd::Witness), "{steps:?}");
            unrolled += 1;
        }
    }
    assert!(unrolled > 1000);
}
