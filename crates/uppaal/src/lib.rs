//! Reads UPPAAL models: XML, XTA, TA and query files.
