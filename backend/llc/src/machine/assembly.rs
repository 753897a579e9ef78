//! Lines up a function's assembly with its last machine code.
//!
//! Most instructions print as one line. Some print as none, and a pseudo that lives until the
//! assembly printer may print as several, so each block is aligned for the best total likeness.

use std::sync::Arc;

use dagdbg_trace::{
    AssemblyLine, BlockNumber, Certainty, Instruction, Item, Link, MachineFunction, MachineOperand,
    Name, Object, Register, Relation, Stage, StageName, State,
};
use rustc_hash::FxHashMap;

use crate::syntax::text::{leading_number, number_after};

/// How far an alignment may stray from the diagonal, beyond the difference in length.
const SLACK: usize = 8;

/// A block that needs a larger table than this stays without links.
const MAX_CELLS: usize = 20_000_000;

/// What it costs to give an instruction no line, or one more. A pseudo is likely to have several.
const PENALTY: i32 = 3;
const PSEUDO_PENALTY: i32 = 1;

pub(crate) fn assembly_stage(text: &[Name], code: Option<&MachineFunction>) -> Stage {
    let mut lines = Vec::new();
    let mut by_block: FxHashMap<BlockNumber, Vec<usize>> = FxHashMap::default();
    let mut block = None;
    for text in text {
        block = block_label(text)
            .or(block)
            .filter(|_| !text.contains("func_end"));
        if let Some(block) = block.filter(|_| is_code(text)) {
            by_block.entry(block).or_default().push(lines.len());
        }
        let mut line = AssemblyLine::new(text.clone());
        line.block = block;
        lines.push(line);
    }

    let mut links = Vec::new();
    for block in code.iter().flat_map(|code| &code.blocks) {
        let positions = by_block.remove(&block.header.number).unwrap_or_default();
        let texts: Vec<_> = positions
            .iter()
            .map(|&at| text[at].to_lowercase())
            .collect();
        let printed: Vec<_> = block
            .instructions
            .iter()
            .filter(|one| prints(one))
            .collect();
        for (instruction, position) in owners(&printed, &texts).into_iter().zip(positions) {
            lines[position].origin = instruction.origin;
            let from = Item::Instruction(instruction.id);
            let to = Item::AssemblyLine(position as u32);
            links.push(Link::new(from, to, Relation::Became, Certainty::Inferred));
        }
    }
    let mut stage = Stage::new(StageName::ASM, State::Assembly(lines));
    stage.links = links;
    stage
}

/// `.LBB0_2:`, or the comment `# %bb.1:` where nothing jumps to the block.
fn block_label(line: &str) -> Option<BlockNumber> {
    if line.starts_with(char::is_whitespace) {
        return None;
    }
    let (label, _) = line.split_once(':')?;
    let numbered = || {
        let (_, rest) = leading_number(label.rsplit_once("BB")?.1)?;
        rest.strip_prefix('_')?.parse().ok()
    };
    number_after(label, " %bb.")
        .or_else(numbered)
        .map(BlockNumber)
}

fn is_code(line: &str) -> bool {
    let text = line.trim_start();
    let is_frame_note = text.starts_with(".cfi_") && !text.starts_with(".cfi_endproc");
    line.starts_with('\t') && (text.starts_with(char::is_alphabetic) || is_frame_note)
}

fn prints(instruction: &Instruction) -> bool {
    let opcode = instruction.opcode.as_str();
    let is_silent = matches!(opcode, "KILL" | "IMPLICIT_DEF" | "BUNDLE" | "MEMBARRIER");
    !is_silent && !opcode.starts_with("DBG_") && !opcode.ends_with("_LABEL")
}

/// The last move of the best alignment that ends in a cell.
#[derive(Clone, Copy)]
enum Move {
    /// An instruction gets its first line.
    Pair,
    /// The same instruction gets one more.
    Extend,
    /// An instruction gets none.
    Skip,
}

/// The best alignments, near the diagonal. A cell stands for the first `row` instructions with the
/// first `column` lines, and holds their score and last move.
struct Table {
    band: usize,
    cells: Vec<Option<(i32, Move)>>,
}

