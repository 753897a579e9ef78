//! Saved runs: that nothing is lost, and that no content upsets the viewer.

use std::sync::Arc;

use dagdbg_trace::{
    Candidate, Contents, DagId, Document, Format, FunctionTrace, KnownBits, Location,
    ModuleAssembly, PackedTrace, SavedFunction, SavedRun, State, Timeline, Verdict,
};
use fastrand::Rng;
use serde_json::Value;

use super::driver::{Driver, request};
use super::llc_file;
use crate::examples::Example;
use crate::producer::{self, Input, Interest};

const VERSION_1: &[u8] = include_bytes!("../cases/version-1.run");

fn traces(input: Input) -> Vec<FunctionTrace> {
    let program = producer::load(&request(input), &mut |_| {}).unwrap();
    let trace = |index| {
        program
            .explained_trace(index, &Interest::default())
            .unwrap()
    };
    program.overview().indices().map(trace).collect()
}

pub(super) fn log(name: &str) -> Vec<FunctionTrace> {
    let logs = llc_file("logs");
    traces(Input::File(logs.join(name)))
}

pub(super) fn file_of(trace: &FunctionTrace) -> Vec<u8> {
    let function = SavedFunction {
        name: trace.name.clone(),
        fails: trace.failure.is_some(),
    };
    let contents = Contents {
        file: "f.ll".to_owned(),
        target: "any".to_owned(),
        note: None,
        functions: vec![function],
        assembly: ModuleAssembly::Data(String::new()),
    };
    SavedRun::write(&contents, &[PackedTrace::new(trace).unwrap()]).unwrap()
}

fn reopened(trace: &FunctionTrace) -> FunctionTrace {
    SavedRun::open(file_of(trace)).unwrap().trace(0).unwrap()
}

/// Every field. A graph's index is among them once it is built, so all are built first.
fn fields(trace: &FunctionTrace) -> String {
    let timeline = Timeline::new(trace.clone());
    format!("{:?}", timeline.trace())
}

pub(super) fn open(run: SavedRun) -> Driver {
    Driver::open_with("", |start| {
        start.request.input = Input::Saved("saved".to_owned(), Arc::new(run));
    })
}

#[test]
fn every_example_and_log_comes_back_the_same() {
    let examples = Example::all().flat_map(|example| traces(Input::Example(example)));
    let logs = [
        "scale.log",
        "fence.log",
        "loop.log",
        "broken.log",
        "llvm10.log",
    ];
    for trace in examples.chain(logs.into_iter().flat_map(log)) {
        let back = reopened(&trace);
        assert!(fields(&back) == fields(&trace), "{}", trace.name);
        // It would be longer if anything were no longer shared.
        assert!(file_of(&back) == file_of(&trace), "{}", trace.name);
    }
}

#[test]
fn candidates_and_known_bits_come_back_and_nodes_stay_shared() {
    let mut trace = traces(Input::Example(Example::named("combine").unwrap())).remove(0);
    let verdict = Verdict::Failed("too wide".into());
    let mut candidate = Candidate::new("ADDI".into(), "(add a, b)".into(), -3, verdict);
    candidate.location = Some(Location {
        file: "a.td".into(),
        line: 7,
    });
    trace.stages[1].steps[0].candidates.push(candidate);
    let State::Dags(dags) = &mut trace.stages[1].state else {
        panic!("the second stage has DAGs");
    };
    let bits = KnownBits {
        zeros: u128::MAX - 1,
        ones: 1,
        sign_bits: 31,
    };
    let root = dags[0].graph.root().unwrap();
    dags[0].known_bits.push((root, bits));

    let back = reopened(&trace);
    assert!(fields(&back) == fields(&trace));
    let entry = |stage: usize| &back.stages[stage].dag(DagId(0)).unwrap().graph.nodes()[0];
    assert!(Arc::ptr_eq(entry(1), entry(2)));
}

#[test]
fn a_file_of_version_1_opens_whole() {
    let run = SavedRun::open(VERSION_1.to_vec()).unwrap();
    let trace = |position| run.trace(position).unwrap();
    let traces: Vec<_> = (0..run.contents().functions.len()).map(trace).collect();
    let mut text = Vec::new();
    let mut document = Document::new(Format::Text, &mut text);
    for trace in &traces {
        let dump = Format::Text.render(trace, &Default::default());
        document.push(&dump).unwrap();
    }
    document.finish().unwrap();
    let expected = include_str!("../cases/version-1.txt");
    assert_eq!(String::from_utf8(text).unwrap(), expected);

    let stages = || traces.iter().flat_map(|trace| &trace.stages);
    let mut steps = stages().flat_map(|stage| &stage.steps);
    assert!(steps.any(|step| step.candidates.len() == 3));
    let mut dags = stages().filter_map(|stage| stage.dag(DagId(0)));
    assert!(dags.any(|dag| !dag.known_bits.is_empty()));

    let mut ui = open(run);
    ui.shows("Cannot select").pick("f", "shl16");
    ui.go_to_stage("legalize").shows("MSP430ISD::SHL");
}

/// The file with some numbers of its only function changed, and its checksum made right.
fn with_other_numbers(file: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut parts = dagdbg_trace::unpack_json(file.to_vec()).unwrap();
    let mut function: Value = serde_json::from_slice(&parts.pop().unwrap()).unwrap();

    let (mut numbers, mut stack) = (Vec::new(), vec![&mut function]);
    while let Some(value) = stack.pop() {
        match value {
            Value::Array(values) => stack.extend(values),
            Value::Object(values) => stack.extend(values.values_mut()),
            Value::Number(_) => numbers.push(value),
            _ => {}
        }
    }
    for _ in 0..8 {
        let position = random.usize(..numbers.len());
        *numbers[position] = random.choice([0, 1, 2, 5, 40, u32::MAX]).unwrap().into();
    }
    parts.push(function.to_string().into_bytes());
    dagdbg_trace::pack_json(&parts).unwrap()
}

#[test]
fn wrong_numbers_are_refused_or_shown_without_a_panic() {
    let example = traces(Input::Example(Example::named("shift-loop").unwrap()));
    let files = [&example[0], &log("loop.log")[0]].map(file_of);
    let (mut shown, mut refused) = (0, 0);
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let file = with_other_numbers(&files[seed as usize % 2], &mut random);
        let run = SavedRun::open(file).unwrap();
        let Ok(trace) = run.trace(0) else {
            refused += 1;
            continue;
        };
        for format in [Format::Text, Format::Json, Format::Dot] {
            format.render(&trace, &Default::default());
        }
        let mut ui = open(run);
        ui.resize(124, 24).press("r");
        for _ in 0..60 {
            let keys = ["l", "l", "l", ".", ",", "j", "G", "0", "=", "Esc"];
            ui.press(random.choice(keys).unwrap());
        }
        shown += 1;
    }
    assert!(shown > 0 && refused > 0, "{shown} shown, {refused} refused");
}

#[test]
fn a_loop_of_steps_that_do_not_exist_is_refused() {
    let mut trace = log("loop.log").remove(0);
    trace.failure.as_mut().unwrap().cycle = Some(900..901);
    let error = SavedRun::open(file_of(&trace))
        .unwrap()
        .trace(0)
        .unwrap_err();
    assert!(error.to_string().contains("steps that do not exist"));
}
