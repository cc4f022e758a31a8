//! Exact linear arithmetic, by Z3. No other crate touches it.
//!
//! Debian 12's Z3 4.8.12 is older than the `z3` crate expects. On it `Real::from_rational` does not
//! link and `FuncDecl::kind` can crash, so neither is used.

mod context;
mod formula;
mod linear;
#[cfg(load_on_demand)]
#[allow(unsafe_code)]
mod on_demand;
mod timeout;

use std::time::Duration;

use tockwise_ir::{Formula, Linear, LinearSolver, Solution, Sort};

/// The Z3 solver. It costs nothing until it is first asked something.
#[derive(Clone, Copy, Debug, Default)]
pub struct Z3;

impl LinearSolver for Z3 {
    fn solve(&self, variables: usize, constraints: &[Linear], timeout: Duration) -> Solution {
        context::fresh(|| linear::solve(variables, constraints, timeout))
    }

    fn satisfy(&self, sorts: &[Sort], formula: &Formula, timeout: Duration) -> Solution {
        context::kept(|solver| formula::satisfy(solver, sorts, formula, timeout))
    }
}
