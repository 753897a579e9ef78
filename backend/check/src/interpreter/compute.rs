//! The instructions that only work out a value, one element at a time.

use dagdbg_ir::{AtomicOp, BinaryOp, CastOp, Flags, FloatKind, FloatPredicate, IntPredicate, Type};

use crate::arithmetic::Function;
use crate::condition::Condition;
use crate::float::FloatOperation;
use crate::operation::{ADD, Exact, MULTIPLY, Operation, Promises, SUBTRACT};
use crate::program::{Stop, Types, Value};
use crate::word::Sign::{Signed, Unsigned};
use crate::word::Word;

pub(super) fn promises(flags: Flags) -> Promises {
    let Flags {
        nnan,
        ninf,
        nsz,
        arcp,
        contract,
        afn,
        reassoc,
        ..
    } = flags;
    Promises {
        no_unsigned_wrap: flags.nuw,
        no_signed_wrap: flags.nsw,
        exact: flags.exact,
        disjoint: flags.disjoint,
        not_negative: flags.nneg,
        same_sign: flags.samesign,
        fast_math: nnan || ninf || nsz || arcp || contract || afn || reassoc,
    }
}

/// Applies an operation to each element. An operand with only one stands for all of them.
pub(super) fn each(
    operation: Operation,
    flags: Flags,
    width: u32,
    operands: &[&[Word]],
) -> Result<Value, Stop> {
    let from = operands[0].first().map_or(width, Word::width);
    if matches!(operation, Operation::Float(it) if !it.works_on_ieee(from, width)) {
        return Err(Stop::unknown("arithmetic on an x86_fp80"));
    }
    let function = Function {
        operation,
        promises: promises(flags),
        width,
    };
    let lanes = operands.iter().map(|it| it.len()).max().unwrap_or(0);
    let apply = |lane: usize| {
        let words: smallvec::SmallVec<[_; 3]> = operands.iter().map(|it| at(it, lane)).collect();
        function.apply(&words, 0)
    };
    Ok((0..lanes).map(apply).collect())
}

pub(super) fn at(value: &[Word], lane: usize) -> &Word {
    &value[lane.min(value.len() - 1)]
}

/// An operation without flags on integers.
pub(crate) fn plain(operation: Operation, width: u32, operands: &[&Word]) -> Word {
    let function = Function {
        operation,
        promises: Promises::default(),
        width,
    };
    function.apply(operands, 0)
}

pub(crate) fn binary(op: BinaryOp, flags: Flags, a: &[Word], b: &[Word]) -> Result<Value, Stop> {
    let operation = match op {
        BinaryOp::Add => ADD,
        BinaryOp::Sub => SUBTRACT,
        BinaryOp::Mul => MULTIPLY,
        BinaryOp::UDiv => Operation::Divide(Unsigned),
        BinaryOp::SDiv => Operation::Divide(Signed),
        BinaryOp::URem => Operation::Remainder(Unsigned),
        BinaryOp::SRem => Operation::Remainder(Signed),
        BinaryOp::Shl => Operation::ShiftLeft,
        BinaryOp::LShr => Operation::ShiftRight(Unsigned),
        BinaryOp::AShr => Operation::ShiftRight(Signed),
        BinaryOp::And => Operation::And,
        BinaryOp::Or => Operation::Or,
        BinaryOp::Xor => Operation::Xor,
        BinaryOp::FAdd => Operation::Float(FloatOperation::Add),
        BinaryOp::FSub => Operation::Float(FloatOperation::Subtract),
        BinaryOp::FMul => Operation::Float(FloatOperation::Multiply),
        BinaryOp::FDiv => Operation::Float(FloatOperation::Divide),
        BinaryOp::FRem => Operation::Float(FloatOperation::Remainder),
    };
    if let Operation::Divide(sign) | Operation::Remainder(sign) = operation {
        let may_trap = |(a, b): (&Word, &Word)| {
            let is_minus_one = sign == Signed && b.number(Signed) == (-1).into();
            let overflows = || plain(operation, a.width, &[a, b]).is_poison;
            !b.is_defined() || b.bits.is_zero() || (is_minus_one && overflows())
        };
        if a.iter().zip(b).any(may_trap) {
            return Err(Stop::Undefined(
                "divides by zero, or overflows in a division",
            ));
        }
    }
    each(operation, flags, a[0].width, &[a, b])
}

