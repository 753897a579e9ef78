//! When the code is run against its IR, and what the screen makes of each judgement. The
//! judgements are scripted here; `running.rs` has real ones.

use std::fs;
use std::sync::{Arc, Mutex};

use dagdbg_check::{Difference, Execution, Inputs, Judgement, Miscompile};
use dagdbg_trace::{FunctionTrace, Location, Moment};
use tempfile::TempDir;

use super::ADD_ONE;
use super::driver::Driver;
use super::values::{RIGHT, TWO_FUNCTIONS, WRONG};
use crate::problem::Problem;
use crate::producer::{self, Consent, FunctionIndex, Interest, Overview, Program, TargetChoice};
use crate::workspace::worker::Task;

type Script = fn(&FunctionTrace, Consent) -> Judgement;
type Asked = Arc<Mutex<Vec<Consent>>>;

/// The built-in backend with another judge.
struct Scripted {
    program: Arc<dyn Program>,
    script: Script,
    asked: Asked,
}

impl Program for Scripted {
    fn judge(
        &self,
        _: FunctionIndex,
        trace: &FunctionTrace,
        consent: Consent,
        _: &Interest,
    ) -> Judgement {
        self.asked.lock().unwrap().push(consent);
        (self.script)(trace, consent)
    }

    /// As an emulator that tells only how a run ends.
    fn execute(
        &self,
        _: FunctionIndex,
        _: &FunctionTrace,
        _: Moment,
        _: &Inputs,
        _: &Interest,
    ) -> Result<Execution, String> {
        Ok(Execution {
            is_cut_short: true,
            ending: "returns 6".to_owned(),
            ..Execution::default()
        })
    }

    fn overview(&self) -> &Overview {
        self.program.overview()
    }

    fn check(&self, function: FunctionIndex) -> Result<(), Problem> {
        self.program.check(function)
    }

    fn fails(&self, function: FunctionIndex, interest: &Interest) -> Result<bool, Problem> {
        self.program.fails(function, interest)
    }

    fn trace(
        &self,
        function: FunctionIndex,
        interest: &Interest,
    ) -> Result<FunctionTrace, Problem> {
        self.program.trace(function, interest)
    }

    fn assembly(&self, function: FunctionIndex) -> Result<Option<String>, Problem> {
        self.program.assembly(function)
    }

    fn data(&self) -> Result<String, Problem> {
        self.program.data()
    }

    fn is_self_contained(&self) -> bool {
        true
    }
}

fn open(ir: &str, description: &str, script: Script) -> (Driver, Asked) {
    let (folder, asked) = (TempDir::new().unwrap(), Asked::default());
    let path = folder.path().join("mine.td");
    fs::write(&path, description).unwrap();
    let target = TargetChoice::parse(path.to_str().unwrap(), &[]).ok();
    let ui = Driver::start(
        ir,
        |start| start.request.target = target,
        |request| {
            let (program, asked) = (producer::load(request, &mut |_| {})?, asked.clone());
            Ok(Arc::new(Scripted {
                program,
                script,
                asked,
            }))
        },
    );
    (ui, asked)
}

fn agrees(runner: &str) -> Judgement {
    Judgement::Agrees {
        inputs: 40,
        runners: vec![runner.to_owned()],
        left_out: None,
    }
}

fn needs_emulator(_: &FunctionTrace, consent: Consent) -> Judgement {
    match consent {
        Consent::Simulate => Judgement::NotRun("nobody has asked".to_owned()),
        Consent::Sample | Consent::Emulate => agrees("an emulator"),
    }
}

fn wrong_in(trace: &FunctionTrace, stage: &str) -> Box<Miscompile> {
    let difference = Difference::new("the result", "5", "6");
    let mut miscompile = Miscompile::new(Inputs::generated(7), difference, "an emulator");
    let position = trace.stages.iter().position(|it| it.name.as_str() == stage);
    miscompile.moment = position.map(Moment::after);
    Box::new(miscompile)
}

#[test]
fn an_emulator_is_allowed_only_once_the_user_asks_for_a_check_or_for_values() {
    for key in ["C", "V"] {
        let (mut ui, asked) = open(ADD_ONE, RIGHT, needs_emulator);
        ui.go_to_stage("asm").press("h h .");
        assert_eq!(*asked.lock().unwrap(), [Consent::Simulate]);
        ui.press(key).press("l C");
        assert_eq!(
            *asked.lock().unwrap(),
            [Consent::Simulate, Consent::Emulate]
        );
        ui.says("Ran 1 of 1 function to its final code, on 40 inputs, with an emulator.");
    }
}

