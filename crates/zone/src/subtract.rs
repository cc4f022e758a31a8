//! Federations, made on demand: what is left of a zone outside some convex holes.

use std::ops::ControlFlow;

use crate::{Constraint, Width, Zone};

impl<W: Width> Zone<W> {
    /// Visits disjoint zones whose union is the part of this one that lies in no hole.
    ///
    /// A hole is a conjunction. Each zone comes with the constraints that cut it from this one.
    pub fn outside<B>(
        &self,
        holes: &[&[Constraint]],
        visit: &mut impl FnMut(&Self, &[Constraint]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.outside_within(holes, &mut Vec::new(), visit)
    }

    /// The zones that [`outside`](Self::outside) visits.
    pub fn parts_outside(&self, holes: &[&[Constraint]]) -> Vec<Self> {
        let mut parts = Vec::new();
        _ = self.outside::<()>(holes, &mut |part, _| {
            parts.push(part.clone());
            ControlFlow::Continue(())
        });
        parts
    }

    fn outside_within<B>(
        &self,
        holes: &[&[Constraint]],
        cuts: &mut Vec<Constraint>,
        visit: &mut impl FnMut(&Self, &[Constraint]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if holes.iter().any(|hole| hole.iter().all(|&side| self.entails(side))) {
            return ControlFlow::Continue(());
        }
        let depth = cuts.len();
        for (index, hole) in holes.iter().enumerate() {
            match hole.iter().find(|&&side| !self.admits(side)) {
                // This zone may be wider than the real one, so the reason is passed on as a cut.
                Some(side) => cuts.push(side.negated()),
                None => {
                    self.around(hole, &holes[index + 1..], cuts, visit)?;
                    cuts.truncate(depth);
                    return ControlFlow::Continue(());
                }
            }
        }
        visit(self, cuts)?;
        cuts.truncate(depth);
        ControlFlow::Continue(())
    }

    /// Splits off what lies beyond each side of `hole` in turn, and takes `others` out of that.
    fn around<B>(
        &self,
        hole: &[Constraint],
        others: &[&[Constraint]],
        cuts: &mut Vec<Constraint>,
        visit: &mut impl FnMut(&Self, &[Constraint]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (mut inside, mut beyond) = (self.clone(), self.clone());
        for &side in hole {
            beyond.copy_from(&inside);
            if beyond.constrain(side.negated()) {
                cuts.push(side.negated());
                beyond.outside_within(others, cuts, visit)?;
                cuts.pop();
            }
            if !inside.constrain(side) {
                break;
            }
            cuts.push(side);
        }
        ControlFlow::Continue(())
    }
}
