//! The automaton of the behaviours that refute a formula of linear temporal logic.
//!
//! Each edge of the Büchi automaton becomes a phase. Without `X` a formula cannot tell how often a
//! letter repeats, so a phase may stand for one letter over many pieces. A loop may also stand for
//! different letters; any other edge is split until it reads only one, and must be left.

use tockwise_ir::{Buchi, BuchiEdge, Expr, Formula, Id, Ltl, Network, SlotId, UnaryOp};
use tockwise_query::ast::{Expression, Kind, Temporal};
use tockwise_query::buchi;

use crate::TooLarge;
use crate::automaton::{Automaton, Phase, Transition};
use crate::limits::unsupported;
use crate::literals::{Cube, Literals};
use crate::vocabulary::{Lowered, Vocabulary};

pub fn refuting(
    written: &Expression,
    vocabulary: &Vocabulary,
    network: &Network,
) -> Lowered<Automaton> {
    let mut atoms = Atoms { vocabulary, assertions: Vec::new() };
    let formula = atoms.formula(written)?;
    let buchi = buchi::refuting(&formula).map_err(|limit| unsupported(written.span, limit))?;
    let assertions = buchi.atoms.iter().map(|atom| atoms.assertion(atom)).collect();
    let literals = Literals::new(&network.observables, assertions);
    phases(&buchi, literals).map_err(|limit| limit.at(written.span))
}

/// The translator reads expressions over slots, so assertion `n` goes there as slot `n`.
struct Atoms<'a> {
    vocabulary: &'a Vocabulary,
    assertions: Vec<Formula>,
}

impl Atoms<'_> {
    fn formula(&mut self, written: &Expression) -> Lowered<Ltl> {
        if !written.any(&|part| matches!(part.kind, Kind::Temporal(_))) {
            return self.atom(written);
        }
        let operands = written.operands.iter().map(|operand| self.formula(operand));
        let mut operands = operands.collect::<Lowered<Vec<_>>>()?;
        Ok(match written.kind {
            Kind::Temporal(Temporal::Next) => {
                return Err(unsupported(
                    written.span,
                    "`X` on phase automata, which have no steps,",
                ));
            }
            Kind::Temporal(operator) => operator.apply(operands),
            Kind::Unary(UnaryOp::Not) => Ltl::Not(Box::new(operands.remove(0))),
            Kind::And => joined(Ltl::And, operands),
            Kind::Or => joined(Ltl::Or, operands),
            Kind::Imply => {
                let cause = Ltl::Not(Box::new(operands.remove(0)));
                Ltl::Or(Box::new([cause, operands.remove(0)]))
            }
            _ => return Err(unsupported(written.span, "this operation on temporal formulas")),
        })
    }

    fn atom(&mut self, written: &Expression) -> Lowered<Ltl> {
        let assertion = self.vocabulary.assertion(written)?;
        let known = self.assertions.iter().position(|known| *known == assertion);
        let number = known.unwrap_or_else(|| {
            self.assertions.push(assertion);
            self.assertions.len() - 1
        });
        Ok(Ltl::Atom(Expr::slot(SlotId::new(number))))
    }

    fn assertion(&self, atom: &Expr) -> Formula {
        match atom {
            Expr::Load(place) if let Some(slot) = place.as_fixed() => {
                self.assertions[slot.index()].clone()
            }
            _ => unreachable!("every atom is a slot"),
        }
    }
}

/// A balanced tree of at least one operand.
fn joined(join: fn(Box<[Ltl; 2]>) -> Ltl, mut operands: Vec<Ltl>) -> Ltl {
    if operands.len() == 1 {
        return operands.remove(0);
    }
    let right = operands.split_off(operands.len() / 2);
    join(Box::new([joined(join, operands), joined(join, right)]))
}

fn phases(buchi: &Buchi, mut literals: Literals) -> Result<Automaton, TooLarge> {
    let every_atom = (0..buchi.atoms.len()).fold(0, |all, atom| all | 1 << atom);
    let mut automaton = Automaton::default();
    // The edge that each phase stands for, and the phases of the edges that leave each state.
    let mut edges: Vec<BuchiEdge> = Vec::new();
    let mut leaving = Vec::new();
    for (state, outgoing) in buchi.states.iter().enumerate() {
        let first = edges.len();
        let mut fleeting = Vec::new();
        for edge in outgoing {
            let is_loop = edge.target as usize == state;
            let label = Cube { positive: edge.positive, negative: edge.negative };
            for cube in literals.split(label, &|_| if is_loop { 0 } else { every_atom })? {
                let name = format!("s{}", edges.len() + 1);
                let phase =
                    automaton.add_phase(Phase::new(name, literals.formula(cube)?, state == 0));
                edges.push(*edge);
                // A phase that lacks a mark has to be left anyway.
                if !is_loop && edge.marks.count_ones() == buchi.sets {
                    fleeting.push(phase);
                }
                automaton.check_size()?;
            }
        }
        automaton.must_leave.push(fleeting);
        leaving.push(first..edges.len());
    }
    for (source, edge) in edges.iter().enumerate() {
        let targets = leaving[edge.target as usize].clone().filter(|&target| target != source);
        automaton.transitions.extend(targets.map(|target| Transition::new(source, target)));
        automaton.check_size()?;
    }
    let unmarked =
        |set| (0..edges.len()).filter(|&phase| edges[phase].marks >> set & 1 == 0).collect();
    automaton.must_leave.extend((0..buchi.sets).map(unmarked));
    Ok(automaton)
}
