//! Takes the definitions of inlines out of a model, and puts their bodies where they are called.
//!
//! As in Spin, a body becomes a block, and an argument replaces each word that spells its
//! parameter, without brackets around it.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use tockwise_ir::{Diagnostic, Span};
use tockwise_query::limits;
use tockwise_query::syntax::too_deep;

use super::brackets::{closing, split_list};
use crate::preprocess::{Budget, Gap, Kind, Outcome, Token, stretch, wrong_count};

/// `tokens` with every inline expanded.
pub fn expand(
    tokens: Vec<Token>,
    budget: &mut Budget,
    warnings: &mut Vec<Diagnostic>,
) -> Outcome<Vec<Token>> {
    if !tokens.iter().any(|token| token.is("inline")) {
        return Ok(tokens);
    }
    let mut expander = Expander {
        inlines: HashMap::default(),
        mtype_values: HashSet::default(),
        calling: Vec::new(),
        output: Vec::with_capacity(tokens.len()),
        budget,
        warnings,
    };
    expander.model(&tokens)?;
    Ok(expander.output)
}

struct Inline<'a> {
    parameters: Vec<&'a Token>,
    /// Without its braces.
    body: &'a [Token],
}

impl Inline<'_> {
    /// The argument for the parameter that `word` spells, unless that is the same word.
    fn replaced_parameter<'b>(
        &self,
        word: &Token,
        arguments: &[&'b [Token]],
    ) -> Option<&'b [Token]> {
        let argument = arguments[self.parameters.iter().position(|name| name.text == word.text)?];
        Some(argument).filter(|argument| !matches!(argument, [only] if only.text == word.text))
    }
}

struct Expander<'a> {
    inlines: HashMap<Arc<str>, Rc<Inline<'a>>>,
    mtype_values: HashSet<&'a str>,
    /// The inlines that are being expanded.
    calling: Vec<Arc<str>>,
    output: Vec<Token>,
    budget: &'a mut Budget,
    warnings: &'a mut Vec<Diagnostic>,
}

