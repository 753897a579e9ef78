//! The functions of C's library that a compiler may call of its own accord, or put in line.

use std::cmp::Ordering;

use dagdbg_ir::{Flags, Function, Type};

use super::memory::Direction;
use super::{Interpreter, floats};
use crate::program::{Byte, Stop, Value};
use crate::word::Word;

/// With how many arguments each takes.
const ON_MEMORY: [(&str, usize); 7] = [
    ("memcpy", 3),
    ("memmove", 3),
    ("memset", 3),
    ("memcmp", 3),
    ("bcmp", 3),
    ("strlen", 1),
    ("strcmp", 2),
];

/// LLVM turns a call to one of these into something else on some target.
const REPLACEABLE: [&str; 7] = [
    "mempcpy", "memchr", "memccpy", "strcpy", "stpcpy", "strnlen", "strstr",
];

/// Whether the interpreter does what a function of this name does.
pub(crate) fn is_known(name: &str) -> bool {
    ON_MEMORY.iter().any(|(known, _)| *known == name) || floats::of_libm(name).is_some()
}

/// The types of the arguments and of the result of a known function. `word` stands for an address,
/// a size and an `int` alike.
pub(crate) fn prototype(name: &str, word: &Type) -> Option<(Vec<Type>, Type)> {
    let on_memory = ON_MEMORY.iter().find(|(known, _)| *known == name);
    let on_floats = || floats::of_libm(name).map(|(_, count, kind)| (count, Type::Float(kind)));
    let (count, ty) = on_memory
        .map(|(_, count)| (*count, word.clone()))
        .or_else(on_floats)?;
    Some((vec![ty.clone(); count], ty))
}

/// Whether a declaration is that of a known function, in its types too.
pub(crate) fn has(function: &Function) -> bool {
    let (name, ty) = (function.name.text().unwrap_or_default(), &function.ty);
    let is_word = |ty: &Type| ty.is_int() || ty.is_pointer();
    let is_on_floats = |(_, count, kind): (_, usize, _)| {
        let mut types = ty.parameters.iter().chain([&ty.return_type]);
        ty.parameters.len() == count && types.all(|it| *it == Type::Float(kind))
    };
    let is_on_memory = ON_MEMORY.contains(&(name, ty.parameters.len()))
        && ty.parameters.iter().all(is_word)
        && (is_word(&ty.return_type) || ty.return_type == Type::Void);
    !function.is_definition() && (is_on_memory || floats::of_libm(name).is_some_and(is_on_floats))
}

/// Whether a compiler need not make a call to it, so that its calls cannot be compared.
pub(super) fn may_be_replaced(function: &Function) -> bool {
    let name = function.name.text().unwrap_or_default();
    let has = |key| function.attribute(key).is_some();
    let only_reads = function
        .attribute("memory")
        .is_some_and(|it| !it.contains("write"));
    is_known(name)
        || REPLACEABLE.contains(&name)
        || only_reads
        || has("readnone")
        || has("readonly")
}

impl Interpreter<'_, '_> {
    /// `name` must be [known](is_known), and have its arguments.
    pub(crate) fn library(
        &mut self,
        name: &str,
        arguments: &[Value],
        result: &Type,
    ) -> Result<Value, Stop> {
        if let Some((stem, ..)) = floats::of_libm(name) {
            let value = floats::apply(&self.image.types, stem, Flags::default(), arguments, result);
            return value.expect("each function of libm has an intrinsic");
        }
        let number = |position: usize| match arguments.get(position) {
            Some(value) => self.decisive(&value[0]),
            None => Ok(u64::MAX),
        };
        let size = number(2)?;
        let is_idle = size == 0;
        let first = if is_idle {
            arguments[0][0].low_u64()
        } else {
            number(0)?
        };
        let answer = match name {
            "memcpy" | "memmove" | "memset" if is_idle => first.into(),
            "memcmp" | "bcmp" if is_idle => 0,
            "memset" => {
                self.fill(first, Byte::of(&arguments[1][0].slice(0, 8)), size)?;
                first.into()
            }
            "memcpy" | "memmove" => {
                let source = number(1)?;
                let overlaps = (1..size).contains(&first.abs_diff(source));
                self.forbid(
                    overlaps && name == "memcpy",
                    "copies between ranges that overlap",
                )?;
                self.copy(first, source, size)?;
                first.into()
            }
            "strlen" => self.length(first)?.into(),
            _ => {
                let order = self.order([first, number(1)?], size, name == "strcmp")?;
                self.any_number_for(order, name == "bcmp")
            }
        };
        self.image
            .types
            .filled(result, |width| Word::wrapping(width, answer))
    }

    /// C only says what sign a comparison has, so the rest differs from placement to placement.
    fn any_number_for(&self, order: Ordering, is_any_sign: bool) -> i128 {
        let placement = self.image.placement.0;
        let sign = if is_any_sign && placement % 2 == 1 {
            -1
        } else {
            1
        };
        order as i128 * sign * (1 + i128::from(placement) * 11)
    }

    pub(super) fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), Stop> {
        self.spend(size / 8)?;
        self.require(from, size, Direction::Read)?;
        self.require(to, size, Direction::Write)?;
        let bytes = Vec::from_iter((from..from + size).map(|it| self.ram.byte(it)));
        for (byte, address) in bytes.into_iter().zip(to..) {
            self.ram.set_byte(address, byte);
        }
        Ok(())
    }

    fn fill(&mut self, start: u64, byte: Byte, size: u64) -> Result<(), Stop> {
        self.spend(size / 8)?;
        self.require(start, size, Direction::Write)?;
        (start..start + size).for_each(|address| self.ram.set_byte(address, byte));
        Ok(())
    }

    fn character(&mut self, address: u64) -> Result<u64, Stop> {
        self.spend(1)?;
        let byte = self.load(address, &Type::Int(8))?;
        self.decisive(&byte.value[0])
    }

    fn length(&mut self, start: u64) -> Result<u64, Stop> {
        let mut end = start;
        while self.character(end)? != 0 {
            end += 1;
        }
        Ok(end - start)
    }

    fn order(&mut self, [a, b]: [u64; 2], size: u64, is_text: bool) -> Result<Ordering, Stop> {
        if !is_text {
            self.require(a, size, Direction::Read)?;
            self.require(b, size, Direction::Read)?;
        }
        for offset in 0..size {
            let (ours, theirs) = (self.character(a + offset)?, self.character(b + offset)?);
            if ours != theirs || (is_text && ours == 0) {
                return Ok(ours.cmp(&theirs));
            }
        }
        Ok(Ordering::Equal)
    }
}
