//! What a save does to the screen.

use super::driver::Driver;
use super::{SEVERAL, SHIFT, TAIL_CALL, UNSUPPORTED};
use crate::producer::{self, TargetChoice};
use crate::tui::panes::Pane;
use crate::workspace::worker::{Job, Report};

#[test]
fn a_constant_count_turns_the_shift_under_the_cursor_into_rla() {
    let mut ui = Driver::open(SHIFT);
    ui.go_to_stage("legalize").is_on("MSP430ISD::SHL");
    ui.save(&SHIFT.replace("%a, %n", "%a, 3"))
        .shows("[legalize]")
        .is_on("MSP430ISD::RLA");
}

#[test]
fn a_reload_keeps_function_block_stage_and_cursor_though_all_is_renumbered() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("f", "sum")
        .go_to_stage("isel")
        .pick("b", "loop")
        .go_to_row("LW");
    let before = ui.cursor_row();
    let edited = SEVERAL
        .replace(
            "define i32 @times8",
            "define void @new() {\n  ret void\n}\ndefine i32 @times8",
        )
        .replace(
            "  %slot =",
            "  store volatile i32 7, i32* %items\n  %slot =",
        );
    ui.save(&edited)
        .shows("[isel]")
        .shows("sum › loop · only loop")
        .is_on("LW");
    assert_ne!(ui.cursor_row(), before);
}

#[test]
fn a_broken_save_keeps_the_last_good_run_until_the_next_good_one() {
    let mut ui = Driver::open(SHIFT);
    ui.go_to_stage("isel")
        .save(&SHIFT.replace("shl i16", "shill i16"));
    ui.shows("input.ll:5:8")
        .shows("%r = shill")
        .shows("stale")
        .is_on("Shl16");
    ui.save(&SHIFT.replace("shl i16", "ashr i16"))
        .lacks("stale")
        .lacks("Error")
        .is_on("Sra16");
}

#[test]
fn an_error_in_a_function_that_is_not_shown_is_a_broken_save() {
    let mut ui = Driver::open(SEVERAL);
    let broken = SEVERAL
        .replace("%x, 8", "%x, 16")
        .replace("ret i64 %half", "ret i64 %nowhere");
    ui.save(&broken)
        .shows("stale")
        .shows("%nowhere")
        .is_on("%x, 8");
    ui.pick("f", "wide").go_to_stage("asm").shows("stale");
}

#[test]
fn an_emptied_file_is_a_broken_save() {
    Driver::open(SHIFT)
        .save("")
        .shows("defines no function")
        .shows("stale")
        .is_on("shl");
}

#[test]
fn a_file_that_is_broken_from_the_start_is_waited_for() {
    for broken in [
        SHIFT.replace("define", "defin"),
        SHIFT.replace("ret i16", "rat i16"),
    ] {
        let mut ui = Driver::open(&broken);
        ui.shows("╭ Error").lacks("stale").press("l . j u f Esc");
        ui.save(SHIFT).lacks("Error").is_on("shl");
    }
}

#[test]
fn a_save_that_fails_shows_the_fault_and_the_next_returns_to_the_place() {
    let good = UNSUPPORTED.replace("call void @llvm.x86.sse2.pause()", "");
    let mut ui = Driver::open(&good);
    ui.pick("f", "bad").go_to_stage("asm").is_on("ret");
    ui.save(UNSUPPORTED).shows("stopped").shows("✗]");
    ui.save(&good).shows("[asm]").is_on("ret");
}

#[test]
fn editing_a_pattern_or_an_action_of_ones_own_target_changes_the_screen() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let original = producer::builtin_target("myriscvx")
        .unwrap()
        .copy_as("mine");
    let pattern = "def : PatGprGpr<mul, MUL>;";
    assert!(original.contains(pattern));
    let write = |text: &str| std::fs::write(&file, text).unwrap();
    write(&original);
    let target = TargetChoice::parse(file.path().to_str().unwrap(), &[]).unwrap();
    let mut ui = Driver::open_with(TAIL_CALL, |start| start.request.target = Some(target));
    ui.go_to_row("mul nsw").go_to_stage("asm").is_on("mul ");

    write(&original.replace(pattern, ""));
    ui.press("r").shows("Cannot select").is_on("mul nsw");
    write(&format!(
        "{original}\ndef : OperationAction<[mul], [i32], LibCall>;"
    ));
    ui.press("r").shows("[asm]").shows("__mulsi3");
    write(&original);
    ui.press("r").is_on("mul ");
}

#[test]
fn a_renamed_function_stays_open() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("f", "sum").go_to_stage("emit");
    ui.save(&SEVERAL.replace("@sum", "@total"))
        .shows("total › ")
        .shows("[emit]");
}

#[test]
fn switching_the_target_keeps_the_stage_and_the_line() {
    let mut ui = Driver::open(SHIFT);
    ui.go_to_stage("asm")
        .pick("t", "riscv32")
        .shows("[asm]")
        .is_on("sll");
    assert!(ui.lit_row(Pane::Ir).contains("shl i16"));
}

#[test]
fn a_slow_load_does_not_overtake_a_later_one() {
    let mut ui = Driver::open(SHIFT);
    ui.held = Some(Vec::new());
    ui.save(&SHIFT.replace("shl i16", "lshr i16"))
        .shows("compiling");
    let late = reports(ui.held.take().unwrap());
    ui.save(&SHIFT.replace("shl i16", "ashr i16"));
    assert_eq!(late.len(), 1);
    for report in late {
        ui.deliver(report).is_on("ashr");
    }
}

#[test]
fn a_slow_trace_does_not_replace_the_function_that_was_opened_after_it() {
    let mut ui = Driver::open(SEVERAL);
    ui.held = Some(Vec::new());
    ui.pick("f", "sum");
    let late = reports(ui.held.take().unwrap());
    ui.pick("f", "wide");
    assert_eq!(late.len(), 1, "the trace");
    for report in late {
        ui.deliver(report).shows("wide › ");
    }
}

fn reports(jobs: Vec<Job>) -> Vec<Report> {
    let mut reports = Vec::new();
    for job in jobs {
        job.run(&mut |_| {}, &mut |report| reports.push(report));
    }
    reports
}
