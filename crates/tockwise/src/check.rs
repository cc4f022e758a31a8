//! Answering queries: one search for all that ask the same network, repeated if it is outgrown.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use tockwise_ir::{self as ir, Answer, Network, Run, Trace, Verdict};
use tockwise_passes::{Reduced, reduce};
use tockwise_report::Outcome;
use tockwise_search::{Monitor, Settings, TraceKind};
use tockwise_smt::Z3;

use crate::evidence::audit;
use crate::loaded::{Loaded, refusal, stopped};
use crate::query::Meaning;
use crate::stack::with_deep_stack;
use crate::{Error, Model, Query};

impl Model {
    /// Answers each query, in order. Those given in one call share an exploration.
    ///
    /// Another thread may watch or stop the search through `monitor`. Unless `settings` name another
    /// solver, Z3 finds the delays of runs with stopwatches.
    pub fn check(
        &self,
        queries: &[Query],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>, Error> {
        let mut settings = settings.clone();
        settings.solver.get_or_insert_with(|| Arc::new(Z3));
        let open = queries.iter().enumerate().map(|(position, query)| Open {
            position,
            query: Cow::Borrowed(query),
            spent: Duration::ZERO,
        });
        let inquiry = Inquiry {
            loaded: Cow::Borrowed(&self.loaded),
            settings,
            monitor,
            open: open.collect(),
            outcomes: Vec::new(),
        };
        with_deep_stack(|| inquiry.finish())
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
    settings: Settings,
    monitor: &'a Monitor,
    open: Vec<Open<'a>>,
    /// Each with the position of its query.
    outcomes: Vec<(usize, Outcome)>,
}

impl<'a> Inquiry<'a> {
    fn finish(mut self) -> Vec<Outcome> {
        while let Some((network, group)) = self.next_group() {
            let meanings = group.iter().flat_map(|open| &open.query.meaning);
            let queries: Vec<_> = meanings.map(|meaning| meaning.query.clone()).collect();
            let answers = search(&network, &queries, &self.settings, self.monitor);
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
        self.outcomes.into_iter().map(|(_, outcome)| outcome).collect()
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
            answer,
        };
        self.outcomes.push((open.position, outcome));
    }
}

/// The audited answers to `queries`, in order.
fn search(
    network: &Network,
    queries: &[ir::Query],
    settings: &Settings,
    monitor: &Monitor,
) -> Vec<Answer<Run>> {
    tracing::info!(
        queries = queries.len(),
        threads = settings.threads,
        memory_limit = settings.memory_limit,
        "searching"
    );
    // A reduction fixes the order of some moves, which can lengthen the shortest trace.
    let may_reduce = settings.reductions && settings.trace != TraceKind::Shortest;
    let answers = match may_reduce.then(|| reduce(network, queries, settings.runs)).flatten() {
        Some(reduced) => {
            let answers = tockwise_search::check(reduced.network(), queries, settings, monitor);
            answers.into_iter().map(|answer| restore(&reduced, answer)).collect()
        }
        None => tockwise_search::check(network, queries, settings, monitor),
    };
    tracing::info!("search ended");
    let pairs = queries.iter().zip(answers);
    pairs.map(|(query, answer)| audit(network, query, settings.runs, answer)).collect()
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
