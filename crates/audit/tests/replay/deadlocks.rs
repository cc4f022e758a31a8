//! Deadlock in dense time, and its explanation.

use crate::build::*;

fn explain(net: &Network, x: &str, y: &str) -> Option<Vec<Blocked>> {
    let state = State { clocks: vec![time(x), time(y)], ..initial(net) };
    Interpreter::new(net).explain_deadlock(&state).unwrap()
}

fn stuck(net: &Network, x: &str, y: &str) -> bool {
    explain(net, x, y).is_some()
}

#[test]
fn a_window_between_two_strict_bounds_is_found() {
    let mut net = network(1);
    net.alone(vec![clock(X, Greater, 7), clock(Y, Less, 7)], vec![]);
    assert!(!stuck(&net, "1/1000", "0"));
    assert!(stuck(&net, "0", "0"));
}

#[test]
fn waiting_ends_at_the_invariant_and_never_starts_when_urgent() {
    let mut net = network(1);
    net.alone(vec![clock(X, GreaterOrEqual, 3)], vec![]);
    net.at(0, 0).invariant = vec![clock(Y, LessOrEqual, 3)];
    assert!(!stuck(&net, "0", "0"));
    assert!(stuck(&net, "0", "1/2"));
    net.at(0, 0).invariant = vec![clock(Y, Less, 3)];
    assert!(stuck(&net, "0", "0"));
    net.at(0, 0).urgency = Urgency::Urgent;
    assert!(stuck(&net, "2", "0"));
}

#[test]
fn a_reset_makes_a_difference_in_the_target_depend_on_the_delay() {
    let mut net = network(1);
    net.alone(vec![], vec![set_clock(X, None, 9)]);
    net.at(0, 1).invariant = vec![difference(X, Some(Y), Equal, 2)];
    assert!(!stuck(&net, "0", "1/3"));
    assert!(stuck(&net, "0", "22/3"));
}

#[test]
fn a_copy_carries_the_delay_into_a_stopped_clock() {
    let mut net = network(1);
    net.at(0, 0).rates = vec![rate(X, 0)];
    net.at(0, 1).invariant = vec![clock(X, Equal, 9)];
    net.alone(vec![], vec![]);
    assert!(stuck(&net, "0", "1/3"));
    net.alone(vec![], vec![set_clock(X, Some(Y), 2)]);
    assert!(!stuck(&net, "0", "1/3"));
}

#[test]
fn a_broadcast_can_wait_for_a_fatal_receiver_to_drop_out() {
    let mut net = network(2);
    net.add(0, send(BROADCAST), vec![clock(Y, Less, 6)], vec![]);
    net.add(1, receive(BROADCAST), vec![clock(X, LessOrEqual, 5)], vec![]);
    net.at(1, 1).invariant = vec![data(v())];
    assert!(!stuck(&net, "0", "1/2"));
    assert!(stuck(&net, "0", "1"));
}

#[test]
fn a_faulty_move_rules_out_deadlock() {
    let mut net = network(1);
    net.add(0, send(BINARY), vec![clock(X, Equal, 4), data(invalid())], vec![]);
    assert!(!stuck(&net, "1/2", "0"));
    assert!(stuck(&net, "9/2", "0"));
}

#[test]
fn each_edge_gets_the_obstacle_that_waiting_cannot_overcome() {
    let mut net = network(3);
    net.slots[0].overflow = Overflow::Disable;
    net.interactions.push(interaction(&[(0, Attendance::Required), (2, Attendance::Required)]));
    let later = || vec![clock(X, Greater, 1)];
    net.alone(vec![clock(X, Greater, 1), clock(X, Greater, 5)], vec![]);
    net.add(0, send(BINARY), later(), vec![]);
    net.add(0, Sync::Event(Id::new(0)), later(), vec![]);
    net.alone(later(), vec![set_v(4)]);
    net.alone(later(), vec![set_clock(Y, None, 9)]);
    net.at(1, 0).invariant = vec![clock(Y, LessOrEqual, 3)];
    net.at(2, 0).invariant = vec![clock(Y, Less, 3)];
    let query = Query::Invariant(Predicate::Deadlock.negated());
    let Ok(RunEnd::Deadlock(blocked)) = outcome(&net, &query, &trace(&net, &[])) else {
        panic!("no deadlock")
    };
    let span = Span::default();
    let obstacles: Vec<_> = blocked[0].edges.iter().map(|edge| edge.1.clone()).collect();
    let expected = [
        Obstacle::Guard("Greater 5".into(), span),
        Obstacle::NoPartner(Id::new(BINARY)),
        Obstacle::Absent(Id::new(2)),
        Obstacle::Range(Id::new(0)),
        Obstacle::Invariant(Id::new(1), "LessOrEqual 3".into(), span),
    ];
    assert_eq!(obstacles, expected);
    let limits: Vec<_> = blocked.into_iter().map(|each| each.time_limit).collect();
    assert_eq!(limits, [None, None, Some(("Less 3".into(), span))]);
}

#[test]
fn a_stuck_committed_process_is_named_as_the_obstacle() {
    let mut net = network(2);
    let edge = net.plain(0, Sync::Internal);
    net.at(1, 0).urgency = Urgency::Committed;
    assert_eq!(
        explain(&net, "0", "0").unwrap()[0].edges,
        [(edge, Obstacle::Committed(Id::new(1)))]
    );
}

/// With clocks in halves and whole bounds, every critical delay is a half, so quarters see all.
#[test]
fn deadlock_agrees_with_trying_every_quarter() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut deadlocks = 0;
    for _ in 0..1500 {
        let net = random_network(&mut random);
        let interpreter = Interpreter::new(&net);
        let clocks = [X, Y].map(|_| Time::new(random.i128(0..6), 2)).into();
        let state = State { clocks, ..initial(&net) };
        let mut futures = (0..48).filter_map(|n| interpreter.delay(&state, Time::new(n, 4)).ok());
        let expected = futures.all(|later| interpreter.moves(&later).unwrap().is_empty());
        assert_eq!(interpreter.is_deadlock(&state), Ok(expected), "{net:#?} {state:?}");
        deadlocks += usize::from(expected);
    }
    assert!((300..1200).contains(&deadlocks), "{deadlocks}");
}

fn random_network(random: &mut fastrand::Rng) -> Network {
    let guard = |random: &mut fastrand::Rng| {
        let conjuncts = (0..random.usize(1..3)).map(|_| {
            let relation = [Less, LessOrEqual, Equal, GreaterOrEqual, Greater][random.usize(..5)];
            let clock = random.usize(..2);
            difference(
                clock,
                (random.u8(..3) == 0).then_some(1 - clock),
                relation,
                random.i32(0..5),
            )
        });
        conjuncts.collect()
    };
    let mut net = network(2);
    for process in 0..2 {
        let syncs = [Sync::Internal, send(BROADCAST), receive(BROADCAST)];
        for sync in syncs {
            let from = random.bool().then(|| random.usize(..2));
            let update = vec![set_clock(random.usize(..2), from, random.i32(0..3))];
            net.add(process, sync, guard(random), update);
        }
        net.at(process, 0).invariant = vec![clock(process, Less, random.i32(3..9))];
        net.at(process, 0).rates = vec![rate(process, (random.u8(..4) > 0).into())];
        net.at(process, 1).invariant = guard(random);
    }
    net
}
