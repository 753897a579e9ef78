//! Names each input and gives it a value. A pointer gets a slot of the arena to itself.

use std::fmt::{self, Display};
use std::ops::Range;

use dagdbg_ir::{Attributes, FunctionId, GlobalKind, InstructionKind, Promises, Type};
use dagdbg_trace::Name;
use smol_str::format_smolstr;

use crate::inputs::{Input, Inputs};
use crate::interpreter::{Origin, Traced};
use crate::program::{Image, Ram, Stop};
use crate::reference::generator::{self, Style, random_for};
use crate::word::Word;

/// Memory that is read after so many inputs keeps its initializer, or holds noise.
const MAX_INPUTS: usize = 400;
const USUAL_INPUTS: usize = 32;
/// A chain of pointers ends in null at this length.
const MAX_DEPTH: u8 = 6;

pub(crate) struct Drawn {
    pub(crate) name: Name,
    pub(crate) word: Word,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Integer,
    Float,
    Pointer,
}

/// The first pointer into a slot, after which the slot's bytes are named.
struct Owner {
    slot: Range<u64>,
    name: Name,
    address: u64,
    /// How many loads lead to it.
    depth: u8,
}

pub(super) struct Drawer<'d> {
    pub(super) image: &'d Image,
    pub(super) inputs: &'d Inputs,
    pub(super) drawn: Vec<Drawn>,
    function: FunctionId,
    /// The inputs that lie in memory, at their addresses.
    placed: Vec<(u64, Word)>,
    owners: Vec<Owner>,
}

impl Drawn {
    pub(crate) fn input(&self) -> Input {
        Input {
            is_float: self.kind == Kind::Float,
            ..Input::new(self.name.clone(), self.word.clone())
        }
    }
}

impl<'d> Drawer<'d> {
    pub(super) fn new(image: &'d Image, inputs: &'d Inputs, function: FunctionId) -> Self {
        Self {
            image,
            inputs,
            drawn: Vec::with_capacity(USUAL_INPUTS),
            function,
            placed: Vec::with_capacity(USUAL_INPUTS),
            owners: Vec::new(),
        }
    }

    pub(super) fn inputs_drawn(&self) -> Inputs {
        let named = self.drawn.iter().map(Drawn::input);
        self.inputs.with_values(&Vec::from_iter(named))
    }

    /// An argument or a result. The scalars of a larger value are `%v[0]`, `%v[1]` and so on.
    pub(super) fn value(
        &mut self,
        name: &str,
        ty: &Type,
        attributes: &Attributes,
    ) -> Result<Traced, Stop> {
        let scalars = self.image.types.scalars(ty)?;
        let mut traced = Traced::default();
        for (position, scalar) in scalars.into_iter().enumerate() {
            let name = match scalar == ty {
                true => name.into(),
                false => format_smolstr!("{name}[{position}]"),
            };
            let mut promises = attributes.promises.as_deref().cloned().unwrap_or_default();
            promises.nonnull |= attributes.sret || attributes.byval.is_some();
            traced.origin = traced.origin.or(self.next_origin());
            traced
                .value
                .push(self.draw(name, scalar, Some(&promises), 0)?);
        }
        Ok(traced)
    }

    fn next_origin(&self) -> Origin {
        self.drawn.len().try_into().ok()
    }

    /// Puts an input where a load is about to read, if nothing has touched those bytes.
    pub(super) fn supply(
        &mut self,
        ram: &mut Ram<'_>,
        address: u64,
        ty: &Type,
        promises: Option<&Promises>,
    ) -> Origin {
        let types = &self.image.types;
        if self.image.stack.contains(&address) || self.drawn.len() >= MAX_INPUTS {
            return None;
        }
        let width = types.width(ty).ok()? * types.count(ty).ok()? as u32;
        let size = u64::from(width.div_ceil(8));
        ram.is_untouched(address..address + size).then_some(())?;
        let name = format_smolstr!("[{}]", self.address_name(address));
        let depth = match self.owner(address) {
            Some(owner) => owner.depth + 1,
            None if self.is_free_to_draw(ram, address, ty, &name) => 1,
            None => return None,
        };
        let origin = self.next_origin();
        let whole = if ty == ty.scalar() {
            ty
        } else {
            &Type::Int(width)
        };
        let word = self.draw(name, whole, promises, depth).ok()?;
        let word = word.slice(0, 8 * size as u32);
        ram.store(address, &word);
        self.placed.push((address, word));
        origin
    }

    /// Whether a variable's bytes are an input. Its initializer is the likeliest to make sense.
    fn is_free_to_draw(&self, ram: &mut Ram<'_>, address: u64, ty: &Type, name: &str) -> bool {
        let variable = self.image.variable_at(address);
        let Some(variable) = variable.filter(|it| it.is_shared && !it.is_constant) else {
            return false;
        };
        let kind = &self.image.types.module.global(variable.id).kind;
        let is_initialized = matches!(kind, GlobalKind::Variable(it) if it.initializer.is_some());
        let size = self.image.types.pointer_width().min(64) / 8;
        let is_pointing = ty.is_pointer() && ram.read(address, size) != Some(0);
        let is_kept = is_pointing || self.inputs.seed.is_multiple_of(9);
        !(is_initialized && is_kept) || self.inputs.get(name).is_some()
    }

