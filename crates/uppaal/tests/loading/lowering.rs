//! What valid models turn into.

use super::*;

#[test]
fn functions_give_constants() {
    for (declarations, value) in [
        ("int f() { int s; for (i : int[1,4]) s += i; return s; }", 10),
        ("int f() { int i = 0; do i++; while (false); while (i < 5) { i += 2; } return i; }", 5),
        (
            "int f() { int i, s; for (i = 0; ; i++) { if (i == 1) continue; if (i > 3) break; s += i; } return s; }",
            5,
        ),
        ("void inc(int &n) { n++; } int f() { int a[2]; inc(a[1]); inc(++a[1]); return a[1]; }", 3),
        (
            "int g(int a[2]) { a[0] = 9; return a[1]; } int f() { int a[2] = {1, 2}; return g(a) + a[0]; }",
            3,
        ),
        ("int f() { int a = 1, b = 2; (a > b ? a : b) = 7; return a * 10 + b; }", 17),
        ("int f() { int i = 0, a[2]; (a[i++] = 3) += 1; return a[0] * 10 + i; }", 41),
        ("int f() { bool b = 5, c; c += 2; c++; return b + c; }", 2),
        ("int g(const int &n) { return n; } int f() { return g(2 + 3); }", 5),
        ("int g() { int n; return ++n; } int f() { return g() + g(); }", 2),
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
fn constant_floating_point_is_worked_out() {
    for (expression, value) in [
        ("fint(pow(2, N))", 128),
        ("fint(ceil(N / 2.0))", 4),
        ("fint(ceil(N / 2))", 3),
        ("fint(-HALF * table[1])", -2),
        ("fint(SEVEN / 2 * 10)", 35),
        ("fint(round(2.5) + 1e2)", 103),
        ("(HALF < 1) + (HALF == 0.25)", 1),
    ] {
        let built = network(&format!(
            "const int N = 7, table[2] = {{1, 5}}; const double HALF = 0.5, SEVEN = N;
             int v = {expression}; {IDLE}"
        ));
        assert_eq!(initial(&built, "v"), value, "{expression}");
    }
}

#[test]
fn a_floating_point_argument_can_bound_a_clock_through_fint() {
    let built = network(
        "clock x; process P(const double d) { state a; init a;
         trans a -> a { guard x >= fint(d * 2); }; } Q = P(1.5); system Q;",
    );
    let guard = format!("{:?}", built.processes[..][0].edges[..][0].guard);
    assert!(guard.contains("bound: Const(3)"), "{guard}");
}

#[test]
fn names_are_those_that_a_query_would_write() {
    let built = network(
        "process P(const int[0,1] i, const int[1,2] j) { struct { bool b[int[1,1]]; clock x; } s; chan c; state a; init a; } system P;",
    );
    let processes: Vec<_> = built.processes.iter().map(|process| &process.name).collect();
    assert_eq!(processes, ["P(0,1)", "P(0,2)", "P(1,1)", "P(1,2)"]);
    assert_eq!(
        [&built.slots[1].name, &built.clocks[1].name, &built.channels[1].name],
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
        .map(|edge| (edge.note.clone().unwrap(), edge.sync.clone(), edge.guard.len()))
        .collect();
    let send = |channel| Sync::Send(Place::fixed(ChannelId::new(channel)));
    assert_eq!(edges, [("e = 0".to_owned(), send(0), 0), ("e = 2".to_owned(), send(2), 0)]);
}

#[test]
fn a_constant_bad_index_is_left_for_run_time() {
    let built =
        network(&with_edge("int a[2], v;", "select e : int[2,2]; guard v == 1; assign a[e] = 1;"));
    let [Statement::Eval(Expr::Assign(store))] = &built.processes[0].edges[0].update[..] else {
        panic!("not one store");
    };
    assert_eq!(store.target.indices[0].value, Expr::Const(2));
}

#[test]
fn a_guard_is_split_into_conjuncts_with_their_text() {
    let label = "v == 0 /* idle */ &amp;&amp;\r\n(v &gt; 1 || x[0]\r\n&lt; 2) and forall (i : int[0,1]) x[i] &#62;= i";
    let built = network(&xml("int v; clock x[2];", &transition("id0", "id1", "guard", label)));
    let guard = &built.processes[0].edges[0].guard;
    let parts: Vec<_> = guard
        .iter()
        .map(|part| (part.text.as_str(), part.when.is_some(), matches!(part.test, Test::Clock(_))))
        .collect();
    let each = ("forall (i : int[0,1]) x[i] >= i", false, true);
    assert_eq!(parts, [("v == 0", false, false), ("(v > 1 || x[0] < 2)", true, true), each, each]);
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
        .map(|edge| (edge.target.index(), edge.sync != Sync::Internal, edge.update.len()))
        .collect();
    assert_eq!(edges, [(0, true, 1), (1, false, 2)]);
}

#[test]
fn an_unnamed_location_never_takes_another_ones_name() {
    let built = network(&xml("", "<location id=\"id2\"><name>_id1</name></location>"));
    let names: Vec<_> =
        built.processes[0].locations.iter().map(|location| &location.name).collect();
    assert_eq!(names, ["Start", "_id1_", "_id1"]);
}

#[test]
fn an_invalid_embedded_query_fails_alone() {
    let queries = "<queries><query><formula>E&lt;&gt; (</formula></query><query><formula> </formula></query>\
                   <query><formula>A[] P.Start</formula><comment>Stays</comment></query></queries></nta>";
    let mut model = load_with(&xml("", "").replace("</nta>", queries), &[]).1.unwrap();
    let queries = model.queries.clone();
    let outcomes: Vec<_> = queries
        .iter()
        .map(|query| (query.comment.as_deref(), model.resolve(query).is_ok()))
        .collect();
    assert_eq!(outcomes, [(None, false), (Some("Stays"), true)]);
}

#[test]
fn an_unused_template_leaves_no_trace() {
    let unused = "process T(int &r, const int n) { int[1,2] a[n - 1]; clock x; state s { x' == 2 }; init s; }";
    let built = network(&format!("{unused} {IDLE}"));
    assert_eq!((built.slots.len(), built.clocks.len(), built.processes.len()), (0, 0, 1));
}

#[test]
fn doubles_that_steer_nothing_are_dropped() {
    let declarations =
        "double d[2]; int v; clock x; double g(double e) { if (e > 0) return sqrt(e); return 0; }";
    let built = network(&with_edge(
        declarations,
        "assign d[0] = g(d[1]) + x * 2, d[v++] = v > 0 ? 1.5 : random(2);",
    ));
    assert!(matches!(built.processes[0].edges[0].update[..], [Statement::Eval(Expr::Assign(_))]));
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
    let built =
        load_with(text, &[("N", "4"), ("N", "-5"), ("B", "true"), ("P.K", "7")]).1.unwrap().network;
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
