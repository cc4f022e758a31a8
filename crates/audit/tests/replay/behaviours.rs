//! Behaviours of networks of phases, and each way in which one can be wrong.

use tockwise_audit::{Flaw, Limit, check_behaviour, check_parameters};
use tockwise_ir::Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
use tockwise_ir::*;

use crate::build::*;

/// The fixed clock that stands for the parameter `t`.
const T: usize = 2;

/// A lamp, and a behaviour in which it is off for 1 and then blinks with a period of 3.
///
/// `P0` is off in `l0` and on in `l1`, each time for `t` at most and 1 at least. `P1` admits all.
struct Case {
    network: Network,
    behaviour: Behaviour,
    on: EdgeRef,
    off: EdgeRef,
}

fn variable(name: &str, sort: Sort) -> FreeVariable {
    FreeVariable { name: name.into(), sort, span: Span::default() }
}

fn piece(value: &str, length: &str, edges: &[EdgeRef]) -> Stretch {
    Stretch { values: vec![time(value)], length: time(length), edges: edges.to_vec() }
}

fn lamp() -> Case {
    let mut network = network(2);
    network.parameters = vec![variable("t", Sort::Real)];
    network.assumption = Formula::Compare(Affine::variable(0), Greater);
    network.observables = vec![variable("On", Sort::Bool)];
    let fixed = Some(Affine::variable(0));
    network.clocks.push(Clock { name: "t".into(), owner: None, fixed, span: Span::default() });
    for phase in network.processes.iter_mut().flat_map(|process| &mut process.locations) {
        phase.assertion = Some(Formula::TRUE);
    }
    let dark = Formula::Compare(Affine::variable(0), Equal);
    network.at(0, 0).assertion = Some(dark.clone());
    network.at(0, 1).assertion = Some(dark.negated());
    network.at(0, 1).invariant = vec![difference(X, Some(T), LessOrEqual, 0)];
    let on = network.alone(vec![], vec![reset(X)]);
    let off = network.alone(vec![clock(X, GreaterOrEqual, 1)], vec![]);
    let edge = edge_mut(&mut network, off);
    (edge.source, edge.target) = (Id::new(1), Id::new(0));
    let behaviour = Behaviour {
        parameters: vec![time("3/2")],
        initial: vec![(Id::new(0), Id::new(0)), (Id::new(1), Id::new(0))],
        pieces: vec![piece("0", "1", &[on]), piece("1", "3/2", &[off]), piece("0", "3/2", &[on])],
        repeat_from: 1,
    };
    Case { network, behaviour, on, off }
}

/// What is wrong with the lamp's behaviour after a change.
fn flaw_after(change: impl FnOnce(&mut Case)) -> Option<Flaw> {
    let mut case = lamp();
    change(&mut case);
    let query = PhaseQuery {
        premises: vec![Id::new(0)],
        ordered: false,
        subject: Some(Id::new(1)),
        claim: Claim::Impossible,
    };
    check_behaviour(&case.network, &query, &case.behaviour).err().map(|rejection| rejection.flaw)
}

/// What is wrong if `P1`, which never moves, has this invariant.
fn flaw_of_bystander(invariant: Conjunct) -> Option<Flaw> {
    flaw_after(|case| case.network.at(1, 0).invariant = vec![invariant])
}

#[test]
fn a_behaviour_that_meets_closed_bounds_exactly_is_accepted() {
    assert_eq!(flaw_after(|_| {}), None);
    assert_eq!(flaw_after(|case| case.behaviour.pieces[1].length = time("1")), None);
}

#[test]
fn parameters_must_meet_the_assumption() {
    assert_eq!(flaw_after(|case| case.behaviour.parameters[0] = time("0")), Some(Flaw::Assumption));
    assert_eq!(check_parameters(&lamp().network, &[time("-1")]), Err(Flaw::Assumption));
    assert_eq!(check_parameters(&lamp().network, &[time("1/9")]), Ok(()));
}

