//! Moves that give way to others, by patience and by rank.

use crate::build::*;

fn ranked(net: &mut Network, process: usize, sync: Sync, rank: i32) -> EdgeRef {
    let at = net.plain(process, sync);
    edge_mut(net, at).precedence.rank = rank;
    at
}

/// `P0` has a patient cycle, and `P1` an edge with this guard.
fn patient_beside(guard: Guard) -> (Network, EdgeRef) {
    let mut net = network(2);
    let patient = net.cycle(vec![], vec![]);
    edge_mut(&mut net, patient).precedence.patience = 1;
    net.add(1, Sync::Internal, guard, vec![]);
    (net, patient)
}

fn unblocked(net: &Network) -> Vec<Vec<EdgeRef>> {
    let moves = Interpreter::new(net).moves(&initial(net)).unwrap();
    moves.into_iter().map(|made| made.edges).collect()
}

#[test]
fn a_patient_move_while_another_is_possible() {
    let (net, patient) = patient_beside(vec![clock(X, LessOrEqual, 2)]);
    assert_eq!(flaw(&net, "2", &[patient]), Some(Flaw::Impatient));
    assert_eq!(flaw(&net, "5/2", &[patient]), None);
}

#[test]
fn a_patient_move_while_another_will_be_possible() {
    let (mut net, patient) = patient_beside(vec![clock(X, Equal, 7)]);
    assert_eq!(flaw(&net, "0", &[patient]), Some(Flaw::Impatient));
    assert!(unblocked(&net).is_empty());
    net.at(0, 0).invariant = vec![clock(X, Less, 7)];
    assert_eq!(flaw(&net, "0", &[patient]), None);
    assert_eq!(unblocked(&net), [[patient]]);
}

#[test]
fn a_patient_move_blocks_nothing_whatever_its_priority_and_rank() {
    let mut net = network(2);
    let (own, other) = (net.plain(0, Sync::Internal), net.plain(1, Sync::Internal));
    let patient = ranked(&mut net, 0, Sync::Internal, 1);
    edge_mut(&mut net, patient).precedence.patience = 1;
    assert_eq!(flaw(&net, "0", &[own]), None);
    edge_mut(&mut net, own).guard = vec![data(v())];
    net.processes[0].priority = 1;
    assert_eq!(flaw(&net, "0", &[other]), None);
    assert_eq!(unblocked(&net), [[other]]);
}

#[test]
fn a_loop_whose_patient_move_is_blocked_in_a_later_round() {
    let (mut net, patient) = patient_beside(vec![difference(Y, Some(X), GreaterOrEqual, 5)]);
    edge_mut(&mut net, patient).update = vec![reset(X)];
    let check = |delay| outcome(&net, &ANY_PATH, &lasso(&net, 0, &[(delay, patient)])).err();
    assert_eq!((check("0"), check("1")), (None, Some(Flaw::LoopDrifts("y".into()))));
}

#[test]
fn a_move_that_is_outranked() {
    let mut net = network(2);
    let (high, low) =
        (ranked(&mut net, 0, Sync::Internal, 0), ranked(&mut net, 0, Sync::Internal, -1));
    let foreign = ranked(&mut net, 1, Sync::Internal, -2);
    assert_eq!(flaw(&net, "0", &[low]), Some(Flaw::Outranked));
    assert_eq!(flaw(&net, "0", &[foreign]), None);
    assert_eq!(unblocked(&net), [[high], [foreign]]);
    edge_mut(&mut net, high).update = vec![Statement::Require(v())];
    assert_eq!(flaw(&net, "0", &[low]), None);
}

#[test]
fn a_receiver_is_outranked_only_for_the_same_sender() {
    let mut net = network(3);
    let sender = net.plain(0, send(BINARY));
    let low = ranked(&mut net, 1, receive(BINARY), -1);
    net.plain(1, Sync::Internal);
    net.plain(2, receive(BINARY));
    assert_eq!(flaw(&net, "0", &[sender, low]), None);
    net.plain(1, receive(BINARY));
    assert_eq!(flaw(&net, "0", &[sender, low]), Some(Flaw::Outranked));
}

#[test]
fn a_loop_that_is_outranked_in_a_later_round() {
    let mut net = network(1);
    let low = net.cycle(vec![], vec![]);
    edge_mut(&mut net, low).precedence.rank = -1;
    net.alone(vec![clock(X, Greater, 9)], vec![]);
    let drifts = outcome(&net, &ANY_PATH, &lasso(&net, 0, &[("1", low)]));
    assert_eq!(drifts, Err(Flaw::LoopDrifts("x".into())));
}
