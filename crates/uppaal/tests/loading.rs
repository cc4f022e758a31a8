//! What models turn into, and what is said of faulty ones.

use tockwise_ir::*;
use tockwise_query::{Definition, Model, limits};
use tockwise_uppaal::{load_text, load_xml};

const IDLE: &str = "process Idle() { state a; init a; } system Idle;";

fn load_with(
    text: &str,
    definitions: &[(&str, &str)],
) -> (Sources, Result<Model, Vec<Diagnostic>>) {
    let mut sources = Sources::default();
    let file = sources.add("model", text);
    let definitions: Vec<_> = definitions
        .iter()
        .map(|&(name, value)| Definition {
            name: name.into(),
            value: value.into(),
        })
        .collect();
    let load = if text.contains("<nta") {
        load_xml
    } else {
        load_text
    };
    let loaded = load(&sources, file, &definitions);
    (sources, loaded)
}

fn network(text: &str) -> Network {
    let model = load_with(text, &[]).1.unwrap();
    assert_eq!(model.diagnostics, []);
    model.network
}

/// `declarations` and one process with one edge.
fn with_edge(declarations: &str, labels: &str) -> String {
    format!(
        "{declarations} process P() {{ state a; init a; trans a -> a {{ {labels} }}; }} system P;"
    )
}

fn diagnostics(text: &str) -> Vec<Diagnostic> {
    load_with(text, &[])
        .1
        .map_or_else(|errors| errors, |model| model.diagnostics)
}

/// Asserts that `text` gets just one diagnostic, which underlines `blamed` and says `message`.
fn assert_says(text: &str, severity: Severity, blamed: &str, message: &str) {
    let found = diagnostics(text);
    let [only] = &found[..] else {
        panic!("{text}: {found:?}");
    };
    assert!(
        format!("{} {:?}", only.message, only.help).contains(message),
        "{text}: {only:?}"
    );
    assert_eq!(
        (only.severity, &text[only.span.unwrap().range()]),
        (severity, blamed),
        "{text}"
    );
}

fn initial(network: &Network, name: &str) -> i32 {
    network
        .slots
        .iter()
        .find(|slot| slot.name == name)
        .unwrap()
        .initial
}

fn xml(declarations: &str, template: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<nta><declaration>{declarations}</declaration>\n<template><name>P</name>\
         <location id=\"id0\"><name>Start</name></location><location id=\"id1\"/><init ref=\"id0\"/>\n{template}\
         </template><system>system P;</system></nta>"
    )
}

fn transition(source: &str, target: &str, kind: &str, label: &str) -> String {
    format!(
        "<transition><source ref=\"{source}\"/><target ref=\"{target}\"/><label kind=\"{kind}\">{label}</label></transition>"
    )
}

#[test]
fn functions_give_constants() {
    for (declarations, value) in [
        (
            "int f() { int s; for (i : int[1,4]) s += i; return s; }",
            10,
        ),
        (
            "int f() { int i = 0; do i++; while (false); while (i < 5) { i += 2; } return i; }",
            5,
        ),
        (
            "int f() { int i, s; for (i = 0; ; i++) { if (i == 1) continue; if (i > 3) break; s += i; } return s; }",
            5,
        ),
        (
            "void inc(int &n) { n++; } int f() { int a[2]; inc(a[1]); inc(++a[1]); return a[1]; }",
            3,
        ),
        (
            "int g(int a[2]) { a[0] = 9; return a[1]; } int f() { int a[2] = {1, 2}; return g(a) + a[0]; }",
            3,
        ),
        (
            "int f() { int a = 1, b = 2; (a > b ? a : b) = 7; return a * 10 + b; }",
            17,
        ),
        (
            "int f() { int i = 0, a[2]; (a[i++] = 3) += 1; return a[0] * 10 + i; }",
            41,
        ),
        ("int f() { bool b = 5, c; c += 2; c++; return b + c; }", 2),
        (
            "int g(const int &n) { return n; } int f() { return g(2 + 3); }",
            5,
        ),
        (
            "int g() { int n; return ++n; } int f() { return g() + g(); }",
            2,
        ),
        (
            "int f() { const int n = 2; int a[n] = {3, 4}; return sum (i : int[0,99]) a[i % n]; }",
            350,
        ),
        (
            "typedef struct { int x, y; } p_t; p_t at(int x) { p_t p = {y: 0, x: x}; return p; }
             int f() { return (at(1) == at(2)) * 100 + (at(3) == at(3)) * 10 + at(4).x; }",
            14,
        ),
    ] {
        let built = network(&format!("{declarations} int v = f(); {IDLE}"));
        assert_eq!(initial(&built, "v"), value, "{declarations}");
    }
}

