//! The callee's side: `LowerFormalArguments` and `LowerReturn`.

use dagdbg_trace::ValueType;

use super::convention::{Home, Passing, Placed, Slot, assign, assign_results};
use super::parts::{for_slots, from_whole_parts, of_slots, whole_parts_type};
use super::{Parameter, RegisterCopies};
use crate::dag::{Access, Dag, ENTRY, Place, Value};
use crate::description::PhysReg;
use crate::fault::{Fault, Result};
use crate::machine::{FrameIndex, VirtReg};
use crate::opcode::{Extension, Opcode};
use crate::types::bits_of;

/// Gives the virtual register that an incoming physical one is copied to.
pub(crate) type LiveIn<'l> = &'l mut dyn FnMut(PhysReg, ValueType) -> Result<VirtReg>;

/// Where the function's own arguments are, for any of its blocks to read.
#[derive(Default)]
pub(crate) struct Incoming {
    /// The parts of each parameter.
    arrivals: Vec<Vec<Arrival>>,
    /// The chains of the loads that fetched them.
    pub(crate) loads: Vec<Value>,
    /// Those of the stores that complete the `byval` arguments, whose first words came in registers.
    pub(crate) stores: Vec<Value>,
}

/// Where a part arrives, once it has been given a name.
#[derive(Clone, Copy)]
enum Arrival {
    Register(VirtReg, ValueType),
    Stack(FrameIndex, ValueType),
    Object(FrameIndex),
}

/// Also returns the value of each parameter.
pub(crate) fn lower_arguments(
    dag: &mut Dag<'_>,
    parameters: &[Parameter],
    is_variadic: bool,
    live_in: LiveIn<'_>,
) -> Result<(Incoming, Vec<Value>)> {
    let (target, declared) = (dag.context.target, parameters.iter().copied());
    let passings = assign(target, &target.abi.arguments, declared, is_variadic)?.passings;
    // A stack argument's name depends on how many there are, so all are made before any is read.
    let mut incoming = Incoming::default();
    for (passing, parameter) in passings.iter().zip(parameters) {
        incoming
            .arrivals
            .push(arrivals(dag, passing, parameter, live_in)?);
    }
    for (passing, arrivals) in passings.iter().zip(&incoming.arrivals) {
        if let (Passing::ByValue(_, registers), &[Arrival::Object(object)]) =
            (passing, &arrivals[..])
        {
            incoming
                .stores
                .extend(store_registers(dag, registers, object, live_in)?);
        }
    }
    let mut parts = Vec::new();
    for arrivals in &incoming.arrivals {
        let read = |arrival: &Arrival| arrival.read(dag, &mut incoming.loads);
        parts.push(arrivals.iter().map(read).collect::<Vec<_>>());
    }
    let mut values = Vec::new();
    for ((parts, passing), parameter) in parts.iter().zip(&passings).zip(parameters) {
        values.push(match passing {
            Passing::Indirect(_) if parameter.by_value.is_none() => {
                load_indirect(dag, parts[0], parameter.ty, &mut incoming.loads)
            }
            Passing::Parts(placed) => of_slots(dag, parts, parameter, placed.form),
            _ => parts[0],
        });
    }
    Ok((incoming, values))
}

fn arrivals(
    dag: &mut Dag<'_>,
    passing: &Passing,
    parameter: &Parameter,
    live_in: LiveIn<'_>,
) -> Result<Vec<Arrival>> {
    let mut arrive = |&Slot { ty, home }: &Slot| match home {
        Home::Register(register) => Ok(Arrival::Register(live_in(register, ty)?, ty)),
        Home::Stack(offset) => {
            let size = u64::from(bits_of(ty) / 8);
            Ok(Arrival::Stack(
                stack_argument(dag, size, offset.cast_signed()),
                ty,
            ))
        }
    };
    match passing {
        Passing::Parts(placed) => placed.slots.iter().map(arrive).collect(),
        Passing::Indirect(slot) => Ok(vec![arrive(slot)?]),
        Passing::ByValue(offset, registers) => {
            let in_registers = registers.len() as u64 * dag.context.target.pointer_bytes();
            let size = parameter
                .by_value
                .map_or(0, |object| object.size)
                .max(in_registers);
            Ok(vec![Arrival::Object(stack_argument(
                dag,
                size,
                offset.cast_signed(),
            ))])
        }
    }
}

