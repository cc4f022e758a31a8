//! Queries against a scope that was filled by hand, as a simple frontend does.

use tockwise_ir::*;
use tockwise_query::{Model, QueryText, Scope, read_query_file};

/// Has integers `p`, `q`, `r`, `X`, `a.b` and `list[3]`, clocks `x` and `y`, and locations `P.idle` and `P.busy`.
fn model() -> Model {
    let (mut network, mut scope) = (Network::default(), Scope::default());
    let range = Interval::new(0, 9);
    for (name, len) in
        [("p", None), ("q", None), ("r", None), ("X", None), ("a.b", None), ("list", Some(3))]
    {
        scope.add_integer(name, SlotId::new(network.slots.len()), range, len);
        let slot = Slot {
            name: name.to_owned(),
            range,
            initial: 0,
            boolean: false,
            storage: Storage::State,
            overflow: Overflow::Fault,
        };
        network.slots.extend(vec![slot; len.unwrap_or(1) as usize]);
    }
    scope.add_clock("x", ClockId::new(0), None);
    scope.add_clock("y", ClockId::new(1), None);
    let span = Span::default();
    let location = |name: &str| Location {
        assertion: None,
        name: name.to_owned(),
        invariant: Vec::new(),
        rates: Vec::new(),
        urgency: Urgency::Normal,
        span,
    };
    let locations = vec![location("idle"), location("busy")];
    let process = Process {
        must_leave: Vec::new(),
        name: "P".to_owned(),
        locations,
        initial: vec![LocationId::new(0)],
        edges: Vec::new(),
        priority: 0,
        span,
    };
    scope.add_process(ProcessId::new(0), &process);
    scope.add_proposition("working", Expr::At(ProcessId::new(0), LocationId::new(1)));
    Model { network, scope, queries: Vec::new(), diagnostics: Vec::new(), frontend: None }
}

fn resolve(text: &str) -> Result<Query, Vec<Diagnostic>> {
    let mut sources = Sources::default();
    let file = sources.add("query", text);
    model().resolve(&QueryText::whole(&sources, file))
}

fn predicate(text: &str) -> Predicate {
    match resolve(&format!("E<> {text}")) {
        Ok(Query::Reachable(predicate)) => predicate,
        other => panic!("{text}: {other:?}"),
    }
}

/// Asserts that two queries differ only in their spans.
fn assert_same(left: &str, right: &str) {
    let shape = |text| {
        let dump = format!("{:?}", resolve(text).unwrap());
        let pieces = dump.split("Span {").enumerate();
        pieces
            .map(|(index, piece)| if index == 0 { piece } else { piece.split_once('}').unwrap().1 })
            .collect::<String>()
    };
    assert_eq!(shape(left), shape(right), "{left}");
}

fn assert_fails(text: &str, severity: Severity, message: &str) {
    let diagnostics = resolve(text).unwrap_err();
    assert_eq!(diagnostics.len(), 1, "{text}: {diagnostics:?}");
    let said = format!("{} {:?}", diagnostics[0].message, diagnostics[0].help);
    assert!(
        diagnostics[0].severity == severity && said.contains(message),
        "{text}: {diagnostics:?}"
    );
}

#[test]
fn operators_bind_as_in_uppaal() {
    for (text, value) in [
        ("2 + 3 * 4", 14),
        ("10 - 3 - 2", 5),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("2 * 3 ** 2", 18),
        ("2 ** 3 ** 2", 64),
        ("1 << 2 <? 3", 3),
        ("5 >? 1 < 4", 0),
        ("1 | 2 ^ 3 & 6", 1),
        ("5 == true", 0),
        ("not 2 == 1", 0),
        ("0 imply 0 and 0", 1),
        ("1 or 0 imply 0", 0),
        ("0 imply 0 imply 0", 0),
        ("2 xor 3", 0),
        ("1 ? 2 : 0 ? 3 : 4", 2),
        ("3 && 4", 1),
        ("abs(-3)", 3),
        ("sum (i : int[1,4]) i + 1", 14),
        ("exists (i : int[1,3]) forall (j : int[1,i]) j < 2", 1),
        ("forall (i : int[1,0]) false", 1),
        ("-2147483648 == INT32_MIN", 1),
    ] {
        assert_eq!(predicate(&format!("({text}) == {value}")), Predicate::TRUE, "{text}");
    }
}

