//! Guards: their faults, and their form as Promela's options.

use tockwise_ir::{
    BinaryOp, ChannelId, ClockConstraint, Conjunct, Expr, FaultKind, Guard, Id, Place, Relation,
    Span, Test,
};

use crate::flatten::bounds::Bounds;
use crate::flatten::build::{self, FALSE, TRUE, all, any, apply, conjunct, not};
use crate::flatten::walk;

/// The most options that one move is split into.
pub const OPTIONS: usize = 64;

/// A guard in which nothing is conditional.
#[derive(Clone, Debug)]
pub struct Way {
    pub guard: Guard,
    /// Whether it says where the original faults, rather than where it holds.
    pub faults: bool,
}

pub fn timed(when: Option<Expr>, constraint: ClockConstraint) -> Conjunct {
    Conjunct { when, test: Test::Clock(constraint), ..conjunct(TRUE) }
}

pub fn tests_clocks(guard: &[Conjunct]) -> bool {
    guard.iter().any(|conjunct| matches!(conjunct.test, Test::Clock(_)))
}

/// Whether it is an upper bound on one clock. No other conjunct can be broken by a delay.
pub fn is_ceiling(conjunct: &Conjunct) -> bool {
    matches!(
        conjunct.test,
        Test::Clock(ClockConstraint {
            minus: None,
            relation: Relation::Less | Relation::LessOrEqual,
            ..
        })
    )
}

/// Whether it is written as a `within` of its own location.
pub fn is_within(conjunct: &Conjunct) -> bool {
    is_ceiling(conjunct) && conjunct.when.is_none()
}

pub fn compare(left: Expr, relation: Relation, right: Expr) -> Expr {
    let op = match relation {
        Relation::Less => BinaryOp::Less,
        Relation::LessOrEqual => BinaryOp::LessOrEqual,
        Relation::Equal => BinaryOp::Equal,
        Relation::GreaterOrEqual => BinaryOp::GreaterOrEqual,
        Relation::Greater => BinaryOp::Greater,
    };
    apply(op, left, right)
}

/// All that `guard` says of data.
pub fn data(guard: &[Conjunct]) -> Expr {
    all(guard.iter().filter_map(|conjunct| match (&conjunct.when, &conjunct.test) {
        (None, Test::Data(test)) => Some(test.clone()),
        (Some(when), Test::Data(test)) => Some(any([not(when.clone()), test.clone()])),
        (_, Test::Clock(_)) => None,
    }))
}

/// A conjunct that faults where `test` is true, and otherwise holds.
pub fn faulting(test: Expr) -> Conjunct {
    conjunct(build::conditional(test, build::fault(FaultKind::NoResult, Span::default()), TRUE))
}

/// The test that reading `conjunct` is a fault.
pub fn faults(bounds: &Bounds, conjunct: &Conjunct) -> Expr {
    let own = match &conjunct.test {
        Test::Data(test) => bounds.faults(test),
        Test::Clock(it) => any(walk::clocks(it)
            .map(|clock| bounds.misses(clock))
            .chain([bounds.faults(&it.bound)])),
    };
    match &conjunct.when {
        Some(when) if own == FALSE => bounds.faults(when),
        Some(when) => any([bounds.faults(when), all([when.clone(), own])]),
        None => own,
    }
}

/// One way for each conjunct at which reading `guard` can fault. They may be conditional.
pub fn faulty_prefixes(bounds: &Bounds, guard: &[Conjunct]) -> Vec<Guard> {
    let (mut bounds, mut prefixes) = (bounds.clone(), Vec::new());
    for (position, part) in guard.iter().enumerate() {
        let test = faults(&bounds, part);
        if test != FALSE {
            prefixes.push([&guard[..position], &[conjunct(test)]].concat());
        }
        bounds.assume(&data(std::slice::from_ref(part)), true);
    }
    prefixes
}

pub fn may_fault(bounds: &Bounds, guard: &[Conjunct]) -> bool {
    !faulty_prefixes(bounds, guard).is_empty()
}

/// `guard` as ways that exclude each other, unless there would be more than [`OPTIONS`].
pub fn ways(bounds: &Bounds, guard: &[Conjunct]) -> Option<Vec<Way>> {
    let mut ways = Vec::new();
    split(bounds, bounds.clone(), Vec::new(), guard, &mut ways)?;
    Some(ways)
}

