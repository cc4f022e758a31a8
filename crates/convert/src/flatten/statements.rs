//! Statements and calls. A jump becomes a flag, and what it would skip tests that flag.

use std::collections::BTreeSet;

use tockwise_ir::{
    Argument, BinaryOp, Call, Expr, FaultKind, Id, Index, Interval, Piece, Place, SetClock, SlotId,
    Span, Statement,
};

use super::build::{self, FALSE, TRUE, all, branch, not, only_if, repeat, set, store, with};
use super::expressions::Out;
use super::inliner::Inliner;
use super::target::{Target, cast};
use super::walk;
use crate::{Refusable, Refusal};

/// The most slots of one kind that are copied one by one rather than by a loop.
const UNROLLED: u32 = 16;

/// The flags of `Break`, `Continue` and `Return` where they are now, once they are needed.
pub(super) type Jumps = [Option<SlotId>; 3];

const BREAK: usize = 0;
const CONTINUE: usize = 1;
const RETURN: usize = 2;

/// How some code can be left.
#[derive(Default)]
pub(super) struct Exits {
    /// The flags that it may set.
    flags: BTreeSet<SlotId>,
    /// Whether it never comes to its end.
    always: bool,
}

impl Exits {
    fn none_taken(&self) -> Expr {
        all(self.flags.iter().map(|&flag| not(Expr::slot(flag))))
    }
}

