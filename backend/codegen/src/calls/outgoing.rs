//! The caller's side: `LowerCall`.

use dagdbg_trace::{Name, NodeId, ValueType};

use super::convention::{Assignment, Home, Passing, Slot, assign, assign_results};
use super::{Object, Parameter, join, split};
use crate::block_copy::{Region, Transfer};
use crate::dag::{Access, Dag, ENTRY, Extension, Opcode, Payload, Place, Value, bits_of, result};
use crate::fault::{Fault, Result};
use crate::symbol::{Symbol, SymbolName};
use crate::target::{Convention, Libcall, PhysReg};

const CHAIN_AND_GLUE: [ValueType; 2] = [ValueType::Chain, ValueType::Glue];

pub(crate) struct Call<'c> {
    pub(crate) chain: Value,
    pub(crate) callee: Value,
    pub(crate) arguments: Vec<(Value, Parameter)>,
    pub(crate) results: Vec<Parameter>,
    pub(crate) is_variadic: bool,
    /// The caller has nothing left to do, and nothing in its frame that the callee could see.
    pub(crate) may_be_tail_call: bool,
    /// If it is not the target's usual one.
    pub(crate) convention: Option<&'c Convention>,
}

pub(crate) struct LoweredCall {
    /// The call node itself.
    pub(crate) node: NodeId,
    pub(crate) chain: Value,
    /// `None` after a tail call, which does not come back.
    pub(crate) results: Option<Vec<Value>>,
}

impl Call<'_> {
    /// A call to a function of the runtime, with plain arguments and at most one result.
    pub(crate) fn plain(
        dag: &Dag<'_>,
        chain: Value,
        callee: Value,
        arguments: &[Value],
        result: Option<ValueType>,
    ) -> Self {
        Self {
            chain,
            callee,
            arguments: arguments
                .iter()
                .map(|value| (*value, Parameter::plain(dag.ty(*value))))
                .collect(),
            results: result.map(Parameter::plain).into_iter().collect(),
            is_variadic: false,
            may_be_tail_call: false,
            convention: None,
        }
    }
}

/// The address of a function that the IR need not declare.
pub(crate) fn external(dag: &mut Dag<'_>, symbol: impl Into<Name>) -> Value {
    let payload = Payload::Symbol(Symbol::new(SymbolName::External(symbol.into())));
    dag.leaf(
        Opcode::ExternalSymbol,
        dag.context.target.pointer_type,
        payload,
    )
}

/// Does the work of `node` by a call. A helper touches no memory, so the call hangs off the entry.
pub(crate) fn lower_libcall(dag: &mut Dag<'_>, node: NodeId, libcall: &Libcall) -> Result<Value> {
    let mut arguments = dag[node].operands.clone();
    if dag[node].opcode.is_shift() {
        arguments[1] = dag.resize(
            Extension::Zero,
            arguments[1],
            dag.context.target.pointer_type,
        );
    }
    let callee = external(dag, libcall.name.clone());
    let call = Call::plain(dag, ENTRY, callee, &arguments, Some(dag[node].types[0]));
    let lowered = lower_call(
        dag,
        &Call {
            convention: libcall.arguments.as_ref(),
            ..call
        },
    )?;
    dag.link(node, lowered.node);
    lowered
        .results
        .into_iter()
        .flatten()
        .next()
        .ok_or_else(|| Fault::bug("a libcall has no result"))
}

