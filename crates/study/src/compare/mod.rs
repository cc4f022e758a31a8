//! Compares what the models of a study can do, at one point of its grid.
//!
//! A `stay` is the set of states that are consistent with a word. On that rest `membership`, which is
//! exact for one word, and the `panel`, which compares all continuations of one. `sample` chooses
//! words for the panel, `valuations` explores each model in full, and `shrink` tidies what is found.

mod course;
mod membership;
mod panel;
mod sample;
mod shrink;
mod stay;
mod valuations;
mod window;

use std::collections::BTreeSet;

use num_integer::Integer;
use num_traits::CheckedMul;
use tockwise_ir::Verdict;

use self::membership::Ticked;
use self::panel::{Interruption, Panel, Walked};
use self::window::{FOREVER, ROOM};
use crate::Sampling;
use crate::graph::{Graph, Plan, Settled, too_fine};
use crate::report::{Difference, Status, Trial, Valuations};
use crate::word::{Alphabet, Valuation, Word};

/// The ticks between two neighbouring multiples of all constants and lengths.
const FINENESS: i64 = 1 << 10;

/// What one model can show.
pub(crate) type Shown = Settled<BTreeSet<Valuation>>;

pub(crate) fn reachable(plan: &Settled<Plan>) -> Shown {
    let plan = plan.as_ref().map_err(Verdict::clone)?;
    valuations::reachable(&mut Graph::new(plan, plan.denominator)?)
}

/// One thread's means of asking the models about words.
pub(crate) struct Jury<'a> {
    plans: &'a [Settled<Plan<'a>>],
    /// One for each unit that some word has needed.
    panels: Vec<Panel<'a>>,
}

