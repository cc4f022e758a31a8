//! Searches that are cut short, and searches on several threads.

mod support;

use std::time::Instant;

use support::engine::{answer, automaton, fischer, on_threads, settings, unknown};
use support::outcomes_with;
use tockwise::Verdict::{Satisfied, Violated};
use tockwise::{Monitor, Outcome, Settings};

/// The first has a witness one move away. The others need every state of [`vast`].
const QUERIES: [&str; 8] = [
    "E<> n == 1",
    "A[] n + m >= 0",
    "sup: n + m",
    "A<> n + m < 0",
    "n == 1 --> n + m < 0",
    "n + m < 0 -->[<=1] n == 0",
    "E[]<> n + m < 0",
    "ltl { [] n + m >= 0 }",
];

/// One path, whose end no search will see.
fn vast() -> String {
    automaton(
        "int[0,1000000000] n, m;",
        "a; urgent a",
        "a -> a { guard n < 1000000000; assign n++; },
        a -> a { guard n == 1000000000; assign n = 0, m++; }",
    )
}

#[track_caller]
fn assert_only_the_first_is_answered(outcomes: &[Outcome], cause: &str) {
    assert_eq!(outcomes[0].answer.verdict, Satisfied);
    for Outcome { query, answer, .. } in &outcomes[1..] {
        assert!(unknown(answer).contains(cause), "{query}: {answer:?}");
    }
}

#[test]
fn a_deadline_that_has_passed_leaves_every_kind_of_query_unknown() {
    let settings = settings(|it| it.deadline = Some(Instant::now()));
    for outcome in outcomes_with(&vast(), &QUERIES[1..], &settings) {
        assert!(unknown(&outcome.answer).contains("time"), "{outcome:?}");
    }
}

#[test]
fn the_memory_limit_keeps_the_answers_found() {
    let settings = settings(|it| it.memory_limit = Some(4 << 20));
    assert_only_the_first_is_answered(&outcomes_with(&vast(), &QUERIES, &settings), "memory");
}

#[test]
fn a_gauge_that_says_memory_is_short_stops_every_kind_of_query() {
    let mut model = support::load(&vast());
    let queries = model.queries(&QUERIES[1..]).unwrap();
    let monitor = Monitor::with_memory_gauge(|| true);
    for outcome in model.check(&queries, &Settings::default(), &monitor).unwrap() {
        assert!(unknown(&outcome.answer).contains("memory"), "{outcome:?}");
    }
}

#[test]
fn an_interruption_keeps_the_answers_found() {
    let mut model = support::load(&vast());
    let queries = model.queries(&QUERIES[..2]).unwrap();
    let monitor = Monitor::default();
    let outcomes = std::thread::scope(|scope| {
        let search = scope.spawn(|| model.check(&queries, &Settings::default(), &monitor));
        while monitor.progress().explored < 100 && !search.is_finished() {
            std::thread::yield_now();
        }
        monitor.interrupt();
        search.join().unwrap().unwrap()
    });
    assert_only_the_first_is_answered(&outcomes, "interrupt");
}

#[test]
fn a_bound_from_a_search_that_was_cut_short_is_still_safe() {
    let settings = settings(|it| it.memory_limit = Some(4 << 20));
    let answer = answer(&vast(), "sup: n", &settings);
    unknown(&answer);
    let bound = support::engine::written(&answer);
    assert!(["", "unbounded", "<= 1000000000"].contains(&bound.as_str()), "{bound}");
}

#[test]
fn a_loop_that_never_ends_gives_no_verdict() {
    let model = automaton(
        "int v; void spin() { while (v < 2) v = 1 - v; }",
        "a, b; urgent a",
        "a -> b { assign spin(); }",
    );
    for query in ["E<> P.b", "A<> P.b"] {
        let answer = answer(&model, query, &Settings::default());
        assert!(unknown(&answer).contains("loop"), "{answer:?}");
    }
}

#[test]
fn threads_change_no_verdict_and_no_bound() {
    let queries = [
        ("A[] (sum (i : id_t) P(i).cs) <= 1", Satisfied),
        ("A[] not deadlock", Satisfied),
        ("E<> P(7).cs && forall (i : int[1,6]) P(i).wait", Satisfied),
        ("sup{P(1).req}: P(1).x, sum (i : id_t) P(i).wait", Satisfied),
        ("P(1).req --> P(1).wait", Satisfied),
        ("P(1).req --> P(1).cs", Violated),
        ("P(1).req -->[<=2] P(1).wait", Satisfied),
        ("E[]<> P(1).cs && P(2).cs", Violated),
        ("E[]<> P(7).cs && forall (i : int[1,6]) P(i).wait", Satisfied),
        ("ltl { [] (P(1).cs -> P(1).cs W id == 0) }", Satisfied),
    ];
    let (texts, verdicts): (Vec<_>, Vec<_>) = queries.into_iter().unzip();
    for threads in [1, 2, 5] {
        let outcomes = outcomes_with(&fischer(7), &texts, &on_threads(threads));
        let found: Vec<_> = outcomes.iter().map(|it| it.answer.verdict.clone()).collect();
        assert_eq!(found, verdicts, "on {threads} threads");
        assert_eq!(support::engine::written(&outcomes[3].answer), "<= 2, <= 6");
    }
}

#[test]
fn threads_change_no_count_of_states() {
    let counts = [1, 2, 5].map(|threads| {
        let settings = Settings { reductions: false, ..on_threads(threads) };
        let answer = answer(&fischer(9), "A[] (sum (i : id_t) P(i).cs) <= 1", &settings);
        assert_eq!(answer.verdict, Satisfied);
        (answer.statistics.discrete_states, answer.statistics.stored_states)
    });
    assert!(counts[0].0 > 50_000, "too few states to share out: {counts:?}");
    assert_eq!(counts, [counts[0]; 3]);
}

#[test]
fn a_state_with_vastly_many_candidate_moves_can_be_interrupted() {
    let model = "broadcast chan c; int v;
        process S() { state a, b { v == 1 }; init a; trans a -> b { sync c!; }; }
        process R(const int[1,40] i) { state a; init a; trans a -> a { sync c?; }, a -> a { sync c?; }; }
        system S, R;";
    let soon =
        settings(|it| it.deadline = Some(Instant::now() + std::time::Duration::from_millis(100)));
    assert!(unknown(&answer(model, "A[] true", &soon)).contains("time limit"));
}

#[test]
fn a_state_cut_into_too_many_zones_gives_no_verdict() {
    let model = automaton("clock c[26];", "a", "");
    let small = settings(|it| it.memory_limit = Some(4 << 20));
    let answer = answer(&model, "A<> exists (j : int[0,25]) c[j] == 1", &small);
    assert!(unknown(&answer).contains("more zones"));
}
