//! Properties of `.dc` models for all values of some constants.

use std::time::{Duration, Instant};

use foldhash::HashSet;
use rayon::prelude::*;
use tockwise_ir::{
    Affine, Diagnostic, Formula, Network, Region, Regions, Solution, Sort, Time, Verdict,
};

use crate::grid::Point;
use crate::report::Proof;
use crate::run::{Session, in_order};
use crate::study::{Expectation, Invalid, Property};
use crate::translate::Translator;
use crate::workbench::{Subject, Workbench};

/// How long the solver has to compare two regions, if no time limit is given.
const PATIENCE: Duration = Duration::from_secs(60);

impl<W: Workbench> Session<'_, W> {
    /// One for each property with `for_all`, each model of phases, and each choice of the other
    /// constants. A constant that the caller has set is not left free.
    pub fn proofs(&self, points: &[Point]) -> Result<Vec<Proof>, Invalid> {
        let study = self.study;
        let mut tasks = Vec::new();
        for property in study.properties.iter().filter(|property| !property.for_all.is_empty()) {
            let is_prover = |&model: &usize| {
                property.asked[model] && self.workbench.is_of_phases(&study.members[model].path)
            };
            let provers: Vec<_> = (0..study.members.len()).filter(is_prover).collect();
            if provers.is_empty() {
                let message = "`for_all` needs a `.dc` model to ask";
                return Err(study.invalid(Diagnostic::error(property.span, message)));
            }
            if property.for_all.iter().any(|constant| study.grid.fixed.contains(constant)) {
                continue;
            }
            let mut seen = HashSet::default();
            for point in points.iter().filter(|point| seen.insert(others(property, point))) {
                tasks.extend(provers.iter().map(|&model| (property, model, point)));
            }
        }
        let tasks = tasks.into_par_iter().with_max_len(1);
        in_order(tasks.map(|(property, model, point)| self.prove(property, model, point)))
    }

    fn prove(&self, property: &Property, model: usize, point: &Point) -> Result<Proof, Invalid> {
        let (member, free) = (&self.study.members[model], &property.for_all);
        let translator = Translator::new(&self.study.alphabet, member, point, free);
        let assumption = property.assume.iter().map(|it| translator.assumption(it));
        let assumption: Vec<_> = self.at(point, assumption.collect())?;
        let mut subject = self.load(member, point, free, &assumption)?;
        let parameters = subject.network().parameters.clone();
        let parameter = |&constant: &usize| {
            let spelling = member.spellings[constant].as_ref();
            parameters.iter().position(|it| Some(&it.name) == spelling).ok_or_else(|| {
                let (name, model) = (&point.names[constant], &member.name);
                let message = format!("`{name}` is to be free, but is no parameter of `{model}`");
                self.study.invalid(Diagnostic::error(property.span, message))
            })
        };
        let numbers = free.iter().map(parameter).collect::<Result<Vec<_>, _>>()?;
        let query = subject.read(&[self.at(point, translator.property(property))?])?.remove(0);

        let (mut region, mut values) = (None, None);
        let (answer, verdict) = if let Some(Expectation::When(condition)) = &property.expect {
            let claimed =
                self.at(point, point.vocabulary(free).assumption(&condition.expression))?;
            let claimed = claimed.substitute(&|free| Affine::variable(numbers[free]));
            let answer = subject.synth(&query, &self.settings, self.monitor)?.answer;
            let mut verdict = answer.verdict.clone();
            if let Some(Regions::Exact(exact)) = &answer.findings.regions {
                let claimed = claimed.expect("renaming changes no number");
                (verdict, values) = self.is_exactly(subject.network(), exact, claimed);
                region = Some(exact.display(&parameters).to_string());
            }
            (answer, verdict)
        } else {
            let answer = subject.prove(&query, &self.settings, self.monitor)?.answer;
            values = answer.findings.parameters.clone();
            let verdict = answer.verdict.clone();
            (answer, verdict)
        };
        let for_all: Vec<_> = free.iter().map(|&constant| point.names[constant].clone()).collect();
        let refutation = values.map(|values| {
            let pairs = for_all.iter().zip(&numbers);
            Vec::from_iter(pairs.map(|(name, &it)| format!("{name} = {}", values[it]))).join(", ")
        });
        Ok(Proof {
            name: property.name.clone(),
            model,
            for_all,
            constants: others(property, point),
            condition: property.expect.as_ref().and_then(Expectation::condition),
            expected: !matches!(property.expect, Some(Expectation::Always(false))),
            verdict,
            region,
            refutation,
            warnings: answer.warnings,
        })
    }

    /// Whether `region` is where `claimed` holds within the assumptions, or else where they differ.
    fn is_exactly(
        &self,
        network: &Network,
        region: &Region,
        claimed: Formula,
    ) -> (Verdict, Option<Vec<Time>>) {
        let Some(solver) = &self.settings.solver else {
            return (Verdict::Unknown("comparing regions needs a solver".to_owned()), None);
        };
        let only =
            |one: &Formula, other: &Formula| Formula::all([one.clone(), other.clone().negated()]);
        let found = region.to_formula();
        let apart = Formula::any([only(&found, &claimed), only(&claimed, &found)]);
        let sorts = vec![Sort::Real; network.parameters.len()];
        let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
        let timeout = self.settings.deadline.map_or(PATIENCE, left);
        match solver.satisfy(&sorts, &Formula::all([network.assumption.clone(), apart]), timeout) {
            Solution::Impossible => (Verdict::Satisfied, None),
            Solution::Found(values) => (Verdict::Violated, Some(values)),
            Solution::Unknown(reason) => (Verdict::Unknown(reason), None),
        }
    }
}

/// The constants that `property` does not leave free, with their values.
fn others(property: &Property, point: &Point) -> Vec<(String, i32)> {
    let all = point.names.iter().cloned().zip(point.values.iter().copied()).enumerate();
    all.filter(|(constant, _)| !property.for_all.contains(constant)).map(|(_, it)| it).collect()
}
