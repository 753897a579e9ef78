//! Stands in for a function whose machine code is not there.

use std::rc::Rc;

use dagdbg_ir::{Body, Call, FunctionId, GlobalKind, InstructionKind};
use dagdbg_trace::{Instruction, RegisterId};

use super::{Clue, Failure, Session, World, require_free_homes};
use crate::interpreter::{Interpreter, Rigour};
use crate::program::{self, Image, Stop, Value};
use crate::simulator::code::Target;
use crate::simulator::helpers::Helper;
use crate::simulator::interface::Interface;
use crate::simulator::passing::{Places, Taken};
use crate::word::Word;

/// A callee overwrites at least so much below the stack pointer.
const SCRATCH_BITS: u32 = 128;

pub(super) struct Callee {
    interface: Interface,
    work: Work,
}

enum Work {
    /// As this call of the IR asks.
    Interpret(Box<Call>),
    Help(Helper),
}

impl<W: World> Session<'_, '_, W> {
    /// The function of the module that is at an address, if it has a body. As a linker would, this
    /// takes it over a helper of the same name.
    pub(super) fn defined_at(&self, address: u64) -> Option<FunctionId> {
        let image = &self.simulator.reference.image;
        let id = match (
            self.loaded.code.targets.get(&address),
            image.code_at(address),
        ) {
            (Some(Target::Helper(name)), _) => image.types.module.find_function(name)?,
            (_, Some(program::Code::Function(id))) => *id,
            _ => return None,
        };
        image
            .types
            .module
            .function(id)
            .is_definition()
            .then_some(id)
    }

    /// Does what the function at an address does, and gives the address that it returns to.
    pub(super) fn call(&mut self, address: u64) -> Result<u64, Failure> {
        let simulator = self.simulator;
        let callee = self.callee(address)?;
        require_free_homes(simulator, &callee.interface)?;
        self.require_stack()?;
        let stack_pointer = simulator.stack_pointer();
        let top = self.machine.read(stack_pointer);
        let base = top + simulator.pushed_bytes();
        if !base.is_multiple_of(simulator.processor.stack_align) && self.world.is_strict() {
            let what = "makes a call with the stack pointer not aligned".to_owned();
            return Err(Failure::Crashed(what, Clue::StackPointer));
        }
        let return_address = match simulator.link_register() {
            Some(link) => self.machine.read(link),
            None => self
                .machine
                .ram
                .load(top, simulator.pushed_bytes())
                .low_u64(),
        };
        let mut places = self.places(base);
        let arguments = places.take_arguments(&callee.interface);
        let result_address = places.result_address(&callee.interface);
        let result = self.work(address, &callee, arguments, top)?;
        self.spoil_what_callees_may(top);
        self.machine.write(stack_pointer, base);
        self.places(base)
            .put_result(&callee.interface, &result, result_address)?;
        Ok(return_address)
    }

    fn work(
        &mut self,
        address: u64,
        callee: &Callee,
        arguments: Vec<Taken>,
        top: u64,
    ) -> Result<Value, Failure> {
        let mut unextended = (0..arguments.len()).filter(|it| !arguments[*it].is_extended);
        if let Some(position) = unextended.find(|it| self.world.minds_extension(address, *it)) {
            let what = format!(
                "passes argument {} without the extension that it promises",
                position + 1
            );
            return Err(Failure::Crashed(what, Clue::Here));
        }
        let values = arguments.into_iter().map(|it| it.value);
        let mut interpreter = Interpreter::new(
            &mut self.machine.ram,
            &mut self.world,
            Rigour::Lenient,
            top,
            self.fuel,
        );
        let result = match &callee.work {
            Work::Help(helper) => helper.run(&mut interpreter, &Vec::from_iter(values)),
            Work::Interpret(call) => {
                let types = callee.interface.arguments.iter().map(|it| it.ty.clone());
                interpreter.answer(address, call, types.zip(values.map(Into::into)).collect())
            }
        };
        self.fuel = interpreter.fuel;
        Ok(result?)
    }

