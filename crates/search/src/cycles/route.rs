//! A short way into an accepting component, and a short cycle in it that earns all that is needed.

use std::collections::VecDeque;

use foldhash::HashMap;
use tockwise_zone::Width;

use super::CycleSearch;
use super::known::{Arc, Credit};
use crate::halt::Halt;

/// A way to a state: the positions of its steps, and what they earn.
#[derive(Default)]
struct Route {
    positions: Vec<u32>,
    credit: Credit,
    end: u32,
}

impl<W: Width> CycleSearch<'_, W> {
    /// The positions of the steps of a stem from where the search started, and of a loop.
    pub(crate) fn lasso(&mut self) -> Result<(Vec<u32>, Vec<u32>), Halt> {
        let stem = self.shortest(self.entrances.clone(), false, |search, arc| {
            search.place(arc.target) == Some(true)
        })?;
        let mut cycle = Route { end: stem.end, ..Route::default() };
        while !cycle.credit.covers(&self.needed) || cycle.end != stem.end {
            let (first, complete) =
                (self.steps_from(cycle.end)?, cycle.credit.covers(&self.needed));
            let next = self.shortest(first, true, |search, arc| match complete {
                true => arc.target == stem.end,
                false => cycle.credit.gains(&arc.credit, &search.needed),
            })?;
            cycle.positions.extend(next.positions);
            cycle.credit.add(&next.credit);
            cycle.end = next.end;
        }
        Ok((stem.positions, cycle.positions))
    }

    fn steps_from(&mut self, node: u32) -> Result<Vec<Arc>, Halt> {
        let mut arcs = Vec::new();
        self.known.load(node)?;
        self.known.steps(false, |_| false, &mut arcs)?;
        Ok(arcs)
    }

    /// Breadth first from the steps `first` to one that is `wanted`, through open states: those
    /// of the accepting component only, if `inside`.
    fn shortest(
        &mut self,
        first: Vec<Arc>,
        inside: bool,
        wanted: impl Fn(&Self, &Arc) -> bool,
    ) -> Result<Route, Halt> {
        let mut reached_by: HashMap<u32, (Option<u32>, u32, Credit)> = HashMap::default();
        let (mut queue, mut from, mut arcs) = (VecDeque::new(), None, first);
        loop {
            for (position, arc) in (0..).zip(arcs) {
                if !self.place(arc.target).is_some_and(|accepting| accepting || !inside) {
                    continue;
                }
                if wanted(self, &arc) {
                    let mut route =
                        Route { positions: vec![position], credit: arc.credit, end: arc.target };
                    while let Some((earlier, position, credit)) =
                        from.map(|node| &reached_by[&node])
                    {
                        route.positions.push(*position);
                        route.credit.add(credit);
                        from = *earlier;
                    }
                    route.positions.reverse();
                    return Ok(route);
                }
                reached_by.entry(arc.target).or_insert_with(|| {
                    queue.push_back(arc.target);
                    (from, position, arc.credit)
                });
            }
            let node =
                queue.pop_front().expect("the component is connected, and has all that is needed");
            (from, arcs) = (Some(node), self.steps_from(node)?);
        }
    }
}