fn stack_argument(dag: &mut Dag<'_>, size: u64, offset: i64) -> FrameIndex {
    let stack = Place::aligned(dag.context.target.stack_align());
    dag.frame
        .new_argument(size, stack.plus(offset.unsigned_abs()).align(), offset)
}

fn load_indirect(
    dag: &mut Dag<'_>,
    address: Value,
    ty: ValueType,
    loads: &mut Vec<Value>,
) -> Value {
    let stored = if ty.is_fixed_vector() || dag.context.target.is_big_endian() {
        whole_parts_type(dag, ty)
    } else {
        ty
    };
    let place = Place::aligned(dag.context.target.pointer_bytes());
    let [value, loaded] = dag.load(ENTRY, address, Access::new(stored, place));
    loads.push(loaded);
    if stored == ty {
        value
    } else {
        from_whole_parts(dag, value, ty)
    }
}

impl Arrival {
    fn read(self, dag: &mut Dag<'_>, loads: &mut Vec<Value>) -> Value {
        match self {
            Self::Register(register, ty) => dag.copy_from_register(ENTRY, register.into(), ty),
            Self::Object(object) => dag.frame_address(object),
            Self::Stack(object, ty) => {
                let mut slot = dag.stack_object(object);
                slot.place.base_align = slot.place.base_align.min(dag.frame.size(object));
                // The slot keeps its value unless the builder reuses it, and then orders this load.
                let [value, loaded] = dag.load(ENTRY, slot.address, Access::new(ty, slot.place));
                loads.push(loaded);
                value
            }
        }
    }
}

fn another_prototype() -> Fault {
    Fault::unsupported("a musttail call to a function of another prototype")
}

impl Incoming {
    /// Of a parameter that is an address.
    pub(super) fn first_part(&self, dag: &mut Dag<'_>, position: usize) -> Result<Value> {
        let arrival = self.arrivals.get(position).and_then(|parts| parts.first());
        let value = arrival.map(|arrival| arrival.read(dag, &mut Vec::new()));
        let is_address = |value: &Value| dag.ty(*value) == dag.context.target.pointer_type;
        value.filter(is_address).ok_or_else(another_prototype)
    }

    /// Where the caller wants the results that do not fit registers.
    pub(crate) fn result_address(&self, dag: &mut Dag<'_>) -> Result<Value> {
        self.first_part(dag, 0)
    }

    /// The address of the stack argument at this offset.
    pub(super) fn stack_address(&self, dag: &mut Dag<'_>, offset: u64) -> Result<Value> {
        let object = self
            .arrivals
            .iter()
            .flatten()
            .find_map(|arrival| match *arrival {
                Arrival::Stack(object, _) | Arrival::Object(object) => {
                    (dag.frame.offset(object, 0) == offset.cast_signed()).then_some(object)
                }
                Arrival::Register(..) => None,
            });
        Ok(dag.frame_address(object.ok_or_else(another_prototype)?))
    }

    /// Stores the registers that `parameters` leave free right below the stack arguments, so that
    /// all variadic arguments lie in a row. Returns the chains.
    pub(crate) fn save_varargs(
        dag: &mut Dag<'_>,
        parameters: &[Parameter],
        live_in: LiveIn<'_>,
    ) -> Result<Vec<Value>> {
        let target = dag.context.target;
        let word = target.pointer_bytes();
        let (registers, first_on_stack) = places_left(dag, parameters)?;
        let bytes = registers.len() as u64 * word;
        let start = first_on_stack.cast_signed() - bytes.cast_signed();
        dag.frame.vararg_bytes = start.min(0).unsigned_abs();
        let area = stack_argument(dag, bytes.max(word), start);
        dag.frame.first_vararg = Some(area);
        store_registers(dag, &registers, area, live_in)
    }
}

