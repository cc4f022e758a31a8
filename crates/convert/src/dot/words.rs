//! Guards and updates for a reader, in the model's own names and with its constants worked out.

use tockwise_ir::{
    Argument, Assignment, Base, BinaryOp, ChannelId, ClockId, Conjunct, Expr, Fold, Id, LocationId,
    Network, Place, Process, ProcessId, Rate, SlotId, Statement, Sync, Test, Yield,
};

use crate::Refusable;
use crate::code::{Code, Level};
use crate::expression::{self, Dialect};

/// How one process would write things. Nothing is refused.
pub struct Words<'a> {
    pub network: &'a Network,
    /// What the names of its own things start with.
    prefix: String,
}

impl<'a> Words<'a> {
    pub fn within(network: &'a Network, process: &Process) -> Self {
        Self { network, prefix: format!("{}.", process.name) }
    }

    pub fn guard(&mut self, guard: &[Conjunct]) -> String {
        let parts = guard.iter().map(|conjunct| {
            let test = match &conjunct.test {
                // Only the text has the parameters.
                _ if self.network.has_phases() => return Code::atom(&conjunct.text),
                Test::Data(expr) => self.show(expr),
                Test::Clock(constraint) => shown(self.constraint(constraint)),
            };
            match &conjunct.when {
                Some(when) => Code::infix(self.show(when), "imply", Level::Or, test),
                None => test,
            }
        });
        Code::all(parts).map(|it| it.text).unwrap_or_default()
    }

    pub fn rate(&mut self, rate: &Rate) -> String {
        format!("{}' == {}", shown(self.clock(&rate.clock)), self.show(&rate.value))
    }

    pub fn sync(&mut self, sync: &Sync) -> String {
        let network = self.network;
        let mut channel = |place| self.place(place, |id: ChannelId| &network.channels[id].name);
        match sync {
            Sync::Internal => String::new(),
            Sync::Send(place) => format!("{}!", channel(place)),
            Sync::Receive(place) => format!("{}?", channel(place)),
            Sync::Event(event) => network.events[*event].name.clone(),
        }
    }

    pub fn statements(&mut self, statements: &[Statement]) -> String {
        statements.iter().map(|it| self.statement(it)).collect::<Vec<_>>().join(", ")
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Eval(expr) => self.show(expr).text,
            Statement::Copy { target, source, len, .. } => {
                format!("copy({}, {}, {len})", self.address(target), self.address(source))
            }
            Statement::SetClock(set) => {
                let from = set.from.as_ref().map(|from| shown(self.clock(from)));
                let value = match (from, self.show(&set.value)) {
                    (Some(from), _) if set.value == Expr::Const(0) => from,
                    (Some(from), value) => Code::infix(from, "+", Level::Sum, value),
                    (None, value) => value,
                };
                format!("{} = {value}", shown(self.clock(&set.clock)))
            }
            Statement::If(test, then, otherwise) => {
                let start = format!("if ({}) {{ {} }}", self.show(test), self.statements(then));
                match otherwise.is_empty() {
                    true => start,
                    false => format!("{start} else {{ {} }}", self.statements(otherwise)),
                }
            }
            Statement::Loop { condition, skip_first_test, body, step, .. } => {
                let (test, round) =
                    (self.show(condition), self.statements(&[&body[..], step].concat()));
                match skip_first_test {
                    true => format!("do {{ {round} }} while ({test})"),
                    false => format!("while ({test}) {{ {round} }}"),
                }
            }
            Statement::ForEach { slot, range, body, .. } => {
                let name = self.show(&Expr::slot(*slot));
                format!("for ({name} : int{range}) {{ {} }}", self.statements(body))
            }
            Statement::Assert(test, _) | Statement::Expect(test, _) => {
                format!("assert({})", self.show(test))
            }
            Statement::Require(test) => format!("require({})", self.show(test)),
            Statement::Fail(kind, _) => format!("error: {}", kind.describe(self.network)),
            Statement::Break => "break".to_owned(),
            Statement::Continue => "continue".to_owned(),
            Statement::Return => "return".to_owned(),
            Statement::Print(_) => "print".to_owned(),
        }
    }

    fn show(&mut self, expr: &Expr) -> Code {
        shown(self.value(expr))
    }

    fn address(&mut self, place: &Place<SlotId>) -> Code {
        Code::prefix("&", shown(self.slot(place)))
    }

    fn assignment(&mut self, Assignment { target, op, value, yields, .. }: &Assignment) -> Code {
        let target = shown(self.slot(target));
        let symbol =
            op.and_then(|op| expression::operator(unwrapped(op)).ok()).map_or("", |it| it.0);
        match yields {
            Yield::Old if *value == Expr::Const(1) => {
                Code::atom(format!("{target}{symbol}{symbol}"))
            }
            _ => Code::infix(target, &format!("{symbol}="), Level::Assignment, self.show(value)),
        }
    }

    fn local<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix(&self.prefix).unwrap_or(name)
    }

    /// The name of the first element, with each index where the next element's name differs.
    fn place<I: Id>(&mut self, place: &Place<I>, name: impl Fn(I) -> &'a String) -> String {
        let (first, mut text) = match &place.base {
            Base::Fixed(first) => (Some(*first), name(*first).clone()),
            Base::Computed(address, offset) => {
                (None, format!("({} + {offset})", self.show(address)))
            }
        };
        let (mut inserts, mut appended) = (Vec::new(), String::new());
        for index in &place.indices {
            let value = self.show(&index.value).text;
            let next = first.filter(|_| index.range.count() > 1);
            let next = next.map(|first| name(first.plus(index.stride as usize)));
            match next.and_then(|next| differing_number(&text, next)) {
                Some(range) if inserts.iter().all(|(known, _)| *known != range) => {
                    inserts.push((range, value));
                }
                _ => appended += &format!("[{value}]"),
            }
        }
        inserts.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        for (range, value) in inserts {
            text.replace_range(range, &value);
        }
        self.local(&text).to_owned() + &appended
    }
}

