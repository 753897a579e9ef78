//! What a node does.

mod condition;
mod machine;
mod math;

use std::sync::LazyLock;

use dagdbg_trace::Conversion;
use rustc_hash::FxHashMap;

pub(crate) use condition::{CondCode, Condition, FLOAT_CONDITIONS};
pub(crate) use machine::{MachineOpcode, Request};
pub(crate) use math::{MathFunction, MathResult};

/// One of the target's own opcodes, such as `MSP430ISD::RLA`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TargetNode(pub(crate) u32);

impl TargetNode {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

macro_rules! opcodes {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Opcode {
            $($variant,)*
            Math(MathFunction),
            Target(TargetNode),
            Machine(MachineOpcode),
        }

        impl Opcode {
            const GENERIC: &[Self] = &[$(Self::$variant),*];

            /// A small number for tables to be indexed by. Nothing is looked up for the others.
            #[inline]
            fn index(self) -> Option<usize> {
                match self {
                    Self::Math(function) => Some(Self::GENERIC.len() + function as usize),
                    Self::Target(node) => {
                        Some(Self::GENERIC.len() + MathFunction::ALL.len() + node.index())
                    }
                    _ => Some(self.position()).filter(|it| *it < Self::GENERIC.len()),
                }
            }

            /// Of its variant. With every one in its place, this compiles to no jump.
            #[inline]
            fn position(self) -> usize {
                enum Position {
                    $($variant,)*
                    Math,
                    Target,
                    Machine,
                }
                match self {
                    $(Self::$variant => Position::$variant as usize,)*
                    Self::Math(_) => Position::Math as usize,
                    Self::Target(_) => Position::Target as usize,
                    Self::Machine(_) => Position::Machine as usize,
                }
            }

            /// The name that dumps give a generic opcode. Others are named by their target.
            pub(crate) fn generic_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Math(function) => function.node_name(),
                    Self::Target(_) | Self::Machine(_) => "",
                }
            }
        }
    };
}

