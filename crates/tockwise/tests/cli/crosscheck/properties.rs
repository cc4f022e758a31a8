//! Properties, expectations, the grid and proofs.

use serde_json::{Value, json};

use super::{lamp, verdicts};
use crate::Folder;

fn constants(report: &Value) -> Vec<[i64; 2]> {
    let of =
        |point: &Value| ["on_for", "patience"].map(|it| point["constants"][it].as_i64().unwrap());
    report["points"].as_array().unwrap().iter().map(of).collect()
}

#[test]
fn an_expectation_may_be_a_condition_on_the_constants() {
    let report = lamp().report(0, &[]);
    assert_eq!(constants(&report), [[2, 3], [2, 6], [5, 3], [5, 6]]);
    let found =
        report["points"].as_array().unwrap().iter().map(|it| verdicts(&it["properties"][0]));
    let expected = ["satisfied", "satisfied", "violated", "satisfied"].map(|it| vec![it; 2]);
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn models_that_agree_on_the_unexpected_fail() {
    let point = lamp().edited("study.toml", "on_for <= patience", "violated").point(1, &[]);
    assert_eq!(point["status"], "unexpected");
    let point = lamp().edited("study.toml", r#""allowed""#, r#""on_for > 2""#).point(1, &[]);
    assert_eq!(point["words"][0]["status"], "unexpected");
}

#[test]
fn the_grid_can_be_filtered_extended_and_narrowed() {
    let folder = lamp().asking("[grid]\nwhere = 'on_for < patience'\npoints = [{ on_for = 7 }]\n");
    assert_eq!(constants(&folder.report(0, &[])), [[2, 3], [2, 6], [5, 6], [7, 3], [7, 6]]);
    assert_eq!(constants(&folder.report(0, &["-D", "patience=3"])), [[2, 3], [7, 3]]);
    assert_eq!(constants(&folder.report(0, &["-D", "patience=1", "-D", "on_for=9"])), [[9, 1]]);
}

#[test]
fn every_kind_of_query_and_of_observable_means_the_same_in_each_language() {
    let study = r#"version = 1
        constants.top = 2
        observables = { n = "int[0,2]", odd = "bool", Level = ["Low", "High"] }
        models.a = { file = "a.xta", observe = { odd = "n % 2", Level = { High = "n == top", Low = "else" } } }
        models.b = { file = "b.pml", observe = { odd = "n == 1", Level = "level" } }
        [models.c]
        file = "c.dc"
        observe = { odd = "One", n = { 0 = "Zero", 1 = "One", 2 = "else" }, Level = { Low = "!Two", High = "Two" } }
        [properties]
        a = { query = "E<> High && n / 2 == 1", expect = "satisfied" }
        b = { query = "A[] odd imply Level != High", expect = "satisfied" }
        c = { query = "A[] 2*n - top < 2", expect = "violated" }
        d = { query = "E[] Low", expect = "violated", non_zeno = true }
        e = { query = "A<> n == top xor odd", expect = "satisfied" }
        f = { query = "odd --> High", expect = "satisfied" }
        g = { query = "n == 0 -->[<=top - 1] High", expect = "violated" }
        h = { query = "ltl { [] (odd -> (odd U High)) && <> !Low }", expect = "satisfied" }
        i = { query = "dc { [n == 0] -top/2-> [odd] }", expect = "satisfied" }
        j = { query = "dc { initially [odd] }", expect = "violated" }
        k = { query = "E[]<> odd", expect = "satisfied" }
        l = { query = "A[] not deadlock", expect = "satisfied", models = ["a", "b"] }"#;
    let automata =
        "const int top = 0; int[0,2] n; process P() { clock x; state s { x <= 1 }; init s;
        trans s -> s { guard x == 1; assign n = (n + 1) % (top + 1), x = 0; }; } system P;";
    let promela = "mtype = { Low, High }; mtype level = Low; byte n; clock x; active proctype P() {
        do :: atomic { within{x <= 1} when{x == 1} reset{x} n = (n + 1) % (top + 1); level = (n == top -> High : Low) } od }";
    let phases = "observable S : {Zero, One, Two}; parameter top; automaton A {
        phase a initial for [1, 1] : Zero; phase b for [1, 1] : One; phase c for [1, 1] : Two;
        a -> b; b -> c; c -> a; }";
    let folder = Folder::with("study.toml", study).and("a.xta", automata).and("b.pml", promela);
    let report = folder.and("c.dc", phases).report(0, &[]);
    let properties = report["points"][0]["properties"].as_array().unwrap();
    let asked: Vec<_> = properties.iter().map(|property| verdicts(property).len()).collect();
    assert_eq!(asked, [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 2]);
}

#[test]
fn a_query_that_one_model_cannot_answer_is_not_an_agreement() {
    let point = lamp().asking("[properties.Lively]\nquery = 'A[] not deadlock'\n").point(3, &[]);
    assert_eq!(verdicts(&point["properties"][1]), ["satisfied", "unsupported"]);
}

#[test]
fn a_condition_is_proved_to_be_exact_for_all_values() {
    let proof = lamp().report(0, &[])["proofs"][0].take();
    assert_eq!((&proof["verdict"], &proof["model"]), (&json!("satisfied"), &json!("phases")));

    // This is right at every point of the grid, and wrong between them.
    let folder = lamp().edited("study.toml", "on_for <= patience", "on_for < patience");
    let report = folder.report(1, &[]);
    assert!(report["points"].as_array().unwrap().iter().all(|point| point["status"] == "agree"));
    let refutation = report["proofs"][0]["refutation"].as_str().unwrap();
    let values: Vec<_> = refutation.split(", ").map(|it| it.split_once(" = ").unwrap().1).collect();
    assert_eq!(values[0], values[1], "{refutation}");
}

#[test]
fn a_proof_takes_assumptions_and_each_value_of_the_other_constants() {
    let folder = |assume: &str| {
        let lines = format!("expect = 'satisfied'\nfor_all = ['on_for']\n{assume}");
        lamp().edited("study.toml", "[2, 5]", "2").edited(
            "study.toml",
            "expect = \"on_for <= patience\"\nfor_all = [\"on_for\", \"patience\"]",
            &lines,
        )
    };
    let proofs = folder("assume = '2 * on_for <= patience + 3'").report(0, &[])["proofs"].take();
    assert_eq!(
        [&proofs[0]["constants"], &proofs[1]["constants"]],
        [&json!({"patience": 3}), &json!({"patience": 6})]
    );
    assert_eq!(folder("").report(1, &[])["proofs"][0]["verdict"], "violated");
    assert_eq!(folder("").report(0, &["-D", "on_for=1"])["proofs"], json!([]));
}
