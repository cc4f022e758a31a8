//! Small random networks.

use crate::sketch::{Edge, Language, Location, Process, Sketch};
use crate::terms::{Family, Terms};

const CHANNELS: &str = "\
chan a, row[2]; broadcast chan all, rows[2]; urgent chan hurry; urgent broadcast chan hurryAll;
";

const FUNCTIONS: &str = "\
int[0,2] limit(int n) { if (n == 0) return 2; return n - 1; }
void turn(int[0,2] &n) { n = (n + 1) % 3; }
void restartIf(clock &c, bool wanted) { if (wanted) c = 0; }
void restartFirst(int n) { int i = 0; while (i < n && i < N) x[i++] = 0; }
";

const CHANNEL_NAMES: [&str; 6] = ["a", "row", "all", "rows", "hurry", "hurryAll"];
const EVENTS: [&str; 2] = ["e", "f"];

pub fn model(terms: &mut Terms) -> Sketch {
    let count = terms.pick(&[1, 2, 2, 2, 3, 3]);
    let labels: Vec<_> = match terms.language {
        Language::Uppaal => (0..terms.pick(&[0, 1, 1, 2, 2]))
            .map(|_| terms.pick(&CHANNEL_NAMES))
            .filter(|name| count > 1 || name.to_lowercase().contains("all"))
            .collect(),
        Language::TChecker => EVENTS.to_vec(),
    };
    let hurried = terms.one_in(2);
    let processes = (0..count).map(|n| {
        terms.favourite = n % terms.clocks;
        let size = terms.rng.usize(2..=5 - count);
        Process {
            locations: (0..size).map(|n| location(terms, n, hurried)).collect(),
            edges: (0..size + terms.rng.usize(..4) - 1)
                .map(|n| edge(terms, n, size, &labels))
                .collect(),
        }
    });
    let processes = processes.collect();
    let (head, tail) = match terms.language {
        Language::Uppaal => uppaal_frame(terms, count, &labels),
        Language::TChecker => tchecker_frame(terms, count),
    };
    Sketch { language: terms.language, head, processes, tail }
}

fn location(terms: &mut Terms, number: usize, hurried: bool) -> Location {
    let mut flags = Vec::new();
    if hurried && terms.one_in(4) {
        flags.push(terms.pick(&["urgent", "committed"]).to_owned());
    }
    if terms.language == Language::TChecker && number > 0 && terms.one_in(4) {
        flags.push("initial".to_owned());
    }
    let mut invariant = terms.some(&[0, 0, 0, 0, 1, 1, 1, 1, 2], Terms::invariant);
    if terms.family == Family::Stopwatches {
        invariant.extend(terms.some(&[0, 0, 1], Terms::rate));
    }
    Location { invariant, flags }
}

/// The first edges form a ring, so that most models get somewhere.
fn edge(terms: &mut Terms, number: usize, size: usize, labels: &[&'static str]) -> Edge {
    let (source, target) = match number < size {
        true => (number, (number + 1) % size),
        false => (terms.rng.usize(..size), terms.rng.usize(..size)),
    };
    let label = (!labels.is_empty() && terms.one_in(2)).then(|| terms.pick(labels));
    let guard = match label {
        Some("hurry" | "hurryAll") => terms.some(&[0, 1], Terms::data_test),
        _ => terms.some(&[0, 0, 1, 1, 1, 2], Terms::guard),
    };
    let sync = label.map(|label| match label {
        _ if terms.language == Language::TChecker => label.to_owned(),
        "row" | "rows" => format!("{label}[{}]{}", terms.index(), terms.pick(&['!', '?'])),
        _ => format!("{label}{}", terms.pick(&['!', '?'])),
    });
    Edge {
        source,
        target,
        guard,
        sync: sync.into_iter().collect(),
        update: terms.some(&[0, 1, 1, 1, 2, 2], Terms::update),
    }
}

/// `names` in a list, some of them at a higher priority than those before.
fn ranking(terms: &mut Terms, names: Vec<String>) -> String {
    let join = |list, name| format!("{list}{}{name}", terms.pick(&[", ", " < ", " < "]));
    names.into_iter().reduce(join).unwrap()
}

fn uppaal_frame(terms: &mut Terms, count: usize, labels: &[&str]) -> (String, String) {
    let mut head = format!(
        "const int32_t N = {}, T = 1; clock x[N]; int[0,2] v, w = 1; meta int[0,2] m;\n{CHANNELS}",
        terms.clocks
    );
    if terms.features.functions {
        head += FUNCTIONS;
    }
    if !labels.is_empty() && terms.one_in(3) {
        let mut names = vec!["default".to_owned()];
        for name in CHANNEL_NAMES.into_iter().filter(|it| labels.contains(it)) {
            match name {
                "row" | "rows" => names.extend([format!("{name}[0]"), format!("{name}[1]")]),
                _ => names.push(name.to_owned()),
            }
        }
        terms.rng.shuffle(&mut names);
        head += &format!("chan priority {};\n", ranking(terms, names));
    }
    let names: Vec<_> = (0..count).map(|n| format!("P{n}")).collect();
    let system = match terms.one_in(4) {
        true => ranking(terms, names),
        false => names.join(", "),
    };
    (head, format!("system {system};\n"))
}

fn tchecker_frame(terms: &mut Terms, count: usize) -> (String, String) {
    let head = format!(
        "system:random\nclock:{}:x\nint:1:0:2:0:v\nint:1:0:2:1:w\nevent:tau\nevent:e\nevent:f\n",
        terms.clocks
    );
    let mut tail = String::new();
    for _ in 0..terms.rng.usize(..count + 1).min(3 * (count - 1)) {
        let mut participants: Vec<_> = (0..count).collect();
        terms.rng.shuffle(&mut participants);
        tail += "sync";
        for n in &participants[..terms.rng.usize(2..=count)] {
            tail += &format!(":P{n}@{}{}", terms.pick(&EVENTS), terms.pick(&["", "", "?"]));
        }
        tail += "\n";
    }
    (head, tail)
}
