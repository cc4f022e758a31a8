//! A move, as one option of the process that leads it.

use tockwise_ir::{EdgeRef, Expr, Guard, ProcessId, Statement};

use super::automata::Automata;
use super::guards::Way;
use crate::flatten::build::{self, is};

/// What one process does in a move.
#[derive(Clone, Debug)]
pub enum Part {
    /// It takes this edge.
    Sure(EdgeRef),
    /// It takes one of these edges whose guard holds, and stays out only if there is none.
    Open(ProcessId, Vec<(EdgeRef, Guard)>),
}

#[derive(Clone, Debug)]
pub struct Move {
    pub lead: EdgeRef,
    /// In the order of their updates. With none, the move is a fault.
    pub parts: Vec<Part>,
    /// Nothing in it is conditional.
    pub guard: Guard,
    /// What could not be said in `guard`.
    pub doubts: Option<Doubts>,
    /// Whether it also waits until no other option is executable.
    pub is_else: bool,
}

/// What is tested once a move has begun. If that fails, the run never shows another state.
#[derive(Clone, Debug)]
pub struct Doubts {
    pub before: Guard,
    pub after: Guard,
}

impl Move {
    pub fn new(lead: EdgeRef, parts: &[Part], way: Way, doubts: Option<Doubts>) -> Self {
        let (parts, doubts) =
            if way.faults { (Vec::new(), None) } else { (parts.to_vec(), doubts) };
        Self { lead, parts, guard: way.guard, doubts, is_else: false }
    }
}

impl Part {
    pub fn process(&self) -> ProcessId {
        match self {
            Self::Sure(edge) => edge.process,
            Self::Open(process, _) => *process,
        }
    }

    /// Each edge that it may take, with the test of whether it does.
    pub fn cases(&self, automata: &Automata) -> Vec<(Expr, EdgeRef)> {
        match self {
            Self::Sure(edge) => vec![(build::TRUE, *edge)],
            Self::Open(process, options) => {
                let choice = Expr::slot(automata.choice(*process));
                options.iter().zip(1..).map(|((edge, _), it)| (is(&choice, it), *edge)).collect()
            }
        }
    }
}

/// Every edge that may be taken.
pub fn edges(automata: &Automata, parts: &[Part]) -> Vec<EdgeRef> {
    parts.iter().flat_map(|part| part.cases(automata)).map(|(_, edge)| edge).collect()
}

/// What `code` gives for the edge of each part, in order.
pub fn for_each(
    automata: &Automata,
    parts: &[Part],
    mut code: impl FnMut(&Part, EdgeRef) -> Vec<Statement>,
) -> Vec<Statement> {
    let mut all = Vec::new();
    for part in parts {
        for (test, edge) in part.cases(automata) {
            all.extend(build::only_if(test, code(part, edge)));
        }
    }
    all
}

/// The model's own updates.
pub fn update(automata: &Automata, parts: &[Part]) -> Vec<Statement> {
    for_each(automata, parts, |_, edge| automata.network.edge(edge).update.clone())
}
