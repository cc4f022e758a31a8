//! The emptiness test and the algebra of regions of `param`, under the limits of one check.

use tockwise_ir::{Affine, Network, Region, Relation, Statistics, Time};
use tockwise_param::{Context, Halt, Scope, Usable};

use super::limits::{Limits, Stop};

/// How much work a product and its emptiness test are worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effort {
    /// Other ways are still open.
    Glance,
    Full,
}

impl Effort {
    /// The most phases and edges of a product.
    pub(super) fn room(self) -> usize {
        match self {
            Self::Glance => 20_000,
            Self::Full => 1_000_000,
        }
    }

    /// The most clocks of a product. A zone costs their square, however few phases there are.
    pub(super) fn clocks(self) -> usize {
        match self {
            Self::Glance => 12,
            Self::Full => usize::MAX,
        }
    }

    fn work(self) -> u64 {
        match self {
            Self::Glance => Scope::EFFORT / 30,
            Self::Full => Scope::EFFORT,
        }
    }
}

/// The values for which an automaton has a behaviour.
#[derive(Clone, Debug)]
pub(super) struct Estimate {
    /// It has one for all of these.
    pub(super) inner: Region,
    /// It has none for any others.
    pub(super) outer: Region,
    /// Why the two differ, if they do.
    pub(super) doubt: Option<Stop>,
}

impl Estimate {
    pub(super) fn exactly(region: Region) -> Self {
        Self { inner: region.clone(), outer: region, doubt: None }
    }
}

pub(super) struct Parametric<'a> {
    context: Context<'a>,
    limits: Limits<'a>,
    /// The values that meet the assumption; never none.
    pub(super) allowed: Region,
    /// The work of all emptiness tests so far.
    pub(super) statistics: Statistics,
}

impl<'a> Parametric<'a> {
    pub(super) fn new(network: &Network, limits: Limits<'a>) -> Result<Self, Stop> {
        let mut context =
            Context::new(network, limits.settings, limits.monitor).ending_at(limits.deadline);
        let allowed = context.assumption().map_err(|halt| stop(limits, halt))?;
        if allowed.is_empty() {
            return Err(Stop::NoParameters);
        }
        Ok(Self { context, limits, allowed, statistics: Statistics::default() })
    }

    /// Where `product` has a behaviour. Only a limit of the whole check is an error.
    pub(super) fn behaviours(
        &mut self,
        product: &Network,
        effort: Effort,
    ) -> Result<Estimate, Stop> {
        let scope = Scope { effort: effort.work(), ..Scope::ALL };
        let survey = self.context.behaviours(product, scope);
        self.statistics.discrete_states += survey.statistics.discrete_states;
        self.statistics.stored_states += survey.statistics.stored_states;
        self.statistics.explored_states += survey.statistics.explored_states;
        let doubt = match survey.halt.map(|halt| stop(self.limits, halt)) {
            Some(stop @ (Stop::Unsupported(_) | Stop::Internal(_))) => return Err(stop),
            doubt => doubt,
        };
        Ok(Estimate { inner: survey.inner, outer: survey.outer, doubt })
    }

    /// What runs may use of `product`, if a short search can tell.
    pub(super) fn usable(&mut self, product: &Network) -> Option<Usable> {
        self.context.usable(product).ok()
    }

    pub(super) fn complement(&mut self, region: &Region) -> Result<Region, Stop> {
        self.ask(|context| context.complement(region))
    }

    pub(super) fn without(&mut self, a: &Region, b: &Region) -> Result<Region, Stop> {
        self.ask(|context| context.difference(a, b))
    }

    pub(super) fn union(&mut self, a: &Region, b: &Region) -> Result<Region, Stop> {
        self.ask(|context| context.union(a, b))
    }

    pub(super) fn intersection(&mut self, a: &Region, b: &Region) -> Result<Region, Stop> {
        self.ask(|context| context.intersection(a, b))
    }

    pub(super) fn simplified(&mut self, region: &Region) -> Result<Region, Stop> {
        self.ask(|context| context.region(&region.to_formula()))
    }

    pub(super) fn sample(&mut self, region: &Region) -> Result<Option<Vec<Time>>, Stop> {
        self.ask(|context| context.sample(region))
    }

    /// `region` without the comparisons that go without saying under the assumption, if any are left.
    pub(super) fn condition(&mut self, region: &Region) -> Result<Option<Region>, Stop> {
        if self.complement(region)?.is_empty() {
            return Ok(None);
        }
        let mut parts = region.0.clone();
        for part in &mut parts {
            for position in (0..part.len()).rev() {
                let comparison = part.remove(position);
                if !self.without(&Region(vec![part.clone()]), region)?.is_empty() {
                    part.insert(position, comparison);
                }
            }
        }
        Ok(Some(Region(parts)))
    }

    fn ask<T>(&mut self, task: impl FnOnce(&mut Context) -> Result<T, Halt>) -> Result<T, Stop> {
        task(&mut self.context).map_err(|halt| stop(self.limits, halt))
    }
}

fn stop(limits: Limits, halt: Halt) -> Stop {
    match halt {
        Halt::Interrupted => Stop::Interrupted,
        Halt::TimeLimit => limits.out_of_time(),
        Halt::MemoryLimit => Stop::MemoryLimit,
        Halt::Unsupported(_) => Stop::Unsupported(halt.to_string()),
        Halt::Internal => Stop::Internal(halt.to_string()),
        _ => Stop::Other(halt.to_string()),
    }
}

/// The region of just these values.
pub(super) fn point(values: &[Time]) -> Region {
    let equation = |(index, &value): (usize, &Time)| {
        (Affine { constant: -value, ..Affine::variable(index) }, Relation::Equal)
    };
    Region(vec![values.iter().enumerate().map(equation).collect()])
}

pub(super) fn within(region: &Region, values: &[Time]) -> Result<bool, Stop> {
    region.contains(values).ok_or(Stop::Overflow)
}
