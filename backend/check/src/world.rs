//! All that a block finds when it starts, in each trial: registers, memory and addresses.
//!
//! An input is drawn when the block's first DAG asks for it, and then stays as it is.

mod generator;
mod memory;
mod source;

use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use dagdbg_trace::{ByteOrder, Label, Name};
use dashu_int::IBig;
use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::chain::Epoch;
use crate::inputs::{Input, Inputs};
use crate::plan::{Plan, Sweep};
use crate::survey::{Role, Shape, Survey};
use crate::word::Word;
use memory::Memory;
pub(crate) use source::{Source, SourceId};

type Bytes = SmallVec<[u8; 16]>;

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
    /// What an input points at.
    Pointee(SourceId),
}

struct Trial {
    seed: u64,
    given: FxHashMap<Name, IBig>,
    memory: Memory,
}

pub(crate) struct World {
    pub(crate) survey: Rc<Survey>,
    pub(crate) order: ByteOrder,
    sweep: Sweep,
    trials: Vec<Trial>,
    /// Each object's number, which decides its address.
    objects: FxHashMap<Object, u64>,
    /// How often each name has been given to an input.
    names: FxHashMap<Name, u32>,
    sources: Vec<Source>,
    /// For each of those, the trials that have used it.
    users: Vec<Vec<bool>>,
}

/// How far apart objects are, which is also their alignment.
pub(crate) fn room_for_object(pointer_width: u32) -> u32 {
    if pointer_width < 32 { 0x40 } else { 0x1_0000 }
}

impl World {
    pub(crate) fn new(plan: Plan, order: ByteOrder) -> Self {
        let trial = |inputs: &Inputs| Trial {
            seed: inputs.seed,
            given: inputs
                .given()
                .map(|(name, it)| (name.clone(), it.clone()))
                .collect(),
            memory: Memory::new(inputs.seed),
        };
        Self {
            survey: plan.survey,
            order,
            sweep: plan.sweep,
            trials: plan.trials.iter().map(trial).collect(),
            objects: FxHashMap::default(),
            names: FxHashMap::default(),
            sources: Vec::new(),
            users: Vec::new(),
        }
    }

    /// The inputs that a trial has used, in order.
    pub(crate) fn drawn(&self, trial: usize) -> Vec<Input> {
        let used = self.sources.iter().filter(|it| self.users[it.id.0][trial]);
        used.flat_map(|it| it.inputs(&self.value(it, trial)))
            .collect()
    }

    /// What gives a trial again, with all that it has used spelled out.
    pub(crate) fn inputs(&self, trial: usize) -> Inputs {
        Inputs::generated(self.trials[trial].seed).with_values(&self.drawn(trial))
    }

    pub(crate) fn has(&self, object: &Object) -> bool {
        self.objects.contains_key(object)
    }

    pub(crate) fn get(&self, id: SourceId) -> &Source {
        &self.sources[id.0]
    }

    pub(crate) fn memory(&self, trial: usize) -> &Memory {
        &self.trials[trial].memory
    }

    pub(crate) fn source(&mut self, name: Name, shape: Shape, width: u32) -> SourceId {
        let count = self.names.entry(name.clone()).or_default();
        *count += 1;
        let name = match *count {
            1 => name,
            count => format!("{name}#{count}").into(),
        };
        let id = SourceId(self.sources.len());
        if shape.role == Role::Pointer {
            self.number(Object::Pointee(id));
        }
        self.sources
            .push(Source::new(id, name, (shape, width), self.order));
        self.users.push(vec![false; self.trials.len()]);
        id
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
        let address = |it: &Trial| Word::new(width, place(number, width, it.seed) + offset);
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

    pub(crate) fn draw(&mut self, id: SourceId, trial: usize) -> Word {
        self.users[id.0][trial] = true;
        self.value(self.get(id), trial)
    }

    fn value(&self, source: &Source, trial: usize) -> Word {
        let Trial { seed, given, .. } = &self.trials[trial];
        let lane = |(lane, name)| match given.get::<Name>(name) {
            Some(number) => Word::wrapping(source.lane_width(), number.clone()),
            None => source.fitted(self.generate(source, lane, *seed)),
        };
        let word = source.joined(source.names.iter().enumerate().map(lane));
        self.sweep.apply(source, word, *seed)
    }

    fn generate(&self, source: &Source, lane: usize, seed: u64) -> Word {
        let (width, is_swept) = (source.lane_width(), Sweep::has_seed(seed));
        // Some trials leave the role aside: a pointer is also compared and need not be aligned,
        // and a count may have other uses. A sweep has no trial to spare.
        match source.shape.role {
            Role::Pointer if seed % 4 != 3 || is_swept => {
                let number = self.objects[&Object::Pointee(source.id)];
                Word::new(width, place(number, width, seed))
            }
            Role::Count(limit) if (seed > 2 && seed % 2 == 1) || is_swept => Word::new(
                width,
                random_for((source.id.0, seed + lane as u64)).u32(..limit),
            ),
            _ => generator::number(source, lane, seed, &self.survey.constants),
        }
    }

    /// What memory holds at the start of an epoch. Bytes that nothing has asked for yet are drawn
    /// from `source`, or else are noise.
    pub(crate) fn read(
        &mut self,
        (epoch, range): (Epoch, Range<u64>),
        source: Option<SourceId>,
        trial: usize,
    ) -> Word {
        let mut bytes = match source {
            Some(source) => {
                let mut bytes = bytes_of(&self.draw(source, trial), self.order);
                self.trials[trial]
                    .memory
                    .fill(epoch, range.start, &mut bytes);
                bytes
            }
            None => range.map(|at| self.memory(trial).byte(epoch, at)).collect(),
        };
        if self.order == ByteOrder::Big {
            bytes.reverse();
        }
        Word::from_le_bytes(8 * bytes.len() as u32, &bytes)
    }

    pub(crate) fn keep_constant(&mut self, start: u64, word: &Word, trial: usize) {
        let bytes = bytes_of(word, self.order);
        self.trials[trial].memory.keep_constant(start, &bytes);
    }
}

/// By rising address.
fn bytes_of(word: &Word, order: ByteOrder) -> Bytes {
    let mut bytes = match word.as_narrow() {
        Some(bits) => Bytes::from_slice(&bits.to_le_bytes()[..word.width.div_ceil(8) as usize]),
        None => word.to_le_bytes().into(),
    };
    if order == ByteOrder::Big {
        bytes.reverse();
    }
    bytes
}

pub(crate) fn random_for(key: impl std::hash::Hash) -> Rng {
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
