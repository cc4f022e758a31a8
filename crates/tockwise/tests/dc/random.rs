//! Seeded random models. `TOCKWISE_SEEDS=a..b` runs others.

use fastrand::Rng;
use tockwise::ir::{Region, Regions, Time};
use tockwise::{Definition, Verdict};

use crate::direct::{Bound, Countertrace, Halves, OBSERVABLES, Signal, state};
use crate::{check, load, synth, verdict};

fn seeds(by_default: u64) -> std::ops::Range<u64> {
    let range = std::env::var("TOCKWISE_SEEDS").unwrap_or(format!("0..{by_default}"));
    let (first, end) = range.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

fn values(halves: &[usize]) -> Vec<Time> {
    halves.iter().map(|&half| Time::new(half as i128, 2)).collect()
}

/// Models that are consistent, and that meet their requirement, just if `signal` meets `formula`.
fn as_premise_and_as_requirement(
    declarations: &str,
    signal: &Signal,
    formula: &Countertrace,
) -> [(String, &'static str); 2] {
    let (signal, formula) = (signal.automaton(), formula.text());
    [("formula", "consistent"), ("requirement", "F")].map(|(role, query)| {
        (format!("{OBSERVABLES}{declarations}{signal}{role} F {{ {formula} }}"), query)
    })
}

#[test]
fn a_compiled_formula_admits_just_the_signals_that_meet_it() {
    let mut counts = [0; 2];
    for seed in seeds(1000) {
        let rng = &mut Rng::with_seed(seed);
        let (formula, signal) = (Countertrace::random(rng, 1..=4, 0), Signal::random(rng));
        let holds = formula.holds(&signal, [0; 2]);
        counts[usize::from(holds)] += 1;
        for (text, query) in as_premise_and_as_requirement("", &signal, &formula) {
            let found = check(&mut load(&text, &[]), query).answer.verdict;
            assert_eq!(found, verdict(holds), "seed {seed}: {query} on\n{text}");
        }
    }
    assert!(counts[0] < 3 * counts[1] && counts[1] < 3 * counts[0], "{counts:?}");
}

#[test]
fn a_formula_with_a_parameter_is_compiled_for_all_its_values() {
    let mut divided = 0;
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let (formula, signal) = (Countertrace::random(rng, 1..=4, 1), Signal::random(rng));
        let truths = Vec::from_iter((0..10).map(|p| formula.holds(&signal, [p, 0])));
        divided += usize::from(truths.contains(&true) && truths.contains(&false));
        for (text, query) in as_premise_and_as_requirement("parameter p;\n", &signal, &formula) {
            let answer = synth(&mut load(&text, &[]), query).answer;
            let Some(Regions::Exact(region)) = answer.findings.regions else {
                panic!("seed {seed}: {query} on\n{text}\n{:?}", answer.verdict);
            };
            let found = (0..10).map(|p| region.contains(&values(&[p])).unwrap());
            assert_eq!(Vec::from_iter(found), truths, "seed {seed}: {query} on\n{text}");
        }
    }
    assert!(divided * 10 > seeds(400).count(), "only {divided} formulas depend on the parameter");
}

fn interval(rng: &mut Rng) -> String {
    let [low, high] = [(); 2].map(|()| Bound::random(rng, 2).text());
    let (low, high) = match rng.u8(..4) {
        0 => (low, high),
        1 => (low, "w".to_owned()),
        _ => ("0".to_owned(), high),
    };
    format!("{}{low}, {high}{}", ["(", "["][rng.usize(..2)], [")", "]"][rng.usize(..2)])
}

fn automaton(rng: &mut Rng) -> String {
    let (count, mut text) = (rng.usize(2..=3), String::new());
    for n in 0..count {
        let initial = if n == 0 || rng.u8(..3) == 0 { "initial" } else { "" };
        let stay = if rng.bool() { format!("for {}", interval(rng)) } else { String::new() };
        let (state, next, other) = (state(rng), (n + 1) % count, rng.usize(..count));
        text += &format!("phase s{n} {initial} {stay} : {state}; s{n} -> s{next}, s{other};\n");
    }
    if count == 3 && rng.bool() {
        text += &format!("clock c in {} over s0, s1;\n", interval(rng));
    }
    text
}

/// A model in two parameters, and its formulas if it has nothing else. The last is the requirement.
fn model(rng: &mut Rng) -> (String, Option<Vec<Countertrace>>) {
    let (mut text, mut formulas) = (format!("{OBSERVABLES}parameter p, q;\n"), Vec::new());
    let count = rng.usize(2..=4);
    for n in 1..=count {
        let roles =
            if n == count { ["requirement", "counterexample"] } else { ["formula", "automaton"] };
        let name = if n == count { "R".to_owned() } else { format!("P{n}") };
        if rng.u8(..3) == 0 {
            text += &format!("{} {name} {{\n{}}}\n", roles[1], automaton(rng));
        } else {
            let formula = formulas.push_mut(Countertrace::random(rng, 2..=3, 2));
            text += &format!("{} {name} {{ {} }}\n", roles[0], formula.text());
        }
    }
    (text, Some(formulas).filter(|formulas| formulas.len() == count))
}

/// Up to two points each from inside `region`, from outside, and from either side of its border.
fn points(rng: &mut Rng, region: &Region) -> [Vec<Halves>; 4] {
    let mut grid = Vec::from_iter((0..81).map(|n| [n / 9, n % 9]));
    rng.shuffle(&mut grid);
    let mut kinds: [Vec<Halves>; 4] = Default::default();
    for point @ [p, q] in grid {
        let contains = |point: Halves| region.contains(&values(&point)).unwrap();
        let neighbours = [[p + 1, q], [p, q + 1], [p.max(1) - 1, q], [p, q.max(1) - 1]];
        let is_border = neighbours.iter().any(|&other| contains(other) != contains(point));
        let kind = &mut kinds[usize::from(contains(point)) + 2 * usize::from(is_border)];
        kind.extend((kind.len() < 2).then_some(point));
    }
    kinds
}

#[test]
fn a_region_agrees_with_the_concrete_checker_inside_outside_and_on_its_border() {
    let (mut decided, mut undecided) = ([0; 4], 0);
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let (text, formulas) = model(rng);
        let query = if seed % 4 == 0 { "consistent" } else { "R" };
        let case = format!("seed {seed}: {query} on\n{text}");
        let answer = synth(&mut load(&text, &[]), query).answer;
        let (inner, outer) = match answer.findings.regions {
            Some(Regions::Exact(region)) => (region.clone(), region),
            Some(Regions::Between(inner, outer)) => (inner, outer),
            None => panic!("{case}{:?}", answer.verdict),
        };
        undecided += usize::from(inner != outer);
        for (kind, points) in points(rng, &inner).into_iter().enumerate() {
            for point in points {
                let set = |(name, half): (&str, usize)| Definition {
                    name: name.to_owned(),
                    value: format!("{half}/2"),
                };
                let definitions = Vec::from_iter(["p", "q"].into_iter().zip(point).map(set));
                let found = check(&mut load(&text, &definitions), query).answer.verdict;
                let [surely, perhaps] = [&inner, &outer].map(|it| it.contains(&values(&point)));
                match found {
                    Verdict::Satisfied => assert_eq!(perhaps, Some(true), "{point:?}, {case}"),
                    Verdict::Violated => assert_eq!(surely, Some(false), "{point:?}, {case}"),
                    Verdict::Unknown(_) => undecided += 1,
                    _ => panic!("{point:?}, {case}{found:?}"),
                }
                decided[kind] += 1;
                if let Some(formulas) = formulas.as_ref().filter(|_| query == "R") {
                    let is_proved = found == Verdict::Satisfied;
                    assert!(!is_proved || !is_refuted(rng, formulas, point), "{point:?}, {case}");
                }
            }
        }
    }
    let count = seeds(150).count();
    assert!(decided.iter().all(|&points| points * 4 > count), "too few points: {decided:?}");
    assert!(undecided * 20 <= count, "{undecided} answers are unknown");
}

/// Whether some of a few random signals meets all the formulas but the last.
fn is_refuted(rng: &mut Rng, formulas: &[Countertrace], point: Halves) -> bool {
    let (requirement, premises) = formulas.split_last().unwrap();
    (0..8).map(|_| Signal::random(rng)).any(|signal| {
        !requirement.holds(&signal, point) && premises.iter().all(|it| it.holds(&signal, point))
    })
}
