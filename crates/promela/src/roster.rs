//! Which processes a network has room for.

use std::collections::BTreeSet;

use crate::flow::Graph;
use crate::limits;
use crate::program::{ProctypeId, Program};

/// From this many instances of a proctype on, more are likely to be asked for.
const MANY: usize = 4;

/// Each pid that a proctype can have, as far as is known.
#[derive(Clone, Debug)]
pub(crate) struct Roster {
    /// The proctype of each process that starts with the model, by pid.
    pub initial: Vec<ProctypeId>,
    /// By pid and proctype.
    pub members: BTreeSet<(usize, ProctypeId)>,
}

impl Roster {
    /// The initial processes, and those that they start before their first choice.
    pub fn new(program: &Program, graphs: &[Graph]) -> Self {
        let initial: Vec<_> =
            program.proctypes().flat_map(|(id, it)| std::iter::repeat_n(id, it.active)).collect();
        let mut members: BTreeSet<_> = initial.iter().copied().enumerate().collect();
        for (parent, _) in program.proctypes().filter(|(_, proctype)| proctype.active > 0) {
            members.extend((initial.len()..limits::PROCESSES).zip(first_runs(&graphs[parent.0])));
        }
        // A query can name a clock only if it exists.
        for run in program.runs().filter(|_| initial.len() < limits::PROCESSES) {
            let timed = program[run.proctype].locals.iter().any(|&it| program[it].shape.is_clock());
            if timed && members.iter().all(|&(_, proctype)| proctype != run.proctype) {
                members.insert((initial.len(), run.proctype));
            }
        }
        Self { initial, members }
    }

    /// The number by which a network asks for a missing process.
    pub fn request(proctype: ProctypeId, pid: usize) -> u32 {
        (proctype.0 * limits::PROCESSES + pid) as u32
    }

    /// The same, with room for what `request` asks for.
    pub fn grown(&self, request: u32) -> Self {
        let proctype = ProctypeId(request as usize / limits::PROCESSES);
        let pid = request as usize % limits::PROCESSES;
        let count = self.pids(proctype).count();
        let spare = if count < MANY { 0 } else { count / 2 };
        let mut grown = self.clone();
        grown.members.extend((pid..limits::PROCESSES).take(1 + spare).map(|pid| (pid, proctype)));
        grown
    }

    /// The pids of `proctype`, rising.
    pub fn pids(&self, proctype: ProctypeId) -> impl Iterator<Item = usize> {
        self.members.iter().filter(move |(_, it)| *it == proctype).map(|&(pid, _)| pid)
    }

    /// The most processes that can exist at once.
    pub fn capacity(&self) -> usize {
        self.members.last().map_or(0, |(pid, _)| pid + 1)
    }
}

fn first_runs(graph: &Graph) -> Vec<ProctypeId> {
    let (mut at, mut runs) = (graph.entry, Vec::new());
    let mut seen = vec![false; graph.nodes.len()];
    while let [only] = &graph.nodes[at].transitions[..]
        && !std::mem::replace(&mut seen[at], true)
    {
        runs.extend(only.step.run.iter().map(|run| run.proctype));
        at = only.target;
    }
    runs
}
