//! What the functions of a compiler's runtime do, by their names in libgcc and in MSP430's EABI.

use std::cmp::Ordering::{Greater, Less};

use crate::condition::Condition;
use crate::float::FloatOperation;
use crate::operation::{MULTIPLY, OfZero, Operation};
use crate::word::Sign::{self, Signed, Unsigned};

/// A count of a shift comes as an `int`, of which only this much can matter.
pub(crate) const COUNT_WIDTH: u32 = 8;
/// Small results are extended to whatever an `int` is.
const SMALL_RESULT_WIDTH: u32 = 16;

/// A function that touches no memory.
pub(crate) struct Libcall {
    pub(crate) operation: Operation,
    /// The width of each argument.
    pub(crate) arguments: Vec<u32>,
    pub(crate) result: u32,
}

impl Libcall {
    pub(crate) fn named(name: &str) -> Option<Self> {
        if let Some(name) = name.strip_prefix("__mspabi_") {
            return of_msp430(name);
        }
        match name.strip_prefix("__") {
            Some(name) => conversion(name).or_else(|| of_libgcc(name)),
            None => of_libm(name, 64).or_else(|| of_libm(name.strip_suffix('f')?, 32)),
        }
    }

    fn new(operation: Operation, arguments: &[u32], result: u32) -> Self {
        Self {
            operation,
            arguments: arguments.to_vec(),
            result,
        }
    }

    fn float(operation: FloatOperation, arguments: &[u32], result: u32) -> Self {
        Self::new(Operation::Float(operation), arguments, result)
    }
}

fn integer_mode(mode: &str) -> Option<u32> {
    let position = ["qi", "hi", "si", "di", "ti"]
        .iter()
        .position(|it| *it == mode);
    position.map(|position| 8 << position)
}

fn float_mode(mode: &str) -> Option<u32> {
    let position = ["hf", "sf", "df", "tf"].iter().position(|it| *it == mode);
    position.map(|position| 16 << position)
}

fn split_mode(name: &str) -> Option<(&str, &str)> {
    name.split_at_checked(name.len().checked_sub(2)?)
}

/// `muldi3`, `ltsf2`: a stem, a mode, and the number of operands.
fn of_libgcc(name: &str) -> Option<Libcall> {
    let (stem, mode) = split_mode(name.strip_suffix(['2', '3'])?)?;
    match integer_mode(mode) {
        Some(width) => on_integers(stem, width),
        None => on_floats(stem, float_mode(mode)?),
    }
}

fn on_integers(stem: &str, width: u32) -> Option<Libcall> {
    let binary = |operation| Libcall::new(operation, &[width, width], width);
    let shift = |operation| Libcall::new(operation, &[width, COUNT_WIDTH], width);
    let count = |operation| Libcall::new(operation, &[width], SMALL_RESULT_WIDTH);
    Some(match stem {
        "mul" => binary(MULTIPLY),
        "div" => binary(Operation::Divide(Signed)),
        "udiv" => binary(Operation::Divide(Unsigned)),
        "mod" => binary(Operation::Remainder(Signed)),
        "umod" => binary(Operation::Remainder(Unsigned)),
        "ashl" => shift(Operation::ShiftLeft),
        "ashr" => shift(Operation::ShiftRight(Signed)),
        "lshr" => shift(Operation::ShiftRight(Unsigned)),
        "clz" => count(Operation::LeadingZeros(OfZero::Poison)),
        "ctz" => count(Operation::TrailingZeros(OfZero::Poison)),
        "popcount" => count(Operation::CountOnes),
        _ => return None,
    })
}

