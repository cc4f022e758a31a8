//! A discrete state as a key: a few words, with only the bits that each value can need.

use std::cell::Cell;

use tockwise_ir::{Id, Network, ProcessId};

use crate::code::{Image, Register, Role};

/// Where one register lies in a key. A register outside the state has an empty mask.
#[derive(Clone, Copy, Debug, Default)]
struct Field {
    word: u32,
    shift: u32,
    mask: u32,
    low: i32,
}

#[derive(Debug)]
pub(crate) struct Layout {
    /// The length of a key; at least 1.
    pub(crate) words: usize,
    by_register: Vec<Field>,
    /// The registers that lie in each word.
    by_word: Vec<Vec<(Register, Field)>>,
}

impl Layout {
    pub(crate) fn new(image: &Image, network: &Network) -> Self {
        let bits = |register: usize| {
            let cell = image.cells[register];
            let reach = cell.range.high.abs_diff(cell.range.low);
            if cell.role == Role::Kept { u32::BITS - reach.leading_zeros() } else { 0 }
        };
        let mut registers: Vec<usize> = (0..image.cells.len()).filter(|&r| bits(r) > 0).collect();
        // A long key without a zone is folded, which pays if what changes together lies together.
        let grouped =
            network.clocks.is_empty() && registers.iter().map(|&r| bits(r)).sum::<u32>() > 96;
        if grouped {
            group_by_process(&mut registers, bits, network);
        } else {
            registers.sort_unstable_by_key(|&register| std::cmp::Reverse(bits(register)));
        }

        // Best fit, so that no field straddles two words. Words are listed by the bits they have left.
        let mut with_room: [Vec<u32>; 33] = std::array::from_fn(|_| Vec::new());
        let mut layout = Self {
            words: 0,
            by_register: vec![Field::default(); image.cells.len()],
            by_word: Vec::new(),
        };
        for register in registers {
            let bits = bits(register);
            let is_near = |word: &mut u32| !grouped || *word as usize + 1 == layout.words;
            let fit =
                (bits..32).find_map(|room| Some((with_room[room as usize].pop_if(is_near)?, room)));
            let (word, room) = fit.unwrap_or_else(|| {
                layout.words += 1;
                (layout.words as u32 - 1, 32)
            });
            with_room[(room - bits) as usize].push(word);
            let low = image.cells[register].range.low;
            let field = Field { word, shift: 32 - room, mask: u32::MAX >> (32 - bits), low };
            layout.by_register[register] = field;
            layout.by_word.resize(layout.words, Vec::new());
            layout.by_word[word as usize].push((register as Register, field));
        }
        layout.words = layout.words.max(1);
        layout
    }

    /// Writes the value of one register into `key`.
    #[inline(always)]
    pub(crate) fn patch(&self, key: &mut [u32], register: Register, value: i32) {
        let Field { word, shift, mask, low } = self.by_register[register as usize];
        let word = &mut key[word as usize];
        *word = *word & !(mask << shift) | (value.wrapping_sub(low) as u32 & mask) << shift;
    }

    pub(crate) fn pack(&self, registers: &[i32]) -> Vec<u32> {
        let mut key = vec![0; self.words];
        for &(register, _) in self.by_word.iter().flatten() {
            self.patch(&mut key, register, registers[register as usize]);
        }
        key
    }

    /// Turns `registers`, which hold the state `held`, into the state `key`.
    #[inline]
    pub(crate) fn unpack(&self, key: &[u32], held: &mut [u32], registers: &mut [i32]) {
        for ((&word, held), fields) in key.iter().zip(held).zip(&self.by_word) {
            if std::mem::replace(held, word) != word {
                for &(register, Field { shift, mask, low, .. }) in fields {
                    registers[register as usize] = low.wrapping_add((word >> shift & mask) as i32);
                }
            }
        }
    }
}

/// The bits of a key that some work has read or written.
#[derive(Debug)]
pub(crate) struct Touches<'p> {
    layout: &'p Layout,
    /// Whether anyone wants to know.
    pub(crate) are_wanted: bool,
    words: Vec<Cell<u32>>,
}

impl<'p> Touches<'p> {
    pub(crate) fn new(layout: &'p Layout) -> Self {
        Self { layout, are_wanted: false, words: vec![Cell::new(0); layout.words] }
    }

    #[inline(always)]
    pub(crate) fn note(&self, register: usize) {
        if self.are_wanted
            && let Some(&Field { word, shift, mask, .. }) = self.layout.by_register.get(register)
        {
            self.words[word as usize].update(|bits| bits | mask << shift);
        }
    }

    /// Stops taking notes, and gives up a mask for each word.
    pub(crate) fn take(&mut self) -> impl Iterator<Item = u32> {
        self.are_wanted = false;
        self.words.iter().map(Cell::take)
    }
}

/// Puts the registers of each process together, with an equal share of those that have no owner.
/// Then each half of a key knows about half of the processes, and has far fewer values than the whole.
fn group_by_process(registers: &mut [usize], bits: impl Fn(usize) -> u32, network: &Network) {
    let owners = owners(network);
    let shared = || registers.iter().copied().filter(|&register| owners[register].is_none());
    let total: usize = shared().map(|register| bits(register) as usize).sum();
    let mut groups: Vec<usize> = owners.iter().map(|owner| owner.map_or(0, Id::index)).collect();
    let mut before = 0;
    for register in shared() {
        groups[register] = before * network.processes.len() / total;
        before += bits(register) as usize;
    }
    registers.sort_by_key(|&register| groups[register]);
}

/// The process that each slot, and then each location register, belongs to.
fn owners(network: &Network) -> Vec<Option<ProcessId>> {
    let mut starts = vec![None; network.slots.len()];
    network.variables.iter().for_each(|it| starts[it.first.index()] = Some(it.owner));
    let slots = starts.into_iter().scan(None, |owner, start| {
        *owner = start.unwrap_or(*owner);
        Some(*owner)
    });
    slots.chain(network.processes().map(|(id, _)| Some(id))).collect()
}
