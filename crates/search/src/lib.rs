//! Explores the zone graph of a network.
//!
//! `abstraction` decides what zones must remember, and `graph` computes successors, to which
//! `watch` adds a query. `explore` visits all states on several threads, `cycles` looks for
//! accepting ones, and `witness` turns a path into a run. `queries` puts these together.

mod abstraction;
mod allowance;
mod cycles;
mod explore;
mod graph;
mod halt;
mod monitor;
mod order;
mod queries;
mod resources;
mod session;
mod settings;
mod space;
mod watch;
mod witness;

pub use allowance::{Allowance, Meter};
pub use graph::{Cursor, Departure, Leg, Standing, Unfolding};
pub use monitor::{Monitor, Progress};
pub use queries::check;
pub use settings::{Keep, Order, Representation, Settings, Techniques, TraceKind};
pub use witness::delays_along;
