//! One call of a function's code, from its arguments to its result.

mod callee;

use std::rc::Rc;

use dagdbg_ir::FunctionId;
use dagdbg_trace::{Home, MachineFunction, Name, Passing, RegisterId, Returning};
use rustc_hash::FxHashMap;

use super::Simulator;
use super::code::{Code, Position, Target};
use super::interface::Interface;
use super::lower::{Frame, lower};
use super::machine::{Event, Machine};
use super::passing::{Places, Taken};
use crate::interpreter::Outside;
use crate::narrow::mask;
use crate::program::{Ram, Stop};
use crate::word::Word;
use callee::Callee;

/// How much of its caller's frame a function is watched for writing to.
const GUARD_BYTES: u64 = 32;

/// Code that is ready to be called.
pub(super) struct Loaded {
    pub(super) code: Code,
    pub(super) interface: Interface,
    start: Position,
    frame: Frame,
    /// The address of the first argument on the stack.
    base: u64,
    /// By the row that calls and the address that it calls.
    callees: FxHashMap<(usize, u64), Rc<Callee>>,
}

/// Why a call did not return as it should.
pub(super) enum Failure {
    /// What the function does, and where to look for the cause.
    Crashed(String, Clue),
    /// It has used up its instructions.
    Endless,
    /// It called something that does not return.
    Exited,
    /// What it has whose meaning is not known.
    Unknown(Name),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clue {
    /// At the last instruction that ran.
    Here,
    /// At whatever last changed a register that the caller needs back.
    Saved(RegisterId),
    StackPointer,
    /// At whatever last wrote to an address.
    Memory(u64),
    /// At the convention that places the arguments.
    Arguments,
}

/// What a session needs besides the first function.
pub(super) trait World: Outside {
    /// A function's final code, if that is to be run rather than its IR.
    fn code_of(&mut self, _function: FunctionId) -> Option<Result<MachineFunction, Stop>> {
        None
    }

    /// Whether the code is held to all that a convention asks, beyond what a machine notices.
    fn is_strict(&self) -> bool;

    /// Whether it matters that an argument of a call to an address lacks the extension which is
    /// promised of it. An undefined one need not have it.
    fn minds_extension(&self, _callee: u64, _argument: usize) -> bool {
        false
    }
}

pub(super) struct Session<'s, 'i, W> {
    pub(super) simulator: &'s Simulator<'i>,
    pub(super) loaded: &'s mut Loaded,
    pub(super) machine: Machine<'i>,
    pub(super) world: W,
    /// How many instructions may run, and how many more of the IR.
    limit: u64,
    fuel: u64,
    result_address: Option<u64>,
    /// What the registers held at the call.
    first_cells: Vec<u64>,
    /// How much of the code's data is in memory.
    placed: usize,
}

impl Loaded {
    pub(super) fn new(
        simulator: &Simulator<'_>,
        id: FunctionId,
        function: &MachineFunction,
        has_frame: bool,
    ) -> Result<Self, Stop> {
        let (image, align) = (&simulator.reference.image, simulator.processor.stack_align);
        let interface = Interface::of_function(simulator, image.types.module.function(id))?;
        let above = interface.spare_bytes(&image.types, align)
            + GUARD_BYTES
            + interface.signature.stack_bytes;
        let base = image
            .stack
            .end
            .checked_sub(above)
            .filter(|it| *it > image.stack.start + GUARD_BYTES);
        let base = base
            .ok_or_else(|| Stop::unknown("more arguments than the stack has room for"))?
            / align
            * align;
        let frame = match has_frame {
            true => Frame::Made,
            false => Frame::Missing(base - simulator.pushed_bytes()),
        };
        let mut code = Code::new(image, simulator.processor);
        let start = lower(simulator, &mut code, (id, function), frame)?;
        Ok(Self {
            code,
            interface,
            start,
            frame,
            base,
            callees: FxHashMap::default(),
        })
    }

    /// The stack pointer at the call.
    pub(super) fn entry(&self, simulator: &Simulator<'_>) -> u64 {
        self.base - simulator.pushed_bytes()
    }

    fn guard(&self) -> std::ops::Range<u64> {
        let start = self.base + self.interface.signature.stack_bytes;
        start..start + GUARD_BYTES
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Unknown(what) => Self::Unknown(what),
            Stop::Endless => Self::Endless,
            Stop::Undefined(what) => Self::Crashed(format!("makes a call that {what}"), Clue::Here),
            Stop::Exited => Self::Exited,
        }
    }
}

