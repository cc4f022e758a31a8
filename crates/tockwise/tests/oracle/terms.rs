//! Random tests and assignments, over the clocks `x[…]` and the integers `v`, `w` and `m` in 0..=2.

use std::fmt::Display;

use fastrand::Rng;

use crate::region::Horizon;
use crate::sketch::Language;

/// A sort of random model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Uppaal,
    TChecker,
    /// Each time is a multiple of a constant `T`, which changes no verdict.
    Stretched,
    Stopwatches,
}

/// What a model may use. Each has only some, so that no feature hides the faults of another.
#[derive(Clone, Copy)]
pub struct Features {
    pub strict: bool,
    pub data: bool,
    pub differences: bool,
    pub variable_bounds: bool,
    pub variable_clocks: bool,
    pub resets_to_values: bool,
    pub copies: bool,
    /// `x[0] = y + 1`. Together with differences, no finite graph would be exact.
    pub shifts: bool,
    pub conditions: bool,
    pub functions: bool,
    pub meta: bool,
    pub faults: bool,
}

pub struct Terms {
    pub rng: Rng,
    pub family: Family,
    pub language: Language,
    pub features: Features,
    pub clocks: usize,
    /// The clock that is chosen most often, as if it were local.
    pub favourite: usize,
    /// Covers all that has been made so far.
    pub horizon: Horizon,
}

impl Terms {
    pub fn new(seed: u64, family: Family) -> Self {
        let language = match family {
            Family::TChecker => Language::TChecker,
            _ => Language::Uppaal,
        };
        let mut rng = Rng::with_seed(seed);
        let uppaal = language == Language::Uppaal;
        // In TChecker's format, one clock is not an array.
        let clocks = [1, 2, 2, 2, 3][rng.usize(usize::from(!uppaal)..5)];
        let mut one_in = |n| rng.u32(..n) == 0;
        let differences = clocks > 1 && one_in(3) && family != Family::Stopwatches;
        let copies = clocks > 1 && one_in(if uppaal { 8 } else { 2 });
        let features = Features {
            strict: !one_in(4),
            data: !one_in(4),
            differences,
            // Zones are split at each value that the bound of a difference might take.
            variable_bounds: one_in(3) && !(differences && family == Family::Stretched),
            variable_clocks: clocks > 1 && one_in(5),
            resets_to_values: one_in(3),
            copies,
            shifts: copies && !differences && one_in(2),
            conditions: one_in(3),
            functions: uppaal && one_in(3),
            meta: uppaal && one_in(5),
            faults: one_in(7),
        };
        Self { rng, family, language, features, clocks, favourite: 0, horizon: Horizon::default() }
    }

    pub fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// As many terms as one of `counts` says.
    pub fn some(&mut self, counts: &[usize], term: fn(&mut Self) -> String) -> Vec<String> {
        (0..self.pick(counts)).map(|_| term(self)).collect()
    }

    /// So many units of time.
    pub fn time(&self, units: impl Display) -> String {
        match self.family {
            Family::Stretched => format!("({units}) * T"),
            _ => units.to_string(),
        }
    }

    pub fn rate(&mut self) -> String {
        let rate = match self.one_in(3) {
            true => format!("{} % 2", self.integer()),
            false => "0".to_owned(),
        };
        format!("{}' == {rate}", self.clock())
    }

