//! What a query means on a model of phases: a claim about the premises and one more automaton.

use tockwise_ir::phases::Outline;
use tockwise_ir::{
    Affine, Claim, Diagnostic, Formula, Network, PhaseQuery, ProcessId, Query, Relation, Span,
};
use tockwise_query::ast::{self, Expression, Path};
use tockwise_query::syntax::Reader;
use tockwise_query::{Check, Frontend, Model, QueryText, did_you_mean};

use crate::automaton::{Automaton, Limit, Phase, Transition};
use crate::limits::unsupported;
use crate::vocabulary::{Lowered, Vocabulary};
use crate::{Countertrace, Part, ltl};

/// The check that the premises have a behaviour.
pub const CONSISTENT: &str = "consistent";

/// The name of the process that a query adds. No declared name is like it.
const SUBJECT: &str = "(query)";

#[derive(Debug)]
pub struct Specification {
    pub network: Network,
    pub vocabulary: Vocabulary,
    pub premises: Vec<ProcessId>,
    /// Each admits the behaviours that break its requirement.
    pub requirements: Vec<ProcessId>,
    pub outline: Outline,
}

impl Frontend for Specification {
    fn standard_checks(&self) -> Vec<String> {
        if self.requirements.is_empty() {
            return vec![CONSISTENT.to_owned()];
        }
        self.requirements.iter().map(|&process| self.name(process).to_owned()).collect()
    }

    fn check(&self, query: &QueryText) -> Option<Result<Check, Vec<Diagnostic>>> {
        let span = query.source.span(0..query.source.text().trim_end().len());
        let is_word =
            |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_$#".contains(c));
        let check = if !query.text.is_empty() && is_word(&query.text) {
            self.named(&query.text, span).map(|query| Check { network: None, query })
        } else {
            self.written(query, span)
        };
        Some(check.map_err(|error| vec![error]))
    }

    fn outline(&self) -> Option<&Outline> {
        Some(&self.outline)
    }

    fn can_grow(&self) -> bool {
        false
    }

    fn grown(&self, _: u32) -> Result<Model, Vec<Diagnostic>> {
        Err(vec![Diagnostic::error(None, "phase automata create no processes")])
    }
}

impl Specification {
    fn name(&self, process: ProcessId) -> &str {
        &self.network.processes[process].name
    }

    fn query(&self, subject: Option<ProcessId>, claim: Claim) -> Query {
        Query::Phases(PhaseQuery {
            premises: self.premises.clone(),
            ordered: false,
            subject,
            claim,
        })
    }

    fn named(&self, name: &str, span: Span) -> Lowered<Query> {
        let find = |among: &[ProcessId]| among.iter().copied().find(|&it| self.name(it) == name);
        if name == CONSISTENT {
            return Ok(self.query(None, Claim::Possible));
        }
        if let Some(requirement) = find(&self.requirements) {
            return Ok(self.query(Some(requirement), Claim::Impossible));
        }
        if find(&self.premises).is_some() {
            let error =
                Diagnostic::error(span, format!("`{name}` is a premise, not something to prove"));
            return Err(
                error.with_help("declare it as a `requirement` or a `counterexample`".to_owned())
            );
        }
        let known = self.requirements.iter().map(|&it| self.name(it)).chain([CONSISTENT]);
        let help = did_you_mean(name, known).unwrap_or_else(|| {
            format!("a query is the name of a requirement, `{CONSISTENT}`, or one such as `A[] p`")
        });
        Err(Diagnostic::error(span, format!("there is no requirement `{name}`")).with_help(help))
    }

