//! Reads the observables of a study off the states of one model.

use tockwise_ir::{
    Affine, Behaviour, Diagnostic, Expr, FileId, Formula, Network, PhaseQuery, Predicate, Quantity,
    Query, Run, RunEnd, Time,
};
use tockwise_phase::Vocabulary;
use tockwise_query::Excerpt;
use tockwise_query::syntax::Reader;

use crate::study::{Invalid, Reading, Study};
use crate::translate::Placed;
use crate::word::{Alphabet, Piece, Valuation, Word};
use crate::workbench::Subject;

/// What a model shows while time passes, or a sentence on why that is no valuation.
pub(crate) type Sight = Result<Valuation, String>;

pub(crate) struct Observer<'a> {
    alphabet: &'a Alphabet,
    /// For each observable, the numbers of its probes.
    readings: Vec<Reading<usize>>,
    pub probes: Probes,
}

/// What has to be evaluated in a state.
pub(crate) enum Probes {
    Data(Vec<Expr>),
    /// With the premises whose behaviours are observed.
    Signals(Vec<Signal>, PhaseQuery),
}

/// Something over the observables of a network of phases.
pub(crate) enum Signal {
    Number(Affine),
    Condition(Formula),
}

/// The text of a probe, and whether it is a number.
type Wanted<'t> = (&'t Placed, bool);

impl<'a> Observer<'a> {
    /// `context` says which model this is, for a mistake.
    pub fn new<S: Subject>(
        study: &'a Study,
        texts: &[Reading<Placed>],
        subject: &mut S,
        is_of_phases: bool,
        context: &str,
    ) -> Result<Self, Invalid> {
        let mut wanted = Vec::new();
        let mut number = |text, is_number| {
            wanted.push((text, is_number));
            wanted.len() - 1
        };
        let readings = texts.iter().map(|reading| match reading {
            Reading::Whole(text) => Reading::Whole(number(text, true)),
            Reading::Cases(cases) => Reading::Cases(
                cases.iter().map(|case| case.as_ref().map(|text| number(text, false))).collect(),
            ),
        });
        let readings = readings.collect();
        let probes = match is_of_phases {
            true => signals(&wanted, subject)?,
            false => data(&wanted, subject)?,
        };
        let probes = probes.map_err(|mistake| study.invalid(mistake.within(context)))?;
        Ok(Self { alphabet: &study.alphabet, readings, probes })
    }

    /// What a state shows in which the probes have these values.
    pub fn sight(&self, values: &[Time]) -> Sight {
        let mut valuation = Valuation::default();
        for (observable, name) in self.alphabet.names().enumerate() {
            let value = self.value(observable, values);
            let value = value.map_err(|flaw| format!("time can pass while `{name}` {flaw}"))?;
            valuation = self.alphabet.with(valuation, observable, value);
        }
        Ok(valuation)
    }

    fn value(&self, observable: usize, values: &[Time]) -> Result<i32, String> {
        let range = self.alphabet.range(observable);
        let cases = match &self.readings[observable] {
            Reading::Cases(cases) => range.zip(cases),
            &Reading::Whole(probe) => {
                let whole = Some(values[probe]).filter(Time::is_integer);
                let value = whole.and_then(|value| value.to_integer().try_into().ok());
                let value = value.filter(|value| range.contains(value));
                return value.ok_or_else(|| format!("is {}, out of its range", values[probe]));
            }
        };
        let holds = |case: &Option<usize>| case.is_some_and(|probe| values[probe] != Time::ZERO);
        let mut held = cases.clone().filter(|(_, case)| holds(case)).map(|(value, _)| value);
        let otherwise = || cases.clone().find(|(_, case)| case.is_none()).map(|(value, _)| value);
        match (held.next().or_else(otherwise), held.next()) {
            (Some(value), None) => Ok(value),
            (None, _) => Err("has none of its values".to_owned()),
            (Some(one), Some(other)) => {
                let [one, other] = [one, other].map(|it| self.alphabet.label(observable, it));
                Err(format!("is both `{one}` and `{other}`"))
            }
        }
    }

