//! What must hold for every trace, whatever log it came from.

use dagdbg_trace::{
    DagId, Direction, FunctionTrace, Graph, Item, MachineFunction, Stage, State, Step, Timeline,
};

/// Panics unless the steps lead from each stage to the next and back, and all that the trace
/// points at exists.
pub(crate) fn check(trace: &FunctionTrace) {
    for (position, stage) in trace.stages.iter().enumerate() {
        let earlier = &trace.stages[..position];
        let place = format!("{} of {}", stage.name, trace.name);
        assert!(
            earlier.iter().all(|other| other.name != stage.name),
            "{place} comes twice"
        );
        // The allocator and the scheduler tell in their logs what they did. All other names come
        // from stacks.
        let is_told =
            |step: &Step| step.decision.is_some() || step.rule.as_deref() == Some("schedule");
        let is_founded =
            |step: &Step| step.rule.is_none() || !step.makers.is_empty() || is_told(step);
        assert!(
            stage.steps.iter().all(is_founded),
            "{place} names a rule that no stack has"
        );
        let mut steps_of_links = stage.links.iter().filter_map(|link| link.step);
        assert!(
            steps_of_links.all(|step| (step as usize) < stage.steps.len()),
            "{place}"
        );
        match &stage.state {
            State::Dags(dags) => {
                for state in dags {
                    check_dag(earlier, stage, state.dag, &state.graph, &place);
                }
            }
            State::Machine(code) => check_code(earlier.last(), stage, code, &place),
            State::Ir(_) | State::Assembly(_) => {}
        }
    }

    let timeline = Timeline::new(trace.clone());
    if let Some(failure) = &trace.failure
        && let Some(last) = trace.stages.len().checked_sub(1)
    {
        assert_eq!(failure.stage, trace.stages[last].name);
        let is_there = |item: Item| timeline.snapshot(last).contains(item);
        assert!(
            failure.item.is_none_or(is_there),
            "{failure:?} points at nothing"
        );
    }
}

fn check_dag(earlier: &[Stage], stage: &Stage, dag: DagId, graph: &Graph, place: &str) {
    let empty = Graph::default();
    let before = earlier.iter().rev().find_map(|earlier| earlier.dag(dag));
    let before = before.map_or(&empty, |state| &state.graph);
    let steps = || stage.steps.iter().filter(|step| step.dag == Some(dag));
    assert!(
        before.replay(steps(), Direction::Forwards) == *graph,
        "{place}, forwards"
    );
    assert!(
        graph.replay(steps(), Direction::Backwards) == *before,
        "{place}, backwards"
    );
}

fn check_code(previous: Option<&Stage>, stage: &Stage, code: &MachineFunction, place: &str) {
    let before = match previous.map(|previous| &previous.state) {
        Some(State::Machine(before)) => before.clone(),
        _ => MachineFunction::default(),
    };
    let forwards = before.replay(&stage.steps, Direction::Forwards);
    assert!(forwards == *code, "{place}, forwards");
    let backwards = code.replay(&stage.steps, Direction::Backwards);
    assert!(backwards == before, "{place}, backwards");
}
