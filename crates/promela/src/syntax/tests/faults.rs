//! What is said about text that is wrong, doubtful or beyond us.

use tockwise_query::limits;

use super::*;

#[test]
fn a_syntax_error_points_at_the_token_that_cannot_be() {
    for (text, expected) in [
        ("init { x = 1 y = 2 }", "y ← expected `;` or `}`, found `y`"),
        ("init { do :: x fi }", "fi ← expected `::`, `;` or `od`, found `fi`"),
        ("init { x = (1 + ) }", ") ← expected an expression, found `)`"),
        ("init { if :: x", "if ← this `if` is never closed"),
        ("byte", " ← expected a name, found the end of the text"),
        ("init { x + 1 = 2 }", "x + 1 ← expected a variable before `=`"),
        ("init { x = 0x10 }", "0x10 ← `0x10` is not a decimal number, and Promela has no others"),
        ("init { x = 'é' }", "'é' ← `'é'` is not one ASCII character"),
        ("init { x = \u{1b} }", "\u{1b} ← expected an expression, found `\\u{1b}`"),
        ("init { printf(\"a)\n}", "\"a) ← this quotation is not closed on its line"),
        ("#define M(a) a +\ninit { M(1) + M(2) }", "+ ← expected an expression, found `+`"),
        ("#define M(a) a a\ninit { x = M(1) }", "M(1) ← expected `;` or `}`, found `1`"),
        ("proctype P(byte a = 1) { skip }", "a = 1 ← a parameter has no initial value"),
        ("init { reset{1} x }", "1 ← expected a clock to reset"),
        ("inline f(a) { f(a) } init { f(1) }", "f(a) ← the inline `f` calls itself"),
        ("inline f(a) { a } init { f() }", "f() ← the inline `f` takes 1 argument, not 0"),
        ("inline f() { } init { f() }", "f() ← the inline `f` has no statement"),
        ("inline f() { 1 } inline f() { 2 }", "f ← the inline `f` is defined twice"),
    ] {
        assert_eq!(said(text), [expected]);
    }
}

#[test]
fn a_well_known_mistake_gets_advice() {
    for (statements, advice) in [
        ("x += 1", "x = x + 1"),
        ("x = a ? 1 : 2", "(c -> a : b)"),
        ("(x = 1)", "`==`"),
        ("while (x) { y++ }", "do ::"),
        ("g(x)", "no inline or macro"),
        ("x = 1 + f()", "an inline is a statement"),
        ("return 1", "x = f(a)"),
        ("P()", "`run`"),
        ("byte len", "keyword"),
        ("byte a, chan b", "separate declarations"),
        ("c?x+1", "eval"),
        ("if :: fi", "skip"),
        ("when{x < 1} -> y++", "needs a statement"),
        ("skip\nproctype Q() {", "is a `}` missing"),
    ] {
        let text = format!("inline f() {{ skip }} proctype P() {{ skip }} init {{ {statements} }}");
        let help = read(&text).unwrap_err().remove(0).help.unwrap_or_default();
        assert!(help.contains(advice), "{statements}: {help}");
    }
}

#[test]
fn a_time_part_is_refused_before_several_steps() {
    for steps in [
        "if :: a fi",
        "do :: a od",
        "{ a }",
        "atomic { a }",
        "d_step { a }",
        "f()",
        "select (i : 1..2)",
    ] {
        let text = format!("inline f() {{ a }} init {{ when{{x < 1}} {steps} }}");
        assert_eq!(said(&text), ["when{x < 1} ← a time part belongs to one simple statement"]);
    }
}

#[test]
fn embedded_c_loads_and_is_unsupported_by_name() {
    let text = r#"c_decl { \#include <a.h>
        } c_state "int a" "Global" c_track "&a" "4" "UnMatched"
        inline f() { c_code [p] { if (a) { do { return '}'; } while (0.5); } } }
        init { f(); f(); c_expr { a[0] } -> skip }"#;
    let words = ["c_decl", "c_state", "c_track", "c_code", "c_expr"];
    assert_eq!(
        said(text),
        words.map(|word| format!("{word} ← embedded C (`{word}`) is not supported"))
    );
    assert!(
        read(text).unwrap().diagnostics.iter().all(|said| said.severity == Severity::Unsupported)
    );
    assert_eq!(
        outline::sequence(&last_process(text).body),
        "{EmbeddedC}; {EmbeddedC}; EmbeddedC; 1"
    );
}

