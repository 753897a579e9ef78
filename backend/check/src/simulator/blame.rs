//! Names the step, the instruction and the lines of the description behind wrong code.

use std::sync::Arc;

use dagdbg_trace::{
    Change, Instruction, Item, Location, MachineOperand, Moment, Register, RegisterId, Source,
    StageName, Step,
};

use super::code::Cell;
use super::judge::{RUNNER, Stages, Symptom};
use super::session::{Clue, Loaded, Session, result_registers};
use crate::judgement::Miscompile;
use crate::trial::{Aspect, Trial};
use crate::word::Word;

const MAX_DEFINITIONS: usize = 4;
const HIDDEN_LATER: &str = "The final code was right on every input, so a later stage hides this, \
                            or a `Meaning` is untrue.";

/// A fault of a calling convention.
struct Diagnosis {
    /// Its definition, unless the instruction at fault is to be mended.
    source: Option<Source>,
    remark: Option<String>,
}

impl Stages<'_, '_> {
    /// The code after `stage` must be wrong on `trial`.
    pub(super) fn blame(&self, stage: usize, trial: Trial) -> Result<Miscompile, String> {
        let moment = self.first_wrong_moment(stage, &trial);
        let mut code = self.load(moment)?;
        let still_wrong = &mut |batch: &[Trial]| self.first_wrong(&mut code, batch).ok().flatten();
        let trial = self
            .simulator
            .reference
            .shrink(self.function, trial, still_wrong);
        let symptom = self
            .symptom(&mut code, &trial)?
            .ok_or("its code is wrong only now and then")?;
        let suspect = self.suspect(&mut code, &trial, &symptom);
        let mut miscompile =
            Miscompile::new(trial.inputs, symptom.mismatch.difference.clone(), RUNNER);
        if let Some(diagnosis) = self.diagnose(moment.stage, &code, &symptom, suspect.as_deref()) {
            miscompile.definitions.extend(
                diagnosis
                    .source
                    .map(|(name, place)| (name.to_string(), place)),
            );
            miscompile.remarks.extend(diagnosis.remark);
        }
        self.point_at(&mut miscompile, moment, suspect);
        if Some(&stage) != self.changing().last() {
            miscompile.remarks.push(HIDDEN_LATER.to_owned());
        }
        Ok(miscompile)
    }

    fn first_wrong_moment(&self, latest: usize, trial: &Trial) -> Moment {
        let is_wrong = |moment| {
            let symptom = self
                .load(moment)
                .and_then(|mut code| self.symptom(&mut code, trial));
            symptom.is_ok_and(|it| it.is_some())
        };
        let mut stages = self.changing().into_iter();
        let stage = stages
            .find(|it| *it == latest || is_wrong(Moment::after(*it)))
            .unwrap_or(latest);
        if !self.has_whole_steps(stage) {
            return Moment::after(stage);
        }
        let steps = 0..self.trace.stages[stage].steps.len();
        let moments = Vec::from_iter(steps.map(|step| Moment {
            stage,
            step: Some(step),
        }));
        moments[moments
            .partition_point(|it| !is_wrong(*it))
            .min(moments.len() - 1)]
    }

    /// `suspect` is the instruction at which the symptom shows.
    fn point_at(
        &self,
        miscompile: &mut Miscompile,
        mut moment: Moment,
        suspect: Option<Arc<Instruction>>,
    ) {
        let stage = &self.trace.stages[moment.stage];
        let is_suspect =
            |it: &Arc<Instruction>| suspect.as_ref().is_some_and(|suspect| suspect.id == it.id);
        let step = moment.step.map(|position| &stage.steps[position]);
        let made = Vec::from_iter(step.into_iter().flat_map(made_by));
        // Of what a step makes, a branch is the likeliest to go wrong without showing it.
        let likeliest = made
            .iter()
            .copied()
            .max_by_key(|it| (is_suspect(it), is_branch(it)));
        let culprit = likeliest.or(suspect.as_ref());
        if step.is_none() && stage.name != StageName::EMIT {
            moment.step = stage
                .steps
                .iter()
                .rposition(|it| made_by(it).any(is_suspect));
        }
        miscompile.definitions.extend(step.and_then(described_rule));
        let instructions = step
            .and_then(subject_of)
            .into_iter()
            .chain(culprit)
            .chain(made);
        for info in
            instructions.filter_map(|it| self.simulator.instructions.get(it.opcode.as_str()))
        {
            let definitions = &mut miscompile.definitions;
            let definition = info.location.clone().map(|it| (info.name.to_string(), it));
            let is_wanted = info.semantics.is_some() && definitions.len() < MAX_DEFINITIONS;
            let is_new = |place: &Location| definitions.iter().all(|(_, known)| known != place);
            definitions.extend(definition.filter(|(_, place)| is_wanted && is_new(place)));
        }
        miscompile.moment = Some(moment);
        miscompile.culprit = culprit.map(|it| (Item::Instruction(it.id), it.to_string()));
        miscompile.line = culprit.and_then(|it| Some(it.origin?.line));
    }

