//! How a search is run. Only `runs` can turn one exact verdict into the other.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Instant;

use tockwise_ir::{LinearSolver, Runs};

/// Resources and switches for one call of [`check`](crate::check).
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most threads to use. A small search uses one whatever this says.
    pub threads: NonZeroUsize,
    /// When to stop with `unknown`.
    pub deadline: Option<Instant>,
    /// The most bytes that stored states may take before the search stops with `unknown`.
    pub memory_limit: Option<u64>,
    /// The most states that one exploration may visit before it stops with `unknown`.
    pub budget: Option<u64>,
    /// Whether states that cannot affect a verdict may go unvisited.
    pub reductions: bool,
    /// Which paths count.
    pub runs: Runs,
    /// The order in which states are explored.
    pub order: Order,
    /// Which of the runs to a state is wanted as its trace.
    pub trace: TraceKind,
    /// Which states are kept once they have been explored.
    pub keep: Keep,
    /// How the states seen are remembered.
    pub representation: Representation,
    /// Finds the delays of runs in which clocks stop. Without one, such witnesses give `unknown`.
    pub solver: Option<Arc<dyn LinearSolver>>,
    /// The optimisations in use.
    pub techniques: Techniques,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            deadline: None,
            memory_limit: None,
            budget: None,
            reductions: true,
            runs: Runs::default(),
            order: Order::default(),
            trace: TraceKind::default(),
            keep: Keep::default(),
            representation: Representation::default(),
            solver: None,
            techniques: Techniques::default(),
        }
    }
}

/// The order in which states are explored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Round by round along each process, so that few zones are explored in vain.
    #[default]
    Topological,
    /// By the number of moves from the start.
    BreadthFirst,
    /// The newest state first, on one thread.
    DepthFirst,
    /// Depth first, with successors shuffled from this seed.
    Random(u64),
}

/// Which of the runs to a state is wanted, for `E<>` and `A[]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TraceKind {
    /// The first that is found.
    #[default]
    Some,
    /// One with the fewest moves. The order is then breadth first.
    Shortest,
    /// One that takes the least time, or comes within one time unit where there is no least.
    Fastest,
}

/// Which states are kept once explored. Others are explored again if they are reached again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// Every one.
    #[default]
    All,
    /// Those in which time can pass, and those in which a process begins a cycle again.
    Stable,
    /// Only those in which a process begins a cycle again.
    Loops,
}

/// How the states seen are remembered, for `E<>` and `A[]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Representation {
    /// Exactly.
    #[default]
    Exact,
    /// As bits in a table of this many bytes. States may be missed, so only a witness is a verdict.
    BitState(u64),
    /// As one zone around all those of a discrete state. Only the lack of a witness is a verdict.
    ConvexHull,
}

/// An off switch for each optimisation, so that tests can compare verdicts with and without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Techniques {
    /// Drop a zone that another of the same discrete state includes.
    pub subsumption: bool,
    /// Give each location its own clock bounds, not the greatest of the network.
    pub local_bounds: bool,
    /// Keep lower and upper clock bounds apart.
    pub lower_upper_bounds: bool,
    /// Work out which values variables can take, instead of trusting their declared ranges.
    pub range_analysis: bool,
    /// Use 16 or 32 bits for a bound where that is enough.
    pub narrow_zones: bool,
    /// Without clocks, store just the keys of states, and fold long ones.
    pub flat_store: bool,
    /// Without clocks, remember the moves of each location by the values that they depend on.
    pub move_memo: bool,
}

impl Default for Techniques {
    fn default() -> Self {
        Self {
            subsumption: true,
            local_bounds: true,
            lower_upper_bounds: true,
            range_analysis: true,
            narrow_zones: true,
            flat_store: true,
            move_memo: true,
        }
    }
}
