//! What a place or a reference names, once every address is known.

use tockwise_ir::{Base, Expr, Id, Index, Place, SlotId, Statement};

use super::build;

/// Slots or clocks. Both are kept as slots, since a reference does not say which it is.
#[derive(Clone, Debug)]
pub(super) enum Target {
    Place(Place<SlotId>),
    /// The first if the test is true. Neither it nor an index within can change or fault.
    Choice(Expr, Box<[Target; 2]>),
}

/// The flat `place` as one of another kind.
pub(super) fn cast<I: Id, J: Id>(place: Place<I>) -> Place<J> {
    Place { base: Base::Fixed(J::new(build::base(&place).index())), indices: place.indices }
}

impl Target {
    /// Combines what `leaf` gives for each place.
    fn fold<T>(
        &self,
        leaf: &mut dyn FnMut(&Place<SlotId>) -> T,
        choose: &dyn Fn(Expr, T, T) -> T,
    ) -> T {
        match self {
            Self::Place(place) => leaf(place),
            Self::Choice(test, ways) => {
                choose(test.clone(), ways[0].fold(leaf, choose), ways[1].fold(leaf, choose))
            }
        }
    }

    pub fn map(&self, mut map: impl FnMut(Place<SlotId>) -> Place<SlotId>) -> Self {
        self.fold(&mut |place| Self::Place(map(place.clone())), &|test, then, otherwise| {
            Self::Choice(test, Box::new([then, otherwise]))
        })
    }

    pub fn further(&self, count: usize) -> Self {
        self.map(|place| build::further(place, count))
    }

    pub fn element(&self, index: &Index) -> Self {
        self.map(|place| build::element(place, index.clone()))
    }

    pub fn value(&self, mut of: impl FnMut(&Place<SlotId>) -> Expr) -> Expr {
        self.fold(&mut of, &build::conditional)
    }

    pub fn load(&self) -> Expr {
        self.value(|place| Expr::Load(place.clone()))
    }

    pub fn code(&self, mut of: impl FnMut(&Place<SlotId>) -> Vec<Statement>) -> Vec<Statement> {
        self.fold(&mut of, &build::branch)
    }

    pub fn places(&self) -> Vec<Place<SlotId>> {
        self.fold(&mut |place| vec![place.clone()], &|_, a, b| [a, b].concat())
    }

    /// The values of all its indices.
    pub fn indices(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Place(place) => place.indices.iter_mut().map(|it| &mut it.value).collect(),
            Self::Choice(_, ways) => ways.iter_mut().flat_map(Self::indices).collect(),
        }
    }
}
