//! How a function is called, and where the script keeps its arguments and its result.
//!
//! llc works out the calling convention, on both sides of each call. A signature only has to say
//! the same as the user's IR does, in a spelling that every LLVM reads.

use std::ops::Range;

use dagdbg_check::Word;
use dagdbg_ir::{Attributes, CallingConvention, FloatKind, Function, Module, Type};

use crate::machine::Machine;

/// The attributes of a function that decide where its values are passed.
const SETTINGS: [&str; 6] = [
    "target-cpu",
    "target-features",
    "use-soft-float",
    "min-legal-vector-width",
    "prefer-vector-width",
    "vscale_range",
];

const MAX_PARTS: usize = 512;
const MAX_ALIGNMENT: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub(crate) convention: String,
    pub(crate) parameters: Vec<Passed>,
    /// How many of them are not a stub's room for variadic arguments.
    pub(crate) fixed: usize,
    pub(crate) is_variadic: bool,
    pub(crate) result: Passed,
    /// The parameter that is also the result.
    pub(crate) returned: Option<usize>,
    /// Attributes for a function on either side of the call.
    pub(crate) settings: String,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Passed {
    pub(crate) ty: String,
    pub(crate) attributes: String,
    /// Whether it points at something of which the callee gets a copy.
    pub(crate) is_copied: bool,
    /// Whether its register must be filled by its sign or with zeros, if either.
    pub(crate) extension: Option<Extension>,
    pub(crate) parts: Vec<Part>,
    /// Where its parts lie in [`Memory::values`](crate::machine::Memory::values).
    pub(crate) range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extension {
    Sign,
    Zero,
}

/// A scalar or a vector, which one instruction loads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    /// Its indices in its aggregate, each after a comma.
    pub(crate) path: String,
    pub(crate) ty: String,
    /// Its type in memory, which for integers may be wider.
    pub(crate) container: String,
    pub(crate) offset: usize,
    lanes: usize,
    width: u32,
    /// The bytes that a lane takes.
    stride: usize,
}

/// A signature as the IR has it.
pub(crate) struct Shape<'a> {
    pub(crate) convention: &'a CallingConvention,
    pub(crate) parameters: Vec<(Type, Attributes)>,
    /// If it is variadic, how many words a stub takes after the parameters.
    pub(crate) variadic: Option<usize>,
    pub(crate) result: (&'a Type, Attributes),
    /// The function whose attributes decide which registers there are.
    pub(crate) context: &'a Function,
}

impl<'a> Shape<'a> {
    pub(crate) fn of(function: &'a Function) -> Self {
        let parameters = function.parameters.iter();
        Self {
            convention: &function.convention,
            parameters: parameters
                .map(|it| (it.ty.clone(), it.attributes.clone()))
                .collect(),
            variadic: function.ty.varargs.then_some(0),
            result: (&function.ty.return_type, function.return_attributes.clone()),
            context: function,
        }
    }
}

/// Those attributes of a function that one which calls it, or stands in for it, must share.
pub(crate) fn settings(function: &Function) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "+-,._ ".contains(it);
    let spell = |key: &&str| {
        let value = function.attribute(key)?.trim_matches(['(', ')']);
        value.chars().all(is_plain).then(|| match *key {
            "vscale_range" => format!(" {key}({value})"),
            _ => format!(" \"{key}\"=\"{value}\""),
        })
    };
    SETTINGS.iter().filter_map(spell).collect()
}

impl Signature {
    /// `Err` names what cannot be passed.
    pub(crate) fn new(
        shape: &Shape<'_>,
        module: &Module,
        machine: &Machine,
    ) -> Result<Self, String> {
        let convention = match shape.convention {
            CallingConvention::C => "ccc",
            CallingConvention::Fast => "fastcc",
            CallingConvention::Cold => "coldcc",
            CallingConvention::Other(name) if name.contains("intr") => {
                return Err("the convention of an interrupt handler".to_owned());
            }
            CallingConvention::Other(name) => name,
        };
        // The first word holds the address that is called.
        let mut placer = Placer {
            module,
            machine,
            end: machine.word,
            parts: 0,
            widens: machine.ignores_upper_halves() && *shape.convention == CallingConvention::C,
        };
        let word = (Type::Int(8 * machine.word as u32), Attributes::default());
        let words = std::iter::repeat_n(&word, shape.variadic.unwrap_or(0));
        let parameters = shape
            .parameters
            .iter()
            .chain(words)
            .map(|(ty, attributes)| placer.passed(ty, attributes));
        let signature = Self {
            convention: convention.to_owned(),
            parameters: parameters.collect::<Result<_, _>>()?,
            fixed: shape.parameters.len(),
            is_variadic: shape.variadic.is_some(),
            result: placer.passed(shape.result.0, &shape.result.1)?,
            returned: shape.parameters.iter().position(|(_, it)| it.returned),
            settings: settings(shape.context),
        };
        let room = machine.memory().values;
        match placer.end as u64 <= room.end - room.start {
            true => Ok(signature),
            false => Err(too_large()),
        }
    }

