//! All that a block finds when it starts, in each trial: registers, memory and addresses.
//!
//! An input is drawn when the block's first DAG asks for it, and then stays as it is.

use std::hash::BuildHasher;
use std::ops::Range;

use dagdbg_trace::{ByteOrder, Label, Name};
use dashu_int::{IBig, UBig};
use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::chain::Epoch;
use crate::inputs::Inputs;
use crate::memory::significance;
use crate::survey::{Shape, Survey};
use crate::word::{Word, ones, random_bits};

/// What seed 0 gives, in turn.
const SMALL_NUMBERS: [u8; 8] = [12, 5, 3, 7, 42, 9, 100, 21];
/// Further stack arguments are not looked at to place one.
const MAX_STACK_ARGUMENTS: i32 = 1024;

/// Something that has an address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    Global(Name),
    External(Name),
    Label(Label),
    /// What the thread pointer points at.
    Thread,
    Stack(i32),
    /// What the input with this number points at.
    Pointee(usize),
}

/// One input, in all trials.
pub(crate) struct Source {
    name: Name,
    shape: Shape,
    number: usize,
}

struct Trial {
    inputs: Inputs,
    drawn: Vec<(Name, Word)>,
    memory: FxHashMap<(Epoch, u64), u8>,
    /// The memory that no call can change.
    constants: FxHashMap<u64, u8>,
}

pub(crate) struct World {
    pub(crate) survey: Survey,
    pub(crate) order: ByteOrder,
    trials: Vec<Trial>,
    /// Each object's number, which decides its address.
    objects: FxHashMap<Object, u64>,
    /// How often each name has been given to an input.
    names: FxHashMap<Name, u32>,
    sources: usize,
}

/// How far apart objects are, which is also their alignment.
pub(crate) fn room_for_object(pointer_width: u32) -> u32 {
    if pointer_width < 32 { 0x40 } else { 0x1_0000 }
}

impl World {
    pub(crate) fn new(survey: Survey, inputs: Vec<Inputs>, order: ByteOrder) -> Self {
        let trial = |inputs| Trial {
            inputs,
            drawn: Vec::new(),
            memory: FxHashMap::default(),
            constants: FxHashMap::default(),
        };
        Self {
            survey,
            order,
            trials: inputs.into_iter().map(trial).collect(),
            objects: FxHashMap::default(),
            names: FxHashMap::default(),
            sources: 0,
        }
    }

    /// The inputs that a trial has used, in order.
    pub(crate) fn drawn(&self, trial: usize) -> &[(Name, Word)] {
        &self.trials[trial].drawn
    }

    pub(crate) fn has(&self, object: &Object) -> bool {
        self.objects.contains_key(object)
    }

    pub(crate) fn source(&mut self, name: Name, shape: Shape) -> Source {
        let count = self.names.entry(name.clone()).or_default();
        *count += 1;
        self.sources += 1;
        Source {
            name: match *count {
                1 => name,
                count => format!("{name}#{count}").into(),
            },
            shape,
            number: self.sources - 1,
        }
    }

    /// An object's address in each trial.
    pub(crate) fn addresses(&mut self, object: Object, width: u32) -> Vec<Word> {
        let (object, offset) = match object {
            Object::Stack(index @ ..0) if self.survey.stack_arguments.contains_key(&index) => {
                (Object::Stack(i32::MIN), self.argument_offset(index, width))
            }
            // Such an address needs its upper part rounded up, if it is made of two.
            Object::Global(_) | Object::Label(_) | Object::Thread if width >= 32 => (object, 0x800),
            _ => (object, 0),
        };
        let number = self.number(object);
        let address = |it: &Trial| Word::new(width, place(number, width, it.inputs.seed) + offset);
        self.trials.iter().map(address).collect()
    }

    /// LLVM knows that stack arguments lie side by side, and loads two of them at once.
    fn argument_offset(&self, index: i32, width: u32) -> u64 {
        let slot = u64::from(width.div_ceil(8));
        let aligned = |offset: u64, index| {
            let alignment = self.survey.stack_arguments.get(&index).copied();
            offset.next_multiple_of(alignment.unwrap_or(1).clamp(1, 16))
        };
        let earlier = (index.max(-MAX_STACK_ARGUMENTS) + 1..0).rev();
        let end = earlier.fold(0, |offset, index| aligned(offset, index) + slot);
        aligned(end, index)
    }

    fn number(&mut self, object: Object) -> u64 {
        let next = self.objects.len() as u64;
        *self.objects.entry(object).or_insert(next)
    }

    pub(crate) fn draw(&mut self, source: &Source, width: u32, trial: usize) -> Word {
        let inputs = &self.trials[trial].inputs;
        let word = match inputs.get(&source.name) {
            Some(number) => Word::wrapping(width, number.clone()),
            None => self.generate(source, width, inputs.seed),
        };
        let drawn = &mut self.trials[trial].drawn;
        drawn.push((source.name.clone(), word.clone()));
        word
    }