    fn draw(
        &mut self,
        name: Name,
        ty: &Type,
        promises: Option<&Promises>,
        depth: u8,
    ) -> Result<Word, Stop> {
        let (width, seed) = (self.image.types.width(ty)?, self.inputs.seed);
        let kind = match ty {
            Type::Pointer { .. } => Kind::Pointer,
            Type::Float(_) => Kind::Float,
            _ => Kind::Integer,
        };
        let word = match self.inputs.get(&name) {
            Some(number) => Word::wrapping(width, number.clone()),
            None if kind == Kind::Pointer => Word::new(width, self.pointer(&name, promises, depth)),
            None => generator::within(
                generator::number(seed, &name, self.drawn.len(), ty, width),
                promises,
            ),
        };
        let address = word.low_u64();
        let slot = self.image.slot(address).filter(|_| kind == Kind::Pointer);
        if let Some(slot) = slot.filter(|_| self.owner(address).is_none()) {
            self.owners.push(Owner {
                slot,
                name: name.clone(),
                address,
                depth,
            });
        }
        self.drawn.push(Drawn {
            name,
            word: word.clone(),
            kind,
        });
        Ok(word)
    }

    fn pointer(&self, name: &str, promises: Option<&Promises>, depth: u8) -> u64 {
        let mut random = random_for((self.inputs.seed, name));
        let style = Style::of(self.inputs.seed);
        let is_null = match style {
            Style::Small | Style::Ones => depth > 2,
            Style::Zeros => depth > 0,
            _ => depth >= MAX_DEPTH || random.u8(..16) <= 2 * depth,
        };
        if is_null && promises.is_none_or(|it| !it.nonnull && it.dereferenceable == 0) {
            return 0;
        }
        let earlier = random
            .choice(&self.owners)
            .filter(|_| style == Style::Alike);
        if let Some(owner) = earlier.filter(|_| may_alias(self.image, self.function)) {
            return owner.address + [0, 0, 1, 2, 4, 8, 16][random.usize(..7)];
        }
        let mut fresh = self.image.slot_pointers().skip(self.owners.len());
        let fresh = fresh.find(|address| self.owner(*address).is_none());
        // An address that is not aligned shows an access that takes more for granted than it may.
        let is_askew = style == Style::Mixed && random.u8(..16) == 0;
        fresh.map_or(0, |it| it + if is_askew { 1 << random.u8(..4) } else { 0 })
    }

    fn owner(&self, address: u64) -> Option<&Owner> {
        self.owners.iter().find(|it| it.slot.contains(&address))
    }

    /// What is at or before an address and has a name, and the distance from there.
    fn place(&self, address: u64) -> (Name, i64) {
        let owner = self.owner(address).map(|it| (it.name.clone(), it.address));
        let variable =
            || (self.image.variable_at(address)).map(|it| (self.image.name(it.id), it.range.start));
        let (name, start) =
            (owner.or_else(variable)).unwrap_or_else(|| (format_smolstr!("{address:#x}"), address));
        (name, address.wrapping_sub(start).cast_signed())
    }

    pub(super) fn address_name(&self, address: u64) -> impl Display {
        let (name, offset) = self.place(address);
        fmt::from_fn(move |f| match offset {
            0 => f.write_str(&name),
            _ => write!(f, "{name}{offset:+}"),
        })
    }

    /// The parts of a chunk that are the function's to change, with their places.
    pub(super) fn places_in(
        &self,
        chunk: Range<u64>,
    ) -> impl Iterator<Item = (Range<u64>, (Name, i64))> {
        let variables = self.image.variables_in(chunk.clone());
        let variables = variables.filter(|it| it.is_shared && !it.is_constant);
        let ranges = variables.map(|it| &it.range).chain([&self.image.arena]);
        let parts = ranges.map(move |it| it.start.max(chunk.start)..it.end.min(chunk.end));
        let parts = parts.filter(|it| !it.is_empty());
        parts.map(|it| (it.clone(), self.place(it.start)))
    }

    /// Memory as it was when the function started.
    pub(super) fn first_memory(&self) -> Ram<'d> {
        let mut ram = Ram::new(self.image);
        for (address, word) in &self.placed {
            ram.store(*address, word);
        }
        ram
    }
}

/// Whether two of a function's pointers may be the same. Any promise about that rules it out,
/// and so does a call to a function of the module, which may make one.
pub(crate) fn may_alias(image: &Image, id: FunctionId) -> bool {
    let module = &image.types.module;
    let is_apart = |it: &Attributes| it.noalias || it.sret || it.byval.is_some();
    let is_promising = |kind: &InstructionKind| match kind {
        InstructionKind::Call(call) | InstructionKind::Invoke { call, .. } => {
            let callee = call.direct_callee().map(|it| &module.global(it).kind);
            let function = match callee {
                Some(GlobalKind::Function(function)) => module.function(*function),
                _ => return true,
            };
            function.is_definition()
                || is_apart(&function.return_attributes)
                || is_apart(&call.return_attributes)
        }
        _ => false,
    };
    let mut parameters = module.function(id).parameters.iter();
    !parameters.any(|it| is_apart(&it.attributes))
        && image.body(id).is_ok_and(|body| {
            let mut instructions = body.blocks().flat_map(|(_, block)| &block.instructions);
            !body.has_alias_metadata() && !instructions.any(|it| is_promising(&it.kind))
        })
}
