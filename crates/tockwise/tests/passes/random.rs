//! Every kind of query with and without reductions, on seeded random models that are rich in local
//! steps. `TOCKWISE_MODELS=5000` tries more of them.

use fastrand::Rng;
use tockwise::{Runs, Settings, Techniques, Verdict};

use crate::generate::{Promela, automata};
use crate::{answers, answers_under};

const QUERIES: [&str; 13] = [
    "E<> g == 2 && h == 1",
    "A[] g + h != 3",
    "A[] not deadlock",
    "E<> g == 1 && not deadlock",
    "E[] g != 1",
    "A<> h != 0",
    "g == 1 --> h == 1",
    "g == 1 -->[<=1] g != 1",
    "E[]<> g == 1",
    "sup{h != 1}: g",
    "ltl { <> [] (g != 2) }",
    "ltl { (g == 0) U (h != 0) }",
    "ltl { [] ((g == 1) -> X (h != 2)) }",
];

fn models(by_default: u64) -> u64 {
    std::env::var("TOCKWISE_MODELS").map_or(by_default, |it| it.parse().unwrap())
}

fn compare(count: u64, generate: fn(&mut Rng) -> String, more_queries: &[&str]) {
    let count = models(count);
    let (mut smaller, mut satisfied, mut violated) = (0, 0, 0);
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let model = generate(&mut rng);
        for query in QUERIES.iter().chain(more_queries) {
            let runs = Runs { fair: rng.u8(..3) == 0, non_zeno: rng.u8(..8) == 0 };
            let [plain, reduced] = answers(&model, query, runs);
            let case = format!("seed {seed}, {query}, {runs:?}:\n{model}");
            match (&plain.verdict, &reduced.verdict) {
                // Which of several faults is met first is left open.
                (Verdict::Error(one), Verdict::Error(other)) => {
                    assert!(
                        ![one, other].iter().any(|it| it.contains("internal")),
                        "{one}, {other}: {case}"
                    );
                }
                (one, other) => assert_eq!(one, other, "{case}"),
            }
            if plain.verdict == Verdict::Satisfied {
                assert_eq!(plain.extremes, reduced.extremes, "{case}");
            }
            let states = [&plain, &reduced].map(|it| it.statistics.discrete_states);
            smaller += u64::from(plain.evidence.is_none() && states[1] < states[0]);
            satisfied += u64::from(plain.verdict == Verdict::Satisfied);
            violated += u64::from(plain.verdict == Verdict::Violated);
        }
    }
    let counts = [smaller, satisfied, violated];
    assert!(counts.iter().all(|&it| it > count), "the models say too little: {counts:?}");
}

#[test]
fn reductions_change_no_verdict_on_random_promela() {
    compare(60, Promela::model, &["assertions", "end-states", "non-progress", "never"]);
}

#[test]
fn reductions_change_no_verdict_on_random_automata() {
    compare(100, automata, &["E<> deadlock && P.s1", "E<> Q.s2 && g == 1"]);
}

#[test]
fn remembered_moves_reach_just_the_same_states() {
    let mut states = 0;
    for seed in 0..models(300) {
        let mut rng = Rng::with_seed(seed);
        let model = if seed % 3 == 0 { automata(&mut rng) } else { Promela::model(&mut rng) };
        let reductions = rng.bool();
        let settings = [false, true].map(|move_memo| Settings {
            reductions,
            techniques: Techniques { move_memo, ..Techniques::default() },
            ..Settings::default()
        });
        let [plain, remembered] = answers_under(&model, "A[] g + h < 9", settings).map(|answer| {
            (answer.verdict == Verdict::Satisfied).then_some(answer.statistics.discrete_states)
        });
        assert_eq!(plain, remembered, "seed {seed}:\n{model}");
        states += plain.unwrap_or(0);
    }
    assert!(states > 10_000, "the models say too little: {states}");
}
