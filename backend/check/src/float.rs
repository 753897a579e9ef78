//! Operations on `f32` and `f64`, by the host's arithmetic.
//!
//! An `f32` is worked on as an `f64`, which has enough bits that rounding twice does no harm.

mod soft;

use std::cmp::Ordering;

use dashu_int::IBig;

use crate::condition::Condition;
use crate::word::{Sign, Word, ones};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// With one rounding.
    MultiplyAdd,
    SquareRoot,
    Floor,
    Ceiling,
    Truncate,
    /// To another format.
    Convert,
    FromInteger(Sign),
    ToInteger(Sign),
    Compare(Condition),
    /// -1, 0 or 1, as a runtime's comparisons give. `None` leaves unordered operands open.
    Order {
        unordered: Option<Ordering>,
    },
}

pub(crate) fn is_supported(width: u32) -> bool {
    matches!(width, 32 | 64)
}

impl Word {
    /// Its value as an `f32` or an `f64`, if it is defined and has such a width.
    pub fn to_float(&self) -> Option<f64> {
        (self.is_defined() && is_supported(self.width)).then(|| read(self))
    }

    /// A NaN may have any payload and sign, so none of its bits count.
    pub(crate) fn of_float(width: u32, number: f64) -> Self {
        let word = match width {
            32 => Self::new(width, (number as f32).to_bits()),
            _ => Self::new(width, number.to_bits()),
        };
        match number.is_nan() {
            true => word.with_undefined(ones(width)),
            false => word,
        }
    }
}

impl FloatOperation {
    /// The generic nodes that are one operation, with how many of their operands it takes.
    pub(crate) fn named(opcode: &str) -> Option<(Self, usize)> {
        Some(match opcode {
            "fadd" => (Self::Add, 2),
            "fsub" => (Self::Subtract, 2),
            "fmul" => (Self::Multiply, 2),
            "fdiv" => (Self::Divide, 2),
            "frem" => (Self::Remainder, 2),
            "fma" => (Self::MultiplyAdd, 3),
            "fsqrt" => (Self::SquareRoot, 1),
            "ffloor" => (Self::Floor, 1),
            "fceil" => (Self::Ceiling, 1),
            "ftrunc" => (Self::Truncate, 1),
            "fp_extend" | "fp_round" => (Self::Convert, 1),
            "sint_to_fp" => (Self::FromInteger(Sign::Signed), 1),
            "uint_to_fp" => (Self::FromInteger(Sign::Unsigned), 1),
            "fp_to_sint" => (Self::ToInteger(Sign::Signed), 1),
            "fp_to_uint" => (Self::ToInteger(Sign::Unsigned), 1),
            _ => return None,
        })
    }

    /// The widths of the floats among its operands and its result.
    fn formats(self, operand_width: u32, result_width: u32) -> [u32; 2] {
        match self {
            Self::FromInteger(_) => [result_width; 2],
            Self::ToInteger(_) | Self::Compare(_) | Self::Order { .. } => [operand_width; 2],
            _ => [operand_width, result_width],
        }
    }

    /// Whether its operands are floats, and whether its result is one.
    pub(crate) fn has_floats(self) -> [bool; 2] {
        match self {
            Self::FromInteger(_) => [false, true],
            Self::ToInteger(_) | Self::Compare(_) | Self::Order { .. } => [true, false],
            _ => [true, true],
        }
    }

    /// Whether its floats are of widths that have only one format.
    pub(crate) fn works_on(self, operand_width: u32, result_width: u32) -> bool {
        self.formats(operand_width, result_width)
            .into_iter()
            .all(is_supported)
    }

    /// Whether it is known for floats of these widths, given that their formats are IEEE's.
    pub(crate) fn works_on_ieee(self, operand_width: u32, result_width: u32) -> bool {
        let mut formats = self.formats(operand_width, result_width).into_iter();
        formats.all(|it| is_supported(it) || (soft::is_soft(it) && self != Self::MultiplyAdd))
    }

    /// `None` is poison.
    pub(crate) fn apply(self, width: u32, operands: &[&Word]) -> Option<Word> {
        let (first, last) = (*operands.first()?, *operands.last()?);
        let result = match self.works_on(first.width, width) {
            true => self.on_host(width, operands)?,
            false => soft::apply(self, width, first, last)?,
        };
        Some(result.poisoned_if(operands.iter().any(|operand| !operand.is_defined())))
    }

    /// What a comparison gives for operands that are so ordered.
    fn of_order(self, width: u32, order: Option<Ordering>) -> Option<Word> {
        match self {
            Self::Compare(condition) => {
                let holds = order.map(|order| condition.holds(order));
                Some(Word::new(width, holds.or(condition.holds_if_unordered())?))
            }
            Self::Order { unordered } => Some(Word::wrapping(width, order.or(unordered)? as i8)),
            _ => None,
        }
    }

    fn on_host(self, width: u32, operands: &[&Word]) -> Option<Word> {
        let first = operands.first()?;
        let [a, b, c] = [0, 1, 2].map(|at| read(operands.get(at).unwrap_or(first)));
        let float = |number| Word::of_float(width, number);
        Some(match self {
            Self::Add => float(a + b),
            Self::Subtract => float(a - b),
            Self::Multiply => float(a * b),
            Self::Divide => float(a / b),
            Self::Remainder => float(a % b),
            Self::MultiplyAdd if width == 32 => {
                float((a as f32).mul_add(b as f32, c as f32).into())
            }
            Self::MultiplyAdd => float(a.mul_add(b, c)),
            Self::SquareRoot => float(a.sqrt()),
            Self::Floor => float(a.floor()),
            Self::Ceiling => float(a.ceil()),
            Self::Truncate => float(a.trunc()),
            Self::Convert => float(a),
            Self::FromInteger(sign) if width == 32 => {
                float(first.number(sign).to_f32().value().into())
            }
            Self::FromInteger(sign) => float(first.number(sign).to_f64().value()),
            Self::ToInteger(sign) => {
                let number = IBig::try_from(a.trunc()).ok()?;
                let word = Word::wrapping(width, number.clone());
                (word.number(sign) == number).then_some(word)?
            }
            Self::Compare(_) | Self::Order { .. } => self.of_order(width, a.partial_cmp(&b))?,
        })
    }
}

fn read(word: &Word) -> f64 {
    match word.width {
        32 => f32::from_bits(word.low_u64() as u32).into(),
        _ => f64::from_bits(word.low_u64()),
    }
}
