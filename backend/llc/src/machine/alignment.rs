//! Lines up the instructions before a pass with those after it.

use std::collections::VecDeque;

use dagdbg_trace::{Address, BlockHeader, Instruction, MachineOperand, Object, Register};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dataflow;
use super::dump::is_annotation;
use super::homes::Homes;
use crate::likeness::{common_subsequence, hash};

/// Past this many pairs, a stretch is not an expansion but a different function.
const MAX_PAIRS: usize = 250_000;

/// What a shared result counts for, where any other shared operand counts for one.
const SAME_RESULT: u32 = 3;

/// Positions count the instructions of a whole function.
pub(super) struct Alignment {
    /// For each new instruction, the old one that it is.
    pub(super) same: Vec<Option<usize>>,
    /// An old instruction that vanished, and a new one that took its place.
    pub(super) replacements: Vec<(usize, usize)>,
}

/// A function as one sequence. Labels take part, so that blocks stay lined up.
#[derive(Default)]
pub(super) struct Sequence<'a> {
    lines: Vec<Line>,
    instructions: Vec<&'a Instruction>,
}

#[derive(Clone, Copy)]
struct Line {
    /// One hash for each [`Likeness`].
    keys: [u64; 4],
    /// `None` for a label.
    instruction: Option<usize>,
}

/// What two instructions must have in common, from the most to the least.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    AllOperands,
    /// All but the virtual registers that only one side has, as after a split.
    AllButRenamed,
    AllButRegisters,
    Opcode,
}

/// A stretch between two matches, in the old and in the new function.
struct Gap {
    old: Vec<Line>,
    new: Vec<Line>,
}

impl<'a> Sequence<'a> {
    pub(super) fn push_block(
        &mut self,
        header: &BlockHeader,
        instructions: impl Iterator<Item = &'a Instruction>,
    ) {
        let (label, name) = (hash((header.number, &header.name)), hash(&header.name));
        self.lines.push(Line {
            keys: [label, label, label, name],
            instruction: None,
        });
        for instruction in instructions {
            self.lines.push(Line {
                keys: [0; 4],
                instruction: Some(self.instructions.len()),
            });
            self.instructions.push(instruction);
        }
    }

    fn virtual_registers(&self) -> FxHashSet<u32> {
        let operands = self.instructions.iter().flat_map(|it| it.registers());
        let numbers = operands.filter_map(|(_, operand)| match operand.register {
            Register::Virtual(number) => Some(number),
            Register::Physical(_) => None,
        });
        numbers.collect()
    }

    /// Its lines, with the keys that they have against the `other` side.
    fn lines_against(&self, other: &Self) -> Vec<Line> {
        let shared = other.virtual_registers();
        let keyed = |line: &Line| Line {
            keys: line
                .instruction
                .map_or(line.keys, |it| keys(self.instructions[it], &shared)),
            ..*line
        };
        self.lines.iter().map(keyed).collect()
    }
}

/// Matches the lines that are alike, and returns the stretches that are left.
fn match_up(old: &[Line], new: &[Line]) -> (Vec<Option<usize>>, Vec<Gap>) {
    let mut same = vec![None; new.iter().filter(|it| it.instruction.is_some()).count()];
    let mut gaps = vec![Gap {
        old: old.to_vec(),
        new: new.to_vec(),
    }];
    for likeness in [
        Likeness::AllOperands,
        Likeness::AllButRenamed,
        Likeness::AllButRegisters,
        Likeness::Opcode,
    ] {
        gaps = gaps
            .iter()
            .flat_map(|gap| gap.split(likeness, &mut same))
            .collect();
        if likeness == Likeness::AllOperands {
            match_moved(&mut gaps, &mut same);
        }
    }
    match_followers(old, new, &mut gaps, &mut same);
    (same, gaps)
}

pub(super) fn align(old: &Sequence<'_>, new: &Sequence<'_>) -> Alignment {
    let (old_lines, new_lines) = (old.lines_against(new), new.lines_against(old));
    let (mut same, mut gaps) = match_up(&old_lines, &new_lines);
    // Without their registers all copies look alike, and an allocator removes most of them.
    let homes = Homes::learn(&old.instructions, &new.instructions, &same);
    if !homes.is_empty() {
        let allocated = |line: &Line| {
            let copy = line
                .instruction
                .and_then(|it| homes.apply_to_copy(old.instructions[it]));
            let keys = copy.map_or(line.keys, |it| [exact_key(&it); 4]);
            Line { keys, ..*line }
        };
        (same, gaps) = match_up(&Vec::from_iter(old_lines.iter().map(allocated)), &new_lines);
    }
    let mut replacements = dataflow::replacements(&old.instructions, &new.instructions, &same);
    let mut seen: FxHashSet<_> = replacements.iter().copied().collect();
    let near = gaps.iter().flat_map(|gap| gap.replacements(old, new));
    replacements.extend(near.filter(|pair| seen.insert(*pair)));
    replacements.extend(distant_replacements(old, new, &same, &replacements));
    // A history follows an instruction's first link, and a copy only carries what another computes.
    replacements.sort_by_key(|&(_, to)| new.instructions[to].opcode == "COPY");
    Alignment { same, replacements }
}

