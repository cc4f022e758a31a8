//! Something that a search may come across, which counts once a real run leads to it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use tockwise_ir::{Answer, Statistics, Trace, Verdict};
use tockwise_semantics::Abort;
use tockwise_zone::Width;

use crate::explore::{NodeId, Search, Visitor};
use crate::halt::Halt;
use crate::witness::Path;

/// With stopped clocks, one path may be spurious and the next real. This many are tried.
const STOPWATCH_ATTEMPTS: u32 = 200;

#[derive(Debug, Default)]
pub(super) struct Find {
    real: OnceLock<(Trace, Statistics)>,
    failures: AtomicU32,
    abandoned: OnceLock<()>,
}

impl Find {
    /// Whether another sighting is of any use.
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.real.get().is_none() && self.abandoned.get().is_none()
    }

    pub(super) fn was_sighted(&self) -> bool {
        self.real.get().is_some() || self.failures.load(Relaxed) > 0
    }

    pub(super) fn is_real(&self) -> bool {
        self.real.get().is_some()
    }

    /// Notes a sighting, with its run if there is one.
    pub(super) fn note<W: Width>(&self, trace: Option<Trace>, search: &Search<W>) {
        let attempts =
            if search.session.network.has_stopwatches() { STOPWATCH_ATTEMPTS } else { 1 };
        match trace {
            Some(trace) => _ = self.real.get_or_init(|| (trace, search.statistics())),
            None if self.failures.fetch_add(1, Relaxed) + 1 >= attempts => {
                _ = self.abandoned.set(())
            }
            None => {}
        }
    }
}

/// The path by which `search` first reached `node`, and a graph that stands there.
pub(super) fn path_to<'a, W: Width, V: Visitor<W>>(
    visitor: &'a V,
    search: &'a Search<W>,
    node: NodeId,
) -> Result<(Path<'a>, V::Graph), Halt> {
    let mut graph = visitor.graph();
    let path = Path::new(search.session, visitor.space())
        .follow(&mut graph, search.store.path_to(node))?;
    Ok((path, graph))
}

/// What a search has shown about one query. `found` is the verdict that `witness` stands for.
///
/// A witness wins over a fault, and a fault over a proof. So the verdict does not depend on which
/// comes first.
pub(super) fn conclude<W: Width>(
    visitor: &impl Visitor<W>,
    search: &Search<W>,
    [witness, invalid_query]: [&Find; 2],
    found: bool,
) -> Result<Answer<Trace>, Halt> {
    let answer = |verdict, trace: Option<&Trace>| Answer {
        evidence: trace.cloned(),
        statistics: search.statistics(),
        ..Answer::bare(verdict)
    };
    if let Some((trace, statistics)) = witness.real.get() {
        let faulty = search.fault().is_some() || invalid_query.is_real();
        return Ok(Answer {
            warnings: Vec::from_iter(faulty.then(|| FAULT_ELSEWHERE.to_owned())),
            statistics: *statistics,
            ..answer(super::verdict(found), Some(trace))
        });
    }
    if witness.was_sighted() {
        return Err(Halt::Spurious);
    }
    if let Some(halt @ Halt::Abort(Abort::StaleMeta(_) | Abort::Outgrown(_))) = search.halt() {
        return Err(halt.clone());
    }
    let error = |whose: &str| Verdict::Error(format!("the {whose} makes an invalid evaluation"));
    if let Some(node) = search.fault() {
        let (path, mut graph) = path_to(visitor, search, node)?;
        return Ok(answer(
            error("model"),
            Some(&path.trace_to_fault(&mut graph)?.ok_or(Halt::Spurious)?),
        ));
    }
    match (invalid_query.real.get(), search.halt()) {
        (Some((trace, _)), _) => Ok(answer(error("query"), Some(trace))),
        (None, Some(halt)) => Err(halt.clone()),
        (None, None) if invalid_query.was_sighted() => Err(Halt::Spurious),
        (None, None) => Ok(answer(super::verdict(!found), None)),
    }
}

pub(super) const FAULT_ELSEWHERE: &str =
    "another path ends in an invalid evaluation; if it is the model's, `A[] true` shows it";
