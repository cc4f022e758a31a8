//! Queries about whole paths: how they end, fairness, and time divergence.

mod support;

use support::engine::{
    answer, automaton, counting, decides, decides_under, duration, fischer, trace,
};
use support::outcome;
use tockwise::Verdict::{Satisfied, Violated};
use tockwise::ir::{RunEnd, Time};
use tockwise::{Settings, report};

/// `P` must leave `a` by time 2, unless it loops there.
fn dawdler(looping: &str) -> String {
    let edges = format!("a -> a {{ {looping} }}, a -> b {{ guard x >= 1; }}");
    automaton("clock x, y;", "a { x <= 2 }, b", &edges)
}

/// How the counterexample to `query` ends, and what a user reads of it.
fn counterexample(model: &str, query: &str) -> (RunEnd, String) {
    let (loaded, outcome) = (support::load(model), outcome(model, query));
    assert_eq!(outcome.answer.verdict, Violated, "{query}");
    let (mut text, style) = (Vec::new(), report::Style { color: false });
    report::write_outcome(&mut text, loaded.sources(), &outcome, true, style).unwrap();
    let text = String::from_utf8(text).unwrap().to_lowercase();
    (outcome.answer.evidence.unwrap().end, text)
}

#[test]
fn a_zeno_counterexample_says_so_and_does_not_count_if_time_must_diverge() {
    for looping in ["", "guard y > 0; assign y = 0;"] {
        for query in ["A<> P.b", "P.a --> P.b", "ltl { <> P.b }"] {
            let model = dawdler(looping).replace("x <= 2", "x < 2");
            let (end, text) = counterexample(&model, query);
            assert!(matches!(end, RunEnd::Loop { zeno: true, .. }), "{end:?}");
            assert!(text.contains("zeno"), "{text}");
            decides_under(&counting(false, true), &model, query, true);
        }
    }
}

#[test]
fn a_zeno_loop_of_strict_delays_closes_far_below_a_large_bound() {
    let edge = "a -> a { guard y > 0; assign y = 0; }";
    let model = automaton("clock x, y;", "a { x < 1000000 }", edge);
    let run = trace(&model, "E[]<> P.a", &Settings::default(), Satisfied);
    assert!(matches!(run.end, RunEnd::Loop { zeno: true, .. }));
}

#[test]
fn a_loop_that_must_take_time_is_not_called_zeno() {
    let model = dawdler("guard x >= 1; assign x = 0;");
    let (end, text) = counterexample(&model, "A<> P.b");
    assert!(matches!(end, RunEnd::Loop { zeno: false, .. }), "{end:?}");
    assert!(!text.contains("zeno"), "{text}");
}

#[test]
fn a_loop_that_may_take_time_does_so_if_time_must_diverge() {
    let model = dawdler("assign x = 0;");
    let run = trace(&model, "A<> P.b", &counting(false, true), Violated);
    assert!(matches!(run.end, RunEnd::Loop { zeno: false, .. }));
}

#[test]
fn a_loop_that_resets_every_clock_can_still_be_zeno() {
    let model = automaton(
        "clock x, y;",
        "a { x <= 0 }, b { y <= 0 }",
        "a -> b { assign y = 0; }, b -> a { assign x = 0; }",
    );
    decides(&model, "E[]<> P.b", true);
    decides_under(&counting(false, true), &model, "E[]<> P.b", false);
}

#[test]
fn the_work_to_show_divergence_does_not_grow_with_the_unit_of_time() {
    let explored = [3, 300].map(|bound| {
        let states = format!("a {{ x <= {bound} && y <= {bound} }}");
        let model = automaton("clock x, y;", &states, "a -> a { assign y = 0; }");
        let answer = answer(&model, "E[]<> P.a", &counting(false, true));
        assert_eq!(answer.verdict, Violated);
        answer.statistics.explored_states
    });
    assert_eq!(explored[0], explored[1]);
}

#[test]
fn a_timelock_several_moves_ahead_is_a_counterexample_that_says_so() {
    let model = automaton(
        "clock x;",
        "a { x <= 1 }, b { x <= 2 }, c { x < 3 }, done",
        "a -> b {}, b -> c {}, a -> done {}, c -> done { guard x >= 3; }",
    );
    for query in ["A<> P.done", "P.b --> P.done", "ltl { <> P.done }"] {
        let (end, text) = counterexample(&model, query);
        assert!(matches!(end, RunEnd::Stuck(_)), "{end:?}");
        assert!(text.contains("timelock"), "{text}");
        decides_under(&counting(false, true), &model, query, true);
    }
    decides(&model, "E<> P.b", true);
    decides_under(&counting(false, true), &model, "E<> P.b", false);
    decides(&model, "P.b -->[<=3] P.done", true);
}

#[test]
fn a_stuck_path_includes_the_delays_that_are_left() {
    let model = automaton("clock x;", "a { x <= 3 }", "");
    decides(&model, "A<> x == 3", true);
    decides(&model, "E[] x <= 3", true);
    decides(&model.replace("<=", "<"), "A<> x == 3", false);
}

