//! A loaded model: its checks by name, and its growth.

use std::sync::Arc;

use tockwise_ir::{Diagnostic, Expr, Ltl, Network, Predicate, Query, Span};
use tockwise_query::{Check, Frontend, Model, QueryText, buchi, did_you_mean};

use crate::ast::ProcessKind;
use crate::build::{Builder, Observer, not};
use crate::flow::Graph;
use crate::program::{Formula, ProctypeId, Program};
use crate::resolve;
use crate::roster::Roster;
use crate::syntax::Parsed;

type Checked = Result<Check, Vec<Diagnostic>>;

/// What stays the same as a model grows.
#[derive(Debug)]
pub(crate) struct Source {
    pub parsed: Parsed,
    pub program: Program,
    /// By proctype.
    pub graphs: Vec<Graph>,
    pub diagnostics: Vec<Diagnostic>,
    /// The macros that stand for a number.
    pub constants: Vec<(String, i32)>,
}

#[derive(Debug)]
struct Promela {
    source: Arc<Source>,
    roster: Roster,
    /// How many slots and messages the network has before any query adds to it.
    size: (usize, usize),
    valid_ends: Predicate,

    accepting: Expr,
}

pub(crate) fn model(source: Arc<Source>, roster: Roster) -> Result<Model, Vec<Diagnostic>> {
    let mut builder = Builder::new(&source.program, &source.graphs, &roster, Observer::None)
        .map_err(|error| vec![error])?;
    let size = size(&builder.network);
    let scope = builder.scope(&source.constants);
    let valid_ends = builder.ends_validly();
    let accepting = builder.marked(|it| it.accept);
    let (network, diagnostics) =
        (builder.network, [source.diagnostics.clone(), builder.refusals].concat());
    let frontend = Promela { source, roster, size, valid_ends, accepting };
    Ok(Model {
        network,
        scope,
        queries: Vec::new(),
        diagnostics,
        frontend: Some(Arc::new(frontend)),
    })
}

/// What is legal in a model but hardly what its author means.
pub(crate) fn pitfalls(program: &Program, graphs: &[Graph]) -> Vec<Diagnostic> {
    let observed = !program.properties.is_empty()
        || program.proctypes.iter().any(|proctype| proctype.kind == ProcessKind::Never)
        || graphs.iter().any(|graph| graph.has_mark(|marks| marks.progress));
    let counted = program.uses.running.filter(|_| observed).map(|span| {
        let message = "as in Spin's verifier, `_nr_pr` is one higher in `never`, `ltl:NAME` and `non-progress`, where it counts the claim";
        Diagnostic::warning(span, message)
    });
    let nowhere = program.watched.iter().filter(|(proctype, label)| {
        graphs[proctype.0].labels.iter().all(|(known, _)| *known != label.text)
    });
    let nowhere = nowhere.map(|(_, label)| {
        let help =
            "the label is unreachable, or it begins an option and belongs before the `if` or `do`";
        Diagnostic::warning(label.span, format!("no process is ever at `{}`", label.text))
            .with_help(help.to_owned())
    });
    let idle = program.proctypes.iter().all(|proctype| proctype.active == 0).then(|| {
        Diagnostic::warning(
            None,
            "nothing runs, since the model has no `init` and no `active` proctype",
        )
    });
    let transitions =
        graphs.iter().flat_map(|graph| &graph.nodes).flat_map(|node| &node.transitions);
    let mut gated: Vec<_> = transitions.filter_map(|it| Some(it.gate.first()?.span)).collect();
    gated.sort_by_key(|span| (span.file, span.start));
    gated.dedup();
    let gated = gated.into_iter().map(|span| {
let message = "as in Spin's verifier, this `d_step` waits until an option that begins with a condition or a message is executable";
Diagnostic::warning(span, message).with_help("begin the other options with `true`".to_owned())
});
    let running = program.proctypes.iter().zip(graphs).filter(|(it, _)| !it.is_observer());
    let unseen = running.flat_map(|(_, graph)| graph.hidden_marks()).map(|node| {
        let message = "an `accept` or `progress` label marks a state here, which counts only if the process loses control in it";
        let help = "put the label on a statement outside the `atomic` or `d_step` that does not begin an option";
        Diagnostic::warning(node.span, message).with_help(help.to_owned())
    });
    counted.into_iter().chain(unseen).chain(nowhere).chain(gated).chain(idle).collect()
}

fn size(network: &Network) -> (usize, usize) {
    (network.slots.len(), network.messages.len())
}

impl Frontend for Promela {
    fn standard_checks(&self) -> Vec<String> {
        let has = |mark| self.source.graphs.iter().any(|graph| graph.has_mark(mark));
        let mut checks = vec!["assertions".to_owned(), "end-states".to_owned()];
        if self.claims().next().is_some() || has(|marks| marks.accept) {
            checks.push("never".to_owned());
        }
        checks.extend(self.claims().skip(1).map(|(_, name)| format!("never:{name}")));
        if has(|marks| marks.progress) {
            checks.push("non-progress".to_owned());
        }
        checks.extend(self.source.program.properties.iter().map(|it| format!("ltl:{}", it.name)));
        checks
    }

