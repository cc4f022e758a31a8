//! Each way in which models can part, and some in which equal ones only seem to.

use serde_json::{Value, json};

use super::{ONE_POINT, lamp, verdicts};
use crate::Folder;

#[track_caller]
fn assert_parts(point: &Value, word: &str, allowed_by: &str, refused_by: &str) {
    let expected = json!({"word": word, "allowed_by": [allowed_by], "refused_by": [refused_by]});
    assert_eq!(point["difference"], expected);
    assert_eq!(point["status"], "differ");
}

/// A study of one integer `v` from 0 to 2, in two models.
fn pair([(first, one), (second, other)]: [(&str, &str); 2]) -> Folder {
    let study = format!(
        "version = 1\nobservables.v = 'int[0,2]'\nmodels.a.file = '{first}'\nmodels.b.file = '{second}'\n"
    );
    Folder::with("study.toml", study).and(first, one).and(second, other)
}

/// `v` is 0 for exactly 5, and then 1 for ever.
const STEP: &str = "\
observable v : int[0,2];
automaton A { phase before initial for [5, 5] : v == 0; phase after : v == 1; before -> after; }";

fn beside_step(file: &str, text: &str) -> Folder {
    pair([(file, text), ("step.dc", STEP)])
}

#[test]
fn a_strict_bound_is_found_although_it_changes_no_verdict() {
    let folder = lamp().edited("lamp.xta", "guard x == ON_FOR", "guard x > ON_FOR - 1");
    let point = folder.point(1, &[]);
    assert_eq!(point["properties"][0]["status"], "agree");
    assert_eq!(point["valuations"]["status"], "agree");
    assert_parts(&point, "Lamp=Off for 1; Lamp=On for 3/2; Lamp=Off for 1", "automata", "phases");
}

#[test]
fn a_valuation_that_one_model_lacks_is_found_without_sampling() {
    let folder = lamp().edited("lamp.xta", "guard x > 0", "guard false");
    let point = folder.point(1, &["--runs", "0"]);
    assert_eq!(
        point["valuations"]["results"],
        json!({"automata": {"count": 1}, "phases": {"count": 2}})
    );
    assert_eq!(point["samples"]["words"], 0);
    assert_parts(&point, "Lamp=Off for 1; Lamp=On for 1", "phases", "automata");
}

#[test]
fn a_witness_of_one_model_is_put_to_the_others() {
    let folder =
        lamp().edited("lamp.xta", "x <= ON_FOR", "x <= 9").edited("lamp.xta", "x == ON", "x >= ON");
    let point = folder.point(1, &["--runs", "0"]);
    assert_eq!(verdicts(&point["properties"][0]), ["violated", "satisfied"]);
    assert_eq!(point["witnesses"]["status"], "differ");
    assert_parts(&point, "Lamp=Off for 1; Lamp=On for 3", "automata", "phases");
}

#[test]
fn a_difference_deep_in_the_data_is_found_with_any_seed() {
    let counting = |top: u32| {
        format!(
            "int[0,2] v; int[0,99] n; process P() {{ clock x; state s {{ x <= 2 }}; init s; trans
             s -> s {{ guard x >= (n == {top} ? 2 : 1); assign v = 1 - v, n = (n + 1) % 60, x = 0; }}; }} system P;"
        )
    };
    let folder = pair([("a.xta", &counting(50)), ("b.xta", &counting(99))]);
    for seed in ["1", "2"] {
        let report = folder.report(1, &["--seed", seed]);
        let word = report["points"][0]["difference"]["word"].as_str().unwrap();
        assert_eq!(word.matches(" for 1").count(), 52, "{word}");
    }
}

#[test]
fn bounds_that_differ_only_after_the_longest_delays_are_found() {
    // The watchdog bites only if all of the three steps take nearly their longest.
    let watched = |limit: u32| {
        format!(
            "int[0,2] v; process P() {{ clock x, total; int[0,3] n;
             state s {{ x <= 100 && total <= {limit} }}, done; init s; trans
             s -> s {{ guard x >= 1 && n < 2; assign v = 1 - v, n++, x = 0; }},
             s -> done {{ guard x >= 1 && n == 2; assign v = 2; }}; }} system P;"
        )
    };
    let report = pair([("a.xta", &watched(300)), ("b.xta", &watched(299))]).report(1, &[]);
    assert_parts(&report["points"][0], "v=0 for 100; v=1 for 100; v=0 for 100", "a", "b");
}