/// Where `name` has the number that `other` has another for.
fn differing_number(name: &str, other: &str) -> Option<std::ops::Range<usize>> {
    let at = name.bytes().zip(other.bytes()).position(|(a, b)| a != b)?;
    let is_part = |byte: &u8| byte.is_ascii_digit() || *byte == b'-';
    let (before, after) = name.as_bytes().split_at(at);
    let start = at - before.iter().rev().take_while(|it| is_part(it)).count();
    let end = at + after.iter().take_while(|it| is_part(it)).count();
    (start < end).then_some(start..end)
}

fn shown(code: Refusable<Code>) -> Code {
    code.unwrap_or_else(|refusal| Code::atom(format!("({})", refusal.construct)))
}

fn unwrapped(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::WrappingAdd => BinaryOp::Add,
        BinaryOp::WrappingSubtract => BinaryOp::Subtract,
        BinaryOp::WrappingMultiply => BinaryOp::Multiply,
        other => other,
    }
}

impl Dialect for Words<'_> {
    fn slot(&mut self, place: &Place<SlotId>) -> Refusable<Code> {
        let slots = &self.network.slots;
        Ok(Code::atom(self.place(place, |id| &slots[id].name)))
    }

    fn clock(&mut self, place: &Place<ClockId>) -> Refusable<Code> {
        let clocks = &self.network.clocks;
        Ok(Code::atom(self.place(place, |id| &clocks[id].name)))
    }

    fn at(&mut self, process: ProcessId, location: LocationId) -> Refusable<Code> {
        let process = &self.network.processes[process];
        Ok(Code::atom(format!("{}.{}", process.name, process.locations[location].name)))
    }

    fn binary(&mut self, op: BinaryOp, left: Code, right: Code) -> Refusable<Code> {
        expression::infix(unwrapped(op), left, right)
    }

    fn value(&mut self, expr: &Expr) -> Refusable<Code> {
        Ok(match expr {
            Expr::SlotAddress(place) => self.address(place),
            Expr::ClockAddress(place) => self.clock(place)?,
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::Call(call) => {
                let arguments = call.arguments.iter().map(|argument| match argument {
                    Argument::Value(value) => self.show(value).text,
                    Argument::Copy(place) => self.address(place).text,
                });
                let arguments = arguments.collect::<Vec<_>>().join(", ");
                let name = self.local(&self.network.functions[call.function].name);
                Code::atom(format!("{name}({arguments})"))
            }
            Expr::Quantified(it) => {
                let fold = match it.fold {
                    Fold::All => "forall",
                    Fold::Any => "exists",
                    Fold::Sum => "sum",
                };
                let (name, body) = (self.show(&Expr::slot(it.slot)), self.show(&it.body));
                Code::new(format!("{fold} ({name} : int{}) {body}", it.range), Level::Loosest)
            }
            Expr::SameSlots(places, len) => {
                let [left, right] = places.each_ref().map(|place| self.address(place));
                Code::atom(format!("same({left}, {right}, {len})"))
            }
            Expr::After(statements, value) => {
                Code::atom(format!("({}, {})", self.statements(statements), self.show(value)))
            }
            _ => expression::standard(self, expr)?,
        })
    }
}