    fn check(&self, query: &QueryText) -> Option<Checked> {
        let plain = |query| Ok(Check { network: None, query });
        let span = query.source.span(0..query.source.text().len());
        Some(match query.text.split_once(':').map(|(kind, name)| (kind.trim(), name.trim())) {
            Some(("ltl", name)) => self.property(name, span),
            Some(("never", name)) => match self.claims().find(|(_, known)| *known == name) {
                Some((claim, _)) => self.claim(claim),
                None => {
                    Err(unknown("never claim", name, self.claims().map(|it| it.1).collect(), span))
                }
            },
            _ => match query.text.as_str() {
                "assertions" => plain(Query::Assertions),
                "end-states" => plain(Query::Invariant(self.valid_ends.clone())),
                "non-progress" => {
                    self.rebuilt(&self.source.program, Observer::Implied, |builder| {
                        Ok(Query::Progress(Predicate::Data(builder.marked(|it| it.progress))))
                    })
                }
                "never" => match self.claims().next() {
                    Some((claim, _)) => self.claim(claim),
                    None => self.accept_labels(span).and_then(plain),
                },
                text if text.starts_with("ltl") => return self.written_formula(query),
                text => return mistyped(text, span),
            },
        })
    }

    fn can_grow(&self) -> bool {
        self.source.program.runs().next().is_some()
    }

    fn grown(&self, wanted: u32) -> Result<Model, Vec<Diagnostic>> {
        model(self.source.clone(), self.roster.grown(wanted))
    }
}

impl Promela {
    fn claims(&self) -> impl Iterator<Item = (ProctypeId, &str)> {
        let claims =
            self.source.program.proctypes().filter(|(_, it)| it.kind == ProcessKind::Never);
        claims.map(|(id, claim)| (id, claim.name.text.as_str()))
    }

    /// Builds the network again, for `observer`, and has `ask` make the query.
    fn rebuilt(
        &self,
        program: &Program,
        observer: Observer,
        ask: impl FnOnce(&mut Builder) -> Result<Query, Vec<Diagnostic>>,
    ) -> Checked {
        let mut builder = Builder::new(program, &self.source.graphs, &self.roster, observer)
            .map_err(|error| vec![error])?;
        let query = ask(&mut builder)?;
        if !builder.refusals.is_empty() {
            return Err(builder.refusals);
        }
        // Whatever a formula needs beyond the model's own network comes with a slot or a message.
        let differs = size(&builder.network) != self.size
            || match observer {
                Observer::None => false,
                Observer::Implied => program.uses.running.is_some(),
                Observer::Claim(_) => true,
            };
        Ok(Check { network: differs.then_some(builder.network), query })
    }

    fn claim(&self, claim: ProctypeId) -> Checked {
        self.rebuilt(&self.source.program, Observer::Claim(claim), |builder| {
            let reached = Predicate::Data(builder.claim_ended());
            Ok(Query::Never { reached, repeated: Predicate::Data(builder.marked(|it| it.accept)) })
        })
    }

    /// A run that ends at an accept label stays there for ever, as it does in LTL.
    fn accept_labels(&self, span: Span) -> Result<Query, Vec<Diagnostic>> {
        let away = Ltl::Always(Box::new(Ltl::Atom(not(self.accepting.clone()))));
        ltl(Ltl::Eventually(Box::new(away)), span)
    }

    fn property(&self, name: &str, span: Span) -> Checked {
        let program = &self.source.program;
        match program.properties.iter().find(|property| property.name == name) {
            Some(property) => {
                self.formula(program, Observer::Implied, &property.formula, property.span)
            }
            None => {
                let known = program.properties.iter().map(|it| it.name.as_str()).collect();
                Err(unknown("`ltl` formula", name, known, span))
            }
        }
    }

    fn formula(
        &self,
        program: &Program,
        observer: Observer,
        formula: &Formula,
        span: Span,
    ) -> Checked {
        self.rebuilt(program, observer, |builder| ltl(builder.formula(formula), span))
    }

    /// `ltl { .. }` in Promela's own syntax. What fails as that may be a common query, unless it
    /// has an `@`.
    fn written_formula(&self, query: &QueryText) -> Option<Checked> {
        let read = self.source.parsed.ltl(&query.source).and_then(|written| {
            Ok((resolve::query(&self.source.program, &written.formula)?, written.span))
        });
        match read {
            Ok(((program, formula), span)) => {
                Some(self.formula(&program, Observer::None, &formula, span))
            }
            Err(errors) => query.text.contains('@').then_some(Err(errors)),
        }
    }
}

fn ltl(formula: Ltl, span: Span) -> Result<Query, Vec<Diagnostic>> {
    match buchi::refuting(&formula) {
        Ok(automaton) => Ok(Query::Ltl(formula, automaton)),
        Err(limit) => Err(vec![Diagnostic::unsupported(span, format!("{limit} is not supported"))]),
    }
}

fn unknown(what: &str, name: &str, known: Vec<&str>, span: Span) -> Vec<Diagnostic> {
    let listed = || (!known.is_empty()).then(|| format!("it has `{}`", known.join("`, `")));
    let help = did_you_mean(name, known.iter().copied()).or_else(listed);
    vec![Diagnostic::error(span, format!("the model has no {what} `{name}`")).with_help(help)]
}

/// No common query is a single word.
fn mistyped(text: &str, span: Span) -> Option<Checked> {
    let is_word = text.chars().all(|it| it.is_alphabetic() || matches!(it, '-' | '_'));
    let checks = vec!["assertions", "end-states", "non-progress", "never"];
    is_word.then(|| Err(unknown("check", text, checks, span)))
}
