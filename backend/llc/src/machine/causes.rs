//! What the tracer knows of why machine code has changed.

use dagdbg_trace::{Instruction, IrLine, MachineFunction, MachineOperand, Maker, Name};

use crate::syntax::instruction;

/// No more new instructions than this are named in a step's reason.
const MAX_NAMED: usize = 4;

/// Where an instruction comes from.
pub(crate) struct Made {
    pub(crate) maker: Maker,
    /// Which of the IR's instructions was being translated, counted in the order of their turns.
    pub(crate) turn: Option<usize>,
}

/// An instruction that a pass has made.
pub(crate) struct Newcomer {
    /// Its position in the dump after the pass.
    pub(crate) position: usize,
    pub(crate) maker: Maker,
    /// The line of IR that FastISel or GlobalISel made it for.
    pub(crate) line: Option<IrLine>,
}

/// One of GlobalISel's steps.
pub(crate) struct Rewrite {
    /// The instruction that it is about, as LLVM printed it before.
    pub(crate) subject: String,
    pub(crate) makers: Vec<Maker>,
}

impl Rewrite {
    /// By itself, an instruction is printed with more types and fewer flags than in its function.
    pub(super) fn subject_in<'f>(&self, function: &'f MachineFunction) -> Option<&'f Instruction> {
        let wanted = instruction::parse(self.subject.lines().next()?)?;
        let is_same = |(a, b): (&MachineOperand, &MachineOperand)| match (a, b) {
            (MachineOperand::Register(a), MachineOperand::Register(b)) => a.register == b.register,
            _ => a == b,
        };
        let mut all = function.instructions().map(|(_, it)| &**it);
        all.find(|it| {
            it.opcode == wanted.opcode && it.operands.iter().zip(&wanted.operands).all(is_same)
        })
    }
}

/// `stays` says whether the subject is still there.
pub(super) fn reason(subject: Option<&Instruction>, stays: bool, added: &[&Instruction]) -> Name {
    let mut opcodes =
        Vec::from_iter(added.iter().take(MAX_NAMED).map(|it| it.opcode.as_str())).join(", ");
    if added.len() > MAX_NAMED {
        opcodes += &format!(" and {} more", added.len() - MAX_NAMED);
    }
    let subject = subject.map_or("an instruction", |it| &it.opcode);
    Name::from(match (stays, added) {
        (true, []) => format!("{subject} was changed"),
        (true, _) => format!("{subject} was changed, with the help of {opcodes}"),
        (false, []) => format!("{subject} was removed"),
        (false, _) => format!("{subject} became {opcodes}"),
    })
}
