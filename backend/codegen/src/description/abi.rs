//! How functions call each other: conventions, saved registers and runtime helpers.

use dagdbg_trace::{Location, Name, Source, ValueType};
use rustc_hash::FxHashMap;

use super::fields::{Def, Loaded};
use super::pattern::Patterns;
use super::{Convention, Lookup, Output, PhysReg, Requirement};
use crate::fault::{Fault, Result};
use crate::opcode::{MachineOpcode, Opcode, Request};

pub(crate) struct Abi {
    pub(crate) arguments: Convention,
    pub(crate) results: Convention,
    /// Each list counts if its requirement holds.
    pub(super) callee_saved: Vec<(Requirement, Vec<PhysReg>)>,
    pub(super) callee_saved_source: Source,
    pub(crate) stack_pointer: Option<PhysReg>,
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

impl Abi {
    pub(super) fn read(lookup: &Lookup<'_>, patterns: &Patterns) -> Loaded<Self> {
        let target = lookup.target;
        let saved = target.optional_def("CalleeSaved");
        let save_list = |def: Def<'_>| {
            let requirement = def
                .has("Predicates")
                .then(|| lookup.features.requirement(def));
            Ok((
                requirement.transpose()?.unwrap_or_default(),
                lookup.registers.set(def, def.dag("SaveList")?)?,
            ))
        };
        let save_lists = saved
            .into_iter()
            .chain(lookup.all("AlsoCalleeSaved"))
            .map(save_list);
        let register = |def| lookup.registers.register(def);
        let node = |def| lookup.nodes.opcode(def);
        let marker = |field, node, standard: Request| match target.optional_def(field) {
            Some(def) => lookup.instruction_in(target, def),
            None => Ok(match patterns.for_root(node).first().map(|it| &it.result) {
                Some(Output::Instruction(made)) => made.opcode,
                _ => standard.opcode(),
            }),
        };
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
            arguments: Convention::of_target(lookup, "ArgumentCC")?,
            results: Convention::of_target(lookup, "ReturnCC")?,
            callee_saved: save_lists.collect::<Loaded<_>>()?,
            callee_saved_source: saved.map_or_else(
                || ("`CalleeSaved`".into(), target.location()),
                |it| (it.name().into(), it.location()),
            ),
            stack_pointer: target
                .optional_def("StackPointer")
                .map(register)
                .transpose()?,
            return_address: return_address.map(register).transpose()?,
            returns_struct_pointer: target.flag("ReturnsStructPointer"),
            call: node(target.def("CallNode")?)?,
            tail_call: target.optional_def("TailCallNode").map(node).transpose()?,
            ret: node(target.def("ReturnNode")?)?,
            call_frame_setup: marker(
                "CallFrameSetup",
                Opcode::CallSeqStart,
                Request::CallFrameSetup,
            )?,
            call_frame_destroy: marker(
                "CallFrameDestroy",
                Opcode::CallSeqEnd,
                Request::CallFrameDestroy,
            )?,
            avoids_tail_calls: target.flag("AvoidsTailCalls"),
            interrupts: handlers
                .map(|def| Interrupts::read(lookup, def))
                .transpose()?,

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

    pub(crate) fn needed_stack_pointer(&self) -> Result<PhysReg> {
        self.stack_pointer
            .ok_or_else(|| Fault::target("this needs `StackPointer` in the Target"))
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
