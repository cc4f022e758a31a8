//! `tockwise check`

use std::collections::HashSet;
use std::io::{self, Write};
use std::time::Instant;

use tockwise::ir::RunEnd;
use tockwise::{Diagnostic, Error, Model, Outcome, Query, Verdict, report};

use crate::options::{Check, Traces};
use crate::output::{diagnose, style_of, to_stdout};
use crate::status::Status;
use crate::trace_file::TraceFile;
use crate::watch::watch;

pub fn run(options: &Check, start: Instant) -> Result<Status, Error> {
    let mut model = options.common.load()?;
    diagnose(model.sources(), model.diagnostics());
    let shown = model.diagnostics().len();
    let queries = choose_queries(&mut model, options)?;
    // Warnings about valid queries join those of the model.
    diagnose(model.sources(), &model.diagnostics()[shown..]);
    for query in &queries {
        diagnose(model.sources(), query.diagnostics());
    }

    let trace_file =
        options.trace.as_deref().map(|path| TraceFile::new(path, model.sources())).transpose()?;

    let settings = options.settings(start);
    let mut outcomes = watch(|monitor| model.check(&queries, &settings, monitor))?;

    let saved = trace_file.map_or(Status::Success, |file| {
        file.write(|mut out| report::write_json(&mut out, model.sources(), &outcomes))
    });
    let written = to_stdout(|out| {
        if options.common.json {
            write_json(out, &model, &mut outcomes, options.show_traces)
        } else {
            write_text(out, &model, &outcomes, options.show_traces)
        }
    });
    let verdicts = outcomes.iter().map(|outcome| &outcome.answer.verdict);
    Ok(verdicts.map(Status::from).fold(saved.max(written), Status::max))
}

fn choose_queries(model: &mut Model, options: &Check) -> Result<Vec<Query>, Error> {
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
        }
    }
    report::write_json(out, model.sources(), outcomes)
}

fn write_text(
    out: &mut impl Write,
    model: &Model,
    outcomes: &[Outcome],
    traces: Traces,
) -> io::Result<()> {
    let style = style_of(&io::stdout());
    let mut hid_a_witness = false;
    let mut faults_shown = HashSet::new();
    for outcome in outcomes {
        let answer = &outcome.answer;
        let show = match (traces, &answer.verdict, &answer.evidence) {
            (Traces::None, ..) | (.., None) => false,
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
        report::write_outcome(out, model.sources(), outcome, show, style)?;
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
