//! Networks of timed automata, queries, traces and verdicts.
//!
//! Every frontend lowers to a [`Network`] and every analysis reads only that. Nothing here knows a
//! source language: a language's peculiarity becomes a concept of this crate or is lowered away.
//! [`network`] defines what a network means.

mod answer;
mod buchi;
mod condition;
mod data;
mod diagnostic;
mod expr;
mod fault;
mod formula;
mod id;
mod linear;
pub mod network;
mod operator;
pub mod phases;
mod query;
mod run;
mod source;
mod statement;
mod trace;

pub use answer::{Answer, Extreme, Statistics, Verdict};
pub use buchi::{Buchi, BuchiEdge};
pub use condition::{ClockConstraint, Conjunct, Guard, Predicate, Relation, Test};
pub use data::{Field, Interval, Overflow, Slot, Storage, Type, Variable};
pub use diagnostic::{Diagnostic, Severity};
pub use expr::{Argument, Assignment, Base, Call, Expr, Fold, Index, Place, Quantified, Yield};
pub use fault::{Fault, FaultKind};
pub use formula::{Affine, Formula, FreeVariable, Region, Sort};
pub use id::{
    ChannelId, ClockId, EdgeId, EventId, FileId, FunctionId, Id, LocationId, ProcessId, SlotId,
};
pub use linear::{Linear, LinearSolver, Solution};
pub use network::{
    Attendance, Channel, ChannelKind, Clock, Conventions, Edge, EdgeRef, Event, Interaction,
    Location, Network, Participant, Precedence, Process, Rate, Sync, Urgency,
};
pub use operator::{BinaryOp, UnaryOp};
pub use phases::{Behaviour, Claim, Core, Findings, PhaseQuery, Regions, Stretch};
pub use query::{Direction, Ltl, Measure, Part, Quantity, Query, Runs};
pub use run::{Blocked, Change, Obstacle, Run, RunEnd, RunStep, State};
pub use source::{Position, SourceFile, Sources, Span};
pub use statement::{Function, Notation, Parameter, Piece, SetClock, Statement};
pub use trace::{Ending, Step, Time, Trace};
