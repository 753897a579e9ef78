//! The fields of `TargetOptions`, and the other small facts about frames and assembly.

use std::ops::RangeInclusive;

use dagdbg_trace::{Name, ValueType};

use super::fields::{Def, Loaded};
use super::{Lookup, PhysReg, Properties};

pub(crate) struct Options {
    /// How the triples begin whose IR suits the target.
    pub(super) architectures: Vec<Name>,
    pub(crate) frame_pointer: Option<PhysReg>,
    pub(crate) is_frame_pointer_at_bottom: bool,
    pub(crate) scratch: Option<PhysReg>,
    pub(crate) link_register: Option<PhysReg>,
    pub(crate) pushes_return_address: bool,
    pub(crate) absolute_base: Option<PhysReg>,
    pub(crate) has_unwind_tables: bool,
    /// If it is empty, a landing pad's values arrive as results would.
    pub(crate) exception_registers: Vec<PhysReg>,
    pub(crate) sign_extended_types: Vec<ValueType>,
    /// The target flags of a callee that the linker can replace, and of one that it cannot.
    pub(crate) callee_flags: [u8; 2],
    pub(crate) immediate_prefix: Name,
    pub(crate) assembler_words: Vec<Name>,
    /// For 1, 2, 4 and 8 bytes.
    data_directives: Vec<Name>,
    pub(crate) file_directives: Vec<Name>,
    pub(crate) directives: Vec<Name>,
    /// An empty line stands for the inline assembly.
    pub(crate) around_inline_assembly: Vec<Name>,
    pub(crate) immediate_constraints: Vec<(Name, RangeInclusive<i128>)>,
}

/// The `Target`, and then the other records that may set its options.
struct Setters<'l, 'r>(&'l Lookup<'r>, Vec<Def<'r>>);

impl Options {
    /// What the assembler calls a number of so many bytes.
    pub(crate) fn data_directive(&self, size: u64) -> Option<&str> {
        let position = size.is_power_of_two().then(|| size.ilog2() as usize)?;
        let usual = [".byte", ".short", ".long", ".quad"].get(position)?;
        Some(
            self.data_directives
                .get(position)
                .map_or(usual, Name::as_str),
        )
    }

    pub(super) fn read(lookup: &Lookup<'_>) -> Loaded<Self> {
        let all = [lookup.target]
            .into_iter()
            .chain(lookup.all("TargetOptions"));
        let set = Setters(lookup, all.collect());
        let pushes_return_address = set.flag("PushesReturnAddress");
        let stated_link = set.register("LinkRegister")?;
        let prefix = set.read("ImmediatePrefix", Def::string)?;
        let constraint = |def: Def<'_>| {
            let range = def.int("Least")?.into()..=def.int("Most")?.into();
            Ok((def.string("Letter")?.into(), range))
        };
        Ok(Self {
            architectures: set.strings("Architectures")?,
            frame_pointer: set.register("FramePointer")?,
            is_frame_pointer_at_bottom: set.flag("FramePointerAtBottom"),
            scratch: set.scratch()?,
            link_register: stated_link
                .or_else(|| written_by_calls(lookup))
                .filter(|_| !pushes_return_address),
            pushes_return_address,
            absolute_base: set.register("AbsoluteBase")?,
            has_unwind_tables: set.flag("HasUnwindTables"),
            exception_registers: set.registers("ExceptionRegs")?,
            sign_extended_types: set
                .read("SignExtendedTypes", Def::value_types)?
                .unwrap_or_default(),
            callee_flags: [set.flags("OtherCallee"), set.flags("LocalCallee")],
            immediate_prefix: prefix.unwrap_or_default().into(),
            assembler_words: set.strings("AssemblerWords")?,
            data_directives: set.strings("DataDirectives")?,
            file_directives: set.strings("FileDirectives")?,
            directives: set.strings("Directives")?,
            around_inline_assembly: set.strings("AroundInlineAsm")?,
            immediate_constraints: lookup
                .all("ImmediateConstraint")
                .map(constraint)
                .collect::<Loaded<_>>()?,
        })
    }
}

/// The one register besides the stack pointer that a call says that it writes.
fn written_by_calls(lookup: &Lookup<'_>) -> Option<PhysReg> {
    let stack_pointer = lookup.target.optional_def("StackPointer");
    let stack_pointer = stack_pointer.and_then(|it| lookup.registers.register(it).ok());
    let mut calls = lookup
        .instructions
        .iter()
        .filter(|(_, it)| it.is(Properties::CALL));
    calls.find_map(|(_, call)| {
        let mut written = call
            .implicit_defs
            .iter()
            .filter(|it| Some(**it) != stack_pointer);
        written.next().filter(|_| written.next().is_none()).copied()
    })
}

impl<'r> Setters<'_, 'r> {
    fn of(&self, field: &str) -> Option<Def<'r>> {
        self.1.iter().copied().find(|def| def.has(field))
    }

    fn read<T>(&self, field: &str, read: fn(Def<'r>, &str) -> Loaded<T>) -> Loaded<Option<T>> {
        self.of(field).map(|def| read(def, field)).transpose()
    }

    fn flag(&self, field: &str) -> bool {
        self.of(field).is_some_and(|def| def.flag(field))
    }

    fn strings(&self, field: &str) -> Loaded<Vec<Name>> {
        Ok(self.read(field, Def::strings)?.unwrap_or_default())
    }

    fn flags(&self, field: &str) -> u8 {
        let relocation = self.of(field).and_then(|def| def.optional_def(field));
        relocation
            .and_then(|it| self.0.relocations.flags_of(it))
            .unwrap_or(0)
    }

    fn register(&self, field: &str) -> Loaded<Option<PhysReg>> {
        let registers = self.0.registers;
        let register = self
            .read(field, Def::def)?
            .map(|def| registers.register(def));
        Ok(register.transpose()?.map(|it| registers[it].whole))
    }

    fn registers(&self, field: &str) -> Loaded<Vec<PhysReg>> {
        let list = self.of(field).map(|def| self.0.registers.list(def, field));
        list.unwrap_or(Ok(Vec::new()))
    }

    fn scratch(&self) -> Loaded<Option<PhysReg>> {
        let registers = self.0.registers;
        match self.register("ScratchRegister")? {
            Some(register) if !registers.is_reserved(register) => {
                Err(self.0.target.error(format!(
                    "the scratch register, ${}, must be in `ReservedRegs`",
                    registers[register].name
                )))
            }
            register => Ok(register),
        }
    }
}