#[test]
fn names_are_those_that_a_query_would_write() {
    let built = network(
        "process P(const int[0,1] i, const int[1,2] j) { struct { bool b[int[1,1]]; clock x; } s; chan c; state a; init a; } system P;",
    );
    let processes: Vec<_> = built
        .processes
        .iter()
        .map(|process| &process.name)
        .collect();
    assert_eq!(processes, ["P(0,1)", "P(0,2)", "P(1,1)", "P(1,2)"]);
    assert_eq!(
        [
            &built.slots[1].name,
            &built.clocks[1].name,
            &built.channels[1].name
        ],
        ["P(0,2).s.b[1]", "P(0,2).s.x", "P(0,2).c"]
    );
}

#[test]
fn a_select_gives_the_edges_whose_guards_can_hold() {
    let built = network(&with_edge(
        "const int ok[4] = {1, 0, 1, 0}; chan c[4];",
        "select e : int[0,3]; guard ok[e]; sync c[e]!;",
    ));
    let edges: Vec<_> = built.processes[0]
        .edges
        .iter()
        .map(|edge| {
            (
                edge.note.clone().unwrap(),
                edge.sync.clone(),
                edge.guard.len(),
            )
        })
        .collect();
    let send = |channel| Sync::Send(Place::fixed(ChannelId::new(channel)));
    assert_eq!(
        edges,
        [
            ("e = 0".to_owned(), send(0), 0),
            ("e = 2".to_owned(), send(2), 0)
        ]
    );
}

#[test]
fn a_constant_bad_index_is_left_for_run_time() {
    let built = network(&with_edge(
        "int a[2], v;",
        "select e : int[2,2]; guard v == 1; assign a[e] = 1;",
    ));
    let [Statement::Eval(Expr::Assign(store))] = &built.processes[0].edges[0].update[..] else {
        panic!("not one store");
    };
    assert_eq!(store.target.indices[0].value, Expr::Const(2));
}

#[test]
fn a_guard_is_split_into_conjuncts_with_their_text() {
    let label = "v == 0 /* idle */ &amp;&amp;\r\n(v &gt; 1 || x[0]\r\n&lt; 2) and forall (i : int[0,1]) x[i] &#62;= i";
    let built = network(&xml(
        "int v; clock x[2];",
        &transition("id0", "id1", "guard", label),
    ));
    let guard = &built.processes[0].edges[0].guard;
    let parts: Vec<_> = guard
        .iter()
        .map(|part| {
            (
                part.text.as_str(),
                part.when.is_some(),
                matches!(part.test, Test::Clock(_)),
            )
        })
        .collect();
    let each = ("forall (i : int[0,1]) x[i] >= i", false, true);
    assert_eq!(
        parts,
        [
            ("v == 0", false, false),
            ("(v > 1 || x[0] < 2)", true, true),
            each,
            each
        ]
    );
}

#[test]
fn an_error_in_a_label_has_its_place_in_the_file_as_saved() {
    let label = "v &lt; 1 <!-- å --><![CDATA[&& v < 2 &&]]> cuont &gt; 0";
    for prefix in ["", "\u{feff}"] {
        let text =
            prefix.to_owned() + &xml("int v, count;", &transition("id0", "id1", "guard", label));
        assert_says(&text, Severity::Error, "cuont", "did you mean `count`?");
        assert_eq!(
            diagnostics(&text)[0].context.as_deref(),
            Some("in the guard of `P: Start -> _id1`")
        );
    }
}

