//! Declarators and initial values, and the global things that printing finds a need for.

use indexmap::IndexMap;
use tockwise_ir::Interval;

use super::wrapping::Wrapping;
use crate::code::Code;
use crate::uppaal::plan::{Plan, Shape, Words};

const PLAIN_INT: Interval = Interval::new(-32768, 32767);

/// The names, types and functions that all parts of the output share.
pub struct Common {
    pub words: Words,
    pub wrapping: Wrapping,
    /// The model's name for each struct and each range that it has one for.
    named: IndexMap<Shape, String>,
    /// The name of each struct that has been declared.
    records: IndexMap<Shape, String>,
    /// The `typedef`s so far, each after those that it uses.
    pub typedefs: Vec<String>,
}

impl Common {
    pub fn new(plan: &Plan, words: Words) -> Self {
        let named = plan.types.iter().rev().map(|(_, name, shape)| (shape.clone(), name.clone()));
        let mut this = Self {
            words,
            wrapping: Wrapping::default(),
            named: named.collect(),
            records: IndexMap::new(),
            typedefs: Vec::new(),
        };
        for (_, name, shape) in &plan.types {
            let declaration = this.declarator(shape, name, false);
            if this.records.get(shape) != Some(name) {
                this.typedefs.push(format!("typedef {declaration};"));
            }
        }
        this
    }

    /// The type of a parameter or a select: the model's name for the range, if it has one.
    pub fn domain(&self, range: Interval) -> String {
        self.named.get(&Shape::Int(range)).cloned().unwrap_or_else(|| bounded(range))
    }

    /// `int[0,3] name[2]`. A reference has its `&` in `name`.
    pub fn declarator(&mut self, shape: &Shape, name: &str, is_constant: bool) -> String {
        let base = match shape.element() {
            // UPPAAL gives a constant `int` no range.
            Shape::Int(Interval::ALL) if is_constant => "int".to_owned(),
            element => self.base(element, name),
        };
        let mut text = format!("{}{base} {name}", if is_constant { "const " } else { "" });
        let mut shape = shape;
        // UPPAAL compares the sizes of arrays by their text, so each size is always written alike.
        while let Shape::Array(range, element) = shape {
            let size = if range.low == 0 { range.count().to_string() } else { bounded(*range) };
            text.extend(["[", &size, "]"]);
            shape = element;
        }
        text
    }

    fn base(&mut self, shape: &Shape, user: &str) -> String {
        match shape {
            Shape::Bool => "bool".to_owned(),
            Shape::Int(PLAIN_INT) => "int".to_owned(),
            Shape::Int(Interval::ALL) => "int32_t".to_owned(),
            Shape::Int(range) => bounded(*range),
            Shape::Clock => "clock".to_owned(),
            Shape::Channel { broadcast, urgent } => {
                let prefix = |is: bool, word| if is { word } else { "" };
                [prefix(*urgent, "urgent "), prefix(*broadcast, "broadcast "), "chan"].concat()
            }
            Shape::Array(_, element) => self.base(element, user),
            Shape::Record(_) if let Some(name) = self.records.get(shape) => name.clone(),
            Shape::Record(fields) => {
                let field = |(name, shape): &(String, Shape)| {
                    let name = self.words.field(name);
                    format!("    {};\n", self.declarator(shape, &name, false))
                };
                let fields: String = fields.iter().map(field).collect();
                let name = self
                    .named
                    .get(shape)
                    .cloned()
                    .unwrap_or_else(|| self.words.fresh(&format!("{user}_t")));
                self.typedefs.push(format!("typedef struct {{\n{fields}}} {name};"));
                self.records.insert(shape.clone(), name.clone());
                name
            }
        }
    }
}

pub fn bounded(range: Interval) -> String {
    format!("int[{},{}]", Code::number(range.low), Code::number(range.high))
}

/// `{1, {2, 3}}`, with what `leaf` gives for each integer in turn. A clock starts at 0.
pub fn initialiser(shape: &Shape, leaf: &mut impl FnMut(&Shape) -> Code) -> String {
    let parts: Vec<_> = match shape {
        Shape::Array(range, element) => {
            range.values().map(|_| initialiser(element, leaf)).collect()
        }
        Shape::Record(fields) => fields.iter().map(|(_, it)| initialiser(it, leaf)).collect(),
        Shape::Clock => return "0".to_owned(),
        simple => return leaf(simple).text,
    };
    format!("{{{}}}", parts.join(", "))
}
