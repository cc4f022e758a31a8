//! The real binary: its arguments, its output and its exit status.

#[path = "cli/convert.rs"]
mod convert;
#[path = "cli/crosscheck/mod.rs"]
mod crosscheck;
#[path = "cli/dc.rs"]
mod dc;
#[path = "cli/promela.rs"]
mod promela;
#[cfg(unix)]
#[path = "cli/tutorial.rs"]
mod tutorial;

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Counts to `TOP`, one step in each unit of time, and then is stuck.
const COUNTER: &str = "\
const int TOP = 3;
int[0, TOP] count;
process P() {
    clock x;
    state run { x <= 1 };
    init run;
    trans run -> run { guard x == 1 && count < TOP; assign count++, x = 0; };
}
system P;
";

/// Has far more states than any test waits for.
const ENDLESS: &str = "\
int[0, 30000] a, b, c;
process P() {
    state s;
    init s;
    trans
        s -> s { assign a = (a + 1) % 30000; },
        s -> s { assign b = (b + 1) % 30000; },
        s -> s { assign c = (c + 1) % 30000; };
}
system P;
";
const NEAR_AND_FAR: [&str; 4] = ["-q", "E<> a == 1", "-q", "A[] a + b + c < 89000"];

const SMC_QUERY: &str = "Pr[<=10](<> count == 1)";

fn xml_with_query(query: &str) -> String {
    format!(
        r#"<nta><template><name>P</name><location id="a"><name>here</name></location><init ref="a"/>
        </template><system>system P;</system>
        <queries><query><formula>{query}</formula></query></queries></nta>"#
    )
}

/// A directory of files to run the binary in.
struct Folder(TempDir);

impl Folder {
    fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self(TempDir::new().unwrap()).and(name, content)
    }

    fn and(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tockwise"));
        command.args(arguments).current_dir(self.0.path());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    fn run(&self, arguments: &[&str]) -> Ended {
        self.command(arguments).output().unwrap().into()
    }

    fn check(&self, model: &str, arguments: &[&str]) -> Ended {
        self.run(&[&["check", model, "--json"], arguments].concat())
    }
}

fn counter() -> Folder {
    Folder::with("m.xta", COUNTER)
}

