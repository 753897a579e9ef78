//! A thread that has stopped.

use std::io;
use std::os::unix::fs::FileExt;

use nix::sys::ptrace;
use nix::sys::signal::Signal;
use nix::sys::wait::WaitStatus;
use nix::unistd::Pid;
use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::x86_64::{self, Registers};
use super::{FATAL, WAITING, wait};
use crate::tracer::{Binaries, Mapping, Stopped};

/// The pass manager is never further down than this, except under a deep recursion.
const MAX_FRAMES: usize = 48;
const PAGE: u64 = 4096;
/// A function that the tracer calls returns here, where it faults.
const NOWHERE: u64 = 0;

pub(super) struct Thread<'t> {
    pub(super) id: Pid,
    pub(super) memory: &'t mut Memory,
    binaries: &'t Binaries,
    registers: Registers,
    /// What became of it instead, if it did not stop again when it should have.
    pub(super) news: Option<WaitStatus>,
}

impl<'t> Thread<'t> {
    pub(super) fn stopped(
        id: Pid,
        memory: &'t mut Memory,
        binaries: &'t Binaries,
    ) -> io::Result<Self> {
        Ok(Self {
            id,
            memory,
            binaries,
            registers: Registers::of(id)?,
            news: None,
        })
    }

    /// The breakpoint that it has just run into, if any. It then stands on that.
    pub(super) fn breakpoint(&mut self) -> Option<u64> {
        let address = self.registers.trap_address();
        self.memory.breakpoints.contains_key(&address).then(|| {
            self.registers.jump(address);
            address
        })
    }

    /// Gets past the breakpoint that it stands on, if that is still there. Returns a signal that
    /// came meanwhile.
    pub(super) fn leave_breakpoint(&mut self) -> io::Result<Option<Signal>> {
        let address = self.registers.position();
        let covered = self.memory.breakpoints.get(&address).map(|it| it.covered);
        let write = |address, bytes: &[u8]| self.memory.write(address, bytes);
        let is_past = covered.map_or(Ok(true), |it| self.registers.emulate(it, write))?;
        self.registers.store(self.id)?;
        if is_past {
            return Ok(None);
        }
        self.memory.uncover(address)?;
        let mut held = None;
        loop {
            ptrace::step(self.id, None)?;
            match self.next_signal()? {
                Signal::SIGTRAP => break,
                signal => held = Some(signal),
            }
            if held.is_some_and(|it| FATAL.contains(&it)) {
                break;
            }
        }
        self.memory.write(address, &x86_64::TRAP).map(|()| held)
    }

    fn next_signal(&mut self) -> io::Result<Signal> {
        match wait(Some(self.id), WAITING)? {
            WaitStatus::Stopped(_, signal) => Ok(signal),
            other => {
                self.news = Some(other);
                Err(io::ErrorKind::Interrupted.into())
            }
        }
    }

    /// Runs until the function that was entered returns.
    fn finish_call(&mut self) -> io::Result<[u64; 2]> {
        let mut passed_on = None;
        loop {
            ptrace::cont(self.id, passed_on)?;
            let signal = self.next_signal()?;
            self.registers = Registers::of(self.id)?;
            passed_on = match signal {
                _ if self.registers.position() == NOWHERE => return Ok(self.registers.results()),
                Signal::SIGTRAP if self.breakpoint().is_some() => self.leave_breakpoint()?,
                // llc must not die of what the tracer has asked of it.
                _ if FATAL.contains(&signal) => return Err(io::ErrorKind::InvalidData.into()),
                _ => Some(signal),
            };
        }
    }
}

impl Stopped for Thread<'_> {
    fn argument(&self, position: usize) -> u64 {
        self.registers.argument(position)
    }

    fn result(&self) -> u64 {
        self.registers.results()[0]
    }

    fn way_back(&mut self) -> io::Result<(u64, u64)> {
        self.registers
            .way_back(|address, bytes| self.memory.read(address, bytes))
    }

    fn depth(&self) -> u64 {
        self.registers.stack_pointer()
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.memory.read(address, bytes)
    }

    fn call(&mut self, function: u64, arguments: &[u64]) -> io::Result<[u64; 2]> {
        if self.news.is_some() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let saved = self.registers;
        let write = |address, bytes: &[u8]| self.memory.write(address, bytes);
        saved
            .calling(function, arguments, NOWHERE, write)?
            .store(self.id)?;
        let results = self.finish_call();
        // They are stored when it leaves its breakpoint.
        self.registers = saved;
        results
    }

    fn backtrace(&mut self) -> Vec<u64> {
        let mut pages = FxHashMap::default();
        let mut walk = self.registers.walk();
        let mut addresses = Vec::new();
        // A file is read only once some frame turns out to be in it.
        while addresses.len() < MAX_FRAMES && self.mapping(walk.address()).is_some() {
            addresses.push(walk.address());
            let memory = &mut *self.memory;
            let mut read = |address: u64| {
                let page = pages.entry(address / PAGE).or_insert_with(|| {
                    let mut page = vec![0; PAGE as usize];
                    memory
                        .file
                        .read_exact_at(&mut page, address / PAGE * PAGE)
                        .map(|()| page)
                        .ok()
                });
                let bytes = page.as_ref()?[(address % PAGE) as usize..].first_chunk()?;
                Some(u64::from_ne_bytes(*bytes))
            };
            if !memory.unwinder.step(&mut walk, &mut read) {
                break;
            }
        }
        addresses
    }

    fn mapping(&mut self, address: u64) -> Option<Mapping> {
        self.memory.mapping(address, self.binaries)
    }

    fn insert(&mut self, address: u64) -> io::Result<()> {
        self.memory.insert(address)
    }

    fn remove(&mut self, address: u64) -> io::Result<()> {
        self.memory.remove(address)
    }
}
