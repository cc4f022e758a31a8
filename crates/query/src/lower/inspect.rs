//! Questions about IR expressions that decide what folding may drop.

use tockwise_ir::{Base, BinaryOp, Expr, Id, Place, UnaryOp};

/// Whether `test` is true of `expr` or of a part of it. Stores, calls and statements are not entered.
fn any(expr: &Expr, test: &mut impl FnMut(&Expr) -> bool) -> bool {
    test(expr)
        || match expr {
            Expr::Load(place) | Expr::SlotAddress(place) => any_in(place, test),
            Expr::ClockAddress(place) => any_in(place, test),
            Expr::Unary(_, operand, _) => any(operand, test),
            Expr::Binary(_, pair, _) => pair.iter().any(|part| any(part, test)),
            Expr::And(parts) | Expr::Or(parts) => parts.iter().any(|part| any(part, test)),
            Expr::Conditional(parts) => parts.iter().any(|part| any(part, test)),
            Expr::Quantified(quantified) => any(&quantified.body, test),
            Expr::SameSlots(pair, _) => pair.iter().any(|place| any_in(place, test)),
            Expr::Const(_) | Expr::At(..) | Expr::Assign(_) | Expr::Call(_) | Expr::After(..) => {
                false
            }
        }
}

fn any_in<I: Id>(place: &Place<I>, test: &mut impl FnMut(&Expr) -> bool) -> bool {
    matches!(&place.base, Base::Computed(address, _) if any(address, test))
        || place.indices.iter().any(|index| any(&index.value, test))
}

/// Whether evaluating it might store something.
pub(super) fn may_write(expr: &Expr) -> bool {
    any(expr, &mut |part| matches!(part, Expr::Assign(_) | Expr::Call(_) | Expr::After(..)))
}

/// Whether evaluating it can neither store anything nor be invalid.
pub(super) fn is_harmless(expr: &Expr) -> bool {
    !any(expr, &mut |part| match part {
        Expr::Const(_) | Expr::At(..) | Expr::And(_) | Expr::Or(_) | Expr::Conditional(_) => false,
        Expr::Load(place) => !place.indices.is_empty(),
        Expr::Unary(op, ..) => *op != UnaryOp::Not,
        Expr::Binary(op, ..) => !is_comparison(*op),
        _ => true,
    })
}

/// Roughly how many operations a copy of it adds.
pub(super) fn weight(expr: &Expr) -> u64 {
    let mut count = 0;
    any(expr, &mut |_| {
        count += 1;
        false
    });
    count
}

pub(super) fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    matches!(op, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
}
