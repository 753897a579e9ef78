//! Inline assembly is built like a call with a convention of its own: each operand gets its physical
//! register here, and glued copies fill and empty those. LLVM leaves the choice to the allocator.

mod constraints;
mod registers;

use dagdbg_ir::{Call, InlineAsm};
use dagdbg_trace::ValueType;

use super::types::member_types;
use super::{Builder, Values};
use crate::calls::{RegisterCopies, copy_from_registers, join, split};
use crate::dag::{Value, result};
use crate::fault::{Fault, Result};
use crate::inline_asm::{Piece, Role, pieces};
use crate::opcode::{Extension, Opcode};
use crate::symbol::SymbolName;
use constraints::{Choice, Constraint, Direction};
use registers::{Homes, Picker, unusable};

/// What one constraint has come to.
#[derive(Clone)]
struct Binding {
    role: Role,
    /// What goes in.
    value: Option<Value>,
    /// The type of what goes in or comes out.
    ty: ValueType,
    homes: Homes,
}

impl Builder<'_, '_> {
    pub(super) fn inline_assembly(&mut self, assembly: &InlineAsm, call: &Call) -> Result<Values> {
        let constraints: Vec<_> = constraints::parse(&assembly.constraints).collect();
        let mut bindings = self.bind_operands(&constraints, call)?;
        check_operand_numbers(&assembly.text, &bindings)?;
        assign_registers(
            &mut Picker::new(self.dag, &constraints),
            &constraints,
            &mut bindings,
        )?;

        let mut copies = RegisterCopies::after(self.root());
        let text = SymbolName::External(assembly.text.as_str().into());
        let mut operands = vec![self.dag.symbol(Opcode::TargetExternalSymbol, text)];
        for binding in &bindings {
            operands.extend(self.group(binding, &mut copies));
        }
        operands.insert(0, copies.chain);
        operands.extend(copies.glue);
        let node = self.dag.node(
            Opcode::InlineAsm,
            &[ValueType::Chain, ValueType::Glue],
            &operands,
        );

        let mut last = [result(node, 0), result(node, 1)];
        let mut values = Values::new();
        for output in bindings
            .iter()
            .filter(|binding| binding.role == Role::Output)
        {
            let parts = copy_from_registers(self.dag, &mut last, &output.homes);
            values.push(join(self.dag, &parts, output.ty, Extension::Any));
        }
        self.dag.set_root(last[0]);
        self.main_node = Some(node);
        Ok(values)
    }

