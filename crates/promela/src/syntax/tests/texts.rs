//! The places and the wording that trees keep for traces.

use super::*;
use crate::ast::{Statement, StatementKind};

/// For each simple statement, its text and the source that its span covers.
fn texts(source: &str) -> Vec<[String; 2]> {
    fn collect(statements: &[Statement], source: &str, found: &mut Vec<[String; 2]>) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Block(inner) => collect(inner, source, found),
                _ => {
                    found.push([statement.text.clone(), source[statement.span.range()].to_owned()])
                }
            }
        }
    }
    let mut found = Vec::new();
    collect(&last_process(source).body, source, &mut found);
    found
}

#[test]
fn a_statement_reads_as_written_on_one_line() {
    assert_eq!(
        texts("#define N 4\n#define M(a) (a%N)\ninit { l: when{x<N} y  = /* c */\n M(y + 1) }"),
        [["when{x<N} y = M(y + 1)", "when{x<N} y  = /* c */\n M(y + 1)"]]
    );
    assert_eq!(texts("init { d_step { a++\n b++ } }")[0][0], "d_step { a++; b++ }");
}

#[test]
fn statements_that_share_a_macro_read_as_expanded_at_its_use() {
    let source = "#define TWICE(v) v++; v = v * 2\ninit { TWICE(x) }";
    assert_eq!(texts(source), [["x++", "TWICE(x)"], ["x = x * 2", "TWICE(x)"]]);
}

#[test]
fn the_body_of_an_inline_keeps_its_place_and_shows_its_arguments() {
    let source = "#define N 4\n#define UP(v) v+1\ninline f(a, b) { a = b % N; a = UP(a) }\ninit { f(x[0], N) }";
    assert_eq!(texts(source), [["x[0] = N % N", "a = b % N"], ["x[0] = x[0]+1", "a = UP(a)"]]);
}

#[test]
fn each_constraint_and_each_variable_has_its_own_text() {
    let body =
        last_process("#define K 2\ninit { byte a, b[K] = 1; when{x<K && y >= 1, z==0} skip }").body;
    let StatementKind::Declaration(declaration) = &body[0].kind else { panic!("{body:?}") };
    assert_eq!(declaration.variables[1].text, "byte b[K] = 1");
    let texts: Vec<_> = body[1].time.when.iter().map(|constraint| &constraint.text).collect();
    assert_eq!(texts, ["x<K", "y >= 1", "z==0"]);
}

#[test]
fn the_way_a_file_is_saved_makes_no_difference() {
    let clean = "#define N \\\n 2\n// note\ninit {\n x = N // it's\n y++\n}\n";
    let wording =
        |source: &str| texts(source).into_iter().map(|[text, _]| text).collect::<Vec<_>>();
    for saved in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \n"),
        clean.replace(' ', "\t"),
        clean.replace(" x", "\u{a0}x"),
        clean.replace("note", "påminnelse “…”"),
        format!("\u{feff}{}", clean.trim_end()),
    ] {
        assert_eq!(wording(&saved), ["x = N", "y++"], "{saved:?}");
    }
}
