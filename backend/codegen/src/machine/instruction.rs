//! A `MachineInstr` and its operands.

use std::fmt;

use dagdbg_trace::{BlockNumber, IrLine, Name, Register};
use smallvec::SmallVec;

use super::FrameIndex;
use crate::description::{Description, PhysReg, SubRegIndex};
use crate::opcode::{MachineOpcode, Request};
use crate::symbol::{Symbol, SymbolName};

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub(crate) opcode: MachineOpcode,
    /// Those of the definition, then the implicit ones.
    pub(crate) operands: SmallVec<[Operand; 3]>,
    pub(crate) line: Option<IrLine>,
    /// What it does to memory, as a dump has it after the operands. Only a trace needs this.
    pub(crate) memory: Name,
    pub(crate) is_in_delay_slot: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Register(RegOperand),
    Immediate(i64),
    Block(BlockNumber),
    /// A stack object's address. The operand after it is an offset from there.
    Frame(FrameIndex),
    Symbol(Symbol),
    /// Overwrites every register that is not callee-saved.
    RegisterMask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RegOperand {
    pub(crate) register: Reg,
    pub(crate) is_def: bool,
    pub(crate) is_implicit: bool,
    /// Only this part is read, or written while the rest becomes undefined.
    pub(crate) part: Option<SubRegIndex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reg {
    Virtual(VirtReg),
    Physical(PhysReg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VirtReg(pub(crate) u32);

impl Instruction {
    pub(crate) fn new(opcode: MachineOpcode) -> Self {
        Self {
            opcode,
            operands: SmallVec::new(),
            line: None,
            memory: Name::default(),
            is_in_delay_slot: false,
        }
    }

    pub(crate) fn copy(to: impl Into<Reg>, from: impl Into<Reg>) -> Self {
        Self::new(MachineOpcode::COPY).def(to).read(from)
    }

    pub(crate) fn request(request: Request) -> Self {
        Self::new(request.opcode())
    }

    pub(crate) fn phi(result: impl Into<Reg>, inputs: &[(Reg, BlockNumber)]) -> Self {
        let phi = Self::new(MachineOpcode::PHI).def(result);
        inputs
            .iter()
            .fold(phi, |phi, &(value, from)| phi.read(value).block(from))
    }

    pub(crate) fn with(mut self, operand: Operand) -> Self {
        self.operands.push(operand);
        self
    }

    pub(crate) fn def(self, register: impl Into<Reg>) -> Self {
        self.with(Operand::Register(RegOperand::def(register)))
    }

    pub(crate) fn read(self, register: impl Into<Reg>) -> Self {
        self.with(Operand::Register(RegOperand::read(register)))
    }

    pub(crate) fn imm(self, value: i64) -> Self {
        self.with(Operand::Immediate(value))
    }

    pub(crate) fn block(self, block: BlockNumber) -> Self {
        self.with(Operand::Block(block))
    }

    /// The two operands that address the start of a stack object.
    pub(crate) fn stack_object(self, object: FrameIndex) -> Self {
        self.with(Operand::Frame(object)).imm(0)
    }

    pub(crate) fn add_implicit_operands(&mut self, target: &Description) {
        let definition = &target.instructions[self.opcode];
        let defs = definition
            .implicit_defs
            .iter()
            .copied()
            .map(RegOperand::def);
        let uses = definition
            .implicit_uses
            .iter()
            .copied()
            .map(RegOperand::read);
        defs.chain(uses)
            .for_each(|operand| self.add_implicit(operand));
    }

    pub(crate) fn add_implicit(&mut self, operand: RegOperand) {
        let operand = Operand::Register(RegOperand {
            is_implicit: true,
            ..operand
        });
        if !self.operands.contains(&operand) {
            self.operands.push(operand);
        }
    }

    pub(crate) fn registers(&self) -> impl Iterator<Item = RegOperand> + Clone {
        self.operands.iter().filter_map(Operand::as_register)
    }

    /// The virtual registers that it writes.
    pub(crate) fn virtual_defs(&self) -> impl Iterator<Item = VirtReg> {
        self.registers()
            .filter(|operand| operand.is_def)
            .filter_map(|operand| operand.register.as_virtual())
    }

    pub(crate) fn registers_mut(&mut self) -> impl Iterator<Item = &mut RegOperand> {
        self.operands
            .iter_mut()
            .filter_map(|operand| match operand {
                Operand::Register(register) => Some(register),
                _ => None,
            })
    }

    pub(crate) fn register(&self, position: usize) -> Option<Reg> {
        Some(self.operands.get(position)?.as_register()?.register)
    }

    pub(crate) fn immediate(&self, position: usize) -> Option<i64> {
        self.operands.get(position)?.as_immediate()
    }

    /// Only a call that comes back has one.
    pub(crate) fn has_register_mask(&self) -> bool {
        self.operands.contains(&Operand::RegisterMask)
    }

    /// The text of an `INLINEASM`.
    pub(crate) fn inline_text(&self) -> Option<&str> {
        match self.operands.first()? {
            Operand::Symbol(Symbol {
                name: SymbolName::External(text),
                ..
            }) => Some(text),
            _ => None,
        }
    }

    /// The destination and the source, if it is a `COPY`.
    pub(crate) fn as_copy(&self) -> Option<[RegOperand; 2]> {
        match (self.opcode, &self.operands[..]) {
            (MachineOpcode::COPY, [to, from, ..]) => Some([to.as_register()?, from.as_register()?]),
            _ => None,
        }
    }

    /// The blocks among its operands.
    pub(crate) fn targets(&self) -> impl Iterator<Item = BlockNumber> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Block(block) => Some(*block),
            _ => None,
        })
    }

    pub(crate) fn retarget(&mut self, from: BlockNumber, to: BlockNumber) {
        for operand in self
            .operands
            .iter_mut()
            .filter(|operand| **operand == Operand::Block(from))
        {
            *operand = Operand::Block(to);
        }
    }

    pub(crate) fn rename(&mut self, from: impl Into<Reg>, to: impl Into<Reg>) {
        let (from, to) = (from.into(), to.into());
        for operand in self
            .registers_mut()
            .filter(|operand| operand.register == from)
        {
            operand.register = to;
        }
    }
}

