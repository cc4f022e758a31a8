//! Which engine answers a query. Every answer leaves here audited.

use std::time::Instant;

use tockwise_ir::{Answer, Network, PhaseQuery, Predicate, Query, Run, Trace, Verdict};
use tockwise_passes::{Reduced, reduce};
use tockwise_search::{Monitor, Settings, TraceKind};

use crate::evidence::audit;
use crate::findings;

/// A way to answer queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Explores the whole network. It answers everything but the queries of a `.dc` model.
    Zones,
    /// Takes up one process after another until it has a proof. It answers the queries of a `.dc`
    /// model, and `A[] p` without `deadlock` on any other.
    Compositional,
}

/// What is wanted of each query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    /// A verdict, from this engine or else from the one that suits the model.
    Check(Option<Engine>),
    /// The parameter values for which it holds.
    Synth,
}

/// The engines, at work on one network.
pub(crate) struct Engines<'a> {
    pub network: &'a Network,
    pub settings: &'a Settings,
    pub monitor: &'a Monitor,
}

impl Engines<'_> {
    /// The answers to `queries`, in order.
    pub fn answer(&self, task: Task, queries: &[Query]) -> Vec<Answer<Run>> {
        let Settings { threads, memory_limit, .. } = self.settings;
        tracing::info!(queries = queries.len(), threads, memory_limit, "searching");
        let of_phases = queries.iter().any(|query| matches!(query, Query::Phases(_)));
        let answers = match task {
            Task::Check(None | Some(Engine::Zones)) if !of_phases => self.explore(queries),
            _ => queries.iter().map(|query| self.alone(task, query)).collect(),
        };
        tracing::info!("search ended");
        answers
    }

    fn explore(&self, queries: &[Query]) -> Vec<Answer<Run>> {
        let &Self { network, settings, monitor } = self;
        // A reduction fixes the order of some moves, which can lengthen the shortest trace.
        let may_reduce = settings.reductions && settings.trace != TraceKind::Shortest;
        let answers = match may_reduce.then(|| reduce(network, queries, settings.runs)).flatten() {
            Some(reduced) => {
                let answers = tockwise_search::check(reduced.network(), queries, settings, monitor);
                answers.into_iter().map(|answer| restore(&reduced, answer)).collect()
            }
            None => tockwise_search::check(network, queries, settings, monitor),
        };
        let pairs = queries.iter().zip(answers);
        pairs.map(|(query, answer)| audit(network, query, settings.runs, answer)).collect()
    }

    fn alone(&self, task: Task, query: &Query) -> Answer<Run> {
        let start = Instant::now();
        let mut answer = match (task, query) {
            (Task::Check(Some(Engine::Zones)), _) => {
                refuse("the zone engine does not check Duration Calculus models")
            }
            (_, Query::Phases(_)) if self.settings.runs.fair => {
                refuse("fairness means nothing to phases; `w)` says that one must be left")
            }
            (_, Query::Phases(query)) => self.phases(query, task == Task::Synth),
            (Task::Synth, _) => refuse("`synth` works only on Duration Calculus models"),
            (_, Query::Invariant(p)) if !p.any_atom(&|atom| *atom == Predicate::Deadlock) => {
                self.invariant(query, p)
            }
            _ => refuse("the compositional engine proves only `A[] p`, without `deadlock`"),
        };
        let has_trace = answer.evidence.is_some() || answer.findings.behaviour.is_some();
        if has_trace && self.settings.trace != TraceKind::Some {
            let warning = "the compositional engine does not look for a shortest or fastest trace";
            answer.warnings.push(warning.to_owned());
        }
        answer.statistics.elapsed = start.elapsed();
        answer
    }

    fn phases(&self, query: &PhaseQuery, want_regions: bool) -> Answer<Run> {
        let (network, settings) = (self.network, self.limits());
        let answer =
            tockwise_compose::check_phases(network, query, want_regions, &settings, self.monitor);
        findings::audit(network, query, want_regions, answer)
    }

    fn invariant(&self, query: &Query, invariant: &Predicate) -> Answer<Run> {
        let Self { network, monitor, .. } = self;
        let settings = Settings { runs: self.settings.runs, ..self.limits() };
        let answer = tockwise_compose::prove_invariant(network, invariant, &settings, monitor);
        audit(network, query, settings.runs, answer)
    }

    /// Why a proof from the premises of `query` may say less than it seems to.
    pub fn hollow(&self, query: &PhaseQuery) -> Vec<String> {
        tockwise_compose::hollow(self.network, &query.premises, &self.limits(), self.monitor)
    }

    /// The settings without any choice of strategy, which the compositional engine makes itself.
    fn limits(&self) -> Settings {
        let Settings { threads, deadline, memory_limit, budget, reductions, techniques, .. } =
            *self.settings;
        let solver = self.settings.solver.clone();
        let rest = Settings { solver, techniques, ..Settings::default() };
        Settings { threads, deadline, memory_limit, budget, reductions, ..rest }
    }
}

fn refuse(reason: &str) -> Answer<Run> {
    Answer::bare(Verdict::Unsupported(reason.to_owned()))
}

/// An answer about a reduced network, with traces of the original.
fn restore(reduced: &Reduced, answer: Answer<Trace>) -> Answer<Trace> {
    let support = answer.support.into_iter().map(|(query, trace)| (query, reduced.restore(trace)));
    Answer {
        evidence: answer.evidence.map(|trace| reduced.restore(trace)),
        support: support.collect(),
        ..answer
    }
}
