//! The caller's side: `LowerCall`.

use dagdbg_trace::{NodeId, ValueType};

use super::convention::{Assignment, Home, Passing, Slot, assign, assign_results};
use super::parts::{for_slots, in_whole_parts, of_slots};
use super::sequence::CHAIN_AND_GLUE;
use super::{
    CallSequence, Incoming, Object, Parameter, RegisterCopies, copy_from_registers,
    fit_result_registers,
};
use crate::calls::block_copy::{Region, Transfer};
use crate::dag::{Access, Dag, Payload, Place, Value, result};
use crate::description::{Convention, PhysReg};
use crate::fault::{Fault, Result};
use crate::opcode::Opcode;
use crate::types::bits_of;

#[derive(Clone)]
pub(crate) struct Call<'c> {
    pub(crate) chain: Value,
    pub(crate) callee: Value,
    pub(crate) arguments: Vec<(Value, Parameter)>,
    pub(crate) results: Vec<Parameter>,
    pub(crate) is_variadic: bool,
    pub(crate) tail: Tail<'c>,
    /// If it is not the target's usual one.
    pub(crate) convention: Option<&'c Convention>,
}

/// Whether a call can be a jump.
#[derive(Clone, Copy)]
pub(crate) enum Tail<'c> {
    Never,
    /// The caller has nothing left to do, and nothing in its frame that the callee could see.
    Possible,
    /// The callee has the caller's prototype, and its arguments take the place of these.
    Required(&'c Incoming),
}

pub(crate) struct LoweredCall {
    /// The call node itself.
    pub(crate) node: NodeId,
    pub(crate) chain: Value,
    /// `None` after a tail call, which does not come back.
    pub(crate) results: Option<Vec<Value>>,
}

pub(crate) fn lower_call(dag: &mut Dag<'_>, call: &Call<'_>) -> Result<LoweredCall> {
    let target = dag.context.target;
    if !fit_result_registers(target, &call.results) {
        return call_with_results_in_memory(dag, call);
    }
    let parameters = call.arguments.iter().map(|(_, parameter)| *parameter);
    let convention = call.convention.unwrap_or(&target.abi.arguments);
    let assignment = assign(target, convention, parameters, call.is_variadic)?;
    let tail_call = tail_call_opcode(dag, call.tail, &assignment)?;

    let mut outgoing = Outgoing {
        chain: call.chain,
        registers: Vec::new(),
        stores: Vec::new(),
        tail: call.tail,
    };
    let values = outgoing.make_copies(dag, call, &assignment)?;
    let sequence = tail_call.is_none().then(|| {
        let (sequence, chain) = CallSequence::start(dag, outgoing.chain, assignment.stack_bytes);
        outgoing.chain = chain;
        sequence
    });
    for (position, value) in values.into_iter().enumerate() {
        let (_, parameter) = &call.arguments[position];
        outgoing.pass(dag, value, parameter, &assignment.passings[position])?;
    }
    let copies = outgoing.finish(dag);
    let callee = direct_or_indirect(dag, call.callee);
    let mask = sequence.map(|_| dag.leaf(Opcode::RegisterMask, ValueType::Untyped, Payload::None));
    let operands = copies.into_operands(Some(callee), mask);
    let node = dag.node(
        tail_call.unwrap_or(target.abi.call),
        &CHAIN_AND_GLUE,
        &operands,
    );
    let (chain, results) = match sequence {
        Some(sequence) => {
            let end = sequence.end(dag, result(node, 0), Some(result(node, 1)));
            let (chain, results) = copy_results(dag, end, &call.results)?;
            (chain, Some(results))
        }
        None => (result(node, 0), None),
    };
    Ok(LoweredCall {
        node,
        chain,
        results,
    })
}

fn tail_call_opcode(
    dag: &Dag<'_>,
    tail: Tail<'_>,
    assignment: &Assignment,
) -> Result<Option<Opcode>> {
    let abi = &dag.context.target.abi;
    match tail {
        Tail::Required(_) if abi.tail_call.is_none() => Err(Fault::target(
            "musttail needs a TailCallNode, which the target lacks",
        )),
        Tail::Required(_) => Ok(abi.tail_call),
        Tail::Possible if !abi.avoids_tail_calls && is_all_in_registers(assignment) => {
            Ok(abi.tail_call)
        }
        _ => Ok(None),
    }
}

