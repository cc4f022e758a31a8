//! Random queries of every kind.

use crate::sketch::Sketch;
use crate::terms::Terms;

/// How many of the queries, from the first on, are either true or false.
pub const DECIDED: usize = 11;

pub fn queries(terms: &mut Terms, model: &Sketch) -> Vec<String> {
    let mut it = Asker { terms, model };
    let units = it.terms.pick(&[0, 1, 2, 3, 5, 8]);
    let time = it.terms.time(units);
    vec![
        "A[] not deadlock".to_owned(),
        format!("E<> {} && {}", it.location(), it.predicate(2)),
        format!("E<> {} && {}", it.clock_atom(), it.predicate(1)),
        format!("A[] {}", it.predicate(2)),
        format!("E[] {}", it.predicate(2)),
        format!("A<> {}", it.predicate(1)),
        format!("{} --> {}", it.location(), it.location()),
        format!("{} --> {}", it.predicate(1), it.predicate(1)),
        format!("{} -->[<={time}] {}", it.predicate(1), it.predicate(1)),
        format!("E[]<> {}", it.predicate(1)),
        format!("ltl {{ {} }}", it.formula(3)),
        format!("sup{{{}}}: {}", it.predicate(1), it.quantities()),
        format!("inf{{{}}}: {}", it.predicate(1), it.quantities()),
    ]
}

struct Asker<'a> {
    terms: &'a mut Terms,
    model: &'a Sketch,
}

impl Asker<'_> {
    fn location(&mut self) -> String {
        let process = self.terms.rng.usize(..self.model.processes.len());
        let locations = self.model.processes[process].locations.len();
        format!("P{process}.l{}", self.terms.rng.usize(..locations))
    }

    fn clock_atom(&mut self) -> String {
        self.terms.clock_test(&["<", "<=", "==", "!=", ">=", ">"])
    }

    fn discrete_atom(&mut self) -> String {
        match self.terms.features.data && self.terms.one_in(3) {
            true => self.terms.data_test(),
            false => self.location(),
        }
    }

    fn predicate(&mut self, depth: u32) -> String {
        if depth == 0 || self.terms.one_in(3) {
            return match self.terms.rng.u32(..16) {
                0 => "deadlock".to_owned(),
                1..7 => self.clock_atom(),
                _ => self.discrete_atom(),
            };
        }
        let (left, right) = (self.predicate(depth - 1), self.predicate(depth - 1));
        let operator = self.terms.pick(&["&&", "&&", "||", "||", "imply"]);
        format!("{}({left} {operator} {right})", self.terms.pick(&["", "", "!"]))
    }

    fn formula(&mut self, depth: u32) -> String {
        if depth == 0 || self.terms.one_in(6) {
            return format!("({})", self.discrete_atom());
        }
        let operand = self.formula(depth - 1);
        if self.terms.one_in(3) {
            let operator = self.terms.pick(&["U", "W", "V", "&&", "||", "->", "<->"]);
            format!("({operand} {operator} {})", self.formula(depth - 1))
        } else {
            let operator = self.terms.pick(&["[]", "<>", "[] <>", "<> []", "X", "!"]);
            format!("({operator} {operand})")
        }
    }

    fn quantities(&mut self) -> String {
        let first = usize::from(self.terms.features.shifts);
        let quantities = (0..self.terms.pick(&[1, 1, 2])).map(|_| match self.terms.one_in(4) {
            true => self.terms.pick(&["v", "w - 2 * v"]).to_owned(),
            false => format!("x[{}]", self.terms.rng.usize(first..self.terms.clocks)),
        });
        quantities.collect::<Vec<_>>().join(", ")
    }
}
