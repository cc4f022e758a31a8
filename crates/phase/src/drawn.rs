//! Lowers an automaton that the model spells out, phase by phase.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use tockwise_ir::{Diagnostic, Network, Relation, Span};
use tockwise_query::ast::{Kind, Name};
use tockwise_query::did_you_mean;

use crate::automaton::{Automaton, Limit, Phase, Transition};
use crate::declarations::distinct;
use crate::plain::{may_hold, zero_may_be};
use crate::syntax::{ClockScope, Drawing, End};
use crate::vocabulary::{Lowered, Variable, Vocabulary};

/// The clock of every `for`: those scopes never overlap, so one serves them all.
const STAY: usize = 0;

/// The automaton of `drawing`, whose name is at `span`.
pub fn lower(
    drawing: &Drawing,
    span: Span,
    vocabulary: &Vocabulary,
    network: &Network,
    warnings: &mut Vec<Diagnostic>,
) -> Lowered<Automaton> {
    distinct(drawing.phases.iter().map(|phase| &phase.name))?;
    distinct(drawing.scopes.iter().filter_map(|scope| scope.name.as_ref()))?;
    let numbered = drawing.phases.iter().enumerate();
    let mut builder = Builder {
        vocabulary,
        network,
        warnings,
        numbers: numbered.map(|(number, phase)| (phase.name.text.as_str(), number)).collect(),
        automaton: Automaton { clocks: vec!["len".to_owned()], ..Automaton::default() },
        scopes: Vec::new(),
        scopes_of: vec![Vec::new(); drawing.phases.len()],
    };
    builder.phases(drawing)?;
    for scope in &drawing.scopes {
        builder.scope(scope)?;
    }
    builder.edges(drawing)?;
    builder.warn_of_unreachable_phases(span);
    Ok(builder.automaton)
}

struct Scope {
    clock: usize,
    phases: BTreeSet<usize>,
    /// What must hold on leaving.
    lower: Option<Limit>,
    is_timed: bool,
}

struct Builder<'a> {
    vocabulary: &'a Vocabulary,
    network: &'a Network,
    warnings: &'a mut Vec<Diagnostic>,
    numbers: HashMap<&'a str, usize>,
    automaton: Automaton,
    scopes: Vec<Scope>,
    /// For each phase, the scopes that it lies in.
    scopes_of: Vec<Vec<usize>>,
}

