//! `-D NAME=VALUE`

use std::cell::RefCell;
use std::collections::BTreeSet;

use tockwise_ir::Diagnostic;
use tockwise_query::{Definition, did_you_mean};

/// The values that replace those of constants.
pub struct Overrides<'a> {
    definitions: &'a [Definition],
    /// The constants that have asked for one.
    constants: RefCell<BTreeSet<String>>,
}

impl<'a> Overrides<'a> {
    pub fn new(definitions: &'a [Definition]) -> Self {
        Self { definitions, constants: RefCell::default() }
    }

    /// The last value given for the constant `name`, of `template` if it is local to one.
    pub fn value(&self, template: Option<&str>, name: &str) -> Option<i32> {
        if self.definitions.is_empty() {
            return None;
        }
        let name =
            template.map_or_else(|| name.to_owned(), |template| format!("{template}.{name}"));
        let definition = self.definitions.iter().rfind(|definition| definition.name == name);
        self.constants.borrow_mut().insert(name);
        number(&definition?.value)
    }

    /// An error for each definition that had no effect.
    pub fn unmatched(&self) -> Vec<Diagnostic> {
        let constants = self.constants.borrow();
        let fault = |Definition { name, value }: &Definition| {
            let (message, help) = if !constants.contains(name) {
                let local = constants
                    .iter()
                    .find(|known| known.split_once('.').is_some_and(|(_, local)| local == name));
                let help = local.map(|known| format!("did you mean `{known}`?"));
                (
                    format!("the model has no integer or boolean constant `{name}`"),
                    help.or_else(|| did_you_mean(name, constants.iter().map(String::as_str))),
                )
            } else if number(value).is_none() {
                (
                    "the value must be a 32-bit integer, `true` or `false`".to_owned(),
                    did_you_mean(value, ["true", "false"]),
                )
            } else {
                return None;
            };
            Some(Diagnostic::error(None, format!("-D {name}={value}: {message}")).with_help(help))
        };
        self.definitions.iter().filter_map(fault).collect()
    }
}

fn number(text: &str) -> Option<i32> {
    let text = text.trim();
    text.parse().ok().or_else(|| text.parse::<bool>().ok().map(i32::from))
}
