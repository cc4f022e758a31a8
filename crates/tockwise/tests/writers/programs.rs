//! Seeded random models whose guards, invariants, updates and queries call functions.

use fastrand::Rng;

use crate::generate::{pick, with_numbers};

const DECLARATIONS: &str = "typedef struct { int[0,3] n; int[0,3] row[2]; } box_t;
int[0,3] g, h = 1, row[3] = { 2, 0, 1 }; box_t boxes[2]; const int[0,3] TABLE[3] = { 3, 1, 2 };
chan c;\n";

pub const QUERIES: [&str; 8] = [
    "A[] not deadlock",
    "sup: g + 4 * h + 16 * row[0] + 64 * row[1] + 256 * row[2]",
    "inf: g + 4 * h + 16 * boxes[0].n + 64 * boxes[1].n + 256 * boxes[1].row[0]",
    "sup{P.b}: boxes[0].row[1] + 4 * boxes[1].row[1] + 16 * row[1] + 64 * g",
    "E<> g == 2 && row[h % 3] == 1",
    "E<> P.b && ask1(g, row) == 2",
    "A[] exists (i : int[0,2]) ask0(i, row) != h",
    "E<> Q.b && boxes[0] != boxes[1] && h == 0",
];

struct Writer<'a> {
    rng: &'a mut Rng,
    /// Whether the code may change the state.
    writes: bool,
    /// How many functions of its own kind it may call.
    earlier: usize,
    loops: u32,
}

pub fn model(rng: &mut Rng, timed: bool) -> String {
    let mut text = DECLARATIONS.to_owned();
    for (writes, earlier) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
        let mut writer = Writer { rng, writes, earlier, loops: 0 };
        let head = match writes {
            true => format!("int[0,3] act{earlier}(int[0,3] p, int[0,3] &r[3], int[0,3] &it)"),
            false => format!("int[0,3] ask{earlier}(int[0,3] p, int[0,3] r[3])"),
        };
        let (body, result) = (writer.block(2), writer.value(1));
        text += &format!("{head} {{ int[0,3] l = #; int i1, i2; {body} return {result}; }}\n");
    }
    text += if timed { "clock x;\n" } else { "" };
    for (name, mark) in [("P", '!'), ("Q", '?')] {
        let mut edge = |ends| {
            let guard = pick(rng, &["true", "true", "ask0(g, row) != #", "ask1(h, row) != #"]);
            let sync = if rng.u8(..4) == 0 { format!("sync c{mark};") } else { String::new() };
            let update =
                pick(rng, &["g = act1(h, row, h)", "act0(#, row, row[g % 3])", "h = (h + 1) % 4"]);
            let reset = if timed && rng.bool() { ", x = 0" } else { "" };
            let wait = if timed && rng.u8(..3) == 0 { " && x > #" } else { "" };
            format!("{ends} {{ guard {guard}{wait}; {sync} assign {update}{reset}; }}")
        };
        let edges = ["a -> b", "b -> a", "a -> a"].map(&mut edge).join(",\n  ");
        let invariant =
            if timed { pick(rng, &["", "{ x <= ask0(h, row) }", "{ x <= g }"]) } else { "" };
        text +=
            &format!("process {name}() {{ state a, b {invariant}; init a; trans\n  {edges}; }}\n");
    }
    with_numbers(rng, &(text + "system P, Q;"))
}

impl Writer<'_> {
    fn block(&mut self, depth: u32) -> String {
        Vec::from_iter((0..self.rng.u8(1..=3)).map(|_| self.statement(depth))).join(" ")
    }

    fn statement(&mut self, depth: u32) -> String {
        let kind = self.rng.u8(if depth == 0 { 5..11 } else { 0..11 });
        let (test, value) = (self.test(), self.value(2));
        match kind {
            0 | 1 => format!(
                "if ({test}) {{ {} }} else {{ {} }}",
                self.block(depth - 1),
                self.block(depth - 1)
            ),
            2..5 => {
                self.loops += 1;
                let (i, body) = (format!("i{}", self.loops), self.block(depth - 1));
                self.loops -= 1;
                match kind {
                    2 => format!("for ({i} = 0; {i} < p; {i}++) {{ l = r[{i}]; {body} }}"),
                    3 => format!("for (k : int[0,2]) {{ l = (l + r[k]) % 4; {body} }}"),
                    _ => format!("{i} = 0; do {{ {body} }} while ({i}++ < 2 && {test});"),
                }
            }
            5 if self.loops > 0 => {
                format!("if ({test}) {};", pick(self.rng, &["break", "continue"]))
            }
            5 | 6 => format!("if ({test}) return {value};"),
            7 if self.writes => format!("boxes[{value} % 2] = boxes[{} % 2];", self.value(0)),
            _ => format!("{} = {value};", self.target()),
        }
    }

    fn target(&mut self) -> String {
        let own = ["l", "p", "r[l % 3]"];
        let shared =
            ["g", "it", "r[p % 3]", "boxes[l % 2].row[p % 2]", "boxes[1].n", "(l > 1 ? g : h)"];
        let is_shared = self.writes && self.rng.u8(..3) > 0;
        pick(self.rng, if is_shared { &shared } else { &own }).to_owned()
    }

    fn test(&mut self) -> String {
        let (left, right) = (self.value(1), self.value(0));
        match self.rng.u8(..6) {
            0 => format!("{left} > 0 && {} < 3", self.value(1)),
            1 => format!("{left} == 1 || {} == 2", self.value(1)),
            2 => format!("(exists (j : int[0,2]) r[j] == {left})"),
            _ => format!("{left} {} {right}", pick(self.rng, &["==", "!=", "<", ">="])),
        }
    }

    /// Nearly always in `0..=3`.
    fn value(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.u8(..3) == 0 {
            let leaves =
                ["#", "g", "h", "l", "p", "r[p % 3]", "row[#]", "TABLE[l % 3]", "boxes[p % 2].n"];
            return pick(self.rng, &leaves).to_owned();
        }
        let (a, b) = (self.value(depth - 1), self.value(depth - 1));
        match self.rng.u8(..40) {
            0 => format!("r[{a}]"),
            1 => format!("({a} + 1)"),
            2..6 => format!("({} = {a})", self.target()),
            6..9 => format!("(({a} + (l = {b}) + l) % 4)"),
            9..12 => format!("({a} > 1 ? {b} : (l = #))"),
            12..14 => format!("({a} ** {b} % 4)"),
            14..17 => format!("(abs({a} - {b}) <? 2)"),
            17..19 => format!("((sum (j : int[0,2]) r[j] * {a}) % 4)"),
            19..24 if self.writes && self.earlier > 0 => format!("act0({a}, r, {})", self.target()),
            24..28 if self.writes || self.earlier > 0 => format!("ask0({a}, r)"),
            _ => format!("(({a} {} {b}) % 4)", pick(self.rng, &["+", "*", "^", "+ 4 -"])),
        }
    }
}
