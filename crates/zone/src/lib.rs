//! Zones as difference bound matrices, with vector kernels.
//!
//! Clocks are numbered from 1; number 0 is the reference clock, which is always 0. A [`Zone`] is
//! canonical and non-empty by construction. Its bounds are 16, 32 or 64 bits wide, and the kernels
//! for the processor at hand are chosen at run time.

mod bound;
mod clock_set;
mod extrapolate;
mod limits;
mod packed;
mod subtract;
mod width;
mod zone;

pub use bound::{Bound, Constraint};
pub use limits::{ClockLimit, Limits};
pub use packed::{Inclusion, PACKED_SLACK, Packed};
pub use width::Width;
pub use zone::Zone;
