//! Replaces macros by their bodies, and scans the result for more.
//!
//! As in gcc, a macro is hidden while its replacement is being read, and a token that names a
//! hidden macro is spent for good.

use std::sync::Arc;

use tockwise_ir::{Diagnostic, Span};
use tockwise_query::limits;
use tockwise_query::syntax::too_deep;

use super::lexer::first_token;
use super::macros::Macro;
use super::token::{Gap, Kind, MacroUse, Token, spell, stretch};
use super::{Outcome, Preprocessor};

/// What is still to be scanned.
struct Input {
    /// The next is last.
    pending: Vec<Pending>,
    /// The place to blame.
    site: Span,
    /// What has been taken from the file, if a macro may look there for its arguments.
    written: Option<Vec<Token>>,
    /// Whether `defined` is an operator.
    in_condition: bool,
}

enum Pending {
    Token(Token),
    /// The end of the replacement of this macro.
    End(Arc<str>),
}

impl Input {
    fn of(tokens: &[Token], site: Span) -> Self {
        let pending = tokens.iter().rev().cloned().map(Pending::Token).collect();
        Self { pending, site, written: None, in_condition: false }
    }
}

impl Preprocessor<'_> {
    /// Appends what the macro `name` in the file stands for. The result is the gap that it leaves
    /// to the next token.
    pub(super) fn expand_use(&mut self, name: Token, output: &mut Vec<Token>) -> Outcome<Gap> {
        let mut input = Input::of(std::slice::from_ref(&name), name.span);
        input.written = Some(vec![name.clone()]);
        let start = output.len();
        self.scan(&mut input, output)?;
        let (written, made) = (input.written.unwrap_or_default(), &mut output[start..]);
        let span = stretch(name.span, written.last().unwrap_or(&name).span);
        let origin = MacroUse { name: name.text, text: spell(&written), length: made.len() };
        let origin = Arc::new(origin);
        for token in made.iter_mut() {
            (token.span, token.gap) = (span, token.gap.min(Gap::Space));
            token.origin = Some(origin.clone());
        }
        // What follows arguments on several lines keeps its own line.
        let left = if written[1..].iter().any(Token::starts_line) { Gap::Break } else { Gap::None };
        let Some(first) = made.first_mut() else { return Ok(left.max(name.gap)) };
        (first.gap, first.starts_origin) = (name.gap, true);
        Ok(left)
    }

    /// Expands `tokens` as if nothing followed them.
    pub(super) fn expand_alone(&mut self, tokens: &[Token], site: Span) -> Outcome<Vec<Token>> {
        self.expand_all(Input::of(tokens, site))
    }

    /// Expands the condition of an `#if`, in which `defined` becomes 0 or 1.
    pub(super) fn expand_condition(&mut self, tokens: &[Token], site: Span) -> Outcome<Vec<Token>> {
        self.expand_all(Input { in_condition: true, ..Input::of(tokens, site) })
    }

    fn expand_all(&mut self, mut input: Input) -> Outcome<Vec<Token>> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(input.site));
        }
        let mut output = Vec::new();
        self.depth += 1;
        let scanned = self.scan(&mut input, &mut output);
        self.depth -= 1;
        scanned.map(|()| output)
    }

    fn scan(&mut self, input: &mut Input, output: &mut Vec<Token>) -> Outcome<()> {
        while let Some(token) = self.next_pending(input) {
            if input.in_condition && token.is("defined") {
                output.push(self.defined(&token, input)?);
                continue;
            }
            let Some(definition) = self.macros.get(&token.text).filter(|_| !token.spent).cloned()
            else {
                output.push(self.predefined(&token, input.site).unwrap_or(token));
                continue;
            };
            let mut arguments = Vec::new();
            if definition.parameters.is_some() {
                if !self.take_open_bracket(input)? {
                    output.push(token);
                    continue;
                }
                arguments = self.arguments(&definition, input)?;
            }
            let mut replacement = self.substitute(&definition, &arguments, input.site)?;
            if let Some(first) = replacement.first_mut() {
                first.gap = token.gap;
            }
            self.hidden.insert(token.text.clone());
            input.pending.push(Pending::End(token.text));
            input.pending.extend(replacement.into_iter().rev().map(Pending::Token));
        }
        Ok(())
    }

    fn next_pending(&mut self, input: &mut Input) -> Option<Token> {
        loop {
            match input.pending.pop()? {
                Pending::End(name) => self.hidden.remove(&name),
                Pending::Token(mut token) => {
                    token.spent |= token.kind == Kind::Word && self.hidden.contains(&token.text);
                    return Some(token);
                }
            };
        }
    }

    /// The next token if it is `wanted`, from the file if need be.
    fn next_if(
        &mut self,
        input: &mut Input,
        wanted: impl Fn(&Token) -> bool,
    ) -> Outcome<Option<Token>> {
        if let Some(token) = self.next_pending(input) {
            if wanted(&token) {
                return Ok(Some(token));
            }
            input.pending.push(Pending::Token(token));
        } else if let Some(written) = &mut input.written
            && let Some(token) = self.next_in_file()?
        {
            if wanted(&token) {
                written.push(token.clone());
                return Ok(Some(token));
            }
            self.unread = Some(token);
        }
        Ok(None)
    }

    fn take_open_bracket(&mut self, input: &mut Input) -> Outcome<bool> {
        Ok(self.next_if(input, |token| token.is("("))?.is_some())
    }

    fn defined(&mut self, operator: &Token, input: &mut Input) -> Outcome<Token> {
        let bracketed = self.take_open_bracket(input)?;
        let name = self.next_if(input, |token| token.kind == Kind::Word)?;
        let closed = !bracketed || self.next_if(input, |token| token.is(")"))?.is_some();
        let name = name.filter(|_| closed).ok_or_else(|| {
            Diagnostic::error(operator.span, "expected `defined NAME` or `defined(NAME)`")
        })?;
        Ok(operator.replaced(Kind::Number, if self.is_macro(&name) { "1" } else { "0" }))
    }

    /// Reads the arguments of a macro, from after the opening bracket. A variadic one may be absent.
    fn arguments(&mut self, definition: &Macro, input: &mut Input) -> Outcome<Vec<Vec<Token>>> {
        let name = &definition.name.text;
        let wanted = definition.parameters.as_ref().map_or(0, Vec::len);
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let token = self.next_if(input, |_| true)?.ok_or_else(|| {
                let message = format!("the arguments of the macro `{name}` are never closed");
                Diagnostic::error(input.site, message)
            })?;
            match &*token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 && !(definition.variadic && arguments.len() + 1 == wanted) => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            argument.push(token);
        }
        if wanted > 0 || !argument.is_empty() || !arguments.is_empty() {
            arguments.push(argument);
        }
        if definition.variadic && wanted == 1 {
            arguments.pop_if(|rest| rest.is_empty());
        }
        if arguments.len() != wanted && !(definition.variadic && arguments.len() + 1 == wanted) {
            let what = format!("the macro `{name}`");
            return Err(wrong_count(input.site, &what, wanted, arguments.len()));
        }
        Ok(arguments)
    }

    /// The body of a macro, with its arguments put in and `#` and `##` carried out.
    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        site: Span,
    ) -> Outcome<Vec<Token>> {
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len() + 1];
        let argument = |index: usize| arguments.get(index).map_or(&[][..], Vec::as_slice);
        let mut result: Vec<Token> = Vec::with_capacity(definition.body.len());
        let mut body = definition.body.iter().peekable();
        // Where the tokens start that a `##` would extend. There are none after an empty argument.
        let (mut left, mut pasting) = (0, false);
        self.budget.spend(&definition.body, site)?;
        while let Some(token) = body.next() {
            if token.is("##") {
                pasting = true;
                continue;
            }
            let start = result.len();
            let parameter = definition.parameter(token);
            if definition.stringifies(token) {
                let index = body.next().and_then(|name| definition.parameter(name));
                result.extend(index.map(|index| stringify(token, argument(index))));
            } else if let Some(index) = parameter {
                if pasting || body.peek().is_some_and(|next| next.is("##")) {
                    result.extend_from_slice(argument(index));
                } else {
                    if expanded[index].is_none() {
                        self.budget.spend(argument(index), site)?;
                        expanded[index] = Some(self.expand_alone(argument(index), site)?);
                    }
                    result.extend(expanded[index].iter().flatten().cloned());
                }
            } else {
                result.push(token.clone());
            }
            self.budget.spend(&result[start..], site)?;
            if let Some(first) = result.get_mut(start) {
                first.gap = token.gap;
            }
            if !std::mem::take(&mut pasting) {
                left = start;
            } else if left < start {
                // A comma stays apart from the variadic argument, and goes if that is left out.
                if !(definition.is_variadic(token) && result[start - 1].is(",")) {
                    paste(&mut result, start, site)?;
                } else if parameter == Some(arguments.len()) {
                    result.pop();
                }
            }
        }
        Ok(result)
    }
}