impl<'s, 'i, W: World> Session<'s, 'i, W> {
    /// `limits` are how many instructions may run, and how many of its callees' IR.
    pub(super) fn new(
        simulator: &'s Simulator<'i>,
        loaded: &'s mut Loaded,
        world: W,
        ram: Ram<'i>,
        seed: u64,
        [limit, fuel]: [u64; 2],
    ) -> Self {
        let image = &simulator.reference.image;
        let mut machine = Machine::new(ram, seed);
        if world.is_strict() {
            machine.strict_size = image
                .types
                .align(&dagdbg_ir::Type::Int(simulator.stack_pointer().width));
        }
        let mut session = Self {
            simulator,
            loaded,
            machine,
            world,
            limit,
            fuel,
            result_address: None,
            first_cells: Vec::new(),
            placed: 0,
        };
        session.take_in_new_code();
        session
    }

    fn take_in_new_code(&mut self) {
        let (code, machine) = (&self.loaded.code, &mut self.machine);
        machine
            .cells
            .extend_from_slice(&code.cells[machine.cells.len()..]);
        for (address, word) in &code.data[self.placed..] {
            machine.ram.store(*address, word);
        }
        self.placed = code.data.len();
    }

    /// Does a caller's work. Every register that holds no argument holds noise.
    pub(super) fn enter(&mut self, arguments: &[Vec<Word>]) -> Result<(), Failure> {
        let (simulator, loaded) = (self.simulator, &*self.loaded);
        for (id, register) in simulator.processor.registers.iter().enumerate() {
            if !register.is_constant && register.whole.0 == id && register.width <= 64 {
                self.machine.spoil(simulator.bits(RegisterId(id)));
            }
        }
        require_free_homes(simulator, &loaded.interface)?;
        let entry = loaded.entry(simulator);
        self.machine.write(simulator.stack_pointer(), entry);
        match simulator.link_register() {
            Some(link) => self.machine.write(link, loaded.code.exit),
            None => self.machine.ram.store(
                entry,
                &Word::new(simulator.stack_pointer().width, loaded.code.exit),
            ),
        }
        let mut places = Places {
            simulator,
            machine: &mut self.machine,
            base: loaded.base,
        };
        self.result_address =
            places.put_arguments(&loaded.interface, arguments, loaded.guard().end);
        self.first_cells = self.machine.cells[..simulator.processor.registers.len()].to_vec();
        self.machine.next = loaded.start;
        Ok(())
    }

    /// Runs so many more instructions, each call counting as one. Returns the result, if the
    /// function has returned by then.
    pub(super) fn advance(&mut self, count: u64) -> Result<Option<Taken>, Failure> {
        let pause = self.machine.executed.saturating_add(count);
        while self.machine.executed < pause {
            match self.machine.run(&self.loaded.code, pause.min(self.limit)) {
                Event::Paused if self.machine.executed >= self.limit => {
                    return Err(Stop::Endless.into());
                }
                Event::Paused => {}
                Event::Crashed(what) => return Err(Failure::Crashed(what, Clue::Here)),
                Event::Unknown(what) => return Err(Failure::Unknown(what)),
                Event::Left(address) => {
                    if self.follow(address)? {
                        return self.leave().map(Some);
                    }
                }
            }
        }
        Ok(None)
    }

    pub(super) fn finish(&mut self) -> Result<Taken, Failure> {
        let result = self.advance(u64::MAX)?;
        result.ok_or_else(|| Stop::Endless.into())
    }

    /// Goes on at an address outside the function's blocks. Returns whether that is the exit.
    fn follow(&mut self, mut address: u64) -> Result<bool, Failure> {
        let mut has_called = false;
        loop {
            self.machine.next = match self.loaded.code.targets.get(&address) {
                Some(Target::Exit) => return Ok(true),
                Some(&Target::Entry(position)) => self.require_stack().map(|()| position)?,
                Some(&Target::AfterCall(position)) => self
                    .require_return_to(position, has_called)
                    .map(|()| position)?,
                _ if has_called => return Err(self.lost(address)),
                _ => {
                    if !self.load(address)? {
                        address = self.call(address)?;
                        has_called = true;
                    }
                    continue;
                }
            };
            return Ok(false);
        }
    }

    /// Where callees are not simulated, the only return to the function's own code is from the call
    /// that it has just made.
    fn require_return_to(&self, position: Position, has_called: bool) -> Result<(), Failure> {
        let link = self.simulator.processor.link_register;
        let (what, clue) = match has_called {
            _ if !self.world.is_strict() => return Ok(()),
            true if position == self.machine.last + 1 => return Ok(()),
            true => (
                "makes a call that returns to the instruction after an earlier call",
                Clue::Here,
            ),
            false => (
                "returns to the instruction after its own call, not to its caller",
                link.map_or(Clue::StackPointer, Clue::Saved),
            ),
        };
        Err(Failure::Crashed(what.to_owned(), clue))
    }

    fn lost(&self, address: u64) -> Failure {
        Failure::Crashed(
            format!("jumps to {address:#x}, where there is no code"),
            Clue::Here,
        )
    }

