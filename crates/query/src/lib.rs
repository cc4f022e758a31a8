//! The expression and query language.

mod model;
mod spelling;

pub use model::{Definition, Model, QueryText, Scope, read_query_file};
pub use spelling::did_you_mean;
