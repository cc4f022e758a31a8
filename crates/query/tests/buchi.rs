//! The automaton of a formula, against the meaning of that formula on lassos.

use fastrand::Rng;
use tockwise_ir::{Buchi, BuchiEdge, Expr, Id, Ltl, SlotId, Span, UnaryOp};
use tockwise_query::buchi::{TooLarge, refuting};

/// States in which bit `n` is the value of slot `n`. The one at `back` follows the last.
#[derive(Debug)]
struct Lasso {
    states: Vec<u64>,
    back: usize,
}

impl Lasso {
    fn after(&self, position: usize) -> usize {
        match position + 1 {
            end if end == self.states.len() => self.back,
            next => next,
        }
    }

    /// As many positions from this one on as it takes to see all that follow.
    fn onward(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(position), |&at| Some(self.after(at))).take(self.states.len())
    }

    /// The truth of `formula` at each position, by the definition of each operator.
    fn truth(&self, formula: &Ltl) -> Vec<bool> {
        let each = |test: &dyn Fn(usize) -> bool| (0..self.states.len()).map(test).collect();
        match formula {
            Ltl::Atom(atom) => each(&|at| value(atom, self.states[at])),
            Ltl::Not(f) | Ltl::Next(f) | Ltl::Eventually(f) | Ltl::Always(f) => {
                let f = self.truth(f);
                each(&|at| match formula {
                    Ltl::Not(_) => !f[at],
                    Ltl::Next(_) => f[self.after(at)],
                    Ltl::Eventually(_) => self.onward(at).any(|at| f[at]),
                    _ => self.onward(at).all(|at| f[at]),
                })
            }
            Ltl::And(pair)
            | Ltl::Or(pair)
            | Ltl::Equivalent(pair)
            | Ltl::Until(pair)
            | Ltl::WeakUntil(pair)
            | Ltl::Release(pair) => {
                let (f, g) = (self.truth(&pair[0]), self.truth(&pair[1]));
                let settled = |at| self.onward(at).find(|&at| g[at] || !f[at]);
                let released = |at| self.onward(at).find(|&at| f[at] || !g[at]);
                each(&|at| match formula {
                    Ltl::And(_) => f[at] && g[at],
                    Ltl::Or(_) => f[at] || g[at],
                    Ltl::Equivalent(_) => f[at] == g[at],
                    Ltl::Until(_) => settled(at).is_some_and(|at| g[at]),
                    Ltl::WeakUntil(_) => settled(at).is_none_or(|at| g[at]),
                    _ => released(at).is_none_or(|at| g[at]),
                })
            }
        }
    }

    /// Whether a reachable component of the product has an edge of every acceptance set.
    fn is_accepted_by(&self, automaton: &Buchi) -> bool {
        let mut product = petgraph::graph::DiGraph::<(usize, u32), u32>::new();
        let start = product.add_node((0, 0));
        let mut nodes = std::collections::HashMap::from([((0, 0), start)]);
        let mut waiting = vec![start];
        while let Some(source) = waiting.pop() {
            let (at, state) = product[source];
            let atoms = automaton.atoms.iter().enumerate();
            let bits = atoms.map(|(n, atom)| u64::from(value(atom, self.states[at])) << n);
            let valuation = bits.sum();
            let edges = automaton.states[state as usize].iter();
            for edge in edges.filter(|edge| edge.admits(valuation)) {
                let next = (self.after(at), edge.target);
                let target = *nodes.entry(next).or_insert_with(|| {
                    waiting.push(product.add_node(next));
                    waiting[waiting.len() - 1]
                });
                product.add_edge(source, target, edge.marks);
            }
        }
        petgraph::algo::kosaraju_scc(&product).iter().any(|nodes| {
            let inner = product.raw_edges().iter();
            inner
                .filter(|edge| nodes.contains(&edge.source()) && nodes.contains(&edge.target()))
                .map(|edge| edge.weight)
                .reduce(|a, b| a | b)
                == Some((1 << automaton.sets) - 1)
        })
    }
}

fn value(atom: &Expr, state: u64) -> bool {
    match atom {
        Expr::Const(value) => *value != 0,
        Expr::Unary(UnaryOp::Not, inner, _) => !value(inner, state),
        Expr::Load(place) => state >> place.as_fixed().unwrap().index() & 1 == 1,
        _ => unreachable!(),
    }
}

fn atom(number: usize) -> Ltl {
    Ltl::Atom(Expr::slot(SlotId::new(number)))
}

fn not(f: Ltl) -> Ltl {
    Ltl::Not(Box::new(f))
}

fn always(f: Ltl) -> Ltl {
    Ltl::Always(Box::new(f))
}

