//! How a search is run. No setting turns one exact verdict into the other.

use std::num::NonZeroUsize;
use std::time::Instant;

/// Resources and switches for one call of [`check`](crate::check).
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most threads to use. A small search uses one whatever this says.
    pub threads: NonZeroUsize,
    /// When to stop with `unknown`.
    pub deadline: Option<Instant>,
    /// The most bytes that stored states may take before the search stops with `unknown`.
    pub memory_limit: Option<u64>,
    /// Whether states that cannot affect a verdict may go unvisited.
    pub reductions: bool,
    /// The optimisations in use.
    pub techniques: Techniques,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            deadline: None,
            memory_limit: None,
            reductions: true,
            techniques: Techniques::default(),
        }
    }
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
}

impl Default for Techniques {
    fn default() -> Self {
        Self {
            subsumption: true,
            local_bounds: true,
            lower_upper_bounds: true,
            range_analysis: true,
            narrow_zones: true,
        }
    }
}
