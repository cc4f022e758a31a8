//! Duration Calculus, `synth` and the compositional engine on the command line.

use serde_json::{Value, json};

use crate::{Folder, counter};

/// `Prompt` holds just if the two delays fit into `t`.
const PUMP: &str = "\
observable Wet : bool;
observable Alarm : bool;
observable Pump : {Off, On};
parameter sense, start, t;
assume sense > 0 && start > 0;

formula Rest { []([On] => len <= 100 + t) }
formula Sensor { [Wet] -sense-> [Alarm] }
formula Motor { not <>([Alarm && Off] && len > start) }

requirement Prompt { not <>([Wet && Off] && len > t) }
";
const IN_TIME: [&str; 2] = ["--assume", "sense + start <= t"];
const TOO_LATE: [&str; 6] = ["-D", "sense=1", "-D", "start=5/2", "-D", "t=3"];

/// `Dry` holds only because nothing can get wet.
const HOLLOW: &str = "\
observable Wet : bool;
formula Sealed { not <>([Wet]) }
requirement Dry { not <>([Wet] && len > 1) }
requirement Drier { not <>([Wet] && len > 1/2) }
";

fn pump() -> Folder {
    Folder::with("m.dc", PUMP)
}

fn prompt(arguments: &[&str]) -> crate::Ended {
    pump().check("m.dc", &[&["-q", "Prompt"], arguments].concat())
}

fn sorted(list: &Value, separator: &str) -> Vec<String> {
    let mut items: Vec<String> = match list.as_str() {
        Some(text) => text.split(separator).map(str::to_owned).collect(),
        None => serde_json::from_value(list.clone()).unwrap(),
    };
    items.sort();
    items
}

#[test]
fn a_proof_names_the_premises_that_it_needs() {
    let ended = prompt(&IN_TIME);
    ended.gave(0, &["satisfied"]);
    let result = &ended.results()[0];
    assert_eq!(sorted(&result["core"], ""), ["Motor", "Sensor"]);
    assert_eq!((&result["core_minimal"], &result["trace"]), (&json!(true), &Value::Null));
    let text = pump().run(&[&["check", "m.dc", "-q", "Prompt"][..], &IN_TIME].concat()).stdout;
    assert!(text.contains("for all parameter values"), "{text}");
    assert!(text.contains("a minimal set of 2 premises"), "{text}");
}

#[test]
fn a_violation_gives_values_for_the_free_parameters_and_a_behaviour() {
    let ended = prompt(&["-D", "sense=1", "-D", "start=2", "--assume", "t == 5/2"]);
    ended.gave(1, &["violated"]);
    let result = &ended.results()[0];
    assert_eq!(result["parameters"], json!({"t": "5/2"}));
    let pieces = result["trace"]["pieces"].as_array().unwrap();
    assert!(pieces.iter().any(|it| it["values"]["Wet"] == true && it["values"]["Pump"] == "Off"));
}

#[test]
fn a_violation_is_drawn_unless_traces_are_turned_off() {
    let check = [&["check", "m.dc"][..], &TOO_LATE].concat();
    let drawn = |text: String| {
        ["time", "Wet", "Pump", "Prompt"].map(|row| text.contains(&format!("\n  {row} ")))
    };
    assert_eq!(drawn(pump().run(&check).stdout), [true; 4]);
    let hidden = [&check[..], &["--show-traces", "none"]].concat();
    assert_eq!(drawn(pump().run(&hidden).stdout), [false; 4]);
}

#[test]
fn the_trace_file_gets_a_behaviour_that_is_not_shown() {
    let folder = pump();
    let ended = folder.check("m.dc", &["-q", "Prompt", "--show-traces=none", "--trace", "t.json"]);
    let shown = &ended.results()[0];
    assert!(shown["trace"].is_null() && shown["parameters"].is_object());
    let saved: Value = serde_json::from_str(&folder.read("t.json")).unwrap();
    assert_eq!(saved["results"][0]["trace"]["parameters"], shown["parameters"]);
}

#[test]
fn synth_gives_the_region_also_where_it_is_not_everything() {
    let ended = pump().run(&["synth", "m.dc", "-q", "Prompt", "--json"]);
    ended.gave(0, &["satisfied"]);
    let region = sorted(&ended.results()[0]["region"], " && ");
    assert_eq!(region, ["sense + start <= t", "sense > 0", "start > 0"]);
    let ended = pump().run(&["synth", "m.dc", "-q", "Prompt", "--only", "Sensor", "--json"]);
    ended.gave(0, &["satisfied"]);
    assert_eq!(ended.each("region"), ["false"]);
}

#[test]
fn synth_reads_a_file_of_properties() {
    let folder = pump().and("p.q", "// both\r\nconsistent\r\nPrompt");
    let ended = folder.run(&[&["synth", "m.dc", "p.q", "--json"][..], &TOO_LATE].concat());
    assert_eq!(ended.each("region"), ["true", "false"]);
}

#[test]
fn only_the_premises_named_count() {
    let only = |names| prompt(&[&IN_TIME[..], &["--only", names]].concat());
    only("Motor, Sensor").gave(0, &["satisfied"]);
    only("Rest,Sensor").gave(1, &["violated"]);
}

