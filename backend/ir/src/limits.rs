//! Bounds that keep the reader's time, memory and stack in proportion to its input.

/// Every offset, line and id fits a `u32`.
pub(crate) const TEXT_BYTES: usize = u32::MAX as usize - 1;

/// How deep types and constants nest. Code that walks them may recurse.
pub(crate) const NESTING: u32 = 128;

/// How many types an alias such as `%pair = type [2 x i32]` expands to. Aliases of aliases could
/// otherwise double at each line.
pub(crate) const ALIAS_PARTS: usize = 64;

/// `-1` of the widest integer type takes 8 kB.
pub(crate) const INT_BITS: u32 = 1 << 16;

/// A shuffle's mask has an entry per lane, even when it is written `zeroinitializer`.
pub(crate) const VECTOR_LENGTH: u32 = 1 << 16;

/// What wide integers and shuffle masks, which are short to write, may take in one function or in
/// all globals.
pub(crate) const UNFOLDED_BYTES: usize = 128 << 20;

/// Any offset within a type fits an `i64`.
pub(crate) const TYPE_BYTES: u64 = i64::MAX as u64;

/// The same as LLVM's.
pub(crate) const ALIGN: u64 = 1 << 32;