impl<'a> Expander<'a> {
    fn model(&mut self, mut rest: &'a [Token]) -> Outcome<()> {
        let mut depth = 0_usize;
        while let Some(token) = rest.first() {
            match &*token.text {
                "inline" if depth == 0 => {
                    rest = self.define(rest)?;
                    continue;
                }
                "mtype" if depth == 0 => self.note_mtype_values(&rest[1..]),
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            rest = &rest[self.copy_first(rest)?..];
        }
        Ok(())
    }

    fn note_mtype_values(&mut self, after: &'a [Token]) {
        let after =
            if starts_with(after, ":") { after.get(2..).unwrap_or_default() } else { after };
        let mut list = after.iter().skip_while(|token| token.is("="));
        if list.next().is_some_and(|open| open.is("{")) {
            let names = list.take_while(|token| token.kind == Kind::Word || token.is(","));
            self.mtype_values.extend(names.map(|token| &*token.text));
        }
    }

    /// Reads the definition that `tokens` start with, and gives what follows it.
    fn define(&mut self, tokens: &'a [Token]) -> Outcome<&'a [Token]> {
        let malformed = |token: &Token| {
            Diagnostic::error(token.span, "expected `inline name(a, b) { … }`".to_owned())
        };
        let (name, list) = match tokens {
            [_, name, list @ ..] if name.kind == Kind::Word && starts_with(list, "(") => {
                (name, list)
            }
            _ => return Err(malformed(&tokens[0])),
        };
        let (list, rest) = list.split_at(closing(list)? + 1);
        let parameter = |written: &'a [Token]| match written {
            [name] if name.kind == Kind::Word => Ok(name),
            _ => Err(malformed(written.first().unwrap_or(name))
                .with_help("the parameters of an inline are names without types".to_owned())),
        };
        let parameters = split_list(list).into_iter().map(parameter).collect::<Outcome<_>>()?;
        if !starts_with(rest, "{") {
            return Err(malformed(rest.first().unwrap_or(name)));
        }
        let end = closing(rest)?;
        let inline = Rc::new(Inline { parameters, body: &rest[1..end] });
        if self.inlines.insert(name.text.clone(), inline).is_some() {
            let message = format!("the inline `{}` is defined twice", name.text);
            return Err(Diagnostic::error(name.span, message));
        }
        Ok(&rest[end + 1..])
    }

    /// Copies the token or expands the call that `tokens` start with, and gives its length.
    fn copy_first(&mut self, tokens: &[Token]) -> Outcome<usize> {
        let (first, after) = (&tokens[0], &tokens[1..]);
        if starts_with(after, "(")
            && let Some(inline) = self.inlines.get(&first.text).cloned()
        {
            let list = &after[..=closing(after)?];
            self.call(&inline, first, list)?;
            return Ok(1 + list.len());
        }
        self.output.push(first.clone());
        Ok(1)
    }

    /// `list` is the arguments with their brackets.
    fn call(&mut self, inline: &Inline, name: &Token, list: &[Token]) -> Outcome<()> {
        let what = format!("the inline `{}`", name.text);
        let target = self.take_target();
        let first = target.first().unwrap_or(name);
        let site = stretch(first.span, list[list.len() - 1].span);
        let arguments = split_list(list);
        if arguments.len() != inline.parameters.len() {
            return Err(wrong_count(site, &what, inline.parameters.len(), arguments.len()));
        }
        if arguments.iter().any(|argument| argument.is_empty()) {
            return Err(Diagnostic::error(site, format!("an argument of {what} is missing")));
        }
        if inline.body.is_empty() {
            return Err(Diagnostic::error(site, format!("{what} has no statement"))
                .with_help("write `skip` to do nothing".to_owned()));
        }
        if self.calling.contains(&name.text) {
            return Err(Diagnostic::error(site, format!("{what} calls itself")));
        }
        if self.calling.len() >= limits::NESTING as usize {
            return Err(too_deep(site));
        }
        self.warn_of_capture(inline, &arguments);
        let body = self.substitute(inline, &arguments, &target, site)?;
        self.output.push(Token::new(Kind::Call, "{", site, first.gap));
        self.calling.push(name.text.clone());
        let mut at = 0;
        while at < body.len() {
            at += self.copy_first(&body[at..])?;
        }
        self.calling.pop();
        self.output.push(Token::new(Kind::Punctuation, "}", site, Gap::Space));
        Ok(())
    }

    /// Spin substitutes again in the last word of an argument, and so checks another model.
    fn warn_of_capture(&mut self, inline: &Inline, arguments: &[&[Token]]) {
        for argument in arguments {
            if let [_, .., last] = argument
                && inline.replaced_parameter(last, arguments).is_some()
            {
                let message = format!("Spin mistakes this {} for the parameter", last.quoted());
                let help = "put the argument in parentheses, or rename the parameter".to_owned();
                self.warnings.push(Diagnostic::warning(last.span, message).with_help(help));
            }
        }
    }

    /// Takes back the `target =` that precedes a call, if there is one.
    fn take_target(&mut self) -> Vec<Token> {
        let mut start = self.output.len();
        if self.output.last().is_some_and(|last| last.is("=")) {
            let mut depth = 0_usize;
            for at in (0..self.output.len() - 1).rev() {
                let token = &self.output[at];
                match &*token.text {
                    "]" => depth += 1,
                    "[" if depth > 0 => depth -= 1,
                    _ if depth > 0 || token.is(".") => {}
                    _ if token.kind != Kind::Word => break,
                    _ if at > 0 && self.output[at - 1].is(".") => {}
                    _ => {
                        start = at;
                        break;
                    }
                }
            }
        }
        self.output.split_off(start)
    }

    /// The body with its arguments, and with `target`, which ends in `=`, for each `return`.
    fn substitute(
        &mut self,
        inline: &Inline,
        arguments: &[&[Token]],
        target: &[Token],
        site: Span,
    ) -> Outcome<Vec<Token>> {
        let mut body = Vec::with_capacity(inline.body.len());
        for token in inline.body {
            let start = body.len();
            let replacement = match inline.replaced_parameter(token, arguments) {
                Some(_) if self.mtype_values.contains(&*token.text) => {
                    let message = "this is the `mtype` value, which hides the inline's parameter";
                    self.warnings.push(Diagnostic::warning(token.span, message));
                    None
                }
                Some(argument) => Some(argument),
                None => (token.is("return") && !target.is_empty()).then_some(target),
            };
            match replacement {
                Some(tokens) => body.extend(tokens.iter().map(|part| Token {
                    span: token.span,
                    gap: part.gap.min(Gap::Space),
                    ..part.clone()
                })),
                None => body.push(Token { calls: self.calling.len() + 1, ..token.clone() }),
            }
            body[start].gap = token.gap;
            self.budget.spend(&body[start..], site)?;
        }
        body[0].gap = Gap::Space;
        Ok(body)
    }
}

fn starts_with(tokens: &[Token], text: &str) -> bool {
    tokens.first().is_some_and(|first| first.is(text))
}
