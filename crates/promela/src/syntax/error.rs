//! Syntax errors in a user's words.

use pest::error::{Error, ErrorVariant, InputLocation};
use tockwise_ir::{Diagnostic, Span};
use tockwise_query::syntax::too_deep;

use super::brackets::{closer, never_closed};
use super::builder::Rule;
use super::layout::{Layout, Piece, is_keyword};
use crate::preprocess::{Kind, Token};

/// Explains why `layout`, whose source stops at `end`, did not parse.
pub fn syntax_error(layout: &Layout, error: &Error<Rule>, end: Span) -> Diagnostic {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let (before, rest) = layout.pieces.split_at(layout.index(offset));
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        // pest's only other complaint is that it is running out of stack.
        return too_deep(rest.first().map_or(end, |piece| piece.token.span));
    };
    let open = innermost_open(before);
    let (span, found) = match (rest.first(), open) {
        (None, Some(open)) => return never_closed(open),
        (None, None) => (end, "the end of the text".to_owned()),
        (Some(&Piece { token, implied: true }), _) => {
            (Span { start: token.span.end, ..token.span }, "the end of the statement".to_owned())
        }
        (Some(&Piece { token, .. }), _) => match token.kind {
            Kind::Stray if token.text.starts_with(['"', '\'']) => {
                return Diagnostic::error(token.span, "this quotation is not closed on its line");
            }
            Kind::Call => (token.span, "the call of an inline".to_owned()),
            _ => (token.span, token.quoted()),
        },
    };
    let message = match expectation(positives) {
        expected if expected.is_empty() => format!("unexpected {found}"),
        expected => format!("expected {expected}, found {found}"),
    };
    let place = Place { before: &layout.text[..offset], rest: &layout.text[offset..], positives };
    let token = rest.first().map(|piece| piece.token);
    let help = token.and_then(|token| place.advice(token, open));
    let diagnostic = Diagnostic::error(span, message).with_help(help.map(str::to_owned));
    match token.and_then(|token| token.origin.as_ref()) {
        Some(origin) => {
            diagnostic.within(format!("in what the macro `{}` stands for", origin.name))
        }
        None => diagnostic,
    }
}

fn innermost_open<'a>(pieces: &[Piece<'a>]) -> Option<&'a Token> {
    let mut open: Vec<&Token> = Vec::new();
    for token in pieces.iter().filter(|piece| !piece.implied).map(|piece| piece.token) {
        if closer(&token.text).is_some() {
            open.push(token);
        } else {
            open.pop_if(|last| closer(&last.text) == Some(&token.text));
        }
    }
    open.pop()
}

/// Where the grammar stopped, in the text that it reads.
struct Place<'a> {
    before: &'a str,
    rest: &'a str,
    positives: &'a [Rule],
}

