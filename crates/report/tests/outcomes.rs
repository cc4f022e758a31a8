//! How verdicts and traces look, on a terminal and as JSON.

use serde_json::json;
use tockwise_ir::*;
use tockwise_report::{Outcome, Style, write_json, write_outcome};

const SOURCE: &str = "guard x > 5;\ninv x <= 4;\nn = 9;\n";

fn span(text: &str) -> Span {
    let start = SOURCE.find(text).unwrap();
    Span::new(Id::new(0), start..start + text.len())
}

/// `P0` sends on `go` and all others receive; one flag for each process, and a clock.
fn network(size: usize) -> Network {
    let span = Span::default();
    let location = |name: &str| Location {
        assertion: None,
        name: name.into(),
        invariant: vec![],
        rates: vec![],
        urgency: Urgency::Normal,
        span,
    };
    let process = |n| {
        let sync = if n == 0 { Sync::Send } else { Sync::Receive }(Place::fixed(Id::new(0)));
        let note = (n == 0).then(|| "i = 2".to_owned());
        let edge = Edge { sync, note, ..Edge::new(Id::new(0), Id::new(1), span) };
        Process {
            must_leave: Vec::new(),
            name: format!("P{n}"),
            locations: vec![location("idle"), location("busy")],
            initial: vec![Id::new(0)],
            edges: vec![edge],
            priority: 0,
            span,
        }
    };
    let slot = |n| Slot {
        name: format!("on[{n}]"),
        range: Interval::BOOL,
        initial: 0,
        boolean: true,
        storage: Storage::State,
        overflow: Overflow::Fault,
    };
    Network {
        slots: (0..size).map(slot).collect(),
        clocks: vec![Clock { fixed: None, name: "x".into(), owner: None, span }],
        channels: vec![Channel {
            name: "go".into(),
            kind: ChannelKind::Broadcast,
            urgent: false,
            priority: 0,
        }],
        processes: (0..size).map(process).collect(),
        ..Network::default()
    }
}

fn edge(process: usize) -> EdgeRef {
    EdgeRef { process: Id::new(process), edge: Id::new(0) }
}

fn violation(size: usize, end: RunEnd) -> Outcome {
    let initial = State {
        locations: vec![Id::new(0); size],
        values: vec![0; size],
        clocks: vec![Time::ZERO],
    };
    let mut last = State {
        locations: vec![Id::new(1); size],
        clocks: vec![Time::new(1, 2)],
        ..initial.clone()
    };
    last.values[0] = 1;
    let step = RunStep {
        delay: Time::new(7, 2),
        edges: (0..size).map(edge).collect(),
        channel: Some(Id::new(0)),
        changes: vec![Change::Slot(Id::new(0), 1), Change::Clock(Id::new(0), Time::ZERO)],
        output: String::new(),
    };
    let evidence =
        Some(Run { initial, steps: vec![step], final_delay: Time::new(1, 2), last, end });
    Outcome {
        query: "A[] p".into(),
        gloss: None,
        quantities: vec![],
        network: network(size).into(),
        phases: None,
        answer: Answer { evidence, ..Answer::bare(Verdict::Violated) },
    }
}

fn deadlock() -> RunEnd {
    RunEnd::Deadlock(blocked())
}

fn blocked() -> Vec<Blocked> {
    let guard = Obstacle::Guard("x > 5".into(), span("x > 5"));
    vec![
        Blocked {
            process: Id::new(0),
            edges: vec![(edge(0), guard)],
            time_limit: Some(("x <= 4".into(), span("x <= 4"))),
        },
        Blocked { process: Id::new(1), edges: vec![], time_limit: None },
    ]
}

