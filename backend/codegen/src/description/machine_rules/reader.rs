//! Reads the instructions that one rule matches and makes.

use std::ops::Range;

use dagdbg_tablegen::{Dag, DagArgument, Error, Value};

use super::{OperandTest, Template, TemplateOperand, Tests};
use crate::description::expression::{Computed, Expression};
use crate::description::fields::{Def, Loaded};
use crate::description::instructions::Definition;
use crate::description::{Lookup, Requirement};
use crate::opcode::MachineOpcode;

pub(super) struct Reader<'a, 'r> {
    pub(super) lookup: &'a Lookup<'r>,
    /// The record that errors point at.
    pub(super) def: Def<'r>,
    /// The positions that each name stands for. An operand with several parts has several.
    pub(super) names: Vec<(&'a str, Range<usize>)>,
    /// Those of an inserter's blocks.
    pub(super) blocks: Vec<&'r str>,
    tests: Vec<(usize, OperandTest)>,
    /// What the instructions that are made ask for.
    pub(super) requirement: Requirement,
}

impl<'a, 'r> Reader<'a, 'r> {
    pub(super) fn new(lookup: &'a Lookup<'r>, def: Def<'r>) -> Self {
        Self {
            lookup,
            def,
            names: Vec::new(),
            blocks: Vec::new(),
            tests: Vec::new(),
            requirement: Requirement::default(),
        }
    }

    fn positions(&self, name: &str) -> Option<Range<usize>> {
        let (_, positions) = self.names.iter().find(|(known, _)| *known == name)?;
        Some(positions.clone())
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.positions(name).map(|positions| positions.start)
    }

    pub(super) fn name_operands_of(&mut self, pseudo: &'a Definition) {
        let groups = pseudo.operand_groups().into_iter();
        self.names = groups
            .map(|it| (&*pseudo.operands[it.start].name, it))
            .collect();
    }

    /// Reads `(OPCODE results..., inputs...)`. As in LLVM, tied inputs may be left out, and one name
    /// may stand for all parts of an operand.
    pub(super) fn match_instruction(&mut self, dag: &'r Dag) -> Loaded<MachineOpcode> {
        let opcode = self
            .lookup
            .instruction_in(self.def, self.def.operator(dag)?)?;
        let definition = &self.lookup.instructions[opcode];
        let singles = Vec::from_iter((0..definition.operands.len()).map(|at| at..at + 1));
        let untied = |mut places: Vec<Range<usize>>| {
            places.retain(|it| definition.operands[it.start].tied_to.is_none());
            places
        };
        let groups = definition.operand_groups();
        let layouts = [
            singles.clone(),
            untied(singles),
            groups.clone(),
            untied(groups),
        ];
        let places = layouts
            .into_iter()
            .find(|it| it.len() == dag.arguments.len());
        let places = places.ok_or_else(|| self.miscounted(definition, dag.arguments.len()))?;
        for (place, argument) in places.into_iter().zip(&dag.arguments) {
            self.match_operand(place, argument)?;
        }
        Ok(opcode)
    }

    fn miscounted(&self, definition: &Definition, found: usize) -> Error {
        let names = Vec::from_iter(
            definition
                .operands
                .iter()
                .map(|it| format!(" ${}", it.name)),
        );
        let (name, names) = (&definition.name, names.join(","));
        self.def.error(format!(
            "{name} is written ({name}{names}), but here its operands number {found}"
        ))
    }

    pub(super) fn match_operand(
        &mut self,
        place: Range<usize>,
        operand: &'r DagArgument,
    ) -> Loaded<()> {
        let registers = self.lookup.registers;
        let def = self.def.as_def(&operand.value);
        let test = match (&operand.value, def) {
            (Value::Int(number), _) => Some(OperandTest::Within(*number..=*number)),
            (_, Some(def)) if def.is_a("Register") => {
                Some(OperandTest::Register(registers.register(def)?))
            }
            (_, Some(def)) if def.is_a("PatFrag") => def.leaf_condition()?.map(OperandTest::Leaf),
            _ if operand.name.is_some() => def
                .and_then(|it| registers.class(it))
                .map(OperandTest::Class),
            _ => {
                return Err(self
                    .def
                    .error("an operand here is a register, a number or a $name"));
            }
        };
        self.tests.extend(test.map(|test| (place.start, test)));
        match operand
            .name
            .as_deref()
            .map(|name| (name, self.position(name)))
        {
            Some((_, Some(first))) => self.tests.push((place.start, OperandTest::SameAs(first))),
            Some((name, None)) => self.names.push((name, place)),
            None => {}
        }
        Ok(())
    }