#[test]
fn states_in_which_no_time_passes_are_no_part_of_a_word() {
    let model = "int[0,2] v; process P() { clock x; state a { x <= 5 }, b, c; urgent b; init a;
        trans a -> b { guard x == 5; assign v = 2; }, b -> c { assign v = 1; }; } system P;";
    let report = beside_step("a.xta", model).report(0, &[]);
    assert_eq!(report["points"][0]["valuations"]["results"]["a"]["count"], 2);
}

#[test]
fn a_run_into_a_timelock_or_a_zeno_loop_is_no_behaviour() {
    for trap in ["", ", trap -> trap {}"] {
        let model = format!(
            "int[0,2] v; process P() {{ clock x; state a {{ x <= 5 }}, b, trap {{ x <= 9 }}; init a;
             trans a -> b {{ guard x == 5; assign v = 1; }}, a -> trap {{ assign v = 2; }}{trap}; }} system P;"
        );
        let folder = beside_step("a.xta", &model);
        folder.report(0, &[]);
        let report = folder.report(0, &["--word", "v=0 for 1; v=2 for 1"]);
        assert_eq!(verdicts(&report["points"][0]["words"][0]), ["refused", "refused"]);
    }
}

#[test]
fn a_phase_that_must_be_left_and_cannot_be_is_no_behaviour() {
    let trapped =
        STEP.replace("before -> after;", "phase trap for (0, w) : v == 2; before -> after, trap;");
    beside_step("a.dc", &trapped).report(0, &[]);
    let report = beside_step("a.dc", &trapped.replace("w)", "w]")).report(1, &[]);
    assert_parts(&report["points"][0], "v=0 for 5; v=2 for 1", "a", "b");
}

#[test]
fn staying_too_long_may_be_refused_only_for_what_has_to_follow() {
    let model = |stay: &str| {
        format!(
            "observable v : int[0,2]; automaton A {{ phase first initial for (0, 1] : v == 0;
             phase late for (0, {stay} : v == 0; phase on : v == 1; first -> late, on; }}"
        )
    };
    let report = pair([("a.dc", &model("w)")), ("b.dc", &model("w]"))]).report(1, &[]);
    assert_parts(&report["points"][0], "v=0 for 2", "b", "a");
}

#[test]
fn hidden_steps_may_add_up_to_more_than_any_constant() {
    let ticking = |ticks: u32| {
        format!(
            "int[0,2] v; process P() {{ clock x; int[0,9] n; state a {{ x <= 1 }}, b; init a; trans
             a -> a {{ guard x == 1 && n < {ticks}; assign n++, x = 0; }},
             a -> b {{ guard n == {ticks} && x == 0; assign v = 1; }}; }} system P;"
        )
    };
    beside_step("a.xta", &ticking(5)).report(0, &[]);
    let report = pair([("a.xta", &ticking(8)), ("b.xta", &ticking(9))]).report(1, &[]);
    assert_parts(&report["points"][0], "v=0 for 9", "b", "a");
}

#[test]
fn a_slow_hidden_count_is_followed_beside_a_quick_hidden_cycle() {
    let counting = |top: u32| {
        format!(
            "int[0,2] v; process P() {{ clock x; int[0,9] n; state a {{ x <= 3 }}, b; init a; trans
             a -> a {{ guard x == 3 && n < {top}; assign n++, x = 0; }},
             a -> b {{ guard n == {top} && x == 0; assign v = 1; }}; }}
             process Tick() {{ clock y; state s {{ y <= 1 }}; init s; trans s -> s {{ guard y == 1; assign y = 0; }}; }}
             system P, Tick;"
        )
    };
    let report = pair([("a.xta", &counting(8)), ("b.xta", &counting(9))]).report(1, &[]);
    assert_parts(&report["points"][0], "v=0 for 25", "b", "a");
}

#[test]
fn a_hidden_clock_may_tick_for_ever() {
    let model = "int[0,2] v; process P() { clock x; state a { x <= 5 }, b; init a;
        trans a -> b { guard x == 5; assign v = 1; }; }
        process Tick() { clock y; state s { y <= 1 }; init s; trans s -> s { guard y == 1; assign y = 0; }; }
        system P, Tick;";
    beside_step("a.xta", model).report(0, &[]);
}

#[test]
fn hidden_steps_may_take_any_time_up_to_a_bound_again_and_again() {
    for (invariant, guard) in [("{ y <= 1 }", "true"), ("", "y <= 1")] {
        let model = format!(
            "int[0,2] v; process P() {{ clock y; state a {invariant}, b; init a; trans
             a -> a {{ guard {guard}; assign y = 0; }}, a -> b {{ guard y > 0; assign v = 1; }}; }} system P;"
        );
        pair([("a.xta", &model), ("b.dc", &STEP.replace("[5, 5]", "(0, w]"))]).report(0, &[]);
    }
}

