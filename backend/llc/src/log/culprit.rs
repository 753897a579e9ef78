//! Which part of LLVM a report of a crash points at, where no dump has said.

use crate::dag::DagStage;
use crate::machine::Pass;

/// How GlobalISel's reports begin, with the title and the name of the pass that makes each.
const GLOBAL_ISEL: [(&str, &str, &str); 5] = [
    ("unable to translate", "IRTranslator", "irtranslator"),
    ("unable to lower", "IRTranslator", "irtranslator"),
    ("unable to legalize", "Legalizer", "legalizer"),
    (
        "unable to map instruction",
        "RegBankSelect",
        "regbankselect",
    ),
    ("cannot select: ", "InstructionSelect", "instruction-select"),
];

/// A class on the stack that only one stage has. The combiner runs in several.
const FRAMES: [(&str, DagStage); 7] = [
    ("SelectionDAGBuilder::", DagStage::Build),
    ("DAGTypeLegalizer::", DagStage::LegalizeTypes),
    ("VectorLegalizer::", DagStage::LegalizeVectors),
    ("DAGCombiner::", DagStage::Unknown),
    ("SelectionDAGLegalize::", DagStage::Legalize),
    ("::DoInstructionSelection", DagStage::Select),
    ("ScheduleDAG", DagStage::Schedule),
];

pub(super) fn global_isel_pass(message: &str) -> Option<Pass> {
    let (_, title, name) = GLOBAL_ISEL.iter().find(|it| message.starts_with(it.0))?;
    Some(Pass::new(title, Some(name)))
}

/// The instruction in such a report: `unable to legalize instruction: … (in function: f)`.
pub(super) fn global_isel_instruction(message: &str) -> Option<&str> {
    global_isel_pass(message)?;
    let (_, rest) = message.split_once(": ")?;
    Some(rest.rsplit_once(" (in function: ").map_or(rest, |it| it.0))
}

/// The stage of the outermost frame that tells one.
pub(super) fn dag_stage(frames: &[String]) -> DagStage {
    let stage = |frame: &String| FRAMES.iter().find(|(class, _)| frame.contains(class));
    let found = frames.iter().rev().find_map(stage);
    found.map_or(DagStage::Unknown, |(_, stage)| *stage)
}
