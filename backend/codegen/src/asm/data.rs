//! Prints a module's variables and aliases.

use std::fmt::Write;

use dagdbg_ir::{
    Constant, ConstantKind, DataLayout, Error, Global, GlobalKind, Linkage, Module, Type,
};
use num_bigint::BigUint;

use super::sections::Sections;
use super::sum::Sum;
use super::symbols;
use crate::description::Description;
use crate::fault::{Fault, Result};

pub(crate) fn print(module: &Module, target: &Description) -> std::result::Result<String, Error> {
    let mut printer = Printer {
        module,
        target,
        layout: &target.layout,
        sections: Sections::of(target, module.globals().map(|(_, global)| global)),
        text: String::new(),
    };
    for (_, global) in module.globals() {
        printer
            .global(global)
            .map_err(|fault| Error::on_line(global.line, fault.message))?;
    }
    Ok(printer.text)
}

struct Printer<'a> {
    module: &'a Module,
    target: &'a Description,
    layout: &'a DataLayout,
    sections: Sections<'a>,
    text: String,
}

impl Printer<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        let _ = writeln!(self.text, "{line}");
    }

    fn linkage(&mut self, global: &Global) {
        symbols::linkage(global)
            .into_iter()
            .for_each(|directive| self.line(directive));
    }

    fn global(&mut self, global: &Global) -> Result<()> {
        match (&global.kind, global.linkage) {
            (_, Linkage::ExternWeak) => self.linkage(global),
            (_, Linkage::AvailableExternally) | (GlobalKind::Function(_), _) => {}
            (GlobalKind::Variable(variable), linkage) => match &variable.initializer {
                Some(list) if linkage == Linkage::Appending => self.special_list(global, list)?,
                Some(value) => self.variable(global, value)?,
                None => {}
            },
            (GlobalKind::Alias(aliasee), _) => {
                self.linkage(global);
                let value = Sum::of(self.module, self.layout, aliasee)?;
                self.line(format_args!("\t.set\t{}, {value}", symbols::name(global)));
            }
            _ => return Err(Fault::unsupported("indirect functions")),
        }
        Ok(())
    }

    fn variable(&mut self, global: &Global, value: &Constant) -> Result<()> {
        let name = symbols::name(global);
        let size = self.layout.alloc_size(self.module, &global.value_type);
        let align = self.target.align_of(self.module, global);
        self.line(self.sections.directive(self.target, global));
        self.linkage(global);
        self.line(format_args!(
            "\t.p2align\t{}\n\t.type\t{name},@object\n{name}:",
            align.max(1).ilog2()
        ));
        // Two variables never share an address, even if they are empty.
        self.value(value, size.max(1))?;
        self.line(format_args!("\t.size\t{name}, {size}\n"));
        Ok(())
    }

    /// Constructors and destructors go where the start-up code looks. Other lists, such as
    /// `llvm.used`, only guide the optimizer.
    fn special_list(&mut self, global: &Global, list: &Constant) -> Result<()> {
        const DEFAULT_PRIORITY: u128 = 65535;
        let section = match global.name.text() {
            Some("llvm.global_ctors") => "init_array",
            Some("llvm.global_dtors") => "fini_array",
            _ => return Ok(()),
        };
        let pointer = u64::from(self.layout.pointer_bits() / 8);
        for entry in members(list) {
            let [priority, function, ..] = members(entry) else {
                continue;
            };
            let priority = priority
                .as_unsigned()
                .filter(|priority| *priority != DEFAULT_PRIORITY);
            let suffix = priority
                .map(|priority| format!(".{priority}"))
                .unwrap_or_default();
            self.line(format_args!(
                "\t.section\t.{section}{suffix},\"aw\",@{section}"
            ));
            self.line(format_args!("\t.p2align\t{}", pointer.ilog2()));
            self.value(function, pointer)?;
        }
        Ok(())
    }

    /// Prints `value`, and zeros after it until `room` bytes are filled.
    fn value(&mut self, value: &Constant, room: u64) -> Result<()> {
        let mut size = self.layout.store_size(self.module, &value.ty);
        match &value.kind {
            _ if is_blank(value) => size = 0,
            _ if is_packed(&value.ty) => self.number(&packed_vector(value, self.target)?, size),
            ConstantKind::Splat(element) => {
                let each = self.layout.store_size(self.module, &element.ty);
                self.line(format_args!("\t.rept\t{}", size / each));
                self.value(element, each)?;
                self.line("\t.endr");
            }
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                self.number(&bits.to_le_bytes(), size)
            }
            ConstantKind::WideInt(words) => {
                let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                self.number(&bytes, size);
            }
            ConstantKind::Bytes(bytes) => self.string(bytes),
            ConstantKind::Aggregate(members) => size = self.aggregate(&value.ty, members)?,
            _ => {
                let directive = self
                    .target
                    .options
                    .data_directive(size)
                    .ok_or_else(|| Fault::unsupported("an address of this width"))?;
                let value = Sum::of(self.module, self.layout, value)?;
                self.line(format_args!("\t{directive}\t{value}"));
            }
        }
        if room > size {
            self.line(format_args!("\t.zero\t{}", room - size));
        }
        Ok(())
    }

    /// Returns how many bytes it printed.
    fn aggregate(&mut self, ty: &Type, members: &[Constant]) -> Result<u64> {
        if let Some(layout) = self.layout.struct_layout(self.module, ty) {
            let ends = layout.offsets.iter().skip(1).chain([&layout.size]);
            for ((member, start), end) in members.iter().zip(&layout.offsets).zip(ends) {
                self.value(member, end - start)?;
            }
            return Ok(layout.size);
        }
        let stride = members
            .first()
            .map_or(0, |first| self.layout.alloc_size(self.module, &first.ty));
        let size = stride * members.len() as u64;
        if size != self.layout.store_size(self.module, ty) {
            return Err(Fault::unsupported(format!("an initializer of type {ty}")));
        }
        members
            .iter()
            .try_for_each(|member| self.value(member, stride))?;
        Ok(size)
    }

    fn number(&mut self, little_endian: &[u8], size: u64) {
        let width = 1 << size.trailing_zeros().min(3);
        let mut starts = Vec::from_iter((0..size as usize).step_by(width));
        if self.target.is_big_endian() {
            starts.reverse();
        }
        for start in starts {
            let bytes = little_endian.iter().skip(start).take(width).rev();
            let word = bytes.fold(0u64, |word, byte| word << 8 | u64::from(*byte));
            self.line(format_args!(
                "\t{}\t{word}",
                self.target
                    .options
                    .data_directive(width as u64)
                    .unwrap_or_default()
            ));
        }
    }

    fn string(&mut self, bytes: &[u8]) {
        self.text.push_str("\t.ascii\t\"");
        for &byte in bytes {
            let _ = match byte {
                b' '..=b'~' if !matches!(byte, b'"' | b'\\') => self.text.write_char(byte.into()),
                _ => write!(self.text, "\\{byte:03o}"),
            };
        }
        self.text.push_str("\"\n");
    }
}

