//! A model compiled for comparison, which the graphs of all threads share.

use tockwise_ir::Network;
use tockwise_search::{Allowance, Unfolding};

use super::automata::Automata;
use super::phases::{Premises, Product};
use super::{Settled, Unfold};
use crate::observer::{Observer, Probes};

pub(crate) struct Plan<'a> {
    pub network: &'a Network,
    pub observer: &'a Observer<'a>,
    pub allowance: &'a Allowance<'a>,
    /// The model's constants count in parts of a unit of time, of which there are this many.
    pub denominator: i64,
    /// The greatest constant that a clock is tested against.
    pub greatest: i64,
    compiled: Compiled<'a>,
}

enum Compiled<'a> {
    Automata(Box<Unfolding<'a>>),
    Phases(Premises),
}

impl<'a> Plan<'a> {
    pub fn new(
        network: &'a Network,
        observer: &'a Observer<'a>,
        allowance: &'a Allowance<'a>,
    ) -> Settled<Self> {
        let (denominator, greatest, compiled) = match &observer.probes {
            Probes::Data(expressions) => {
                let unfolding = Box::new(Unfolding::new(network, expressions, allowance)?);
                (1, unfolding.greatest_constant(), Compiled::Automata(unfolding))
            }
            Probes::Signals(signals, query) => {
                let premises = Premises::new(network, &query.premises, signals)?;
                (premises.denominator, premises.greatest(), Compiled::Phases(premises))
            }
        };
        Ok(Self { network, observer, allowance, denominator, greatest, compiled })
    }

    pub(super) fn unfold(&'a self) -> Box<dyn Unfold + 'a> {
        match &self.compiled {
            Compiled::Automata(unfolding) => Box::new(Automata::new(self, unfolding)),
            Compiled::Phases(premises) => Box::new(Product::new(self, premises)),
        }
    }
}
