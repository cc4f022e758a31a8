//! Writing to stdout and stderr.

use std::io::{self, BufWriter, StdoutLock, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use tockwise::report::{self, Style};
use tockwise::{Diagnostic, Error, Severity, Sources};

use crate::status::Status;

/// Colour on a terminal only, unless `NO_COLOR` or `CLICOLOR_FORCE` says otherwise.
pub fn style_of(stream: &impl RawStream) -> Style {
    Style { color: AutoStream::choice(stream) != ColorChoice::Never }
}

/// Writes a result. A reader that has stopped reading is no failure.
pub fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Status {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let message = format!("cannot write to stdout: {error}");
            diagnose(&Sources::default(), &[Diagnostic::error(None, message)]);
            Status::Invalid
        }
        _ => Status::Success,
    }
}

/// Writes the JSON document of a command that answered no query.
pub fn json_without_results() -> Status {
    to_stdout(|out| report::write_json(out, &Sources::default(), &[]))
}

/// Writes to stderr. If that fails there is nowhere to say so.
pub fn to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Shows each diagnostic at its place.
pub fn diagnose(sources: &Sources, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let text = report::diagnostic(sources, diagnostic, style_of(&io::stderr()));
        to_stderr(&format!("{}\n\n", text.trim_end()));
    }
}

/// An error as diagnostics, with the texts that they point into.
pub fn explain(error: Error) -> (Sources, Vec<Diagnostic>) {
    if let Error::Invalid { sources, diagnostics } = error {
        return (sources, diagnostics);
    }
    let severity = match Status::from(&error) {
        Status::Unanswered => Severity::Unsupported,
        _ => Severity::Error,
    };
    let help = matches!(error, Error::UnknownExtension(_))
        .then(|| "name it with `--format`: xml, xta, ta, tck, pml or dc".to_owned());
    let diagnostic = Diagnostic::new(severity, None, error.to_string()).with_help(help);
    (Sources::default(), vec![diagnostic])
}
