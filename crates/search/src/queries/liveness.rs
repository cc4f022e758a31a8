//! Queries about whole paths: is there a path that a [`Watch`] accepts?
//!
//! The exploration finds the paths that end, and keeps the links that decide whether there can be
//! a cycle. A little of its time goes to a depth-first probe, so that a lasso in a huge model shows
//! up without waiting for the rest.

use std::sync::Mutex;

use tockwise_ir::{Answer, Buchi, Part, Predicate, Runs, Statistics, Trace, Verdict};
use tockwise_semantics::Condition;
use tockwise_zone::{ClockLimit, Width};

use super::find::{FAULT_ELSEWHERE, Find, conclude, path_to};
use super::{Goal, verdict};
use crate::Keep;
use crate::abstraction::{Interest, Precision};
use crate::cycles::{CycleSearch, Status, suspects};
use crate::explore::{Hop, Next, NodeId, Search, Visitor};
use crate::halt::Halt;
use crate::session::Session;
use crate::space::{Space, with_width};
use crate::watch::{Chop, Finding, Test, Watch, WatchedGraph};
use crate::witness::Path;

/// The probe explores this many states for each so many of the exploration.
const PROBE_SLICE: u64 = 32;
const PROBE_PERIOD: u32 = 1021;

const TIMELOCK: &str =
    "time can stop for good while a response is pending; `A[] not deadlock` shows such a state";
const NO_LASSO: &str =
    "a cycle was found, but no run round it came back to the same region soon enough to be checked";

/// A [`Watch`], before it is compiled.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Question<'q> {
    pub(super) trigger: Option<Goal<'q>>,
    pub(super) within: Option<Goal<'q>>,
    pub(super) deadline: Option<i32>,
    pub(super) parts: Option<&'q [Part]>,
    pub(super) recurrence: Option<Goal<'q>>,
    pub(super) automaton: Option<&'q Buchi>,
    pub(super) growing: Option<(u32, Goal<'q>)>,
    pub(super) forbidden: Option<Goal<'q>>,
    pub(super) endless: bool,
}

impl<'q> Question<'q> {
    pub(super) fn response(p: &'q Predicate, deadline: Option<i32>, q: &'q Predicate) -> Self {
        Self {
            trigger: Some(Goal::new(p, true)),
            within: Some(Goal::new(q, false)),
            deadline,
            ..Self::default()
        }
    }

    fn goals(&self) -> [Option<Goal<'q>>; 5] {
        let measured = self.growing.map(|(_, goal)| goal);
        [self.trigger, self.within, self.recurrence, measured, self.forbidden]
    }

    fn is_about_whole_paths(&self) -> bool {
        self.deadline.is_none()
            && self.parts.is_none()
            && (self.trigger.is_none() || self.within.is_some())
    }

    fn runs(&self, runs: Runs) -> Runs {
        Runs {
            fair: runs.fair && self.is_about_whole_paths(),
            non_zeno: runs.non_zeno || self.growing.is_some(),
        }
    }
}

/// `shows` tells whether an accepted path satisfies the query or violates it.
pub(super) fn answer(session: &Session, question: &Question, shows: bool) -> Answer<Trace> {
    if [question.within, question.recurrence].into_iter().flatten().any(Goal::mentions_deadlock) {
        let reason = "`deadlock` under `E[]`, `A<>` or `E[]<>`, or on the right of `-->`";
        return Answer::bare(Verdict::Unsupported(format!("{reason} is not supported")));
    }
    let mut session = session.plain();
    session.settings.keep = Keep::All;
    session.settings.runs = question.runs(session.settings.runs);
    // Fairness asks which moves are impossible, and a step under `deadlock` that no move is.
    if session.settings.runs.fair
        || question.goals().into_iter().flatten().any(Goal::mentions_deadlock)
    {
        session.precision = Precision::Maximal;
    }
    let mut statistics = Statistics::default();
    let result = session.persist(|session| attempt(session, question, shows, &mut statistics));
    Answer {
        statistics,
        ..result.unwrap_or_else(|halt| Answer::bare(halt.verdict(session.network)))
    }
}

