//! Rules on machine code: tests of an instruction's operands, and the instructions to make of them.

mod inserter;
mod reader;

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use dagdbg_trace::{Location, Name};

pub(crate) use inserter::Inserter;
use reader::Reader;

use super::expression::{Computed, Expression};
use super::fields::{Def, Loaded};
use super::instructions::Definition;
use super::{ClassId, Heading, Lookup, PhysReg, Requirement, SubRegIndex, Syntax};
use crate::opcode::MachineOpcode;
use crate::text::text;

pub(crate) struct MachineRules {
    pub(crate) inserters: ByInstruction<Rule<Inserter>>,
    /// Those of requests include the ones that follow from meanings.
    pub(crate) expansions: ByInstruction<Rule<Vec<Template>>>,
    pub(crate) opposites: ByInstruction<Rule<Vec<Template>>>,
    pub(crate) aliases: ByInstruction<Alias>,
    /// Each is named after its `PrintMethod`.
    pub(crate) printers: Vec<Rule<Syntax>>,
}

/// A list for each instruction, best first.
pub(crate) struct ByInstruction<T>(Vec<Vec<T>>);

pub(crate) struct Rule<T> {
    pub(crate) heading: Heading,
    pub(crate) tests: Tests,
    pub(crate) result: T,
}

pub(crate) struct Alias {
    pub(crate) tests: Tests,
    pub(crate) syntax: Syntax,
    pub(crate) location: Location,
    pub(crate) requirement: Requirement,
}

#[derive(Default)]
pub(crate) struct Tests {
    /// Each with the position of its operand.
    pub(crate) operands: Vec<(usize, OperandTest)>,
    /// Its values are numbered by those positions.
    pub(crate) condition: Option<Expression>,
}

pub(crate) enum OperandTest {
    Register(PhysReg),
    Class(ClassId),
    Within(RangeInclusive<i64>),
    Leaf(Expression),
    SameAs(usize),
}

/// An instruction to make.
#[derive(Clone)]
pub(crate) struct Template {
    pub(crate) opcode: MachineOpcode,
    pub(crate) operands: Vec<TemplateOperand>,
}

#[derive(Clone)]
pub(crate) enum TemplateOperand {
    Register(PhysReg),
    Number(Computed),
    /// The matched operand at this position. An inserter's new registers come after those.
    Copied(usize),
    Part(SubRegIndex, usize),
    /// A matched symbol, with these target flags.
    Relocated(u8, usize),
    /// One of an inserter's blocks.
    Block(usize),
}

impl<T> ByInstruction<T> {
    fn new(count: usize) -> Self {
        Self(std::iter::repeat_with(Vec::new).take(count).collect())
    }

    pub(crate) fn get(&self, opcode: MachineOpcode) -> &[T] {
        &self.0[opcode.index()]
    }
}

impl<T> ByInstruction<Rule<T>> {
    /// Puts it after all that are as specific.
    pub(super) fn add(&mut self, opcode: MachineOpcode, rule: Rule<T>) {
        let rules = &mut self.0[opcode.index()];
        let place = rules.partition_point(|it| it.heading.complexity >= rule.heading.complexity);
        rules.insert(place, rule);
    }
}

impl MachineRules {
    pub(super) fn read(lookup: &Lookup<'_>) -> Loaded<Self> {
        let count = lookup.instructions.len();
        let mut rules = Self {
            inserters: ByInstruction::new(count),
            expansions: ByInstruction::new(count),
            opposites: ByInstruction::new(count),
            aliases: ByInstruction::new(count),
            printers: Vec::new(),
        };
        for def in lookup.all("CustomInserter") {
            let (opcode, rule) = read_rule(lookup, def, inserter::read)?;
            rules.inserters.add(opcode, rule);
        }
        let lists = [
            ("Expansion", &mut rules.expansions),
            ("OppositeBranch", &mut rules.opposites),
        ];
        for (class, list) in lists {
            for def in lookup.all(class) {
                let (opcode, rule) = read_rule(lookup, def, |it, _| it.templates("Instructions"))?;
                list.add(opcode, rule);
            }
        }
        for (opcode, pseudo) in lookup.instructions.iter() {
            if lookup.def(pseudo.record).has("ResultInsts") {
                rules.expansions.add(opcode, own_expansion(lookup, pseudo)?);
            }
        }
        for def in lookup
            .all("InstAlias")
            .filter(|def| def.int("EmitPriority") != Ok(0))
        {
            let (opcode, alias) = read_alias(lookup, def)?;
            rules.aliases.0[opcode.index()].push(alias);
        }
        for def in lookup.all("OperandPrinter") {
            rules.printers.push(read_printer(lookup, def)?);
        }
        rules
            .printers
            .sort_by_key(|it| Reverse(it.heading.complexity));
        Ok(rules)
    }
}