fn on_floats(stem: &str, width: u32) -> Option<Libcall> {
    let binary = |operation| Libcall::float(operation, &[width, width], width);
    let test = |operation| Libcall::float(operation, &[width, width], SMALL_RESULT_WIDTH);
    let order = |unordered| test(FloatOperation::Order { unordered });
    Some(match stem {
        "add" => binary(FloatOperation::Add),
        "sub" => binary(FloatOperation::Subtract),
        "mul" | "mpy" => binary(FloatOperation::Multiply),
        "div" => binary(FloatOperation::Divide),
        "eq" | "ne" | "lt" | "le" => order(Some(Greater)),
        "gt" | "ge" => order(Some(Less)),
        "cmp" => order(None),
        "unord" => test(FloatOperation::Compare(Condition::named("setuo")?)),
        _ => return None,
    })
}

/// `fixdfsi`, `extendsfdf2`: a stem and two modes.
fn conversion(name: &str) -> Option<Libcall> {
    let (rest, to) = split_mode(name.trim_end_matches('2'))?;
    let (stem, from) = split_mode(rest)?;
    let operation = match stem {
        "extend" | "trunc" => FloatOperation::Convert,
        "fix" => FloatOperation::ToInteger(Signed),
        "fixuns" => FloatOperation::ToInteger(Unsigned),
        "float" => FloatOperation::FromInteger(Signed),
        "floatun" => FloatOperation::FromInteger(Unsigned),
        _ => return None,
    };
    let width = |mode| integer_mode(mode).or(float_mode(mode));
    Some(Libcall::float(operation, &[width(from)?], width(to)?))
}

fn of_libm(name: &str, width: u32) -> Option<Libcall> {
    let opcode = match name {
        "fmod" => "frem".to_owned(),
        "sqrt" | "floor" | "ceil" | "trunc" => format!("f{name}"),
        _ => return None,
    };
    let (operation, count) = FloatOperation::named(&opcode)?;
    Some(Libcall::float(operation, &[width; 2][..count], width))
}

fn of_msp430(name: &str) -> Option<Libcall> {
    let (stem, suffix) = name.split_at_checked(3)?;
    let float = |letter: &str| float_mode(if letter == "f" { "sf" } else { "df" });
    let is_float = |letter: &str| matches!(letter, "f" | "d");
    match (stem, suffix) {
        ("sll", "l") => on_integers("ashl", 32),
        ("sra", "l") => on_integers("ashr", 32),
        ("srl", "l") => on_integers("lshr", 32),
        ("mpy", "i") => on_integers("mul", 16),
        ("mpy", "l") => on_integers("mul", 32),
        ("mpy", "ll") => on_integers("mul", 64),
        ("cvt", "fd") => conversion("extendsfdf"),
        ("cvt", "df") => conversion("truncdfsf"),
        (_, letter) if is_float(letter) => on_floats(stem, float(letter)?),
        ("div" | "rem", integer) => {
            let (sign, width) = msp430_integer(integer)?;
            let unsigned = if sign == Unsigned { "u" } else { "" };
            let stem = if stem == "div" { "div" } else { "mod" };
            on_integers(&format!("{unsigned}{stem}"), width)
        }
        ("fix", _) => {
            let (letter, integer) = suffix.split_at_checked(1)?;
            let (sign, width) = msp430_integer(integer)?;
            let operation = FloatOperation::ToInteger(sign);
            Some(Libcall::float(operation, &[float(letter)?], width))
        }
        ("flt", _) => {
            let (integer, letter) = suffix.split_at_checked(suffix.len().checked_sub(1)?)?;
            let (sign, width) = msp430_integer(integer)?;
            let operation = FloatOperation::FromInteger(sign);
            Some(Libcall::float(operation, &[width], float(letter)?))
        }
        _ => None,
    }
}

fn msp430_integer(letters: &str) -> Option<(Sign, u32)> {
    Some(match letters {
        "i" => (Signed, 16),
        "li" => (Signed, 32),
        "lli" => (Signed, 64),
        "u" => (Unsigned, 16),
        "ul" => (Unsigned, 32),
        "ull" => (Unsigned, 64),
        _ => return None,
    })
}
