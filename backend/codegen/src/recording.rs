//! Gathers what the stages recorded into a trace.

use std::ops::Range;
use std::sync::Arc;

use dagdbg_ir::GlobalKind;
use dagdbg_trace::{
    Change, DagBlock, DagId, DagState, Failure, FailureKind, FunctionTrace, Global, Item,
    ResultType, Stage, StageName, State, TypeAction, ValueType,
};

use crate::asm::Printer;
use crate::context::Context;
use crate::dag::{Dag, Payload};
use crate::description::Subtarget;
use crate::machine::MachineFunction;
use crate::schedule::Schedule;
use crate::symbol::{Symbol, SymbolName};
use crate::text::text;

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
        let position = stages.iter().position(|stage| stage.name == *name);
        let position = position.unwrap_or_else(|| {
            let mut stage = Stage::new(name.clone(), State::Dags(Vec::new()));
            stage.has_whole_steps = true;
            stages.push(stage);
            stages.len() - 1
        });
        Some(&mut stages[position])
    }

    pub(crate) fn add_block(&mut self, block: &DagBlock) {
        if let Some(trace) = &mut self.0 {
            trace.dags.push(block.clone());
        }
    }

    pub(crate) fn begin_dag(&mut self, name: &StageName, dag: &mut Dag<'_>) {
        if let Some(stage) = self.stage(name) {
            dag.begin_stage(stage);
        }
    }

    pub(crate) fn add_dag(
        &mut self,
        name: &StageName,
        id: DagId,
        dag: &mut Dag<'_>,
        schedule: Option<&Schedule>,
    ) {
        let Some(graph) = self.stage(name).and_then(|stage| dag.end_stage(stage)) else {
            return;
        };
        if *name == StageName::BUILD {
            self.add_globals(dag);
        }
        let mut state = DagState::new(id, graph);
        state.schedule = schedule.map(Schedule::describe);
        if dag.context.explains {
            state.known_bits = match self.earlier_state_like(&state) {
                Some(earlier) => earlier.known_bits.clone(),
                None => dag.survey_known_bits(),
            };
        }
        if let Some(State::Dags(dags)) = self.stage(name).map(|stage| &mut stage.state) {
            dags.push(state);
        }
    }

    /// Most stages leave most blocks as they were.
    fn earlier_state_like(&self, state: &DagState) -> Option<&DagState> {
        let mut stages = self.0.as_ref()?.stages.iter().rev();
        let latest = stages.find_map(|stage| match &stage.state {
            State::Dags(dags) => dags.last().filter(|last| last.dag == state.dag),
            _ => None,
        })?;
        Arc::ptr_eq(&latest.graph, &state.graph).then_some(latest)
    }

    /// Adds the variables that a block refers to.
    fn add_globals(&mut self, dag: &Dag<'_>) {
        let Some(trace) = &mut self.0 else {
            return;
        };
        let symbols = dag
            .live_nodes()
            .filter_map(|node| match &dag[node].payload {
                Payload::Symbol(symbol) => Some(symbol),
                _ => None,
            });
        let globals = symbols.filter_map(|symbol| variable(dag.context, symbol));
        trace.globals.get_or_insert_default().extend(globals);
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
            printer.journal.exchange(stage);
            stage.state = State::Assembly(std::mem::take(&mut printer.lines));
        }
    }

    pub(crate) fn finish(
        self,
        target: &Subtarget<'_>,
        failure: Option<Failure>,
    ) -> Option<FunctionTrace> {
        let mut trace = self.0?;
        if let Some(globals) = &mut trace.globals {
            globals.sort_unstable_by(|one, other| one.name.cmp(&other.name));
            globals.dedup();
        }
        // Blocks that came before the one that failed have gone further.
        let failed = trace.stages.iter().position(|stage| {
            failure
                .as_ref()
                .is_some_and(|failure| failure.stage == stage.name)
        });
        trace
            .stages
            .truncate(failed.map_or(usize::MAX, |position| position + 1));
        trace.failure = failure.map(|mut failure| {
            failure.details.splice(..0, maker(&trace, &failure));
            failure.cycle = cycle(&trace, &failure);
            failure
        });
        if !target.lacking_essentials().is_empty() {
            return Some(trace);
        }
        trace.target.type_actions = value_types(&trace, target)
            .into_iter()
            .map(|ty| (ty, target.type_action(ty)))
            .collect();
        Some(trace)
    }
}

