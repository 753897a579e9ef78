//! The intrinsics on floats, most of which are functions of libm too.

use dagdbg_ir::{Flags, FloatKind, Type};
use dashu_int::IBig;

use super::compute::{self, plain, with_sign};
use crate::float::is_supported;
use crate::operation::Operation;
use crate::program::{Stop, Types, Value};
use crate::word::Sign::{self, Signed, Unsigned};
use crate::word::{Word, ones};

/// A function's name for `double`, the stem of its intrinsic, and how many arguments it takes.
const LIBM: [(&str, &str, usize); 14] = [
    ("sqrt", "sqrt", 1),
    ("fabs", "fabs", 1),
    ("floor", "floor", 1),
    ("ceil", "ceil", 1),
    ("trunc", "trunc", 1),
    ("rint", "rint", 1),
    ("nearbyint", "rint", 1),
    ("roundeven", "rint", 1),
    ("round", "round", 1),
    ("copysign", "copysign", 2),
    ("fmin", "minnum", 2),
    ("fmax", "maxnum", 2),
    ("fmod", "fmod", 2),
    ("fma", "fma", 3),
];

pub(crate) fn of_libm(name: &str) -> Option<(&'static str, usize, FloatKind)> {
    LIBM.iter()
        .find_map(|&(known, stem, count)| match name.strip_prefix(known)? {
            "" => Some((stem, count, FloatKind::Double)),
            "f" => Some((stem, count, FloatKind::Float)),
            _ => None,
        })
}

pub(super) fn negated(flags: Flags, value: &[Word], ty: &Type) -> Result<Value, Stop> {
    require_one_sign(ty)?;
    let flip = |sign: &Word| plain(Operation::Xor, 1, &[sign, &Word::new(1, 1u8)]);
    let is_open = compute::promises(flags).fast_math;
    Ok(value
        .iter()
        .map(|it| with_sign(it, flip).poisoned_if(is_open))
        .collect())
}

fn require_one_sign(ty: &Type) -> Result<(), Stop> {
    match ty.scalar() {
        Type::Float(FloatKind::PpcFp128) => Err(Stop::unknown("a ppc_fp128")),
        _ => Ok(()),
    }
}

/// `None` if the stem is not that of an intrinsic on floats.
pub(super) fn apply(
    types: &Types,
    stem: &str,
    flags: Flags,
    arguments: &[Value],
    result: &Type,
) -> Option<Result<Value, Stop>> {
    let width = types.width(result).ok()?;
    let first = arguments.first()?;
    let lane = |lane: usize| {
        let words = Vec::from_iter(arguments.iter().map(|it| compute::at(it, lane)));
        let word = on_bits(stem, &words).or_else(|| on_numbers(stem, width, &words))?;
        Some(word.poisoned_if(compute::promises(flags).fast_math))
    };
    let value = (0..first.len()).map(lane).collect::<Option<_>>()?;
    Some(require_one_sign(result).map(|()| value))
}

/// Those that work on a float of any format.
fn on_bits(stem: &str, words: &[&Word]) -> Option<Word> {
    match (stem, words) {
        ("fabs", [a]) => Some(with_sign(a, |_| Word::new(1, 0u8))),
        ("copysign", [a, b]) => Some(with_sign(a, |_| b.slice(b.width - 1, 1))),
        _ => None,
    }
}