fn supremum() -> Outcome {
    let mut answer = Answer::bare(Verdict::Satisfied);
    answer.extremes = vec![Extreme::Bound(Relation::LessOrEqual, 125), Extreme::Unbounded];
    answer.warnings = vec!["take care".into()];
    answer.statistics.stored_states = 1_002_003;
    answer.statistics.elapsed = std::time::Duration::from_millis(56);
    Outcome {
        query: "sup: z, y".into(),
        gloss: None,
        quantities: vec!["z".into(), "y".into()],
        network: network(1).into(),
        phases: None,
        answer,
    }
}

fn written(write: impl Fn(&mut Vec<u8>, &Sources) -> std::io::Result<()>) -> String {
    let (mut out, mut sources) = (Vec::new(), Sources::default());
    sources.add("m.xta", SOURCE);
    write(&mut out, &sources).unwrap();
    String::from_utf8(out).unwrap()
}

fn text(outcome: &Outcome) -> String {
    written(|out, sources| write_outcome(out, sources, outcome, true, Style::default()))
}

#[test]
fn a_verdict_has_its_effort_bounds_and_warnings() {
    let expected = "\
satisfied   sup: z, y  (1,002,003 states, 56 ms)
            z <= 125
            y is unbounded
            warning: take care
";
    assert_eq!(text(&supremum()), expected);
}

#[test]
fn a_trace_of_200_processes_fits_on_a_screen() {
    let expected = "\
violated    A[] p

   step  time
  start     0  P0 .. P199 at idle
               on[0] .. on[199] = false, x = 0
               wait 7/2
      1   7/2  P0: idle -> busy  go!  (i = 2)
               P1 .. P199: idle -> busy  go?
                 on[0] = true, x = 0
               wait 1/2
    end     4  P0 .. P199 at busy
               on[0] = true, on[1] .. on[199] = false, x = 1/2

";
    assert_eq!(text(&violation(200, RunEnd::Witness)), expected);
}

