//! Runs IR, and stops where its behaviour is undefined.

mod call;
pub(crate) mod compute;
mod floats;
mod instruction;
mod intrinsic;
pub(crate) mod library;
mod memory;
mod neon;
pub(crate) mod promise;
mod stack;

use std::ops::Range;

use dagdbg_ir::{
    Attributes, BlockId, Body, FunctionId, Instruction, InstructionKind, Operand, Promises, Type,
};

use crate::program::{Image, Ram, Stop, Value};
use crate::trial::Callee;
use crate::word::Word;
use stack::Stack;

/// The input that a value was worked out from, by its position among those that were drawn. Of
/// several, it is the first.
pub(crate) type Origin = Option<u16>;

/// A value with its origin.
#[derive(Default)]
pub(crate) struct Traced {
    pub(crate) value: Value,
    pub(crate) origin: Origin,
}

/// A place in the IR that compares two integers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub(crate) line: u32,
    /// Which case of a `switch`.
    pub(crate) case: u32,
}

/// A call that the interpreter cannot make by itself.
pub(crate) struct Request<'r> {
    pub(crate) callee: Callee,
    pub(crate) arguments: Vec<(Type, Value)>,
    /// The memory that some arguments show the callee, and whose address means nothing to it.
    pub(crate) shown: Vec<Shown>,
    pub(crate) result: &'r Type,
    pub(crate) result_attributes: &'r Attributes,
    /// The position of the argument that it promises to return.
    pub(crate) returned: Option<usize>,
}

pub(crate) struct Shown {
    pub(crate) argument: usize,
    pub(crate) range: Range<u64>,
    pub(crate) is_writable: bool,
}

/// All that lies outside the module.
pub(crate) trait Outside {
    fn call(&mut self, ram: &mut Ram<'_>, request: Request<'_>) -> Result<Traced, Stop>;

    /// Whether a call to a function that the module defines is a [`Request`] too.
    fn hides(&self, _function: FunctionId) -> bool {
        false
    }

    /// Is told of a scalar that is about to be loaded, and may put an input there first.
    fn load(
        &mut self,
        _ram: &mut Ram<'_>,
        _address: u64,
        _ty: &Type,
        _promises: Option<&Promises>,
    ) -> Origin {
        None
    }

    fn store(&mut self, _address: u64, _origin: Origin) {}

    fn compare(&mut self, _site: Site, _sides: [(&Word, Origin); 2]) {}
}

/// How much is held against the IR.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rigour {
    /// All undefined behaviour.
    Strict,
    /// Only what a machine would notice. This is for a callee of simulated code, which is handed
    /// addresses in frames that the interpreter does not know.
    Lenient,
}

pub(crate) struct Interpreter<'r, 'i> {
    image: &'i Image,
    ram: &'r mut Ram<'i>,
    outside: &'r mut dyn Outside,
    rigour: Rigour,
    stack: Stack,
    frames: Vec<Frame<'i>>,
    /// How many more instructions it may run.
    pub(crate) fuel: u64,
}

struct Frame<'i> {
    function: FunctionId,
    body: &'i Body,
    values: Vec<Traced>,
    block: BlockId,
    /// Of the instruction that is running.
    position: usize,
    /// The stack pointer before the call.
    stack_top: u64,
    /// Where its variadic arguments start.
    variadic: u64,
}

/// What follows an instruction.
enum Flow {
    Next(Traced),
    Jump(BlockId),
    /// A new frame has begun.
    Entered,
    Return(Traced),
}

impl<'r, 'i> Interpreter<'r, 'i> {
    /// Its stack grows down from `stack_top`.
    pub(crate) fn new(
        ram: &'r mut Ram<'i>,
        outside: &'r mut dyn Outside,
        rigour: Rigour,
        stack_top: u64,
        fuel: u64,
    ) -> Self {
        let image = ram.image();
        Self {
            image,
            ram,
            outside,
            rigour,
            stack: Stack::new(image, stack_top),
            frames: Vec::new(),
            fuel,
        }
    }

    /// Runs a function that the module defines.
    pub(crate) fn run(
        &mut self,
        function: FunctionId,
        arguments: Vec<(Type, Traced)>,
    ) -> Result<Value, Stop> {
        self.enter(function, arguments)?;
        self.resume()
    }

    /// Runs until the first frame has returned.
    fn resume(&mut self) -> Result<Value, Stop> {
        loop {
            self.spend(1)?;
            match self.execute(self.instruction())? {
                Flow::Next(result) => self.finish(result)?,
                Flow::Jump(block) => self.jump(block)?,
                Flow::Entered => {}
                Flow::Return(result) => {
                    let result = self.leave(result)?;
                    if self.frames.is_empty() {
                        return Ok(result.value);
                    }
                    self.finish(result)?;
                }
            }
        }
    }

