//! Seeded IR that computes on integers and vectors of every width, which C never produces.
//!
//! The generator works out each value as it goes. The program compares the values that nothing else
//! uses with those results, and `main` returns the number of the first function that disagrees.

mod number;
mod operations;
mod value;
mod vectors;

use std::fmt::Write;

use fastrand::Rng;
use num_bigint::BigInt;

use number::{Number, power_of_two};
use value::{Type, Value};

/// What a program computes on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Theme {
    Integers,
    WideIntegers,
    Vectors,
}

/// What a program must suit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Memory {
    /// It has only the 64 KB of an MSP430.
    pub is_small: bool,
    pub is_big_endian: bool,
}

/// How much a program holds.
struct Shape {
    widths: &'static [u32],
    /// The most bits of a vector.
    largest_vector: u32,
    functions: usize,
    operations: usize,
}

impl Theme {
    fn shape(self, is_small: bool) -> Shape {
        let widths: &[u32] = match self {
            Self::Integers => &[
                1, 2, 3, 7, 8, 8, 9, 15, 16, 16, 24, 31, 32, 32, 33, 48, 64, 64, 65, 100, 128,
            ],
            Self::WideIntegers if is_small => &[17, 96, 127, 129, 144, 160, 200, 256],
            Self::WideIntegers => &[33, 96, 127, 129, 192, 200, 256, 257, 512, 777, 1024],
            Self::Vectors => &[1, 1, 4, 7, 8, 8, 8, 16, 16, 24, 32, 32, 33, 64, 64, 128],
        };
        let (functions, operations) = match (self, is_small) {
            (Self::Integers, _) | (Self::Vectors, false) => (8, 10),
            (Self::Vectors, true) => (3, 8),
            (Self::WideIntegers, false) => (3, 6),
            (Self::WideIntegers, true) => (1, 6),
        };
        Shape {
            widths,
            largest_vector: if is_small { 128 } else { 512 },
            functions,
            operations,
        }
    }
}

pub(crate) fn program(theme: Theme, seed: u64, memory: Memory) -> String {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        theme,
        shape: theme.shape(memory.is_small),
        is_big_endian: memory.is_big_endian,
        globals: String::new(),
        code: String::new(),
        values: Vec::new(),
        names: 0,
    };
    let mut main = String::from("define signext i16 @main() {\n");
    for number in 1..=generator.shape.functions {
        generator.function(number);
        let _ = write!(
            main,
            "  %wrong{number} = call i1 @check{number}()\n  \
             br i1 %wrong{number}, label %fail{number}, label %pass{number}\n\
             fail{number}:\n  ret i16 {number}\npass{number}:\n"
        );
    }
    let Generator { globals, code, .. } = generator;
    format!("{globals}\n{code}{main}  ret i16 0\n}}\n")
}

struct Generator {
    random: Rng,
    theme: Theme,
    shape: Shape,
    is_big_endian: bool,
    globals: String,
    code: String,
    /// Those of the current function.
    values: Vec<Value>,
    names: usize,
}

impl Generator {
    fn function(&mut self, number: usize) {
        self.line(&format!("define i1 @check{number}() {{"));
        let mut ty = self.any_type();
        for _ in 0..self.shape.operations {
            let value = self.operation(ty);
            // Flags and the scalars out of vectors are dull to go on with.
            let is_dull = value.ty.bits == 1 || value.ty.count.is_none() && ty.count.is_some();
            if !is_dull || self.random.u8(..4) == 0 {
                ty = value.ty;
            }
            self.values.push(value);
        }
        let mut wrong = "false".to_owned();
        for value in std::mem::take(&mut self.values) {
            if !value.is_used {
                let differs = self.differs_from_its_result(&value);
                wrong = self.assign(&format!("or i1 {wrong}, {differs}"));
            }
        }
        self.line(&format!("  ret i1 {wrong}\n}}\n"));
    }

