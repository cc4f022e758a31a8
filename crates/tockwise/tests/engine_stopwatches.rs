//! Clocks that stop. Zones then hold too much, so they can prove but not refute.

mod support;

use support::engine::{answer, automaton, duration, trace, unknown, written};
use tockwise::Settings;
use tockwise::Verdict::{Satisfied, Violated};
use tockwise::ir::Time;

/// A job that needs 5 units of `work`, and may be put aside after 2 of them, for 2 to 3.
fn job() -> String {
    automaton(
        "clock work, pause, total; bool paused;",
        "a { work <= 5 }, aside { work' == 0 && pause <= 3 }, done { work' == 0 && total' == 0 }",
        "a -> aside { guard work == 2 && !paused; assign pause = 0, paused = true; },
        aside -> a { guard pause >= 2; }, a -> done { guard work == 5; }",
    )
}

/// Each location has its own clock, so `x + y == total`, which no zone can say.
fn shares(guard: &str) -> String {
    automaton(
        "clock x, y, total;",
        "a { y' == 0 && total <= 2 }, b { x' == 0 && total <= 2 }, goal",
        &format!("a -> b {{}}, b -> goal {{ guard total == 2 && {guard}; }}"),
    )
}

#[test]
fn zones_prove_what_holds_although_a_clock_stops() {
    for query in ["A[] work <= 5", "A[] total <= 8", "A<> P.done", "P.aside --> P.done"] {
        let verdict = answer(&job(), query, &Settings::default()).verdict;
        assert_eq!(verdict, Satisfied, "{query}");
    }
}

#[test]
fn a_real_witness_gets_its_delays_from_the_solver() {
    let run = trace(&job(), "A[] total < 8", &Settings::default(), Violated);
    assert!(duration(&run) >= Time::from(8));
    let run = trace(&shares("x == 1 && y == 1"), "E<> P.goal", &Settings::default(), Satisfied);
    assert!(run.steps.iter().all(|step| step.delay == Time::ONE));
}

#[test]
fn a_witness_that_only_zones_have_is_unknown() {
    let model = shares("x == 2 && y == 2");
    for query in ["E<> P.goal", "A[] !P.goal", "P.goal --> P.a", "ltl { [] !P.goal }"] {
        unknown(&answer(&model, query, &Settings::default()));
    }
}

#[test]
fn a_bound_that_a_run_attains_is_exact() {
    let answer = answer(&job(), "sup{P.done}: total", &Settings::default());
    assert_eq!((written(&answer).as_str(), answer.verdict), ("<= 8", Satisfied));
}

#[test]
fn a_bound_that_no_run_attains_is_only_safe() {
    let answer = answer(&shares("false"), "sup{P.b && x >= 1}: y", &Settings::default());
    unknown(&answer);
    assert_eq!(written(&answer), "<= 2");
}

#[test]
fn a_state_that_may_wait_for_a_move_is_never_proved_a_deadlock() {
    let model = automaton(
        "clock x, s;",
        "a { s' == 0 }, b",
        "a -> b { guard x >= 3 && x - s <= 5; }, b -> b {}",
    );
    let verdict = |query| answer(&model, query, &Settings::default()).verdict;
    assert_ne!(verdict("A[] P.a && x < 3 imply deadlock"), Satisfied);
    assert_ne!(verdict("E<> P.a && x < 3 && !deadlock"), Violated);
    let least = answer(&model, "inf{P.a && !deadlock}: x", &Settings::default());
    assert_eq!(written(&least), ">= 0");
}
