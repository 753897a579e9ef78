//! As much of C's library as a small program needs: output, a heap, and ways to stop.

mod format;

use std::collections::BTreeMap;
use std::io::Write;

use dagdbg_ir::FunctionId;
use dagdbg_trace::MachineFunction;

use super::program::Outcome;
use super::session::World;
use crate::interpreter::{Outside, Request, Traced};
use crate::program::{Image, Ram, Stop};
use crate::trial::Callee;
use crate::word::Word;

const HEAP_ALIGN: u64 = 16;

pub(super) struct Libc<'l> {
    image: &'l Image,
    compile: &'l mut dyn FnMut(FunctionId) -> Option<MachineFunction>,
    output: &'l mut dyn Write,
    /// The size of each block of the heap, by its address.
    blocks: BTreeMap<u64, u64>,
    /// Why the program was stopped, if it was stopped here.
    pub(super) ending: Option<Outcome>,
}

impl<'l> Libc<'l> {
    pub(super) fn new<'c: 'l, 'o: 'l>(
        image: &'l Image,
        compile: &'l mut (dyn FnMut(FunctionId) -> Option<MachineFunction> + 'c),
        output: &'l mut (dyn Write + 'o),
    ) -> Self {
        Self {
            image,
            compile,
            output,
            blocks: BTreeMap::new(),
            ending: None,
        }
    }

    pub(super) fn compiled(&mut self, function: FunctionId) -> Result<MachineFunction, Stop> {
        (self.compile)(function).ok_or_else(|| self.stop(Outcome::NotCompiled(function)))
    }

    fn stop(&mut self, outcome: Outcome) -> Stop {
        self.ending = Some(outcome);
        Stop::Exited
    }

    fn print(&mut self, bytes: &[u8]) -> Result<u64, Stop> {
        let written = self.output.write_all(bytes);
        written.map_err(|_| Stop::Undefined("cannot write its output"))?;
        Ok(bytes.len() as u64)
    }

    /// Takes the room after the last block, or else the first gap that is large enough.
    fn allocate(&mut self, size: u64) -> u64 {
        let arena = &self.image.arena;
        let end_of = |(start, size): (&u64, &u64)| (start + size + 1).next_multiple_of(HEAP_ALIGN);
        let last = self.blocks.last_key_value().map_or(arena.start, end_of);
        let starts = [arena.start]
            .into_iter()
            .chain(self.blocks.iter().map(end_of));
        let gaps = starts.zip(self.blocks.keys().copied());
        let mut rooms = [(last, arena.end)].into_iter().chain(gaps);
        let Some((start, _)) = rooms.find(|(start, end)| end.saturating_sub(*start) > size) else {
            return 0;
        };
        self.blocks.insert(start, size);
        start
    }

    fn free(&mut self, address: u64) -> Result<u64, Stop> {
        let size = self.blocks.remove(&address).or((address == 0).then_some(0));
        size.ok_or(Stop::Undefined("frees what was not allocated"))
    }

    fn reallocate(&mut self, ram: &mut Ram<'_>, old: u64, size: u64) -> Result<u64, Stop> {
        let new = self.allocate(size);
        if new != 0 {
            let bytes = ram.bytes(old..old + self.free(old)?.min(size));
            ram.set_bytes(new, &bytes.values);
        }
        Ok(new)
    }
}

/// The bytes up to the first zero, but no more than `limit`.
fn text(ram: &mut Ram<'_>, start: u64, limit: usize) -> Result<Vec<u8>, Stop> {
    let bytes = (start..)
        .take(limit)
        .map(|address| ram.read(address, 1).map(|it| it as u8));
    let text: Option<_> = bytes.take_while(|it| *it != Some(0)).collect();
    text.ok_or(Stop::Undefined("reads a string where there is no memory"))
}

impl World for Libc<'_> {
    fn code_of(&mut self, function: FunctionId) -> Option<Result<MachineFunction, Stop>> {
        Some(self.compiled(function))
    }

    fn is_strict(&self) -> bool {
        false
    }
}

impl Outside for Libc<'_> {
    fn call(&mut self, ram: &mut Ram<'_>, request: Request<'_>) -> Result<Traced, Stop> {
        let Callee::Declared(id) = request.callee else {
            return Err(Stop::Undefined("goes to what is not a function"));
        };
        let name = &self.image.types.module.global(id).name;
        let words = Vec::from_iter(request.arguments.iter().flat_map(|(_, it)| it));
        let numbers = Vec::from_iter(words.iter().map(|it| it.low_u64()));
        let result = match (name.text().unwrap_or_default(), &numbers[..]) {
            ("putchar", &[byte]) => self.print(&[byte as u8]).map(|_| byte & 0xff)?,
            ("puts", &[string]) => {
                self.print(&text(ram, string, usize::MAX)?)? + self.print(b"\n")?
            }
            ("printf" | "iprintf", &[template, ..]) => {
                let template = text(ram, template, usize::MAX)?;
                // It returns an `int`, which tells how wide one is.
                let int_bits = self.image.types.width(request.result).unwrap_or(64);
                self.print(&format::format(ram, &template, &words[1..], int_bits)?)?
            }
            ("fflush", [_]) => 0,
            ("malloc", &[size]) => self.allocate(size),
            ("calloc", &[count, size]) => {
                let start = self.allocate(count.saturating_mul(size));
                ram.set_bytes(
                    start,
                    &vec![
                        0;
                        if start == 0 {
                            0
                        } else {
                            (count * size) as usize
                        }
                    ],
                );
                start
            }
            ("realloc", &[old, size]) => self.reallocate(ram, old, size)?,
            ("free", &[address]) => self.free(address)?,
            ("exit" | "_exit" | "_Exit", [_]) => {
                return Err(self.stop(Outcome::Exited(words[0].clone())));
            }
            ("abort" | "__assert_fail" | "__assert_func", _) => {
                return Err(Stop::Undefined("aborts"));
            }
            _ => {
                return Err(Stop::unknown(format_args!(
                    "a call to {name}, which the simulator lacks"
                )));
            }
        };
        Ok(self
            .image
            .types
            .filled(request.result, |width| Word::new(width, result))?
            .into())
    }
}