fn read_rule<'r, T>(
    lookup: &Lookup<'r>,
    def: Def<'r>,
    read_result: impl FnOnce(&mut Reader<'_, 'r>, &Definition) -> Loaded<T>,
) -> Loaded<(MachineOpcode, Rule<T>)> {
    let mut reader = Reader::new(lookup, def);
    let opcode = reader.match_instruction(def.dag("Match")?)?;
    let tests = reader.take_tests()?;
    let result = read_result(&mut reader, &lookup.instructions[opcode])?;
    let mut heading = Heading::read(lookup, def, tests.complexity())?;
    heading.requirement = heading.requirement.and(reader.requirement);
    Ok((
        opcode,
        Rule {
            heading,
            tests,
            result,
        },
    ))
}

/// That of a `PseudoInstExpansion` or a `PseudoInstSequence`.
fn own_expansion(lookup: &Lookup<'_>, pseudo: &Definition) -> Loaded<Rule<Vec<Template>>> {
    let mut reader = Reader::new(lookup, lookup.def(pseudo.record));
    reader.name_operands_of(pseudo);
    let result = reader.templates("ResultInsts")?;
    let names = result
        .iter()
        .map(|made| &*lookup.instructions[made.opcode].name);
    let heading = Heading {
        name: Name::new_static("expand-pseudo"),
        reason: text!(
            "{} stands for {}",
            pseudo.name,
            Vec::from_iter(names).join(", ")
        ),
        location: pseudo.location.clone(),
        requirement: Requirement::default(),
        complexity: 0,
    };
    let tests = Tests::default();
    Ok(Rule {
        heading,
        tests,
        result,
    })
}

fn read_alias(lookup: &Lookup<'_>, def: Def<'_>) -> Loaded<(MachineOpcode, Alias)> {
    let mut reader = Reader::new(lookup, def);
    let opcode = reader.match_instruction(def.dag("ResultInst")?)?;
    let mut tests = reader.take_tests()?;
    // As in LLVM, a name there stands for whatever the instruction can have, a symbol too.
    tests
        .operands
        .retain(|(_, test)| !matches!(test, OperandTest::Leaf(_)));
    let printer = |at: usize| lookup.instructions[opcode].operands[at].printer.clone();
    let operand = |name: &str| reader.position(name).map(|at| (at, printer(at)));
    let alias = Alias {
        tests,
        syntax: Syntax::read(def, def.string("AsmString")?, operand)?,
        location: def.location(),
        requirement: lookup.features.requirement(def)?,
    };
    Ok((opcode, alias))
}

fn read_printer(lookup: &Lookup<'_>, def: Def<'_>) -> Loaded<Rule<Syntax>> {
    let mut reader = Reader::new(lookup, def);
    for (position, part) in def.dag("Match")?.arguments.iter().enumerate() {
        reader.match_operand(position..position + 1, part)?;
    }
    let tests = reader.take_tests()?;
    let operand = |name: &str| reader.position(name).map(|at| (at, None));
    Ok(Rule {
        heading: Heading::read(lookup, def, tests.complexity())?,
        result: Syntax::read(def, def.string("AsmString")?, operand)?,
        tests,
    })
}

impl Tests {
    /// One register is more specific than one number, and either is more so than a set of them.
    fn complexity(&self) -> i64 {
        let each = self.operands.iter().map(|(_, test)| match test {
            OperandTest::Register(_) => 3,
            OperandTest::Within(_) | OperandTest::SameAs(_) => 2,
            OperandTest::Class(_) | OperandTest::Leaf(_) => 1,
        });
        each.sum()
    }
}
