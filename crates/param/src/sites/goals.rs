//! A predicate in one discrete state, as alternatives that test only clocks.

use tockwise_ir::Fault;
use tockwise_semantics::{Condition, Reading, Stepper};
use tockwise_zone::Constraint;

use crate::Halt;

const MOST_ALTERNATIVES: usize = 4096;

type Alternatives = Vec<Vec<Constraint>>;

/// Cuts up `open` into where `condition` is false and where it is true. Where evaluating it is invalid
/// goes to `invalid`.
pub(super) fn partition(
    stepper: &mut Stepper,
    condition: &Condition,
    mut open: Alternatives,
    invalid: &mut Vec<(Vec<Constraint>, Fault)>,
) -> Result<[Alternatives; 2], Halt> {
    let mut by_truth = [Vec::new(), Vec::new()];
    match condition {
        _ if open.is_empty() => {}
        Condition::Deadlock => unreachable!("such a predicate is refused"),
        Condition::Atom(code) => match stepper.read(*code)? {
            Reading::Invalid(fault) => invalid.extend(open.into_iter().map(|it| (it, fault))),
            Reading::Value(0, _) => by_truth[0] = open,
            Reading::Value(_, sides) => {
                for before in open {
                    let broken = |side: &Constraint| [&before[..], &[side.negated()]].concat();
                    by_truth[0].extend(sides.iter().map(broken));
                    by_truth[1].push([&before[..], sides].concat());
                }
            }
        },
        Condition::Not(inner) => {
            by_truth = partition(stepper, inner, open, invalid)?;
            by_truth.reverse();
        }
        Condition::Chain(decisive, parts) => {
            let [settled, undecided] = [*decisive, !decisive].map(usize::from);
            for part in parts {
                let mut cut = partition(stepper, part, open, invalid)?;
                by_truth[settled].append(&mut cut[settled]);
                open = std::mem::take(&mut cut[undecided]);
            }
            by_truth[undecided] = open;
        }
    }
    let count = by_truth[0].len() + by_truth[1].len();
    if count > MOST_ALTERNATIVES { Err(Halt::TooManyParts) } else { Ok(by_truth) }
}