#[test]
fn text_that_may_not_mean_what_it_seems_to_gets_a_warning() {
    for (text, expected) in [
        ("init { x = 1\n- 2 }", "- ← this starts a new statement"),
        ("init { x-->y }", "--> ← as in Spin, this is only `->`"),
        ("int x = 4294967295", "4294967295 ← 4294967295 does not fit in 32 bits, and means -1"),
        ("ltl { [] x < 2 }", "x < 2 ← `[]` applies to all of this, which Spin misreads"),
        (
            "#define N 1\n#define N 1\n#define N 2",
            "N ← the macro `N` is defined again, differently",
        ),
        (
            "inline f(a, b) { a } init { f(1 + b, 2) }",
            "b ← Spin mistakes this `b` for the parameter",
        ),
        (
            "inline f(a) { c!a } mtype = { a } init { f(1) }",
            "a ← this is the `mtype` value, which hides the inline's parameter",
        ),
    ] {
        assert!(read(text).is_ok());
        assert_eq!(said(text), [expected]);
    }
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_beyond() {
    let shapes: [fn(usize) -> String; 10] = [
        |n| format!("init {{ {}1{} }}", "(".repeat(n), ")".repeat(n)),
        |n| format!("init {{ {}1{} }}", "a[".repeat(n), "]".repeat(n)),
        |n| format!("init {{ {}1{} }}", "if :: ".repeat(n), " fi".repeat(n)),
        |n| format!("init {{ {}1{} }}", "atomic {".repeat(n), "}".repeat(n)),
        |n| format!("init {{ {}1 }}", "- ".repeat(n)),
        |n| format!("init {{ {}1 }}", "1 + ".repeat(n)),
        |n| format!("init {{ ({0}1) + {0}1 }}", "1 + ".repeat(n / 2)),
        |n| format!("ltl {{ {}1 }}", "[] 1 + ".repeat(n / 2)),
        |n| format!("#if {}1{}\n#endif", "(".repeat(n), ")".repeat(n)),
        |n| {
            let inlines: String =
                (0..n).map(|i| format!("inline f{}() {{ f{i}() }}", i + 1)).collect();
            format!("inline f0() {{ 1 }} {inlines} init {{ f{n}() }}")
        },
    ];
    let limit = limits::NESTING as usize;
    let test = move || {
        for shape in shapes {
            assert!(read(&shape(limit - 5)).is_ok(), "{}", shape(2));
            for depth in [limit + 5, limit * 10] {
                let message = read(&shape(depth)).err().unwrap().remove(0).message;
                assert!(message.contains("limit of 2000 levels"), "{}: {message}", shape(2));
            }
        }
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_fault_deep_inside_is_found_without_reading_anything_twice() {
    for opening in
        ["(", "a[", "P[", "c?[eval(", "l: {", "if :: a unless ", "{ byte b = 1; ", "run P("]
    {
        let text = format!("proctype P() {{ skip }} init {{ {} @", opening.repeat(40));
        assert!(said(&text)[0].starts_with("@ ← expected"), "{opening}");
    }
}

#[test]
fn inlines_that_multiply_are_refused() {
    let inlines: String =
        (0..40).map(|i| format!("inline f{}(a) {{ f{i}(a+a) }}", i + 1)).collect();
    let text = format!("inline f0(a) {{ a }} {inlines} init {{ f40({}) }}", "x".repeat(100));
    assert!(said(&text)[0].ends_with("expand to more than the limit of 8000000 bytes"));
}

#[test]
fn damaged_text_is_read_or_refused_at_a_place_within_it() {
    let model = "#define N 2 \n #define F( a , ... ) a ## 1 # a __VA_ARGS__ \n #if N > 1 \n mtype : s = { A } \n #endif \n \
        typedef T { byte f [ N ] = { 1 , 'a' } } inline f ( a ) { return a . f [ 0 ] } \
        active proctype P ( chan c ) { l : do :: when { ( x < 1 && y ) } reset { x } c ? A ( _ , - 1 ) -> x = f ( t ) \n \
        :: else ; for ( i : 1 .. N ) { printf ( \"é\" , ( a -> P : v : 2 ) ) } od unless c_code { } } \
        ltl { [] ! P [ 0 ] @ l U c ?? [ eval ( 1 ) ] }";
    assert!(read(model).is_ok());
    let words: Vec<_> = model.split(' ').chain(["F(", "\\", "/*", "'"]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2_000 {
        let mut damaged: Vec<_> = model.split(' ').collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..damaged.len() - 1);
            let added = random.bool().then(|| words[random.usize(..words.len())]);
            damaged.splice(at..at + random.usize(..2), added);
        }
        let text = damaged.join(" ");
        for found in read(&text).map_or_else(|errors| errors, |parsed| parsed.diagnostics) {
            assert!(text.get(found.span.unwrap().range()).is_some(), "{text}");
        }
    }
}

#[test]
fn a_variable_of_an_inline_cannot_hide_one_that_is_passed_in() {
    let inlines = "inline f(a) { byte s, t; t = a; g(t); return t } inline g(b) { b++ }";
    let with = |call| said(&format!("{inlines} init {{ {call} }}"));
    for call in ["x = f(t)", "t = f(1)", "x[t] = f(1)"] {
        assert_eq!(with(call), ["t ← this hides the `t` that the call of the inline names"]);
    }
    assert_eq!(with("x.t = f(y.t); t++"), [""; 0]);
}