pub(crate) fn compare(
    predicate: IntPredicate,
    flags: Flags,
    a: &[Word],
    b: &[Word],
) -> Result<Value, Stop> {
    let name = match predicate {
        IntPredicate::Eq => "seteq",
        IntPredicate::Ne => "setne",
        IntPredicate::Ugt => "setugt",
        IntPredicate::Uge => "setuge",
        IntPredicate::Ult => "setult",
        IntPredicate::Ule => "setule",
        IntPredicate::Sgt => "setgt",
        IntPredicate::Sge => "setge",
        IntPredicate::Slt => "setlt",
        IntPredicate::Sle => "setle",
    };
    let condition = Condition::named(name).expect("each of these is a condition code");
    each(Operation::Compare(condition), flags, 1, &[a, b])
}

pub(crate) fn compare_floats(
    predicate: FloatPredicate,
    flags: Flags,
    a: &[Word],
    b: &[Word],
) -> Result<Value, Stop> {
    let name = match predicate {
        FloatPredicate::Ord => "seto".to_owned(),
        FloatPredicate::Uno => "setuo".to_owned(),
        _ => format!("set{predicate}"),
    };
    let Some(condition) = Condition::named(&name) else {
        let holds = Word::new(1, predicate == FloatPredicate::True);
        return Ok(Value::from_elem(holds, a.len()));
    };
    let operation = Operation::Float(FloatOperation::Compare(condition));
    each(operation, flags, 1, &[a, b])
}

pub(crate) fn select(
    flags: Flags,
    condition: &[Word],
    yes: &[Word],
    no: &[Word],
) -> Result<Value, Stop> {
    let choose = |(lane, (yes, no)): (usize, (&Word, &Word))| {
        let chosen = plain(
            Operation::Select,
            yes.width,
            &[at(condition, lane), yes, no],
        );
        chosen.poisoned_if(promises(flags).fast_math)
    };
    Ok(yes.iter().zip(no).enumerate().map(choose).collect())
}

pub(crate) fn cast(
    types: &Types,
    op: CastOp,
    flags: Flags,
    value: &[Word],
    [from, to]: [&Type; 2],
) -> Result<Value, Stop> {
    if op == CastOp::Bitcast {
        return Ok(bitcast(types, value, types.count(to)?));
    }
    require_ieee(from).and(require_ieee(to))?;
    let width = types.width(to)?;
    let operation = match op {
        CastOp::SExt => Operation::Resize(Signed),
        CastOp::FpTrunc | CastOp::FpExt => Operation::Float(FloatOperation::Convert),
        CastOp::FpToUi => Operation::Float(FloatOperation::ToInteger(Unsigned)),
        CastOp::FpToSi => Operation::Float(FloatOperation::ToInteger(Signed)),
        CastOp::UiToFp => Operation::Float(FloatOperation::FromInteger(Unsigned)),
        CastOp::SiToFp => Operation::Float(FloatOperation::FromInteger(Signed)),
        CastOp::Bitcast
        | CastOp::Trunc
        | CastOp::ZExt
        | CastOp::PtrToInt
        | CastOp::PtrToAddr
        | CastOp::IntToPtr
        | CastOp::AddrSpaceCast => Operation::Resize(Unsigned),
    };
    let results = each(operation, flags, width, &[value])?.into_iter();
    let keeps_sign = |(new, old): (Word, &Word)| new.poisoned_if(flags.nneg && old.is_negative());
    Ok(results.zip(value).map(keeps_sign).collect())
}

/// Poison in one element spreads only to those that share bits with it, where that is easy to say.
fn bitcast(types: &Types, value: &[Word], count: usize) -> Value {
    let groups =
        (1..=count).rfind(|it| count.is_multiple_of(*it) && value.len().is_multiple_of(*it));
    let groups = groups.unwrap_or(1);
    let recut = |group| types.unpack(&types.pack(group), count / groups);
    value.chunks(value.len() / groups).flat_map(recut).collect()
}

/// What `getelementptr` gives, whatever it promises.
pub(crate) fn element_address(
    types: &Types,
    source: &Type,
    base: &[Word],
    indices: &[Value],
    result: &Type,
) -> Result<Value, Stop> {
    let width = types.width(result)?;
    let address = |lane: usize| {
        let (mut address, mut ty) = (at(base, lane).clone(), source);
        for (depth, index) in indices.iter().enumerate() {
            let index = at(index, lane);
            let offset;
            (offset, ty) = match (depth, ty) {
                (0, _) => (scaled(index, types.size(ty), width), ty),
                (_, Type::Array { element, .. } | Type::Vector { element, .. }) => {
                    (scaled(index, types.size(element), width), &**element)
                }
                _ => {
                    let member = types.member(ty, index.low_u64());
                    let (offset, member) = member.expect("the reader checks a struct's indices");
                    (Word::new(width, offset), member)
                }
            };
            address = plain(ADD, width, &[&address, &offset]);
        }
        address
    };
    Ok((0..types.count(result)?).map(address).collect())
}

