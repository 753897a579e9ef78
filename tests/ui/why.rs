//! Asking why, and what if, with only the keys that the bottom line offers.

use std::fs;

use dagdbg_trace::Spot;
use tempfile::TempDir;

use super::driver::Driver;
use crate::examples::Example;
use crate::producer::{self, TargetChoice};
use crate::questions::why::explain;

const SCALE: &str = include_str!("../cases/scale.ll");

const WIDE_ADD: &str = "\
target triple = \"msp430\"
define i64 @wide(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  ret i64 %sum
}";

impl Driver {
    /// Presses a key, once the bottom line has been seen to offer it.
    #[track_caller]
    fn take_hint(&mut self, hint: &str) -> &mut Self {
        let screen = self.screen();
        assert!(
            screen.lines().last().unwrap().contains(hint),
            "`{hint}` is not offered:\n{screen}"
        );
        self.press(hint.split(' ').next().unwrap())
    }
}

#[test]
fn the_rule_that_made_a_shift_is_found_and_switched_off_and_on() {
    let mut ui = Driver::open(SCALE);
    ui.resize(80, 24).go_to_row("%times").take_hint("w why");
    ui.shows("mul-pow2: multiplying by a power of two")
        .shows("- switches mul-pow2 off");
    ui.take_hint("- rule off/on").shows("without mul-pow2");
    ui.go_to_stage("asm").is_on("mul a0").lacks("slli");
    ui.press("-").lacks("without mul-pow2").shows("slli");
}

#[test]
fn a_step_is_switched_off_and_stays_in_its_place() {
    let mut ui = Driver::open(SCALE);
    ui.go_to_stage("combine1")
        .press(".")
        .shows("mul-pow2: multiplying");
    ui.take_hint("- rule off/on").press("w");
    ui.shows("mul-pow2: it would apply here, but is switched off")
        .shows("✓ MUL");
    ui.press("Esc")
        .take_hint("+ rules")
        .press("Enter")
        .lacks("without mul-pow2");
}

#[test]
fn a_pattern_whose_absence_fails_the_run_comes_back_by_the_same_key() {
    let mut ui = Driver::open(SCALE);
    ui.go_to_row("%sum")
        .go_to_stage("asm")
        .press("-")
        .shows("Cannot select");
    ui.press("w").shows("it matches, but is switched off");
    ui.press("-").lacks("Cannot select").is_on("add a0");
}

#[test]
fn a_deleted_pattern_is_explained_and_the_screen_recovers() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("mine.td");
    let whole = producer::builtin_target("myriscvx")
        .unwrap()
        .copy_as("mine");
    fs::write(&path, &whole).unwrap();
    let target = TargetChoice::parse(path.to_str().unwrap(), &[]).unwrap();
    let mut ui = Driver::open_with(SCALE, |start| start.request.target = Some(target));
    ui.go_to_row("%sum").go_to_stage("asm").is_on("add a0");

    fs::write(&path, whole.replace("def : PatGprGpr<add, ADD>;", "")).unwrap();
    ui.press("r").shows("Cannot select").take_hint("w why");
    ui.shows("t6 was made in build")
        .shows("operand 1 is 4096; simm12 holds -2048 to 2047")
        .shows("add a Pat that matches this add; it is the Meaning of ADD, ADDI");

    fs::write(&path, &whole).unwrap();
    ui.press("Esc r").lacks("Cannot select").is_on("add a0");
}

#[test]
fn an_immediate_that_is_too_large_is_named_from_any_stage() {
    let mut ui = Driver::open(SCALE);
    ui.resize(80, 24).go_to_row("%sum");
    for stage in ["ir", "build", "isel", "regalloc", "asm"] {
        ui.go_to_stage(stage).take_hint("w why");
        ui.shows("✗ ADDI (add GPR:$rs1, simm12:$imm)")
            .shows("operand 1 is 4096; simm12 holds -2048 to 2047")
            .shows("✓ ADD (add GPR:$rs1, GPR:$rs2)")
            .press("Esc");
    }
}

#[test]
fn each_part_of_a_wide_addition_leads_back_to_its_line() {
    for part in ["add ", "addc"] {
        let mut ui = Driver::open(WIDE_ADD);
        ui.go_to_stage("asm").go_to_row(part).take_hint("w why");
        ui.shows("ir › %sum = add i64 %a, %b")
            .shows("the type i64 is expanded")
            .shows("in gr16 at msp430.td:")
            .press("Esc");
        ui.take_hint("i history")
            .press("Enter")
            .is_on("%sum = add i64");
        assert_eq!(ui.stage(), "ir");
    }
}

#[test]
fn every_item_of_every_example_has_an_answer_with_a_history() {
    for example in Example::all() {
        let ui = Driver::open(&example.file().text);
        let explorer = ui.app.model.explorer.as_ref().unwrap();
        let timeline = explorer.timeline();
        for stage in 0..timeline.trace().stages.len() {
            for item in timeline.snapshot(stage).items().take(40) {
                let answer = explain(explorer.analysis(), Spot { stage, item });
                let (_, history) = answer.split_once("History\n").unwrap();
                assert!(history.contains(" › "), "{}: {answer}", example.name);
            }
        }
    }
}

#[test]
fn a_log_shows_its_failed_matches_and_has_no_rule_to_switch() {
    let mut ui = Driver::open(include_str!("../../backend/llc/tests/logs/scale.log"));
    ui.go_to_stage("build")
        .go_to_row("4096")
        .press("w")
        .says("matches failed, at the indexes")
        .shows("39404");
    ui.lacks("rule off/on")
        .press("-")
        .shows("cannot be run again without a rule");
}

#[test]
fn the_inspector_explains_the_node_and_its_bits() {
    let mut ui = Driver::open(SCALE);
    ui.go_to_row("%times").go_to_stage("combine1").is_on("shl");
    ui.shows("bits ?×29 000")
        .shows("· count")
        .shows("Shifts left")
        .shows("Simplifies the graph");
}

#[test]
fn an_open_answer_follows_a_save() {
    let mut ui = Driver::open(SCALE);
    ui.go_to_row("%times").press("w").shows("mul-pow2");
    ui.save(&SCALE.replace("= mul", "= xor"));
    ui.shows("Why ·").shows("XORI").lacks("mul-pow2");
}

#[test]
fn the_history_of_a_split_node_names_every_part() {
    let mut ui = Driver::open(WIDE_ADD);
    ui.resize(160, 60)
        .go_to_stage("build")
        .go_to_row("add")
        .press("w");
    ui.shows("asm › add r8, r12")
        .shows("and addc r9, r13; addc r10, r14; addc r11, r15");
}

#[test]
fn another_target_starts_with_all_its_rules() {
    let mut ui = Driver::open(SCALE);
    ui.pick("+", "SLLI").pick("t", "msp430");
    ui.lacks("cannot disable").lacks("without SLLI");
}

#[test]
fn a_failure_offers_why_on_a_narrow_screen() {
    let mut ui = Driver::open(SCALE);
    ui.resize(80, 24).go_to_row("%sum").go_to_stage("asm");
    ui.press("-").shows("Cannot select").take_hint("w why");
}

#[test]
fn nothing_is_marked_as_different_once_the_rule_is_on_again() {
    let mut ui = Driver::open(SCALE);
    ui.go_to_row("%times")
        .go_to_stage("combine1")
        .press("-")
        .shows("≠");
    ui.press("-").says("is switched on again").lacks("≠");
}
