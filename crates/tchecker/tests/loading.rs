//! What loads, and what is said about text that does not.

use tockwise_ir::{Diagnostic, Sources};
use tockwise_query::{Definition, Model};

/// Nine lines, so that what a test adds starts on line 10.
const PRELUDE: &str = "system:s
event:tick
int:1:0:9:0:count
int:3:0:9:0:a
clock:1:x
clock:1:y
process:P
location:P:idle{initial:}
location:P:busy
";

fn load(text: &str) -> (Sources, Result<Model, Vec<Diagnostic>>) {
    let mut sources = Sources::default();
    let file = sources.add("m.tck", text);
    let model = tockwise_tchecker::load(&sources, file, &[]);
    (sources, model)
}

/// Each error or warning as `line:column message (help)`.
fn messages(text: &str) -> Vec<String> {
    let (sources, model) = load(text);
    let diagnostics = model.map_or_else(|errors| errors, |model| model.diagnostics);
    let lines = diagnostics.into_iter().map(|diagnostic| {
        let position = diagnostic.span.map(|span| sources.position(span));
        let place = position.map(|at| format!("{}:{} ", at.line, at.column));
        let help = diagnostic.help.map(|help| format!(" ({help})"));
        place.unwrap_or_default() + &diagnostic.message + &help.unwrap_or_default()
    });
    lines.collect()
}

#[track_caller]
fn check(added: &str, expected: &[&str]) {
    assert_eq!(messages(&format!("{PRELUDE}{added}")), expected);
}

fn edge(attributes: &str) -> String {
    format!("{PRELUDE}edge:P:idle:busy:tick{{\n{attributes}}}")
}

/// The attributes stand on line 11.
#[track_caller]
fn check_edge(attributes: &str, expected: &str) {
    assert_eq!(messages(&edge(attributes)), [expected]);
}

#[test]
fn spacing_comments_and_line_ends_do_not_matter() {
    let text = "# é\n\n system : s # c\n\tevent:e\nprocess:P{}\nprocess:Q\nlocation : P : l { initial : \n : labels : a , b\n}\nlocation:Q:l{initial:}\nsync : P @ e : Q @ e ? # end";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let model = load(&text).1.unwrap();
        assert_eq!(model.network.interactions[0].participants.len(), 2);
        assert_eq!(model.diagnostics, []);
    }
}

#[test]
fn several_errors_are_reported_each_with_a_suggestion() {
    check(
        "edge:P:idel:busy:tick\nlocaton:P:l\nedge:P:idle:l:tick\nedge:P:idle:busy:tick{provided: cuont>1 : do: X=0}\nsync:P@tock",
        &[
            "10:8 there is no location `idel` (did you mean `idle`?)",
            "11:1 expected a declaration, found `locaton` (did you mean `location`?)",
            "13:33 there is no variable or clock `cuont` (did you mean `count`?)",
            "13:47 there is no variable or clock `X` (did you mean `x`?)",
            "14:8 there is no event `tock` (did you mean `tick`?)",
        ],
    );
}

#[test]
fn a_malformed_declaration_is_shown_its_form() {
    check("clock:z", &["10:7 expected a number, found `z` (the form is `clock:SIZE:NAME`)"]);
    check("int:1:0:9\n", &["10:10 expected `:` (the form is `int:SIZE:MIN:MAX:INITIAL:NAME`)"]);
    check(
        "event:a b",
        &["10:9 expected the end of the line, found `b` (the form is `event:NAME`)"],
    );
    check("location:P:l{urgent:\nlocation:P:m{}", &["10:13 this `{` is not closed"]);
}

#[test]
fn the_system_is_declared_once_and_first() {
    let message = "a model has one `system:NAME` declaration, before all others";
    check("system:t", &[&format!("10:1 {message}")]);
    assert_eq!(messages(&PRELUDE.replace("system:s\n", "")), [format!("1:1 {message}")]);
    assert_eq!(messages(""), ["the model declares no process"]);
}

#[test]
fn declarations_must_make_sense() {
    check("clock:1:count", &["10:9 the variable `count` is declared already"]);
    check("location:P:busy", &["10:12 the location `busy` is declared already"]);
    check("clock:0:z", &["10:7 a size must be at least 1"]);
    check("int:2000000000:0:1:0:z", &["10:5 a model may have at most 1048576 integers"]);
    check("int:1:0:3000000000:0:z", &["10:9 this number does not fit in 32 bits"]);
    check("int:1:2:1:1:z", &["10:9 the range [2, 1] of `z` is empty"]);
    check("int:1:0:1:2:z", &["10:11 the initial value 2 is outside the range [0, 1] of `z`"]);
    check("sync:P@tick:P@tick", &["10:13 `P` takes part in this sync twice"]);
    check(
        "process:Q",
        &[
            "10:9 the process `Q` has no initial location (add `{initial:}` to one of its locations)",
        ],
    );
}