#[test]
fn faults_in_several_labels_are_all_reported() {
    let edges = transition("id0", "id1", "guard", "v &lt;")
        + &transition("id0", "id1", "assignment", "w = 1");
    let messages: Vec<_> = diagnostics(&xml("int v;", &edges))
        .into_iter()
        .map(|error| error.message)
        .collect();
    assert_eq!(
        messages,
        [
            "expected an expression, found the end of the text",
            "unknown name `w`"
        ]
    );
}

#[test]
fn entities_of_a_dtd_are_not_expanded() {
    let text =
        xml("int v = &one;;", "").replace("<nta>", "<!DOCTYPE nta [<!ENTITY one \"1\">]><nta>");
    assert_says(&text, Severity::Error, "&one;", "unknown entity");
}

#[test]
fn every_truncation_of_a_file_is_an_error() {
    let whole_xml = xml(
        "int v; // å",
        &transition("id0", "id1", "guard", "v &lt; 1"),
    );
    for whole in [
        whole_xml,
        with_edge("int f(int &n) { return n; } // å\n", "select e : int[0,1];"),
    ] {
        for (end, _) in whole.char_indices() {
            assert!(
                load_with(&whole[..end], &[]).1.is_err(),
                "{}",
                &whole[..end]
            );
        }
    }
}

#[test]
fn a_branchpoint_is_merged_into_its_edges() {
    let edges = [
        "<branchpoint id=\"b\"/>".to_owned(),
        transition("id0", "b", "assignment", "v = 1"),
        transition("b", "id0", "synchronisation", "c!"),
        transition("b", "id1", "assignment", "v++"),
    ];
    let built = network(&xml("int v; chan c;", &edges.concat()));
    let edges: Vec<_> = built.processes[0]
        .edges
        .iter()
        .map(|edge| {
            (
                edge.target.index(),
                edge.sync != Sync::Internal,
                edge.update.len(),
            )
        })
        .collect();
    assert_eq!(edges, [(0, true, 1), (1, false, 2)]);
}

#[test]
fn an_unnamed_location_never_takes_another_ones_name() {
    let built = network(&xml(
        "",
        "<location id=\"id2\"><name>_id1</name></location>",
    ));
    let names: Vec<_> = built.processes[0]
        .locations
        .iter()
        .map(|location| &location.name)
        .collect();
    assert_eq!(names, ["Start", "_id1_", "_id1"]);
}

#[test]
fn an_invalid_embedded_query_fails_alone() {
    let queries = "<queries><query><formula>E&lt;&gt; (</formula></query><query><formula> </formula></query>\
                   <query><formula>A[] P.Start</formula><comment>Stays</comment></query></queries></nta>";
    let mut model = load_with(&xml("", "").replace("</nta>", queries), &[])
        .1
        .unwrap();
    let queries = model.queries.clone();
    let outcomes: Vec<_> = queries
        .iter()
        .map(|query| (query.comment.as_deref(), model.resolve(query).is_ok()))
        .collect();
    assert_eq!(outcomes, [(None, false), (Some("Stays"), true)]);
}

#[test]
fn faulty_declarations_are_explained() {
    for (declarations, blamed, message) in [
        ("int a; bool a;", "a", "already declared"),
        ("int[0,3] v = 4;", "4", "outside the range [0, 3]"),
        ("int v = 32768;", "32768", "outside the range"),
        ("int[3,1] v;", "int[3,1]", "is empty"),
        ("int n; int a[n];", "n", "depends on the variable `n`"),
        ("int a[0];", "0", "at least 1"),
        ("int a[2] = {1};", "{1}", "has 2 elements"),
        ("struct { int a, b; } s = {1};", "{1}", "field `b` no value"),
        (
            "const int N = 1 / 0; int a[N];",
            "1 / 0",
            "division by zero",
        ),
        ("typedef int id_t; idt v;", "idt", "did you mean `id_t`?"),
        ("int f() { return f(); }", "f()", "cannot call itself"),
        ("int f() { return; }", "return", "must return an integer"),
        ("void f(clock x) {}", "x", "only by reference"),
        (
            "void f(int &n) {} void g() { f(1); }",
            "1",
            "must be a variable",
        ),
        (
            "void f(const int n) { n++; }",
            "n",
            "constant cannot be changed",
        ),
        ("void f() { break; }", "break", "not within a loop"),
        (
            "typedef scalar[2] s_t; s_t s; int f() { return s + 1; }",
            "s",
            "expected an integer",
        ),
        (
            "scalar[2] s; scalar[2] t; void f() { s = t; }",
            "t",
            "of another type",
        ),
        (
            "int a[2], b[3]; void f() { a = b; }",
            "b",
            "expected an array over [0, 1]",
        ),
        ("int v\nint w;", "int", "expected `,`, `;`"),
        ("int a[5000][5000];", "a", "limit of 4000000"),
    ] {
        assert_says(
            &format!("{declarations} {IDLE}"),
            Severity::Error,
            blamed,
            message,
        );
    }
}

