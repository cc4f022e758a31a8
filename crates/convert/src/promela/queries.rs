//! The queries whose meaning the output keeps, and the same as properties for Spin.

use tockwise_ir::{Id, Predicate, Quantity, Query};

use super::automata::is_urgent;
use super::printer::{Context, Printer};
use crate::code::{Code, Level, comment_text};
use crate::flatten::query_parts;
use crate::{Question, Refusable, Refusal, query};

/// The longest formula that Spin is trusted to translate.
const LONGEST: usize = 800;

/// Words that are operators in a formula.
const OPERATORS: &str =
    "U V W X R always eventually until stronguntil weakuntil release implies equivalent next";

impl Printer<'_> {
    pub fn query(&mut self, query: &Query) -> Refusable<String> {
        (self.context, self.bounds) = (Context::Query, self.automata.bounds());
        self.refuse_changed(query)?;
        match query {
            Query::Assertions => Ok("assertions".to_owned()),
            _ => query::text(self, query),
        }
    }

    fn refuse_changed(&self, query: &Query) -> Refusable<()> {
        let (network, refuse) =
            (&self.automata.network, |construct: &str| Err(Refusal::new(construct, None)));
        let (conventions, is_timed) = (network.conventions, self.automata.is_timed());
        let path = match query {
            Query::PotentiallyAlways(_) => Some("`E[]`"),
            Query::Inevitable(_) => Some("`A<>`"),
            Query::LeadsTo(..) => Some("`-->`"),
            Query::Ltl(..) => Some("`ltl`"),
            Query::Recurrent(_) => Some("`E[]<>`"),
            _ => None,
        };
        if let Some(name) = path {
            if !conventions.restless && !matches!(query, Query::Recurrent(_)) {
                return refuse(&format!("{name} over runs that may idle"));
            }
            if is_timed && !conventions.divergent_cycles {
                return refuse(&format!("{name} over runs that may be Zeno"));
            }
        }
        // Urgency would need a clock, and then Spin could not read the output.
        let mut locations = network.processes.iter().flat_map(|it| &it.locations);
        if matches!(query, Query::BoundedResponse(..) | Query::Countertrace(_))
            && !is_timed
            && (locations.any(is_urgent) || network.channels.iter().any(|it| it.urgent))
        {
            return refuse("a query about time, on a model with urgency but without clocks,");
        }
        if let Some(doubtful) = self.plan.doubtful() {
            let name = path.or(asks_for_deadlock(query).then_some("`deadlock`"));
            if let Some(name) = name.or((*query == Query::Assertions).then_some("`assertions`")) {
                let construct =
                    format!("{name}, where only trying this move tells whether it exists,");
                return Err(Refusal::new(construct, network.edge(doubtful.lead).span));
            }
        }
        if let Query::Extremes(measure) = query {
            let is_shifted = |it: &Quantity| matches!(it, Quantity::Clock(it) if self.automata.shifted[it.index()]);
            if measure.quantities.iter().any(|(_, quantity)| is_shifted(quantity)) {
                return refuse("the bound of a clock that is set to another value than 0");
            }
        }
        Ok(())
    }

    /// For a model that Spin can read: one block for each query that was `written` and that Spin can ask.
    pub fn properties(
        &mut self,
        questions: &[Question],
        queries: &[Refusable<Query>],
        written: &[Refusable<String>],
    ) -> Vec<String> {
        (self.context, self.bounds) = (Context::Outside, self.automata.bounds());
        let (mut namer, mut blocks) = (self.names.global.clone(), Vec::new());
        for (((question, query), written), number) in
            questions.iter().zip(queries).zip(written).zip(1..)
        {
            let (Ok(query), Ok(_), false) = (query, written, self.automata.is_timed()) else {
                continue;
            };
            let name = namer.claim(&format!("query_{number}"));
            if let Some((remark, block)) = self.property(query, &name) {
                blocks.push(format!("/* {}{remark} */\n{block}\n", comment_text(question.text)));
            }
        }
        blocks
    }

    fn property(&mut self, query: &Query, name: &str) -> Option<(&'static str, String)> {
        let (remark, always) = match query {
            _ if asks_for_deadlock(query) => return None,
            Query::Invariant(p) => ("", query::predicate(self, p).ok()?),
            Query::Reachable(p) => {
                (" holds if this is violated.", Code::prefix("!", query::predicate(self, p).ok()?))
            }
            Query::Ltl(formula, _) if !formula.has_next() => {
                let text = query::ltl(self, formula).ok()?.text;
                return (text.len() <= LONGEST && !text.contains(" : "))
                    .then(|| ("", format!("ltl {name} {{ {text} }}")));
            }
            _ => return None,
        };
        let always = always.at_least(Level::Atom);
        let mut words = always.split(|it: char| !it.is_alphanumeric() && it != '_');
        let is_operator = |word| OPERATORS.split(' ').any(|operator| operator == word);
        // Spin reads formulas with a parser of its own, which knows less than that of Promela.
        let is_simple = always.len() <= LONGEST
            && !always.contains([':', ',', '-', '^', '/', '%'])
            && !words.any(is_operator);
        Some(match is_simple {
            true => (remark, format!("ltl {name} {{ [] {always} }}")),
            false => (remark, format!("never {name} {{ do :: assert({always}) od }}")),
        })
    }
}

fn asks_for_deadlock(query: &Query) -> bool {
    let is_deadlock = |atom: &Predicate| *atom == Predicate::Deadlock;
    query_parts(&mut query.clone()).0.iter().any(|predicate| predicate.any_atom(&is_deadlock))
}