fn variable(Context { module, target, .. }: Context<'_>, symbol: &Symbol) -> Option<Global> {
    let SymbolName::Global(id) = symbol.name else {
        return None;
    };
    let global = module.global(id);
    let GlobalKind::Variable(variable) = &global.kind else {
        return None;
    };
    Some(Global {
        name: text!("{}", global.name),
        size: target.layout.alloc_size(module, &global.value_type),
        align: target.align_of(module, global),
        is_constant: variable.constant,
        line: global.line,
    })
}

/// The steps of one turn, if the failed stage ends by repeating the same rules.
fn cycle(trace: &FunctionTrace, failure: &Failure) -> Option<Range<u32>> {
    const MAX_LENGTH: usize = 32;
    const TURNS: usize = 4;
    let steps = &trace
        .stages
        .last()
        .filter(|_| failure.kind == FailureKind::Loop)?
        .steps;
    let end = match failure.item {
        Some(Item::Node(dag, _)) => steps.iter().rposition(|step| step.dag == Some(dag))? + 1,
        _ => steps.len(),
    };
    let repeats = |at: usize, length: usize| {
        let (one, other) = (&steps[at], &steps[at + length]);
        one.rule == other.rule && one.location == other.location
    };
    let earliest = |length: usize| {
        (0..end - length)
            .rev()
            .take_while(|at| repeats(*at, length))
            .last()
    };
    (1..=MAX_LENGTH.min(end / TURNS)).find_map(|length| {
        let start = earliest(length).filter(|start| end - start >= TURNS * length)?;
        Some(start as u32..(start + length) as u32)
    })
}

/// Says which step made the node that a target cannot handle.
fn maker(trace: &FunctionTrace, failure: &Failure) -> Option<String> {
    let (FailureKind::Target, Some(Item::Node(dag, id))) = (failure.kind, failure.item) else {
        return None;
    };
    let makes = |change: &Change| match change {
        Change::Node { before, after } => {
            before.is_none() && after.as_ref().is_some_and(|node| node.id == id)
        }
        _ => false,
    };
    trace.stages.iter().find_map(|stage| {
        let mut steps = stage.steps.iter().filter(|step| step.dag == Some(dag));
        let step = steps.find(|step| step.changes.iter().any(makes))?;
        let (stage, rule, reason) = (&stage.name, step.rule.as_ref()?, &step.reason);
        Some(format!("{id} was made in {stage} by {rule}: {reason}"))
    })
}

/// Those that the builder used, and all that legalization can make of them.
fn value_types(trace: &FunctionTrace, target: &Subtarget<'_>) -> Vec<ValueType> {
    let mut types = [1, 8, 16, 32, 64, 128].map(ValueType::Integer).to_vec();
    let nodes = built_dags(trace)
        .iter()
        .flat_map(|state| state.graph.nodes());
    for ty in nodes.flat_map(|node| &node.types) {
        if let ResultType::Known(ty) = *ty
            && ty.scalar().is_some()
            && !types.contains(&ty)
        {
            types.push(ty);
        }
    }
    let mut next = 0;
    while let Some(&ty) = types.get(next) {
        types.extend(new_type(target.type_action(ty)).filter(|new| !types.contains(new)));
        next += 1;
    }
    types
}

fn built_dags(trace: &FunctionTrace) -> &[DagState] {
    match trace.stage(&StageName::BUILD).map(|stage| &stage.state) {
        Some(State::Dags(dags)) => dags,
        _ => &[],
    }
}

fn new_type(action: TypeAction) -> Option<ValueType> {
    use TypeAction::*;
    match action {
        Promote(ty) | Expand(ty) | Soften(ty) | Split(ty) | Widen(ty) | Scalarize(ty) => Some(ty),
        _ => None,
    }
}
