//! What memory holds at the start of each epoch, in one trial.

use rustc_hash::FxHashMap;

use super::random_for;
use crate::chain::Epoch;

const LINE_BYTES: u64 = 8;

/// The bytes of one line that have been given a value.
type Line = [Option<u8>; LINE_BYTES as usize];

pub(crate) struct Memory {
    seed: u64,
    lines: FxHashMap<(Epoch, u64), Line>,
    /// What no call can change.
    constants: FxHashMap<u64, u8>,
}

impl Memory {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            seed,
            lines: FxHashMap::default(),
            constants: FxHashMap::default(),
        }
    }

    fn known(&self, epoch: Epoch, address: u64) -> Option<u8> {
        let line = || self.lines.get(&(epoch, address / LINE_BYTES));
        let constant = self.constants.get(&address).copied();
        constant.or_else(|| line()?[(address % LINE_BYTES) as usize])
    }

    pub(crate) fn is_new(&self, epoch: Epoch, address: u64) -> bool {
        self.known(epoch, address).is_none()
    }

    /// A byte that was never given a value is noise.
    pub(crate) fn byte(&self, epoch: Epoch, address: u64) -> u8 {
        let noise = || random_for((self.seed, epoch, address)).u8(..);
        self.known(epoch, address).unwrap_or_else(noise)
    }

    /// Gives the new bytes from `address` on their values from `bytes`, and leaves in `bytes` what
    /// memory then holds.
    pub(super) fn fill(&mut self, epoch: Epoch, mut address: u64, mut bytes: &mut [u8]) {
        while !bytes.is_empty() {
            let line = self.lines.entry((epoch, address / LINE_BYTES)).or_default();
            let line = &mut line[(address % LINE_BYTES) as usize..];
            let part;
            (part, bytes) = bytes.split_at_mut(line.len().min(bytes.len()));
            for (known, byte) in line.iter_mut().zip(part) {
                let constant = self.constants.get(&address).copied();
                *byte = constant.unwrap_or(*known.get_or_insert(*byte));
                address += 1;
            }
        }
    }

    pub(super) fn keep_constant(&mut self, address: u64, bytes: &[u8]) {
        let addresses = address..address.saturating_add(bytes.len() as u64);
        self.constants.extend(addresses.zip(bytes.iter().copied()));
    }
}
