//! Says why a run stopped, and finds the item at fault.

use std::ops::Range;

use dagdbg_trace::{
    DagId, Failure, FailureKind, FunctionTrace, Item, MachineFunction, Relation, Stage, StageName,
    State, Step,
};

use super::{Ending, Recording};
use crate::log::crash::Crash;
use crate::log::culprit;
use crate::machine;

/// A longer cycle is left to the list of steps.
const MAX_NAMED_REWRITES: usize = 6;

impl Recording {
    pub(super) fn has_failed(&self, ending: &Ending) -> bool {
        match ending {
            Ending::Running | Ending::Success => false,
            Ending::EndOfLog => self.has_crashed() || self.is_looping(),
            Ending::Died(_) | Ending::Stopped(_) => true,
        }
    }

    /// The stage of the pass that llc died in. That printed nothing, so it has the code that the
    /// pass was given or, in a bug report, only the instruction that the message names.
    pub(super) fn unfinished_pass(&self, last: Option<&Stage>) -> Option<Stage> {
        let crash = self.crash.as_ref().filter(|_| self.current.is_none())?;
        let pass = crash.failing_pass()?;
        let is_selection = pass.name == StageName::EMIT;
        let mut steps = Vec::new();
        let code = match (last.map(|last| &last.state), crash.generic_instruction()) {
            (None, _) if is_selection => {
                let stage = culprit::dag_stage(&crash.details).name();
                return Some(Stage::new(stage, State::Dags(Vec::new())));
            }
            (Some(State::Machine(code)), _) if !is_selection => code.clone(),
            (None, Some(instruction)) => {
                let (code, step) = machine::lone_instruction(instruction);
                steps.push(step);
                code
            }
            (None, None) | (Some(State::Ir(_)), Some(_)) => MachineFunction::default(),
            _ => return None,
        };
        let is_new = self.passes.stages().iter().all(|it| it.name != pass.name);
        let name = match is_new {
            true => pass.name,
            false => StageName::new(&format!("{}-again", pass.name)),
        };
        let mut stage = Stage::new(name, State::Machine(code));
        stage.steps = steps;
        stage.title = Some(format!("{}, which did not finish", pass.title).into());
        Some(stage)
    }

    /// `trace` has all its stages, the last of which failed.
    pub(super) fn failure(
        &self,
        trace: &FunctionTrace,
        ending: &Ending,
        cycle: Option<Range<u32>>,
    ) -> Failure {
        let last = trace.stages.last();
        let stage = last.map_or(StageName::IR, |last| last.name.clone());
        let mut failure = Failure::new(FailureKind::Crash, stage, String::new());
        if let Some((last, cycle)) = last.zip(cycle) {
            let turn = &last.steps[cycle.start as usize..cycle.end as usize];
            failure.kind = FailureKind::Loop;
            failure.message = describe_cycle(turn);
            failure.details = turn.iter().map(|step| step.reason.to_string()).collect();
            failure.item = last
                .links
                .iter()
                .rfind(|link| link.relation == Relation::Became)
                .map(|link| link.to);
            failure.cycle = Some(cycle);
        } else {
            self.describe(&mut failure, ending);
            failure.item = last.and_then(|last| self.item_at_fault(last));
        }
        if let Some(last) = last {
            point_at_item(&mut failure, last);
            // Why no pattern matched says more than the backtrace does, so it comes first.
            let attempt = last
                .steps
                .last()
                .filter(|step| step.subject == failure.item);
            let notes = attempt.into_iter().flat_map(|step| &step.notes);
            failure.details.splice(..0, notes.map(ToString::to_string));
        }
        failure
    }

    fn describe(&self, failure: &mut Failure, ending: &Ending) {
        // In a DAG stage, the failure's own stage says it all.
        let place = match (self.crash.as_ref().and_then(Crash::pass), &self.current) {
            (_, Some(_)) => String::new(),
            (Some(pass), None) => format!(" in the pass '{pass}'"),
            (None, None) => format!(" past {}", self.passes.latest().unwrap_or(&failure.stage)),
        };
        let own_words = self
            .crash
            .as_ref()
            .and_then(|crash| Some((crash.kind, crash.message.clone()?)));
        (failure.kind, failure.message) = own_words.unwrap_or_else(|| match ending {
            Ending::Stopped(limit) => (
                FailureKind::Timeout,
                format!("llc was stopped{place} after {} s", limit.as_secs_f64()),
            ),
            Ending::Died(how) => (FailureKind::Crash, format!("llc stopped{place}: {how}")),
            _ => (FailureKind::Crash, format!("llc crashed{place}")),
        });
        failure.details = self
            .crash
            .iter()
            .flat_map(|crash| crash.details.clone())
            .collect();
    }

    fn item_at_fault(&self, last: &Stage) -> Option<Item> {
        if let State::Machine(function) = &last.state {
            return self
                .crash
                .as_ref()?
                .instruction(function)
                .map(Item::Instruction);
        }
        let dag = DagId(self.finished.len() as u32);
        let graph = &last.dag(dag)?.graph;
        let by_name = || {
            let intrinsic = self
                .crash
                .as_ref()?
                .unselected()?
                .strip_prefix("intrinsic %")?;
            graph.nodes().iter().find(|node| node.opcode == intrinsic)
        };
        let suspect = self
            .current
            .as_ref()?
            .suspect()
            .and_then(|id| graph.node(id));
        Some(Item::Node(dag, suspect.or_else(by_name)?.id))
    }
}

/// Fills in the IR line, and has "Cannot select" name the node as the screen does.
fn point_at_item(failure: &mut Failure, stage: &Stage) {
    let origin = match (failure.item, &stage.state) {
        (Some(Item::Node(dag, id)), _) => stage.dag(dag).and_then(|state| {
            let node = state.graph.node(id)?;
            if failure.message.starts_with("Cannot select: ") && failure.message.contains(" = ") {
                failure.message = format!("Cannot select: {}", state.graph.line(node));
            }
            node.origin
        }),
        (Some(Item::Instruction(id)), State::Machine(function)) => {
            let mut instructions = function.instructions().map(|(_, instruction)| instruction);
            instructions
                .find(|instruction| instruction.id == id)
                .and_then(|found| found.origin)
        }
        _ => None,
    };
    failure.line = origin.map(|origin| origin.line);
}

/// The reasons name nodes by id, and those differ in each turn, so the summary leaves them out.
fn describe_cycle(turn: &[Step]) -> String {
    let is_id = |word: &&str| {
        word.strip_prefix('t')
            .is_some_and(|rest| rest.parse::<u32>().is_ok())
    };
    let rewrite = |step: &Step| {
        let reason = Vec::from_iter(step.reason.split(' ').filter(|word| !is_id(word))).join(" ");
        reason
            + &step
                .rule
                .as_ref()
                .map(|rule| format!(" in {rule}"))
                .unwrap_or_default()
    };
    let count = turn.len();
    let rewrites = Vec::from_iter(turn.iter().take(MAX_NAMED_REWRITES).map(rewrite));
    let more = if count > MAX_NAMED_REWRITES {
        ", …"
    } else {
        ""
    };
    let what = match count {
        1 => "one rewrite repeats itself".to_owned(),
        _ => format!("{count} rewrites undo each other"),
    };
    format!("{what}: {}{more}", rewrites.join(", then "))
}
