//! The expression language of models and queries, and the queries themselves.
//!
//! [`syntax`] reads text into the trees of [`ast`]. [`lower`] resolves their names in a [`Scope`],
//! checks their types and turns them into the IR in one pass, folding constants as it goes. A
//! frontend whose language has these expressions drives both; any other only fills a [`Scope`].

pub mod ast;
pub mod buchi;
mod evaluate;
mod excerpt;
pub mod limits;
pub mod lower;
mod model;
mod predeclared;
mod query_text;
mod scope;
mod spelling;
pub mod syntax;
pub mod types;

pub use excerpt::Excerpt;
pub use model::{Check, Definition, Frontend, Model};
pub use query_text::{QueryText, read_query_file};
pub use scope::{Builtin, Family, Members, Names, Scope, Symbol};
pub use spelling::did_you_mean;
