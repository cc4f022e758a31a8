//! Time-divergent runs in which each stay lasts a positive time.

use tockwise_param::{Halt, Scope, Usable};
use tockwise_search::{Monitor, Settings};

use crate::build::*;

#[test]
fn a_stay_needs_a_positive_bound() {
    let network = automaton("p>=0", &["x<=p", ""], &[(0, 1, "")]);
    assert_eq!(exact(&behaviours(&network)), "p > 0");
}

#[test]
fn a_cycle_that_bounds_a_clock_and_never_resets_it_is_zeno() {
    let cycle = |reset| automaton("p>0 q>0", &["x<=p y<=q"; 2], &[(0, 1, "x:=0"), (1, 0, reset)]);
    assert_eq!(exact(&behaviours(&cycle(""))), "false");
    assert_eq!(exact(&behaviours(&cycle("y:=0"))), "p > 0 && q > 0");
}

#[test]
fn a_blocked_component_may_hold_a_cycle_that_is_not() {
    let edges = [(0, 1, ""), (1, 0, ""), (0, 0, "x>=1 x:=0")];
    let network = automaton("p>0", &["x<=p", "y<=5"], &edges);
    assert_eq!(exact(&behaviours(&network)), "p >= 1");
}

#[test]
fn a_cycle_passes_outside_each_set_that_must_be_left() {
    let edges = [(0, 1, "x:=0"), (1, 0, "x:=0"), (1, 2, "x>q x:=0"), (2, 0, "x:=0")];
    let network = |sets| must_leave(automaton("p>0 q>0", &["", "x<=p", ""], &edges), sets);
    assert_eq!(exact(&behaviours(&network(&[&[0, 2], &[1, 2]]))), "p > 0 && q > 0");
    assert_eq!(exact(&behaviours(&network(&[&[0, 1], &[2]]))), "q > 0 && p > q");
    assert_eq!(exact(&behaviours(&network(&[&[0, 1, 2]]))), "false");
}

#[test]
fn a_cycle_that_only_subsumption_closes_is_no_run() {
    // Each round takes `x` further ahead of `y`, until `x` cannot stay within its bound.
    let edges = [(0, 1, "x==2 x:=0"), (1, 0, "y>=3 y:=0")];
    let network = automaton("", &["x<=2", "x<=2"], &edges);
    assert_eq!(exact(&behaviours(&network)), "false");
}

#[test]
fn short_rounds_add_up_to_any_length() {
    let edges = [(0, 0, "x:=0"), (0, 1, "y>t")];
    let network = must_leave(automaton("p>0 t>0", &["x<=p", ""], &edges), &[&[0]]);
    assert_eq!(exact(&behaviours(&network)), "p > 0 && t > 0");
}

#[test]
fn short_rounds_add_up_within_a_longer_cycle() {
    let edges = [(0, 0, "x:=0"), (0, 1, "y>t x:=0"), (1, 0, "x:=0 y:=0")];
    let network = must_leave(automaton("p>0 q>0 t>0", &["x<=p y<=q", "x<=p"], &edges), &[&[0]]);
    assert_eq!(exact(&behaviours(&network)), "p > 0 && t > 0 && q > t");
}

/// The way out is open exactly if `t` is a multiple of `p`, which no region can say.
fn multiples() -> tockwise_ir::Network {
    let edges = [(0, 0, "x==p x:=0"), (0, 1, "x==p y==t")];
    must_leave(automaton("p>0 t>0", &["x<=p", ""], &edges), &[&[0]])
}

#[test]
fn a_search_without_end_encloses_the_answer() {
    let network = multiples();
    let survey =
        ask(&network, |it| it.behaviours(&network, Scope { effort: 50_000, ..Scope::ALL }));
    assert_eq!(survey.halt, Some(Halt::Budget));
    let has = |region: &tockwise_ir::Region, p: i128, t: i128| {
        region.contains(&[p.into(), 0.into(), t.into()]).unwrap()
    };
    assert!(has(&survey.inner, 2, 6) && !has(&survey.inner, 2, 7));
    assert!(has(&survey.outer, 1, 1_000_000) && !has(&survey.outer, 2, 3));
}

#[test]
fn widening_proves_emptiness_where_the_search_has_no_end() {
    let edges = [(0, 0, "x==p x:=0"), (0, 1, "y==t z>q")];
    let network = must_leave(automaton("p>0 t>0 q>=t", &["x<=p", ""], &edges), &[&[0]]);
    assert_eq!(exact(&behaviours(&network)), "false");
}

#[test]
fn a_search_stops_at_the_first_values_or_keeps_to_some() {
    let network = multiples();
    ask(&network, |context| {
        let first = context.behaviours(&network, Scope::ANY);
        assert_eq!(first.inner.display(&network.parameters).to_string(), "p > 0 && p == t");
        assert_eq!((first.exact(), &first.halt), (None, &None));
        let within = context.region(&formula("p==2 t<5")).unwrap();
        let survey = context.behaviours(&network, Scope { within: Some(&within), ..Scope::ALL });
        assert_eq!(exact(&survey), "p == 2 && p == t || p == 2 && 2*p == t");
    });
}

#[test]
fn limits_end_a_search_and_leave_the_values_open() {
    let network = multiples();
    let interrupted = Monitor::default();
    let limited = [
        (Settings { budget: Some(3), ..settings() }, Halt::Budget),
        (Settings { memory_limit: Some(1), ..settings() }, Halt::MemoryLimit),
        (Settings { deadline: Some(std::time::Instant::now()), ..settings() }, Halt::TimeLimit),
        (settings(), Halt::Interrupted),
    ];
    for (settings, halt) in limited {
        let mut context = tockwise_param::Context::new(&network, &settings, &interrupted);
        if halt == Halt::Interrupted {
            interrupted.interrupt();
        }
        let survey = context.behaviours(&network, Scope::ALL);
        assert_eq!(survey.halt, Some(halt));
        assert_eq!(survey.outer.contains(&[1.into(), 1.into(), 99.into()]), Some(true));
    }
}

#[test]
fn what_the_assumption_rules_out_is_not_usable() {
    let network =
        automaton("p>0 p<=q", &["x<=p", "", ""], &[(0, 1, "x>q"), (0, 2, "x>=q"), (1, 2, "")]);
    let usable = ask(&network, |context| context.usable(&network));
    assert_eq!(
        usable,
        Ok(Usable { locations: vec![true, false, true], edges: vec![false, true, false] })
    );
}
