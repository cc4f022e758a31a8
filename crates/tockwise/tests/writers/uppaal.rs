//! What the UPPAAL writers keep, rewrite and refuse.

use tockwise::Target::{self, UppaalText, UppaalXml};

use crate::{convert, keeps, refuses};

/// Asserts the verdicts in both formats, and gives the XTA.
#[track_caller]
fn both_keep(text: &str, expected: &[(&str, bool)]) -> String {
    keeps(text, UppaalXml, expected);
    keeps(text, UppaalText, expected)
}

#[track_caller]
fn assert_has(output: &str, parts: &[&str]) {
    for part in parts {
        assert!(output.contains(part), "no `{part}` in:\n{output}");
    }
}

/// A process that makes one step with this update.
fn stepping(declarations: &str, update: &str) -> String {
    let process =
        format!("process P() {{ state a, b; init a; trans a -> b {{ assign {update}; }}; }}");
    format!("{declarations}\n{process}\nsystem P;")
}

fn written(text: &str, query: &str, target: Target) -> Result<String, String> {
    let written = convert(text, &[query], target).unwrap().queries.remove(0);
    written.map_err(|mut reasons| reasons.remove(0).message)
}

const RING: &str = "
    const int N = 3; typedef int[0,N-1] id_t;
    const int DELAY[N] = {4, 9, 2}; const int IDLE = 0, BUSY = 1;
    int[0,1] mode[N]; chan pass[N];
    process Node(const id_t me) {
        clock x;
        state wait, hold { x <= DELAY[me] };
        init wait;
        trans
            wait -> hold { guard me == 0 && forall (i : id_t) mode[i] == IDLE; assign mode[me] = BUSY; },
            wait -> hold { sync pass[me]?; assign x = 0, mode[me] = BUSY; },
            hold -> wait { sync pass[(me + 1) % N]!; },
            hold -> hold { select other : id_t; guard other != me; assign mode[other] = IDLE; };
    }
    system Node;";

#[test]
fn processes_and_selects_are_folded_back_into_one_template() {
    let output = both_keep(
        RING,
        &[("E<> Node(2).hold", true), ("E<> Node(2).hold && Node(2).x > 2", false)],
    );
    assert_has(
        &output,
        &[
            "process Node(const id_t me)",
            "hold { x <= DELAY[me] }",
            "guard me == 0 && mode[0] == IDLE",
            "mode[me] = BUSY",
            "sync pass[(me + 1) % 3]!",
            "select other : id_t; guard other != me; assign mode[other] = IDLE;",
            "system Node;",
        ],
    );
}

#[test]
fn a_query_whose_names_all_stay_keeps_its_wording() {
    let query = "A[] forall (i : id_t) Node(i).hold imply Node(i).x <= DELAY[i] + N";
    assert_eq!(written(RING, query, UppaalXml).unwrap(), query);
}

#[test]
fn processes_whose_variables_differ_in_type_get_a_template_each() {
    let model = "process P(const int[1,2] n) { int[0,n] v = n; state a; init a; } system P;";
    assert_has(&both_keep(model, &[("A[] P(2).v == 2", true)]), &["system P_1, P_2;"]);
    assert_eq!(written(model, "E<> P(2).a", UppaalText).unwrap(), "E<> P_2.a");
}

#[test]
fn a_name_gives_way_to_a_keyword_and_to_what_it_would_hide() {
    let model = "
        int x, log; chan go;
        process T(int &y, chan &c) {
            int x; state start, go; init start;
            trans start -> go { sync c!; assign x = 1, y = 2, log = 3; };
        }
        process R() { state a; init a; trans a -> a { sync go?; }; }
        P = T(x, go); system P, R;";
    let output =
        both_keep(model, &[("E<> P.go && P.x == 1 && x == 2 && P.y == 2 && log == 3", true)]);
    assert_has(&output, &["start -> go { sync go_2!; assign x_2 = 1, x = 2, log_2 = 3; }"]);
}

#[test]
fn structs_references_and_results_stay_as_they_were() {
    let declarations = "
        typedef struct { int a; bool b; } pair_t;
        pair_t p[2]; int n;
        struct { clock t; int[0,3] v; } timer;
        pair_t make(int a) { pair_t r; r.a = a; r.b = true; return r; }
        int twice(const int &k) { return 2 * k; }
        void swap(pair_t &l, pair_t &r) { pair_t t = l; l = r; r = t; }
        void clear(clock &c) { c = 0; }";
    let update = "p[0] = make(3), swap(p[0], p[1]), n = make(4).a + twice(n + 1), clear(timer.t), timer.v = 2, (n > 0 ? p[0] : p[1]).a = 7";
    let query =
        "E<> P.b && p[1] == make(3) && n == 6 && p[0].a == 7 && timer.v == 2 && timer.t < 1";
    let output = both_keep(&stepping(declarations, update), &[(query, true)]);
    assert_has(
        &output,
        &[
            "void swap(pair_t &l, pair_t &r)",
            "p[0] = make(3)",
            "make(4).a + twice(n + 1)",
            "clear(timer.t)",
        ],
    );
}

#[test]
fn statements_within_an_expression_become_a_helper() {
    let declarations = "clock x, y; bool b[2]; int n = 2;
        int f() { int k = 0; while (k++, k < 3) n += k; return k; }";
    let model = stepping(declarations, "x = y = n, n = f() + (b[n - 4] |= 1)");
    both_keep(
        &model,
        &[("E<> P.b && n == 4 && b[1] && x == 2 && y == 2", true), ("E<> P.b && x < 2", false)],
    );
}

