//! Names the step, the instruction and the lines of the description behind wrong code.

use std::sync::Arc;

use dagdbg_trace::{Change, Instruction, Item, Moment, Source, StageName, Step};

use super::judge::{RUNNER, Stages, Symptom};
use super::session::{Clue, Loaded, Session, result_registers};
use crate::judgement::Miscompile;
use crate::trial::{Aspect, Trial};

const MAX_DEFINITIONS: usize = 4;

impl Stages<'_, '_> {
    /// The code after `stage` must be wrong on `trial`.
    pub(super) fn blame(&self, stage: usize, trial: Trial) -> Result<Miscompile, String> {
        let is_wrong = |moment, trial: &Trial| {
            let symptom = self
                .load(moment)
                .and_then(|mut code| self.symptom(&mut code, trial));
            symptom.is_ok_and(|it| it.is_some())
        };
        let stages = self.changing();
        let first = stages
            .iter()
            .find(|it| **it == stage || is_wrong(Moment::after(**it), &trial));
        let mut moment = Moment::after(first.copied().unwrap_or(stage));
        let steps = &self.trace.stages[moment.stage].steps;
        if self.has_whole_steps(moment.stage) {
            let positions = Vec::from_iter(0..steps.len());
            let at = |step: usize| Moment {
                step: Some(step),
                ..moment
            };
            moment = at(positions
                .partition_point(|it| !is_wrong(at(*it), &trial))
                .min(steps.len() - 1));
        }
        let mut code = self.load(moment)?;
        let still_wrong = &mut |batch: &[Trial]| self.first_wrong(&mut code, batch).ok().flatten();
        let trial = self
            .simulator
            .reference
            .shrink(self.function, trial, still_wrong);
        let symptom = self
            .symptom(&mut code, &trial)?
            .ok_or("its code is wrong only now and then")?;
        let ran = self.suspects(&mut code, &trial, &symptom);
        let mut miscompile =
            Miscompile::new(trial.inputs, symptom.mismatch.difference.clone(), RUNNER);
        self.point_at(&mut miscompile, moment, ran, &symptom);
        if Some(&stage) != stages.last() {
            miscompile.remarks.push("The final code was right on every input, so a later stage hides this, or a `Meaning` is untrue.".to_owned());
        }
        Ok(miscompile)
    }

    /// `suspect` is the instruction at which the symptom shows.
    fn point_at(
        &self,
        miscompile: &mut Miscompile,
        mut moment: Moment,
        suspect: Option<Arc<Instruction>>,
        symptom: &Symptom,
    ) {
        let stage = &self.trace.stages[moment.stage];
        let is_suspect =
            |it: &Arc<Instruction>| suspect.as_ref().is_some_and(|suspect| suspect.id == it.id);
        let step = moment.step.map(|position| &stage.steps[position]);
        let made = Vec::from_iter(step.into_iter().flat_map(made_by));
        let culprit = match made.iter().find(|it| is_suspect(it)) {
            None if !made.is_empty() => made
                .iter()
                .rfind(|it| is_new(step, it))
                .or(made.first())
                .copied(),
            _ => suspect.as_ref(),
        };
        if step.is_none() && stage.name != StageName::EMIT {
            moment.step = stage
                .steps
                .iter()
                .rposition(|it| made_by(it).any(is_suspect));
        }
        let mut sources = Vec::from_iter(self.convention_at_fault(symptom, &stage.name));
        let subject = step.and_then(removed_by).map(|it| &it.opcode);
        let opcodes = subject
            .into_iter()
            .chain(culprit.into_iter().chain(made).map(|it| &it.opcode));
        for info in opcodes.filter_map(|it| self.simulator.instructions.get(it.as_str())) {
            let source = info.location.clone().map(|it| (info.name.clone(), it));
            sources.extend(source.filter(|it| info.semantics.is_some() && !sources.contains(it)));
        }
        let sources = sources.into_iter().take(MAX_DEFINITIONS);
        miscompile.definitions = sources
            .map(|(name, place)| (name.to_string(), place))
            .collect();
        miscompile.moment = Some(moment);
        miscompile.culprit = culprit.map(|it| (Item::Instruction(it.id), it.to_string()));
        miscompile.line = culprit.and_then(|it| Some(it.origin?.line));
    }

    fn convention_at_fault(&self, symptom: &Symptom, stage: &StageName) -> Option<Source> {
        let processor = self.simulator.processor;
        match symptom.clue {
            Clue::Arguments => Some(processor.arguments_source.clone()),
            _ if *stage != StageName::PROLOG_EPILOG => None,
            Clue::Saved(_) => Some(processor.saved_registers_source.clone()),
            _ => (symptom.mismatch.aspect == Aspect::Result)
                .then(|| processor.saved_registers_source.clone()),
        }
    }

    /// The last instruction to change what turned out wrong, or else the one that went wrong.
    fn suspects(
        &self,
        code: &mut Loaded,
        trial: &Trial,
        symptom: &Symptom,
    ) -> Option<Arc<Instruction>> {
        let simulator = self.simulator;
        let (registers, address) = match (symptom.clue, symptom.mismatch.aspect) {
            (Clue::Saved(register), _) => (vec![register], None),
            (Clue::StackPointer, _) => (vec![simulator.processor.stack_pointer], None),
            (Clue::Memory(address), _) | (_, Aspect::Memory(address)) => {
                (Vec::new(), Some(address))
            }
            (_, Aspect::Result) => (result_registers(&code.interface).collect(), None),
            _ => (Vec::new(), None),
        };
        let cells = Vec::from_iter(registers.iter().map(|it| simulator.bits(*it).cell));
        let mut session = Session::of_trial(simulator, code, trial);
        let (mut writer, mut last) = (None, None);
        // How it ends is known already.
        let _ = session.watch(trial, |session, row, before| {
            let is_changed = |cell: &super::code::Cell| session.machine.cells[cell.0 as usize] != before[cell.0 as usize];
            let covers = |(start, word): &(u64, crate::word::Word)| {
                address.is_some_and(|it| (*start..start + u64::from(word.width / 8)).contains(&it))
            };
            if cells.iter().any(is_changed) || session.machine.stores.iter().flatten().any(covers) {
                writer = Some(row);
            }
            last = Some(row);
            !matches!(symptom.mismatch.aspect, Aspect::Call(position) if session.world.call_count() > position)
        });
        Some(code.code.rows[writer.or(last)?].instruction.clone())
    }
}

/// The instructions that a step adds or changes.
fn made_by(step: &Step) -> impl Iterator<Item = &Arc<Instruction>> {
    step.changes.iter().filter_map(|change| match change {
        Change::Instruction { after, .. } => after.as_ref(),
        _ => None,
    })
}

/// Whether a step makes an instruction, rather than moves it.
fn is_new(step: Option<&Step>, instruction: &Instruction) -> bool {
    let mut changes = step.iter().flat_map(|it| &it.changes);
    !changes.any(|it| matches!(it, Change::Instruction { before: Some(before), .. } if before.id == instruction.id))
}

/// The instruction that a step is about, as it was before.
fn removed_by(step: &Step) -> Option<&Arc<Instruction>> {
    step.changes.iter().find_map(|change| match change {
        Change::Instruction {
            before: Some(before),
            ..
        } if step.subject == Some(Item::Instruction(before.id)) => Some(before),
        _ => None,
    })
}