fn attempt(
    session: &Session,
    question: &Question,
    shows: bool,
    statistics: &mut Statistics,
) -> Result<Answer<Trace>, Halt> {
    let runs = session.settings.runs;
    let conventions = if question.is_about_whole_paths() {
        session.network.conventions
    } else {
        Default::default()
    };
    let atoms = question.automaton.iter().flat_map(|automaton| &automaton.atoms);
    let states = question.parts.into_iter().flatten().flat_map(|part| &part.state);
    let atoms: Vec<Predicate> = atoms.chain(states).cloned().map(Predicate::Data).collect();
    let predicates =
        question.goals().into_iter().flatten().map(|goal| goal.predicate).chain(&atoms);
    let interests: Vec<Interest> =
        predicates.map(|predicate| Interest::new(predicate, None)).collect();
    let mut clocks: Vec<ClockLimit> = Vec::new();
    let mut add_clock = |limit| {
        clocks.push(limit);
        (session.network.clocks.len() + clocks.len()) as u32
    };
    let timer = question
        .deadline
        .map(|deadline| (add_clock(Watch::timer_limit(deadline.into())), deadline.into()));
    let chop = question.parts.map(|parts| (add_clock(Chop::greatest_limit(parts)), parts));
    // Any period shows divergence. One far below the constants would cut each wait into many zones.
    let ticker = if runs.non_zeno || conventions.divergent_cycles {
        let period = Space::new(session, &interests, &[])?.grain;
        Some((add_clock(Watch::timer_limit(period)), period))
    } else {
        None
    };
    let space = Space::new(session, &interests, &clocks)?;

    let mut conditions = space.conditions.iter();
    let [trigger, within, recurrence, measured, forbidden] = question.goals().map(|goal| {
        let goal = goal?;
        Some(Test { condition: conditions.next()?, truth: goal.sought, timed: goal.is_timed() })
    });
    let chop = chop.map(|(clock, parts)| Chop::new(clock, parts, conditions.by_ref()));
    let atoms = conditions.filter_map(Condition::as_atom).collect();
    let automaton = question.automaton.map(|automaton| (automaton, atoms));
    let growing = question.growing.map(|(clock, _)| clock).zip(measured);
    let watch = Watch {
        trigger,
        within,
        timer,
        chop,
        recurrence,
        automaton,
        growing,
        forbidden,
        endless: question.endless || growing.is_some(),
        restless: runs.fair || conventions.restless,
        runs,
        ticker,
    };
    with_width!(space, W => Vigil::<W>::new(session, &space, &watch).run(shows, statistics))
}

struct Vigil<'s, W: Width> {
    session: &'s Session<'s>,
    space: &'s Space<'s>,
    watch: &'s Watch<'s>,
    /// The search for cycles from the roots, and how it stands.
    probe: Mutex<(CycleSearch<'s, W>, Status)>,
    end: Find,
    invalid: Find,
    timelock: Find,
}

impl<'s, W: Width> Vigil<'s, W> {
    fn new(session: &'s Session<'s>, space: &'s Space<'s>, watch: &'s Watch<'s>) -> Self {
        let status = if watch.wants_cycles() { Status::Paused } else { Status::Exhausted };
        let probe = Mutex::new((CycleSearch::new(session, space, watch), status));
        Self {
            session,
            space,
            watch,
            probe,
            end: Find::default(),
            invalid: Find::default(),
            timelock: Find::default(),
        }
    }

    fn run(mut self, shows: bool, statistics: &mut Statistics) -> Result<Answer<Trace>, Halt> {
        let (probe, status) = self.probe.get_mut().expect("no thread has panicked");
        if *status == Status::Paused {
            probe.start(None)?;
        }
        let search = Search::run(self.session, &self)?;
        *statistics = search.statistics();
        let (probe, status) = &mut *self.probe.lock().expect("no thread has panicked");
        if !self.end.is_real() {
            let lasso = match status {
                Status::Found => {
                    Some(self.lasso(probe, Path::new(self.session, self.space), self.graph()))
                }
                Status::Paused if search.halt().is_none() && self.end.is_open() => {
                    // What it holds is of no more use.
                    *probe = CycleSearch::new(self.session, self.space, self.watch);
                    self.follow_suspects(&search, probe).transpose()
                }
                _ => None,
            };
            statistics.explored_states += probe.explored;
            statistics.elapsed = self.session.resources.started.elapsed();
            if let Some(evidence) = lasso.transpose()? {
                let warnings = Vec::from_iter(search.fault().map(|_| FAULT_ELSEWHERE.to_owned()));
                return Ok(Answer { evidence, warnings, ..Answer::bare(verdict(shows)) });
            }
        }
        let mut answer = conclude(&self, &search, [&self.end, &self.invalid], shows)?;
        if answer.evidence.is_none() && self.timelock.was_sighted() {
            if !self.timelock.is_real() && self.session.precision != Precision::Maximal {
                return Err(Halt::Spurious);
            }
            answer.warnings.extend(self.timelock.is_real().then(|| TIMELOCK.to_owned()));
        }
        Ok(answer)
    }