#[derive(Debug)]
struct Ended {
    status: i32,
    stdout: String,
    stderr: String,
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().expect("no signal ends it"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ended {
    fn results(&self) -> Vec<Value> {
        let document: Value = serde_json::from_str(&self.stdout).expect(&self.stderr);
        assert_eq!(document["version"], 1);
        document["results"].as_array().unwrap().clone()
    }

    fn each(&self, field: &str) -> Vec<String> {
        let text = |result: &Value| result[field].as_str().unwrap().to_owned();
        self.results().iter().map(text).collect()
    }

    #[track_caller]
    fn gave(&self, status: i32, verdicts: &[&str]) {
        assert_eq!(self.each("verdict"), verdicts, "{self:#?}");
        assert_eq!(self.status, status, "{self:#?}");
    }

    #[track_caller]
    fn complained(&self, status: i32, about: &str) {
        assert!(self.stderr.contains(about), "{self:#?}");
        assert_eq!(self.status, status, "{self:#?}");
    }
}

#[test]
fn an_error_beats_a_violation_which_beats_no_answer() {
    let check = |queries: &[&str]| {
        let arguments: Vec<_> = queries.iter().flat_map(|query| ["-q", query]).collect();
        counter().check("m.xta", &arguments)
    };
    let (yes, no) = ("E<> count == 3", "A[] count < 3");
    check(&[yes]).gave(0, &["satisfied"]);
    check(&[SMC_QUERY, yes]).gave(3, &["unsupported", "satisfied"]);
    check(&[no, SMC_QUERY]).gave(1, &["violated", "unsupported"]);
    check(&[no, "E<> (", yes]).gave(2, &["violated", "error", "satisfied"]);
}

#[test]
fn a_bad_query_is_shown_at_its_place_with_a_suggestion() {
    let ended = counter().check("m.xta", &["-q", "A[] true", "-q", "E<> cuont == 1"]);
    ended.gave(2, &["satisfied", "error"]);
    ended.complained(2, "query 2:1:5");
    ended.complained(2, "`count`");
}

#[test]
fn a_query_may_start_with_a_hyphen() {
    let ended = counter().check("m.xta", &["-q", "-1 < count --> true"]);
    assert_eq!(ended.each("query"), ["-1 < count --> true"]);
}

#[test]
fn queries_come_from_the_model_else_from_beside_it_else_are_the_standard_check() {
    let chosen = |folder: &Folder| folder.check("m.xml", &[]).each("query");
    let folder = Folder::with("m.xml", xml_with_query(" "));
    assert_eq!(chosen(&folder), ["A[] not deadlock"]);
    let folder = folder.and("m.q", "// none yet\n");
    assert_eq!(chosen(&folder), ["A[] not deadlock"]);
    let folder = folder.and("m.q", "A[] true\n\nA[] false");
    assert_eq!(chosen(&folder), ["A[] true", "A[] false"]);
    let folder = folder.and("m.xml", xml_with_query("A[] P.here"));
    assert_eq!(chosen(&folder), ["A[] P.here"]);
}

#[test]
fn queries_given_replace_the_models_own_and_blank_ones_are_skipped() {
    let folder = Folder::with("m.xml", xml_with_query("A[] P.here")).and("more.q", "A[] true");
    let ended = folder.check("m.xml", &["more.q", "-q", " ", "--query=E<> true"]);
    assert_eq!(ended.each("query"), ["A[] true", "E<> true"]);
}

#[test]
fn giving_only_blank_queries_is_no_success() {
    let folder = counter().and("none.q", "/* later */");
    for arguments in [&["-q", ""][..], &["none.q"]] {
        let ended = folder.check("m.xta", arguments);
        ended.complained(2, "nothing to check");
    }
}

#[test]
fn a_definition_changes_a_constant() {
    let check = |definition| counter().check("m.xta", &["-D", definition, "-q", "E<> count == 5"]);
    check("TOP=4").gave(1, &["violated"]);
    check("TOP=5").gave(0, &["satisfied"]);
    counter().check("m.xta", &["-DTOP", "-q", "A[] count <= 1"]).gave(0, &["satisfied"]);
    check("TPO=5").complained(2, "TPO");
}

#[test]
fn a_warning_about_a_valid_query_is_shown_once() {
    let folder = counter().and("m.q", "E<> not count == 3");
    for ended in [folder.check("m.xta", &[]), folder.run(&["lint", "m.xta"])] {
        assert_eq!(ended.stderr.matches("--> m.q:1:").count(), 1, "{ended:#?}");
    }
}

#[test]
fn bad_options_are_named() {
    for (option, hint) in [
        ("-DTOP=", "NAME=VALUE"),
        ("--threads=0", "--threads"),
        ("--time-limit=-1", "seconds"),
        ("--time-limit=NaN", "seconds"),
        ("--memory-limit=lots", "200M"),
        ("--format=pdf", "`pdf` is not a format"),
        ("--order=best", "topological, bfs, dfs, random"),
        ("--bit-state=0", "at least one byte"),
        ("--fast", "--fast"),
    ] {
        counter().check("m.xta", &[option]).complained(2, hint);
    }
}

#[test]
fn the_extension_picks_the_language_in_any_case_unless_told_otherwise() {
    let folder = Folder::with("M.XTA", COUNTER).and("m.txt", COUNTER);
    folder.check("M.XTA", &[]).gave(1, &["violated"]);
    folder.check("m.txt", &[]).complained(2, "--format");
    let told = folder.check("m.txt", &["--format", "xta"]);
    told.gave(1, &["violated"]);
}

#[test]
fn other_languages_are_refused_by_name() {
    for (file, language) in [("m.imi", "IMITATOR"), ("m.if", "IF")] {
        Folder::with(file, "").check(file, &[]).complained(3, language);
    }
}

#[test]
fn a_model_that_does_not_load_still_gives_a_json_document() {
    let folder = Folder::with("m.xta", COUNTER.replace("count++", "cuont++"));
    for (model, complaint) in [("m.xta", "m.xta:7:60"), ("no.xta", "cannot read `no.xta`")] {
        let ended = folder.check(model, &[]);
        ended.gave(2, &[]);
        ended.complained(2, complaint);
        folder.run(&["lint", model]).complained(2, complaint);
    }
}

#[test]
fn a_model_without_a_meaning_passes_lint_but_cannot_be_checked() {
    let folder = Folder::with("m.xta", format!("int[1, 2] unset;\n{COUNTER}"));
    folder.run(&["lint", "m.xta"]).complained(0, "warning");
    let checked = folder.check("m.xta", &["-q", "A[] true", "-q", "E<> true"]);
    checked.gave(2, &["error", "error"]);
    checked.complained(2, "unset");
}

#[test]
fn lint_warns_of_a_bad_query_in_the_model() {
    let ended = Folder::with("m.xml", xml_with_query("A[] P.there")).run(&["lint", "m.xml"]);
    ended.complained(0, "there");
    assert_eq!(ended.stdout, "The model loads, with 1 warning.\n");
}

#[test]
fn every_fixture_passes_lint_without_a_warning() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    let answers = fs::read_to_string(fixtures.join("answers.tsv")).unwrap();
    let rows = answers.lines().skip(1);
    let mut models: Vec<_> = rows.filter_map(|row| row.split('\t').next()).collect();
    models.dedup();
    assert!(!models.is_empty());
    for model in models {
        let ended = counter().run(&["lint", fixtures.join(model).to_str().unwrap()]);
        assert_eq!((ended.status, ended.stderr.as_str()), (0, ""), "{model}");
    }
}

#[test]
fn files_are_read_as_people_save_them() {
    let saved = |text: &str| {
        let windows = format!("\u{feff}// Ærø\n{text}").replace('\n', "\r\n");
        let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin1 = [b"// \xc6r\xf8\n", text.trim_end().as_bytes()].concat();
        [windows.into_bytes(), utf16, latin1]
    };
    let queries = saved("E<> count == 3\nA[] count < 3\n");
    for (model, queries) in saved(COUNTER).into_iter().zip(queries) {
        let ended = Folder::with("m.xta", model).and("m.q", queries).check("m.xta", &[]);
        ended.gave(1, &["satisfied", "violated"]);
    }
}

#[test]
fn endless_nesting_is_an_error_and_no_crash() {
    let nested = format!("{}1{}", "(".repeat(200_000), ")".repeat(200_000));
    let folder = Folder::with("m.xta", COUNTER.replace("= 3", &format!("= {nested}")));
    folder.check("m.xta", &[]).complained(2, "m.xta:1:");
}

#[test]
fn witnesses_are_shown_for_a_lone_query_or_on_request_and_counterexamples_unless_declined() {
    let traces = |arguments: &[&str]| {
        let ended = counter().run(&[&["check", "m.xta"], arguments].concat());
        ended.stdout.matches("count = 2").count()
    };
    let (witnessed, refuted) = ("--query=E<> count > 2", "--query=A[] count < 3");
    assert_eq!(traces(&[witnessed]), 1);
    assert_eq!(traces(&[witnessed, witnessed]), 0);
    assert_eq!(traces(&[witnessed, refuted]), 1);
    assert_eq!(traces(&[witnessed, refuted, "--show-traces=all"]), 2);
    assert_eq!(traces(&[refuted, "--show-traces=none"]), 0);
}

#[test]
fn json_has_every_trace_unless_declined() {
    let has_trace = |which| {
        let arguments = ["-q", "E<> count > 2", "-q", "A[] true", "--show-traces", which];
        counter().check("m.xta", &arguments).results()[0]["trace"].is_object()
    };
    assert!(has_trace("auto"));
    assert!(!has_trace("none"));
}

#[test]
fn an_invalid_evaluation_is_an_error_with_the_trace_to_it() {
    let folder = Folder::with("m.xta", COUNTER.replace(" && count < TOP", ""));
    let ended = folder.check("m.xta", &["-q", "A[] count < 9"]);
    ended.gave(2, &["error"]);
    assert!(ended.each("reason")[0].contains("4 is outside the range"));
    assert!(ended.results()[0]["trace"].is_object());
}

#[test]
fn a_fault_that_spoils_several_queries_is_traced_once() {
    let folder = Folder::with("m.xta", COUNTER.replace(" && count < TOP", ""));
    let ended = folder.run(&["check", "m.xta", "-q", "A[] count < 9", "-q", "E<> count > 9"]);
    assert_eq!(ended.stdout.matches("count = 2").count(), 1, "{ended:#?}");
    assert!(ended.stdout.ends_with("2 queries: 2 in error\n"));
}

#[test]
fn without_reductions_a_trivial_query_reaches_every_state() {
    let ended = counter().check("m.xta", &["-q", "A[] true", "--no-reductions"]);
    assert_eq!(ended.results()[0]["stats"]["discrete_states"], 4);
}

#[test]
fn the_memory_limit_gives_unknown_and_keeps_the_answers_found() {
    let arguments = [&NEAR_AND_FAR[..], &["--memory-limit", "8M"]].concat();
    let ended = Folder::with("m.xta", ENDLESS).check("m.xta", &arguments);
    ended.gave(3, &["satisfied", "unknown"]);
    assert!(ended.results()[1]["reason"].to_string().contains("memory"));
}

/// A million edges, which take gigabytes and many seconds to load.
const VAST: &str = "int a, b; process P() { state s; init s;
    trans s -> s { select i : int[0,999], j : int[0,999]; guard a != i; assign a = i, b = j; }; }
    system P;";

