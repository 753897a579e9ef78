//! What did my edit do?

use super::driver::Driver;
use super::{SEVERAL, llc_file};
use crate::producer;
use crate::workspace::baseline::Baseline;
use crate::workspace::worker::{Job, Task};

fn edited() -> String {
    SEVERAL
        .replace("%index, 1", "%index, 2")
        .replace("sdiv", "udiv")
}

#[test]
fn a_save_marks_what_differs_and_the_hints_lead_there() {
    let mut ui = Driver::open(SEVERAL);
    ui.lacks("≠").lacks("D difference");
    ui.press("D").shows("no earlier run");
    ui.save(&edited()).shows("≠ 2 differ");
    ui.shows("≠ sum")
        .shows("≠ wide")
        .lacks("≠ times8")
        .lacks("build≠");
    ui.resize(80, 24).shows("D difference").shows("= both runs");
    ui.resize(160, 40).press("D").shows("[build]≠").lacks("ir≠");
    ui.shows("sum › loop").is_on("add").is_on("2");
    ui.press("D").is_on("udiv").press("D").shows("sum › loop");
}

#[test]
fn both_runs_are_shown_and_the_cursor_stays_on_leaving() {
    let mut ui = Driver::open(SEVERAL);
    ui.save(&edited()).press("D =").shows("1 line differs");
    ui.shows("− the run before").is_on("i32<1>").is_on("i32<2>");
    ui.resize(80, 24).shows("i32<1>").shows("i32<2>");
    ui.resize(160, 40).go_to_row("load").press("Esc");
    ui.lacks("the run before").is_on("load");
}

#[test]
fn the_differences_of_a_stage_are_visited_before_the_next_function() {
    let mut ui = Driver::open(SEVERAL);
    ui.save(&edited().replace("add i32 %total", "xor i32 %total"));
    ui.press("D").is_on("xor").press("D").is_on("add");
    ui.press("D").is_on("udiv");
}

#[test]
fn a_jump_that_is_asked_for_early_waits_for_its_function() {
    let mut ui = Driver::open(SEVERAL);
    ui.held = Some(Vec::new());
    ui.save(&edited());
    ui.run_held(|job| !is_survey(job));
    ui.press("D").lacks("≠");
    ui.run_held(|_| true);
    ui.shows("sum › loop").is_on("add").lacks("does not differ");
}

fn is_survey(job: &Job) -> bool {
    matches!(&job.task, Task::Compare(work) if work.function.is_none())
}

#[test]
fn the_baseline_is_the_last_good_run() {
    let mut ui = Driver::open(SEVERAL);
    ui.save("define oops").save(&edited()).shows("≠ 2 differ");
    ui.save(&edited().replace("%total", "%so_far"));
    ui.shows("no difference").lacks("≠");
    ui.press("D").shows("does not differ");
}

#[test]
fn a_switch_of_target_names_the_sides_after_the_targets() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("t", "msp430").press("=").go_to_stage("asm");
    ui.shows("− riscv32").shows("+ msp430");
    ui.shows("slli").shows("r12");
}

#[test]
fn a_given_baseline_stays_through_reloads() {
    let mut ui = Driver::open_with(SEVERAL, |start| {
        let program = producer::load(&start.request, &mut |_| {}).unwrap();
        start.baseline = Some(Baseline::given(program, "old".into(), "new".into()));
    });
    ui.shows("no difference").save(&edited()).save(&edited());
    ui.shows("≠ 2 differ").shows("− old");
}

#[test]
fn a_log_is_compared_with_what_it_said_before_it_was_overwritten() {
    let path = llc_file("logs/scale.log");
    let log = std::fs::read_to_string(path).unwrap();
    let mut ui = Driver::open(&log);
    ui.save(&log.replace("Constant:i32<8>", "Constant:i32<9>"));
    ui.press("D =").is_on("i32<8>").is_on("i32<9>");
}

#[test]
fn a_step_leaves_the_view_of_both_runs() {
    let mut ui = Driver::open(SEVERAL);
    ui.save(&edited()).press("D =").shows("the run before");
    ui.press(".").lacks("the run before");
}