#[test]
fn each_parameter_and_observable_needs_one_value() {
    assert_eq!(flaw_after(|case| case.behaviour.parameters.clear()), Some(Flaw::ValueCount));
    let surplus = flaw_after(|case| case.behaviour.pieces[2].values.push(Time::ZERO));
    assert_eq!(surplus, Some(Flaw::ValueCount));
}

#[test]
fn a_value_must_be_of_its_sort() {
    let names = Sort::Named(["a", "b"].map(String::from).into());
    let range = Sort::Int(Some(Interval { low: -1, high: 5 }));
    for (sort, good, bad) in [
        (Sort::Bool, "1", "2"),
        (names, "1", "2"),
        (range.clone(), "5", "6"),
        (range, "-1", "-2"),
        (Sort::Int(None), "-7", "1/2"),
    ] {
        let with = |value| {
            flaw_after(|case| {
                case.network.observables[0].sort = sort.clone();
                case.behaviour.pieces[1].values[0] = time(value);
            })
        };
        assert_eq!((with(good), with(bad)), (None, Some(Flaw::WrongSort("On".into()))));
    }
}

#[test]
fn no_premise_or_subject_may_be_left_out() {
    for (process, name) in [(0, "P0"), (1, "P1")] {
        let flaw = flaw_after(|case| _ = case.behaviour.initial.remove(process));
        assert_eq!(flaw, Some(Flaw::LeftOut(name.into())));
    }
}

#[test]
fn each_process_starts_once_and_in_an_initial_phase() {
    assert_eq!(flaw_after(|case| case.behaviour.initial[1].1 = Id::new(1)), Some(Flaw::NotInitial));
    for process in [1, 2] {
        let flaw = flaw_after(|case| case.behaviour.initial.push((Id::new(process), Id::new(0))));
        assert_eq!(flaw, Some(Flaw::NotInitial));
    }
}

#[test]
fn a_piece_lasts_a_positive_time() {
    for length in ["0", "-1"] {
        let flaw = flaw_after(|case| case.behaviour.pieces[2].length = time(length));
        assert_eq!(flaw, Some(Flaw::EmptyPiece));
    }
}

#[test]
fn the_values_of_a_piece_meet_the_assertion_of_its_phase() {
    let flaw = flaw_after(|case| case.behaviour.pieces[2].values[0] = time("1"));
    assert_eq!(flaw, Some(Flaw::Assertion { process: "P0".into(), phase: "l0".into() }));
}

#[test]
fn an_invariant_holds_at_the_end_of_a_piece() {
    let flaw = flaw_after(|case| case.behaviour.parameters[0] = time("149/100"));
    assert!(matches!(flaw, Some(Flaw::Invariant { .. })));
    let open = vec![difference(X, Some(T), Less, 0)];
    let flaw = flaw_after(|case| case.network.at(0, 1).invariant = open);
    assert!(matches!(flaw, Some(Flaw::Invariant { .. })));
}

#[test]
fn an_invariant_holds_at_the_start_of_a_piece() {
    assert!(matches!(flaw_of_bystander(clock(Y, Greater, 0)), Some(Flaw::Invariant { .. })));
}

#[test]
fn a_guard_holds_when_its_edge_is_taken() {
    let flaw = flaw_after(|case| case.behaviour.pieces[1].length = time("99/100"));
    assert!(matches!(flaw, Some(Flaw::Guard { .. })));
}

#[test]
fn an_edge_must_exist_and_leave_the_current_phase() {
    let flaw = flaw_after(|case| case.behaviour.pieces[0].edges[0].edge = Id::new(2));
    assert_eq!(flaw, Some(Flaw::NoSuchEdge));
    let flaw = flaw_after(|case| case.behaviour.pieces[0].edges[0] = case.off);
    assert_eq!(flaw, Some(Flaw::WrongSource("P0".into())));
}

