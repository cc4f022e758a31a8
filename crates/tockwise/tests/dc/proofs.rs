//! Cores, hollow proofs, and what is said where nothing can be proved.

use tockwise::ir::Regions;
use tockwise::{Model, Verdict};

use crate::{check, decides, load, region, synth};

const CROSSING: &str = include_str!("../../../../fixtures/crossing/crossing-formulas.dc");

/// The sorted names of a core, which must be minimal.
#[track_caller]
fn core(model: &mut Model, query: &str) -> String {
    let outcome = check(model, query);
    let core = outcome.answer.findings.core.expect("there is a core");
    assert!(core.minimal);
    let names = core.processes.iter().map(|&it| outcome.network.processes[it].name.as_str());
    let mut names = Vec::from_iter(names);
    names.sort_unstable();
    names.join(" ")
}

fn warnings(text: &str, query: &str) -> Vec<String> {
    check(&mut load(text, &[]), query).answer.warnings
}

#[test]
fn the_core_of_the_crossing_does_not_depend_on_the_order() {
    let mut order = ["Init", "SeqE", "SeqA", "Stab", "Prog", "Close", "Open"];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5 {
        rng.shuffle(&mut order);
        let mut model = load(CROSSING, &[]);
        model.use_only(order).unwrap();
        assert_eq!(core(&mut model, "Safety"), "Close Init SeqE Stab");
        assert_eq!(core(&mut model, "Utility"), "Open Prog SeqA");
    }
}

#[test]
fn a_core_has_a_premise_for_each_part_of_the_parameters() {
    let model = "observable a : bool; parameter p, q; assume p <= 1 || q <= 1;
        formula P { []([a] => len <= p) } formula Q { []([a] => len <= q) }
        formula Other { []([a] => len <= 7) }";
    assert_eq!(core(&mut load(model, &[]), "dc { []([a] => len <= 1) }"), "P Q");
}

#[test]
fn a_violation_that_needs_a_repeating_behaviour_is_found() {
    let model = "observable a : bool; parameter p; assume p > 0;
        formula On { []([a] => len <= p) } formula Off { []([!a] => len <= p) }";
    let behaviour = check(&mut load(model, &[]), "dc { not <>([a]) }").answer.findings.behaviour;
    assert!(behaviour.is_some_and(|it| it.pieces.len() >= it.repeat_from + 2));
}

#[test]
fn the_crossing_is_hollow_where_no_train_can_arrive() {
    let warnings = warnings(CROSSING, "Safety");
    assert!(warnings.contains(&"`Track` is never `Cr` when `e1 > x1`".to_owned()), "{warnings:?}");
    assert_eq!(self::warnings(&format!("{CROSSING} assume e1 <= x1;"), "Safety"), [""; 0]);
}

#[test]
fn a_proof_from_inconsistent_premises_says_so() {
    let model = "observable a : bool; parameter p; formula Start { initially [a] }
        formula Long { not ([a] && len < 2; [!a]) } formula Short { []([a] => len <= p) }";
    assert_eq!(warnings(model, "A<> !a"), ["the premises are inconsistent when `p < 2`"]);
    assert_eq!(region(model, "consistent"), "p >= 2");
}

#[test]
fn a_region_of_endlessly_many_parts_is_enclosed() {
    let model = "observable a, b : bool; parameter p; assume p > 0;
        automaton Tick { phase s initial for [p, p] : a; phase t for [p, p] : !a; s -> t; t -> s; }
        automaton Once { phase s initial for [1, 1] : !b; phase t : b; s -> t; }";
    let query = "dc { not <>([!a && !b]; [a && b]) }";
    let answer = synth(&mut load(model, &[]), query).answer;
    assert!(matches!(answer.verdict, Verdict::Unknown(_)), "{:?}", answer.verdict);
    let Some(Regions::Between(inner, outer)) = answer.findings.regions else { panic!() };
    assert_eq!(inner.contains(&[1.into()]), Some(true));
    assert_eq!(outer.contains(&[(1, 2).into()]), Some(false));
    decides(model, query, false);
}
