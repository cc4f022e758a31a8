//! UPPAAL's reserved words, and names that avoid them.

use std::collections::{HashMap, HashSet};

use crate::names::Namer;

/// What the UTAP library reserves or predeclares in a model, and the two jumps.
const RESERVED: &str = "and assert assign after_update before_update bool branchpoint break \
    broadcast chan clock commit const continue deadlock default do double dynamic else exists \
    exit false for forall gantt guard hybrid if imply import init int IO location meta not or \
    priority probability process progress query return scalar select spawn state string struct sum \
    sync system trans true typedef urgent void while xor \
    abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 \
    fabs fdim fint floor fma fmax fmin fmod fpclassify hypot ilogb isfinite isinf isnan isnormal \
    isunordered ldexp lgamma ln log log10 log1p log2 logb nextafter pow random random_arcsine \
    random_beta random_gamma random_normal random_poisson random_tri random_weibull round signbit \
    sin sinh sqrt tan tanh tgamma trunc \
    INT8_MIN INT8_MAX UINT8_MAX INT16_MIN INT16_MAX UINT16_MAX INT32_MIN INT32_MAX int8_t uint8_t \
    int16_t uint16_t int32_t FLT_MIN FLT_MAX DBL_MIN DBL_MAX M_PI M_PI_2 M_PI_4 M_E M_LOG2E \
    M_LOG10E M_LN2 M_LN10 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 __RESET__";

/// A model may declare these, but no query can name them.
const RESERVED_IN_QUERIES: &str = "control control_t foreach imitate loadStrategy maxE maxPr minE \
    minPr numOf Pmax Pr sat saveStrategy simulate strategy under X";

/// Keeps a name where it can. Any other name that it gives is one that the model has nowhere.
pub struct Words {
    reserved: Namer,
    everything: Namer,
    /// The stand-ins of each name so far. Scopes share them, so that like processes read alike.
    aliases: HashMap<String, Vec<String>>,
}

impl Words {
    /// `names` are all those of the model, and `asked` the words that queries must be able to use.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>, asked: &HashSet<&str>) -> Self {
        let mut reserved = Namer::new(RESERVED);
        for word in RESERVED_IN_QUERIES.split(' ').filter(|word| asked.contains(word)) {
            reserved.reserve(word);
        }
        let mut everything = reserved.clone();
        names.into_iter().for_each(|name| _ = everything.reserve(name));
        Self { reserved, everything, aliases: HashMap::new() }
    }

    pub fn is_legal(&self, name: &str) -> bool {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(is_word_character)
            && !self.reserved.is_taken(name)
    }

    /// `wish` or the first of its stand-ins that `is_free`.
    pub fn pick(&mut self, wish: &str, is_free: impl Fn(&str) -> bool) -> String {
        if self.is_legal(wish) && is_free(wish) {
            return wish.to_owned();
        }
        let aliases = self.aliases.entry(wish.to_owned()).or_default();
        if let Some(alias) = aliases.iter().find(|alias| is_free(alias)) {
            return alias.clone();
        }
        let alias = self.everything.claim(wish);
        aliases.push(alias.clone());
        alias
    }

    /// As [`pick`](Self::pick) in a scope that has `taken` some names, which the new one joins.
    pub fn declare(
        &mut self,
        wish: &str,
        taken: &mut HashSet<String>,
        is_blocked: impl Fn(&str) -> bool,
    ) -> String {
        let name = self.pick(wish, |name| !taken.contains(name) && !is_blocked(name));
        taken.insert(name.clone());
        name
    }

    /// A name like `wish` that nothing else has, in any scope.
    pub fn fresh(&mut self, wish: &str) -> String {
        self.everything.claim(wish)
    }

    /// What a field of a struct is called.
    pub fn field(&mut self, name: &str) -> String {
        self.pick(name, |_| true)
    }
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '#')
}

/// The names and numbers in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_character(c)).filter(|word| !word.is_empty())
}
