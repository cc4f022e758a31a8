//! No subset proves what the plain search refutes, on seeded random networks of three processes.
//! `TOCKWISE_MODELS=5000` tries more of them.

use fastrand::Rng;

use super::*;

const NAMES: [&str; 3] = ["P", "Q", "R"];

/// One of the texts between bars, with a small number in place of each `#`.
fn draw(rng: &mut Rng, choices: &str) -> String {
    let choices = Vec::from_iter(choices.split(" | "));
    let text = choices[rng.usize(..choices.len())].trim();
    text.chars().map(|it| if it == '#' { rng.char('0'..='2') } else { it }).collect()
}

/// A ring of three locations, and some more edges.
fn shape(rng: &mut Rng) -> Vec<(u8, u8)> {
    let more = Vec::from_iter((0..rng.u8(..3)).map(|_| (rng.u8(..3), rng.u8(..3))));
    [(0, 1), (1, 2), (2, 0)].into_iter().chain(more).collect()
}

fn uppaal(rng: &mut Rng) -> String {
    let mut text = "int[0,2] g, h, row[3]; int[0,300] wide; clock x, y;
        chan c, cs[3]; broadcast chan all, alls[3]; urgent chan now; urgent broadcast chan nowAll;
        void turn(int[0,2] &it) { it = (it + 1) % 3; }
        void restart(clock &it) { it = 0; }
        int[0,2] less(int[0,2] it) { return it > 0 ? it - 1 : 0; }\n"
        .to_owned();
    text += &draw(rng, " |  |  | chan priority default < c; | chan priority all < default < now;");
    let kinds =
        "c | c | all | all | now | nowAll | cs[g] | cs[wide % 3] | alls[h] | alls[wide % 3]";
    let channels = [(); 2].map(|()| draw(rng, kinds)).join(" | ");
    for name in NAMES {
        let invariants =
            " |  |  |  |  |  | { x <= 2 } | { z <= # } | { g <= h + 1 } | { y <= g + 1 }";
        let [a, b, c] = [(); 3].map(|()| draw(rng, invariants));
        let hurry = draw(rng, " |  | commit s#; | commit s1; | urgent s#;");
        let ends = shape(rng);
        let edge = |(from, to)| {
            let channel = draw(rng, &channels);
            let sync = draw(rng, &format!(" | sync {channel}!; | sync {channel}?;"));
            let data = "true | true | true | true | g != # | h == # | l != # | wide < 100 | !(wide > 100 && l == #) | row[l] == 0 | less(g) == 0";
            let clocks = if sync.contains("now") {
                ""
            } else {
                " |  |  |  | && x > # | && y <= # | && z >= l | && x - y < 1"
            };
            let update = "l = # | l = # | g = # | h = # | g = l | l = g | l = less(h) | turn(g) | turn(l) | x = 0 | z = 0 | restart(y) | y = 1 | row[g] = 1 | wide = (wide + 150) % 300 | l = wide % 4 % 3";
            let [data, clocks, first, second] =
                [data, clocks, update, update].map(|it| draw(rng, it));
            format!(
                "s{from} -> s{to} {{ guard {data} {clocks}; {sync} assign {first}, {second}; }}"
            )
        };
        let edges = Vec::from_iter(ends.into_iter().map(edge)).join(",\n  ");
        text += &format!(
            "\nprocess {name}() {{ int[0,2] l; clock z; state s0 {a}, s1 {b}, s2 {c}; {hurry} init s0; trans\n  {edges}; }}"
        );
    }
    text + &draw(rng, "system P, Q, R; | system P, Q, R; | system P, Q, R; | system P < Q, R;")
}

