//! The settings that a query is answered under, and what its attempts have learnt.

use tockwise_ir::{Id, Network, SlotId, Storage};
use tockwise_semantics::{Abort, Supervisor};

use crate::abstraction::Precision;
use crate::halt::Halt;
use crate::resources::{Governor, Resources};
use crate::{Monitor, Settings};

/// What one query, or one group of them, is answered under.
#[derive(Clone, Debug)]
pub(crate) struct Session<'a> {
    pub(crate) network: &'a Network,
    pub(crate) settings: Settings,
    pub(crate) monitor: &'a Monitor,
    pub(crate) resources: &'a Resources,
    /// Coarse until that has led to a path that no run follows.
    pub(crate) precision: Precision,
    /// The `meta` slots that have turned out to carry values from move to move.
    kept_meta: Vec<bool>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        network: &'a Network,
        settings: &Settings,
        monitor: &'a Monitor,
        resources: &'a Resources,
    ) -> Self {
        let kept_meta = vec![false; network.slots.len()];
        let precision = if settings.techniques.lower_upper_bounds {
            Precision::LowerUpper
        } else {
            Precision::Maximal
        };
        Self { network, settings: settings.clone(), monitor, resources, precision, kept_meta }
    }

    /// A copy without the options that concern only the witnesses of `E<>` and `A[]`.
    pub(crate) fn plain(&self) -> Self {
        let mut plain = self.clone();
        (plain.settings.trace, plain.settings.representation) = Default::default();
        plain
    }

    /// Runs `attempt` until it ends for a reason that a new one could not get past.
    pub(crate) fn persist<T>(
        &mut self,
        mut attempt: impl FnMut(&Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        loop {
            match attempt(self) {
                Err(halt) if self.recover(&halt) => {}
                result => return result,
            }
        }
    }

    /// Keeps every `meta` slot in the state, so that no search has to start again.
    pub(crate) fn keeping_all(mut self) -> Self {
        self.kept_meta.fill(true);
        self
    }

    pub(crate) fn keeps(&self, slot: SlotId) -> bool {
        self.kept_meta[slot.index()]
    }

    /// Learns from `halt`, and gives whether a new search would get further.
    pub(crate) fn recover(&mut self, halt: &Halt) -> bool {
        if let Halt::Abort(Abort::Outgrown(wanted)) = halt {
            self.resources.outgrown.get_or_init(|| *wanted);
        }
        if *halt == Halt::Spurious {
            return std::mem::replace(&mut self.precision, Precision::Maximal)
                != Precision::Maximal;
        }
        let &Halt::Abort(Abort::StaleMeta(slot)) = halt else {
            return false;
        };
        tracing::debug!(
            slot = self.network.slots[slot].name,
            "keeping a meta variable in the state"
        );
        // The rest of its variable would most likely follow, one new search each.
        let firsts = || self.network.variables.iter().map(|variable| variable.first);
        let start = firsts().filter(|&first| first <= slot).max().unwrap_or(slot);
        let end =
            firsts().filter(|&first| first > slot).min().map_or(self.kept_meta.len(), Id::index);
        for index in start.index()..end {
            self.kept_meta[index] |= self.network.slots[index].storage == Storage::Meta;
        }
        true
    }

    pub(crate) fn governor(&self) -> Governor<'a> {
        let Settings { deadline, memory_limit, .. } = self.settings;
        Governor { monitor: self.monitor, resources: self.resources, deadline, memory_limit }
    }

    /// Whether searches may go on.
    pub(crate) fn poll(&self) -> Result<(), Halt> {
        Ok(self.governor().poll()?)
    }
}