#[test]
fn a_process_takes_one_edge_at_a_time() {
    let flaw = flaw_after(|case| case.behaviour.pieces[0].edges.push(case.on));
    assert_eq!(flaw, Some(Flaw::MovesTwice("P0".into())));
}

#[test]
fn at_least_one_piece_repeats() {
    for start in [3, 4] {
        assert_eq!(flaw_after(|case| case.behaviour.repeat_from = start), Some(Flaw::Zeno));
    }
}

#[test]
fn a_loop_ends_in_the_phases_that_it_starts_in() {
    let flaw = flaw_after(|case| case.behaviour.repeat_from = 0);
    assert_eq!(flaw, Some(Flaw::LoopOpen("P0".into())));
}

#[test]
fn a_loop_that_works_only_once_is_rejected() {
    let flaw = flaw_after(|case| {
        case.behaviour.repeat_from = 0;
        case.behaviour.pieces.pop();
        edge_mut(&mut case.network, case.on).guard = vec![clock(X, LessOrEqual, 1)];
    });
    assert!(matches!(flaw, Some(Flaw::Guard { .. })));
}

#[test]
fn a_clock_that_the_loop_never_resets_passes_every_upper_bound() {
    let drifts = Some(Flaw::LoopDrifts("y".into()));
    assert_eq!(flaw_of_bystander(clock(Y, Less, 1000)), drifts);
    assert_eq!(flaw_of_bystander(difference(Y, Some(T), LessOrEqual, 1000)), drifts);
    assert_eq!(flaw_of_bystander(difference(T, Some(Y), Greater, -1000)), drifts);
    assert_eq!(flaw_of_bystander(clock(Y, GreaterOrEqual, 0)), None);
    assert_eq!(flaw_of_bystander(difference(T, Some(Y), Less, 2)), None);
}

#[test]
fn a_reset_just_before_the_loop_is_not_within_it() {
    let flaw = flaw_after(|case| {
        case.behaviour.pieces = vec![piece("0", "1", &[case.on]), piece("1", "1/100", &[])];
    });
    assert_eq!(flaw, Some(Flaw::LoopDrifts("x".into())));
}

#[test]
fn a_set_that_must_be_left_is_left_in_every_round() {
    let with = |process: usize, set: &[usize]| {
        let set = set.iter().map(|&phase| Id::new(phase)).collect();
        flaw_after(|case| case.network.processes[process].must_leave = vec![set])
    };
    assert_eq!((with(0, &[0]), with(0, &[1]), with(1, &[1, 2])), (None, None, None));
    assert_eq!(with(0, &[0, 1]), Some(Flaw::NeverLeaves("P0".into())));
    assert_eq!(with(1, &[0]), Some(Flaw::NeverLeaves("P1".into())));
}

#[test]
fn a_time_that_overflows_is_a_limit_and_no_panic() {
    let flaw = flaw_after(|case| case.behaviour.pieces[2].length = Time::from(i128::MAX));
    assert_eq!(flaw, Some(Flaw::Limit(Limit::Precision)));
}

#[test]
fn a_behaviour_says_nothing_about_other_networks() {
    let wrong = Some(Flaw::WrongNetwork);
    assert_eq!(flaw_after(|case| case.network.at(1, 0).assertion = None), wrong);
    assert_eq!(flaw_of_bystander(data(v())), wrong);
    for update in [set_v(1), set_clock(X, None, 1), reset(T)] {
        let flaw = flaw_after(|case| edge_mut(&mut case.network, case.on).update = vec![update]);
        assert_eq!(flaw, wrong);
    }
}

#[test]
fn a_trace_says_nothing_about_phases_or_fixed_clocks() {
    let (mut phased, mut fixed) = (network(1), network(1));
    phased.at(0, 2).assertion = Some(Formula::TRUE);
    fixed.clocks[Y].fixed = Some(Affine::integer(1));
    for network in [phased, fixed] {
        assert_eq!(outcome(&network, &ANYTHING, &trace(&network, &[])), Err(Flaw::WrongNetwork));
    }
}