opcodes! {
    EntryToken = "EntryToken",
    TokenFactor = "TokenFactor",
    MergeValues = "merge_values",
    AssertSext = "AssertSext",
    AssertZext = "AssertZext",
    BasicBlock = "BasicBlock",
    ValueType = "ValueType",
    CondCode = "CondCode",
    Register = "Register",
    RegisterMask = "RegisterMask",
    Undef = "undef",
    Constant = "Constant",
    TargetConstant = "TargetConstant",
    ConstantFP = "ConstantFP",
    TargetConstantFP = "TargetConstantFP",
    ConstantPool = "ConstantPool",
    TargetConstantPool = "TargetConstantPool",
    JumpTable = "JumpTable",
    TargetJumpTable = "TargetJumpTable",
    BlockAddress = "BlockAddress",
    TargetBlockAddress = "TargetBlockAddress",
    GlobalTLSAddress = "GlobalTLSAddress",
    TargetGlobalTLSAddress = "TargetGlobalTLSAddress",
    GlobalAddress = "GlobalAddress",
    TargetGlobalAddress = "TargetGlobalAddress",
    FrameIndex = "FrameIndex",
    TargetFrameIndex = "TargetFrameIndex",
    ExternalSymbol = "ExternalSymbol",
    TargetExternalSymbol = "TargetExternalSymbol",
    CopyToReg = "CopyToReg",
    CopyFromReg = "CopyFromReg",
    Add = "add",
    Sub = "sub",
    Mul = "mul",
    MulHs = "mulhs",
    MulHu = "mulhu",
    SDiv = "sdiv",
    UDiv = "udiv",
    SRem = "srem",
    URem = "urem",
    SMulLoHi = "smul_lohi",
    UMulLoHi = "umul_lohi",
    SDivRem = "sdivrem",
    UDivRem = "udivrem",
    And = "and",
    Or = "or",
    Xor = "xor",
    Shl = "shl",
    Sra = "sra",
    Srl = "srl",
    Rotl = "rotl",
    Rotr = "rotr",
    Fshl = "fshl",
    Fshr = "fshr",
    SMin = "smin",
    SMax = "smax",
    UMin = "umin",
    UMax = "umax",
    Abs = "abs",
    Bswap = "bswap",
    BitReverse = "bitreverse",
    Ctpop = "ctpop",
    Ctlz = "ctlz",
    Cttz = "cttz",
    CtlzZeroUndef = "ctlz_zero_undef",
    CttzZeroUndef = "cttz_zero_undef",
    AddC = "addc",
    AddE = "adde",
    SubC = "subc",
    SubE = "sube",
    AddCarry = "addcarry",
    SubCarry = "subcarry",
    SAddO = "saddo",
    UAddO = "uaddo",
    SSubO = "ssubo",
    USubO = "usubo",
    SMulO = "smulo",
    UMulO = "umulo",
    SAddSat = "saddsat",
    UAddSat = "uaddsat",
    SSubSat = "ssubsat",
    USubSat = "usubsat",
    SShlSat = "sshlsat",
    UShlSat = "ushlsat",
    FAdd = "fadd",
    FSub = "fsub",
    FMul = "fmul",
    FDiv = "fdiv",
    FNeg = "fneg",
    FAbs = "fabs",
    FCopySign = "fcopysign",
    FMinimum = "fminimum",
    FMaximum = "fmaximum",
    FMinimumNum = "fminimumnum",
    FMaximumNum = "fmaximumnum",
    FPowI = "fpowi",
    IsFpClass = "is_fpclass",
    FpExtend = "fp_extend",
    FpRound = "fp_round",
    FpToSint = "fp_to_sint",
    FpToUint = "fp_to_uint",
    FpToSintSat = "fp_to_sint_sat",
    FpToUintSat = "fp_to_uint_sat",
    SintToFp = "sint_to_fp",
    UintToFp = "uint_to_fp",
    Bitcast = "bitcast",
    BuildVector = "BUILD_VECTOR",
    ConcatVectors = "concat_vectors",
    ExtractSubvector = "extract_subvector",
    ExtractVectorElt = "extract_vector_elt",
    InsertVectorElt = "insert_vector_elt",
    VectorShuffle = "vector_shuffle",
    VSelect = "vselect",
    ReduceAdd = "vecreduce_add",
    ReduceMul = "vecreduce_mul",
    ReduceAnd = "vecreduce_and",
    ReduceOr = "vecreduce_or",
    ReduceXor = "vecreduce_xor",
    ReduceSMin = "vecreduce_smin",
    ReduceSMax = "vecreduce_smax",
    ReduceUMin = "vecreduce_umin",
    ReduceUMax = "vecreduce_umax",
    ReduceFAdd = "vecreduce_seq_fadd",
    ReduceFMul = "vecreduce_seq_fmul",
    ReduceFMin = "vecreduce_fmin",
    ReduceFMax = "vecreduce_fmax",
    ReduceFMinimum = "vecreduce_fminimum",
    ReduceFMaximum = "vecreduce_fmaximum",
    SetCC = "setcc",
    Select = "select",
    SelectCC = "select_cc",
    SignExtend = "sign_extend",
    ZeroExtend = "zero_extend",
    AnyExtend = "any_extend",
    Truncate = "truncate",
    SignExtendInReg = "sign_extend_inreg",
    BuildPair = "build_pair",
    ExtractElement = "extract_element",
    Freeze = "freeze",
    Load = "load",
    Store = "store",
    Br = "br",
    BrCond = "brcond",
    BrCC = "br_cc",
    BrInd = "brind",
    BrJt = "br_jt",
    DynamicStackAlloc = "dynamic_stackalloc",
    StackSave = "stacksave",
    StackRestore = "stackrestore",
    VaStart = "vastart",
    ThreadPointer = "thread_pointer",
    InlineAsm = "inlineasm",
    CallSeqStart = "callseq_start",
    CallSeqEnd = "callseq_end",
    LifetimeStart = "lifetime.start",
    LifetimeEnd = "lifetime.end",
    AtomicFence = "AtomicFence",
    Trap = "trap",
    DebugTrap = "debugtrap",
}

/// A list for each opcode. Every stage asks one for every node, so it avoids hashing.
pub(crate) struct ByOpcode<T>(Vec<Vec<T>>);

impl<T> ByOpcode<T> {
    pub(crate) fn get(&self, opcode: Opcode) -> &[T] {
        let list = opcode.index().and_then(|index| self.0.get(index));
        list.map_or(&[], Vec::as_slice)
    }

    pub(crate) fn lists(&self) -> impl Iterator<Item = &[T]> {
        self.0
            .iter()
            .map(Vec::as_slice)
            .filter(|list| !list.is_empty())
    }
}

impl<T> FromIterator<(Opcode, T)> for ByOpcode<T> {
    fn from_iter<I: IntoIterator<Item = (Opcode, T)>>(entries: I) -> Self {
        let mut lists = Vec::new();
        for (index, entry) in entries
            .into_iter()
            .filter_map(|(it, entry)| Some((it.index()?, entry)))
        {
            lists.resize_with(lists.len().max(index + 1), Vec::new);
            lists[index].push(entry);
        }
        Self(lists)
    }
}

/// What fills the new bits when a value gets wider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extension {
    Any,
    Sign,
    Zero,
}

impl Opcode {
    /// The opcode that LLVM's source calls `ISD::<name>`.
    pub(crate) fn generic(name: &str) -> Option<Self> {
        fn letters(name: &str) -> Vec<u8> {
            let letters = name.bytes().filter(|byte| *byte != b'_');
            letters.map(|byte| byte.to_ascii_lowercase()).collect()
        }
        static BY_LETTERS: LazyLock<FxHashMap<Vec<u8>, Opcode>> = LazyLock::new(|| {
            // Of two with the same letters, the first counts.
            let math = MathFunction::ALL.iter().map(|it| Opcode::Math(*it));
            let opcodes = math.chain(Opcode::GENERIC.iter().rev().copied());
            opcodes.map(|it| (letters(it.generic_name()), it)).collect()
        });
        BY_LETTERS.get(&letters(name)).copied()
    }

