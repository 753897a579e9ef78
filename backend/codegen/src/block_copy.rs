//! `memcpy`, `memmove` and `memset`: a few loads and stores if the size is small and known, and
//! otherwise a call.

use dagdbg_trace::ValueType;

use crate::calls::{Call, external, lower_call};
use crate::dag::{Access, Dag, Extension, Opcode, Place, Value, bits_of};
use crate::fault::{Fault, Result};

/// How many stores are worth saving a call, as in LLVM.
const MAX_STORES: usize = 8;

/// A copy that cannot be a call is this many stores at most.
const MAX_FORCED_STORES: usize = 1 << 15;

/// Memory from an address on.
pub(crate) struct Region {
    pub(crate) address: Value,
    pub(crate) place: Place,
    pub(crate) is_volatile: bool,
}

/// What one load or store moves.
#[derive(Clone, Copy)]
struct Piece {
    offset: u64,
    ty: ValueType,
}

impl Region {
    pub(crate) fn new(address: Value, place: Place) -> Self {
        Self {
            address,
            place,
            is_volatile: false,
        }
    }

    fn at(&self, dag: &mut Dag<'_>, piece: Piece) -> (Value, Access) {
        let access = Access {
            is_volatile: self.is_volatile,
            ..Access::new(piece.ty, self.place.plus(piece.offset))
        };
        (
            dag.with_constant(Opcode::Add, self.address, piece.offset.into()),
            access,
        )
    }

    fn load(&self, dag: &mut Dag<'_>, chain: Value, piece: Piece) -> [Value; 2] {
        let (address, access) = self.at(dag, piece);
        dag.load(chain, address, access)
    }

    fn store(&self, dag: &mut Dag<'_>, chain: Value, value: Value, piece: Piece) -> Value {
        let (address, access) = self.at(dag, piece);
        dag.store(chain, value, address, access)
    }
}

/// Cuts `size` bytes into the widest aligned pieces, unless that makes more than `limit`.
fn pieces(dag: &Dag<'_>, size: u64, align: u64, limit: usize) -> Option<Vec<Piece>> {
    let widest = align.min(u64::from(bits_of(dag.context.target.pointer_type) / 8));
    let mut pieces = Vec::new();
    let mut offset = 0;
    while offset < size && pieces.len() < limit {
        let bytes = widest.min(1 << (size - offset).ilog2());
        pieces.push(Piece {
            offset,
            ty: ValueType::Integer(8 * bytes as u32),
        });
        offset += bytes;
    }
    (offset == size).then_some(pieces)
}

fn few_pieces(dag: &Dag<'_>, size: Value, align: u64) -> Option<Vec<Piece>> {
    pieces(
        dag,
        u64::try_from(dag.as_constant(size)?.unsigned()).ok()?,
        align,
        MAX_STORES,
    )
}

fn common_align(to: &Region, from: &Region) -> u64 {
    to.place.align().min(from.place.align())
}

/// Each of these returns the chain.
pub(crate) fn copy(
    dag: &mut Dag<'_>,
    chain: Value,
    to: &Region,
    from: &Region,
    size: Value,
) -> Result<Value> {
    match few_pieces(dag, size, common_align(to, from)) {
        Some(pieces) => Ok(copy_pieces(dag, chain, to, from, &pieces)),
        None => call(dag, chain, "memcpy", [to.address, from.address, size]),
    }
}

pub(crate) fn copy_inline(
    dag: &mut Dag<'_>,
    chain: Value,
    to: &Region,
    from: &Region,
    size: u64,
) -> Result<Value> {
    let pieces = pieces(dag, size, common_align(to, from), MAX_FORCED_STORES);
    let pieces =
        pieces.ok_or_else(|| Fault::unsupported(format!("copying {size} bytes without a call")))?;
    Ok(copy_pieces(dag, chain, to, from, &pieces))
}

fn copy_pieces(
    dag: &mut Dag<'_>,
    chain: Value,
    to: &Region,
    from: &Region,
    pieces: &[Piece],
) -> Value {
    let mut chains = Vec::new();
    for &piece in pieces {
        let [value, loaded] = from.load(dag, chain, piece);
        chains.extend([loaded, to.store(dag, chain, value, piece)]);
    }
    after_all(dag, chain, &chains)
}

/// The regions may overlap, so everything is read before anything is written.
pub(crate) fn move_bytes(
    dag: &mut Dag<'_>,
    chain: Value,
    to: &Region,
    from: &Region,
    size: Value,
) -> Result<Value> {
    let Some(pieces) = few_pieces(dag, size, common_align(to, from)) else {
        return call(dag, chain, "memmove", [to.address, from.address, size]);
    };
    let (values, chains): (Vec<_>, Vec<_>) = pieces
        .iter()
        .map(|piece| from.load(dag, chain, *piece).into())
        .unzip();
    let loaded = after_all(dag, chain, &chains);
    let stores: Vec<_> = values
        .into_iter()
        .zip(pieces)
        .map(|(value, piece)| to.store(dag, loaded, value, piece))
        .collect();
    Ok(after_all(dag, loaded, &stores))
}

pub(crate) fn fill(
    dag: &mut Dag<'_>,
    chain: Value,
    to: &Region,
    byte: Value,
    size: Value,
) -> Result<Value> {
    let Some(pieces) = few_pieces(dag, size, to.place.align()) else {
        return call(dag, chain, "memset", [to.address, byte, size]);
    };
    let store = |piece: Piece| {
        let value = repeat_byte(dag, byte, piece.ty);
        to.store(dag, chain, value, piece)
    };
    let stores: Vec<_> = pieces.into_iter().map(store).collect();
    Ok(after_all(dag, chain, &stores))
}

fn repeat_byte(dag: &mut Dag<'_>, byte: Value, ty: ValueType) -> Value {
    let mut value = dag.resize(Extension::Zero, byte, ty);
    for filled in (3..bits_of(ty).ilog2()).map(|log| 1 << log) {
        let shifted = dag.shift(Opcode::Shl, value, filled);
        value = dag.binary(Opcode::Or, value, shifted);
    }
    value
}

fn after_all(dag: &mut Dag<'_>, start: Value, chains: &[Value]) -> Value {
    if chains.is_empty() {
        start
    } else {
        dag.token_factor(chains)
    }
}

fn call(
    dag: &mut Dag<'_>,
    chain: Value,
    name: &'static str,
    arguments: [Value; 3],
) -> Result<Value> {
    let pointer = dag.context.target.pointer_type;
    let arguments = arguments.map(|argument| dag.resize(Extension::Zero, argument, pointer));
    let callee = external(dag, name);
    Ok(lower_call(
        dag,
        &Call::plain(dag, chain, callee, &arguments, Some(pointer)),
    )?
    .chain)
}
