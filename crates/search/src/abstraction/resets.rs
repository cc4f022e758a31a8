//! Which clocks an update certainly sets.

use tockwise_ir::{Expr, Id, Network, Statement};
use tockwise_semantics::{Ranges, clock_number};

/// Finds the clocks that an update sets on every path.
pub(super) struct ResetAnalysis<'a> {
    ranges: &'a Ranges<'a>,
    by_function: Vec<Vec<u32>>,
}

impl<'a> ResetAnalysis<'a> {
    pub(super) fn new(network: &Network, ranges: &'a Ranges<'a>) -> Self {
        let mut analysis = Self { ranges, by_function: Vec::new() };
        for function in &network.functions {
            analysis.by_function.push(analysis.certain(&function.body));
        }
        analysis
    }

    pub(super) fn certain(&self, statements: &[Statement]) -> Vec<u32> {
        let mut set = Vec::new();
        for statement in statements {
            match statement {
                Statement::SetClock(write) => {
                    if let [clock] = self.ranges.clocks(&write.clock)[..] {
                        set.push(clock_number(clock));
                    }
                }
                Statement::Eval(Expr::Call(call)) => {
                    set.extend(&self.by_function[call.function.index()])
                }
                Statement::If(_, then, otherwise) => {
                    let otherwise = self.certain(otherwise);
                    set.extend(
                        self.certain(then).into_iter().filter(|clock| otherwise.contains(clock)),
                    );
                }
                _ => {}
            }
            if may_return(statement) {
                break;
            }
        }
        set.sort_unstable();
        set.dedup();
        set
    }
}

fn may_return(statement: &Statement) -> bool {
    match statement {
        Statement::Return => true,
        Statement::If(_, then, otherwise) => then.iter().chain(otherwise).any(may_return),
        Statement::Loop { body, .. } | Statement::ForEach { body, .. } => {
            body.iter().any(may_return)
        }
        _ => false,
    }
}
