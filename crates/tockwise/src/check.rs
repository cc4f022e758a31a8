//! Answering queries: one search for all that ask the same network, repeated if it is outgrown.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use tockwise_ir::{Answer, Claim, Network, PhaseQuery, Regions, Run, Verdict};
use tockwise_report::Outcome;
use tockwise_search::{Monitor, Settings};
use tockwise_smt::Z3;

use crate::engine::{Engines, Task};
use crate::loaded::{Loaded, refusal, stopped};
use crate::query::Meaning;
use crate::stack::with_deep_stack;
use crate::{Engine, Error, Model, Query};

impl Model {
    /// Answers each query, in order. Those given in one call share an exploration.
    ///
    /// Another thread may watch or stop the search through `monitor`. Unless `settings` name another
    /// solver, Z3 decides constraints on parameters and finds the delays of runs with stopwatches.
    pub fn check(
        &self,
        queries: &[Query],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>, Error> {
        self.inquire(Task::Check(None), queries, settings, monitor)
    }

    /// As [`check`](Self::check), with this engine. What it cannot answer is `Unsupported`.
    pub fn check_with(
        &self,
        engine: Engine,
        queries: &[Query],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>, Error> {
        self.inquire(Task::Check(Some(engine)), queries, settings, monitor)
    }

    /// Finds the [parameter values](tockwise_ir::Findings::regions) for which each query of a `.dc`
    /// model holds. The verdict is `Satisfied` if they are known exactly.
    pub fn synth(
        &self,
        queries: &[Query],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>, Error> {
        self.inquire(Task::Synth, queries, settings, monitor)
    }

    /// As [`check`](Self::check), but without the search for what makes a proof hollow.
    pub(crate) fn verdicts(
        &self,
        queries: &[Query],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>, Error> {
        with_deep_stack(|| self.inquiry(Task::Check(None), queries, settings, monitor).finish())
    }

    fn inquire(
        &self,
        task: Task,
        queries: &[Query],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>, Error> {
        let mut inquiry = self.inquiry(task, queries, settings, monitor);
        with_deep_stack(|| {
            let mut outcomes = inquiry.finish();
            inquiry.warn_of_hollow_proofs(&mut outcomes);
            outcomes
        })
    }

    fn inquiry<'a>(
        &'a self,
        task: Task,
        queries: &'a [Query],
        settings: &Settings,
        monitor: &'a Monitor,
    ) -> Inquiry<'a> {
        let mut settings = settings.clone();
        settings.solver.get_or_insert_with(|| Arc::new(Z3));
        let open = queries.iter().enumerate().map(|(position, query)| Open {
            position,
            query: self.restricted(query),
            spent: Duration::ZERO,
        });
        Inquiry {
            loaded: Cow::Borrowed(&self.loaded),
            task,
            settings,
            monitor,
            open: open.collect(),
            outcomes: Vec::new(),
        }
    }
}

/// A query without an outcome yet.
struct Open<'a> {
    position: usize,
    query: Cow<'a, Query>,
    /// The time of its searches so far.
    spent: Duration,
}

/// One call of [`Model::check`].
struct Inquiry<'a> {
    /// The largest network so far. The open queries have been resolved against it.
    loaded: Cow<'a, Loaded>,
    task: Task,
    settings: Settings,
    monitor: &'a Monitor,
    open: Vec<Open<'a>>,
    /// Each with the position of its query.
    outcomes: Vec<(usize, Outcome)>,
}

impl<'a> Inquiry<'a> {
    fn finish(&mut self) -> Vec<Outcome> {
        while let Some((network, group)) = self.next_group() {
            let meanings = group.iter().flat_map(|open| &open.query.meaning);
            let queries: Vec<_> = meanings.map(|meaning| meaning.query.clone()).collect();
            let answers = self.engines(&network).answer(self.task, &queries);
            let (mut wanted, mut cut_short) = (None, Vec::new());
            for (mut open, answer) in group.into_iter().zip(answers) {
                open.spent += answer.statistics.elapsed;
                if answer.outgrown.is_some() {
                    wanted = wanted.or(answer.outgrown);
                    cut_short.push(open);
                } else {
                    self.close(&open, &network, answer);
                }
            }
            if let Some(wanted) = wanted {
                self.grow(wanted, cut_short);
            }
        }
        self.outcomes.sort_by_key(|(position, _)| *position);
        self.outcomes.drain(..).map(|(_, outcome)| outcome).collect()
    }

