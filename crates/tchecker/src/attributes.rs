//! What the attributes of locations and edges mean.

use tockwise_ir::{Diagnostic, Edge, Expr, Guard, Location, Urgency};
use tockwise_query::did_you_mean;

use crate::declaration::{Attribute, Declaration};
use crate::expression::Lowering;
use crate::statement;
use crate::syntax::{Rule, Text};
use crate::system::Builder;

const FLAGS: [&str; 3] = ["initial", "urgent", "committed"];

fn known_keys(kind: Rule) -> &'static [&'static str] {
    match kind {
        Rule::location => &["initial", "urgent", "committed", "invariant", "labels"],
        Rule::edge => &["provided", "do"],
        _ => &[],
    }
}

/// The values under `key`. A key may be repeated.
pub(crate) fn values<'a>(
    attributes: &[Attribute<'a>],
    key: &str,
) -> impl Iterator<Item = Text<'a>> {
    attributes.iter().filter(move |each| each.key.source == key).map(|each| each.value)
}

impl<'a> Builder<'a> {
    /// Warns of what has no effect; of an unknown key only once for each kind of declaration.
    pub fn warn_of_ignored(&mut self, declaration: &Declaration<'a>) {
        let kind = declaration.head.rule();
        let known = known_keys(kind);
        for &Attribute { key, value } in &declaration.attributes {
            if !known.contains(&key.source) {
                if self.unknown_keys.insert((kind, key.source)) {
                    let message = format!(
                        "the {kind:?} attribute `{}` is unknown, and is ignored",
                        key.source
                    );
                    let help = did_you_mean(key.source, known.iter().copied());
                    self.warnings.push(Diagnostic::warning(key.span(), message).with_help(help));
                }
            } else if FLAGS.contains(&key.source) && !value.source.is_empty() {
                let message =
                    format!("`{}` takes no value, and applies whatever this says", key.source);
                self.warnings.push(Diagnostic::warning(value.span(), message));
            }
        }
    }

    pub fn location(
        &mut self,
        process: Text,
        name: Text,
        attributes: &[Attribute<'a>],
    ) -> Location {
        let has = |key| values(attributes, key).next().is_some();
        let context = || format!("in the invariant of `{}.{}`", process.source, name.source);
        Location {
            assertion: None,
            name: name.source.to_owned(),
            invariant: self.guard(values(attributes, "invariant"), context),
            rates: Vec::new(),
            urgency: match (has("committed"), has("urgent")) {
                (true, _) => Urgency::Committed,
                (false, true) => Urgency::Urgent,
                (false, false) => Urgency::Normal,
            },
            span: name.span(),
        }
    }

    /// Notes that the labels among `attributes` hold wherever `here` does.
    pub fn add_labels(&mut self, attributes: &[Attribute<'a>], here: &Expr) {
        for list in values(attributes, "labels") {
            let labels = list.source.split(',').map(str::trim);
            for label in labels.filter(|label| !label.is_empty()) {
                let places = self.labels.entry(label).or_default();
                if places.is_empty() && self.variables.contains(label) {
                    let message =
                        format!("the label `{label}` hides the variable of that name from queries");
                    self.warnings.push(Diagnostic::warning(list.span(), message));
                }
                places.push(here.clone());
            }
        }
    }

    /// Gives `edge`, which errors call `title`, its guard and its update.
    pub fn fill_edge(
        &mut self,
        edge: &mut Edge,
        attributes: &[Attribute<'a>],
        title: impl Fn() -> String,
    ) {
        edge.guard =
            self.guard(values(attributes, "provided"), || format!("in the guard of `{}`", title()));
        let update = self.variables.scoped(|variables| {
            values(attributes, "do").try_for_each(|text| {
                edge.update
                    .extend(statement::sequence(variables, &text.parse_code(Rule::program)?)?);
                Ok::<_, Diagnostic>(())
            })
        });
        if let Err(error) = update {
            self.errors.push(error.within(format!("in the update of `{}`", title())));
        }
    }

    fn guard(
        &mut self,
        mut texts: impl Iterator<Item = Text<'a>>,
        context: impl Fn() -> String,
    ) -> Guard {
        let mut guard = Guard::new();
        let lowered = texts.try_for_each(|text| {
            guard.extend(Lowering::new(&self.variables).guard(&text.parse_code(Rule::condition)?)?);
            Ok::<_, Diagnostic>(())
        });
        self.errors.extend(lowered.err().map(|error| error.within(context())));
        guard
    }
}
