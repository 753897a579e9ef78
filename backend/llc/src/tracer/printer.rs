//! Has a stopped llc print its nodes, and sends events to the reader of its output.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::mpsc::Sender;

use rustc_hash::FxHashMap;

use super::hooks::Tool;
use super::{Event, Notice, Stopped};

/// No real function has a longer name.
const MAX_NAME: u64 = 1 << 20;

/// A dump after each rewrite takes time with the square of a function's size, so that ends when so
/// many bytes have been printed.
const MAX_PRINTED: u64 = 24 << 20;

pub(super) struct Printer<'p> {
    output: File,
    notices: &'p Sender<Notice>,
    pub(super) tools: FxHashMap<Tool, u64>,
    /// How many bytes llc has printed for us.
    printed: u64,
}

impl<'p> Printer<'p> {
    pub(super) fn new(output: File, notices: &'p Sender<Notice>) -> Self {
        Self {
            output,
            notices,
            tools: FxHashMap::default(),
            printed: 0,
        }
    }

    pub(super) fn send(&self, event: Event) {
        self.notify(Some(event));
    }

    /// Returns the offset.
    fn notify(&self, event: Option<Event>) -> u64 {
        let offset = self.output.metadata().map_or(0, |it| it.len());
        // Nobody listens once the run has been stopped.
        let _ = self.notices.send(Notice { offset, event });
        offset
    }

    fn call(
        &self,
        thread: &mut dyn Stopped,
        tool: Tool,
        arguments: &[u64],
    ) -> io::Result<[u64; 2]> {
        thread.call(
            *self.tools.get(&tool).ok_or(io::ErrorKind::NotFound)?,
            arguments,
        )
    }

    /// What a tool prints. If it fails, as it may on a damaged DAG, that is as far as it got.
    pub(super) fn print(
        &mut self,
        thread: &mut dyn Stopped,
        tool: Tool,
        arguments: &[u64],
    ) -> String {
        self.capture(|printer| printer.call(thread, tool, arguments).map(drop))
    }

    /// LLVM writes each word of a dump by itself, which takes ten times as long as with a buffer.
    pub(super) fn print_much(
        &mut self,
        thread: &mut dyn Stopped,
        tool: Tool,
        arguments: &[u64],
    ) -> String {
        let needed = [
            Tool::ErrorStream,
            Tool::Buffer,
            Tool::Flush,
            Tool::SetBuffer,
        ];
        if !needed.iter().all(|it| self.tools.contains_key(it)) {
            return self.print(thread, tool, arguments);
        }
        self.capture(|printer| {
            let [stream, _] = printer.call(thread, Tool::ErrorStream, &[])?;
            printer.call(thread, Tool::Buffer, &[stream])?;
            let dumped = printer.call(thread, tool, arguments);
            printer.call(thread, Tool::Flush, &[stream])?;
            printer.call(thread, Tool::SetBuffer, &[stream, 0, 0, 0])?;
            dumped.map(drop)
        })
    }

    pub(super) fn dag(&mut self, thread: &mut dyn Stopped, dag: u64) -> String {
        self.print_much(thread, Tool::DumpDag, &[dag, 0])
    }

    /// Whether single rewrites are no longer worth a dump each.
    pub(super) fn is_exhausted(&self) -> bool {
        self.printed >= MAX_PRINTED
    }

    fn capture(&mut self, print: impl FnOnce(&Self) -> io::Result<()>) -> String {
        let start = self.notify(None);
        let _ = print(self);
        let mut bytes = vec![0; self.notify(Some(Event::Printed)).saturating_sub(start) as usize];
        self.printed += bytes.len() as u64;
        let read = self.output.read_exact_at(&mut bytes, start);
        read.map_or_else(
            |_| String::new(),
            |()| String::from_utf8_lossy(&bytes).into_owned(),
        )
    }

    /// The name of a `Value`.
    pub(super) fn name(&self, thread: &mut dyn Stopped, value: u64) -> io::Result<Vec<u8>> {
        let [start, length] = self.call(thread, Tool::Name, &[value])?;
        let mut name = vec![0; length.min(MAX_NAME) as usize];
        thread.read(start, &mut name).map(|()| name)
    }
}
