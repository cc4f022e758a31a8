//! Unless a test says otherwise, what it expects is what `gcc -std=gnu99 -E` prints.

use super::*;

/// The tokens of the first of `files`, with `⏎` where a line breaks, or the error with its place.
fn run(files: &[(&str, &str)], definitions: &[(&str, &str)]) -> String {
    let mut sources = Sources::default();
    let main = sources.add(files[0].0, files[0].1);
    let read = |path: &Path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| (*text).to_owned()).ok_or_else(|| io::Error::other("no such file"))
    };
    let definitions: Vec<_> = definitions
        .iter()
        .map(|&(name, value)| Definition { name: name.to_owned(), value: value.to_owned() })
        .collect();
    let text = Excerpt::whole(&sources, main);
    match Preprocessor::for_model(&mut sources, &read).run(&text, &definitions) {
        Ok(tokens) => {
            let show = |token: &Token| {
                [if token.starts_line() { " ⏎ " } else { " " }, &token.text].concat()
            };
            tokens.iter().map(show).collect::<String>().trim_start_matches([' ', '⏎']).to_owned()
        }
        Err(errors) => {
            let Diagnostic { span, message, help, .. } = &errors[0];
            let place = |span: Span| {
                format!("{}:{}: ", sources.file(span.file).name, sources.position(span).line)
            };
            let help = help.as_ref().map(|help| format!("; {help}"));
            [span.map(place), Some(message.clone()), help].into_iter().flatten().collect()
        }
    }
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(run(&[("m", text)], &[]), expected);
}

#[test]
fn a_replacement_is_scanned_again_with_what_follows_it() {
    check("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g");
    check("#define f(x) x(\n#define g(y) y+1\nf(g)2) z", "2 + 1 z");
    check("#define f(a) a\nf + f\n(1)", "f + 1");
    check("#define f (a) a\nf(1)", "( a ) a ( 1 )");
}

#[test]
fn a_macro_is_not_expanded_within_itself() {
    check("#define A B\n#define B A\nA B", "A B");
    check("#define z z[0]\n#define f(a) f(a)\nf(f(z))", "f ( f ( z [ 0 ] ) )");
    check("#define f(x) x\n#define g f(g\ng)", "g");
}

