//! The operations that scalars and vectors share.

use std::cmp::Ordering;
use std::fmt::Write;

use super::number::{INTRINSICS, Number};
use super::value::{Type, Value};
use super::{Generator, Theme};

const BINARY: [&str; 11] = [
    "add", "sub", "mul", "and", "and", "or", "xor", "udiv", "urem", "sdiv", "srem",
];
const PREDICATES: [&str; 10] = [
    "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge",
];

impl Generator {
    pub(super) fn operation(&mut self, ty: Type) -> Value {
        let first = self.operand(ty);
        if self.theme == Theme::Vectors && self.random.u8(..5) < 2 {
            return self.vector_operation(&first);
        }
        match self.random.u8(..21) {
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
        let second = self.second_operand(first.ty);
        let (left, right) = if self.random.u8(..4) == 0 {
            (&second, first)
        } else {
            (first, &second)
        };
        loop {
            let name = self.pick(&BINARY);
            if let Some(result) = self.apply(name, left, right) {
                return result;
            }
        }
    }

    fn apply(&mut self, name: &str, left: &Value, right: &Value) -> Option<Value> {
        let lanes = left.pairs(right).map(|(a, b)| a.binary(name, b));
        let lanes = lanes.collect::<Option<_>>()?;
        Some(self.value(&format!("{name} {left}, {}", right.text), left.ty, lanes))
    }

    fn shift(&mut self, value: &Value) -> Value {
        let bits = value.ty.bits;
        let counts = self.lanes(value.ty, |generator| {
            let any = generator.random.u32(..bits);
            let count = generator.pick(&[any, any, any, 0, 1, 8, 16, 32, bits / 2, bits - 1]);
            Number::new(bits, count.min(bits - 1))
        });
        let name = self.pick(&["shl", "lshr", "ashr"]);
        let amount = self.fresh(value.ty, counts);
        self.apply(name, value, &amount)
            .expect("the counts are below the width")
    }

    fn resize(&mut self, value: &Value) -> Value {
        let ty = value.ty.with_bits(self.width(value.ty.lanes()));
        let name = match ty.bits.cmp(&value.ty.bits) {
            Ordering::Equal => return self.freeze(value),
            Ordering::Less => "trunc",
            Ordering::Greater => self.pick(&["zext", "sext"]),
        };
        let lanes = value.lanes.iter().map(|lane| match name {
            "sext" => Number::new(ty.bits, lane.signed()),
            _ => Number::new(ty.bits, lane.unsigned.clone()),
        });
        self.value(&format!("{name} {value} to {ty}"), ty, lanes.collect())
    }

    fn compare(&mut self, left: &Value) -> Value {
        let right = if self.random.bool() {
            // A near miss tells `<` from `<=`, and needs the low half where the high halves tie.
            let near =
                |lane: &Number| Number::new(lane.bits, lane.signed() + self.random.i8(-1..=1));
            let lanes = left.lanes.iter().map(near).collect();
            self.fresh(left.ty, lanes)
        } else {
            self.second_operand(left.ty)
        };
        let name = self.pick(&PREDICATES);
        let lanes = left
            .pairs(&right)
            .map(|(a, b)| a.compare(name, b))
            .collect();
        self.value(
            &format!("icmp {name} {left}, {}", right.text),
            left.ty.with_bits(1),
            lanes,
        )
    }

    fn select(&mut self, if_true: &Value) -> Value {
        let mask = if_true.ty.with_bits(1);
        let flag_type = self.pick(&[mask, mask, Type::scalar(1)]);
        let (flags, if_false) = (self.operand(flag_type), self.second_operand(if_true.ty));
        let lanes = if_true.pairs(&if_false).zip(flags.lanes.iter().cycle());
        let lanes = lanes.map(|((yes, no), flag)| if flag.is_zero() { no } else { yes });
        let instruction = format!("select {flags}, {if_true}, {if_false}");
        self.value(&instruction, if_true.ty, lanes.cloned().collect())
    }

    fn intrinsic(&mut self, first: &Value) -> Value {
        let ty = first.ty;
        let (name, arguments) = self.pick(&INTRINSICS);
        let mut operands = vec![first.clone()];
        operands.extend((1..arguments).map(|_| self.second_operand(ty)));
        let lanes = (0..first.lanes.len()).map(|index| {
            let lane = |operand: usize| &operands[operand % arguments].lanes[index];
            lane(0).intrinsic(name, lane(1), lane(2))
        });
        let Some(lanes) = lanes.collect() else {
            return self.freeze(first);
        };

        let mut operands: Vec<_> = operands.iter().map(Value::to_string).collect();
        if ["abs", "ctlz", "cttz"].contains(&name) {
            operands.push("i1 false".to_owned());
        }
        let call = format!("@llvm.{name}.{}({})", ty.suffix(), operands.join(", "));
        if !name.ends_with("overflow") {
            return self.value(&format!("call {ty} {call}"), ty, lanes);
        }
        let flag = ty.with_bits(1);
        let pair = self.assign(&format!("call {{ {ty}, {flag} }} {call}"));
        self.value(
            &format!("extractvalue {{ {ty}, {flag} }} {pair}, 1"),
            flag,
            lanes,
        )
    }

    fn through_memory(&mut self, value: &Value) -> Value {
        let (name, size) = (self.name(), 17 + value.ty.size() / 8);
        let (offset, volatile) = (self.pick(&[0u32, 1, 2, 16]), self.pick(&["", "volatile "]));
        let _ = writeln!(
            self.globals,
            "@{name} = global [{size} x i8] zeroinitializer, align 16"
        );
        let alignment = offset.max(1);
        let place = format!("ptr getelementptr (i8, ptr @{name}, i32 {offset}), align {alignment}");
        self.line(&format!("  store {volatile}{value}, {place}"));
        self.same(&format!("load {}, {place}", value.ty), value)
    }

    fn through_call_and_phi(&mut self, value: &Value) -> Value {
        let Value { ty, text, .. } = value;
        let name = self.name();
        let attribute = match ty.count {
            None => self.pick(&["", "zeroext ", "signext "]),
            Some(_) => "",
        };
        let padding = "i16 0, ".repeat(self.random.usize(..9));
        let parameters = padding.replace(" 0", "");
        let _ = writeln!(
            self.globals,
            "define {ty} @{name}({parameters}{ty} {attribute}%x) {{\n  ret {ty} %x\n}}"
        );
        let flag = self.operand(Type::scalar(1));
        self.line(&format!("  br label %{name}.head\n{name}.head:"));
        self.line(&format!(
            "  br {flag}, label %{name}.call, label %{name}.join\n{name}.call:"
        ));
        let passed = self.assign(&format!(
            "call {ty} @{name}({padding}{ty} {attribute}{text})"
        ));
        self.line(&format!("  br label %{name}.join\n{name}.join:"));
        self.same(
            &format!("phi {ty} [ {passed}, %{name}.call ], [ {text}, %{name}.head ]"),
            value,
        )
    }
}
