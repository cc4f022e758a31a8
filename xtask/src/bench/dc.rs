//! The compositional engine against fixed targets, since no peer reads its models.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::dc_models::{self, KINDS, ORDERS};
use super::measure::measure;
use super::{medians, summary};
use crate::product::{self, Answer};
use crate::{crossing, table};

const TABLE_ROW_SECONDS: f64 = 0.05;
const PROOF_SECONDS: f64 = 1.0;
const VIOLATION_SECONDS: f64 = 10.0;
const UNNEEDED_PREMISES: usize = 200;
const RELAY_STAGES: [usize; 3] = [4, 5, 6];

/// One command, and what it has to find.
struct Case {
    name: String,
    model: PathBuf,
    arguments: Vec<String>,
    expected: Expected,
    target: Option<f64>,
}

enum Expected {
    /// A proof, from just these processes if they are given.
    Proof(Option<&'static str>),
    Violation,
}

pub fn run(binary: &Path, scratch: &Path, repetitions: usize) -> Result<String> {
    let mut rows = vec![table::row(["case", "seconds", "megabytes", "at most", "result"])];
    for case in cases(scratch)? {
        let [cost] = medians(&case.name, repetitions, || case.run(binary).map(|it| [Some(it)]))?;
        let cost = cost.context("no run")?;
        let (seconds, megabytes) =
            (format!("{:.3}", cost.seconds), format!("{:.1}", cost.megabytes));
        let target = case.target.map(|seconds| seconds.to_string()).unwrap_or_default();
        let met = case.target.map_or("", |most| summary::result(Some(cost.seconds <= most)));
        rows.push(table::row([&case.name, &seconds, &megabytes, &target, met]));
    }
    let title = "## Duration Calculus and compositional proofs";
    Ok(format!(
        "{title}\n\nWall-clock seconds (median of {repetitions}):\n\n{}",
        table::markdown(&rows)
    ))
}

fn cases(scratch: &Path) -> Result<Vec<Case>> {
    let automata = product::root().join(crossing::AUTOMATA);
    let proof = |requirement| Expected::Proof(Some(crossing::core(requirement)));
    let mut cases = Vec::new();
    let mut add = |name: String, model: &Path, arguments: &[&str], expected, target| {
        let arguments = arguments.iter().map(|&it| it.to_owned()).collect();
        cases.push(Case { name, model: model.to_owned(), arguments, expected, target });
    };
    let write = |name: &str, text: String| {
        let path = scratch.join(format!("{name}.dc"));
        fs::write(&path, text).map(|()| path)
    };
    for (query, premises, _) in crossing::TABLE {
        let (name, arguments) =
            (format!("{query} from {premises}"), ["-q", query, "--only", premises]);
        add(name, &automata, &arguments, proof(query), Some(TABLE_ROW_SECONDS));
    }
    let text = fs::read_to_string(&automata)?;
    for (kind, order) in KINDS.into_iter().flat_map(|kind| ORDERS.map(|order| (kind, order))) {
        let padded = |dropped| dc_models::padded(&text, dropped, UNNEEDED_PREMISES, kind, order);
        let among = format!("{UNNEEDED_PREMISES} {kind:?} {order:?}").to_lowercase();
        let whole = write(&among, padded(None))?;
        for (query, needed) in [("Safety", "Stab"), ("Utility", "Open")] {
            let arguments = ["-q", query];
            add(format!("{query}, {among}"), &whole, &arguments, proof(query), Some(PROOF_SECONDS));
            let name = format!("{query} without {needed}, {among}");
            let broken = write(&name, padded(Some(needed)))?;
            add(name, &broken, &arguments, Expected::Violation, Some(VIOLATION_SECONDS));
        }
    }
    let press = product::root().join("fixtures/press/press.xta");
    let (arguments, core) = (["--engine", "compositional"], Some("Control Ram Shield"));
    let name = "press, 100 processes".to_owned();
    add(name, &press, &arguments, Expected::Proof(core), Some(PROOF_SECONDS));
    for stages in RELAY_STAGES {
        let name = format!("relay-{stages}");
        let model = write(&name, dc_models::relay(stages))?;
        let arguments = ["-q", "Delivered", "--assume", &format!("deadline >= {stages}*hop")];
        add(name, &model, &arguments, Expected::Proof(None), None);
    }
    Ok(cases)
}

impl Case {
    fn run(&self, binary: &Path) -> Result<super::Cost> {
        let mut command = Command::new(binary);
        command.arg("check").arg(&self.model).args(&self.arguments);
        command.args(["--json", "--time-limit", "60"]);
        let status = matches!(self.expected, Expected::Violation).into();
        measure(&mut command, status, |stdout| {
            let answer = Answer::parse(stdout.as_bytes())?;
            if let Expected::Proof(Some(core)) = self.expected {
                let found = answer.sorted_core();
                ensure!(found == core, "the core is `{found}`, not `{core}`");
            }
            Ok(answer.stats.stored_states)
        })
    }
}
