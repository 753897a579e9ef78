//! Reads what a pattern makes, and checks each operand against its instruction.

use dagdbg_tablegen::{Dag, DagArgument, Error, Value};
use dagdbg_trace::ValueType;

use super::{Kind, Output, OutputInstruction, Reader};
use crate::description::expression::Computed;
use crate::description::fields::{Def, Loaded};
use crate::description::instructions::{Definition, OperandInfo};
use crate::description::{OperandKind, PhysReg};
use crate::opcode::MachineOpcode;

/// An operand as it is written, before it is known what the instruction wants there.
enum Written {
    Variable(usize),
    Number(Computed),
    Relocated(usize, u8),
    Register(PhysReg, ValueType),
    Instruction(OutputInstruction),
    Glued(Vec<OutputInstruction>),
}

impl<'r> Reader<'_, 'r> {
    pub(super) fn result(&mut self, tree: &Dag) -> Loaded<Output> {
        match self.nested(tree)? {
            Written::Instruction(made) => Ok(Output::Instruction(made)),
            Written::Glued(all) => Ok(Output::Glued(all)),
            Written::Register(register, ty) => Ok(Output::Register(register, ty)),
            _ => Err(self.error("a pattern's result must be an instruction or a register")),
        }
    }

    /// The result of an instruction's own pattern: itself, with its inputs found by name.
    pub(super) fn itself(&mut self, opcode: MachineOpcode) -> Loaded<Output> {
        let mut names: Vec<_> = self.lookup.instructions[opcode].inputs().iter().collect();
        names.dedup_by_key(|input| &input.name);
        let mut operands = Vec::new();
        for input in names {
            for variable in self.variables_named(&input.name)? {
                let transform = self
                    .variables
                    .transforms
                    .get(&variable)
                    .map(|id| self.lookup.def(*id));
                operands.push(self.variable(variable, transform)?);
            }
        }
        self.instruction(opcode, operands).map(Output::Instruction)
    }

    pub(super) fn variables_named(&self, name: &str) -> Loaded<Vec<usize>> {
        let unbound = || self.error(format!("`${name}` is not in the matched tree"));
        self.variables.names.get(name).cloned().ok_or_else(unbound)
    }

    fn variable(&mut self, variable: usize, transform: Option<Def<'r>>) -> Loaded<Written> {
        let operand = Written::Variable(variable);
        match transform {
            Some(transform) => self.transform(transform, operand),
            None => Ok(operand),
        }
    }

    fn arguments(&mut self, arguments: &[DagArgument]) -> Loaded<Vec<Written>> {
        let mut operands = Vec::new();
        for argument in arguments {
            match (&argument.name, &argument.value) {
                (Some(name), value) => {
                    let transform = self
                        .def
                        .as_def(value)
                        .and_then(|it| it.optional_def("OperandTransform"));
                    for variable in self.variables_named(name)? {
                        operands.push(self.variable(variable, transform)?);
                    }
                }
                (None, Value::String(code)) => operands.push(Written::Number(
                    Computed::Expression(self.expression(code)?),
                )),
                (None, Value::Int(value)) => {
                    operands.push(Written::Number(Computed::Literal(*value)))
                }
                (None, Value::Dag(dag)) => operands.push(self.nested(dag)?),
                (None, value) => operands.push(self.fixed(value)?),
            }
        }
        Ok(operands)
    }

    fn fixed(&self, value: &Value) -> Loaded<Written> {
        let registers = self.lookup.registers;
        let def = self.def.as_def(value);
        if let Some(index) = def.and_then(|def| registers.sub_register_index(def)) {
            return Ok(Written::Number(Computed::Literal(index.0.into())));
        }
        match def.filter(|def| def.is_a("Register")) {
            Some(register) => self
                .reserved(register)
                .map(|(it, ty)| Written::Register(it, ty)),
            None => {
                let shown = self.def.show_value(value);
                Err(self.error(format!("`{shown}` needs a $name to be used in a result")))
            }
        }
    }

    fn nested(&mut self, tree: &Dag) -> Loaded<Written> {
        let operator = self.def.operator(tree)?;
        let mut operands = self.arguments(&tree.arguments)?;
        if operator.is_a("SDNodeXForm") && operands.len() == 1 {
            self.transform(operator, operands.remove(0))
        } else if operator.is_a("ValueType") && operands.len() == 1 {
            Ok(operands.remove(0))
        } else if let Some(flags) = self.lookup.relocations.flags_of(operator) {
            match operands[..] {
                [Written::Variable(symbol)] if self.variables.kinds[symbol] != Kind::Value => {
                    Ok(Written::Relocated(symbol, flags))
                }
                _ => Err(self.error(format!("{} needs a symbol", operator.name()))),
            }
        } else if operator.is_library("glued") {
            self.glued(operands)
        } else {
            let opcode = self.lookup.instruction_in(self.def, operator)?;
            self.instruction(opcode, operands).map(Written::Instruction)
        }
    }

    fn glued(&self, operands: Vec<Written>) -> Loaded<Written> {
        let each = operands.into_iter().map(|operand| match operand {
            Written::Instruction(made) => Some(made),
            _ => None,
        });
        let all = each
            .collect::<Option<Vec<_>>>()
            .filter(|all| !all.is_empty());
        all.map(Written::Glued)
            .ok_or_else(|| self.error("write (glued instruction, instruction, ...)"))
    }

    fn transform(&mut self, transform: Def<'r>, operand: Written) -> Loaded<Written> {
        let not_constant = || self.error(format!("{} needs a constant", transform.name()));
        let number = self.number(operand).ok_or_else(not_constant)?;
        self.transformed(transform, number).map(Written::Number)
    }

    pub(super) fn transformed(&mut self, transform: Def<'r>, number: Computed) -> Loaded<Computed> {
        let expression = transform.code("XFormFunction")?;
        self.is_usable &= expression.is_some();
        Ok(match expression {
            Some(expression) => Computed::Transformed(expression, Box::new(number)),
            None => number,
        })
    }

    fn number(&self, operand: Written) -> Option<Computed> {
        match operand {
            Written::Number(number) => Some(number),
            Written::Variable(variable) if self.variables.kinds[variable] == Kind::Constant => {
                Some(Computed::Variable(variable))
            }
            _ => None,
        }
    }

    fn instruction(
        &mut self,
        opcode: MachineOpcode,
        written: Vec<Written>,
    ) -> Loaded<OutputInstruction> {
        let definition = &self.lookup.instructions[opcode];
        let (expected, found) = (definition.inputs().len(), written.len());
        if expected != found {
            let name = &definition.name;
            return Err(self.error(format!(
                "{name} has {expected} inputs, but {found} are given"
            )));
        }
        self.requirement = self.requirement.and(definition.requirement);
        let pairs = written.into_iter().zip(definition.inputs());
        let operands = pairs.map(|(operand, input)| self.operand(operand, definition, input));
        let operands = operands.collect::<Loaded<Vec<_>>>()?;
        self.check_standard(opcode, &operands)?;
        let first_result = definition.operands[..definition.results].first();
        let ty = first_result.and_then(|result| self.type_of(&result.kind));
        Ok(OutputInstruction {
            opcode,
            operands,
            ty,
        })
    }

    /// The standard pseudos declare no operand types, so their shapes are checked here.
    fn check_standard(&self, opcode: MachineOpcode, operands: &[Output]) -> Loaded<()> {
        let is_index =
            |output: &Output| matches!(output, Output::Immediate(Computed::Literal(0..), _));
        let is_undefined = |output: &Output| match output {
            Output::Instruction(made) => made.opcode == MachineOpcode::IMPLICIT_DEF,
            _ => false,
        };
        let wanted = match (opcode, operands) {
            (MachineOpcode::PHI, _) => "a PHI cannot be selected",
            (MachineOpcode::EXTRACT_SUBREG, [_, index]) if !is_index(index) => {
                "write (EXTRACT_SUBREG value, index)"
            }
            (MachineOpcode::INSERT_SUBREG, [whole, _, index])
                if !is_undefined(whole) || !is_index(index) =>
            {
                "write (INSERT_SUBREG (IMPLICIT_DEF), value, index)"
            }
            _ => return Ok(()),
        };
        Err(self.error(wanted))
    }

    fn operand(
        &mut self,
        written: Written,
        user: &Definition,
        input: &OperandInfo,
    ) -> Loaded<Output> {
        let def = self.def;
        let wrong = |wanted: &str| -> Error {
            def.error(format!(
                "operand `${}` of {} must be {wanted}",
                input.name, user.name
            ))
        };
        let kind = match written {
            Written::Variable(variable) => Some(self.variables.kinds[variable]),
            _ => None,
        };
        match (&input.kind, written) {
            (OperandKind::Immediate { ty, .. }, written) => {
                self.immediate(written, *ty).map_err(wrong)
            }
            (OperandKind::Unknown, Written::Number(number)) => {
                Ok(Output::Immediate(number, ValueType::Integer(32)))
            }
            (_, Written::Register(register, ty)) => Ok(Output::Register(register, ty)),
            (_, Written::Variable(variable)) if kind == Some(Kind::StackObject) => {
                Ok(Output::Twin(variable, 0))
            }
            (wanted, Written::Variable(variable))
                if matches!(kind, Some(Kind::Value | Kind::Part)) =>
            {
                if let OperandKind::Register(class) = wanted {
                    self.variables.classes[variable] = Some(*class);
                }
                Ok(Output::Variable(variable))
            }
            (wanted, Written::Instruction(made)) => {
                let made = self.as_input(made, wanted);
                made.map(Output::Instruction)
                    .ok_or_else(|| wrong("one value of its class's type"))
            }
            (wanted, Written::Glued(mut all)) => {
                let last = all.pop().and_then(|last| self.as_input(last, wanted));
                let last = last.filter(|_| all.iter().all(|it| self.results_of(it) == 0));
                all.push(last.ok_or_else(|| wrong("one value, of the last glued instruction"))?);
                Ok(Output::Glued(all))
            }
            _ => Err(wrong("a register")),
        }
    }

    /// The error is what the operand must be instead.
    fn immediate(&self, written: Written, ty: ValueType) -> Result<Output, &'static str> {
        let kind = |variable: usize| self.variables.kinds[variable];
        match (written, ty) {
            (Written::Variable(variable), _)
                if matches!(kind(variable), Kind::Symbol | Kind::Part) =>
            {
                Ok(Output::Variable(variable))
            }
            (Written::Variable(variable), _) if kind(variable) == Kind::Address => {
                Ok(Output::Twin(variable, 0))
            }
            (Written::Relocated(variable, flags), _) => Ok(Output::Twin(variable, flags)),
            (written, ValueType::Integer(_)) => {
                let number = self.number(written).ok_or("an immediate")?;
                Ok(Output::Immediate(number, ty))
            }
            _ => Err("a block"),
        }
    }

    /// `None` unless the instruction makes one value, of the type that is wanted.
    fn as_input(
        &self,
        mut made: OutputInstruction,
        wanted: &OperandKind,
    ) -> Option<OutputInstruction> {
        let wanted = self.type_of(wanted);
        let has_one_result = self.lookup.instructions[made.opcode].results == 1;
        let fits = has_one_result && made.ty.zip(wanted).is_none_or(|(a, b)| a == b);
        made.ty = made.ty.or(wanted);
        fits.then_some(made)
    }

    /// That of an operand which is a register of a known class.
    fn type_of(&self, operand: &OperandKind) -> Option<ValueType> {
        match operand {
            OperandKind::Register(class) => Some(self.lookup.registers[*class].ty()),
            _ => None,
        }
    }

    /// A register that can be named as an operand, with its type.
    pub(super) fn reserved(&self, def: Def<'_>) -> Loaded<(PhysReg, ValueType)> {
        let registers = self.lookup.registers;
        let register = registers.register(def)?;
        // Without a data layout nothing is compiled, as with a description that leaves both to C++.
        let is_safe = registers.is_reserved(register) || !self.lookup.target.has("DataLayout");
        let class = registers.class_of(register).filter(|_| is_safe);
        let name = &registers[register].name;
        let unfit = || self.error(format!("${name} must be reserved, and in a register class"));
        Ok((register, registers[class.ok_or_else(unfit)?].ty()))
    }
}
