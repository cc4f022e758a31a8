//! One test for each way in which a trace can be wrong, beside the nearest right one.

use crate::build::*;

fn invariant(process: &str, text: &str) -> Option<Flaw> {
    Some(Flaw::Invariant { process: process.into(), text: text.into() })
}

#[test]
fn a_start_outside_the_initial_locations() {
    let net = network(1);
    for initial in [vec![], vec![Id::new(1)], vec![Id::new(9)], vec![Id::new(0); 2]] {
        let trace = Trace { initial, ..trace(&net, &[]) };
        assert_eq!(outcome(&net, &ANYTHING, &trace), Err(Flaw::NotInitial));
    }
}

#[test]
fn a_start_that_breaks_an_invariant() {
    let mut net = network(1);
    net.at(0, 0).invariant = vec![data(v())];
    assert_eq!(outcome(&net, &ANYTHING, &trace(&net, &[])).err(), invariant("P0", "data"));
}

#[test]
fn a_negative_or_malformed_delay() {
    let net = network(1);
    for final_delay in [time("-1/2"), Time::new_raw(1, 0), Time::new_raw(1, -2)] {
        let trace = Trace { final_delay, ..trace(&net, &[]) };
        assert_eq!(outcome(&net, &ANYTHING, &trace), Err(Flaw::BadDelay));
    }
}

#[test]
fn delays_whose_sum_overflows() {
    let mut net = network(1);
    let edge = net.alone(vec![], vec![set_clock(X, None, 0), set_clock(Y, None, 0)]);
    for final_delay in [Time::from_integer(i128::MAX), Time::new(1, i128::MAX)] {
        let trace = Trace { final_delay, ..trace(&net, &[("1/2", &[edge])]) };
        assert_eq!(outcome(&net, &ANYTHING, &trace), Err(Limit::Precision.into()));
    }
}

#[test]
fn a_delay_beyond_an_invariant() {
    let mut net = network(2);
    net.at(1, 0).invariant = vec![clock(X, Less, 2)];
    let edge = net.plain(0, Sync::Internal);
    assert_eq!(flaw(&net, "199/100", &[edge]), None);
    assert_eq!(flaw(&net, "2", &[edge]), invariant("P1", "Less 2"));
}

#[test]
fn a_delay_in_an_urgent_or_committed_location() {
    for urgency in [Urgency::Urgent, Urgency::Committed] {
        let mut net = network(1);
        net.at(0, 0).urgency = urgency;
        let edge = net.plain(0, Sync::Internal);
        assert_eq!(flaw(&net, "0", &[edge]), None);
        assert_eq!(flaw(&net, "1/9", &[edge]), Some(Flaw::UrgentLocation("P0".into())));
    }
}

#[test]
fn a_delay_while_an_urgent_channel_has_both_ends_whatever_its_target() {
    let mut net = network(2);
    let edge = net.plain(0, Sync::Internal);
    net.plain(0, send(URGENT));
    net.plain(0, receive(URGENT));
    assert_eq!(flaw(&net, "1", &[edge]), None);
    net.plain(1, receive(URGENT));
    net.at(1, 1).invariant = vec![data(v())];
    assert_eq!(flaw(&net, "1", &[edge]), Some(Flaw::UrgentChannel("u".into())));
}

#[test]
fn an_edge_that_does_not_exist() {
    let net = network(1);
    for process in [Id::new(0), Id::new(7)] {
        assert_eq!(
            flaw(&net, "0", &[EdgeRef { process, edge: Id::new(0) }]),
            Some(Flaw::NoSuchEdge)
        );
    }
}

#[test]
fn an_edge_from_another_location() {
    let mut net = network(1);
    let edge = net.plain(0, Sync::Internal);
    let rejection =
        replay(&net, &ANYTHING, Runs::default(), &trace(&net, &[("0", &[edge]), ("0", &[edge])]));
    assert_eq!(rejection, Err(Rejection { steps: 1, flaw: Flaw::WrongSource("P0".into()) }));
}

