//! What a frontend made of a model: resolving queries against it, and growing its network.

use std::mem;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tockwise_ir::{self as ir, Diagnostic, Network, Predicate, Severity, Verdict};
use tockwise_query::{Check, QueryText, Scope};
use tockwise_search::{Monitor, Order, Settings};

use crate::Query;
use crate::query::Meaning;

/// The most states that one scouting search explores.
const SCOUTED_STATES: u64 = 2_000;
/// Scouting has no settings to obey, and one state can be dear. These bound all of it.
const SCOUTING_TIME: Duration = Duration::from_secs(3);
const SCOUTING_BYTES: u64 = 64 << 20;

/// A frontend's model, with the network taken out so that outcomes can share it.
#[derive(Clone, Debug)]
pub(crate) struct Loaded {
    pub network: Arc<Network>,
    rest: tockwise_query::Model,
}

impl Loaded {
    pub fn new(mut model: tockwise_query::Model) -> Self {
        Self { network: Arc::new(mem::take(&mut model.network)), rest: model }
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.rest.diagnostics
    }

    /// The names that queries may use.
    pub fn scope(&self) -> &Scope {
        &self.rest.scope
    }

    pub fn outline(&self) -> Option<&ir::phases::Outline> {
        self.rest.frontend.as_ref()?.outline()
    }

    /// The queries saved with it.
    pub fn queries(&self) -> &[QueryText] {
        &self.rest.queries
    }

    /// What is checked when nobody has written a query.
    pub fn standard_checks(&self) -> Vec<String> {
        match &self.rest.frontend {
            Some(frontend) => frontend.standard_checks(),
            None => vec!["A[] not deadlock".to_owned()],
        }
    }

    pub fn resolve(&mut self, written: &QueryText) -> Query {
        let named = self.rest.frontend.as_ref().and_then(|frontend| frontend.check(written));
        let check = named.unwrap_or_else(|| {
            let network = Arc::make_mut(&mut self.network);
            mem::swap(network, &mut self.rest.network);
            let query = self.rest.resolve(written);
            mem::swap(network, &mut self.rest.network);
            query.map(|query| Check { network: None, query })
        });
        let meaning =
            check.map(|Check { network, query }| Meaning { network: network.map(Arc::new), query });
        Query { written: written.clone(), meaning }
    }

    /// Whether it creates processes as it runs.
    pub fn can_grow(&self) -> bool {
        self.rest.frontend.as_ref().is_some_and(|frontend| frontend.can_grow())
    }

    /// The same model with the room that a search asked for, or the verdict if there is none.
    pub fn grown(&self, wanted: u32) -> Result<Self, Verdict> {
        let stuck = || Verdict::internal_error("the network does not grow");
        let frontend = self.rest.frontend.as_ref().ok_or_else(stuck)?;
        let grown =
            frontend.grown(wanted).map_err(|found| refusal(&found).unwrap_or_else(stuck))?;
        let processes = grown.network.processes.len();
        if processes <= self.network.processes.len() {
            return Err(stuck());
        }
        tracing::debug!(processes, "the network has grown");
        Ok(Self::new(grown))
    }

    /// Makes room for the processes that short searches see created, until `deadline` at most.
    ///
    /// Queries can then name them, and few real searches have to start again. No verdict depends
    /// on how far this gets.
    pub fn settled(self, deadline: Option<Instant>, monitor: &Monitor) -> Self {
        let own_deadline = Instant::now() + SCOUTING_TIME;
        let settings = Settings {
            threads: NonZeroUsize::MIN,
            deadline: Some(deadline.map_or(own_deadline, |given| given.min(own_deadline))),
            memory_limit: Some(SCOUTING_BYTES),
            budget: Some(SCOUTED_STATES),
            order: Order::DepthFirst,
            ..Settings::default()
        };
        self.grown_by_search(&settings, monitor)
    }

    /// Makes room for each process that searches under `settings` see created.
    pub fn grown_by_search(mut self, settings: &Settings, monitor: &Monitor) -> Self {
        let settings = Settings { reductions: false, ..settings.clone() };
        let everywhere = [ir::Query::Invariant(Predicate::TRUE)];
        let scout = |network: &Network| {
            tockwise_search::check(network, &everywhere, &settings, monitor)[0].outgrown
        };
        while self.can_grow()
            && refusal(self.diagnostics()).is_none()
            && stopped(&settings, monitor).is_none()
            && let Some(wanted) = scout(&self.network)
            && let Ok(grown) = self.grown(wanted)
        {
            self = grown;
        }
        self
    }
}

/// The verdict that follows from the first of the gravest diagnostics, unless all are warnings.
pub(crate) fn refusal(diagnostics: &[Diagnostic]) -> Option<Verdict> {
    let gravest = diagnostics.iter().rev().max_by_key(|it| it.severity)?;
    let reason = gravest.message.clone();
    match gravest.severity {
        Severity::Warning => None,
        Severity::Unsupported => Some(Verdict::Unsupported(reason)),
        Severity::Unsound | Severity::Error => Some(Verdict::Error(reason)),
    }
}

/// The verdict on what is still open, if no further search may start.
pub(crate) fn stopped(settings: &Settings, monitor: &Monitor) -> Option<Verdict> {
    let late = settings.deadline.is_some_and(|deadline| Instant::now() >= deadline);
    let cause = match (monitor.is_interrupted(), late) {
        (true, _) => "interrupted",
        (_, true) => "the time limit was reached",
        _ => return None,
    };
    Some(Verdict::Unknown(cause.to_owned()))
}
