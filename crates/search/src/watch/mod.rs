//! The zone graph with a query watching it.
//!
//! A state has one more word in its key: a phase, and a convex cell of the predicate that the run
//! must stay in, a state of a Büchi automaton, or a part of a countertrace.
//! Every query about whole paths is a [`Watch`]:
//!
//! | query | starts | stays within | accepts |
//! |---|---|---|---|
//! | `E[] p`, `A<> !p` | at once | `p` | any maximal path |
//! | `p --> q` | at any `p` | `!q` | any maximal path |
//! | `p -->[<=t] q` | at any `p` | `!q` | more than `t` on a timer |
//! | `dc` | at once | each part in turn | the end of the last part |
//! | `E[]<> p` | at once | | a cycle that passes `p` |
//! | progress `p` | at any `!p` | `!p` | any cycle |
//! | never | at once | | a forbidden state, or a cycle that passes another |
//! | `ltl` | at once | | what the automaton accepts |
//! | is `sup{p}: x` unbounded? | anywhere | no write to `x` | a cycle that takes time and leads to `p` |
//!
//! Fairness and time divergence cost extra steps and a clock. So a graph is first explored without
//! them, which finds more cycles, and becomes *strict* only where such a cycle has to be judged.

mod cells;
mod chop;
mod emitter;
mod endings;
mod fairness;
pub(crate) mod marks;
mod steps;

use tockwise_ir::{Buchi, Runs};
use tockwise_semantics::{Abort, Code, Condition, Reading};
use tockwise_zone::{ClockLimit, Limits, Width, Zone};

use crate::graph::{Glance, Graph, Sink, Source, for_each_start};
use crate::halt::Halt;
use crate::space::Space;
use cells::{Cell, Cutter};
pub(crate) use chop::Chop;
use chop::Stage;
use emitter::Emitter;
pub(crate) use endings::Finding;

/// A predicate, and the value that it is to have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test<'s> {
    pub(crate) condition: &'s Condition,
    pub(crate) truth: bool,
    /// Whether its value can differ within a zone.
    pub(crate) timed: bool,
}

/// What is watched for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch<'s> {
    /// Where watching may begin; without one it begins with the run.
    pub(crate) trigger: Option<Test<'s>>,
    /// What holds for as long as the run is watched.
    pub(crate) within: Option<Test<'s>>,
    /// A clock that starts with the watching, and the value that it is to pass. If time has to
    /// diverge, the run must then go on to do that.
    pub(crate) timer: Option<(u32, i64)>,
    /// The parts that the run has to go through. If time has to diverge, it must then do that.
    pub(crate) chop: Option<Chop<'s>>,
    /// What a cycle has to pass.
    pub(crate) recurrence: Option<Test<'s>>,
    /// What has to accept the run, and the code of its atoms.
    pub(crate) automaton: Option<(&'s Buchi, Vec<Code>)>,
    /// A clock that no watched move may write, and what a cycle has to lead to. Waiting for ever
    /// then counts as a cycle too.
    pub(crate) growing: Option<(u32, Test<'s>)>,
    /// What settles the query as soon as it is reached.
    pub(crate) forbidden: Option<Test<'s>>,
    /// Whether only cycles count, and no path that idles or is stuck.
    pub(crate) endless: bool,
    /// Whether only a deadlock may idle.
    pub(crate) restless: bool,
    pub(crate) runs: Runs,
    /// The clock that tells when time has passed, if it has to diverge, and its period.
    pub(crate) ticker: Option<(u32, i64)>,
}

impl<'s> Watch<'s> {
    /// The limits of a timer that is to pass `deadline`, where it is in use.
    pub(crate) fn timer_limit(deadline: i64) -> ClockLimit {
        ClockLimit { lower: deadline, ..ClockLimit::INACTIVE }
    }

    /// Whether a run can be watched from its first trigger on, and be free again once it leaves what it
    /// had to stay within. Where clocks decide neither, that loses no run and spares a copy of many
    /// states. Otherwise each run goes on free, and a copy of it is watched from each trigger.
    fn may_alternate(&self) -> bool {
        self.trigger
            .zip(self.within)
            .is_some_and(|(trigger, within)| !trigger.timed && !within.timed)
    }

    /// The phase in which cycles and ends count, if any do.
    fn accepting_phase(&self) -> Option<Phase> {
        match self.timer.is_some() || self.chop.is_some() {
            false => Some(Phase::Watched),
            true => self.runs.non_zeno.then_some(Phase::Overdue),
        }
    }

    /// The part of a countertrace that a run is in.
    fn part(&self, tag: Tag) -> Option<&Stage<'s>> {
        self.chop.as_ref()?.part(tag)
    }

    pub(crate) fn wants_cycles(&self) -> bool {
        self.accepting_phase().is_some()
    }

    /// The marks that a cycle needs, in the strict graph or in the lenient one.
    pub(crate) fn needed_marks(&self, strict: bool) -> u32 {
        let sets = self.automaton.as_ref().map_or(0, |(automaton, _)| (1 << automaton.sets) - 1);
        let recurrence = self.recurrence.map_or(0, |_| marks::RECURRENCE);
        let tick = if strict && self.ticker.is_some() { marks::TICK } else { 0 };
        marks::WATCHED | marks::MOVE | sets | recurrence | tick
    }

    /// Switches off the clocks of the query that have no use under `tag`.
    #[inline]
    fn adjust<W: Width>(&self, tag: Tag, limits: &mut Limits<W>) {
        let used = |used, limit| if used { limit } else { ClockLimit::INACTIVE };
        if let Some((timer, deadline)) = self.timer {
            limits.set(timer, used(tag.phase == Phase::Watched, Self::timer_limit(deadline)));
        }
        if let Some(chop) = &self.chop {
            limits.set(chop.clock, chop.part(tag).map_or(ClockLimit::INACTIVE, |part| part.limit));
        }
        if let Some((ticker, period)) = self.ticker {
            limits.set(ticker, used(tag.strict, Self::timer_limit(period)));
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    /// Before the trigger.
    #[default]
    Free,
    Watched,
    /// After the timer has passed its value, or the last part has ended.
    Overdue,
}

/// The last word of a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Tag {
    phase: Phase,
    /// Whether ticks and steps for fairness are taken from here.
    strict: bool,
    /// The cell, the part, or the state of the automaton. One past its last state stands for a run
    /// that stays hidden.
    index: u32,
}

impl Tag {
    fn word(self) -> u32 {
        self.index << 3 | u32::from(self.strict) << 2 | self.phase as u32
    }

    fn from_word(word: u32) -> Self {
        let phase = [Phase::Free, Phase::Watched, Phase::Overdue][word as usize & 3];
        Self { phase, strict: word & 4 != 0, index: word >> 3 }
    }
}

pub(crate) struct WatchedGraph<'s, W: Width> {
    watch: &'s Watch<'s>,
    pub(crate) source: Source<'s, W>,
    tag: Tag,
    /// The cells of the current discrete state, while it is watched; none for just the whole.
    cells: Vec<Cell>,
    /// The atoms of the automaton that are true, unless one is invalid.
    valuation: Option<u64>,
    stutters: foldhash::HashMap<(u32, u64), bool>,
    emitter: Emitter<'s, W>,
    scratch: Zone<W>,
}