#[test]
fn arguments_are_expanded_first_unless_pasted_or_quoted() {
    let macros =
        "#define N 4\n#define S(x) #x\n#define X(x) S(x)\n#define C(a,b) a##b\n#define pN 7\n";
    check(&format!("{macros}S(N) X(N) C(p,N) C(-,>)"), r#""N" "4" 7 ->"#);
    check(&format!(r#"{macros}S( a  +"\n" ) S()"#), r#""a +\"\\n\"" """#);
    check(
        "#define t(x,y,z) x##y##z\nt(1,2,3) t(,4,5) t(6,,7) t(8,,) t(,,) t(,,9)",
        "123 45 67 8 9",
    );
}

#[test]
fn a_variadic_macro_takes_the_remaining_arguments() {
    let log = "#define L(f, ...) p(f, ## __VA_ARGS__)\n";
    check(&format!("{log}L(1) L(1,) L(1,2,3)"), "p ( 1 ) p ( 1 , ) p ( 1 , 2 , 3 )");
    check("#define L(all...) p(0, ## all) #all\nL() L(1,2)", r#"p ( 0 ) "" p ( 0 , 1 , 2 ) "1,2""#);
}

#[test]
fn lines_break_where_they_do_for_spin() {
    check("#define F(a,b) a \\\n b\nF(p\nq,\nr) s", "p q r ⏎ s");
    check("t /*\n*/ u \\\n v\\\n+w // c \\\n d\nx", "t ⏎ u ⏎ v + w ⏎ x");
    check("#define E\na\nE b E\nE\nc", "a ⏎ b ⏎ c");
    check("#def\\\nine A\\ \r\nB 1 /*\n*/ + 2\nAB", "1 + 2");
}

#[test]
fn conditions_are_c_expressions() {
    let true_ones = [
        "1 + 2 * 3 == 7 && -7 / 2 == -3 && -7 % 2 == -1",
        "010 == 8 && 0x1F == 31 && 'a' == 97 && 1L << 40 > 5",
        "-1 > 0u && -1 < 0 && -1 >> 1 == -1 && ~0 == -1",
        "(1 ? 2 : 1 / 0) == 2 && !(0 && 1 / 0) && (1 || 1 % 0)",
        "!true && !unknown && !!2 == 1",
        "defined N && defined(N) && !defined M && HAS_N && N > 2",
    ];
    for condition in true_ones {
        let macros = "#define N 3\n#define HAS_N defined(N)";
        check(&format!("{macros}\n#if !({condition})\nno\n#elif {condition}\nyes\n#endif"), "yes");
    }
}

#[test]
fn a_skipped_group_may_hold_anything() {
    check("#if 0\ndon't “é”\n#bad\n#if (\n#else\nx\n#endif\n#elif 1\ny\n#elif 1/0\n#endif", "y");
    check("#define A\n#undef A\n#ifdef A\nx\n#else\ny // it's\n#endif", "y");
    check("#define f(a) a\nf(\n#ifndef f\n1\n#else\n2\n#endif\n)", "2");
    check("#line 9\n#pragma x\n#\n# 3 \"f\"\na", "a");
}

#[test]
fn unlike_in_gcc_a_macro_may_follow_the_dots_of_a_range() {
    check("#define N 3\n1..N", "1 .. 3");
}

#[test]
fn an_include_is_found_beside_the_file_that_names_it() {
    let files = [
        ("d/m", "#define H \"lib/a\"\n#include H\n#include \"./lib/a\"\nN __LINE__ __FILE__"),
        ("d/lib/a", "#pragma once\n#include \"b\"\na"),
        ("d/lib/b", "#ifndef N\n#define N 2\n#include \"b\"\n#endif"),
    ];
    assert_eq!(run(&files, &[]), "a ⏎ 2 4 \"d/m\"");
}

#[test]
fn a_missing_or_cyclic_include_is_named() {
    check("\n#include \"a\"", "m:2: cannot include `a`: no such file");
    let long = format!("#include \"a\"\n/*{}*/", " ".repeat(100_000));
    for text in ["#include \"a\"", &long] {
        assert_eq!(run(&[("m", "#include \"a\""), ("a", text)], &[]), "a:1: `a` includes itself");
    }
    assert_eq!(
        run(&[("m", "#include \"a\"\n#endif"), ("a", "#if 1")], &[]),
        "a:1: this has no `#endif`"
    );
}

#[test]
fn a_definition_from_the_command_line_wins() {
    let with = |text, name, value| run(&[("m", text)], &[(name, value)]);
    assert_eq!(with("#define N 2\nN\n#undef N\n#define N 3\nN", "N", "7/2"), "7 / 2 ⏎ 7 / 2");
    assert_eq!(with("#ifdef BUG\nx\n#endif", "BUG", "1"), "x");
    assert_eq!(with("F(2)", "F(a)", "a+a"), "2 + 2");
    assert_eq!(with("N", "N", "(4)"), "( 4 )");
    assert_eq!(
        with("#define SIZE 2 // SIZ", "SIZ", "3"),
        "-D SIZ=3: the model never mentions `SIZ`; did you mean `SIZE`?"
    );
    assert_eq!(with("P", "P.n", "3"), "-D P.n=3: this is not the name of a macro");
    assert_eq!(
        with("#define F(a) a", "F", "3"),
        "m:1: `F` has parameters, so `-D F` cannot set it"
    );
}

#[test]
fn a_faulty_directive_is_reported_on_its_line() {
    for (text, expected) in [
        ("#error N can't be 0", "#error N can't be 0"),
        ("#defin N", "there is no directive `defin`; did you mean `define`?"),
        ("#define 3", "expected the name of a macro"),
        ("#define f(a,a)", "`a` names two parameters"),
        ("#define f(a) #b", "a parameter must follow `#`"),
        ("#define f ## a", "`##` needs a token on each side"),
        ("#else", "this `#else` has no `#if`"),
        ("#if 1 +", "expected a number in this condition, found the end of the line"),
        ("#if 1 / 0", "this condition divides by zero"),
        ("#include <a>", "expected a file name in double quotes"),
        ("g(1)", "the macro `g` takes 2 arguments, not 1"),
        ("g(1,\n2", "the arguments of the macro `g` are never closed"),
        ("g(+,a)", "`##` cannot make one token of `+` and `a`"),
        ("/* a\n", "this comment is never closed"),
    ] {
        check(&format!("#define g(a,b) a##b\n{text}"), &format!("m:2: {expected}"));
    }
}

#[test]
fn expansion_is_bounded() {
    let limit = "m:3: macros, inlines and includes expand to more than the limit of 8000000 bytes";
    for body in ["x x", "C(x,x)"] {
        let nested = format!("{}{}{}", "D(".repeat(40), "a".repeat(100), ")".repeat(40));
        check(&format!("#define C(a,b) a##b\n#define D(x) {body}\n{nested}"), limit);
    }
}
