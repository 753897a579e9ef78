//! The functions that a compiler calls of its own accord, as IR.
//!
//! A library for each machine would have to be installed, and to match the ABI of the user's
//! options. IR that the user's llc compiles always does.

mod floats;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use object::Architecture;
use rustc_hash::FxHashSet;

use crate::driver::fill;
use crate::machine::{Format, Machine, Platform};
use crate::script::Event;

/// The MSP430's helpers that take their first operand in r8 to r11, and what does their work.
const WIDE_MSP430: [(&str, &str); 9] = [
    ("__mspabi_mpyll", "__muldi3"),
    ("__mspabi_divlli", "__divdi3"),
    ("__mspabi_remlli", "__moddi3"),
    ("__mspabi_divull", "__udivdi3"),
    ("__mspabi_remull", "__umoddi3"),
    ("__mspabi_addd", "__adddf3"),
    ("__mspabi_subd", "__subdf3"),
    ("__mspabi_mpyd", "__muldf3"),
    ("__mspabi_divd", "__divdf3"),
];

/// The names are the same for every machine.
static NAMES: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let machine = Machine {
        platform: Platform::Msp430,
        format: Format::Native,
        architecture: Architecture::Msp430,
        is_big_endian: false,
        word: 2,
    };
    Helpers::new(&machine).definitions.into_keys().collect()
});

/// Whether a function of this name is a helper.
pub(crate) fn has(name: &str) -> bool {
    NAMES.contains(name)
}

/// What a module's own function or variable of a helper's name is compiled as.
pub(crate) fn set_apart(name: &str) -> String {
    format!("dagdbg.own.{name}")
}

/// Every helper, for one machine.
pub(crate) struct Helpers {
    word: String,
    definitions: BTreeMap<String, String>,
}

impl Helpers {
    pub(crate) fn new(machine: &Machine) -> Self {
        let mut text = [
            include_str!("helpers/memory.ll"),
            include_str!("helpers/float.ll"),
        ]
        .concat();
        text += &floats::text(machine);
        for (mode, width) in [("hi", 16), ("si", 32), ("di", 64), ("ti", 128)] {
            text += &on_integers(include_str!("helpers/integer.ll"), width).replace("$mode", mode);
        }
        for width in [8, 16, 32, 64, 128] {
            let template = on_integers(include_str!("helpers/atomic.ll"), width);
            for operation in ["add", "sub", "and", "or", "xor", "nand"] {
                let (instruction, inverted) = operation
                    .strip_prefix('n')
                    .map_or((operation, "0"), |it| (it, "-1"));
                text += &(template.replace("$operation", operation))
                    .replace("$instruction", instruction)
                    .replace("$inverted", inverted);
            }
        }
        let c_int = if machine.word == 2 { "i16" } else { "i32" };
        let text = text
            .replace("$word", &machine.word_type())
            .replace("$cint", c_int);
        let definitions = text.split("\ndefine ").skip(1).filter_map(|rest| {
            let definition = &rest[..rest.find("\n}")?];
            Some((
                mentions(definition).next()?.to_owned(),
                format!("define {definition}\n}}\n"),
            ))
        });
        let mut helpers = Self {
            word: machine.word_type(),
            definitions: definitions.collect(),
        };
        helpers.add_aliases();
        helpers
    }

    fn add_aliases(&mut self) {
        let lines = include_str!("helpers/aliases.txt")
            .lines()
            .filter(|it| !it.starts_with('#'));
        for (original, aliases) in lines.filter_map(|line| line.split_once(' ')) {
            for alias in aliases.split(' ') {
                let renamed = self.definitions[original].replacen(
                    &format!("@{original}("),
                    &format!("@{alias}("),
                    1,
                );
                self.definitions.insert(alias.to_owned(), renamed);
            }
        }
        // These take floats in integer registers, even where other functions do not.
        for (name, definition) in &mut self.definitions {
            if name.starts_with("__aeabi_") && !definition.contains("arm_aapcscc") {
                *definition = definition.replacen("define ", "define arm_aapcscc ", 1);
            }
        }
        for (name, worker) in WIDE_MSP430 {
            let code = format!(
                "module asm \".globl {name}\\0A{name}:\"\n\
                 module asm \"push r15\\0A push r14\\0A push r13\\0A push r12\"\n\
                 module asm \"mov r8, r12\\0A mov r9, r13\\0A mov r10, r14\\0A mov r11, r15\"\n\
                 module asm \"call #{worker}\\0A add #8, r1\\0A ret\" ; It needs @{worker}(.\n"
            );
            self.definitions.insert(name.to_owned(), code);
        }
    }

    /// IR that defines the `wanted` symbols, and what they need. One that is no helper reports
    /// its position among them when it is called.
    pub(crate) fn text(&self, wanted: &[String], attributes: &str) -> String {
        let word = &self.word;
        let mut text = format!(
            "declare i128 @llvm.ctlz.i128(i128, i1)\n\
             declare void @dagdbg.event({word})\n\
             attributes #0 = {{ noinline nounwind \"no-builtins\" {attributes} }}\n"
        );
        let (mut needed, mut unseen) = (
            BTreeSet::new(),
            Vec::from_iter(wanted.iter().map(String::as_str)),
        );
        while let Some(name) = unseen.pop() {
            if let Some(definition) = self.definitions.get(name).filter(|_| needed.insert(name)) {
                unseen.extend(mentions(definition));
                text += definition;
            }
        }
        for (position, name) in wanted
            .iter()
            .enumerate()
            .filter(|(_, it)| !needed.contains(it.as_str()))
        {
            let (name, event) = (
                dagdbg_ir::quote_name(name),
                Event::Missing(position).number(),
            );
            text += &format!(
                "define void @{name}() #0 {{\n  call void @dagdbg.event({word} {event})\n  ret void\n}}\n"
            );
        }
        text
    }
}

fn on_integers(template: &str, width: u32) -> String {
    // Some 64-bit machines keep every 32-bit value extended by its sign.
    let result = match width {
        32 => "signext",
        ..32 => "zeroext",
        _ => "",
    };
    let values = [
        ("$int", format!("i{width}")),
        ("$top", (width - 1).to_string()),
        ("$bytes", (width / 8).to_string()),
        ("$result", result.to_owned()),
    ];
    fill(template, &values)
}

/// The functions that a text names.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    text.split('@')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('(')?.0))
}
