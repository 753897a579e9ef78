//! Stepping through a run of the machine code, and going to the instruction that is wrong.

use std::fs;

use tempfile::TempDir;

use super::SHIFT;
use super::driver::Driver;
use super::values::{TWO_FUNCTIONS, give};
use crate::phrase::Role;
use crate::producer::{self, TargetChoice};
use crate::tui::panes::Pane;
use crate::workspace::worker::{Job, Task};

const SHIFT_LOOP: &str = include_str!("../../examples/shift-loop.ll");
const LOOP: &str = include_str!("../../examples/loop.ll");
const SPILL: &str = include_str!("../../examples/spill.ll");

/// `3 << 5` with values on, and the cursor on the first instruction.
fn shift_in(stage: &str) -> Driver {
    let mut ui = Driver::open(SHIFT_LOOP);
    give(ui.go_to_stage(stage).press("V"), "%a=3 %n=5");
    ui.press("g }");
    ui
}

/// Whether the pane of registers has an entry, be it fresh or not.
#[track_caller]
fn holds(ui: &Driver, entry: &str) {
    let pane = ui.pane(Pane::Registers).replace('←', " ");
    assert!(pane.contains(entry), "`{entry}` is not in\n{pane}");
}

#[test]
fn each_turn_of_a_shift_loop_is_stepped_through_both_ways() {
    let mut ui = shift_in("asm");
    ui.is_on("tst.b")
        .lacks("turn 1")
        .press("{")
        .shows("the run starts here");
    ui.press("}").is_on("not taken").press("}");
    let turns = Vec::from_iter((1..=5).map(|turn| (turn, 3 << turn)));
    for &(turn, value) in &turns {
        ui.is_on(&format!("rla r12 r12 ← {value} "))
            .shows(&format!("turn {turn} of 5"));
        holds(&ui, &format!("r12 {value:#06x}"));
        holds(&ui, &format!("r13 {:#06x}", 6 - turn));
        ui.press("} } }");
    }
    ui.is_on("ret returns 0x0060 (96)")
        .press("}")
        .shows("the run ends here: returns 0x0060");
    for &(turn, value) in turns.iter().rev() {
        ui.press("{ { {").shows(&format!("turn {turn} of 5"));
        holds(&ui, &format!("r12 {value:#06x}"));
    }
}

#[test]
fn the_cursor_leads_to_the_turn_that_a_row_shows_and_the_turn_outlasts_a_change_of_stage() {
    let mut ui = shift_in("asm");
    ui.press("} } } } }").is_on("rla r12 r12 ← 12 ");
    ui.press("j")
        .is_on("r13 ← 3 ")
        .shows("turn 2 of 5")
        .press("k");
    ui.go_to_stage("finalize-isel")
        .is_on("ADD16rr")
        .is_on("← 12 ")
        .shows("turn 2 of 5");
    ui.go_to_stage("asm").press("j j j j").is_on("ret");
    ui.press("k k").is_on("not taken").shows("turn 5 of 5");
}

#[test]
fn the_path_is_marked_and_what_does_not_run_is_dim() {
    let mut ui = shift_in("asm");
    let style_of = |ui: &Driver, text| ui.buffer()[ui.find(text)].fg;
    let dim = ui.theme.style(Role::Dim).fg.unwrap();
    ui.is_on("┃ tst.b").shows("┆││    rla");
    assert_ne!(style_of(&ui, "rla  "), dim);

    give(&mut ui, "%a=3 %n=0");
    ui.shows("  ││    rla").lacks("r12 ←");
    assert_eq!(style_of(&ui, "rla  "), dim);
    ui.press("}")
        .is_on("jeq .LBB0_2 taken")
        .press("}")
        .is_on("returns 0x0003");
}

#[test]
fn the_graph_has_the_values_too() {
    let mut ui = shift_in("finalize-isel");
    ui.go_to_row("ADD16rr").press("v").shows("control flow");
    ui.is_on("⇒ 0x0006").press("} } } } }").is_on("⇒ 0x000c");
}

#[test]
fn a_step_that_cannot_be_run_says_so_and_leads_to_its_stage() {
    let mut ui = shift_in("regalloc");
    ui.press(". .")
        .shows("step 2/")
        .shows("Not run: ")
        .press("}");
    ui.shows("[regalloc]")
        .shows("after instruction")
        .lacks("step 2/");
}

#[test]
fn a_part_of_a_register_shows_as_the_whole() {
    let mut ui = shift_in("regalloc");
    ui.go_to_row("$r13b = SUB8ri").is_on("$r13 ← 4 0x0004");
    assert!(!ui.pane(Pane::Registers).contains("$r13b"));
}

#[test]
fn the_inputs_are_the_functions_in_every_machine_stage() {
    let mut ui = Driver::open(LOOP);
    ui.press("}").shows("[emit]").shows("generated, set 1");
    give(&mut ui, "%word=0x10a");
    for stage in ["emit", "regalloc", "asm"] {
        ui.go_to_stage(stage)
            .shows("%word=266")
            .shows("returns 0x00000037 (55)");
    }
    ui.press(")")
        .shows("%word=0 ")
        .shows("generated, set 2")
        .shows("returns 0x00000000");
    ui.press("V").lacks("Registers").lacks("returns 0x");
}