    /// The addresses of the stack that have been in use.
    pub(crate) fn used_stack(&self) -> Range<u64> {
        self.stack.used()
    }

    fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        self.fuel = self.fuel.checked_sub(steps).ok_or(Stop::Endless)?;
        Ok(())
    }

    fn frame(&self) -> &Frame<'i> {
        self.frames.last().expect("a function is running")
    }

    fn frame_mut(&mut self) -> &mut Frame<'i> {
        self.frames.last_mut().expect("a function is running")
    }

    fn instruction(&self) -> &'i Instruction {
        let frame = self.frame();
        &frame.body.block(frame.block).instructions[frame.position]
    }

    fn result_type(&self, instruction: &Instruction) -> &'i Type {
        let body = self.frame().body;
        instruction
            .result
            .map_or(&Type::Void, |id| &body.value(id).ty)
    }

    fn type_of(&self, operand: &'i Operand) -> &'i Type {
        self.frame().body.type_of(operand)
    }

    fn traced(&self, operand: &Operand) -> Result<Traced, Stop> {
        match operand {
            Operand::Local(id) => Ok(self.frame().values[id.index()].clone()),
            Operand::Constant(constant) => self.image.constant(constant).map(Traced::from),
        }
    }

    fn value(&self, operand: &Operand) -> Result<Value, Stop> {
        Ok(self.traced(operand)?.value)
    }

    fn origin(&self, operand: &Operand) -> Origin {
        self.frame().values[operand.as_local()?.index()].origin
    }

    /// Stops if `is_undefined`, unless that goes unnoticed.
    fn forbid(&self, is_undefined: bool, what: &'static str) -> Result<(), Stop> {
        match is_undefined && self.rigour == Rigour::Strict {
            true => Err(Stop::Undefined(what)),
            false => Ok(()),
        }
    }

    /// The bits of an address, a size or a condition, on which what happens next depends.
    fn decisive(&self, word: &Word) -> Result<u64, Stop> {
        self.forbid(!word.is_defined(), "depends on an undefined value")?;
        Ok(word.low_u64())
    }

    /// The same, of a scalar operand.
    fn decisive_operand(&self, operand: &Operand) -> Result<u64, Stop> {
        match operand {
            Operand::Local(id) => self.decisive(&self.frame().values[id.index()].value[0]),
            Operand::Constant(constant) => self.decisive(&self.image.constant(constant)?[0]),
        }
    }

    /// Gives the running instruction its result, and goes on after it.
    fn finish(&mut self, mut result: Traced) -> Result<(), Stop> {
        let instruction = self.instruction();
        self.keep_promises_of(instruction, &mut result.value)?;
        let frame = self.frame_mut();
        if let Some(id) = instruction.result {
            frame.values[id.index()] = result;
        }
        frame.position += 1;
        match instruction.kind {
            InstructionKind::Invoke { normal, .. } => self.jump(normal),
            _ => Ok(()),
        }
    }

    /// A block's PHIs take their values all at once, since one may read another.
    fn jump(&mut self, to: BlockId) -> Result<(), Stop> {
        let (body, from) = (self.frame().body, self.frame().block);
        let mut arriving = smallvec::SmallVec::<[_; 4]>::new();
        for instruction in &body.block(to).instructions {
            let InstructionKind::Phi { incoming } = &instruction.kind else {
                break;
            };
            let edge = incoming.iter().find(|(_, block)| *block == from);
            let (operand, _) = edge.expect("the reader checks the edges of a PHI");
            arriving.push((instruction.result, self.traced(operand)?));
        }
        self.spend(arriving.len() as u64)?;
        let frame = self.frame_mut();
        (frame.block, frame.position) = (to, arriving.len());
        for (id, value) in arriving {
            frame.values[id.expect("a PHI has a result").index()] = value;
        }
        Ok(())
    }
}

impl Clone for Traced {
    /// Each use of a value copies it, and a `SmallVec` is slow to copy even one element.
    #[inline]
    fn clone(&self) -> Self {
        let value = match self.value.as_slice() {
            [scalar] => Value::from_buf([scalar.clone()]),
            _ => self.value.clone(),
        };
        let origin = self.origin;
        Self { value, origin }
    }
}

impl From<Value> for Traced {
    fn from(value: Value) -> Self {
        Self {
            value,
            origin: None,
        }
    }
}

impl From<Word> for Traced {
    fn from(word: Word) -> Self {
        Value::from_buf([word]).into()
    }
}
