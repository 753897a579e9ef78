//! Gathers what the stages recorded into a trace.

use dagdbg_trace::{
    DagBlock, DagId, DagState, Failure, FunctionTrace, ResultType, Schedule, Stage, StageName,
    State, ValueType,
};

use crate::asm::Printer;
use crate::dag::Dag;
use crate::machine::MachineFunction;
use crate::target::Target;

/// Without a trace, it ignores what it is given.
#[derive(Default)]
pub(crate) struct Recording(Option<FunctionTrace>);

impl Recording {
    pub(crate) fn of(trace: FunctionTrace) -> Self {
        Self(Some(trace))
    }

    /// The stage of this name, which is added after the others if it is new.
    fn stage(&mut self, name: &StageName) -> Option<&mut Stage> {
        let stages = &mut self.0.as_mut()?.stages;
        if stages.iter().all(|stage| stage.name != *name) {
            stages.push(Stage::new(name.clone(), State::Dags(Vec::new())));
        }
        stages.iter_mut().find(|stage| stage.name == *name)
    }

    pub(crate) fn add_block(&mut self, block: &DagBlock) {
        if let Some(trace) = &mut self.0 {
            trace.dags.push(block.clone());
        }
    }

    pub(crate) fn add_dag(
        &mut self,
        name: &StageName,
        id: DagId,
        dag: &mut Dag<'_>,
        schedule: Option<&Schedule>,
    ) {
        if let Some(stage) = self.stage(name)
            && let Some(graph) = dag.end_stage(stage)
            && let State::Dags(dags) = &mut stage.state
        {
            let mut state = DagState::new(id, graph);
            state.schedule = schedule.cloned();
            dags.push(state);
        }
    }

    pub(crate) fn add_machine(&mut self, name: &StageName, function: &mut MachineFunction<'_>) {
        if let Some(stage) = self.stage(name)
            && let Some(code) = function.end_stage(stage)
        {
            stage.state = State::Machine(code);
        }
    }

    pub(crate) fn add_assembly(&mut self, printer: &mut Printer<'_, '_>) {
        if let Some(stage) = self.stage(&StageName::ASM) {
            printer.journal.append_to(stage);
            stage.state = State::Assembly(std::mem::take(&mut printer.lines));
        }
    }

    pub(crate) fn finish(self, target: &Target, failure: Option<Failure>) -> Option<FunctionTrace> {
        let mut trace = self.0?;
        // Blocks that came before the one that failed have gone further.
        let failed = trace.stages.iter().position(|stage| {
            failure
                .as_ref()
                .is_some_and(|failure| failure.stage == stage.name)
        });
        trace
            .stages
            .truncate(failed.map_or(usize::MAX, |position| position + 1));
        trace.failure = failure;
        trace.target.type_actions = integer_types(&trace)
            .into_iter()
            .map(|ty| (ty, target.type_action(ty)))
            .collect();
        Some(trace)
    }
}

/// Those that the builder used, and all that legalization can make of them.
fn integer_types(trace: &FunctionTrace) -> Vec<ValueType> {
    let mut types = [1, 8, 16, 32, 64, 128].map(ValueType::Integer).to_vec();
    if let Some(Stage {
        state: State::Dags(dags),
        ..
    }) = trace.stage(&StageName::BUILD)
    {
        for ty in dags
            .iter()
            .flat_map(|state| state.graph.nodes())
            .flat_map(|node| &node.types)
        {
            match ty {
                ResultType::Known(ty) if ty.is_integer() && !types.contains(ty) => types.push(*ty),
                _ => {}
            }
        }
    }
    types
}