/// The callee gets the address of some memory as a first argument, and leaves its results there.
fn call_with_results_in_memory(dag: &mut Dag<'_>, call: &Call<'_>) -> Result<LoweredCall> {
    let align = dag.context.target.stack_align();
    let accesses: Vec<_> = call.results.iter().map(|it| it.access(align)).collect();
    let (address, tail) = match call.tail {
        Tail::Required(own) => (own.result_address(dag)?, call.tail),
        _ => {
            let ends = accesses.iter().map(|it| it.place.offset + it.bytes());
            let size = ends.max().unwrap_or(0).next_multiple_of(align);
            (dag.temporary(size, align).address, Tail::Never)
        }
    };
    let mut demoted = Call {
        results: Vec::new(),
        tail,
        ..call.clone()
    };
    demoted
        .arguments
        .insert(0, (address, Parameter::plain(dag.ty(address))));
    let mut lowered = lower_call(dag, &demoted)?;
    if let Some(results) = &mut lowered.results {
        let mut loads = Vec::new();
        for access in accesses {
            let member = dag.address_within(address, access.place.offset);
            let [value, loaded] = dag.load(lowered.chain, member, access);
            results.push(value);
            loads.push(loaded);
        }
        lowered.chain = dag.token_factor(&loads);
    }
    Ok(lowered)
}

fn is_all_in_registers(assignment: &Assignment) -> bool {
    assignment.stack_bytes == 0
        && assignment
            .passings
            .iter()
            .all(|passing| matches!(passing, Passing::Parts(_)))
}

fn direct_or_indirect(dag: &mut Dag<'_>, callee: Value) -> Value {
    let context = dag.context;
    let is_direct = matches!(
        dag.opcode(callee),
        Opcode::GlobalAddress | Opcode::ExternalSymbol
    );
    let (Payload::Symbol(symbol), true) = (&dag[callee.node].payload, is_direct) else {
        return callee;
    };
    let flags = context.target.options.callee_flags[usize::from(symbol.is_local(context.module))];
    dag.target_twin(callee, flags)
}

/// Returns the chain and the value of each result.
fn copy_results(
    dag: &mut Dag<'_>,
    end: NodeId,
    results: &[Parameter],
) -> Result<(Value, Vec<Value>)> {
    let homes = assign_results(dag.context.target, results.iter().copied())?;
    let mut last = [result(end, 0), result(end, 1)];
    let mut values = Vec::new();
    for (placed, declared) in homes.iter().zip(results) {
        let parts = copy_from_registers(dag, &mut last, &Vec::from_iter(placed.registers()));
        values.push(of_slots(dag, &parts, declared, placed.form));
    }
    Ok((last[0], values))
}

fn pointee_of(address: Value, align: u64) -> Region {
    let place = Place::aligned(align);
    Region { address, place }
}

/// The arguments of a call, on their way.
struct Outgoing<'c> {
    chain: Value,
    registers: Vec<(PhysReg, Value)>,
    stores: Vec<Value>,
    tail: Tail<'c>,
}

