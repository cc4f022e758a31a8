//! One exploration that keeps the extreme of each quantity.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use tockwise_ir::{Extreme, Relation};
use tockwise_semantics::{Code, Reading};
use tockwise_zone::{Bound, Width, Zone};

use crate::explore::{Next, NodeId, Search, Visitor};
use crate::graph::{Glance, PlainGraph};
use crate::halt::Halt;
use crate::space::Space;

/// What a gauge reads.
#[derive(Clone, Copy, Debug)]
pub(super) enum Probe {
    Data(Code),
    /// A clock, and the value up to which zones are exact for it.
    Clock(u32, i64),
}

/// The loosest upper bound seen on one quantity or, for `inf`, on its negation.
#[derive(Debug)]
pub(super) struct Gauge {
    /// None for a clock that has no bound.
    probe: Option<Probe>,
    /// Twice the constant, plus 1 if it is attained.
    best: AtomicI64,
}

impl Gauge {
    const EMPTY: i64 = i64::MIN;

    pub(super) fn new(probe: Option<Probe>) -> Self {
        Self { probe, best: AtomicI64::new(Self::EMPTY) }
    }

    fn note(&self, bound: Bound) {
        let rank = if bound.is_finite() {
            2 * bound.value() + i64::from(!bound.is_strict())
        } else {
            i64::MAX
        };
        if rank > self.best.load(Relaxed) {
            self.best.fetch_max(rank, Relaxed);
        }
    }

    /// The extreme, unless it is beyond the reach of the zones.
    pub(super) fn extreme(&self, sup: bool) -> Option<Extreme> {
        let rank = self.best.load(Relaxed);
        let (value, strict) = (if sup { rank >> 1 } else { -(rank >> 1) }, rank & 1 == 0);
        let relation = match (sup, strict) {
            (true, true) => Relation::Less,
            (true, false) => Relation::LessOrEqual,
            (false, true) => Relation::Greater,
            (false, false) => Relation::GreaterOrEqual,
        };
        match self.probe {
            None => Some(Extreme::Unbounded),
            _ if rank == Self::EMPTY => Some(Extreme::Empty),
            Some(Probe::Clock(_, reach)) if value >= reach => None,
            _ => Some(Extreme::Bound(relation, value)),
        }
    }
}

/// Reads its gauges wherever the first condition of its space holds.
pub(super) struct Gauging<'s> {
    pub(super) space: &'s Space<'s>,
    pub(super) sup: bool,
    pub(super) gauges: Vec<Gauge>,
    /// Whether the query may make an invalid evaluation.
    pub(super) faulty: AtomicBool,
}

impl Gauging<'_> {
    fn read_clocks<W: Width>(&self, zone: &Zone<W>) {
        for gauge in &self.gauges {
            if let Some(Probe::Clock(clock, _)) = gauge.probe {
                gauge.note(if self.sup { zone.bound(clock, 0) } else { zone.bound(0, clock) });
            }
        }
    }
}

impl<'s, W: Width> Visitor<W> for Gauging<'s> {
    type Graph = PlainGraph<'s, W>;

    fn space(&self) -> &Space<'_> {
        self.space
    }

    fn graph(&self) -> Self::Graph {
        PlainGraph::new(self.space)
    }

    fn visit(&self, graph: &mut Self::Graph, _: NodeId, _: &Search<W>) -> Result<Next, Halt> {
        let (source, among) = (&mut graph.source, &self.space.conditions[0]);
        if source.stepper.is_hidden() {
            return Ok(Next::Expand);
        }
        match source.glance(among)? {
            Glance::Always(false) => return Ok(Next::Expand),
            Glance::Always(true) => self.read_clocks(&source.zone),
            Glance::Varies | Glance::MayBeInvalid => {
                let mut parts = source.partition(among, vec![source.zone.clone()])?;
                self.faulty.fetch_or(!parts.invalid.is_empty(), Relaxed);
                let counted = parts.take(true);
                if counted.is_empty() {
                    return Ok(Next::Expand);
                }
                counted.iter().for_each(|zone| self.read_clocks(zone));
            }
        }
        for gauge in &self.gauges {
            let Some(Probe::Data(code)) = gauge.probe else {
                continue;
            };
            match source.stepper.read(code)? {
                Reading::Value(value, _) => {
                    gauge.note(Bound::weak(if self.sup { value.into() } else { -i64::from(value) }))
                }
                Reading::Invalid(_) => self.faulty.store(true, Relaxed),
            }
        }
        // A supremum that is out of reach stays so.
        let hopeless = self.sup && self.gauges.iter().any(|gauge| gauge.extreme(true).is_none());
        Ok(if hopeless { Next::Stop } else { Next::Expand })
    }
}
