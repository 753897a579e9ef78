//! A program that runs one instruction on some cases, and exits with the number of the first that
//! does not give what was expected.

use dagdbg_trace::{InputKind, ValueType};

use crate::model::{Case, Subject};

/// What MSP430's jumps call the conditions, by their numbers.
const JUMPS: [&str; 6] = ["eq", "ne", "hs", "lo", "ge", "l"];

/// The machines for which such a program can be written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Machine {
    Riscv32,
    Riscv64,
    Msp430,
}

impl From<Machine> for crate::machine::Machine {
    fn from(machine: Machine) -> Self {
        match machine {
            Machine::Riscv32 => Self::Riscv32,
            Machine::Riscv64 => Self::Riscv64,
            Machine::Msp430 => Self::Msp430,
        }
    }
}

impl Machine {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Riscv32 => 32,
            Self::Riscv64 => 64,
            Self::Msp430 => 16,
        }
    }

    /// For the status, the result, and the inputs. None of them has to be saved.
    fn registers(self) -> [&'static str; 5] {
        match self {
            Self::Riscv32 | Self::Riscv64 => ["a0", "a1", "a2", "a3", "a4"],
            Self::Msp430 => ["r12", "r11", "r13", "r14", "r15"],
        }
    }

    fn set(self, register: &str, number: i64) -> String {
        match self {
            Self::Riscv32 | Self::Riscv64 => format!("li {register}, {number}"),
            Self::Msp430 => format!("mov #{number}, {register}"),
        }
    }

    /// Points a register so far below the buffer, and fills that.
    fn point(self, register: &str, offset: i64, contents: i64) -> String {
        match self {
            Self::Riscv32 | Self::Riscv64 => format!(
                "lui t0, %hi(buffer)\naddi t0, t0, %lo(buffer)\nli t1, {contents}\n{} t1, 0(t0)\n\
                 li t1, {offset}\nsub {register}, t0, t1",
                if self == Self::Riscv32 { "sw" } else { "sd" }
            ),
            Self::Msp430 => format!(
                "mov #{contents}, &buffer\nmov #buffer, {register}\nsub #{offset}, {register}"
            ),
        }
    }

    fn read_buffer(self) -> &'static str {
        match self {
            Self::Riscv32 => "lw a1, 0(t0)",
            Self::Riscv64 => "ld a1, 0(t0)",
            Self::Msp430 => "mov &buffer, r11",
        }
    }

    fn return_unless(self, expected: u64) -> String {
        match self {
            Self::Riscv32 | Self::Riscv64 => {
                format!("li t1, {expected:#x}\nbeq a1, t1, 2f\nret\n2:")
            }
            Self::Msp430 => format!("cmp #{expected:#x}, r11\njeq 2f\nret\n2:"),
        }
    }
}

pub(crate) fn write(subject: &Subject<'_>, cases: &[Case]) -> String {
    let (machine, status) = (subject.machine, subject.machine.registers()[0]);
    let mut lines = vec![".data\n.p2align 3\nbuffer: .zero 8\n.text\n.globl main\nmain:".into()];
    for (case, number) in cases.iter().zip(1..) {
        lines.push(format!("case{number}:\n{}", machine.set(status, number)));
        lines.extend(run(subject, case));
        lines.push(machine.return_unless(case.expected));
    }
    lines.push(format!("{}\nret\n", machine.set(status, 0)));
    lines.join("\n")
}

/// Leaves what came of a case in the result's register.
fn run(subject: &Subject<'_>, case: &Case) -> Vec<String> {
    let (machine, result) = (subject.machine, subject.machine.registers()[1]);
    let mut lines = vec![machine.set(result, 1)];
    let mut text = subject.instruction.assembly.replace(['{', '}'], "");
    // A longer name goes first, since it may start with a shorter one.
    let mut inputs: Vec<_> = subject.semantics.inputs.iter().enumerate().collect();
    inputs.sort_by_key(|(_, input)| std::cmp::Reverse(input.name.len()));
    for (position, input) in inputs {
        let placeholder = format!("${}", input.name);
        // An input that the text does not name is tied to the result.
        let is_tied = !subject.instruction.assembly.contains(input.name.as_str());
        let operand = operand(subject, case, position, is_tied, &mut lines);
        text = text.replace(&placeholder, &operand);
    }
    lines.extend(set_flags(subject, case));
    lines.push(text.replace("$rd", result));
    if subject.is_comparison {
        lines.push(format!("j{} 1f", JUMPS[case.condition]));
    }
    if subject.is_comparison || subject.is_branch {
        lines.push(format!("{}\n1:", machine.set(result, 0)));
    } else if subject.semantics.results.is_empty() {
        lines.push(machine.read_buffer().to_owned());
    }
    lines
}

/// How an input is written. What gives it its value goes to `lines`.
fn operand(
    subject: &Subject<'_>,
    case: &Case,
    position: usize,
    is_tied: bool,
    lines: &mut Vec<String>,
) -> String {
    let (machine, input) = (subject.machine, &subject.semantics.inputs[position]);
    let register = machine.registers()[if is_tied { 1 } else { 2 + position }];
    let number = case.inputs[position];
    match (input.kind, subject.address) {
        (_, Some([base, offset])) if base == position => {
            let offset = case.inputs[offset];
            lines.push(machine.point(register, offset, case.memory));
            match machine {
                Machine::Msp430 => format!("{offset}({register})"),
                _ => register.to_owned(),
            }
        }
        (InputKind::Immediate(ty) | InputKind::Field { ty, .. }, _) => match ty {
            ValueType::Chain => "1f".to_owned(),
            _ if input.name == "cc" => JUMPS[case.condition].to_owned(),
            _ => number.to_string(),
        },
        _ => {
            lines.push(machine.set(register, number));
            register.to_owned()
        }
    }
}

fn set_flags(subject: &Subject<'_>, case: &Case) -> Option<String> {
    let (mnemonic, [left, right]) = (subject.setter?[..3].to_lowercase(), case.setter_inputs);
    Some(format!(
        "mov #{left}, &buffer+2\n{mnemonic} #{right}, &buffer+2"
    ))
}
