//! Reads TChecker models.
