//! Tests, fixtures and benchmarks of Tockwise.

fn main() {}
