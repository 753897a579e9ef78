//! The callee's side: `LowerFormalArguments` and `LowerReturn`.

use dagdbg_trace::{Name, ValueType};

use super::convention::{Home, Passing, Slot, assign, assign_results};
use super::outgoing::RegisterCopies;
use super::{Parameter, join, split};
use crate::dag::{Access, Dag, ENTRY, Extension, Place, Value, bits_of};
use crate::fault::Result;
use crate::machine::{FrameIndex, VirtReg};
use crate::target::PhysReg;

/// Where a part arrives, once it has been given a name.
#[derive(Clone, Copy)]
enum Arrival {
    Register(VirtReg, ValueType),
    Stack(FrameIndex, ValueType),
    Object(FrameIndex),
}

/// Returns the value of each parameter. `live_in` gives the virtual register that an incoming
/// physical one is copied to.
pub(crate) fn lower_arguments(
    dag: &mut Dag<'_>,
    parameters: &[Parameter],
    is_variadic: bool,
    mut live_in: impl FnMut(PhysReg, ValueType) -> Result<VirtReg>,
) -> Result<Vec<Value>> {
    let target = dag.context.target;
    let passings = assign(
        target,
        &target.abi.arguments,
        parameters.iter().copied(),
        is_variadic,
    )?
    .passings;
    // A stack argument's name depends on how many there are, so all are made before any is read.
    let mut arrivals = Vec::new();
    for (passing, parameter) in passings.iter().zip(parameters) {
        let mut arrive = |slot: &Slot| match slot.home {
            Home::Register(register) => Ok(Arrival::Register(live_in(register, slot.ty)?, slot.ty)),
            Home::Stack(offset) => Ok(Arrival::Stack(
                stack_argument(dag, (bits_of(slot.ty) / 8).into(), offset),
                slot.ty,
            )),
        };
        arrivals.push(match passing {
            Passing::Parts(slots) => slots.iter().map(arrive).collect::<Result<_>>()?,
            Passing::Indirect(slot) => vec![arrive(slot)?],
            Passing::ByValue(offset) => {
                let size = parameter.by_value.map_or(0, |object| object.size);
                vec![Arrival::Object(stack_argument(dag, size, *offset))]
            }
        });
    }
    let mut read_all = |arrivals: Vec<Arrival>| {
        arrivals
            .into_iter()
            .map(|arrival| read(dag, arrival))
            .collect()
    };
    let parts: Vec<Vec<_>> = arrivals.into_iter().map(&mut read_all).collect();
    let assemble =
        |((parts, passing), parameter): ((&Vec<Value>, &Passing), &Parameter)| match passing {
            Passing::Indirect(_) if parameter.by_value.is_none() => {
                let align = u64::from(bits_of(target.pointer_type) / 8);
                dag.load(
                    ENTRY,
                    parts[0],
                    Access::new(parameter.ty, Place::aligned(align)),
                )[0]
            }
            _ => join(dag, parts, parameter.ty, parameter.extension),
        };
    Ok(parts
        .iter()
        .zip(&passings)
        .zip(parameters)
        .map(assemble)
        .collect())
}

fn stack_argument(dag: &mut Dag<'_>, size: u64, offset: u64) -> FrameIndex {
    let align = Place::aligned(dag.context.target.stack_align())
        .plus(offset)
        .align();
    dag.frame.new_argument(size, align, offset)
}

fn read(dag: &mut Dag<'_>, arrival: Arrival) -> Value {
    match arrival {
        Arrival::Register(register, ty) => dag.copy_from_register(ENTRY, register.into(), ty),
        Arrival::Object(object) => dag.frame_address(object),
        Arrival::Stack(object, ty) => {
            let base = if dag.context.recording {
                dag.frame.name(object)
            } else {
                Name::default()
            };
            let align = dag.frame.align(object).min(dag.frame.size(object));
            let address = dag.frame_address(object);
            // The slot keeps its value unless the builder reuses it, and then orders this load.
            dag.load(
                ENTRY,
                address,
                Access::new(
                    ty,
                    Place {
                        base,
                        ..Place::aligned(align)
                    },
                ),
            )[0]
        }
    }
}

/// Returns the new root.
pub(crate) fn lower_return(
    dag: &mut Dag<'_>,
    chain: Value,
    values: &[Value],
    extension: Extension,
) -> Result<Value> {
    let target = dag.context.target;
    let mut values = values.to_vec();
    for value in &mut values {
        if extension != Extension::Any && dag.bits(*value) < bits_of(target.pointer_type) {
            *value = dag.resize(extension, *value, target.pointer_type);
        }
    }
    let registers = assign_results(
        target,
        values.iter().map(|value| Parameter::plain(dag.ty(*value))),
    )?;
    let parts: Vec<_> = values
        .iter()
        .flat_map(|value| split(dag, *value, extension))
        .collect();
    let mut copies = RegisterCopies::after(chain);
    for (part, (register, ty)) in parts.into_iter().zip(registers.into_iter().flatten()) {
        let part = dag.resize(extension, part, ty);
        copies.add(dag, register, part);
    }
    let return_address = target
        .abi
        .return_address
        .map(|register| dag.register(register.into(), target.pointer_type));
    let operands = copies.into_operands(return_address, None);
    Ok(dag.unfolded(target.abi.ret, ValueType::Chain, &operands))
}
