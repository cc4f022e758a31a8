//! Who mentions what, and so where each thing has to be declared.

use std::collections::BTreeSet;

use tockwise_ir::{Expr, FunctionId, Id, Network, Place, ProcessId, Query, Storage, Sync};

use super::objects::{Extent, ObjectId, Objects, Owners, Role};
use super::shape::Table;
use crate::Refusable;
use crate::uppaal::walk::{Node, Walk};

/// What some code names directly.
#[derive(Clone, Debug, Default)]
pub struct Mentions {
    extents: Vec<Extent>,
    bound: Vec<usize>,
    pub objects: BTreeSet<ObjectId>,
    pub functions: BTreeSet<FunctionId>,
}

/// Where something is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Global,
    Process(ProcessId),
    /// In each function that mentions it.
    Frame,
    Nowhere,
}

pub struct Usage {
    pub of_processes: Vec<Mentions>,
    pub of_functions: Vec<Mentions>,
    pub function_homes: Vec<Home>,
    pub object_homes: Vec<Home>,
}

/// What is known of the users of one object.
#[derive(Clone, Copy, Default)]
struct Users {
    functions: u32,
    edges: bool,
    queries: bool,
    sender: bool,
    receiver: bool,
    /// Somebody outside its process.
    stranger: bool,
    is_bound: bool,
}

impl Mentions {
    fn note(&mut self, node: Node) {
        fn extent<I: Id>(table: Table, place: &Place<I>, len: u32) -> Option<Extent> {
            let stride = place.indices.first().map(|index| index.stride as usize);
            place.extent().map(|it| Extent {
                table,
                places: *it.start()..it.end() + len as usize,
                stride,
            })
        }
        match node {
            Node::Slots(place, len) => self.extents.extend(extent(Table::Slots, place, len)),
            Node::Clock(place) => self.extents.extend(extent(Table::Clocks, place, 1)),
            Node::Channel(place) => self.extents.extend(extent(Table::Channels, place, 1)),
            Node::Bound(slot) => self.bound.push(slot.index()),
            Node::Expr(Expr::Call(call)) => _ = self.functions.insert(call.function),
            _ => {}
        }
    }
}

impl Usage {
    /// A function that nobody calls is declared only if `is_kept` says so.
    pub fn new(
        network: &Network,
        queries: &[&Query],
        objects: &mut Objects,
        owners: &Owners,
        is_kept: impl Fn(usize) -> bool,
    ) -> Refusable<Self> {
        let mut of_processes = vec![Mentions::default(); network.processes.len()];
        let [mut of_senders, mut of_receivers, mut of_queries] = <[Mentions; 3]>::default();
        for (process, mentions) in network.processes.iter().zip(&mut of_processes) {
            let mut walk = Walk(|node| mentions.note(node));
            process.locations.iter().for_each(|location| walk.location(location));
            for edge in &process.edges {
                walk.edge(edge);
                match edge.sync {
                    Sync::Send(_) => Walk(|node| of_senders.note(node)).statements(&edge.update),
                    Sync::Receive(_) => {
                        Walk(|node| of_receivers.note(node)).statements(&edge.update)
                    }
                    _ => {}
                }
            }
        }
        let mut walk = Walk(|node| of_queries.note(node));
        queries.iter().for_each(|query| walk.query(query));
        network.progress.iter().for_each(|measure| walk.expr(measure));

        let (function_homes, mut of_functions) =
            place_functions(network, owners, &of_processes, &of_queries, is_kept);
        let mut all: Vec<_> = of_processes.iter_mut().chain(&mut of_functions).collect();
        all.extend([&mut of_senders, &mut of_receivers, &mut of_queries]);
        for extent in all.iter().flat_map(|mentions| &mentions.extents) {
            objects.join(extent)?;
        }
        let mut users = vec![Users::default(); objects.all.len()];
        for mentions in all {
            let extents = std::mem::take(&mut mentions.extents);
            mentions.objects =
                extents.iter().map(|it| objects.at(it.table, it.places.start)).collect();
            mentions
                .bound
                .iter()
                .for_each(|&at| users[objects.at(Table::Slots, at)].is_bound = true);
        }
        of_senders.objects.iter().for_each(|&id| users[id].sender = true);
        of_receivers.objects.iter().for_each(|&id| users[id].receiver = true);
        of_queries.objects.iter().for_each(|&id| users[id].queries = true);

        let mut this =
            Self { of_processes, of_functions, function_homes, object_homes: Vec::new() };
        this.place_objects(objects, users);
        Ok(this)
    }

    fn place_objects(&mut self, objects: &Objects, mut users: Vec<Users>) {
        let is_stranger =
            |id: ObjectId, home| objects.all[id].owner.map(Home::Process) != Some(home);
        for (index, mentions) in self.of_processes.iter().enumerate() {
            for &id in &mentions.objects {
                users[id].edges = true;
                users[id].stranger |= is_stranger(id, Home::Process(ProcessId::new(index)));
            }
        }
        for (mentions, &home) in self.of_functions.iter().zip(&self.function_homes) {
            for &id in &mentions.objects {
                users[id].functions += 1;
                users[id].stranger |= is_stranger(id, home);
            }
        }
        self.object_homes = vec![Home::Nowhere; objects.all.len()];
        for id in objects.ids() {
            let (object, users) = (&objects.all[id], users[id]);
            let units = users.functions + u32::from(users.edges);
            let is_handed_over = units > 1 || users.sender && users.receiver;
            self.object_homes[id] = match (object.role, object.storage) {
                (Role::Parameter(_) | Role::Result, _) => Home::Frame,
                (_, Storage::Scratch) if users.is_bound || !is_handed_over => Home::Frame,
                (Role::Auxiliary, Storage::Constant)
                    if users.functions == 1 && units == 1 && !users.queries =>
                {
                    Home::Frame
                }
                (Role::Auxiliary, _) if units == 0 && !users.queries => Home::Nowhere,
                _ => object.owner.filter(|_| !users.stranger).map_or(Home::Global, Home::Process),
            };
        }
    }
}

/// The home of each function, and what it mentions if it has one.
fn place_functions(
    network: &Network,
    owners: &Owners,
    of_processes: &[Mentions],
    of_queries: &Mentions,
    is_kept: impl Fn(usize) -> bool,
) -> (Vec<Home>, Vec<Mentions>) {
    let own = |index: usize| {
        owners.split(&network.functions[..][index].name).0.map_or(Home::Global, Home::Process)
    };
    let mut homes = vec![Home::Nowhere; network.functions.len()];
    let call = |homes: &mut [Home], caller, mentions: &Mentions| {
        for callee in mentions.functions.iter().map(|it| it.index()) {
            let stays = own(callee) == caller && homes[callee] != Home::Global;
            homes[callee] = if stays { caller } else { Home::Global };
        }
    };
    for index in (0..homes.len())
        .filter(|&it| is_kept(it) || of_queries.functions.contains(&FunctionId::new(it)))
    {
        homes[index] = own(index);
    }
    for (index, mentions) in of_processes.iter().enumerate() {
        call(&mut homes, Home::Process(ProcessId::new(index)), mentions);
    }
    // A function stands after all that it calls.
    let mut of_functions = vec![Mentions::default(); homes.len()];
    for (index, function) in network.functions.iter().enumerate().rev() {
        let (home, mentions) = (homes[index], &mut of_functions[index]);
        if home != Home::Nowhere {
            Walk(|node| mentions.note(node)).statements(&function.body);
            call(&mut homes, home, mentions);
        }
    }
    (homes, of_functions)
}
