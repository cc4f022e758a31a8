//! Things that have an address: variables, clocks, channels and their parts.

use tockwise_ir::{
    Base, ChannelId, ClockId, Expr, Id, Index, Interval, Place, SlotId, Span, Statement,
};

use super::inspect::may_write;
use super::value::after;
use super::{Lowered, Lowerer};
use crate::types::{Array, Field, Size, Type};

/// Where a value is kept: `prelude` runs, and then the address is `root + offset + subscripts`.
#[derive(Clone, Debug)]
pub struct Object {
    /// What is kept there.
    pub ty: Type,
    pub(super) prelude: Vec<Statement>,
    root: Option<Box<Root>>,
    offset: Size,
    subscripts: Vec<Subscript>,
    pub(super) access: Access,
}

/// Addresses that are known only at run time. One that the type has no use for is 0.
#[derive(Clone, Debug)]
struct Root {
    slots: Expr,
    clocks: Expr,
}

#[derive(Clone, Debug)]
struct Subscript {
    value: Expr,
    range: Interval,
    stride: Size,
    span: Span,
}

/// Whom a store concerns.
#[derive(Clone, Debug, Default)]
pub(super) struct Access {
    pub read_only: bool,
    /// It may be part of the state.
    pub shared: bool,
    /// It may lie behind these reference parameters of the function being lowered.
    pub references: Vec<usize>,
}

impl Object {
    /// An object that is no part of the state.
    pub(super) fn local(ty: Type, start: Size) -> Self {
        Self {
            ty,
            prelude: Vec::new(),
            root: None,
            offset: start,
            subscripts: Vec::new(),
            access: Access::default(),
        }
    }

    /// A part of the state.
    pub fn shared(ty: Type, start: Size) -> Self {
        let mut object = Self::local(ty, start);
        object.access.shared = true;
        object
    }

    /// What reference parameter number `parameter` points at.
    pub(super) fn behind(ty: Type, slots: Expr, clocks: Expr, parameter: usize) -> Self {
        let mut object = Self::local(ty, Size::default());
        object.root = Some(Box::new(Root { slots, clocks }));
        object.access.references.push(parameter);
        object
    }

    /// The same object, closed to stores if `constant`.
    #[must_use]
    pub fn read_only_if(mut self, constant: bool) -> Self {
        self.access.read_only |= constant;
        self
    }

    /// The same object, to be found after `statements` have run.
    pub(super) fn after(mut self, statements: Vec<Statement>) -> Self {
        self.prelude.splice(0..0, statements);
        self
    }

    /// Whether stores to it are forbidden.
    pub fn is_read_only(&self) -> bool {
        self.access.read_only
    }

    /// Where it starts, if that is known without running anything.
    pub fn start(&self) -> Option<Size> {
        (self.root.is_none() && self.subscripts.is_empty() && self.prelude.is_empty())
            .then_some(self.offset)
    }

    /// One element of this `array`.
    #[must_use]
    pub fn element(mut self, array: &Array, index: Expr, span: Span) -> Self {
        self.ty = array.element.clone();
        self.subscript(Subscript {
            value: index,
            range: array.range,
            stride: array.element.size(),
            span,
        });
        self
    }

    fn subscript(&mut self, subscript: Subscript) {
        match subscript.value.constant().filter(|&index| subscript.range.contains(index)) {
            Some(index) => {
                self.offset =
                    self.offset.plus(subscript.stride, index.abs_diff(subscript.range.low))
            }
            None => self.subscripts.push(subscript),
        }
    }

    /// One field of this struct.
    #[must_use]
    pub fn field(mut self, field: &Field) -> Self {
        self.ty = field.ty.clone();
        self.offset = self.offset.plus(field.offset, 1);
        self
    }

    pub(super) fn slot_place(self) -> Place<SlotId> {
        self.place(|size| size.slots, |root| root.slots, Expr::SlotAddress)
    }

    pub(super) fn clock_place(self) -> Place<ClockId> {
        self.place(|size| size.clocks, |root| root.clocks, Expr::ClockAddress)
    }

    /// Its channel, unless the base of that is known only at run time.
    pub(super) fn channel_place(self) -> Option<Place<ChannelId>> {
        let fixed = self.root.is_none() && self.prelude.is_empty();
        let base = Base::Fixed(ChannelId::new(self.offset.channels as usize));
        fixed.then(|| Place { base, indices: indices(self.subscripts, |size| size.channels) })
    }

    fn place<I: Id>(
        self,
        part: fn(Size) -> u32,
        root: fn(Root) -> Expr,
        address: fn(Place<I>) -> Expr,
    ) -> Place<I> {
        let mut base = match self.root {
            Some(both) => Base::Computed(Box::new(root(*both)), part(self.offset)),
            None => Base::Fixed(I::new(part(self.offset) as usize)),
        };
        if !self.prelude.is_empty() {
            let start = address(Place { base, indices: Vec::new() });
            base = Base::Computed(Box::new(after(self.prelude, start)), 0);
        }
        Place { base, indices: indices(self.subscripts, part) }
    }

