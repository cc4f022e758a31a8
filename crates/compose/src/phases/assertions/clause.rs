//! Assertions in a normal form, in which what concerns one observable is a set of its cells.

use std::collections::BTreeMap;

/// The numbers of some cells of one observable, rising.
pub(super) type Cells = Vec<u32>;

/// A condition without negation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Clause {
    /// The observable lies in one of the cells.
    In(usize, Cells),
    /// The comparison with this number holds, which is one among these observables.
    Arithmetic(usize, Vec<usize>),
    All(Vec<Clause>),
    Any(Vec<Clause>),
}

impl Clause {
    pub(super) fn chain(all: bool, parts: Vec<Self>) -> Self {
        if all { Self::All(parts) } else { Self::Any(parts) }
    }

    fn truth(value: bool) -> Self {
        Self::chain(value, Vec::new())
    }

    /// Each `In` and `Arithmetic` in it.
    pub(super) fn atoms(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::atoms).collect(),
            atom => vec![atom],
        }
    }

    /// The observable of each mention of one.
    pub(super) fn observables(&self) -> Vec<usize> {
        match self {
            Self::In(observable, _) => vec![*observable],
            Self::Arithmetic(_, observables) => observables.clone(),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(Self::observables).collect()
            }
        }
    }
}

/// A conjunction, simplified as far as its conditions on single observables allow.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Conjunction {
    /// The cells left to each observable that is restricted.
    pub(super) allowed: BTreeMap<usize, Cells>,
    /// The conditions on several observables.
    pub(super) clauses: Vec<Clause>,
}

impl Conjunction {
    /// The conjunction with `more`, unless that is plainly false. `sizes` counts each one's cells.
    pub(super) fn and(
        mut self,
        more: impl IntoIterator<Item = Clause>,
        sizes: &[usize],
    ) -> Option<Self> {
        let mut waiting: Vec<Clause> = more.into_iter().collect();
        while !waiting.is_empty() {
            let mut narrowed = false;
            while let Some(clause) = waiting.pop() {
                match self.simplify(clause, sizes) {
                    Clause::All(parts) => waiting.extend(parts),
                    Clause::Any(parts) if parts.is_empty() => return None,
                    Clause::In(observable, cells) => {
                        self.allowed.insert(observable, cells);
                        narrowed = true;
                    }
                    clause => self.clauses.push(clause),
                }
            }
            if narrowed {
                waiting = std::mem::take(&mut self.clauses);
            }
        }
        self.clauses.sort();
        self.clauses.dedup();
        Some(self)
    }

    /// All its conditions.
    pub(super) fn parts(&self) -> impl Iterator<Item = Clause> {
        let single = self.allowed.iter().map(|(&at, cells)| Clause::In(at, cells.clone()));
        self.clauses.iter().cloned().chain(single)
    }

    fn simplify(&self, clause: Clause, sizes: &[usize]) -> Clause {
        match clause {
            Clause::In(observable, mut cells) => {
                let allowed = self.allowed.get(&observable);
                if let Some(allowed) = allowed {
                    intersect(&mut cells, allowed);
                }
                if cells.is_empty() || cells.len() == allowed.map_or(sizes[observable], Vec::len) {
                    Clause::truth(!cells.is_empty())
                } else {
                    Clause::In(observable, cells)
                }
            }
            Clause::Arithmetic(..) => clause,
            Clause::All(parts) => self.simplify_chain(true, parts, sizes),
            Clause::Any(parts) => self.simplify_chain(false, parts, sizes),
        }
    }

    fn simplify_chain(&self, all: bool, parts: Vec<Clause>, sizes: &[usize]) -> Clause {
        let flat = parts.into_iter().flat_map(|part| match (self.simplify(part, sizes), all) {
            (Clause::All(inner), true) | (Clause::Any(inner), false) => inner,
            (part, _) => vec![part],
        });
        let mut parts: Vec<Clause> = flat.collect();
        parts.sort();
        parts.dedup_by(|next, kept| match (next, kept) {
            (Clause::In(observable, cells), Clause::In(same, kept)) if observable == same => {
                if all {
                    intersect(kept, cells);
                } else {
                    kept.append(cells);
                    kept.sort_unstable();
                    kept.dedup();
                }
                true
            }
            (next, kept) => next == kept,
        });
        let decisive = Clause::truth(!all);
        let decides = |part: &Clause| match part {
            Clause::In(..) => self.simplify(part.clone(), sizes) == decisive,
            _ => *part == decisive,
        };
        if parts.iter().any(decides) {
            decisive
        } else if parts.len() == 1 {
            parts.swap_remove(0)
        } else {
            Clause::chain(all, parts)
        }
    }
}

fn intersect(cells: &mut Cells, other: &Cells) {
    cells.retain(|cell| other.binary_search(cell).is_ok());
}
