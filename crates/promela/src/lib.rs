//! Reads Promela, the language of Spin, and its real-time extension RT-Promela.
//!
//! `preprocess` and `syntax` turn text into the trees of [`ast`]. `resolve` checks those and makes
//! a `program`, `flow` finds the states of each proctype, and `build` makes a network with the
//! processes of a `roster`. Only that last part is repeated when a model needs more processes.

pub mod ast;
mod build;
mod checks;
mod flow;
mod limits;
mod preprocess;
mod program;
mod resolve;
mod roster;
mod syntax;

use std::io;
use std::path::Path;
use std::sync::Arc;

use tockwise_ir::{Diagnostic, FileId, Sources};
use tockwise_query::{Definition, Model};

use crate::flow::Graph;
use crate::roster::Roster;

/// Loads the model in `file`.
///
/// `read` gives the text of an included file, which is then added to `sources`.
pub fn load(
    sources: &mut Sources,
    file: FileId,
    definitions: &[Definition],
    read: &dyn Fn(&Path) -> io::Result<String>,
) -> Result<Model, Vec<Diagnostic>> {
    let mut parsed = syntax::parse(sources, file, definitions, read)?;
    let earlier = std::mem::take(&mut parsed.diagnostics);
    let with_earlier = |later| [earlier.clone(), later].concat();
    let units = std::mem::take(&mut parsed.units);
    let (program, warnings) = resolve::program(&units, sources).map_err(with_earlier)?;
    let graphs = program.proctypes().map(|(id, _)| Graph::new(&program, id));
    let graphs: Vec<_> = graphs.collect::<Result<_, _>>().map_err(|it| with_earlier(vec![it]))?;
    let constants = parsed.constants.iter();
    let constants = constants
        .filter_map(|(name, value)| Some((name.text.clone(), resolve::number(value)?)))
        .collect();
    let roster = Roster::new(&program, &graphs);
    let diagnostics = with_earlier([warnings, checks::pitfalls(&program, &graphs)].concat());
    checks::model(
        Arc::new(checks::Source { parsed, program, graphs, diagnostics, constants }),
        roster,
    )
}
