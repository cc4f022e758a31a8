//! The checks of a Promela model, the common queries on it, and what is refused.

mod support;

use support::engine::{answer, counting};
use support::{fails, holds, load, rejection, verdict};
use tockwise::Verdict;

const TOGGLE: &str = "bit x; active proctype P() { do :: x = 1 - x od }";
const ONCE: &str = "byte x; active proctype P() { x = 1 }";

#[test]
fn a_claim_that_ends_is_matched() {
    fails(&format!("{ONCE} never {{ x == 0; x == 1 }}"), "never");
    holds(&format!("{ONCE} never {{ x == 1 }}"), "never");
}

#[test]
fn a_claim_that_fails_an_assertion_is_matched() {
    fails(
        &format!("{TOGGLE} never {{ do :: atomic {{ x == 1 -> assert(x == 0) }} :: true od }}"),
        "never",
    );
    holds(&format!("{TOGGLE} never {{ do :: assert(x < 2) od }}"), "never");
}

#[test]
fn a_claim_accepts_a_cycle() {
    fails(&format!("{TOGGLE} never {{ accept: do :: x == 0; x == 1 od }}"), "never");
    holds(
        &format!("{TOGGLE} never {{ do :: true :: x == 1 -> break od; accept: do :: x == 1 od }}"),
        "never",
    );
}

#[test]
fn a_run_that_ends_repeats_its_last_state() {
    fails(&format!("{ONCE} never {{ x == 0; accept: do :: x == 1 od }}"), "never");
    fails(&format!("{ONCE} ltl p {{ []<> (x == 0) }}"), "ltl:p");
    fails("init { accept: false }", "never");
}

#[test]
fn claims_and_formulas_do_not_see_into_an_atomic() {
    let model = "byte x; init { atomic { x = 1; x = 2 } }";
    holds(&format!("{model} never {{ do :: x != 1 :: x == 1 -> break od }}"), "never");
    holds(&format!("{model} ltl p {{ [] (x != 1) }}"), "ltl:p");
}

#[test]
fn a_rendezvous_and_a_run_are_one_step_to_a_claim() {
    let model = "chan c = [0] of { byte }; byte x; proctype R() { c?x } init { run R(); c!5 }";
    fails(&format!("{model} never {{ x == 0; x == 0; x == 5 }}"), "never");
}

#[test]
fn nr_pr_counts_the_claim_of_a_check_by_name() {
    let model = "byte x; init { x = _nr_pr } ltl p { <> (x == 2) } never { x == 0; x == 2 }";
    holds(model, "ltl:p");
    fails(model, "never");
    holds(model, "ltl { <> (x == 1) }");
    assert!(load(model).diagnostics()[0].message.contains("counts the claim"));
}

#[test]
fn a_reference_to_a_label_that_names_no_state_gets_a_warning() {
    let model = "bit x; active proctype P() { do :: l: x++ od } ltl p { [] !P@l }";
    holds(model, "ltl:p");
    assert!(load(model).diagnostics()[0].message.contains("ever at `l`"));
}

#[test]
fn a_model_in_which_nothing_runs_gets_a_warning() {
    assert!(
        load("proctype P() { assert(false) }").diagnostics()[0].message.contains("nothing runs")
    );
}

#[test]
fn a_claim_is_chosen_by_name() {
    let model = format!("{ONCE} never one {{ x == 1 }} never zero {{ x == 0 }}");
    holds(&model, "never");
    fails(&model, "never:zero");
}

#[test]
fn an_accept_label_in_a_process_marks_bad_cycles() {
    fails("bit x; init { accept: do :: x = 1 - x od }", "never");
    holds("bit x; init { accept: x = 1; do :: x = 1 - x od }", "never");
}

#[test]
fn a_cycle_needs_a_progress_label() {
    holds("bit x; init { do :: x = 1; progress: x = 0 od }", "non-progress");
    fails("bit x; init { do :: x = 1; progress: x = 0 :: x = 0 od }", "non-progress");
    holds("bit x; init { progress: x = 1; x == 0 }", "non-progress");
}

#[test]
fn a_label_at_the_start_of_an_option_marks_the_next_state() {
    fails("bit x; init { do :: end: x == 1 -> x = 0 od }", "end-states");
    holds("bit x; init { if :: end: x == 0 -> x == 1 fi }", "end-states");
}

#[test]
fn fairness_lets_every_process_move() {
    let model =
        format!("{TOGGLE} bool done; active proctype Q() {{ done = true }} ltl {{ <> done }}");
    fails(&model, "ltl:ltl_0");
    assert_eq!(answer(&model, "ltl:ltl_0", &counting(true, false)).verdict, Verdict::Satisfied);
}

const RICH: &str = "#define N 2
    mtype = { idle, busy }; typedef R { byte v[N] }; R r; mtype m = idle; chan c[N] = [2] of { byte };
    active [N] proctype P() { byte n; n = _pid + 1; sending: c[_pid]!n; sent: r.v[_pid] = n; end: false }
    proctype W() { byte k = 3; working: m = busy }
    init { timeout; run W() }";

#[test]
fn common_queries_use_the_names_of_the_model() {
    holds(RICH, "E<> r.v[N - 1] == 2 && m == busy && len(c[1]) == 1");
    holds(RICH, "A[] forall (i : int[0, N - 1]) P(i).sent imply P(i).n == i + 1");
    holds(RICH, "A[] W.working imply W.k == 3 && W(3).working && !W(7).working && _nr_pr == 4");
    fails(RICH, "A[] !W.working");
}