#[test]
fn a_function_is_shown_before_it_is_checked() {
    let (mut ui, asked) = open(TWO_FUNCTIONS, RIGHT, needs_emulator);
    ui.held = Some(Vec::new());
    ui.pick("f", "difference")
        .run_held(|job| matches!(job.task, Task::Trace(..)));
    ui.is_on("%r = sub").lacks("running the code");
    assert_eq!(asked.lock().unwrap().len(), 1);
    ui.run_held(|_| true);
    assert_eq!(asked.lock().unwrap().len(), 2);
}

#[test]
fn a_check_shows_its_progress_and_can_be_stopped_and_started_again() {
    let (mut ui, asked) = open(TWO_FUNCTIONS, RIGHT, needs_emulator);
    ui.held = Some(Vec::new());
    ui.press("C").shows("checking…").shows("running the code");
    ui.shows("c cancel").press("c").shows("C runs it again");
    ui.lacks("running the code").lacks("c cancel");
    let held = ui.held.take().unwrap();
    assert_eq!(held.len(), 2, "the open function, and the others");
    assert!(held.iter().all(|job| job.interest.is_gone()));
    ui.press("C")
        .says("Ran 2 of 2 functions to their final code, on 80 inputs");
    let other_and_open = [Consent::Sample, Consent::Emulate];
    assert_eq!(asked.lock().unwrap()[1..], other_and_open);
}

#[test]
fn the_summary_says_why_code_was_not_run() {
    let (mut ui, _) = open(TWO_FUNCTIONS, RIGHT, |trace, _| match &*trace.name {
        "sum" => Judgement::NotRun("it has inline assembly".to_owned()),
        _ => Judgement::Agrees {
            inputs: 1,
            runners: vec!["the simulator".to_owned()],
            left_out: Some("qemu is not installed".to_owned()),
        },
    });
    ui.resize(80, 24).press("C").says(
        "Ran 1 of 2 functions to their final code, on 1 input, with the simulator. \
         Not run: it has inline assembly. Left out: qemu is not installed. \
         Through isel, 2 blocks: 2 checked, 0 not checked, 0 failed. This is testing, not proof.",
    );
}

#[test]
fn a_wrong_step_of_a_block_wins_unless_the_code_went_wrong_before_it() {
    let open_difference = |script| {
        let (mut ui, _) = open(TWO_FUNCTIONS, WRONG, script);
        ui.pick("f", "difference");
        ui
    };
    let mut ui = open_difference(|trace, _| Judgement::Wrong(wrong_in(trace, "isel")));
    ui.press("C").shows("SUB, in isel, changes what entry does");
    ui.lacks("differs from its IR");

    let mut ui = open_difference(|trace, _| Judgement::Wrong(wrong_in(trace, "build")));
    ui.shows(" build ✗").shows(" isel ✗").press("C");
    ui.shows("[build ✗]")
        .shows("build makes code that differs from its IR")
        .shows("run on an emulator");
    ui.shows("the result  in the IR: 5  in the code: 6");
    ui.press("C").shows("SUB, in isel, changes what entry does");
}

#[test]
fn wrong_code_that_no_stage_is_blamed_for_is_shown_in_the_last() {
    let script: Script = |trace, _| Judgement::Wrong(wrong_in(trace, "no stage"));
    let (mut ui, _) = open(ADD_ONE, RIGHT, script);
    ui.press("f").says("next ✗ wrong code").press("Esc");
    ui.shows("The final code differs from its IR").press("C");
    ui.shows("[asm ✗]");
}

#[test]
fn of_several_blamed_definitions_the_user_picks_one_to_edit() {
    let (mut ui, _) = open(ADD_ONE, RIGHT, |trace, _| {
        let at = |line| Location {
            file: "mine.td".into(),
            line,
        };
        let mut miscompile = wrong_in(trace, "emit");
        miscompile.definitions = vec![("JALR".into(), at(3)), ("SavedRegs".into(), at(9))];
        Judgement::Wrong(miscompile)
    });
    ui.press("C")
        .shows("e edits JALR at mine.td:3, SavedRegs at mine.td:9");
    assert_eq!(ui.pick("e", "Saved").edited.as_ref().unwrap().line, 9);
}

#[test]
fn a_run_without_single_instructions_still_tells_its_end() {
    let (mut ui, _) = open(ADD_ONE, RIGHT, needs_emulator);
    ui.go_to_stage("asm")
        .press("V } {")
        .lacks("after instruction");
    ui.shows("could not be followed by single instructions. It returns 6");
}
