//! The meaning of UPPAAL's language, from model text to verdict.

use tockwise::{Format, Model, Monitor, Settings, Verdict};

use Expect::{Fault, No, Yes};

#[derive(Clone, Copy, Debug)]
enum Expect {
    Yes,
    No,
    /// An invalid evaluation, whose description has this text.
    Fault(&'static str),
}

#[track_caller]
fn check(text: &str, expected: &[(&str, Expect)]) {
    let format = if text.starts_with("<nta>") { Format::UppaalXml } else { Format::UppaalText };
    let mut model = Model::parse("model", text, format, &[]).unwrap();
    let queries = model.queries(expected.iter().map(|&(query, _)| query)).unwrap();
    let outcomes = model.check(&queries, &Settings::default(), &Monitor::default()).unwrap();
    assert_eq!(outcomes.len(), expected.len());
    for (outcome, &(query, expect)) in outcomes.iter().zip(expected) {
        let verdict = &outcome.answer.verdict;
        let right = match (expect, verdict) {
            (Yes, Verdict::Satisfied) | (No, Verdict::Violated) => true,
            (Fault(cause), Verdict::Error(reason)) => reason.contains(cause),
            _ => false,
        };
        assert!(right, "{query}: expected {expect:?}, got {verdict:?}\n{text}");
    }
}

/// A process that goes from `a` to `b` once.
fn once(name: &str, labels: &str) -> String {
    format!("process {name}() {{ state a, b; init a; trans a -> b {{ {labels} }}; }}\n")
}

/// A model whose only process is `once("P", labels)`.
fn step(declarations: &str, labels: &str) -> String {
    format!("{declarations}\n{}system P;", once("P", labels))
}

/// A model of processes `P0`, `P1`, … that each move once, before a system line.
fn steps(declarations: &str, labels: &[&str], system: &str) -> String {
    let processes =
        labels.iter().enumerate().map(|(index, labels)| once(&format!("P{index}"), labels));
    format!("{declarations}\n{}system {system};", processes.collect::<String>())
}

/// Asserts that `update` can be done and always leaves `result` true.
#[track_caller]
fn computes(declarations: &str, update: &str, result: &str) {
    let always = format!("A[] P.b imply ({result})");
    check(&step(declarations, &format!("assign {update};")), &[("E<> P.b", Yes), (&always, Yes)]);
}

// Evaluation

#[test]
fn an_invalid_evaluation_is_an_error_and_not_a_disabled_edge() {
    let declarations = "int[0,3] v; int w = 32767, a[2]; clock x; chan c[2];
        void take(int[0,1] n) {} int[0,1] give() { return v + 2; } int none() { if (v) return 1; } void claim() { assert v; }";
    for (labels, cause) in [
        ("assign v = 4;", "outside the range [0, 3]"),
        ("assign w++;", "32768"),
        ("assign a[2] = 1;", "index 2"),
        ("guard a[v - 1] == 0;", "index -1"),
        ("sync c[v + 2]!;", "index 2"),
        ("assign w = 1 / v;", "division by zero"),
        ("assign w = 1 << v - 1;", "shift count"),
        ("assign x = v - 1;", "negative"),
        ("assign take(2);", "outside the range [0, 1]"),
        ("assign w = give();", "outside the range [0, 1]"),
        ("assign w = none();", "without returning"),
        ("assign claim();", "assertion"),
    ] {
        check(&step(declarations, labels), &[("A[] P.a", Fault(cause))]);
    }
}

#[test]
fn an_invalid_invariant_is_an_error() {
    let text = "int v; clock x; process P() { state a, b { x <= 1 / v }; init a; trans a -> b {}; } system P;";
    check(text, &[("A[] P.a", Fault("division by zero"))]);
}

#[test]
fn an_index_behind_a_false_test_is_not_evaluated() {
    let labels = "select i : int[0,2]; guard i < n && a[i] == 0; assign a[i] = 1;";
    check(
        &step("int a[2], n = 2;", labels),
        &[("A[] a[0] + a[1] <= 1", Yes), ("E<> a[1] == 1", Yes)],
    );
}

#[test]
fn any_number_but_zero_is_true_yet_only_one_equals_true() {
    computes(
        "int n = 5; bool b, c, d;",
        "b = n, c = n == true, d |= n - 1",
        "b == 1 && !c && d == 1",
    );
}

#[test]
fn constants_and_int32_t_go_beyond_16_bits() {
    computes("const int K = 100000; int32_t v;", "v = K * 3", "v == 300000");
}

#[test]
fn not_binds_tightly_today_and_loosely_in_version_3() {
    let body = "{ state a, b; init a; trans a -> b { guard not v == 1; }; } system P;";
    check(
        &format!("int v = 2; process P() {body}"),
        &[("E<> P.b", No), ("E<> v == 0 imply false && true", Yes)],
    );
    check(&format!("int v := 2; process P {body}"), &[("E<> P.b", Yes), ("A[] not v == 1", Yes)]);
}

#[test]
fn minimum_and_maximum_bind_between_shifts_and_comparisons() {
    computes("int a = 3, b, c;", "b := a << 1 <? 5, c = a >? 7 == 7", "b == 5 && c == 1");
}

#[test]
fn assignments_steps_and_conditionals_can_be_assigned_to() {
    let update = "(a < b ? a : b) = 7, ++b += 2, (c[i++] = 1)++";
    computes("int a, b = 1, c[2], i;", update, "a == 7 && b == 4 && c[0] == 2 && i == 1");
}

#[test]
fn quantifiers_agree_whether_they_are_unrolled_or_loop() {
    for size in [3, 300] {
        let declarations = format!("typedef int[1,{size}] id_t; int a[id_t], n; bool all, some;");
        let update = "a[2] = 4, a[3] = 1, n = sum (i : id_t) a[i] * i, all = forall (i : id_t) a[i] < 4, some = exists (i : id_t) a[i] == 1";
        computes(
            &declarations,
            update,
            "n == 11 && !all && some && (sum (i : id_t) a[i] > 0) == 2",
        );
    }
}

#[test]
fn arrays_are_copied_unless_passed_by_reference() {
    let declarations =
        "int a[2], b[2]; void f(int copy[2], int &same[2]) { copy[0] = 1; same[1] = copy[0] + 1; }";
    computes(declarations, "f(a, b)", "a[0] == 0 && b[1] == 2");
}

#[test]
fn two_references_may_name_one_variable() {
    let declarations =
        "int v; void add(int &a, int &b) { a++; b += a; } void twice(int &n) { add(n, n); }";
    computes(declarations, "twice(v)", "v == 2");
}

#[test]
fn structs_are_assigned_compared_and_returned_whole() {
    let declarations =
        "typedef struct { int n; bool f[2]; } s_t; s_t a[2], b; int i = 1; bool same, other;
        s_t make(int n) { s_t s; s.n = n; s.f[1] = n; return s; }";
    let update = "b = a[i] = make(i + 2), same = b == a[1], other = make(i) == make(i + 1), a[0] = i ? make(9) : b";
    computes(declarations, update, "same && !other && b.f[1] == 1 && a[0].n == 9 && a[0] != b");
}

#[test]
fn locals_start_afresh_on_each_call_and_each_round() {
    let declarations = "int v, k = 2; int f() { int total; for (i : int[1,3]) { int a[2]; a[1] += k; total += a[1]; } return total; }";
    computes(declarations, "v = f() + f()", "v == 12");
}

#[test]
fn an_array_sized_by_a_type_is_indexed_by_it() {
    let declarations = "int a[int[1,3]] = {5, 6, 7}, i = 1, v;";
    computes(declarations, "v = a[i] * 10 + a[3]", "v == 57");
    check(&step(declarations, "assign v = a[i - 1];"), &[("A[] P.a", Fault("index 0"))]);
}

#[test]
fn a_meta_variable_carries_a_value_within_a_transition() {
    let labels =
        ["select n : int[1,2]; sync c!; assign m = n, sent = n;", "sync c?; assign got = m;"];
    check(
        &steps("meta int m; int sent, got; chan c;", &labels, "P0, P1"),
        &[("A[] sent == got", Yes), ("E<> got == 2", Yes)],
    );
}

#[test]
fn scalars_index_arrays_and_name_processes() {
    let text = "typedef scalar[3] id_t; id_t last; bool done[id_t];
        process P(const id_t id) { state a, b; init a; trans a -> b { assign last = id, done[id] = true; }; } system P;";
    check(
        text,
        &[
            ("A[] forall (i : id_t) P(i).b == done[i]", Yes),
            ("A[] (exists (i : id_t) done[i]) imply P(last).b", Yes),
        ],
    );
}

// Transitions

#[test]
fn guards_read_the_source_state_and_the_sender_updates_first() {
    let labels = [
        "guard v == 0; sync c?; assign v = v * 10 + 2;",
        "guard v == 0; sync c?; assign v = v * 10 + 3;",
        "sync c!; assign v++;",
    ];
    let declarations = "int v; broadcast chan c;";
    check(&steps(declarations, &labels, "P0, P1, P2"), &[("E<> v == 123", Yes)]);
    check(
        &steps(declarations, &labels, "P1, P2, P0"),
        &[("E<> v == 132", Yes), ("E<> v == 123", No)],
    );
}

#[test]
fn the_invariant_of_a_process_that_does_not_move_can_forbid_a_move() {
    let text = format!(
        "int v; {} process W() {{ state w {{ v < 2 }}; init w; }} system P, W;",
        once("P", "select n : int[1,2]; assign v = n;")
    );
    check(&text, &[("E<> v == 1", Yes), ("E<> v == 2", No)]);
}

#[test]
fn a_broadcast_needs_no_receiver_and_takes_every_enabled_one() {
    let text = steps(
        "broadcast chan c; int v;",
        &["sync c!;", "sync c?;", "guard v == 1; sync c?;"],
        "P0, P1, P2",
    );
    check(&text, &[("E<> P0.b", Yes), ("A[] P0.b == P1.b && P2.a", Yes)]);
    check(&step("broadcast chan c;", "sync c!;"), &[("E<> P.b", Yes)]);
}

#[test]
fn a_sender_does_not_hear_itself() {
    let body = "process P() { state a, sent, heard; init a; trans a -> sent { sync c!; }, a -> heard { sync c?; }; } system P;";
    check(&format!("broadcast chan c; {body}"), &[("E<> P.heard", No), ("E<> P.sent", Yes)]);
    check(&format!("chan c; {body}"), &[("A[] P.a", Yes)]);
}

#[test]
fn a_broadcast_is_lost_if_a_receiver_breaks_its_invariant() {
    let receiver = "process R() { state a, b { v == 1 }; init a; trans a -> b { sync c?; }; }";
    check(
        &format!("int v; broadcast chan c; {} {receiver} system P, R;", once("P", "sync c!;")),
        &[("E<> P.b", No)],
    );
}

#[test]
fn a_clock_guard_decides_whether_a_broadcast_is_heard() {
    let text = steps(
        "broadcast chan c; clock x, y;",
        &["sync c!; assign y = 0;", "guard x > 2; sync c?;"],
        "P0, P1",
    );
    check(
        &text,
        &[
            ("A[] P0.b imply (P1.b && x - y > 2 || P1.a && x - y <= 2)", Yes),
            ("E<> P0.b && P1.a", Yes),
            ("E<> P1.b", Yes),
        ],
    );
}

#[test]
fn an_urgent_channel_stops_time_only_while_both_partners_are_ready() {
    let model = |open| {
        steps(
            &format!("urgent chan u; clock x; bool open = {open};"),
            &["sync u!;", "guard open; sync u?;", ""],
            "P0, P1, P2",
        )
    };
    check(&model(true), &[("E<> P0.a && x > 0", No), ("E<> P0.a && P2.b", Yes)]);
    check(&model(false), &[("E<> P0.a && x > 0", Yes)]);
}

#[test]
fn a_committed_process_takes_part_in_the_next_move() {
    let model = |mark| {
        let receiver =
            format!("process C() {{ state a, b; {mark} a; init a; trans a -> b {{ sync c?; }}; }}");
        steps(&format!("chan c; clock x; {receiver}"), &["sync c!;", ""], "C, P0, P1")
    };
    check(&model("commit"), &[("E<> C.a && (P1.b || x > 0)", No), ("E<> C.b", Yes)]);
    check(&model("urgent"), &[("E<> C.a && x > 0", No), ("E<> C.a && P1.b", Yes)]);
}

#[test]
fn a_priority_blocks_actions_at_the_same_instant_but_never_delay() {
    let text = steps("clock x, y;", &["assign y = 0;", "guard x >= 2;"], "P0 < P1");
    check(
        &text,
        &[
            ("E<> P0.b && P1.a", Yes),
            ("E<> P0.b && P1.a && x - y >= 2", No),
            ("E<> P1.a && x > 5", Yes),
        ],
    );
}

#[test]
fn channel_priority_outranks_process_priority() {
    let declarations = "broadcast chan c[2]; chan priority c[0] < default < c[1];";
    let text = steps(declarations, &["sync c[1]!;", "", "sync c[0]!;"], "P0 < P1 < P2");
    check(&text, &[("A[] P0.b >= P1.b && P1.b >= P2.b", Yes), ("E<> P2.b", Yes)]);
}

#[test]
fn a_move_with_no_valid_target_blocks_nothing() {
    let high = "process H() { state a, b { v == 1 }; init a; trans a -> b {}; }";
    check(&format!("int v; {high} {} system P < H;", once("P", "")), &[("E<> P.b", Yes)]);
}

#[test]
fn a_select_shadows_a_variable_in_guard_channel_and_update() {
    let labels = [
        "select e : int[0,2], f : int[0,e]; guard e != 1; sync c[e]!; assign v = e * 10 + f;",
        "select e : int[1,2]; sync c[e]?;",
    ];
    check(
        &steps("int e = 1, v; chan c[3];", &labels, "P0, P1"),
        &[("A[] P0.b imply v / 10 == 2", Yes), ("E<> v == 22", Yes)],
    );
}

#[test]
fn clocks_are_compared_with_and_set_to_variables() {
    let text = "clock x, y; int n = 3;
        process P() { state a { x <= n }, b; init a; trans a -> b { guard x >= n; assign n++, y = n * 2; }; } system P;";
    check(
        text,
        &[
            ("A[] P.b imply y - x == 5", Yes),
            ("E<> P.a && x > 3", No),
            ("E<> P.b && y < 8", No),
            ("E<> P.b && x + 5 != y", No),
        ],
    );
}

#[test]
fn data_can_switch_a_clock_guard_off() {
    for guard in ["v == 0 || x > 2", "x > 2 or !v", "v imply !(x <= 2)", "v ? x > 2 : x >= 0"] {
        for (v, early) in [(0, Yes), (1, No)] {
            let text = step(&format!("int v = {v}; clock x;"), &format!("guard {guard};"));
            check(&text, &[("E<> P.b && x <= 2", early), ("E<> P.b", Yes)]);
        }
    }
}

#[test]
fn an_invariant_can_quantify_over_clocks() {
    let text = "clock x[2]; bool on[2] = {false, true};
        process P() { state a { forall (i : int[0,1]) on[i] imply x[i] <= i + 3 }; init a; } system P;";
    check(text, &[("E<> x[0] == 4", Yes), ("E<> x[0] > 4", No)]);
}

#[test]
fn one_value_can_be_given_to_several_clocks() {
    let text = step("clock x, y, z; int n = 1;", "guard z == 5; assign x = y = n++;");
    check(&text, &[("A[] P.b imply x == y && z - x == 4 && n == 2", Yes), ("E<> P.b", Yes)]);
}

#[test]
fn a_branchpoint_may_take_any_branch_whatever_its_weight() {
    let text = "int v; double d; hybrid clock h;
        process P() { state a { h' == 2 ; 3 }, b, c; branchpoint fork; init a;
            trans a -> fork { assign v = 1, d = 0.5; }, fork -> b { assign v *= 2; probability 0; }, fork -> c { probability 9; }; }
        system P;";
    check(
        text,
        &[("E<> P.b && v == 2", Yes), ("E<> P.c && v == 1", Yes), ("E<> P.a && v != 0", No)],
    );
}

// Templates

#[test]
fn free_parameters_give_one_process_for_each_combination() {
    let text = "int total;
        process T(int &sum, const int a, int b) { state s, t; init s; trans s -> t { assign b++, sum += a * b; }; }
        Half(const int a, const int[0,1] b) = T(total, a, b);
        P(const int[1,2] i, const int[0,1] j) = Half(i * 10, j);
        system P;";
    check(
        text,
        &[
            ("E<> total == 90", Yes),
            ("E<> total > 90", No),
            ("E<> P(2,1).t && P(2,1).b == 2 && total == 40", Yes),
        ],
    );
}

#[test]
fn each_process_has_its_own_locals_and_functions() {
    let text = "int n = 7; process P(const int[1,2] id) { int n; int next() { return n + id; } state a, b; init a;
        trans a -> b { assign n = next(); }; } system P;";
    check(
        text,
        &[("A[] n == 7 && P(1).n <= 1", Yes), ("E<> P(2).next() == 4 && P(1).next() == 1", Yes)],
    );
}

#[test]
fn version_3_passes_variables_by_reference() {
    let text = "const LOW 2, HIGH LOW + 1; int v; clock c;
        process T(int n; clock x; const from, to) { state a { x <= to }, b, d; init a;
            trans a -> b { guard x >= from, n == 0; assign n := 1; }, -> d { guard x > to; }; }
        P := T(v, c, LOW, HIGH); system P;";
    check(text, &[("E<> v == 1", Yes), ("E<> v == 1 and c < 2", No), ("E<> P.d", No)]);
}

#[test]
fn a_progress_measure_changes_no_verdict() {
    let text = "int[0,3] v; process P() { state a; init a; trans a -> a { assign v = (v + 3) % 4; }; } system P;
        progress { v; v > 1 : -v; } gantt { G: P.a -> 1; }";
    check(text, &[("E<> v == 1", Yes), ("A[] not deadlock", Yes)]);
}

#[test]
fn an_xml_model_means_what_its_labels_say() {
    let text = r#"<nta><declaration>clock x;</declaration><template><name>T</name><parameter>const int d</parameter>
        <location id="i"><label kind="invariant">x &lt;= d</label></location><location id="j"><name>Done</name><urgent/></location>
        <init ref="i"/><transition><source ref="i"/><target ref="j"/><label kind="guard"><![CDATA[x > d - 1]]></label></transition>
        </template><system>P = T(4); system P;</system></nta>"#;
    check(
        text,
        &[
            ("A[] P.Done imply x > 3 && x <= 4", Yes),
            ("E<> P.Done", Yes),
            ("E<> P._i && x > 4", No),
        ],
    );
}

// Queries

#[test]
fn deadlock_is_a_property_of_each_valuation() {
    let text = "clock x; process P() { state a; init a; trans a -> a { guard x >= 1 && x <= 2; assign x = 0; }; } system P;";
    check(
        text,
        &[
            ("E<> deadlock && x <= 2", No),
            ("A[] x > 2 imply deadlock", Yes),
            ("A[] not deadlock", No),
        ],
    );
}

#[test]
fn a_query_never_sees_the_middle_of_an_update() {
    check(
        &step("int v;", "assign v = 1, v = 2;"),
        &[("E<> v == 1", No), ("E<> v == 0", Yes), ("E<> v == 2", Yes)],
    );
}

#[test]
fn the_constants_of_a_query_count_beside_those_of_the_model() {
    let text = "clock x, y; process P() { state a { x <= 1 }; init a; trans a -> a { guard x == 1; assign x = 0; }; } system P;";
    check(
        text,
        &[
            ("E<> y == 20 && x == 0", Yes),
            ("E<> y > 20 && y < 21 && x == 0", No),
            ("E<> y - x > 7 && y - x < 8", No),
        ],
    );
}

#[test]
fn a_variable_can_select_the_process_in_a_query() {
    let text = "int[0,2] turn; process P(const int[0,2] id) { clock x; int n; state a, b; init a;
        trans a -> b { guard turn == id; assign n = id + 1, x = 0; }, b -> a { guard x >= 1; assign n = 0, turn = (turn + 1) % 3; }; } system P;";
    check(
        text,
        &[
            ("A[] (sum (i : int[0,2]) P(i).b) == P(turn).b", Yes),
            ("A[] P(turn).n == (P(turn).b ? turn + 1 : 0)", Yes),
            ("E<> turn == 2 && P(turn).a && P(turn).x < 2", No),
            ("A[] forall (i : int[0,2]) i < 2 && P(i).b imply P(i + 1).a", Yes),
        ],
    );
    check(text, &[("A[] P(turn + 1).n >= 0", Fault("assertion"))]);
}

