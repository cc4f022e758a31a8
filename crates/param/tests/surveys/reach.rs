//! Reachable states.

use tockwise_ir::{
    Expr, FaultKind, Id, Network, Place, Predicate, Rate, Span, Statement, Time, Urgency,
};
use tockwise_param::{Halt, instantiate};

use crate::build::*;

#[test]
fn a_stay_may_take_no_time() {
    let network = automaton("p>=0 q>=0", &["x<=p", ""], &[(0, 1, "x>=q")]);
    assert_eq!(exact(&reach(&network, &at(0, 1))), "q >= 0 && p >= q");
}

#[test]
fn a_bound_may_be_negative_or_a_fraction() {
    let network = automaton("", &["", "x<=1/2*p+-1/3"], &[(0, 1, "x:=1")]);
    assert_eq!(exact(&reach(&network, &at(0, 1))), "3*p >= 8");
}

#[test]
fn a_predicate_can_test_clocks_and_their_differences() {
    let mut network = automaton("p>=0", &["x<=p", "y<=1"], &[(0, 1, "y:=0")]);
    let [apart, early] = ["x-y>2", "x<=5"].map(|it| Predicate::Clock(constraint(&mut network, it)));
    assert_eq!(exact(&reach(&network, &apart)), "p > 2");
    assert_eq!(exact(&reach(&network, &Predicate::And(vec![at(0, 1), early.negated()]))), "p > 4");
}

#[test]
fn an_urgent_location_holds_up_the_other_processes() {
    let mut network = automaton("p>=0", &["", ""], &[(0, 1, "x>=p")]);
    add_process(&mut network, &[""], &[(0, 0, "")]);
    network.processes[1].locations[0].urgency = Urgency::Urgent;
    assert_eq!(exact(&reach(&network, &at(0, 1))), "p == 0");
}

#[test]
fn an_invalid_evaluation_ends_its_path_and_is_reported() {
    let mut network = automaton("p>=0", &["x<=p", ""], &[(0, 1, "x>3"), (0, 1, "x>5")]);
    network.processes[0].edges[0].update.push(Statement::Assert(Expr::Const(0), Span::default()));
    let survey = reach(&network, &at(0, 1));
    assert_eq!(exact(&survey), "p > 5");
    assert!(survey.fault.map(|fault| fault.kind).is_some_and(FaultKind::is_assertion));
}

#[test]
fn an_overflow_leaves_the_values_open() {
    let edges = [(0, 1, "x>=5000000000000000000*p x:=0"), (1, 2, "x>=5000000000000000000*p y<=q")];
    let survey = reach(&automaton("p>0", &[""; 3], &edges), &at(0, 2));
    assert_eq!(survey.halt, Some(Halt::Overflow));
    assert!(survey.inner.is_empty() && !survey.outer.is_empty());
}

#[test]
fn what_is_not_handled_is_refused_by_name() {
    let plain = || automaton("", &["", ""], &[(0, 1, ""), (0, 0, "")]);
    let refusal =
        |network: &Network, predicate| reach(network, &predicate).halt.unwrap().to_string();
    assert!(refusal(&plain(), Predicate::Deadlock).contains("`deadlock`"));
    assert!(
        refusal(&automaton("", &[""], &[(0, 0, "x:=y")]), at(0, 0)).contains("copies of clocks")
    );
    let (mut ranked, mut stopped) = (plain(), plain());
    ranked.processes[0].edges[0].precedence.rank = 1;
    assert!(refusal(&ranked, at(0, 1)).contains("priorities"));
    let rate =
        Rate { clock: Place::fixed(Id::new(0)), value: Expr::Const(0), span: Span::default() };
    stopped.processes[0].locations[0].rates.push(rate);
    assert!(refusal(&stopped, at(0, 1)).contains("stopwatches"));
    let diagonal = behaviours(&automaton("", &[""], &[(0, 0, "x-y<1")]));
    assert_eq!(diagonal.halt, Some(Halt::Unsupported("behaviours with differences of clocks")));
}

#[test]
fn an_instance_is_scaled_to_whole_bounds_if_they_fit() {
    let network = automaton("", &["x<=p", "x<=q"], &[(0, 1, "")]);
    let scale = |p, q| instantiate(&network, &[p, q, 0.into()]).map(|(_, scale)| scale);
    assert_eq!(scale(Time::new(1, 2), Time::new(2, 3)), Some(6));
    assert_eq!(scale(Time::new(1, 2), Time::from(1 << 30)), None);
}
