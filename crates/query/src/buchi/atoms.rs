//! The tests that a formula makes, each listed once however often it is written.

use tockwise_ir::{Argument, Base, Buchi, Expr, Place};

use super::TooLarge;

/// The number of `atom` in `atoms`, to which it is added if it is new.
pub(super) fn number(atoms: &mut Vec<Expr>, atom: &Expr) -> Result<usize, TooLarge> {
    if let Some(known) = atoms.iter().position(|known| same(known, atom)) {
        return Ok(known);
    }
    if atoms.len() == Buchi::MAX_ATOMS {
        return Err(TooLarge::Atoms);
    }
    atoms.push(atom.clone());
    Ok(atoms.len() - 1)
}

/// Whether they differ at most in their spans. Wrongly saying no only costs an atom.
fn same(left: &Expr, right: &Expr) -> bool {
    match (left, right) {
        (Expr::Load(a), Expr::Load(b)) | (Expr::SlotAddress(a), Expr::SlotAddress(b)) => {
            same_place(a, b)
        }
        (Expr::Unary(f, a, _), Expr::Unary(g, b, _)) => f == g && same(a, b),
        (Expr::Binary(f, a, _), Expr::Binary(g, b, _)) => f == g && pairwise(&**a, &**b, same),
        (Expr::And(a), Expr::And(b)) | (Expr::Or(a), Expr::Or(b)) => pairwise(a, b, same),
        (Expr::Conditional(a), Expr::Conditional(b)) => pairwise(&**a, &**b, same),
        (Expr::SameSlots(a, m), Expr::SameSlots(b, n)) => {
            m == n && pairwise(&**a, &**b, same_place)
        }
        (Expr::Call(a), Expr::Call(b)) => {
            a.function == b.function && pairwise(&a.arguments, &b.arguments, same_argument)
        }
        _ => left == right,
    }
}

fn same_argument(left: &Argument, right: &Argument) -> bool {
    match (left, right) {
        (Argument::Value(a), Argument::Value(b)) => same(a, b),
        (Argument::Copy(a), Argument::Copy(b)) => same_place(a, b),
        _ => false,
    }
}

fn same_place<I: PartialEq>(left: &Place<I>, right: &Place<I>) -> bool {
    let same_base = match (&left.base, &right.base) {
        (Base::Computed(a, m), Base::Computed(b, n)) => m == n && same(a, b),
        (a, b) => a == b,
    };
    same_base
        && pairwise(&left.indices, &right.indices, |a, b| {
            (a.range, a.stride) == (b.range, b.stride) && same(&a.value, &b.value)
        })
}

fn pairwise<T>(left: &[T], right: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| same(a, b))
}