    /// What memory holds at the start of an epoch. Bytes that nothing has asked for yet are drawn
    /// from `source`, or else are noise.
    pub(crate) fn read(
        &mut self,
        (epoch, range): (Epoch, Range<u64>),
        source: Option<&Source>,
        trial: usize,
    ) -> Word {
        let width = 8 * (range.end - range.start).max(1) as u32;
        let Trial {
            memory, constants, ..
        } = &self.trials[trial];
        let is_new = |at| !memory.contains_key(&(epoch, at)) && !constants.contains_key(&at);
        if let Some(source) = source.filter(|_| range.clone().any(is_new)) {
            let bytes = self.draw(source, width, trial).bits.to_le_bytes();
            let bytes = bytes.iter().copied().chain(std::iter::repeat(0));
            for (address, byte) in self.lowest_first(range.clone()).zip(bytes) {
                let memory = &mut self.trials[trial].memory;
                memory.entry((epoch, address)).or_insert(byte);
            }
        }
        let bytes = self
            .lowest_first(range)
            .rev()
            .map(|address| self.byte(epoch, address, trial));
        Word::new(width, bytes.fold(UBig::ZERO, |high, low| (high << 8) | low))
    }

    /// The addresses of a value's bytes, from the least significant on.
    fn lowest_first(&self, range: Range<u64>) -> impl DoubleEndedIterator<Item = u64> + use<> {
        let order = self.order;
        // The order of addresses and that of significance are the same or opposite.
        range
            .clone()
            .map(move |it| range.start + significance(it, &range, order))
    }

    pub(crate) fn byte(&self, epoch: Epoch, address: u64, trial: usize) -> u8 {
        let trial = &self.trials[trial];
        let constant = trial.constants.get(&address);
        let known = constant.or_else(|| trial.memory.get(&(epoch, address)));
        let noise = || random_for((trial.inputs.seed, epoch, address)).u8(..);
        known.copied().unwrap_or_else(noise)
    }

    pub(crate) fn keep_constant(&mut self, start: u64, word: &Word, trial: usize) {
        let bytes = word
            .elements(word.width / 8)
            .map(|byte| byte.low_u64() as u8);
        let addresses = self.lowest_first(start..start.saturating_add((word.width / 8).into()));
        self.trials[trial].constants.extend(addresses.zip(bytes));
    }

    fn generate(&mut self, source: &Source, width: u32, seed: u64) -> Word {
        let word = Word::wrapping(width, self.any_number(source.number, width, seed));
        match source.shape {
            Shape::Fits(sign, bits) => Word::wrapping(width, word.slice(0, bits).number(sign)),
            Shape::Pointer => {
                let number = self.number(Object::Pointee(source.number));
                // A pointer is also compared, and need not be aligned.
                match seed % 4 {
                    3 => word,
                    _ => Word::new(width, place(number, width, seed)),
                }
            }
            // It may have other uses, for which the other trials are.
            Shape::Count(limit) if seed > 2 && seed % 2 == 1 => {
                Word::new(width, random_for((source.number, seed)).u32(..limit))
            }
            Shape::Any | Shape::Count(_) => word,
        }
    }

    fn any_number(&self, source: usize, width: u32, seed: u64) -> IBig {
        let mut random = random_for((seed, source));
        match seed {
            0 => SMALL_NUMBERS[source % SMALL_NUMBERS.len()].into(),
            1 => IBig::ZERO,
            2 => IBig::NEG_ONE,
            // Inputs must often be equal, to tell `<` from `<=`.
            _ if seed % 8 == 4 || random.u8(..8) == 0 => self.telling(width, &mut random_for(seed)),
            _ => self.telling(width, &mut random),
        }
    }

    fn telling(&self, width: u32, random: &mut Rng) -> IBig {
        let nudge = IBig::from([0, 0, 1, -1][random.usize(..4)]);
        match (random.u8(..10), random.choice(&self.survey.constants)) {
            (0, _) => nudge,
            (1, _) => IBig::from(ones(width - 1)) + 1 + nudge,
            (2, _) => (IBig::ONE << random.usize(..width as usize)) + nudge,
            (3, _) => random.i8(-8..70).into(),
            (4 | 5, Some(&constant)) => nudge + constant,
            // A wide constant is compared with several registers.
            (6, Some(&constant)) => IBig::from(constant) >> (width as usize * random.usize(..4)),
            _ => random_bits(width, random).into(),
        }
    }
}

fn random_for(key: impl std::hash::Hash) -> Rng {
    Rng::with_seed(FxBuildHasher.hash_one(key))
}

/// Objects are laid out anew in each trial, so that a large one does not always reach the next.
fn place(number: u64, width: u32, seed: u64) -> u64 {
    let room = u64::from(room_for_object(width));
    let (first, slots) = if width < 32 { (64, 512) } else { (1, 16384) };
    let stride = match seed {
        0 if width < 32 => 5,
        0 => 1,
        _ => random_for(seed).u64(..slots) | 1,
    };
    room * (first + (number + seed % slots) * stride % slots)
}
