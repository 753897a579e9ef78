//! The function's own arguments and results.

use dagdbg_ir::{CallingConvention, Operand, TailKind, Type, ValueId};
use smallvec::smallvec;

use super::call::{check_convention, extension, parameters};
use super::types::{members, value_type};
use super::{Builder, FunctionInfo, Values};
use crate::calls::{
    Incoming, Parameter, fit_result_registers, is_passed_indirectly, lower_arguments, lower_return,
    store_results,
};
use crate::dag::{Access, ENTRY, Payload, Place};
use crate::description::Interrupts;
use crate::fault::{Fault, Result};
use crate::machine::Reg;
use crate::opcode::Opcode;

impl<'a> FunctionInfo<'a> {
    /// How the target writes interrupt handlers, if this function is one.
    fn interrupts(&self) -> Option<&'a Interrupts> {
        let CallingConvention::Other(name) = &self.header.convention else {
            return None;
        };
        let interrupts = self.context.target.abi.interrupts.as_ref();
        interrupts.filter(|it| it.convention == name.as_str())
    }

    /// Its results, if they do not fit registers.
    fn results_in_memory(&self) -> Result<Option<Vec<Parameter>>> {
        let results = parameters(self.context, &self.header.ty.return_type, [None, None])?;
        Ok((!fit_result_registers(self.context.target, &results)).then_some(results))
    }
}

impl Builder<'_, '_> {
    pub(super) fn arguments(&mut self) -> Result<()> {
        let (context, header) = (self.dag.context, self.info.header);
        self.check_header()?;
        let declared = header.parameters.iter();
        let declared = declared.map(|it| parameters(context, &it.ty, [Some(&it.attributes), None]));
        let declared = declared.collect::<Result<Vec<_>>>()?;
        let hidden = self.info.results_in_memory()?;
        let hidden = hidden.map(|_| Parameter::plain(context.target.pointer_type));
        let all: Vec<_> = hidden.into_iter().chain(declared.concat()).collect();

        let saves_varargs = header.ty.varargs && self.info.calls_intrinsic("va_start");
        let live_in = &mut |physical, ty| self.info.live_in(self.function, physical, ty);
        let (incoming, values) = lower_arguments(self.dag, &all, header.ty.varargs, live_in)?;
        let mut chains = match saves_varargs {
            true => Incoming::save_varargs(self.dag, &all, live_in)?,
            false => Vec::new(),
        };
        // A required tail call overwrites the arguments in memory, so they are read first.
        if !incoming.loads.is_empty() && self.info.has_call(|it| it.tail == TailKind::MustTail) {
            chains.extend(&incoming.loads);
        }
        chains.extend(&incoming.stores);
        self.info.incoming = incoming;

        let mut values = values.into_iter().skip(hidden.iter().len());
        let copies = self.info.argument_copies();
        for (id, scalars) in self.info.body.arguments().zip(declared) {
            let values: Values = values.by_ref().take(scalars.len()).collect();
            if let (&[value], Some(&(alloca, store))) = (&values[..], copies.get(&id))
                && let Some(loaded) = self.elide_copy(value, alloca)
            {
                chains.push(loaded);
                self.elided_stores.push(store);
            }
            self.define_argument(id, values)?;
        }
        chains.push(ENTRY);
        let root = self.dag.token_factor(&chains);
        self.dag.set_root(root);
        Ok(())
    }

    fn check_header(&mut self) -> Result<()> {
        let header = self.info.header;
        let is_handler = self.info.interrupts().is_some();
        if !is_handler {
            check_convention(&header.convention)?;
        } else if !header.parameters.is_empty() || header.ty.return_type != Type::Void {
            return Err(Fault::unsupported(
                "an interrupt handler with arguments or a result",
            ));
        }
        self.dag.frame.is_interrupt_handler = is_handler;
        if !is_handler && header.attribute("interrupt").is_some() {
            return Err(Fault::unsupported("`interrupt` on a function"));
        }
        self.info.check_function_demands()
    }

    /// An argument that arrives whole in a virtual register needs no second one for other blocks.
    fn define_argument(&mut self, id: ValueId, values: Values) -> Result<()> {
        if let [value] = values[..]
            && let Some([_, register]) = self.dag.matches(value, Opcode::CopyFromReg)
            && let Payload::Register(Reg::Virtual(register)) = self.dag[register.node].payload
        {
            self.main_node.get_or_insert(value.node);
            self.info.registers.insert(id, smallvec![register]);
            self.values.insert(id, values);
            return Ok(());
        }
        self.define(id, values)
    }

    pub(super) fn ret(&mut self, value: Option<&Operand>) -> Result<()> {
        let mut chain = self.control_root();
        let pointer = self.info.returned_pointer.map(Operand::Local);
        let values = value
            .or(pointer.as_ref())
            .map(|value| self.values_of(value));
        let mut values = values.transpose()?.unwrap_or_default();
        if let Some(results) = self.info.results_in_memory()? {
            // The memory may be something that the function has just read.
            self.dag.set_root(chain);
            let (loaded, address) = (self.root(), self.info.incoming.result_address(self.dag)?);
            chain = store_results(self.dag, loaded, address, values.drain(..).zip(results));
        }
        let extension = extension([Some(&self.info.header.return_attributes), None]);
        let opcode = self
            .info
            .interrupts()
            .map_or(self.dag.context.target.abi.ret, |it| it.ret);
        let root = lower_return(self.dag, opcode, chain, &values, extension)?;
        self.dag.set_root(root);
        Ok(())
    }

    /// `va_arg`.
    pub(super) fn next_vararg(&mut self, list: &Operand, ty: &Type) -> Result<Values> {
        let context = self.dag.context;
        let (module, target) = (context.module, context.target);
        let word = target.pointer_bytes();
        let pointer = Access::new(target.pointer_type, Place::aligned(word));
        let is_indirect = value_type(context, ty).is_ok_and(|ty| is_passed_indirectly(target, ty));
        let (size, align) = match is_indirect {
            true => (word, word),
            false => (
                target.layout.alloc_size(module, ty),
                target
                    .layout
                    .abi_align(module, ty)
                    .min(target.stack_align()),
            ),
        };
        let (list, chain) = (self.value_of(list)?, self.root());
        let [mut address, chain] = self.dag.load(chain, list, pointer.clone());
        if align > word {
            address = self.round_up(address, align);
        }
        let next = self
            .dag
            .address_within(address, size.next_multiple_of(word));
        let mut chain = self.dag.store(chain, next, list, pointer.clone());
        if is_indirect {
            [address, chain] = self.dag.load(chain, address, pointer);
        }
        self.dag.set_root(chain);

        // A narrow scalar was widened to a word, whose low end it is.
        let is_at_end = target.is_big_endian() && !ty.is_aggregate();
        let start = if is_at_end {
            word.saturating_sub(size)
        } else {
            0
        };
        let mut values = Values::new();
        for member in members(context, ty)? {
            let place = Place::aligned(word).plus(start + member.offset);
            let address = self.dag.address_within(address, start + member.offset);
            let [value, loaded] = self.dag.load(chain, address, Access::new(member.ty, place));
            self.pending_loads.push(loaded);
            values.push(value);
        }
        Ok(values)
    }
}
