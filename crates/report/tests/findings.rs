//! How cores, regions and behaviours look.

use serde_json::{Value, json};
use tockwise_ir::*;
use tockwise_report::{Outcome, Style, write_json, write_outcome};

fn variable(name: &str, sort: Sort) -> FreeVariable {
    FreeVariable { name: name.into(), sort, span: Span::default() }
}

/// Goes from `before` to `bad`, where it looks at these observables.
fn process(name: &str, observables: &[usize]) -> Process {
    let span = Span::default();
    let looks = |&index| Formula::Compare(Affine::variable(index), Relation::Equal);
    let phase = |name: &str| Location {
        name: name.into(),
        invariant: vec![],
        rates: vec![],
        urgency: Urgency::Normal,
        assertion: Some(Formula::any(observables.iter().map(looks))),
        span,
    };
    Process {
        name: name.into(),
        locations: vec![phase("before"), phase("bad")],
        initial: vec![Id::new(0)],
        edges: vec![Edge::new(Id::new(0), Id::new(1), span)],
        priority: 0,
        must_leave: vec![],
        span,
    }
}

/// `Safe` looks at the last observable, and the premise `Near` at that and the first.
fn outcome(observables: Vec<FreeVariable>, verdict: Verdict, findings: Findings) -> Outcome {
    let last = observables.len() - 1;
    let network = Network {
        parameters: vec![variable("d", Sort::Real), variable("t", Sort::Real)],
        observables,
        processes: vec![process("Safe", &[last]), process("Near", &[0, last]), process("Far", &[])],
        ..Network::default()
    };
    let (premises, subject) = (vec![Id::new(1), Id::new(2)], Some(Id::new(0)));
    Outcome {
        query: "Safe".into(),
        gloss: None,
        quantities: vec![],
        network: network.into(),
        phases: Some(PhaseQuery { premises, ordered: false, subject, claim: Claim::Impossible }),
        answer: Answer { findings, ..Answer::bare(verdict) },
    }
}

fn signals() -> Vec<FreeVariable> {
    let modes = Sort::Named(["Idle", "Busy"].map(String::from).into());
    vec![variable("Mode", modes), variable("On", Sort::Bool)]
}

/// Pieces of these values, 3/2 long each. `Safe` moves after the first.
fn violation(observables: Vec<FreeVariable>, values: &[Vec<i128>], repeat_from: usize) -> Outcome {
    let piece = |values: &Vec<i128>| Stretch {
        values: values.iter().map(|&value| value.into()).collect(),
        length: Time::new(3, 2),
        edges: vec![],
    };
    let mut pieces: Vec<_> = values.iter().map(piece).collect();
    pieces[0].edges.push(EdgeRef::default());
    let parameters = vec![Time::new(7, 2), Time::from(3)];
    let initial = (0..3).map(|process| (Id::new(process), Id::new(0))).collect();
    let behaviour = Behaviour { parameters: parameters.clone(), initial, pieces, repeat_from };
    let (behaviour, parameters) = (Some(behaviour), Some(parameters));
    outcome(observables, Verdict::Violated, Findings { behaviour, parameters, ..<_>::default() })
}

fn blinking() -> Outcome {
    violation(signals(), &[vec![0, 0], vec![1, 0], vec![1, 0], vec![1, 1]], 2)
}

fn text(outcome: &Outcome) -> String {
    let mut out = Vec::new();
    write_outcome(&mut out, &Sources::default(), outcome, true, Style::default()).unwrap();
    String::from_utf8(out).unwrap()
}

fn details(outcome: &Outcome) -> Vec<String> {
    text(outcome).lines().skip(1).map(|line| line.trim().to_owned()).collect()
}

fn document(outcome: Outcome) -> Value {
    let mut out = Vec::new();
    write_json(&mut out, &Sources::default(), &[outcome]).unwrap();
    serde_json::from_slice::<Value>(&out).unwrap()["results"][0].take()
}

#[test]
fn a_proof_names_its_premises_and_says_whether_they_are_minimal() {
    let proof = |size: usize, minimal| {
        let core = Some(Core { processes: (1..=size).map(Id::new).collect(), minimal });
        outcome(signals(), Verdict::Satisfied, Findings { core, ..<_>::default() })
    };
    let all = "for all parameter values that meet the assumptions";
    let minimal = "proved from a minimal set of 2 premises: Near, Far";
    assert_eq!(details(&proof(2, true)), [all, minimal]);
    let doubtful = "proved from 2 premises, perhaps not a minimal set: Near, Far";
    assert_eq!(details(&proof(2, false)), [all, doubtful]);
    assert_eq!(details(&proof(0, true)), [all, "this needs no premise"]);
    let result = document(proof(2, false));
    assert_eq!(
        [&result["core"], &result["core_minimal"]],
        [&json!(["Near", "Far"]), &json!(false)]
    );
}

