//! What valid text means.

use super::*;
use crate::ast::ProcessKind;

#[test]
fn operators_bind_as_in_c() {
    check("a - b - c * -d % 2", "Subtract(Subtract(a,b),Remainder(Multiply(c,Negate(d)),2))");
    check(
        "a | b ^ c & d == e < f << g + 1",
        "BitOr(a,BitXor(b,BitAnd(c,Equal(d,Less(e,ShiftLeft(f,Add(g,1)))))))",
    );
    check("!a == b || ~c && !!d", "Or(Equal(Not(a),b),And(Complement(c),Not(Not(d))))");
}

#[test]
fn an_arrow_separates_statements_except_in_parentheses() {
    check(
        "a -> x = (b -> 1 : (c -> d : e)); -> y++;; z-- ->",
        "a; x=Choose(b,1,Choose(c,d,e)); y++; z--",
    );
}

#[test]
fn constants_are_read_as_spin_reads_them() {
    check(r"c!010,'a','\n','\'','\0',true,false,skip,4294967295", "c!10,97,10,39,48,1,0,1,-1");
    check("if :: x=3fi", "If(x=3)");
}

#[test]
fn a_line_ends_a_statement_that_could_end_there() {
    check(
        "x = 1\n(y)\nc!a\n!b\ngoto l\ntimeout\nx++\n{ y }",
        "x=1; y; c!a; Not(b); Goto l; Timeout; x++; {y}",
    );
    check("x = 1 +\n2\nx = (1\n- 2)\nassert\n(x)", "x=Add(1,2); x=Subtract(1,2); Assert(x)");
    check("x = 1\n- 2", "x=1; Negate(2)");
    check("x = a[1\n]\n+ 2", "x=Add(a[1],2)");
    check_after("typedef T { bit a\n bit b }", "T\nt\npid\np = pid\nq++", "'T t; Pid p=pid; q++");
}

#[test]
fn no_separator_is_needed_after_a_brace_or_else() {
    check("atomic { a } if :: else b :: d_step { c } fi", "Atomic{a}; If(Else; b | DStep{c})");
    check("{ a }\nunless { b }\nup++", "Unless({a},{b}); up++");
}

#[test]
fn a_label_with_no_statement_labels_a_skip() {
    check("a: b:\nx; c: ; do :: d: :: break od; e:", "a: b: x; c: 1; Do(d: 1 | Break); e: 1");
    check("a: x unless b: y", "Unless(a: x,b: y)");
}

#[test]
fn messages_are_sent_and_received_in_every_form() {
    check("c!a,b+1; c[i].d!!a(b,2)", "c!a,Add(b,1); c[i].d!!a,b,2");
    check("c?a(b[1],_); c??-1,eval(x),(2)", "c?a,b[1],*; c??=Negate(1),=x,=2");
    check("c?<a,1> -> c??<a(b)>", "c?a,=1 keep; c??a,b keep");
    check("c?[a] && c??[1,_]", "And(Poll(c?a),Poll(c??=1,*))");
    check(
        "len(c); empty(c); nempty(c); full(c); nfull(c)",
        "Len(c); Empty(c); NotEmpty(c); Full(c); NotFull(c)",
    );
    check("xr a, b; xs c", "OnlyReceive a,b; OnlySend c");
}