    fn spoil_what_callees_may(&mut self, top: u64) {
        let processor = self.simulator.processor;
        for (id, register) in processor.registers.iter().enumerate() {
            let id = RegisterId(id);
            let is_kept = register.is_reserved
                || processor
                    .saved_registers
                    .iter()
                    .any(|it| processor.registers[it.0].whole == id);
            if register.whole == id
                && register.width <= 64
                && (!is_kept || processor.flags == Some(id))
            {
                self.machine.spoil(self.simulator.bits(id));
            }
        }
        let noise = Word::undef(SCRATCH_BITS, self.machine.noise.u64(..)).settled();
        self.machine
            .ram
            .store(top - u64::from(SCRATCH_BITS / 8), &noise);
    }

    fn callee(&mut self, address: u64) -> Result<Rc<Callee>, Failure> {
        let code = &self.loaded.code;
        let row = code.row_at(self.machine.last).unwrap_or_default();
        let row = row - usize::from(code.rows[row].instruction.flags == Instruction::IN_DELAY_SLOT);
        if let Some(known) = self.loaded.callees.get(&(row, address)) {
            return Ok(known.clone());
        }
        let callee = Rc::new(self.find_callee(row, address)?);
        self.loaded.callees.insert((row, address), callee.clone());
        Ok(callee)
    }

    fn find_callee(&self, row: usize, address: u64) -> Result<Callee, Failure> {
        let (simulator, image) = (self.simulator, &self.simulator.reference.image);
        if let Some(Target::Helper(name)) = self.loaded.code.targets.get(&address) {
            let unknown =
                || Stop::unknown(format_args!("a call to {name}, which the simulator lacks"));
            let (helper, interface) = Helper::named(simulator, name, None).ok_or_else(unknown)?;
            let work = Work::Help(helper);
            return Ok(Callee { interface, work });
        }
        let function = match image.code_at(address) {
            Some(program::Code::Function(id)) => Some(image.types.module.function(*id)),
            _ => None,
        };
        if function.is_none() && !image.arena.contains(&address) {
            return Err(self.lost(address));
        }
        let (row, module) = (&self.loaded.code.rows[row], &image.types.module);
        let body = image.any_body(row.function)?;
        let line = row
            .instruction
            .origin
            .map(|it| module.function(row.function).line + it.line.0);
        let call = line.and_then(|line| call_on_line(image, body, line, address));
        let call = call.ok_or_else(|| self.lost(address))?;
        let named = call
            .direct_callee()
            .and_then(|id| match module.global(id).kind {
                GlobalKind::Function(id) => Some(module.function(id)),
                _ => None,
            });
        let interface = Interface::of_call(simulator, body, call, named)?;
        // A program may call a helper by name too. A trial has its own answers for such calls.
        let name = function.and_then(|it| it.name.text());
        let helper = name
            .filter(|_| !self.world.is_strict())
            .and_then(|it| Helper::named(simulator, &it.into(), interface.result.extension));
        if let Some((helper, interface)) = helper {
            let work = Work::Help(helper);
            return Ok(Callee { interface, work });
        }
        Ok(Callee {
            interface,
            work: Work::Interpret(call.clone().into()),
        })
    }
}

impl<'i, W> Session<'_, 'i, W> {
    pub(super) fn places(&mut self, base: u64) -> Places<'_, 'i> {
        Places {
            simulator: self.simulator,
            machine: &mut self.machine,
            base,
        }
    }
}

/// If a line has several calls, it is the one that names the callee, or else an indirect one.
fn call_on_line<'b>(image: &Image, body: &'b Body, line: u32, callee: u64) -> Option<&'b Call> {
    let blocks = body.blocks().map(|(_, block)| &block.instructions);
    let later = blocks.flat_map(|all| &all[all.partition_point(|it| it.line < line)..]);
    let calls = later
        .take_while(|it| it.line == line)
        .filter_map(|it| match &it.kind {
            InstructionKind::Call(call) | InstructionKind::Invoke { call, .. } => Some(&**call),
            _ => None,
        });
    calls.max_by_key(|call| match call.direct_callee() {
        Some(id) if image.address(id) == Ok(callee) => 2,
        None => 1,
        Some(_) => 0,
    })
}
