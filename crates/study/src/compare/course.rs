//! A path of a graph: its exact times, its word, and its audit.

use num_integer::Integer;
use tockwise_ir::{Behaviour, Ending, Predicate, Query, Runs, Step, Stretch, Time, Trace, Verdict};
use tockwise_search::Leg;
use tockwise_semantics::Reset;
use tockwise_zone::{Bound, Constraint};

use crate::graph::{Graph, Jump, SPARE, Settled, SiteId, too_fine};
use crate::observer::Probes;
use crate::word::{Piece, Word};

/// A move or a restart of the spare clock, and then perhaps a delay.
pub(super) struct Hop {
    /// The number of a jump from the state of the hop before.
    pub via: Option<u32>,
    pub site: SiteId,
    pub waits: bool,
    /// What holds at its end.
    pub ends: Vec<Constraint>,
}

/// Hops from [`SiteId::START`] on, with the delay of each.
pub(super) struct Course {
    hops: Vec<Hop>,
    delays: Vec<Time>,
}

impl Course {
    /// The earliest run along `hops`, if there is one.
    pub fn new(graph: &mut Graph, hops: Vec<Hop>) -> Settled<Option<Self>> {
        let jumps = jumps(graph, &hops)?;
        let jumps: Vec<_> = jumps.iter().map(|jump| jump.as_ref().map(Taken::get)).collect();
        let invariants =
            hops.iter().flat_map(|hop| graph[hop.site].invariant.iter().chain(&hop.ends));
        let tests = invariants.chain(jumps.iter().flatten().flat_map(|jump| &jump.guard));
        let offsets = jumps.iter().flatten().flat_map(|jump| &jump.carry).map(|it| it.1);
        // Strict bounds are met by a fraction of this, so it had better be large.
        let step =
            tests.map(|it| it.bound.value()).chain(offsets).fold(graph.unit, |a, b| a.gcd(&b));
        let width = jumps.iter().flatten().map(|jump| jump.carry.len() as u32).fold(1, u32::max);
        let mut bank = Bank { first: 0, width, step };
        let legs = hops.iter().zip(jumps).map(|(hop, jump)| bank.leg(graph, hop, jump));
        let legs = legs.collect::<Settled<Vec<_>>>()?;
        let delays = tockwise_search::delays_along(&legs, 2 * width as usize);
        let Some(delays) = delays else { return Ok(None) };
        let step = Time::new(step.into(), graph.unit.into());
        Ok(Some(Self { hops, delays: delays.into_iter().map(|delay| delay * step).collect() }))
    }

    pub fn word(&self, graph: &Graph) -> Word {
        let piece = |(hop, &length): (&Hop, _)| {
            Some(Piece { valuation: graph[hop.site].valuation()?, length })
        };
        self.hops.iter().zip(&self.delays).filter_map(piece).collect()
    }

    /// Has `audit` replay it on the model itself, and see that it shows `word`.
    pub fn confirm(&self, graph: &mut Graph, word: &Word) -> Settled<()> {
        // Each jump with the time until the next.
        let mut moves: Vec<(Taken, Time)> = Vec::new();
        for (jump, &delay) in jumps(graph, &self.hops)?.into_iter().zip(&self.delays) {
            moves.extend(jump.map(|jump| (jump, Time::ZERO)));
            moves.last_mut().into_iter().for_each(|(_, time)| *time += delay);
        }
        // What happens at the very end is no part of the word.
        while moves.pop_if(|(_, time)| *time == Time::ZERO).is_some() {}
        let moves: Vec<_> = moves.iter().map(|(jump, time)| (jump.get(), *time)).collect();
        match replay(graph, &moves) {
            Ok(shown) if shown == *word => Ok(()),
            Ok(_) => Err(Verdict::internal_error("the run found shows another word")),
            Err(flaw) => Err(Verdict::internal_error(&format!("a word does not replay: {flaw}"))),
        }
    }
}

