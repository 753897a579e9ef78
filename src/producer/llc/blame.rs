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
use dagdbg_trace::{DagId, FunctionTrace, IrLine, Item, Moment, StageName, State};

use crate::producer::Interest;
use lab::Lab;
use lineage::Lineage;
use probes::Probes;

const LAST_NEEDED: &str = "That line is the last that the fault needs.";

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
    // The hints have no noise, so they may not show the evaluator a fault that needs it.
    let mut are_dags_cleared = !wrong.needs_noise;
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
        let stage = self.lineage.position(&StageName::ISEL_INPUT);
        self.conclude(stage, "llc's passes on IR change what the IR does.");
        if let Some(pass) = switches::optional_pass(lab) {
            self.remark(pass.evidence());
        }
        let Some(probes) = Probes::new(lab) else {
            return;
        };
        let Some(needed) = probes.last_needed() else {
            return;
        };
        if let Some(State::Ir(source)) = self.trace.stage(&StageName::IR).map(|it| &it.state) {
            self.miscompile.line = source.counterpart(needed.0);
        }
        // A line that a pass has replaced has no place in the later IR, so it is quoted here.
        let (number, text) = probes.source(needed);
        self.remark(match self.miscompile.line {
            Some(_) => LAST_NEEDED.to_owned(),
            None => format!("The last line that the fault needs is {number}: {text}"),
        });
    }

    fn in_backend(&mut self, lab: &Lab<'_>) {
        let probes = Probes::new(lab).filter(|it| it.has_lines_of(self.trace));
        let probes = probes.as_ref();
        let pass = switches::optional_pass(lab);
        let has_global_isel = self
            .lineage
            .position(&StageName::new("irtranslator"))
            .is_some();
        if let Some((stage, pass)) = pass.and_then(|it| Some((it.stage(self.trace)?, it))) {
            self.conclude(Some(stage), pass.evidence());
            self.in_machine_pass(stage, probes);
        } else if has_global_isel && self.trace.dags.is_empty() {
            self.in_global_isel(lab, probes);
        } else if switches::is_fast_isel_at_fault(lab) {
            let stage = self.lineage.position(&StageName::EMIT);
            self.conclude(stage, "With -fast-isel=false the code is right.");
            self.find_line(probes);
        } else if !self.in_allocator(lab) && !self.in_custom_inserter(probes) {
            self.in_selection_dag(lab, probes);
        }
    }

    /// A probe moves the code around it, so it is believed only if the pass worked on its line.
    fn in_machine_pass(&mut self, stage: usize, probes: Option<&Probes<'_>>) {
        const MAX_LISTED: usize = 4;
        let rewritten = self.lineage.rewritten(stage);
        let culprit = match &rewritten[..] {
            [] => return,
            [first, others @ ..]
                if others
                    .iter()
                    .all(|it| it.line.is_some() && it.line == first.line) =>
            {
                Some(first)
            }
            _ => probes
                .and_then(Probes::last_needed)
                .and_then(|line| rewritten.iter().rfind(|it| it.line == Some(line))),
        };
        if let Some(culprit) = culprit {
            self.miscompile.culprit = self.lineage.before(stage, culprit.item);
            self.miscompile.line = culprit.line;
        } else if rewritten.len() <= MAX_LISTED {
            let texts = Vec::from_iter(
                rewritten
                    .iter()
                    .filter_map(|it| self.lineage.before(stage, it.item)),
            );
            texts
                .into_iter()
                .for_each(|(_, text)| self.remark(format!("It rewrites {text}")));
        }
    }

    fn in_global_isel(&mut self, lab: &Lab<'_>, probes: Option<&Probes<'_>>) {
        let combiner = switches::combiner(lab, self.trace);
        if combiner.is_none() && !lab.is_right_with(&["-global-isel=false", "-fast-isel=false"]) {
            self.in_allocator(lab);
            return;
        }
        let instruction = self
            .find_line(probes)
            .and_then(|it| self.lineage.generic_instruction(it));
        let stage = match combiner {
            Some((stage, option)) => {
                self.conclude(Some(stage), format!("With {option} the code is right."))
            }
            None => {
                self.remark(
                    "With -global-isel=false the code is right, and no combiner is needed.",
                );
                let last = self.lineage.position(&StageName::new("instruction-select"));
                let first = instruction.and_then(|item| self.lineage.first_generic_rewrite(item));
                self.conclude_between(first.or(last), last)
            }
        };
        self.miscompile.culprit = stage
            .zip(instruction)
            .and_then(|(stage, item)| self.lineage.before(stage, item));
    }

    /// Returns whether the fault is there.
    fn in_allocator(&mut self, lab: &Lab<'_>) -> bool {
        let is_at_fault = switches::is_allocator_at_fault(lab);
        if is_at_fault {
            let stage = self.lineage.position(&StageName::new("greedy"));
            self.conclude(
                stage,
                "With either of llc's other register allocators the code is right.",
            );
        }
        is_at_fault
    }

    /// Returns whether the fault is there.
    fn in_custom_inserter(&mut self, probes: Option<&Probes<'_>>) -> bool {
        /// Each costs a compile.
        const MAX_TRIED: usize = 8;
        let Some((stage, probes)) = self.lineage.position(&StageName::FINALIZE_ISEL).zip(probes)
        else {
            return false;
        };
        let mut pseudos = self.lineage.rewritten(stage).into_iter().take(MAX_TRIED);
        let Some(pseudo) = pseudos.find(|it| it.line.is_some_and(|line| probes.is_needed(line)))
        else {
            return false;
        };
        self.miscompile.line = pseudo.line;
        self.miscompile.culprit = self.lineage.before(stage, pseudo.item);
        self.conclude(
            Some(stage),
            "The fault needs no optional pass, but it needs this instruction, which a custom inserter expands.",
        );
        true
    }

    fn in_selection_dag(&mut self, lab: &Lab<'_>, probes: Option<&Probes<'_>>) {
        let line = self.find_line(probes);
        let isel = self.lineage.position(&StageName::ISEL);
        let stage = if !self.are_dags_cleared
            && let Some((stage, option)) = switches::combine(lab, self.trace)
        {
            self.conclude(
                Some(stage),
                format!("With {option} the code is right, and with one more combine it is not."),
            )
        } else if let Some(other) = lab.other_wrong_target() {
            self.remark(format!(
                "The code for {other} is wrong too, so the fault is in what all targets share."
            ));
            self.in_shared_code(line)
        } else if line.is_none() {
            return self.remark(
                "The fault needs no optional pass and no single instruction, which leaves the calling \
                 convention, the branches and the frame.",
            );
        } else if self.are_dags_cleared {
            self.conclude(isel, "Each DAG before selection does what the first does, and no optional pass is needed.")
        } else {
            self.conclude_between(
                line.and_then(|it| self.lineage.first_lowering(it)).or(isel),
                isel,
            )
        };
        self.miscompile.culprit = stage
            .zip(line)
            .and_then(|(stage, line)| self.lineage.node_before(stage, line));
    }

    fn in_shared_code(&mut self, line: Option<IrLine>) -> Option<usize> {
        let build = self.lineage.position(&StageName::BUILD);
        match line.and_then(|it| self.lineage.first_rewrite(it)) {
            _ if self.are_dags_cleared => {
                self.conclude(build, "Each later DAG does what the first does.")
            }
            Some(stage) => self.conclude(
                Some(stage),
                "This stage is the first to rewrite the node; no other before isel is ruled out.",
            ),
            None => self.conclude_between(build, self.lineage.position(&StageName::COMBINE2)),
        }
    }

    fn find_line(&mut self, probes: Option<&Probes<'_>>) -> Option<IrLine> {
        self.miscompile.line = Some(probes?.last_needed()?);
        self.remark(LAST_NEEDED);
        self.miscompile.line
    }

    /// Names the first of some stages between which nothing could decide.
    fn conclude_between(&mut self, first: Option<usize>, last: Option<usize>) -> Option<usize> {
        self.miscompile.moment = first.map(Moment::after);
        if let Some(last) = last.filter(|it| first < Some(*it)) {
            let last = &self.trace.stages[last].name;
            self.remark(format!(
                "The stages that follow, up to {last}, are not ruled out."
            ));
        }
        first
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
