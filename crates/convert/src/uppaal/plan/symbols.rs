//! What the scope of a model knows and its network does not: constants, types and signatures.

use std::collections::HashMap;

use tockwise_ir::{Id, Network, ProcessId};
use tockwise_query::lower::Signature;
use tockwise_query::types::Type;
use tockwise_query::{Scope, Symbol};

type Entries<'a> = Vec<(&'a str, &'a Symbol)>;

pub struct Symbols<'a> {
    pub global: Entries<'a>,
    /// By process.
    pub local: Vec<Entries<'a>>,
    /// By function.
    pub signatures: Vec<Option<&'a Signature>>,
}

/// A named integer or truth value.
#[derive(Clone, Debug)]
pub struct Constant {
    pub original: String,
    /// What the output calls it.
    pub name: String,
    pub value: i32,
    pub is_boolean: bool,
}

impl<'a> Symbols<'a> {
    pub fn new(network: &Network, scope: &'a Scope) -> Self {
        let global = scope.symbols();
        let ids: HashMap<_, _> = network.processes().map(|(id, it)| (&*it.name, id)).collect();
        let mut local = vec![Vec::new(); network.processes.len()];
        for (_, symbol) in &global {
            let processes = match symbol {
                Symbol::Process(members) => std::slice::from_ref(members),
                Symbol::Family(family) => &family.processes,
                _ => continue,
            };
            for members in processes {
                if let Some(id) = ids.get(members.process()) {
                    local[id.index()] = members.symbols();
                }
            }
        }
        let mut signatures = vec![None; network.functions.len()];
        for (_, symbol) in global.iter().chain(local.iter().flatten()) {
            if let Symbol::Function(signature) = symbol {
                signatures[signature.id.index()] = Some(&**signature);
            }
        }
        Self { global, local, signatures }
    }

    /// Each symbol with its process and its name, the global ones first.
    pub fn all(&self) -> impl Iterator<Item = (Option<ProcessId>, &'a str, &'a Symbol)> {
        let local = (0..).map(|index| Some(ProcessId::new(index))).zip(&self.local);
        let scopes = [(None, &self.global)].into_iter().chain(local);
        scopes.flat_map(|(owner, entries)| entries.iter().map(move |&(name, it)| (owner, name, it)))
    }
}

/// The constants among `entries`, under their own names.
pub fn constants(entries: &Entries) -> Vec<Constant> {
    let constant = |&(name, symbol): &(&str, &Symbol)| match symbol {
        Symbol::Constant(value, ty) => Some(Constant {
            original: name.to_owned(),
            name: name.to_owned(),
            value: *value,
            is_boolean: matches!(ty, Type::Bool),
        }),
        _ => None,
    };
    entries.iter().filter_map(constant).collect()
}
