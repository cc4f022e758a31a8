//! Builds declarations and the system line.

use tockwise_ir::Diagnostic;
use tockwise_query::QueryText;
use tockwise_query::ast::{BaseType, Expression, Kind, Qualifier, TypeSpec};
use tockwise_query::syntax::{Parsed, child, children};

use super::{Builder, Pair, Rule, has, only, range};
use crate::ast::{
    Declaration, Document, Function, Initialiser, Instance, Local, Parameter, System, Variable,
};

impl Builder<'_> {
    pub(super) fn global(&mut self, pair: &Pair, document: &mut Document) -> Parsed<()> {
        if document.system.is_some() {
            return Err(Diagnostic::error(
                self.span(&only(pair)),
                "nothing can be declared after the system line",
            ));
        }
        if pair.as_rule() == Rule::declaration {
            document.declarations.push(self.declaration(&only(pair))?);
            return Ok(());
        }
        for query in children(pair, Rule::embedded_query) {
            let source = self.text.part(range(&child(&query, Rule::inside)));
            document.queries.push(QueryText::new(source, None));
        }
        document.system = Some(System {
            levels: self.levels(pair, Rule::name, |this, name| Ok(this.name(name)))?,
            progress: self.all(pair, Rule::measure, Self::expressions)?,
        });
        Ok(())
    }

    /// Items that `,` keeps on one level and `<` raises to the next.
    fn levels<T>(
        &mut self,
        parent: &Pair,
        listed: Rule,
        build: fn(&mut Self, &Pair) -> Parsed<T>,
    ) -> Parsed<Vec<Vec<T>>> {
        let (mut levels, mut level) = (Vec::new(), Vec::new());
        for pair in parent.clone().into_inner() {
            if pair.as_rule() == listed {
                level.push(build(self, &pair)?);
            } else if pair.as_rule() == Rule::less {
                levels.push(std::mem::take(&mut level));
            }
        }
        levels.push(level);
        Ok(levels)
    }

    fn declaration(&mut self, pair: &Pair) -> Parsed<Declaration> {
        Ok(match pair.as_rule() {
            Rule::template => Declaration::Template(self.template(pair)?),
            Rule::instance => {
                let mut names = self.names(pair);
                Declaration::Instance(Instance {
                    name: names.remove(0),
                    parameters: self.parameters_of(pair)?,
                    template: names.remove(0),
                    arguments: self.expressions(&child(pair, Rule::call))?,
                })
            }
            Rule::channel_priority => Declaration::ChannelPriority(
                self.levels(pair, Rule::ranked_channel, Self::ranked_channel)?,
                self.span(pair),
            ),
            Rule::hook => Declaration::Hook(self.name(&only(pair)), self.list(pair)?),
            Rule::import => {
                let names =
                    children(pair, Rule::prototype).map(|prototype| self.first_name(&prototype));
                Declaration::Foreign(names.collect(), "an external function")
            }
            Rule::dynamic => Declaration::Foreign(self.names(pair), "a dynamic template"),
            _ => Declaration::Local(self.local(pair)?),
        })
    }

    fn ranked_channel(&mut self, pair: &Pair) -> Parsed<Option<Expression>> {
        let channel = self.expression(pair)?;
        let default = matches!(&channel.kind, Kind::Name(name) if name.text == "default");
        Ok((!default).then_some(channel))
    }

    pub(super) fn local(&mut self, pair: &Pair) -> Parsed<Local> {
        if pair.as_rule() == Rule::old_constants {
            return Ok(Local::Variables(
                self.old_const(pair),
                self.all(pair, Rule::old_constant, Self::variable)?,
            ));
        }
        let spec = self.type_of(pair)?;
        self.syntax.modern |=
            pair.as_rule() != Rule::variables || spec.qualifiers.contains(&Qualifier::Const);
        Ok(match pair.as_rule() {
            Rule::variables => {
                Local::Variables(spec, self.all(pair, Rule::variable, Self::variable)?)
            }
            Rule::type_definition => {
                Local::Types(spec, self.all(pair, Rule::declarator, Self::declarator)?)
            }
            _ => Local::Function(Function {
                result: spec,
                name: self.first_name(pair),
                parameters: self.parameters_of(pair)?,
                body: self.block(&child(pair, Rule::block))?,
            }),
        })
    }

    /// The type that a bare `const` within `parent` means in 3.x.
    fn old_const(&mut self, parent: &Pair) -> TypeSpec {
        self.syntax.old = true;
        TypeSpec {
            qualifiers: vec![Qualifier::Const],
            base: BaseType::Int(None),
            span: self.span(&only(parent)),
        }
    }

    fn variable(&mut self, pair: &Pair) -> Parsed<Variable> {
        Ok(Variable {
            declarator: self.declarator(&only(pair))?,
            initialiser: self.maybe(pair, Rule::initialiser, Self::initialiser)?,
        })
    }

    fn initialiser(&mut self, pair: &Pair) -> Parsed<Initialiser> {
        if let Some(expression) = self.maybe(pair, Rule::expression, Self::expression)? {
            return Ok(Initialiser::Expression(expression));
        }
        let items = self.nested(pair, |this| {
            this.all(pair, Rule::item, |this, item| {
                Ok((this.names(item).pop(), this.initialiser(&child(item, Rule::initialiser))?))
            })
        });
        Ok(Initialiser::List(items?, self.span(pair)))
    }

    /// The parameters between the brackets within `parent`, if it has any.
    pub(super) fn parameters_of(&mut self, parent: &Pair) -> Parsed<Vec<Parameter>> {
        let list = self.maybe(parent, Rule::parameter_list, |this, list| {
            this.maybe(list, Rule::parameters, Self::parameters)
        })?;
        Ok(list.flatten().unwrap_or_default())
    }

    pub(super) fn parameters(&mut self, list: &Pair) -> Parsed<Vec<Parameter>> {
        self.syntax.old |= has(list, Rule::semicolon);
        let mut parameters: Vec<Parameter> = Vec::new();
        for pair in children(list, Rule::parameter) {
            let by_reference = has(&pair, Rule::ampersand);
            let declarator = self.declarator(&child(&pair, Rule::declarator))?;
            let spec = match (only(&pair).as_rule(), parameters.last()) {
                (Rule::type_spec, _) => {
                    let spec = self.type_of(&pair)?;
                    self.syntax.modern |=
                        by_reference || spec.qualifiers.contains(&Qualifier::Const);
                    self.syntax.old |=
                        !by_reference && matches!(spec.base, BaseType::Clock | BaseType::Channel);
                    spec
                }
                (Rule::const_word, _) => self.old_const(&pair),
                (_, Some(previous)) if !self.syntax.modern => {
                    self.syntax.old = true;
                    previous.spec.clone()
                }
                _ => {
                    return Err(Diagnostic::error(
                        declarator.name.span,
                        "a parameter needs a type and a name",
                    ));
                }
            };
            parameters.push(Parameter { spec, by_reference, declarator });
        }
        Ok(parameters)
    }
}
