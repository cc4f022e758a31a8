//! Bad studies: each mistake is named, at its place.

use super::{STUDY, lamp};

/// Replaces `old` by `new` in the study. The error has `message`, and stands where `new` has a `^`.
#[track_caller]
fn refused(old: &str, new: &str, message: &str) {
    let marked = STUDY.replacen(old, new, 1);
    let before = &marked[..marked.find('^').unwrap()];
    let (line, column) =
        (before.split('\n').count(), before.len() - before.rfind('\n').map_or(0, |it| it + 1) + 1);
    let ended = lamp().edited("study.toml", old, &new.replace('^', "")).crosscheck(&[]);
    ended.complained(2, message);
    ended.complained(2, &format!("study.toml:{line}:{column}\n"));
    assert_eq!(ended.stdout, "");
}

#[test]
fn the_file_is_toml_of_a_known_version() {
    refused("title = ", "title ^", "this is not TOML");
    refused("version = 1", "^", "begin the file with `version = 1`");
    refused("version = 1", "version = ^2\nnovelty = 1", "this is version 2");
}

#[test]
fn an_unknown_key_is_an_error_in_every_table() {
    refused("title", "^titel", "did you mean `title`?");
    refused("without", "^wihtout", "did you mean `without`?");
    refused("expect = \"on", "^expected = \"on", "did you mean `expect`?");
    refused("expect = \"al", "^allowed = \"al", "expected `word`, `expect`");
    refused("[constants]", "sampling.^sead = 1\n[constants]", "did you mean `seed`?");
    refused("[constants]", "grid.^when = 1\n[constants]", "there is no key `when`");
}

#[test]
fn a_value_has_its_type_and_range() {
    refused("[2, 5]", "[2, ^\"5\"]", "expected an integer, found a string");
    refused("[2, 5]", "^[]", "this list is empty");
    refused("[2, 5]", "^3000000000", "out of range");
    refused("[\"Off\", \"On\"]", "^\"real\"", "expected the values of an observable");
    refused("[\"Off\", \"On\"]", "^\"int[3,1]\"", "this range is empty");
    refused("\"allowed\"", "^\"alowed\"", "did you mean `allowed`?");
}

#[test]
fn names_are_legal_and_distinct() {
    refused("\"On\"]", "^\"Off\"]", "`Off` is declared twice");
    refused("\"On\"]", "^\"patience\"]", "`patience` is declared twice");
    refused("\"On\"]", "^\"not on\"]", "cannot be a name");
    refused("Lamp = [", "^for = [", "cannot be a name");
    refused("\"ON_FOR\" }\nwithout = [\"patience\"]", "^\"patience\" }", "two constants");
}

#[test]
fn a_model_has_a_file_and_all_it_needs() {
    refused("[models.phases]\nfile = \"lamp.dc\"", "[models.^phases]", "`phases` has no `file`");
    refused("\"lamp.dc\"", "^\"lump.dc\"", "cannot read `lump.dc`");
    refused(
        "\"lamp.dc\"",
        "^\"lamp.dc\"\nwithout = ['patience']",
        "`patience` of `phases` has no value",
    );
    let constant = "[constants]\nnovel = 1";
    lamp().edited("study.toml", "[constants]", constant).crosscheck(&[]).complained(2, "`without`");
    refused("[\"patience\"]", "[^\"patient\"]", "did you mean `patience`?");
    let alone = lamp().edited("study.toml", "[models.phases]\nfile = \"lamp.dc\"", "");
    alone.crosscheck(&[]).complained(2, "at least two models");
}

#[test]
fn an_observable_is_resolved_in_each_model() {
    refused("Lamp.on\"", "Lamp.on +^\"", "expected");
    refused("\"Lamp.on\"", "\"^Lamp.onn\"", "in the model `automata` at on_for = 2, patience = 3");
    refused("\"Lamp.on\"", "\"^Lamp.x > 1\"", "cannot depend on clocks");
    refused("observe.Lamp = { Off = \"Lamp.off\",", "observe.^Lamp = {", "`Off` has no predicate");
    refused("{ Off =", "{ ^Of =", "did you mean `Off`?");
    refused("observe.Lamp", "observe.^Lump", "there is no observable `Lump`");
    refused("\"lamp.dc\"", "\"lamp.dc\"\nobserve.Lamp = '^Light'", "`Light` is not declared");
}

#[test]
fn a_property_speaks_of_observables_and_constants() {
    refused("[On]", "[^Lit]", "`Lit` is not declared");
    refused("[On]", "[Lamp == ^Onn]", "is not a value of `Lamp`");
    refused("len > patience", "len > ^patience / 2", "a bound is a whole number, but this is 3/2");
    refused("on_for <= patience", "on_for <= ^patient", "did you mean `patience`?");
    refused("for_all = [", "models = [^'uppaal']\nfor_all = [", "there is no model `uppaal`");
    refused("for_all = [\"on_for\", \"patience\"]", "^assume = 'on_for > 1'", "needs `for_all`");
    refused(
        "\"dc { not <>([On] && len > patience) }\"",
        "'^E<> On'\nmodels = ['automata']",
        "needs a `.dc` model",
    );
    refused("[constants]", "grid.where = '^on_for > 9'\n[constants]", "no point of the grid");
}

#[test]
fn a_word_gives_values_for_positive_lengths() {
    refused("Lamp=On", "Lamp=^Om", "did you mean `On`?");
    refused("Lamp=On for on_for", "^Lamp=On", "expected values and a length");
    refused("Lamp=On", "Lamp=On ^Lamp=Off", "`Lamp` has two values");
    refused("for on_for", "for ^on_for - 2", "a length is positive, but this is 0");
    let word = "\"Lamp=Off for 1; Lamp=On for on_for; Lamp=Off for 1/2\"";
    refused(word, "\"\"\"Lamp=Off for 1; \\\n    ^Lump=On for 1\"\"\"", "no observable `Lump`");
}

#[test]
fn the_command_line_names_what_the_study_has() {
    let complains = |arguments: &[&str], about| lamp().crosscheck(arguments).complained(2, about);
    complains(&["-D", "onfor=1"], "did you mean `on_for`?");
    complains(&["-D", "on_for=1/2"], "takes a 32-bit integer");
    complains(&["--model", "phase=lamp.dc"], "did you mean `phases`?");
    complains(&["--model", "lamp.dc"], "expected NAME=FILE");
    complains(&["--word", "Lamp=Off"], "word 1:1:1");
    complains(&["--word", ""], "expected values and a length");
}

#[test]
fn a_mistake_in_a_model_is_shown_there_and_json_still_comes() {
    let folder = lamp().edited("lamp.xta", "init off", "init of");
    folder.crosscheck(&[]).complained(2, "lamp.xta:5:10");
    assert_eq!(folder.report(2, &[])["status"], "error");
    let folder = lamp().and("lamp.imi", "");
    assert_eq!(folder.report(3, &["--model", "automata=lamp.imi"])["status"], "unknown");
}
