//! Groups slots, clocks or channels into variables of one dimension.
//!
//! Those whose names differ only in indices form an array, so an array of records becomes one array
//! for each field. Where an index runs across such arrays, all that it spans become one.

use std::collections::HashMap;
use std::hash::Hash;

use tockwise_ir::{Id, Network, Place, ProcessId};

use crate::flatten::build::base;
use crate::flatten::walk;

pub struct Arrays<I> {
    pub all: Vec<Array<I>>,
    /// By id: its array, and its position there.
    homes: Vec<(usize, usize)>,
}

pub struct Array<I> {
    /// Its name, without that of its owner.
    pub stem: String,
    pub owner: Option<ProcessId>,
    pub members: Vec<I>,
    pub is_indexed: bool,
}

impl<I: Id> Arrays<I> {
    /// `names` are by id, each with what sets it apart from its namesakes.
    pub fn new<'a, K: Hash + Eq>(
        network: &Network,
        names: impl IntoIterator<Item = (&'a str, K)>,
        places: &[&Place<I>],
    ) -> Self {
        let owners: HashMap<_, _> =
            network.processes().map(|(id, it)| (it.name.as_str(), id)).collect();
        let (mut arrays, mut known) = (Self { all: Vec::new(), homes: Vec::new() }, HashMap::new());
        for (index, (name, kind)) in names.into_iter().enumerate() {
            let owned =
                name.split_once('.').and_then(|(owner, rest)| Some((*owners.get(owner)?, rest)));
            let (owner, name) = owned.map_or((None, name), |(owner, rest)| (Some(owner), rest));
            let (stem, is_indexed, new) =
                (without_indices(name), name.contains('['), arrays.all.len());
            let array = if is_indexed {
                *known.entry((owner, stem.clone(), kind)).or_insert(new)
            } else {
                new
            };
            if array == new {
                arrays.all.push(Array { stem, owner, members: Vec::new(), is_indexed });
            }
            arrays.homes.push((array, arrays.all[array].members.len()));
            arrays.all[array].members.push(I::new(index));
        }
        while let Some(place) = places.iter().find(|place| arrays.strides(place).is_none()) {
            arrays.merge(place.extent().into_iter().flatten());
        }
        for place in places {
            arrays.all[arrays.homes[base(place).index()].0].is_indexed = true;
        }
        arrays
    }

    /// Makes one array of all that have a member among `ids`.
    fn merge(&mut self, mut ids: impl Iterator<Item = usize>) {
        let Some(kept) = ids.next().map(|id| self.homes[id].0) else { return };
        let mut members = std::mem::take(&mut self.all[kept].members);
        for id in ids {
            let array = self.homes[id].0;
            if !self.all[array].members.is_empty() && self.all[array].owner != self.all[kept].owner
            {
                self.all[kept].owner = None;
            }
            members.append(&mut self.all[array].members);
        }
        members.sort();
        members
            .iter()
            .enumerate()
            .for_each(|(position, id)| self.homes[id.index()] = (kept, position));
        self.all[kept].members = members;
    }

    /// The array of `id`, and its position there.
    pub fn home(&self, id: I) -> (usize, usize) {
        self.homes[id.index()]
    }

    /// How far each index of `place` moves within its array, if it stays there and moves evenly.
    pub fn strides(&self, place: &Place<I>) -> Option<Vec<usize>> {
        let (first, (array, start)) = (base(place), self.home(base(place)));
        let mut positions = vec![start];
        let mut strides = Vec::new();
        for index in &place.indices {
            let count = index.range.count() as usize;
            let stride = match count {
                1 => 1,
                _ => self.home(first.plus(index.stride as usize)).1.checked_sub(start)?,
            };
            let spread = |position| (0..count).map(move |at| position + at * stride);
            positions = positions.into_iter().flat_map(spread).collect();
            strides.push(stride);
        }
        let mut pairs = walk::reach(place).into_iter().zip(positions);
        pairs.all(|(id, position)| self.home(id) == (array, position)).then_some(strides)
    }
}

fn without_indices(name: &str) -> String {
    let mut pieces = name.split('[');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |stem, piece| stem + piece.split_once(']').map_or(piece, |(_, rest)| rest))
}
