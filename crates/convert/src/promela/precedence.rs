//! Makes the moves that begin at one location give way to each other as their ranks say.

use tockwise_ir::EdgeRef;

use super::automata::Automata;
use super::guards;
use super::moves::{self, Move};
use crate::{Refusable, Refusal};

/// `listens` tells whether the location also has options that receive, which Spin's `else` dislikes.
pub fn rank(automata: &Automata, options: &mut Vec<Move>, listens: bool) -> Refusable<()> {
    let precedence = |it: &Move| automata.network.edge(it.lead).precedence;
    let edges = |it: &Move| match it.parts.is_empty() {
        true => vec![it.lead],
        false => moves::edges(automata, &it.parts),
    };
    let (unranked, mut ranked) = (std::mem::take(options), Vec::new());
    let edges: Vec<_> = unranked.iter().map(edges).collect();
    for (option, own) in unranked.iter().zip(&edges) {
        let is_rival = |(other, theirs): &(&Move, &Vec<EdgeRef>)| {
            precedence(other).patience == precedence(option).patience
                && outranks(automata, theirs, own)
        };
        let rivals: Vec<_> = unranked.iter().zip(&edges).filter(is_rival).map(|it| it.0).collect();
        let span = automata.network.edge(option.lead).span;
        let refusal = || Refusal::new("an `else` or escape beside so involved a move", span);
        if rivals.iter().any(|rival| rival.doubts.is_some()) {
            return Err(refusal());
        }
        if rivals.iter().any(|rival| rival.guard.is_empty()) {
            continue;
        }
        let is_last = !rivals.is_empty() && rivals.len() + 1 == unranked.len();
        let is_plain = option.guard.is_empty() && precedence(option).patience == 0;
        if is_last && is_plain && (automata.is_timed() || !listens) {
            ranked.push(Move { is_else: true, ..option.clone() });
            continue;
        }
        let bounds = automata.bounds();
        for turn in
            guards::neither(&bounds, rivals.iter().map(|it| &it.guard)).ok_or_else(refusal)?
        {
            let ways =
                guards::ways(&bounds, &[&turn[..], &option.guard].concat()).ok_or_else(refusal)?;
            ranked.extend(
                ways.into_iter()
                    .map(|way| Move::new(option.lead, &option.parts, way, option.doubts.clone())),
            );
        }
    }
    ranked.sort_by_key(|option| option.is_else);
    *options = ranked;
    Ok(())
}

fn outranks(automata: &Automata, these: &[EdgeRef], those: &[EdgeRef]) -> bool {
    let rank = |edge| automata.network.edge(edge).precedence.rank;
    let first = these.iter().zip(those).find(|(this, that)| this != that);
    first.is_some_and(|(&this, &that)| this.process == that.process && rank(this) > rank(that))
}