/// One of the jumps of a state.
struct Taken(std::rc::Rc<[Jump]>, u32);

impl Taken {
    fn get(&self) -> &Jump {
        &self.0[self.1 as usize]
    }
}

fn jumps(graph: &mut Graph, hops: &[Hop]) -> Settled<Vec<Option<Taken>>> {
    let sources = [SiteId::START].into_iter().chain(hops.iter().map(|hop| hop.site));
    let jump = |(hop, from): (&Hop, _)| hop.via.map(|via| Ok(Taken(graph.jumps(from)?, via)));
    hops.iter().zip(sources).map(jump).map(Option::transpose).collect()
}

/// A jump sets all clocks at once, so states take turns in two banks of clocks.
struct Bank {
    first: u32,
    width: u32,
    /// The ticks that count as 1.
    step: i64,
}

impl Bank {
    fn clock(&self, clock: u32) -> u32 {
        if clock == 0 { 0 } else { self.first + clock }
    }

    fn constraints(&self, constraints: &[Constraint]) -> Vec<Constraint> {
        let restate = |it: &Constraint| {
            let bound = Bound::new(it.bound.value() / self.step, it.bound.is_strict());
            Constraint::new(self.clock(it.left), self.clock(it.right), bound)
        };
        constraints.iter().map(restate).collect()
    }

    fn leg(&mut self, graph: &Graph, hop: &Hop, jump: Option<&Jump>) -> Settled<Leg> {
        let mut leg = Leg { may_delay: hop.waits, ..Leg::default() };
        if let Some(jump) = jump {
            leg.guard = self.constraints(&jump.guard);
            let next = self.width - self.first;
            for (clock, &(from, offset)) in (next + 1..).zip(&jump.carry) {
                let offset = (offset / self.step).try_into().map_err(|_| too_fine())?;
                leg.resets.push(Reset { clock, from: self.clock(from), offset });
            }
            self.first = next;
        } else {
            leg.resets.push(Reset { clock: self.clock(SPARE), from: 0, offset: 0 });
        }
        leg.entry = self.constraints(&graph[hop.site].invariant);
        leg.exit = [leg.entry.clone(), self.constraints(&hop.ends)].concat();
        Ok(leg)
    }
}

/// The word that `audit` sees. The first of `moves` enters an initial state.
fn replay(graph: &Graph, moves: &[(&Jump, Time)]) -> Result<Word, String> {
    let (network, observer) = (graph.plan.network, graph.plan.observer);
    let initial = moves[0].0.cause.initial.clone();
    let later = moves[1..].iter().map(|(jump, _)| jump.cause.steps.as_slice());
    if let Probes::Signals(_, query) = &observer.probes {
        let pieces = moves.iter().zip(later.chain([&[][..]])).map(|(&(jump, length), steps)| {
            Stretch { values: jump.cause.signals.to_vec(), length, edges: steps.concat() }
        });
        let behaviour = Behaviour {
            parameters: Vec::new(),
            initial: query.premises.iter().copied().zip(initial).collect(),
            pieces: pieces.collect(),
            repeat_from: 0,
        };
        tockwise_audit::check_beginning(network, query, &behaviour).map_err(|it| it.to_string())?;
        return observer.word_of_behaviour(&behaviour);
    }
    let steps = moves.iter().zip(later).flat_map(|(&(_, delay), steps)| {
        let delays = [delay].into_iter().chain(std::iter::repeat(Time::ZERO));
        delays.zip(steps).map(|(delay, edges)| Step { delay, edges: edges.clone() })
    });
    let final_delay = moves[moves.len() - 1].1;
    let trace = Trace { initial, steps: steps.collect(), final_delay, ending: Ending::Witness };
    let run = tockwise_audit::replay(
        network,
        &Query::Reachable(Predicate::TRUE),
        Runs::default(),
        &trace,
    );
    observer.word_of_run(network, &run.map_err(|it| it.to_string())?)
}
