//! Judging a function by what its code does on an emulator.

pub(super) mod assembly;

use dagdbg_check::{Judgement, Miscompile};
use dagdbg_emulate::{Bench, Outcome, Wrong};
use dagdbg_ir::FunctionId;

use super::Interest;

pub(crate) const NEEDS_NOISE: &str =
    "It shows only when a narrow integer's register has other bits set, as the ABI allows.";

/// `blame` is called only for wrong code, to fill in what it can.
pub(super) fn judge(
    bench: &Bench,
    function: FunctionId,
    interest: &Interest,
    blame: impl FnOnce(&Wrong, &mut Miscompile),
) -> Judgement {
    match bench.judge(function, &interest.cancel) {
        Err(reason) => Judgement::NotRun(reason),
        Ok(Outcome::Agrees(inputs)) => Judgement::Agrees {
            inputs,
            runners: vec![bench.runner()],
            left_out: None,
        },
        Ok(Outcome::Differs(wrong)) => {
            let (inputs, difference) = (
                wrong.trial.inputs.clone(),
                wrong.mismatch.difference.clone(),
            );
            let mut miscompile = Miscompile::new(inputs, difference, bench.runner());
            match bench.wrong_callee(function, &interest.cancel) {
                Some(callee) => miscompile
                    .remarks
                    .push(format!("It calls {callee}, whose own code is wrong.")),
                None => blame(&wrong, &mut miscompile),
            }
            miscompile.needs_noise = wrong.needs_noise;
            if wrong.needs_noise {
                miscompile.remarks.push(NEEDS_NOISE.to_owned());
            }
            Judgement::Wrong(Box::new(miscompile))
        }
    }
}