impl Operand {
    pub(crate) fn as_immediate(&self) -> Option<i64> {
        match self {
            Self::Immediate(value) => Some(*value),
            _ => None,
        }
    }

    pub(crate) fn as_register(&self) -> Option<RegOperand> {
        match self {
            Self::Register(register) => Some(*register),
            _ => None,
        }
    }
}

impl RegOperand {
    pub(crate) fn read(register: impl Into<Reg>) -> Self {
        Self {
            register: register.into(),
            is_def: false,
            is_implicit: false,
            part: None,
        }
    }

    pub(crate) fn def(register: impl Into<Reg>) -> Self {
        Self {
            is_def: true,
            ..Self::read(register)
        }
    }
}

impl Reg {
    pub(crate) fn as_virtual(self) -> Option<VirtReg> {
        match self {
            Self::Virtual(register) => Some(register),
            Self::Physical(_) => None,
        }
    }

    pub(crate) fn as_physical(self) -> Option<PhysReg> {
        match self {
            Self::Physical(register) => Some(register),
            Self::Virtual(_) => None,
        }
    }

    pub(crate) fn describe(self, target: &Description) -> Register {
        match self {
            Self::Virtual(register) => Register::Virtual(register.0),
            Self::Physical(register) => Register::Physical(target.registers[register].name.clone()),
        }
    }
}

impl VirtReg {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<VirtReg> for Reg {
    fn from(register: VirtReg) -> Self {
        Self::Virtual(register)
    }
}

impl From<PhysReg> for Reg {
    fn from(register: PhysReg) -> Self {
        Self::Physical(register)
    }
}

impl fmt::Display for VirtReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}
