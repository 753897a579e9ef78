//! The data that belongs to one function, and follows its code.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::{Printer, symbols};
use crate::machine::Operand;
use crate::symbol::{Symbol, SymbolName, pooled_digits};

impl Printer<'_, '_> {
    pub(super) fn table_label(&self, number: usize) -> String {
        format!(".LJTI{}_{number}", self.id.index())
    }

    pub(super) fn pool_label(&self, bits: u32, value: i64) -> String {
        format!(".LCPI{}_{}", self.id.index(), pooled_digits(bits, value))
    }

    /// `name` is the function's.
    pub(super) fn print_tables(&mut self, name: &str) {
        const CONSTANTS: &str = ".rodata";
        let function = self.function;
        let word = function.context.target.pointer_bytes();
        for (number, blocks) in function.jump_tables.iter().enumerate() {
            let entries = blocks
                .iter()
                .map(|block| self.label(*block).to_string())
                .collect();
            self.print_words(CONSTANTS, Some(self.table_label(number)), word, entries);
        }
        for (bits, value) in self.pooled_constants() {
            let label = Some(self.pool_label(bits, value));
            self.print_words(CONSTANTS, label, (bits / 8).into(), vec![value.to_string()]);
        }
        if let Some(section) = self.interrupt_vector() {
            self.print_words(&section, None, word, vec![name.to_owned()]);
        }
    }

    fn print_words(&mut self, section: &str, label: Option<String>, size: u64, words: Vec<String>) {
        self.line(format_args!(
            "\t.section\t{},\"a\",@progbits",
            symbols::quote(section)
        ));
        self.line(format_args!("\t.p2align\t{}", size.ilog2()));
        label
            .iter()
            .for_each(|label| self.line(format_args!("{label}:")));
        words.iter().for_each(|word| self.print_number(size, word));
    }

    pub(super) fn print_number(&mut self, size: u64, value: impl Display) {
        let options = &self.function.context.target.options;
        let directive = options.data_directive(size).unwrap_or_default();
        self.line(format_args!("\t{directive}\t{value}"));
    }

    fn pooled_constants(&self) -> BTreeSet<(u32, i64)> {
        let operands = self
            .function
            .all_instructions()
            .flat_map(|id| &self.function[id].operands);
        let pooled = |operand: &Operand| match operand {
            Operand::Symbol(Symbol {
                name: SymbolName::Pooled { bits, value },
                ..
            }) => Some((*bits, *value)),
            _ => None,
        };
        operands.filter_map(pooled).collect()
    }

    /// The section through which the processor finds this function, if it handles an interrupt.
    fn interrupt_vector(&self) -> Option<String> {
        let context = self.function.context;
        let interrupts = context.target.abi.interrupts.as_ref()?;
        let number = context.module.function(self.id).attribute("interrupt")?;
        Some(format!("{}{number}", interrupts.vector_section))
    }
}