#[test]
fn a_clock_may_be_pushed_on_without_end_in_no_time() {
    let model = "system:s\nclock:1:x\nint:1:0:2:0:v\nevent:e\nprocess:P\nlocation:P:a{initial:}\n\
        edge:P:a:a:e{do: x = x + 1}\nedge:P:a:a:e{provided: x > 9 : do: v = 1}\n";
    let folder = pair([("a.tck", model), ("b.tck", model)]);
    let report = folder.report(0, &["--word", "v=0 for 1; v=1 for 1"]);
    assert_eq!(verdicts(&report["points"][0]["words"][0]), ["allowed"; 2]);
}

#[test]
fn promela_is_followed_through_run_atomic_and_timeout() {
    let model = "byte v; clock x;
        proctype Setter() { atomic { v = 2; v = 1 } }
        init { if :: when{x < 0} skip :: within{x <= 5} when{x >= 5} timeout fi;
               within{x <= 5} run Setter(); do :: within{x <= 5} v == 1 -> break od }";
    beside_step("a.pml", model).report(0, &[]);
}

#[test]
fn a_model_with_fractions_for_bounds_is_compared_exactly() {
    let report = beside_step("a.dc", &STEP.replace("[5, 5]", "[14/3, 5]")).report(1, &[]);
    assert_parts(&report["points"][0], "v=0 for 19/4; v=1 for 1", "a", "b");
}

#[test]
fn words_are_decided_exactly_whatever_their_denominators() {
    let words = ["2", "1999999/1000000", "2 + 1/7"]
        .map(|on| format!("Lamp=Off for 1/3; Lamp=On for {on}; Lamp=Off for 0.1"));
    let point = lamp().point(0, &Vec::from_iter(words.iter().flat_map(|word| ["--word", word])));
    let all: Vec<_> = point["words"].as_array().unwrap().iter().map(verdicts).collect();
    assert_eq!(all, [["allowed"; 2], ["refused"; 2], ["refused"; 2]]);
    assert_eq!(point.as_object().unwrap().len(), 3, "nothing else is checked");
}

#[test]
fn a_model_can_be_replaced_and_the_word_found_be_asked_again() {
    let folder =
        lamp().and("other.dc", super::PHASES.replace("off initial", "off initial for [1, w]"));
    let word = folder.point(1, &["--model", "phases=other.dc"])["difference"]["word"].take();
    let word = word.as_str().unwrap();
    let again = folder.point(1, &["--model", "phases=other.dc", "--word", word]);
    assert_eq!(verdicts(&again["words"][0]), ["allowed", "refused"]);
    assert_eq!(verdicts(&folder.point(0, &["--word", word])["words"][0]), ["allowed"; 2]);
}

#[test]
fn stopwatches_leave_words_unknown() {
    let folder = lamp().edited("lamp.xta", "state off,", "clock y; state off { y' == 0 },");
    let point = folder.point(3, &[]);
    assert_eq!(verdicts(&point["words"][0]), ["unknown", "allowed"]);
    assert_eq!(point["samples"]["status"], "unknown");
}

#[test]
fn a_time_limit_gives_unknown() {
    let point = lamp().point(3, &["--time-limit", "0"]);
    assert_eq!(point["samples"]["results"]["automata"]["reason"], "the time limit was reached");
}

#[test]
fn an_observable_needs_exactly_one_value_wherever_time_passes() {
    for (on, flaw) in [("true", "is both `Off` and `On`"), ("false", "has none of its values")] {
        let point = lamp().edited("study.toml", "Lamp.on", on).point(2, &[]);
        let reason = &point["valuations"]["results"]["automata"]["reason"];
        assert_eq!(*reason, format!("time can pass while `Lamp` {flaw}"));
    }
}

#[test]
fn a_fault_of_a_model_and_a_study_without_behaviour_are_errors() {
    let folder = lamp().edited("lamp.xta", "clock x;", "clock x; int[0,1] n;");
    let ended =
        folder.edited("lamp.xta", "assign x = 0", "assign x = 0, n++").crosscheck(&ONE_POINT);
    assert!(ended.status == 2 && ended.stdout.contains("invalid evaluation"), "{ended:#?}");

    let stuck = "int[0,2] v; process P() { clock x; state a { x <= 1 }; init a; } system P;";
    let ended = pair([("a.xta", stuck), ("b.xta", stuck)]).crosscheck(&[]);
    assert!(
        ended.status == 2 && ended.stdout.contains("no run on which time diverges"),
        "{ended:#?}"
    );
}
