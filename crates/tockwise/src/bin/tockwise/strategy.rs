//! The options of `check` that choose how to search.

use clap::{Args, ValueEnum};
use tockwise::{Representation, Settings};

use crate::options::size;

#[derive(Debug, Args)]
#[command(next_help_heading = "Search strategy")]
pub struct Strategy {
    /// How to answer [default: compositional for a .dc model, else zones]
    #[arg(long)]
    engine: Option<Engine>,
    /// The order in which to explore states
    #[arg(long, default_value = "topological")]
    order: Order,
    /// The seed of `--order random` [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Which trace to find for E<> and A[]
    #[arg(long, value_name = "KIND", default_value = "some")]
    trace_kind: TraceKind,
    /// Which explored states to keep; fewer take less memory and more time
    #[arg(long, value_name = "WHICH", default_value = "all")]
    keep: Keep,
    /// Remember states as bits in a table of this size, such as 64MiB; only a trace is a verdict
    #[arg(long, value_name = "SIZE", value_parser = table_size, conflicts_with = "convex_hull")]
    bit_state: Option<u64>,
    /// Keep one zone around all those of a discrete state; only unreachability is a verdict
    #[arg(long)]
    convex_hull: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Engine {
    /// Explore the whole network
    Zones,
    /// Prove `A[] p`, or a query of a .dc model, from as few processes as it takes
    Compositional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Order {
    /// Round by round along each process
    Topological,
    /// Breadth first
    Bfs,
    /// Depth first
    Dfs,
    /// Depth first, with successors shuffled
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum TraceKind {
    /// The first found
    Some,
    /// One with the fewest moves
    Shortest,
    /// One that takes the least time
    Fastest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Keep {
    /// Every state
    All,
    /// Those in which time can pass, and those of `loops`
    Stable,
    /// Those in which a process begins a cycle again
    Loops,
}

impl Strategy {
    /// Why these options cannot be given together, if they cannot.
    pub fn conflict(&self) -> Option<String> {
        if self.seed.is_some() && self.order != Order::Random {
            return Some("the argument '--seed' cannot be used without '--order random'".into());
        }
        let kind = match self.trace_kind {
            TraceKind::Some => return None,
            TraceKind::Shortest => "shortest",
            TraceKind::Fastest => "fastest",
        };
        let other = match self.order {
            Order::Dfs => "--order dfs",
            Order::Random => "--order random",
            _ if self.bit_state.is_some() => "--bit-state",
            _ if self.convex_hull => "--convex-hull",
            _ => return None,
        };
        Some(format!("the argument '--trace-kind {kind}' cannot be used with '{other}'"))
    }

    pub fn engine(&self) -> Option<tockwise::Engine> {
        self.engine.map(|engine| match engine {
            Engine::Zones => tockwise::Engine::Zones,
            Engine::Compositional => tockwise::Engine::Compositional,
        })
    }

    /// The default settings, with this strategy.
    pub fn settings(&self) -> Settings {
        Settings {
            order: match self.order {
                Order::Topological => tockwise::Order::Topological,
                Order::Bfs => tockwise::Order::BreadthFirst,
                Order::Dfs => tockwise::Order::DepthFirst,
                Order::Random => tockwise::Order::Random(self.seed.unwrap_or(0)),
            },
            trace: match self.trace_kind {
                TraceKind::Some => tockwise::TraceKind::Some,
                TraceKind::Shortest => tockwise::TraceKind::Shortest,
                TraceKind::Fastest => tockwise::TraceKind::Fastest,
            },
            keep: match self.keep {
                Keep::All => tockwise::Keep::All,
                Keep::Stable => tockwise::Keep::Stable,
                Keep::Loops => tockwise::Keep::Loops,
            },
            representation: match self.bit_state {
                Some(bytes) => Representation::BitState(bytes),
                None if self.convex_hull => Representation::ConvexHull,
                None => Representation::Exact,
            },
            ..Settings::default()
        }
    }
}

fn table_size(text: &str) -> Result<u64, &'static str> {
    match size(text)? {
        0 => Err("the table needs at least one byte"),
        bytes => Ok(bytes),
    }
}