#[test]
fn both_limits_hold_while_a_model_is_loaded() {
    for (limit, name) in [("--memory-limit=40M", "memory"), ("--time-limit=0", "time")] {
        let ended = Folder::with("m.xta", VAST).check("m.xta", &["-q", "A[] true", limit]);
        ended.gave(3, &["unknown"]);
        assert_eq!(ended.each("query"), ["A[] true"]);
        assert_eq!(ended.each("reason"), [format!("the {name} limit was reached while loading")]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_memory_limit_stays_within_a_ulimit() {
    let folder = Folder::with("m.xta", ENDLESS);
    for limit in ["-v 600000", "-d 500000"] {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!(r#"ulimit {limit} && exec "$0" "$@""#)]);
        shell.args([env!("CARGO_BIN_EXE_tockwise"), "check", "m.xta", "--json"]);
        shell.arg("--threads=2").args(&NEAR_AND_FAR[2..]);
        let ended = Ended::from(shell.current_dir(folder.0.path()).output().unwrap());
        ended.gave(3, &["unknown"]);
    }
}

#[test]
fn the_time_limit_gives_unknown() {
    let arguments = [&NEAR_AND_FAR[2..], &["--time-limit", "0.05"]].concat();
    let ended = Folder::with("m.xta", ENDLESS).check("m.xta", &arguments);
    ended.gave(3, &["unknown"]);
    assert!(ended.each("reason")[0].contains("time"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_unknown() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::io::{BufRead, BufReader};

    let folder = Folder::with("m.xta", ENDLESS);
    let mut command = folder.command(&["check", "m.xta", "--json", "-v", "--time-limit=60"]);
    command.args(&NEAR_AND_FAR[2..]);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("searching")));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let ended = Ended::from(child.wait_with_output().unwrap());
    ended.gave(3, &["unknown"]);
    assert!(ended.each("reason")[0].contains("interrupt"));
}

#[test]
fn closed_pipes_keep_the_exit_status() {
    let closed = || std::io::pipe().unwrap().1;
    let folder = counter();
    for format in [&[][..], &["--json"]] {
        let mut command = folder.command(&["check", "m.xta", "-vv", "-D", "TOP=500"]);
        command.args(format).stdout(closed()).stderr(closed());
        assert_eq!(command.status().unwrap().code(), Some(1));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = counter();
    let mut command = folder.command(&["check", "m.xta", "-q", "A[] true"]);
    command.stdout(fs::File::create("/dev/full").unwrap());
    Ended::from(command.output().unwrap()).complained(2, "cannot write");
}

#[test]
fn a_pipe_gets_no_colour_unless_it_is_forced_and_not_declined() {
    let folder = counter();
    let coloured = |variables: &[&str]| {
        let mut command = folder.command(&["check", "m.xta", "-q", "A[] true", "-q", "?"]);
        command.envs(variables.iter().map(|name| (name, "1")));
        let ended = Ended::from(command.output().unwrap());
        [ended.stdout, ended.stderr].map(|text| text.contains('\x1b'))
    };
    assert_eq!(coloured(&[]), [false; 2]);
    assert_eq!(coloured(&["CLICOLOR_FORCE"]), [true; 2]);
    assert_eq!(coloured(&["CLICOLOR_FORCE", "NO_COLOR"]), [false; 2]);
}

#[test]
fn control_characters_in_names_and_queries_do_not_reach_the_terminal() {
    let clear = "\x1b[2J";
    let (missing, query) = (format!("{clear}.xta"), format!("A[] {clear}"));
    for arguments in
        [&[&*missing][..], &["m.xta", "-q", &query], &["m.xta", "-D", &format!("{clear}=1")]]
    {
        let ended = counter().run(&[&["check", "-v"], arguments].concat());
        assert_eq!(ended.status, 2);
        assert!(!format!("{}{}", ended.stdout, ended.stderr).contains('\x1b'), "{ended:?}");
    }
}

#[test]
fn stderr_is_silent_unless_asked() {
    assert_eq!(counter().check("m.xta", &[]).stderr, "");
    counter().check("m.xta", &["-v"]).complained(1, "loaded");
}

#[test]
fn strategies_that_contradict_each_other_are_usage_errors() {
    let refused = |options: [&str; 2]| {
        let ended = counter().check("m.xta", &options);
        ended.complained(2, "cannot be used with");
        assert_eq!(ended.stdout, "");
    };
    refused(["--bit-state=1M", "--convex-hull"]);
    refused(["--order=dfs", "--seed=1"]);
    for kind in ["--trace-kind=shortest", "--trace-kind=fastest"] {
        for other in ["--bit-state=1M", "--convex-hull", "--order=dfs", "--order=random"] {
            refused([kind, other]);
        }
        let agreeing = [kind, "--order=bfs", "-q", "E<> count == 1"];
        counter().check("m.xta", &agreeing).gave(0, &["satisfied"]);
    }
}

#[test]
fn the_trace_file_has_every_trace_whatever_is_shown() {
    let folder = counter().and("out.json", "old");
    let options = ["--trace=out.json", "--show-traces=none"];
    let queries = ["-q", "E<> count == 1", "-q", "A[] count < 2"];
    let ended = folder.check("m.xta", &[&options[..], &queries].concat());
    ended.gave(1, &["satisfied", "violated"]);
    assert!(ended.results().iter().all(|it| it["trace"].is_null()));
    let saved = Ended { stdout: folder.read("out.json"), ..ended };
    saved.gave(1, &["satisfied", "violated"]);
    assert!(saved.results().iter().all(|it| it["trace"].is_object()));
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 2);
}

#[test]
fn the_trace_file_never_costs_an_input_or_an_earlier_result() {
    let folder = counter().and("m.q", "E<> true").and("bad.xta", "?").and("out.json", "old");
    for input in ["./m.xta", "m.q"] {
        folder.check("m.xta", &["--trace", input]).complained(2, "is an input");
    }
    folder.check("bad.xta", &["--trace=out.json"]).gave(2, &[]);
    let contents = ["m.xta", "m.q", "out.json"].map(|name| folder.read(name));
    assert_eq!(contents, [COUNTER, "E<> true", "old"]);
}

#[test]
fn a_trace_file_that_cannot_be_written_is_an_error_before_the_search() {
    for path in ["missing/out.json", "."] {
        let ended = counter().check("m.xta", &["--trace", path]);
        ended.complained(2, &format!("cannot write `{path}`"));
        ended.gave(2, &[]);
    }
}

#[cfg(unix)]
#[test]
fn a_trace_file_is_written_through_a_link() {
    let folder = counter().and("real.json", "old");
    std::os::unix::fs::symlink("real.json", folder.0.path().join("link")).unwrap();
    folder.check("m.xta", &["--trace=link"]).gave(1, &["violated"]);
    assert!(folder.read("real.json").contains("violated"));
}

#[test]
fn the_trace_kind_chooses_between_few_moves_and_little_time() {
    let model = "clock x; process P() { state a, b, c; init a;
        trans a -> c { guard x >= 9; }, a -> b {}, b -> c {}; } system P;";
    let moves = |kind| {
        let ended = Folder::with("m.xta", model).check("m.xta", &[kind, "-q", "E<> P.c"]);
        ended.results()[0]["trace"]["steps"].as_array().unwrap().len()
    };
    assert_eq!(moves("--trace-kind=shortest"), 1);
    assert_eq!(moves("--trace-kind=fastest"), 2);
}

#[test]
fn an_approximation_gives_only_the_verdict_that_it_can_justify() {
    let queries = ["-q", "E<> count == 2", "-q", "E<> P.x > 1"];
    let with = |option| counter().check("m.xta", &[&[option][..], &queries].concat());
    with("--bit-state=1MiB").gave(3, &["satisfied", "unknown"]);
    assert_eq!(with("--convex-hull").each("verdict")[1], "violated");
}
