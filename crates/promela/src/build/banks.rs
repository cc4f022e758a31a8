//! Channels as values.
//!
//! A channel's value is its number, counted from 1 in the order of declaration. All channels of one
//! format form a *bank* and lie side by side, so that an operation on a variable needs one edge for
//! each format that the variable can hold, and indexes into the bank.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use tockwise_ir::{Base, Expr, Id, Interval, Place, SlotId, Span, Storage, Type};

use super::Builder;
use super::code::{self, FALSE, TRUE, between, element, indices};
use super::layout::Home;
use crate::program::{Access, FormatId, Initial, Scalar, Shape, Start};

#[derive(Debug, Default)]
pub(super) struct Channels {
    /// From channel 1 on.
    all: Vec<Declared>,
    /// The name of each number, of which 0 has none.
    pub names: Arc<[String]>,
    /// By variable and offset.
    numbers: HashMap<(Home, u32), i32>,
    /// By format.
    banks: Vec<Bank>,
    /// Constant tables by number, of each channel's rank and of how many processes it needs.
    ranks: Option<SlotId>,
    owners: Option<SlotId>,
}

#[derive(Debug)]
struct Declared {
    format: FormatId,
    home: Home,
    /// What its queue is called.
    name: String,
    /// Its position, counted from 1, when all channels are sorted by format.
    rank: i32,
}

#[derive(Clone, Copy, Debug)]
struct Bank {
    /// The first slot of its queues, or its first rendezvous channel.
    first: usize,
    first_rank: i32,
    /// The scratch slots that carry the message of a rendezvous.
    message: SlotId,
}

impl Channels {
    pub fn count(&self) -> i32 {
        self.all.len() as i32
    }

    /// The number of the channel that a variable declares at `offset`.
    pub fn declared(&self, home: Home, offset: u32) -> i32 {
        self.numbers[&(home, offset)]
    }

    fn get(&self, number: i32) -> Option<&Declared> {
        self.all.get(usize::try_from(number).ok()?.checked_sub(1)?)
    }

    pub fn format(&self, number: i32) -> Option<FormatId> {
        self.get(number).map(|channel| channel.format)
    }
}

/// The channels that a value can be.
pub(super) struct Choice {
    pub number: Expr,
    pub cases: Vec<Case>,
    /// Whether it is none of them.
    pub invalid: Expr,
    /// Whether it belongs to a process that has died.
    pub orphaned: Expr,
}

/// Some consecutive channels of one bank.
#[derive(Clone)]
pub(super) struct Case {
    /// Whether the value is one of them.
    pub test: Expr,
    pub format: FormatId,
    /// Tells them apart, by taking the values of `keys`.
    pub key: Expr,
    pub keys: Interval,
    /// The first slot or rendezvous channel of the first of them.
    first: usize,
    /// The scratch slots that carry the message of a rendezvous.
    pub message: SlotId,
}

impl Case {
    /// The length of the queue, or the rendezvous channel.
    pub fn place<I: Id>(&self, size: u32, span: Span) -> Place<I> {
        element(Place::fixed(I::new(self.first)), self.key.clone(), self.keys, size, span)
    }
}

