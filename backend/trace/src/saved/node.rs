//! The stored form of what a node holds.
//!
//! What a dump prints without loss is stored as that text, and read back by the parser of logs.

use serde::{Deserialize, Serialize};

use super::Result;
use super::mirror::{Mirror, Text};
use super::schema::{Conversion, FloatType, Register};
use super::tables::{Reader, Writer};
use crate::{Access, FloatLiterals, Node};

#[derive(Serialize, Deserialize)]
pub(super) enum Detail {
    None,
    Constant(i128),
    Float {
        ty: FloatType,
        bits: u128,
    },
    Register(Register),
    FrameIndex(i32),
    Type(Text),
    Block {
        number: u32,
        name: Text,
    },
    BlockAt {
        text: Text,
        number: u32,
    },
    Global {
        global: Text,
        offset: i64,
        target_flags: u8,
    },
    External {
        symbol: Text,
        target_flags: u8,
    },
    Memory {
        access: Text,
        conversion: Option<(Conversion, Text)>,
    },
    Verbatim(Text),
}

impl Mirror<crate::Detail> for Detail {
    fn store(model: &crate::Detail, writer: &mut Writer) -> Self {
        use crate::Detail as Model;
        match model.clone() {
            Model::None => Self::None,
            Model::Constant(value) => Self::Constant(value),
            Model::Float { ty, bits } => Self::Float {
                ty: Mirror::store(&ty, writer),
                bits,
            },
            Model::Register(register) => Self::Register(Mirror::store(&register, writer)),
            Model::Block { number, name } => Self::Block {
                number: number.0,
                name,
            },
            Model::BlockAt { text, number } => Self::BlockAt {
                text,
                number: number.0,
            },
            Model::Memory { access, conversion } => Self::Memory {
                access: access.text.clone(),
                conversion: Mirror::store(&conversion, writer),
            },
            other => Self::Verbatim(other.to_string().into()),
        }
    }

    fn restore(self, reader: &Reader) -> Result<crate::Detail> {
        use crate::Detail as Model;
        Ok(match self {
            Self::None => Model::None,
            Self::Constant(value) => Model::Constant(value),
            Self::Float { ty, bits } => Model::Float {
                ty: ty.restore(reader)?,
                bits,
            },
            Self::Register(register) => Model::Register(register.restore(reader)?),
            Self::FrameIndex(index) => Model::FrameIndex(index),
            Self::Type(name) => Model::Type(name.restore(reader)?),
            Self::Block { number, name } => Model::Block {
                number: number.restore(reader)?,
                name,
            },
            Self::BlockAt { text, number } => Model::BlockAt {
                text,
                number: number.restore(reader)?,
            },
            Self::Global {
                global,
                offset,
                target_flags,
            } => Model::Global {
                global,
                offset,
                target_flags,
            },
            Self::External {
                symbol,
                target_flags,
            } => Model::External {
                symbol,
                target_flags,
            },
            Self::Memory { access, conversion } => Model::Memory {
                access: Access::parse(&access).into(),
                conversion: conversion.restore(reader)?,
            },
            Self::Verbatim(text) => Model::Verbatim(text),
        })
    }
}

/// Reads a detail that was stored as text, which needs the node's opcode. Version 1 stored floats
/// so too, rounded as in a dump.
pub(super) fn with_typed_detail(mut node: Node, literals: &FloatLiterals) -> Node {
    if let crate::Detail::Verbatim(text) = &node.detail {
        node.detail = crate::Detail::parse(&node.opcode, text);
        literals.make_exact(&mut node);
    }
    node
}