/// An instruction that changed and moved at once is known by its virtual result, or else by its
/// registers, as a branch is when its condition is reversed.
fn distant_replacements(
    old: &Sequence<'_>,
    new: &Sequence<'_>,
    same: &[Option<usize>],
    near: &[(usize, usize)],
) -> Vec<(usize, usize)> {
    let key = |instruction: &Instruction| {
        let registers = instruction
            .operands
            .iter()
            .filter_map(|operand| match operand {
                MachineOperand::Register(operand) => Some(operand),
                _ => None,
            });
        let first = registers
            .clone()
            .next()
            .filter(|_| !is_scaffolding(instruction))?;
        Some(match first.register {
            Register::Virtual(number) if first.is_definition => hash(number),
            _ => hash(Vec::from_iter(registers.map(|operand| &operand.register))),
        })
    };
    let (mut settled, targets): (FxHashSet<_>, FxHashSet<_>) = near.iter().copied().unzip();
    settled.extend(same.iter().flatten());
    let added = (0..same.len()).filter(|to| same[*to].is_none() && !targets.contains(to));
    let mut added: FxHashMap<_, _> = added
        .filter_map(|to| Some((key(new.instructions[to])?, to)))
        .collect();
    let removed = (0..old.instructions.len()).filter(|from| !settled.contains(from));
    removed
        .filter_map(|from| Some((from, added.remove(&key(old.instructions[from])?)?)))
        .collect()
}

impl Gap {
    /// Matches the lines that are alike and in order, and returns what lies between them.
    fn split(&self, likeness: Likeness, same: &mut [Option<usize>]) -> Vec<Self> {
        let keys =
            |lines: &[Line]| Vec::from_iter(lines.iter().map(|line| line.keys[likeness as usize]));
        let matches = common_subsequence(&keys(&self.old), &keys(&self.new));
        for &(old, new) in &matches {
            if let Some(new) = self.new[new].instruction {
                same[new] = self.old[old].instruction;
            }
        }

        let mut gaps = Vec::new();
        let mut start = (0, 0);
        for (old, new) in matches
            .into_iter()
            .chain([(self.old.len(), self.new.len())])
        {
            if (old, new) != start {
                gaps.push(Self {
                    old: self.old[start.0..old].to_vec(),
                    new: self.new[start.1..new].to_vec(),
                });
            }
            start = (old + 1, new + 1);
        }
        gaps
    }

    /// Gives each added instruction to the removed one that it has most in common with. A removed
    /// one that gets none was merged into another, if they share an operand.
    fn replacements(&self, old: &Sequence<'_>, new: &Sequence<'_>) -> Vec<(usize, usize)> {
        let real = |lines: &[Line], sequence: &Sequence<'_>| -> Vec<usize> {
            let positions = lines.iter().filter_map(|line| line.instruction);
            positions
                .filter(|&at| !is_scaffolding(sequence.instructions[at]))
                .collect()
        };
        let (removed, added) = (real(&self.old, old), real(&self.new, new));
        if removed.len() * added.len() > MAX_PAIRS {
            return Vec::new();
        }
        let score = |from: usize, to: usize| {
            let shared = affinity(old.instructions[removed[from]], new.instructions[added[to]]);
            let distance = (from * added.len()).abs_diff(to * removed.len());
            (shared, std::cmp::Reverse(distance))
        };

        let source = |to| Some(((0..removed.len()).max_by_key(|&from| score(from, to))?, to));
        let mut pairs: Vec<_> = (0..added.len()).filter_map(source).collect();
        let sources: FxHashSet<_> = pairs.iter().map(|(from, _)| *from).collect();
        for from in (0..removed.len()).filter(|from| !sources.contains(from)) {
            let target = (0..added.len()).max_by_key(|&to| score(from, to));
            pairs.extend(
                target
                    .filter(|&to| score(from, to).0 > 0)
                    .map(|to| (from, to)),
            );
        }
        // A spill or a saved register often lands just where something else has gone.
        let is_stack_access = |to: usize| new.instructions[added[to]].suffix.contains(" %stack.");
        pairs.retain(|&(from, to)| !is_stack_access(to) || score(from, to).0 >= SAME_RESULT);
        pairs
            .iter()
            .map(|&(from, to)| (removed[from], added[to]))
            .collect()
    }
}