// Features in pairs

#[test]
fn the_guard_of_an_urgent_edge_can_call_a_function_with_a_quantifier() {
    let declarations = "urgent broadcast chan u; clock x; bool a[100]; bool some() { return exists (i : int[0,99]) a[i]; }";
    let text =
        steps(declarations, &["guard some(); sync u!;", "assign a[70] = true, x = 0;"], "P0, P1");
    check(
        &text,
        &[("E<> P1.a && x > 0", Yes), ("E<> P1.b && P0.a && x > 0", No), ("E<> P0.b", Yes)],
    );
}

#[test]
fn a_function_resets_the_clock_that_it_is_given() {
    let declarations =
        "typedef struct { int n; clock t; } job_t; job_t jobs[2]; clock z; int i = 1;
        void restart(clock &c) { c = 0; } void start(job_t &job) { job.n++; restart(job.t); }";
    let text = step(declarations, "guard z == 3; assign start(jobs[i--]);");
    check(
        &text,
        &[
            ("A[] P.b imply z - jobs[1].t == 3 && jobs[0].t == z && jobs[1].n == 1 && i == 0", Yes),
            ("E<> P.b", Yes),
        ],
    );
}

#[test]
fn a_conditional_chooses_a_clock_or_a_channel() {
    let labels = [
        "guard z == 1; sync (v ? c : d)[v]!; assign (v ? x : y) = 0;",
        "sync c[1]?;",
        "sync d[1]?;",
    ];
    let text = steps("int v = 1; clock x, y, z; chan c[2], d[2];", &labels, "P0, P1, P2");
    check(&text, &[("E<> P1.b && y - x == 1", Yes), ("E<> P2.b", No), ("A[] y == z", Yes)]);
}

#[test]
fn a_channel_index_is_read_before_the_sender_changes_it() {
    let text = steps(
        "int i; broadcast chan c[2];",
        &["sync c[i]!; assign i = 1;", "sync c[i]?;", "sync c[1]?;"],
        "P0, P1, P2",
    );
    check(&text, &[("A[] P0.b == P1.b && P2.a", Yes), ("E<> P0.b", Yes)]);
}

#[test]
fn a_constant_table_gives_clock_bounds_through_a_reference() {
    let text = "typedef struct { int low, high; } window_t; const window_t windows[2] = {{1, 2}, {5, 9}}; int k = 1;
        process T(const window_t &fixed[2], clock &x) { int high() { return fixed[k].high; }
            state a { x <= high() }, b; init a; trans a -> b { guard x >= fixed[k].low; }; }
        clock c[2]; P = T(windows, c[1]); system P;";
    check(
        text,
        &[("E<> P.b && c[1] < 5", No), ("E<> P.a && P.x == 9", Yes), ("E<> P.a && c[0] > 9", No)],
    );
}
