//! Values on nodes, and the way to a wrong step.

use std::fs;

use tempfile::TempDir;

use super::driver::Driver;
use super::{ADD_ONE, SEVERAL};
use crate::producer::TargetChoice;
use crate::tui::panes::Pane;
use crate::workspace::worker::{Job, Task};

pub(super) const TWO_FUNCTIONS: &str = "define i32 @sum(i32 %a, i32 %b) {
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @difference(i32 %a, i32 %b) {
entry:
  %r = sub i32 %a, %b
  ret i32 %r
}
";
pub(super) const RIGHT: &str = "include \"riscv32.td\"\n";
pub(super) const WRONG: &str = "include \"riscv32.td\"
def : Pat<(sub GPR:$a, GPR:$b), (SUB GPR:$b, GPR:$a)> { let AddedComplexity = 9; }
";

pub(super) fn give(ui: &mut Driver, inputs: &str) {
    ui.pick("I Ctrl-u", inputs);
}

#[test]
fn values_follow_the_inputs_through_the_stages() {
    let mut ui = Driver::open(ADD_ONE);
    assert_eq!(ui.press("V").stage(), "build");
    ui.shows("Inputs  %0=12")
        .is_on("add nsw t2, 1 13 0x0000000d");
    give(&mut ui, "%0 = -8");
    ui.is_on("-7 0xfffffff9").shows("unsigned 4294967289");
    ui.go_to_stage("isel").is_on("-7 0xfffffff9");
    ui.press("v").shows("t2, 1 ⇒ -7").press("v v v");
    ui.save(&ADD_ONE.replace(", 1", ", 2"))
        .is_on("-6 0xfffffffa");
    ui.press(")").shows("Inputs  %0=0").is_on("2 0x00000002");
    ui.press("V").lacks("Inputs").lacks("0x0000");
}

#[test]
fn a_large_block_is_shown_before_its_values_and_never_with_old_ones() {
    let add = |n| format!("  %x{} = add i32 %x{n}, %x0\n", n + 1);
    let body = String::from_iter((0..500).map(add));
    let mut ui = Driver::open(&format!(
        "define i32 @f(i32 %x0) {{\n{body}  ret i32 %x500\n}}"
    ));
    ui.held = Some(Vec::new());
    ui.press("V").shows("running the block…").lacks("0x0000");
    ui.press("I").shows("still being run");
    ui.press("j k )");
    let is_evaluation = |job: &&Job| matches!(job.task, Task::Evaluate(_));
    assert_eq!(ui.held.iter().flatten().filter(is_evaluation).count(), 1);

    // The job that waits has the first set of inputs, in which %0 is not zero.
    ui.run_held(|_| true).held = None;
    ui.shows("Inputs  %0=0").is_on("0 0x00000000");
    give(&mut ui, "%0=3");
    ui.is_on("add t2, t2 6 0x00000006");

    // The first step has few nodes, but to run it is to run the whole block.
    ui.held = Some(Vec::new());
    ui.press(".").shows("step 1/").shows("running the block…");
}

#[test]
fn a_broken_promise_shows_as_poison_until_selection() {
    let mut ui = Driver::open(ADD_ONE);
    give(&mut ui, "%0=0x7fffffff");
    ui.is_on("poison").go_to_stage("isel").is_on("0x80000000");
}

#[test]
fn bad_inputs_are_refused_and_stay_to_be_corrected() {
    let mut ui = Driver::open(ADD_ONE);
    let refusals = [
        ("%9=1", "no input `%9`"),
        ("%0=twelve", "`twelve` is not a number"),
        ("%0=0x100000000", "does not fit the 32 bits"),
        ("%0", "write `%0` as NAME=NUMBER"),
    ];
    for (inputs, complaint) in refusals {
        give(&mut ui, inputs);
        ui.shows(complaint).shows(&format!("Inputs › {inputs}"));
        ui.press("Esc").is_on("13 0x0000000d");
    }
}

#[test]
fn memory_is_an_input_and_a_branch_says_whether_it_is_taken() {
    let mut ui = Driver::open(
        "define i8 @f(ptr %p) {
           %byte = load i8, ptr %p
           %odd = or i8 %byte, 1
           %is_zero = icmp eq i8 %byte, 0
           br i1 %is_zero, label %zero, label %other
         other:
           ret i8 %odd
         zero:
           ret i8 1
         }",
    );
    give(&mut ui, "[%p]=0");
    ui.go_to_row("brcond").is_on("%bb.2 taken");
    give(&mut ui, "[%p]=200");
    ui.is_on("not taken").go_to_row("load").is_on("-56 0xc8");
}

#[test]
fn the_free_bits_of_an_extension_are_marked() {
    let mut ui = Driver::open("define i8 @f(i8 %a) {\n  %r = add i8 %a, 1\n  ret i8 %r\n}");
    ui.press("V").go_to_row("any_extend").is_on("0x??????0d");
}

#[test]
fn a_split_value_shows_its_halves_and_their_whole() {
    let mut ui = Driver::open("define i64 @f(i64 %a) {\n  %r = add i64 %a, 1\n  ret i64 %r\n}");
    give(&mut ui, "%0=-1 %1=2");
    ui.is_on("0x0000000300000000").shows("high 0x00000003 = 3");
    ui.go_to_stage("isel").go_to_row("ADDI t2, 1");
    let inspector = ui.pane(Pane::Inspector);
    for text in [
        "the low half of an i64",
        "0x0000000300000000 = 12884901888",
        "high 0x00000003",
    ] {
        assert!(inspector.contains(text), "{inspector}");
    }
}

#[test]
fn the_check_says_what_it_covered_when_nothing_is_wrong() {
    let mut ui = Driver::open(SEVERAL);
    ui.lacks("wrong code").press("C");
    ui.says("0 not checked, 0 failed. This is testing, not proof");
}

#[test]
fn a_save_that_breaks_another_function_raises_a_mark_and_the_key_goes_there() {
    let folder = TempDir::new().unwrap();
    let description = folder.path().join("mine.td");
    fs::write(&description, RIGHT).unwrap();
    let mut ui = Driver::open_with(TWO_FUNCTIONS, |start| {
        start.request.target =
            Some(TargetChoice::parse(description.to_str().unwrap(), &[]).unwrap());
    });
    ui.lacks("✗");

    fs::write(&description, WRONG).unwrap();
    ui.save(TWO_FUNCTIONS).shows("✗ wrong code").shows("sum › ");
    ui.press("C").shows("[isel ✗]").shows("difference › entry");
    ui.is_on("SUB t4, t2 -1 → 1 0x00000001✗");
    ui.shows("Inputs  %0=0  %1=1").shows("mine.td:2");
    ui.shows("$x10 at the return  before 0xffffffff (-1)  after 0x00000001 (1)");
    ui.press("h")
        .shows("SUB, in isel, changes what entry does  C goes there");

    // What is known about the function that a save leaves alone is kept.
    ui.pick("f", "sum")
        .save(&TWO_FUNCTIONS.replace("add", "xor"));
    ui.shows("✗ wrong code");

    fs::write(&description, RIGHT).unwrap();
    ui.save(TWO_FUNCTIONS).lacks("✗").lacks("Wrong code");
}