/// An instruction that left one gap and entered another unchanged has moved.
fn match_moved(gaps: &mut [Gap], same: &mut [Option<usize>]) {
    let key = |line: &Line| line.keys[Likeness::AllOperands as usize];
    let mut removed: FxHashMap<u64, VecDeque<usize>> = FxHashMap::default();
    for line in gaps.iter().flat_map(|gap| &gap.old) {
        removed
            .entry(key(line))
            .or_default()
            .extend(line.instruction);
    }
    let mut moved = FxHashSet::default();
    for gap in gaps.iter_mut() {
        gap.new.retain(|line| {
            let old = removed.get_mut(&key(line)).and_then(VecDeque::pop_front);
            if let (Some(old), Some(new)) = (old, line.instruction) {
                same[new] = Some(old);
                moved.insert(old);
            }
            old.is_none()
        });
    }
    for gap in gaps {
        gap.old
            .retain(|line| line.instruction.is_none_or(|old| !moved.contains(&old)));
    }
}

/// An instruction that changed while its block moved is in no gap with its old form. But it still has
/// the same opcode, and follows the same instruction.
fn match_followers(old: &[Line], new: &[Line], gaps: &mut [Gap], same: &mut [Option<usize>]) {
    let opcode = |line: &Line| line.keys[Likeness::Opcode as usize];
    let followers = old
        .windows(2)
        .filter_map(|pair| Some((pair[0].instruction?, pair[1])));
    let followers: FxHashMap<_, _> = followers.collect();
    let mut taken: FxHashSet<_> = same.iter().flatten().copied().collect();
    for pair in new.windows(2) {
        if let (Some(before), Some(own)) = (pair[0].instruction, pair[1].instruction)
            && let Some(follower) = same[before].and_then(|it| followers.get(&it))
            && same[own].is_none()
            && opcode(follower) == opcode(&pair[1])
        {
            same[own] = follower.instruction.filter(|it| taken.insert(*it));
        }
    }
    for gap in gaps {
        gap.old
            .retain(|it| it.instruction.is_none_or(|it| !taken.contains(&it)));
        gap.new
            .retain(|it| it.instruction.is_none_or(|it| same[it].is_none()));
    }
}

/// The same for two instructions that have the same opcode and operands.
pub(super) fn exact_key(instruction: &Instruction) -> u64 {
    keys(instruction, &FxHashSet::default())[Likeness::AllOperands as usize]
}

/// Block numbers and the words around registers are left out: many passes change only those.
/// `shared` are the virtual registers that the other side has.
fn keys(instruction: &Instruction, shared: &FxHashSet<u32>) -> [u64; 4] {
    let opcode = hash(&instruction.opcode);
    let (mut all, mut lasting, mut others) = (opcode, opcode, opcode);
    for operand in &instruction.operands {
        match operand {
            MachineOperand::Register(operand) => {
                let is_renamed =
                    matches!(operand.register, Register::Virtual(it) if !shared.contains(&it));
                all = hash((all, &operand.register));
                lasting = hash((lasting, (!is_renamed).then_some(&operand.register)));
            }
            MachineOperand::Immediate(value) => others = hash((others, value)),
            // A pass may hand out the numbers of the slots anew, so that one takes another's.
            MachineOperand::Address(Address {
                object: Object::Local(_, name),
                offset,
                ..
            }) => others = hash((others, name, offset)),
            MachineOperand::Address(address) => others = hash((others, address)),
            MachineOperand::RegisterMask(text) | MachineOperand::Verbatim(text) => {
                others = hash((others, text))
            }
            _ => {}
        }
    }
    [hash((all, others)), hash((lasting, others)), others, opcode]
}

fn affinity(old: &Instruction, new: &Instruction) -> u32 {
    let shared = |old: &MachineOperand, new: &MachineOperand| match (old, new) {
        (MachineOperand::Register(old), MachineOperand::Register(new)) => {
            let weight = if old.is_definition && new.is_definition {
                SAME_RESULT
            } else {
                1
            };
            weight * u32::from(old.register == new.register)
        }
        _ => u32::from(old == new),
    };
    let best = |old| new.operands.iter().map(|new| shared(old, new)).max();
    let operands: u32 = old.operands.iter().filter_map(best).sum();
    operands + SAME_RESULT * u32::from(is_memory_form(&old.opcode, &new.opcode))
}

/// Whether an opcode is another with memory in place of a register, as `ADD32rm` is of `ADD32rr`.
fn is_memory_form(old: &str, new: &str) -> bool {
    let mut differences = old.bytes().zip(new.bytes()).filter(|(a, b)| a != b);
    old.len() == new.len()
        && differences.next() == Some((b'r', b'm'))
        && differences.next().is_none()
}

fn is_scaffolding(instruction: &Instruction) -> bool {
    is_annotation(instruction) || instruction.flags.contains("frame-")
}
