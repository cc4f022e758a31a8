//! Which paths are weakly fair.

use crate::build::*;

/// `P0` resets `x` after each 3; `P1` never takes its edge.
fn neglect(guard: Guard, priority: i32) -> Option<Flaw> {
    let mut net = network(2);
    let edge = net.cycle(vec![clock(X, Equal, 3)], vec![reset(X)]);
    net.add(1, Sync::Internal, guard, vec![]);
    net.processes[0].priority = priority;
    among(FAIR, &net, &ANY_PATH, &lasso(&net, 0, &[("3", edge)])).err()
}

#[test]
fn a_loop_is_unfair_to_a_process_that_is_always_ready() {
    assert_eq!(neglect(vec![clock(X, LessOrEqual, 3)], 0), Some(Flaw::Unfair("P1".into())));
}

#[test]
fn a_blocked_move_is_not_ready() {
    assert_eq!(neglect(vec![], 1), None);
}

#[test]
fn one_moment_in_the_middle_of_a_delay_is_an_excuse() {
    let mut net = network(2);
    let edge = net.cycle(vec![], vec![reset(X)]);
    for relation in [Less, Greater] {
        net.add(1, Sync::Internal, vec![clock(X, relation, 1)], vec![]);
    }
    let check = |delay| among(FAIR, &net, &ANY_PATH, &lasso(&net, 0, &[(delay, edge)])).err();
    assert_eq!((check("3"), check("1/2")), (None, Some(Flaw::Unfair("P1".into()))));
}

#[test]
fn an_excuse_must_last() {
    assert_eq!(neglect(vec![clock(Y, Greater, 9)], 0), Some(Flaw::LoopDrifts("y".into())));
}

#[test]
fn idling_is_fair_only_if_in_the_end_nothing_can_move() {
    let idle = |runs, relation| {
        let mut net = network(1);
        net.alone(vec![clock(X, relation, 9)], vec![]);
        among(runs, &net, &ANY_PATH, &ending(&net, Ending::Idle))
    };
    assert_eq!(idle(FAIR, Less), Ok(RunEnd::Idle));
    assert_eq!(idle(FAIR, Greater), Err(Flaw::Unfair("P0".into())));
    assert_eq!(idle(Runs::default(), Greater), Ok(RunEnd::Idle));
}

#[test]
fn fairness_does_not_matter_to_reachability() {
    let mut net = network(1);
    net.alone(vec![], vec![]);
    let runs = Runs { fair: true, non_zeno: true };
    assert_eq!(among(runs, &net, &ANYTHING, &ending(&net, Ending::Idle)), Ok(RunEnd::Idle));
}
