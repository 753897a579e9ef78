//! Operators, predicates and flags, shared by instructions and constant expressions.

use crate::keyword::keyword_enum;

keyword_enum! {
    /// An operator whose two operands and result have one type.
    pub enum BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        UDiv = "udiv",
        SDiv = "sdiv",
        URem = "urem",
        SRem = "srem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
        FRem = "frem",
    }
}

impl BinaryOp {
    /// Whether it works on floating-point numbers rather than integers.
    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FAdd | FSub | FMul | FDiv | FRem)
    }
}

keyword_enum! {
    /// A conversion.
    pub enum CastOp {
        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FpTrunc = "fptrunc",
        FpExt = "fpext",
        FpToUi = "fptoui",
        FpToSi = "fptosi",
        UiToFp = "uitofp",
        SiToFp = "sitofp",
        PtrToInt = "ptrtoint",
        PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr",
        Bitcast = "bitcast",
        AddrSpaceCast = "addrspacecast",
    }
}

keyword_enum! {
    /// The condition of an `icmp`.
    pub enum IntPredicate {
        Eq = "eq",
        Ne = "ne",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
    }
}

keyword_enum! {
    /// The condition of an `fcmp`.
    pub enum FloatPredicate {
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Uno = "uno",
        Ueq = "ueq",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Une = "une",
        True = "true",
    }
}

keyword_enum! {
    /// The memory ordering of an atomic operation.
    pub enum Ordering {
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

keyword_enum! {
    /// What an `atomicrmw` does to the value in memory.
    pub enum AtomicOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
    }
}

/// The promises written after an opcode. `fast` sets the seven fast-math flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags {
    /// No signed wrap.
    pub nsw: bool,
    /// No unsigned wrap.
    pub nuw: bool,
    /// A `getelementptr` whose signed offset does not wrap the unsigned address.
    pub nusw: bool,
    /// A division or right shift that discards only zeros.
    pub exact: bool,
    /// An `or` whose operands share no set bit.
    pub disjoint: bool,
    /// A `zext` or `uitofp` of a value that is not negative.
    pub nneg: bool,
    /// An `icmp` whose operands have the same sign.
    pub samesign: bool,
    /// Fast maths: no NaNs.
    pub nnan: bool,
    /// Fast maths: no infinities.
    pub ninf: bool,
    /// Fast maths: the sign of a zero does not matter.
    pub nsz: bool,
    /// Fast maths: a division may use the reciprocal.
    pub arcp: bool,
    /// Fast maths: operations may be fused.
    pub contract: bool,
    /// Fast maths: functions may be approximated.
    pub afn: bool,
    /// Fast maths: operations may be regrouped.
    pub reassoc: bool,
}
