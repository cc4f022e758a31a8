//! `break` and `continue` as flags. UPPAAL reserves the two words, but has no such statements.

use tockwise_ir::{Expr, Network, SlotId, Statement, Storage};

use super::build::{self, only_if, set};
use crate::flatten::build::{all, not};

pub fn remove(network: &mut Network) {
    let (mut processes, mut functions) =
        (std::mem::take(&mut network.processes), std::mem::take(&mut network.functions));
    let updates = processes.iter_mut().flat_map(|it| &mut it.edges).map(|edge| &mut edge.update);
    for block in updates.chain(functions.iter_mut().map(|function| &mut function.body)) {
        rewrite_loops(network, block);
    }
    (network.processes, network.functions) = (processes, functions);
}

fn rewrite_loops(network: &mut Network, block: &mut Vec<Statement>) {
    for mut statement in std::mem::take(block) {
        build::blocks_mut(&mut statement).into_iter().for_each(|it| rewrite_loops(network, it));
        if let Statement::Loop { body, .. } | Statement::ForEach { body, .. } = &mut statement {
            let mut flags = Flags::default();
            flags.replace_jumps(network, body);
            body.splice(0..0, flags.skipping.map(|flag| set(flag, 0)));
            if let Some(done) = flags.done {
                block.push(set(done, 0));
                stop_when(done, &mut statement);
            }
        }
        block.push(statement);
    }
}

fn stop_when(done: SlotId, repeated: &mut Statement) {
    let goes_on = || not(Expr::slot(done));
    let rest = match repeated {
        Statement::Loop { condition, step, .. } => {
            *condition = match condition.clone() {
                Expr::Const(1) => goes_on(),
                condition => Expr::And(vec![goes_on(), condition]),
            };
            step
        }
        Statement::ForEach { body, .. } => body,
        _ => return,
    };
    if !rest.is_empty() {
        *rest = vec![only_if(goes_on(), std::mem::take(rest))];
    }
}

/// Those of one loop.
#[derive(Default)]
struct Flags {
    done: Option<SlotId>,
    skipping: Option<SlotId>,
}

impl Flags {
    /// Tells whether there were any. Inner loops have lost theirs already.
    fn replace_jumps(&mut self, network: &mut Network, block: &mut Vec<Statement>) -> bool {
        for at in 0..block.len() {
            let mut raise = |flag: &mut Option<SlotId>, name| {
                set(
                    *flag
                        .get_or_insert_with(|| build::add_slot(network, name, 1, Storage::Scratch)),
                    1,
                )
            };
            match &mut block[at] {
                jump @ Statement::Break => *jump = raise(&mut self.done, "done"),
                jump @ Statement::Continue => *jump = raise(&mut self.skipping, "skipping"),
                Statement::If(_, then, otherwise) => {
                    if [then, otherwise].map(|it| self.replace_jumps(network, it)) == [false; 2] {
                        continue;
                    }
                }
                _ => continue,
            }
            let flags = [self.done, self.skipping].into_iter().flatten();
            let goes_on = all(flags.map(|flag| not(Expr::slot(flag))));
            let mut rest = block.split_off(at + 1);
            self.replace_jumps(network, &mut rest);
            block.extend((!rest.is_empty()).then(|| only_if(goes_on, rest)));
            return true;
        }
        false
    }
}