pub(crate) fn lower_call(dag: &mut Dag<'_>, call: &Call<'_>) -> Result<LoweredCall> {
    let target = dag.context.target;
    let parameters = call.arguments.iter().map(|(_, parameter)| *parameter);
    let assignment = assign(
        target,
        call.convention.unwrap_or(&target.abi.arguments),
        parameters,
        call.is_variadic,
    )?;
    let tail_call = target
        .abi
        .tail_call
        .filter(|_| call.may_be_tail_call && is_all_in_registers(&assignment));

    let mut outgoing = Outgoing {
        chain: call.chain,
        registers: Vec::new(),
        stores: Vec::new(),
    };
    let values = outgoing.make_copies(dag, call, &assignment)?;
    let markers = tail_call.is_none().then(|| {
        [assignment.stack_bytes, 0]
            .map(|bytes| dag.target_constant(target.pointer_type, bytes.into()))
    });
    if let Some([size, zero]) = markers {
        outgoing.chain = result(
            dag.node(
                Opcode::CallSeqStart,
                &CHAIN_AND_GLUE,
                &[outgoing.chain, size, zero],
            ),
            0,
        );
    }
    for ((value, (_, parameter)), passing) in values
        .into_iter()
        .zip(&call.arguments)
        .zip(&assignment.passings)
    {
        outgoing.pass(dag, value, parameter, passing)?;
    }
    let copies = outgoing.finish(dag);
    let callee = direct_or_indirect(dag, call.callee);
    let mask = markers.map(|_| dag.leaf(Opcode::RegisterMask, ValueType::Untyped, Payload::None));
    let operands = copies.into_operands(Some(callee), mask);
    let node = dag.node(
        tail_call.unwrap_or(target.abi.call),
        &CHAIN_AND_GLUE,
        &operands,
    );
    let Some([size, zero]) = markers else {
        return Ok(LoweredCall {
            node,
            chain: result(node, 0),
            results: None,
        });
    };
    let end = dag.node(
        Opcode::CallSeqEnd,
        &CHAIN_AND_GLUE,
        &[result(node, 0), size, zero, result(node, 1)],
    );
    let (chain, results) = copy_results(dag, end, &call.results)?;
    Ok(LoweredCall {
        node,
        chain,
        results: Some(results),
    })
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
    let Payload::Symbol(symbol) = &dag[callee.node].payload else {
        return callee;
    };
    let flags = context
        .target
        .hooks
        .callee_flags(symbol.is_local(context.module));
    dag.target_twin(callee, flags)
}

/// Returns the chain and the value of each result.
fn copy_results(
    dag: &mut Dag<'_>,
    end: NodeId,
    results: &[Parameter],
) -> Result<(Value, Vec<Value>)> {
    let (mut chain, mut glue) = (result(end, 0), result(end, 1));
    let mut values = Vec::new();
    for (registers, declared) in assign_results(dag.context.target, results.iter().copied())?
        .iter()
        .zip(results)
    {
        let mut parts = Vec::new();
        for &(register, ty) in registers {
            let operands = [chain, dag.register(register.into(), ty), glue];
            let copy = dag.node(
                Opcode::CopyFromReg,
                &[ty, ValueType::Chain, ValueType::Glue],
                &operands,
            );
            (chain, glue) = (result(copy, 1), result(copy, 2));
            parts.push(result(copy, 0));
        }
        values.push(join(dag, &parts, declared.ty, declared.extension));
    }
    Ok((chain, values))
}

fn pointee_of(address: Value, align: u64) -> Region {
    let place = Place::aligned(align);
    Region { address, place }
}

/// The arguments of a call, on their way.
struct Outgoing {
    chain: Value,
    registers: Vec<(PhysReg, Value)>,
    stores: Vec<Value>,
}

impl Outgoing {
    /// Copies the indirect arguments to the caller's frame, and returns what to pass for each
    /// argument. A copy may be a call itself, so this comes before the call's own sequence.
    fn make_copies(
        &mut self,
        dag: &mut Dag<'_>,
        call: &Call<'_>,
        assignment: &Assignment,
    ) -> Result<Vec<Value>> {
        let arguments = call.arguments.iter().zip(&assignment.passings);
        let pass = |(&(value, parameter), passing): (&(Value, Parameter), &Passing)| match passing {
            Passing::Indirect(_) => {
                let value = in_whole_parts(dag, value, parameter.extension);
                self.copy_to_frame(dag, value, parameter.by_value)
            }
            _ => Ok(value),
        };
        arguments.map(pass).collect()
    }