    /// What finding its address changes.
    pub(super) fn into_effects(self) -> Vec<Statement> {
        let roots = self.root.into_iter().flat_map(|root| [root.slots, root.clocks]);
        let parts = roots.chain(self.subscripts.into_iter().map(|subscript| subscript.value));
        self.prelude.into_iter().chain(parts.filter(may_write).map(Statement::Eval)).collect()
    }
}

fn indices(subscripts: Vec<Subscript>, part: fn(Size) -> u32) -> Vec<Index> {
    let index = |Subscript { value, range, stride, span }| Index {
        value,
        range,
        stride: part(stride),
        span,
    };
    subscripts.into_iter().map(index).collect()
}

impl Lowerer<'_> {
    /// Statements that find an object's address, after which the object can be used many times.
    pub(super) fn pin(&mut self, object: &mut Object, span: Span) -> Vec<Statement> {
        let mut statements = std::mem::take(&mut object.prelude);
        let roots = object.root.iter_mut().flat_map(|root| [&mut root.slots, &mut root.clocks]);
        for part in roots.chain(object.subscripts.iter_mut().map(|subscript| &mut subscript.value))
        {
            *part = self.spill(std::mem::replace(part, Expr::Const(0)), span, &mut statements);
        }
        statements
    }

    /// The addresses of an object's slots and of its clocks, to be evaluated in that order.
    pub(super) fn addresses(&mut self, mut object: Object, span: Span) -> [Option<Expr>; 2] {
        let slots = |object: Object| Expr::SlotAddress(object.slot_place());
        let clocks = |object: Object| Expr::ClockAddress(object.clock_place());
        match object.ty.size() {
            Size { slots: 0, clocks: 0, .. } => [None, None],
            Size { clocks: 0, .. } => [Some(slots(object)), None],
            Size { slots: 0, .. } => [None, Some(clocks(object))],
            _ => {
                let pinning = self.pin(&mut object, span);
                [Some(after(pinning, slots(object.clone()))), Some(clocks(object))]
            }
        }
    }

    /// `test ? then : otherwise`, as an object.
    pub(super) fn either(
        &mut self,
        mut test: Expr,
        mut then: Object,
        mut otherwise: Object,
        span: Span,
    ) -> Lowered<Object> {
        if !then.ty.same_shape(&otherwise.ty) {
            return self.unlike_branches(&then.ty, &otherwise.ty, span);
        }
        if let Some(value) = test.constant() {
            return Ok(if value != 0 { then } else { otherwise });
        }
        let mut chosen = Object::local(then.ty.clone(), Size::default());
        chosen.access = Access {
            read_only: then.access.read_only || otherwise.access.read_only,
            shared: then.access.shared || otherwise.access.shared,
            references: [&then.access.references[..], &otherwise.access.references].concat(),
        };
        let size = chosen.ty.size();
        if (size.slots == 0) == (size.clocks == 0) {
            // The test is needed for two addresses or for none, but must run exactly once.
            test = self.spill(test, span, &mut chosen.prelude);
            let [first, second] = [&mut then, &mut otherwise].map(|object| self.pin(object, span));
            chosen.prelude.push(Statement::If(test.clone(), first, second));
        }
        let choose = |a: Option<Expr>, b: Option<Expr>| match a.zip(b) {
            Some((a, b)) => Expr::Conditional(Box::new([test.clone(), a, b])),
            None => Expr::Const(0),
        };
        let [then_slots, then_clocks] = self.addresses(then, span);
        let [other_slots, other_clocks] = self.addresses(otherwise, span);
        chosen.root = Some(Box::new(Root {
            slots: choose(then_slots, other_slots),
            clocks: choose(then_clocks, other_clocks),
        }));
        Ok(chosen)
    }

    /// The same object with its indices worked out, where its address must be a constant.
    pub fn settle(&mut self, mut object: Object, span: Span) -> Lowered<Object> {
        for subscript in std::mem::take(&mut object.subscripts) {
            let (index, range) =
                (self.evaluate(&subscript.value, subscript.span)?, subscript.range);
            if !range.contains(index) {
                let fault = tockwise_ir::FaultKind::BadIndex { value: index, range };
                return self.bad_value(subscript.span, fault.describe(self.network));
            }
            object.subscript(Subscript { value: Expr::Const(index), ..subscript });
        }
        match object.start() {
            Some(_) => Ok(object),
            None => self.error(span, "this must name the same variable at all times"),
        }
    }
}
