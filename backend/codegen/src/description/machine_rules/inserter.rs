//! Puts a custom inserter's blocks into SSA form, once, as the description is read.
//!
//! Every block after the first starts with a PHI for every name. Those that have only one value to
//! choose, or that nothing reads, are then left out.

use dagdbg_tablegen::{Dag, Value};

use super::reader::Reader;
use super::{Template, TemplateOperand};
use crate::description::fields::{Loaded, as_dag};
use crate::description::instructions::Definition;
use crate::description::{ClassId, OperandKind, Properties};
use crate::opcode::MachineOpcode;

/// Keeps the PHIs, of which there is one for each block and name, few.
const MAX_BLOCKS: usize = 32;
const MAX_NAMES: usize = 64;

pub(crate) struct Inserter {
    pub(crate) blocks: Vec<InserterBlock>,
    /// The classes of its new registers, whose positions follow those of the pseudo's operands.
    pub(crate) registers: Vec<ClassId>,
}

#[derive(Default)]
pub(crate) struct InserterBlock {
    /// The PHIs come first.
    pub(crate) instructions: Vec<Template>,
    /// Empty for the last block, which takes over those of the pseudo's.
    pub(crate) successors: Vec<usize>,
}

enum Statement {
    Instruction(Template),
    /// `(set $to, $from)`.
    Set(usize, usize),
}

/// One value that a name has.
#[derive(Clone)]
enum Version {
    /// It is what the pseudo's operand at the same position holds.
    Given,
    Unwritten,
    Written(ClassId),
    Phi {
        block: usize,
        inputs: Vec<usize>,
    },
    /// It turned out to be that one.
    Same(usize),
}

struct Builder<'b, 'a, 'r> {
    reader: &'b mut Reader<'a, 'r>,
    pseudo: &'b Definition,
    /// By the position of a name. A name that holds no register has none.
    classes: Vec<Option<ClassId>>,
    /// Each with its name. The first ones are those that the names start with.
    versions: Vec<(usize, Version)>,
    /// Until the end, their operands are versions.
    blocks: Vec<InserterBlock>,
}

pub(super) fn read(reader: &mut Reader<'_, '_>, pseudo: &Definition) -> Loaded<Inserter> {
    let class = |kind: &OperandKind| match kind {
        OperandKind::Register(class) => Some(*class),
        _ => None,
    };
    let mut builder = Builder {
        classes: pseudo.operands.iter().map(|it| class(&it.kind)).collect(),
        reader,
        pseudo,
        versions: Vec::new(),
        blocks: Vec::new(),
    };
    let statements = builder.statements()?;
    builder.find_successors(&statements)?;
    let last = builder.number_versions(statements)?;
    builder.drop_trivial_phis();
    builder.finish(&last)
}

