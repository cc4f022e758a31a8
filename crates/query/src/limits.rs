//! Bounds on what a text may expand to. Going past one is an error that names it.

/// Levels of operators, brackets, statements or types within each other.
///
/// Trees are walked by recursion, so an unoptimised build needs up to 64 MB of stack at this depth.
pub const NESTING: u32 = 2_000;

/// Levels of nesting, added up along a chain of function calls.
pub const CALL_NESTING: u32 = 10_000;

/// Integers, clocks and channels in one type, and in a whole model.
pub const ELEMENTS: u64 = 4_000_000;

/// Operators and operands of a model or query, once templates, selects and quantifiers are expanded.
pub const EXPANSION: u64 = 30_000_000;

/// Steps in working out one constant.
pub const CONSTANT_STEPS: u64 = 50_000_000;

/// States of the automaton of an `ltl` formula, before it is shrunk.
pub const LTL_STATES: usize = 4_096;

/// Steps in translating one `ltl` formula, which bound its time and its memory.
pub const LTL_STEPS: usize = 300_000_000;

/// Parts of one Duration Calculus formula.
pub const COUNTERTRACE_PARTS: usize = 64;
