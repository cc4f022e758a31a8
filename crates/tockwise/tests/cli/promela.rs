//! Promela on the command line: its files, its checks by name and its traces.

use serde_json::json;

use crate::Folder;

const READER: &str = r#"mtype = { ack, nak };
chan q = [2] of { mtype, byte };
clock x;

proctype Reader(byte limit) {
  mtype kind; byte n;
  when{x > 2} q?kind,n;
  printf("got %e\n", kind);
  assert(n <= limit)
}

init { q!nak,4; q!ack,3; run Reader(3) }
"#;

/// Starts `Late` only after more states than are scouted at load time.
const LATE: &str = "
short n; bool ran;
proctype Late() { ran = true; assert(false) }
active proctype P() { do :: n < 3000 -> n++ :: else -> break od; run Late() }
";

/// What one query on `model` writes below its verdict line.
fn trace(model: &str, query: &str) -> String {
    let ended = Folder::with("m.pml", model).run(&["check", "m.pml", "-q", query]);
    ended.stdout.split_once('\n').expect(&ended.stderr).1.to_owned()
}

#[track_caller]
fn shows(model: &str, query: &str, expected: &str) {
    let trace = trace(model, query);
    assert!(trace.contains(expected), "{trace}");
}

#[test]
fn each_extension_gets_the_standard_checks() {
    for file in ["m.pml", "m.prom", "m.promela", "m.prm", "m.pm", "M.SPIN"] {
        let ended = Folder::with(file, READER).check(file, &[]);
        assert_eq!(ended.each("query"), ["assertions", "end-states"]);
        ended.gave(1, &["violated", "satisfied"]);
    }
}

#[test]
fn a_query_file_beside_the_model_comes_first_and_can_name_checks() {
    let folder = Folder::with("m.pml", format!("{READER} ltl few {{ [] (len(q) < 2) }}"))
        .and("m.q", "end-states // at the braces\r\nltl:few\r\nE<> Reader.n == 4\r\nasertions");
    let ended = folder.check("m.pml", &[]);
    ended.gave(2, &["satisfied", "violated", "satisfied", "error"]);
    ended.complained(2, "m.q:4:1");
}

#[test]
fn a_bare_definition_is_one() {
    let folder =
        Folder::with("m.pml", "#ifndef ON\n#define ON 0\n#endif\ninit { assert(ON == 1) }");
    folder.check("m.pml", &["-q", "assertions"]).gave(1, &["violated"]);
    folder.check("m.pml", &["-q", "assertions", "-D", "ON"]).gave(0, &["satisfied"]);
}

#[test]
fn an_included_file_is_decoded_like_the_model_and_named_in_the_trace() {
    let header = "\u{feff}/* \u{e9} */\r\ninline fail() { assert(false) }";
    let utf16: Vec<u8> = header.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [header.as_bytes(), &utf16] {
        let folder = Folder::with("m.pml", "#include \"f.h\"\ninit { fail() }").and("f.h", bytes);
        let ended = folder.run(&["check", "./m.pml"]);
        assert!(ended.stdout.contains("  fails  init     f.h:2  assert(false)\n"), "{ended:#?}");
        folder.check("m.pml", &["--trace", "f.h"]).complained(2, "it is an input");
    }
}

#[test]
fn a_missing_include_is_an_error_at_its_line() {
    Folder::with("m.pml", "\n#include \"no.h\"\n").check("m.pml", &[]).complained(2, "m.pml:2:");
}

#[test]
fn a_search_that_outgrows_the_network_starts_again() {
    let folder = Folder::with("m.pml", format!("{LATE} never {{ do :: ran -> break :: else od }}"));
    let queries = ["E<> n == 1", "assertions", "never", "E<> ran", "end-states"];
    let arguments: Vec<_> = queries.iter().flat_map(|query| ["-q", query]).collect();
    let ended = folder.check("m.pml", &arguments);
    ended.gave(1, &["satisfied", "violated", "violated", "satisfied", "satisfied"]);
    assert_eq!(ended.each("query"), queries);
    assert_eq!(ended.results()[1]["trace"]["end"]["edges"][0]["process"], "Late");
    assert_eq!(ended.stderr, "");
}

