//! Going through all parts of a piece of code.

use tockwise_ir::{
    Argument, Base, ChannelId, ClockConstraint, ClockId, Edge, Expr, Guard, Location, Ltl, Piece,
    Place, Predicate, Quantity, Query, SlotId, Statement, Sync, Test,
};

/// A part of some code.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Statement(&'a Statement),
    /// So many slots from this place on.
    Slots(&'a Place<SlotId>, u32),
    Clock(&'a Place<ClockId>),
    Channel(&'a Place<ChannelId>),
    /// The variable of a quantifier or of a loop over a range.
    Bound(SlotId),
}

/// Shows each part to a function, the whole before its parts. Calls are not entered.
pub struct Walk<F>(pub F);

impl<'a, F: FnMut(Node<'a>)> Walk<F> {
    pub fn edge(&mut self, edge: &'a Edge) {
        self.guard(&edge.guard);
        if let Sync::Send(channel) | Sync::Receive(channel) = &edge.sync {
            self.place(Node::Channel(channel), channel);
        }
        self.statements(&edge.update);
    }

    pub fn location(&mut self, location: &'a Location) {
        self.guard(&location.invariant);
        for rate in &location.rates {
            self.clock(&rate.clock);
            self.expr(&rate.value);
        }
    }

    pub fn query(&mut self, query: &'a Query) {
        match query {
            Query::Reachable(p)
            | Query::Invariant(p)
            | Query::PotentiallyAlways(p)
            | Query::Inevitable(p)
            | Query::Recurrent(p) => self.predicate(p),
            Query::LeadsTo(p, q) | Query::BoundedResponse(p, _, q) => {
                self.predicate(p);
                self.predicate(q);
            }
            Query::Ltl(formula, _) => self.formula(formula),
            Query::Extremes(measure) => {
                self.predicate(&measure.among);
                for (_, quantity) in &measure.quantities {
                    if let Quantity::Data(expr) = quantity {
                        self.expr(expr);
                    }
                }
            }
            Query::Countertrace(parts) => self.exprs(parts.iter().flat_map(|part| &part.state)),
            // No query of UPPAAL asks these.
            Query::Assertions | Query::Progress(_) | Query::Never { .. } | Query::Phases(_) => {}
        }
    }

    fn formula(&mut self, formula: &'a Ltl) {
        match formula {
            Ltl::Atom(expr) => self.expr(expr),
            Ltl::Not(inner) | Ltl::Next(inner) | Ltl::Eventually(inner) | Ltl::Always(inner) => {
                self.formula(inner)
            }
            Ltl::And(pair)
            | Ltl::Or(pair)
            | Ltl::Equivalent(pair)
            | Ltl::Until(pair)
            | Ltl::WeakUntil(pair)
            | Ltl::Release(pair) => pair.iter().for_each(|operand| self.formula(operand)),
        }
    }

    fn predicate(&mut self, predicate: &'a Predicate) {
        match predicate {
            Predicate::Data(expr) => self.expr(expr),
            Predicate::Clock(constraint) => self.constraint(constraint),
            Predicate::Deadlock => {}
            Predicate::Not(inner) => self.predicate(inner),
            Predicate::And(parts) | Predicate::Or(parts) => {
                parts.iter().for_each(|part| self.predicate(part));
            }
        }
    }

    fn guard(&mut self, guard: &'a Guard) {
        for conjunct in guard {
            self.exprs(&conjunct.when);
            match &conjunct.test {
                Test::Data(expr) => self.expr(expr),
                Test::Clock(constraint) => self.constraint(constraint),
            }
        }
    }

    fn constraint(&mut self, constraint: &'a ClockConstraint) {
        [&constraint.clock].into_iter().chain(&constraint.minus).for_each(|it| self.clock(it));
        self.expr(&constraint.bound);
    }

    pub fn statements(&mut self, statements: &'a [Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Statement) {
        self.0(Node::Statement(statement));
        match statement {
            Statement::Eval(expr)
            | Statement::Assert(expr, _)
            | Statement::Expect(expr, _)
            | Statement::Require(expr) => self.expr(expr),
            Statement::Copy { target, source, len, .. } => {
                self.slots(target, *len);
                self.slots(source, *len);
            }
            Statement::SetClock(set) => {
                [&set.clock].into_iter().chain(&set.from).for_each(|clock| self.clock(clock));
                self.expr(&set.value);
            }
            Statement::If(test, first, second)
            | Statement::Loop { condition: test, body: first, step: second, .. } => {
                self.expr(test);
                self.statements(first);
                self.statements(second);
            }
            Statement::ForEach { slot, body, .. } => {
                self.0(Node::Bound(*slot));
                self.statements(body);
            }
            Statement::Print(pieces) => self.exprs(pieces.iter().filter_map(printed_value)),
            Statement::Break | Statement::Continue | Statement::Return | Statement::Fail(..) => {}
        }
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    pub fn expr(&mut self, expr: &'a Expr) {
        self.0(Node::Expr(expr));
        match expr {
            Expr::Const(_) | Expr::At(..) => {}
            Expr::Load(place) | Expr::SlotAddress(place) => self.slots(place, 1),
            Expr::ClockAddress(place) => self.clock(place),
            Expr::Unary(_, operand, _) => self.expr(operand),
            Expr::Binary(_, pair, _) => self.exprs(&**pair),
            Expr::And(parts) | Expr::Or(parts) => self.exprs(parts),
            Expr::Conditional(parts) => self.exprs(&**parts),
            Expr::Assign(assignment) => {
                self.slots(&assignment.target, 1);
                self.expr(&assignment.value);
            }
            Expr::Call(call) => {
                for argument in &call.arguments {
                    match argument {
                        Argument::Value(value) => self.expr(value),
                        Argument::Copy(place) => self.slots(place, 1),
                    }
                }
            }
            Expr::Quantified(quantified) => {
                self.0(Node::Bound(quantified.slot));
                self.expr(&quantified.body);
            }
            Expr::SameSlots(pair, len) => pair.iter().for_each(|place| self.slots(place, *len)),
            Expr::After(statements, value) => {
                self.statements(statements);
                self.expr(value);
            }
        }
    }

    fn slots(&mut self, place: &'a Place<SlotId>, len: u32) {
        self.place(Node::Slots(place, len), place);
    }

    fn clock(&mut self, place: &'a Place<ClockId>) {
        self.place(Node::Clock(place), place);
    }

    fn place<I>(&mut self, node: Node<'a>, place: &'a Place<I>) {
        self.0(node);
        if let Base::Computed(address, _) = &place.base {
            self.expr(address);
        }
        self.exprs(place.indices.iter().map(|index| &index.value));
    }
}

pub fn printed_value(piece: &Piece) -> Option<&Expr> {
    match piece {
        Piece::Value(value, _) => Some(value),
        Piece::Text(_) => None,
    }
}

/// Whether `test` is true of a part of `statements`.
pub fn any_in(statements: &[Statement], test: impl Fn(Node) -> bool) -> bool {
    let mut found = false;
    Walk(|node| found |= test(node)).statements(statements);
    found
}

/// Whether evaluating `expr` can do more than read.
pub fn may_act(expr: &Expr) -> bool {
    let mut found = false;
    let acts = |node| matches!(node, Node::Expr(Expr::Assign(_) | Expr::Call(_) | Expr::After(..)));
    Walk(|node| found |= acts(node)).expr(expr);
    found
}
