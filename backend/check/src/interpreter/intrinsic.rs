//! LLVM's intrinsics, by their names without `llvm.` and the types at the end.

use dagdbg_ir::{BinaryOp, Call, Flags, Instruction, Type};

use super::compute::{self, each};
use super::{Interpreter, Traced, floats, neon};
use crate::operation::{ADD, Exact, MULTIPLY, OfZero, Operation};
use crate::program::{Stop, Value};
use crate::word::Sign::{Signed, Unsigned};
use crate::word::Word;

impl Interpreter<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        instruction: &Instruction,
        call: &Call,
        arguments: Vec<(Type, Traced)>,
    ) -> Result<Traced, Stop> {
        let (stem, ty, flags) = (stem(name), &call.ty.return_type, instruction.flags);
        let origin = arguments.iter().find_map(|(_, argument)| argument.origin);
        let (types, values): (Vec<_>, Vec<_>) =
            arguments.into_iter().map(|(ty, it)| (ty, it.value)).unzip();
        let has_empty = values.iter().any(Value::is_empty);
        let result = match stem {
            _ if is_hint(stem) => Some(self.image.types.filled(ty, |width| Word::undef(width, 0))),
            _ if has_empty => None,
            _ => (self.with_effect(stem, call, &types, &values).transpose())
                .or_else(|| self.pure(stem, flags, &values, ty))
                .or_else(|| neon::apply(stem, &values, ty.scalar().int_bits()?)),
        };
        let unknown = || Stop::unknown(format_args!("llvm.{stem}"));
        let value = result.ok_or_else(unknown)??;
        // The reader does not check that an intrinsic is declared with its true types.
        let scalars = self.image.types.scalars(ty)?;
        let has_width = |(word, ty): (&Word, &&Type)| self.image.types.width(ty) == Ok(word.width);
        match value.len() == scalars.len() && value.iter().zip(&scalars).all(has_width) {
            true => Ok(Traced { value, origin }),
            false => Err(unknown()),
        }
    }

    fn with_effect(
        &mut self,
        stem: &str,
        call: &Call,
        types: &[Type],
        values: &[Value],
    ) -> Result<Option<Value>, Stop> {
        let ty = &call.ty.return_type;
        match (stem, values) {
            ("assume", [holds]) => {
                self.forbid(holds[0].to_u128() != Some(1), "breaks an `llvm.assume`")?;
                if let Some(bundle) = call.bundle.as_ref().filter(|_| self.image.is_linked) {
                    return Err(Stop::unknown(format_args!("an assumption of `{bundle}`")));
                }
            }
            ("lifetime.start" | "lifetime.end", [.., pointer]) => {
                if let Some(object) = self.stack.object_mut(pointer[0].low_u64()) {
                    object.is_alive = stem == "lifetime.start";
                    let range = object.range.clone();
                    self.spend((range.end - range.start) / 256)?;
                    self.ram.forget(range);
                }
            }
            ("memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline", [_, _, _, _]) => {
                self.library(stem.trim_end_matches(".inline"), &values[..3], ty)?;
            }
            ("stacksave", []) => {
                return Ok(Some([self.image.types.pointer(self.stack.pointer)].into()));
            }
            ("stackrestore", [pointer]) => {
                let pointer = self.decisive(&pointer[0])?;
                if !(self.stack.pointer..=self.frame().stack_top).contains(&pointer) {
                    return Err(Stop::Undefined(
                        "restores a stack pointer that it did not save",
                    ));
                }
                self.stack.restore(pointer);
            }
            ("va_start", [list]) => {
                let start = self.image.types.pointer(self.variadic()?);
                self.store(self.decisive(&list[0])?, &types[0], &start.into())?;
            }
            ("va_copy", [to, from]) => {
                self.variadic()?;
                let size = self.image.types.size(&types[0]);
                self.copy(self.decisive(&to[0])?, self.decisive(&from[0])?, size)?;
            }
            ("masked.load" | "masked.gather", [pointers, .., mask, rest]) => {
                let mut lanes = rest.clone();
                for (lane, address) in self.masked(pointers, mask, ty)? {
                    lanes[lane] = self.load(address, ty.scalar())?.value.remove(0);
                }
                return Ok(Some(lanes));
            }
            ("masked.store" | "masked.scatter", [lanes, pointers, .., mask]) => {
                for (lane, address) in self.masked(pointers, mask, &types[0])? {
                    self.store(address, types[0].scalar(), &lanes[lane].clone().into())?;
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::new()))
    }

    /// The lanes that a mask switches on, each with its address.
    fn masked(
        &self,
        pointers: &[Word],
        mask: &[Word],
        ty: &Type,
    ) -> Result<Vec<(usize, u64)>, Stop> {
        let types = &self.image.types;
        let width = types.width(ty)?;
        if width % 8 != 0 || mask.len() != types.count(ty)? {
            return Err(Stop::unknown("a masked access to parts of bytes"));
        }
        let stride = if pointers.len() == 1 {
            u64::from(width / 8)
        } else {
            0
        };
        let mut lanes = Vec::new();
        for (lane, bit) in mask.iter().enumerate() {
            if self.decisive(bit)? == 1 {
                let base = self.decisive(compute::at(pointers, lane))?;
                self.require_alignment(base, types.align(ty.scalar()))?;
                lanes.push((lane, base.wrapping_add(stride * lane as u64)));
            }
        }
        Ok(lanes)
    }

    fn pure(
        &self,
        stem: &str,
        flags: Flags,
        values: &[Value],
        ty: &Type,
    ) -> Option<Result<Value, Stop>> {
        let types = &self.image.types;
        if let Some(operation) = stem
            .trim_start_matches("experimental.")
            .strip_prefix("vector.reduce.")
        {
            return self.reduce(operation, flags, values, ty);
        }
        let on_floats = || floats::apply(types, stem, flags, values, ty);
        let count = types.count(ty).ok()?;
        let width = types.width(ty).ok();
        rearranged(stem, values, count)
            .map(Ok)
            .or_else(|| on_integers(stem, values, width))
            .or_else(on_floats)
    }

    fn reduce(
        &self,
        name: &str,
        flags: Flags,
        values: &[Value],
        ty: &Type,
    ) -> Option<Result<Value, Stop>> {
        compute::require_ieee(ty).ok()?;
        let step = |sum: Value, lane: Value| match name {
            "fadd" => Some(compute::binary(BinaryOp::FAdd, flags, &sum, &lane)),
            "fmul" => Some(compute::binary(BinaryOp::FMul, flags, &sum, &lane)),
            "fmin" | "fmax" => self.pure(&format!("{}num", &name[1..]), flags, &[sum, lane], ty),
            "fminimum" | "fmaximum" => self.pure(&name[1..], flags, &[sum, lane], ty),
            _ => {
                let (operation, _) = Operation::named(name).filter(|(_, count)| *count == 2)?;
                Some(each(operation, flags, sum[0].width, &[&sum, &lane]))
            }
        };
        let mut lanes = values
            .iter()
            .flatten()
            .map(|lane| Value::from([lane.clone()]));
        let mut sum = lanes.next()?;
        for lane in lanes {
            match step(sum, lane)? {
                Ok(next) => sum = next,
                stop => return Some(stop),
            }
        }
        Some(Ok(sum))
    }
}

