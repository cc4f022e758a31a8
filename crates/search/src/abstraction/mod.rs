//! What a zone has to remember: the static analyses behind extrapolation.
//!
//! Extrapolation only ever adds valuations, so a search that finds nothing is a proof whatever is
//! decided here. These analyses make sure that what a search does find is real.

mod bounds;
mod diagonals;
mod resets;
mod table;

pub(crate) use bounds::{Bounds, Interest, Precision, greatest_offset};
pub(crate) use diagonals::Diagonals;
pub(crate) use table::LimitTable;
