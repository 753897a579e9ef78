//! What every trace promises, checked on every example for every target.

use std::collections::HashSet;
use std::path::Path;

use dagdbg_codegen::{BuiltinTarget, Compiler, Options};
use dagdbg_ir::Module;
use dagdbg_trace::{
    Change, Direction, FunctionTrace, Graph, Item, MachineFunction, Stage, StageName, State,
};

use crate::random_ir::{self, Memory, Theme};
use crate::{builtin, text, traces_with};

fn inputs() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = [root.join("../../examples"), root.join("tests/data")];
    let paths = folders
        .iter()
        .flat_map(|folder| folder.read_dir().unwrap())
        .map(|entry| entry.unwrap().path());
    let inputs: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "ll"))
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect();
    assert!(inputs.len() > 10);
    inputs
}

fn for_each_trace(check: impl Fn(&FunctionTrace)) {
    let unoptimized = Options {
        optimize: false,
        ..Options::default()
    };
    for target in BuiltinTarget::all()
        .iter()
        .map(|target| target.load().unwrap())
    {
        for options in [&Options::default(), &unoptimized] {
            inputs()
                .iter()
                .flat_map(|ir| traces_with(&target, options, ir))
                .for_each(|trace| check(&trace));
        }
    }
}

#[test]
fn every_stage_runs_unless_the_target_has_no_thread_pointer() {
    for_each_trace(|trace| {
        let names: Vec<_> = trace
            .stages
            .iter()
            .map(|stage| stage.name.clone())
            .filter(|name| *name != StageName::DELAY_SLOTS)
            .collect();
        match &trace.failure {
            None => assert_eq!(names, StageName::STANDARD),
            Some(failure) => assert!(
                failure.message.contains("thread_pointer"),
                "{}: {failure:?}",
                trace.name
            ),
        }
    });
}

#[test]
fn steps_lead_from_each_snapshot_to_the_next_and_back() {
    for_each_trace(check_every_replay);
}

#[test]
fn the_steps_of_generated_programs_replay_too() {
    const SEEDS_PER_TARGET: usize = 4;
    let mut seeds = 0..;
    let small = Memory {
        is_small: true,
        ..Memory::default()
    };
    let kinds = [
        (Theme::Integers, Memory::default()),
        (Theme::Vectors, small),
        (Theme::WideIntegers, small),
    ];
    let mut kinds = kinds.into_iter().cycle();
    for target in BuiltinTarget::all() {
        let target = target.load().unwrap();
        for seed in seeds.by_ref().take(SEEDS_PER_TARGET) {
            let (theme, size) = kinds.next().unwrap();
            let ir = random_ir::program(theme, seed, size);
            for trace in traces_with(&target, &Options::default(), &ir) {
                assert_eq!(trace.failure, None, "seed {seed}");
                check_every_replay(&trace);
            }
        }
    }
}

fn check_every_replay(trace: &FunctionTrace) {
    for pair in trace.stages.windows(2) {
        check_replay(&pair[0], &pair[1]);
    }
}

fn check_replay(before: &Stage, after: &Stage) {
    match &after.state {
        State::Dags(dags) => {
            for state in dags {
                let steps = || {
                    after
                        .steps
                        .iter()
                        .filter(|step| step.dag == Some(state.dag))
                };
                let empty = Graph::default();
                let start = before.dag(state.dag).map_or(&empty, |state| &state.graph);
                assert_eq!(
                    start.replay(steps(), Direction::Forwards),
                    *state.graph,
                    "{}",
                    after.name
                );
                assert_eq!(
                    state.graph.replay(steps(), Direction::Backwards),
                    *start,
                    "{}",
                    after.name
                );
            }
        }
        State::Machine(end) => {
            let start = match &before.state {
                State::Machine(start) => start,
                _ => &MachineFunction::default(),
            };
            assert_eq!(
                start.replay(&after.steps, Direction::Forwards),
                *end,
                "{}",
                after.name
            );
            assert_eq!(
                end.replay(&after.steps, Direction::Backwards),
                *start,
                "{}",
                after.name
            );
        }
        State::Ir(_) | State::Assembly(_) => {}
    }
}

#[test]
fn no_node_id_is_used_twice() {
    for_each_trace(|trace| {
        let mut seen = HashSet::new();
        for step in trace.stages.iter().flat_map(|stage| &stage.steps) {
            for change in &step.changes {
                if let Change::Node {
                    before: None,
                    after: Some(node),
                } = change
                {
                    assert!(
                        seen.insert((step.dag, node.id)),
                        "{} in {}",
                        node.id,
                        trace.name
                    );
                }
            }
        }
    });
}

#[test]
fn every_step_says_why_and_where() {
    for_each_trace(|trace| {
        for step in trace.stages.iter().flat_map(|stage| &stage.steps) {
            assert!(step.rule.is_some() && step.location.is_some() && !step.reason.is_empty());
        }
    });
}

#[test]
fn every_instruction_leads_to_its_line_of_assembly() {
    for_each_trace(|trace| {
        let [
            ..,
            Stage {
                state: State::Machine(code),
                ..
            },
            last,
        ] = &trace.stages[..]
        else {
            return assert!(trace.failure.is_some());
        };
        let printed: Vec<_> = last.links.iter().map(|link| link.from).collect();
        let instructions: Vec<_> = code
            .instructions()
            .map(|(_, instruction)| Item::Instruction(instruction.id))
            .collect();
        assert_eq!(printed, instructions);
    });
}

#[test]
fn recording_does_not_change_the_code() {
    let (target, options) = (builtin("msp430"), Options::default());
    for ir in inputs() {
        let module = Module::parse(ir.into()).unwrap();
        let compiler = Compiler::new(&module, &target, &options);
        for (id, _) in module.definitions() {
            let body = module.body(id).unwrap();
            let trace = compiler.trace(id, &body);
            let recorded = trace
                .failure
                .clone()
                .map_or_else(|| Ok(text(&trace, &StageName::ASM)), Err);
            // Only a recorded run goes on to explain its failure.
            let recorded = recorded.map_err(|mut failure| {
                failure.details.clear();
                failure
            });
            assert_eq!(compiler.assembly(id, &body), recorded);
        }
    }
}
