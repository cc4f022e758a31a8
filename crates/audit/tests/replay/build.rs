//! Shorthand for networks and traces. Every process has the locations 0, 1 and 2, and starts at 0.

pub use tockwise_audit::*;
pub use tockwise_ir::Relation::*;
pub use tockwise_ir::*;

pub const X: usize = 0;
pub const Y: usize = 1;
pub const BINARY: usize = 0;
pub const BROADCAST: usize = 1;
pub const URGENT: usize = 2;

/// Processes `P0`, …, the clocks `x` and `y`, `v` in `[0, 3]`, and one channel of each kind.
pub fn network(processes: usize) -> Network {
    let span = Span::default();
    let location = |n| Location {
        assertion: None,
        name: format!("l{n}"),
        invariant: vec![],
        rates: vec![],
        urgency: Urgency::Normal,
        span,
    };
    let process = |n| Process {
        must_leave: Vec::new(),
        name: format!("P{n}"),
        locations: (0..3).map(location).collect(),
        initial: vec![Id::new(0)],
        edges: vec![],
        priority: 0,
        span,
    };
    let channel =
        |name: &str, kind, urgent| Channel { name: name.into(), kind, urgent, priority: 0 };
    Network {
        slots: vec![Slot {
            name: "v".into(),
            range: Interval::new(0, 3),
            initial: 0,
            boolean: false,
            storage: Storage::State,
            overflow: Overflow::Fault,
        }],
        clocks: ["x", "y"]
            .map(|name| Clock { fixed: None, name: name.into(), owner: None, span })
            .into(),
        channels: vec![
            channel("c", ChannelKind::Binary, false),
            channel("b", ChannelKind::Broadcast, false),
            channel("u", ChannelKind::Binary, true),
        ],
        events: vec![Event { name: "e".into() }],
        processes: (0..processes).map(process).collect(),
        ..Network::default()
    }
}

pub trait Build {
    /// Adds an edge from 0 to 1.
    fn add(&mut self, process: usize, sync: Sync, guard: Guard, update: Vec<Statement>) -> EdgeRef;
    fn at(&mut self, process: usize, location: usize) -> &mut Location;
    /// Adds an edge of `P0` from 0 to 0.
    fn cycle(&mut self, guard: Guard, update: Vec<Statement>) -> EdgeRef;

    fn plain(&mut self, process: usize, sync: Sync) -> EdgeRef {
        self.add(process, sync, vec![], vec![])
    }

    fn alone(&mut self, guard: Guard, update: Vec<Statement>) -> EdgeRef {
        self.add(0, Sync::Internal, guard, update)
    }
}

impl Build for Network {
    fn add(&mut self, process: usize, sync: Sync, guard: Guard, update: Vec<Statement>) -> EdgeRef {
        let edges = &mut self.processes[process].edges;
        edges.push(Edge {
            guard,
            sync,
            update,
            ..Edge::new(Id::new(0), Id::new(1), Span::default())
        });
        EdgeRef { process: Id::new(process), edge: Id::new(edges.len() - 1) }
    }

    fn at(&mut self, process: usize, location: usize) -> &mut Location {
        &mut self.processes[process].locations[location]
    }

    fn cycle(&mut self, guard: Guard, update: Vec<Statement>) -> EdgeRef {
        let at = self.alone(guard, update);
        self.processes[0].edges[at.edge].target = Id::new(0);
        at
    }
}

pub fn place<I: Id>(index: usize) -> Place<I> {
    Place::fixed(I::new(index))
}

pub fn send(channel: usize) -> Sync {
    Sync::Send(place(channel))
}

pub fn receive(channel: usize) -> Sync {
    Sync::Receive(place(channel))
}

pub fn interaction(parts: &[(usize, Attendance)]) -> Interaction {
    let participant = |&(process, attendance)| Participant {
        process: Id::new(process),
        event: Id::new(0),
        attendance,
    };
    Interaction { participants: parts.iter().map(participant).collect(), span: Span::default() }
}

pub fn v() -> Expr {
    Expr::Load(place(0))
}

/// `1 / v`, which is invalid at first.
pub fn invalid() -> Expr {
    Expr::binary(BinaryOp::Divide, Expr::Const(1), v(), Span::default())
}

fn conjunct(text: String, test: Test) -> Conjunct {
    Conjunct { when: None, test, text, span: Span::default() }
}

pub fn data(expr: Expr) -> Conjunct {
    conjunct("data".into(), Test::Data(expr))
}

pub fn difference(clock: usize, minus: Option<usize>, relation: Relation, bound: i32) -> Conjunct {
    let constraint = ClockConstraint {
        clock: place(clock),
        minus: minus.map(place),
        relation,
        bound: Expr::Const(bound),
    };
    conjunct(format!("{relation:?} {bound}"), Test::Clock(constraint))
}

