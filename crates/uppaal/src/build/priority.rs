//! `chan priority`

use std::collections::BTreeMap;

use tockwise_ir::Network;
use tockwise_query::ast::Expression;
use tockwise_query::lower::{Lowered, Lowerer, Value};

/// The levels of the channels listed, by their numbers, and that of all else.
#[derive(Default)]
pub struct Priorities {
    listed: BTreeMap<usize, i32>,
    /// The lowest, unless `default` is listed.
    default: i32,
}

impl Priorities {
    pub fn new(lower: &mut Lowerer, levels: &[Vec<Option<Expression>>]) -> Self {
        let mut priorities = Self::default();
        for (level, items) in (0..).zip(levels) {
            for item in items {
                match item {
                    Some(channels) => priorities.rank(lower, channels, level).unwrap_or_default(),
                    None => priorities.default = level,
                }
            }
        }
        priorities
    }

    fn rank(&mut self, lower: &mut Lowerer, channels: &Expression, level: i32) -> Lowered<()> {
        let object = match lower.value(channels)? {
            Value::Object(object) if object.ty.size().channels > 0 => object,
            other => {
                return lower.mismatch("a channel or an array of channels", other, channels.span);
            }
        };
        let count = object.ty.size().channels as usize;
        let first =
            lower.settle(object, channels.span)?.start().unwrap_or_default().channels as usize;
        for channel in first..first + count {
            if self.listed.insert(channel, level).is_some_and(|earlier| earlier != level) {
                let name = &lower.network.channels[..][channel].name;
                return lower
                    .error(channels.span, format!("`{name}` already has another priority"));
            }
        }
        Ok(())
    }

    pub fn apply(&self, network: &mut Network) {
        network.default_priority = self.default;
        for (number, channel) in network.channels.iter_mut().enumerate() {
            channel.priority = self.listed.get(&number).copied().unwrap_or(self.default);
        }
    }
}
