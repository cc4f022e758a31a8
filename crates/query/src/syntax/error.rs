//! Syntax errors in a user's words.

use std::ops::Range;

use pest::RuleType;
use pest::error::{Error, ErrorVariant, InputLocation};
use tockwise_ir::{Diagnostic, Span};

use crate::{Excerpt, limits};

/// The refusal of a text that nests beyond [`limits::NESTING`].
pub fn too_deep(span: Span) -> Diagnostic {
    let limit = limits::NESTING;
    Diagnostic::error(span, format!("this nests more deeply than the limit of {limit} levels"))
}

/// Explains why the bytes `range` of `text` did not parse, under any grammar that includes ours.
pub fn syntax_error<R: RuleType>(
    text: &Excerpt,
    range: Range<usize>,
    error: &Error<R>,
) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let at = range.start + at;
    let (before, rest) = (&text.text()[range.start..at], &text.text()[at..range.end]);
    let token = first_token(rest);
    let span = text.span(at..at + token.len());
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        // pest's only other complaint is that it is running out of stack.
        return too_deep(span);
    };
    if rest.starts_with("/*") {
        return Diagnostic::error(span, "this comment is never closed");
    }
    let found = match token {
        "" => "the end of the text".to_owned(),
        "'" | "\"" | "\\" => format!("`{token}`"),
        _ => format!("`{}`", token.escape_debug()),
    };
    let message = match expectation(positives) {
        Some(expected) => format!("expected {expected}, found {found}"),
        None => format!("unexpected {found}"),
    };
    let help = advice(before, rest, &message);
    Diagnostic::error(span, message).with_help(help.map(str::to_owned))
}

/// What to write instead, for mistakes that are known by the text around them.
fn advice(before: &str, rest: &str, message: &str) -> Option<&'static str> {
    let nested = rest.starts_with("<>") && before.ends_with(['A', 'E'])
        || rest.starts_with(']') && (before.ends_with("A[") || before.ends_with("E["));
    let opens_for = |text: &str| {
        let head = text.trim_end().strip_suffix('(');
        head.is_some_and(|head| head.trim_end().ends_with("for"))
    };
    Some(if nested {
        "path quantifiers cannot be nested; try `p --> q` or `ltl { … }`"
    } else if rest.starts_with("-->") {
        "`p --> q` is a whole query, with no `A[]` or brackets around it"
    } else if message.starts_with("expected a query")
        || message.starts_with("expected `-->`") && rest.trim().is_empty()
    {
        "a query starts with `A[]`, `E<>`, `A<>`, `E[]`, `sup`, `inf`, `ltl` or `dc`, or is `p --> q`"
    } else if first_token(rest) == "int" && opens_for(before) {
        "declare the variable before the loop, or write `for (i : int[0,3])`"
    } else if rest.starts_with("#define") {
        "there are no macros; declare a constant, as in `const int N = 3;`"
    } else {
        return None;
    })
}

fn first_token(text: &str) -> &str {
    if text.starts_with("-->") {
        return "-->";
    }
    let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    &text[..word.max(text.ceil_char_boundary(1))]
}

/// Lists what could have come next.
fn expectation<R: RuleType>(rules: &[R]) -> Option<String> {
    let mut wanted: Vec<String> = Vec::new();
    for description in rules.iter().filter_map(|rule| describe(&format!("{rule:?}"))) {
        if !wanted.contains(&description) {
            wanted.push(description);
        }
    }
    let last = wanted.pop()?;
    Some(if wanted.is_empty() { last } else { format!("{} or {last}", wanted.join(", ")) })
}

/// What to call a rule. Those that only extend something already complete go unmentioned.
fn describe(rule: &str) -> Option<String> {
    let description = match rule {
        "EOI" | "operator" | "conditional" | "index" | "call" | "member" | "postfix"
        | "dimension" | "deadline" | "reserved" | "ampersand" => return None,
        "open_paren" | "parameter_list" => "`(`",
        "close_paren" => "`)`",
        "close_bracket" => "`]`",
        "open_brace" | "among" | "block" => "`{`",
        "close_brace" => "`}`",
        "comma" => "`,`",
        "colon" => "`:`",
        "semicolon" => "`;`",
        "equals" => "`=`",
        "less" => "`<`",
        "arrow" => "`->`",
        "leads_to_arrow" => "`-->`",
        "sync_direction" => "`!` or `?`",
        "expression" | "expressions" | "operand" | "prefix" | "quantifier" | "fold" | "number"
        | "group" | "boolean" | "string" | "initialiser" | "item" => "an expression",
        "word" | "declarator" | "binder" | "variable" | "location" => "a name",
        "type_spec" | "qualifier" | "basic_type" | "int_word" | "scalar_word" | "struct_word"
        | "fields" => "a type",
        "duration_formula" => "a formula",
        "duration_part" => "`[state]` or `true`",
        "throughout" => "`[state]`",
        "length" => "`len`",
        "somewhere" => "`<>`",
        "implies" => "`=>`",
        "at_most" => "`<=`",
        "edge" => "an edge",
        _ => {
            return Some(match rule.strip_suffix("_word") {
                Some(keyword) => format!("`{keyword}`"),
                None if rule.starts_with(['a', 'e', 'i', 'o', 'u']) => {
                    format!("an {}", rule.replace('_', " "))
                }
                None => format!("a {}", rule.replace('_', " ")),
            });
        }
    };
    Some(description.to_owned())
}