#[test]
fn a_path_cannot_stop_short_of_a_strict_invariant_while_it_can_move() {
    decides(&automaton("clock x;", "a { x < 3 }, b", "a -> b {}"), "A<> P.b", true);
}

#[test]
fn a_delay_passes_every_instant() {
    let model = automaton("clock x;", "a", "");
    decides(&model, "E[] x != 2", false);
    decides(&model, "E[] x <= 2 || x > 2", true);
    decides(&model, "x < 1 --> x > 1 && x < 2", true);
    decides(&model, "x < 2 --> x == 1", false);
}

#[test]
fn a_loop_may_pass_the_initial_state_and_an_idle_path_may_have_no_move() {
    let spinning = automaton("", "a; urgent a", "a -> a {}");
    let run = trace(&spinning, "E[]<> P.a", &Settings::default(), Satisfied);
    assert!(matches!(run.end, RunEnd::Loop { .. }), "{run:?}");
    assert_eq!(run.last, run.initial);
    let idle = automaton("", "a, b", "a -> b {}");
    let run = trace(&idle, "E[] P.a", &Settings::default(), Satisfied);
    assert_eq!((run.steps.len(), run.end), (0, RunEnd::Idle));
}

#[test]
fn a_loop_closes_although_it_tests_what_every_clock_meets() {
    let model = automaton("clock x;", "a, b", "a -> b {}, b -> a { guard x >= 0; }");
    decides(&model, "E[]<> P.a", true);
}

#[test]
fn a_zone_that_another_includes_closes_no_cycle() {
    let model = automaton(
        "clock x, y;",
        "a { y <= 9 }, b",
        "a -> a { guard x >= 1; assign x = 0; }, a -> b {}",
    );
    decides(&model, "E[]<> P.a", false);
    decides(&model, "A<> P.b", true);
}

#[test]
fn a_cycle_is_found_within_a_zone_that_lies_on_none() {
    let model = automaton(
        "clock x, y;",
        "a, b, c",
        "a -> b { assign x = 0; }, b -> c { guard y - x >= 2; }, c -> b {}",
    );
    decides(&model, "E[]<> P.c", true);
}

#[test]
fn idling_is_not_recurrence_but_ltl_repeats_the_last_state() {
    let model = automaton("clock x;", "a { x <= 1 }, b", "a -> b {}");
    decides(&model, "E[]<> P.b", false);
    decides(&model, "ltl { P.a && X [] P.b }", true);
    decides(&model, "ltl { [] <> P.a }", false);
}

#[test]
fn fairness_moves_a_process_that_stays_enabled() {
    let model = "
        bool open = true;
        process Spin() { state a; init a; trans a -> a { assign open = true; }; }
        process Wait() { state a, b; init a; trans a -> b { guard open; }; }
        system Spin, Wait;";
    let (fair, flickering) =
        (counting(true, false), model.replace("open = true; }", "open = !open; }"));
    for query in ["A<> Wait.b", "Wait.a --> Wait.b", "ltl { <> Wait.b }"] {
        decides(model, query, false);
        decides_under(&fair, model, query, true);
        decides_under(&fair, &flickering, query, false);
    }
}

#[test]
fn a_run_is_fair_once_all_processes_have_ended() {
    let model = "
        process P(const int[0,1] i) { state a, end, goal; init a; trans a -> end {}; }
        system P;";
    for non_zeno in [false, true] {
        let fair = counting(true, non_zeno);
        decides_under(&fair, model, "A<> P(0).end && P(1).end", true);
        for query in ["A<> P(0).goal", "P(1).end --> P(0).goal", "ltl { <> P(0).goal }"] {
            decides_under(&fair, model, query, false);
        }
    }
}

#[test]
fn a_response_may_come_at_its_deadline_but_not_after() {
    let model = automaton(
        "clock x;",
        "a, b { x <= 4 }, c { x <= 3 }",
        "a -> b { assign x = 0; }, b -> c { assign x = 0; }, c -> a {}",
    );
    decides(&model, "P.b -->[<=7] P.a", true);
    decides(&model, "P.b && x >= 1 -->[<=6] P.a", true);
    let run = trace(&model, "P.b -->[<=6] P.a", &Settings::default(), Violated);
    assert!(duration(&run) > Time::from(6));
}

#[test]
fn a_second_request_does_not_put_off_the_deadline_of_the_first() {
    let model = automaton(
        "clock x; int[0,2] n;",
        "a { x <= 1 }, b { x <= 1 }, done",
        "a -> b { assign x = 0; }, b -> a { guard n < 2; assign x = 0, n++; }, b -> done {}",
    );
    decides(&model, "P.a -->[<=6] P.done", true);
    decides(&model, "P.a -->[<=5] P.done", false);
}

#[test]
fn in_fischers_protocol_a_request_goes_on_to_wait_but_may_starve() {
    let model = fischer(3);
    decides(&model, "P(1).req --> P(1).wait", true);
    decides(&model, "P(1).req -->[<=2] P(1).wait", true);
    decides_under(&counting(true, true), &model, "P(1).req --> P(1).cs", false);
    decides_under(&counting(true, true), &model, "P(1).cs --> P(1).idle", true);
}