#[test]
fn faulty_labels_are_explained() {
    let declarations = "int v; clock x, y; chan c[2]; int bump(int &n) { return n++; } int indirect() { return bump(v); }";
    for (labels, blamed, message) in [
        ("guard x < 1 || x > 2;", "x < 1 || x > 2", "disjunction"),
        ("guard x != 1;", "x != 1", "`!=`"),
        ("guard v = 1;", "v = 1", "side effects"),
        ("guard indirect() > 0;", "indirect()", "side effects"),
        ("sync c[bump(v)]!;", "v", "side effects"),
        ("guard deadlock;", "deadlock", "only in a query"),
        ("guard x' == 0;", "x' == 0", "invariant"),
        ("sync c!;", "c", "expected a channel"),
        ("assign v = x;", "x", "found a clock"),
        ("assign x += 1;", "x += 1", "only with `=`"),
        ("select a : int, b : int;", "int", "limit of 1000000"),
    ] {
        assert_says(
            &with_edge(declarations, labels),
            Severity::Error,
            blamed,
            message,
        );
    }
}

#[test]
fn a_template_is_blamed_once_whether_it_has_many_processes_or_none() {
    let template =
        "process T(const int[0,9] i) { int a[i]; state s; init s; trans s -> s { guard nope; }; }";
    assert_says(
        &format!("{} system T;", template.replace("a[i]", "a")),
        Severity::Error,
        "nope",
        "unknown name",
    );
    assert_says(
        &format!("{template} {IDLE}"),
        Severity::Error,
        "nope",
        "unknown name",
    );
}

#[test]
fn an_unused_template_leaves_no_trace() {
    let unused = "process T(int &r, const int n) { int[1,2] a[n - 1]; clock x; state s { x' == 2 }; init s; }";
    let built = network(&format!("{unused} {IDLE}"));
    assert_eq!(
        (built.slots.len(), built.clocks.len(), built.processes.len()),
        (0, 0, 1)
    );
}

#[test]
fn a_template_does_not_see_later_declarations() {
    let text = "process P() { state a; init a; trans a -> a { guard late; }; } int late; system P;";
    assert_says(text, Severity::Error, "late", "declared later");
}

#[test]
fn what_verification_cannot_follow_is_refused_by_name() {
    for (declarations, labels, blamed, name) in [
        ("double d;", "guard d > 1;", "d > 1", "floating-point"),
        (
            "double d; int v;",
            "assign v = fint(d);",
            "fint(d)",
            "floating-point",
        ),
        (
            "double d; int v; void f() { if (d > 0) v++; }",
            "assign f();",
            "d > 0",
            "floating-point",
        ),
        ("hybrid clock h;", "guard h < 3;", "h < 3", "hybrid clock"),
        (
            "clock x; urgent chan u;",
            "guard x > 1; sync u!;",
            "x > 1",
            "urgent channel",
        ),
        ("clock x = 1;", "", "1", "does not start at 0"),
        (
            "clock x; bool f() { return x > 1; }",
            "guard f();",
            "x > 1",
            "within a function",
        ),
        (
            "import \"lib.so\" { int roll(); };",
            "",
            "roll",
            "external function",
        ),
        ("dynamic Child(int n);", "", "Child", "dynamic template"),
        (
            "int v; after_update { v = 1 }",
            "",
            "after_update",
            "`after_update`",
        ),
        (
            "int v; void __ON_BEGIN__() { v = 1; }",
            "",
            "__ON_BEGIN__",
            "`__ON_BEGIN__`",
        ),
    ] {
        assert_says(
            &with_edge(declarations, labels),
            Severity::Unsupported,
            blamed,
            name,
        );
    }
    assert_says(
        "clock x; process P() { state a { x' == 2 }; init a; } system P;",
        Severity::Unsupported,
        "x' == 2",
        "clock rate",
    );
}

