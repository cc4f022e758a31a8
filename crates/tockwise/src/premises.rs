//! Choosing among the premises of a Duration Calculus model.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use tockwise_ir::{self as ir, Diagnostic, Network, PhaseQuery, ProcessId};
use tockwise_query::did_you_mean;

use crate::query::Meaning;
use crate::{Error, Format, Model, Query};

impl Model {
    /// Has every later check of this `.dc` model use just the premises with these names, in order.
    pub fn use_only(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Error> {
        let names: Vec<_> = names.into_iter().map(|name| name.as_ref().trim().to_owned()).collect();
        let diagnostics = match self.format {
            Format::DurationCalculus => mistakes(&names, &self.premises()?),
            _ => vec![Diagnostic::error(None, "only a Duration Calculus model has premises")],
        };
        if !diagnostics.is_empty() {
            return Err(Error::Invalid { sources: self.sources().clone(), diagnostics });
        }
        self.only = Some(names);
        Ok(())
    }

    /// The names of the processes whose consistency can be asked.
    fn premises(&self) -> Result<Vec<String>, Error> {
        let queries = self.clone().queries(["consistent"])?;
        let names = queries.iter().filter_map(|query| {
            let premises = by_name(query.network(self.network())?, query.phases()?);
            Some(premises.into_keys().map(str::to_owned))
        });
        Ok(names.flatten().collect())
    }

    /// `query`, with only the premises that were chosen.
    pub(crate) fn restricted<'q>(&self, query: &'q Query) -> Cow<'q, Query> {
        let (Some(names), Ok(meaning), Some(network), Some(all)) =
            (&self.only, &query.meaning, query.network(self.network()), query.phases())
        else {
            return Cow::Borrowed(query);
        };
        let ids = by_name(network, all);
        let premises = names.iter().map(|name| ids[&**name]).collect();
        let chosen = ir::Query::Phases(PhaseQuery { premises, ordered: true, ..*all });
        let meaning = Ok(Meaning { network: meaning.network.clone(), query: chosen });
        Cow::Owned(Query { written: query.written.clone(), meaning })
    }
}

fn by_name<'a>(network: &'a Network, query: &PhaseQuery) -> HashMap<&'a str, ProcessId> {
    query.premises.iter().map(|&premise| (&*network.processes[premise].name, premise)).collect()
}

fn mistakes(names: &[String], premises: &[String]) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    let mistake = |name: &String| {
        let error = |message: String| Diagnostic::error(None, message);
        if name.is_empty() {
            Some(error("the name of a premise is missing".to_owned()))
        } else if !premises.contains(name) {
            let help = did_you_mean(name, premises.iter().map(String::as_str));
            Some(error(format!("`{name}` is not a premise of the model")).with_help(help))
        } else {
            let repeated = !seen.insert(name.clone());
            repeated.then(|| error(format!("the premise `{name}` is named twice")))
        }
    };
    names.iter().filter_map(mistake).collect()
}
