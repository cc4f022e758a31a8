//! From a program, its graphs and a roster to a network.
//!
//! Each (proctype, pid) is a process of its own, so `_pid` and much else is constant. Variables and
//! queues are laid out first; then `aliases` finds the channels that each variable can hold; and
//! then each transition becomes an edge for each way in which it can be taken.

mod aliases;
mod banks;
mod claim;
mod code;
mod events;
mod layout;
mod lifecycle;
mod message;
mod priority;
mod process;
mod remote;
mod scope;
mod sites;
mod step;
mod term;

use foldhash::HashMap;
use tockwise_ir::{
    Call, Channel, ChannelId, ChannelKind, Conventions, Diagnostic, Expr, FaultKind, Function,
    FunctionId, Id, Interval, Ltl, Network, Overflow, Parameter, Slot, SlotId, Span, Statement,
    Storage,
};

use self::aliases::Aliases;
use self::banks::Channels;
pub(crate) use self::code::not;
use self::events::Events;
use self::lifecycle::Launch;
use self::sites::Sites;
use crate::flow::Graph;
use crate::program::{Formula, ProctypeId, Program, VariableId};
use crate::roster::Roster;

/// What runs beside the processes when Spin makes a check. Its verifier counts that in `_nr_pr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Observer {
    None,
    /// A claim that Spin would write, and that the network has no need of.
    Implied,
    Claim(ProctypeId),
}

/// One process of the network, at the same index.
#[derive(Clone, Debug)]
struct Instance {
    proctype: ProctypeId,
    /// A never claim has none.
    pid: Option<usize>,
    name: String,
    /// It exists in the initial state.
    initial: bool,
    /// A `run` can start it.
    spawned: bool,
    /// It can die.
    mortal: bool,
    /// Where its priority is kept, unless that never varies.
    priority: Option<SlotId>,
    /// Its priority if that never varies.
    fixed_priority: i32,
}

/// Who evaluates a term, and when.
#[derive(Clone, Copy, Debug, Default)]
struct Context {
    /// The index of the process. A formula, a trace and a global initialiser have none.
    instance: Option<usize>,
    timeout: bool,
    /// The initial state is being worked out, and has this many processes so far.
    starting: Option<usize>,
}

pub(crate) struct Builder<'a> {
    program: &'a Program,
    graphs: &'a [Graph],
    roster: &'a Roster,
    observer: Observer,
    pub network: Network,
    /// What is not supported.
    pub refusals: Vec<Diagnostic>,
    /// By pid, and then the claim.
    instances: Vec<Instance>,
    /// By proctype.
    sites: Vec<Sites>,
    /// The first slot or clock of each variable, by the instance that has it.
    homes: HashMap<(Option<usize>, VariableId), usize>,
    channels: Channels,
    aliases: Aliases,
    /// `_nr_pr`, if it varies.
    running: Option<SlotId>,
    /// `_last`, if it is read.
    last: Option<SlotId>,
    launches: HashMap<usize, Launch>,
    events: Option<Events>,
    /// On which the never claim is told of each state.
    tick: Option<ChannelId>,
    /// By instance and value of `timeout`, with whether it reads that; `None` while being written.
    enabled: HashMap<(usize, bool), Option<(FunctionId, bool)>>,
    context: Context,
    /// Whether a term has read `timeout` since this was cleared.
    saw_timeout: bool,
    /// The variables that terms have used since this was cleared.
    saw_variables: foldhash::HashSet<VariableId>,
}

impl<'a> Builder<'a> {
    /// Builds the network.
    pub fn new(
        program: &'a Program,
        graphs: &'a [Graph],
        roster: &'a Roster,
        observer: Observer,
    ) -> Result<Self, Diagnostic> {
        let claim = if let Observer::Claim(claim) = observer { Some(claim) } else { None };
        let sites =
            |(id, _): (ProctypeId, _)| Sites::new(program, id, &graphs[id.0], claim.is_some());
        let mut builder = Self {
            program,
            graphs,
            roster,
            observer,
            network: Network::default(),
            refusals: Vec::new(),
            instances: lifecycle::instances(program, graphs, roster, claim),
            sites: program.proctypes().map(sites).collect(),
            homes: HashMap::default(),
            channels: Channels::default(),
            aliases: Aliases::default(),
            running: None,
            last: None,
            launches: HashMap::default(),
            events: None,
            tick: None,
            enabled: HashMap::default(),
            context: Context::default(),
            saw_timeout: false,
            saw_variables: Default::default(),
        };
        builder.lay_out()?;
        builder.find_aliases();
        builder.follow_events();
        builder.check_priorities();
        builder.tick = claim.map(|_| builder.add_channel("(claim)".to_owned()));
        for instance in 0..builder.instances.len() {
            let process = builder.as_process(Some(instance), Self::process);
            builder.network.processes.push(process);
        }
        builder.network.conventions = Conventions {
            restless: true,
            divergent_cycles: !builder.network.clocks.is_empty(),
            passive_receivers: true,
        };
        Ok(builder)
    }

