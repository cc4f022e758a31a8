//! Surveys of small networks: named facts, and comparisons with the zone engine.

mod behaviours;
mod build;
mod random;
mod reach;
mod regions;
