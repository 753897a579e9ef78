//! Seeded IR that computes on integers of every width, which C never produces.
//!
//! The generator works out each value as it goes. The program compares the values that nothing else
//! uses with those results, and `main` returns the number of the first function that disagrees.

mod number;

use std::fmt::Write;

use fastrand::Rng;

use number::Number;

const WIDTHS: [u32; 20] = [
    1, 2, 3, 7, 8, 8, 9, 15, 16, 16, 24, 31, 32, 32, 33, 48, 64, 65, 100, 128,
];
const FUNCTIONS: usize = 8;
const OPERATIONS: usize = 10;

pub(crate) fn program(seed: u64) -> String {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        globals: String::new(),
        code: String::new(),
        values: Vec::new(),
        names: 0,
    };
    let mut main = String::from("define i16 @main() {\n");
    for number in 1..=FUNCTIONS {
        generator.function(number);
        let _ = write!(
            main,
            "  %wrong{number} = call i1 @check{number}()\n  br i1 %wrong{number}, label %fail{number}, label %pass{number}\n\
             fail{number}:\n  ret i16 {number}\npass{number}:\n"
        );
    }
    format!(
        "{}\n{}{main}  ret i16 0\n}}\n",
        generator.globals, generator.code
    )
}

struct Generator {
    random: Rng,
    globals: String,
    code: String,
    /// Those of the current function.
    values: Vec<Value>,
    names: usize,
}

#[derive(Clone)]
struct Value {
    /// A name or a literal.
    text: String,
    number: Number,
    is_used: bool,
}

impl Value {
    fn typed(&self) -> String {
        format!("i{} {}", self.number.bits, self.text)
    }
}

