//! Where in a zone each process is part of no unblocked move. Passing there is as fair as moving.

use std::ops::ControlFlow;

use tockwise_zone::{Constraint, Width};

use crate::graph::{Conjunctions, Source};

#[derive(Debug, Default)]
pub(super) struct Idleness {
    /// The processes that can move nowhere in the zone.
    pub(super) throughout: Vec<u32>,
    /// For the others, each convex part in which they cannot.
    pub(super) somewhere: Vec<(u32, Vec<Constraint>)>,
}

impl Idleness {
    pub(super) fn of<W: Width>(source: &Source<W>) -> Self {
        let program = &source.space.program;
        let mut regions = Conjunctions::default();
        let mut by_process = vec![Vec::new(); program.network().processes.len()];
        let mut count = 0;
        source.for_each_unblocked(&mut source.zone.clone(), |next, _, cuts| {
            regions.constraints.extend(cuts);
            let possible =
                next.enabling(program, source.stepper.locations(), &mut regions.constraints);
            regions.close(possible);
            if possible {
                program.able(next).for_each(|process| by_process[process].push(count));
                count += 1;
            }
        });
        let regions: Vec<&[Constraint]> = regions.iter().collect();
        let mut idleness = Self::default();
        for (process, own) in (0..).zip(by_process) {
            if own.is_empty() {
                idleness.throughout.push(process);
                continue;
            }
            let holes: Vec<&[Constraint]> = own.into_iter().map(|region| regions[region]).collect();
            _ = source.zone.outside::<()>(&holes, &mut |_, cuts| {
                idleness.somewhere.push((process, cuts.to_vec()));
                ControlFlow::Continue(())
            });
        }
        idleness
    }
}
