//! The cells that kept code reads and absent processes write.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use tockwise_ir::{Id, Interval, Overflow, ProcessId};

use super::survey::{Cell, Survey};

/// The most combinations of values that the tracked slots may take.
const MOST_COMBINATIONS: u64 = 64;

/// Some processes.
pub(super) type Subset = BTreeSet<ProcessId>;

/// Cells whose values are not known, each with the absent processes that are the reason.
pub(super) type Unknown = BTreeMap<usize, Rc<Subset>>;

/// For one cell, each value that absent processes can store, with those that can.
pub(super) type Stores = BTreeMap<i32, Subset>;

pub(super) struct Foreign {
    /// For each cell, whether the invariant or a kept process reads it.
    pub wanted: Vec<bool>,
    /// The cells that stay in the state, and that the environment writes.
    pub tracked: BTreeMap<usize, Stores>,
    /// The others.
    pub unknown: Unknown,
    /// All of them.
    pub all: Unknown,
}

impl Foreign {
    pub fn new(survey: &Survey, kept: &Subset) -> Self {
        let mut wanted = vec![false; survey.cell_count()];
        let code = kept.iter().flat_map(|process| survey.members[process.index()].code());
        for cells in code.chain([&survey.observed]).flat_map(|access| &access.reads) {
            wanted[cells.clone()].fill(true);
        }
        let (mut all, mut narrow) = (Unknown::new(), Vec::new());
        for (cell, writes) in absent_writes(survey, kept, &wanted) {
            all.insert(cell, Rc::new(writes.iter().map(|&(process, _)| process).collect()));
            narrow.extend(few_values(survey, cell, &writes).map(|stores| (cell, stores)));
        }
        narrow.sort_by_key(|(_, stores)| stores.len());
        let (mut tracked, mut combinations) = (BTreeMap::new(), 1);
        for (cell, stores) in narrow {
            combinations *= (stores.len() as u64).max(2);
            if combinations > MOST_COMBINATIONS {
                break;
            }
            tracked.insert(cell, stores);
        }
        let mut unknown = all.clone();
        unknown.retain(|cell, _| !tracked.contains_key(cell));
        Self { wanted, tracked, unknown, all }
    }
}

/// Who can store what in each wanted cell that lasts.
fn absent_writes(
    survey: &Survey,
    kept: &Subset,
    wanted: &[bool],
) -> BTreeMap<usize, Vec<(ProcessId, Interval)>> {
    let mut found: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (process, _) in survey.network.processes().filter(|(id, _)| !kept.contains(id)) {
        let location = survey.location_cell(process);
        let moves = (location..location + 1, Interval::ALL);
        let code = survey.members[process.index()].code();
        let mut writes = Vec::from_iter(code.flat_map(|access| &access.writes).chain([&moves]));
        writes.sort_unstable_by_key(|(to, values)| (to.start, to.end, values.low, values.high));
        writes.dedup();
        for (cells, values) in writes {
            for cell in cells.clone().filter(|&cell| wanted[cell] && survey.lasts(cell)) {
                found.entry(cell).or_default().push((process, *values));
            }
        }
    }
    found
}

/// The values that `writes` can leave in a cell, if they are few enough to try one by one.
fn few_values(survey: &Survey, cell: usize, writes: &[(ProcessId, Interval)]) -> Option<Stores> {
    let mut stores = Stores::new();
    for &(process, given) in writes {
        let values = match survey.cell(cell) {
            Cell::Slot(id) => {
                let (slot, held) = (&survey.network.slots[id], survey.ranges.of_slot(id)?);
                let fits = slot.range.contains(given.low) && slot.range.contains(given.high);
                match slot.overflow {
                    Overflow::Wrap if !fits => held,
                    _ => Interval::new(given.low.max(held.low), given.high.min(held.high)),
                }
            }
            Cell::Clock(_) | Cell::Location(_) => given,
        };
        if values.count() > MOST_COMBINATIONS {
            return None;
        }
        values.values().for_each(|value| _ = stores.entry(value).or_default().insert(process));
    }
    Some(stores)
}