#[test]
fn a_vector_is_typed_as_it_is_printed() {
    let mut ui = Driver::open(
        "define i32 @f(<2 x i32> %v) {
           %a = extractelement <2 x i32> %v, i32 0
           %b = extractelement <2 x i32> %v, i32 1
           %r = sub i32 %a, %b
           ret i32 %r
         }",
    );
    give(ui.go_to_stage("asm").press("V"), "%v=<9, -3>");
    ui.shows("Inputs  %v=<9, -3>")
        .shows("returns 0x0000000c (12)");
    ui.press("I").shows("Inputs › %v=<9, -3>").press("Enter");
    ui.lacks("Inputs ›").shows("returns 0x0000000c (12)");
}

#[test]
fn an_input_on_which_the_ir_is_undefined_is_not_run_and_can_be_corrected() {
    let mut ui =
        Driver::open("define i32 @f(i32 %a, i32 %b) {\n%r = udiv i32 %a, %b\nret i32 %r\n}");
    give(ui.go_to_stage("asm").press("V"), "%a=6 %b=0");
    ui.shows("Not run: ").lacks("after instruction");
    ui.pick("I Backspace", "2").shows("returns 0x00000003 (3)");
}

#[test]
fn memory_holds_a_store_from_its_turn_on() {
    let mut ui = Driver::open(SPILL);
    give(
        ui.go_to_stage("regalloc").press("V"),
        "%a=0x1234 [%place]=40 pause()=2",
    );
    ui.press("T")
        .go_to_row("into %ir.place)")
        .is_on("[%place] ← 42 ");
    holds(&ui, "[%place] 0x002a");
    holds(&ui, "[%stack.0] 0x1234");
    assert!(!ui.press("{").pane(Pane::Registers).contains("[%place] "));

    // A small screen has room for the latest, and for all once the pane has the focus.
    ui.resize(80, 20)
        .press("G")
        .shows("· the latest")
        .press("Tab")
        .lacks("· the latest");
    holds(&ui, "[%stack.0] 0x1234");
}

#[test]
fn a_run_that_nobody_waits_for_is_cancelled_and_its_values_never_show() {
    let mut ui = shift_in("asm");
    ui.held = Some(Vec::new());
    ui.press(")").shows("running the code…").lacks("r12 ←");
    ui.press(") (");
    let is_run = |job: &&Job| matches!(job.task, Task::Execute(_));
    let runs = ui.held.iter().flatten().filter(is_run);
    assert_eq!(
        Vec::from_iter(runs.map(|job| job.interest.is_gone())),
        [true, true, false]
    );
    ui.run_held(|_| true)
        .shows("%a=0  %n=0")
        .shows("returns 0x0000");
}

#[test]
fn a_long_run_is_kept_in_part_and_says_so() {
    let mut ui = Driver::open(&LOOP.replace("%word, 255", "%word, 65535"));
    give(ui.go_to_stage("asm").press("V"), "%word=40000");
    ui.go_to_row("addi")
        .shows("of 100000+")
        .shows("turn 1 of 33332 or more");
    // The return is not known to be passed by, so it is not dimmed.
    let dim = ui.theme.style(Role::Dim).fg.unwrap();
    assert_ne!(ui.buffer()[ui.find("ret  ")].fg, dim);
}

#[test]
fn the_check_says_what_ran() {
    let mut ui = Driver::open(SHIFT);
    ui.press("C")
        .says("Ran 1 of 1 function to its final code, on ")
        .says("the simulator");
}

/// Opens a file on a copy of riscv32 that returns through the wrong register. Gives that line too.
fn with_wrong_return(ir: &str, folder: &TempDir) -> (Driver, usize) {
    let text = producer::builtin_target("riscv32").unwrap().copy_as("mine");
    let line = text.lines().position(|it| it.contains("def PseudoRET"));
    let path = folder.path().join("mine.td");
    fs::write(&path, text.replace("(JALR X0, X1, 0)", "(JALR X0, X5, 0)")).unwrap();
    let target = TargetChoice::parse(path.to_str().unwrap(), &[]).ok();
    let ui = Driver::open_with(ir, |start| start.request.target = target);
    (ui, line.unwrap() + 1)
}

#[test]
fn the_mark_on_another_function_outlasts_a_save_that_leaves_it_alone() {
    let folder = TempDir::new().unwrap();
    let (mut ui, _) = with_wrong_return(TWO_FUNCTIONS, &folder);
    ui.lacks("in 2 functions")
        .press("C")
        .shows("wrong code in 2 functions");
    ui.save(&TWO_FUNCTIONS.replace("add", "xor"))
        .shows("wrong code in 2 functions");
    ui.press("C").shows("difference › entry").is_on("JALR $x5");
}

#[test]
fn the_check_goes_to_a_wrong_return_and_the_editor_to_its_definition() {
    let folder = TempDir::new().unwrap();
    let (mut ui, line) = with_wrong_return(LOOP, &folder);
    ui.shows("✗ wrong code")
        .shows("✗ sum_up_to")
        .shows("C goes there");

    ui.press("C")
        .shows("[postrapseudos ✗]")
        .is_on("JALR $x5")
        .is_on("✗");
    ui.shows("Inputs  %word=0")
        .shows("in the IR: returns  in the code: jumps to");
    assert_eq!(
        ui.pick("e", "expand-pseudo").edited.as_ref().unwrap().line,
        line as u32
    );

    // On another input, the line under the inputs tells what goes wrong there.
    ui.press(")").shows("✗ the function  in the IR: returns");
}
