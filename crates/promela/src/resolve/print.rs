//! The formats of `printf`.

use tockwise_ir::Notation;

use super::{Resolved, Resolver};
use crate::ast::{Expr, ExprKind};
use crate::program::{Meaning, Printed, Scalar};

impl Resolver<'_> {
    /// Flags and widths are passed over. A conversion that is unknown, or has no argument, is text.
    pub(super) fn print(&mut self, format: &str, arguments: &[Expr]) -> Resolved<Vec<Printed>> {
        let mut arguments = arguments.iter().peekable();
        let (mut pieces, mut text) = (Vec::new(), String::new());
        let mut rest = format.chars();
        while let Some(character) = rest.next() {
            let ahead = rest.as_str();
            let conversion =
                ahead.trim_start_matches(|c: char| c.is_ascii_digit() || "-+#.l".contains(c));
            match character {
                '\\' => text.extend(rest.next().map(unescaped)),
                '%' if ahead.starts_with('%') => text.extend(rest.next()),
                '%' if let Some(argument) = arguments.peek()
                    && let Some(notation) = self.notation(conversion, argument)? =>
                {
                    pieces.push(Printed::Text(std::mem::take(&mut text)));
                    pieces.push(Printed::Value(self.term(argument)?, notation));
                    arguments.next();
                    rest = conversion[1..].chars();
                }
                other => text.push(other),
            }
        }
        pieces.push(Printed::Text(text));
        pieces.retain(|piece| !matches!(piece, Printed::Text(text) if text.is_empty()));
        for unused in arguments {
            pieces.push(Printed::Unused(self.term(unused)?));
        }
        Ok(pieces)
    }

    /// How the letter at the start of `conversion` shows `argument`.
    fn notation(&mut self, conversion: &str, argument: &Expr) -> Resolved<Option<Notation>> {
        Ok(Some(match conversion.chars().next() {
            Some('d' | 'i') => Notation::Signed,
            Some('u') => Notation::Unsigned(10),
            Some('o') => Notation::Unsigned(8),
            Some('x' | 'X') => Notation::Unsigned(16),
            Some('c') => Notation::Character,
            Some('e') => {
                let set = self.mtype_set_of(argument)?;
                Notation::Named(self.program.mtypes[set].values.clone())
            }
            _ => return Ok(None),
        }))
    }

    fn mtype_set_of(&mut self, argument: &Expr) -> Resolved<usize> {
        let ExprKind::Reference(reference) = &argument.kind else { return Ok(0) };
        Ok(match self.meaning(&reference.path[0].name) {
            Some(Meaning::Mtype { set, .. }) => set,
            Some(Meaning::Variable(_))
                if let (_, Scalar::Mtype(set)) = self.scalar(reference)? =>
            {
                set
            }
            _ => 0,
        })
    }
}

fn unescaped(character: char) -> char {
    match character {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        other => other,
    }
}
