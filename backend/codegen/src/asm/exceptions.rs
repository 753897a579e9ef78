//! A function's exception table, in the format of GCC's `.gcc_except_table`.
//!
//! ```text
//! header       how the rest is encoded, and how long it is
//! call sites   a range of code, its landing pad, and that pad's first action
//! actions      a selector to try, and whether another follows
//! types        the one of selector 1 last
//! filters
//! ```
//!
//! The lengths are worked out here, since GNU's assembler for RISC-V cannot subtract labels in a
//! LEB128 number.

use std::iter::successors;

use dagdbg_ir::Constant;
use dagdbg_trace::{BlockNumber, InstructionId};
use rustc_hash::FxHashMap;

use super::Printer;
use super::sum::Sum;
use crate::fault::{Fault, Result};
use crate::machine::{CLEANUP, MachineFunction, Selector, leb128_size};

/// DWARF's names for the encodings of a number.
const POINTER: u8 = 0x00;
const FOUR_BYTES: u8 = 0x03;
const OMITTED: u8 = 0xff;

pub(super) struct ExceptionTable {
    /// In the order of the code, and without gaps: a throw from a gap would end the program.
    sites: Vec<CallSite>,
    actions: Vec<Action>,
    action_bytes: u64,
}

struct CallSite {
    from: Mark,
    to: Mark,
    pad: Option<BlockNumber>,
    /// One more than the offset of the first action. Zero asks for nothing but the cleanup.
    action: u64,
}

struct Action {
    selector: Selector,
    is_last: bool,
}

/// A label that only the unwinder needs.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Begin,
    BeforeInvoke(BlockNumber),
    AfterInvoke(BlockNumber),
    End,
    Table,
}

impl ExceptionTable {
    /// `None` if the function has no `invoke`.
    pub(super) fn of(function: &MachineFunction<'_>) -> Result<Option<Self>> {
        let invoke = |block: BlockNumber| Some((block, function[block].landing_pad?));
        let invokes = Vec::from_iter(function.layout().filter_map(invoke));
        let Some(&(first, _)) = invokes.first() else {
            return Ok(None);
        };
        if !function.context.target.options.has_unwind_tables {
            let fault = Fault::unsupported("`invoke` on a target without `HasUnwindTables`");
            return Err(fault.at_instruction(function.invoke_of(first)?));
        }
        let mut table = Self {
            sites: Vec::new(),
            actions: Vec::new(),
            action_bytes: 0,
        };
        let mut actions = FxHashMap::default();
        for (pad, selectors) in &function.handlers.pads {
            actions.insert(*pad, table.add_actions(selectors));
        }
        for (block, pad) in invokes {
            table.add_site(Mark::BeforeInvoke(block), None, 0);
            table.add_site(Mark::AfterInvoke(block), Some(pad), actions[&pad]);
        }
        table.add_site(Mark::End, None, 0);
        Ok(Some(table))
    }

    /// Returns what a call site names them by.
    fn add_actions(&mut self, selectors: &[Selector]) -> u64 {
        if matches!(selectors, [] | [CLEANUP]) {
            return 0;
        }
        let first = self.action_bytes + 1;
        for (position, &selector) in selectors.iter().enumerate() {
            let is_last = position + 1 == selectors.len();
            self.actions.push(Action { selector, is_last });
            // A signed number takes one more bit than its magnitude.
            let magnitude = selector.max(!selector).cast_unsigned();
            self.action_bytes += leb128_size(magnitude << 1) + 1;
        }
        first
    }

    fn add_site(&mut self, to: Mark, pad: Option<BlockNumber>, action: u64) {
        let from = self.sites.last().map_or(Mark::Begin, |last| last.to);
        self.sites.push(CallSite {
            from,
            to,
            pad,
            action,
        });
    }

    fn site_bytes(&self) -> u64 {
        let size = |site: &CallSite| 3 * 4 + leb128_size(site.action);
        self.sites.iter().map(size).sum()
    }
}

