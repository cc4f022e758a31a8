//! Makes a word that tells models apart as plain as it can: few pieces and changes, round lengths.

use foldhash::HashSet;
use tockwise_ir::Time;

use crate::word::{Alphabet, Piece, Word};

/// The most pieces, over all words that are tried.
const MOST_PIECES: usize = 20_000;

/// Of two words, that with the lesser weight is the plainer.
pub(super) fn weight(alphabet: &Alphabet, word: &Word) -> (usize, usize, i128, Time) {
    let pieces = word.pieces();
    let observables = 0..alphabet.observables().len();
    let changes = pieces.windows(2).map(|pair| {
        let value = |side: usize, observable| alphabet.value(pair[side].valuation, observable);
        observables.clone().filter(|&it| value(0, it) != value(1, it)).count()
    });
    let lengths = || pieces.iter().map(|piece| piece.length);
    (pieces.len(), changes.sum(), lengths().map(|it| *it.denom()).sum(), lengths().sum())
}

/// `word`, or a plainer one that also `tells` models apart.
pub(super) fn shrink(
    alphabet: &Alphabet,
    mut word: Word,
    mut tells: impl FnMut(&Word) -> bool,
) -> Word {
    let (mut tried, mut budget) = (HashSet::default(), MOST_PIECES);
    loop {
        let (pieces, limit) = (word.pieces(), weight(alphabet, &word));
        let candidates = shorter(pieces).chain(calmer(alphabet, pieces)).chain(rounder(pieces));
        let mut candidates = candidates
            .filter(|it| !it.pieces().is_empty() && weight(alphabet, it) < limit)
            .filter(|it| tried.insert(it.clone()))
            .take_while(|it| {
                budget = budget.saturating_sub(it.pieces().len());
                budget > 0
            });
        let plainer = candidates.find(&mut tells);
        drop(candidates);
        match plainer {
            Some(plainer) => word = plainer,
            None => return word,
        }
    }
}

/// The word without a stretch of pieces, whose time is dropped or goes to a neighbour.
fn shorter(pieces: &[Piece]) -> impl Iterator<Item = Word> {
    let all = pieces.len();
    let counts =
        (1..all).rev().filter(move |&count| all <= 12 || count.is_power_of_two() || count < 8);
    let stretches =
        counts.flat_map(move |count| (0..=all - count).rev().map(move |at| (at, at + count)));
    stretches.flat_map(move |(from, to)| {
        let length = pieces[from..to].iter().map(|piece| piece.length).sum();
        let neighbours = [from.checked_sub(1), (to < all).then_some(to)].into_iter().flatten();
        let fillers = neighbours.map(move |neighbour| Some(Piece { length, ..pieces[neighbour] }));
        [None].into_iter().chain(fillers).map(move |filler| {
            pieces[..from]
                .iter()
                .copied()
                .chain(filler)
                .chain(pieces[to..].iter().copied())
                .collect()
        })
    })
}

/// The word in which one observable leaves out a change, or that and all later ones.
fn calmer(alphabet: &Alphabet, pieces: &[Piece]) -> impl Iterator<Item = Word> {
    let observables = 0..alphabet.observables().len();
    let places =
        observables.flat_map(|observable| (1..pieces.len()).map(move |at| (observable, at)));
    places.flat_map(move |(observable, from)| {
        let value = move |at: usize| alphabet.value(pieces[at].valuation, observable);
        let next_change = (from..pieces.len()).find(|&at| value(at) != value(from));
        let ends = [Some(pieces.len()), next_change].into_iter().flatten();
        ends.filter(move |_| value(from) != value(from - 1)).map(move |to| {
            let mut calm = pieces.to_vec();
            for Piece { valuation, .. } in &mut calm[from..to] {
                *valuation = alphabet.with(*valuation, observable, value(from - 1));
            }
            calm.into_iter().collect()
        })
    })
}

/// The word with another length for one piece, perhaps at the cost of a piece nearby.
fn rounder(pieces: &[Piece]) -> impl Iterator<Item = Word> {
    const NEARBY: usize = 4;
    let alone = (0..pieces.len()).map(|at| (at, None));
    let paired = (0..pieces.len()).flat_map(|at| {
        let nearby = at.saturating_sub(NEARBY)..pieces.len().min(at + NEARBY + 1);
        nearby.filter(move |&other| other != at).map(move |other| (at, Some(other)))
    });
    alone.chain(paired).flat_map(move |(at, payer)| {
        let old = pieces[at].length;
        let parts = [1, 2, 4, 8].into_iter().filter(move |parts| parts < old.denom());
        let rounded = parts.flat_map(move |it| [(old * it).floor() / it, (old * it).ceil() / it]);
        let less = [Time::ONE, (old / 2).floor(), old.ceil() - 1].into_iter();
        less.filter(move |_| payer.is_none()).chain(rounded).map(move |new| {
            let mut changed = pieces.to_vec();
            changed[at].length = new;
            payer.into_iter().for_each(|payer| changed[payer].length += old - new);
            changed.into_iter().collect()
        })
    })
}
