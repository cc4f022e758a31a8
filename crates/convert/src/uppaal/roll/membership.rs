//! The condition on parameters and selects that picks out some of the copies.

use std::collections::HashSet;

use tockwise_ir::BinaryOp;

use super::{Axis, Point, Tables, all_points};
use crate::code::{Code, Level};
use crate::expression::infix;

/// Past this many comparisons, a table reads better.
const MOST_COMPARISONS: usize = 4;

/// One axis compared with another, or with a number.
#[derive(Clone, Copy)]
struct Comparison(usize, BinaryOp, Operand);

#[derive(Clone, Copy)]
enum Operand {
    Axis(usize),
    Number(i32),
}

impl Comparison {
    fn holds(self, point: &Point) -> bool {
        let right = match self.2 {
            Operand::Axis(axis) => point[axis],
            Operand::Number(value) => value,
        };
        self.1.apply(point[self.0], right) == Ok(1)
    }

    fn code(self, axes: &[Axis]) -> Code {
        let right = match self.2 {
            Operand::Axis(axis) => Code::atom(&axes[axis].name),
            Operand::Number(value) => Code::number(value),
        };
        infix(self.1, Code::atom(&axes[self.0].name), right).expect("UPPAAL has every comparison")
    }
}

/// What holds at just these points of the axes. None if they are all that there are.
pub fn condition(axes: &[Axis], members: &[&Point], tables: &mut Tables) -> Option<Code> {
    let known: HashSet<_> = members.iter().copied().collect();
    let others: Vec<_> = all_points(axes).filter(|point| !known.contains(point)).collect();
    if let Some(comparisons) = separate(axes.len(), members, others) {
        return Code::all(comparisons.into_iter().map(|it| it.code(axes)));
    }
    if members.len() * axes.len() <= MOST_COMPARISONS {
        let is_at = |point: &&Point| {
            let equal =
                |(axis, &at)| Comparison(axis, BinaryOp::Equal, Operand::Number(at)).code(axes);
            Code::all(point.iter().enumerate().map(equal))
        };
        return Code::any(members.iter().filter_map(is_at));
    }
    let table = tables.add(axes, &members.iter().map(|&point| (point.clone(), 1)).collect(), 0);
    Some(Code::infix(table, "==", Level::Comparison, Code::number(1)))
}

/// A few comparisons that all `members` meet, and none of the `others`.
fn separate(axes: usize, members: &[&Point], mut others: Vec<Point>) -> Option<Vec<Comparison>> {
    use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let mut chosen = Vec::new();
    while let Some(other) = others.first() {
        let mut candidates = Vec::new();
        for axis in 0..axes {
            let values = || members.iter().map(|point| point[axis]);
            let (low, high) = (values().min()?, values().max()?);
            let numbers =
                [(Equal, low), (NotEqual, other[axis]), (GreaterOrEqual, low), (LessOrEqual, high)];
            candidates.extend(numbers.map(|(op, it)| Comparison(axis, op, Operand::Number(it))));
            for op in [Equal, NotEqual, Less, Greater, LessOrEqual, GreaterOrEqual] {
                candidates.extend((0..axis).map(|it| Comparison(axis, op, Operand::Axis(it))));
            }
        }
        candidates.retain(|it| !it.holds(other) && members.iter().all(|point| it.holds(point)));
        let left = |it: &Comparison| others.iter().filter(|point| it.holds(point)).count();
        let best =
            candidates.into_iter().min_by_key(left).filter(|_| chosen.len() < MOST_COMPARISONS)?;
        others.retain(|point| best.holds(point));
        chosen.push(best);
    }
    Some(chosen)
}