impl Builder<'_> {
    fn warn(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) {
        self.warnings.push(Diagnostic::warning(span, message));
    }

    fn number(&self, Name { text, span }: &Name) -> Lowered<usize> {
        self.numbers.get(text.as_str()).copied().ok_or_else(|| {
            Diagnostic::error(*span, format!("there is no phase `{text}`"))
                .with_help(did_you_mean(text, self.numbers.keys().copied()))
        })
    }

    fn phases(&mut self, drawing: &Drawing) -> Lowered<()> {
        for written in &drawing.phases {
            let assertion = self.vocabulary.assertion(&written.assertion)?;
            if !may_hold(&self.network.observables, &assertion) {
                self.warn(
                    written.assertion.span,
                    "this never holds, so its phase is never entered",
                );
            }
            let phase = Phase::new(&written.name.text, assertion, written.initial);
            self.automaton.add_phase(Phase { span: Some(written.name.span), ..phase });
        }
        Ok(())
    }

    fn scope(&mut self, ClockScope { name, interval, phases }: &ClockScope) -> Lowered<()> {
        let phases =
            phases.iter().map(|phase| self.number(phase)).collect::<Lowered<BTreeSet<_>>>()?;
        let clock = name.as_ref().map_or(STAY, |name| {
            self.automaton.clocks.push(name.text.clone());
            self.automaton.clocks.len() - 1
        });
        let vocabulary = self.vocabulary;
        let limit = |end: &End, closed, open| -> Lowered<Limit> {
            let (relation, span) = (if end.closed { closed } else { open }, interval.span);
            Ok(Limit { clock: Some(clock), relation, bound: vocabulary.bound(&end.value)?, span })
        };
        let lower = limit(&interval.low, Relation::GreaterOrEqual, Relation::Greater)?;
        let is_timed = if self.is_endless(&interval.high) {
            if !interval.high.closed {
                self.automaton.must_leave.push(phases.iter().copied().collect());
            }
            !lower.is_idle()
        } else {
            let upper = limit(&interval.high, Relation::LessOrEqual, Relation::Less)?;
            if self.is_empty(&lower, &upper) {
                self.warn(interval.span, "no stay has a length in this interval");
            }
            for &phase in &phases {
                self.automaton.phases[phase].invariant.push(upper.clone());
            }
            true
        };
        for &phase in &phases {
            self.scopes_of[phase].push(self.scopes.len());
        }
        let lower = Some(lower).filter(|lower| !lower.is_idle());
        self.scopes.push(Scope { clock, phases, lower, is_timed });
        Ok(())
    }

    fn is_endless(&mut self, end: &End) -> bool {
        let endless = matches!(&end.value.kind, Kind::Name(name) if name.text == "w");
        if endless && let Some(Variable::Parameter(_)) = self.vocabulary.variables.get("w") {
            self.warn(end.value.span, "`w` means no bound here, not the parameter of that name");
        }
        endless
    }

    fn is_empty(&self, lower: &Limit, upper: &Limit) -> bool {
        let closed =
            (lower.relation, upper.relation) == (Relation::GreaterOrEqual, Relation::LessOrEqual);
        let room = if closed { Relation::LessOrEqual } else { Relation::Less };
        let width = upper.bound.minus(&lower.bound);
        !zero_may_be(Relation::Less, &upper.bound, self.network)
            || width.is_some_and(|width| !zero_may_be(room, &width, self.network))
    }

    /// The scopes that hold `inside` and not `outside`.
    fn crossed(&self, inside: usize, outside: usize) -> impl Iterator<Item = &Scope> {
        let scopes = self.scopes_of[inside].iter().map(|&scope| &self.scopes[scope]);
        scopes.filter(move |scope| scope.is_timed && !scope.phases.contains(&outside))
    }

    fn edges(&mut self, drawing: &Drawing) -> Lowered<()> {
        let mut seen = HashSet::default();
        for (from, to) in &drawing.edges {
            let (source, target) = (self.number(from)?, self.number(to)?);
            let span = from.span.through(to.span);
            if source == target {
                // It leaves no scope, so taking it is the same as staying.
                if !self.scopes_of[source].is_empty() {
                    self.warn(span, "a loop neither ends a stay nor restarts a clock");
                }
            } else if seen.insert((source, target)) {
                let guard =
                    self.crossed(source, target).filter_map(|scope| scope.lower.clone()).collect();
                let resets = self.crossed(target, source).map(|scope| scope.clock).collect();
                self.automaton.transitions.push(Transition {
                    source,
                    target,
                    guard,
                    resets,
                    span: Some(span),
                });
            }
        }
        Ok(())
    }

    fn warn_of_unreachable_phases(&mut self, span: Span) {
        let phases = &self.automaton.phases;
        let mut successors = vec![Vec::new(); phases.len()];
        for transition in &self.automaton.transitions {
            successors[transition.source].push(transition.target);
        }
        let mut waiting: Vec<_> =
            (0..phases.len()).filter(|&phase| phases[phase].initial).collect();
        if waiting.is_empty() {
            return self.warn(span, "no phase is `initial`, so this automaton admits no behaviour");
        }
        let mut reached = vec![false; phases.len()];
        while let Some(phase) = waiting.pop() {
            reached[phase] = true;
            waiting.append(&mut successors[phase]);
        }
        for (phase, _) in phases.iter().zip(reached).filter(|(_, reached)| !reached) {
            let message = format!("no edges lead from an initial phase to `{}`", phase.name);
            self.warnings.push(Diagnostic::warning(phase.span, message));
        }
    }
}
