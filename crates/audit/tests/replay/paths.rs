//! Idling, timelocks, and what a maximal path shows of a predicate.

use crate::build::*;

fn bounded(relation: Relation, bound: i32) -> Network {
    let mut net = network(1);
    net.at(0, 0).invariant = vec![clock(X, relation, bound)];
    net
}

fn check(net: &Network, query: &Query, end: Ending) -> Option<Flaw> {
    outcome(net, query, &ending(net, end)).err()
}

#[test]
fn idling_needs_unbounded_time() {
    let mut net = bounded(LessOrEqual, 4);
    assert_eq!(check(&net, &ANY_PATH, Ending::Idle), Some(Flaw::CannotIdle));
    net.at(0, 0).rates = vec![rate(X, 0)];
    assert_eq!(check(&net, &ANY_PATH, Ending::Idle), None);
    net.at(0, 0).urgency = Urgency::Urgent;
    assert_eq!(check(&net, &ANY_PATH, Ending::Idle), Some(Flaw::CannotIdle));
}

#[test]
fn a_timelock_says_what_blocks_each_process() {
    let mut net = bounded(Less, 4);
    let edge = net.alone(vec![clock(X, GreaterOrEqual, 4)], vec![]);
    let span = Span::default();
    let blocked = Blocked {
        process: Id::new(0),
        edges: vec![(edge, Obstacle::Guard("GreaterOrEqual 4".into(), span))],
        time_limit: Some(("Less 4".into(), span)),
    };
    assert_eq!(
        outcome(&net, &ANY_PATH, &ending(&net, Ending::Stuck)),
        Ok(RunEnd::Stuck(vec![blocked]))
    );
}

#[test]
fn a_state_that_can_move_later_or_idle_is_no_timelock() {
    assert_eq!(check(&network(1), &ANY_PATH, Ending::Stuck), Some(Flaw::NotStuck));
    let mut net = bounded(LessOrEqual, 4);
    net.alone(vec![clock(X, GreaterOrEqual, 4)], vec![]);
    assert_eq!(check(&net, &ANY_PATH, Ending::Stuck), Some(Flaw::NotStuck));
}

#[test]
fn a_timelock_or_a_bare_witness_does_not_show_that_time_diverges() {
    let net = bounded(Less, 4);
    for end in [Ending::Stuck, Ending::Witness] {
        assert_eq!(among(NON_ZENO, &net, &ANYTHING, &ending(&net, end)), Err(Flaw::Zeno));
    }
}

#[test]
fn all_the_delays_of_a_timelock_count() {
    let query = Query::PotentiallyAlways(x(Less, 4));
    assert_eq!(check(&bounded(Less, 4), &query, Ending::Stuck), None);
    assert_eq!(check(&bounded(LessOrEqual, 4), &query, Ending::Stuck), Some(Flaw::Unsettled));
}

#[test]
fn all_the_future_of_idling_counts() {
    let net = network(1);
    assert_eq!(check(&net, &Query::Inevitable(x(Less, 0)), Ending::Idle), None);
    assert_eq!(
        check(&net, &Query::Inevitable(x(Equal, 1000)), Ending::Idle),
        Some(Flaw::Unsettled)
    );
}

#[test]
fn a_deadlock_can_begin_in_the_middle_of_a_delay() {
    let mut net = bounded(LessOrEqual, 100);
    net.alone(vec![clock(X, Less, 90)], vec![]);
    let trace = Trace { final_delay: time("100"), ..ending(&net, Ending::Stuck) };
    let early =
        |bound| Query::Inevitable(Predicate::And(vec![Predicate::Deadlock, x(Less, bound)]));
    assert_eq!(outcome(&net, &early(90), &trace).err(), None);
    assert_eq!(outcome(&net, &early(91), &trace), Err(Flaw::Unsettled));
}

#[test]
fn a_predicate_is_judged_in_the_middle_of_a_delay() {
    let mut net = network(1);
    let edge = net.cycle(vec![], vec![reset(X)]);
    let between = Predicate::And(vec![x(Greater, 1), x(Less, 2)]);
    let check =
        |query: &Query, delay| outcome(&net, query, &lasso(&net, 0, &[(delay, edge)])).err();
    let (never, often) = (Query::Inevitable(between.clone()), Query::Recurrent(between));
    assert_eq!((check(&never, "1"), check(&never, "9")), (None, Some(Flaw::Unsettled)));
    assert_eq!((check(&often, "1"), check(&often, "9")), (Some(Flaw::Unsettled), None));
}

#[test]
fn recurrence_needs_the_predicate_inside_a_loop() {
    let mut net = network(1);
    let edge = net.cycle(vec![], vec![set_v(1)]);
    let query = Query::Recurrent(Predicate::Data(v_is(0)));
    assert_eq!(
        outcome(&net, &query, &lasso(&net, 1, &[("1", edge), ("1", edge)])),
        Err(Flaw::Unsettled)
    );
    assert_eq!(check(&net, &query, Ending::Idle), Some(Flaw::WrongEnding));
}

#[test]
fn an_invalid_predicate_is_neither_true_nor_false() {
    for query in [Query::PotentiallyAlways, Query::Inevitable] {
        assert_eq!(
            check(&network(1), &query(Predicate::Data(invalid())), Ending::Idle),
            Some(Flaw::Unsettled)
        );
    }
}

#[test]
fn a_state_is_reached_anywhere_on_a_divergent_path() {
    let mut net = network(1);
    let edge = net.cycle(vec![], vec![]);
    let trace = lasso(&net, 1, &[("3", edge), ("1", edge)]);
    let check = |query| among(NON_ZENO, &net, &query, &trace).err();
    assert_eq!(check(Query::Reachable(x(Equal, 2))), None);
    assert_eq!(check(Query::Invariant(x(Less, 4))), None);
    assert_eq!(check(Query::Invariant(x(LessOrEqual, 4))), Some(Flaw::Unsettled));
    let far = Query::Reachable(x(Equal, 1000));
    assert_eq!(among(NON_ZENO, &net, &far, &ending(&net, Ending::Idle)), Ok(RunEnd::Idle));
}
