//! Differences of clocks as flags, since `tck-reach` explores no model that compares one.
//!
//! `x - y < 3` changes only when `x` or `y` is set. An edge that sets one of them is split on the
//! value of the other, and stores the answer (Bérard, Diekert, Gastin and Petit, 1998).

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{
    Attendance, BinaryOp, ClockConstraint, ClockId, Edge, Expr, Interval, Network, Place, Process,
    ProcessId, Relation, SlotId, Statement, Sync, Test,
};

use super::draft::{self, Draft};
use super::guards;
use crate::flatten::build::{self, all, any, apply, not, set, with};
use crate::flatten::walk;

/// `clocks[0] - clocks[1] < bound`, or `<=`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Difference {
    clocks: [ClockId; 2],
    bound: i32,
    is_strict: bool,
}

type Flags = BTreeMap<Difference, SlotId>;

/// The number that an edge leaves in each clock that it sets.
type Settings = BTreeMap<ClockId, i32>;

impl Difference {
    fn relation(self) -> Relation {
        if self.is_strict { Relation::Less } else { Relation::LessOrEqual }
    }
}

/// Whether no difference is left. Otherwise nothing has changed.
pub fn eliminate(draft: &mut Draft) -> bool {
    let slots = draft.network.slots.len();
    let Some((processes, flags)) = rewritten(draft) else {
        draft.network.slots.truncate(slots);
        return false;
    };
    draft.network.processes = processes;
    settle_joint_settings(draft, &flags);
    true
}

fn rewritten(draft: &mut Draft) -> Option<(Vec<Process>, Flags)> {
    let (mut processes, mut flags) = (draft.network.processes.clone(), Flags::new());
    for conjunct in draft::conditions_mut(&mut processes).flatten() {
        if let Test::Clock(constraint @ ClockConstraint { minus: Some(_), .. }) = &conjunct.test {
            let test = as_flags(constraint, &mut |it| {
                *flags.entry(it).or_insert_with(|| add_flag(draft, it))
            })?;
            let excused = conjunct.when.take().map_or(build::FALSE, not);
            conjunct.test = Test::Data(any([excused, test]));
        }
    }
    let clocks: BTreeSet<_> = flags.keys().flat_map(|it| it.clocks).collect();
    for (process, id) in processes.iter_mut().zip(draft.network.processes().map(|it| it.0)) {
        for edge in std::mem::take(&mut process.edges) {
            let settings = settings(&edge, &clocks)?;
            if !settings.is_empty() && is_weak(&draft.network, id, &edge) {
                return None;
            }
            process.edges.extend(split(edge, &settings, &flags, &draft.network)?);
        }
    }
    Some((processes, flags))
}

fn as_flags(
    constraint: &ClockConstraint,
    flag: &mut dyn FnMut(Difference) -> SlotId,
) -> Option<Expr> {
    let mut clocks = [constraint.clock.as_fixed()?, constraint.minus.as_ref()?.as_fixed()?];
    let (mut relation, mut bound) = (constraint.relation, constraint.bound.constant()?);
    if clocks[0] == clocks[1] {
        return Some(Expr::Const(relation.relates(0, bound).into()));
    }
    if clocks[0] > clocks[1] {
        (clocks, relation, bound) =
            ([clocks[1], clocks[0]], relation.mirrored(), bound.checked_neg()?);
    }
    let mut below = |is_strict| Expr::slot(flag(Difference { clocks, bound, is_strict }));
    Some(match relation {
        Relation::Less => below(true),
        Relation::LessOrEqual => below(false),
        Relation::Equal => all([below(false), not(below(true))]),
        Relation::GreaterOrEqual => not(below(true)),
        Relation::Greater => not(below(false)),
    })
}

fn add_flag(draft: &mut Draft, difference: Difference) -> SlotId {
    let [x, y] = difference.clocks.map(|clock| draft.network.clocks[clock].name.replace('[', "("));
    let relation = if difference.is_strict { "lt" } else { "le" };
    let name = format!("{x}.minus.{y}.{relation}({})", difference.bound);
    draft.add_variable(
        name,
        Interval::BOOL,
        difference.relation().relates(0, difference.bound).into(),
    )
}

/// None if what `edge` does to one of `clocks` depends on the state.
fn settings(edge: &Edge, clocks: &BTreeSet<ClockId>) -> Option<Settings> {
    let mut settings = Settings::new();
    for statement in &edge.update {
        for write in walk::clock_writes(std::slice::from_ref(statement)) {
            if walk::reach(&write.clock).iter().any(|clock| clocks.contains(clock)) {
                let is_plain = matches!(statement, Statement::SetClock(_)) && write.from.is_none();
                let value = write.value.constant().filter(|&value| is_plain && value >= 0)?;
                settings.insert(write.clock.as_fixed()?, value);
            }
        }
    }
    Some(settings)
}

