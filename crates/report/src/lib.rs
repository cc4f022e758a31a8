//! Verdicts, traces and diagnostics for terminals and as JSON.
