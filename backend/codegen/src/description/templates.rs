//! Instructions written with some operands filled in: aliases, and the expansions of pseudos.

use dagdbg_tablegen::{Dag, DagArgument, Value};
use dagdbg_trace::Location;

use super::fields::{Def, Loaded};
use super::instructions::Definition;
use super::{Lookup, PhysReg, Syntax};
use crate::opcode::MachineOpcode;

/// Each list is indexed by opcode.
pub(crate) struct Templates {
    aliases: Vec<Vec<Alias>>,
    expansions: Vec<Vec<Template>>,
}

pub(crate) struct Alias {
    /// One test for each operand.
    pub(crate) tests: Vec<AliasTest>,
    pub(crate) syntax: Syntax,
    pub(crate) location: Location,
}

pub(crate) enum AliasTest {
    Register(PhysReg),
    Immediate(i64),
    /// The same as the operand at this position, which may be its own.
    SameAs(usize),
}

/// One instruction of a pseudo's expansion.
pub(crate) struct Template {
    pub(crate) opcode: MachineOpcode,
    pub(crate) operands: Vec<TemplateOperand>,
}

#[derive(Clone, Copy)]
pub(crate) enum TemplateOperand<Source = usize> {
    Register(PhysReg),
    Immediate(i64),
    /// An operand of the pseudo.
    Copied(Source),
}

impl Templates {
    pub(super) fn read(lookup: &Lookup<'_>) -> Loaded<Self> {
        let mut templates = Self {
            aliases: Vec::new(),
            expansions: Vec::new(),
        };
        for (_, definition) in lookup.instructions.iter() {
            templates.aliases.push(Vec::new());
            templates
                .expansions
                .push(read_expansion(lookup, definition)?);
        }
        for def in lookup.all("InstAlias") {
            let (opcode, alias) = read_alias(lookup, def)?;
            templates.aliases[opcode.index()].push(alias);
        }
        Ok(templates)
    }

    pub(crate) fn aliases(&self, opcode: MachineOpcode) -> &[Alias] {
        &self.aliases[opcode.index()]
    }

    /// Empty unless the description expands this pseudo.
    pub(crate) fn expansion(&self, opcode: MachineOpcode) -> &[Template] {
        &self.expansions[opcode.index()]
    }
}

fn read_alias(lookup: &Lookup<'_>, def: Def<'_>) -> Loaded<(MachineOpcode, Alias)> {
    let (opcode, operands) = read_instruction(lookup, def, def.dag("ResultInst")?)?;
    let position = |name: &str| {
        operands
            .iter()
            .position(|operand| matches!(operand, TemplateOperand::Copied(n) if *n == name))
    };
    let tests = operands
        .iter()
        .enumerate()
        .map(|(own, operand)| match *operand {
            TemplateOperand::Register(register) => AliasTest::Register(register),
            TemplateOperand::Immediate(value) => AliasTest::Immediate(value),
            TemplateOperand::Copied(name) => AliasTest::SameAs(position(name).unwrap_or(own)),
        });
    let infos = &lookup.instructions[opcode].operands;
    let syntax = Syntax::read(def, def.string("AsmString")?, infos, position)?;
    let alias = Alias {
        tests: tests.collect(),
        syntax,
        location: def.location(),
    };
    Ok((opcode, alias))
}

fn read_expansion(lookup: &Lookup<'_>, pseudo: &Definition) -> Loaded<Vec<Template>> {
    let def = lookup.def(pseudo.record);
    if !def.has("ResultInsts") {
        return Ok(Vec::new());
    }
    let resolve = |operand: TemplateOperand<&str>| match operand {
        TemplateOperand::Register(register) => Ok(TemplateOperand::Register(register)),
        TemplateOperand::Immediate(value) => Ok(TemplateOperand::Immediate(value)),
        TemplateOperand::Copied(name) => {
            let position = pseudo
                .operands
                .iter()
                .position(|operand| operand.name == name);
            let unknown = || def.error(format!("`${name}` is not an operand of {}", pseudo.name));
            position.map(TemplateOperand::Copied).ok_or_else(unknown)
        }
    };
    let template = |dag| {
        let (opcode, operands) = read_instruction(lookup, def, dag)?;
        let operands = operands.into_iter().map(resolve).collect::<Loaded<_>>()?;
        Ok(Template { opcode, operands })
    };
    def.dags("ResultInsts")?.into_iter().map(template).collect()
}

/// Reads `(OPCODE results..., inputs...)`. As in LLVM, tied inputs may be left out.
fn read_instruction<'r>(
    lookup: &Lookup<'r>,
    def: Def<'r>,
    dag: &'r Dag,
) -> Loaded<(MachineOpcode, Vec<TemplateOperand<&'r str>>)> {
    let opcode = lookup.instruction_in(def, def.operator(dag)?)?;
    let definition = &lookup.instructions[opcode];
    let operand = |argument| read_operand(lookup, def, argument);
    let mut operands: Vec<_> = dag.arguments.iter().map(operand).collect::<Loaded<_>>()?;
    let expected = definition.operands.len();
    let ties = definition
        .operands
        .iter()
        .zip(0..)
        .filter_map(|(info, at)| Some((at, info.tied_to?)));
    if operands.len() + ties.clone().count() == expected {
        ties.for_each(|(input, result)| operands.insert(input, operands[result]));
    }
    if operands.len() != expected {
        let (name, found) = (&definition.name, operands.len());
        return Err(def.error(format!(
            "{name} has {expected} operands, but {found} are given"
        )));
    }
    Ok((opcode, operands))
}

fn read_operand<'r>(
    lookup: &Lookup<'r>,
    def: Def<'r>,
    argument: &'r DagArgument,
) -> Loaded<TemplateOperand<&'r str>> {
    match (&argument.name, &argument.value, def.as_def(&argument.value)) {
        (Some(name), ..) => Ok(TemplateOperand::Copied(name)),
        (_, Value::Int(value), _) => Ok(TemplateOperand::Immediate(*value)),
        (.., Some(register)) if register.is_a("Register") => lookup
            .registers
            .register(register)
            .map(TemplateOperand::Register),
        _ => Err(def.error("an operand here is a register, a number or a $name")),
    }
}