#[test]
fn doubles_that_steer_nothing_are_dropped() {
    let declarations =
        "double d[2]; int v; clock x; double g(double e) { if (e > 0) return sqrt(e); return 0; }";
    let built = network(&with_edge(
        declarations,
        "assign d[0] = g(d[1]) + x * 2, d[v++] = v > 0 ? 1.5 : random(2);",
    ));
    assert!(matches!(
        built.processes[0].edges[0].update[..],
        [Statement::Eval(Expr::Assign(_))]
    ));
}

#[test]
fn a_variable_that_cannot_start_at_zero_makes_the_model_unsound() {
    assert_says(
        &format!("int[1,3] v; {IDLE}"),
        Severity::Unsound,
        "v",
        "starts at 0",
    );
}

#[test]
fn doubtful_expressions_get_a_warning() {
    assert_says(
        &with_edge("int v;", "guard not v == 1;"),
        Severity::Warning,
        "not v == 1",
        "add brackets",
    );
    assert_says(
        &with_edge("int v;", "assign v == 1;"),
        Severity::Warning,
        "v == 1",
        "no effect",
    );
    assert_eq!(
        diagnostics(&with_edge(
            "int v;",
            "guard not v and (v or v || v) and v && v;"
        )),
        []
    );
}

#[test]
fn newer_keywords_are_names_where_that_is_unambiguous() {
    let built = network(&with_edge(
        "int exit, sum, select, progress, int32_t, deadlock; chan do;",
        "guard sum < deadlock; sync do!; assign exit = 1;",
    ));
    assert_eq!(built.variables.len(), 6);
}

#[test]
fn definitions_replace_the_values_of_constants() {
    let text = "const int N = 1; const bool B = false; int v = N + B; process P() { const int K = 2; int w = K; state a; init a; } system P;";
    let built = load_with(
        text,
        &[("N", "4"), ("N", "-5"), ("B", "true"), ("P.K", "7")],
    )
    .1
    .unwrap()
    .network;
    assert_eq!((initial(&built, "v"), initial(&built, "P.w")), (-4, 7));
    for (definition, said) in [
        (("n", "1"), "did you mean `N`?"),
        (("K", "1"), "did you mean `P.K`?"),
        (("v", "1"), "no integer"),
        (("N", "7/2"), "32-bit integer"),
    ] {
        let errors = load_with(text, &[definition]).1.unwrap_err();
        assert!(format!("{errors:?}").contains(said), "{errors:?}");
    }
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_beyond() {
    let nested = |depth: usize| {
        [
            with_edge(
                "int v;",
                &format!("guard {}v{};", "(".repeat(depth), ")".repeat(depth)),
            ),
            with_edge("int v;", &format!("guard v{};", " + v".repeat(depth))),
            with_edge("int v;", &format!("guard {}v;", "!".repeat(depth))),
            with_edge(
                &format!(
                    "int v; void f() {{ {}; }}",
                    "if (v) v++; else ".repeat(depth)
                ),
                "",
            ),
        ]
    };
    let test = move || {
        let limit = limits::NESTING as usize;
        nested(limit - 5)
            .iter()
            .for_each(|text| assert_eq!(diagnostics(text), []));
        nested(limit + 5).iter().for_each(|text| {
            assert!(
                diagnostics(text)[0]
                    .message
                    .contains("limit of 2000 levels")
            )
        });
        assert_eq!(
            diagnostics(&with_edge(
                "int v;",
                &format!("guard v{};", " && v".repeat(3 * limit))
            )),
            []
        );
        assert_eq!(
            diagnostics(&with_edge(
                "int v;",
                &format!("guard {};", "v[(v ? f(".repeat(100))
            ))
            .len(),
            1
        );
    };
    std::thread::Builder::new()
        .stack_size(64 << 20)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}
