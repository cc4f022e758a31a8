//! The names that every model has, unless it declares them itself.

use tockwise_ir::Interval;

use crate::types::{FLOATING_POINT, Type};
use crate::{Builtin, Symbol};

const MATHEMATICS: &str = "FLT_MIN FLT_MAX DBL_MIN DBL_MAX M_PI M_PI_2 M_PI_4 M_E M_LOG2E \
    M_LOG10E M_LN2 M_LN10 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 \
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 \
    fabs fdim fint floor fma fmax fmin fmod fpclassify hypot ilogb isfinite isinf isnan isnormal \
    isunordered ldexp lgamma ln log log10 log1p log2 logb nextafter pow round signbit sin sinh \
    sqrt tan tanh tgamma trunc \
    random random_arcsine random_beta random_gamma random_normal random_poisson random_tri \
    random_weibull";

pub(crate) fn predeclared(name: &str) -> Option<Symbol> {
    let constant = |value| Symbol::Constant(value, Type::ANY_INT);
    let integer = |low, high| Symbol::Type(Type::bounded(Interval::new(low, high)).into());
    Some(match name {
        "INT8_MIN" => constant(i8::MIN.into()),
        "INT8_MAX" => constant(i8::MAX.into()),
        "UINT8_MAX" => constant(u8::MAX.into()),
        "INT16_MIN" => constant(i16::MIN.into()),
        "INT16_MAX" => constant(i16::MAX.into()),
        "UINT16_MAX" => constant(u16::MAX.into()),
        "INT32_MIN" => constant(i32::MIN),
        "INT32_MAX" => constant(i32::MAX),
        "int8_t" => integer(i8::MIN.into(), i8::MAX.into()),
        "uint8_t" => integer(0, u8::MAX.into()),
        "int16_t" => integer(i16::MIN.into(), i16::MAX.into()),
        "uint16_t" => integer(0, u16::MAX.into()),
        "int32_t" => integer(i32::MIN, i32::MAX),
        "double" => Symbol::Type(Type::DOUBLE.into()),
        "string" => Symbol::Type(Type::STRING.into()),
        "abs" => Symbol::Builtin(Builtin::Abs),
        "deadlock" => Symbol::Builtin(Builtin::Deadlock),
        "exit" | "numOf" => Symbol::Builtin(Builtin::Dynamic),
        _ if MATHEMATICS.split(' ').any(|known| known == name) => Symbol::Opaque(FLOATING_POINT),
        _ => return None,
    })
}