    /// Searches exactly from each state that lies on an accepting cycle of links.
    fn follow_suspects(
        &self,
        search: &Search<W>,
        cycles: &mut CycleSearch<W>,
    ) -> Result<Option<Option<Trace>>, Halt> {
        let suspects = suspects(search.take_links(), self.watch);
        tracing::debug!(suspects = suspects.len(), "looked for cycles among the links");
        let (mut states, mut folder) = (search.store.batch(), search.store.folder());
        for nodes in suspects.chunks(256) {
            states.clear();
            search.store.fetch(nodes, &mut states);
            for state in states.iter() {
                let key = folder.as_mut().map_or(state.key, |it| it.unfold(state.key));
                cycles.start(Some((key, state.zone)))?;
                if cycles.run(u64::MAX)? == Status::Found {
                    let (path, graph) = path_to(self, search, NodeId(state.header[0]))?;
                    return self.lasso(cycles, path, graph).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// A run round the cycle that `cycles` has found; it started where `path` and `graph` stand.
    /// That a clock grows is shown by the cycle alone, with no one run.
    fn lasso(
        &self,
        cycles: &mut CycleSearch<W>,
        path: Path,
        mut graph: WatchedGraph<W>,
    ) -> Result<Option<Trace>, Halt> {
        if self.watch.growing.is_some() {
            return Ok(None);
        }
        let [stem, cycle] =
            <[_; 2]>::from(cycles.lasso()?).map(|it| it.into_iter().map(Hop::Position));
        graph.become_strict();
        let path = path.follow(&mut graph, stem)?.begin_loop().follow(&mut graph, cycle)?;
        let failure =
            if self.space.has_stopwatches { Halt::Spurious } else { Halt::Inconclusive(NO_LASSO) };
        path.trace_round().ok_or(failure).map(Some)
    }

    /// Gives the probe some time, unless another thread is doing that.
    fn probe(&self, budget: u64) -> Result<Next, Halt> {
        let Ok(mut guard) = self.probe.try_lock() else {
            return Ok(Next::Expand);
        };
        let (probe, status) = &mut *guard;
        if *status == Status::Paused {
            *status = probe.run(budget)?;
        }
        // With stopped clocks its cycle may not be real, and then a path that ends may still be.
        Ok(if *status == Status::Found && !self.space.has_stopwatches {
            Next::Stop
        } else {
            Next::Expand
        })
    }

    #[cold]
    fn sight(
        &self,
        find: &Find,
        finding: Finding,
        node: NodeId,
        search: &Search<W>,
    ) -> Result<(), Halt> {
        let (path, mut graph) = path_to(self, search, node)?;
        let located = path.exact_zone().map(|zone| graph.locate(finding, zone)).transpose()?;
        let trace = located.and_then(|(ending, ends)| path.trace_into(&ends, &ending));
        find.note(trace.filter(|_| !graph.source.deadlocks_are_doubtful()), search);
        Ok(())
    }
}

impl<'s, W: Width> Visitor<W> for Vigil<'s, W> {
    type Graph = WatchedGraph<'s, W>;

    const LINKS: bool = true;

    fn space(&self) -> &Space<'_> {
        self.space
    }

    fn graph(&self) -> Self::Graph {
        WatchedGraph::new(self.space, self.watch)
    }

    fn visit(
        &self,
        graph: &mut Self::Graph,
        node: NodeId,
        search: &Search<W>,
    ) -> Result<Next, Halt> {
        let finds = [
            (&self.end, Finding::End),
            (&self.invalid, Finding::InvalidQuery),
            (&self.timelock, Finding::Timelock),
        ];
        for (find, finding) in finds {
            if find.is_open() && graph.has(finding)? {
                self.sight(find, finding, node, search)?;
            }
        }
        if !self.end.is_open() {
            return Ok(Next::Stop);
        }
        // Numbers are dense, so this picks about one state in each period.
        if node.0 % PROBE_PERIOD == PROBE_PERIOD - 1 {
            self.probe(PROBE_SLICE)
        } else {
            Ok(Next::Expand)
        }
    }
}
