//! The functions of libm that the interpreter lacks. The host's library does those that round, so
//! their last bit may differ from that of the target's.

use dagdbg_ir::Type;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;

use crate::interpreter::Interpreter;
use crate::program::{Stop, Value};
use crate::word::Sign::Signed;
use crate::word::Word;

#[derive(Clone, Copy)]
enum Function {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    /// It rounds to an integer of so many bits.
    Rounding(fn(f64) -> f64, u32),
    Scale,
    Split,
    Power,
}

#[derive(Clone, Copy)]
pub(in crate::simulator) struct Maths {
    function: Function,
    /// Of its floats, and of an `int`.
    width: u32,
    int: u32,
}

impl Maths {
    /// `word` is the width of an address, which tells those of `int` and `long`.
    pub(super) fn named(name: &str, word: u32) -> Option<Self> {
        let int = word.min(32);
        let find = |stem, width| Some((function(stem, word.max(32))?, width));
        let (function, width) = match name {
            "__powisf2" => (Function::Power, 32),
            "__powidf2" => (Function::Power, 64),
            _ => find(name, 64).or_else(|| find(name.strip_suffix('f')?, 32))?,
        };
        Some(Self {
            function,
            width,
            int,
        })
    }

    /// The types of its arguments and of its result.
    pub(super) fn types(self, word: u32) -> (Vec<Type>, Type) {
        let float = || super::scalar(self.width, true);
        match self.function {
            Function::Unary(_) => (vec![float()], float()),
            Function::Binary(_) => (vec![float(), float()], float()),
            Function::Rounding(_, result) => (vec![float()], Type::Int(result)),
            Function::Scale | Function::Power => (vec![float(), Type::Int(self.int)], float()),
            Function::Split => (vec![float(), Type::Int(word)], float()),
        }
    }

    pub(super) fn run(
        self,
        interpreter: &mut Interpreter<'_, '_>,
        arguments: &[Value],
    ) -> Result<Word, Stop> {
        let (first, last) = (&arguments[0][0], &arguments[arguments.len() - 1][0]);
        let x = first.to_float().unwrap_or_default();
        let count = i32::try_from(last.number(Signed)).unwrap_or_default();
        let exact = Double::from_bits(x.to_bits().into());
        let of_exact = |number: Double| f64::from_bits(number.to_bits() as u64);
        let result = match self.function {
            Function::Unary(function) => function(x),
            Function::Binary(function) => function(x, last.to_float().unwrap_or_default()),
            Function::Rounding(round, width) => return Ok(Word::wrapping(width, round(x) as i64)),
            Function::Scale => of_exact(exact.scalbn(count)),
            Function::Power => self.power(x, count),
            Function::Split => {
                let mut exponent = 0;
                let fraction = of_exact(exact.frexp(&mut exponent));
                let exponent = Word::wrapping(self.int, if x.is_finite() { exponent } else { 0 });
                interpreter.store(last.low_u64(), &Type::Int(self.int), &exponent.into())?;
                fraction
            }
        };
        Ok(Word::of_float(self.width, result))
    }

    /// By squaring, and rounded at each step, as libgcc does it.
    fn power(self, mut base: f64, exponent: i32) -> f64 {
        let round = |number: f64| {
            if self.width == 32 {
                f64::from(number as f32)
            } else {
                number
            }
        };
        let (mut result, mut rest) = (1.0, exponent.unsigned_abs());
        while rest > 0 {
            if rest % 2 == 1 {
                result = round(result * base);
            }
            (base, rest) = (round(base * base), rest / 2);
        }
        if exponent < 0 { 1.0 / result } else { result }
    }
}

fn function(name: &str, long: u32) -> Option<Function> {
    Some(match name {
        "sin" => Function::Unary(f64::sin),
        "cos" => Function::Unary(f64::cos),
        "tan" => Function::Unary(f64::tan),
        "asin" => Function::Unary(f64::asin),
        "acos" => Function::Unary(f64::acos),
        "atan" => Function::Unary(f64::atan),
        "exp" => Function::Unary(f64::exp),
        "exp2" => Function::Unary(f64::exp2),
        "log" => Function::Unary(f64::ln),
        "log2" => Function::Unary(f64::log2),
        "log10" => Function::Unary(f64::log10),
        "pow" => Function::Binary(f64::powf),
        "atan2" => Function::Binary(f64::atan2),
        "lround" => Function::Rounding(f64::round, long),
        "llround" => Function::Rounding(f64::round, 64),
        "lrint" => Function::Rounding(f64::round_ties_even, long),
        "llrint" => Function::Rounding(f64::round_ties_even, 64),
        "ldexp" | "scalbn" => Function::Scale,
        "frexp" => Function::Split,
        _ => return None,
    })
}