    fn diagnose(
        &self,
        stage: usize,
        code: &Loaded,
        symptom: &Symptom,
        suspect: Option<&Instruction>,
    ) -> Option<Diagnosis> {
        let (simulator, processor) = (self.simulator, self.simulator.processor);
        if symptom.clue == Clue::Arguments {
            let source = Some(processor.arguments_source.clone());
            return Some(Diagnosis {
                source,
                remark: None,
            });
        }
        let suspect =
            suspect.filter(|_| self.trace.stages[stage].name == StageName::PROLOG_EPILOG)?;
        let (list, _) = &processor.saved_registers_source;
        let is_saved = |register: &RegisterId| {
            processor
                .saved_registers
                .contains(&processor.registers[register.0].whole)
        };
        let (is_list_at_fault, remark) = match (symptom.clue, symptom.mismatch.aspect) {
            (Clue::Saved(register), _)
                if !defines(suspect, &processor.registers[register.0].name) =>
            {
                let (register, opcode) = (simulator.register_name(register), &suspect.opcode);
                (
                    false,
                    format!(
                        "{opcode} overwrites {register} but does not list it in `Defs`, so no prologue saves it."
                    ),
                )
            }
            (_, Aspect::Result) => {
                let register =
                    simulator.register_name(result_registers(&code.interface).find(is_saved)?);
                (
                    true,
                    format!(
                        "{register} is in {list}, so the epilogue restores it over the result."
                    ),
                )
            }
            _ => return None,
        };
        Some(Diagnosis {
            source: is_list_at_fault.then(|| processor.saved_registers_source.clone()),
            remark: Some(remark),
        })
    }

    /// The last instruction to change what turned out wrong, or else the one that went wrong.
    fn suspect(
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
        let covers = |(start, word): &(u64, Word)| {
            address.is_some_and(|it| it.wrapping_sub(*start) < u64::from(word.width / 8))
        };
        let mut session = Session::of_trial(simulator, code, trial);
        let (mut writer, mut last) = (None, None);
        // How it ends is known already.
        let _ = session.watch(trial, |session, row, before| {
            let is_changed = |cell: &Cell| session.machine.cells[cell.0 as usize] != before[cell.0 as usize];
            if cells.iter().any(is_changed) || session.machine.stores.iter().flatten().any(covers) {
                writer = Some(row);
            }
            last = Some(row);
            !matches!(symptom.mismatch.aspect, Aspect::Call(position) if session.world.call_count() > position)
        });
        Some(code.code.rows[writer.or(last)?].instruction.clone())
    }
}

/// The instructions that a step adds or changes, and does not only move.
fn made_by(step: &Step) -> impl Iterator<Item = &Arc<Instruction>> {
    let sides = step.changes.iter().filter_map(|change| match change {
        Change::Instruction { before, after, .. } => Some((before.as_ref(), after.as_ref())),
        _ => None,
    });
    let earlier = Vec::from_iter(sides.clone().filter_map(|(before, _)| before));
    sides
        .filter_map(|(_, after)| after)
        .filter(move |it| !earlier.contains(it))
}

/// The instruction that a step is about, as it was before.
fn subject_of(step: &Step) -> Option<&Arc<Instruction>> {
    step.changes.iter().find_map(|change| match change {
        Change::Instruction { before, .. } => before
            .as_ref()
            .filter(|it| step.subject == Some(Item::Instruction(it.id))),
        _ => None,
    })
}

fn is_branch(instruction: &Instruction) -> bool {
    let mut operands = instruction.operands.iter();
    instruction.results == 0 && operands.any(|it| matches!(it, MachineOperand::Block(_)))
}

fn defines(instruction: &Instruction, name: &str) -> bool {
    instruction.operands.iter().any(|operand| match operand {
        MachineOperand::Register(it) => {
            it.is_definition && it.register == Register::Physical(name.into())
        }
        _ => false,
    })
}

/// The rule that took a step, if a description states it, and so the user can edit it.
fn described_rule(step: &Step) -> Option<(String, Location)> {
    let location = step
        .location
        .as_ref()
        .filter(|it| !it.file.ends_with(".rs"))?;
    Some((step.rule.as_ref()?.to_string(), location.clone()))
}
