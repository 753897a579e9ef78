//! How functions call each other: conventions, saved registers and runtime helpers.

use dagdbg_trace::{Location, Name, Source, ValueType};
use rustc_hash::FxHashMap;

use super::fields::{Def, Loaded};
use super::{Lookup, PhysReg};
use crate::opcode::{MachineOpcode, Opcode};

pub(crate) struct Abi {
    pub(crate) arguments: Convention,
    pub(crate) results: Convention,
    pub(crate) callee_saved: Vec<PhysReg>,
    pub(super) callee_saved_source: Source,
    pub(crate) stack_pointer: PhysReg,
    pub(crate) return_address: Option<PhysReg>,
    pub(crate) returns_struct_pointer: bool,
    pub(crate) call: Opcode,
    pub(crate) tail_call: Option<Opcode>,
    pub(crate) ret: Opcode,
    pub(crate) call_frame_setup: MachineOpcode,
    pub(crate) call_frame_destroy: MachineOpcode,
    /// Only `musttail` makes a tail call.
    pub(crate) avoids_tail_calls: bool,
    pub(crate) interrupts: Option<Interrupts>,
    pub(crate) inline_assembly: Option<MachineOpcode>,
    libcalls: FxHashMap<(Opcode, ValueType), Libcall>,
    /// By their usual names.
    renamed_libcalls: FxHashMap<Name, Libcall>,
}

/// How an interrupt handler is written.
pub(crate) struct Interrupts {
    /// The calling convention that marks one in the IR.
    pub(crate) convention: Name,
    pub(crate) ret: Opcode,
    /// The section that holds its address, but for the interrupt's number at the end.
    pub(crate) vector_section: Name,
}

pub(crate) struct Libcall {
    pub(crate) name: Name,
    pub(crate) arguments: Option<Convention>,
    pub(crate) location: Location,
}

/// A `CallingConv`. `Target.td` says what each action does.
pub(crate) struct Convention {
    pub(crate) name: Name,
    pub(crate) actions: Vec<CcAction>,
    pub(super) location: Location,
}

pub(crate) enum CcAction {
    If(CcCondition, Box<CcAction>),
    Promote(ValueType),
    PassIndirect,
    PassByValue {
        size: u64,
        align: u64,
    },
    AssignToRegister {
        registers: Vec<PhysReg>,
        shadows: Vec<PhysReg>,
    },
    AssignToRegisterBlock(Vec<PhysReg>),
    AssignToStack {
        size: u64,
        align: u64,
        shadows: Vec<PhysReg>,
    },
}

pub(crate) enum CcCondition {
    Type(Vec<ValueType>),
    ByValue,
    CalleeIsVariadic,
    ArgumentIsVariadic,
    FirstOfSeveralParts,
    WiderThan(u32),
}

impl Abi {
    pub(super) fn read(lookup: &Lookup<'_>) -> Loaded<Self> {
        let target = lookup.target;
        let saved = target.def("CalleeSaved")?;
        let register = |def| lookup.registers.register(def);
        let node = |def| lookup.nodes.opcode(def);
        let instruction = |field| lookup.instruction_in(target, target.def(field)?);
        let return_address = target.optional_def("ReturnAddress");
        let handlers = lookup.all("InterruptHandlers").next();
        let libcall = |def: Def<'_>| {
            let opcode = lookup.nodes.opcode(def.def("Node")?)?;
            let ty = def.def("Type")?.value_type()?;
            Ok(((opcode, ty), Libcall::read(lookup, def)?))
        };
        let renamed =
            |def: Def<'_>| Ok((def.string("UsualName")?.into(), Libcall::read(lookup, def)?));
        Ok(Self {
            arguments: Convention::read(lookup, target.def("ArgumentCC")?)?,
            results: Convention::read(lookup, target.def("ReturnCC")?)?,
            callee_saved: lookup.registers.set(saved, saved.dag("SaveList")?)?,
            callee_saved_source: (saved.name().into(), saved.location()),
            stack_pointer: register(target.def("StackPointer")?)?,
            return_address: return_address.map(register).transpose()?,
            returns_struct_pointer: target.flag("ReturnsStructPointer"),
            call: node(target.def("CallNode")?)?,
            tail_call: target.optional_def("TailCallNode").map(node).transpose()?,
            ret: node(target.def("ReturnNode")?)?,
            call_frame_setup: instruction("CallFrameSetup")?,
            call_frame_destroy: instruction("CallFrameDestroy")?,
            avoids_tail_calls: target.flag("AvoidsTailCalls"),
            interrupts: handlers
                .map(|def| Interrupts::read(lookup, def))
                .transpose()?,
            inline_assembly: lookup.instruction("INLINEASM", 0).ok(),
            libcalls: lookup
                .all("RuntimeLibcall")
                .map(libcall)
                .collect::<Loaded<_>>()?,
            renamed_libcalls: lookup
                .all("RenamedLibcall")
                .map(renamed)
                .collect::<Loaded<_>>()?,
        })
    }

    pub(crate) fn libcall(&self, opcode: Opcode, ty: ValueType) -> Option<&Libcall> {
        self.libcalls.get(&(opcode, ty))
    }

    /// The convention of a helper of the runtime, if it has its own.
    pub(crate) fn convention_of(&self, helper: &str) -> Option<&Convention> {
        let mut libcalls = self.libcalls.values().chain(self.renamed_libcalls.values());
        libcalls.find(|it| it.name == helper)?.arguments.as_ref()
    }

    /// What the target has in place of a function of libgcc or of the C library.
    pub(crate) fn renamed_libcall(&self, usual_name: &str) -> Option<&Libcall> {
        self.renamed_libcalls.get(usual_name)
    }
}