/// Whether it is a vector whose elements lie closer together than they would in an array.
fn is_packed(ty: &Type) -> bool {
    let is_odd = |bits: u32| bits < 8 || !bits.is_power_of_two();
    matches!(ty, Type::Vector { element, .. } if element.int_bits().is_some_and(is_odd))
}

fn packed_vector(vector: &Constant, target: &Description) -> Result<Vec<u8>> {
    let unsupported = || Fault::unsupported(format!("an initializer of type {}", vector.ty));
    let mut elements = match (&vector.kind, &vector.ty) {
        (ConstantKind::Splat(element), Type::Vector { length, .. }) => {
            vec![&**element; *length as usize]
        }
        (ConstantKind::Aggregate(elements), _) => elements.iter().collect(),
        _ => return Err(unsupported()),
    };
    let mut packed = BigUint::ZERO;
    if !target.is_big_endian() {
        elements.reverse();
    }
    for element in elements {
        let bits = element.as_unsigned().or(is_blank(element).then_some(0));
        packed <<= element.ty.int_bits().unwrap_or_default();
        packed += bits.ok_or_else(unsupported)?;
    }
    Ok(packed.to_bytes_le())
}

fn members(aggregate: &Constant) -> &[Constant] {
    match &aggregate.kind {
        ConstantKind::Aggregate(members) => members,
        _ => &[],
    }
}

pub(super) fn is_blank(value: &Constant) -> bool {
    use ConstantKind::*;
    matches!(value.kind, Int(0) | Float(0) | Null | Zero | Undef | Poison)
}
