//! The timed words of a model, read off its region graph one unit of time at a time.
//!
//! One more clock is never reset. A unit of time has passed whenever it is whole again.

use std::collections::BTreeSet;

use fastrand::Rng;
use tockwise::ir::{self, Clock, Network, Quantity, Query};
use tockwise::{Definition, Sources};
use tockwise_query::QueryText;

use crate::digraph::Digraph;
use crate::graph::Graph;
use crate::region::Horizon;
use crate::sketch::Language as Syntax;

/// A model with more regions is passed over.
const MOST_REGIONS: usize = 2500;

/// The value of the one observable in each unit of time.
pub type Letters = Vec<i32>;

pub struct Language {
    initial: Vec<usize>,
    nodes: Vec<Node>,
    /// Whether time can diverge from each.
    live: Vec<bool>,
}

struct Node {
    shown: i32,
    moves: Vec<usize>,
    later: Option<usize>,
    is_whole: bool,
}

/// A model, and what is asked of its states.
pub struct Source<'a> {
    pub text: &'a str,
    pub syntax: Syntax,
    pub definitions: &'a [Definition],
    pub horizon: Horizon,
    /// The integer that is observed.
    pub shown: &'a str,
    /// Conditions, each of which a run has to meet again and again.
    pub duties: &'a [String],
}

impl Source<'_> {
    /// The network with its extra clock, and the expressions of `shown` and of the duties.
    fn load(&self) -> (Network, Vec<ir::Expr>) {
        let mut sources = Sources::default();
        let file = sources.add("model", self.text);
        let loaded = match self.syntax {
            Syntax::Uppaal => tockwise_uppaal::load_text(&sources, file, self.definitions),
            Syntax::TChecker => tockwise_tchecker::load(&sources, file, self.definitions),
        };
        let mut model = loaded.unwrap_or_else(|errors| panic!("{}{errors:?}", self.text));
        let texts = [self.shown].into_iter().chain(self.duties.iter().map(String::as_str));
        let file = sources.add("query", format!("sup: {}", Vec::from_iter(texts).join(", ")));
        let Ok(Query::Extremes(measure)) = model.resolve(&QueryText::whole(&sources, file)) else {
            panic!("`{}` is no expression of {}", self.shown, self.text)
        };
        let expressions = measure.quantities.into_iter().map(|(_, quantity)| match quantity {
            Quantity::Data(expression) => expression,
            Quantity::Clock(_) => unreachable!(),
        });
        let now = Clock { name: "now".into(), owner: None, fixed: None, span: <_>::default() };
        model.network.clocks.push(now);
        (model.network, expressions.collect())
    }
}

impl Language {
    /// Nothing if the model is too large, or can make an invalid evaluation.
    pub fn of(source: &Source) -> Option<Self> {
        let (network, expressions) = source.load();
        let graph = Graph::explore(&network, source.horizon, MOST_REGIONS)?;
        if graph.starts_faulty || graph.nodes.iter().any(|node| node.faulty) {
            return None;
        }
        let values: Vec<_> = expressions.iter().map(|it| graph.values(it)).collect();
        let nodes = graph.nodes.iter().zip(&values[0]).map(|(node, shown)| Node {
            shown: shown.unwrap(),
            moves: node.moves.iter().map(|jump| jump.target).collect(),
            later: node.later,
            is_whole: node.clocks.last().unwrap() % graph.scale.unit == 0,
        });
        let nodes: Vec<_> = nodes.collect();
        let mut arcs = Digraph::new(nodes.len());
        for (from, node) in nodes.iter().enumerate() {
            let met = (1..values.len()).filter(|&duty| values[duty][from] != Some(0));
            let met: u64 = met.map(|duty| 1 << duty).sum();
            node.moves.iter().for_each(|&to| arcs.add(from, to, met));
            node.later.iter().for_each(|&to| arcs.add(from, to, met | u64::from(node.is_whole)));
        }
        Some(Self { initial: graph.initial, live: arcs.lasting((1 << values.len()) - 1), nodes })
    }

    /// Where runs can be after one more unit of time in which `letter` is shown.
    fn after(&self, mut waiting: Vec<usize>, letter: i32) -> Vec<usize> {
        let (mut seen, mut ends) = (BTreeSet::new(), Vec::new());
        while let Some(number) = waiting.pop() {
            let node = &self.nodes[number];
            if seen.insert(number) {
                waiting.extend(&node.moves);
                if let Some(later) = node.later.filter(|_| node.shown == letter) {
                    (if self.nodes[later].is_whole { &mut ends } else { &mut waiting }).push(later);
                }
            }
        }
        ends
    }

    fn ends(&self, letters: &[i32]) -> Vec<usize> {
        letters.iter().fold(self.initial.clone(), |nodes, &letter| self.after(nodes, letter))
    }

    pub fn allows(&self, letters: &[i32]) -> bool {
        self.ends(letters).into_iter().any(|node| self.live[node])
    }

    /// Whether some runs show `letters`, but all of them run into a timelock.
    pub fn is_doomed(&self, letters: &[i32]) -> bool {
        !self.ends(letters).is_empty() && !self.allows(letters)
    }

    /// The number of values that it can show.
    pub fn valuations(&self) -> usize {
        let lasting = self.nodes.iter().filter(|node| node.later.is_some_and(|it| self.live[it]));
        BTreeSet::from_iter(lasting.map(|node| node.shown)).len()
    }

    /// A word over `0..count` that some run shows, or nearly so.
    pub fn random_word(&self, rng: &mut Rng, count: i32) -> Letters {
        let (mut letters, mut nodes) = (Vec::new(), self.initial.clone());
        for _ in 0..rng.usize(1..9) {
            let possible = (0..count).filter(|&it| !self.after(nodes.clone(), it).is_empty());
            let possible = rng.choice(possible.collect::<Vec<_>>()).filter(|_| rng.u8(..10) > 0);
            letters.push(possible.unwrap_or_else(|| rng.i32(..count).rem_euclid(count)));
            nodes = self.after(nodes, letters[letters.len() - 1]);
            if nodes.is_empty() {
                break;
            }
        }
        letters
    }
}