#[test]
fn syntax_errors_in_attributes_say_what_was_expected() {
    check_edge("provided: x < ", "11:14 expected an expression");
    check_edge(
        "provided: count || 1",
        "11:17 expected an operator or the end of the attribute, found `|`",
    );
    check_edge("provided: (count", "11:17 expected `)` or an operator");
    check_edge("do: count == 1", "11:11 expected `=`, found `=`");
    check_edge("do: if count then nop", "11:22 expected `;`, `else` or `end`");
    check_edge("do: 3", "11:5 expected a statement, found `3`");
    check_edge(
        "provided: 3 > count > 1",
        "11:21 only two comparisons, each `<` or `<=`, can be chained",
    );
}

#[test]
fn clocks_are_refused_where_they_have_no_meaning() {
    let misplaced = "a clock can be compared only in a conjunct of a guard or an invariant";
    check_edge("do: if x > 1 then nop end", &format!("11:8 {misplaced}"));
    check_edge("provided: !(x > 1 && y > 1)", &format!("11:13 {misplaced}"));
    check_edge("do: count = x", "11:13 expected an integer, found a clock");
    check_edge("do: x = x - y", "11:9 a clock can be set only to `n`, `y` or `y + n`");
    check_edge(
        "provided: x",
        "11:11 a clock is not a condition until it is compared with something",
    );
    check_edge(
        "provided: x + 1 < 3",
        "11:11 a clock constraint has the form `x < n`, `x - y < n` or `x < y`",
    );
    for guard in ["x != 1", "!(x == 1)"] {
        check_edge(
            &format!("provided: {guard}"),
            "11:11 a clock cannot be required to differ from a value (use one edge for `<` and one for `>`)",
        );
    }
}

#[test]
fn locals_have_constant_sizes_fresh_names_and_the_scope_of_their_block() {
    check_edge("do: local count", "11:11 the variable `count` is declared already");
    check_edge("do: local k[count]", "11:12 the size of an array must be a constant");
    check_edge("do: if 1 then local k end; count = k", "11:36 there is no variable or clock `k`");
    check_edge("do: a = 1", "11:5 the array `a` needs an index");
}

#[test]
fn what_has_no_effect_or_a_surprising_one_is_a_warning() {
    let text = "location:P:l{urgnet: : committed: no : labels: count}\nlocation:P:m{urgnet:}\nsync:P@tick?\nedge:P:l:m:tick{provided: x>1}";
    assert!(load(&format!("{PRELUDE}{text}")).1.is_ok());
    check(
        text,
        &[
            "10:14 the location attribute `urgnet` is unknown, and is ignored (did you mean `urgent`?)",
            "10:35 `committed` takes no value, and applies whatever this says",
            "10:48 the label `count` hides the variable of that name from queries",
            "13:27 a weak participant must join while it has this edge, so a false guard blocks the whole sync (add an edge with the same event for when the guard is false)",
        ],
    );
}

#[test]
fn there_is_nothing_to_define() {
    let mut sources = Sources::default();
    let file = sources.add("m.tck", PRELUDE);
    let definition = Definition { name: "N".into(), value: "1".into() };
    let errors = tockwise_tchecker::load(&sources, file, &[definition]).unwrap_err();
    assert_eq!(errors[0].message, "cannot define `N`: a TChecker model has no constants");
}

#[test]
fn deep_text_loads_up_to_a_limit_and_is_refused_beyond() {
    let shapes = [
        ("provided: ", "(", "count", ")", 100),
        ("provided: ", "a[", "0", "]", 100),
        ("provided: ", "(if count then 1 else ", "0", ")", 100),
        ("provided: ", "(0 < ", "count", " < 2)", 4),
        ("provided: ", "-", "count", "", 400),
        ("provided: ", "!", "count", "", 400),
        ("provided: ", "count + ", "1", "", 400),
        ("do: ", "if 1then ", "count=1", "end ", 100),
        ("do: ", "while count do ", "nop", " end", 100),
    ];
    for (key, open, middle, close, allowed) in shapes {
        let nested =
            |n| messages(&edge(&[key, &open.repeat(n), middle, &close.repeat(n)].concat()));
        assert_eq!(nested(allowed), [""; 0], "{open}");
        for depth in [allowed * 10, 5000] {
            assert!(nested(depth)[0].contains("nested"), "{open}");
        }
    }
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    for line in ["?\n", "edge:P:no:no:tick\n"] {
        assert_eq!(messages(&(PRELUDE.to_owned() + &line.repeat(1000))).len(), 50);
    }
}

#[test]
fn damaged_text_loads_or_has_an_error_within_the_file() {
    let whole = edge(
        "provided: 1 <= x - y < (if !count then a[1] else -2) : do: local k[2]; while k[0] < 2 do k[0] = k[0] + 1 end; x = 1 + y",
    ) + "\nsync:P@tick?";
    let pieces = [
        "", ":", "{", "}", "#", "\n", "\r", "é", "\u{a0}", "(", "]", "-", "0", " ", "x", "end", "@",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut text = whole.clone();
        for _ in 0..random.usize(1..4) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..4));
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        if let Err(errors) = load(&text).1 {
            assert!(!errors.is_empty(), "{text}");
            let mut spans = errors.iter().filter_map(|error| error.span);
            assert!(spans.all(|span| text.get(span.range()).is_some()), "{text}");
        }
    }
}
