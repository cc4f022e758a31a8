//! A query that has been read against a model.

use tockwise_ir::{self as ir, Diagnostic};

/// A query that has been read against one [`Model`](crate::Model), and means nothing to another.
///
/// It may be invalid or unsupported. Checking it then says so, and leaves the others unaffected.
#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) text: String,
    pub(crate) meaning: Result<ir::Query, Vec<Diagnostic>>,
}

impl Query {
    /// Its text, on one line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why it cannot be answered; empty if it can.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.meaning.as_ref().err().map_or(&[], Vec::as_slice)
    }

    /// The texts of the expressions that a `sup` or `inf` measures.
    pub(crate) fn quantities(&self) -> Vec<String> {
        let Ok(ir::Query::Extremes(measure)) = &self.meaning else {
            return Vec::new();
        };
        let quantities = measure.quantities.iter();
        quantities.map(|(text, _)| text.clone()).collect()
    }
}