impl Inliner<'_> {
    pub fn update(&mut self, update: &[Statement]) -> Refusable<Vec<Statement>> {
        self.begin(false);
        let mut out = Vec::new();
        self.block(update, &mut out)?;
        Ok(out)
    }

    pub fn block(&mut self, mut list: &[Statement], out: Out) -> Refusable<Exits> {
        while let Some((statement, rest)) = list.split_first() {
            list = rest;
            let mut exits = match statement {
                // What follows an early exit reads best in the other branch.
                Statement::If(test, then, otherwise) if jumps(then) != jumps(otherwise) => {
                    let [then, otherwise] = [then, otherwise]
                        .map(|way| if jumps(way) { way.clone() } else { [way, rest].concat() });
                    return self.choice(test, &then, &otherwise, out);
                }
                _ => self.statement(statement, out)?,
            };
            if exits.always {
                return Ok(exits);
            }
            if !exits.flags.is_empty() {
                let mut code = Vec::new();
                let later = self.block(rest, &mut code)?;
                out.extend(only_if(exits.none_taken(), code));
                exits.flags.extend(later.flags);
                return Ok(Exits { always: later.always, ..exits });
            }
        }
        Ok(Exits::default())
    }

    fn statement(&mut self, statement: &Statement, out: Out) -> Refusable<Exits> {
        self.spend(1)?;
        match statement {
            Statement::Eval(Expr::Assign(assignment)) => _ = self.assign(assignment, false, out)?,
            Statement::Eval(Expr::Call(call)) => _ = self.call(call, false, out)?,
            Statement::Eval(expr) => {
                let value = self.expr(expr, out)?;
                self.discard(&value, Span::default(), out);
            }
            Statement::Copy { target, source, len, span } => {
                let [target, source] = self.targets(target, source, out)?;
                self.copy(target, source, *len, *span, out)?;
            }
            Statement::SetClock(set) => self.set_clock(set, out)?,
            Statement::If(test, then, otherwise) => return self.choice(test, then, otherwise, out),
            Statement::Loop { condition, skip_first_test, body, step, span } => {
                let (mut before, mut last) = (Vec::new(), Vec::new());
                let mut condition = self.expr(condition, &mut before)?;
                self.block(step, &mut last)?;
                last.extend(before.iter().cloned());
                if *skip_first_test {
                    let again = self.temporary("again", Interval::BOOL);
                    last.push(set(again, all([condition])));
                    (before, condition) = (vec![set(again, TRUE)], Expr::slot(again));
                }
                out.append(&mut before);
                return self.looped(body, out, |_, mut body, open| {
                    body.extend(only_if(open.clone(), last));
                    Ok(repeat(all([open, condition]), body, *span))
                });
            }
            Statement::ForEach { slot, range, body, span } => {
                return self.looped(body, out, |this, body, open| {
                    this.counted(*slot, *range, open, body, *span)
                });
            }
            Statement::Break => return Ok(self.jump(BREAK, out)),
            Statement::Continue => return Ok(self.jump(CONTINUE, out)),
            Statement::Return => return Ok(self.jump(RETURN, out)),
            Statement::Assert(test, span) => {
                let broken = not(self.expr(test, out)?);
                out.extend(only_if(broken, vec![Statement::Fail(FaultKind::Assertion, *span)]));
            }
            Statement::Expect(test, span) => {
                let test = self.expr(test, out)?;
                out.push(Statement::Expect(test, *span));
            }
            Statement::Require(test) => {
                let test = self.expr(test, out)?;
                out.push(Statement::Require(test));
            }
            Statement::Fail(..) => out.push(statement.clone()),
            Statement::Print(pieces) => self.print(pieces, out)?,
        }
        Ok(Exits::default())
    }

    fn choice(
        &mut self,
        test: &Expr,
        then: &[Statement],
        otherwise: &[Statement],
        out: Out,
    ) -> Refusable<Exits> {
        let test = self.expr(test, out)?;
        if let Some(test) = test.constant() {
            return self.block(if test == 0 { otherwise } else { then }, out);
        }
        let (mut first, mut second) = (Vec::new(), Vec::new());
        let (a, b) = (self.block(then, &mut first)?, self.block(otherwise, &mut second)?);
        out.extend(branch(test, first, second));
        Ok(Exits { flags: &a.flags | &b.flags, always: a.always && b.always })
    }

    fn jump(&mut self, kind: usize, out: Out) -> Exits {
        let name = ["broken", "continued", "returned"][kind];
        let flag = self.jumps[kind].unwrap_or_else(|| self.temporary(name, Interval::BOOL));
        self.jumps[kind] = Some(flag);
        out.push(set(flag, TRUE));
        Exits { flags: [flag].into(), always: true }
    }

    /// `close` makes the loop of one round and of the test that no jump has left the loop.
    fn looped(
        &mut self,
        body: &[Statement],
        out: Out,
        close: impl FnOnce(&mut Self, Vec<Statement>, Expr) -> Refusable<Vec<Statement>>,
    ) -> Refusable<Exits> {
        let outer = [BREAK, CONTINUE].map(|kind| self.jumps[kind].take());
        let mut round = Vec::new();
        let mut exits = self.block(body, &mut round)?;
        let [broken, continued, _] = self.jumps;
        self.jumps[..RETURN].copy_from_slice(&outer);
        exits.flags.retain(|&flag| Some(flag) != continued);
        let code = close(self, with_flag(continued, round), exits.none_taken())?;
        out.extend(with_flag(broken, code));
        exits.flags.retain(|&flag| Some(flag) != broken);
        Ok(Exits { always: false, ..exits })
    }

    /// Runs `body` with each value of `range` in `slot`, for as long as `open` is true.
    pub fn counted(
        &mut self,
        slot: SlotId,
        range: Interval,
        open: Expr,
        body: Vec<Statement>,
        span: Span,
    ) -> Refusable<Vec<Statement>> {
        let end = range.high.checked_add(1).map(|end| end.max(range.low));
        let end = end.ok_or_else(|| Refusal::new("a loop up to the greatest integer", span))?;
        let name = self.slots[slot].name.rsplit('.').next().unwrap_or_default().to_owned();
        let counter = self.temporary(&name, Interval::new(range.low, end));
        let count = Expr::slot(counter);
        let mut body = self.bind(slot, count.clone(), true, body, span);
        body.push(set(counter, with(&count, BinaryOp::Add, 1)));
        let rounds = repeat(all([open, with(&count, BinaryOp::Less, end)]), body, span);
        Ok([vec![set(counter, Expr::Const(range.low))], rounds].concat())
    }

    /// `slot = value; body`, without the slot if the value can stand in its place.
    fn bind(
        &self,
        slot: SlotId,
        value: Expr,
        fits: bool,
        body: Vec<Statement>,
        span: Span,
    ) -> Vec<Statement> {
        let mut needed = walk::reads([&value]);
        needed.insert(slot);
        if fits && walk::size(&value) == 1 && needed.is_disjoint(&walk::writes(&body)) {
            let body = walk::map_statements(&body, &mut |expr| walk::replace(expr, slot, &value));
            // An element of an array can also be read by an index.
            let is_read = walk::reads(walk::expressions(&body)).contains(&slot);
            return [Vec::from_iter(is_read.then(|| set(slot, value))), body].concat();
        }
        [vec![store(Place::fixed(slot), value, span)], body].concat()
    }

    fn copy(
        &mut self,
        mut to: Target,
        mut from: Target,
        len: u32,
        span: Span,
        out: Out,
    ) -> Refusable<()> {
        let (places, count) = (to.places(), len as usize);
        let firsts = places.iter().flat_map(walk::reach);
        let written: walk::Slots =
            firsts.flat_map(|it| (0..count).map(move |n| it.plus(n))).collect();
        self.protect(to.indices().into_iter().chain(from.indices()), &written, out);
        let one =
            |to: Target, from: Target| to.code(|it| vec![store(it.clone(), from.load(), span)]);
        let is_uniform = |place: &Place<SlotId>| {
            let slots = &self.slots[build::base(place).index()..][..count];
            slots.iter().all(|slot| slot.range == slots[0].range)
        };
        if len <= UNROLLED || !places.iter().chain(&from.places()).all(is_uniform) {
            out.extend((0..count).flat_map(|at| one(to.further(at), from.further(at))));
            return self.spend(count);
        }
        let range = Interval::new(0, len as i32 - 1);
        let slot = self.temporary("index", range);
        let index = Index { value: Expr::slot(slot), range, stride: 1, span };
        out.extend(self.counted(
            slot,
            range,
            TRUE,
            one(to.element(&index), from.element(&index)),
            span,
        )?);
        Ok(())
    }

    fn set_clock(&mut self, set: &SetClock, out: Out) -> Refusable<()> {
        let [mut clock, mut from] = match &set.from {
            Some(from) => self.targets(&set.clock, from, out)?,
            None => [self.target(&set.clock, out)?, Target::Place(Place::fixed(SlotId::default()))],
        };
        let indices = clock.indices().into_iter().chain(from.indices());
        let value = self.then(indices, out, |this, out| this.expr(&set.value, out))?;
        out.extend(clock.code(|clock| {
            from.code(|from| {
                let (clock, from) =
                    (cast(clock.clone()), set.from.as_ref().map(|_| cast(from.clone())));
                let set = SetClock { clock, from, value: value.clone(), span: set.span };
                vec![Statement::SetClock(Box::new(set))]
            })
        }));
        Ok(())
    }

    fn print(&mut self, pieces: &[Piece], out: Out) -> Refusable<()> {
        let mut flat: Vec<Piece> = Vec::new();
        for piece in pieces {
            let Piece::Value(value, notation) = piece else {
                flat.push(piece.clone());
                continue;
            };
            let earlier = flat.iter_mut().filter_map(|piece| match piece {
                Piece::Value(value, _) => Some(value),
                Piece::Text(_) => None,
            });
            let value = self.then(earlier, out, |this, out| this.expr(value, out))?;
            flat.push(Piece::Value(value, notation.clone()));
        }
        out.push(Statement::Print(flat));
        Ok(())
    }

    /// Unless the value is `wanted`, the caller reads the slots of the result.
    pub fn call(&mut self, call: &Call, wanted: bool, out: Out) -> Refusable<Expr> {
        let function = &self.network.functions[call.function];
        let stores = self.pass(call, out)?;
        let no_result =
            function.result.map(|_| Statement::Fail(FaultKind::NoResult, function.span));
        let text = [&function.body[..], no_result.as_slice()].concat();
        let (outer, mut body) = (std::mem::take(&mut self.jumps), Vec::new());
        self.block(&text, &mut body)?;
        body = with_flag(std::mem::replace(&mut self.jumps, outer)[RETURN], body);
        for (slot, value) in stores.into_iter().rev() {
            let fits = self.bounds().fits(&value, self.slots[slot].range);
            body = self.bind(slot, value, fits, body, call.span);
        }
        let Some(result) = function.result else {
            out.append(&mut body);
            return Ok(FALSE);
        };
        if let [only] = &body[..]
            && let Some(only) = build::as_store(only)
            && only.target == Place::fixed(result)
            && self.bounds().fits(&only.value, self.slots[result].range)
            && wanted
        {
            return Ok(only.value.clone());
        }
        out.append(&mut body);
        Ok(Expr::slot(result))
    }

    /// Evaluates the arguments, binds the references, and gives what is left to store.
    fn pass(&mut self, call: &Call, out: Out) -> Refusable<Vec<(SlotId, Expr)>> {
        let parameters = &self.network.functions[call.function].parameters;
        let (mut stores, mut references) = (Vec::<(SlotId, Expr)>::new(), Vec::new());
        for (argument, parameter) in call.arguments.iter().zip(parameters) {
            let earlier = stores.iter_mut().map(|(_, value)| value);
            let values = self.then(earlier, out, |this, out| match argument {
                Argument::Value(address) if this.is_address(address) => {
                    let mut target = this.address(address, out)?;
                    this.fix(&mut target, out);
                    references.push((parameter.first, target));
                    Ok(Vec::new())
                }
                Argument::Value(value) => Ok(vec![this.expr(value, out)?]),
                Argument::Copy(place) => {
                    let source = this.target(place, out)?;
                    this.spend(parameter.len as usize)?;
                    Ok((0..parameter.len as usize).map(|at| source.further(at).load()).collect())
                }
            })?;
            let slots = (0..).map(|at| parameter.first.plus(at));
            stores.extend(slots.zip(values));
        }
        self.references.extend(references);
        Ok(stores)
    }
}

/// Whether `list` ends with a jump.
fn jumps(list: &[Statement]) -> bool {
    matches!(list.last(), Some(Statement::Break | Statement::Continue | Statement::Return))
}

/// `code` with its flag cleared first, or without the flag if nothing tests it.
fn with_flag(flag: Option<SlotId>, code: Vec<Statement>) -> Vec<Statement> {
    let Some(flag) = flag else { return code };
    if walk::reads(walk::expressions(&code)).contains(&flag) {
        return [vec![set(flag, FALSE)], code].concat();
    }
    let raise = set(flag, TRUE);
    walk::map_simple(&code, &mut |it| if *it == raise { Vec::new() } else { vec![it.clone()] })
}
