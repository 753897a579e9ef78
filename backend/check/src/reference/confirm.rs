//! Tells a wrong result from one that only depends on where things happen to lie.

use dagdbg_ir::FunctionId;

use super::recorder::record;
use super::{MAX_STEPS, Reference};
use crate::program::Placement;
use crate::trial::{Bytes, Mismatch, Observed, Trial};
use crate::word::{Word, ones};

/// The bytes of an address may all differ in compiled code, even if few do between placements.
const ADDRESS_SIZE: usize = 8;

impl Reference {
    /// The first thing in `observed` that the IR does not allow, wherever its stack lies.
    pub fn confirm(
        &self,
        function: FunctionId,
        trial: &Trial,
        observed: &Observed,
    ) -> Option<Mismatch> {
        let mut mismatch = trial.compare(observed)?;
        let mut loosened = trial.clone();
        for (image, number) in self.others.iter().zip(1..) {
            let image = image.get_or_init(|| self.image.moved(Placement(number)));
            let Some(image) = image else { continue };
            let other = record(image, function, &trial.inputs, MAX_STEPS).trial;
            loosen(&mut loosened, &other.ok()?)?;
            mismatch = loosened.compare(observed)?;
        }
        Some(mismatch)
    }
}

/// Leaves open all in which `other` differs. `None` if it even takes another path.
fn loosen(trial: &mut Trial, other: &Trial) -> Option<()> {
    let shape = |it: &Trial| {
        let callees = Vec::from_iter(it.calls.iter().map(|call| call.callee));
        let addresses = Vec::from_iter(it.memory.iter().map(|region| region.address));
        (it.steps, it.result.is_some(), callees, addresses)
    };
    (shape(trial) == shape(other)).then_some(())?;
    if let (Some(ours), Some(theirs)) = (&mut trial.result, &other.result) {
        loosen_words(ours, theirs);
    }
    for (ours, theirs) in trial.memory.iter_mut().zip(&other.memory) {
        loosen_bytes(&mut ours.after, &theirs.after);
    }
    for (ours, theirs) in trial.calls.iter_mut().zip(&other.calls) {
        for ((_, ours), (_, theirs)) in ours.arguments.iter_mut().zip(&theirs.arguments) {
            loosen_words(ours, theirs);
        }
        for (ours, theirs) in ours.pointees.iter_mut().zip(&theirs.pointees) {
            loosen_bytes(&mut ours.found, &theirs.found);
        }
    }
    Some(())
}

fn loosen_words(ours: &mut [Word], theirs: &[Word]) {
    for (ours, theirs) in ours.iter_mut().zip(theirs) {
        if !ours.allows(theirs) {
            ours.undefined = ones(ours.width);
        }
    }
}

fn loosen_bytes(ours: &mut Bytes, theirs: &Bytes) {
    let length = ours.values.len().min(theirs.values.len());
    let differs = |at: &usize| (ours.values[*at] ^ theirs.values[*at]) & !ours.undefined[*at] != 0;
    for at in Vec::from_iter((0..length).filter(differs)) {
        ours.undefined[at.saturating_sub(ADDRESS_SIZE - 1)..length.min(at + ADDRESS_SIZE)]
            .fill(u8::MAX);
    }
}
