//! The stored form of machine operands and declarations.
//!
//! What a dump prints without loss is stored as that text, and read back by the parser of logs.

use serde::{Deserialize, Serialize};
use smol_str::ToSmolStr;

use super::Result;
use super::mirror::{Mirror, Text};
use super::schema::{RegisterOperand, StackObject};
use super::tables::{Reader, Writer};

#[derive(Serialize, Deserialize)]
pub(super) enum MachineOperand {
    Register(RegisterOperand),
    Immediate(i64),
    Block(u32),
    Verbatim(Text),
}

/// A stack object's text does not say what its offset is counted from.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Declaration {
    Text(Text),
    StackObject(StackObject),
}

impl Mirror<crate::MachineOperand> for MachineOperand {
    fn store(model: &crate::MachineOperand, writer: &mut Writer) -> Self {
        use crate::MachineOperand as Model;
        match model {
            Model::Register(register) => Self::Register(Mirror::store(register, writer)),
            Model::Immediate(value) => Self::Immediate(*value),
            Model::Block(number) => Self::Block(number.0),
            other => Self::Verbatim(other.to_smolstr()),
        }
    }

    fn restore(self, reader: &Reader) -> Result<crate::MachineOperand> {
        use crate::MachineOperand as Model;
        Ok(match self {
            Self::Register(register) => Model::Register(register.restore(reader)?),
            Self::Immediate(value) => Model::Immediate(value),
            Self::Block(number) => Model::Block(number.restore(reader)?),
            Self::Verbatim(text) => Model::parse_other(&text),
        })
    }
}

impl Mirror<crate::Declaration> for Declaration {
    fn store(model: &crate::Declaration, writer: &mut Writer) -> Self {
        match model {
            crate::Declaration::StackObject(object) => {
                Self::StackObject(Mirror::store(object, writer))
            }
            other => Self::Text(other.to_smolstr()),
        }
    }

    fn restore(self, reader: &Reader) -> Result<crate::Declaration> {
        use crate::Declaration as Model;
        Ok(match self {
            Self::StackObject(object) => Model::StackObject(object.restore(reader)?),
            Self::Text(text) => match Model::parse(&text) {
                // Only version 1 has these as text, and so it is not known where they are.
                Model::StackObject(_) => Model::Verbatim(text),
                other => other,
            },
        })
    }
}