#[test]
fn a_premise_that_is_unknown_repeated_or_missing_is_an_error() {
    for (names, complaint) in [
        ("Sensor,Motr", "did you mean `Motor`?"),
        ("Sensor,Sensor", "`Sensor` is named twice"),
        ("Prompt", "`Prompt` is not a premise"),
        ("Sensor,", "is missing"),
        ("", "is missing"),
    ] {
        let ended = prompt(&["--only", names]);
        ended.complained(2, complaint);
        ended.gave(2, &[]);
    }
}

#[test]
fn a_mistake_in_an_assumption_is_shown_at_its_place() {
    prompt(&["--assume", "t > 1", "--assume", "t < strat"]).complained(2, "assumption 2:1:5");
    assert_eq!(prompt(&["-D", "t=1", "--assume", "t > 1"]).status, 2);
}

#[test]
fn other_languages_refuse_what_only_duration_calculus_has() {
    counter().check("m.xta", &["--only", "P"]).complained(2, "has premises");
    counter().check("m.xta", &["--assume", "TOP > 1"]).complained(3, "has parameters");
    counter().run(&["synth", "m.xta", "--json"]).gave(3, &["unsupported"]);
}

#[test]
fn options_of_the_zone_engine_are_refused_or_change_nothing() {
    for option in ["--fair", "--engine=zones"] {
        prompt(&[option]).gave(3, &["unsupported"]);
    }
    for option in ["--non-zeno", "--bit-state=1", "--convex-hull", "--engine=compositional"] {
        prompt(&[option]).gave(1, &["violated"]);
        prompt(&[&IN_TIME[..], &[option]].concat()).gave(0, &["satisfied"]);
    }
    let ended = prompt(&["--trace-kind=shortest"]);
    assert!(ended.results()[0]["warnings"].to_string().contains("shortest"));
}

#[test]
fn a_time_limit_gives_no_verdict() {
    prompt(&["--time-limit", "0"]).gave(3, &["unknown"]);
}

#[test]
fn each_hollow_proof_has_its_warning_which_a_terminal_shows_once() {
    let (folder, both) = (Folder::with("m.dc", HOLLOW), ["-q", "Dry", "-q", "Drier"]);
    let ended = folder.check("m.dc", &both);
    ended.gave(0, &["satisfied", "satisfied"]);
    assert!(ended.results().iter().all(|result| result["warnings"].to_string().contains("Wet")));
    let text = folder.run(&[&["check", "m.dc"][..], &both].concat()).stdout;
    assert_eq!(text.matches("warning:").count(), 1, "{text}");
}

#[test]
fn inconsistent_premises_are_named_with_values_for_which_they_are() {
    let text = "observable B : bool; parameter p; assume p == 2;
        formula Stays { not <>([!B]) }  formula Ends { []([B] => len <= p) }";
    let ended = Folder::with("m.dc", text).check("m.dc", &["-q", "consistent"]);
    ended.gave(1, &["violated"]);
    let result = &ended.results()[0];
    assert_eq!(result["parameters"], json!({"p": "2"}));
    assert_eq!(sorted(&result["core"], ""), ["Ends", "Stays"]);
}

#[test]
fn a_file_is_read_however_it_was_saved_or_named() {
    let saved = format!("\u{feff}// Größe\n{}", PUMP.trim_end()).replace('\n', "\r\n");
    let folder = Folder::with("M.DC", &saved).and("m.txt", &saved);
    let arguments = [&IN_TIME[..], &["-q", "Prompt"]].concat();
    folder.check("M.DC", &arguments).gave(0, &["satisfied"]);
    folder.check("m.txt", &[&arguments[..], &["--format=dc"]].concat()).gave(0, &["satisfied"]);
}

#[test]
fn lint_loads_a_model_and_shows_its_mistakes() {
    assert_eq!(pump().run(&["lint", "m.dc"]).stdout, "The model loads, with no warnings.\n");
    let folder = Folder::with("m.dc", PUMP.replace("[Alarm]", "[Alram]"));
    folder.run(&["lint", "m.dc"]).complained(2, "m.dc:8:");
}

#[test]
fn the_compositional_engine_answers_invariants_and_refuses_the_rest() {
    let queries = ["A[] P.x <= 1", "A[] count < 3", "A[] not deadlock", "E<> count == 1"];
    let mut arguments = vec!["--engine", "compositional"];
    arguments.extend(queries.iter().flat_map(|query| ["-q", query]));
    let ended = counter().check("m.xta", &arguments);
    ended.gave(1, &["satisfied", "violated", "unsupported", "unsupported"]);
    let results = ended.results();
    assert_eq!(results[0]["core"], json!(["P"]));
    assert_eq!(results[1]["trace"]["last"]["variables"]["count"], 3);
}

#[test]
fn the_compositional_engine_does_not_overlook_a_process_that_is_started_late() {
    let text = "short n; bool ran;
        proctype Late() { ran = true }
        active proctype P() { do :: n < 3000 -> n++ :: else -> break od; run Late() }";
    let arguments = ["--engine", "compositional", "-q", "A[] !ran"];
    Folder::with("m.pml", text).check("m.pml", &arguments).gave(1, &["violated"]);
}

#[test]
fn deadlock_is_unsupported_on_phases_also_in_brackets() {
    let queries = ["-q", "A[] not deadlock", "-q", "A[] not (deadlock)"];
    Folder::with("m.dc", HOLLOW).check("m.dc", &queries).gave(3, &["unsupported"; 2]);
}
