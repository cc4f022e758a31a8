//! Proves a property of a network from a few of its processes.
