//! Trying every value of each narrow field.
//!
//! A field is the few bits of an input that some use depends on, as a truncation, a mask or the
//! count of a shift does. They are found by going backwards with the bits that each use demands.

use dagdbg_trace::Name;
use dashu_int::UBig;
use dashu_int::ops::BitTest;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Derivations;
use crate::column::{Call, Column, Columns};
use crate::inputs::Inputs;
use crate::operation::Operation;
use crate::survey::Role;
use crate::word::{Sign, Word, low_bits, ones};
use crate::world::{Source, random_for};

const MAX_FIELD_BITS: usize = 8;
/// Fields that have no more bits than this together take every combination of their values.
const MAX_JOINT_BITS: usize = 10;
/// How many different demands are followed through one value.
const MAX_DEMANDS: usize = 4;
/// The seed of a sweep's first step. No other trial has one so high.
const FIRST_SEED: u64 = 1 << 32;

type Demands = SmallVec<[UBig; 1]>;

/// The trials in which the fields count up, while all else is generated.
#[derive(Default)]
pub(crate) struct Sweep {
    fields: FxHashMap<Name, Vec<Field>>,
    steps: u64,
}

struct Field {
    /// Its bits in the input, from the lowest on.
    positions: Vec<usize>,
    /// In step `n` it has the low bits of `(n >> shift) * factor`.
    shift: usize,
    factor: u64,
}

impl Sweep {
    pub(super) fn of(derivations: &Derivations<'_>) -> Self {
        let demands = demands(derivations);
        let sources = derivations.sources.iter();
        let demanded = sources.filter_map(|(column, it)| Some((*it, demands.get(column)?)));
        let mut masks = Vec::from_iter(demanded.flat_map(|(source, demands)| {
            fields(source, demands)
                .into_iter()
                .map(move |mask| (source, mask))
        }));
        masks.sort_by_key(|(source, _)| source.id);
        let sizes = || masks.iter().map(|(_, mask)| mask.count_ones());
        let joint = Some(sizes().sum()).filter(|bits| *bits <= MAX_JOINT_BITS);
        let mut sweep = Self {
            fields: FxHashMap::default(),
            steps: sizes().max().map_or(0, |bits| 1 << joint.unwrap_or(bits)),
        };
        let mut taken = 0;
        for (source, mask) in &masks {
            // An odd factor gives every value too, but in an order of its own.
            let (shift, factor) = match joint {
                Some(_) => (taken, 1),
                None => (0, random_for(taken).u64(..) | 1),
            };
            taken += mask.count_ones();
            let positions = (0..mask.bit_len()).filter(|it| mask.bit(*it)).collect();
            let fields = sweep.fields.entry(source.name.clone()).or_default();
            fields.push(Field {
                positions,
                shift,
                factor,
            });
        }
        sweep
    }

    pub(super) fn trials(&self) -> impl Iterator<Item = Inputs> {
        (FIRST_SEED..FIRST_SEED + self.steps).map(Inputs::generated)
    }

    pub(crate) fn has_seed(seed: u64) -> bool {
        seed >= FIRST_SEED
    }

    /// Puts into an input's fields what they have in the trial of this seed.
    pub(crate) fn apply(&self, source: &Source, mut word: Word, seed: u64) -> Word {
        let step = seed.checked_sub(FIRST_SEED);
        let Some((step, fields)) = step.and_then(|it| Some((it, self.fields.get(&source.name)?)))
        else {
            return word;
        };
        for field in fields {
            let value = (step >> field.shift).wrapping_mul(field.factor);
            for (index, position) in field.positions.iter().enumerate() {
                match (value >> index) & 1 {
                    0 => word.bits.clear_bit(*position),
                    _ => word.bits.set_bit(*position),
                }
            }
        }
        source.fitted(word)
    }
}

/// The narrow ones among the demands on an input. Those that overlap become one if that is narrow
/// too, and otherwise the earlier is kept.
fn fields(source: &Source, demands: &Demands) -> Vec<UBig> {
    let free = match source.shape.role {
        Role::Fits(_, bits) => ones(bits),
        _ => ones(source.width),
    };
    let mut fields: Vec<UBig> = Vec::new();
    for demand in demands.iter().map(|demand| demand & &free) {
        let overlaps = |field: &UBig| !(field & &demand).is_zero();
        let met = fields.iter().filter(|field| overlaps(field));
        let whole = met.fold(demand.clone(), |whole, field| whole | field);
        if (1..=MAX_FIELD_BITS).contains(&whole.count_ones()) {
            fields.retain(|field| !overlaps(field));
            fields.push(whole);
        }
    }
    fields
}

/// For each value that an operation uses, the sets of its bits that are depended on.
fn demands(derivations: &Derivations<'_>) -> FxHashMap<Column, Demands> {
    let (columns, mut all) = (derivations.columns, FxHashMap::<_, Demands>::default());
    for (result, call) in derivations.calls.iter().rev() {
        let whole = || smallvec![ones(columns.width(*result))];
        let wanted = all.remove(result).unwrap_or_else(whole);
        let operands = call.1.iter().enumerate();
        for (position, operand) in operands.filter(|(_, it)| !columns.is_uniform(**it)) {
            let demands = all.entry(*operand).or_default();
            for wanted in &wanted {
                let demand = demand(columns, call, position, wanted);
                add(demands, low_bits(demand, columns.width(*operand)));
            }
        }
    }
    all
}

/// Keeps the narrowest demands.
fn add(demands: &mut Demands, demand: UBig) {
    if !demand.is_zero() && !demands.contains(&demand) {
        let position = demands.partition_point(|it| it.count_ones() <= demand.count_ones());
        demands.insert(position, demand);
        demands.truncate(MAX_DEMANDS);
    }
}

/// The bits of an operand on which the `wanted` bits of a result depend.
fn demand(columns: &Columns, (function, operands): &Call, position: usize, wanted: &UBig) -> UBig {
    use Operation::*;
    let (width, first_width) = (
        columns.width(operands[position]),
        columns.width(operands[0]),
    );
    let constant = || {
        let other = operands.iter().find(|it| columns.is_uniform(**it))?;
        Some(columns.word(*other, 0).bits)
    };
    let count = || Some(columns.as_constant(operands[1])?.min(width.into()) as usize);
    let with_sign = |sign, bits: UBig| match sign == Sign::Signed && bits.bit_len() > width as usize
    {
        true => bits | (UBig::ONE << (width as usize - 1)),
        false => bits,
    };
    let demand = match (function.operation, position) {
        (ShiftLeft | ShiftRight(_), 1) | (FunnelLeft | FunnelRight, 2) => {
            Some(ones(first_width.next_power_of_two().ilog2()))
        }
        (ShiftLeft, _) => count().map(|count| wanted >> count),
        (ShiftRight(sign), _) => count().map(|count| with_sign(sign, wanted << count)),
        (And, _) => Some(constant().map_or_else(|| wanted.clone(), |mask| wanted & mask)),
        (Wrapping(_), _) => Some(ones(wanted.bit_len() as u32)),
        (Resize(sign), _) => Some(with_sign(sign, wanted.clone())),
        (Slice(start), _) => Some(wanted << start as usize),
        (Join, 1) => Some(wanted >> first_width as usize),
        (Or | Xor | Join | AnyExtend | Freeze | Pad | Assert(..), _) | (Select, 1..) => {
            Some(wanted.clone())
        }
        _ => None,
    };
    demand.unwrap_or_else(|| ones(width))
}
