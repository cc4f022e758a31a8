//! Random models keep their answers as XML and as XTA.

use fastrand::Rng;
use tockwise::{Monitor, Settings, Target, Verdict};

use crate::tck_random::{Case, GENERATORS};
use crate::{assert_varied, compare, convert, load, seeds};

/// `may_refuse` is in the message of each refusal that is to be expected.
fn keep_their_answers(generate: fn(u64) -> Case, count: u64, may_refuse: &[&str]) {
    let mut verdicts = Vec::new();
    for seed in seeds(count) {
        let (model, queries) = generate(seed);
        let target = if seed % 2 == 0 { Target::UppaalXml } else { Target::UppaalText };
        match convert(&model, &queries, target) {
            Ok(conversion) => verdicts.extend(compare(&model, &queries, &conversion)),
            Err(message) => {
                let is_unreadable = !message.contains("cannot be written");
                let is_expected = may_refuse.iter().any(|it| message.contains(it));
                assert!(is_unreadable || is_expected, "{message}\n{model}");
            }
        }
    }
    assert_varied(&verdicts, count as usize / 2);
}

#[test]
fn random_uppaal_models_keep_their_answers() {
    keep_their_answers(GENERATORS[0], 100, &[]);
    keep_their_answers(GENERATORS[2], 50, &[]);
}

#[test]
fn random_tchecker_models_keep_their_answers() {
    keep_their_answers(
        GENERATORS[1],
        100,
        &["synchronisation", "initial locations", "a copy of a clock"],
    );
}

#[test]
fn random_promela_models_keep_their_answers() {
    keep_their_answers(GENERATORS[3], 100, &["an option that gives way"]);
}

/// A number from 0 to 2 that depends on some of `names`.
fn term(rng: &mut Rng, names: &[&str]) -> String {
    let forms = [
        "A",
        "A",
        "B",
        "(A + 1) % 3",
        "T[A]",
        "2 - A",
        "(A * B) % 3",
        "K",
        "1",
        "(A == B ? 2 : 0)",
        "v",
    ];
    let [a, b] = [(); 2].map(|()| rng.choice(names).unwrap());
    rng.choice(forms).unwrap().replace('A', a).replace('B', b)
}

/// One of `forms`, with a term in place of each `#`.
fn fill(rng: &mut Rng, names: &[&str], forms: &[&str]) -> String {
    let form = rng.choice(forms).unwrap();
    form.chars()
        .map(|it| if it == '#' { format!("({})", term(rng, names)) } else { it.into() })
        .collect()
}

/// A template whose processes and selects differ in every way that working out constants can cause.
fn family(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let (parameters, own): (_, &[_]) = match rng.bool() {
        true => ("const int[0,2] id", &["id"]),
        false => ("const int[0,1] id, const int[1,2] side", &["id", "side"]),
    };
    let names = &[own, &["e", "f"]].concat();
    let edge = |rng: &mut Rng, source: usize| {
        let guards = [
            "true",
            "# != #",
            "# < # || a[#] == #",
            "# == # && x > #",
            "# > 0 imply x <= #",
            "forall (i : int[0,4]) i == # || a[i % 3] != #",
            "g(#) != #",
        ];
        let syncs = ["", "", "sync c[#]!;", "sync c[#]?;"];
        let updates =
            ["a[#] = #", "v = #", "x = 0, a[#] = g(#)", "a[# * #] = 1", "v = # > 0 ? a[#] : #"];
        let [guard, sync, update] =
            [&guards[..], &syncs, &updates].map(|forms| fill(rng, names, forms));
        let (selects, target) = ("select e : int[0,2], f : int[0,1];", rng.usize(..2));
        format!("s{source} -> s{target} {{ {selects} guard {guard}; {sync} assign {update}; }}")
    };
    let edges = [0, 0, 1].map(|source| edge(rng, source)).join(",\n");
    let body = fill(
        rng,
        own,
        &["return #;", "if (# == #) return n; return #;", "return a[#] > # ? n : #;"],
    );
    let invariant = fill(rng, own, &["true", "x <= #", "# == 1 || x <= 2"]);
    format!(
        "const int K = 2; const int T[3] = {{2, 0, 2}}; int[0,2] a[3], v; broadcast chan c[3]; clock x;
        process P({parameters}) {{
            int[0,2] g(int n) {{ {body} }}
            state s0, s1 {{ {invariant} }}; init s0; trans {edges};
        }}
        system P;"
    )
}

#[test]
fn random_templates_stay_one_template_with_just_the_same_states() {
    let explore = |text: &str| {
        let mut model = load(text);
        let queries = model.queries(["A[] true"]).unwrap();
        let settings = Settings { reductions: false, ..Settings::default() };
        let answer =
            model.check(&queries, &settings, &Monitor::default()).unwrap().remove(0).answer;
        (answer.verdict == Verdict::Satisfied).then_some(answer.statistics.discrete_states)
    };
    let mut states = 0;
    for seed in seeds(60) {
        let model = family(seed);
        let queries =
            ["E<> a[0] == 2 && a[2] == 1", "A[] not deadlock", "sup{v == 1}: a[0] + a[1]"];
        let conversion = convert(&model, &queries, Target::UppaalText).unwrap();
        compare(&model, &queries, &conversion);
        let count = explore(&model);
        assert_eq!(explore(&conversion.model), count, "{model}\n{}", conversion.model);
        assert!(conversion.model.contains("system P;"), "{}", conversion.model);
        states += count.unwrap_or(0);
    }
    assert!(states > 1000, "the models say too little: {states}");
}
