//! Converting between the model and its stored form.
//!
//! [`record!`] and [`choice!`] declare a stored type and convert by naming every field and variant
//! of the model's type of that name. So a model that gains one no longer compiles, until the
//! schema says how to keep it.

use std::ops::Range;
use std::sync::Arc;

use smallvec::{Array, SmallVec};
use smol_str::ToSmolStr;

use super::tables::{Reader, Writer};
use super::{Result, damaged};
use crate::{
    BlockNumber, DagId, Flags, InstructionId, IrLine, Name, NodeId, StageName, UnitId, ValueType,
    Weight,
};

/// A JSON string. Most are names, which it shares with the model.
pub(super) type Text = Name;

/// A stored form of `Model`.
pub(super) trait Mirror<Model> {
    fn store(model: &Model, writer: &mut Writer) -> Self;
    fn restore(self, reader: &Reader) -> Result<Model>;
}

macro_rules! record {
    ($($name:ident { $($(#[$how:meta])? $field:ident: $stored:ty),+ $(,)? })+) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(super) struct $name {
            $($(#[$how])? $field: $stored),+
        }

        impl Mirror<crate::$name> for $name {
            fn store(model: &crate::$name, writer: &mut Writer) -> Self {
                let crate::$name { $($field),+ } = model;
                Self { $($field: Mirror::store($field, writer)),+ }
            }

            fn restore(self, reader: &Reader) -> Result<crate::$name> {
                Ok(crate::$name { $($field: self.$field.restore(reader)?),+ })
            }
        }
    )+};
}

/// The fields of a tuple variant get names here, which are not stored.
macro_rules! choice {
    ($($name:ident {$(
        $variant:ident
        $(($($item:ident: $item_stored:ty),+))?
        $({ $($field:ident: $stored:ty),+ })?
    ),+ $(,)?})+) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(super) enum $name {
            $($variant $(($($item_stored),+))? $({ $($field: $stored),+ })?),+
        }

        #[allow(unused_variables, reason = "variants without fields need no tables")]
        impl Mirror<crate::$name> for $name {
            fn store(model: &crate::$name, writer: &mut Writer) -> Self {
                match model {$(
                    crate::$name::$variant $(($($item),+))? $({ $($field),+ })? => Self::$variant
                        $(($(Mirror::store($item, writer)),+))?
                        $({ $($field: Mirror::store($field, writer)),+ })?
                ),+}
            }

            fn restore(self, reader: &Reader) -> Result<crate::$name> {
                Ok(match self {$(
                    Self::$variant $(($($item),+))? $({ $($field),+ })? => crate::$name::$variant
                        $(($($item.restore(reader)?),+))?
                        $({ $($field: $field.restore(reader)?),+ })?
                ),+})
            }
        }
    )+};
}

pub(super) use {choice, record};

/// For what needs no tables: the two types, and the way there and back.
macro_rules! plain {
    ($($model:ty => $stored:ty, $store:expr, $restore:expr;)+) => {$(
        impl Mirror<$model> for $stored {
            fn store(model: &$model, _: &mut Writer) -> Self {
                $store(model)
            }

            fn restore(self, _: &Reader) -> Result<$model> {
                $restore(self)
            }
        }
    )+};
}

plain! {
    bool => bool, Clone::clone, Ok;
    bool => Option<bool>, |holds: &bool| Some(*holds), |holds| Ok(holds == Some(true));
    Flags => Text, ToSmolStr::to_smolstr, |text: Text| Ok(Flags::parse(&text));
    u8 => u8, Clone::clone, Ok;
    u32 => u32, Clone::clone, Ok;
    u64 => u64, Clone::clone, Ok;
    u128 => u128, Clone::clone, Ok;
    usize => usize, Clone::clone, Ok;
    i32 => i32, Clone::clone, Ok;
    i64 => i64, Clone::clone, Ok;
    i128 => i128, Clone::clone, Ok;
    String => Text, Text::new, |text| Ok(String::from(text));
    Name => Text, Clone::clone, Ok;
    StageName => Text, ToSmolStr::to_smolstr, |text: Text| Ok(StageName::new(&text));
    ValueType => Text, ToSmolStr::to_smolstr, |text: Text| value_type(&text);
    NodeId => u32, |id: &NodeId| id.0, |id| Ok(NodeId(id));
    DagId => u32, |id: &DagId| id.0, |id| Ok(DagId(id));
    UnitId => u32, |id: &UnitId| id.0, |id| Ok(UnitId(id));
    InstructionId => u32, |id: &InstructionId| id.0, |id| Ok(InstructionId(id));
    BlockNumber => u32, |number: &BlockNumber| number.0, |number| Ok(BlockNumber(number));
    // JSON has no infinity, so a weight is stored by its bits.
    Weight => u32, |it: &Weight| it.0.to_bits(), |bits| Ok(Weight(f32::from_bits(bits)));
    IrLine => u32, |line: &IrLine| line.0, |line| super::check::line(line).map(IrLine);
}

fn value_type(text: &str) -> Result<ValueType> {
    ValueType::parse(text).ok_or_else(|| damaged(format!("`{text}` is not a type")))
}

impl<M, S: Mirror<M>> Mirror<Option<M>> for Option<S> {
    fn store(model: &Option<M>, writer: &mut Writer) -> Self {
        model.as_ref().map(|model| S::store(model, writer))
    }

    fn restore(self, reader: &Reader) -> Result<Option<M>> {
        self.map(|stored| stored.restore(reader)).transpose()
    }
}

impl<M, S: Mirror<M>> Mirror<Box<M>> for Box<S> {
    fn store(model: &Box<M>, writer: &mut Writer) -> Self {
        Box::new(S::store(model, writer))
    }

    fn restore(self, reader: &Reader) -> Result<Box<M>> {
        (*self).restore(reader).map(Box::new)
    }
}

impl<M, N, S: Mirror<M>, T: Mirror<N>> Mirror<(M, N)> for (S, T) {
    fn store((first, second): &(M, N), writer: &mut Writer) -> Self {
        (S::store(first, writer), T::store(second, writer))
    }

    fn restore(self, reader: &Reader) -> Result<(M, N)> {
        Ok((self.0.restore(reader)?, self.1.restore(reader)?))
    }
}

impl<M, S: Mirror<M>> Mirror<Range<M>> for (S, S) {
    fn store(range: &Range<M>, writer: &mut Writer) -> Self {
        (S::store(&range.start, writer), S::store(&range.end, writer))
    }

    fn restore(self, reader: &Reader) -> Result<Range<M>> {
        Ok(self.0.restore(reader)?..self.1.restore(reader)?)
    }
}

/// A collection of the model that is stored as a list.
pub(super) trait List: AsRef<[Self::Element]> + FromIterator<Self::Element> {
    type Element;
}

impl<M> List for Vec<M> {
    type Element = M;
}

impl<M> List for Arc<[M]> {
    type Element = M;
}

impl<A: Array> List for SmallVec<A> {
    type Element = A::Item;
}

impl<L: List, S: Mirror<L::Element>> Mirror<L> for Vec<S> {
    fn store(list: &L, writer: &mut Writer) -> Self {
        let elements = list.as_ref().iter();
        elements.map(|model| S::store(model, writer)).collect()
    }

    fn restore(self, reader: &Reader) -> Result<L> {
        let elements = self.into_iter();
        elements.map(|stored| stored.restore(reader)).collect()
    }
}
