//! Prints a module's variables and aliases.

use std::fmt::Write;

use dagdbg_ir::{
    BinaryOp, CastOp, Constant, ConstantExpr, ConstantKind, DataLayout, Error, Global, GlobalId,
    GlobalKind, Linkage, Module, Type,
};

use super::{sections, symbols};
use crate::fault::{Fault, Result};
use crate::int::Int;
use crate::target::Target;

pub(crate) fn print(module: &Module, target: &Target) -> std::result::Result<String, Error> {
    let mut printer = Printer {
        module,
        layout: &target.layout,
        text: String::new(),
    };
    for line in module.assembly() {
        printer.line(line);
    }
    for (_, global) in module.globals() {
        printer
            .global(global)
            .map_err(|fault| Error::on_line(global.line, fault.message))?;
    }
    Ok(printer.text)
}

struct Printer<'a> {
    module: &'a Module,
    layout: &'a DataLayout,
    text: String,
}

/// A number that the linker can finish: a symbol, less another, plus an offset.
#[derive(Clone, Copy, Default)]
struct Sum {
    plus: Option<GlobalId>,
    minus: Option<GlobalId>,
    offset: i64,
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
                let value = self.expression(self.sum(aliasee)?);
                self.line(format_args!("\t.set\t{}, {value}", symbols::name(global)));
            }
            _ => return Err(Fault::unsupported("indirect functions")),
        }
        Ok(())
    }

    fn variable(&mut self, global: &Global, value: &Constant) -> Result<()> {
        let name = symbols::name(global);
        let size = self.layout.alloc_size(self.module, &global.value_type);
        let align = global
            .align
            .unwrap_or_else(|| self.layout.preferred_align(self.module, &global.value_type));
        self.line(sections::directive(self.module, global));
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
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                self.number(&bits.to_le_bytes(), size)
            }
            ConstantKind::WideInt(words) => {
                self.number(
                    &words
                        .iter()
                        .flat_map(|word| word.to_le_bytes())
                        .collect::<Vec<_>>(),
                    size,
                );
            }
            ConstantKind::Bytes(bytes) => self.string(bytes),
            ConstantKind::Aggregate(members) => size = self.aggregate(&value.ty, members)?,
            _ => {
                let directive = directive(size)
                    .ok_or_else(|| Fault::unsupported("an address of this width"))?;
                let value = self.expression(self.sum(value)?);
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
        for start in (0..size as usize).step_by(width) {
            let bytes = little_endian.iter().skip(start).take(width).rev();
            let word = bytes.fold(0u64, |word, byte| word << 8 | u64::from(*byte));
            self.line(format_args!(
                "\t{}\t{word}",
                directive(width as u64).unwrap_or_default()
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

    fn expression(&self, sum: Sum) -> String {
        let global = |id| self.module.global(id);
        let start = sum.plus.map_or(sum.offset.to_string(), |id| {
            symbols::address(global(id), sum.offset)
        });
        match sum.minus {
            Some(id) => format!("{start}-{}", symbols::name(global(id))),
            None => start,
        }
    }

    fn sum(&self, value: &Constant) -> Result<Sum> {
        let sum = match &value.kind {
            ConstantKind::Global(id) => Some(Sum {
                plus: Some(*id),
                ..Sum::default()
            }),
            ConstantKind::Expr(expression) => self.sum_of(expression, &value.ty)?,
            _ if is_blank(value) => Some(Sum::default()),
            _ => value.as_signed().map(|offset| Sum {
                offset: offset as i64,
                ..Sum::default()
            }),
        };
        sum.ok_or_else(|| Fault::unsupported("this constant in an initializer"))
    }

    fn sum_of(&self, expression: &ConstantExpr, ty: &Type) -> Result<Option<Sum>> {
        Ok(match expression {
            ConstantExpr::Cast {
                op: CastOp::IntToPtr,
                value,
            } if value.as_unsigned().is_some() => {
                let address = Int::new(
                    self.layout.pointer_bits(),
                    value.as_unsigned().unwrap_or_default(),
                );
                Some(Sum {
                    offset: address.signed() as i64,
                    ..Sum::default()
                })
            }
            ConstantExpr::Cast {
                op: CastOp::PtrToInt,
                value,
            } => Some(self.sum(value)?.zero_extended(self.layout.pointer_bits())),
            ConstantExpr::Cast { op, value } if keeps_address(*op, ty) => Some(self.sum(value)?),
            ConstantExpr::Binary {
                op: BinaryOp::Add,
                left,
                right,
            } => self.sum(left)?.add(self.sum(right)?),
            ConstantExpr::Binary {
                op: BinaryOp::Sub,
                left,
                right,
            } => self.sum(left)?.add(self.sum(right)?.negated()),
            ConstantExpr::GetElementPtr {
                source_type,
                base,
                indices,
                ..
            } => {
                let base = self.sum(base)?;
                let offset = crate::layout::constant_offset(
                    self.module,
                    self.layout,
                    source_type,
                    indices.iter().map(Some),
                );
                offset.and_then(|offset| {
                    base.add(Sum {
                        offset,
                        ..Sum::default()
                    })
                })
            }
            _ => None,
        })
    }
}

impl Sum {
    fn add(self, other: Self) -> Option<Self> {
        let one = |a: Option<GlobalId>, b: Option<GlobalId>| {
            (a.is_none() || b.is_none()).then_some(a.or(b))
        };
        Some(Self {
            plus: one(self.plus, other.plus)?,
            minus: one(self.minus, other.minus)?,
            offset: self.offset.wrapping_add(other.offset),
        })
    }

    /// An address that is a plain number has no sign.
    fn zero_extended(self, bits: u32) -> Self {
        let offset = match (self.plus, self.minus) {
            (None, None) => Int::from_signed(bits, self.offset.into()).unsigned() as i64,
            _ => self.offset,
        };
        Self { offset, ..self }
    }

    fn negated(self) -> Self {
        Self {
            plus: self.minus,
            minus: self.plus,
            offset: self.offset.wrapping_neg(),
        }
    }
}

fn keeps_address(cast: CastOp, to: &Type) -> bool {
    use CastOp::*;
    matches!(cast, Bitcast | IntToPtr | AddrSpaceCast | Trunc) && (to.is_int() || to.is_pointer())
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

fn directive(size: u64) -> Option<&'static str> {
    [".byte", ".short", ".long", ".quad"]
        .get(size.ilog2() as usize)
        .copied()
        .filter(|_| size.is_power_of_two())
}
