//! Most of these fail if the step from `b` to `c`, or that to `l = 1`, is merged when it must not be.

use tockwise::{Model, Monitor, Settings, TraceKind};

use crate::{FAIR, decides, decides_over, states};

/// `P` goes from `a` to `b` and sets `g`. `Q` starts in `q` and can set `done`.
fn pair(globals: &str, p: [&str; 2], q: [&str; 2]) -> String {
    let ([p_states, p_edges], [q_states, q_edges]) = (p, q);
    format!(
        "int[0,3] g, h; bool done; {globals}
        process P() {{
            int[0,3] l; state a, {p_states}; init a; trans a -> b {{ assign g = 1; }}, {p_edges};
        }}
        process Q() {{ state {q_states}; init q; trans {q_edges}; }}
        system P, Q;"
    )
}

const STEP: [&str; 2] = ["b, c", "b -> c { }"];

/// A `Q` that is done if it ever finds `guard` true.
fn watched(globals: &str, p: [&str; 2], guard: &str) -> String {
    pair(globals, p, ["q, r", &format!("q -> r {{ guard {guard}; assign done = true; }}")])
}

#[test]
fn local_steps_are_not_interleaved() {
    let model = "int[0,3] g;
        process P(const int[0,2] me) {
            state a, b, c, d; init a; trans a -> b { assign g++; }, b -> c { }, c -> d { };
        }
        system P;";
    assert_eq!(states(model, "A[] g <= 3"), [4 * 4 * 4, 2 * 2 * 2]);
}

#[test]
fn end_states_do_not_observe_a_process_that_can_move() {
    let model = "byte g; active [2] proctype P() { byte l; g++; l = 1; l = 2; end: g == 9 }";
    assert_eq!(states(model, "end-states"), [4 * 4, 2 * 2]);
}

#[test]
fn a_choice_with_else_and_an_assertion_is_merged() {
    let model = "byte g;
        active proctype P() { byte l; l = g; if :: l > 0 :: else fi; assert(l == 0); end: g == 9 }";
    assert_eq!(states(model, "assertions"), [4, 2]);
    decides(&model.replace("l == 0", "l == 1"), "assertions", false);
}

#[test]
fn an_index_that_is_always_in_range_does_not_prevent_merging() {
    let model = watched("int[0,1] row[2];", ["b, c", "b -> c { assign row[l % 2] = 1; }"], "false");
    assert_eq!(states(&model, "A[] !done"), [3, 2]);
}

#[test]
fn a_write_that_another_process_reads_is_a_step_of_its_own() {
    let functions = "void set() { h = 1; } void put(int[0,3] &to) { to = 1; }";
    for update in ["h = 1", "set()", "put(h)"] {
        let edge = format!("b -> c {{ assign {update}; }}");
        decides(&watched(functions, ["b, c", &edge], "g == 1 && h == 0"), "E<> done", true);
    }
}

#[test]
fn a_read_of_what_another_process_writes_is_a_step_of_its_own() {
    let p = ["b, c, d", "b -> c { assign l = h; }, c -> d { guard l == 1; assign done = true; }"];
    decides(&pair("", p, ["q", "q -> q { guard g == 1; assign h = 1; }"]), "E<> done", true);
}

#[test]
fn a_query_sees_the_variables_and_locations_that_it_names() {
    let model = watched("", ["b, c", "b -> c { assign l = 1; }"], "false");
    for query in ["E<> g == 1 && P.l == 0", "E<> P.b", "E<> g == 1 && !P.c"] {
        decides(&model, query, true);
    }
}

#[test]
fn another_process_sees_a_label() {
    let model = "byte g;
        active proctype P() { byte l; g = 1; l = 1; there: g == 9 }
        active proctype Q() { g == 1; assert(P@there) }";
    decides(model, "assertions", false);
}

#[test]
fn a_test_of_a_label_is_a_step_of_its_own() {
    let model = "byte g;
        active proctype P() { byte l; g = 1; l = Q@there; assert(l == 0) }
        active proctype Q() { g == 1; there: g == 9 }";
    decides(model, "assertions", false);
}

#[test]
fn a_timeout_waits_for_the_others() {
    let model = "byte g;
        active proctype P() { g = 1; timeout; assert(g == 2) }
        active proctype Q() { g == 1; g = 2 }";
    decides(model, "assertions", true);
}

#[test]
fn a_step_that_can_be_blocked_does_not_stop_the_others() {
    decides(&watched("", ["b, c", "b -> c { guard l == 1; }"], "g == 1"), "E<> done", true);
}

#[test]
fn a_fault_does_not_hide_the_witness_of_another_process() {
    for update in ["l = l + 4", "l = 1 / l", "row[l + 2] = 0"] {
        let edge = format!("b -> c {{ assign {update}; }}");
        decides(&watched("int row[2];", ["b, c", &edge], "g == 1"), "E<> done", true);
    }
}

#[test]
fn a_local_loop_does_not_starve_the_others() {
    for edges in ["b -> b { }", "b -> c { }, c -> b { }"] {
        decides(&watched("", ["b, c", edges], "g == 1"), "E<> done", true);
    }
}

#[test]
fn a_process_may_wait_before_a_location_that_limits_time() {
    for states in ["b, c { x <= 1 }", "b, c; urgent c", "b, c; commit c", "b, c { x' == 0 }"] {
        let model = watched("clock x;", [states, "b -> c { }"], "g == 1 && x < 1");
        decides(&model, "E<> done && x > 5", true);
    }
}

#[test]
fn a_process_may_wait_before_it_resets_a_clock() {
    let model = watched("clock x, y;", ["b, c", "b -> c { assign x = 0; }"], "g == 1 && y < 1");
    decides(&model, "E<> done && y > 5 && x < 1", true);
}