pub fn clock(clock: usize, relation: Relation, bound: i32) -> Conjunct {
    difference(clock, None, relation, bound)
}

pub fn store(slot: usize, op: Option<BinaryOp>, value: Expr) -> Statement {
    let assignment =
        Assignment { target: place(slot), op, value, yields: Yield::New, span: Span::default() };
    Statement::Eval(Expr::Assign(Box::new(assignment)))
}

pub fn set_v(value: i32) -> Statement {
    store(0, None, Expr::Const(value))
}

pub fn set_clock(clock: usize, from: Option<usize>, value: i32) -> Statement {
    Statement::SetClock(Box::new(SetClock {
        clock: place(clock),
        from: from.map(place),
        value: Expr::Const(value),
        span: Span::default(),
    }))
}

pub fn rate(clock: usize, value: i32) -> Rate {
    Rate { clock: place(clock), value: Expr::Const(value), span: Span::default() }
}

pub fn time(text: &str) -> Time {
    text.parse().unwrap()
}

/// A witness of these delays and moves.
pub fn trace(network: &Network, steps: &[(&str, &[EdgeRef])]) -> Trace {
    let step =
        |&(delay, edges): &(&str, &[EdgeRef])| Step { delay: time(delay), edges: edges.to_vec() };
    Trace {
        initial: vec![Id::new(0); network.processes.len()],
        steps: steps.iter().map(step).collect(),
        final_delay: Time::ZERO,
        ending: Ending::Witness,
    }
}

pub const ANYTHING: Query = Query::Reachable(Predicate::TRUE);

pub fn outcome(network: &Network, query: &Query, trace: &Trace) -> Result<RunEnd, Flaw> {
    among(Runs::default(), network, query, trace)
}

pub const FAIR: Runs = Runs { fair: true, non_zeno: false };
pub const NON_ZENO: Runs = Runs { fair: false, non_zeno: true };

pub fn among(runs: Runs, network: &Network, query: &Query, trace: &Trace) -> Result<RunEnd, Flaw> {
    replay(network, query, runs, trace).map(|run| run.end).map_err(|rejection| rejection.flaw)
}

/// What is wrong with one delay and move from the start.
pub fn flaw(network: &Network, delay: &str, edges: &[EdgeRef]) -> Option<Flaw> {
    outcome(network, &ANYTHING, &trace(network, &[(delay, edges)])).err()
}

pub fn ending(network: &Network, ending: Ending) -> Trace {
    Trace { ending, ..trace(network, &[]) }
}

pub fn initial(network: &Network) -> State {
    Interpreter::new(network).initial_states().unwrap().remove(0).unwrap()
}

/// An `ltl` query whose automaton accepts nothing, which a replay must not go by.
pub fn ltl(formula: Ltl) -> Query {
    let automaton = Buchi { atoms: vec![], states: vec![vec![]], sets: 0 };
    Query::Ltl(formula, automaton)
}

/// Moves of one edge each, of which those from `start` on repeat.
pub fn lasso(network: &Network, start: usize, steps: &[(&str, EdgeRef)]) -> Trace {
    let steps: Vec<_> =
        steps.iter().map(|(delay, edge)| (*delay, std::slice::from_ref(edge))).collect();
    Trace { ending: Ending::Loop(start), ..trace(network, &steps) }
}

/// Any maximal path settles this.
pub const ANY_PATH: Query = Query::PotentiallyAlways(Predicate::TRUE);

/// The predicate that compares `x` with `bound`.
pub fn x(relation: Relation, bound: i32) -> Predicate {
    Predicate::Clock(ClockConstraint {
        clock: place(X),
        minus: None,
        relation,
        bound: Expr::Const(bound),
    })
}

pub fn v_is(value: i32) -> Expr {
    Expr::binary(BinaryOp::Equal, v(), Expr::Const(value), Span::default())
}

pub fn reset(clock: usize) -> Statement {
    set_clock(clock, None, 0)
}

/// The predicate `v == value`.
pub fn at_v(value: i32) -> Predicate {
    Predicate::Data(v_is(value))
}

pub fn edge_mut(network: &mut Network, at: EdgeRef) -> &mut Edge {
    &mut network.processes[at.process].edges[at.edge]
}

/// Adds an edge of `P0` that gives `v` a value.
pub fn hop(network: &mut Network, from: usize, to: usize, value: i32) -> EdgeRef {
    let at = network.alone(vec![], vec![set_v(value)]);
    let edge = edge_mut(network, at);
    (edge.source, edge.target) = (Id::new(from), Id::new(to));
    at
}
