//! Reads Promela, the language of Spin, and its real-time extension RT-Promela.
//!
//! `preprocess` and `syntax` turn text into the trees of [`ast`].

pub mod ast;
#[allow(dead_code)]
mod preprocess;
#[allow(dead_code)]
mod syntax;