#[test]
fn loops_and_builtins_are_read() {
    check(
        "for (i : 1..n)\n{ a } for (in in b) { c } select (i : 0 .. 2)",
        "For(i,1..n){a}; For(in,b){c}; Select(i,0..2)",
    );
    check(r#"printf("%d;{\n", x); printm(m)"#, r"Print(%d;{\n|x); Print(%e|m)");
    check(
        "p = run Q(1, x) priority 3; set_priority(p, get_priority(0))",
        "p=Run Q(1,x)3; SetPriority(p,GetPriority(0))",
    );
    check("enabled(1); pc_value(2); np_", "Enabled(1); PcValue(2); NonProgress");
}

#[test]
fn a_colon_after_a_proctype_reaches_into_it() {
    let before = "proctype P() { skip }";
    check_after(before, "P:v; P[1]:a[2]; P@l; Q[0]@l", "P::v; P[1]::a[2]; P@l; Q[0]@l");
    check_after(before, "Q:v; (c -> P:v : w)", "Q: v; Choose(c,P::v,w)");
}

#[test]
fn declarations_are_read() {
    check(
        "hidden byte a[2] = {1, 2}, b; show unsigned u : 3 = 1",
        "Hidden Byte a[2]={1,2},b; Show Unsigned u:3=1",
    );
    check("local mtype:s m = A; clock x[N]", "Local Mtype(s) m=A; Clock x[N]");
    check("chan c[2] = [N] of { mtype:s, T, pid } x++", "Chan c[2]=N*(Mtype(s),'T,Pid); x++");
    check_after("typedef clock { bit b }", "clock x", "'clock x");
}

#[test]
fn mtype_values_need_no_commas() {
    let units = read("mtype = { a,\n b\n c } mtype { d } mtype:s = { e }").unwrap().units;
    let shape = |unit: &Unit| match unit {
        Unit::Mtype { set, names } => (set.is_some(), names.len()),
        other => panic!("{other:?}"),
    };
    assert_eq!(units.iter().map(shape).collect::<Vec<_>>(), [(false, 3), (false, 1), (true, 1)]);
}

#[test]
fn a_process_has_its_kind_and_its_head() {
    let process = last_process(
        "active [N+1]\nD_proctype P(byte pid, b; chan c) priority 2 provided (x) { skip }",
    );
    let head = [process.active, process.priority, process.provided];
    assert_eq!(head.map(|part| outline::expr(&part.unwrap())), ["Add(N,1)", "2", "x"]);
    let parameters: Vec<_> = process.parameters.iter().map(outline::declaration).collect();
    assert_eq!(parameters, ["Byte pid,b", "Chan c"]);
    for (head, kind, name) in [
        ("active proctype P()", ProcessKind::Proctype, "P"),
        ("D_proctype P()", ProcessKind::DeterministicProctype, "P"),
        ("init priority 2", ProcessKind::Init, "init"),
        ("never", ProcessKind::Never, "never"),
        ("never reset", ProcessKind::Never, "reset"),
        ("trace", ProcessKind::Trace, "trace"),
        ("notrace", ProcessKind::Notrace, "notrace"),
    ] {
        let process = last_process(&format!("{head} {{ skip }}"));
        assert_eq!((process.kind, &*process.name.text), (kind, name));
    }
}

#[test]
fn time_parts_come_in_any_order_before_one_statement() {
    check(
        "a\nl: reset{x, y[i]} within{x <= 3}\nwhen{x > 1, (y < 2 && x < 4)}\nc!1\nwhen {a || b && c} else",
        "a; l: when(Greater(x,1)) when(Less(y,2)) when(Less(x,4)) reset(x) reset(y[i]) \
         within(LessEqual(x,3)) c!1; when(Or(a,And(b,c))) Else",
    );
}

#[test]
fn the_words_of_time_are_names_elsewhere() {
    check(
        "byte when, clock; when\n{ reset++ } within = clock",
        "Byte when,clock; when; {reset++}; within=clock",
    );
}

#[test]
fn a_formula_has_the_spellings_and_the_precedence_of_spin() {
    for (formula, shape) in [
        ("[]<>a -> X b <-> c", "Equivalent(Implies(Always(Eventually(a)),Next(b)),c)"),
        (
            "always eventually a\nimplies next b equivalent c;",
            "Equivalent(Implies(Always(Eventually(a)),Next(b)),c)",
        ),
        ("a U b W c V d", "Release(WeakUntil(Until(a,b),c),d)"),
        (
            "a until b weakuntil c release d stronguntil e",
            "Until(Release(WeakUntil(Until(a,b),c),d),e)",
        ),
        (r"a \/ []b U c == 1 /\ !d", "Or(a,And(Until(Always(b),Equal(c,1)),Not(d)))"),
        ("![] a + 1 <= 2 && b", "And(Not(Always(LessEqual(Add(a,1),2))),b)"),
        ("P:v U c?[1]", "Until(P::v,Poll(c?=1))"),
    ] {
        let units = read(&format!("ltl p {{ {formula} }} proctype P() {{ X = U }}")).unwrap().units;
        let Unit::Ltl(ltl) = &units[0] else { panic!("{units:?}") };
        assert_eq!(outline::expr(&ltl.formula), shape);
    }
}

#[test]
fn a_query_sees_the_macros_and_the_proctypes_of_the_model() {
    let parsed = read("#define up(i) (P[i]:v > N)\n#define N 2\nproctype P() { skip }").unwrap();
    let query = |text| parsed.ltl(&Excerpt::new(FileId::default(), 100, text));
    let ltl = query("ltl { <> up(1) }").unwrap();
    assert_eq!(outline::expr(&ltl.formula), "Eventually(Greater(P[1]::v,2))");
    assert_eq!((&*ltl.text, ltl.formula.span.range()), ("<> up(1)", 106..114));
    assert_eq!(query("ltl { a } b").unwrap_err()[0].span.unwrap().range(), 110..111);
    assert_eq!(query("ltl { c_expr { 1 } }").unwrap_err()[0].severity, Severity::Unsupported);
}

#[test]
fn a_macro_of_numbers_is_a_constant() {
    let macros =
        ["M (N + 1)", "N 2", "T true", "p (x > 1)", "f(a) 1", "E", "S 1; 2", "R R", "B f("];
    let parsed = read(&macros.map(|text| format!("#define {text}\n")).concat()).unwrap();
    let show = |(name, value): &(Name, Expr)| format!("{}={}", name.text, outline::expr(value));
    assert_eq!(parsed.constants.iter().map(show).collect::<Vec<_>>(), ["M=Add(2,1)", "N=2", "T=1"]);
}

#[test]
fn an_inline_is_a_block_with_its_arguments_put_in_as_text() {
    let inlines = "inline f(a, b) { l: a = b * 2\n g(b, s.a) }\ninline g(a, b) { c!a,b }";
    check_after(
        inlines,
        "k: f(x, y + 1) f(b, a)",
        "k: {l: x=Add(y,Multiply(1,2)); {c!Add(y,1),s.x}}; {l: b=Multiply(a,2); {c!a,s.b}}",
    );
}

#[test]
fn return_assigns_to_what_the_call_is_assigned_to() {
    let inline = "inline f(a) { if :: a -> return 1 :: else\n return a fi }";
    check_after(
        inline,
        "x\ns.t[u[0]].v = f(y)\nz++",
        "x; {If(y; s.t[u[0]].v=1 | Else; s.t[u[0]].v=y)}; z++",
    );
}

#[test]
fn an_inline_that_is_never_called_is_never_read() {
    assert_eq!(said("inline f() { c_code { } no promela } init { skip }"), [""; 0]);
}