fn tchecker(rng: &mut Rng) -> String {
    let mut text =
        "system:s\nclock:1:x\nclock:1:y\nint:1:0:2:0:g\nint:1:0:2:0:h\nevent:t\nevent:e\nevent:f\n"
            .to_owned();
    for name in NAMES {
        text += &format!("int:1:0:2:0:l{name}\nprocess:{name}\nlocation:{name}:s0{{initial:}}\n");
        for location in 1..3 {
            let flags =
                draw(rng, " |  | {committed:} | {urgent:} | {initial:} | {invariant: x <= 2}");
            text += &format!("location:{name}:s{location}{flags}\n");
        }
        for (from, to) in shape(rng) {
            let guard = "g >= 0 | g >= 0 | g != # | h == # | @ != # | x > # | y <= #";
            let update = "g = # | h = h + 1 | @ = g | @ = @ + h | h = @ | x = 0 | y = 0";
            let [event, guard, update] = ["t | e | f", guard, update].map(|it| draw(rng, it));
            let edge =
                format!("edge:{name}:s{from}:s{to}:{event}{{provided: {guard} : do: {update}}}\n");
            text += &edge.replace('@', &format!("l{name}"));
        }
    }
    for _ in 0..rng.u8(1..=3) {
        let mut names = NAMES;
        rng.shuffle(&mut names);
        let count = rng.usize(2..=3);
        let parts = names[..count]
            .iter()
            .map(|it| format!(":{it}@{}", draw(rng, "e | f | e | f | e? | f?")));
        text += &format!("sync{}\n", String::from_iter(parts));
    }
    text
}

fn promela_statement(rng: &mut Rng, depth: u32) -> String {
    let simple = "l = # | l = g | g = l | g = # | h = # | h = (h + 1) % 3 | l = wide % 4 % 3 | wide = wide + 128 | \
        g == # | h != # | l != # | wide < 100 | timeout | Q@s1 | \
        meet ! l | meet ! # | meet ! wide % 3 | meet ? l | meet ? l | meet ? # | meet ? eval(g) | box ! g | box ? l | \
        reset{x} l = # | when{x > #} skip | within{x <= 2} g = # | when{y < 1} reset{y} skip";
    if depth == 0 || rng.bool() {
        return draw(rng, simple);
    }
    let [one, other] = [(); 2].map(|()| promela_statement(rng, depth - 1));
    let first = draw(rng, simple);
    match rng.u8(..4) {
        0 => format!("if :: {one} :: {other} fi"),
        1 | 2 => format!("if :: {first} :: else -> {other} fi"),
        _ => format!("atomic {{ {one}; {other} }}"),
    }
}

fn promela(rng: &mut Rng) -> String {
    let mut text =
        "byte g, h, wide; clock x, y; chan meet = [0] of { byte }; chan box = [1] of { byte };\n"
            .to_owned();
    for name in NAMES {
        let [a, b, c] = [(); 3].map(|()| promela_statement(rng, 2));
        let end = draw(rng, "goto s0 | false");
        text +=
            &format!("active proctype {name}() {{ byte l; s0: {a}; s1: {b}; s2: {c}; {end} }}\n");
    }
    text
}

/// `local` names a variable of the process `@`.
fn compare(count: u64, generate: fn(&mut Rng) -> String, local: &str) {
    let count = std::env::var("TOCKWISE_MODELS").map_or(count, |it| it.parse().unwrap());
    let (mut refuted, mut proved_from_fewer) = (0, 0);
    for seed in 0..count {
        let rng = &mut Rng::with_seed(seed);
        let text = generate(rng);
        let mut loaded = Loaded::new(&text);
        for _ in 0..6 {
            let atoms = format!(
                "@.s# | @.s# | {local} == # | {local} == # | g == # | h == # | x > 2 | y < 1 && x > 1"
            );
            let atom = |_| draw(rng, &atoms).replace('@', &draw(rng, "P | Q | R"));
            let query = format!("!({})", [(); 2].map(atom).join(" && "));
            let invariant = loaded.invariant(&query);
            let case = format!("seed {seed}, A[] {query}:\n{text}");
            let plain = search(loaded.network(), &invariant, &settings());
            if plain == Verdict::Violated {
                assert_eq!(proving_subsets(loaded.network(), &invariant), [], "{case}");
                refuted += 1;
            }
            if matches!(plain, Verdict::Satisfied | Verdict::Violated) {
                let answer = loaded.prove(&query);
                assert_eq!(answer.verdict, plain, "{case}");
                let core = answer.findings.core.filter(|core| core.processes.len() < NAMES.len());
                proved_from_fewer += u64::from(core.is_some());
            }
        }
    }
    assert!(refuted > count && proved_from_fewer > count / 2, "{refuted}, {proved_from_fewer}");
}

#[test]
fn no_subset_of_a_random_uppaal_network_proves_what_is_false() {
    compare(80, uppaal, "@.l");
}

#[test]
fn no_subset_of_a_random_tchecker_network_proves_what_is_false() {
    compare(40, tchecker, "l@");
}

#[test]
fn no_subset_of_a_random_promela_network_proves_what_is_false() {
    compare(60, promela, "@.l");
}