/// Stores words one after another, and returns the chains.
fn store_registers(
    dag: &mut Dag<'_>,
    registers: &[PhysReg],
    object: FrameIndex,
    live_in: LiveIn<'_>,
) -> Result<Vec<Value>> {
    let (ty, word) = (
        dag.context.target.pointer_type,
        dag.context.target.pointer_bytes(),
    );
    let area = dag.stack_object(object);
    let mut stores = Vec::new();
    for (register, offset) in registers.iter().zip((0..).map(|count| count * word)) {
        let value = dag.copy_from_register(ENTRY, live_in(*register, ty)?.into(), ty);
        let address = dag.address_within(area.address, offset);
        let access = Access::new(ty, area.place.plus(offset));
        stores.push(dag.store(ENTRY, value, address, access));
    }
    Ok(stores)
}

/// Where further words would be passed: in these registers, and then from this offset on.
fn places_left(dag: &Dag<'_>, parameters: &[Parameter]) -> Result<(Vec<PhysReg>, u64)> {
    let target = dag.context.target;
    let word = Parameter {
        is_variadic: true,
        ..Parameter::plain(target.pointer_type)
    };
    let words = std::iter::repeat_n(word, target.registers.count() + 1);
    let all = parameters.iter().copied().chain(words);
    let mut registers = Vec::new();
    for passing in &assign(target, &target.abi.arguments, all, true)?.passings[parameters.len()..] {
        let Passing::Parts(placed) = passing else {
            break;
        };
        let homes = target.abi.arguments.homed.len() as u64 * target.pointer_bytes();
        let follows_registers =
            |offset| offset == homes && (homes > 0 || target.return_address_size() == 0);
        match placed.slots[0].home {
            Home::Register(register) => registers.push(register),
            Home::Stack(offset) if registers.is_empty() || follows_registers(offset) => {
                return Ok((registers, offset));
            }
            Home::Stack(_) => break,
        }
    }
    let name = &target.abi.arguments.name;
    Err(Fault::target(format!(
        "{name} does not let variadic arguments be laid in a row; CCIfVarArg can put all on the stack"
    )))
}

/// Leaves results that do not fit registers at `address`. Returns the chain.
pub(crate) fn store_results(
    dag: &mut Dag<'_>,
    chain: Value,
    address: Value,
    results: impl Iterator<Item = (Value, Parameter)>,
) -> Value {
    let store = |(value, declared): (Value, Parameter)| {
        let member = dag.address_within(address, declared.offset);
        dag.store(
            chain,
            value,
            member,
            declared.access(dag.context.target.pointer_bytes()),
        )
    };
    let stores: Vec<_> = results.map(store).collect();
    dag.token_factor(&stores)
}

/// Returns the new root, a node with this opcode.
pub(crate) fn lower_return(
    dag: &mut Dag<'_>,
    opcode: Opcode,
    chain: Value,
    values: &[Value],
    extension: Extension,
) -> Result<Value> {
    let target = dag.context.target;
    let mut values = values.to_vec();
    for value in &mut values {
        let is_narrow =
            dag.ty(*value).is_scalar_integer() && dag.bits(*value) < bits_of(target.pointer_type);
        if extension != Extension::Any && is_narrow {
            *value = dag.resize(extension, *value, target.pointer_type);
        }
    }
    let declared = values.iter().map(|value| Parameter::plain(dag.ty(*value)));
    let results = assign_results(target, declared)?;
    let parts = values
        .iter()
        .zip(&results)
        .flat_map(|(value, placed)| for_slots(dag, *value, extension, placed));
    let parts: Vec<_> = parts.collect();

    let mut copies = RegisterCopies::after(chain);
    for (part, (register, _)) in parts
        .into_iter()
        .zip(results.iter().flat_map(Placed::registers))
    {
        copies.add(dag, register, part);
    }
    let return_address = target.abi.return_address;
    let return_address = return_address.map(|it| dag.register(it.into(), target.pointer_type));
    let operands = copies.into_operands(return_address, None);
    Ok(dag.unfolded(opcode, ValueType::Chain, &operands))
}
