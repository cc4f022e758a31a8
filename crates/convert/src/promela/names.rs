//! What everything is called, and whether it is declared in a proctype.

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{Id, LocationId, ProcessId, SlotId, Storage};

use super::plan::Plan;
use crate::names::{Namer, identifier};

/// The words of Promela, of its preprocessor and of queries.
const KEYWORDS: &str = "active assert atomic bit bool break byte c_code c_decl c_expr c_state \
    c_track chan D_proctype d_step do else empty enabled eval false fi for full get_priority goto \
    hidden if in init inline int len local ltl mtype nempty never nfull notrace np_ od of pc_value \
    pid printf printm priority proctype provided return run select set_priority short show skip \
    timeout trace true typedef unless unsigned xr xs clock when reset within _ _pid _last _nr_pr \
    _priority STDIN defined unix linux __FILE__ __LINE__ \
    and or not imply xor void struct const urgent broadcast deadlock forall exists sum abs";

/// The words of C, and the macros and fields of Spin's verifier. No variable can have such a name.
const C_WORDS: &str = "auto case char continue default double enum extern float long register \
    restrict return signed sizeof static switch union volatile while asm typeof uchar ushort uint \
    ulong errno stdin stdout stderr NULL EOF BASE SYNC ASYNC DELTA MAXQ MAXPROC WS NQS VECTORSZ \
    NCORE VERI SAFETY MA BFS NP LOCAL GLOBAL BAD PUT GET ONE_L NFAIR HASH CHECK DEBUG VERBOSE \
    G_int G_long Air rand sv _a_t _cnt _nr_qs _vsz _p _t";

/// The verifier's globals. A global variable that nothing reads becomes one of them.
const C_GLOBALS: &str = "State Trans Trail now trpt trail depth errors done fairness verbose boq \
    mask ssize time index free exit read write open close wait signal alarm sleep pause link sync \
    stack reached trans vsize";

/// What a label must not begin with unless it is meant to tell Spin something.
const MARKS: [&str; 3] = ["end", "accept", "progress"];

/// A definition that the output may need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Zero,
    Fault,
    Invalid,
    Ranged,
    Turn,
    Call,
    ResetIf,
    Abandon,
}

/// Who follows the calls of a leader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Follower {
    Process(ProcessId),
    Keeper(usize),
}

/// An array of slots or of clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variable {
    Slots(usize),
    Clocks(usize),
}

/// What a draft of the output uses.
#[derive(Default)]
pub struct Usage {
    /// Each with whether anything but its owner or a query uses it.
    pub variables: BTreeMap<Variable, bool>,
    pub helpers: BTreeSet<Helper>,
    pub inlines: BTreeSet<SlotId>,
    /// The processes whose location is read from a variable.
    pub tracked: BTreeSet<ProcessId>,
    /// The processes whose locations need numbers.
    pub numbered: BTreeSet<ProcessId>,
    /// From where to where processes are called.
    pub calls: BTreeSet<(ProcessId, LocationId, LocationId)>,
    /// The processes that are called away from their labels while a move changes their bounds.
    pub lifted: BTreeSet<ProcessId>,
}

#[derive(Default)]
pub struct Names {
    pub processes: Vec<String>,
    pub keepers: Vec<String>,
    /// By keeper: the macro that says where its bound holds.
    pub conditions: Vec<String>,
    /// Those that are declared, each with the proctype that it is declared in.
    pub variables: BTreeMap<Variable, (String, Option<ProcessId>)>,
    /// By array.
    pub channels: BTreeMap<usize, String>,
    pub helpers: BTreeMap<Helper, String>,
    pub inlines: BTreeMap<SlotId, String>,
    pub calls: BTreeMap<Follower, String>,
    /// For each location, and last for being lifted.
    pub numbers: BTreeMap<ProcessId, Vec<String>>,
    pub labels: Vec<Vec<String>>,
    /// All that is global, and then each proctype.
    pub global: Namer,
    pub local: Vec<Namer>,
}

impl Names {
    pub fn new(plan: &Plan, usage: &Usage) -> Self {
        let (automata, processes) = (plan.automata, &plan.automata.network.processes);
        let mut names = Self { global: Namer::new(KEYWORDS), ..Self::default() };
        names.processes = names.global.claim_all(processes.iter().map(|it| &it.name));
        if !automata.is_timed() {
            names.processes.iter().for_each(|name| _ = names.global.reserve(&format!("P{name}")));
        }
        let wishes = variables(plan, usage, &names.processes);
        let globals = wishes.iter().filter(|(_, _, home)| home.is_none());
        let channels = plan.rendezvous.keys().map(|&array| {
            let array = &plan.channels.all[array];
            fit_for_c(plan, qualified(&names.processes, array.owner, &array.stem), &[C_WORDS])
        });
        let all = globals.clone().map(|(_, wish, _)| wish.clone()).chain(channels);
        let mut claimed = names.global.claim_all(Vec::from_iter(all)).into_iter();
        names.variables =
            globals.zip(&mut claimed).map(|(it, name)| (it.0, (name, None))).collect();
        names.channels = plan.rendezvous.keys().copied().zip(claimed).collect();
        names.name_helpers(plan, usage);
        for (id, process) in automata.network.processes() {
            let mut namer = names.global.clone();
            let label = |name: &str| match MARKS.iter().any(|it| identifier(name).starts_with(it)) {
                true if !automata.is_timed() => format!("at_{}", identifier(name)),
                _ => name.to_owned(),
            };
            let labels = process.locations.iter().map(|it| label(&it.name));
            let locals = wishes.iter().filter(|(_, _, home)| *home == Some(id));
            let mut claimed = namer.claim_all(labels.chain(locals.clone().map(|it| it.1.clone())));
            let own = claimed.split_off(process.locations.len());
            names.variables.extend(locals.zip(own).map(|(it, name)| (it.0, (name, Some(id)))));
            claimed.push(namer.claim("lifted"));
            names.labels.push(claimed);
            names.local.push(namer);
        }
        names
    }

