//! Builds what stands at the top level of a model, and declarations.

use pest::iterators::Pairs;
use tockwise_ir::Diagnostic;
use tockwise_query::syntax::{child, children, next};

use super::builder::{Builder, Pair, Rule, keyword};
use super::layout::Piece;
use crate::ast::{
    Declaration, Expr, ExprKind, Initialiser, Ltl, Name, Process, ProcessKind, Type, TypeKind,
    Unit, Variable, Visibility,
};
use crate::preprocess::Outcome;

impl<'a> Builder<'a> {
    pub fn units(&mut self, pairs: Pairs<'a, Rule>) -> Outcome<Vec<Unit>> {
        let mut units = Vec::new();
        for pair in pairs.flat_map(Pair::into_inner) {
            units.push(match pair.as_rule() {
                Rule::process => Unit::Process(Box::new(self.process(pair)?)),
                Rule::declaration => Unit::Declaration(self.declaration(pair)?),
                Rule::mtype_values => self.mtype_values(&pair)?,
                Rule::typedef => self.typedef(&pair)?,
                Rule::ltl => Unit::Ltl(self.ltl(pair)?),
                // Embedded C has been reported already.
                _ => continue,
            });
        }
        Ok(units)
    }

    pub fn ltl(&mut self, pair: Pair<'a>) -> Outcome<Ltl> {
        let formula = child(&pair, Rule::expression);
        Ok(Ltl {
            name: children(&pair, Rule::proctype_name).next().map(|name| self.name(&name)),
            text: self.text(&formula),
            formula: self.expression(formula)?,
            span: self.span(&pair),
        })
    }

    fn mtype_values(&mut self, pair: &Pair<'a>) -> Outcome<Unit> {
        if let Some(word) = children(pair, Rule::visibility).next() {
            let message =
                format!("`{}` applies to variables, not to `mtype` values", keyword(&word));
            return Err(Diagnostic::error(self.span(&word), message));
        }
        let names = children(pair, Rule::name).map(|name| self.name(&name)).collect();
        Ok(Unit::Mtype { set: self.mtype_set(pair), names })
    }

    fn mtype_set(&self, owner: &Pair<'a>) -> Option<Name> {
        children(owner, Rule::mtype_set).next().map(|set| self.name(&child(&set, Rule::name)))
    }

    fn typedef(&mut self, pair: &Pair<'a>) -> Outcome<Unit> {
        let name = self.name(&child(pair, Rule::name));
        let fields = self.each(pair, Rule::declaration, Self::declaration)?;
        self.clock_is_typedef |= name.text == "clock";
        Ok(Unit::Typedef { name, fields })
    }

    fn process(&mut self, pair: Pair<'a>) -> Outcome<Process> {
        let block = child(&pair, Rule::block);
        let mut process = Process {
            kind: ProcessKind::Proctype,
            name: self.name(&pair),
            active: None,
            parameters: Vec::new(),
            priority: None,
            provided: None,
            body: Vec::new(),
            end: self.span(&child(&block, Rule::close_brace)),
        };
        for part in pair.into_inner() {
            match part.as_rule() {
                Rule::active => process.active = Some(self.active(part)?),
                Rule::proctype_name | Rule::name => process.name = self.name(&part),
                Rule::declaration => process.parameters.push(self.parameters(part)?),
                Rule::priority => process.priority = Some(self.expression(part)?),
                Rule::provided => process.provided = Some(self.argument(&part)?),
                Rule::block => process.body = self.sequence(part)?,
                _ => process.kind = process_kind(keyword(&part)).unwrap_or(process.kind),
            }
        }
        Ok(process)
    }

    fn active(&mut self, pair: Pair<'a>) -> Outcome<Expr> {
        let one = Expr { kind: ExprKind::Number(1), span: self.span(&pair) };
        pair.into_inner().next().map_or(Ok(one), |index| self.argument(&index))
    }