fn on_numbers(stem: &str, width: u32, words: &[&Word]) -> Option<Word> {
    let first = words[0];
    is_supported(first.width).then_some(())?;
    let number = |word: &Word| word.clone().settled().to_float();
    let float = |number| Word::of_float(width, number);
    let a = number(first)?;
    let result = match (stem, &words[1..]) {
        ("sqrt", []) => float(a.sqrt()),
        ("floor", []) => float(a.floor()),
        ("ceil", []) => float(a.ceil()),
        ("trunc", []) => float(a.trunc()),
        ("round", []) => float(a.round()),
        ("rint" | "nearbyint" | "roundeven", []) => float(a.round_ties_even()),
        ("canonicalize", []) => float(a),
        ("lround" | "llround", []) => integer(width, a.round()),
        ("lrint" | "llrint", []) => integer(width, a.round_ties_even()),
        ("fptosi.sat", []) => saturated(width, a, Signed),
        ("fptoui.sat", []) => saturated(width, a, Unsigned),
        ("is.fpclass", [classes]) => {
            Word::new(1, classes.low_u64() & u64::from(class(first)?) != 0)
        }
        ("fmod", [b]) => float(a % number(b)?),
        ("fma", [b, c]) => fused(width, [a, number(b)?, number(c)?]),
        ("fmuladd", [b, c]) => either_rounding(width, [a, number(b)?, number(c)?]),
        (_, [b]) => extreme(stem, [first, b], [a, number(b)?])?,
        _ => return None,
    };
    Some(result.poisoned_if(words.iter().any(|it| !it.is_defined())))
}

fn fused(width: u32, [a, b, c]: [f64; 3]) -> Word {
    match width {
        32 => Word::of_float(width, (a as f32).mul_add(b as f32, c as f32).into()),
        _ => Word::of_float(width, a.mul_add(b, c)),
    }
}

/// The compiler chooses whether the product is rounded.
fn either_rounding(width: u32, [a, b, c]: [f64; 3]) -> Word {
    let product = if width == 32 {
        f64::from((a * b) as f32)
    } else {
        a * b
    };
    let (once, twice) = (fused(width, [a, b, c]), Word::of_float(width, product + c));
    match once == twice {
        true => once,
        false => once.with_undefined(ones(width)),
    }
}

fn extreme(stem: &str, words: [&Word; 2], [a, b]: [f64; 2]) -> Option<Word> {
    let (width, (direction, kind)) = (words[0].width, stem.split_at_checked(3)?);
    let is_first = match direction {
        "min" => a.total_cmp(&b).is_le(),
        "max" => a.total_cmp(&b).is_ge(),
        _ => return None,
    };
    let chosen = Word::of_float(
        width,
        match kind {
            "imum" if a.is_nan() || b.is_nan() => f64::NAN,
            "imum" | "num" | "imumnum" if b.is_nan() || (is_first && !a.is_nan()) => a,
            "imum" | "num" | "imumnum" => b,
            _ => return None,
        },
    );
    // What `minnum` makes of a signalling NaN, and of two zeros, differs between releases.
    let is_open =
        kind == "num" && (a == b && a == 0.0 || words.iter().any(|it| class(it) == Some(1)));
    Some(if is_open {
        chosen.with_undefined(ones(width))
    } else {
        chosen
    })
}

fn integer(width: u32, whole: f64) -> Word {
    let number = IBig::try_from(whole).ok();
    let word = Word::wrapping(width, number.clone().unwrap_or_default());
    let fits = number == Some(word.number(Signed));
    word.poisoned_if(!fits)
}

fn saturated(width: u32, float: f64, sign: Sign) -> Word {
    let [least, greatest] = crate::arithmetic::limits(sign, width);
    let number = IBig::try_from(float.clamp(f64::MIN, f64::MAX).trunc());
    Word::wrapping(width, number.unwrap_or_default().clamp(least, greatest))
}

/// The bit that stands for a float's class in `llvm.is.fpclass` and in `nofpclass`.
pub(super) fn class(float: &Word) -> Option<u16> {
    use std::num::FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
    let bits = float.low_u64();
    let (category, is_quiet) = match float.width {
        32 => (f32::from_bits(bits as u32).classify(), bits >> 22 & 1),
        64 => (f64::from_bits(bits).classify(), bits >> 51 & 1),
        _ => return None,
    };
    let from_zero = match category {
        Nan => return Some(1 << is_quiet),
        Zero => 0,
        Subnormal => 1,
        Normal => 2,
        Infinite => 3,
    };
    Some(if float.is_negative() {
        1 << (5 - from_zero)
    } else {
        1 << (6 + from_zero)
    })
}