    fn name_helpers(&mut self, plan: &Plan, usage: &Usage) {
        for &helper in &usage.helpers {
            let wish = match helper {
                Helper::Zero => "zero",
                Helper::Fault => "FAULT",
                Helper::Invalid => "INVALID",
                Helper::Ranged => "ranged",
                Helper::Turn => "turn",
                Helper::Call => "call",
                Helper::ResetIf => "reset_if",
                Helper::Abandon => "abandon",
            };
            self.helpers.insert(helper, self.global.claim(wish));
        }
        for &slot in &usage.inlines {
            let wish = format!("update_{}", plan.automata.network.slots[slot].name);
            self.inlines.insert(slot, self.global.claim(&wish));
        }
        for (index, keeper) in plan.automata.keepers.iter().enumerate() {
            let name = self.global.claim(&keeper.name);
            self.calls.insert(Follower::Keeper(index), self.global.claim(&format!("to_{name}")));
            self.conditions.push(self.global.claim(&format!("{name}_applies")));
            self.keepers.push(name);
        }
        let called: BTreeSet<_> = usage.calls.iter().map(|it| &it.0).chain(&usage.lifted).collect();
        for &process in called {
            let name = self.global.claim(&format!("to_{}", self.processes[process.index()]));
            self.calls.insert(Follower::Process(process), name);
        }
        for &process in &usage.numbered {
            let locations = plan.automata.network.processes[process].locations.iter();
            let wishes = locations.map(|it| it.name.as_str()).chain(["lifted"]);
            let wishes = wishes.map(|it| format!("{}_{it}", self.processes[process.index()]));
            self.numbers.insert(process, wishes.map(|wish| self.global.claim(&wish)).collect());
        }
    }
}

/// `wish`, unless it is among `taken` and the output is for Spin too.
fn fit_for_c(plan: &Plan, wish: String, taken: &[&str]) -> String {
    let is_taken = taken.iter().flat_map(|it| it.split_whitespace()).any(|word| word == wish);
    if is_taken && !plan.automata.is_timed() { wish + "_" } else { wish }
}

fn qualified(processes: &[String], owner: Option<ProcessId>, stem: &str) -> String {
    owner.map_or_else(|| stem.to_owned(), |owner| format!("{}_{stem}", processes[owner.index()]))
}

/// Each variable that is declared, with the name that it would like and the proctype that it is in.
fn variables(
    plan: &Plan,
    usage: &Usage,
    processes: &[String],
) -> Vec<(Variable, String, Option<ProcessId>)> {
    let automata = plan.automata;
    let mut wishes = Vec::new();
    let mut add = |variable, stem: String, owner: Option<ProcessId>, is_own, is_global: bool| {
        let Some(&is_shared) = usage.variables.get(&variable).or(bool::then_some(is_own, &false))
        else {
            return;
        };
        let home = owner.filter(|_| !is_shared && !is_global);
        let wish = if home.is_some() { stem } else { qualified(processes, owner, &stem) };
        let taken: &[_] = if home.is_some() { &[C_WORDS] } else { &[C_WORDS, C_GLOBALS] };
        wishes.push((!is_own, variable, fit_for_c(plan, wish, taken), home));
    };
    for (index, array) in plan.slots.all.iter().enumerate() {
        let Some(&first) = array.members.first() else { continue };
        let storage = automata.network.slots[first].storage;
        let is_own =
            first.index() < automata.own_slots && matches!(storage, Storage::State | Storage::Meta);
        let is_scratch = storage == Storage::Scratch;
        // To Spin, a hidden variable is a global of C.
        let stem =
            if is_scratch { format!("{}_", identifier(&array.stem)) } else { array.stem.clone() };
        add(Variable::Slots(index), stem, array.owner, is_own, is_scratch);
    }
    for (index, array) in plan.clocks.all.iter().enumerate() {
        let Some(&first) = array.members.first() else { continue };
        // It no longer has the value of the model's clock, so it must not pass for that.
        let is_shifted = array.members.iter().any(|clock| automata.shifted[clock.index()]);
        let stem = format!("{}{}", array.stem, if is_shifted { "_elapsed" } else { "" });
        add(Variable::Clocks(index), stem, array.owner, Some(first) != automata.instant, false);
    }
    wishes.sort_by_key(|&(is_helper, ..)| is_helper);
    wishes.into_iter().map(|(_, variable, wish, home)| (variable, wish, home)).collect()
}
