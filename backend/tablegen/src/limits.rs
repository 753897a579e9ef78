//! Bounds that no real description comes near, and that stop an endless one quickly.

/// Bytes of source, over all files.
pub(crate) const SOURCE_BYTES: usize = 8 << 20;
/// `include` statements.
pub(crate) const INCLUDES: usize = 1_000;
/// Nesting of includes, of syntax, and of lists and dags.
pub(crate) const NESTING: usize = 100;
/// Nesting of evaluation, in which classes and multiclasses call one another.
pub(crate) const EVALUATION_DEPTH: usize = 256;
/// Variables and template arguments that are visible at once.
pub(crate) const VARIABLES: usize = 500;
/// Fields of one record, and likewise its classes.
pub(crate) const RECORD_WIDTH: usize = 1_000;
/// Records in all.
pub(crate) const RECORDS: usize = 100_000;
/// Elements of a list or a range.
pub(crate) const LIST_LENGTH: usize = 1 << 16;
/// Bytes of a string.
pub(crate) const STRING_BYTES: usize = 1 << 20;
/// Width of a `bits<n>`.
pub(crate) const BITS: usize = 4_096;
/// Units of work. Whatever is built costs in proportion to its size, so this bounds memory too.
pub(crate) const STEPS: usize = 5_000_000;
