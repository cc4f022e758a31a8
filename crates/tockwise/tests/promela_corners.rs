//! Where features of Promela meet. Each verdict without clocks is that of Spin's verifier.

mod support;

use support::{fails, holds};
use tockwise_ir::RunEnd;

/// `R` fails if `S`, which has just sent, is not at once ready to receive.
fn answered(sender: &str) -> String {
    format!(
        "chan c = [0] of {{ bit }};
         active proctype S() {{ {sender} }}
         active proctype R() {{ c?1; if :: c!1 :: else -> assert(false) fi }}"
    )
}

#[test]
fn a_sender_rests_at_a_jump_to_the_end_of_its_atomic() {
    for sender in [
        "do :: atomic { c!1; break } od; c?1",
        "atomic { c!1; goto L }; L: c?1",
        "atomic { if :: c!1 fi }; c?1",
        "atomic { if :: c!1 fi; c?1 }",
        "atomic { do :: c!1; break od }; c?1",
        "atomic { do :: c!1; break od; c?1 }",
    ] {
        fails(&answered(sender), "assertions");
    }
}

#[test]
fn a_sender_passes_all_other_jumps() {
    for sender in [
        "atomic { c!1; c?1 }",
        "atomic { { c!1 } }; c?1",
        "if :: atomic { c!1 } fi; c?1",
        "do :: atomic { c!1 }; break od; c?1",
        "atomic { if :: c!1 fi; c?1; skip }",
    ] {
        holds(&answered(sender), "assertions");
    }
}

#[test]
fn a_jump_out_of_an_atomic_can_be_held_back() {
    let body = "{ atomic { x = 1; goto end }; end: false }";
    fails(&format!("byte x; active proctype S() provided (x == 0) {body}"), "end-states");
    let urgent = "active proctype H() priority 2 { x == 1; assert(S@end) }";
    fails(&format!("byte x; active proctype S() {body} {urgent}"), "assertions");
}

#[test]
fn a_jump_does_not_put_off_a_deadline() {
    let model = "chan c = [0] of { bit }; clock x; bit sent, done;
        active proctype S() { atomic { if :: reset{x} c!1 fi }; within{x <= 2} done = 1 }
        active proctype R() { c?sent }";
    holds(model, "sent -->[<=2] done");
}

#[test]
fn the_escape_of_a_later_option_comes_first() {
    let option = |n| format!(":: {{ x = 9 }} unless {{ x == 0; x = {n} }}");
    let options = [1, 2, 3].map(option).join(" ");
    holds(&format!("byte x; init {{ if {options} fi; assert(x == 3) }}"), "assertions");
}

#[test]
fn a_lone_bit_field_holds_a_byte() {
    for capacity in [0, 1] {
        let model = |fields, sent, received| {
            format!(
                "chan c = [{capacity}] of {{ {fields} }}; int x;
                 active proctype S() {{ c!{sent} }} active proctype R() {{ c?{received} }}"
            )
        };
        holds(&model("bit", "258", "x"), "A<> x == 2");
        holds(&model("bool", "2", "x"), "A<> x == 2");
        holds(&model("bit, bit", "3, 0", "x, _"), "A<> x == 1");
    }
}

#[test]
fn a_run_that_ends_is_fair() {
    let model = "byte x; active proctype P() { x = 1; false } ltl p { <>[] (x == 0) }";
    let mut settings = tockwise::Settings::default();
    settings.runs.fair = true;
    let outcomes = support::outcomes_with(model, &["ltl:p"], &settings);
    assert_eq!(outcomes[0].answer.verdict, tockwise::Verdict::Violated);
}

#[test]
fn an_endless_atomic_is_shown_with_one_round() {
    for (body, stem, round) in [("x = 1", 1, 1), ("x = (x + 1) % 3", 1, 3)] {
        let model = format!("byte x; init {{ atomic {{ do :: {body} od }} }}");
        let run = support::outcome(&model, "ltl { <> (x == 5) }").answer.evidence.unwrap();
        assert!(matches!(run.end, RunEnd::Loop { start, .. } if start == stem), "{:?}", run.end);
        assert_eq!(run.steps.len(), stem + round);
    }
}

#[test]
fn a_label_that_an_atomic_hides_gets_a_warning() {
    let model = |body| format!("bit t; active proctype P() {{ do :: {body} od }}");
    for body in [
        "atomic { t = 1; progress: t = 0 }",
        "progress: atomic { t = 1; t = 0 }",
        "atomic { if :: progress: t = 1 - t fi }",
    ] {
        fails(&model(body), "non-progress");
        let loaded = support::load(&model(body));
        assert!(loaded.diagnostics().iter().any(|it| it.message.contains("loses control")));
    }
    let seen = model("t = 1; accept: atomic { t = 0; t = 1 }");
    fails(&seen, "never");
    assert!(support::load(&seen).diagnostics().is_empty());
}
