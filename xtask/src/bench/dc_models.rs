//! Duration Calculus models of any size.

/// Premises with clocks that mention the track or the gate, and that no proof needs.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// Each switches a signal of its own, some time after the track has changed.
    Lamps,
    /// Each bounds a stay from above.
    Deadlines,
    /// Each bounds a stay from below, by a fraction.
    Minimums,
    /// Each is an automaton with a parametric bound.
    Automata,
    /// The others by turns.
    Mixed,
}

pub const KINDS: [Kind; 5] =
    [Kind::Lamps, Kind::Deadlines, Kind::Minimums, Kind::Automata, Kind::Mixed];

/// Where they stand, relative to the declarations of the crossing.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    First,
    Between,
    Last,
}

pub const ORDERS: [Order; 3] = [Order::First, Order::Between, Order::Last];

/// The text of the crossing, without the automaton `dropped` and with `count` unneeded premises.
pub fn padded(text: &str, dropped: Option<&str>, count: usize, kind: Kind, order: Order) -> String {
    let is_dropped =
        |block: &str| dropped.is_some_and(|it| block.contains(&format!("automaton {it} ")));
    let blocks: Vec<_> = text.split("\n\n").filter(|block| !is_dropped(block)).collect();
    let mut gaps = vec![String::new(); blocks.len() + 1];
    for number in 0..count {
        let gap = match order {
            Order::First => 0,
            Order::Between => number % gaps.len(),
            Order::Last => blocks.len(),
        };
        gaps[gap] += &unneeded(kind, number);
    }
    let blocks = blocks.into_iter().chain([""]);
    gaps.iter().zip(blocks).map(|(gap, block)| format!("{gap}{block}\n")).collect()
}

fn unneeded(kind: Kind, n: usize) -> String {
    let (k, turn) = (n + 1, n / 4 % 2);
    match kind {
        Kind::Lamps => {
            let cause = ["!E", "Cl"][turn];
            format!(
                "observable Lamp{n} : bool;\nformula Extra{n} {{ [{cause}] -{k}-> [Lamp{n}] }}\n"
            )
        }
        Kind::Deadlines => {
            format!("formula Extra{n} {{ []([{}] => len <= {k}) }}\n", ["I", "Cr"][turn])
        }
        Kind::Minimums => {
            let state = ["Cl", "Cr"][turn];
            format!(
                "formula Extra{n} {{ not <>([!{state}]; [{state}] && len < {k}/100; [!{state}]) }}\n"
            )
        }
        Kind::Automata => {
            let state = ["Cr && Cl", "A && I"][turn];
            format!(
                "automaton Extra{n} {{
  phase inside initial for (0, x2 + {k}] : {state};
  phase outside initial : !({state});
  inside -> outside;  outside -> inside;
}}
"
            )
        }
        Kind::Mixed => unneeded(KINDS[n % 4], n),
    }
}

/// A chain of relays, all of which are needed to prove that a signal arrives in time.
pub fn relay(stages: usize) -> String {
    let stage = |n: usize| {
        format!("observable S{n} : bool;\nformula Relay{n} {{ [S{}] -hop-> [S{n}] }}\n\n", n - 1)
    };
    let relays: String = (1..=stages).map(stage).collect();
    format!(
        "// A signal passes {stages} relays, each of which follows its input after `hop` at the latest.

parameter hop, deadline;
assume hop > 0;

observable S0 : bool;

{relays}requirement Delivered {{ [S0] -deadline-> [S{stages}] }}
"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_relay_fixture_is_what_is_generated() {
        assert_eq!(relay(4), include_str!("../../../fixtures/relay/relay-4.dc"));
    }

    #[test]
    fn padding_keeps_all_but_the_premise_dropped() {
        let text = "automaton A {}\n\n// B\nautomaton B {}\n\nautomaton Bb {}\n";
        for order in ORDERS {
            let padded = padded(text, Some("B"), 7, Kind::Deadlines, order);
            let counts = ["formula", "automaton", "// B"].map(|word| padded.matches(word).count());
            assert_eq!(counts, [7, 2, 0]);
        }
    }
}