/// The instruction that each line came from, or nothing if the block cannot be aligned.
fn owners<'a>(code: &[&'a Arc<Instruction>], lines: &[String]) -> Vec<&'a Instruction> {
    let Some(mut table) = Table::new(code.len(), lines.len()) else {
        return Vec::new();
    };
    for (row, instruction) in (1..).zip(code) {
        table.fill_row(row, instruction, lines);
    }

    let mut owners = Vec::new();
    let (mut row, mut column) = (code.len(), lines.len());
    while column > 0
        && let Some((_, last)) = table.get(row, column)
    {
        if !matches!(last, Move::Skip) {
            owners.push(&**code[row - 1]);
            column -= 1;
        }
        if !matches!(last, Move::Extend) {
            row -= 1;
        }
    }
    owners.reverse();
    owners
}

impl Table {
    fn new(rows: usize, columns: usize) -> Option<Self> {
        let band = rows.abs_diff(columns) + SLACK;
        let size = (rows + 1) * (2 * band + 1);
        if rows == 0 || size > MAX_CELLS {
            return None;
        }
        let mut cells = vec![None; size];
        cells[band] = Some((0, Move::Skip));
        Some(Self { band, cells })
    }

    fn position(&self, row: usize, column: usize) -> usize {
        row * (2 * self.band + 1) + column + self.band - row
    }

    fn get(&self, row: usize, column: usize) -> Option<(i32, Move)> {
        let is_in_band = row.abs_diff(column) <= self.band;
        is_in_band.then(|| self.cells[self.position(row, column)])?
    }

    fn fill_row(&mut self, row: usize, instruction: &Instruction, lines: &[String]) {
        let marks = Marks::new(instruction);
        let extension = if instruction.is_pseudo {
            PSEUDO_PENALTY
        } else {
            PENALTY
        };
        for column in row.saturating_sub(self.band)..=lines.len().min(row + self.band) {
            let from = |row, column, gain, last| Some((self.get(row, column)?.0 + gain, last));
            let mut options = [from(row - 1, column, -PENALTY, Move::Skip), None, None];
            if let Some(previous) = column.checked_sub(1) {
                let likeness = marks.likeness(&lines[previous]);
                options[1] = from(row, previous, likeness / 2 - extension, Move::Extend);
                options[2] = from(row - 1, previous, likeness, Move::Pair);
            }
            let position = self.position(row, column);
            self.cells[position] = options.into_iter().flatten().max_by_key(|it| it.0);
        }
    }
}

/// What an instruction's lines are likely to contain, in lower case.
struct Marks {
    opcode: String,
    operands: Vec<String>,
}

impl Marks {
    fn new(instruction: &Instruction) -> Self {
        let operands = instruction
            .operands
            .iter()
            .filter_map(|operand| match operand {
                MachineOperand::Immediate(value) => Some(value.to_string()),
                MachineOperand::Address(address) => match &address.object {
                    Object::Global(name) | Object::External(name) => Some(name.to_lowercase()),
                    _ => None,
                },
                MachineOperand::Register(operand) => match &operand.register {
                    Register::Physical(name) => Some(name.to_string()),
                    Register::Virtual(_) => None,
                },
                _ => None,
            });
        Self {
            opcode: instruction.opcode.to_lowercase().replace("pseudo", ""),
            operands: operands.collect(),
        }
    }

    fn likeness(&self, line: &str) -> i32 {
        let is_part = |character: char| character.is_alphanumeric() || "_-".contains(character);
        let mut words = line
            .split(|character| !is_part(character))
            .filter(|word| !word.is_empty());
        let mnemonic = words.next().unwrap_or_default();
        let letters = mnemonic.bytes().zip(self.opcode.bytes());
        let prefix = letters.take_while(|(a, b)| a == b).count().min(3);
        let shared = words.filter(|word| self.operands.iter().any(|operand| operand == word));
        (prefix + shared.take(2).count()) as i32
    }
}