#[test]
fn a_false_guard() {
    let mut net = network(1);
    let edge = net.alone(vec![clock(X, Greater, 1)], vec![]);
    assert_eq!(flaw(&net, "101/100", &[edge]), None);
    assert_eq!(
        flaw(&net, "1", &[edge]),
        Some(Flaw::Guard { process: "P0".into(), text: "Greater 1".into() })
    );
}

#[test]
fn a_guard_that_relies_on_a_stopped_clock() {
    let mut net = network(2);
    net.at(0, 0).rates = vec![rate(X, 1)];
    let edge = net.alone(vec![clock(X, Equal, 1)], vec![]);
    assert_eq!(flaw(&net, "1", &[edge]), None);
    net.at(1, 0).rates = vec![rate(X, 0)];
    assert!(matches!(flaw(&net, "1", &[edge]), Some(Flaw::Guard { .. })));
}

#[test]
fn edges_that_are_not_one_sender_and_then_one_receiver() {
    let mut net = network(3);
    let (sender, own) = (net.plain(1, send(BINARY)), net.plain(1, receive(BINARY)));
    let (first, second) = (net.plain(0, receive(BINARY)), net.plain(2, receive(BINARY)));
    let (other, lone) = (net.plain(2, receive(BROADCAST)), net.plain(2, Sync::Internal));
    assert_eq!(flaw(&net, "0", &[sender, first]), None);
    let bad: [&[_]; 8] = [
        &[],
        &[sender],
        &[first],
        &[first, sender],
        &[sender, own],
        &[sender, other],
        &[sender, first, second],
        &[lone, lone],
    ];
    for edges in bad {
        assert_eq!(flaw(&net, "0", edges), Some(Flaw::NotACandidate), "{edges:?}");
    }
}

#[test]
fn a_broadcast_that_leaves_out_or_reorders_enabled_receivers() {
    let mut net = network(3);
    let sender = net.plain(1, send(BROADCAST));
    let [first, second] = [0, 2]
        .map(|process| net.add(process, receive(BROADCAST), vec![clock(X, Greater, 1)], vec![]));
    assert_eq!(flaw(&net, "1", &[sender]), None);
    assert_eq!(flaw(&net, "2", &[sender, first, second]), None);
    for edges in [&[sender][..], &[sender, second], &[sender, second, first]] {
        assert_eq!(flaw(&net, "2", edges), Some(Flaw::NotACandidate));
    }
}

#[test]
fn an_interaction_without_a_weak_participant_that_is_present() {
    let mut net = network(2);
    net.interactions.push(interaction(&[(1, Attendance::IfPresent), (0, Attendance::Required)]));
    let strong = net.plain(0, Sync::Event(Id::new(0)));
    assert_eq!(flaw(&net, "0", &[strong]), None);
    let weak = net.add(1, Sync::Event(Id::new(0)), vec![clock(X, Greater, 1)], vec![]);
    assert_eq!(flaw(&net, "0", &[strong]), Some(Flaw::NotACandidate));
    assert_eq!(flaw(&net, "2", &[strong, weak]), Some(Flaw::NotACandidate));
    assert_eq!(flaw(&net, "2", &[weak, strong]), None);
}

#[test]
fn a_move_that_passes_over_a_committed_process() {
    let mut net = network(2);
    net.at(1, 0).urgency = Urgency::Committed;
    let lone = net.plain(0, Sync::Internal);
    let pair = [net.plain(0, send(BINARY)), net.plain(1, receive(BINARY))];
    assert_eq!(flaw(&net, "0", &pair), None);
    assert_eq!(flaw(&net, "0", &[lone]), Some(Flaw::Committed("P1".into())));
}

