//! Paths that a network's conventions rule out, or let in.

use crate::build::*;

#[test]
fn idling_in_a_restless_network_that_can_move() {
    let idle = |relation| {
        let mut net = network(1);
        net.conventions.restless = true;
        net.alone(vec![clock(X, relation, 9)], vec![]);
        outcome(&net, &ANY_PATH, &ending(&net, Ending::Idle))
    };
    assert_eq!(idle(Less), Ok(RunEnd::Idle));
    assert_eq!(idle(Greater), Err(Flaw::Restless("P0".into())));
}

#[test]
fn a_loop_without_time_where_cycles_diverge() {
    let mut net = network(1);
    net.conventions.divergent_cycles = true;
    let edge = net.cycle(vec![], vec![]);
    let check = |delay| outcome(&net, &ANY_PATH, &lasso(&net, 0, &[(delay, edge)])).err();
    assert_eq!((check("1"), check("0")), (None, Some(Flaw::Zeno)));
}

#[test]
fn neglecting_a_receiver_that_is_not_passive() {
    let mut net = network(2);
    let edge = net.cycle(vec![], vec![]);
    net.plain(0, send(BINARY));
    net.plain(1, receive(BINARY));
    let round = lasso(&net, 0, &[("0", edge)]);
    assert_eq!(among(FAIR, &net, &ANY_PATH, &round), Err(Flaw::Unfair("P1".into())));
    net.conventions.passive_receivers = true;
    assert!(among(FAIR, &net, &ANY_PATH, &round).is_ok());
}
