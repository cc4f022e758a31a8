//! Declaring names and looking them up.

use tockwise_ir::Diagnostic;

use super::{Lowered, Lowerer, Reported};
use crate::ast::Name;
use crate::predeclared::predeclared;
use crate::{Names, Symbol, did_you_mean};

impl Lowerer<'_> {
    /// Walks a block, and gives back the names declared in it.
    pub fn in_block<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> (T, Names) {
        self.frames.push(Names::default());
        let result = walk(self);
        (result, self.frames.pop().unwrap_or_default())
    }

    /// Walks with `name` standing for `symbol`.
    pub fn with_name<T>(
        &mut self,
        name: &Name,
        symbol: Symbol,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let walk = |this: &mut Self| {
            this.declare(name, Ok(symbol));
            walk(this)
        };
        self.in_block(walk).0
    }

    /// Walks a block that was written when only `horizon` global names had been declared.
    pub fn in_block_at<T>(
        &mut self,
        horizon: usize,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> (T, Names) {
        let outer = std::mem::replace(&mut self.horizon, horizon);
        let result = self.in_block(walk);
        self.horizon = outer;
        result
    }

    /// Whether the innermost block has declared `name`.
    pub fn declares(&self, name: &str) -> bool {
        match self.frames.last() {
            Some(frame) => frame.contains_key(name),
            None => self.scope.get(name).is_some(),
        }
    }

    /// Adds a name to the innermost block. A failed declaration still takes its name.
    pub fn declare(&mut self, name: &Name, symbol: Lowered<Symbol>) {
        if self.declares(&name.text) {
            self.report(Diagnostic::error(
                name.span,
                format!("`{}` is already declared", name.text),
            ));
            return;
        }
        let symbol = symbol.unwrap_or(Symbol::Invalid);
        match self.frames.last_mut() {
            Some(frame) => drop(frame.insert(name.text.clone(), symbol)),
            None => self.scope.set(&name.text, symbol),
        }
    }

    /// What the model has declared `name` to be here.
    pub fn find(&self, name: &str) -> Option<&Symbol> {
        let global = || {
            self.scope
                .get(name)
                .filter(|&(position, _)| position < self.horizon)
                .map(|(_, symbol)| symbol)
        };
        self.frames.iter().rev().find_map(|frame| frame.get(name)).or_else(global)
    }

    pub(super) fn find_or_predeclared(&self, name: &str) -> Option<Symbol> {
        self.find(name).cloned().or_else(|| predeclared(name))
    }

    /// What `name` stands for. It is reported as an unknown `what` if nothing.
    pub fn lookup(&mut self, name: &Name, what: &str) -> Lowered<Symbol> {
        match self.find_or_predeclared(&name.text) {
            Some(Symbol::Invalid) => Err(Reported),
            Some(symbol) => Ok(symbol),
            None => {
                let error = Diagnostic::error(name.span, format!("unknown {what} `{}`", name.text));
                let help = self.suggestion(&name.text);
                Err(self.report(error.with_help(help)))
            }
        }
    }

    fn suggestion(&self, name: &str) -> Option<String> {
        /// Each suggestion compares all names, and nobody reads this many.
        const MOST: usize = 200;
        if self.diagnostics.len() > MOST {
            return None;
        }
        if self.scope.get(name).is_some() {
            return Some(
                "it is declared later; a template sees only what is declared before it".to_owned(),
            );
        }
        let locals = self.frames.iter().flat_map(|frame| frame.keys().map(String::as_str));
        let keywords = ["int", "bool", "clock", "chan", "const", "true", "false", "deadlock"];
        self.owner_of(name)
            .or_else(|| did_you_mean(name, locals.chain(self.scope.names()).chain(keywords)))
    }

    /// Suggests `P.name` for a name that only a process has.
    fn owner_of(&self, name: &str) -> Option<String> {
        let owners = self.scope.names().filter_map(|global| match self.find(global)? {
            Symbol::Process(members) => Some(members),
            Symbol::Family(family) => family.processes.first(),
            _ => None,
        });
        let owner = owners
            .filter(|members| members.names.contains_key(name))
            .map(|members| &members.process)
            .min()?;
        Some(format!("did you mean `{owner}.{name}`?"))
    }
}
