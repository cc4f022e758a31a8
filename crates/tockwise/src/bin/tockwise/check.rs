//! `tockwise check` and `tockwise synth`

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use tockwise::ir::RunEnd;
use tockwise::{
    Answer, Diagnostic, Error, Model, Outcome, Query, Settings, Sources, Verdict, report,
};

use crate::guard::{Guard, LastWords};
use crate::options::{Check, QueryChoice, Questions, Traces};
use crate::output::{diagnose, style_of, to_stdout};
use crate::output_file::OutputFile;
use crate::status::Status;
use crate::watch::watch;

pub fn run(options: &Check, start: Instant) -> Result<Status, Error> {
    let (model, queries, guard) = prepare(&options.questions, start)?;
    let trace_file =
        options.trace.as_deref().map(|path| OutputFile::new(path, model.sources())).transpose()?;

    let settings = options.settings(start);
    let outcomes = watch(guard, |monitor| match options.strategy.engine() {
        Some(engine) => model.check_with(engine, &queries, &settings, monitor),
        None => model.check(&queries, &settings, monitor),
    })?;

    let saved = trace_file.map_or(Status::Success, |file| {
        file.write(|mut out| report::write_json(&mut out, model.sources(), &outcomes))
    });
    Ok(saved.max(conclude(&options.questions, &model, outcomes, options.show_traces)))
}

pub fn synth(options: &Questions, start: Instant) -> Result<Status, Error> {
    let (model, queries, guard) = prepare(options, start)?;
    let settings = options.settings(start, Settings::default());
    let outcomes = watch(guard, |monitor| model.synth(&queries, &settings, monitor))?;
    Ok(conclude(options, &model, outcomes, Traces::None))
}

/// Loads the model and its queries, and shows what is wrong with them.
fn prepare(options: &Questions, start: Instant) -> Result<(Model, Vec<Query>, Guard), Error> {
    let mut asked = options.queries.queries.clone();
    if options.queries.query_file.is_some() || asked.is_empty() {
        asked.insert(0, "(the queries to be read)".to_owned());
    }
    let guard = Guard::start(options.limits.allowance(start), giving_up(options, asked));
    let mut model = options.common.load()?;
    diagnose(model.sources(), model.diagnostics());
    if let Some(premises) = &options.only {
        model.use_only(premises)?;
    }
    let shown = model.diagnostics().len();
    let queries = choose_queries(&mut model, &options.queries)?;
    // Warnings about valid queries join those of the model.
    diagnose(model.sources(), &model.diagnostics()[shown..]);
    for query in &queries {
        diagnose(model.sources(), query.diagnostics());
    }
    guard.has_loaded(giving_up(options, queries.iter().map(|it| it.text().to_owned()).collect()));
    Ok((model, queries, guard))
}

/// Answers each of `queries` with `unknown`.
fn giving_up(options: &Questions, queries: Vec<String>) -> LastWords {
    let json = options.common.json;
    Box::new(move |reason, statistics| {
        let answer = Answer { statistics, ..Answer::bare(Verdict::Unknown(reason.to_owned())) };
        let outcome = |query: &String| Outcome {
            query: query.clone(),
            gloss: None,
            quantities: Vec::new(),
            network: Arc::default(),
            phases: None,
            answer: answer.clone(),
        };
        let (sources, outcomes) = (Sources::default(), Vec::from_iter(queries.iter().map(outcome)));
        to_stdout(|out| match json {
            true => report::write_json(out, &sources, &outcomes),
            false => write_text(out, &sources, &outcomes, Traces::None),
        });
    })
}

fn conclude(
    options: &Questions,
    model: &Model,
    mut outcomes: Vec<Outcome>,
    traces: Traces,
) -> Status {
    let written = to_stdout(|out| {
        if options.common.json {
            write_json(out, model, &mut outcomes, traces)
        } else {
            warn_of_premises_once(&mut outcomes);
            write_text(out, model.sources(), &outcomes, traces)
        }
    });
    let verdicts = outcomes.iter().map(|outcome| &outcome.answer.verdict);
    verdicts.map(Status::from).fold(written, Status::max)
}

pub fn choose_queries(model: &mut Model, options: &QueryChoice) -> Result<Vec<Query>, Error> {
    let mut queries = match &options.query_file {
        Some(path) => model.queries_in_file(path)?,
        None if options.queries.is_empty() => return model.default_queries(),
        None => Vec::new(),
    };
    queries.extend(model.queries(&options.queries)?);
    // Success would tell a script that properties hold which were never checked.
    if queries.is_empty() {
        let message = "nothing to check: the queries given are blank";
        return Err(Error::Invalid {
            sources: model.sources().clone(),
            diagnostics: vec![Diagnostic::error(None, message)],
        });
    }
    Ok(queries)
}

fn write_json(
    out: &mut impl Write,
    model: &Model,
    outcomes: &mut [Outcome],
    traces: Traces,
) -> io::Result<()> {
    if traces == Traces::None {
        for outcome in &mut *outcomes {
            outcome.answer.evidence = None;
            outcome.answer.findings.behaviour = None;
        }
    }
    report::write_json(out, model.sources(), outcomes)
}

/// What is wrong with the premises concerns every proof, and need not be read again after each.
fn warn_of_premises_once(outcomes: &mut [Outcome]) {
    let mut seen = HashSet::new();
    for outcome in outcomes.iter_mut().filter(|outcome| outcome.phases.is_some()) {
        outcome.answer.warnings.retain(|warning| seen.insert(warning.clone()));
    }
}

fn write_text(
    out: &mut impl Write,
    sources: &Sources,
    outcomes: &[Outcome],
    traces: Traces,
) -> io::Result<()> {
    let style = style_of(&io::stdout());
    let mut hid_a_witness = false;
    let mut faults_shown = HashSet::new();
    for outcome in outcomes {
        let answer = &outcome.answer;
        let show = match (traces, &answer.verdict, &answer.evidence) {
            (Traces::None, ..) => false,
            (.., None) if answer.findings.behaviour.is_none() => false,
            // Among many answers, witnesses would bury the ones that need attention.
            (Traces::Auto, Verdict::Satisfied, _) if outcomes.len() > 1 => {
                hid_a_witness = true;
                false
            }
            // One fault of the model spoils many queries, and one trace explains them all.
            (Traces::Auto, Verdict::Error(reason) | Verdict::Unknown(reason), Some(run)) => {
                match &run.end {
                    RunEnd::Fault(_, fault) => faults_shown.insert((reason, fault.span)),
                    _ => true,
                }
            }
            _ => true,
        };
        report::write_outcome(out, sources, outcome, show, style)?;
    }
    if outcomes.len() > 1 {
        writeln!(out, "\n{}", tally(outcomes))?;
    }
    if hid_a_witness {
        writeln!(out, "To see the witnesses, add `--show-traces all`.")?;
    }
    Ok(())
}

/// `46 queries: 44 satisfied, 2 violated`
fn tally(outcomes: &[Outcome]) -> String {
    let mut counts =
        ["satisfied", "violated", "unknown", "unsupported", "in error"].map(|it| (0, it));
    for outcome in outcomes {
        let column = match outcome.answer.verdict {
            Verdict::Satisfied => 0,
            Verdict::Violated => 1,
            Verdict::Unknown(_) => 2,
            Verdict::Unsupported(_) => 3,
            Verdict::Error(_) => 4,
        };
        counts[column].0 += 1;
    }
    let present = counts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<_> = present.map(|(n, word)| format!("{n} {word}")).collect();
    format!("{} queries: {}", outcomes.len(), parts.join(", "))
}
