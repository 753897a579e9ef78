//! Attributes and metadata that promise something about a value.

use dagdbg_ir::{Attributes, Instruction, InstructionKind, Promises};

use super::{Interpreter, floats};
use crate::program::Stop;
use crate::word::Word;

impl Interpreter<'_, '_> {
    pub(super) fn keep_promises_of(
        &self,
        instruction: &Instruction,
        value: &mut [Word],
    ) -> Result<(), Stop> {
        if let InstructionKind::Call(call) | InstructionKind::Invoke { call, .. } =
            &instruction.kind
        {
            self.keep_promises(&call.return_attributes, value)?;
        }
        self.hold_to(instruction.promises.as_deref(), value)
    }

    pub(super) fn keep_promises(
        &self,
        attributes: &Attributes,
        value: &mut [Word],
    ) -> Result<(), Stop> {
        self.hold_to(attributes.promises.as_deref(), value)
    }

    /// Makes poison of each scalar that breaks a promise.
    fn hold_to(&self, promises: Option<&Promises>, value: &mut [Word]) -> Result<(), Stop> {
        let Some(promises) = promises else {
            return Ok(());
        };
        for word in value {
            word.is_poison |= !allows(promises, word);
            self.forbid(
                promises.noundef && !word.is_defined(),
                "breaks a promise of `noundef`",
            )?;
            if promises.dereferenceable > 0 {
                let start = word.low_u64();
                let room = self.object(start).map_or(0, |object| object.end - start);
                self.forbid(
                    room < promises.dereferenceable,
                    "breaks a promise of `dereferenceable`",
                )?;
            }
        }
        Ok(())
    }
}

fn allows(promises: &Promises, word: &Word) -> bool {
    let is_in = |range: &[u128; 2]| word.to_u128().is_some_and(|it| is_in_range(it, *range));
    let is_excluded = || floats::class(word).is_none_or(|it| it & promises.nofpclass != 0);
    (promises.ranges.is_empty() || promises.ranges.iter().any(is_in))
        && !(promises.nonnull && word.bits.is_zero())
        && (promises.align).is_none_or(|align| word.low_u64().is_multiple_of(align))
        && !(promises.nofpclass != 0 && is_excluded())
}

pub(crate) fn is_in_range(number: u128, [start, end]: [u128; 2]) -> bool {
    match start <= end {
        true => (start..end).contains(&number),
        false => number >= start || number < end,
    }
}
