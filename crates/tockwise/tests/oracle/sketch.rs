//! A model in pieces, which can be written out in either language and made smaller.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Uppaal,
    TChecker,
}

#[derive(Clone)]
pub struct Sketch {
    pub language: Language,
    /// The text before the processes.
    pub head: String,
    pub processes: Vec<Process>,
    /// The text after them.
    pub tail: String,
}

#[derive(Clone)]
pub struct Process {
    pub locations: Vec<Location>,
    pub edges: Vec<Edge>,
}

#[derive(Clone)]
pub struct Location {
    pub invariant: Vec<String>,
    /// `initial`, `urgent` or `committed`. Location 0 is initial without saying so.
    pub flags: Vec<String>,
}

#[derive(Clone)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    pub guard: Vec<String>,
    /// At most one.
    pub sync: Vec<String>,
    pub update: Vec<String>,
}

impl Process {
    fn lists(&mut self) -> impl Iterator<Item = &mut Vec<String>> {
        let locations = self.locations.iter_mut();
        let edges = self.edges.iter_mut();
        (locations.flat_map(|it| [&mut it.invariant, &mut it.flags]))
            .chain(edges.flat_map(|it| [&mut it.guard, &mut it.sync, &mut it.update]))
    }

    fn write_uppaal(&self, f: &mut Formatter, name: &str) -> fmt::Result {
        let locations = || self.locations.iter().enumerate();
        let states =
            locations().map(|(n, it)| format!("l{n}{}", list(" { ", &it.invariant, " && ", " }")));
        writeln!(f, "process {name}() {{")?;
        writeln!(f, "  state {};", states.collect::<Vec<_>>().join(", "))?;
        for (flag, opening) in [("committed", "  commit "), ("urgent", "  urgent ")] {
            let flagged = locations().filter(|(_, it)| it.flags.iter().any(|it| it == flag));
            let names: Vec<_> = flagged.map(|(n, _)| format!("l{n}")).collect();
            f.write_str(&list(opening, &names, ", ", ";\n"))?;
        }
        let edge = |it: &Edge| {
            let guard = list("guard ", &it.guard, " && ", "; ");
            let sync = list("sync ", &it.sync, "", "; ");
            let update = list("assign ", &it.update, ", ", "; ");
            format!("l{} -> l{} {{ {guard}{sync}{update}}}", it.source, it.target)
        };
        let edges: Vec<_> = self.edges.iter().map(edge).collect();
        let edges = list("  trans\n    ", &edges, ",\n    ", ";\n");
        writeln!(f, "  init l0;\n{edges}}}")
    }

    fn write_tchecker(&self, f: &mut Formatter, name: &str) -> fmt::Result {
        let attributes = |mut all: Vec<String>| {
            all.retain(|it| !it.is_empty());
            list("{", &all, " : ", "}")
        };
        writeln!(f, "process:{name}")?;
        for (n, it) in self.locations.iter().enumerate() {
            let mut all: Vec<_> = it.flags.iter().map(|flag| format!("{flag}:")).collect();
            all.extend((n == 0).then(|| "initial:".to_owned()));
            all.push(list("invariant: ", &it.invariant, " && ", ""));
            writeln!(f, "location:{name}:l{n}{}", attributes(all))?;
        }
        for it in &self.edges {
            let event = it.sync.first().map_or("tau", String::as_str);
            let guard = list("provided: ", &it.guard, " && ", "");
            let all = attributes(vec![guard, list("do: ", &it.update, "; ", "")]);
            writeln!(f, "edge:{name}:l{}:l{}:{event}{all}", it.source, it.target)?;
        }
        Ok(())
    }
}

fn list(opening: &str, items: &[String], separator: &str, closing: &str) -> String {
    match items {
        [] => String::new(),
        _ => format!("{opening}{}{closing}", items.join(separator)),
    }
}

impl Sketch {
    /// This without its `n`th piece, counting edges first, if it has that many.
    pub fn without(&self, mut n: usize) -> Option<Self> {
        fn remove<T>(list: &mut Vec<T>, n: &mut usize) -> bool {
            let here = *n < list.len();
            if here {
                list.remove(*n);
            } else {
                *n -= list.len();
            }
            here
        }
        let mut smaller = self.clone();
        let processes = &mut smaller.processes;
        let removed = processes.iter_mut().any(|it| remove(&mut it.edges, &mut n))
            || (processes.iter_mut().flat_map(Process::lists)).any(|it| remove(it, &mut n));
        removed.then_some(smaller)
    }
}

impl Display for Sketch {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.head)?;
        for (n, process) in self.processes.iter().enumerate() {
            match self.language {
                Language::Uppaal => process.write_uppaal(f, &format!("P{n}"))?,
                Language::TChecker => process.write_tchecker(f, &format!("P{n}"))?,
            }
        }
        f.write_str(&self.tail)
    }
}
