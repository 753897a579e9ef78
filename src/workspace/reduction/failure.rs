//! What tells one crash, refusal or cycle from another.

use std::collections::BTreeSet;

use dagdbg_trace::{Failure, FailureKind, FunctionTrace, IrLine, Name, StageName, State, Timeline};

use super::lit_test::compiler_name;
use super::symptom::{Sighting, line_in_module};
use crate::producer::Overview;
use crate::questions::step::Form;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Signature {
    kind: FailureKind,
    pub(super) stage: StageName,
    /// The message, or the reason of each rewrite of a cycle, without names and numbers.
    words: BTreeSet<String>,
    /// That of the node or the instruction at fault.
    opcode: Option<Name>,
    /// The innermost C++ function that has a name.
    function: Option<Name>,
}

impl Signature {
    /// Whether only a recording can tell it soon, since the compiler itself never ends.
    pub(super) fn is_slow(&self) -> bool {
        matches!(self.kind, FailureKind::Loop | FailureKind::Timeout)
    }
}

pub(super) fn observe(overview: &Overview, timeline: &Timeline) -> Option<(Signature, Sighting)> {
    let trace = timeline.trace();
    let failure = trace.failure.as_ref()?;
    let last = trace.stages.len().checked_sub(1);
    let form =
        (failure.item.zip(last)).and_then(|(item, stage)| Form::of(timeline.snapshot(stage), item));
    let mut frames = failure.stack.iter().flat_map(|it| &it.frames);
    let mut signature = Signature {
        kind: failure.kind,
        stage: failure.stage.clone(),
        words: words(trace, failure),
        opcode: form.map(|it| it.opcode.clone()),
        function: frames.find_map(|it| it.function.clone()),
    };
    // Where an endless run was stopped is chance.
    if signature.is_slow() {
        (signature.opcode, signature.function) = (None, None);
    }
    let verb = match signature.is_slow() {
        true => "does not end",
        false => "fails",
    };
    let (compiler, stage) = (compiler_name(overview), &failure.stage);
    let line = failure.line.or_else(|| end_of_last_block(trace));
    let sighting = Sighting {
        comment: vec![format!("{compiler} {verb} in {stage}: {}", failure.message)],
        line: line.and_then(|it| line_in_module(trace, it)),
    };
    Some((signature, sighting))
}

/// llc builds a block's DAG only when it is done with the one before.
fn end_of_last_block(trace: &FunctionTrace) -> Option<IrLine> {
    matches!(trace.stages.last()?.state, State::Dags(_)).then_some(())?;
    let lines = trace.dags.last()?.lines.as_ref()?;
    Some(IrLine(lines.end.0.checked_sub(1)?))
}

fn words(trace: &FunctionTrace, failure: &Failure) -> BTreeSet<String> {
    let steps = trace.stages.last().map_or(&[][..], |it| &it.steps);
    let turn =
        (failure.cycle.as_ref()).and_then(|it| steps.get(it.start as usize..it.end as usize));
    match turn {
        Some(turn) => (turn.iter())
            .map(|step| masked(&step.reason, &trace.name) + step.rule.as_deref().unwrap_or(""))
            .collect(),
        None => [masked(up_to_opcode(&failure.message), &trace.name)].into(),
    }
}

/// A message that quotes a node or an instruction counts up to its opcode. The operands may change.
fn up_to_opcode(message: &str) -> &str {
    let message = message.split(" :: ").next().unwrap_or(message);
    let Some((_, rest)) = message.split_once(" = ") else {
        return message;
    };
    let after = rest.trim_start_matches(|it: char| it.is_alphanumeric() || "_:.".contains(it));
    &message[..message.len() - after.len()]
}

/// Leaves out ids, addresses, numbers, and the names of the IR.
fn masked(text: &str, function: &str) -> String {
    let is_in_word = |it: char| it.is_alphanumeric() || "_.%@$".contains(it);
    let is_incidental = |word: &str| {
        let is_number = |text: &str| text.starts_with(|it: char| it.is_ascii_digit());
        let is_name = word.starts_with(['%', '@']) && !word[1..].starts_with("llvm.");
        is_name || word == function || is_number(word.strip_prefix('t').unwrap_or(word))
    };
    let words = text.split(|it| !is_in_word(it));
    Vec::from_iter(words.filter(|it| !it.is_empty() && !is_incidental(it))).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gist(message: &str) -> String {
        masked(up_to_opcode(message), "main")
    }

    #[test]
    fn a_message_counts_without_its_ids_and_operands_but_with_its_opcode_and_types() {
        let fence = "Cannot select: t5: ch = AtomicFence t0, TargetConstant:i16<5>";
        assert_eq!(gist(fence), "Cannot select ch AtomicFence");
        let wide = "unable to legalize: %3:_(s256) = G_SMULFIX %2:_, 3 (in function: main)";
        assert_eq!(gist(wide), "unable to legalize _ s256 G_SMULFIX");
        let intrinsic = "Cannot select: intrinsic %llvm.x86.rdtsc in main at 0x55f0";
        assert_eq!(
            gist(intrinsic),
            "Cannot select intrinsic %llvm.x86.rdtsc in at"
        );
    }
}