    fn engines<'e>(&'e self, network: &'e Network) -> Engines<'e> {
        Engines { network, settings: &self.settings, monitor: self.monitor }
    }

    /// All queries of a call have the same premises, so these are examined once.
    fn warn_of_hollow_proofs(&self, outcomes: &mut [Outcome]) {
        let mut warnings = None;
        for Outcome { network, phases, answer, .. } in outcomes {
            let is_proof = match &answer.findings.regions {
                Some(Regions::Exact(proved) | Regions::Between(proved, _)) => !proved.is_empty(),
                None => answer.verdict == Verdict::Satisfied,
            };
            if let Some(query @ PhaseQuery { claim: Claim::Impossible, .. }) = phases
                && is_proof
            {
                let warnings = warnings.get_or_insert_with(|| self.engines(network).hollow(query));
                answer.warnings.extend_from_slice(warnings);
            }
        }
    }

    /// Refuses what no search can answer, and takes out the queries that ask one network.
    fn next_group(&mut self) -> Option<(Arc<Network>, Vec<Open<'a>>)> {
        let (mut chosen, mut group) = (None, Vec::new());
        for open in std::mem::take(&mut self.open) {
            match self.admit(&open.query) {
                Ok(meaning) => {
                    let network = meaning.network.as_ref().unwrap_or(&self.loaded.network);
                    if Arc::ptr_eq(chosen.get_or_insert_with(|| Arc::clone(network)), network) {
                        group.push(open);
                    } else {
                        self.open.push(open);
                    }
                }
                Err(verdict) => self.give_up(&open, verdict),
            }
        }
        Some((chosen?, group))
    }

    /// What to search for, or the verdict of a query that no search can answer.
    fn admit<'q>(&self, query: &'q Query) -> Result<&'q Meaning, Verdict> {
        let meaning = query.meaning.as_ref().map_err(|diagnostics| {
            refusal(diagnostics)
                .unwrap_or_else(|| Verdict::internal_error("a query failed for no reason"))
        })?;
        refusal(self.loaded.diagnostics()).map_or(Ok(meaning), Err)
    }

    /// Moves on to a larger network, and opens the queries again that were `cut_short`.
    fn grow(&mut self, wanted: u32, cut_short: Vec<Open<'a>>) {
        match stopped(&self.settings, self.monitor).map_or_else(|| self.loaded.grown(wanted), Err) {
            Ok(grown) => {
                let mut grown = grown.settled(self.settings.deadline, self.monitor);
                self.open.extend(cut_short);
                for open in &mut self.open {
                    open.query = Cow::Owned(grown.resolve(&open.query.written));
                }
                self.loaded = Cow::Owned(grown);
            }
            Err(verdict) => cut_short.iter().for_each(|open| self.give_up(open, verdict.clone())),
        }
    }

    fn give_up(&mut self, open: &Open, verdict: Verdict) {
        self.close(open, &Arc::clone(&self.loaded.network), Answer::bare(verdict));
    }

    fn close(&mut self, open: &Open, network: &Arc<Network>, mut answer: Answer<Run>) {
        answer.statistics.elapsed = open.spent;
        let outcome = Outcome {
            query: open.query.text().to_owned(),
            gloss: open.query.gloss(&answer.verdict).map(str::to_owned),
            quantities: open.query.quantities(),
            network: Arc::clone(network),
            phases: open.query.phases().cloned(),
            answer,
        };
        self.outcomes.push((open.position, outcome));
    }
}