    /// Whether the two pass the same values in the same places.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        let mut parts = self
            .parameters
            .iter()
            .chain([&self.result])
            .flat_map(|it| &it.parts);
        let has_only_integers = parts.all(|part| part.ty.starts_with('i'));
        (
            &self.convention,
            &self.parameters,
            &self.result,
            self.returned,
        ) == (
            &other.convention,
            &other.parameters,
            &other.result,
            other.returned,
        ) && (has_only_integers || self.settings == other.settings)
    }
}

impl Passed {
    /// The bytes of its range that hold a value. `noise` fills the bits above a narrow integer.
    pub(crate) fn encode(&self, value: &[Word], noise: u8, machine: &Machine) -> Vec<u8> {
        let mut bytes = vec![0; self.range.len()];
        for ((part, range), scalar) in self.lanes().zip(value) {
            let lane = &mut bytes[range];
            lane.fill(noise);
            let own = scalar.to_le_bytes();
            lane.iter_mut()
                .zip(&own)
                .for_each(|(byte, own)| *byte = *own);
            if let spare @ 1.. = part.width % 8 {
                lane[part.width as usize / 8] |= noise << spare;
            }
            machine.reorder(lane);
        }
        bytes
    }

    pub(crate) fn decode(&self, bytes: &[u8], machine: &Machine) -> Vec<Word> {
        let scalar = |(part, range): (&Part, Range<usize>)| {
            let mut lane = bytes[range].to_vec();
            machine.reorder(&mut lane);
            Word::from_le_bytes(part.width, &lane)
        };
        self.lanes().map(scalar).collect()
    }

    /// The harness extends an integer as its attribute says. llc leaves that out wherever the ABI
    /// has the other side do it, so the bits above the integer then show what that side did.
    pub(crate) fn is_extended(&self, bytes: &[u8], machine: &Machine) -> bool {
        let (Some(extension), Some((part, range))) = (self.extension, self.lanes().next()) else {
            return true;
        };
        let mut lane = bytes[range].to_vec();
        machine.reorder(&mut lane);
        let bit = |position: usize| lane[position / 8] >> (position % 8) & 1 == 1;
        let width = part.width as usize;
        let filling = extension == Extension::Sign && bit(width - 1);
        (width..8 * lane.len()).all(|position| bit(position) == filling)
    }

    /// Where each scalar lies within its range.
    fn lanes(&self) -> impl Iterator<Item = (&Part, Range<usize>)> {
        self.parts.iter().flat_map(move |part| {
            let start = move |lane| part.offset - self.range.start + lane * part.stride;
            (0..part.lanes).map(move |lane| (part, start(lane)..start(lane + 1)))
        })
    }
}

/// Gives each part of a signature its place.
struct Placer<'a> {
    module: &'a Module,
    machine: &'a Machine,
    end: usize,
    parts: usize,
    /// Whether a narrow integer is passed as a word, so that all of its register gets noise.
    widens: bool,
}

