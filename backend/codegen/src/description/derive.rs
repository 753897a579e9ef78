//! Finds the instructions that copy, spill, move the stack pointer and jump, by their meanings.
//!
//! Each find becomes an expansion of a request, like those that a description can write itself.

mod branches;
mod moves;

use std::cmp::Reverse;

use dagdbg_tablegen::Records;
use dagdbg_trace::{Name, Semantics, Term, ValueType};

use super::fields::Def;
use super::instructions::Definition;
use super::machine_rules::{OperandTest, Rule, Template, TemplateOperand, Tests};
use super::{Description, Heading, OperandKind, PhysReg, Properties, meaning};
use crate::opcode::{MachineOpcode, Request};
use crate::text::text;

/// Below that of any rule that is written, unless it lowers its own.
const COMPLEXITY: i64 = -1;

/// An instruction that could be used.
struct Candidate<'d> {
    target: &'d Description,
    opcode: MachineOpcode,
    definition: &'d Definition,
    semantics: &'d Semantics,
}

/// How a candidate answers a request.
struct Find {
    request: MachineOpcode,
    /// What a step that uses it is called, and what the instruction does there.
    about: (&'static str, &'static str),
    tests: Vec<(usize, OperandTest)>,
    /// One for each of the instruction's.
    operands: Vec<Option<TemplateOperand>>,
    /// The lowest is the plainest way.
    rank: i64,
}

/// A part of a meaning that is worked out from nothing but operands.
#[derive(Clone, Copy, PartialEq)]
enum Leaf {
    /// By its position among all the operands.
    Register(usize),
    Immediate(usize),
    Fixed(PhysReg),
    Number(i64),
}

impl Description {
    pub(super) fn derive_rules(&mut self, records: &Records) {
        let (mut expansions, mut opposites) = (Vec::new(), Vec::new());
        let by_pattern = self.meanings_of_patterns(records);
        let candidates = self.instructions.iter().filter_map(|(opcode, definition)| {
            let stated = self.instruction_infos[opcode.index()].semantics.as_ref();
            Some(Candidate {
                target: self,
                opcode,
                definition,
                semantics: stated.or(by_pattern[opcode.index()].as_ref())?,
            })
        });
        let candidates = Vec::from_iter(candidates.filter(Candidate::is_usable));
        let mut offsets = Vec::new();
        for candidate in &candidates {
            let finds = candidate.finds().into_iter();
            expansions.extend(finds.filter_map(|find| candidate.rule(find)));
            opposites.extend(branches::opposites(candidate, &candidates));
            offsets.extend(candidate.offsets().map(|pair| (candidate.opcode, pair)));
        }
        expansions.sort_by_key(|(order, ..)| *order);
        for (_, request, rule) in expansions {
            self.rules.expansions.add(request, rule);
        }
        for (branch, rule) in opposites {
            self.rules.opposites.add(branch, rule);
        }
        for (opcode, (base, offset)) in offsets {
            self.instructions.note_offset(opcode, base, offset);
        }
        self.confined = self
            .registers
            .class_ids()
            .filter(|it| self.cannot_spill(*it))
            .collect();
    }

    /// An instruction without a `Meaning` is taken to do what its own pattern says.
    fn meanings_of_patterns(&self, records: &Records) -> Vec<Option<Semantics>> {
        let pairs = self.instructions.iter().zip(&*self.instruction_infos);
        let each = pairs.map(|((_, definition), info)| {
            let def = Def {
                records,
                id: definition.record,
            };
            let statements = def
                .dags("Pattern")
                .ok()
                .filter(|_| info.semantics.is_none())?;
            meaning::of_statements(def, definition, &self.registers, &statements)
        });
        each.collect()
    }

    /// Whether it is a side class, such as that of the flags, whose values cannot be put away.
    fn cannot_spill(&self, class: super::ClassId) -> bool {
        let admits = |(_, test): &(usize, OperandTest)| match test {
            OperandTest::Class(outer) => self.registers.is_subclass(class, *outer),
            _ => true,
        };
        let mut spills = self.rules.expansions.get(Request::Spill.opcode()).iter();
        let is_main = self.registers.class_for(self.registers[class].ty()) == Some(class);
        !is_main
            && !spills.any(|rule| {
                rule.tests
                    .operands
                    .iter()
                    .filter(|it| it.0 == 0)
                    .all(admits)
            })
    }
}

fn untyped(term: &Term) -> &Term {
    match term {
        Term::Typed(_, inner) => untyped(inner),
        _ => term,
    }
}

/// The opcode and the operands of a node that neither extends nor truncates memory.
fn node(term: &Term) -> Option<(&str, &[Term])> {
    match untyped(term) {
        Term::Node {
            opcode,
            operands,
            conversion: None,
        } => Some((opcode, operands)),
        _ => None,
    }
}

