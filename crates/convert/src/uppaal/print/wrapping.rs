//! Arithmetic modulo 2³², as functions in which nothing overflows.

use tockwise_ir::BinaryOp;

use crate::uppaal::plan::Words;

const ADD: &str = "\
int32_t ADD(int32_t a, int32_t b) {
    if (b > 0 && a > INT32_MAX - b) return (a + INT32_MIN) + (b + INT32_MIN);
    if (b < 0 && a < INT32_MIN - b) return (a - INT32_MIN) + (b - INT32_MIN);
    return a + b;
}";

const SUBTRACT: &str = "\
int32_t SUBTRACT(int32_t a, int32_t b) {
    return ADD(ADD(a, b ^ (-1)), 1);
}";

const MULTIPLY: &str = "\
int32_t MULTIPLY(int32_t a, int32_t b) {
    int32_t product = 0;
    while (b != 0) {
        if ((b & 1) != 0) product = ADD(product, a);
        a = ADD(a, a);
        b = (b >> 1) & INT32_MAX;
    }
    return product;
}";

/// The name of each of the three functions that is called.
#[derive(Default)]
pub struct Wrapping {
    add: Option<String>,
    subtract: Option<String>,
    multiply: Option<String>,
}

/// The operator that is a fault where `op` wraps.
pub fn checked(op: BinaryOp) -> Option<BinaryOp> {
    match op {
        BinaryOp::WrappingAdd => Some(BinaryOp::Add),
        BinaryOp::WrappingSubtract => Some(BinaryOp::Subtract),
        BinaryOp::WrappingMultiply => Some(BinaryOp::Multiply),
        _ => None,
    }
}

impl Wrapping {
    pub fn function(&mut self, op: BinaryOp, words: &mut Words) -> String {
        let add = self.add.get_or_insert_with(|| words.fresh("add32"));
        match op {
            BinaryOp::WrappingSubtract => {
                self.subtract.get_or_insert_with(|| words.fresh("subtract32"))
            }
            BinaryOp::WrappingMultiply => {
                self.multiply.get_or_insert_with(|| words.fresh("multiply32"))
            }
            _ => add,
        }
        .clone()
    }

    /// They go before every `typedef`, whose name might be that of a local here.
    pub fn declarations(&self) -> Vec<String> {
        let Some(add) = &self.add else { return Vec::new() };
        let functions = [
            (ADD, "ADD", &self.add),
            (SUBTRACT, "SUBTRACT", &self.subtract),
            (MULTIPLY, "MULTIPLY", &self.multiply),
        ];
        let declare = |(text, own, name): (&str, _, &Option<String>)| {
            Some(text.replace(own, name.as_ref()?).replace("ADD", add))
        };
        functions.into_iter().filter_map(declare).collect()
    }
}
