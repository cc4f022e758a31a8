//! Synchronisation, invalid evaluations, and the traces that show them.

mod support;

use support::engine::{answer, automaton, decides, duration, trace};
use support::error;
use tockwise::Settings;
use tockwise::Verdict::{self, Satisfied, Violated};
use tockwise::ir::{RunEnd, Time};

const EVERY_KIND: [&str; 10] = [
    "E<> P.b",
    "A[] !P.b",
    "E[] P.a",
    "A<> P.b",
    "P.a --> P.b",
    "P.a -->[<=1] P.b",
    "E[]<> P.a",
    "ltl { <> P.b }",
    "sup: x",
    "inf: x",
];

#[test]
fn a_broadcast_needs_no_receiver_and_takes_each_that_is_enabled() {
    let model = "
        broadcast chan go;
        process S() { state a, b; init a; trans a -> b { sync go!; }; }
        process R(const int[0,2] i) {
            state a, b; init a; trans a -> b { guard i > 0; sync go?; };
        }
        system S, R;";
    decides(model, "A[] S.b imply R(0).a && R(1).b && R(2).b", true);
    decides(model, "A<> S.b", false);
    decides(&model.replace("i > 0", "i > 2"), "E<> S.b", true);
}

#[test]
fn an_urgent_channel_may_be_guarded_by_a_function_with_a_quantifier() {
    let model = "
        clock x; urgent chan go; bool ready[2] = { true, false };
        bool all() { return forall (i : int[0,1]) ready[i]; }
        process S() { state a, b; init a; trans a -> b { guard all(); sync go!; }; }
        process R() {
            state a { x <= 3 }, b, c; init a;
            trans a -> b { guard x >= 2; assign ready[1] = true; }, b -> c { sync go?; };
        }
        system S, R;";
    decides(model, "A[] S.a imply x <= 3", true);
    decides(model, "E<> S.a && x == 3", true);
    decides(model, "R.b -->[<=0] S.b", true);
}

#[test]
fn a_trace_under_priorities_waits_until_its_move_is_unblocked() {
    let model = "
        clock x;
        process Low() { state a, b; init a; trans a -> b { guard x < 3; }; }
        process High() { state a; init a; trans a -> a { guard x <= 2; }; }
        system Low < High;";
    let run = trace(model, "E<> Low.b", &Settings::default(), Satisfied);
    assert!(Time::from(2) < duration(&run) && duration(&run) < Time::from(3));
}

#[test]
fn many_strict_delays_fit_into_one_unit_of_time() {
    let model = automaton(
        "clock x, y; int[0,200] n;",
        "a { y < 1 }",
        "a -> a { guard x > 0 && n < 200; assign x = 0, n++; }",
    );
    let run = trace(&model, "E<> n == 200 && x > 0", &Settings::default(), Satisfied);
    assert_eq!(run.steps.len(), 200);
    assert!(run.steps.iter().all(|step| step.delay > Time::ZERO));
    assert!(run.final_delay > Time::ZERO && duration(&run) < Time::ONE);
}

#[test]
fn each_delay_can_be_squeezed_between_those_before() {
    let model = automaton(
        "clock x, y; int[0,50] n;",
        "a, b, c",
        "a -> b { guard x > 0 && x < 1; assign y = 0; },
        b -> c { guard x > 1 && y < 1; assign x = 0; },
        c -> b { guard y > 1 && x < 1 && n < 50; assign y = 0, n++; }",
    );
    let run = trace(&model, "E<> n == 50", &Settings::default(), Satisfied);
    assert_eq!(run.steps.len(), 101);
}

#[test]
fn a_witness_may_have_no_move_and_no_delay() {
    let model = automaton("clock x;", "a", "");
    for (query, verdict, time) in
        [("E<> P.a", Satisfied, 0), ("A[] not deadlock", Violated, 0), ("E<> x == 4", Satisfied, 4)]
    {
        let run = trace(&model, query, &Settings::default(), verdict);
        assert_eq!((run.steps.len(), duration(&run)), (0, Time::from(time)));
    }
}

#[test]
fn a_model_with_no_initial_state_proves_nothing() {
    for invariant in ["x > 0", "v == 1"] {
        let model = automaton("clock x; int v;", &format!("a {{ {invariant} }}, b"), "");
        for query in EVERY_KIND {
            assert!(error(&model, query).contains("initial"), "{query}");
        }
    }
}

#[test]
fn an_invalid_initial_invariant_has_an_empty_trace() {
    let model = automaton("clock x; int v;", "a { x <= 1 / v }, b", "");
    for query in EVERY_KIND {
        assert!(error(&model, query).contains("division by zero"), "{query}");
        let run = answer(&model, query, &Settings::default()).evidence.unwrap();
        assert!(run.steps.is_empty() && matches!(run.end, RunEnd::Fault(..)));
    }
}

#[test]
fn a_path_that_ends_in_a_fault_settles_no_query() {
    let model = automaton("clock x; int[0,1] v;", "a { x <= 1 }, b", "a -> a { assign v++; }");
    for query in EVERY_KIND.into_iter().chain(["A[] not deadlock"]) {
        assert!(error(&model, query).contains("outside the range"), "{query}");
    }
}

#[test]
fn a_witness_wins_over_a_fault_that_is_met_first() {
    let model = automaton(
        "int[0,1] v;",
        "a, b, c",
        "a -> a { assign v = 2; }, a -> b {}, b -> c {}, c -> c {}",
    );
    decides(&model, "E<> P.c", true);
    decides(&model, "E[]<> P.c", true);
    decides(&model, "P.b --> P.a", false);
}

#[test]
fn a_fault_behind_a_guard_that_time_rules_out_is_none() {
    let model = automaton(
        "clock x; int v;",
        "a { x <= 2 }, b",
        "a -> b { guard x > 2 && 1 / v > 0; }, a -> b { guard x > 2; assign v = 1 / v; }",
    );
    decides(&model, "A[] P.a", true);
    let reachable = model.replace("x > 2", "x >= 2");
    let verdict = answer(&reachable, "A[] P.a", &Settings::default()).verdict;
    assert!(matches!(verdict, Verdict::Error(reason) if reason.contains("division by zero")));
}

#[test]
fn a_meta_variable_that_updates_itself_can_fault() {
    for (declaration, update) in [("meta int[0,3] m;", "m++"), ("meta int m;", "m = m / (3 - n)")] {
        let edge = format!("a -> a {{ guard n < 10; assign {update}, n++; }}");
        let model = automaton(&format!("{declaration} int n;"), "a; urgent a", &edge);
        for query in ["E<> n == 10", "A<> n == 10", "sup: n"] {
            assert!(support::error(&model, query).contains("invalid"), "{update}: {query}");
        }
    }
}

#[test]
fn a_meta_counter_that_nothing_reads_adds_no_states() {
    let model = automaton(
        "meta int steps;",
        "a, b",
        "a -> b { assign steps++; }, b -> a { assign steps = steps + 1; }",
    );
    let answer = support::outcome(&model, "A[] true").answer;
    assert_eq!(
        (answer.verdict, answer.statistics.discrete_states),
        (tockwise::Verdict::Satisfied, 2)
    );
}

#[test]
fn a_fault_beyond_the_states_that_a_proof_needs_is_still_an_error() {
    let model = automaton("int[0,1] v;", "a, b; urgent a, b", "a -> b {}, b -> b { assign v++; }");
    for query in ["A<> P.b", "E[] P.a", "ltl { <> P.b }"] {
        assert!(support::error(&model, query).contains("invalid"), "{query}");
    }
}
