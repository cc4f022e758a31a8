//! Random countertraces and signals, and Duration Calculus by its definition.
//!
//! All lengths and bounds are multiples of a half. If a signal can be chopped into five parts at all,
//! then it can at multiples of a twelfth, so trying each of those is exact.

use fastrand::Rng;

/// The ticks in one unit of time.
const TICKS: usize = 12;

pub const OBSERVABLES: &str = "observable a, b : bool;\n";

/// Each with the valuations that meet it: bit `a + 2*b`.
const STATES: [(&str, u8); 8] = [
    ("a", 0b1010),
    ("!a", 0b0101),
    ("b", 0b1100),
    ("!b", 0b0011),
    ("a && b", 0b1000),
    ("a || b", 0b1110),
    ("a != b", 0b0110),
    ("true", 0b1111),
];

/// The values of the parameters `p` and `q`, in halves.
pub type Halves = [usize; 2];

/// `whole + factors[0]*p + factors[1]*q`
#[derive(Clone, Copy)]
pub struct Bound {
    whole: isize,
    factors: [isize; 2],
}

impl Bound {
    pub fn random(rng: &mut Rng, parameters: usize) -> Self {
        if parameters == 0 || rng.bool() {
            return Self { whole: rng.isize(0..=3), factors: [0; 2] };
        }
        let mut factors = [0; 2];
        factors[rng.usize(..parameters)] = [1, 1, 1, 2][rng.usize(..4)];
        Self { whole: [0, 0, 0, 1, -1][rng.usize(..5)], factors }
    }

    pub fn text(self) -> String {
        match self.factors {
            [0, 0] => self.whole.to_string(),
            [p, 0] => format!("{p}*p + {}", self.whole),
            [_, q] => format!("{q}*q + {}", self.whole),
        }
    }

    fn ticks(self, [p, q]: Halves) -> isize {
        let halves = 2 * self.whole + self.factors[0] * p as isize + self.factors[1] * q as isize;
        halves * TICKS as isize / 2
    }
}

#[derive(Clone, Copy, Default)]
struct Part {
    state: Option<(&'static str, u8)>,
    length: Option<(&'static str, Bound)>,
}

pub fn state(rng: &mut Rng) -> &'static str {
    STATES[rng.usize(..STATES.len())].0
}

pub struct Countertrace {
    somewhere: bool,
    parts: Vec<Part>,
}

impl Countertrace {
    pub fn random(
        rng: &mut Rng,
        parts: std::ops::RangeInclusive<usize>,
        parameters: usize,
    ) -> Self {
        let count = rng.usize(parts);
        let part = |_| Part {
            state: (rng.u8(..6) > 0).then(|| STATES[rng.usize(..STATES.len())]),
            length: rng
                .bool()
                .then(|| (["<", "<=", ">=", ">"][rng.usize(..4)], Bound::random(rng, parameters))),
        };
        Self { parts: (0..count).map(part).collect(), somewhere: rng.u8(..4) > 0 }
    }

    pub fn text(&self) -> String {
        let part = |part: &Part| {
            let state = part.state.map_or("true".to_owned(), |(text, _)| format!("[{text}]"));
            match part.length {
                Some((relation, bound)) => format!("{state} && len {relation} {}", bound.text()),
                None => state,
            }
        };
        let parts = Vec::from_iter(self.parts.iter().map(part)).join("; ");
        format!("not {}({parts})", if self.somewhere { "<>" } else { "" })
    }

    /// Whether no initial interval of `signal` can be chopped into its parts.
    pub fn holds(&self, signal: &Signal, at: Halves) -> bool {
        let bounds = self.parts.iter().filter_map(|part| part.length);
        let slack: usize = bounds.map(|(_, bound)| bound.ticks(at).unsigned_abs()).sum();
        let values = signal.ticks(slack + TICKS);
        let mut ends = vec![self.somewhere; values.len() + 1];
        ends[0] = true;
        for part in &self.parts {
            let mut later = vec![false; ends.len()];
            for start in (0..ends.len()).filter(|&start| ends[start]) {
                let meets = |value: &&u8| part.state.is_none_or(|(_, set)| set >> **value & 1 == 1);
                let longest = values[start..].iter().take_while(meets).count();
                for length in usize::from(part.state.is_some())..=longest {
                    later[start + length] |= part.length.is_none_or(|(relation, bound)| {
                        let order = (length as isize).cmp(&bound.ticks(at));
                        relation.contains(["<", "=", ">"][(order as isize + 1) as usize])
                    });
                }
            }
            ends = later;
        }
        !ends.contains(&true)
    }
}

/// Pieces, each a valuation and a length in halves. The last lasts for ever.
#[derive(Debug)]
pub struct Signal(Vec<(u8, usize)>);

impl Signal {
    pub fn random(rng: &mut Rng) -> Self {
        let count = rng.usize(1..=6);
        Self((0..count).map(|_| (rng.u8(..4), [1, 2, 2, 2, 4, 4, 6][rng.usize(..7)])).collect())
    }

    /// The valuation during each tick, up to `more` ticks into the last piece.
    fn ticks(&self, more: usize) -> Vec<u8> {
        let pieces = self.0.iter().flat_map(|&(value, halves)| vec![value; halves * TICKS / 2]);
        pieces.chain(vec![self.0[self.0.len() - 1].0; more]).collect()
    }

    /// The automaton that admits nothing else.
    pub fn automaton(&self) -> String {
        let mut text = String::new();
        for (n, &(value, halves)) in self.0.iter().enumerate() {
            let (a, b) = (value & 1 == 1, value & 2 == 2);
            let initial = if n == 0 { "initial" } else { "" };
            let (stay, edge) = match n + 1 == self.0.len() {
                true => Default::default(),
                false => (format!("for [{halves}/2, {halves}/2]"), format!("s{n} -> s{};", n + 1)),
            };
            text += &format!("  phase s{n} {initial} {stay} : a == {a} && b == {b}; {edge}\n");
        }
        format!("automaton Signal {{\n{text}}}\n")
    }
}
