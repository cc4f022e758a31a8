//! A verifier for real-time models.
