//! Random models keep their verdicts as RT-Promela, also to Spin.

use std::process::Command;

use fastrand::Rng;
use tockwise::{Target, Verdict};

use crate::sketch::Sketch;
use crate::terms::{Family, Terms};
use crate::{answers, assert_varied, compare, convert, generate, models, programs, queries, seeds};

const DATA_QUERIES: [&str; 7] = [
    "E<> g == 2 && h == 1",
    "A[] g + h != 3",
    "A[] not deadlock",
    "E<> g == 1 && not deadlock",
    "sup{h != 1}: g",
    "E[]<> g == 1",
    "g == 1 -->[<=1] g != 1",
];

/// The verdicts of the queries that are carried. A model may be refused only for `excuses`.
#[track_caller]
fn verdicts(text: &str, queries: &[impl AsRef<str>], excuses: &[&str]) -> Vec<Option<Verdict>> {
    match convert(text, queries, Target::Promela) {
        Ok(conversion) => compare(text, queries, &conversion),
        Err(message) => {
            assert!(excuses.iter().any(|it| message.contains(it)), "{message}\n{text}");
            Vec::new()
        }
    }
}

/// Without priorities and without copies of clocks.
fn sketch(seed: u64, family: Family) -> (Sketch, Vec<String>) {
    let mut terms = Terms::new(seed, family);
    (terms.features.copies, terms.features.shifts) = (false, false);
    let mut model = models::model(&mut terms);
    let lines = model.head.lines().filter(|line| !line.starts_with("chan priority"));
    model.head = lines.map(|line| format!("{line}\n")).collect();
    model.tail = model.tail.replace(" <", ",");
    let locations = model.processes.iter_mut().flat_map(|it| &mut it.locations);
    locations.for_each(|location| location.flags.retain(|flag| flag != "initial"));
    let queries = queries::queries(&mut terms, &model);
    (model, queries)
}

/// The same without clocks, and queries that Spin can ask too.
fn untimed(seed: u64, family: Family) -> (String, Vec<String>) {
    let (mut model, _) = sketch(seed, family);
    let is_untimed =
        |text: &String| !["x[", "restart", "clock:"].iter().any(|it| text.contains(it));
    let lines = model.head.replace("clock x[N];", "");
    model.head = lines.lines().map(|line| format!("{line}\n")).filter(is_untimed).collect();
    let mut rng = Rng::with_seed(seed);
    for process in &mut model.processes {
        process.locations.iter_mut().for_each(|it| it.invariant.retain(is_untimed));
        for edge in &mut process.edges {
            edge.guard.retain(is_untimed);
            for step in edge.update.iter_mut().filter(|it| !is_untimed(it)) {
                let store =
                    generate::pick(&mut rng, &["v = w", "w = (v + 1) % 3", "v = #", "w = #"]);
                *step = generate::with_numbers(&mut rng, store);
            }
        }
    }
    let last = model.processes.len() - 1;
    let queries =
        [format!("E<> P0.l1 && P{last}.l0 && v == #"), format!("A[] P{last}.l1 imply v + w != #")];
    let queries = queries.iter().map(|it| generate::with_numbers(&mut rng, it));
    (model.to_string(), queries.chain(["A[] not deadlock".to_owned()]).collect())
}

#[test]
fn random_timed_automata_keep_their_verdicts() {
    let excuses = ["false at the start"];
    for (family, count) in [(Family::Uppaal, 200), (Family::TChecker, 80)] {
        let each = |seed| {
            let (model, queries) = sketch(seed, family);
            verdicts(&model.to_string(), &queries, &excuses)
        };
        assert_varied(&Vec::from_iter(seeds(count).flat_map(each)), 80);
    }
}

#[test]
fn random_automata_without_clocks_keep_their_verdicts() {
    for family in [Family::Uppaal, Family::TChecker] {
        let each = |seed| {
            let (model, queries) = untimed(seed, family);
            verdicts(&model, &queries, &["false at the start"])
        };
        assert_varied(&Vec::from_iter(seeds(80).flat_map(each)), 40);
    }
}

#[test]
fn random_automata_with_many_channels_keep_their_verdicts() {
    let each = |seed| {
        let model = generate::automata(&mut Rng::with_seed(seed));
        verdicts(&model, &DATA_QUERIES, &["a priority"])
    };
    assert_varied(&Vec::from_iter(seeds(80).flat_map(each)), 50);
}

#[test]
fn random_functions_keep_their_meaning() {
    let each = |seed| {
        let model = programs::model(&mut Rng::with_seed(seed), seed % 3 == 0);
        verdicts(&model, &programs::QUERIES, &["false at the start"])
    };
    assert_varied(&Vec::from_iter(seeds(10).flat_map(each)), 15);
}

#[test]
fn random_promela_keeps_its_verdicts() {
    let more = ["assertions", "end-states", "A<> h != 0", "ltl { [] ((g == 1) -> X (h != 2)) }"];
    let queries = [&DATA_QUERIES[..], &more].concat();
    let each = |seed| {
        let model = generate::Promela::model(&mut Rng::with_seed(seed));
        verdicts(&model, &queries, &["so involved a move"])
    };
    assert_varied(&Vec::from_iter(seeds(60).flat_map(each)), 100);
}

/// Whether Spin's verifier finds an error in `model`, with each of `runs` as its arguments.
fn spin_errs(model: &str, compile: &str, runs: &[String]) -> Vec<bool> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.pml"), model).unwrap();
    let run = |line: &str| {
        let output = Command::new("sh").args(["-c", line]).current_dir(&folder).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{line}: {text}\n{model}");
        text
    };
    run(&format!("spin -a model.pml && gcc -w {compile} -o pan pan.c"));
    runs.iter().map(|it| !run(&format!("./pan -w16 {it}")).contains("errors: 0")).collect()
}

#[test]
#[ignore = "needs spin and gcc"]
fn spin_agrees_on_random_models_without_clocks() {
    let mut all = Vec::new();
    for seed in seeds(12) {
        let (text, queries) = match seed % 4 {
            0 => {
                let queries = [0, 4, 5, 6].map(|it| programs::QUERIES[it].to_owned());
                (programs::model(&mut Rng::with_seed(seed), false), queries.into())
            }
            1 => untimed(seed, Family::TChecker),
            _ => untimed(seed, Family::Uppaal),
        };
        let Ok(conversion) = convert(&text, &queries, Target::Promela) else { continue };
        // Spin has no room for a very long `d_step`.
        if conversion.model.split("d_step").any(|rest| rest.lines().count() > 1_000) {
            continue;
        }
        let verdicts = Vec::from_iter(answers(&text, &queries).into_iter().map(|it| it.0));
        let asked = (1..).zip(&queries).filter(|(_, query)| !query.contains("deadlock"));
        let claims = Vec::from_iter(asked.map(|(number, _)| format!("-a -N query_{number}")));
        let mut errs = spin_errs(&conversion.model, "", &claims).into_iter();
        for (query, verdict) in queries.iter().zip(verdicts) {
            let errs = match query.contains("deadlock") {
                true => spin_errs(&conversion.model, "-DNOCLAIM", &[String::new()])[0],
                false => errs.next().unwrap(),
            };
            // A fault is an error to Spin, whatever is asked.
            let is_found = (verdict == Verdict::Satisfied) == query.starts_with("E<>");
            let expected = is_found || matches!(verdict, Verdict::Error(_));
            assert!(errs == expected, "{query}: {verdict:?}\n{}", conversion.model);
            all.push(Some(verdict));
        }
    }
    assert_varied(&all, 5);
}
