//! Which processes to start with, and which to take up next. No verdict depends on it.

use tockwise_ir::{Id, ProcessId};

use super::foreign::Subset;
use super::survey::{Access, Cell, Survey, edges};

/// The processes whose locations the invariant tests, and those that alone write what it reads.
pub(super) fn mentioned(survey: &Survey) -> Subset {
    let mut writers = vec![Subset::new(); survey.cell_count()];
    let mut read = vec![false; survey.cell_count()];
    survey.observed.read_cells().for_each(|cell| read[cell] = survey.lasts(cell));
    for (process, _) in survey.network.processes() {
        let written = survey.members[process.index()].code().flat_map(Access::written_cells);
        written.filter(|&cell| read[cell]).for_each(|cell| _ = writers[cell].insert(process));
    }
    let owner = |cell| match survey.cell(cell) {
        Cell::Location(process) => Some(process),
        _ => writers[cell].first().copied().filter(|_| writers[cell].len() == 1),
    };
    survey.observed.read_cells().filter_map(owner).collect()
}

/// How much each process has been to blame so far.
///
/// One that a proof needs is behind witness after witness, while those that only provide some
/// input share the blame or take turns.
pub(super) struct Blame(Vec<f64>);

impl Blame {
    pub fn new(survey: &Survey) -> Self {
        Self(vec![0.0; survey.members.len()])
    }

    /// The process to take up after a witness with these liberties. In a tie, the last one counts.
    pub fn culprit(&mut self, liberties: &[&Subset]) -> Option<ProcessId> {
        let mut shares = vec![0.0_f64; self.0.len()];
        for suspects in liberties {
            for process in *suspects {
                let share = &mut shares[process.index()];
                *share = share.max(1.0 / suspects.len() as f64);
            }
        }
        self.0.iter_mut().zip(shares).for_each(|(total, share)| *total += share);
        let suspects = liberties.iter().flat_map(|suspects| suspects.iter().rev());
        suspects.copied().max_by(|a, b| self.0[a.index()].total_cmp(&self.0[b.index()]))
    }
}

/// The absent processes that write what the kept ones read, synchronise with them, or have an
/// invariant that they can break.
pub(super) fn neighbours(survey: &Survey, kept: &Subset) -> Subset {
    let [mut read, mut written] = [(); 2].map(|()| vec![false; survey.cell_count()]);
    let code = kept.iter().flat_map(|process| survey.members[process.index()].code());
    for access in code.chain([&survey.observed]) {
        access.read_cells().for_each(|cell| read[cell] = survey.lasts(cell));
        access.written_cells().for_each(|cell| written[cell] = survey.lasts(cell));
    }
    let shares_data = |process: &ProcessId| {
        let member = &survey.members[process.index()];
        read[survey.location_cell(*process)]
            || member.code().flat_map(Access::written_cells).any(|cell| read[cell])
            || member.locations.iter().flat_map(Access::read_cells).any(|cell| written[cell])
    };
    let own = kept.iter().flat_map(|&process| edges(survey.network, process));
    let partners = own.flat_map(|(at, _)| survey.partners(at)).map(|at| at.process);
    let all = survey.network.processes().map(|(id, _)| id);
    all.filter(shares_data).chain(partners).filter(|it| !kept.contains(it)).collect()
}
