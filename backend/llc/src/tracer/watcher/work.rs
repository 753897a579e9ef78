//! The single pieces of llc's work: making, replacing and changing nodes.

use std::io;

use dagdbg_trace::Maker;

use super::Watcher;
use super::code::Sequel;
use crate::dag::DagStage;
use crate::tracer::hooks::{Operands, Tool, Work};
use crate::tracer::{Event, Stopped};

#[derive(Default)]
pub(super) struct Underway {
    /// The calls whose ends are awaited, the innermost last.
    calls: Vec<Call>,
    /// The node that was being made at the last stop.
    new_node: Option<u64>,
    /// What a function of the combiner returned last, and the innermost one that did.
    returned: Option<(u64, Maker)>,
}

struct Call {
    /// Where it returns to, and the depth of the stack there.
    way_back: (u64, u64),
    kind: Kind,
}

enum Kind {
    Replace,
    /// With the node, and its line before.
    Change(u64, String, Maker),
    Visit(Maker),
    Code(Sequel),
}

impl Underway {
    /// One way to replace or change a node may call another.
    fn is_rewriting(&self) -> bool {
        let mut calls = self.calls.iter();
        calls.any(|it| matches!(it.kind, Kind::Replace | Kind::Change(..)))
    }
}

impl Watcher<'_> {
    fn node(&mut self, thread: &mut dyn Stopped, node: u64) -> String {
        self.printer
            .print(thread, Tool::DumpNode, &[node, self.dag])
    }

    /// A node gets its id and its flags after its operands, but has them by the next stop.
    pub(super) fn show_new_node(&mut self, thread: &mut dyn Stopped, freed: Option<u64>) {
        let Some(address) = self.work.new_node.take().filter(|it| Some(*it) != freed) else {
            return;
        };
        let mut calls = self.work.calls.iter();
        let is_morphed =
            calls.any(|it| matches!(it.kind, Kind::Change(node, ..) if node == address));
        let node = self.node(thread, address);
        self.printer.send(Event::Made { node, is_morphed });
    }

    /// llc stands at the start of the function at `address`.
    pub(super) fn begin(
        &mut self,
        thread: &mut dyn Stopped,
        work: Work,
        address: u64,
    ) -> io::Result<()> {
        let (this, first) = (thread.argument(0), thread.argument(1));
        let kind = match work {
            Work::MakeNode => {
                (self.dag, self.work.new_node) = (this, Some(first));
                let maker = self.maker(thread, Some(address));
                self.printer.send(Event::Making(maker));
                return Ok(());
            }
            // The builder's changes to its own new nodes are no steps.
            Work::Replace(_) | Work::Change if self.work.is_rewriting() || self.stage.is_none() => {
                return Ok(());
            }

            Work::Replace(operands) => match self.replace(thread, operands, address)? {
                true => Kind::Replace,
                false => return Ok(()),
            },
            Work::Change => Kind::Change(
                first,
                self.node(thread, first),
                self.maker(thread, Some(address)),
            ),
            Work::Visit => Kind::Visit(self.maker(thread, Some(address))),
            Work::Code(work) => match self.begin_on_code(thread, work, address)? {
                Some(sequel) => Kind::Code(sequel),
                None => return Ok(()),
            },
        };
        let way_back = thread.way_back()?;
        self.work.calls.push(Call { way_back, kind });
        thread.insert(way_back.0)
    }

    /// Returns whether anything is replaced.
    fn replace(
        &mut self,
        thread: &mut dyn Stopped,
        operands: Operands,
        address: u64,
    ) -> io::Result<bool> {
        let [a, b, c, d] = [1, 2, 3, 4].map(|it| thread.argument(it));
        // An `SDValue` begins with the address of its node.
        let mut first_node = |list: u64| {
            let mut bytes = [0; 8];
            thread
                .read(list, &mut bytes)
                .map(|()| u64::from_ne_bytes(bytes))
        };
        let (from, to, results) = match operands {
            Operands::Nodes => (a, b, None),
            Operands::Values => (a, c, Some([b as u32, d as u32])),
            Operands::NodeAndList => (a, first_node(b)?, None),
            Operands::Lists if c as u32 == 0 => return Ok(false),
            Operands::Lists => (first_node(a)?, first_node(b)?, None),
        };
        if from == to && results.is_some_and(|[old, new]| old == new) || to == 0 {
            return Ok(false);
        }
        // A fold that makes no node has returned by now, so its frame is not on the stack.
        let maker = match self.work.returned.take().filter(|(node, _)| *node == to) {
            Some((_, maker)) => maker,
            None => self.maker(thread, Some(address)),
        };
        let [from, to] = [from, to].map(|node| self.node(thread, node));
        self.printer.send(Event::Replacing {
            from,
            to,
            results,
            maker,
        });
        Ok(true)
    }

    /// A call has returned to `address`, and so has any whose last act it was.
    pub(super) fn come_back(&mut self, thread: &mut dyn Stopped, address: u64) -> io::Result<()> {
        let here = (address, thread.depth());
        while let Some(call) = self.work.calls.pop_if(|it| it.way_back == here) {
            thread.remove(address)?;
            match call.kind {
                Kind::Replace => self.settle(thread),
                Kind::Change(node, before, maker) => self.end_change(thread, node, before, maker),
                Kind::Visit(maker) => {
                    let (result, known) = (thread.result(), self.work.returned.take());
                    self.work.returned = known
                        .filter(|(node, _)| *node == result)
                        .or(Some((result, maker)));
                }
                Kind::Code(sequel) => self.end_on_code(thread, sequel)?,
            }
        }
        Ok(())
    }

    fn end_change(&mut self, thread: &mut dyn Stopped, node: u64, before: String, maker: Maker) {
        let after = self.node(thread, node);
        if after != before {
            self.printer.send(Event::Changed {
                before,
                after,
                maker,
            });
            self.settle(thread);
        }
    }

    fn settle(&mut self, thread: &mut dyn Stopped) {
        // The type legalizer takes the root away, without which `dump` leaves nodes out. Selection's
        // steps are told in full by the nodes that they change.
        let has_root = !matches!(
            self.stage,
            Some(
                DagStage::LegalizeTypes
                    | DagStage::LegalizeVectorTypes
                    | DagStage::Select
                    | DagStage::Schedule
            )
        );
        let is_wanted = has_root && !self.printer.is_exhausted();
        let dag = is_wanted.then(|| self.printer.dag(thread, self.dag));
        self.printer.send(Event::Settled(dag));
    }
}
