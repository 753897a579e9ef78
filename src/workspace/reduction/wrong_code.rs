//! What tells one miscompile from another.
//!
//! A case counts only as `check` would report it. That runs no input on which the IR is undefined.

use dagdbg_check::{Difference, Inputs, Judgement};
use dagdbg_ir::TokenKind;
use dagdbg_trace::{FunctionTrace, Location, Name, StageName, Timeline};

use super::lit_test::compiler_name;
use super::symptom::{Sighting, line_in_module};
use crate::producer::{Consent, FunctionIndex, Interest, NEEDS_NOISE, Program};
use crate::workspace::checks::{Checked, Fault};

pub(super) struct Signature {
    blame: Blame,
    /// How the function is run to show it, unless only a block's DAG does.
    consent: Option<Consent>,
    /// A fault that plain inputs show must not come to need more.
    needs_noise: bool,
}

/// The step that makes the code wrong, as far as it is known.
#[derive(PartialEq)]
struct Blame {
    stage: Option<StageName>,
    rule: Option<Name>,
    location: Option<Location>,
    /// Without a rule, this tells two faults of one stage apart: the opcode of the IR that is wrong.
    operation: Option<Name>,
}

pub(super) fn observe(
    program: &dyn Program,
    timeline: &Timeline,
    checked: &Checked,
    interest: &Interest,
) -> Option<(Signature, Sighting)> {
    let (trace, fault) = (timeline.trace(), checked.faults().first()?);
    let function = program.overview().find(&trace.name).ok()?;
    let consent = checked.miscompile().map(|_| {
        match program.judge(function, trace, Consent::Simulate, interest) {
            Judgement::Wrong(_) => Consent::Simulate,
            _ => Consent::Emulate,
        }
    });
    let blame = Blame::of(trace, fault);
    let sighting = sighting(program, trace, checked, fault);
    let signature = Signature {
        blame,
        consent,
        needs_noise: checked.miscompile().is_some_and(|it| it.needs_noise),
    };
    Some((signature, sighting))
}

impl Signature {
    pub(super) fn find(
        &self,
        program: &dyn Program,
        function: FunctionIndex,
        interest: &Interest,
    ) -> Option<Sighting> {
        let (compiler, name) = (program.compiler()?, program.overview().name(function));
        if self.consent.is_some() && !compiler.may_be_wrong(name, interest) {
            return None;
        }
        let trace = program.trace(function, interest).ok()?;
        let consent = self.consent.unwrap_or(Consent::Simulate);
        let checked = Checked::of(program, function, &trace, consent, interest);
        let run = checked.miscompile();
        if self.consent.is_some() && run.is_none_or(|it| it.needs_noise && !self.needs_noise) {
            return None;
        }
        let fault = checked.faults().first()?;
        (Blame::of(&trace, fault) == self.blame).then(|| sighting(program, &trace, &checked, fault))
    }
}

impl Blame {
    fn of(trace: &FunctionTrace, fault: &Fault) -> Self {
        let (moment, line) = match fault {
            Fault::Block(finding) => (Some(finding.moment), finding.line),
            Fault::Function(miscompile, _) => (miscompile.moment, miscompile.line),
        };
        let step = moment.and_then(|it| trace.stages[it.stage].steps.get(it.step?));
        let rule = step.and_then(|it| it.rule.clone());
        let line = line.filter(|_| rule.is_none());
        Self {
            stage: moment.map(|it| trace.stages[it.stage].name.clone()),
            rule,
            location: step.and_then(|it| it.location.clone()),
            operation: line.and_then(|it| opcode(trace.ir()?.lines.get(it.0 as usize)?)),
        }
    }

    /// ` in isel, by SUB at mine.td:12`.
    fn describe(&self) -> String {
        let parts = [
            self.stage.as_ref().map(|it| format!(" in {it}")),
            self.rule.as_ref().map(|it| format!(", by {it}")),
            self.location
                .as_ref()
                .map(|it| format!(" at {}", place(it))),
        ];
        parts.into_iter().flatten().collect()
    }
}

/// The first word of an instruction of IR, but for a call's wish to be a tail call.
fn opcode(line: &str) -> Option<Name> {
    let words = dagdbg_ir::tokens(line).filter(|(kind, _)| *kind == TokenKind::Word);
    let mut words = words.map(|(_, range)| &line[range]);
    words.find(|it| !it.ends_with("tail")).map(Name::new)
}

/// A test is posted, so it has no path of the user's machine.
fn place(location: &Location) -> String {
    let name = location.file.rsplit('/').next().unwrap_or_default();
    format!("{name}:{}", location.line)
}

fn sighting(
    program: &dyn Program,
    trace: &FunctionTrace,
    checked: &Checked,
    fault: &Fault,
) -> Sighting {
    let (compiler, blame) = (compiler_name(program.overview()), Blame::of(trace, fault));
    let (line, inputs, difference) = match fault {
        Fault::Block(it) => (it.line, &it.inputs, &it.difference),
        Fault::Function(it, _) => (it.line, &it.inputs, &it.difference),
    };
    let mut comment = vec![format!("{compiler} makes wrong code{}.", blame.describe())];
    comment.extend(match checked.miscompile() {
        Some(run) => results(&run.inputs, &run.difference, &run.runner),
        None => results(inputs, difference, "the block's DAG"),
    });
    let needs_noise = checked.miscompile().is_some_and(|it| it.needs_noise);
    comment.extend(needs_noise.then(|| NEEDS_NOISE.to_owned()));
    Sighting {
        comment,
        line: line.and_then(|it| line_in_module(trace, it)),
    }
}

fn results(inputs: &Inputs, difference: &Difference, runner: &str) -> [String; 3] {
    let inputs = Some(inputs.to_string()).filter(|it| !it.is_empty());
    let subject = &difference.subject;
    [
        format!("Input: {}", inputs.as_deref().unwrap_or("any")),
        format!("Right: {subject}: {}", difference.before),
        format!("Wrong: {subject}: {}, on {runner}", difference.after),
    ]
}

#[cfg(test)]
mod tests {
    use dagdbg_check::Miscompile;
    use dagdbg_trace::{IrLine, Listing, Moment, Stage, State, TargetInfo};

    use super::*;

    const BODY: &str = "%x = tail call i8 @f(i8 %a)
        %tail = call i8 @f(i8 %x)
        store i8 %x, ptr %p";

    #[test]
    fn without_a_rule_the_wrong_instruction_tells_two_faults_of_a_stage_apart() {
        let mut trace = FunctionTrace::new("f".into(), TargetInfo::default());
        let listing = State::Ir(Listing::new(1, BODY));
        trace.stages.push(Stage::new(StageName::IR, listing));
        let blame = |line| {
            let mut wrong = Miscompile::new(Inputs::default(), Difference::new("", 0, 1), "qemu");
            (wrong.moment, wrong.line) = (Some(Moment::after(0)), Some(IrLine(line)));
            Blame::of(&trace, &Fault::Function(wrong.into(), Moment::after(0)))
        };
        assert!(blame(0) == blame(1) && blame(1) != blame(2));
    }
}