#[test]
fn a_deadlock_says_what_blocks_each_process_and_where() {
    let expected = "
  deadlock: no move is possible, now or after any delay
    P0 at busy, where the invariant `x <= 4` stops time (m.xta:2:5)
      -> busy: the guard `x > 5` is false (m.xta:1:7)
    P1 at busy: no edge leaves it

";
    let text = text(&violation(2, deadlock()));
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn a_fault_is_shown_in_its_source() {
    let fault =
        Fault { kind: FaultKind::OutOfRange { slot: Id::new(0), value: 9 }, span: span("n = 9") };
    let expected = "
  fault     4  P1: idle -> busy

  error: 9 is outside the range [0, 1] of `on[0]`
   --> m.xta:3:1
    |
  3 | n = 9;
    | ^^^^^
";
    let text = text(&violation(2, RunEnd::Fault(vec![edge(1)], fault)));
    assert!(text.contains(expected), "{text}");
}

#[test]
fn names_cannot_command_the_terminal() {
    let mut network = network(2);
    network.processes[0].name = "P\x1b[2J".into();
    network.processes[0].locations[1].name = "\u{9b}".into();
    network.slots[0].name = "\x07".into();
    let outcome =
        Outcome { query: "\x1b]0;".into(), network: network.into(), ..violation(2, deadlock()) };
    assert!(!text(&outcome).contains(|c: char| c != '\n' && c.is_control()));
}

#[test]
fn json_has_bounds_names_indices_and_exact_times() {
    let outcomes = [supremum(), violation(2, deadlock())];
    let text = written(|out, sources| write_json(out, sources, &outcomes));
    let document: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(document["version"], 1);
    let bounds = json!({
        "query": "sup: z, y", "verdict": "satisfied", "bounds": ["<= 125", "unbounded"],
        "bounds_tight": true, "warnings": ["take care"],
        "stats": {"discrete_states": 0, "stored_states": 1_002_003, "explored_states": 0, "seconds": 0.056}
    });
    assert_eq!(document["results"][0], bounds);
    let trace = &document["results"][1]["trace"];
    let step = json!({
        "delay": "7/2", "time": "7/2", "channel": "go",
        "edges": [
            {"process": "P0", "from": "idle", "to": "busy", "note": "i = 2", "process_index": 0, "edge_index": 0},
            {"process": "P1", "from": "idle", "to": "busy", "process_index": 1, "edge_index": 0}
        ],
        "variables": {"on[0]": true}, "clocks": {"x": "0"}
    });
    assert_eq!(trace["steps"], json!([step]));
    assert_eq!(trace["time"], "4");
    assert_eq!(trace["last"]["locations"], json!({"P0": "busy", "P1": "busy"}));
    let place = json!({"file": "m.xta", "line": 1, "column": 7});
    assert_eq!(trace["end"]["processes"][0]["edges"][0]["source"], place);
}

/// The terminal's text with traces hidden, and the JSON.
fn summary(outcome: Outcome) -> (String, serde_json::Value) {
    let outcomes = [outcome];
    let text =
        written(|out, sources| write_outcome(out, sources, &outcomes[0], false, Style::default()));
    let json = written(|out, sources| write_json(out, sources, &outcomes));
    let mut document: serde_json::Value = serde_json::from_str(&json).unwrap();
    (text, document["results"][0].take())
}

fn lasso(periodic: bool, zeno: bool) -> Outcome {
    let mut outcome = violation(2, RunEnd::Loop { start: 1, periodic, zeno });
    let run = outcome.answer.evidence.as_mut().unwrap();
    run.steps = vec![run.steps[0].clone(); 3];
    run.final_delay = Time::ZERO;
    outcome
}

#[test]
fn a_lasso_marks_where_its_loop_starts_and_how_it_repeats() {
    let shown = |periodic| text(&lasso(periodic, false));
    assert!(
        shown(true).contains(
            "\n   loop   7/2  the loop starts here\n               wait 7/2\n      2     7"
        )
    );
    assert!(
        shown(true).ends_with("\n  loop: steps 2 to 3 repeat for ever, with the same delays\n\n")
    );
    assert!(shown(false).contains("with delays that may change"));
    let (text, json) = summary(lasso(true, false));
    assert_eq!(text, "violated    A[] p\n");
    assert_eq!(
        json["trace"]["end"],
        json!({"kind": "loop", "start": 1, "periodic": true, "zeno": false})
    );
}

#[test]
fn idling_is_said() {
    let outcome = violation(2, RunEnd::Idle);
    assert!(text(&outcome).contains("\n  idle: time passes for ever"));
    assert_eq!(summary(outcome).1["trace"]["end"], json!({"kind": "idle"}));
}

#[test]
fn a_zeno_loop_is_a_warning_even_without_the_trace() {
    let (text, json) = summary(lasso(false, true));
    assert!(text.contains("warning: the trace ends in a Zeno loop"));
    assert!(text.contains(json["warnings"][0].as_str().unwrap()));
    assert_eq!(json["trace"]["end"]["zeno"], true);
}

#[test]
fn a_timelock_is_a_warning_and_says_what_blocks_each_process() {
    let outcome = violation(2, RunEnd::Stuck(blocked()));
    let expected =
        "  timelock: no move is possible, and time cannot pass for ever\n    P0 at busy, where";
    assert!(text(&outcome).contains(expected));
    let (text, json) = summary(outcome);
    assert!(text.contains("warning: the trace ends in a timelock"));
    assert!(text.contains(json["warnings"][0].as_str().unwrap()));
    assert_eq!(json["trace"]["end"]["kind"], "timelock");
    assert_eq!(json["trace"]["end"]["processes"][1]["process"], "P1");
}

#[test]
fn bounds_without_a_verdict_are_only_safe() {
    let mut outcome = supremum();
    outcome.answer.verdict = Verdict::Unknown("a stopwatch".into());
    let (text, json) = summary(outcome);
    assert!(text.contains("z <= 125 (safe, but perhaps not tight)\n"));
    assert!(text.contains("y has no known bound\n"));
    assert_eq!(json["bounds"], json!(["<= 125", "unbounded"]));
    assert_eq!(json["bounds_tight"], false);
}
