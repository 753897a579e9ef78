//! `memcpy`, `memmove` and `memset`: a few loads and stores if the size is small and known, and
//! otherwise a call.

use dagdbg_trace::{Name, ValueType};

use crate::calls::{LoweredCall, Tail, lower_call, runtime_call};
use crate::dag::{Access, Dag, Place, Value};
use crate::fault::{Fault, Result};
use crate::machine::FrameIndex;
use crate::opcode::{Extension, Opcode};

/// How many stores are worth saving a call, as in LLVM.
const MAX_STORES: usize = 8;

/// A copy that cannot be a call is this many stores at most.
const MAX_FORCED_STORES: usize = 1 << 15;

pub(crate) struct Transfer {
    pub(crate) to: Region,
    pub(crate) source: Source,
    pub(crate) size: Value,
    pub(crate) is_volatile: bool,
}

pub(crate) enum Source {
    Copy(Region),
    /// It may overlap the destination.
    Move(Region),
    /// One byte, again and again.
    Fill(Value),
}

/// Memory from an address on.
#[derive(Clone)]
pub(crate) struct Region {
    pub(crate) address: Value,
    pub(crate) place: Place,
}

/// What one load or store moves.
#[derive(Clone, Copy)]
struct Piece {
    offset: u64,
    ty: ValueType,
}

impl Dag<'_> {
    /// A new stack object that no IR value names.
    pub(crate) fn temporary(&mut self, size: u64, align: u64) -> Region {
        let align = align.min(self.context.target.stack_align());
        let object = self.frame.new_local(Name::default(), size, align);
        self.stack_object(object)
    }

    pub(crate) fn stack_object(&mut self, object: FrameIndex) -> Region {
        let mut place = Place::aligned(self.frame.align(object));
        if self.context.recording {
            place.base = self.frame.name(object);
        }
        let address = self.frame_address(object);
        Region { address, place }
    }
}

impl Transfer {
    /// A plain copy of `size` bytes.
    pub(crate) fn copy(dag: &mut Dag<'_>, to: Region, from: Region, size: u64) -> Self {
        let size = dag.constant(dag.ty(to.address), size.into());
        Self {
            to,
            source: Source::Copy(from),
            size,
            is_volatile: false,
        }
    }

    pub(crate) fn lower(
        &self,
        dag: &mut Dag<'_>,
        chain: Value,
        tail: Tail<'_>,
    ) -> Result<LoweredCall> {
        let Some(pieces) = self.pieces(dag, MAX_STORES) else {
            return self.call(dag, chain, tail);
        };
        let chain = self.piece_by_piece(dag, chain, &pieces);
        Ok(LoweredCall {
            node: chain.node,
            chain,
            results: Some(Vec::new()),
        })
    }

    /// Returns the chain.
    pub(crate) fn lower_without_call(&self, dag: &mut Dag<'_>, chain: Value) -> Result<Value> {
        match self.pieces(dag, MAX_FORCED_STORES) {
            Some(pieces) => Ok(self.piece_by_piece(dag, chain, &pieces)),
            None => Err(Fault::unsupported(format!(
                "copying memory without a call in over {MAX_FORCED_STORES} stores"
            ))),
        }
    }

    /// Cuts the size into the widest aligned pieces, unless that makes more than `limit`.
    fn pieces(&self, dag: &Dag<'_>, limit: usize) -> Option<Vec<Piece>> {
        let size = u64::try_from(dag.as_constant(self.size)?.unsigned()).ok()?;
        let word = dag.context.target.pointer_bytes();
        let mut widest = word.min(self.to.place.align());
        if let Source::Copy(from) | Source::Move(from) = &self.source {
            widest = widest.min(from.place.align());
        }
        let mut pieces = Vec::new();
        let mut offset = 0;
        while offset < size && pieces.len() < limit {
            let bytes = widest.min(1 << (size - offset).ilog2());
            let ty = ValueType::Integer(8 * bytes as u32);
            pieces.push(Piece { offset, ty });
            offset += bytes;
        }
        (offset == size).then_some(pieces)
    }

    fn piece_by_piece(&self, dag: &mut Dag<'_>, mut chain: Value, pieces: &[Piece]) -> Value {
        if pieces.is_empty() {
            return chain;
        }
        let mut chains = Vec::new();
        match &self.source {
            Source::Copy(from) => {
                for &piece in pieces {
                    let (register, _) = dag.context.target.register_parts(piece.ty);
                    let [value, loaded] = self.load(dag, chain, from, piece, register);
                    chains.extend([loaded, self.store(dag, chain, value, piece)]);
                }
            }
            Source::Move(from) => {
                let load = |piece: &Piece| self.load(dag, chain, from, *piece, piece.ty).into();
                let (values, loads): (Vec<_>, Vec<_>) = pieces.iter().map(load).unzip();
                // Everything is read before anything is written.
                chain = dag.token_factor(&loads);
                for (value, &piece) in values.into_iter().zip(pieces) {
                    chains.push(self.store(dag, chain, value, piece));
                }
            }
            Source::Fill(byte) => {
                for &piece in pieces {
                    let value = repeat_byte(dag, *byte, piece.ty);
                    chains.push(self.store(dag, chain, value, piece));
                }
            }
        }
        dag.token_factor(&chains)
    }

    fn locate(&self, dag: &mut Dag<'_>, region: &Region, piece: Piece) -> (Value, Access) {
        let address = dag.with_constant(Opcode::Add, region.address, piece.offset.into());
        let mut access = Access::new(piece.ty, region.place.plus(piece.offset));
        access.is_volatile = self.is_volatile;
        (address, access)
    }

    fn load(
        &self,
        dag: &mut Dag<'_>,
        chain: Value,
        from: &Region,
        piece: Piece,
        ty: ValueType,
    ) -> [Value; 2] {
        let (address, access) = self.locate(dag, from, piece);
        dag.load_as((Extension::Any, ty), chain, address, access)
    }

    fn store(&self, dag: &mut Dag<'_>, chain: Value, value: Value, piece: Piece) -> Value {
        let (address, access) = self.locate(dag, &self.to, piece);
        dag.store(chain, value, address, access)
    }

    fn call(&self, dag: &mut Dag<'_>, chain: Value, tail: Tail<'_>) -> Result<LoweredCall> {
        let (name, source) = match &self.source {
            Source::Copy(from) => ("memcpy", from.address),
            Source::Move(from) => ("memmove", from.address),
            Source::Fill(byte) => ("memset", *byte),
        };
        let pointer = dag.context.target.pointer_type;
        let arguments = [self.to.address, source, self.size];
        let arguments = arguments.map(|argument| dag.resize(Extension::Zero, argument, pointer));
        let mut call = runtime_call(dag, chain, name, &arguments, Some(pointer));
        call.tail = tail;
        lower_call(dag, &call)
    }
}

fn repeat_byte(dag: &mut Dag<'_>, byte: Value, ty: ValueType) -> Value {
    const ONE_IN_EACH_BYTE: i128 = (u128::MAX / 0xff).cast_signed();
    if ty == dag.ty(byte) {
        return byte;
    }
    let wide = dag.resize(Extension::Zero, byte, ty);
    dag.with_constant(Opcode::Mul, wide, ONE_IN_EACH_BYTE)
}