fn split(
    outer: &Bounds,
    mut bounds: Bounds,
    mut guard: Guard,
    rest: &[Conjunct],
    ways: &mut Vec<Way>,
) -> Option<()> {
    for (position, part) in rest.iter().enumerate() {
        match (&part.when, &part.test) {
            (None, Test::Clock(_)) => guard.push(part.clone()),
            (Some(when), Test::Clock(_)) => {
                let unconditional = Conjunct { when: None, ..part.clone() };
                let cases = [
                    vec![conjunct(when.clone()), unconditional],
                    vec![conjunct(not(when.clone()))],
                ];
                return cases.iter().try_for_each(|case| {
                    let rest = [case, &rest[position + 1..]].concat();
                    split(outer, bounds.clone(), guard.clone(), &rest, ways)
                });
            }
            (_, Test::Data(_)) => {
                let mut test = data(std::slice::from_ref(part));
                if !bounds.may_fault(&test) {
                    test = bounds.simplify_test(&test);
                }
                // Promela drops an option with a false conjunct, and with it the faults before.
                if test == FALSE
                    || matches!(&test, Expr::And(parts) if parts.last() == Some(&FALSE))
                {
                    guard.push(conjunct(test));
                    let prefixes = faulty_prefixes(outer, &guard).into_iter();
                    ways.extend(prefixes.map(|guard| Way { guard, faults: true }));
                    return (ways.len() <= OPTIONS).then_some(());
                }
                bounds.assume(&test, true);
                guard.extend((test != TRUE).then(|| conjunct(test)));
            }
        }
    }
    ways.push(Way { guard, faults: false });
    (ways.len() <= OPTIONS).then_some(())
}

/// Guards that together hold just where none of `guards` does, unless that takes too many.
pub fn neither<'g>(
    bounds: &Bounds,
    guards: impl IntoIterator<Item = &'g Guard>,
) -> Option<Vec<Guard>> {
    guards.into_iter().try_fold(vec![Guard::new()], |so_far, guard| {
        let breaches = breaches(guard);
        let each =
            so_far.iter().flat_map(|it| breaches.iter().map(move |more| [&it[..], more].concat()));
        let possible =
            Vec::from_iter(each.filter(|it| ways(bounds, it).is_none_or(|it| !it.is_empty())));
        (possible.len() <= OPTIONS).then_some(possible)
    })
}

/// Each way for `guard`, in which nothing is conditional, to be false.
fn breaches(guard: &Guard) -> Vec<Guard> {
    use Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
    let mut breaches = Vec::new();
    let mut done = 0;
    for run in guard.chunk_by(|a, b| matches!((&a.test, &b.test), (Test::Data(_), Test::Data(_)))) {
        let opposites = match &run[0].test {
            Test::Data(_) => vec![conjunct(not(data(run)))],
            Test::Clock(constraint) => {
                let relations: &[_] = match constraint.relation {
                    Less => &[GreaterOrEqual],
                    LessOrEqual => &[Greater],
                    Equal => &[Less, Greater],
                    GreaterOrEqual => &[Less],
                    Greater => &[LessOrEqual],
                };
                let with =
                    |&relation| timed(None, ClockConstraint { relation, ..constraint.clone() });
                relations.iter().map(with).collect()
            }
        };
        breaches.extend(opposites.into_iter().map(|it| [&guard[..done], &[it]].concat()));
        done += run.len();
    }
    breaches
}

/// The test that two places with valid indices name one channel.
pub fn same_channel(a: &Place<ChannelId>, b: &Place<ChannelId>) -> Expr {
    let shape = |it: &Place<ChannelId>| {
        (build::base(it), Vec::from_iter(it.indices.iter().map(|it| (it.range, it.stride))))
    };
    match (a.as_fixed(), b.as_fixed()) {
        (Some(fixed), _) => names(b, fixed),
        (_, Some(fixed)) => names(a, fixed),
        _ if shape(a) == shape(b) => {
            let pairs = walk::indices(a).zip(walk::indices(b));
            all(pairs.map(|(a, b)| apply(BinaryOp::Equal, a.clone(), b.clone())))
        }
        _ => apply(BinaryOp::Equal, build::address(a), build::address(b)),
    }
}

/// The test that a place with valid indices, the outermost first, names `wanted`.
fn names(place: &Place<ChannelId>, wanted: ChannelId) -> Expr {
    let Some(mut rest) = wanted.index().checked_sub(build::base(place).index()) else {
        return FALSE;
    };
    let mut tests = Vec::new();
    for index in &place.indices {
        let position = (rest / index.stride as usize).min(index.range.count() as usize - 1);
        rest -= position * index.stride as usize;
        tests.push(build::is(&index.value, index.range.low + position as i32));
    }
    if rest == 0 { all(tests) } else { FALSE }
}
