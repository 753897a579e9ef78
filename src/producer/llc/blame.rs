//! Finding the stage and the node that make llc's code wrong.
//!
//! What the evaluator finds in a DAG is proof. All else is inferred from experiments: llc compiles
//! the function again with a switch set or an instruction taken out, and the code is run. Each
//! inference leaves a remark that says what it rests on.

mod lab;
mod lineage;
mod probes;
mod switches;

use dagdbg_check::{Checker, Finding, Miscompile, Verdict};
use dagdbg_emulate::{Bench, Wrong, find_function};
use dagdbg_llc::Job;
use dagdbg_trace::{DagId, FunctionTrace, Item, Moment, StageName};

use crate::producer::Interest;
use lab::Lab;
use lineage::Lineage;
use probes::Probes;

pub(super) fn blame(
    job: &Job,
    bench: &Bench,
    trace: &FunctionTrace,
    wrong: &Wrong,
    miscompile: &mut Miscompile,
    interest: &Interest,
) {
    let function = find_function(bench.module(), &trace.name);
    let hints = function.map(|it| bench.drawn(it, &wrong.trial.inputs));
    let checker = Checker::new(trace).with_hints(hints.unwrap_or_default());
    let mut are_dags_cleared = true;
    for dag in (0..trace.dags.len() as u32)
        .map(DagId)
        .take_while(|_| !interest.is_gone())
    {
        match checker.block(dag) {
            Verdict::Failed(finding) => return adopt(*finding, miscompile),
            Verdict::NotChecked(_) => are_dags_cleared = false,
            Verdict::Checked => {}
        }
    }
    let lab = Lab::new(job, bench, &trace.name, &wrong.trial.inputs, interest);
    let mut inquiry = Inquiry {
        trace,
        lineage: Lineage::new(trace),
        are_dags_cleared,
        miscompile,
    };
    match lab.after_ir_passes() {
        Some((later, true)) => inquiry.in_backend(&later),
        Some((_, false)) => inquiry.in_ir_passes(&lab),
        None => inquiry.in_backend(&lab),
    }
}

fn adopt(finding: Finding, miscompile: &mut Miscompile) {
    miscompile.moment = Some(finding.moment);
    miscompile.culprit = finding
        .node
        .map(|(id, line)| (Item::Node(finding.dag, id), line));
    miscompile.line = finding.line;
    if let Some((_, replacement)) = finding.replacement {
        miscompile.remarks.push(format!("It became {replacement}."));
    }
}

struct Inquiry<'a> {
    trace: &'a FunctionTrace,
    lineage: Lineage,
    /// Whether the evaluator has followed every DAG up to selection, and found it right.
    are_dags_cleared: bool,
    miscompile: &'a mut Miscompile,
}

