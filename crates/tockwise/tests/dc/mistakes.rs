//! Each mistake in a `.dc` file is named at its place.

use tockwise::{Error, Format, Model};

const HEAD: &str = "observable a, b : bool; observable M : {On, Off}; parameter p;\n";

/// Asserts that the first diagnostic on `body` says `what`, and points at the text `place`.
#[track_caller]
fn says(body: &str, what: &str, place: &str) {
    let text = format!("{HEAD}{body}");
    let diagnostics = match Model::parse("model.dc", &text, Format::DurationCalculus, &[]) {
        Ok(model) => model.diagnostics().to_vec(),
        Err(Error::Invalid { diagnostics, .. }) => diagnostics,
        Err(other) => panic!("{other}"),
    };
    let first = diagnostics.first().unwrap_or_else(|| panic!("nothing is wrong with {body}"));
    assert!(first.message.contains(what), "{body}: {}", first.message);
    let span = first.span.expect("it has a place");
    assert!(
        text[span.start as usize..].starts_with(place),
        "{body}: {}",
        &text[span.start as usize..]
    );
}

#[test]
fn a_formula_outside_the_fragment_is_refused() {
    says("formula F { not <>([a] && len == 2) }", "not `==`", "len == 2");
    says("formula F { not <>([a] && len > 1 && len < 2) }", "at most one bound", "len < 2");
    says("formula F { [a]; [b] -2-> [a] }", "needs the form", "[a]; [b]");
    says("formula F { <>([a]) }", "expected", "<>");
}

#[test]
fn a_bound_is_linear_in_the_parameters() {
    says("formula F { [a] -p*p-> [b] }", "not linear", "p*p");
    says("formula F { not <>([a] && len > b) }", "only parameters and numbers", "b)");
    says("formula F { not <>([p > 1]) }", "can only bound a length", "p > 1");
    says("formula F { not <>([a] && len > 1/0) }", "divides by zero", "1/0");
}

#[test]
fn names_are_declared_once_and_used_unambiguously() {
    says("formula F { initially [c] }", "`c` is not declared", "c]");
    says("observable p : bool;", "declared twice", "p : bool");
    says("observable N : {On, Idle}; formula F { initially [On] }", "both `M` and `N`", "On]");
    says("formula F { initially [M == Idle] }", "not a value of `M`", "Idle");
    says("automaton A { phase s initial : a; s -> t; }", "no phase `t`", "t;");
}

#[test]
fn assumptions_that_no_values_meet_are_an_error() {
    says("assume p > 2; assume p < 1;", "no values", "p < 1");
    says("assume p < 0;", "no values", "p < 0");
}

#[test]
fn what_can_never_happen_gets_a_warning() {
    says("automaton A { phase s : a; }", "no phase is `initial`", "A {");
    says("automaton A { phase s initial : a; phase t : b; }", "no edges lead", "t : b");
    says("automaton A { phase s initial for [3, 2] : a; }", "no stay has a length", "[3, 2]");
    says("formula F { not <>([a && !a]) }", "always holds", "[a && !a]");
}

#[test]
fn an_empty_file_is_no_consistent_model() {
    let error = Model::parse("model.dc", "// lost\n", Format::DurationCalculus, &[]).unwrap_err();
    assert!(error.to_string().contains("no observable, formula or automaton"), "{error}");
}
