//! The processes that one template can make: `P(0)`, `P(1)` and so on.

use tockwise_ir::{Id, Interval, Network, Process, ProcessId};

/// Consecutive processes, one for each combination of arguments, the last changing fastest.
#[derive(Clone, Debug)]
pub struct Group {
    /// Their common name.
    pub stem: String,
    /// The values of each parameter. A lone process has none.
    pub ranges: Vec<Interval>,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub id: ProcessId,
    pub arguments: Vec<i32>,
}

/// All processes, in order.
pub fn groups(network: &Network) -> Vec<Group> {
    let processes: Vec<_> = network.processes().map(|(id, it)| (id, it, split(&it.name))).collect();
    let mut groups = Vec::new();
    for run in processes.chunk_by(|a, b| a.2.0 == b.2.0) {
        let (_, first, (stem, low)) = &run[0];
        let (_, _, (_, high)) = &run[run.len() - 1];
        let ranges: Vec<_> =
            low.iter().zip(high).map(|(&low, &high)| Interval::new(low, high)).collect();
        let members = run.iter().map(|(id, _, (_, it))| Member { id: *id, arguments: it.clone() });
        let group = Group { stem: (*stem).to_owned(), ranges, members: members.collect() };
        if group.is_complete() && run.iter().all(|(_, process, _)| is_alike(process, first)) {
            groups.push(group);
        } else {
            groups.extend(run.iter().map(|(id, ..)| Group::alone(network, *id)));
        }
    }
    groups
}

impl Group {
    pub fn alone(network: &Network, id: ProcessId) -> Self {
        let members = vec![Member { id, arguments: Vec::new() }];
        Self { stem: network.processes[id].name.clone(), ranges: Vec::new(), members }
    }

    fn is_complete(&self) -> bool {
        let is_within = |member: &Member| {
            member.arguments.len() == self.ranges.len()
                && member.arguments.iter().zip(&self.ranges).all(|(&it, range)| range.contains(it))
        };
        let count =
            self.ranges.iter().fold(1, |count: u64, range| count.saturating_mul(range.count()));
        count == self.members.len() as u64
            && self.members.iter().all(is_within)
            && self.members.is_sorted_by(|a, b| a.arguments < b.arguments)
    }

    pub fn ids(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.id.index())
    }
}

/// `P(1,2)` as `P` and its arguments.
fn split(name: &str) -> (&str, Vec<i32>) {
    let split = || {
        let (stem, arguments) = name.strip_suffix(')')?.split_once('(')?;
        Some((stem, arguments.split(',').map(|it| it.parse().ok()).collect::<Option<_>>()?))
    };
    split().unwrap_or((name, Vec::new()))
}

/// Whether two processes agree in all that cannot depend on a parameter.
fn is_alike(a: &Process, b: &Process) -> bool {
    (a.priority, &a.initial, a.locations.len()) == (b.priority, &b.initial, b.locations.len())
        && a.locations
            .iter()
            .zip(&b.locations)
            .all(|(a, b)| a.name == b.name && a.urgency == b.urgency)
}