impl Generator {
    fn function(&mut self, number: usize) {
        self.line(&format!("define i1 @check{number}() {{"));
        let mut bits = self.width();
        for _ in 0..OPERATIONS {
            let value = self.operation(bits);
            bits = if value.number.bits == 1 {
                bits
            } else {
                value.number.bits
            };
            self.values.push(value);
        }
        let mut wrong = "false".to_owned();
        for value in std::mem::take(&mut self.values)
            .iter()
            .filter(|value| !value.is_used)
        {
            let expected = self.hidden(value.number);
            let differs = self.assign(&format!("icmp ne {}, {}", value.typed(), expected.text));
            wrong = self.assign(&format!("or i1 {wrong}, {differs}"));
        }
        self.line(&format!("  ret i1 {wrong}\n}}\n"));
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

    fn value(&mut self, instruction: &str, number: Number) -> Value {
        Value {
            text: self.assign(instruction),
            number,
            is_used: false,
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn width(&mut self) -> u32 {
        self.pick(&WIDTHS)
    }

    /// Faults gather at the edges of the range and around powers of two.
    fn number(&mut self, bits: u32) -> Number {
        let (any, power) = (self.random.u128(..), 1u128 << self.random.u32(..bits));
        let top = 1 << (bits - 1);
        let value = self.pick(&[
            0,
            1,
            u128::MAX,
            top,
            top - 1,
            power,
            power - 1,
            power.wrapping_neg(),
            any % 256,
            any,
            any,
            any,
        ]);
        Number::new(bits, value)
    }

    /// A value that the compiler cannot see.
    fn hidden(&mut self, number: Number) -> Value {
        let (name, bits) = (self.name(), number.bits);
        let _ = writeln!(self.globals, "@{name} = global i{bits} {number}, align 16");
        self.value(&format!("load volatile i{bits}, ptr @{name}"), number)
    }

    fn fresh(&mut self, number: Number) -> Value {
        if self.random.bool() {
            self.hidden(number)
        } else {
            Value {
                text: number.to_string(),
                number,
                is_used: false,
            }
        }
    }

    /// Mostly the newest value of this width, so that expressions grow deep enough to combine.
    fn operand(&mut self, bits: u32) -> Value {
        let skipped = self.pick(&[0, 0, 0, 0, 1, 2, usize::MAX]);
        match self
            .values
            .iter_mut()
            .rev()
            .filter(|value| value.number.bits == bits)
            .nth(skipped)
        {
            Some(value) => {
                value.is_used = true;
                value.clone()
            }
            None => {
                let number = self.number(bits);
                self.hidden(number)
            }
        }
    }

    fn second_operand(&mut self, bits: u32) -> Value {
        let number = self.number(bits);
        if self.random.u8(..3) == 0 {
            self.operand(bits)
        } else {
            self.fresh(number)
        }
    }

    fn operation(&mut self, bits: u32) -> Value {
        let first = self.operand(bits);
        match self.random.u8(..20) {
            0..6 => self.binary(&first),
            6..9 => self.shift(&first),
            9..12 => self.resize(&first),
            12..14 => self.compare(&first),
            14 => self.select(&first),
            15..18 => self.intrinsic(&first),
            18 => self.through_memory(&first),
            _ => self.through_call_and_phi(&first),
        }
    }

    fn binary(&mut self, first: &Value) -> Value {
        let second = self.second_operand(first.number.bits);
        let (left, right) = if self.random.u8(..4) == 0 {
            (&second, first)
        } else {
            (first, &second)
        };
        loop {
            let name = self.pick(&[
                "add", "sub", "mul", "and", "and", "or", "xor", "udiv", "urem", "sdiv", "srem",
            ]);
            if let Some(result) = left.number.binary(name, right.number) {
                return self.value(&format!("{name} {}, {}", left.typed(), right.text), result);
            }
        }
    }

    fn shift(&mut self, value: &Value) -> Value {
        let bits = value.number.bits;
        let any = self.random.u32(..bits);
        let count = self
            .pick(&[any, any, 0, 1, 8, 16, bits / 2, bits - 1])
            .min(bits - 1);
        let (name, amount) = (
            self.pick(&["shl", "lshr", "ashr"]),
            self.fresh(Number::new(bits, count.into())),
        );
        self.value(
            &format!("{name} {}, {}", value.typed(), amount.text),
            value.number.shift(name, count),
        )
    }

    fn resize(&mut self, value: &Value) -> Value {
        let bits = self.width();
        let (name, number) = match bits.cmp(&value.number.bits) {
            std::cmp::Ordering::Equal => {
                return self.value(&format!("freeze {}", value.typed()), value.number);
            }
            std::cmp::Ordering::Less => ("trunc", value.number.unsigned),
            std::cmp::Ordering::Greater => self.pick(&[
                ("zext", value.number.unsigned),
                ("sext", value.number.signed().cast_unsigned()),
            ]),
        };
        self.value(
            &format!("{name} {} to i{bits}", value.typed()),
            Number::new(bits, number),
        )
    }

    fn compare(&mut self, left: &Value) -> Value {
        // A near miss tells `<` from `<=`, and needs the low half where the high halves tie.
        let near = left
            .number
            .unsigned
            .wrapping_add_signed(self.random.i128(-1..=1));
        let right = if self.random.bool() {
            self.fresh(Number::new(left.number.bits, near))
        } else {
            self.second_operand(left.number.bits)
        };
        let name = self.pick(&[
            "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge",
        ]);
        self.value(
            &format!("icmp {name} {}, {}", left.typed(), right.text),
            left.number.compare(name, right.number),
        )
    }

    fn select(&mut self, if_true: &Value) -> Value {
        let (flag, if_false) = (self.operand(1), self.second_operand(if_true.number.bits));
        let chosen = if flag.number.unsigned == 1 {
            if_true.number
        } else {
            if_false.number
        };
        self.value(
            &format!(
                "select {}, {}, {}",
                flag.typed(),
                if_true.typed(),
                if_false.typed()
            ),
            chosen,
        )
    }

    fn intrinsic(&mut self, first: &Value) -> Value {
        let bits = first.number.bits;
        let (second, third) = (self.second_operand(bits), self.second_operand(bits));
        let (name, arguments) = self.pick(&number::INTRINSICS);
        let Some(result) = first.number.intrinsic(name, second.number, third.number) else {
            return self.value(&format!("freeze {}", first.typed()), first.number);
        };
        let mut operands: Vec<_> = [first, &second, &third]
            .iter()
            .take(arguments)
            .map(|value| value.typed())
            .collect();
        operands.extend(
            ["abs", "ctlz", "cttz"]
                .contains(&name)
                .then(|| "i1 false".to_owned()),
        );
        let call = format!("@llvm.{name}.i{bits}({})", operands.join(", "));
        if !name.ends_with("overflow") {
            return self.value(&format!("call i{bits} {call}"), result);
        }
        let pair = self.assign(&format!("call {{ i{bits}, i1 }} {call}"));
        self.value(&format!("extractvalue {{ i{bits}, i1 }} {pair}, 1"), result)
    }

    fn through_memory(&mut self, value: &Value) -> Value {
        let (name, bits) = (self.name(), value.number.bits);
        let (offset, volatile) = (self.pick(&[0u32, 1, 2, 16]), self.pick(&["", "volatile "]));
        let _ = writeln!(
            self.globals,
            "@{name} = global [32 x i8] zeroinitializer, align 16"
        );
        let place = format!(
            "ptr getelementptr (i8, ptr @{name}, i32 {offset}), align {}",
            offset.max(1)
        );
        self.line(&format!("  store {volatile}{}, {place}", value.typed()));
        self.value(&format!("load i{bits}, {place}"), value.number)
    }

    fn through_call_and_phi(&mut self, value: &Value) -> Value {
        let (name, ty) = (self.name(), format!("i{}", value.number.bits));
        let attribute = self.pick(&["", "zeroext ", "signext "]);
        let padding = "i16 0, ".repeat(self.random.usize(..9));
        let parameters = padding.replace(" 0", "");
        // No target returns more than 64 bits in registers, so the result comes back in memory.
        let _ = writeln!(
            self.globals,
            "@{name}.out = global {ty} 0, align 16\n\
             define void @{name}({parameters}{ty} {attribute}%x) {{\n  \
             store {ty} %x, ptr @{name}.out\n  ret void\n}}"
        );
        let flag = self.operand(1);
        self.line(&format!("  br label %{name}.head\n{name}.head:"));
        self.line(&format!(
            "  br {}, label %{name}.call, label %{name}.join\n{name}.call:",
            flag.typed()
        ));
        self.line(&format!(
            "  call void @{name}({padding}{ty} {attribute}{})",
            value.text
        ));
        let passed = self.assign(&format!("load {ty}, ptr @{name}.out"));
        self.line(&format!("  br label %{name}.join\n{name}.join:"));
        self.value(
            &format!(
                "phi {ty} [ {passed}, %{name}.call ], [ {}, %{name}.head ]",
                value.text
            ),
            value.number,
        )
    }
}
