//! Calls and returns.

use dagdbg_ir::{
    Attributes, BlockId, Call, Function, FunctionId, Instruction, InstructionKind, Operand, Type,
};

use super::memory::Direction;
use super::{Flow, Frame, Interpreter, Request, Shown, Traced, library};
use crate::program::{Code, Stop, Value};
use crate::trial::Callee;

const MAX_DEPTH: usize = 2000;
/// A machine may ignore the low bits of a function's address, or read a mode from them.
const FUNCTION_ALIGN: u64 = 4;
/// How much of an object on the stack is compared at a call.
const MAX_SHOWN: u64 = 64;

type Arguments = Vec<(Type, Traced)>;

impl<'i> Interpreter<'_, 'i> {
    pub(super) fn call(
        &mut self,
        instruction: &'i Instruction,
        call: &'i Call,
    ) -> Result<Flow, Stop> {
        let dagdbg_ir::Callee::Operand(callee) = &call.callee else {
            return Err(Stop::unknown("inline assembly"));
        };
        let mut arguments = Vec::with_capacity(call.arguments.len());
        for argument in &call.arguments {
            let mut passed = self.traced(&argument.value)?;
            self.keep_promises(&argument.attributes, &mut passed.value)?;
            arguments.push((self.type_of(&argument.value).clone(), passed));
        }
        let address = self.decisive_operand(callee)?;
        match self.intrinsic_at(address) {
            Some(name) => self
                .intrinsic(name, instruction, call, arguments)
                .map(Flow::Next),
            None => match &call.bundle {
                Some(bundle) => Err(Stop::unknown(format_args!(
                    "a call with a `{bundle}` bundle"
                ))),
                None => self.call_at(address, call, arguments),
            },
        }
    }

    /// Does what a call asks for, where machine code has made it.
    pub(crate) fn answer(
        &mut self,
        address: u64,
        call: &Call,
        arguments: Arguments,
    ) -> Result<Value, Stop> {
        match self.call_at(address, call, arguments)? {
            Flow::Next(result) => Ok(result.value),
            _ => self.resume(),
        }
    }

    fn call_at(&mut self, address: u64, call: &Call, arguments: Arguments) -> Result<Flow, Stop> {
        let Some(Code::Function(id)) = self.image.code_at(address) else {
            return self.call_address(address, call, arguments).map(Flow::Next);
        };
        let function = self.image.types.module.function(*id);
        let name = function.name.text().unwrap_or_default();
        let differs = function.convention != call.convention || !is_called_as(function, call);
        self.forbid(differs, "calls a function as another type")?;
        if function.is_definition() && !self.outside.hides(*id) {
            self.enter(*id, arguments)?;
            return Ok(Flow::Entered);
        }
        if library::has(function) && arguments.len() == function.parameters.len() {
            let values: Vec<_> = arguments.into_iter().map(|(_, it)| it.value).collect();
            return Ok(Flow::Next(
                self.library(name, &values, &call.ty.return_type)?.into(),
            ));
        }
        if self.image.is_linked && library::may_be_replaced(function) {
            return Err(Stop::unknown(format_args!(
                "a call to {name}, which llc may leave out"
            )));
        }
        let result = self.request(
            Callee::Declared(function.global),
            Some(function),
            call,
            arguments,
        )?;
        match function.attribute("noreturn") {
            Some(_) => Err(Stop::Exited),
            None => Ok(Flow::Next(result)),
        }
    }

    /// Its name, without `llvm.`.
    fn intrinsic_at(&self, address: u64) -> Option<&'i str> {
        let Code::Function(id) = self.image.code_at(address)? else {
            return None;
        };
        self.image
            .types
            .module
            .function(*id)
            .name
            .text()?
            .strip_prefix("llvm.")
    }

    fn call_address(
        &mut self,
        address: u64,
        call: &Call,
        arguments: Arguments,
    ) -> Result<Traced, Stop> {
        match self.image.arena.contains(&address) && address.is_multiple_of(FUNCTION_ALIGN) {
            false => Err(Stop::Undefined("calls what is not a function")),
            true if self.image.is_linked => {
                Err(Stop::unknown("a call through a pointer that is an input"))
            }
            true => self.request(Callee::At(address), None, call, arguments),
        }
    }

    fn request(
        &mut self,
        callee: Callee,
        function: Option<&Function>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<Traced, Stop> {
        let (mut shown, mut returned) = (Vec::new(), None);
        let mut passed = Vec::with_capacity(arguments.len());
        for (position, (ty, mut argument)) in arguments.into_iter().enumerate() {
            let written = &call.arguments[position].attributes;
            let declared = function.and_then(|it| it.parameters.get(position));
            let declared = declared.map_or(written, |it| &it.attributes);
            self.keep_promises(declared, &mut argument.value)?;
            if ty.is_pointer() {
                let copied = written.byval.as_ref().or(declared.byval.as_ref());
                if let Some(copied) = copied {
                    self.require_aligned_source(&argument.value, copied, written)?;
                }
                shown.extend(self.shown(position, &argument.value, copied)?);
            }
            returned = returned.or((written.returned || declared.returned).then_some(position));
            passed.push((ty, argument.value));
        }
        let result_attributes =
            function.map_or(&call.return_attributes, |it| &it.return_attributes);
        let request = Request {
            callee,
            arguments: passed,
            shown,
            result: &call.ty.return_type,
            result_attributes,
            returned,
        };
        self.spend(10)?;
        let mut result = self.outside.call(self.ram, request)?;
        self.keep_promises(result_attributes, &mut result.value)?;
        let after = |frame: &Frame<'i>| {
            frame
                .body
                .block(frame.block)
                .instructions
                .get(frame.position + 1)
        };
        match self.frames.last().and_then(after).map(|it| &it.kind) {
            Some(InstructionKind::Unreachable) => Err(Stop::Exited),
            _ => Ok(result),
        }
    }

    /// What an argument points at, if compiled code has that at another address.
    fn shown(
        &mut self,
        argument: usize,
        pointer: &Value,
        copied: Option<&Type>,
    ) -> Result<Option<Shown>, Stop> {
        let start = pointer[0].low_u64();
        let (end, is_writable) = if let Some(ty) = copied {
            let size = self.image.types.size(ty);
            self.require(self.decisive(&pointer[0])?, size, Direction::Read)?;
            (start + size, false)
        } else if !pointer[0].is_defined() {
            return Ok(None);
        } else if let Some(object) = self.stack.object(start) {
            (
                if object.is_alive {
                    object.range.end
                } else {
                    start
                },
                true,
            )
        } else if let Some(variable) = self.image.variable_at(start).filter(|it| !it.is_shared) {
            (variable.range.end, false)
        } else {
            return Ok(None);
        };
        Ok(Some(Shown {
            argument,
            range: start..end.min(start + MAX_SHOWN),
            is_writable,
        }))
    }

    pub(super) fn enter(&mut self, id: FunctionId, mut arguments: Arguments) -> Result<(), Stop> {
        let (body, function) = (self.image.body(id)?, self.image.types.module.function(id));
        if self.frames.len() == MAX_DEPTH {
            return Err(Stop::Endless);
        }
        self.spend(body.value_count() as u64 / 16)?;
        let stack_top = self.stack.pointer;
        // The room for a return address limits the depth of calls as a machine's stack does.
        self.stack.allocate(
            0,
            (self.image.types.pointer_width() / 8)
                .next_power_of_two()
                .into(),
        )?;
        let rest = arguments.split_off(function.parameters.len().min(arguments.len()));
        let mut values = Vec::new();
        values.resize_with(body.value_count(), Traced::default);
        for (position, parameter) in function.parameters.iter().enumerate() {
            let passed = arguments
                .get_mut(position)
                .map(|(_, it)| std::mem::take(it));
            let mut passed = passed.ok_or(Stop::Undefined("passes too few arguments"))?;
            if let Some(ty) = &parameter.attributes.byval {
                passed = self.copy_of(&passed.value, ty, &parameter.attributes)?;
            }
            self.keep_promises(&parameter.attributes, &mut passed.value)?;
            values[position] = passed;
        }
        let variadic = match function.ty.varargs {
            true => self.lay_out_variadic(&rest)?,
            false => 0,
        };
        self.frames.push(Frame {
            function: id,
            body,
            values,
            block: BlockId::ENTRY,
            position: 0,
            stack_top,
            variadic,
        });
        Ok(())
    }

    pub(super) fn leave(&mut self, mut result: Traced) -> Result<Traced, Stop> {
        let frame = self.frames.pop().expect("a function is running");
        let function = self.image.types.module.function(frame.function);
        self.forbid(
            function.attribute("noreturn").is_some(),
            "returns from a `noreturn` function",
        )?;
        self.keep_promises(&function.return_attributes, &mut result.value)?;
        let mut parameters = function.parameters.iter().zip(&frame.values);
        let promised = parameters.find(|(parameter, _)| parameter.attributes.returned);
        let differs = promised.is_some_and(|(_, argument)| argument.value != result.value);
        self.forbid(differs, "does not return its `returned` argument")?;
        self.stack.restore(frame.stack_top);
        Ok(result)
    }

    fn copy_of(
        &mut self,
        pointer: &Value,
        ty: &Type,
        attributes: &Attributes,
    ) -> Result<Traced, Stop> {
        let types = &self.image.types;
        let (size, align) = (
            types.size(ty),
            attributes.align.unwrap_or(1).max(types.align(ty)),
        );
        self.require_aligned_source(pointer, ty, attributes)?;
        let copy = self.allocate(size, align)?;
        self.copy(copy, self.decisive(&pointer[0])?, size)?;
        Ok(types.pointer(copy).into())
    }

    /// The alignment of a `byval` argument is also promised of what is copied.
    fn require_aligned_source(
        &mut self,
        pointer: &Value,
        ty: &Type,
        attributes: &Attributes,
    ) -> Result<(), Stop> {
        let align = attributes
            .align
            .unwrap_or_else(|| self.image.types.align(ty));
        self.forbid(
            !pointer[0].low_u64().is_multiple_of(align),
            "copies an argument that is not aligned",
        )
    }

    /// Puts variadic arguments in a row, as every machine has them whose `va_list` is a pointer.
    fn lay_out_variadic(&mut self, arguments: &Arguments) -> Result<u64, Stop> {
        let size = arguments.iter().map(|(ty, _)| 2 * self.slot(ty).0).sum();
        let start = self.allocate(size, 16)?;
        let mut address = start;
        for (ty, argument) in arguments {
            let (size, align) = self.slot(ty);
            address = address.next_multiple_of(align);
            self.store(address, ty, argument)?;
            address += size;
        }
        Ok(start)
    }

    /// The size and the alignment of a variadic argument.
    fn slot(&self, ty: &Type) -> (u64, u64) {
        let types = &self.image.types;
        let word = u64::from(types.pointer_width() / 8);
        (
            types.size(ty).next_multiple_of(word),
            types.align(ty).clamp(word, 2 * word),
        )
    }

    /// Where the running function's variadic arguments start.
    pub(super) fn variadic(&self) -> Result<u64, Stop> {
        match self.image.is_linked {
            true => Err(Stop::unknown(
                "a `va_list`, whose form only its target knows",
            )),
            false => Ok(self.frame().variadic),
        }
    }

    pub(super) fn next_variadic(&mut self, list: &'i Operand, ty: &Type) -> Result<Traced, Stop> {
        self.variadic()?;
        let (pointer, (size, align)) = (self.type_of(list), self.slot(ty));
        let list = self.decisive_operand(list)?;
        let next = self.load(list, pointer)?;
        let next = self.decisive(&next.value[0])?;
        let address = next.checked_next_multiple_of(align).unwrap_or(next);
        let after = self.image.types.pointer(address.wrapping_add(size));
        self.store(list, pointer, &after.into())?;
        self.load(address, ty)
    }
}

/// Whether a call's arguments and result have the types that the function has. C calls a function
/// that is declared without a prototype with whatever it is given.
fn is_called_as(function: &Function, call: &Call) -> bool {
    let is_alike = |a: &Type, b: &Type| a == b || (a.is_pointer() && b.is_pointer());
    let (declared, called) = (&function.ty, &call.ty);
    let mut parameters = declared.parameters.iter().zip(&called.parameters);
    is_alike(&declared.return_type, &called.return_type)
        && parameters.all(|(a, b)| is_alike(a, b))
        && match function.is_definition() {
            true => {
                (declared.parameters.len(), declared.varargs)
                    == (called.parameters.len(), called.varargs)
            }
            false => declared.parameters.len() <= called.parameters.len(),
        }
}
