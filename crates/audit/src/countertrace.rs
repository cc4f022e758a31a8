//! Evaluates a countertrace directly on the timed signal of a path.
//!
//! Part by part, it works out all the moments at which the parts so far can end.

use tockwise_ir::{Expr, Part, Relation, Time};

use crate::path::Path;
use crate::time::add;
use crate::{Flaw, Limit};

/// A time, or what lies just before (-1) or just after (1) it. That makes an open end a closed one.
type Moment = (Time, i8);

/// The moments from the first to the second.
type Window = [Moment; 2];

impl Path<'_> {
    /// Whether some initial stretch of the path, up to its final delay, can be chopped into `parts`.
    pub fn matches(&self, parts: &[Part]) -> Result<bool, Flaw> {
        let mut ends = vec![[(Time::ZERO, 0); 2]];
        for part in parts {
            let mut later = Vec::new();
            for [from, to] in self.windows(part.state.as_ref())? {
                let first = ends.partition_point(|&[_, last]| last < from);
                for starts in ends[first..].iter().take_while(|&&[start, _]| start <= to) {
                    later.extend(ends_of(part, [starts[0].max(from), starts[1].min(to)], to)?);
                }
            }
            ends = united(later);
        }
        Ok(!ends.is_empty())
    }

    /// The longest stretches in which `state` is true whenever time passes. Without one, all time.
    fn windows(&self, state: Option<&Expr>) -> Result<Vec<Window>, Flaw> {
        let (mut windows, mut now) = (Vec::new(), Time::ZERO);
        self.each_visible_state(|moves, here| {
            let delay = self.steps.get(moves).map_or(self.trace.final_delay, |step| step.delay);
            let before = now;
            now = add(now, delay)?;
            let counts = match state {
                None => true,
                Some(state) => {
                    before < now && self.interpreter.value(here, state)?.is_ok_and(|it| it != 0)
                }
            };
            windows.extend(counts.then_some([(before, 0), (now, 0)]));
            Ok(())
        })?;
        Ok(united(windows))
    }
}

/// When `part` can end, no later than `limit`, if it begins within `starts`.
fn ends_of(part: &Part, starts: Window, limit: Moment) -> Result<Option<Window>, Limit> {
    let (mut shortest, mut longest) = ((Time::ZERO, i8::from(part.state.is_some())), limit);
    if let Some((relation, bound)) = part.length {
        let bound = Time::from_integer(bound.into());
        if !matches!(relation, Relation::Less | Relation::LessOrEqual) {
            shortest = shortest.max((bound, i8::from(relation == Relation::Greater)));
        }
        if !matches!(relation, Relation::Greater | Relation::GreaterOrEqual) {
            longest = (bound, -i8::from(relation == Relation::Less));
        }
    }
    let plus = |a: Moment, b: Moment| Ok::<_, Limit>((add(a.0, b.0)?, (a.1 + b.1).signum()));
    let ends = [plus(starts[0], shortest)?, plus(starts[1], longest)?.min(limit)];
    Ok((shortest <= longest && ends[0] <= ends[1]).then_some(ends))
}

/// The same moments, in rising windows that do not overlap.
fn united(mut windows: Vec<Window>) -> Vec<Window> {
    windows.sort_unstable();
    windows.dedup_by(|next, kept| {
        let overlaps = next[0] <= kept[1];
        if overlaps {
            kept[1] = kept[1].max(next[1]);
        }
        overlaps
    });
    windows
}