fn stem(name: &str) -> &str {
    let is_type = |rest: &str| {
        let after = |prefix| rest.strip_prefix(prefix);
        let sized = ["i", "f", "bf", "ppcf", "v", "nxv", "p", "a"]
            .into_iter()
            .filter_map(after);
        sized
            .into_iter()
            .any(|size| size.starts_with(|it: char| it.is_ascii_digit()))
    };
    let mut dots = name.match_indices('.').map(|(at, _)| at);
    &name[..dots
        .find(|at| is_type(&name[at + 1..]))
        .unwrap_or(name.len())]
}

/// Whether it does nothing that a run can see.
fn is_hint(stem: &str) -> bool {
    const HINTS: [&str; 10] = [
        "donothing",
        "sideeffect",
        "prefetch",
        "va_end",
        "fake.use",
        "pseudoprobe",
        "var.annotation",
        "invariant.start",
        "invariant.end",
        "experimental.noalias.scope.decl",
    ];
    stem.starts_with("dbg.") || HINTS.contains(&stem)
}

/// Those that only move scalars about. The result has `count` of them.
fn rearranged(stem: &str, values: &[Value], count: usize) -> Option<Value> {
    let index = |value: &Value| usize::try_from(value[0].to_u128()?).ok();
    Some(match (stem.trim_start_matches("experimental."), values) {
        (
            "expect"
            | "expect.with.probability"
            | "annotation"
            | "ptr.annotation"
            | "ssa.copy"
            | "arithmetic.fence"
            | "threadlocal.address"
            | "launder.invariant.group"
            | "strip.invariant.group",
            [first, ..],
        ) => first.clone(),
        ("vector.reverse", [vector]) => vector.iter().rev().cloned().collect(),
        ("vector.extract", [vector, start]) => vector.get(index(start)?..)?.get(..count)?.into(),
        ("vector.insert", [vector, part, start]) => {
            let mut vector = vector.clone();
            vector
                .get_mut(index(start)?..)?
                .get_mut(..part.len())?
                .clone_from_slice(part);
            vector
        }
        ("vector.interleave2", [even, odd]) => even
            .iter()
            .zip(odd)
            .flat_map(|(even, odd)| [even, odd])
            .cloned()
            .collect(),
        ("vector.deinterleave2", [vector]) => {
            let half = |first| vector.iter().skip(first).step_by(2);
            half(0).chain(half(1)).cloned().collect()
        }
        _ => return None,
    })
}