    pub(super) fn take_tests(&mut self) -> Loaded<Tests> {
        let code = self
            .def
            .string("Condition")
            .ok()
            .filter(|it| !it.trim().is_empty());
        Ok(Tests {
            condition: code.map(|code| self.expression(code)).transpose()?,
            operands: std::mem::take(&mut self.tests),
        })
    }

    fn expression(&self, code: &str) -> Loaded<Expression> {
        let expression = Expression::parse_with(code, &|name| self.position(name));
        expression.map_err(|message| self.def.error(message))
    }

    pub(super) fn templates(&mut self, field: &str) -> Loaded<Vec<Template>> {
        let dags = self.def.dags(field)?.into_iter();
        dags.map(|dag| self.template(dag)).collect()
    }

    pub(super) fn template(&mut self, dag: &Dag) -> Loaded<Template> {
        let opcode = self
            .lookup
            .instruction_in(self.def, self.def.operator(dag)?)?;
        let definition = &self.lookup.instructions[opcode];
        self.requirement = self.requirement.and(definition.requirement);
        let mut operands = Vec::new();
        for argument in &dag.arguments {
            match &argument.name {
                Some(name) => operands.extend(self.named(name)?.map(TemplateOperand::Copied)),
                None => operands.push(self.operand(&argument.value)?),
            }
        }
        let inputs = definition.operands.iter().zip(0..);
        let ties = inputs.filter_map(|(info, at)| Some((at, info.tied_to?)));
        if operands.len() + ties.clone().count() == definition.operands.len() {
            ties.for_each(|(input, result)| operands.insert(input, operands[result].clone()));
        }
        match operands.len() == definition.operands.len() {
            true => Ok(Template { opcode, operands }),
            false => Err(self.miscounted(definition, operands.len())),
        }
    }

    pub(super) fn named(&self, name: &str) -> Loaded<Range<usize>> {
        let unknown = || {
            self.def
                .error(format!("`${name}` is not one of the matched operands"))
        };
        self.positions(name).ok_or_else(unknown)
    }

    fn operand(&self, value: &Value) -> Loaded<TemplateOperand> {
        Ok(match (value, self.def.as_def(value)) {
            (Value::Int(number), _) => TemplateOperand::Number(Computed::Literal(*number)),
            (Value::String(text), _) => {
                match self.blocks.iter().position(|name| **name == **text) {
                    Some(block) => TemplateOperand::Block(block),
                    None if !self.blocks.is_empty() && !text.contains('$') => {
                        return Err(self.def.error(format!("there is no block {text:?}")));
                    }
                    None => TemplateOperand::Number(Computed::Expression(self.expression(text)?)),
                }
            }
            (Value::Dag(dag), _) => self.applied(dag)?,
            (_, Some(def)) if def.is_a("Register") => {
                TemplateOperand::Register(self.lookup.registers.register(def)?)
            }
            _ => {
                return Err(self
                    .def
                    .error("an operand here is a register, a number or a $name"));
            }
        })
    }

    /// Reads `(HI16 $value)`, `(MO_HI $symbol)` or `(sub_8 $register)`.
    fn applied(&self, dag: &Dag) -> Loaded<TemplateOperand> {
        let operator = self.def.operator(dag)?;
        let unfit = || {
            let shown = self.def.show(dag);
            self.def.error(format!(
                "{shown} must apply an SDNodeXForm, a Relocation or a SubRegIndex to one $name"
            ))
        };
        let [argument] = &dag.arguments[..] else {
            return Err(unfit());
        };
        let inner = match &argument.name {
            Some(name) => TemplateOperand::Copied(self.named(name)?.start),
            None => self.operand(&argument.value)?,
        };
        let flags = self.lookup.relocations.flags_of(operator);
        let index = self.lookup.registers.sub_register_index(operator);
        let number = match (inner, flags, index) {
            (TemplateOperand::Copied(at), Some(flags), _) => {
                return Ok(TemplateOperand::Relocated(flags, at));
            }
            (TemplateOperand::Copied(at), _, Some(index)) => {
                return Ok(TemplateOperand::Part(index, at));
            }
            _ if !operator.is_a("SDNodeXForm") => return Err(unfit()),
            (TemplateOperand::Copied(at), ..) => Computed::Variable(at),
            (TemplateOperand::Number(number), ..) => number,
            _ => return Err(unfit()),
        };
        let is_cpp = || {
            operator.error(format!(
                "`{}` is C++, which dagdbg cannot run",
                operator.name()
            ))
        };
        let expression = operator.code("XFormFunction")?.ok_or_else(is_cpp)?;
        Ok(TemplateOperand::Number(Computed::Transformed(
            expression,
            number.into(),
        )))
    }
}
