//! Declarations, assertions and formulas as a `.dc` file spells them.

use tockwise_ir::phases::{Chop, Component};
use tockwise_ir::{Affine, Formula, FreeVariable, Network, Relation, Sort};

use crate::code::{Code, Level};

/// One declaration for each, without its semicolon.
pub fn observables(observables: &[FreeVariable]) -> Vec<String> {
    let declare = |FreeVariable { name, sort, .. }: &FreeVariable| {
        let sort = match sort {
            Sort::Bool => "bool".to_owned(),
            Sort::Named(values) => format!("{{{}}}", values.join(", ")),
            Sort::Int(None) => "int".to_owned(),
            Sort::Int(Some(range)) => format!("int{range}"),
            Sort::Real => "real".to_owned(),
        };
        format!("observable {name} : {sort}")
    };
    observables.iter().map(declare).collect()
}

/// The declaration of the parameters, and what is assumed beyond their not being negative.
pub fn parameters(network: &Network) -> Vec<String> {
    let parameters = &network.parameters;
    let names: Vec<_> = parameters.iter().map(|it| it.name.as_str()).collect();
    let declaration = (!names.is_empty()).then(|| format!("parameter {}", names.join(", ")));
    let sign = |index| Formula::Compare(Affine::variable(index), Relation::GreaterOrEqual);
    let signs: Vec<_> = (0..parameters.len()).map(sign).collect();
    let conjuncts = match &network.assumption {
        Formula::And(parts) => parts,
        only => std::slice::from_ref(only),
    };
    let assumed = conjuncts.iter().filter(|it| !signs.contains(it));
    let assumed = assumed.map(|it| format!("assume {}", condition(it, parameters)));
    declaration.into_iter().chain(assumed).collect()
}

/// The word that declares `component`.
pub fn keyword(component: &Component) -> &'static str {
    match (component.is_requirement, &component.forbidden) {
        (false, Some(_)) => "formula",
        (false, None) => "automaton",
        (true, Some(_)) => "requirement",
        (true, None) => "counterexample",
    }
}

/// The formula that forbids a countertrace.
pub fn formula(parts: &[Chop], network: &Network) -> String {
    let (somewhere, parts) = match parts {
        [Chop { state: None, length: None }, rest @ ..] if !rest.is_empty() => ("<>", rest),
        all => ("", all),
    };
    let part = |Chop { state, length }: &Chop| {
        let throughout = |state| format!("[{}]", condition(state, &network.observables));
        let state = state.as_ref().map_or_else(|| "true".to_owned(), throughout);
        match length {
            Some((relation, bound)) => {
                let bound = bound.display(&network.parameters);
                format!("{state} && len {} {bound}", relation.symbol())
            }
            None => state,
        }
    };
    format!("not {somewhere}({})", parts.iter().map(part).collect::<Vec<_>>().join("; "))
}

/// `formula`, with the values of `variables` by name.
pub fn condition(formula: &Formula, variables: &[FreeVariable]) -> Code {
    let each =
        |parts: &[Formula]| parts.iter().map(|it| condition(it, variables)).collect::<Vec<_>>();
    match formula {
        Formula::And(parts) => Code::all(each(parts)).unwrap_or_else(|| Code::atom("true")),
        Formula::Or(parts) => Code::any(each(parts)).unwrap_or_else(|| Code::atom("false")),
        Formula::Not(inner) => value_test(inner, "!=", variables)
            .unwrap_or_else(|| Code::prefix("!", condition(inner, variables))),
        Formula::Compare(..) => value_test(formula, "==", variables)
            .or_else(|| Some(Code::atom(&flag(formula, variables)?.name)))
            .unwrap_or_else(|| {
                Code::new(formula.display(variables).to_string(), Level::Comparison)
            }),
    }
}

/// The variable and the number of `variable == number`.
fn equation<'a>(
    formula: &Formula,
    variables: &'a [FreeVariable],
) -> Option<(&'a FreeVariable, i128)> {
    let Formula::Compare(term, Relation::Equal) = formula else {
        return None;
    };
    let (&index, _) = term.factors.first_key_value()?;
    let number = Affine::variable(index).minus(term)?.as_constant()?;
    number.is_integer().then(|| (&variables[index], number.to_integer()))
}

/// The truth value that `formula` says is true.
fn flag<'a>(formula: &Formula, variables: &'a [FreeVariable]) -> Option<&'a FreeVariable> {
    let (variable, number) = equation(formula, variables)?;
    (variable.sort == Sort::Bool && number == 1).then_some(variable)
}

/// `Track == E`, with `symbol` in the middle.
fn value_test(formula: &Formula, symbol: &str, variables: &[FreeVariable]) -> Option<Code> {
    let (FreeVariable { name, sort: Sort::Named(values), .. }, number) =
        equation(formula, variables)?
    else {
        return None;
    };
    let value = values.get(usize::try_from(number).ok()?)?;
    Some(Code::new(format!("{name} {symbol} {value}"), Level::Comparison))
}
