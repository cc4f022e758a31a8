//! Seeded random models over the integers `g` and `h`, which are rich in local steps.

use fastrand::Rng;

pub fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Puts a small number in place of each `#`.
pub fn with_numbers(rng: &mut Rng, text: &str) -> String {
    text.chars().map(|it| if it == '#' { rng.char('0'..='2') } else { it }).collect()
}

pub struct Promela<'a> {
    rng: &'a mut Rng,
    timed: bool,
    labels: u32,
}

impl Promela<'_> {
    pub fn model(rng: &mut Rng) -> String {
        let timed = rng.u8(..4) == 0;
        let mut text = format!(
            "byte g, h; chan meet = [0] of {{ byte }}; chan box = [1] of {{ byte }}; {}\n",
            if timed { "clock x;" } else { "" }
        );
        let mut writer = Promela { rng, timed, labels: 0 };
        for number in 0..writer.rng.u8(2..=3) {
            let body = writer.sequence(2, true);
            let body = if writer.rng.bool() { format!("do :: g < 3; {body} od") } else { body };
            text += &format!("active proctype P{number}() {{ byte l, m, row[2]; {body} }}\n");
        }
        text += "never { do :: true :: g == # -> break od; accept: do :: h != # od }";
        with_numbers(rng, &text)
    }

    fn sequence(&mut self, depth: u32, may_label: bool) -> String {
        let mut statements = vec![self.simple()];
        for _ in 0..self.rng.u32(..=depth + 1) {
            self.labels += 1;
            let label = match self.rng.u8(..12) {
                0 if may_label => format!("end{}: ", self.labels),
                1 if may_label => format!("progress{}: ", self.labels),
                _ => String::new(),
            };
            statements.push(label + &self.statement(depth));
        }
        statements.join("; ")
    }

    fn statement(&mut self, depth: u32) -> String {
        let kind = self.rng.u8(..14);
        if depth == 0 || kind > 4 {
            return self.simple();
        }
        let [one, other] = [(); 2].map(|()| self.sequence(depth - 1, false));
        match kind {
            0 => format!("if :: {one} :: {other} fi"),
            1 => format!("if :: {one} :: else -> {other} fi"),
            2 => format!("do :: {one} :: {other}; break od"),
            _ => format!("atomic {{ {one} }}"),
        }
    }

    fn simple(&mut self) -> String {
        let choices: &[_] = match self.rng.u8(..20) {
            0..8 => &["l = #", "m = l", "l = (l + 1) % 3", "skip", "row[m % 2] = l", "m = row[1]"],
            8..12 => &["g = #", "h = #", "g = l", "h = m", "l = g", "g = (g + 1) % 3"],
            12..14 => &["g == #", "h != #", "l != #", "m == #", "timeout"],
            14..17 => &["meet ! l", "meet ! #", "meet ? l", "meet ? #", "box ! g", "box ? m"],
            17 => &["assert(l != 2)", "assert(g + h < 3)", "printf(\"%d\", m)", "row[l] = 1"],
            _ if self.timed => &["reset{x} l = #", "when{x > #} skip", "within{x <= 2} g = #"],
            _ => &["m = #"],
        };
        pick(self.rng, choices).to_owned()
    }
}

pub fn automata(rng: &mut Rng) -> String {
    let timed = rng.bool();
    let mut text = "int[0,2] g, h; chan c; broadcast chan all; urgent chan now;
        void turn(int[0,2] &it) { it = (it + 1) % 3; }\n"
        .to_owned();
    text += if timed { "clock x;\n" } else { "" };
    let names = &["P", "Q", "R"][..rng.usize(2..=3)];
    for name in names {
        let size = rng.usize(3..=5);
        let invariant = |rng: &mut Rng| if timed && rng.u8(..6) == 0 { " { x <= 2 }" } else { "" };
        let states: Vec<_> = (0..size).map(|n| format!("s{n}{}", invariant(rng))).collect();
        let hurry = pick(rng, &["", "", "", "commit s#;", "urgent s#;"]);
        let mut ends: Vec<_> = (0..size).map(|n| (n, (n + 1) % size)).collect();
        ends.truncate(size - rng.usize(..2));
        ends.extend((0..rng.usize(..3)).map(|_| (rng.usize(..size), rng.usize(..size))));
        let edge = |(from, to)| format!("s{from} -> s{to} {{ {} }}", labels(rng, timed));
        let edges = Vec::from_iter(ends.into_iter().map(edge)).join(",\n  ");
        let states = states.join(", ");
        text += &format!(
            "process {name}() {{ int[0,2] l, m; state {states}; {hurry} init s0; trans\n  {edges}; }}\n"
        );
    }
    text += &format!("system {};", names.join(if rng.u8(..10) == 0 { " < " } else { ", " }));
    with_numbers(rng, &text)
}

fn labels(rng: &mut Rng, timed: bool) -> String {
    if rng.u8(..5) < 2 {
        let local =
            ["", "assign l = #;", "assign m = l;", "assign l = (l + 1) % 3;", "assign m++;"];
        return pick(rng, &local).to_owned();
    }
    let sync = pick(rng, &["", "", "", "", "c!", "c?", "c!", "c?", "all!", "all?", "now!", "now?"]);
    let guard = match timed && !sync.starts_with("now") && rng.u8(..3) == 0 {
        true => pick(rng, &["x > #", "x <= #", "x >= l"]),
        false => pick(rng, &["true", "true", "true", "g != #", "h == #", "l != #"]),
    };
    let update = pick(rng, &["g = #", "h = #", "g = l", "h = m", "l = g", "turn(g)", "m = #"]);
    let reset = if timed && rng.u8(..3) == 0 { ", x = 0" } else { "" };
    let sync = if sync.is_empty() { String::new() } else { format!("sync {sync};") };
    format!("guard {guard}; {sync} assign {update}{reset};")
}