impl Printer<'_, '_> {
    /// Tells the unwinder who reads the table, and where it is.
    pub(super) fn announce_exception_table(&mut self) -> Result<()> {
        let lacking = || Fault::unsupported("`invoke` in a function without a `personality`");
        let personality = self.header().personality.as_ref().ok_or_else(lacking)?;
        let personality = self.address_of(personality)?;
        self.line(format_args!("\t.cfi_personality\t{POINTER}, {personality}"));
        self.line(format_args!(
            "\t.cfi_lsda\t{POINTER}, {}",
            self.mark(Mark::Table)
        ));
        self.print_mark(Mark::Begin);
        Ok(())
    }

    /// Where the range of a block's `invoke` starts: after any other call, and its delay slot. The
    /// range ends with the block.
    pub(super) fn start_of_invoke(&self, block: BlockNumber) -> Result<Option<InstructionId>> {
        let function = self.function;
        if function[block].landing_pad.is_none() {
            return Ok(None);
        }
        let (call, earlier_call) = (function.invoke_of(block)?, function.calls(block).nth(1));
        let since = successors(Some(call), |id| function.previous(*id))
            .take_while(|id| Some(*id) != earlier_call);
        Ok(since.filter(|id| !function[*id].is_in_delay_slot).last())
    }

    pub(super) fn print_exception_table(&mut self, table: &ExceptionTable) -> Result<()> {
        let (target, handlers) = (self.function.context.target, &self.function.handlers);
        self.print_header(table);
        table
            .sites
            .iter()
            .for_each(|site| self.print_call_site(site));
        for action in &table.actions {
            self.line(format_args!("\t.sleb128\t{}", action.selector));
            self.print_number(1, u8::from(!action.is_last));
        }
        for type_info in handlers.types.iter().rev() {
            self.print_number(target.pointer_bytes(), self.address_of(type_info)?);
        }
        for entry in &handlers.filters {
            self.line(format_args!("\t.uleb128\t{entry}"));
        }
        Ok(())
    }

    fn print_header(&mut self, table: &ExceptionTable) {
        let word = self.function.context.target.pointer_bytes();
        let sites = table.site_bytes();
        let types = word * self.function.handlers.types.len() as u64;
        let to_end_of_types = 1 + leb128_size(sites) + sites + table.action_bytes + types;
        // Only the types need to be aligned, so the padding goes before the whole table.
        let size = 2 + leb128_size(to_end_of_types) + to_end_of_types;
        self.line("\t.section\t.gcc_except_table,\"a\",@progbits");
        self.line(format_args!("\t.p2align\t{}", word.ilog2()));
        if !size.is_multiple_of(word) {
            self.line(format_args!("\t.zero\t{}", word - size % word));
        }
        self.print_mark(Mark::Table);
        self.print_number(1, format_args!("{OMITTED}, {POINTER}"));
        self.line(format_args!("\t.uleb128\t{to_end_of_types}"));
        self.print_number(1, FOUR_BYTES);
        self.line(format_args!("\t.uleb128\t{sites}"));
    }

    fn print_call_site(&mut self, site: &CallSite) {
        let [begin, from, to] = [Mark::Begin, site.from, site.to].map(|it| self.mark(it));
        let pad = site.pad.map(|pad| format!("{}-{begin}", self.label(pad)));
        let pad = pad.as_deref().unwrap_or("0");
        self.print_number(4, format_args!("{from}-{begin}, {to}-{from}, {pad}"));
        self.line(format_args!("\t.uleb128\t{}", site.action));
    }

    fn mark(&self, mark: Mark) -> String {
        let number = self.id.index();
        match mark {
            Mark::Begin => format!(".LEH{number}_begin"),
            Mark::BeforeInvoke(block) => format!(".LEH{number}_try{}", block.0),
            Mark::AfterInvoke(block) => format!(".LEH{number}_tried{}", block.0),
            Mark::End => format!(".LEH{number}_end"),
            Mark::Table => format!(".LEH{number}_table"),
        }
    }

    pub(super) fn print_mark(&mut self, mark: Mark) {
        self.line(format_args!("{}:", self.mark(mark)));
    }

    fn address_of(&self, constant: &Constant) -> Result<Sum> {
        let context = self.function.context;
        Sum::of(context.module, &context.target.layout, constant)
    }
}