fn on_integers(stem: &str, values: &[Value], width: Option<u32>) -> Option<Result<Value, Stop>> {
    let flags = Flags::default();
    let operands = Vec::from_iter(values.iter().map(Value::as_slice));
    let first = operands.first()?;
    let from = first[0].width;
    let is_set = |flag: &[Word]| flag[0].low_u64() == 1;
    let of_zero = |flag| {
        if is_set(flag) {
            OfZero::Poison
        } else {
            OfZero::Width
        }
    };
    let is_uniform = operands
        .iter()
        .all(|it| it[0].width == from && it.len() == first.len());
    Some(match (stem, operands.as_slice()) {
        ("ctlz", [a, flag]) => each(Operation::LeadingZeros(of_zero(flag)), flags, from, &[a]),
        ("cttz", [a, flag]) => each(Operation::TrailingZeros(of_zero(flag)), flags, from, &[a]),
        ("abs", [a, flag]) => each(Operation::Absolute, flags, from, &[a]).map(|lanes| {
            let check = |lane: Word| {
                lane.clone()
                    .poisoned_if(is_set(flag) && (lane.is_negative() || !lane.is_defined()))
            };
            lanes.into_iter().map(check).collect()
        }),
        _ if !is_uniform => return None,
        ("ptrmask", [_, _]) => each(Operation::And, flags, from, &operands),
        (_, [_, _]) if stem.ends_with(".with.overflow") => with_overflow(stem, &operands)?,
        _ => {
            let node = stem.replace('.', "");
            let (operation, _) = Operation::named(&node).filter(|it| it.1 == operands.len())?;
            each(operation, flags, width?, &operands)
        }
    })
}

fn with_overflow(stem: &str, operands: &[&[Word]]) -> Option<Result<Value, Stop>> {
    let sign = if stem.starts_with('s') {
        Signed
    } else {
        Unsigned
    };
    let (wrapping, exact) = match stem.get(1..4)? {
        "add" => (ADD, Exact::Sum),
        "sub" => (Operation::Wrapping(Exact::Difference), Exact::Difference),
        "mul" => (MULTIPLY, Exact::Product),
        _ => return None,
    };
    let part = |operation, width| each(operation, Flags::default(), width, operands);
    Some(part(wrapping, operands[0][0].width).and_then(|mut value| {
        value.extend(part(Operation::Overflows(exact, sign), 1)?);
        Ok(value)
    }))
}
