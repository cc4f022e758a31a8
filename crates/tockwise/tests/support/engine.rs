//! What the tests of the engine have in common.

use std::num::NonZeroUsize;

use tockwise::ir::{Extreme, Relation, Time};
use tockwise::{Answer, Run, Runs, Settings, Techniques, Verdict};

use super::outcomes_with;

/// A network of one process `P` that starts in `a`.
pub fn automaton(declarations: &str, states: &str, edges: &str) -> String {
    let trans = match edges {
        "" => String::new(),
        _ => format!("trans {edges};"),
    };
    format!("{declarations} process P() {{ state {states}; init a; {trans} }} system P;")
}

/// Fischer's protocol, in which `P(i).cs` is exclusive.
pub fn fischer(processes: u32) -> String {
    format!(
        "typedef int[1,{processes}] id_t;
        int[0,{processes}] id;
        process P(const id_t me) {{
            clock x;
            state idle, req {{ x <= 2 }}, wait, cs;
            init idle;
            trans idle -> req {{ guard id == 0; assign x = 0; }},
                req -> wait {{ assign x = 0, id = me; }},
                wait -> req {{ guard id == 0; assign x = 0; }},
                wait -> cs {{ guard x > 2 && id == me; }},
                cs -> idle {{ assign id = 0; }};
        }}
        system P;"
    )
}

/// The default settings, changed.
pub fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

/// Settings that count only these runs.
pub fn counting(fair: bool, non_zeno: bool) -> Settings {
    settings(|it| it.runs = Runs { fair, non_zeno })
}

/// Settings with this many threads.
pub fn on_threads(count: usize) -> Settings {
    settings(|it| it.threads = NonZeroUsize::new(count).unwrap())
}

/// The answer to one query.
#[track_caller]
pub fn answer(model: &str, query: &str, settings: &Settings) -> Answer<Run> {
    outcomes_with(model, &[query], settings).remove(0).answer
}

/// The trace of a query that must have this verdict.
#[track_caller]
pub fn trace(model: &str, query: &str, settings: &Settings, verdict: Verdict) -> Run {
    let answer = answer(model, query, settings);
    assert_eq!(answer.verdict, verdict, "{query}");
    answer.evidence.expect("the answer has a trace")
}

/// The time that a run takes.
pub fn duration(run: &Run) -> Time {
    run.steps.iter().map(|step| step.delay).sum::<Time>() + run.final_delay
}

/// Asserts whether `query` holds under `settings`, and also with each optimisation off.
#[track_caller]
pub fn decides_under(settings: &Settings, model: &str, query: &str, holds: bool) {
    let switches: [fn(&mut Techniques); 6] = [
        |_| {},
        |it| it.subsumption = false,
        |it| it.local_bounds = false,
        |it| it.lower_upper_bounds = false,
        |it| it.range_analysis = false,
        |it| it.narrow_zones = false,
    ];
    let expected = [Verdict::Violated, Verdict::Satisfied];
    for switch in switches {
        let mut settings = settings.clone();
        switch(&mut settings.techniques);
        let verdict = answer(model, query, &settings).verdict;
        let (expected, techniques) = (&expected[usize::from(holds)], settings.techniques);
        assert_eq!(&verdict, expected, "{query} with {techniques:?} on {model}");
    }
}

/// As [`decides_under`] the default settings.
#[track_caller]
pub fn decides(model: &str, query: &str, holds: bool) {
    decides_under(&Settings::default(), model, query, holds);
}

/// The bounds of an answer, as in `<= 3, unbounded`.
pub fn written(answer: &Answer<Run>) -> String {
    let write = |extreme: &Extreme| match extreme {
        Extreme::Empty => "empty".to_owned(),
        Extreme::Unbounded => "unbounded".to_owned(),
        Extreme::Bound(Relation::Less, value) => format!("< {value}"),
        Extreme::Bound(Relation::LessOrEqual, value) => format!("<= {value}"),
        Extreme::Bound(Relation::Equal, value) => format!("== {value}"),
        Extreme::Bound(Relation::GreaterOrEqual, value) => format!(">= {value}"),
        Extreme::Bound(Relation::Greater, value) => format!("> {value}"),
    };
    let extremes: Vec<_> = answer.extremes.iter().map(write).collect();
    extremes.join(", ")
}

/// The bounds of a `sup` or `inf` that must be exact.
#[track_caller]
pub fn bounds(model: &str, query: &str) -> String {
    let answer = answer(model, query, &Settings::default());
    assert_eq!(answer.verdict, Verdict::Satisfied, "{query}");
    written(&answer)
}

/// The reason of an answer that must be `unknown`.
#[track_caller]
pub fn unknown(answer: &Answer<Run>) -> &str {
    match &answer.verdict {
        Verdict::Unknown(reason) => reason,
        other => panic!("{other:?} is not unknown"),
    }
}
