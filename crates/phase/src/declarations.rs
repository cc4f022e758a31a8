//! Declares the parameters and observables of a model, and checks what it assumes.

use foldhash::HashSet;
use num_traits::Signed;
use tockwise_ir::{
    Affine, Diagnostic, FileId, Formula, FreeVariable, Interval, Network, Relation, Sort, Time,
};
use tockwise_query::ast::{Expression, Name};
use tockwise_query::{Definition, Excerpt, did_you_mean};

use crate::plain::may_hold;
use crate::queries::CONSISTENT;
use crate::syntax::{self, File, SortSpec};
use crate::vocabulary::{Lowered, Variable, Vocabulary};

/// A network that lacks only its processes and clocks, and the names that those may use.
pub fn declare(
    file: &File,
    definitions: &[Definition],
) -> Result<(Network, Vocabulary), Vec<Diagnostic>> {
    let mut network = Network::default();
    let mut vocabulary = Vocabulary::default();
    let declared = check_names(file)
        .and_then(|()| parameters(file, definitions, &mut network, &mut vocabulary))
        .and_then(|()| observables(file, &mut vocabulary))
        .and_then(|()| assumption(file, definitions, &network.parameters, &vocabulary));
    network.assumption = declared.map_err(|error| vec![error])?;
    network.observables = vocabulary.observables.clone();
    Ok((network, vocabulary))
}

/// Fails at the first name that repeats an earlier one.
pub fn distinct<'a>(names: impl IntoIterator<Item = &'a Name>) -> Lowered<()> {
    let mut seen = HashSet::default();
    match names.into_iter().find(|name| !seen.insert(&name.text)) {
        Some(name) => {
            Err(Diagnostic::error(name.span, format!("`{}` is declared twice", name.text)))
        }
        None => Ok(()),
    }
}

fn check_names(file: &File) -> Lowered<()> {
    let observables = file.observables.iter().flat_map(|(names, _)| names);
    let mut variables: Vec<_> = observables.chain(&file.parameters).collect();
    variables.sort_by_key(|name| name.span.start);
    distinct(variables)?;
    let mut components = file.components.iter().map(|component| &component.name);
    distinct(components.clone())?;
    match components.find(|name| name.text == CONSISTENT) {
        Some(name) => {
            Err(Diagnostic::error(name.span, format!("`{CONSISTENT}` is the name of a check")))
        }
        None => Ok(()),
    }
}

fn parameters(
    file: &File,
    definitions: &[Definition],
    network: &mut Network,
    vocabulary: &mut Vocabulary,
) -> Lowered<()> {
    let names = || file.parameters.iter().map(|name| name.text.as_str());
    for definition @ Definition { name, .. } in definitions {
        if !names().any(|known| known == name) {
            let message =
                format!("`-D` sets `{}`, but the model has no such parameter", name.escape_debug());
            return Err(Diagnostic::error(None, message).with_help(did_you_mean(name, names())));
        }
        vocabulary.add_parameter(name, value(definition)?.into());
    }
    for Name { text, span } in &file.parameters {
        vocabulary.variables.entry(text.clone()).or_insert_with(|| {
            network.parameters.push(FreeVariable {
                name: text.clone(),
                sort: Sort::Real,
                span: *span,
            });
            Variable::Parameter(Affine::variable(network.parameters.len() - 1))
        });
    }
    Ok(())
}

fn value(Definition { name, value }: &Definition) -> Lowered<Time> {
    let refusal = |why: &str| {
        let message = format!("`-D` cannot set `{name}` to `{}`: {why}", value.escape_debug());
        let help = "a value is a number such as `3`, `2.5` or `7/2`".to_owned();
        Diagnostic::error(None, message).with_help(help)
    };
    let term = syntax::expression(&Excerpt::new(FileId::default(), 0, value))
        .and_then(|expression| Vocabulary::default().bound(&expression))
        .map_err(|error| refusal(&error.message))?;
    if term.constant.is_negative() {
        return Err(refusal("no parameter is negative"));
    }
    Ok(term.constant)
}

fn observables(file: &File, vocabulary: &mut Vocabulary) -> Lowered<()> {
    for (names, sort) in &file.observables {
        let sort = match sort {
            SortSpec::Bool => Sort::Bool,
            SortSpec::Real => Sort::Real,
            SortSpec::Int(None) => Sort::Int(None),
            SortSpec::Int(Some(ends)) => Sort::Int(Some(range(ends, vocabulary)?)),
            SortSpec::Named(values) => {
                distinct(values)?;
                Sort::Named(values.iter().map(|value| value.text.clone()).collect())
            }
        };
        for Name { text, span } in names {
            vocabulary.add_observable(FreeVariable {
                name: text.clone(),
                sort: sort.clone(),
                span: *span,
            });
        }
    }
    Ok(())
}

fn range([first, last]: &[Expression; 2], vocabulary: &Vocabulary) -> Lowered<Interval> {
    let end = |end: &Expression| {
        let whole = crate::automaton::whole(&vocabulary.bound(end)?);
        whole.ok_or_else(|| Diagnostic::error(end.span, "a range ends at a fixed whole number"))
    };
    let (low, high) = (end(first)?, end(last)?);
    if low > high {
        return Err(Diagnostic::error(first.span.through(last.span), "this range is empty"));
    }
    Ok(Interval { low, high })
}

fn assumption(
    file: &File,
    definitions: &[Definition],
    parameters: &[FreeVariable],
    vocabulary: &Vocabulary,
) -> Lowered<Formula> {
    let not_negative = |index| Formula::Compare(Affine::variable(index), Relation::GreaterOrEqual);
    let signs = Formula::all((0..parameters.len()).map(not_negative));
    let written = file.assumptions.iter().map(|condition| vocabulary.assumption(condition));
    let written = written.collect::<Lowered<Vec<_>>>()?;
    let first =
        |count: usize| Formula::all(std::iter::once(&signs).chain(&written[..count]).cloned());
    let is_met = |count: usize| may_hold(parameters, &first(count));
    if is_met(written.len()) {
        return Ok(first(written.len()));
    }
    let culprit = (1..written.len()).collect::<Vec<_>>().partition_point(|&count| is_met(count));
    let message = match definitions {
        [] => "no values of the parameters meet this assumption",
        _ => "this assumption cannot hold with the values that `-D` sets",
    };
    let help = "parameters are never negative, and the assumptions before it count too".to_owned();
    let help = (written[culprit] != Formula::FALSE).then_some(help);
    Err(Diagnostic::error(file.assumptions[culprit].span, message).with_help(help))
}
