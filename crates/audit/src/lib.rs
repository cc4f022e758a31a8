//! Replays traces on a plain interpreter that shares no code with the engine.
