//! Model text and an invariant in, a verdict or a core out.

mod facts;
mod press;
mod random;

use std::num::NonZeroUsize;
use std::sync::Arc;

use tockwise_ir::{Answer, Network, Predicate, Query, Runs, Sources, Trace, Verdict};
use tockwise_query::{Model, QueryText};
use tockwise_search::{Monitor, Settings};
use tockwise_smt::Z3;

use super::abstraction::Abstraction;
use super::foreign::Subset;
use super::prove_invariant;
use super::survey::Survey;

struct Loaded {
    sources: Sources,
    model: Model,
}

impl Loaded {
    fn new(text: &str) -> Self {
        let mut sources = Sources::default();
        let file = sources.add("model", text);
        let model = if text.contains("proctype") {
            tockwise_promela::load(&mut sources, file, &[], &|_| unreachable!())
        } else if text.starts_with("system:") {
            tockwise_tchecker::load(&sources, file, &[])
        } else {
            tockwise_uppaal::load_text(&sources, file, &[])
        };
        Self { model: model.unwrap_or_else(|errors| panic!("{text}\n{errors:?}")), sources }
    }

    fn network(&self) -> &Network {
        &self.model.network
    }

    fn invariant(&mut self, text: &str) -> Predicate {
        let file = self.sources.add("query", format!("A[] {text}"));
        match self.model.resolve(&QueryText::whole(&self.sources, file)) {
            Ok(Query::Invariant(predicate)) => predicate,
            other => panic!("{text}: {other:?}"),
        }
    }

    /// The answer of the compositional engine. Its trace has been replayed.
    fn prove(&mut self, text: &str) -> Answer<Trace> {
        let invariant = self.invariant(text);
        let answer = prove_invariant(self.network(), &invariant, &settings(), &Monitor::default());
        assert!(answer.verdict != Verdict::Violated || answer.evidence.is_some());
        if let Some(trace) = &answer.evidence {
            let query = Query::Invariant(invariant);
            tockwise_audit::replay(self.network(), &query, Runs::default(), trace).unwrap();
        }
        answer
    }

    /// The names of the processes of a proof, which must be minimal.
    fn core(&mut self, text: &str) -> String {
        let answer = self.prove(text);
        assert_eq!(answer.verdict, Verdict::Satisfied, "{text}");
        let core = answer.findings.core.unwrap();
        assert!(core.minimal);
        let names = core.processes.iter().map(|&it| self.network().processes[it].name.as_str());
        Vec::from_iter(names).join(" ")
    }
}

fn settings() -> Settings {
    let (threads, budget) = (NonZeroUsize::MIN, Some(200_000));
    Settings { threads, budget, solver: Some(Arc::new(Z3)), ..Settings::default() }
}

fn search(network: &Network, invariant: &Predicate, settings: &Settings) -> Verdict {
    let queries = [Query::Invariant(invariant.clone())];
    tockwise_search::check(network, &queries, settings, &Monitor::default()).remove(0).verdict
}

/// The subsets of the processes, all of them included, whose abstractions prove `invariant`.
fn proving_subsets(network: &Network, invariant: &Predicate) -> Vec<Subset> {
    let survey = Survey::new(network, invariant);
    let subset = |bits: u32| {
        let all = network.processes().zip(0..);
        all.filter(|(_, bit)| bits >> bit & 1 == 1).map(|((id, _), _)| id).collect()
    };
    let proves = |kept: &Subset| {
        let abstraction = Abstraction::new(&survey, kept);
        let verdict = search(&abstraction.network, &abstraction.invariant, &settings());
        assert!(!format!("{verdict:?}").contains("internal"), "{verdict:?}");
        verdict == Verdict::Satisfied
    };
    (0..1 << network.processes.len()).map(subset).filter(proves).collect()
}
