//! The text of a printed value.

use tockwise_ir::Notation;

pub(crate) fn written(value: i32, notation: &Notation) -> String {
    let bits = value.cast_unsigned();
    match notation {
        Notation::Signed => value.to_string(),
        Notation::Unsigned(8) => format!("{bits:o}"),
        Notation::Unsigned(16) => format!("{bits:x}"),
        Notation::Unsigned(_) => bits.to_string(),
        Notation::Character => char::from_u32(bits).unwrap_or(char::REPLACEMENT_CHARACTER).into(),
        Notation::Named(names) => match names.get(bits as usize) {
            Some(name) if !name.is_empty() => name.clone(),
            _ => value.to_string(),
        },
    }
}
