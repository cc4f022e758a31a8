//! Variables, clocks, channels and their parts.

use tockwise_ir::{Base, BinaryOp, Expr, Id, Index, Interval, Place, SlotId, Span};

use super::{Local, Printer, Subject};
use crate::code::{Code, Level};
use crate::expression::Dialect;
use crate::uppaal::plan::{Home, ObjectId, Part, Shape, Step, Table};
use crate::uppaal::walk::may_act;
use crate::{Refusable, Refusal};

/// What is left to add to an address.
#[derive(Clone)]
struct Access<'a> {
    table: Table,
    offset: usize,
    indices: Vec<&'a Index>,
    part: Part<'a>,
    /// Whether it may be stored to.
    writes: bool,
}

impl Printer<'_> {
    /// The `part` that starts at `place`, with its shape.
    pub fn place<I: Id>(
        &mut self,
        table: Table,
        place: &Place<I>,
        part: Part,
    ) -> Refusable<(Code, Shape)> {
        self.access(place, Access { table, offset: 0, indices: Vec::new(), part, writes: false })
    }

    /// As [`place`](Self::place), for something that may be stored to.
    pub(super) fn target(&mut self, place: &Place<SlotId>, part: Part) -> Refusable<(Code, Shape)> {
        self.access(
            place,
            Access { table: Table::Slots, offset: 0, indices: Vec::new(), part, writes: true },
        )
    }

    /// The argument for a reference to a `shape`.
    pub(super) fn referent(
        &mut self,
        address: &Expr,
        shape: &Shape,
        writes: bool,
    ) -> Refusable<Code> {
        let table = if shape.size(Table::Slots) > 0 { Table::Slots } else { Table::Clocks };
        let access =
            Access { table, offset: 0, indices: Vec::new(), part: Part::Like(shape), writes };
        Ok(self.behind(address, access)?.0)
    }

    /// The object that a place lies in, unless that depends on an address.
    pub(super) fn object_of(&self, place: &Place<SlotId>) -> Option<ObjectId> {
        match place.base {
            Base::Fixed(first) => Some(self.plan.objects.at(Table::Slots, first.index())),
            Base::Computed(..) => None,
        }
    }

    /// Whether `len` slots from `place` on are one thing that has a name.
    pub(super) fn is_whole(&self, place: &Place<SlotId>, len: u32) -> bool {
        let (Some(id), Base::Fixed(first)) = (self.object_of(place), &place.base) else {
            return true;
        };
        let (object, indices) = (&self.plan.objects.all[id], Vec::from_iter(&place.indices));
        let offset = first.index() - object.start[Table::Slots as usize];
        object.shape.path(Table::Slots, offset, &indices, Part::Sized(len as usize)).is_some()
    }

    fn access<'p, I: Id>(
        &mut self,
        place: &'p Place<I>,
        mut access: Access<'p>,
    ) -> Refusable<(Code, Shape)> {
        access.indices.splice(0..0, &place.indices);
        match &place.base {
            Base::Fixed(first) => {
                let id = self.plan.objects.at(access.table, first.index());
                access.offset +=
                    first.index() - self.plan.objects.all[id].start[access.table as usize];
                self.part_of(id, &access)
            }
            Base::Computed(address, past) => {
                access.offset += *past as usize;
                self.behind(address, access)
            }
        }
    }

    fn behind<'p>(&mut self, address: &'p Expr, access: Access<'p>) -> Refusable<(Code, Shape)> {
        let refusal = || Refusal::new("a reference that takes statements to find", None);
        match address {
            Expr::SlotAddress(place) => self.access(place, access),
            Expr::ClockAddress(place) => self.access(place, access),
            Expr::Load(reference) => {
                let id = self
                    .object_of(reference)
                    .filter(|&id| self.plan.objects.all[id].is_reference());
                self.part_of(id.ok_or_else(refusal)?, &access)
            }
            // An address has no type, so each branch goes all the way to the part.
            Expr::Conditional(parts) => {
                let test = self.truth(&parts[0])?;
                let replaced = self.frame.replaced.clone();
                let (then, shape) = self.behind(&parts[1], access.clone())?;
                self.frame.replaced = replaced;
                let (otherwise, _) = self.behind(&parts[2], access)?;
                Ok((Code::atom(format!("({})", self.conditional(test, then, otherwise)?)), shape))
            }
            Expr::After(statements, address) => {
                let definitions = self.definitions(statements).ok_or_else(refusal)?;
                self.replacing(&definitions, |this| this.behind(address, access))
            }
            _ => Err(refusal()),
        }
    }

    fn part_of(&mut self, id: ObjectId, access: &Access) -> Refusable<(Code, Shape)> {
        let object = &self.plan.objects.all[id];
        let path = object.shape.path(access.table, access.offset, &access.indices, access.part);
        let construct = || format!("this access to a part of `{}`", object.name);
        let (steps, shape) = path.ok_or_else(|| Refusal::new(construct(), None))?;
        let mut code = self.root(id, access.writes)?;
        for step in steps {
            let suffix = match step {
                Step::Field(name) => format!(".{}", self.common.words.field(name)),
                Step::Element(position) => format!("[{}]", self.position(position)),
                Step::Indexed(index, range, first) => {
                    format!(
                        "[{}]",
                        self.within(index.span, |this| this.index(index, range, first))?
                    )
                }
            };
            code = Code::atom(code.at_least(Level::Atom) + &suffix);
        }
        Ok((code, shape.clone()))
    }

    /// An index that the frontend has worked out. It was a constant only if that stands in brackets.
    fn position(&self, position: i32) -> Code {
        let bracketed =
            self.clue().split('[').skip(1).filter_map(|it| Some(it.split_once(']')?.0.trim()));
        self.number_among(position, bracketed)
    }

    /// An index into an array over `range`, whose lowest value means the element `first`.
    fn index(&mut self, index: &Index, range: Interval, first: i32) -> Refusable<Code> {
        let apply =
            |op, right| Expr::binary(op, index.value.clone(), Expr::Const(right), Span::default());
        let shifted = match first - index.range.low {
            0 => index.value.clone(),
            shift @ 1.. => apply(BinaryOp::Add, shift),
            shift => apply(BinaryOp::Subtract, -shift),
        };
        let values = || self.plan.footprints.values_of(&index.value);
        let is_safe = |it: Interval| index.range.contains(it.low) && index.range.contains(it.high);
        if index.range.count() == range.count() || is_safe(values()) {
            return self.value(&shifted);
        }
        // The array is longer than what the index may reach, so a bad index needs help to fail.
        if may_act(&index.value) {
            return Err(Refusal::new("an index with effects into a part of an array", None));
        }
        let bounds = [
            (BinaryOp::GreaterOrEqual, index.range.low),
            (BinaryOp::LessOrEqual, index.range.high),
        ];
        let is_valid = Expr::And(bounds.map(|(op, bound)| apply(op, bound)).into());
        self.value(&Expr::Conditional(Box::new([is_valid, shifted, Expr::Const(range.low - 1)])))
    }

    fn root(&mut self, id: ObjectId, writes: bool) -> Refusable<Code> {
        if let Some(replacement) = self.frame.replaced.get_mut(&id) {
            return replacement
                .take()
                .ok_or_else(|| Refusal::new("a reference that is used twice", None));
        }
        let name = &self.plan.object_names[id];
        Ok(Code::atom(match (self.plan.usage.object_homes[id], &self.subject) {
            (Home::Process(owner), Subject::Queries(processes)) => {
                format!("{}.{name}", processes[owner.index()])
            }
            (Home::Frame, Subject::Queries(_)) if !self.frame.locals.contains_key(&id) => {
                return Err(Refusal::new("a query that takes statements to evaluate", None));
            }
            (Home::Frame, _) => {
                let local = self.local(id);
                local.is_written |= writes;
                local.name.clone()
            }
            _ => name.clone(),
        }))
    }

    /// The local that an object is in the present frame. It is declared when first met.
    pub(super) fn local(&mut self, id: ObjectId) -> &mut Local {
        if !self.frame.locals.contains_key(&id) {
            let name = match self.frame.enclosing.get(&id) {
                Some(outer) => outer.name.clone(),
                None => {
                    let is_free = |name: &str| self.frame.is_free(name, self.plan, &self.subject);
                    self.common.words.pick(&self.plan.object_names[id], is_free)
                }
            };
            let is_given = self.frame.enclosing.contains_key(&id);
            self.frame.locals.insert(id, Local { name, is_given, is_written: false, start: None });
        }
        &mut self.frame.locals[&id]
    }

    /// Prints what is in the scope of a loop's or quantifier's variable, given its name.
    pub(super) fn binding<T>(
        &mut self,
        slot: SlotId,
        print: impl FnOnce(&mut Self) -> Refusable<T>,
    ) -> Refusable<(String, T)> {
        let id = self.plan.objects.at(Table::Slots, slot.index());
        let local = self.local(id);
        local.is_given = true;
        let name = local.name.clone();
        let printed = print(self)?;
        self.frame.locals.shift_remove(&id);
        Ok((name, printed))
    }
}