#[test]
fn each_kind_of_query_is_recognised() {
    let (yes, no) = (|| Predicate::TRUE, || Predicate::Data(Expr::Const(0)));
    assert_eq!(resolve("E<>true"), Ok(Query::Reachable(yes())));
    assert_eq!(resolve(" A[ ] true // always"), Ok(Query::Invariant(yes())));
    assert_eq!(resolve("E[] true"), Ok(Query::PotentiallyAlways(yes())));
    assert_eq!(resolve("A<> true"), Ok(Query::Inevitable(yes())));
    assert_eq!(resolve("E[]<> true"), Ok(Query::Recurrent(yes())));
    assert_eq!(resolve("true-->false"), Ok(Query::LeadsTo(yes(), no())));
    assert_eq!(resolve("true -->[<=2*3] false"), Ok(Query::BoundedResponse(yes(), 6, no())));
    let quantities = vec![
        ("y".to_owned(), Quantity::Clock(ClockId::new(1))),
        ("1 + 1".to_owned(), Quantity::Data(Expr::Const(2))),
    ];
    let measure = Measure { direction: Direction::Infimum, among: no(), quantities };
    assert_eq!(resolve("inf{false}: y, 1 +\n 1"), Ok(Query::Extremes(measure)));
}

#[test]
fn linear_clock_comparisons_reduce_to_a_difference() {
    for (written, plain) in [
        ("3 < x", "x > 3"),
        ("x <= y", "x - y <= 0"),
        ("x + 1 < y", "x - y < -1"),
        ("2 - x >= 0", "x <= 2"),
        ("-x + y == 4", "y - x == 4"),
        ("x != 1", "!(x == 1)"),
        ("x - x < 1", "true"),
    ] {
        assert_eq!(predicate(written), predicate(plain), "{written}");
    }
}

#[test]
fn neighbouring_data_tests_become_one() {
    let Predicate::And(parts) = predicate("P.busy && (p || q) && x > 1 && !deadlock") else {
        panic!("not a conjunction");
    };
    assert!(matches!(parts[..], [Predicate::Data(_), Predicate::Clock(_), Predicate::Not(_)]));
}

#[test]
fn folding_keeps_an_evaluation_that_may_be_invalid() {
    assert_eq!(predicate("p == 1 && false"), Predicate::Data(Expr::Const(0)));
    assert_eq!(predicate("true || list[p] == 1"), Predicate::TRUE);
    assert!(matches!(predicate("list[p] == 1 && false"), Predicate::Data(Expr::And(_))));
    assert!(matches!(predicate("1 / 0 == 1"), Predicate::Data(Expr::Binary(..))));
}

#[test]
fn flat_names_may_have_dots() {
    assert_eq!(predicate("working"), predicate("P.busy"));
    let Ok(Query::Extremes(measure)) = resolve("sup: a.b, list[2]") else {
        panic!("not a measure");
    };
    let slot = |index| Quantity::Data(Expr::slot(SlotId::new(index)));
    assert_eq!([&measure.quantities[0].1, &measure.quantities[1].1], [&slot(4), &slot(7)]);
}

#[test]
fn temporal_operators_bind_as_in_spin() {
    assert_same("ltl { [] p -> <> q }", "ltl { !([] p) || (<> q) }");
    assert_same("ltl { p && q U r }", "ltl { p && (q U r) }");
    assert_same("ltl { [] p U q }", "ltl { ([] p) U q }");
    assert_same("ltl { <> p V q }", "ltl { (<> p) V q }");
    assert_same("ltl { ! [] <> p U q }", "ltl { (!([] (<> p))) U q }");
    assert_same("ltl { p U [] q U r }", "ltl { (p U ([] q)) U r }");
    assert_same("ltl { [] p == q && r }", "ltl { ([] (p == q)) && r }");
    assert_same("ltl { X p W (q + 1) * 2 > r }", "ltl { (X p) W (((q + 1) * 2) > r) }");
    assert_same("ltl { p R q }", "ltl { p V q }");
    assert_same("ltl { forall (i : int[0,1]) <> list[i] }", "ltl { (<> list[0]) && (<> list[1]) }");
    assert!(matches!(resolve("ltl { p <-> X q }"), Ok(Query::Ltl(Ltl::Equivalent(_), _))));
}

#[test]
fn a_variable_may_be_called_x() {
    assert!(matches!(resolve("ltl { X == 1 }"), Ok(Query::Ltl(Ltl::Atom(_), _))));
    assert!(matches!(resolve("ltl { X X > 1 }"), Ok(Query::Ltl(Ltl::Next(_), _))));
    assert_fails("E<> p U q", Severity::Error, "`U`");
}

#[test]
fn other_kinds_of_query_are_refused_by_name() {
    for (text, name) in [
        ("Pr[<=10](<> what ever", "`Pr`"),
        ("simulate 5 [<=10] {p}", "`simulate`"),
        ("E[<=10; 5](max: p)", "`E[…]`"),
        ("control: A[] p", "`control`"),
        ("E<> control: A<> p", "`control`"),
        ("strategy S = minE(p) [<=5] : <> q", "strategy"),
        ("A[] p under S", "strategy"),
        ("A[p U q]", "game"),
        ("bounds{p}: x", "`bounds`"),
        ("ltl { [] x < 3 }", "clock constraint within `ltl`"),
        ("dc { not <>([x < 3]) }", "clock constraint within `dc`"),
        ("dc { initially [deadlock] }", "`deadlock` within `dc`"),
        ("ltl { <> deadlock }", "`deadlock` within `ltl`"),
        ("ltl { forall (i : int[0,64]) <> p == i }", "64 different atoms"),
        ("E<> x + y < 3", "arithmetic on clocks"),
        ("E<> x < 1.5", "floating-point"),
        ("sup: x - y", "one fixed clock"),
    ] {
        assert_fails(text, Severity::Unsupported, name);
    }
}