    /// Adds the code of the function at an address, if the world has it.
    fn load(&mut self, address: u64) -> Result<bool, Failure> {
        let Some(id) = self.defined_at(address) else {
            return Ok(false);
        };
        let Some(function) = self.world.code_of(id).transpose()? else {
            return Ok(false);
        };
        let code = &mut self.loaded.code;
        let start = lower(self.simulator, code, (id, &function), Frame::Made)?;
        code.targets.insert(address, Target::Entry(start));
        self.take_in_new_code();
        Ok(true)
    }

    fn require_stack(&self) -> Result<(), Failure> {
        let stack = &self.simulator.reference.image.stack;
        match self.machine.read(self.simulator.stack_pointer()) {
            pointer if stack.contains(&pointer) => Ok(()),
            _ if !self.world.is_strict() => Err(Failure::Crashed(
                "overflows the stack".to_owned(),
                Clue::StackPointer,
            )),
            pointer => {
                let what = format!(
                    "makes a call with the stack pointer at {pointer:#x}, outside the stack"
                );
                Err(Failure::Crashed(what, Clue::StackPointer))
            }
        }
    }

    fn leave(&mut self) -> Result<Taken, Failure> {
        if self.world.is_strict() {
            self.require_caller_unharmed()?;
        }
        let mut places = Places {
            simulator: self.simulator,
            machine: &mut self.machine,
            base: self.loaded.base,
        };
        Ok(places.take_result(&self.loaded.interface, self.result_address)?)
    }

    fn require_caller_unharmed(&mut self) -> Result<(), Failure> {
        let simulator = self.simulator;
        let moved = self
            .machine
            .read(simulator.stack_pointer())
            .wrapping_sub(self.loaded.base)
            .cast_signed();
        if moved != 0 {
            let (bytes, way) = (moved.unsigned_abs(), if moved < 0 { "low" } else { "high" });
            let what = format!("returns with the stack pointer {bytes} bytes too {way}");
            return Err(Failure::Crashed(what, Clue::StackPointer));
        }
        let mut guard = self.loaded.guard();
        if let Some(address) = guard.find(|it| !self.machine.ram.is_untouched(*it..it + 1)) {
            return Err(Failure::Crashed(
                "writes to its caller's frame".to_owned(),
                Clue::Memory(address),
            ));
        }
        let is_changed = |register: &&RegisterId| {
            let cell = simulator.bits(**register).cell;
            // A caller expects the link register and the results to be overwritten.
            let is_given_up = simulator.processor.link_register == Some(**register)
                || result_registers(&self.loaded.interface)
                    .any(|it| simulator.bits(it).cell == cell);
            let changed = self.machine.cells[cell.0 as usize] ^ self.first_cells[cell.0 as usize];
            !is_given_up && changed & mask(simulator.bits(**register).width) != 0
        };
        let saved = simulator.processor.saved_registers.iter();
        match saved
            .filter(|_| self.loaded.frame == Frame::Made)
            .find(is_changed)
        {
            Some(register) => {
                let what = format!(
                    "returns with {} changed, which it must keep",
                    simulator.register_name(*register)
                );
                Err(Failure::Crashed(what, Clue::Saved(*register)))
            }
            None => Ok(()),
        }
    }
}

pub(super) fn result_registers(interface: &Interface) -> impl Iterator<Item = RegisterId> {
    let parts = match &interface.signature.results {
        Returning::Parts(parts) => parts.as_slice(),
        Returning::Memory(_) => &[],
    };
    parts
        .iter()
        .flat_map(|(slots, _)| slots)
        .filter_map(|slot| match slot.home {
            Home::Register(register) => Some(register),
            Home::Stack(_) => None,
        })
}

pub(super) fn argument_homes(interface: &Interface) -> impl Iterator<Item = dagdbg_trace::Slot> {
    let slots = interface
        .signature
        .arguments
        .iter()
        .flat_map(|passing| match passing {
            Passing::Parts(slots, _) => slots.as_slice(),
            Passing::Indirect(slot, _) => std::slice::from_ref(slot),
            Passing::Copied(..) => &[],
        });
    slots.copied()
}

/// Fails if an argument is put in a register that a call needs for itself.
fn require_free_homes(simulator: &Simulator<'_>, interface: &Interface) -> Result<(), Failure> {
    let processor = simulator.processor;
    for slot in argument_homes(interface) {
        let Home::Register(register) = slot.home else {
            continue;
        };
        let role = match processor.registers[register.0].whole {
            whole if whole == processor.stack_pointer => "is the stack pointer",
            whole if Some(whole) == processor.link_register => "holds the return address",
            whole if processor.registers[whole.0].is_constant => "is constant",
            _ => continue,
        };
        let what = format!(
            "has an argument in {}, which {role}",
            simulator.register_name(register)
        );
        return Err(Failure::Crashed(what, Clue::Arguments));
    }
    Ok(())
}