impl Interrupts {
    fn read(lookup: &Lookup<'_>, def: Def<'_>) -> Loaded<Self> {
        Ok(Self {
            convention: def.string("Convention")?.into(),
            ret: lookup.nodes.opcode(def.def("ReturnNode")?)?,
            vector_section: def.string("VectorSection")?.into(),
        })
    }
}

impl Libcall {
    fn read(lookup: &Lookup<'_>, def: Def<'_>) -> Loaded<Self> {
        let arguments = def.optional_def("ArgumentCC");
        Ok(Self {
            name: def.string("Name")?.into(),
            arguments: arguments
                .map(|def| Convention::read(lookup, def))
                .transpose()?,
            location: def.location(),
        })
    }
}

impl Convention {
    fn read(lookup: &Lookup<'_>, def: Def<'_>) -> Loaded<Self> {
        let actions = def
            .defs("Actions")?
            .into_iter()
            .map(|action| read_action(lookup, action, 0));
        Ok(Self {
            name: def.name().into(),
            actions: actions.collect::<Loaded<_>>()?,
            location: def.location(),
        })
    }
}

/// Conditions nest two or three deep; the bound only stops one that names itself.
const MAX_CONDITIONS: usize = 32;

fn read_action(lookup: &Lookup<'_>, def: Def<'_>, depth: usize) -> Loaded<CcAction> {
    let registers = |field| lookup.registers.list(def, field);
    let slot = || Ok((u64::from(def.count("Size")?), def.alignment("Align")?));
    if depth > MAX_CONDITIONS {
        return Err(def.error(format!("conditions may nest at most {MAX_CONDITIONS} deep")));
    }
    Ok(if def.is_a("CCPredicateAction") {
        let action = read_action(lookup, def.def("SubAction")?, depth + 1)?;
        CcAction::If(read_condition(def)?, Box::new(action))
    } else if def.is_a("CCPromoteToType") {
        CcAction::Promote(super::legal_type(def, "DestTy", lookup.registers)?)
    } else if def.is_a("CCPassIndirect") {
        CcAction::PassIndirect
    } else if def.is_a("CCPassByVal") {
        let (size, align) = slot()?;
        CcAction::PassByValue { size, align }
    } else if def.is_a("CCAssignToRegWithShadow") {
        let shadows = registers("ShadowRegList")?;
        CcAction::AssignToRegister {
            registers: registers("RegList")?,
            shadows,
        }
    } else if def.is_a("CCAssignToRegBlock") {
        CcAction::AssignToRegisterBlock(registers("RegList")?)
    } else if def.is_a("CCAssignToStackWithShadow") {
        let (size, align) = slot()?;
        CcAction::AssignToStack {
            size,
            align,
            shadows: registers("ShadowRegList")?,
        }
    } else {
        return Err(def.error("this is none of the actions of a calling convention"));
    })
}

fn read_condition(def: Def<'_>) -> Loaded<CcCondition> {
    Ok(if def.is_a("CCIfType") {
        CcCondition::Type(def.value_types("VTs")?)
    } else if def.is_a("CCIfByVal") {
        CcCondition::ByValue
    } else if def.is_a("CCIfVarArg") {
        CcCondition::CalleeIsVariadic
    } else if def.is_a("CCIfArgVarArg") {
        CcCondition::ArgumentIsVariadic
    } else if def.is_a("CCIfSplit") {
        CcCondition::FirstOfSeveralParts
    } else if def.is_a("CCIfWiderThan") {
        CcCondition::WiderThan(def.count("Width")?)
    } else {
        return Err(def.error("this is none of the conditions of a calling convention"));
    })
}
