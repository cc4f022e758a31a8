//! What is said of faulty and unsupported models.

use tockwise_query::limits;

use super::*;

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
    let messages: Vec<_> =
        diagnostics(&xml("int v;", &edges)).into_iter().map(|error| error.message).collect();
    assert_eq!(messages, ["expected an expression, found the end of the text", "unknown name `w`"]);
}

#[test]
fn entities_of_a_dtd_are_not_expanded() {
    let text =
        xml("int v = &one;;", "").replace("<nta>", "<!DOCTYPE nta [<!ENTITY one \"1\">]><nta>");
    assert_says(&text, Severity::Error, "&one;", "unknown entity");
}

#[test]
fn every_truncation_of_a_file_is_an_error() {
    let whole_xml = xml("int v; // å", &transition("id0", "id1", "guard", "v &lt; 1"));
    for whole in
        [whole_xml, with_edge("int f(int &n) { return n; } // å\n", "select e : int[0,1];")]
    {
        for (end, _) in whole.char_indices() {
            assert!(load_with(&whole[..end], &[]).1.is_err(), "{}", &whole[..end]);
        }
    }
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
        ("const int N = 1 / 0; int a[N];", "1 / 0", "division by zero"),
        ("typedef int id_t; idt v;", "idt", "did you mean `id_t`?"),
        ("int f() { return f(); }", "f()", "cannot call itself"),
        ("int f() { return; }", "return", "must return an integer"),
        ("void f(clock x) {}", "x", "only by reference"),
        ("void f(int &n) {} void g() { f(1); }", "1", "must be a variable"),
        ("void f(const int n) { n++; }", "n", "constant cannot be changed"),
        ("void f() { break; }", "break", "not within a loop"),
        ("typedef scalar[2] s_t; s_t s; int f() { return s + 1; }", "s", "expected an integer"),
        ("scalar[2] s; scalar[2] t; void f() { s = t; }", "t", "of another type"),
        ("int a[2], b[3]; void f() { a = b; }", "b", "expected an array over [0, 1]"),
        ("int v\nint w;", "int", "expected `,`, `;`"),
        ("int a[2] = {1, 2,};", "}", "expected an expression"),
        ("void f() { for (int i = 0; ; ) {} }", "int", "before the loop"),
        ("#define N 3\n", "#", "declare a constant"),
        ("int a[5000][5000];", "a", "limit of 4000000"),
    ] {
        assert_says(&format!("{declarations} {IDLE}"), Severity::Error, blamed, message);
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
        assert_says(&with_edge(declarations, labels), Severity::Error, blamed, message);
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
    assert_says(&format!("{template} {IDLE}"), Severity::Error, "nope", "unknown name");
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
        ("double d; int v;", "assign v = fint(d);", "fint(d)", "floating-point"),
        ("double d; int v; void f() { if (d > 0) v++; }", "assign f();", "d > 0", "floating-point"),
        ("clock x;", "guard x > 1.5;", "x > 1.5", "floating-point"),
        ("int v;", "guard v / 2.0 > 1;", "v / 2.0 > 1", "floating-point"),
        ("int v;", "assign v = fint(1e10);", "fint(1e10)", "floating-point"),
        ("double d = 1.0;", "guard d > 0;", "d > 0", "floating-point"),
        ("const double d = random(2);", "guard d > 1;", "d > 1", "floating-point"),
        ("hybrid clock h;", "guard h < 3;", "h < 3", "hybrid clock"),
        ("clock x; urgent chan u;", "guard x > 1; sync u!;", "x > 1", "urgent channel"),
        ("clock x = 1;", "", "1", "does not start at 0"),
        ("clock x; bool f() { return x > 1; }", "guard f();", "x > 1", "within a function"),
        ("import \"lib.so\" { int roll(); };", "", "roll", "external function"),
        ("dynamic Child(int n);", "", "Child", "dynamic template"),
        ("int v; after_update { v = 1 }", "", "after_update", "`after_update`"),
        ("int v; void __ON_BEGIN__() { v = 1; }", "", "__ON_BEGIN__", "`__ON_BEGIN__`"),
    ] {
        assert_says(&with_edge(declarations, labels), Severity::Unsupported, blamed, name);
    }
    assert_says(
        "clock x; process P() { state a { x' == 2 }; init a; } system P;",
        Severity::Unsupported,
        "x' == 2",
        "clock rate",
    );
}

#[test]
fn a_variable_that_cannot_start_at_zero_makes_the_model_unsound() {
    assert_says(&format!("int[1,3] v; {IDLE}"), Severity::Unsound, "v", "starts at 0");
}

#[test]
fn doubtful_expressions_get_a_warning() {
    assert_says(
        &with_edge("int v;", "guard not v == 1;"),
        Severity::Warning,
        "not v == 1",
        "add brackets",
    );
    assert_says(&with_edge("int v;", "assign v == 1;"), Severity::Warning, "v == 1", "no effect");
    assert_eq!(diagnostics(&with_edge("int v;", "guard not v and (v or v || v) and v && v;")), []);
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_beyond() {
    let nested = |depth: usize| {
        [
            with_edge("int v;", &format!("guard {}v{};", "(".repeat(depth), ")".repeat(depth))),
            with_edge("int v;", &format!("guard v{};", " + v".repeat(depth))),
            with_edge("int v;", &format!("guard {}v;", "!".repeat(depth))),
            with_edge(&format!("int v; void f() {{ {}; }}", "if (v) v++; else ".repeat(depth)), ""),
        ]
    };
    let test = move || {
        let limit = limits::NESTING as usize;
        nested(limit - 5).iter().for_each(|text| assert_eq!(diagnostics(text), []));
        nested(limit + 5).iter().for_each(|text| {
            assert!(diagnostics(text)[0].message.contains("limit of 2000 levels"))
        });
        assert_eq!(
            diagnostics(&with_edge("int v;", &format!("guard v{};", " && v".repeat(3 * limit)))),
            []
        );
        assert_eq!(
            diagnostics(&with_edge("int v;", &format!("guard {};", "v[(v ? f(".repeat(100)))).len(),
            1
        );
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}
