//! Finds the ends and the parts of bracketed tokens, before anything is parsed.

use tockwise_ir::Diagnostic;

use crate::preprocess::{Outcome, Token};

/// What closes `opening`, if it opens anything.
pub fn closer(opening: &str) -> Option<&'static str> {
    match opening {
        "(" => Some(")"),
        "[" => Some("]"),
        "{" => Some("}"),
        "if" => Some("fi"),
        "do" => Some("od"),
        _ => None,
    }
}

/// Where the bracket that `tokens` start with is closed.
pub fn closing(tokens: &[Token]) -> Outcome<usize> {
    let (open, mut depth) = (&tokens[0], 0_usize);
    let close = closer(&open.text);
    let is_end = |token: &Token| {
        depth += usize::from(token.text == open.text);
        depth -= usize::from(close == Some(&token.text));
        depth == 0
    };
    tokens.iter().position(is_end).ok_or_else(|| never_closed(open))
}

pub fn never_closed(open: &Token) -> Diagnostic {
    Diagnostic::error(open.span, format!("this {} is never closed", open.quoted()))
}

/// The items of `(a, b)`.
pub fn split_list(list: &[Token]) -> Vec<&[Token]> {
    let (inside, mut depth) = (&list[1..list.len() - 1], 0_isize);
    let is_comma = |token: &Token| {
        match &*token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        depth == 0 && token.is(",")
    };
    inside.split(is_comma).filter(|_| !inside.is_empty()).collect()
}