/// Such an edge can have no guard.
fn is_weak(network: &Network, process: ProcessId, edge: &Edge) -> bool {
    let mut participants = network.interactions.iter().flat_map(|it| &it.participants);
    participants.any(|it| {
        it.attendance == Attendance::IfPresent
            && it.process == process
            && edge.sync == Sync::Event(it.event)
    })
}

/// A copy of `edge` for each combination of the values that it can give the flags.
fn split(edge: Edge, settings: &Settings, flags: &Flags, network: &Network) -> Option<Vec<Edge>> {
    const MOST_COPIES: usize = 256;
    let mut copies = vec![edge];
    for (difference, &flag) in flags {
        let (relation, bound, [x, y]) =
            (difference.relation(), difference.bound, difference.clocks);
        let (clock, relation, bound) = match (settings.get(&x), settings.get(&y)) {
            (None, None) => continue,
            (Some(x), Some(y)) => {
                let holds = Expr::Const(relation.relates(x - y, bound).into());
                copies.iter_mut().for_each(|copy| copy.update.push(set(flag, holds.clone())));
                continue;
            }
            (Some(x), None) => (y, relation.mirrored(), x.checked_sub(bound)?),
            (None, Some(y)) => (x, relation, y.checked_add(bound)?),
        };
        let (clock, bound) = (Place::fixed(clock), Expr::Const(bound));
        let holds = ClockConstraint { clock, minus: None, relation, bound };
        let cases = [
            (guards::failures(&holds), build::FALSE),
            (vec![vec![guards::timed(holds)]], build::TRUE),
        ];
        for copy in std::mem::take(&mut copies) {
            for (case, value) in &cases {
                let ways =
                    guards::both(std::slice::from_ref(&copy.guard), case, &network.slots).ok()?;
                let update = [&copy.update[..], &[set(flag, value.clone())]].concat();
                copies.extend(guards::copies(&Edge { update, ..copy.clone() }, ways));
            }
        }
        if copies.len() > MOST_COPIES {
            return None;
        }
    }
    Some(copies)
}

/// Where two edges of one move set one clock each, both guards have read a value that is gone.
/// They then note their numbers, from which the flag is worked out at the end of the move.
fn settle_joint_settings(draft: &mut Draft, flags: &Flags) {
    let clocks: BTreeSet<_> = flags.keys().flat_map(|it| it.clocks).collect();
    let joint = |edge: &Edge| {
        settings(edge, &clocks).filter(|_| edge.sync != Sync::Internal).unwrap_or_default()
    };
    let mut setters = BTreeMap::<_, Vec<_>>::new();
    for (id, process) in draft.network.processes() {
        for edge in &process.edges {
            for (clock, value) in joint(edge) {
                setters.entry(clock).or_default().push((id, edge.sync.clone(), value));
            }
        }
    }
    let mut notes = BTreeMap::new();
    for (difference, &flag) in flags {
        let [of_x, of_y] =
            difference.clocks.map(|it| setters.get(&it).map_or(&[][..], Vec::as_slice));
        if !of_x.iter().any(|x| of_y.iter().any(|y| x.0 != y.0 && may_meet(&x.1, &y.1))) {
            continue;
        }
        let [x, y] = difference.clocks.map(|clock| {
            Expr::slot(*notes.entry(clock).or_insert_with(|| {
                let name = format!("{}.set_to", draft.network.clocks[clock].name.replace('[', "("));
                let most = setters[&clock].iter().map(|it| it.2).max().unwrap_or_default();
                draft.add_variable(name, Interval::new(-1, most), -1)
            }))
        });
        let both = all([&x, &y].map(|note| with(note, BinaryOp::GreaterOrEqual, 0)));
        let below = if difference.is_strict { BinaryOp::Less } else { BinaryOp::LessOrEqual };
        let holds = with(&apply(BinaryOp::Subtract, x, y), below, difference.bound);
        draft.aftermath.extend(build::only_if(both, vec![set(flag, holds)]));
    }
    for edge in draft.network.edges_mut() {
        let note = |(clock, value)| Some(set(*notes.get(&clock)?, Expr::Const(value)));
        edge.update.extend(joint(edge).into_iter().filter_map(note));
    }
    notes.into_values().for_each(|note| draft.make_passing(note));
}

fn may_meet(a: &Sync, b: &Sync) -> bool {
    match (a, b) {
        (Sync::Send(_), Sync::Send(_)) => false,
        (Sync::Send(a) | Sync::Receive(a), Sync::Send(b) | Sync::Receive(b)) => a == b,
        _ => true,
    }
}
