//! Rewrites a network for languages that have no functions and no effects within expressions.
//!
//! A *flat* network has the same ids, the same runs and the same faults, though a fault may be of
//! another kind. It has no functions, and may have more slots, which no variable groups.
//!
//! - An expression is made of `Const`, `Load`, `At`, `Unary`, `Binary` other than `Power`, `And`,
//!   `Or`, `Conditional` and [`build::fault`]. So it writes nothing. Every place has a fixed base.
//! - A statement is `Eval` of a plain `Assign`, `SetClock`, `If`, `Fail`, `Require`, `Expect`,
//!   `Print`, or a `Loop` that is a plain `while`. There are no jumps.
//! - Only updates read or write scratch slots.
//!
//! Where a guard, an invariant or a query calls a function, it gets the expression that running the
//! function on unknowns gives. If that is too large, it reads a slot that updates keep right.

pub mod bounds;
pub mod build;
mod conditions;
mod derived;
mod expressions;
mod inliner;
mod statements;
pub mod stop;
pub mod symbolic;
mod target;
pub mod walk;

use tockwise_ir::{Network, Query, Statement, Sync};

pub use self::conditions::query_parts;
use self::inliner::Inliner;
pub use self::inliner::new_slot;
use crate::{Locate, Refusable};

/// A flat network and its queries.
#[derive(Clone, Debug)]
pub struct Flat {
    /// The network.
    pub network: Network,
    /// Each query, in order. That in LTL has a flat formula, but keeps its old automaton.
    pub queries: Vec<Refusable<Query>>,
    /// The code that keeps each derived slot right, as many updates end with it. It sets that first.
    pub refreshes: Vec<Vec<Statement>>,
}

/// Makes `network` flat, and with it those of `queries` that are not refused already.
pub fn flatten<'q>(
    network: &Network,
    queries: impl IntoIterator<Item = Refusable<&'q Query>>,
) -> Refusable<Flat> {
    let mut inliner = Inliner::new(network);
    let mut processes = network.processes.clone();
    for process in &mut processes {
        for location in &mut process.locations {
            location.invariant = inliner.guard(&location.invariant)?;
            for rate in &mut location.rates {
                rate.clock = inliner.pure_place(&rate.clock).at(rate.span)?;
                rate.value = inliner.pure(&rate.value).at(rate.span)?;
            }
        }
        for edge in &mut process.edges {
            edge.guard = inliner.guard(&edge.guard)?;
            if let Sync::Send(channel) | Sync::Receive(channel) = &mut edge.sync {
                *channel = inliner.pure_place(channel).at(edge.span)?;
            }
            edge.update = inliner.update(&edge.update).at(edge.span)?;
        }
    }
    let queries = queries.into_iter().map(|query| inliner.query(query?)).collect();
    for edge in processes.iter_mut().flat_map(|process| &mut process.edges) {
        inliner.refresh_after(&mut edge.update).at(edge.span)?;
    }
    let refreshes = inliner.derived.into_iter().map(|it| it.refresh).collect();
    let (slots, functions, progress) = (inliner.slots, Vec::new(), Vec::new());
    Ok(Flat {
        network: Network { slots, functions, processes, progress, ..network.clone() },
        queries,
        refreshes,
    })
}
