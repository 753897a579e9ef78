//! All that the tracer knows of the processor: its registers, its calling convention and its stack.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use framehop::x86_64::{CacheX86_64, UnwindRegsX86_64, UnwinderX86_64};
use framehop::{ExplicitModuleSectionInfo, FrameAddress, Module, Unwinder as _};
use nix::libc::user_regs_struct;
use nix::sys::ptrace;
use nix::unistd::Pid;

use crate::tracer::binary::Binary;

/// `int3`
pub(super) const TRAP: [u8; 1] = [0xcc];
/// A function may use so much below its stack pointer.
const RED_ZONE: u64 = 128;

/// Enough of an instruction to tell those that are emulated.
pub(super) type Start = [u8; 4];

#[derive(Clone, Copy)]
pub(super) struct Registers(user_regs_struct);

impl Registers {
    pub(super) fn of(thread: Pid) -> io::Result<Self> {
        Ok(Self(ptrace::getregs(thread)?))
    }

    pub(super) fn store(self, thread: Pid) -> io::Result<()> {
        Ok(ptrace::setregs(thread, self.0)?)
    }

    pub(super) fn position(&self) -> u64 {
        self.0.rip
    }

    /// Where the trap is, if one has just run.
    pub(super) fn trap_address(&self) -> u64 {
        self.0.rip.wrapping_sub(TRAP.len() as u64)
    }

    pub(super) fn jump(&mut self, address: u64) {
        self.0.rip = address;
    }

    pub(super) fn stack_pointer(&self) -> u64 {
        self.0.rsp
    }

    fn arguments(&mut self) -> [&mut u64; 6] {
        let user_regs_struct {
            rdi,
            rsi,
            rdx,
            rcx,
            r8,
            r9,
            ..
        } = &mut self.0;
        [rdi, rsi, rdx, rcx, r8, r9]
    }

    pub(super) fn argument(mut self, position: usize) -> u64 {
        *self.arguments()[position]
    }

    pub(super) fn results(&self) -> [u64; 2] {
        [self.0.rax, self.0.rdx]
    }

    /// At the start of a function: its return address, and the stack pointer once it is there.
    pub(super) fn way_back(
        &self,
        read: impl FnOnce(u64, &mut [u8]) -> io::Result<()>,
    ) -> io::Result<(u64, u64)> {
        let mut address = [0; 8];
        read(self.0.rsp, &mut address)?;
        Ok((u64::from_ne_bytes(address), self.0.rsp + 8))
    }

    fn push(
        &mut self,
        word: u64,
        write: impl FnOnce(u64, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.0.rsp = self.0.rsp.wrapping_sub(8);
        write(self.0.rsp, &word.to_ne_bytes())
    }

    /// The registers at the start of a call. No vector register is saved, since the tracer stops
    /// only at calls and returns that pass nothing in one.
    pub(super) fn calling(
        mut self,
        function: u64,
        arguments: &[u64],
        return_address: u64,
        write: impl FnOnce(u64, &[u8]) -> io::Result<()>,
    ) -> io::Result<Self> {
        for (register, argument) in self.arguments().into_iter().zip(arguments) {
            *register = *argument;
        }
        (self.0.rip, self.0.rsp) = (function, self.0.rsp.wrapping_sub(RED_ZONE) & !15);
        self.push(return_address, write).map(|()| self)
    }

    /// Does what an instruction does, if it is one of those that most functions begin with. That
    /// saves stepping over it, which costs as much as the stop itself.
    pub(super) fn emulate(
        &mut self,
        start: Start,
        write: impl FnOnce(u64, &[u8]) -> io::Result<()>,
    ) -> io::Result<bool> {
        let (length, pushed) = match start {
            [0xf3, 0x0f, 0x1e, 0xfa] => (4, None), // endbr64
            [0x53, ..] => (1, Some(self.0.rbx)),
            [0x55, ..] => (1, Some(self.0.rbp)),
            [0x41, 0x56, ..] => (2, Some(self.0.r14)),
            [0x41, 0x57, ..] => (2, Some(self.0.r15)),
            _ => return Ok(false),
        };
        // The stack may have to grow, which only the thread's own access makes it do.
        let mut after = *self;
        if pushed.is_some_and(|word| after.push(word, write).is_err()) {
            return Ok(false);
        }
        after.0.rip += length;
        *self = after;
        Ok(true)
    }

    pub(super) fn walk(&self) -> Walk {
        Walk {
            frame: FrameAddress::from_instruction_pointer(self.0.rip),
            registers: UnwindRegsX86_64::new(self.0.rip, self.0.rsp, self.0.rbp),
        }
    }
}

/// A frame on the way down a stack.
pub(super) struct Walk {
    frame: FrameAddress,
    registers: UnwindRegsX86_64,
}

impl Walk {
    /// In a caller, it is within the instruction that calls.
    pub(super) fn address(&self) -> u64 {
        self.frame.address_for_lookup()
    }
}

#[derive(Default)]
pub(super) struct Unwinder {
    tables: UnwinderX86_64<Arc<[u8]>>,
    cache: CacheX86_64,
}

impl Unwinder {
    pub(super) fn add(&mut self, binary: &Binary, addresses: Range<u64>) {
        let [frames, index] = binary.unwinding.clone().map(Option::unzip);
        let sections = ExplicitModuleSectionInfo {
            base_svma: binary.base,
            eh_frame_svma: frames.0,
            eh_frame: frames.1,
            eh_frame_hdr_svma: index.0,
            eh_frame_hdr: index.1,
            ..ExplicitModuleSectionInfo::default()
        };
        self.tables.remove_module(addresses.start);
        self.tables.add_module(Module::new(
            String::new(),
            addresses.clone(),
            addresses.start,
            sections,
        ));
    }

    /// Goes to the caller. Returns whether there is one.
    pub(super) fn step(
        &mut self,
        walk: &mut Walk,
        read: &mut impl FnMut(u64) -> Option<u64>,
    ) -> bool {
        let read = &mut |address| read(address).ok_or(());
        let caller =
            self.tables
                .unwind_frame(walk.frame, &mut walk.registers, &mut self.cache, read);
        let caller = caller
            .ok()
            .flatten()
            .and_then(FrameAddress::from_return_address);
        caller.map(|it| walk.frame = it).is_some()
    }
}