#[test]
fn a_move_that_breaks_the_invariant_of_a_bystander() {
    let mut net = network(2);
    net.at(1, 0).invariant = vec![clock(Y, LessOrEqual, 3)];
    let [fits, breaks] = [3, 4].map(|value| net.alone(vec![], vec![set_clock(Y, None, value)]));
    assert_eq!(flaw(&net, "0", &[fits]), None);
    assert_eq!(flaw(&net, "0", &[breaks]), invariant("P1", "LessOrEqual 3"));
}

#[test]
fn a_move_that_a_store_disables() {
    let mut net = network(1);
    net.slots[0].overflow = Overflow::Disable;
    let edge = net.alone(vec![], vec![set_v(4), set_v(0)]);
    assert_eq!(flaw(&net, "0", &[edge]), Some(Flaw::Disabled("v".into())));
}

#[test]
fn a_move_under_one_of_higher_priority() {
    let mut net = network(3);
    net.processes[1].priority = 1;
    net.channels[BROADCAST].priority = 1;
    let low = net.plain(0, Sync::Internal);
    let high = net.add(1, Sync::Internal, vec![clock(X, Greater, 1)], vec![]);
    let highest = net.add(2, send(BROADCAST), vec![clock(X, Greater, 2)], vec![]);
    net.at(2, 1).invariant = vec![clock(X, Less, 4)];
    assert_eq!(flaw(&net, "1", &[low]), None);
    assert_eq!(flaw(&net, "2", &[low]), Some(Flaw::Blocked));
    assert_eq!(flaw(&net, "3", &[high]), Some(Flaw::Blocked));
    assert_eq!(flaw(&net, "3", &[highest]), None);
    assert_eq!(flaw(&net, "4", &[high]), None, "only a real move blocks");
}

#[test]
fn a_step_through_a_faulty_move() {
    let mut net = network(1);
    let edge = net.alone(vec![], vec![set_v(4)]);
    assert!(matches!(flaw(&net, "0", &[edge]), Some(Flaw::Fault(_))));
}

#[test]
fn a_fault_that_does_not_occur() {
    let mut net = network(1);
    let edge = net.plain(0, Sync::Internal);
    for claim in [Ending::FaultyMove(vec![edge]), Ending::FaultyState] {
        assert_eq!(outcome(&net, &ANYTHING, &ending(&net, claim)), Err(Flaw::NoFault));
    }
}

#[test]
fn a_faulty_move_that_is_blocked() {
    let mut net = network(2);
    net.processes[1].priority = 1;
    let faulty = net.alone(vec![data(invalid())], vec![]);
    net.plain(1, Sync::Internal);
    assert_eq!(
        outcome(&net, &ANYTHING, &ending(&net, Ending::FaultyMove(vec![faulty]))),
        Err(Flaw::Blocked)
    );
}

#[test]
fn a_last_state_that_does_not_settle_the_query() {
    let net = network(1);
    let check = |query| outcome(&net, &query, &trace(&net, &[]));
    assert_eq!(check(Query::Invariant(Predicate::Data(v()))), Ok(RunEnd::Witness));
    assert_eq!(check(Query::Reachable(Predicate::Data(v()))), Err(Flaw::NotAWitness));
    assert_eq!(check(Query::Invariant(Predicate::TRUE)), Err(Flaw::NotAWitness));
    assert!(matches!(check(Query::Invariant(Predicate::Data(invalid()))), Err(Flaw::Fault(_))));
}

#[test]
fn a_single_state_as_evidence_for_liveness() {
    let net = network(1);
    assert_eq!(
        outcome(&net, &Query::PotentiallyAlways(Predicate::TRUE), &trace(&net, &[])),
        Err(Flaw::WrongEnding)
    );
}

#[test]
fn an_update_that_never_ends() {
    let mut net = network(1);
    let endless = Statement::Loop {
        condition: Expr::Const(1),
        skip_first_test: false,
        body: vec![],
        step: vec![],
        span: Span::default(),
    };
    let edge = net.alone(vec![], vec![endless]);
    assert_eq!(flaw(&net, "0", &[edge]), Some(Limit::LoopRounds.into()));
}