    fn copy_to_frame(
        &mut self,
        dag: &mut Dag<'_>,
        value: Value,
        pointee: Option<Object>,
    ) -> Result<Value> {
        let bytes = u64::from(dag.bits(value).next_power_of_two() / 8);
        let Object { size, align } = pointee.unwrap_or(Object {
            size: bytes,
            align: bytes,
        });
        let own_align = align.min(dag.context.target.stack_align());
        let object = dag.frame.new_local(Name::default(), size, own_align);
        let place = Place {
            base: dag.frame.name(object),
            ..Place::aligned(own_align)
        };
        let address = dag.frame_address(object);
        self.chain = match pointee {
            None => dag.store(
                self.chain,
                value,
                address,
                Access::new(dag.ty(value), place),
            ),
            Some(_) => {
                let to = Region { address, place };
                let from = pointee_of(value, align);
                Transfer::copy(dag, to, from, size)
                    .lower(dag, self.chain, false)?
                    .chain
            }
        };
        Ok(address)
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
            Passing::Parts(slots) => {
                for (part, slot) in split(dag, value, parameter.extension)
                    .into_iter()
                    .zip(slots)
                {
                    let part = dag.resize(parameter.extension, part, slot.ty);
                    self.put(dag, part, *slot);
                }
            }
            Passing::ByValue(offset) => {
                let Object { size, align } =
                    parameter.by_value.unwrap_or(Object { size: 0, align: 1 });
                let place = Place::aligned(align.min(dag.context.target.stack_align()));
                let address = self.stack_address(dag, *offset);
                let transfer = Transfer::copy(
                    dag,
                    Region { address, place },
                    pointee_of(value, align),
                    size,
                );
                // A call to memcpy would overwrite the arguments that are on the stack already.
                self.stores
                    .push(transfer.lower_without_call(dag, self.chain)?);
            }
        }
        Ok(())
    }

    fn put(&mut self, dag: &mut Dag<'_>, part: Value, slot: Slot) {
        match slot.home {
            Home::Register(register) => self.registers.push((register, part)),
            Home::Stack(offset) => {
                let address = self.stack_address(dag, offset);
                let align = u64::from(bits_of(slot.ty) / 8);
                self.stores.push(dag.store(
                    self.chain,
                    part,
                    address,
                    Access::new(slot.ty, Place::aligned(align)),
                ));
            }
        }
    }

    fn stack_address(&self, dag: &mut Dag<'_>, offset: u64) -> Value {
        let target = dag.context.target;
        let pointer = dag.copy_from_register(
            self.chain,
            target.abi.stack_pointer.into(),
            target.pointer_type,
        );
        dag.with_constant(Opcode::Add, pointer, offset.into())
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

/// Copies into physical registers, glued to each other and to the node that needs them, so that
/// nothing can come between and use those registers.
pub(super) struct RegisterCopies {
    chain: Value,
    glue: Option<Value>,
    registers: Vec<Value>,
}

impl RegisterCopies {
    pub(super) fn after(chain: Value) -> Self {
        Self {
            chain,
            glue: None,
            registers: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, dag: &mut Dag<'_>, register: PhysReg, value: Value) {
        let register = dag.register(register.into(), dag.ty(value));
        let operands: Vec<_> = [self.chain, register, value]
            .into_iter()
            .chain(self.glue)
            .collect();
        let copy = dag.node(Opcode::CopyToReg, &CHAIN_AND_GLUE, &operands);
        (self.chain, self.glue) = (result(copy, 0), Some(result(copy, 1)));
        self.registers.push(register);
    }

    /// The operands of the call or return. It names the registers, to keep them live.
    pub(super) fn into_operands(
        self,
        destination: Option<Value>,
        mask: Option<Value>,
    ) -> Vec<Value> {
        let operands = [self.chain]
            .into_iter()
            .chain(destination)
            .chain(self.registers);
        operands.chain(mask).chain(self.glue).collect()
    }
}

/// The callee may load whole parts, and trust what `signext` or `zeroext` says of the last.
fn in_whole_parts(dag: &mut Dag<'_>, value: Value, extension: Extension) -> Value {
    let (part, count) = dag.context.target.passed_parts(dag.ty(value));
    dag.resize(extension, value, ValueType::Integer(bits_of(part) * count))
}