fn eventually(f: Ltl) -> Ltl {
    Ltl::Eventually(Box::new(f))
}

fn next(f: Ltl) -> Ltl {
    Ltl::Next(Box::new(f))
}

fn implies(f: Ltl, g: Ltl) -> Ltl {
    Ltl::Or(Box::new([not(f), g]))
}

fn for_all(count: usize, f: impl Fn(usize) -> Ltl) -> Ltl {
    let parts = (0..count).map(f);
    parts.reduce(|f, g| Ltl::And(Box::new([f, g]))).unwrap()
}

fn random_formula(rng: &mut Rng, size: usize) -> Ltl {
    if size <= 1 {
        let slot = Expr::slot(SlotId::new(rng.usize(..3)));
        return Ltl::Atom(match rng.u8(..16) {
            0 => Expr::Const(rng.i32(0..3)),
            1..5 => Expr::unary(UnaryOp::Not, slot, Span::default()),
            _ => slot,
        });
    }
    if rng.bool() {
        let often = |f| always(eventually(f));
        let operator = rng.choice([not, next, always, eventually, often]).unwrap();
        return operator(random_formula(rng, size - 1));
    }
    let (and, or) = (Ltl::And, Ltl::Or);
    let temporal = [Ltl::Until, Ltl::WeakUntil, Ltl::Release];
    let boolean = [and, and, or, or, Ltl::Equivalent];
    let operator = rng.choice([&temporal[..], &boolean].concat()).unwrap();
    let left = rng.usize(1..size);
    let pair = [left, size - 1 - left].map(|size| random_formula(rng, size));
    operator(Box::new(pair))
}

#[test]
fn an_automaton_accepts_exactly_the_lassos_that_break_its_formula() {
    let mut outcomes = [0; 2];
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let formula = random_formula(rng, 2 + seed as usize % 12);
        let automaton = refuting(&formula).unwrap();
        for _ in 0..16 {
            let states: Vec<u64> = (0..rng.usize(1..7)).map(|_| rng.u64(..8)).collect();
            let back = rng.usize(..states.len());
            let lasso = Lasso { states, back };
            let holds = lasso.truth(&formula)[0];
            let accepted = lasso.is_accepted_by(&automaton);
            assert_ne!(accepted, holds, "seed {seed}: {formula:?} on {lasso:?}");
            outcomes[usize::from(holds)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10_000), "{outcomes:?}");
}

/// The numbers of states, edges and acceptance sets.
fn size(formula: &Ltl) -> (usize, usize, u32) {
    let Buchi { states, sets, .. } = refuting(formula).unwrap();
    (states.len(), states.iter().map(Vec::len).sum(), sets)
}

fn response(number: usize) -> Ltl {
    always(implies(atom(2 * number), eventually(atom(2 * number + 1))))
}

#[test]
fn common_properties_have_small_automata() {
    assert_eq!(size(&eventually(atom(0))), (1, 1, 0));
    assert_eq!(size(&always(atom(0))), (2, 3, 1));
    assert_eq!(size(&eventually(always(atom(0)))), (1, 2, 1));
    assert_eq!(size(&response(0)), (2, 3, 1));
    assert_eq!(size(&for_all(32, response)), (33, 65, 1));
    let someone_is_served = not(for_all(20, |n| eventually(always(not(atom(n))))));
    assert_eq!(size(&someone_is_served), (2, 3, 1));
}

#[test]
fn fairness_conditions_cost_an_edge_each() {
    let fair = for_all(28, |n| always(eventually(atom(n))));
    assert_eq!(size(&not(fair)), (1, 29, 28));
}

#[test]
fn a_valid_formula_has_no_edges_and_keeps_its_atoms() {
    let valid = implies(always(atom(0)), always(eventually(implies(atom(1), atom(0)))));
    let automaton = refuting(&valid).unwrap();
    assert_eq!(automaton.states, [[] as [BuchiEdge; 0]]);
    assert_eq!(automaton.atoms.len(), 2);
}

#[test]
fn a_formula_past_a_limit_is_refused() {
    let refusal = |formula| refuting(&formula).unwrap_err();
    assert_eq!(refusal(for_all(33, response)), TooLarge::Atoms);
    let fair = for_all(29, |n| always(eventually(atom(n))));
    assert_eq!(refusal(not(fair)), TooLarge::Sets);
    let much_later = (0..13).fold(atom(1), |f, _| next(f));
    let delayed = always(implies(atom(0), much_later));
    assert_eq!(refusal(not(delayed)), TooLarge::States);
    let in_any_order = for_all(30, |n| eventually(atom(n)));
    assert_eq!(refusal(not(in_any_order)), TooLarge::Steps);
}