impl Candidate<'_> {
    fn is_usable(&self) -> bool {
        let is_special = self.definition.is(Properties::CUSTOM_INSERTER)
            || self.definition.is(Properties::CALL)
            || self.definition.is(Properties::RETURN);
        Request::of(self.opcode).is_none() && !is_special
    }

    fn kind(&self, position: usize) -> &OperandKind {
        &self.definition.operands[position].kind
    }

    fn leaf(&self, term: &Term) -> Option<Leaf> {
        Some(match untyped(term) {
            Term::Input(input) => {
                let position = self.definition.results + *input as usize;
                match self.kind(position) {
                    OperandKind::Register(_) => Leaf::Register(position),
                    OperandKind::Immediate { .. } => Leaf::Immediate(position),
                    OperandKind::Unknown => return None,
                }
            }
            Term::Number(number) => Leaf::Number(*number),
            Term::Register(name) => Leaf::Fixed(self.target.registers.dumped_as(name)?),
            _ => return None,
        })
    }

    fn binary<'t>(&self, term: &'t Term) -> Option<(&'t str, Leaf, Leaf)> {
        let (opcode, [left, right]) = node(term)? else {
            return None;
        };
        Some(match (opcode, self.leaf(left)?, self.leaf(right)?) {
            ("add", left @ Leaf::Immediate(_), right) => (opcode, right, left),
            (_, left, right) => (opcode, left, right),
        })
    }

    /// What it does, but for the flags that it lists as written.
    fn effects(&self) -> Vec<&Term> {
        let is_flags = |effect: &&Term| match node(effect) {
            Some(("set_flags", _)) => true,
            Some(("set", [register, _])) => {
                let is_stack_pointer = self.leaf(register) == self.stack_pointer();
                self.definition.results > 0 && !is_stack_pointer
            }
            _ => false,
        };
        let is_declared = !self.definition.implicit_defs.is_empty();
        self.semantics
            .effects
            .iter()
            .filter(|it| !(is_declared && is_flags(it)))
            .collect()
    }

    fn stack_pointer(&self) -> Option<Leaf> {
        self.target.abi.stack_pointer.map(Leaf::Fixed)
    }

    fn finds(&self) -> Vec<Find> {
        let mut finds = Vec::from_iter(branches::jumps(self));
        if self.definition.syntax.is_none() || self.definition.is(Properties::TERMINATOR) {
            return finds;
        }
        match (&self.semantics.results[..], &self.effects()[..]) {
            ([result], []) => {
                finds.extend(self.copy(result));
                finds.extend(self.addition(result));
                finds.extend(self.reload(result));
            }
            ([], [effect]) => {
                finds.extend(self.spill(effect).or_else(|| self.plain_effect(effect)))
            }
            ([], [first, second]) => finds.extend(
                self.push(first, second)
                    .or_else(|| self.push(second, first)),
            ),
            ([result], [effect]) => finds.extend(self.pop(result, effect)),
            _ => {}
        }
        finds
    }

    fn find(&self, request: MachineOpcode, about: (&'static str, &'static str)) -> Find {
        Find {
            request,
            about,
            tests: Vec::new(),
            operands: vec![None; self.definition.operands.len()],
            rank: 0,
        }
    }

    /// Hands the request's operand `from` to the instruction's `to`, if it fits there.
    fn pass(&self, mut find: Find, from: usize, to: usize) -> Find {
        let test = match self.kind(to) {
            OperandKind::Register(class) => Some(OperandTest::Class(*class)),
            OperandKind::Immediate {
                ty: ValueType::Chain,
                ..
            }
            | OperandKind::Unknown => None,
            OperandKind::Immediate { range, .. } => Some(OperandTest::Within(range.clone())),
        };
        find.tests.extend(test.map(|test| (from, test)));
        find.with(to, TemplateOperand::Copied(from))
    }

    /// Also returns its place among the others. `None` if an operand is left open.
    fn rule(
        &self,
        find: Find,
    ) -> Option<(impl Ord + Copy + use<>, MachineOpcode, Rule<Vec<Template>>)> {
        let definition = self.definition;
        let template = Template {
            opcode: self.opcode,
            operands: find.operands.into_iter().collect::<Option<_>>()?,
        };
        let (name, does) = find.about;
        let rule = Rule {
            heading: self.heading(
                name,
                text!("{} {does}, as its meaning says", definition.name),
            ),
            tests: Tests {
                operands: find.tests,
                condition: None,
            },
            result: vec![template],
        };
        let order = (
            definition.implicit_defs.len(),
            find.rank,
            Reverse(self.room()),
            definition.size,
        );
        Some((order, find.request, rule))
    }

    /// How large a number it has room for. A stack object's offset is only known once it is chosen.
    fn room(&self) -> i64 {
        let ranges = self
            .definition
            .operands
            .iter()
            .filter_map(|it| match &it.kind {
                OperandKind::Immediate { range, .. } => Some(*range.end()),
                _ => None,
            });
        ranges.max().unwrap_or(0)
    }

    fn heading(&self, name: &'static str, reason: Name) -> Heading {
        Heading {
            name: Name::new_static(name),
            reason,
            location: self.definition.location.clone(),
            requirement: self.definition.requirement,
            complexity: COMPLEXITY,
        }
    }
}

const COPYING: (&str, &str) = ("expand-copy", "can copy a register");

impl Find {
    fn with(mut self, position: usize, operand: TemplateOperand) -> Self {
        self.operands[position] = Some(operand);
        self
    }

    fn testing(mut self, position: usize, test: OperandTest) -> Self {
        self.tests.push((position, test));
        self
    }
}
