//! What queries make of paths through hidden states, and the queries about progress and observers.

use crate::build::*;

/// `P0` goes round 0, 1 and 2 with `v` the same as its location. Those given are transient.
fn ring(processes: usize, transient: &[usize]) -> (Network, Trace) {
    let mut net = network(processes);
    let steps =
        [(0, 1), (1, 2), (2, 0)].map(|(from, to)| ("0", hop(&mut net, from, to, to as i32)));
    transient.iter().for_each(|&location| net.at(0, location).urgency = Urgency::Transient);
    let round = lasso(&net, 0, &steps);
    (net, round)
}

/// `P0` goes from 0, where `v` is 0, into a transient cycle in which it is 1.
fn trap() -> (Network, Trace) {
    let mut net = network(1);
    let steps = [(0, 1), (1, 1)].map(|(from, to)| ("0", hop(&mut net, from, to, 1)));
    net.at(0, 1).urgency = Urgency::Transient;
    let path = lasso(&net, 1, &steps);
    (net, path)
}

fn flaw_of((net, trace): &(Network, Trace), query: Query) -> Option<Flaw> {
    outcome(net, &query, trace).err()
}

fn after_one_step(transient: &[usize], ending: Ending) -> (Network, Trace) {
    let (net, mut trace) = ring(1, transient);
    trace.steps.truncate(1);
    (net, Trace { ending, ..trace })
}

#[test]
fn a_witness_that_is_hidden() {
    let check =
        |transient| flaw_of(&after_one_step(transient, Ending::Witness), Query::Reachable(at_v(1)));
    assert_eq!((check(&[2]), check(&[1])), (None, Some(Flaw::Hidden)));
}

#[test]
fn a_fault_of_the_query_in_a_hidden_state() {
    let faulty = Expr::binary(BinaryOp::Divide, v(), v_is(0), Span::default());
    let query = Query::Invariant(Predicate::Data(faulty));
    let check = |transient| flaw_of(&after_one_step(transient, Ending::FaultyState), query.clone());
    assert_eq!((check(&[]), check(&[1])), (None, Some(Flaw::Hidden)));
}

#[test]
fn a_path_that_is_stuck_in_a_hidden_state() {
    let mut stuck = after_one_step(&[1], Ending::Stuck);
    stuck.0.processes[0].edges.truncate(1);
    assert_eq!(flaw_of(&stuck, ANY_PATH), Some(Flaw::Hidden));
    stuck.0.at(0, 1).urgency = Urgency::Committed;
    assert_eq!(flaw_of(&stuck, ANY_PATH), None);
}

#[test]
fn a_move_that_passes_over_a_transient_process() {
    let mut net = network(2);
    net.at(0, 0).urgency = Urgency::Transient;
    let other = net.plain(1, Sync::Internal);
    assert_eq!(flaw(&net, "0", &[other]), Some(Flaw::Committed("P0".into())));
}

#[test]
fn a_predicate_that_recurs_only_in_hidden_states() {
    assert_eq!(flaw_of(&ring(1, &[1]), Query::Recurrent(at_v(2))), None);
    assert_eq!(flaw_of(&ring(1, &[1]), Query::Recurrent(at_v(1))), Some(Flaw::Unsettled));
    assert_eq!(flaw_of(&ring(1, &[1]), Query::Inevitable(at_v(1))), None);
}

#[test]
fn the_next_state_of_a_formula_is_the_next_visible_one() {
    let next_is = |value| ltl(Ltl::Next(Box::new(Ltl::Atom(v_is(value)))));
    assert_eq!(flaw_of(&ring(1, &[1]), next_is(1)), None);
    assert_eq!(flaw_of(&ring(1, &[1]), next_is(2)), Some(Flaw::Unsettled));
}

#[test]
fn a_hidden_loop_repeats_the_last_visible_state_without_passing_it() {
    let always = |value| ltl(Ltl::Always(Box::new(Ltl::Atom(v_is(value)))));
    assert_eq!(flaw_of(&trap(), always(0)), Some(Flaw::Unsettled));
    assert_eq!(flaw_of(&trap(), always(1)), None);
    assert_eq!(flaw_of(&trap(), Query::Progress(at_v(0))), Some(Flaw::Unsettled));
    assert_eq!(flaw_of(&trap(), Query::Progress(at_v(1))), None);
    assert_eq!(flaw_of(&trap(), Query::Recurrent(at_v(0))), Some(Flaw::Unsettled));
}

#[test]
fn a_hidden_state_as_an_excuse() {
    let (mut net, round) = ring(2, &[1]);
    net.plain(1, Sync::Internal);
    assert_eq!(among(FAIR, &net, &ANY_PATH, &round), Err(Flaw::Unfair("P1".into())));
    net.at(0, 1).urgency = Urgency::Committed;
    assert!(among(FAIR, &net, &ANY_PATH, &round).is_ok());
}

#[test]
fn a_loop_that_makes_progress() {
    assert_eq!(flaw_of(&ring(1, &[]), Query::Progress(at_v(2))), Some(Flaw::Unsettled));
    assert_eq!(flaw_of(&ring(1, &[]), Query::Progress(at_v(3))), None);
}

#[test]
fn a_path_that_ends_says_nothing_about_progress() {
    let idle = after_one_step(&[], Ending::Idle);
    assert_eq!(flaw_of(&idle, Query::Progress(at_v(3))), Some(Flaw::WrongEnding));
}

#[test]
fn a_run_that_an_observer_does_not_match() {
    let never =
        |reached, repeated| Query::Never { reached: at_v(reached), repeated: at_v(repeated) };
    let witness = after_one_step(&[], Ending::Witness);
    assert_eq!(flaw_of(&witness, never(1, 3)), None);
    assert_eq!(flaw_of(&witness, never(3, 1)), Some(Flaw::NotAWitness));
    assert_eq!(flaw_of(&after_one_step(&[], Ending::Idle), never(3, 1)), Some(Flaw::Unsettled));
    assert_eq!(flaw_of(&ring(1, &[]), never(3, 1)), None);
    assert_eq!(flaw_of(&ring(1, &[]), never(3, 3)), Some(Flaw::Unsettled));
}