    /// What a network of phases shows while its own observables have these values.
    pub fn sight_of_signals(&self, values: &[Time]) -> Sight {
        let Probes::Signals(signals, _) = &self.probes else { unreachable!("it has phases") };
        let read = |signal: &Signal| match signal {
            Signal::Number(term) => term.value(values),
            Signal::Condition(formula) => formula.holds(values).map(|it| i128::from(it).into()),
        };
        let read: Option<Vec<Time>> = signals.iter().map(read).collect();
        self.sight(&read.ok_or("the numbers grew too large")?)
    }

    /// The word of a run, as `audit` evaluates it. A run that idles does so for one unit of time.
    pub fn word_of_run(&self, network: &Network, run: &Run) -> Result<Word, String> {
        let Probes::Data(expressions) = &self.probes else { unreachable!("it has no phases") };
        let interpreter = tockwise_audit::Interpreter::new(network);
        let (mut state, mut pieces) = (run.initial.clone(), Vec::new());
        let last = run.final_delay + i128::from(run.end == RunEnd::Idle);
        let steps = run.steps.iter().map(|step| (step.delay, Some(step)));
        for (length, step) in steps.chain([(last, None)]) {
            if length > Time::ZERO {
                let read = |expression| match interpreter.value(&state, expression) {
                    Ok(Ok(value)) => Ok(Time::from(i128::from(value))),
                    Ok(Err(fault)) => Err(fault.kind.describe(network)),
                    Err(limit) => Err(limit.to_string()),
                };
                let values = expressions.iter().map(read).collect::<Result<Vec<_>, _>>()?;
                pieces.push(Piece { valuation: self.sight(&values)?, length });
            }
            step.into_iter().for_each(|step| state.advance(network, step));
        }
        Ok(pieces.into_iter().collect())
    }

    /// The word of the pieces of a behaviour, each once.
    pub fn word_of_behaviour(&self, behaviour: &Behaviour) -> Result<Word, String> {
        let pieces = behaviour.pieces.iter().map(|piece| {
            Ok(Piece { valuation: self.sight_of_signals(&piece.values)?, length: piece.length })
        });
        pieces.collect()
    }
}

/// The outer error is no fault of the study.
type Resolved = Result<Result<Probes, Diagnostic>, Invalid>;

fn data<S: Subject>(wanted: &[Wanted], subject: &mut S) -> Resolved {
    let query = |&((text, _), is_number): &Wanted| {
        format!("{} {text}", if is_number { "sup:" } else { "E<>" })
    };
    let queries = subject.read(&Vec::from_iter(wanted.iter().map(query)))?;
    let expression = |(query, &(&(_, span), _)): (&S::Query, &Wanted)| match S::meaning(query) {
        Ok(Query::Reachable(Predicate::Data(expression))) => Ok(expression.clone()),
        Ok(Query::Extremes(measure)) if let [(_, Quantity::Data(it))] = &measure.quantities[..] => {
            Ok(it.clone())
        }
        Err([mistake, ..]) => Err(Diagnostic { span: Some(span), ..mistake.clone() }),
        _ => Err(Diagnostic::error(span, "an observable cannot depend on clocks or `deadlock`")),
    };
    Ok(queries.iter().zip(wanted).map(expression).collect::<Result<_, _>>().map(Probes::Data))
}

fn signals<S: Subject>(wanted: &[Wanted], subject: &mut S) -> Resolved {
    let queries = subject.read(&["consistent".to_owned()])?;
    let Ok(Query::Phases(premises)) = S::meaning(&queries[0]) else {
        unreachable!("every network of phases can be asked that")
    };
    let mut vocabulary = Vocabulary::default();
    subject.network().observables.iter().for_each(|it| vocabulary.add_observable(it.clone()));
    let signal = |&((text, span), is_number): &Wanted| {
        let source = Excerpt::new(FileId::default(), 0, text);
        let read = Reader::default().expression(&source, 0..text.len());
        let read = read.and_then(|expression| match is_number {
            true => vocabulary.quantity(&expression).map(Signal::Number),
            false => vocabulary.assertion(&expression).map(Signal::Condition),
        });
        read.map_err(|mistake| Diagnostic { span: Some(*span), ..mistake })
    };
    let signals = wanted.iter().map(signal).collect::<Result<_, _>>();
    Ok(signals.map(|signals| Probes::Signals(signals, premises.clone())))
}