    fn written(&self, query: &QueryText, span: Span) -> Lowered<Check> {
        let (automaton, claim) = match Reader::default().query(&query.source)? {
            ast::Query::Path(path, predicate) => self.path(path, self.predicate(&predicate)?, span),
            ast::Query::LeadsTo { trigger, deadline, response } => {
                let deadline = deadline.map(|deadline| self.deadline(&deadline)).transpose()?;
                let (trigger, response) = (self.predicate(&trigger)?, self.predicate(&response)?);
                (unanswered(trigger, response, deadline, span), Claim::Impossible)
            }
            ast::Query::Countertrace(parts) => {
                (self.vocabulary.countertrace(&parts)?.matching(&self.network), Claim::Impossible)
            }
            ast::Query::Ltl(formula) => {
                (ltl::refuting(&formula, &self.vocabulary, &self.network)?, Claim::Impossible)
            }
            ast::Query::Measure { .. } => {
                let help = "bound the quantity by a parameter in a requirement, and use `synth`";
                return Err(unsupported(span, "`sup` or `inf` on phase automata")
                    .with_help(help.to_owned()));
            }
        };
        let mut network = self.network.clone();
        let subject = automaton.add_to(&mut network, SUBJECT, span);
        Ok(Check { network: Some(network), query: self.query(Some(subject), claim) })
    }

    fn predicate(&self, written: &Expression) -> Lowered<Formula> {
        self.vocabulary.assertion(written).map_err(|error| {
            let is_culprit =
                |name: &ast::Name| name.text == "deadlock" && Some(name.span) == error.span;
            if !written.any(&|part| matches!(&part.kind, ast::Kind::Name(name) if is_culprit(name)))
            {
                return error;
            }
            let help =
                format!("only behaviours that go on for ever count; `{CONSISTENT}` asks for one");
            unsupported(written.span, "`deadlock` on phase automata").with_help(help)
        })
    }

    fn deadline(&self, written: &Expression) -> Lowered<Affine> {
        let deadline = self.vocabulary.bound(written)?;
        if !crate::plain::zero_may_be(Relation::LessOrEqual, &deadline, &self.network) {
            return Err(Diagnostic::error(written.span, "a deadline cannot be negative"));
        }
        Ok(deadline)
    }

    fn path(&self, path: Path, predicate: Formula, span: Span) -> (Automaton, Claim) {
        let sometime = |state| {
            Countertrace(vec![Part::anything(span), Part::throughout(state, span)])
                .matching(&self.network)
        };
        match path {
            Path::Reachable => (sometime(predicate), Claim::Possible),
            Path::Invariant => (sometime(predicate.negated()), Claim::Impossible),
            Path::PotentiallyAlways => (always(predicate), Claim::Possible),
            Path::Inevitable => (always(predicate.negated()), Claim::Impossible),
            Path::Recurrent => (again_and_again(predicate), Claim::Possible),
        }
    }
}

fn always(state: Formula) -> Automaton {
    Automaton { phases: vec![Phase::new("always", state, true)], ..Automaton::default() }
}

fn again_and_again(state: Formula) -> Automaton {
    let mut automaton = Automaton::default();
    let away = automaton.add_phase(Phase::new("away", state.clone().negated(), true));
    let there = automaton.add_phase(Phase::new("there", state, true));
    automaton.transitions = vec![Transition::new(away, there), Transition::new(there, away)];
    automaton.must_leave.push(vec![away]);
    automaton
}

/// At some time `trigger` holds, and from then on `response` does not: for longer than the
/// deadline, or without one for ever.
fn unanswered(
    trigger: Formula,
    response: Formula,
    deadline: Option<Affine>,
    span: Span,
) -> Automaton {
    let silent = response.negated();
    let mut automaton = Automaton { clocks: vec!["len".to_owned()], ..Automaton::default() };
    let before = automaton.add_phase(Phase::new("before", Formula::TRUE, true));
    let asked =
        automaton.add_phase(Phase::new("asked", Formula::all([trigger, silent.clone()]), true));
    let waiting = automaton.add_phase(Phase::new("waiting", silent, false));
    let ask = Transition { resets: vec![0], ..Transition::new(before, asked) };
    automaton.transitions = vec![ask, Transition::new(asked, waiting)];
    let mut unfinished = vec![before, asked];
    if let Some(bound) = deadline {
        let late = automaton.add_phase(Phase::new("late", Formula::TRUE, false));
        let guard = vec![Limit { clock: Some(0), relation: Relation::Greater, bound, span }];
        automaton.transitions.push(Transition { guard, ..Transition::new(waiting, late) });
        unfinished.push(waiting);
    }
    automaton.must_leave.push(unfinished);
    automaton
}