#[test]
fn jumps_become_flags() {
    let declarations = "int n;
        void f() { int i; for (i = 0; i < 9; i++) { if (i == 1) continue; if (i == 4) break; n += i; } n += 10 * i; }";
    let output = both_keep(&stepping(declarations, "f()"), &[("E<> n == 45", true)]);
    assert!(!output.contains("break") && !output.contains("continue"), "{output}");
}

#[test]
fn a_function_always_ends_in_a_return() {
    let model = stepping("int n; int f() { while (true) { if (++n == 2) return 7; } }", "n = f()");
    assert_has(
        &both_keep(&model, &[("E<> n == 7", true)]),
        &["assert(false);", "return result;\n}"],
    );
}

#[test]
fn priorities_and_stopwatches_are_kept() {
    let model = "
        broadcast chan c[2]; chan priority c[0] < default < c[1]; clock x, y;
        process P() { state a { x' == 0 }, low, high; init a; trans a -> low { sync c[0]!; }, a -> high { sync c[1]!; }; }
        process Q() { state a; init a; }
        system P < Q;";
    let output = both_keep(model, &[("E<> P.low", false), ("A[] P.a imply x == 0", true)]);
    assert_has(&output, &["chan priority c[0] < default < c[1];", "system P < Q;"]);
}

#[test]
fn a_variable_without_the_initial_value_that_it_needs_gets_none() {
    let model = stepping("int[1,2] v;", "v = 2");
    assert_has(&convert(&model, &["E<> P.b"], UppaalText).unwrap().model, &["int[1,2] v;"]);
    refuses(&model, Target::TChecker, "`v` starts at 0");
}

#[test]
fn what_verification_ignores_is_named() {
    let output = both_keep(&stepping("double cost;", "cost = 0.5"), &[("E<> P.b", true)]);
    assert_has(&output, &["// Left out, since verification ignores them: cost."]);
}

const THREE_WAY: &str = "system:s
    event:e
    int:1:0:1:0:n
    process:A
    location:A:a{initial:}
    location:A:b{initial: : labels: far}
    edge:A:a:a:e{do: n = n + 1}
    process:B
    location:B:a{initial:}
    edge:B:a:a:e
    process:C
    location:C:a{initial:}
    location:C:b
    location:C:c
    edge:C:a:b:e
    edge:C:b:c:e
    sync:A@e:B@e:C@e";

#[test]
fn three_processes_move_together_and_a_store_out_of_range_disables_the_move() {
    let expected = [
        ("E<> C.b", true),
        ("E<> C.c", false),
        ("E<> n == 1 && C.a", false),
        ("A[] A.a || far", true),
    ];
    both_keep(THREE_WAY, &expected);
}

#[test]
fn promela_keeps_its_queues_its_wrapping_and_its_atomic_steps() {
    let model = "
        chan q = [3] of { byte, bit }; chan meet = [0] of { byte }; byte b = 255; int i = 2147483647; byte got;
        proctype Take() { q ? got, 1; q ? got, _; meet ? 9 }
        init { atomic { b++; i++; i = i * 3 - 1; q ! 4, 1; q ! 5, 0; run Take() }; if :: meet ! 8 :: meet ! 9 fi; assert(got == 4) }";
    let expected = [
        ("E<> b == 0 && i == 2147483647 && len(q) == 0 && got == 5", true),
        ("E<> i < 0", false),
        ("assertions", false),
        ("end-states", true),
    ];
    both_keep(model, &expected);
}

#[test]
fn a_process_that_dies_clears_its_long_queue() {
    let model = "active proctype P() { chan q = [9] of { byte, bit }; q ! 7, 1 }";
    let output = both_keep(model, &[("E<> _nr_pr == 0", true)]);
    assert_has(&output, &["q.len = 0", "q.message[8].field1 = 0"]);
}

#[test]
fn else_waits_for_clock_guards_and_timeout_for_everything() {
    let timed =
        "clock x; byte v; active proctype P() { if :: when{x == 2} v = 1 :: else -> v = 2 fi }";
    both_keep(timed, &[("E<> v == 1", true), ("E<> v == 2", true)]);
    let untimed =
        "byte v, w; active proctype P() { timeout; w = v + 1 } active proctype Q() { v = 1 }";
    both_keep(untimed, &[("E<> w == 1", false), ("ltl { <> (w == 2) }", true)]);
}

#[test]
fn what_uppaal_cannot_say_is_refused_by_name() {
    let refuses = |text: &str, construct| refuses(text, UppaalXml, construct);
    refuses("observable On : bool; formula F { not <>([On] && len > 1) }", "the phase automaton");
    refuses("clock x; active proctype P() { timeout }", "a `timeout` with clocks");
    refuses(
        "chan c = [0] of { bit }; active proctype P() { if :: c ! 0 :: else fi } active proctype Q() { c ? _ }",
        "an option that gives way to a rendezvous",
    );
    refuses(
        &THREE_WAY.replace("A@e:B@e:C@e", "A@e?:B@e?:C@e?"),
        "a synchronisation in which all take part weakly",
    );
    let no_start = "system:s\nclock:1:x\nprocess:P\nlocation:P:a{initial: : invariant: x > 1}
        location:P:b{initial: : invariant: x > 2}";
    refuses(no_start, "a choice of initial locations whose invariants may all be false");
    let atomic = "byte v; active proctype P() { atomic { v = 1; v = 2 } }";
    assert!(written(atomic, "A<> v == 2", UppaalXml).unwrap_err().contains("hidden states"));
}

#[test]
fn text_from_the_model_stays_text() {
    let query = "Pr[<=1](<> true) ]]> </formula> \u{1} */";
    let conversion = convert(RING, &[query], UppaalXml).unwrap();
    assert_has(&conversion.model, &["]]&gt; &lt;/formula&gt;"]);
    assert_eq!(
        crate::load(&conversion.model).default_queries().unwrap()[0].text(),
        "A[] not deadlock"
    );
}
