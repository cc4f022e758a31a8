//! Takes a loop any number of times at once.
//!
//! While one clock is reset every `p` or sooner, the bound on another grows as `p`, `2p`, `3p` and so on,
//! and for a small enough `p` never passes the `t` that it is tested against. So when a zone has grown
//! since an ancestor, the steps between them are run on that zone with `s` added to the growing bounds,
//! for a fresh parameter `s`. If that always gives at least the zone for `s + δ`, where `δ > 0`, then by
//! induction every valuation of the zone without those bounds is reachable. Nothing is approximated.

use std::rc::Rc;

use super::Search;
use super::graph::{Link, Loop, Node};
use crate::Halt;
use crate::algebra::{Bound, Case, Polyhedron};
use crate::sites::{Site, Step};
use crate::zone::{Side, Zone};

/// The most steps of a loop.
const LONGEST_LOOP: usize = 64;
/// After this many attempts in vain at one discrete state, they become rare.
const PATIENCE: u32 = 8;

/// A zone some of whose bounds grow.
struct Family<'n> {
    site: &'n Site,
    zone: &'n Zone,
    growing: Vec<bool>,
}

impl Family<'_> {
    /// The zone with `raise` added to each bound that grows.
    fn member(&self, case: &mut Case, raise: Bound) -> Result<Option<Zone>, Halt> {
        let (frame, mut sides) = (&self.site.frame, Vec::new());
        for (((left, right), &bound), &grows) in
            frame.pairs().zip(&self.zone.bounds).zip(&self.growing)
        {
            let bound = if grows { case.algebra.terms.plus(bound, raise)? } else { bound };
            sides.extend(bound.is_finite().then_some(Side { left, right, bound }));
        }
        sides.extend(self.site.floors.iter().chain(&self.site.ceilings));
        let mut zone = frame.filled(Bound::NONE);
        Ok(frame.constrain(case, &mut zone, &sides)?.then_some(zone))
    }

    /// Whether `steps` lead from the member for `raise` to all of that for `raise + growth`.
    fn grows(
        &self,
        case: &mut Case,
        steps: &[Rc<Step>],
        raise: Bound,
        growth: Bound,
    ) -> Result<bool, Halt> {
        let (mut site, mut reached) = (self.site, self.member(case, raise)?);
        for step in steps {
            let Some(zone) = reached else { return Ok(false) };
            (reached, site) = (site.take(case, &zone, step)?, &step.target);
        }
        let next = case.algebra.terms.plus(raise, growth)?;
        match (reached, self.member(case, next)?) {
            (Some(reached), Some(next)) if !case.has_lost => {
                site.frame.simulates(case.algebra, case.values, &reached, &next)
            }
            _ => Ok(false),
        }
    }
}

impl Search<'_, '_> {
    /// Files the limit of a loop in the place of `new`, if it can.
    pub(super) fn accelerate(&mut self, new: &Node) -> Result<bool, Halt> {
        let shelf = self.shelf(&new.site);
        let is_due = shelf.disappointments < PATIENCE || shelf.all.len().is_power_of_two();
        if shelf.exacting || shelf.all.is_empty() || !is_due || !self.sites.are_parametric() {
            return Ok(false);
        }
        let Some((ancestor, steps)) = self.last_loop(new) else { return Ok(false) };
        let Some((family, growth)) = self.family(&ancestor, new)? else { return Ok(false) };

        let spare = self.algebra.spare_parameter();
        let values = self.algebra.cut(new.values, spare)?.expect("the spare parameter is free");
        let mut holds = true;
        self.algebra.cases(values, |case| {
            holds = holds && family.grows(case, &steps, spare, growth)?;
            Ok(None::<()>)
        })?;
        if !holds {
            self.shelf(&new.site).disappointments += 1;
            return Ok(false);
        }
        for (values, zone) in
            self.algebra.cases(new.values, |case| family.member(case, Bound::NONE))?
        {
            self.file_limit(new, values, zone, &steps)?;
        }
        Ok(true)
    }

    /// The zone of the nearest ancestor in the same discrete state, and the steps from there.
    fn last_loop(&self, new: &Node) -> Option<(Rc<Zone>, Loop)> {
        let (mut node, mut steps) = (new, Vec::new());
        while steps.len() < LONGEST_LOOP {
            let (parent, step) = node.origin.as_ref()?;
            steps.push(Rc::clone(step));
            node = &self.graph.nodes[*parent];
            if node.site.number == new.site.number {
                return Some((Rc::clone(&node.zone), steps.into_iter().rev().collect()));
            }
        }
        None
    }

    /// The bounds that have grown from `before`, and the least amount by which they have.
    fn family<'n>(
        &mut self,
        before: &Zone,
        new: &'n Node,
    ) -> Result<Option<(Family<'n>, Bound)>, Halt> {
        let Node { site, values, zone, .. } = new;
        if !site.frame.simulates(self.algebra, *values, zone, before)? {
            return Ok(None);
        }
        let (mut growing, mut least) = (Vec::new(), Bound::NONE);
        for (&old, &now) in before.bounds.iter().zip(&zone.bounds) {
            let growth = self.algebra.terms.below(old, now)?.with_strictness(false);
            let grows = old.is_finite()
                && now.is_finite()
                && self.algebra.entails(*values, growth.with_strictness(true))?;
            if grows && !self.algebra.may_be_below(*values, least, growth)? {
                least = growth;
            }
            growing.push(grows);
        }
        Ok(least.is_finite().then_some((Family { site, zone, growing }, least)))
    }

    fn file_limit(
        &mut self,
        new: &Node,
        values: Polyhedron,
        zone: Zone,
        steps: &Loop,
    ) -> Result<(), Halt> {
        let limit = Node { values, zone: Rc::new(zone), ..new.clone() };
        let target = match self.find_cover(&limit)? {
            Some(known) => known,
            None => self.store(limit.clone())?,
        };
        let (source, step) = new.origin.as_ref().expect("a loop has a step");
        let link = self.link_to(target, &limit, Some(step))?;
        if link.real {
            self.add_link(
                *source,
                Link { repeated: Some(Rc::clone(steps)), covering: false, ..link.clone() },
            );
        }
        self.add_link(*source, Link { real: false, ..link });
        Ok(())
    }
}
