//! Reads what a pattern makes, and checks each operand against its instruction.

use dagdbg_tablegen::{Dag, DagArgument, Error, Value};
use dagdbg_trace::ValueType;

use super::{Kind, Number, Output, OutputInstruction, Reader};
use crate::description::expression::Expression;
use crate::description::fields::{Def, Loaded};
use crate::description::instructions::{Definition, OperandInfo};
use crate::description::{OperandKind, PhysReg};
use crate::opcode::MachineOpcode;

/// An operand as it is written, before it is known what the instruction wants there.
enum Written {
    Variable(usize),
    Number(Number),
    Register(PhysReg),
    Instruction(OutputInstruction),
}

impl<'r> Reader<'_, 'r> {
    pub(super) fn result(&mut self, tree: &Dag) -> Loaded<Output> {
        match self.nested(tree)? {
            Written::Instruction(made) => Ok(Output::Instruction(made)),
            Written::Register(register) => self.register(register),
            _ => Err(self.error("a pattern's result must be an instruction or a register")),
        }
    }

    /// The result of an instruction's own pattern: itself, with its inputs found by name.
    pub(super) fn itself(&mut self, opcode: MachineOpcode) -> Loaded<Output> {
        let mut names: Vec<_> = self.lookup.instructions[opcode].inputs().iter().collect();
        names.dedup_by_key(|input| &input.name);
        let mut operands = Vec::new();
        for input in names {
            operands.extend(self.variables_named(&input.name)?);
        }
        self.instruction(opcode, operands).map(Output::Instruction)
    }

    fn variables_named(&self, name: &str) -> Loaded<Vec<Written>> {
        let unbound = || self.error(format!("`${name}` is not in the matched tree"));
        let variables = self.variables.names.get(name).ok_or_else(unbound)?;
        Ok(variables.iter().copied().map(Written::Variable).collect())
    }

    fn arguments(&mut self, arguments: &[DagArgument]) -> Loaded<Vec<Written>> {
        let mut operands = Vec::new();
        for argument in arguments {
            match (&argument.name, &argument.value) {
                (Some(name), _) => operands.extend(self.variables_named(name)?),
                (None, Value::Int(value)) => {
                    operands.push(Written::Number(Number::Literal(*value)))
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
            return Ok(Written::Number(Number::Literal(index.0.into())));
        }
        match def.filter(|def| def.is_a("Register")) {
            Some(register) => registers.register(register).map(Written::Register),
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
        } else {
            let opcode = self.lookup.instruction_in(self.def, operator)?;
            self.instruction(opcode, operands).map(Written::Instruction)
        }
    }

    fn transform(&self, transform: Def<'r>, operand: Written) -> Loaded<Written> {
        let code = transform.string("XFormFunction")?;
        let expression = Expression::parse(code).map_err(|message| transform.error(message))?;
        let not_constant = || self.error(format!("{} needs a constant", transform.name()));
        let number = self.number(operand).ok_or_else(not_constant)?;
        Ok(Written::Number(Number::Transformed(
            expression,
            Box::new(number),
        )))
    }

    fn number(&self, operand: Written) -> Option<Number> {
        match operand {
            Written::Number(number) => Some(number),
            Written::Variable(variable) if self.variables.kinds[variable] == Kind::Constant => {
                Some(Number::Variable(variable))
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
            |output: &Output| matches!(output, Output::Immediate(Number::Literal(0..), _));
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
            (_, Written::Register(register)) => self.register(register),
            (_, Written::Variable(variable)) if kind == Some(Kind::StackObject) => {
                Ok(Output::StackObject(variable))
            }
            (wanted, Written::Variable(variable)) if kind == Some(Kind::Value) => {
                if let OperandKind::Register(class) = wanted {
                    self.variables.classes[variable] = Some(*class);
                }
                Ok(Output::Variable(variable))
            }
            (wanted, Written::Instruction(made)) => {
                let made = self.as_input(made, wanted);
                made.ok_or_else(|| wrong("one value of its class's type"))
            }
            _ => Err(wrong("a register")),
        }
    }

    /// The error is what the operand must be instead.
    fn immediate(&self, written: Written, ty: ValueType) -> Result<Output, &'static str> {
        match (written, ty) {
            (Written::Variable(variable), _) if self.variables.kinds[variable] == Kind::Symbol => {
                Ok(Output::Variable(variable))
            }
            (written, ValueType::Integer(_)) => {
                let number = self.number(written).ok_or("an immediate")?;
                Ok(Output::Immediate(number, ty))
            }
            _ => Err("a block"),
        }
    }

    /// `None` unless the instruction makes one value, of the type that is wanted.
    fn as_input(&self, mut made: OutputInstruction, wanted: &OperandKind) -> Option<Output> {
        let wanted = self.type_of(wanted);
        let has_one_result = self.lookup.instructions[made.opcode].results == 1;
        let fits = has_one_result && made.ty.zip(wanted).is_none_or(|(a, b)| a == b);
        made.ty = made.ty.or(wanted);
        fits.then_some(Output::Instruction(made))
    }

    /// That of an operand which is a register of a known class.
    fn type_of(&self, operand: &OperandKind) -> Option<ValueType> {
        match operand {
            OperandKind::Register(class) => Some(self.lookup.registers[*class].ty()),
            _ => None,
        }
    }

    fn register(&self, register: PhysReg) -> Loaded<Output> {
        let registers = self.lookup.registers;
        let class = registers
            .class_of(register)
            .filter(|_| registers.is_reserved(register));
        let name = &registers[register].name;
        let unfit = || self.error(format!("${name} must be reserved, and in a register class"));
        Ok(Output::Register(
            register,
            registers[class.ok_or_else(unfit)?].ty(),
        ))
    }
}