    fn parameters(&mut self, pair: Pair<'a>) -> Outcome<Declaration> {
        let declaration = self.declaration(pair)?;
        match declaration.variables.iter().find(|variable| variable.initialiser.is_some()) {
            Some(given) => Err(Diagnostic::error(given.span, "a parameter has no initial value")),
            None => Ok(declaration),
        }
    }

    pub fn declaration(&mut self, pair: Pair<'a>) -> Outcome<Declaration> {
        let visibility = match keyword(&pair) {
            "hidden" => Some(Visibility::Hidden),
            "show" => Some(Visibility::Show),
            "local" => Some(Visibility::Local),
            _ => None,
        };
        let ty = child(&pair, Rule::type_name);
        let type_text = self.text(&ty);
        let variables =
            self.each(&pair, Rule::variable, |builder, part| builder.variable(part, &type_text))?;
        Ok(Declaration { visibility, ty: self.type_name(&ty), variables, span: self.span(&pair) })
    }

    fn type_name(&self, pair: &Pair<'a>) -> Type {
        let kind = match keyword(pair) {
            "bit" => TypeKind::Bit,
            "bool" => TypeKind::Bool,
            "byte" => TypeKind::Byte,
            "short" => TypeKind::Short,
            "int" => TypeKind::Int,
            "unsigned" => TypeKind::Unsigned,
            "chan" => TypeKind::Chan,
            "mtype" => TypeKind::Mtype(self.mtype_set(pair)),
            "$pid" => TypeKind::Pid,
            "$clock" if !self.clock_is_typedef => TypeKind::Clock,
            _ => TypeKind::Named(self.name(pair)),
        };
        Type { kind, span: self.span(pair) }
    }

    fn variable(&mut self, pair: Pair<'a>, type_text: &str) -> Outcome<Variable> {
        let (span, text) = (self.span(&pair), format!("{type_text} {}", self.text(&pair)));
        let mut parts = pair.into_inner();
        let name = next(&mut parts);
        self.refuse_capture(&name)?;
        let name = self.name(&name);
        let mut variable =
            Variable { name, length: None, width: None, initialiser: None, span, text };
        for part in parts {
            match part.as_rule() {
                Rule::index => variable.length = Some(self.argument(&part)?),
                Rule::width => variable.width = Some(self.expression(part)?),
                _ => variable.initialiser = Some(self.initialiser(part)?),
            }
        }
        Ok(variable)
    }

    /// Refuses a variable of an inline that would be taken for one that the caller passes in.
    fn refuse_capture(&self, name: &Pair<'a>) -> Outcome<()> {
        let declared = self.token(name);
        let captures = |pair: &[Piece]| {
            let (before, used) = (pair[0].token, pair[1].token);
            used.calls < declared.calls && used.text == declared.text && !before.is(".")
        };
        if declared.calls > 0 && self.rest_of_block(name).windows(2).any(captures) {
            let message =
                format!("this hides the `{}` that the call of the inline names", declared.text);
            return Err(Diagnostic::error(declared.span, message).with_help("rename it".to_owned()));
        }
        Ok(())
    }

    fn initialiser(&mut self, pair: Pair<'a>) -> Outcome<Initialiser> {
        Ok(match pair.as_rule() {
            Rule::values => Initialiser::List(self.expressions(&pair)?),
            Rule::channel => Initialiser::Channel {
                capacity: self.argument(&child(&pair, Rule::index))?,
                fields: children(&pair, Rule::type_name).map(|ty| self.type_name(&ty)).collect(),
            },
            _ => Initialiser::Value(self.expression(pair)?),
        })
    }
}

fn process_kind(keyword: &str) -> Option<ProcessKind> {
    match keyword {
        "D_proctype" => Some(ProcessKind::DeterministicProctype),
        "init" => Some(ProcessKind::Init),
        "never" => Some(ProcessKind::Never),
        "trace" => Some(ProcessKind::Trace),
        "notrace" => Some(ProcessKind::Notrace),
        _ => None,
    }
}
