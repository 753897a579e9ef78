//! What a function's landing pads catch.

use std::collections::BTreeMap;

use dagdbg_ir::{CastOp, Constant, ConstantExpr, ConstantKind};
use dagdbg_trace::BlockNumber;
use rustc_hash::FxHashMap;

/// What a landing pad is told about why it was entered. A positive one numbers a caught type, and
/// a negative one a filter.
pub(crate) type Selector = i64;

/// The selector of a pad that catches nothing, and only cleans up.
pub(crate) const CLEANUP: Selector = 0;

#[derive(Default)]
pub(crate) struct Handlers {
    /// The clauses of each landing pad, in the order in which they are tried.
    pub(crate) pads: BTreeMap<BlockNumber, Vec<Selector>>,
    /// The type of selector 1 comes first.
    pub(crate) types: Vec<Constant>,
    /// The selectors of the types that each filter lets through, and a zero after each filter.
    pub(crate) filters: Vec<Selector>,
    selectors: FxHashMap<ConstantKind, Selector>,
    /// The size of `filters` as LEB128 numbers.
    filter_bytes: u64,
}

impl Handlers {
    pub(crate) fn type_selector(&mut self, type_info: &Constant) -> Selector {
        let identity = without_casts(type_info).kind.clone();
        *self.selectors.entry(identity).or_insert_with(|| {
            self.types.push(type_info.clone());
            self.types.len() as Selector
        })
    }

    /// A filter is named by the byte at which it starts, counted downwards from -1.
    pub(crate) fn filter_selector(&mut self, allowed: &[Constant]) -> Selector {
        let selector = -1 - self.filter_bytes.cast_signed();
        let mut entries = Vec::from_iter(allowed.iter().map(|it| self.type_selector(it)));
        entries.push(0);
        for entry in entries {
            self.filters.push(entry);
            self.filter_bytes += leb128_size(entry.cast_unsigned());
        }
        selector
    }
}

/// Each byte of such a number holds seven of its bits.
pub(crate) fn leb128_size(value: u64) -> u64 {
    u64::from(value.max(1).ilog2() / 7 + 1)
}

fn without_casts(mut constant: &Constant) -> &Constant {
    while let ConstantKind::Expr(expression) = &constant.kind
        && let ConstantExpr::Cast {
            op: CastOp::Bitcast,
            value,
        } = &**expression
    {
        constant = value;
    }
    constant
}