impl Placer<'_> {
    fn passed(&mut self, ty: &Type, attributes: &Attributes) -> Result<Passed, String> {
        let (start, mut parts) = (self.end, Vec::new());
        self.split(ty, String::new(), &mut parts)?;
        let mut passed = Passed {
            ty: self.spell(ty)?,
            attributes: String::new(),
            is_copied: attributes.byval.is_some(),
            extension: match (attributes.signext, attributes.zeroext) {
                (true, _) if ty.is_int() => Some(Extension::Sign),
                (_, true) if ty.is_int() => Some(Extension::Zero),
                _ => None,
            },
            parts,
            range: start..self.end,
        };
        let flags = [
            (attributes.zeroext, " zeroext"),
            (attributes.signext, " signext"),
            (attributes.inreg, " inreg"),
            (attributes.sret, " sret(i8)"),
        ];
        passed
            .attributes
            .extend(flags.iter().filter(|it| it.0).map(|it| it.1));
        match attributes.special_place {
            Some(place @ ("nest" | "swiftself")) => passed.attributes.extend([" ", place]),
            Some(place) => return Err(format!("a `{place}` parameter")),
            None => {}
        }
        let is_narrow = ty.int_bits().is_some_and(|bits| (8..64).contains(&bits));
        if self.widens && is_narrow && passed.attributes.is_empty() {
            let part = &mut passed.parts[0];
            (passed.ty, part.ty) = (part.container.clone(), part.container.clone());
        }
        if let (Some(copied), [pointer]) = (&attributes.byval, &mut passed.parts[..]) {
            let copied = self.spell(copied)?;
            passed.ty = format!("{copied}*");
            (pointer.ty, pointer.container) = (passed.ty.clone(), passed.ty.clone());
            passed.attributes += &format!(" byval({copied})");
            passed
                .attributes
                .extend(attributes.align.map(|it| format!(" align {it}")));
        }
        Ok(passed)
    }

    fn split(&mut self, ty: &Type, path: String, parts: &mut Vec<Part>) -> Result<(), String> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return Err(too_large());
        }
        if ty.is_aggregate() {
            let module = self.module;
            for (index, member) in (0..).map_while(|at| Some((at, module.member_type(ty, at)?))) {
                self.split(member, format!("{path}, {index}"), parts)?;
            }
        } else if *ty != Type::Void {
            parts.push(self.part(ty, path)?);
        }
        Ok(())
    }

    fn part(&mut self, ty: &Type, path: String) -> Result<Part, String> {
        let spelled = self.spell(ty)?;
        let (lanes, least) = match ty {
            Type::Vector { length, .. } => (*length as usize, 1),
            _ => (1, self.machine.word),
        };
        let width = match ty.scalar() {
            Type::Int(bits) => *bits,
            Type::Float(kind) => kind.bits(),
            _ => 8 * self.machine.word as u32,
        };
        let mut stride = width.div_ceil(8) as usize;
        let mut container = spelled.clone();
        if ty.scalar().is_int() {
            stride = stride.next_power_of_two().max(least);
            container = match ty {
                Type::Vector { .. } => format!("<{lanes} x i{}>", 8 * stride),
                _ => format!("i{}", 8 * stride),
            };
        }
        let size = (lanes * stride).next_power_of_two();
        let offset = self.end.next_multiple_of(size.min(MAX_ALIGNMENT));
        self.end = offset + size;
        Ok(Part {
            path,
            ty: spelled,
            container,
            offset,
            lanes,
            width,
            stride,
        })
    }

    /// Every pointer becomes `i8*`, and every struct a literal one.
    fn spell(&self, ty: &Type) -> Result<String, String> {
        const MAX_LENGTH: usize = 1 << 16;
        let unsupported = || format!("a value of type `{ty}`");
        let text = match ty {
            Type::Float(FloatKind::PpcFp128) => return Err(unsupported()),
            Type::Void | Type::Int(_) | Type::Float(_) => ty.to_string(),
            Type::Pointer {
                address_space: 0, ..
            } => "i8*".to_owned(),
            Type::Array { length, element } => format!("[{length} x {}]", self.spell(element)?),
            Type::Vector {
                length,
                scalable: false,
                element,
            } => {
                format!("<{length} x {}>", self.spell(element)?)
            }
            _ => {
                let body = self.module.struct_type(ty).ok_or_else(unsupported)?;
                let fields = body.fields.iter().map(|field| self.spell(field));
                let fields = fields.collect::<Result<Vec<_>, _>>()?.join(", ");
                match body.packed {
                    true => format!("<{{ {fields} }}>"),
                    false => format!("{{ {fields} }}"),
                }
            }
        };
        (text.len() <= MAX_LENGTH)
            .then_some(text)
            .ok_or_else(too_large)
    }
}

impl Part {
    pub(crate) fn alignment(&self) -> usize {
        (self.lanes * self.stride)
            .next_power_of_two()
            .min(MAX_ALIGNMENT)
    }
}

fn too_large() -> String {
    "more or larger values than dagdbg can pass".to_owned()
}
