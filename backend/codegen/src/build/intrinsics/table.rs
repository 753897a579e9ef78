//! What each intrinsic is, by name.

use crate::opcode::Opcode::{self, *};
use crate::opcode::{Condition, MathFunction};

#[derive(Clone, Copy)]
pub(super) enum Intrinsic {
    /// A node of this many operands, all of the result's type.
    Simple(Opcode, usize),
    /// A node of floats, which takes every argument.
    Float(Opcode),
    /// The second opcode is for when zero is poison.
    CountZeros(Opcode, Opcode),
    /// The second opcode is for when both halves are the same value.
    FunnelShift(Opcode, Opcode),
    WithOverflow(Opcode),
    /// -1, 0 or 1, by this "less than".
    Order(Condition),
    Reduce(Opcode),
    MultiplyAdd,
    Canonicalize,
    /// A C function that gives its second result through a pointer.
    TwoResults(&'static str),
    SineAndCosine,
    Memory(Memory),
    Lifetime(Opcode),
    /// A node with a chain and nothing else.
    Effect(Opcode),
    Stack(Stack),
    /// A table entry that is the distance from the table.
    LoadRelative,
    ThreadPointer,
    /// The number that stands for a type in a landing pad.
    TypeId,
    /// Its first argument.
    Identity,
    /// It tells the optimizer something; any result is undefined.
    Hint,
    /// What the optimizer would have left open, or what never changes here.
    Answer(i128),
    ObjectSize,
}

#[derive(Clone, Copy)]
pub(super) enum Memory {
    Copy,
    CopyInline,
    Move,
    Fill,
    FillInline,
}

#[derive(Clone, Copy)]
pub(super) enum Stack {
    Save,
    Restore,
    FrameAddress,
    ReturnAddress,
    StartVarargs,
    CopyVarargs,
}

/// `name` is without its `llvm.`, and may end in the types of an overload, as `smax.i32` does.
pub(super) fn find(name: &str) -> Option<Intrinsic> {
    // These have a known stem, but another meaning.
    if name.contains(".element.unordered.") || name.starts_with("memset.pattern") {
        return None;
    }
    let name = name.strip_prefix("experimental.").unwrap_or(name);
    let shorter = |stem: &&'_ str| Some(&name[..stem.rfind('.')?]);
    std::iter::successors(Some(name), shorter).find_map(with_stem)
}

fn with_stem(stem: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match stem {
        "lifetime.start" => Lifetime(LifetimeStart),
        "lifetime.end" => Lifetime(LifetimeEnd),
        "memcpy" => Memory(self::Memory::Copy),
        "memcpy.inline" => Memory(self::Memory::CopyInline),
        "memmove" => Memory(self::Memory::Move),
        "memset" => Memory(self::Memory::Fill),
        "memset.inline" => Memory(self::Memory::FillInline),
        "stacksave" => Stack(self::Stack::Save),
        "stackrestore" => Stack(self::Stack::Restore),
        "frameaddress" => Stack(self::Stack::FrameAddress),
        "returnaddress" => Stack(self::Stack::ReturnAddress),
        "va_start" => Stack(self::Stack::StartVarargs),
        "va_copy" => Stack(self::Stack::CopyVarargs),
        "trap" | "ubsantrap" => Effect(Trap),
        "debugtrap" => Effect(DebugTrap),
        "load.relative" => LoadRelative,
        "thread.pointer" => Intrinsic::ThreadPointer,
        "eh.typeid.for" => TypeId,
        "expect" | "threadlocal.address" | "ssa.copy" | "arithmetic.fence" => Identity,
        "annotation" | "ptr.annotation" => Identity,
        "launder.invariant.group" | "strip.invariant.group" => Identity,
        "assume" | "donothing" | "sideeffect" | "prefetch" | "invariant" | "va_end" => Hint,
        "var.annotation" | "noalias.scope.decl" | "fake.use" | "pseudoprobe" => Hint,
        "is.constant" => Answer(0),
        // Soft floats round to the nearest.
        "get.rounding" | "flt.rounds" | "allow.runtime.check" | "allow.ubsan.check" => Answer(1),
        "objectsize" => ObjectSize,
        _ => {
            return integer(stem)
                .or_else(|| float(stem))
                .or_else(|| reduction(stem));
        }
    })
}

fn integer(stem: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match stem {
        "smin" => Simple(SMin, 2),
        "smax" => Simple(SMax, 2),
        "umin" => Simple(UMin, 2),
        "umax" => Simple(UMax, 2),
        "abs" => Simple(Abs, 1),
        "bswap" => Simple(Bswap, 1),
        "bitreverse" => Simple(BitReverse, 1),
        "ctpop" => Simple(Ctpop, 1),
        "ptrmask" => Simple(And, 2),
        "sadd.sat" => Simple(SAddSat, 2),
        "uadd.sat" => Simple(UAddSat, 2),
        "ssub.sat" => Simple(SSubSat, 2),
        "usub.sat" => Simple(USubSat, 2),
        "sshl.sat" => Simple(SShlSat, 2),
        "ushl.sat" => Simple(UShlSat, 2),
        "ctlz" => CountZeros(Ctlz, CtlzZeroUndef),
        "cttz" => CountZeros(Cttz, CttzZeroUndef),
        "fshl" => FunnelShift(Fshl, Rotl),
        "fshr" => FunnelShift(Fshr, Rotr),
        "sadd.with.overflow" => WithOverflow(SAddO),
        "uadd.with.overflow" => WithOverflow(UAddO),
        "ssub.with.overflow" => WithOverflow(SSubO),
        "usub.with.overflow" => WithOverflow(USubO),
        "smul.with.overflow" => WithOverflow(SMulO),
        "umul.with.overflow" => WithOverflow(UMulO),
        "scmp" => Order(Condition::Lt),
        "ucmp" => Order(Condition::Ult),
        _ => return None,
    })
}

fn float(stem: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match stem {
        "fabs" => Float(FAbs),
        "copysign" => Float(FCopySign),
        "minimum" => Float(FMinimum),
        "maximum" => Float(FMaximum),
        "minimumnum" => Float(FMinimumNum),
        "maximumnum" => Float(FMaximumNum),
        "powi" => Float(FPowI),
        "is.fpclass" => Float(IsFpClass),
        "fptosi.sat" => Float(FpToSintSat),
        "fptoui.sat" => Float(FpToUintSat),
        "fmuladd" => MultiplyAdd,
        "canonicalize" => Canonicalize,
        "frexp" => TwoResults("frexp"),
        "modf" => TwoResults("modf"),
        "sincos" => SineAndCosine,
        _ => Float(Math(MathFunction::of_intrinsic(stem)?)),
    })
}

fn reduction(stem: &str) -> Option<Intrinsic> {
    let operation = stem.strip_prefix("vector.reduce.")?;
    Some(Intrinsic::Reduce(
        match operation.trim_start_matches("v2.") {
            "add" => ReduceAdd,
            "mul" => ReduceMul,
            "and" => ReduceAnd,
            "or" => ReduceOr,
            "xor" => ReduceXor,
            "smin" => ReduceSMin,
            "smax" => ReduceSMax,
            "umin" => ReduceUMin,
            "umax" => ReduceUMax,
            "fadd" => ReduceFAdd,
            "fmul" => ReduceFMul,
            "fmin" => ReduceFMin,
            "fmax" => ReduceFMax,
            "fminimum" => ReduceFMinimum,
            "fmaximum" => ReduceFMaximum,
            _ => return None,
        },
    ))
}