impl Place<'_> {
    fn in_receive(&self) -> bool {
        let behind = self.before.rsplit(' ');
        let mut statement = behind.take_while(|token| !matches!(*token, ";" | "->" | "::" | "{"));
        statement.any(|token| token == "?" || token == "??")
    }

    /// What to write instead, for mistakes that are known by the tokens around them.
    fn advice(&self, found: &Token, open: Option<&Token>) -> Option<&'static str> {
        let mut behind = self.before.split_terminator(' ').rev();
        let [last, second_last] = [(); 2].map(|()| behind.next().unwrap_or_default());
        let next = self.rest.split(' ').next().unwrap_or_default();
        let wants = |rule| self.positives.contains(&rule);
        let is_type = matches!(next, "bit" | "bool" | "byte" | "short" | "int" | "chan" | "mtype");
        Some(match (last, next) {
            _ if found.kind == Kind::Call => "an inline is a statement: write `f(a)` or `x = f(a)`",
            (_, "return") => "`return` belongs in an inline that is called as `x = f(a)`",
            (_, "inline" | "typedef" | "proctype" | "active" | "init" | "never" | "ltl")
                if open.is_some() && !wants(Rule::name) =>
            {
                "this belongs at the top level; is a `}` missing before it?"
            }
            (_, "-->") => "in a formula, `p` leads to `q` is written `[] (p -> <> q)`",
            ("mtype", "=" | "{") => "`mtype` values are declared at the top level",
            (_, "#") => "a directive must be the first thing on its line",
            ("+" | "-" | "*" | "/" | "%" | "&" | "|", "=") => "write it out, as in `x = x + 1`",
            (_, "++" | "--") => "`++` and `--` are statements of their own, as in `x++`",
            (_, "=") if open.is_some_and(|open| open.is("(")) => "to compare, write `==`",
            _ if next == "?" || next == ":" && second_last == "?" => {
                "a conditional expression is written `(c -> a : b)`"
            }
            ("$while" | "if", "(") => {
                "write `if :: c -> a :: else -> b fi`, or `do :: c -> a :: else -> break od`"
            }
            (_, "(") if last.starts_with('$') => "no inline or macro of this name is defined above",
            (_, "(") if last.starts_with('%') => "a process is started by `run`",
            (",", _) if is_type => "separate declarations with `;`",
            (":", _) if is_type => "a label cannot precede a declaration",
            (_, "[]" | "<>" | "<->") => "temporal operators belong in `ltl { … }`",
            ("}", _) if wants(Rule::action) => "a time part needs a statement, if only `true`",
            ("{" | "::", "}" | "::" | "fi" | "od") if wants(Rule::step) => {
                "write `skip` to do nothing"
            }
            _ if wants(Rule::pattern) && !is_keyword(next)
                || wants(Rule::comma) && self.in_receive() =>
            {
                "a receive takes variables, constants, `_` and `eval(…)`"
            }
            _ if next.starts_with('%') && next != "%" || last.starts_with('%') && last != "%" => {
                "this name is taken by a proctype"
            }
            _ if is_keyword(&found.text) && (wants(Rule::name) || wants(Rule::variable)) => {
                "a keyword cannot be a name"
            }
            _ => return None,
        })
    }
}

/// Lists what could have come next.
fn expectation(rules: &[Rule]) -> String {
    // Where something whole is due, a separator would only put it off.
    let whole_is_due = rules.contains(&Rule::unit) || rules.contains(&Rule::step);
    let rules = rules.iter().filter(|&&rule| !(whole_is_due && rule == Rule::separator));
    let mut wanted: Vec<_> = rules.filter_map(|&rule| describe(rule)).collect();
    wanted.sort_unstable();
    wanted.dedup();
    let list = wanted.join(", ");
    list.rsplit_once(", ").map_or(list.clone(), |(most, last)| format!("{most} or {last}"))
}

/// What to call a rule. Those that only extend something already complete go unmentioned.
fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::open_paren => "`(`",
        Rule::close_paren => "`)`",
        Rule::close_bracket => "`]`",
        Rule::open_brace | Rule::block => "`{`",
        Rule::close_brace => "`}`",
        Rule::close_angle => "`>`",
        Rule::comma => "`,`",
        Rule::colon => "`:`",
        Rule::dots => "`..`",
        Rule::separator => "`;`",
        Rule::option | Rule::option_mark => "`::`",
        Rule::fi_word => "`fi`",
        Rule::od_word => "`od`",
        Rule::of_word => "`of`",
        Rule::in_word => "`in`",
        Rule::proctype_word => "`proctype`",
        Rule::ltl => "`ltl`",
        Rule::name | Rule::proctype_name | Rule::variable => "a name",
        Rule::reference => "a variable",
        Rule::string => "a string",
        Rule::type_name => "a type",
        Rule::unit => "a declaration or a process",
        Rule::declaration => "a declaration",
        Rule::step | Rule::statement | Rule::action => "a statement",
        Rule::expression | Rule::operand => "an expression",
        Rule::pattern => "a variable or a constant",
        _ => return None,
    })
}