#[test]
fn a_duration_formula_is_the_countertrace_that_it_forbids() {
    let busy = Some(Expr::At(ProcessId::new(0), LocationId::new(1)));
    let parts = vec![
        Part { state: None, length: None },
        Part { state: busy, length: Some((Relation::Greater, 7)) },
        Part { state: None, length: Some((Relation::LessOrEqual, 0)) },
    ];
    let query = resolve("dc { not <>([P.busy] && len > 2*3 + 1; true && len <= 0) }");
    assert_eq!(query.unwrap(), Query::Countertrace(parts));
    for (sugar, meaning) in [
        ("not <>([p])", "not (true; [p])"),
        ("initially [p]", "not ([!p])"),
        ("[p] && len > 1; true -> [q]", "not <>([p] && len > 1; true; [!q])"),
        ("[p] -3-> [q]", "not <>([p] && len >= 3; [!q])"),
        ("[r]; [p] -<=4-1-> [q]", "not <>([r]; [p] && len < 3; [!q])"),
        ("[]([p] => len <= 3)", "not <>([p] && len > 3)"),
    ] {
        assert_same(&format!("dc {{ {sugar} }}"), &format!("dc {{ {meaning} }}"));
    }
}

#[test]
fn faults_are_explained() {
    for (text, message) in [
        ("dc { not <>([p] && len == 3) }", "not `==`"),
        ("dc { not <>([p] && len > 1 && len < 3) }", "at most one bound"),
        ("dc { not <>(len > 1) }", "expected `[state]` or `true`, found `len`"),
        ("dc { not <>([p] || [q]) }", "a formula is `not (F)`"),
        ("dc { [p] -<=3-> [q] }", "needs the form `[R]; [P] -<=t-> [Q]`"),
        ("dc { [p] -q-> [q] }", "constant"),
        ("dc { not ([p] && len < -1) }", "a length cannot be negative"),
        ("E<> P.bussy", "did you mean `busy`?"),
        ("E<> busy", "did you mean `P.busy`?"),
        ("E<> (p", "expected `)`, found the end"),
        ("E<> p++", "must not have side effects"),
        ("A[] (p imply A<> q)", "cannot be nested"),
        ("A[] (p --> q)", "found `-->`"),
        ("A[] p --> q", "is a whole query"),
        ("P.busy", "a query starts with"),
        ("[] p", "a query starts with"),
        ("p -->[<=-1] q", "cannot be negative"),
        ("p -->[<=q] r", "must be a constant"),
        ("E<> p == 2147483648", "32 bits"),
        ("E<> x' == 0", "only be required by an invariant"),
        ("E<> (sum (i : int[0,1]) x > i) == 1", "found a clock constraint"),
    ] {
        assert_fails(text, Severity::Error, message);
    }
}

#[test]
fn a_query_file_has_one_query_on_each_line() {
    let text = "\u{feff}// saved by hand\r\n/* unused */\r\n//NO_QUERY\r\nE<> p\r\n\r\n/*\r\nTvå rader\r\n*/\r\n\
                A[] p\u{a0}&& \\\r\n\tq\u{a0}/* still\r\nhere */ && nope // end";
    let mut sources = Sources::default();
    let file = sources.add("m.q", text);
    let queries = read_query_file(&sources, file).unwrap();
    let read: Vec<_> =
        queries.iter().map(|query| (query.text.as_str(), query.comment.as_deref())).collect();
    assert_eq!(read, [("E<> p", None), ("A[] p && q && nope", Some("Två rader"))]);
    let span = model().resolve(&queries[1]).unwrap_err()[0].span.unwrap();
    assert_eq!(sources.position(span), Position { line: 11, column: 12 });
}

#[test]
fn an_open_comment_in_a_query_file_is_an_error() {
    let mut sources = Sources::default();
    let file = sources.add("m.q", "E<> p\n/* oops\nE<> q\n");
    assert_eq!(
        read_query_file(&sources, file).unwrap_err()[0].message,
        "this comment is never closed"
    );
}

#[test]
fn an_atom_counts_once_however_often_it_is_written() {
    let text = "ltl { [] (list[p] > 1 -> X !(list[p] > 1)) && <> list[q] > 1 && <> list[p] >= 1 }";
    let Ok(Query::Ltl(_, automaton)) = resolve(text) else {
        panic!("{text}");
    };
    assert_eq!(automaton.atoms.len(), 3);
}
