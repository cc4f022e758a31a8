//! Zones as difference bound matrices, with vector kernels.