    /// Whether it only ever becomes an operand of an instruction, so that selection leaves it be.
    pub(crate) fn is_operand_only(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            BasicBlock
                | ValueType
                | CondCode
                | Register
                | RegisterMask
                | TargetConstant
                | TargetConstantFP
                | TargetConstantPool
                | TargetGlobalAddress
                | TargetGlobalTLSAddress
                | TargetExternalSymbol
                | TargetFrameIndex
                | TargetJumpTable
                | TargetBlockAddress
        )
    }

    /// Whether it is an address that the linker fills in, and not yet an operand.
    pub(crate) fn is_address(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            GlobalAddress
                | GlobalTLSAddress
                | BlockAddress
                | JumpTable
                | ConstantPool
                | ExternalSymbol
        )
    }

    /// Leaves hold more than a rule could write, and only a call has a sequence.
    pub(crate) fn can_be_made_by_rule(self) -> bool {
        use Opcode::*;
        let is_special = matches!(self, CallSeqStart | CallSeqEnd | DynamicStackAlloc | BrJt);
        !is_special && !self.is_operand_only() && self.target_twin().is_none()
    }

    pub(crate) fn is_float_conversion(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            FpToSint | FpToUint | SintToFp | UintToFp | FpExtend | FpRound | Bitcast
        )
    }

    /// Whether it is an operation on floats that is left to the runtime unless a target claims it.
    pub(crate) fn is_rare_on_floats(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Math(_) | FPowI | IsFpClass | FpToSintSat | FpToUintSat
        ) || matches!(self, FMinimum | FMaximum | FMinimumNum | FMaximumNum)
    }

    /// The node that gives this operation's result beside another, and which of the two it is.
    pub(crate) fn with_two_results(self) -> Option<(Self, u32)> {
        use Opcode::*;
        Some(match self {
            Mul => (UMulLoHi, 0),
            MulHu => (UMulLoHi, 1),
            MulHs => (SMulLoHi, 1),
            SDiv => (SDivRem, 0),
            SRem => (SDivRem, 1),
            UDiv => (UDivRem, 0),
            URem => (UDivRem, 1),
            _ => return None,
        })
    }

    /// The `Target...` twin of a leaf.
    pub(crate) fn target_twin(self) -> Option<Self> {
        use Opcode::*;
        Some(match self {
            Constant => TargetConstant,
            ConstantFP => TargetConstantFP,
            ConstantPool => TargetConstantPool,
            JumpTable => TargetJumpTable,
            BlockAddress => TargetBlockAddress,
            GlobalAddress => TargetGlobalAddress,
            GlobalTLSAddress => TargetGlobalTLSAddress,
            FrameIndex => TargetFrameIndex,
            ExternalSymbol => TargetExternalSymbol,
            _ => return None,
        })
    }

    /// The operation that a `vecreduce_...` puts between the elements.
    pub(crate) fn reduction(self) -> Option<Self> {
        use Opcode::*;
        Some(match self {
            ReduceAdd => Add,
            ReduceMul => Mul,
            ReduceAnd => And,
            ReduceOr => Or,
            ReduceXor => Xor,
            ReduceSMin => SMin,
            ReduceSMax => SMax,
            ReduceUMin => UMin,
            ReduceUMax => UMax,
            ReduceFAdd => FAdd,
            ReduceFMul => FMul,
            ReduceFMin => Math(MathFunction::MinNum),
            ReduceFMax => Math(MathFunction::MaxNum),
            ReduceFMinimum => FMinimum,
            ReduceFMaximum => FMaximum,
            _ => return None,
        })
    }

    pub(crate) fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(self, Add | Mul | MulHs | MulHu | And | Or | Xor)
            || matches!(self, SMin | SMax | UMin | UMax | SAddSat | UAddSat)
    }

    pub(crate) fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Srl | Self::Sra)
    }

    pub(crate) fn extension(self) -> Option<Extension> {
        match self {
            Self::AnyExtend => Some(Extension::Any),
            Self::SignExtend => Some(Extension::Sign),
            Self::ZeroExtend => Some(Extension::Zero),
            _ => None,
        }
    }
}

impl Extension {
    pub(crate) fn opcode(self) -> Opcode {
        match self {
            Self::Any => Opcode::AnyExtend,
            Self::Sign => Opcode::SignExtend,
            Self::Zero => Opcode::ZeroExtend,
        }
    }

    pub(crate) fn conversion(self) -> Conversion {
        match self {
            Self::Any => Conversion::AnyExtend,
            Self::Sign => Conversion::SignExtend,
            Self::Zero => Conversion::ZeroExtend,
        }
    }
}
