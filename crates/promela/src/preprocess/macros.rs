//! What `#define` says.

use std::sync::Arc;

use foldhash::HashMap;
use tockwise_ir::{Diagnostic, Span};

use super::token::{Kind, Token, spell};
use super::{Gap, Outcome};

/// The macros in force, by name.
pub type Macros = HashMap<Arc<str>, Arc<Macro>>;

#[derive(Debug)]
pub struct Macro {
    pub name: Token,
    /// None if it is used without brackets.
    pub parameters: Option<Vec<Arc<str>>>,
    /// Whether the last parameter takes all the remaining arguments.
    pub variadic: bool,
    pub body: Vec<Token>,
    /// It was set by `-D`, so no directive changes it.
    pub fixed: bool,
}

impl Macro {
    /// Reads what follows the `#define` at `directive`.
    pub fn read(directive: Span, line: &[Token]) -> Outcome<Self> {
        let name = macro_name(directive, line)?.clone();
        let mut definition =
            Self { name, parameters: None, variadic: false, body: Vec::new(), fixed: false };
        let mut body = &line[1..];
        if let [open, rest @ ..] = body
            && open.is("(")
            && open.gap == Gap::None
        {
            let close = rest.iter().position(|token| token.is(")")).ok_or_else(|| {
                Diagnostic::error(open.span, "this list of parameters is never closed")
            })?;
            definition.read_parameters(open, &rest[..close])?;
            body = &rest[close + 1..];
        }
        definition.body = body.to_vec();
        definition.check_operators()?;
        Ok(definition)
    }

    fn read_parameters(&mut self, open: &Token, list: &[Token]) -> Outcome<()> {
        let mut names: Vec<Arc<str>> = Vec::new();
        for parameter in list.split(|token| token.is(",")).filter(|_| !list.is_empty()) {
            let span = parameter.first().unwrap_or(open).span;
            let (name, variadic) = match parameter {
                _ if self.variadic => {
                    return Err(Diagnostic::error(span, "no parameter can follow `...`"));
                }
                [dots] if dots.is("...") => ("__VA_ARGS__".into(), true),
                [name, dots] if name.kind == Kind::Word && dots.is("...") => {
                    (name.text.clone(), true)
                }
                [name] if name.kind == Kind::Word => (name.text.clone(), false),
                _ => return Err(Diagnostic::error(span, "expected the name of one parameter")),
            };
            if names.contains(&name) {
                return Err(Diagnostic::error(span, format!("`{name}` names two parameters")));
            }
            names.push(name);
            self.variadic = variadic;
        }
        self.parameters = Some(names);
        Ok(())
    }

    fn check_operators(&self) -> Outcome<()> {
        for (at, token) in self.body.iter().enumerate() {
            let next = self.body.get(at + 1);
            if token.is("##") && (at == 0 || next.is_none()) {
                return Err(Diagnostic::error(token.span, "`##` needs a token on each side"));
            }
            if self.stringifies(token) && next.and_then(|next| self.parameter(next)).is_none() {
                return Err(Diagnostic::error(token.span, "a parameter must follow `#`"));
            }
        }
        Ok(())
    }

    /// Which parameter `token` names.
    pub fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|name| *name == token.text)
    }

    /// Whether `token` names the parameter that takes all the remaining arguments.
    pub fn is_variadic(&self, token: &Token) -> bool {
        self.variadic && self.parameters.as_ref().and_then(|all| all.last()) == Some(&token.text)
    }

    /// Whether `token` is the operator `#`.
    pub fn stringifies(&self, token: &Token) -> bool {
        self.parameters.is_some() && token.is("#")
    }

    pub fn means_the_same_as(&self, other: &Self) -> bool {
        self.parameters == other.parameters && spell(&self.body) == spell(&other.body)
    }
}

/// The name that `line`, which follows `directive`, starts with.
pub fn macro_name(directive: Span, line: &[Token]) -> Outcome<&Token> {
    match line.first() {
        Some(name) if name.kind == Kind::Word && !name.is("defined") => Ok(name),
        other => {
            let span = other.map_or(directive, |token| token.span);
            Err(Diagnostic::error(span, "expected the name of a macro"))
        }
    }
}