#[test]
fn a_formula_in_a_query_may_have_either_syntax() {
    holds(RICH, "ltl { [] (P[1]@sent -> len(c[1]) == N - 1 && c[1]?[2]) }");
    holds(RICH, "ltl { [] (P(1).sent imply P(1).n == 2) }");
    fails(RICH, "ltl { [] (_last != 3) }");
    holds(RICH, "ltl { !P[0]@sent && X !P[0]@sent }");
}

#[test]
fn the_standard_checks_follow_from_the_model() {
    let checks = |text: &str| {
        let queries = load(text).default_queries().unwrap();
        queries.iter().map(|query| query.text().to_owned()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(checks(ONCE), "assertions end-states");
    assert_eq!(
        checks("bit x; init { progress: x++; accept: x++ } ltl { <> x } ltl p { [] x }"),
        "assertions end-states never non-progress ltl:ltl_0 ltl:p"
    );
}

#[test]
fn a_mistyped_check_gets_a_suggestion() {
    let model = format!("{ONCE} ltl safety {{ [] x }}");
    for (query, meant) in [("ltl:safty", "`safety`"), ("asertions", "`assertions`")] {
        let shown = match load(&model).queries([query]) {
            Ok(queries) => format!("{:?}", queries[0].diagnostics()),
            Err(error) => error.to_string(),
        };
        assert!(shown.contains(&format!("did you mean {meant}")), "{shown}");
    }
}

#[test]
fn more_processes_than_spin_allows_give_no_verdict() {
    let model = "proctype P() { end: false } init { do :: run P() od }";
    assert!(
        matches!(verdict(model, "assertions"), Verdict::Unknown(reason) if reason.contains("255"))
    );
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let cases = [
        ("init { pc_value(0) > 1 }", "assertions", "pc_value"),
        (
            "chan c = [0] of { bit }; active proctype P() priority 2 { c!1 }",
            "assertions",
            "rendezvous",
        ),
        ("init { skip } never { timeout }", "never", "timeout"),
        ("active [2] proctype P() { enabled(1 - _pid) }", "assertions", "enabled"),
        ("clock x; init { when{x > 1} set_priority(0, 2) }", "assertions", "priority"),
        (
            "byte g; proctype P() { byte l = g; skip } init { g = run P() }",
            "assertions",
            "initialiser",
        ),
    ];
    for (model, query, name) in cases {
        let verdict = verdict(model, query);
        assert!(
            matches!(&verdict, Verdict::Unsupported(why) if why.contains(name)),
            "{model}: {verdict:?}"
        );
    }
}

#[test]
fn a_static_error_is_reported_at_its_place() {
    let cases = [
        ("byte count; init { cuont++ }", "cuont", "is not declared"),
        ("byte a; bit a; init { skip }", "a", "already declared"),
        ("clock a[2]; init { reset{a} skip }", "a", "needs an index"),
        ("byte a; init { a[0] = 1 }", "a", "is not an array"),
        ("byte a; init { a!1 }", "a", "is not a channel"),
        ("typedef T { bit f }; T t; init { t.g = 1 }", "g", "has no field"),
        ("typedef T { bit f }; T t, u; init { t = u }", "t", "is a record"),
        ("init { _pid = 1 }", "_pid", "is not a variable"),
        ("init { atomic { byte a; a++ }; a++ }", "a", "is not declared"),
        ("proctype P(byte a) { skip } init { run P() }", "run P()", "takes 1 value"),
        ("init { run Q() }", "Q", "no proctype"),
        ("proctype P() { skip } init { false || run P() }", "run P()", "cannot be used here"),
        ("init { goto l }", "l", "no label"),
        ("init { l: skip; l: skip }", "l", "already a label"),
        ("init { l: goto l }", "goto l", "loop without a statement"),
        ("init { break }", "break", "not in a loop"),
        ("init { goto l; d_step { skip; l: skip } }", "l", "into a `d_step`"),
        ("init { if :: else :: else fi }", "else", "only one `else`"),
        ("active proctype P() { skip } never { P@l }", "l", "has no label"),
        ("byte a = 1 / 0; init { skip }", "a", "no valid first value"),
        ("byte a[0]; init { skip }", "0", "at least 1"),
        ("byte a[2000000000]; init { skip }", "2000000000", "at most 1000000"),
        ("active [200] proctype P() { int a[9000]; skip }", "a", "more than 1000000 values"),
        ("chan c[5000] = [0] of { bit }; init { skip }", "c", "more than 4095 channels"),
        ("active [256] proctype P() { skip }", "256", "at most 255"),
        ("chan c[1]; init { len(c[len(c[len(c[len(c[0])])])]) }", "len(c[0])", "3 levels deep"),
        ("clock x; init { x > 1 }", "x", "is a clock"),
        ("clock x; init { when{x != 1} skip }", "x != 1", "a clock constraint is"),
        ("clock x, y; init { when{x + y < 1} skip }", "x + y < 1", "a clock constraint is"),
        ("clock x; init { within{x > 1} skip }", "x > 1", "upper bounds"),
        ("byte x; init { reset{x} skip }", "x", "is not a clock"),
    ];
    for (model, place, message) in cases {
        let error = rejection(model).remove(0);
        assert!(error.message.contains(message), "{model}: {error}");
        assert_eq!(&model[error.span.unwrap().range()], place, "{model}");
    }
}