    /// Pairs each constraint with its argument or result, and settles what kind of operand it is.
    fn bind_operands(
        &mut self,
        constraints: &[Constraint<'_>],
        call: &Call,
    ) -> Result<Vec<Binding>> {
        let mut results = member_types(self.dag.context, &call.ty.return_type)?;
        let mut arguments = call.arguments.iter();
        let mut bindings = Vec::new();
        for constraint in constraints {
            let (role, value, ty) = match constraint.direction {
                Direction::Clobber => (Role::Clobber, None, self.dag.context.target.pointer_type),
                Direction::Output if !constraint.is_indirect => {
                    let ty = results.next().filter(|_| constraint.allows_register());
                    (Role::Output, None, ty.ok_or_else(|| unusable(constraint))?)
                }
                _ => {
                    let argument = arguments.next().ok_or_else(|| unusable(constraint))?;
                    let value = self.value_of(&argument.value)?;
                    let (role, value) = self.bind_argument(constraint, value)?;
                    (role, Some(value), self.dag.ty(value))
                }
            };
            let homes = Homes::new();
            bindings.push(Binding {
                role,
                value,
                ty,
                homes,
            });
        }
        match results.next() {
            None => Ok(bindings),
            Some(_) => Err(Fault::unsupported(
                "inline assembly with more results than outputs",
            )),
        }
    }

    fn bind_argument(
        &mut self,
        constraint: &Constraint<'_>,
        value: Value,
    ) -> Result<(Role, Value)> {
        let is_address = self.dag.ty(value) == self.dag.context.target.pointer_type;
        if constraint.is_indirect {
            let fits = is_address && constraint.allows_memory();
            return fits
                .then_some((Role::Memory, value))
                .ok_or_else(|| unusable(constraint));
        }
        if let Some(immediate) = constraint
            .letters()
            .find_map(|it| self.immediate(it, value))
        {
            Ok((Role::Immediate, self.dag.target_twin(immediate, 0)))
        } else if constraint.allows_register() {
            Ok((Role::Input, value))
        } else if constraint.allows_memory() {
            Ok((Role::Memory, self.spill(value).address))
        } else {
            Err(unusable(constraint))
        }
    }

    /// The leaf that `value` can be written as, under this letter.
    fn immediate(&mut self, letter: char, value: Value) -> Option<Value> {
        if let Some((global, offset)) = self.dag.matches_constant(value, Opcode::Add) {
            let sum = self.dag.offset_global(global, offset)?;
            return self.immediate(letter, sum);
        }
        let number = self.dag.as_constant(value).map(|int| int.signed());
        let fits = match (self.dag.opcode(value), number) {
            _ if self.dag.bits(value) > 64 => false,
            (_, Some(number)) => {
                let mut ranges = self.dag.context.target.options.immediate_constraints.iter();
                "ingX".contains(letter)
                    || ranges.any(|(own, range)| own.starts_with(letter) && range.contains(&number))
            }
            (Opcode::GlobalAddress | Opcode::BlockAddress, _) => "isSgX".contains(letter),
            (Opcode::ConstantFP, _) => "EFX".contains(letter),
            _ => false,
        };
        fits.then_some(value)
    }

    /// The node's operands for one binding. It also copies an input to its registers.
    fn group(&mut self, binding: &Binding, copies: &mut RegisterCopies) -> Vec<Value> {
        let registers = binding.homes.iter();
        let mut group: Vec<_> = registers
            .map(|(it, ty)| self.dag.register((*it).into(), *ty))
            .collect();
        match binding.value {
            Some(value) if binding.role == Role::Immediate => group.push(value),
            Some(value) => {
                let in_floats = binding.homes.first().is_some_and(|(_, ty)| ty.is_float());
                let value = if in_floats {
                    value
                } else {
                    self.dag.as_integer(value)
                };
                let parts = split(self.dag, value, Extension::Any);
                for (part, &(register, ty)) in parts.into_iter().zip(&binding.homes) {
                    let part = if in_floats {
                        part
                    } else {
                        self.dag.resize(Extension::Any, part, ty)
                    };
                    copies.add(self.dag, register, part);
                }
            }
            None if group.is_empty() => return group,
            None => {}
        }
        let header = binding.role.header(group.len());
        group.insert(
            0,
            self.dag
                .target_constant(ValueType::Integer(32), header.into()),
        );
        group
    }
}

fn check_operand_numbers(text: &str, bindings: &[Binding]) -> Result<()> {
    let count = bindings
        .iter()
        .take_while(|it| it.role != Role::Clobber)
        .count();
    let is_missing = |piece: &Piece<'_>| matches!(piece, Piece::Operand(it, _) if *it >= count);
    match pieces(text)?.iter().any(is_missing) {
        true => Err(Fault::unsupported(
            "inline assembly that names an operand which it lacks",
        )),
        false => Ok(()),
    }
}

/// Inputs go first, so that an output knows which registers it could share.
fn assign_registers(
    picker: &mut Picker<'_>,
    constraints: &[Constraint<'_>],
    bindings: &mut [Binding],
) -> Result<()> {
    let tie = |constraint: &Constraint<'_>| match constraint.choice {
        Choice::Tied(output) => Some(output),
        _ => None,
    };
    let mut order: Vec<_> = constraints.iter().enumerate().collect();
    order.sort_by_key(|(index, it)| (tie(it).is_some(), bindings[*index].role == Role::Output));
    for (index, constraint) in order {
        let Binding { role, ty, .. } = bindings[index];
        // An address, and an output that starts as an input, must stay apart from the inputs.
        let is_tied_to = constraints.iter().any(|other| tie(other) == Some(index));
        let is_early = constraint.is_early || is_tied_to || role == Role::Memory;
        let constraint = &Constraint {
            is_early,
            ..*constraint
        };
        bindings[index].homes = match (role, tie(constraint)) {
            (Role::Immediate, _) => continue,
            (Role::Clobber, _) => picker
                .clobbered(constraint)?
                .map(|it| (it, ty))
                .into_iter()
                .collect(),
            (Role::Input, Some(output)) => {
                let output = bindings.get(output).filter(|it| it.role == Role::Output);
                output.ok_or_else(|| unusable(constraint))?.homes.clone()
            }
            (_, Some(_)) => return Err(unusable(constraint)),
            _ => picker.pick(constraint, ty)?,
        };
    }
    Ok(())
}
