//! The contexts and solvers in which work is done. Making either takes milliseconds.

use std::cell::{Cell, RefCell};

use tockwise_ir::Solution;
use z3::{Config, Params, Solver};

/// Z3's word for no limit on work.
pub(crate) const ANY_EFFORT: u32 = 0;

thread_local! {
    static KEPT: RefCell<Option<Solver>> = const { RefCell::new(None) };
    /// Whether this thread's own context may have been interrupted, which makes it useless.
    static SPOILT: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` in a context of its own, so that earlier work has no effect on its values.
pub(crate) fn fresh(work: impl FnOnce() -> Solution + Send + Sync) -> Solution {
    once_loaded(|| z3::with_z3_config(&Config::new(), work))
}

/// Runs `work` with the solver that this thread keeps, and then takes back what it asserted.
pub(crate) fn kept(work: impl FnOnce(&Solver) -> Solution + Send + Sync) -> Solution {
    if SPOILT.get() {
        return fresh(|| work(&solver(ANY_EFFORT)));
    }
    once_loaded(|| {
        let solver = KEPT.take().unwrap_or_else(|| solver(ANY_EFFORT));
        solver.push();
        let solution = work(&solver);
        if matches!(solution, Solution::Unknown(_)) {
            SPOILT.set(true);
        } else {
            solver.pop(1);
            KEPT.set(Some(solver));
        }
        solution
    })
}

/// A solver that does at most `effort` of work, in Z3's own units.
pub(crate) fn solver(effort: u32) -> Solver {
    let mut parameters = Params::new();
    parameters.set_u32("rlimit", effort);
    // Otherwise Z3 replaces the program's handler while it works, and swallows the signal.
    parameters.set_bool("ctrl_c", false);
    let solver = Solver::new();
    solver.set_params(&parameters);
    solver
}

fn once_loaded(work: impl FnOnce() -> Solution) -> Solution {
    #[cfg(load_on_demand)]
    if let Err(reason) = crate::on_demand::load() {
        return Solution::Unknown(format!("Z3 cannot be loaded: {reason}"));
    }
    work()
}
