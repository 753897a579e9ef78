//! Comparing things by a hash of what matters about them.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};
use similar::{Algorithm, DiffOp};

pub(crate) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The positions of a long common subsequence.
pub(crate) fn common_subsequence(old: &[u64], new: &[u64]) -> Vec<(usize, usize)> {
    // A diff's cost grows with its size. Without the lines that only one side has, even register
    // allocation, which changes nearly every line, is cheap.
    let shared = |keys: &[u64], other: &[u64]| -> (Vec<usize>, Vec<u64>) {
        let other: FxHashSet<_> = other.iter().collect();
        keys.iter()
            .copied()
            .enumerate()
            .filter(|(_, key)| other.contains(key))
            .unzip()
    };
    let ((old_positions, old), (new_positions, new)) = (shared(old, new), shared(new, old));
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let equal = operations
        .iter()
        .filter(|operation| matches!(operation, DiffOp::Equal { .. }));
    equal
        .flat_map(|operation| operation.old_range().zip(operation.new_range()))
        .map(|(old, new)| (old_positions[old], new_positions[new]))
        .collect()
}