#[test]
fn too_many_processes_leave_the_answer_unknown_with_a_trace() {
    let model = "proctype Q() { false } active proctype P() { do :: run Q() od }";
    let ended = Folder::with("m.pml", model).check("m.pml", &["-q", "assertions"]);
    ended.gave(3, &["unknown"]);
    assert_eq!(ended.results()[0]["trace"]["steps"].as_array().unwrap().len(), 254);
}

#[test]
fn a_trace_reads_as_source_lines() {
    let expected = r#"
   step  time  process  line  statement                 changes
  start     0  init at line 12
               q = [], _nr_pr = 1, x = 0
      1     0  init       12  q!nak,4                   q = [(nak, 4)]
      2     0  init       12  q!ack,3                   q = [(nak, 4), (ack, 3)]
      3     0  init       12  run Reader(3)             starts Reader with limit = 3
               wait 3
      4     3  Reader      7  when{x > 2} q?kind,n      kind = nak, n = 4, q = [(ack, 3)]
      5     3  Reader      8  printf("got %e\n", kind)
                              | got nak
  fails     3  Reader      9  assert(n <= limit)
    end     3  init at line 12 (end)
               Reader at line 9: limit = 3, kind = nak, n = 4
               q = [(ack, 3)], _nr_pr = 2, x = 3

  error: the assertion does not hold
   --> m.pml:9:3
    |
  9 |   assert(n <= limit)
    |   ^^^^^^^^^^^^^^^^^^

"#;
    assert_eq!(trace(READER, "assertions"), expected);
}

#[test]
fn a_verdict_without_its_trace_still_names_the_assertion() {
    let ended = Folder::with("m.pml", READER).run(&["check", "m.pml", "--show-traces", "none"]);
    assert!(ended.stdout.starts_with("violated    assertions: an assertion fails"), "{ended:#?}");
    assert!(ended.stdout.contains("the assertion does not hold (m.pml:9:3)\n"), "{ended:#?}");
}

#[test]
fn json_has_statements_and_output() {
    let results = Folder::with("m.pml", READER).check("m.pml", &[]).results();
    let step = &results[0]["trace"]["steps"][4];
    assert_eq!(step["output"], "got nak\n");
    let source = json!({"file": "m.pml", "line": 8, "column": 3});
    let statement = json!({"text": r#"printf("got %e\n", kind)"#, "source": source});
    assert_eq!(step["edges"][0]["statement"], statement);
}

#[test]
fn printed_text_cannot_command_the_terminal() {
    shows(r#"init { printf("%c[2J\nb", 27); assert(false) }"#, "assertions", "| \\u{1b}[2J\n");
}

#[test]
fn a_rendezvous_shows_both_partners_and_a_deadlock_who_waits_for_what() {
    let model = "chan c = [0] of { byte };
        active proctype A() { c!1;
            c!2 }
        active proctype B() { byte n; c?n;
            c?3 }";
    let rendezvous = "
      1  A           2  c!1
         B           4  c?n        n = 1
";
    let deadlock = "
  deadlock: no process can move
    A  3  c!2  the message does not match
    B  5  c?3  the message does not match
";
    shows(model, "end-states", rendezvous);
    shows(model, "end-states", deadlock);
}

#[test]
fn a_loop_without_clocks_is_marked_and_is_not_zeno() {
    let trace = trace("bool b; active proctype P() { do :: b = !b od }", "non-progress");
    assert!(trace.starts_with("\n   step  process  line  statement  changes\n"), "{trace}");
    let (_, round) = trace.split_once("   loop  the loop starts here\n").expect(&trace);
    let numbers: Vec<_> = round.lines().filter_map(|row| row.split_whitespace().next()).collect();
    let ending = format!("\n  loop: steps {} to {} repeat for ever\n\n", numbers[0], numbers[1]);
    assert!(numbers[2] == "end" && trace.ends_with(&ending), "{trace}");
}
