//! Compiles a network and lists the moves of a discrete state.