#[test]
fn only_an_exact_region_is_called_the_region() {
    let positive = |index| vec![(Affine::variable(index), Relation::Greater)];
    let (small, large) = (Region(vec![positive(0)]), Region(vec![positive(0), positive(1)]));
    let found = |verdict, regions| {
        outcome(signals(), verdict, Findings { regions: Some(regions), ..<_>::default() })
    };
    let exact = found(Verdict::Satisfied, Regions::Exact(large.clone()));
    assert_eq!(details(&exact), ["holds exactly when d > 0", "|| t > 0"]);
    assert_eq!(document(exact)["region"], "d > 0 || t > 0");
    let empty = found(Verdict::Satisfied, Regions::Exact(Region::default()));
    assert_eq!(details(&empty), ["holds for no parameter values"]);
    let result = document(found(Verdict::Unknown("tired".into()), Regions::Between(small, large)));
    let regions = ["region", "inner_region", "outer_region"].map(|field| result[field].as_str());
    assert_eq!(regions, [None, Some("d > 0"), Some("d > 0 || t > 0")]);
}

#[test]
fn a_violation_is_a_timing_diagram_with_the_repeating_part_marked() {
    let expected = "\
violated    Safe
            for d = 7/2, t = 3

  time  0        3/2     3       9/2    6
  Mode  | Idle   | Busy  | Busy         |
  On    | false          | false | true |
  Safe  | before | bad   | bad          |
                         ^^^^^^^^^^^^^^^^
  the part from 3 to 6 repeats for ever

";
    assert_eq!(text(&blinking()), expected);
}

#[test]
fn a_loop_in_which_nothing_changes_is_one_endless_column() {
    let lines = details(&violation(signals(), &[vec![0, 0], vec![0, 1], vec![0, 1]], 2));
    assert_eq!(lines[2], "time  0        3/2    for ever");
    assert_eq!(lines[6], "from 3/2 on, these rows stay as they are");
}

#[test]
fn of_many_observables_only_those_that_matter_are_shown() {
    let many = (0..200).map(|n| variable(&format!("v{n}"), Sort::Int(None))).collect::<Vec<_>>();
    let rows = |changing: std::ops::Range<i128>| {
        let later = (0..200).map(|n| changing.contains(&n).into()).collect();
        let lines = details(&violation(many.clone(), &[vec![0; 200], later], 1));
        assert!(lines.iter().any(|line| line.contains("of 200 observables are shown")));
        let names = lines.iter().filter_map(|line| line.split_once("  ")?.0.strip_prefix('v'));
        names.map(|number| number.parse().unwrap()).collect::<Vec<u32>>()
    };
    assert_eq!(rows(50..51), [0, 50, 199]);
    assert_eq!(rows(1..199), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 199]);
}

#[test]
fn many_pieces_and_long_names_stay_within_the_width_of_a_terminal() {
    let values: Vec<_> = (0..300).map(|n| vec![1000 + n]).collect();
    let text = text(&violation(vec![variable(&"n".repeat(90), Sort::Real)], &values, 1));
    assert!(text.lines().all(|line| line.len() <= 100), "{text}");
    assert!((1000..1300).all(|value| text.matches(&format!("| {value}")).count() == 1));
}

#[test]
fn names_stay_text_and_keep_the_columns_straight() {
    let observables = vec![variable("\x1b[2J", Sort::Bool), variable("温度", Sort::Bool)];
    let lines = details(&violation(observables, &[vec![0, 0], vec![0, 0]], 1));
    assert_eq!(lines[3], r"\u{1b}[2J  | false          |");
    assert_eq!(lines[4], "温度       | false          |");
}

#[test]
fn a_behaviour_in_json_has_every_choice() {
    let result = document(blinking());
    let trace = &result["trace"];
    assert_eq!(result["parameters"], json!({"d": "7/2", "t": "3"}));
    assert_eq!(trace["parameters"], result["parameters"]);
    assert_eq!(trace["initial"], json!({"Safe": "before", "Near": "before", "Far": "before"}));
    assert_eq!(trace["pieces"][0]["edges"][0]["to"], "bad");
    let values = json!({"Mode": "Busy", "On": true});
    let last = json!({"start": "9/2", "length": "3/2", "values": values, "edges": []});
    assert_eq!((&trace["pieces"][3], &trace["repeat_from"]), (&last, &json!(2)));
}