impl Outgoing<'_> {
    /// Copies the indirect arguments to the caller's frame, and returns what to pass for each
    /// argument. A copy may be a call itself, so this comes before the call's own sequence.
    fn make_copies(
        &mut self,
        dag: &mut Dag<'_>,
        call: &Call<'_>,
        assignment: &Assignment,
    ) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        let mut indirect = Vec::new();
        for (&(value, parameter), passing) in call.arguments.iter().zip(&assignment.passings) {
            values.push(match (passing, self.tail) {
                // What a required tail call overwrites may be the source of another argument.
                (Passing::Indirect(_), _) | (Passing::ByValue(..), Tail::Required(_)) => {
                    let (copy, size) = self.copy_to_frame(dag, value, &parameter)?;
                    let address = copy.address;
                    if let Passing::Indirect(_) = passing {
                        indirect.push((values.len(), copy, size));
                    }
                    address
                }
                _ => value,
            });
        }
        // The frame is gone by the time of a jump, but the caller's caller made copies too.
        if let Tail::Required(own) = self.tail {
            for (position, copy, size) in indirect {
                values[position] = own.first_part(dag, position)?;
                let to = pointee_of(values[position], 1);
                self.chain = self.transfer(dag, to, copy, size)?;
            }
        }
        Ok(values)
    }

    /// Returns the copy and its size.
    fn copy_to_frame(
        &mut self,
        dag: &mut Dag<'_>,
        value: Value,
        parameter: &Parameter,
    ) -> Result<(Region, u64)> {
        if let Some(Object { size, align }) = parameter.by_value {
            let copy = dag.temporary(size, align);
            self.chain = self.transfer(dag, copy.clone(), pointee_of(value, align), size)?;
            return Ok((copy, size));
        }
        let value = in_whole_parts(dag, value, parameter.extension);
        let size = dag.ty(value).store_size().unwrap_or_default();
        let copy = dag.temporary(size.next_power_of_two(), size.next_power_of_two());
        let access = Access::new(dag.ty(value), copy.place.clone());
        self.chain = dag.store(self.chain, value, copy.address, access);
        Ok((copy, size))
    }

    fn transfer(&self, dag: &mut Dag<'_>, to: Region, from: Region, size: u64) -> Result<Value> {
        let transfer = Transfer::copy(dag, to, from, size);
        Ok(transfer.lower(dag, self.chain, Tail::Never)?.chain)
    }

    fn pass(
        &mut self,
        dag: &mut Dag<'_>,
        value: Value,
        parameter: &Parameter,
        passing: &Passing,
    ) -> Result<()> {
        match passing {
            Passing::Indirect(slot) => self.put(dag, value, *slot),
            Passing::Parts(placed) => {
                let parts = for_slots(dag, value, parameter.extension, placed);
                parts
                    .into_iter()
                    .zip(&placed.slots)
                    .try_for_each(|(part, slot)| self.put(dag, part, *slot))
            }
            Passing::ByValue(offset, registers) => {
                let Object { size, align } =
                    parameter.by_value.unwrap_or(Object { size: 0, align: 1 });
                let align = align.min(dag.context.target.stack_align());
                let to = pointee_of(self.stack_address(dag, *offset)?, align);
                let transfer = Transfer::copy(dag, to.clone(), pointee_of(value, align), size);
                // A call to memcpy would overwrite the arguments that are on the stack already.
                let copied = transfer.lower_without_call(dag, self.chain)?;
                self.stores.push(copied);
                self.load_words(dag, copied, to.address, registers);
                Ok(())
            }
        }
    }

    fn load_words(&mut self, dag: &mut Dag<'_>, chain: Value, start: Value, registers: &[PhysReg]) {
        let (ty, word) = (
            dag.context.target.pointer_type,
            dag.context.target.pointer_bytes(),
        );
        for (register, position) in registers.iter().zip(0..) {
            let address = dag.address_within(start, position * word);
            let [value, loaded] = dag.load(chain, address, Access::new(ty, Place::aligned(word)));
            self.registers.push((*register, value));
            self.stores.push(loaded);
        }
    }

    fn put(&mut self, dag: &mut Dag<'_>, part: Value, slot: Slot) -> Result<()> {
        match slot.home {
            Home::Register(register) => self.registers.push((register, part)),
            Home::Stack(offset) => {
                let address = self.stack_address(dag, offset)?;
                let place = Place::aligned((bits_of(slot.ty) / 8).into());
                let access = Access::new(slot.ty, place);
                self.stores
                    .push(dag.store(self.chain, part, address, access));
            }
        }
        Ok(())
    }

    fn stack_address(&self, dag: &mut Dag<'_>, offset: u64) -> Result<Value> {
        if let Tail::Required(own) = self.tail {
            return own.stack_address(dag, offset);
        }
        let target = dag.context.target;
        let register = target.abi.needed_stack_pointer()?.into();
        let pointer = dag.copy_from_register(self.chain, register, target.pointer_type);
        Ok(dag.with_constant(Opcode::Add, pointer, offset.into()))
    }

    fn finish(self, dag: &mut Dag<'_>) -> RegisterCopies {
        let chain = if self.stores.is_empty() {
            self.chain
        } else {
            dag.token_factor(&self.stores)
        };
        let mut copies = RegisterCopies::after(chain);
        for (register, value) in self.registers {
            copies.add(dag, register, value);
        }
        copies
    }
}
