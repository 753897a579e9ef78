//! Logs, and `--llc` with a mock that replays them.

use std::sync::Arc;
use std::time::Duration;

use dagdbg_llc::Log;
use dagdbg_trace::Timeline;

use super::driver::Driver;
use super::llc_file;
use crate::producer::FunctionIndex;
use crate::tui::Start;
use crate::tui::panes::Pane;
use crate::workspace::worker::{News, PartialTrace, Report};

fn text(name: &str) -> String {
    std::fs::read_to_string(llc_file("logs").join(name)).unwrap()
}

fn replay(log: &str) -> String {
    format!("--replay={}", llc_file("logs").join(log).display())
}

fn with_mock(mock: &str, options: Vec<String>) -> impl FnOnce(&mut Start) {
    let program = llc_file("mock").join(mock);
    |start| (start.request.llvm.program, start.request.llvm.options) = (Some(program), options)
}

#[test]
fn a_node_is_followed_from_the_source_to_the_assembly() {
    let source = text("scale.ll").replace("entry:", "; llc drops\n; these lines\nentry:");
    let mut ui = Driver::open_with(&source, with_mock("llc", vec![replay("scale.log")]));
    ui.is_on("%times")
        .shows("slli")
        .lacks("removed")
        .press("l")
        .is_on("%times");
    ui.press("l").is_on("mul").press("l").is_on("shl");
    assert_eq!(ui.lit_row(Pane::Ir), "%times = mul i32 %n, 8");
    ui.lacks("(inferred) ─")
        .go_to_stage("emit")
        .is_on("SLLI")
        .shows("(inferred) ─");
    ui.go_to_stage("asm")
        .is_on("slli")
        .go_to_stage("ir")
        .is_on("%times");
}

#[test]
fn a_pseudo_stands_beside_its_expansion() {
    let mut ui = Driver::open(&text("shift-after.log"));
    ui.go_to_stage("emit")
        .go_to_row("Shl16")
        .press("l")
        .is_on("CMP8ri")
        .is_on("◂ Shl16");
}

#[test]
fn folded_passes_are_counted_and_can_be_picked() {
    let mut ui = Driver::open(&text("shift-after.log"));
    ui.go_to_stage("twoaddressinstruction")
        .shows("⁺")
        .lacks("funclet-layout");
    ui.pick("s", "funclet-layout").shows("funclet-layout");
}

#[test]
fn a_log_opens_on_the_node_that_could_not_be_selected() {
    Driver::open(&text("fence.log"))
        .is_on("AtomicFence")
        .shows("`publish` failed in isel");
}

#[test]
fn a_bare_message_opens_too() {
    Driver::open(&text("fence-release.log"))
        .is_on("AtomicFence")
        .press("0 u i l h . ,");
}

#[test]
fn the_verifier_opens_on_its_instruction_with_its_report() {
    Driver::open(&text("broken.log"))
        .is_on("ADD $x10, $x11")
        .shows("operand 2:");
}

#[test]
fn a_loop_opens_on_its_turn() {
    let mut ui = Driver::open(&text("loop.log"));
    ui.shows("2 rewrites undo each other")
        .shows("cycle 1/2")
        .is_on("t24 or");
    ui.press(".").shows("cycle 2/2").is_on("t27 select");
}

#[test]
fn failed_matches_are_explained_beside_their_node() {
    let table = Some(llc_file("logs/ToyGenDAGISel.inc"));
    let mut ui = Driver::open_with(&text("toy.log"), |start| {
        start.request.llvm.isel_table = table
    });
    ui.is_on("mul")
        .shows("hasMul")
        .go_to_row("ADD")
        .shows("simm8");
}

#[test]
fn what_is_missing_is_said() {
    let mock = with_mock("release-llc", vec![replay("shift-after.log")]);
    Driver::open_with(&text("shift.ll"), mock).shows("No DAGs: this llc has no assertions");
}

#[test]
fn the_target_key_picks_a_run_line() {
    let run_line = |triple| format!("; RUN: llc -mtriple={triple} < %s\n");
    let source = run_line("first") + &run_line("second") + &text("scale.ll");
    let mut ui = Driver::open_with(&source, with_mock("llc", vec![replay("scale.log")]));
    ui.shows("first · llc 22.1.0")
        .shows("RUN line 1 of 2")
        .go_to_stage("isel");
    ui.press("t ↓ Enter")
        .shows("second · llc 22.1.0")
        .shows("RUN line 2 of 2");
    assert_eq!(ui.stage(), "isel");
}

#[test]
fn a_save_that_llc_refuses_keeps_the_last_run_and_the_place() {
    let good = format!("; MOCK: {}\n{}", replay("scale.log"), text("scale.ll"));
    let bad = format!(
        "; MOCK: --say=x.ll:6:3: error: no\n; MOCK: --then=fail\n{}",
        text("scale.ll")
    );
    let mut ui = Driver::open_with(&good, with_mock("llc", Vec::new()));
    ui.go_to_stage("combine1").go_to_row("shl");
    ui.save(&bad).shows("llc: no").shows("stale").is_on("shl");
    ui.save(&good).lacks("stale").is_on("shl");
}

/// The first lines of a log, as a run in progress reports them.
fn partial(ui: &Driver, log: &str, end: &str) -> Report {
    let log = text(log);
    let log = Log::read(&log.as_bytes()[..log.find(end).unwrap()]).unwrap();
    let timeline = Timeline::new(log.trace(0, None).unwrap());
    Report {
        generation: ui.held.as_ref().unwrap()[0].generation,
        elapsed: Duration::ZERO,
        news: News::Partial(PartialTrace {
            function: FunctionIndex(1),
            place: "legalize".into(),
            timeline: Arc::new(timeline),
            is_complete: false,
        }),
    }
}

#[test]
fn a_running_llc_shows_what_it_has_and_can_be_stopped() {
    let source = text("scale.ll").replace("define", "define void @get() { ret void }\ndefine");
    let mut ui = Driver::open_with(&source, with_mock("llc", vec![replay("llvm10.log")]));
    ui.go_to_stage("build").held = Some(Vec::new());
    ui.pick("f", "scale");
    let report = partial(&ui, "scale.log", "Legalized selection DAG");
    ui.deliver(report)
        .shows("legalize ")
        .shows("c cancel")
        .go_to_row("mul");
    ui.press("c")
        .shows("stopped")
        .lacks("c cancel")
        .is_on("mul");
    assert!(ui.held.unwrap()[0].interest.is_gone());
}

#[test]
fn an_assertion_without_any_code_shows_its_stack() {
    let paste = "llc: a.cpp:1: void f(): Assertion `x' failed.\nStack dump:\n\
        2.\tRunning pass 'Toy Instruction Selection' on function '@above'\n \
        #8 0x1000b80 llvm::ToyLowering::LowerOperation(llvm::SDValue) (llc+0x1)\n";
    Driver::open(paste)
        .shows("`above` failed")
        .shows("LowerOperation");
}
