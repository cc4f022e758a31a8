//! From types as written to types.

use tockwise_ir::{ChannelKind, Interval, Span};

use super::{Lowered, Lowerer, all};
use crate::ast::{BaseType, Declarator, Dimension, Expression, Kind, Qualifier, TypeSpec};
use crate::syntax::too_deep;
use crate::types::{Qualified, Type};
use crate::{Symbol, limits};

impl Lowerer<'_> {
    /// The type of a variable, parameter or result, which must have values.
    pub fn type_spec(&mut self, spec: &TypeSpec) -> Lowered<Qualified> {
        let qualified = self.possibly_empty(spec)?;
        match qualified.ty.range() {
            Some(range) if range.count() == 0 => {
                self.bad_value(spec.span, format!("the range {range} is empty"))
            }
            _ => Ok(qualified),
        }
    }

    /// The type and values of a quantifier, select or loop. There may be none.
    pub fn domain(&mut self, spec: &TypeSpec) -> Lowered<(Type, Interval)> {
        let ty = self.possibly_empty(spec)?.ty;
        match ty.range() {
            Some(range) => Ok((ty, range)),
            None => self.error(spec.span, "expected a bounded integer type or a scalar set"),
        }
    }

    fn possibly_empty(&mut self, spec: &TypeSpec) -> Lowered<Qualified> {
        let mut qualified = match &spec.base {
            BaseType::Int(None) if spec.qualifiers.contains(&Qualifier::Const) => {
                Type::ANY_INT.into()
            }
            BaseType::Int(None) => Type::INT.into(),
            BaseType::Int(Some(bounds)) => {
                let (low, high) = (self.constant(&bounds[0]), self.constant(&bounds[1]));
                Type::bounded(Interval::new(low?, high?)).into()
            }
            BaseType::Scalar(size) => {
                let size = self.size(size)? as u32;
                self.scope.scalar_sets += 1;
                Type::Scalar { set: self.scope.scalar_sets - 1, size }.into()
            }
            BaseType::Bool => Type::Bool.into(),
            BaseType::Clock => Type::Clock.into(),
            BaseType::Channel => Type::Channel { kind: ChannelKind::Binary, urgent: false }.into(),
            BaseType::Void => Type::Void.into(),
            BaseType::Record(groups) => self.record(groups, spec.span)?.into(),
            BaseType::Named(name) => match self.lookup(name, "type")? {
                Symbol::Type(qualified) => qualified,
                _ => return self.error(name.span, format!("`{}` is not a type", name.text)),
            },
        };
        for &qualifier in &spec.qualifiers {
            self.qualify(&mut qualified, qualifier, spec.span)?;
        }
        Ok(qualified)
    }

    fn qualify(
        &mut self,
        qualified: &mut Qualified,
        qualifier: Qualifier,
        span: Span,
    ) -> Lowered<()> {
        match (qualifier, &mut qualified.ty) {
            (Qualifier::Const | Qualifier::Meta, ty) if ty.has_identity() => {
                return self.error(span, "clocks and channels cannot be `const` or `meta`");
            }
            (Qualifier::Const, _) => qualified.constant = true,
            (Qualifier::Meta, _) => qualified.meta = true,
            (Qualifier::Urgent, Type::Channel { urgent, .. }) => *urgent = true,
            (Qualifier::Broadcast, Type::Channel { kind, .. }) => *kind = ChannelKind::Broadcast,
            (Qualifier::Hybrid, ty @ Type::Clock) => *ty = Type::HYBRID_CLOCK,
            (Qualifier::Hybrid, _) => return self.error(span, "only a clock can be `hybrid`"),
            _ => return self.error(span, "only a channel can be `urgent` or `broadcast`"),
        }
        Ok(())
    }

    fn record(&mut self, groups: &[(TypeSpec, Vec<Declarator>)], span: Span) -> Lowered<Type> {
        let mut fields = Vec::new();
        let mut names = foldhash::HashSet::default();
        for (spec, declarators) in groups {
            let base = self.type_spec(spec)?;
            if base.ty.size().channels > 0 {
                return self.error(spec.span, "a struct cannot hold channels");
            }
            for declarator @ Declarator { name, .. } in declarators {
                if !names.insert(&name.text) {
                    return self.error(
                        name.span,
                        format!("the field `{}` is already declared", name.text),
                    );
                }
                fields.push((name.text.clone(), self.declared_type(&base, declarator)?.ty));
            }
        }
        self.within_limits(Type::record(fields), span)
    }

    /// The type that `declarator` gives its name.
    pub fn declared_type(
        &mut self,
        base: &Qualified,
        declarator: &Declarator,
    ) -> Lowered<Qualified> {
        let mut declared = base.clone();
        if let Type::Void = base.ty {
            return self.error(declarator.name.span, "only the result of a function can be `void`");
        }
        let indices =
            all(declarator.dimensions.iter().map(|dimension| self.index_type(dimension)))?;
        for (index, range) in indices.into_iter().rev() {
            declared.ty =
                self.within_limits(Type::array(index, range, declared.ty), declarator.name.span)?;
        }
        Ok(declared)
    }

    fn index_type(&mut self, dimension: &Dimension) -> Lowered<(Type, Interval)> {
        let (ty, span) = match dimension {
            Dimension::Type(spec) => (self.type_spec(spec)?.ty, spec.span),
            Dimension::Size(size) => match &size.kind {
                Kind::Name(name)
                    if let Some(Symbol::Type(named)) = self.find_or_predeclared(&name.text) =>
                {
                    (named.ty, size.span)
                }
                _ => (Type::bounded(Interval::new(0, self.size(size)? - 1)), size.span),
            },
        };
        match (ty.range(), ty) {
            (Some(range), ty @ Type::Scalar { .. }) => Ok((ty, range)),
            (Some(range), _) => Ok((Type::bounded(range), range)),
            (None, _) => {
                self.error(span, "an array is indexed by a bounded integer type or a scalar set")
            }
        }
    }

    fn size(&mut self, size: &Expression) -> Lowered<i32> {
        match self.constant(size)? {
            count @ 1.. => Ok(count),
            count => {
                self.bad_value(size.span, format!("a size must be at least 1, but this is {count}"))
            }
        }
    }

    fn within_limits(&mut self, ty: Type, span: Span) -> Lowered<Type> {
        if ty.layout().depth > limits::NESTING {
            return Err(self.report(too_deep(span)));
        }
        if ty.layout().leaves > limits::ELEMENTS {
            return self.bad_value(
                span,
                format!("this has more than the limit of {} elements", limits::ELEMENTS),
            );
        }
        Ok(ty)
    }
}