/// A product that overflows is poison under `inbounds`, and no lawful address without it.
fn scaled(index: &Word, size: u64, width: u32) -> Word {
    let function = Function {
        operation: MULTIPLY,
        promises: Promises {
            no_signed_wrap: true,
            ..Promises::default()
        },
        width,
    };
    let resized = plain(Operation::Resize(Signed), width, &[index]);
    let loses_bits = index.width > width && resized.number(Signed) != index.number(Signed);
    let offset = function.apply(&[&resized, &Word::new(width, size)], 0);
    offset.poisoned_if(loses_bits)
}

/// Sets the top bit of a float to what `sign` makes of it.
pub(super) fn with_sign(float: &Word, sign: impl FnOnce(&Word) -> Word) -> Word {
    let top = float.width - 1;
    float.slice(0, top).joined(&sign(&float.slice(top, 1)))
}

/// What an `atomicrmw` leaves in memory.
pub(crate) fn updated(op: AtomicOp, old: &[Word], operand: &[Word]) -> Result<Value, Stop> {
    let (a, b, flags) = (&old[0], &operand[0], Flags::default());
    let of = |operation, operands: &[&Word]| plain(operation, a.width, operands);
    let test = |predicate, a: &Word, b: &Word| {
        let [a, b] = [a, b].map(std::slice::from_ref);
        compare(predicate, flags, a, b).map(|mut it| it.remove(0))
    };
    let (zero, one) = (Word::new(a.width, 0u8), Word::new(a.width, 1u8));
    let new = match op {
        AtomicOp::Xchg => return Ok(operand.into()),
        AtomicOp::FAdd => return binary(BinaryOp::FAdd, flags, old, operand),
        AtomicOp::FSub => return binary(BinaryOp::FSub, flags, old, operand),
        AtomicOp::Add => of(ADD, &[a, b]),
        AtomicOp::Sub => of(SUBTRACT, &[a, b]),
        AtomicOp::And => of(Operation::And, &[a, b]),
        AtomicOp::Or => of(Operation::Or, &[a, b]),
        AtomicOp::Xor => of(Operation::Xor, &[a, b]),
        AtomicOp::Nand => of(
            Operation::Xor,
            &[&of(Operation::And, &[a, b]), &Word::wrapping(a.width, -1)],
        ),
        AtomicOp::Max => of(Operation::Maximum(Signed), &[a, b]),
        AtomicOp::Min => of(Operation::Minimum(Signed), &[a, b]),
        AtomicOp::UMax => of(Operation::Maximum(Unsigned), &[a, b]),
        AtomicOp::UMin => of(Operation::Minimum(Unsigned), &[a, b]),
        AtomicOp::USubSat => of(Operation::Saturating(Exact::Difference, Unsigned), &[a, b]),
        AtomicOp::USubCond => of(
            Operation::Select,
            &[&test(IntPredicate::Uge, a, b)?, &of(SUBTRACT, &[a, b]), a],
        ),
        AtomicOp::UIncWrap => of(
            Operation::Select,
            &[&test(IntPredicate::Uge, a, b)?, &zero, &of(ADD, &[a, &one])],
        ),
        AtomicOp::UDecWrap => {
            // One less than zero is the largest number, so this covers zero too.
            let less = of(SUBTRACT, &[a, &one]);
            of(
                Operation::Select,
                &[&test(IntPredicate::Uge, &less, b)?, b, &less],
            )
        }
        _ => return Err(Stop::unknown(format_args!("`atomicrmw {op}`"))),
    };
    Ok([new].into())
}

/// A word knows only its width, and these two share theirs with a format of IEEE's.
pub(super) fn require_ieee(ty: &Type) -> Result<(), Stop> {
    match ty.scalar() {
        Type::Float(kind @ (FloatKind::BFloat | FloatKind::PpcFp128)) => {
            Err(Stop::unknown(format_args!("arithmetic on a {kind}")))
        }
        _ => Ok(()),
    }
}