    pub fn formula(&mut self, formula: &Formula) -> Ltl {
        match formula {
            Formula::Atom(term) => Ltl::Atom(self.term(term)),
            Formula::Unary(op, operand) => op(Box::new(self.formula(operand))),
            Formula::Binary(op, operands) => {
                op(Box::new(operands.each_ref().map(|it| self.formula(it))))
            }
        }
    }

    fn as_process<T>(&mut self, instance: Option<usize>, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.context.instance, instance);
        let built = build(self);
        self.context.instance = before;
        built
    }

    /// The index of the process whose statements are being built.
    fn current(&self) -> usize {
        self.context.instance.expect("only a process has statements")
    }

    /// The pid of whoever evaluates terms now, unless that is an observer.
    fn pid(&self) -> Option<usize> {
        self.instances[self.context.instance?].pid
    }

    fn graph(&self, instance: usize) -> &'a Graph {
        &self.graphs[self.instances[instance].proctype.0]
    }

    fn sites(&self, instance: usize) -> &Sites {
        &self.sites[self.instances[instance].proctype.0]
    }

    fn refuse(&mut self, span: Span, what: &str) {
        let refusal = Diagnostic::unsupported(span, format!("{what} is not supported"));
        if !self.refusals.contains(&refusal) {
            self.refusals.push(refusal);
        }
    }

    fn message(&mut self, text: &str) -> u32 {
        let messages = &mut self.network.messages;
        let known = messages.iter().position(|known| known == text);
        known.unwrap_or_else(|| {
            messages.push(text.to_owned());
            messages.len() - 1
        }) as u32
    }

    fn fail(&mut self, text: &str, span: Span) -> Statement {
        Statement::Fail(FaultKind::Stated(self.message(text)), span)
    }

    fn add_slot(&mut self, name: String, range: Interval, storage: Storage) -> SlotId {
        let overflow = Overflow::Wrap;
        self.network.add_slot(Slot { name, range, initial: 0, boolean: false, storage, overflow })
    }

    fn scratch(&mut self, name: &str, range: Interval) -> SlotId {
        self.add_slot(format!("({name})"), range, Storage::Scratch)
    }

    /// Consecutive scratch slots for any values.
    fn scratches(&mut self, name: &str, count: usize) -> SlotId {
        let first = SlotId::new(self.network.slots.len());
        for index in 0..count {
            self.scratch(&format!("{name} {index}"), Interval::ALL);
        }
        first
    }

    fn add_channel(&mut self, name: String) -> ChannelId {
        self.network.channels.push(Channel {
            name,
            kind: ChannelKind::Binary,
            urgent: false,
            priority: 0,
        });
        ChannelId::new(self.network.channels.len() - 1)
    }

    fn add_function(
        &mut self,
        name: String,
        parameters: Vec<Parameter>,
        result: Option<SlotId>,
        body: Vec<Statement>,
    ) -> FunctionId {
        self.network.functions.push(Function {
            name,
            parameters,
            result,
            body,
            span: Span::default(),
        });
        FunctionId::new(self.network.functions.len() - 1)
    }

    /// A function that gives `value`, and where it leaves that.
    fn add_valued_function(
        &mut self,
        name: String,
        parameters: Vec<Parameter>,
        value: Expr,
    ) -> (FunctionId, SlotId) {
        let result = self.scratch(&name, Interval::ALL);
        let body = vec![code::set(result, value), Statement::Return];
        (self.add_function(name, parameters, Some(result), body), result)
    }
}

fn call(function: FunctionId, arguments: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let arguments = arguments.into_iter().map(tockwise_ir::Argument::Value).collect();
    Expr::Call(Box::new(Call { function, arguments, span }))
}
