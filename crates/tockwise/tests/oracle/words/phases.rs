//! Random phase automata, and their product as one timed automaton, written from their definition.
//!
//! They have two Boolean observables, `a` and `b`. A valuation is the number `a + 2*b`.

use fastrand::Rng;

/// Each with a bit for each valuation that meets it.
const ASSERTIONS: [(&str, u8); 8] = [
    ("true", 0b1111),
    ("a", 0b1010),
    ("!a", 0b0101),
    ("b", 0b1100),
    ("!b", 0b0011),
    ("a || b", 0b1110),
    ("a == b", 0b1001),
    ("!a && b", 0b0100),
];

/// Each with what it asks on leaving, and throughout.
const INTERVALS: [(&str, &str, &str); 8] = [
    ("(0, w]", "", ""),
    ("(0, w)", "", ""),
    ("[1, w]", ">= 1", ""),
    ("(1, w)", "> 1", ""),
    ("(0, 1)", "", "< 1"),
    ("(0, 2]", "", "<= 2"),
    ("[1, 1]", ">= 1", "<= 1"),
    ("(1, 2]", "> 1", "<= 2"),
];

struct Phase {
    assertion: (&'static str, u8),
    interval: (&'static str, &'static str, &'static str),
    is_initial: bool,
    targets: Vec<usize>,
}

pub struct Phases([Vec<Phase>; 2]);

/// A phase of each automaton, and a valuation.
type State = ([usize; 2], u8);

impl Phases {
    pub fn random(rng: &mut Rng) -> Self {
        Self([3, 2].map(|size| {
            let phase = |own| Phase {
                assertion: rng.choice(ASSERTIONS).unwrap(),
                interval: rng.choice(INTERVALS).unwrap(),
                is_initial: own == 0 || rng.bool(),
                targets: (0..size).filter(|&other| other != own && rng.u8(..4) > 0).collect(),
            };
            (0..size).map(phase).collect()
        }))
    }

    pub fn as_dc(&self) -> String {
        let mut text = "observable a, b : bool;\n".to_owned();
        for (number, phases) in self.0.iter().enumerate() {
            text += &format!("automaton A{number} {{\n");
            for (own, Phase { assertion, interval, is_initial, targets }) in
                phases.iter().enumerate()
            {
                let initial = if *is_initial { "initial" } else { "" };
                text +=
                    &format!("  phase p{own} {initial} for {} : {};\n", interval.0, assertion.0);
                text.extend(targets.iter().map(|target| format!("  p{own} -> p{target};\n")));
            }
            text += "}\n";
        }
        text
    }

    fn phases(&self, at: [usize; 2]) -> [&Phase; 2] {
        [0, 1].map(|automaton| &self.0[automaton][at[automaton]])
    }

    fn states(&self) -> Vec<State> {
        let all = (0..3).flat_map(|p| (0..2).flat_map(move |q| (0..4).map(move |v| ([p, q], v))));
        all.filter(|&(at, v)| self.phases(at).iter().all(|it| it.assertion.1 >> v & 1 == 1))
            .collect()
    }

    /// Its variable `v` is the valuation, and `at[n]` the phase of automaton `n`.
    pub fn as_xta(&self) -> String {
        let name = |([p, q], v): State| format!("s{p}{q}{v}");
        let (mut locations, mut edges) = (vec!["start".to_owned()], Vec::new());
        for target @ (to, v) in self.states() {
            let bounds =
                self.phases(to).into_iter().zip(0..).filter(|(it, _)| !it.interval.2.is_empty());
            let bounds: String =
                bounds.map(|(it, n)| format!(" && x[{n}] {}", it.interval.2)).collect();
            locations.push(format!("{} {{ true{bounds} }}", name(target)));
            let update = format!("v = {v}, at[0] = {}, at[1] = {}, piece = 0", to[0], to[1]);
            if self.phases(to).iter().all(|phase| phase.is_initial) {
                edges.push(format!("start -> {} {{ assign {update}; }}", name(target)));
            }
            for source in self.states().into_iter().filter(|&source| source != target) {
                let parts = self.moves(source.0, to).map(|(guard, resets)| {
                    let action = format!("guard piece > 0{guard}; assign {update}{resets};");
                    format!("{} -> {} {{ {action} }}", name(source), name(target))
                });
                edges.extend(parts);
            }
        }
        edges.push("start -> start { guard false; }".to_owned());
        format!(
            "clock x[2], piece; int[0,3] v, at[2];\n\
             process P() {{ state {};\ncommit start; init start; trans\n{}; }}\nsystem P;",
            locations.join(", "),
            edges.join(",\n")
        )
    }

    /// The guards and resets with which each automaton stays or takes an edge, if all can.
    fn moves(&self, from: [usize; 2], to: [usize; 2]) -> Option<(String, String)> {
        let (mut guard, mut resets) = (String::new(), String::new());
        for (n, phase) in
            self.phases(from).into_iter().enumerate().filter(|&(n, _)| from[n] != to[n])
        {
            phase.targets.contains(&to[n]).then_some(())?;
            if !phase.interval.1.is_empty() {
                guard += &format!(" && x[{n}] {}", phase.interval.1);
            }
            resets += &format!(", x[{n}] = 0");
        }
        Some((guard, resets))
    }

    /// For each phase that has to be left, that the timed automaton is not in it.
    pub fn duties(&self) -> Vec<String> {
        let all =
            (0..2).flat_map(|n| self.0[n].iter().enumerate().map(move |(own, it)| (n, own, it)));
        let owed = all.filter(|(.., phase)| phase.interval.0.ends_with("w)"));
        owed.map(|(n, own, _)| format!("(!P.start && at[{n}] != {own})")).collect()
    }
}
