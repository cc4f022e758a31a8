//! One way to run the engine.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use tockwise::{
    Keep, Model, Monitor, Order, Outcome, Query, Representation, Settings, Techniques, TraceKind,
};

use crate::terms::Terms;

/// A search that takes longer will never end.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Trial {
    pub settings: Settings,
    /// Whether the queries share one call, and so an exploration.
    together: bool,
}

impl Trial {
    pub fn plain() -> Self {
        Self { settings: Settings::default(), together: false }
    }

    pub fn random(terms: &mut Terms) -> Self {
        let shuffled = Order::Random(terms.rng.u64(..));
        let orders = [Order::Topological, Order::BreadthFirst, Order::DepthFirst, shuffled];
        let settings = Settings {
            threads: NonZeroUsize::new(terms.rng.usize(1..=3)).unwrap(),
            reductions: !terms.one_in(3),
            order: terms.pick(&orders),
            trace: terms.pick(&[TraceKind::Some, TraceKind::Shortest, TraceKind::Fastest]),
            keep: terms.pick(&[Keep::All, Keep::All, Keep::Stable, Keep::Loops]),
            representation: match terms.rng.u32(..10) {
                0 => Representation::BitState(terms.pick(&[8, 4096])),
                1 => Representation::ConvexHull,
                _ => Representation::Exact,
            },
            techniques: Techniques {
                subsumption: !terms.one_in(4),
                local_bounds: !terms.one_in(4),
                lower_upper_bounds: !terms.one_in(4),
                range_analysis: !terms.one_in(4),
                narrow_zones: !terms.one_in(4),
                flat_store: !terms.one_in(4),
                move_memo: !terms.one_in(4),
            },
            ..Settings::default()
        };
        Self { settings, together: !terms.one_in(3) }
    }

    /// The outcome of each query, or what went wrong instead.
    pub fn outcomes(&self, model: &Model, queries: &[Query]) -> Vec<Result<Outcome, &'static str>> {
        let check = |queries: &[Query]| {
            let deadline = Instant::now() + PATIENCE;
            let settings = Settings { deadline: Some(deadline), ..self.settings.clone() };
            let check = || model.check(queries, &settings, &Monitor::default());
            match catch_unwind(AssertUnwindSafe(check)) {
                Err(_) => vec![Err("the engine panics"); queries.len()],
                Ok(_) if Instant::now() >= deadline => {
                    vec![Err("the search does not end"); queries.len()]
                }
                Ok(outcomes) => outcomes.unwrap().into_iter().map(Ok).collect(),
            }
        };
        match self.together {
            true => check(queries),
            false => queries.chunks(1).flat_map(check).collect(),
        }
    }
}
