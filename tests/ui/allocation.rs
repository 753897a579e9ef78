//! Spills, live ranges, the frame and the allocator's decisions.

use super::driver::Driver;
use super::saved;
use crate::producer::Input;
use crate::tui::panes::Pane;

const SPILL: &str = include_str!("../cases/spill.ll");
const GREEDY: &str = include_str!("../cases/greedy.log");

fn hints(ui: &Driver) -> String {
    ui.screen().lines().last().unwrap().to_owned()
}

#[test]
fn the_hints_lead_to_a_spill_its_reason_and_its_reloads() {
    let mut ui = Driver::open(SPILL);
    ui.resize(80, 24);
    assert!(hints(&ui).contains("R spills"), "{}", hints(&ui));
    ui.press("R").is_on("MOV16mr %stack.6");
    assert_eq!(ui.stage(), "regalloc");
    assert!(
        hints(&ui).starts_with(" w why  u reloads"),
        "{}",
        hints(&ui)
    );
    ui.press("w")
        .says("This spills %1 to %stack.6, because it is live across the call of g")
        .says("%1 is an argument of the function")
        .says("$r10 held")
        .lacks("$r12 held");
    ui.press("Esc u Enter").is_on("= MOV16rm %stack.6, 0");
    ui.press("w").says("This reloads %1 from %stack.6");
    ui.press("Esc 1").is_on("MOV16mr %stack.6");
}

#[test]
fn a_spill_is_followed_in_the_assembly_and_in_the_frame() {
    let mut ui = Driver::open(SPILL);
    ui.press("R").go_to_stage("asm").is_on("mov r9, 12(r1)");
    assert!(
        ui.lit_row(Pane::Frame)
            .contains("+12 ┼ %stack.6 2 B spilled %1")
    );
    ui.press("u Enter").is_on("mov 12(r1), r12");
    assert_eq!(ui.stage(), "asm");
    ui.press("Tab Tab G Enter").is_on(", 0(r1)");
}

#[test]
fn the_frame_has_a_slot_for_each_saved_register_where_the_code_puts_it() {
    let mut ui = Driver::open(SPILL);
    ui.go_to_stage("asm").pick("/", "push r9").press("R");
    let row = ui.lit_row(Pane::Frame);
    assert!(row.contains("+28 ┼ %stack.10 2 B saved $r9"), "{row}");
    ui.press("u Enter").is_on("pop r9");

    let mut ui = Driver::open("declare void @g()\ndefine void @f() {\ncall void @g()\nret void\n}");
    ui.go_to_stage("asm").pick("/", "sw ra, 12(sp)").press("R");
    let row = ui.lit_row(Pane::Frame);
    assert!(row.contains("+12") && row.contains("saved $x1"), "{row}");
}

#[test]
fn a_physical_register_leads_to_the_step_that_gave_it_out() {
    let mut ui = Driver::open(SPILL);
    ui.go_to_stage("asm")
        .pick("/", "mov r13, r9")
        .click("$r9 holds");
    assert_eq!(ui.stage(), "regalloc");
    ui.says("$r9 is free between uses of %1")
        .press("Backspace")
        .is_on("mov r13, r9");
}

#[test]
fn the_decisions_in_a_log_are_steps_with_their_own_changes() {
    let mut ui = Driver::open(GREEDY);
    ui.go_to_stage("greedy");
    ui.press(".")
        .says("%0 (weight 0.0020) gets $rbx, and not its hint $rdi");
    ui.press(".")
        .says("%0 (weight 0.0020) leaves $rbx to %1 (weight 0.030)");
    ui.press(".")
        .says("%1 (weight 0.030) gets $rbx, now that it is free");
    ui.press(".")
        .says("which is live across a call, so it is split into %3, %4");
    ui.shows("$rbx held %1, weight 0.030").lacks("MOV64mr");
    ui.press(".")
        .says("so it lives in %stack.0")
        .shows("MOV64mr");
    ui.go_to_stage("regalloc").go_to_row("MOV64mr").press("w");
    ui.says("This spills %0 to %stack.0")
        .says("it lost $rbx to %1.");
}

#[test]
fn lanes_show_who_is_live_and_how_many() {
    let mut ui = Driver::open(GREEDY);
    ui.go_to_stage("emit")
        .go_to_row("%1:gr64 = COPY")
        .press("R");
    ui.says("%0 %1 rsi live").is_on("│ ● ○ 2");
    ui.go_to_row("CALL64").is_on("$rsp │ │ 2");
    ui.go_to_row("ADD64rr").is_on("%1 ◉ ○ 2");
}

#[test]
fn a_copy_says_why_it_is_there_and_why_it_stays() {
    let mut ui = Driver::open(GREEDY);
    ui.go_to_stage("regalloc")
        .go_to_row("$rbx = COPY $rsi")
        .press("w");
    ui.says("This copies $rsi to %1, because the value arrives in $rsi.")
        .says("It stays, as %1 is live across the call of g, which overwrites $rsi.");
    ui.press("Esc")
        .go_to_stage("greedy")
        .go_to_row("$rax = COPY")
        .press("w");
    ui.says("It costs nothing, as regalloc removes it.");
}

#[test]
fn a_spill_is_named_without_the_allocators_log() {
    let is_dump = |line: &&str| !line.starts_with("selectOrSplit") && !line.starts_with("queuing");
    let mut ui = Driver::open(&Vec::from_iter(GREEDY.lines().filter(is_dump)).join("\n"));
    ui.press("R w")
        .says("This spills %0 to %stack.0. It is live across the call of g.")
        .says("The allocator's reasons are not on record");
}

#[test]
fn a_saved_run_keeps_the_decisions_and_the_lines() {
    let open = Driver::open(SPILL);
    let trace = open.app.model.explorer.as_ref().unwrap().timeline().trace();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, saved::file_of(trace)).unwrap();
    let mut ui = Driver::open_with("", |it| it.request.input = Input::File(file.path().into()));
    ui.press("R w")
        .says("(weight 0.026)")
        .says("$r10 held")
        .says("spill.c:3 in spill");
}

#[test]
fn an_empty_frame_leaves_a_small_screen_to_the_ir() {
    let mut ui =
        Driver::open("define i32 @f(i32 %a) {\n  %twice = add i32 %a, %a\n  ret i32 %twice\n}");
    ui.resize(80, 24);
    ui.go_to_stage("regalloc").press("R");
    ui.shows("written").shows("╭ IR").lacks("╭ Frame");
}