    pub fn integer(&mut self) -> &'static str {
        match self.features.meta && self.one_in(3) {
            true => "m",
            false => self.pick(&["v", "v", "w"]),
        }
    }

    /// An index into an array of two, which is now and then outside it if faults are wanted.
    pub fn index(&mut self) -> String {
        match self.features.faults && self.one_in(3) {
            true => self.integer().to_owned(),
            false => format!("{} % 2", self.integer()),
        }
    }

    fn clock(&mut self) -> String {
        if self.features.variable_clocks && self.one_in(4) {
            format!("x[{}]", self.index())
        } else if self.one_in(2) {
            format!("x[{}]", self.favourite)
        } else {
            format!("x[{}]", self.rng.usize(..self.clocks))
        }
    }

    fn two_clocks(&mut self) -> (String, String) {
        let first = self.clock();
        let mut others = std::iter::repeat_with(|| self.clock());
        let second = others.find(|it| *it != first).unwrap();
        (first, second)
    }

    fn relation(&mut self, among: &[&'static str]) -> &'static str {
        match self.pick(among) {
            "<" if !self.features.strict => "<=",
            ">" if !self.features.strict => ">=",
            relation => relation,
        }
    }

    /// What a clock is compared with, and the most that it can be.
    fn bound(&mut self, constants: &[i64]) -> (String, i64) {
        if !(self.features.variable_bounds && self.one_in(2)) {
            let constant = self.pick(constants);
            return (constant.to_string(), constant.abs());
        }
        let integer = self.integer();
        match self.rng.u32(..6) {
            0 if self.features.faults => (format!("2 / {integer}"), 2),
            1 if self.features.functions => (format!("limit({integer})"), 2),
            2 => (format!("{integer} - 1"), 1),
            3 => (format!("{integer} + 1"), 3),
            _ => (integer.to_owned(), 2),
        }
    }

    pub fn clock_test(&mut self, relations: &[&'static str]) -> String {
        let relation = self.relation(relations);
        if self.features.differences && self.one_in(3) {
            let (left, right) = self.two_clocks();
            let (bound, most) = self.bound(&[-2, -1, 0, 0, 1, 1, 2]);
            self.horizon.difference = self.horizon.difference.max(most);
            return format!("{left} - {right} {relation} {}", self.time(bound));
        }
        let (bound, most) = self.bound(&[0, 1, 1, 1, 2, 2, 2, 3]);
        self.horizon.bound = self.horizon.bound.max(most);
        format!("{} {relation} {}", self.clock(), self.time(bound))
    }

    pub fn data_test(&mut self) -> String {
        let integer = self.integer();
        match self.rng.u32(..8) {
            0 if self.features.faults => format!("2 / (2 - {integer}) == 1"),
            1 => format!("v {} w", self.pick(&["==", "!=", "<="])),
            2 | 3 => format!("{integer} == {}", self.rng.u32(..3)),
            4 => format!("{integer} < 2"),
            _ => format!("{integer} != {}", self.rng.u32(..3)),
        }
    }

    fn conjunct(&mut self, relations: &[&'static str], data_one_in: u32) -> String {
        let conditional = self.features.conditions && self.language == Language::Uppaal;
        if self.features.data && self.one_in(data_one_in) {
            self.data_test()
        } else if conditional && self.one_in(3) {
            let (when, test) = (self.data_test(), self.clock_test(relations));
            match self.one_in(3) {
                true => format!("({when} ? {test} : {})", self.clock_test(relations)),
                false => format!("({when} || {test})"),
            }
        } else {
            self.clock_test(relations)
        }
    }

    pub fn guard(&mut self) -> String {
        self.conjunct(&["<", "<=", "==", ">=", ">=", ">"], 3)
    }

    pub fn invariant(&mut self) -> String {
        match self.one_in(12) {
            true => self.conjunct(&[">=", ">"], 7),
            false => self.conjunct(&["<", "<=", "<="], 7),
        }
    }

    fn reset(&mut self) -> String {
        let features = self.features;
        if features.shifts && self.one_in(3) {
            return format!("x[0] = x[{}] + {}", self.rng.usize(..self.clocks), self.time(1));
        }
        if features.copies && !features.shifts && self.one_in(3) {
            let (target, source) = self.two_clocks();
            return format!("{target} = {source}");
        }
        let (value, most) = match self.rng.u32(..7) {
            0 if features.resets_to_values => ("1".to_owned(), 1),
            1 if features.resets_to_values => ("2".to_owned(), 2),
            2 if features.resets_to_values => (self.integer().to_owned(), 2),
            3 if features.faults && self.one_in(2) => (format!("1 - {}", self.integer()), 1),
            _ => ("0".to_owned(), 0),
        };
        self.horizon.reset = self.horizon.reset.max(most);
        format!("{} = {}", self.clock(), self.time(value))
    }

    fn store(&mut self) -> String {
        let integer = self.integer();
        let may_overflow = self.features.faults || self.language == Language::TChecker;
        match self.rng.u32(..6) {
            0 if may_overflow => format!("{integer} = {integer} + 1"),
            1 => format!("{integer} = {}", self.integer()),
            2 | 3 => format!("{integer} = ({integer} + 1) % 3"),
            _ => format!("{integer} = {}", self.rng.u32(..3)),
        }
    }

    pub fn update(&mut self) -> String {
        let features = self.features;
        if features.functions && self.one_in(3) {
            match self.rng.u32(..4) {
                0 => format!("turn({})", self.integer()),
                1 => format!("restartFirst({})", self.integer()),
                _ => format!("restartIf({}, {})", self.clock(), self.data_test()),
            }
        } else if features.conditions && self.language == Language::TChecker && self.one_in(3) {
            format!("if {} then {} end", self.data_test(), self.reset())
        } else if (features.data || features.variable_bounds) && self.one_in(3) {
            self.store()
        } else {
            self.reset()
        }
    }
}