impl Inquiry<'_> {
    fn in_ir_passes(&mut self, lab: &Lab<'_>) {
        self.conclude(
            self.stage(&StageName::ISEL_INPUT),
            "The code does what the IR does after llc's passes on IR.",
        );
        if let Some(pass) = switches::optional_pass(lab) {
            self.remark(pass.evidence());
        }
    }

    fn in_backend(&mut self, lab: &Lab<'_>) {
        let pass = switches::optional_pass(lab);
        let stage = pass.as_ref().and_then(|pass| pass.stage(self.trace));
        if let (Some(pass), Some(stage)) = (pass, stage) {
            self.conclude(Some(stage), pass.evidence());
            return self.point_at_only_change(stage);
        }
        let probes = Probes::new(lab, self.trace);
        if self.stage(&StageName::new("irtranslator")).is_some() && self.trace.dags.is_empty() {
            return self.in_global_isel(lab, probes.as_ref());
        }
        if switches::is_fast_isel_at_fault(lab) {
            self.conclude(
                self.stage(&StageName::EMIT),
                "With -fast-isel=false the code is right.",
            );
            self.miscompile.line = probes.and_then(|it| it.last_needed());
            return;
        }
        self.in_selection_dag(lab, probes.as_ref());
    }

    fn in_global_isel(&mut self, lab: &Lab<'_>, probes: Option<&Probes<'_>>) {
        self.miscompile.line = probes.and_then(Probes::last_needed);
        let instruction = self
            .miscompile
            .line
            .and_then(|line| self.lineage.generic_instruction(line));
        let stage = if let Some((stage, option)) = switches::combiner(lab, self.trace) {
            self.conclude(Some(stage), format!("With {option} the code is right."))
        } else if lab.is_right_with(&["-global-isel=false", "-fast-isel=false"]) {
            let rewrite = instruction.and_then(|item| self.lineage.first_generic_rewrite(item));
            let stage = rewrite.or_else(|| self.stage(&StageName::new("instruction-select")));
            self.conclude(stage, "With -global-isel=false the code is right, and no combiner is needed for the fault.");
            self.conclude(stage, BY_ELIMINATION)
        } else {
            return self.after_selection(lab);
        };
        self.miscompile.culprit = stage
            .zip(instruction)
            .and_then(|(stage, item)| self.lineage.before(stage, item));
    }

    fn in_selection_dag(&mut self, lab: &Lab<'_>, probes: Option<&Probes<'_>>) {
        if switches::is_allocator_at_fault(lab) {
            return self.after_selection(lab);
        }
        for (stage, item, line) in self.lineage.custom_inserted() {
            if probes.is_some_and(|it| it.is_needed(line)) {
                self.miscompile.line = Some(line);
                self.miscompile.culprit = self.lineage.before(stage, item);
                self.conclude(Some(stage), "No optional pass is needed for the fault, but this instruction is, and a custom inserter expands it.");
                return;
            }
        }
        let Some(line) = probes.and_then(Probes::last_needed) else {
            return self.remark("No optional pass and no single instruction is needed for the fault, which leaves the calling convention, the branches and the frame.");
        };
        self.miscompile.line = Some(line);
        let combine = (!self.are_dags_cleared)
            .then(|| switches::combine(lab, self.trace))
            .flatten();
        let stage = match combine {
            Some((stage, option)) => self.conclude(Some(stage), format!("With {option} the code is right, and with one more combine it is not.")),
            None if self.are_dags_cleared => {
                self.conclude(self.stage(&StageName::ISEL), "Each DAG before selection does what the first does, and no optional pass is needed for the fault.")
            }
            None => self.conclude(self.lineage.first_lowering(line), BY_ELIMINATION),
        };
        self.miscompile.culprit = stage.and_then(|stage| self.lineage.node_before(stage, line));
        self.remark("This is the last instruction of the IR without which the code is right.");
    }

    fn after_selection(&mut self, lab: &Lab<'_>) {
        self.miscompile.line = None;
        if switches::is_allocator_at_fault(lab) {
            let stage = self.stage(&StageName::new("greedy"));
            self.conclude(
                stage,
                "With either of llc's other register allocators the code is right.",
            );
        }
    }

    fn point_at_only_change(&mut self, stage: usize) {
        if let Some((item, line)) = self.lineage.only_change(stage) {
            self.miscompile.culprit = self.lineage.before(stage, item);
            self.miscompile.line = line;
        }
    }

    fn stage(&self, name: &StageName) -> Option<usize> {
        self.trace
            .stages
            .iter()
            .position(|stage| stage.name == *name)
    }

    fn conclude(&mut self, stage: Option<usize>, evidence: impl Into<String>) -> Option<usize> {
        self.miscompile.moment = stage.map(Moment::after);
        self.remark(evidence);
        stage
    }

    fn remark(&mut self, sentence: impl Into<String>) {
        self.miscompile.remarks.push(sentence.into());
    }
}

const BY_ELIMINATION: &str = "The stage is the first that lowers the instruction; a later one, up to selection, is not ruled out.";