    /// A vector is compared lane by lane with scalars, so that no fault of vectors can hide itself.
    fn differs_from_its_result(&mut self, value: &Value) -> String {
        let mut differs = "false".to_owned();
        for (index, number) in value.lanes.iter().enumerate() {
            let lane = match value.ty.count {
                Some(_) => self.assign(&format!("extractelement {value}, i32 {index}")),
                None => value.text.clone(),
            };
            let expected = self.hidden(Type::scalar(number.bits), vec![number.clone()]);
            let unequal = self.assign(&format!("icmp ne {expected}, {lane}"));
            differs = self.assign(&format!("or i1 {differs}, {unequal}"));
        }
        differs
    }

    fn line(&mut self, text: &str) {
        let _ = writeln!(self.code, "{text}");
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn assign(&mut self, instruction: &str) -> String {
        let name = format!("%{}", self.name());
        self.line(&format!("  {name} = {instruction}"));
        name
    }

    fn value(&mut self, instruction: &str, ty: Type, lanes: Vec<Number>) -> Value {
        Value {
            text: self.assign(instruction),
            ty,
            lanes,
            is_used: false,
        }
    }

    /// An instruction whose result equals `value`.
    fn same(&mut self, instruction: &str, value: &Value) -> Value {
        self.value(instruction, value.ty, value.lanes.clone())
    }

    fn freeze(&mut self, value: &Value) -> Value {
        self.same(&format!("freeze {value}"), value)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// A width for this many lanes.
    fn width(&mut self, lanes: u32) -> u32 {
        loop {
            let bits = self.pick(self.shape.widths);
            if lanes == 1 || lanes * bits <= self.shape.largest_vector {
                return bits;
            }
        }
    }

    fn any_type(&mut self) -> Type {
        let count = (self.theme == Theme::Vectors).then(|| self.pick(&vectors::COUNTS));
        let bits = self.width(count.unwrap_or(1));
        Type { bits, count }
    }

    /// Faults gather at the edges of the range and around powers of two.
    fn number(&mut self, bits: u32) -> Number {
        let top = power_of_two(bits - 1);
        let power = power_of_two(self.random.u32(..bits));
        let bytes: Vec<_> = (0..=bits / 8).map(|_| self.random.u8(..)).collect();
        let any = BigInt::from_signed_bytes_le(&bytes);
        let value = match self.random.u8(..13) {
            small @ 0..3 => BigInt::from(small) - 1,
            3 => top,
            4 => top - 1,
            5 => power,
            6 => power - 1,
            7 => -power,
            8 => any % 256,
            9 => any % power,
            _ => any,
        };
        Number::new(bits, value)
    }

    /// Now and then they are all the same.
    fn lanes(&mut self, ty: Type, mut make: impl FnMut(&mut Self) -> Number) -> Vec<Number> {
        if self.random.u8(..4) == 0 {
            return vec![make(self); ty.lanes() as usize];
        }
        (0..ty.lanes()).map(|_| make(self)).collect()
    }

    /// A value that the compiler cannot see.
    fn hidden(&mut self, ty: Type, lanes: Vec<Number>) -> Value {
        let (name, literal) = (self.name(), Value::literal(ty, lanes));
        let _ = writeln!(self.globals, "@{name} = global {literal}, align 16");
        self.same(
            &format!("load volatile {ty}, ptr @{name}, align 16"),
            &literal,
        )
    }

    fn fresh(&mut self, ty: Type, lanes: Vec<Number>) -> Value {
        if self.random.bool() {
            self.hidden(ty, lanes)
        } else {
            Value::literal(ty, lanes)
        }
    }

    /// Mostly the newest value of this type, so that expressions grow deep enough to combine.
    fn operand(&mut self, ty: Type) -> Value {
        let skipped = self.pick(&[0, 0, 0, 0, 1, 2, usize::MAX]);
        let mut candidates = self.values.iter_mut().rev().filter(|value| value.ty == ty);
        if let Some(value) = candidates.nth(skipped) {
            value.is_used = true;
            return value.clone();
        }
        let lanes = self.lanes(ty, |generator| generator.number(ty.bits));
        self.hidden(ty, lanes)
    }

    fn second_operand(&mut self, ty: Type) -> Value {
        if self.random.u8(..3) == 0 {
            return self.operand(ty);
        }
        let lanes = self.lanes(ty, |generator| generator.number(ty.bits));
        self.fresh(ty, lanes)
    }
}
