//! The inputs that the user runs a function's blocks on, and the values that they give.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use dagdbg_check::{Inputs, Values, Word};
use dagdbg_trace::{DagId, DagState, FunctionTrace, Graph, Node, ResultType, Value};

use super::phrase::Phrase;
use super::theme::Role;

/// More DAGs than a screen has rows for, before and after.
const CACHE_SIZE: usize = 256;
/// The decimal numbers of up to 32 bits end in one column.
const ALIGNED_DIGITS: usize = "0x00000000".len();

#[derive(Default)]
pub(super) struct Valuation {
    /// For the blocks that have no inputs of their own.
    seed: u64,
    given: BTreeMap<DagId, Inputs>,
    /// Only what is drawn is worked out, and drawing changes nothing else.
    cache: RefCell<Vec<(Arc<Graph>, Rc<Values>)>>,
}

impl Valuation {
    /// The same inputs for another trace. What was given is for the blocks of one function.
    pub(super) fn carried(mut self, is_same_function: bool) -> Self {
        self.cache.get_mut().clear();
        self.given.retain(|_, _| is_same_function);
        self
    }

    pub(super) fn inputs(&self, dag: DagId) -> Inputs {
        let given = self.given.get(&dag).cloned();
        given.unwrap_or_else(|| Inputs::generated(self.seed))
    }

    /// The seed of a block's inputs, unless they were given.
    pub(super) fn seed_of(&self, dag: DagId) -> Option<u64> {
        (!self.given.contains_key(&dag)).then_some(self.seed)
    }

    pub(super) fn give(&mut self, dag: DagId, inputs: Inputs) {
        self.cache.get_mut().clear();
        self.given.insert(dag, inputs);
    }

    /// Generates all inputs anew, from a seed that is `stride` further on.
    pub(super) fn regenerate(&mut self, stride: i64) {
        *self = Self {
            seed: self.seed.saturating_add_signed(stride),
            ..Self::default()
        };
    }

    pub(super) fn values(&self, trace: &FunctionTrace, state: &DagState) -> Rc<Values> {
        let mut cache = self.cache.borrow_mut();
        if let Some((_, known)) = cache.iter().find(|it| Arc::ptr_eq(&it.0, &state.graph)) {
            return known.clone();
        }
        if cache.len() == CACHE_SIZE {
            cache.clear();
        }
        let inputs = self.inputs(state.dag);
        let values = Rc::new(Values::of(trace, state.dag, &state.graph, &inputs));
        cache.push((state.graph.clone(), values.clone()));
        values
    }
}

/// One result of a node.
pub(super) struct Reading {
    pub(super) word: Word,
    is_float: bool,
    /// Of a vector's elements.
    count: Option<u32>,
}

impl Reading {
    pub(super) fn of(values: &Values, node: &Node, result: u32) -> Option<Self> {
        let ResultType::Known(ty) = node.types.get(result as usize)? else {
            return None;
        };
        let node = node.id;
        Some(Self {
            word: values.get(Value { node, result })?.clone(),
            is_float: ty.is_float(),
            count: ty.element_count(),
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
            return Some(format!("<{}>", Vec::from_iter(elements).join(", ")));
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
    pub(super) fn brief(&self) -> String {
        let hexadecimal = self.word.hexadecimal();
        let is_short = |number: &String| number.len() < hexadecimal.len().clamp(7, 9);
        let number = self
            .number()
            .filter(|it| !self.is_integer() || is_short(it));
        number.unwrap_or(hexadecimal)
    }

    /// `12  0x0000000c`, or less if that is wider than `room`.
    pub(super) fn column(&self, role: Role, room: usize) -> Phrase {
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
    pub(super) fn in_full(&self) -> Phrase {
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
    pub(super) fn unsigned(&self) -> Option<String> {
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
        }
    }
}
