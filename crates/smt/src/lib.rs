//! Exact linear arithmetic, by Z3. No other crate touches it.
//!
//! Debian 12's Z3 4.8.12 is older than the `z3` crate expects. On it `Real::from_rational` does not
//! link and `FuncDecl::kind` can crash, so neither is used.

mod linear;
#[cfg(load_on_demand)]
#[allow(unsafe_code)]
mod on_demand;
mod timeout;

use std::time::Duration;

use tockwise_ir::{Linear, LinearSolver, Solution};

/// The Z3 solver. It costs nothing until it is first asked something.
#[derive(Clone, Copy, Debug, Default)]
pub struct Z3;

impl LinearSolver for Z3 {
    fn solve(&self, variables: usize, constraints: &[Linear], timeout: Duration) -> Solution {
        #[cfg(load_on_demand)]
        if let Err(reason) = on_demand::load() {
            return Solution::Unknown(format!("Z3 cannot be loaded: {reason}"));
        }
        // In a context of its own, so that neither an interruption nor earlier work affects a call.
        z3::with_z3_config(&z3::Config::new(), || linear::solve(variables, constraints, timeout))
    }
}