impl<'a> Jury<'a> {
    pub fn new(plans: &'a [Settled<Plan<'a>>]) -> Self {
        Self { plans, panels: Vec::new() }
    }

    /// For each model, `Satisfied` if it allows `word` and `audit` confirms that, or `Violated`.
    pub fn judge(&mut self, word: &Word) -> Vec<Verdict> {
        self.ask(word, |graph, pieces| membership::allows_audited(graph, pieces, word))
    }

    /// Compares the models along words of its own choice.
    pub fn sample(&mut self, sampling: Sampling) -> Trial {
        self.trial(&Word::default(), |panel, _| sample::sample(panel, sampling))
    }

    /// Compares the models along each word, up to the first difference.
    pub fn follow<'w>(&mut self, words: impl Iterator<Item = &'w Word>) -> Trial {
        let mut whole = Trial { words: 0, stops: self.refusals(), difference: None };
        for word in words {
            let trial = self.trial(word, |panel, pieces| panel.follow(pieces));
            whole.words += 1;
            whole
                .stops
                .iter_mut()
                .zip(trial.stops)
                .for_each(|(old, new)| *old = old.take().or(new));
            if trial.difference.is_some() {
                return Trial { difference: trial.difference, ..whole };
            }
        }
        whole
    }

    /// Compares what the models can show, and finds a word for a valuation that only some can.
    pub fn valuations(&mut self, shown: Vec<Shown>) -> Valuations {
        let sets = || shown.iter().flatten();
        let is_rare = |valuation: &&Valuation| !sets().all(|set| set.contains(valuation));
        let rare: BTreeSet<_> = sets().flatten().filter(is_rare).copied().collect();
        let is_void = sets().all(BTreeSet::is_empty);
        let count = |shown: &Shown| match shown {
            Ok(_) if is_void => {
                Err(Verdict::Error("it has no run on which time diverges".to_owned()))
            }
            _ => shown.as_ref().map(BTreeSet::len).map_err(Verdict::clone),
        };
        let mut counts: Vec<_> = shown.iter().map(count).collect();
        let owners =
            (0..shown.len()).filter(|&it| shown[it].iter().any(|it| !it.is_disjoint(&rare)));
        let mut differences = Vec::new();
        for model in owners {
            let found = self.word_to(model, &rare).and_then(|word| self.confirm(word));
            match found {
                Ok(difference) => differences.push(difference),
                Err(verdict) => counts[model] = Err(verdict),
            }
        }
        let difference = differences.into_iter().min_by_key(|it| it.word.pieces().len());
        Valuations { counts, differ: !rare.is_empty(), difference }
    }

    /// The plainest word that can be made of these.
    pub fn plainest<'d>(
        &mut self,
        alphabet: &Alphabet,
        found: impl Iterator<Item = &'d Difference>,
    ) -> Option<Difference> {
        let best = found.min_by_key(|difference| shrink::weight(alphabet, &difference.word))?;
        let tells = |word: &Word| are_split(&self.ask(word, membership::allows));
        let word = shrink::shrink(alphabet, best.word.clone(), tells);
        Some(self.confirm(word).unwrap_or_else(|_| best.clone()))
    }

    fn word_to(&mut self, model: usize, wanted: &BTreeSet<Valuation>) -> Settled<Word> {
        let (panel, _) = self.panel(&Word::default())?;
        let seat = panel.seats.iter_mut().find(|(number, _)| *number == model);
        valuations::word_to(&mut seat.expect("it has been explored").1, wanted)
    }

    /// Asks afresh about a word that was found to tell models apart.
    fn confirm(&mut self, word: Word) -> Settled<Difference> {
        let verdicts = self.judge(&word);
        if are_split(&verdicts) {
            return Ok(Difference { word, verdicts });
        }
        let is_settled = |it: &Verdict| matches!(it, Verdict::Satisfied | Verdict::Violated);
        let open = verdicts
            .into_iter()
            .filter(|it| !is_settled(it))
            .max_by_key(|it| Status::of([it], None));
        Err(open.unwrap_or_else(|| Verdict::internal_error("a difference was not confirmed")))
    }

    fn refusals(&self) -> Vec<Option<Verdict>> {
        self.plans.iter().map(|plan| plan.as_ref().err().cloned()).collect()
    }

    fn ask(
        &mut self,
        word: &Word,
        allows: impl Fn(&mut Graph, &Ticked) -> Settled<bool>,
    ) -> Vec<Verdict> {
        let mut verdicts = self.refusals();
        let rest = self.panel(word).map(|(panel, pieces)| {
            for (model, graph) in &mut panel.seats {
                let verdict = |yes| if yes { Verdict::Satisfied } else { Verdict::Violated };
                verdicts[*model] = Some(allows(graph, &pieces).map_or_else(|stop| stop, verdict));
            }
        });
        let failure = || rest.clone().expect_err("each model has a seat or a refusal");
        verdicts.into_iter().map(|verdict| verdict.unwrap_or_else(failure)).collect()
    }

    fn trial(
        &mut self,
        word: &Word,
        walk: impl FnOnce(&mut Panel, &Ticked) -> Walked<()>,
    ) -> Trial {
        let mut trial = Trial { words: 0, stops: self.refusals(), difference: None };
        let ended = self.panel(word).map(|(panel, pieces)| {
            let ended = if panel.seats.len() > 1 { walk(panel, &pieces) } else { Ok(()) };
            trial.words = std::mem::take(&mut panel.looks);
            ended
        });
        let ended = ended.and_then(|ended| match ended {
            Ok(()) => Ok(None),
            Err(Interruption::Difference(word)) => self.confirm(word).map(Some),
            Err(Interruption::Stop(model, verdict)) => {
                trial.stops[model] = Some(verdict);
                Ok(None)
            }
        });
        match ended {
            Ok(difference) => trial.difference = difference,
            Err(verdict) => {
                trial.stops.iter_mut().for_each(|it| _ = it.get_or_insert(verdict.clone()))
            }
        }
        trial
    }

    /// A panel in whose ticks the lengths of `word` are whole and leave room, and those lengths.
    fn panel(&mut self, word: &Word) -> Settled<(&mut Panel<'a>, Ticked)> {
        let plans = || self.plans.iter().flatten();
        let denominator = common_multiple(plans().map(|plan| plan.denominator.into()))?;
        let lengths = word.pieces().iter().map(|piece| *piece.length.denom());
        let needed = common_multiple(lengths.chain([denominator.into()]))?;
        let known = self.panels.iter().position(|panel| panel.unit % (needed * ROOM) == 0);
        if known.is_none() {
            let unit = needed * FINENESS;
            let (mut seats, mut horizon) = (Vec::new(), unit);
            for (model, plan) in self.plans.iter().enumerate() {
                let Ok(plan) = plan else { continue };
                let graph = Graph::new(plan, unit)?;
                horizon = horizon.max(2 * graph.ticks(plan.greatest)? + unit);
                seats.push((model, graph));
            }
            self.panels.push(Panel {
                seats,
                unit,
                grain: unit / denominator,
                horizon,
                looks: 0,
                work: 0,
            });
        }
        let number = known.unwrap_or(self.panels.len() - 1);
        let panel = &mut self.panels[number];
        let mut left = i128::from(FOREVER / 4);
        let pieces = word.pieces().iter().map(|piece| {
            let ticks = piece.length.checked_mul(&i128::from(panel.unit).into())?.to_integer();
            left = left.checked_sub(ticks).filter(|&left| left > 0)?;
            Some((piece.valuation, ticks as i64))
        });
        let pieces = pieces.collect::<Option<_>>().ok_or_else(too_fine)?;
        Ok((panel, pieces))
    }
}

fn common_multiple(mut numbers: impl Iterator<Item = i128>) -> Settled<i64> {
    const LIMIT: i128 = 1 << 32;
    let multiple = numbers.try_fold(1, |common: i128, number| {
        Some(common.lcm(&number.min(LIMIT))).filter(|&common| common < LIMIT)
    });
    multiple.map(|multiple| multiple as i64).ok_or_else(too_fine)
}

fn are_split(verdicts: &[Verdict]) -> bool {
    verdicts.contains(&Verdict::Satisfied) && verdicts.contains(&Verdict::Violated)
}