#[test]
fn a_process_may_be_late_for_an_urgent_channel() {
    let p = ["b, c, d", "b -> c { }, c -> d { sync go?; }"];
    let q =
        ["q, r, s", "q -> r { guard g == 1; assign x = 0; }, r -> s { sync go!; assign h = 1; }"];
    let model = pair("urgent chan go; clock x;", p, q);
    decides(&model, "E<> Q.r && x > 1", true);
}

#[test]
fn a_process_may_be_late_for_a_broadcast() {
    let p = ["b, c, d", "b -> c { }, c -> d { sync go?; assign h = 1; }"];
    let q = ["q, r", "q -> r { guard g == 1; sync go!; }"];
    decides(&pair("broadcast chan go;", p, q), "E<> Q.r && h == 0", true);
}

/// As [`pair`] in TChecker's format, where `Q` moves once `g` is set, and takes `P` along if it can.
fn with_optional_partner(step: &str, more: &str) -> String {
    format!(
        "system:s\nevent:tau\nevent:go\nint:1:0:1:0:g\nint:1:0:1:0:h\nint:1:0:1:0:l
        process:P\nlocation:P:a{{initial:}}\nlocation:P:b\nlocation:P:c
        edge:P:a:b:tau{{do: g = 1}}\nedge:P:b:c:tau{{do: {step}}}\n{more}
        process:Q\nlocation:Q:q{{initial:}}\nlocation:Q:r{{labels: done}}
        edge:Q:q:r:go{{provided: g == 1}}\nsync:Q@go:P@go?\n"
    )
}

#[test]
fn a_process_may_be_late_for_an_optional_part() {
    let model = with_optional_partner("l = 1", "edge:P:c:c:go{do: h = 1}");
    decides(&model, "E<> done && h == 0", true);
}

#[test]
fn a_step_that_an_overflow_disables_does_not_stop_the_others() {
    decides(&with_optional_partner("l = l + 2", ""), "E<> done", true);
}

#[test]
fn a_committed_bystander_moves_before_a_local_step() {
    let model = "int[0,1] g;
        process P() { state a, b, c; commit a; init a; trans a -> b { assign g = 1; }, b -> c { }; }
        process Q() { state q, r; commit q; init q; trans q -> r { }; }
        system P, Q;";
    decides(model, "E<> g == 1 && Q.q", true);
}

#[test]
fn a_process_may_be_late_for_a_committed_partner() {
    let p = ["b, c", "b -> c { }, c -> c { sync go?; }"];
    let q = ["q, r; commit r", "q -> r { guard g == 1; }, r -> q { sync go!; }"];
    decides(&pair("chan go;", p, q), "A[] not deadlock", false);
}

#[test]
fn a_process_may_be_late_for_a_sender_in_an_atomic_sequence() {
    let model = "chan c = [0] of { bit }; byte g, h;
        active proctype P() { byte l; g = 1; l = 1; atomic { c ? 0; h = 0 } }
        active proctype Q() { atomic { g == 1; h = 1; c ! 0 } }";
    decides(model, "E<> h == 1", true);
}

#[test]
fn a_committed_process_can_make_a_deadlock_anywhere() {
    let model = pair("", STEP, ["q, r; commit r", "q -> r { }"]);
    decides(&model, "E<> deadlock && P.b", true);
}

#[test]
fn a_state_before_the_last_step_is_no_deadlock() {
    decides(&watched("", STEP, "false"), "E<> g == 1 && not deadlock", true);
}

#[test]
fn a_committed_partner_moves_before_a_local_step() {
    let model = "chan go; bool done;
        process P() { state a, b, c; init a; trans a -> b { sync go!; }, b -> c { }; }
        process Q() {
            state q, r, s; commit r; init q; trans q -> r { sync go?; }, r -> s { assign done = true; };
        }
        system P, Q;";
    decides(model, "E<> Q.r", true);
    decides(model, "E<> done", true);
}

#[test]
fn a_local_step_can_be_blocked_by_a_higher_priority() {
    let model = watched("", STEP, "g == 1").replace("P, Q;", "P < Q;");
    decides(&model, "E<> done", true);
}

#[test]
fn next_and_never_claims_count_local_steps() {
    let model = "byte g; active proctype P() { byte l; g = 1; l = 1; g = 2 }";
    decides(model, "ltl { X X (g == 1) }", true);
    decides(&format!("{model} never {{ g == 0; g == 1; g == 1 }}"), "never", false);
}

#[test]
fn a_partner_that_is_not_always_ready_excuses_a_sender() {
    let p = ["b, c, d", "b -> c { }, c -> b { assign g = 1; }, c -> d { sync go?; }"];
    let q = ["q, r", "q -> r { sync go!; assign done = true; }"];
    let model = pair("chan go;", p, q).replace("a -> b { assign g = 1; }", "a -> c { }");
    decides_over(FAIR, &model, "E[]<> g == 1 && !done", true);
}

#[test]
fn a_local_step_excuses_a_process_that_waits_for_timeout() {
    let model = "bool done;
        active proctype P() { byte l; do :: timeout -> l = 1 od }
        active proctype Q() { atomic { timeout -> done = true } }";
    decides_over(FAIR, model, "A<> done", false);
}

#[test]
fn a_shortest_trace_takes_no_needless_local_step() {
    let text = watched("", STEP, "g == 1");
    let mut model = Model::parse("model", &text, tockwise::Format::UppaalText, &[]).unwrap();
    let queries = model.queries(["E<> done"]).unwrap();
    let settings = Settings { trace: TraceKind::Shortest, ..Settings::default() };
    let outcome = model.check(&queries, &settings, &Monitor::default()).unwrap().remove(0);
    assert_eq!(outcome.answer.evidence.unwrap().steps.len(), 2);
}
