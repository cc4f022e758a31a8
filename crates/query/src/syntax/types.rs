//! Builds types and declarators.

use pest::iterators::Pair;

use super::{Builder, Parsed, Rule, child, children, next};
use crate::ast::{BaseType, Declarator, Dimension, Qualifier, TypeSpec};

impl Builder<'_> {
    pub(super) fn type_spec(&mut self, pair: Pair<Rule>) -> Parsed<TypeSpec> {
        let span = self.span(&pair);
        let qualifiers =
            children(&pair, Rule::qualifier).map(|word| qualifier(word.as_str())).collect();
        let base = pair.into_inner().next_back().expect("a type ends in its base");
        let base = self.nested(span, |this| this.base_type(&base))?;
        Ok(TypeSpec { qualifiers, base, span })
    }

    fn base_type(&mut self, pair: &Pair<Rule>) -> Parsed<BaseType> {
        let mut bounds = children(pair, Rule::expression);
        Ok(match (pair.as_rule(), pair.as_str()) {
            (Rule::integer_type, _) => BaseType::Int(match bounds.next().zip(bounds.next()) {
                Some((low, high)) => {
                    Some(Box::new([self.expression(low)?, self.expression(high)?]))
                }
                None => None,
            }),
            (Rule::scalar_type, _) => {
                BaseType::Scalar(Box::new(self.expression(child(pair, Rule::expression))?))
            }
            (Rule::record_type, _) => {
                let groups = children(pair, Rule::fields).map(|group| self.fields(&group));
                BaseType::Record(groups.collect::<Parsed<_>>()?)
            }
            (Rule::name, _) => BaseType::Named(self.name(pair)),
            (_, "bool") => BaseType::Bool,
            (_, "clock") => BaseType::Clock,
            (_, "chan") => BaseType::Channel,
            _ => BaseType::Void,
        })
    }

    fn fields(&mut self, pair: &Pair<Rule>) -> Parsed<(TypeSpec, Vec<Declarator>)> {
        let spec = self.type_spec(child(pair, Rule::type_spec))?;
        let names = children(pair, Rule::declarator).map(|field| self.declarator(field));
        Ok((spec, names.collect::<Parsed<_>>()?))
    }

    pub(super) fn declarator(&mut self, pair: Pair<Rule>) -> Parsed<Declarator> {
        let name = self.name(&child(&pair, Rule::name));
        let dimensions = children(&pair, Rule::dimension).map(|dimension| {
            let inner = next(&mut dimension.into_inner());
            match inner.as_rule() {
                Rule::type_spec => self.type_spec(inner).map(Dimension::Type),
                _ => self.expression(inner).map(Dimension::Size),
            }
        });
        Ok(Declarator { name, dimensions: dimensions.collect::<Parsed<_>>()? })
    }
}

fn qualifier(word: &str) -> Qualifier {
    match word {
        "const" => Qualifier::Const,
        "meta" => Qualifier::Meta,
        "urgent" => Qualifier::Urgent,
        "broadcast" => Qualifier::Broadcast,
        _ => Qualifier::Hybrid,
    }
}