impl Builder<'_> {
    pub(super) fn lay_out_channels(&mut self, homes: &[Home]) {
        let mut names = vec![String::new()];
        for &home @ (owner, id) in homes {
            let variable = &self.program[id];
            let mut leaves = None;
            for Initial { offset, len, value } in &variable.initial {
                let &Start::Channel(format) = value else { continue };
                let leaves = leaves.get_or_insert_with(|| variable.shape.leaves(&variable.name));
                for offset in *offset..offset + len {
                    let name = &leaves[offset as usize].0;
                    names.push(self.full_name(owner, name));
                    // A variable that is shown itself needs another name than its first queue.
                    let name = if self.only_names_channels(id) {
                        name.clone()
                    } else {
                        format!("*{name}")
                    };
                    self.channels.all.push(Declared { format, home, name, rank: 0 });
                    self.channels.numbers.insert((home, offset), self.channels.count());
                }
            }
        }
        self.channels.names = names.into();
        let mut rank = 1;
        for format in (0..self.program.formats.len()).map(FormatId) {
            let bank = self.open_bank(format, rank);
            self.channels.banks.push(bank);
            for index in 0..self.channels.all.len() {
                if self.channels.all[index].format == format {
                    self.channels.all[index].rank = rank;
                    self.add_to_bank(index);
                    rank += 1;
                }
            }
        }
    }

    fn open_bank(&mut self, format: FormatId, first_rank: i32) -> Bank {
        let (format, message) = (&self.program[format], SlotId::new(self.network.slots.len()));
        if format.capacity > 0 {
            return Bank { first: message.index(), first_rank, message };
        }
        for (index, field) in format.fields.iter().enumerate() {
            self.scratch(&format!("field {index}"), self.range(*field));
        }
        Bank { first: self.network.channels.len(), first_rank, message }
    }

    fn add_to_bank(&mut self, index: usize) {
        let Declared { format, home: (owner, variable), ref name, .. } = self.channels.all[index];
        let (format, name) = (&self.program[format], name.clone());
        let full = self.channels.names[index + 1].clone();
        if format.capacity == 0 {
            self.add_channel(full);
            return;
        }
        let first =
            self.add_slot(format!("len({full})"), indices(format.capacity + 1), Storage::State);
        for message in 0..format.capacity {
            for (position, field) in format.fields.iter().enumerate() {
                self.add_scalar(format!("{full}?[{message}].{position}"), *field, Storage::State);
            }
        }
        let message =
            format.fields.iter().map(|field| self.shown_as(&Shape::Scalar(*field))).collect();
        self.show(
            name,
            owner,
            Type::Queue { capacity: format.capacity, message },
            first,
            self.program[variable].span,
        );
    }

    /// The first slot and the size of each queue that `instance` declares.
    pub(super) fn queues_of(&self, instance: usize) -> Vec<(SlotId, u32)> {
        let own = self.channels.all.iter().filter(|channel| channel.home.0 == Some(instance));
        own.filter(|channel| self.program[channel.format].capacity > 0)
            .map(|channel| {
                (SlotId::new(self.start_of(channel)), self.program[channel.format].size())
            })
            .collect()
    }

    fn start_of(&self, channel: &Declared) -> usize {
        let bank = self.channels.banks[channel.format.0];
        bank.first
            + (channel.rank - bank.first_rank) as usize
                * self.program[channel.format].size() as usize
    }

    /// The channels that `access` can hold.
    pub(super) fn choice(&mut self, access: &Access) -> Choice {
        let place = self.place::<SlotId>(access);
        let direct = self.by_index(&place);
        let number = self.load(place);
        let candidates = match number.constant() {
            Some(number) => BTreeSet::from([number]),
            None => self.held_by(access),
        };
        let mut choice = self.choice_among(number, &candidates);
        if let Some(case) = direct {
            choice.cases = vec![case];
        }
        choice
    }

    /// The case of `array[index]` whose key is the index itself, which saves reading the array.
    fn by_index(&self, place: &Place<SlotId>) -> Option<Case> {
        let (&Base::Fixed(first), [index]) = (&place.base, &place.indices[..]) else { return None };
        let held = |position: usize| {
            let slot = &self.network.slots[first.plus(position * index.stride as usize)];
            self.channels.get(slot.initial).filter(|_| slot.storage == Storage::Constant)
        };
        let first = held(0)?;
        let follows = |position| {
            held(position).is_some_and(|it| {
                it.format == first.format && it.rank == first.rank + position as i32
            })
        };
        (1..index.range.count() as usize)
            .all(follows)
            .then(|| self.case(first, index.value.clone(), index.range))
    }

    fn case(&self, first: &Declared, key: Expr, keys: Interval) -> Case {
        let message = self.channels.banks[first.format.0].message;
        Case { test: TRUE, format: first.format, key, keys, first: self.start_of(first), message }
    }

    /// The channels that `number` can be, which is one of `candidates` or else no channel.
    pub(super) fn choice_among(&mut self, number: Expr, candidates: &BTreeSet<i32>) -> Choice {
        let mut spans = BTreeMap::<FormatId, Interval>::new();
        let mut may_be_invalid = false;
        for &candidate in candidates {
            match self.channels.format(candidate) {
                Some(format) => {
                    spans.entry(format).or_insert(Interval::new(candidate, candidate)).high =
                        candidate
                }
                None => may_be_invalid = true,
            }
        }
        let certain = spans.len() == 1 && !may_be_invalid;
        let cases: Vec<_> =
            spans.into_values().map(|numbers| self.case_among(&number, numbers, certain)).collect();
        let invalid = match may_be_invalid || cases.is_empty() {
            true => code::not(code::any(cases.iter().map(|case| case.test.clone()))),
            false => FALSE,
        };
        Choice { orphaned: self.orphaned(&number, candidates), number, cases, invalid }
    }

    /// The case of the channels with these `numbers` that have the format of the first and the last.
    fn case_among(&mut self, number: &Expr, numbers: Interval, certain: bool) -> Case {
        let [low, high] =
            [numbers.low, numbers.high].map(|it| self.channels.all[it as usize - 1].rank);
        let (mut key, keys) = match high - low == numbers.high - numbers.low {
            true => (number.clone(), numbers),
            false => {
                let table =
                    self.channels.ranks.unwrap_or_else(|| self.table("rank", |_, it| it.rank));
                self.channels.ranks = Some(table);
                (self.look_up(table, number), Interval::new(low, high))
            }
        };
        let test = if certain { TRUE } else { between(&key, keys) };
        // Where nothing else reads the variable, its indices still have to be checked.
        let plain = matches!(number, Expr::Load(place) if place.indices.is_empty());
        if low == high && (plain || !certain) {
            key = Expr::Const(keys.low);
        }
        Case { test, ..self.case(&self.channels.all[numbers.low as usize - 1], key, keys) }
    }

    /// How many processes there are at least while `channel` exists.
    fn needs(&self, channel: &Declared) -> i32 {
        let owner = channel.home.0.map(|owner| &self.instances[owner]);
        owner
            .filter(|owner| owner.mortal)
            .and_then(|owner| owner.pid)
            .map_or(0, |pid| pid as i32 + 1)
    }

    fn orphaned(&mut self, number: &Expr, candidates: &BTreeSet<i32>) -> Expr {
        let alive = self.pid().map_or(0, |pid| pid as i32 + 1);
        if candidates
            .iter()
            .filter_map(|&it| self.channels.get(it))
            .all(|it| self.needs(it) <= alive)
        {
            return FALSE;
        }
        let table = self.channels.owners.unwrap_or_else(|| self.table("owner", Self::needs));
        self.channels.owners = Some(table);
        code::greater(self.look_up(table, number), self.running())
    }

    fn table(&mut self, name: &str, entry: fn(&Self, &Declared) -> i32) -> SlotId {
        let (first, range) = (SlotId::new(self.network.slots.len()), self.range(Scalar::Channel));
        for number in range.values() {
            let slot = self.add_slot(format!("({name})[{number}]"), range, Storage::Constant);
            self.network.slots[slot].initial =
                self.channels.get(number).map_or(0, |it| entry(self, it));
        }
        first
    }

    fn look_up(&self, table: SlotId, number: &Expr) -> Expr {
        self.load(element(
            Place::fixed(table),
            number.clone(),
            self.range(Scalar::Channel),
            1,
            Span::default(),
        ))
    }
}
