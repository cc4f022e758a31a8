//! The expression and query language of Tockwise.
