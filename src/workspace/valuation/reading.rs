//! How a value is written.

use dagdbg_check::{Values, Word};
use dagdbg_trace::{Node, ResultType, Value};

use crate::phrase::{Phrase, Role};

/// The decimal numbers of up to 32 bits end in one column.
const ALIGNED_DIGITS: usize = "0x00000000".len();

/// One result of a node.
pub(crate) struct Reading {
    pub(crate) word: Word,
    is_float: bool,
    /// Of a vector's elements.
    count: Option<u32>,
    is_big_endian: bool,
}

impl Reading {
    pub(crate) fn of(values: &Values, node: &Node, result: u32) -> Option<Self> {
        let ResultType::Known(ty) = node.types.get(result as usize)? else {
            return None;
        };
        let node = node.id;
        Some(Self {
            word: values.get(Value { node, result })?.clone(),
            is_float: ty.is_float(),
            count: ty.element_count(),
            is_big_endian: values.is_big_endian(),
        })
    }

    /// `-1`, `0.5`, `<1, 2>` or `poison`, if there is a word for it.
    fn number(&self) -> Option<String> {
        if let Some(count) = self.count.filter(|_| self.word.absence().is_none()) {
            let element = |word| Self {
                word,
                count: None,
                ..*self
            };
            let elements = self.word.elements(count).map(|word| element(word).brief());
            let mut elements = Vec::from_iter(elements);
            if self.is_big_endian {
                elements.reverse();
            }
            return Some(format!("<{}>", elements.join(", ")));
        }
        let number = match self.word.to_float().filter(|_| self.is_float) {
            Some(number) if self.word.width() == 32 => Some(format!("{:?}", number as f32)),
            Some(number) => Some(format!("{number:?}")),
            None => self.word.decimal().filter(|_| !self.is_float),
        };
        number.or(self.word.absence().map(str::to_owned))
    }

    fn is_integer(&self) -> bool {
        !self.is_float && self.count.is_none()
    }

    /// The shortest text that says all.
    pub(crate) fn brief(&self) -> String {
        let hexadecimal = self.word.hexadecimal();
        let is_short = |number: &String| number.len() < hexadecimal.len().clamp(7, 9);
        let number = self
            .number()
            .filter(|it| !self.is_integer() || is_short(it));
        number.unwrap_or(hexadecimal)
    }

    /// `12  0x0000000c`, or less if that is wider than `room`.
    pub(crate) fn column(&self, role: Role, room: usize) -> Phrase {
        let hexadecimal = format!("{:>ALIGNED_DIGITS$}", self.word.hexadecimal());
        match self.number() {
            Some(absence) if self.word.absence().is_some() => Phrase::of(Role::Warning, absence),
            Some(number) if number.len() + 2 + hexadecimal.len() <= room => {
                Phrase::of(role, number).with(Role::Dim, format_args!("  {hexadecimal}"))
            }
            _ => Phrase::of(role, self.brief()),
        }
    }

    /// `0xff = -1`.
    pub(crate) fn in_full(&self) -> Phrase {
        if let Some(absence) = self.word.absence() {
            return Phrase::of(Role::Warning, absence);
        }
        let text = Phrase::of(Role::Value, self.word.hexadecimal());
        match self.number() {
            Some(number) => text.with(Role::Dim, " = ").with(Role::Value, number),
            None if self.word.is_defined() => text,
            None => text.with(Role::Dim, ", ? is undefined"),
        }
    }

    /// Its unsigned value, if that is another.
    pub(crate) fn unsigned(&self) -> Option<String> {
        let unsigned = self.word.unsigned_decimal().filter(|_| self.is_integer());
        unsigned.filter(|it| Some(it) != self.word.decimal().as_ref())
    }
}

impl From<Word> for Reading {
    fn from(word: Word) -> Self {
        Self {
            word,
            is_float: false,
            count: None,
            is_big_endian: false,
        }
    }
}