impl<'s, W: Width> WatchedGraph<'s, W> {
    pub(crate) fn new(space: &'s Space<'s>, watch: &'s Watch<'s>) -> Self {
        Self {
            watch,
            source: Source::new(space),
            tag: Tag::default(),
            cells: Vec::new(),
            valuation: None,
            stutters: foldhash::HashMap::default(),
            emitter: Emitter::new(space, watch, Cutter::new(space, watch.within)),
            scratch: Zone::unbounded(space.clocks),
        }
    }

    /// From now on, successors in the accepting phase are strict, and no run leaves that phase.
    /// So no cycle passes through another.
    pub(crate) fn become_strict(&mut self) {
        self.emitter.alternates = false;
        self.emitter.strict = self.watch.runs.fair || self.watch.ticker.is_some();
    }

    /// Whether the current state is in the phase in which cycles and ends count.
    pub(crate) fn is_accepting(&self) -> bool {
        Some(self.tag.phase) == self.watch.accepting_phase()
    }

    fn read_atoms(&mut self) -> Result<Option<u64>, Abort> {
        let mut valuation = 0;
        for (bit, &atom) in self.watch.automaton.iter().flat_map(|(_, atoms)| atoms).enumerate() {
            match self.source.stepper.read(atom)? {
                Reading::Value(value, _) => valuation |= u64::from(value != 0) << bit,
                Reading::Invalid(_) => return Ok(None),
            }
        }
        Ok(Some(valuation))
    }

    /// The cell that the current state lies in.
    fn cell(&self) -> &Cell {
        self.cells.get(self.tag.index as usize).unwrap_or(Cell::WHOLE)
    }

    /// Whether the query can be evaluated throughout the current state, as far as runs depend on it.
    fn is_valid(&self) -> bool {
        self.valuation.is_some() && self.cell().valid
    }
}

impl<W: Width> Graph<W> for WatchedGraph<'_, W> {
    fn key_words(&self) -> usize {
        self.source.space.program.key_words() + 1
    }

    fn roots(&mut self, sink: &mut impl Sink<W>) -> Result<(), Halt> {
        for_each_start(self, |graph| &mut graph.source, |graph| graph.enter_initial(sink))
    }

    fn load(&mut self, key: &[u32], zone: &[u32]) -> Result<(), Abort> {
        let (tag, key) = key.split_last().expect("a key ends with a tag");
        self.tag = Tag::from_word(*tag);
        self.source.enter(key);
        self.watch.adjust(self.tag, &mut self.source.limits);
        self.source.unpack(zone)?;
        self.cells.clear();
        if self.source.stepper.is_hidden() {
            self.valuation = Some(0);
            return Ok(());
        }
        self.valuation = self.read_atoms()?;
        if let Some(within) = self.watch.within.filter(|_| self.tag.phase == Phase::Watched)
            && (within.timed || self.source.glance(within.condition)? == Glance::MayBeInvalid)
        {
            self.emitter.cutter.cells(key, &mut self.cells)?;
        }
        Ok(())
    }

    fn source(&self) -> &Source<'_, W> {
        &self.source
    }

    fn successors(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        if self.is_valid() { self.take_steps(sink) } else { Ok(()) }
    }
}
