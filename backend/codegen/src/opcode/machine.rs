//! The instructions that every target has. `Target.td` defines them first, and in this order.

/// Names an instruction of the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MachineOpcode(pub(crate) u32);

const STANDARD: [&str; 6] = [
    "PHI",
    "COPY",
    "IMPLICIT_DEF",
    "EXTRACT_SUBREG",
    "INSERT_SUBREG",
    "INLINEASM",
];

impl MachineOpcode {
    pub(crate) const PHI: Self = Self(0);
    pub(crate) const COPY: Self = Self(1);
    pub(crate) const IMPLICIT_DEF: Self = Self(2);
    pub(crate) const EXTRACT_SUBREG: Self = Self(3);
    pub(crate) const INSERT_SUBREG: Self = Self(4);
    pub(crate) const INLINEASM: Self = Self(5);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// `None` from the first of a target's own instructions on.
    pub(crate) fn standard_name(index: usize) -> Option<&'static str> {
        let requests = REQUESTS.iter().map(|(_, name)| *name);
        STANDARD.into_iter().chain(requests).nth(index)
    }
}

macro_rules! requests {
    ($($variant:ident = $name:literal,)*) => {
        /// What the backend asks of a target by itself. `dagdbg/Rules.td` has their operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Request {
            $($variant,)*
        }

        const REQUESTS: &[(Request, &str)] = &[$((Request::$variant, $name),)*];
    };
}

requests! {
    Spill = "spill",
    Reload = "reload",
    AddOffset = "add_offset",
    AddRegisters = "add_registers",
    LoadConstant = "load_constant",
    PushRegister = "push_register",
    PopRegister = "pop_register",
    Jump = "jump",
    FarJump = "far_jump",
    NoOperation = "no_operation",
    Prologue = "prologue",
    Epilogue = "epilogue",
    GrowStack = "grow_stack",
    ShrinkStack = "shrink_stack",
    SaveRegisters = "save_registers",
    RestoreRegisters = "restore_registers",
    PushRegisters = "push_registers",
    PopRegisters = "pop_registers",
    SetFramePointer = "set_frame_pointer",
    ResetStack = "reset_stack",
    CallFrameSetup = "call_frame_setup",
    CallFrameDestroy = "call_frame_destroy",
}

impl Request {
    pub(crate) fn opcode(self) -> MachineOpcode {
        MachineOpcode(STANDARD.len() as u32 + self as u32)
    }

    pub(crate) fn of(opcode: MachineOpcode) -> Option<Self> {
        let (request, _) = REQUESTS.get(opcode.index().checked_sub(STANDARD.len())?)?;
        Some(*request)
    }
}
