//! Makes a phase automaton smaller. It admits just the same behaviours afterwards.

use petgraph::graph::NodeIndex;
use petgraph::visit::{Dfs, EdgeRef};
use tockwise_ir::{ClockId, Id};

use super::Table;
use super::automaton::{Automaton, Edge, Phase, Test, sorted};
use super::debts::{Account, keep_recurrent, nodes};
use super::limits::{Limits, Stop};

/// Removes dead ends, unreachable phases and unused clocks, and merges equivalent phases.
pub(super) fn minimise(
    automaton: &Automaton,
    tests: &Table<Test>,
    limits: Limits,
) -> Result<Automaton, Stop> {
    let mut automaton = automaton.restricted(&can_go_on(automaton, tests));
    drop_unread_resets(&mut automaton, tests);
    merge_equivalent(automaton, limits)
}

/// For each phase: whether its edges leave room for an accepted run on which time diverges.
fn can_go_on(automaton: &Automaton, tests: &Table<Test>) -> Vec<bool> {
    let count = automaton.phases.len();
    let mut cycles = nodes(count);
    let mut backwards = nodes(count);
    for (at, phase) in automaton.phases.iter().enumerate() {
        let stay = Edge { target: at, ..Edge::default() };
        for edge in phase.edges.iter().chain([&stay]) {
            let tested = phase.invariant.iter().chain(&edge.guard);
            let mut account = Account::default();
            account.book(
                [&phase.must_leave, &automaton.phases[edge.target].must_leave],
                tested.filter_map(|&test| tests[test].bounded()).map(ClockId::index),
                edge.resets.iter().map(|clock| clock.index()),
            );
            let (source, target) = (NodeIndex::new(at), NodeIndex::new(edge.target));
            cycles.add_edge(source, target, (account, ()));
            backwards.add_edge(target, source, ());
        }
    }
    keep_recurrent(&mut cycles);
    let mut search = Dfs::empty(&backwards);
    search.stack.extend(cycles.edge_references().map(|edge| edge.source()));
    let mut alive = vec![false; count];
    while let Some(phase) = search.next(&backwards) {
        alive[phase.index()] = true;
    }
    alive
}

/// Drops each reset after which the clock is not tested before it is reset again.
fn drop_unread_resets(automaton: &mut Automaton, tests: &Table<Test>) {
    let tested = |phase: &Phase| sorted(phase.tests().filter_map(|test| tests[test].clock));
    let mut read: Vec<Vec<ClockId>> = automaton.phases.iter().map(tested).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (at, phase) in automaton.phases.iter().enumerate().rev() {
            for edge in &phase.edges {
                let is_new = |it: &&ClockId| !edge.resets.contains(it) && !read[at].contains(it);
                let new: Vec<ClockId> = read[edge.target].iter().filter(is_new).copied().collect();
                changed |= !new.is_empty();
                read[at].extend(new);
            }
        }
    }
    for edge in automaton.phases.iter_mut().flat_map(|phase| &mut phase.edges) {
        edge.resets.retain(|clock| read[edge.target].contains(clock));
    }
}

/// The quotient by the coarsest bisimulation. A move that resets nothing and stays within its
/// class needs no match, since a phase can always stand still instead.
fn merge_equivalent(automaton: Automaton, limits: Limits) -> Result<Automaton, Stop> {
    let mut labels = Table::default();
    let label = |it| {
        let Phase { assertion, invariant, must_leave, .. }: &Phase = it;
        labels.insert_full((assertion, invariant, must_leave)).0
    };
    let mut class: Vec<usize> = automaton.phases.iter().map(label).collect();
    loop {
        limits.poll()?;
        let mut signatures = Table::default();
        let refined = automaton.phases.iter().zip(&class).map(|(phase, &own)| {
            let moves = phase.edges.iter().map(|it| (class[it.target], &it.guard, &it.resets));
            let moves = moves.filter(|(target, _, resets)| *target != own || !resets.is_empty());
            signatures.insert_full((own, sorted(moves))).0
        });
        let refined: Vec<usize> = refined.collect();
        if refined != class {
            class = refined;
            continue;
        }
        let phases =
            labels_of_classes(&automaton, &class).zip(signatures).map(|(phase, (_, moves))| {
                let edges = moves.into_iter().map(|(target, guard, resets)| Edge {
                    target,
                    guard: guard.clone(),
                    resets: resets.clone(),
                    origin: None,
                });
                Phase { edges: edges.collect(), ..phase }
            });
        let initial = sorted(automaton.initial.iter().map(|&phase| class[phase]));
        return Ok(Automaton { initial, phases: phases.collect() });
    }
}

/// The first phase of each class without its edges. Classes are numbered as they first occur.
fn labels_of_classes(automaton: &Automaton, class: &[usize]) -> impl Iterator<Item = Phase> {
    let mut seen = Table::default();
    let firsts = automaton.phases.iter().zip(class).filter(move |(_, class)| seen.insert(**class));
    firsts.map(|(phase, _)| Phase {
        invariant: phase.invariant.clone(),
        must_leave: phase.must_leave.clone(),
        ..Phase::new(phase.assertion)
    })
}