impl<'r> Builder<'_, '_, 'r> {
    fn statements(&mut self) -> Loaded<Vec<Vec<Statement>>> {
        let def = self.reader.def;
        let dags = def.dags("Blocks")?;
        let unfit = || def.error("write each block as (block \"name\", instructions...)");
        for dag in &dags {
            match dag.arguments.first().map(|it| &it.value) {
                Some(Value::String(name)) if self.reader.blocks.contains(&&**name) => {
                    return Err(def.error(format!("two blocks are named {name:?}")));
                }
                Some(Value::String(name)) => self.reader.blocks.push(name),
                _ => return Err(unfit()),
            }
        }
        if !(1..=MAX_BLOCKS).contains(&dags.len()) {
            return Err(def.error(format!("an inserter has from 1 to {MAX_BLOCKS} blocks")));
        }
        let instructions = |block: &'r Dag| {
            let each = block.arguments[1..].iter().map(|it| as_dag(&it.value));
            each.collect::<Option<Vec<_>>>().ok_or_else(unfit)
        };
        let blocks = dags
            .into_iter()
            .map(instructions)
            .collect::<Loaded<Vec<_>>>()?;
        blocks
            .iter()
            .flatten()
            .try_for_each(|dag| self.declare(dag))?;
        let block = |dags: Vec<&Dag>| dags.into_iter().map(|dag| self.statement(dag)).collect();
        blocks.into_iter().map(block).collect()
    }

    /// A name that is not the pseudo's is a new register, of the class that first writes it.
    fn declare(&mut self, dag: &'r Dag) -> Loaded<()> {
        let (lookup, def) = (self.reader.lookup, self.reader.def);
        let definition = lookup
            .instructions
            .opcode(def.operator(dag)?)
            .map(|it| &lookup.instructions[it]);
        for (at, result) in dag
            .arguments
            .iter()
            .enumerate()
            .take(definition.map_or(1, |it| it.results))
        {
            let Some(name) = result
                .name
                .as_deref()
                .filter(|it| self.reader.position(it).is_none())
            else {
                continue;
            };
            let source = dag
                .arguments
                .last()
                .and_then(|it| self.reader.position(it.name.as_deref()?));
            let class = match definition.map(|it| &it.operands[at].kind) {
                Some(OperandKind::Register(class)) => Some(*class),
                _ => source.and_then(|it| self.classes[it]),
            };
            let position = self.classes.len();
            if position >= MAX_NAMES {
                return Err(def.error(format!("an inserter has {MAX_NAMES} names at most")));
            }
            self.reader.names.push((name, position..position + 1));
            self.classes.push(class);
        }
        Ok(())
    }

    fn statement(&mut self, dag: &Dag) -> Loaded<Statement> {
        let def = self.reader.def;
        if !def.operator(dag)?.is_library("set") {
            let template = self.reader.template(dag)?;
            let made = &self.reader.lookup.instructions[template.opcode];
            if made.is(Properties::CUSTOM_INSERTER) {
                let message = format!(
                    "{} needs an inserter itself, so write its blocks here",
                    made.name
                );
                return Err(def.error(message));
            }
            return Ok(Statement::Instruction(template));
        }
        let names = Vec::from_iter(dag.arguments.iter().map(|it| it.name.as_deref()));
        let [Some(to), Some(from)] = names[..] else {
            return Err(def.error("write a `set` here as (set $to, $from)"));
        };
        let [to, from] = [self.reader.named(to)?.start, self.reader.named(from)?.start];
        self.class_of(from)?;
        self.class_of(to).map(|_| Statement::Set(to, from))
    }

    fn name(&self, position: usize) -> &str {
        let mut names = self.reader.names.iter();
        let named = names.find(|(_, positions)| positions.contains(&position));
        named.map_or_else(|| &*self.pseudo.operands[position].name, |(name, _)| *name)
    }

    fn class_of(&self, position: usize) -> Loaded<ClassId> {
        let unfit = || {
            self.reader.def.error(format!(
                "`${}` is not a register of a known class",
                self.name(position)
            ))
        };
        self.classes[position].ok_or_else(unfit)
    }

    fn find_successors(&mut self, blocks: &[Vec<Statement>]) -> Loaded<()> {
        let (def, instructions) = (self.reader.def, self.reader.lookup.instructions);
        for (number, statements) in blocks.iter().enumerate() {
            let templates = statements.iter().filter_map(|statement| match statement {
                Statement::Instruction(template) => Some(template),
                Statement::Set(..) => None,
            });
            let is = |it: &Template, property| instructions[it.opcode].is(property);
            let is_last = number + 1 == blocks.len();
            if is_last && templates.clone().any(|it| is(it, Properties::TERMINATOR)) {
                return Err(def.error(
                    "the code after the pseudo follows the last block, so that cannot branch",
                ));
            }
            let goes_on = !is_last && !templates.clone().any(|it| is(it, Properties::BARRIER));
            let mut successors = Vec::from_iter(goes_on.then_some(number + 1));
            for operand in templates.flat_map(|it| &it.operands) {
                match operand {
                    TemplateOperand::Block(0) => {
                        let message = "the code before the pseudo is in the first block, \
                                       so no branch can go there";
                        return Err(def.error(message));
                    }
                    TemplateOperand::Block(to) if !successors.contains(to) => successors.push(*to),
                    _ => {}
                }
            }
            self.blocks.push(InserterBlock {
                successors,
                ..InserterBlock::default()
            });
        }
        match (1..blocks.len()).find(|block| self.predecessors(*block).next().is_none()) {
            Some(block) => Err(def.error(format!(
                "nothing reaches the block {:?}",
                self.reader.blocks[block]
            ))),
            None => Ok(()),
        }
    }

    fn predecessors(&self, block: usize) -> impl Iterator<Item = usize> {
        (0..self.blocks.len()).filter(move |it| self.blocks[*it].successors.contains(&block))
    }

    fn new_version(&mut self, name: usize, version: Version) -> usize {
        self.versions.push((name, version));
        self.versions.len() - 1
    }

    /// Returns the version that each name has at the end of the last block.
    fn number_versions(&mut self, blocks: Vec<Vec<Statement>>) -> Loaded<Vec<usize>> {
        let inputs = self.pseudo.results..self.pseudo.operands.len();
        let mut at_ends = Vec::new();
        for (block, statements) in blocks.into_iter().enumerate() {
            let first = |name| match block {
                0 if inputs.contains(&name) => Version::Given,
                0 => Version::Unwritten,
                _ => Version::Phi {
                    block,
                    inputs: Vec::new(),
                },
            };
            let names = 0..self.classes.len();
            let mut current = Vec::from_iter(names.map(|name| self.new_version(name, first(name))));
            for statement in statements {
                match statement {
                    Statement::Set(to, from) => current[to] = current[from],
                    Statement::Instruction(template) => self.add(block, template, &mut current)?,
                }
            }
            at_ends.push(current);
        }
        for version in 0..self.versions.len() {
            if let (name, Version::Phi { block, .. }) = self.versions[version] {
                let inputs = self
                    .predecessors(block)
                    .map(|it| at_ends[it][name])
                    .collect();
                self.versions[version].1 = Version::Phi { block, inputs };
            }
        }
        Ok(at_ends.pop().unwrap_or_default())
    }

    fn add(&mut self, block: usize, mut template: Template, current: &mut [usize]) -> Loaded<()> {
        let definition = &self.reader.lookup.instructions[template.opcode];
        // The inputs come last, and are read first.
        for (at, operand) in template.operands.iter_mut().enumerate().rev() {
            let (TemplateOperand::Copied(name) | TemplateOperand::Part(_, name)) = operand else {
                continue;
            };
            if at < definition.results {
                let class = match definition.operands[at].kind {
                    OperandKind::Register(class) => self.class_of(*name).and(Ok(class))?,
                    _ => self.class_of(*name)?,
                };
                current[*name] = self.new_version(*name, Version::Written(class));
            }
            *name = current[*name];
        }
        self.blocks[block].instructions.push(template);
        Ok(())
    }

    fn resolve(&self, mut version: usize) -> usize {
        while let (_, Version::Same(other)) = self.versions[version] {
            version = other;
        }
        version
    }

    fn drop_trivial_phis(&mut self) {
        let only_input = |this: &Self, phi: usize| {
            let (_, Version::Phi { inputs, .. }) = &this.versions[phi] else {
                return None;
            };
            let mut others = inputs
                .iter()
                .map(|it| this.resolve(*it))
                .filter(|it| *it != phi);
            let first = others.next()?;
            others.all(|it| it == first).then_some((phi, first))
        };
        while let Some((phi, input)) = (0..self.versions.len()).find_map(|it| only_input(self, it))
        {
            self.versions[phi].1 = Version::Same(input);
        }
    }

    /// The versions that something reads or writes, by name.
    fn versions_in_use(&mut self, results: &[usize]) -> Loaded<Vec<usize>> {
        let mut waiting = results.to_vec();
        waiting.extend(self.blocks.iter_mut().flat_map(versions_in).map(|it| *it));
        let mut used = Vec::new();
        while let Some(version) = waiting.pop().map(|it| self.resolve(it)) {
            match &self.versions[version] {
                _ if used.contains(&version) => continue,
                (name, Version::Unwritten) => {
                    let name = self.name(*name);
                    return Err(self
                        .reader
                        .def
                        .error(format!("`${name}` is needed where nothing has written it")));
                }
                (_, Version::Phi { inputs, .. }) => waiting.extend(inputs),
                _ => {}
            }
            used.push(version);
        }
        used.sort_by_key(|version| (self.versions[*version].0, *version));
        Ok(used)
    }

    /// Gives each version the position of an operand or of a new register, and writes the PHIs.
    fn finish(mut self, last: &[usize]) -> Loaded<Inserter> {
        let results = Vec::from_iter(
            last[..self.pseudo.results]
                .iter()
                .map(|it| self.resolve(*it)),
        );
        let mut positions = Vec::from_iter(0..self.versions.len());
        let mut registers = Vec::new();
        for version in self.versions_in_use(&results)?.into_iter().rev() {
            if let (_, Version::Phi { block, inputs }) = self.versions[version].clone() {
                let phi = self.phi(version, block, &inputs);
                self.blocks[block].instructions.insert(0, phi);
            }
        }
        for version in self.versions_in_use(&results)? {
            let class = match self.versions[version] {
                (_, Version::Written(class)) => class,
                (name, Version::Phi { .. }) => self.class_of(name)?,
                _ => continue,
            };
            let own = results.iter().position(|it| *it == version);
            positions[version] = own
                .filter(|it| self.classes[*it] == Some(class))
                .unwrap_or_else(|| {
                    registers.push(class);
                    self.pseudo.operands.len() + registers.len() - 1
                });
        }
        let positions = Vec::from_iter((0..positions.len()).map(|it| positions[self.resolve(it)]));
        for version in self.blocks.iter_mut().flat_map(versions_in) {
            *version = positions[*version];
        }
        let elsewhere = (0..)
            .zip(results)
            .filter(|(result, it)| positions[*it] != *result);
        let copies = elsewhere.map(|(result, version)| Template {
            opcode: MachineOpcode::COPY,
            operands: [result, positions[version]]
                .map(TemplateOperand::Copied)
                .into(),
        });
        let mut blocks = self.blocks;
        if let Some(last) = blocks.last_mut() {
            last.instructions.extend(copies);
        }
        Ok(Inserter { blocks, registers })
    }

    fn phi(&self, version: usize, block: usize, inputs: &[usize]) -> Template {
        let mut operands = vec![TemplateOperand::Copied(version)];
        for (input, from) in inputs.iter().zip(self.predecessors(block)) {
            operands.extend([
                TemplateOperand::Copied(*input),
                TemplateOperand::Block(from),
            ]);
        }
        let opcode = MachineOpcode::PHI;
        Template { opcode, operands }
    }
}

fn versions_in(block: &mut InserterBlock) -> impl Iterator<Item = &mut usize> {
    let operands = block
        .instructions
        .iter_mut()
        .flat_map(|it| &mut it.operands);
    operands.filter_map(|operand| match operand {
        TemplateOperand::Copied(version) | TemplateOperand::Part(_, version) => Some(version),
        _ => None,
    })
}