/// The refusal of a macro or an inline that is given the wrong number of arguments.
pub fn wrong_count(site: Span, what: &str, wanted: usize, given: usize) -> Diagnostic {
    let plural = if wanted == 1 { "" } else { "s" };
    Diagnostic::error(site, format!("{what} takes {wanted} argument{plural}, not {given}"))
}

/// Joins the token at `right`, if there is one, to the one before.
fn paste(tokens: &mut Vec<Token>, right: usize, site: Span) -> Outcome<()> {
    if right < tokens.len() {
        let (second, first) = (tokens.remove(right), &mut tokens[right - 1]);
        let text = format!("{}{}", first.text, second.text);
        let (kind, length) = first_token(&text);
        if length < text.len() {
            let (first, second) = (first.quoted(), second.quoted());
            let message = format!("`##` cannot make one token of {first} and {second}");
            return Err(Diagnostic::error(site, message));
        }
        *first = first.replaced(kind, &text);
    }
    Ok(())
}

fn stringify(operator: &Token, argument: &[Token]) -> Token {
    let escaped = |token: &Token| match token.kind {
        Kind::String | Kind::Character => token.replaced(token.kind, &escape(&token.text)),
        _ => token.clone(),
    };
    let inside = spell(&argument.iter().map(escaped).collect::<Vec<_>>());
    operator.replaced(Kind::String, &format!("\"{inside}\""))
}

/// `text` as it is written between double quotes.
pub fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
