//! The cursor follows its item through stages and steps.

use super::driver::Driver;
use super::{ADD_ONE, SEVERAL, SHIFT, TAIL_CALL};
use crate::tui::panes::Pane;

#[test]
fn a_return_on_myriscvx_shows_each_hop() {
    let mut ui = Driver::open(ADD_ONE);
    ui.pick("t", "myriscvx").go_to_row("ret i32");
    ui.press("→").is_on("MYRISCVXISD::Ret");
    ui.go_to_stage("isel").is_on("RetRA");
    ui.go_to_stage("postrapseudos")
        .is_on("JALR")
        .is_on("◂ RetRA");
    ui.go_to_stage("asm").is_on("ret");
}

#[test]
fn a_variable_shift_on_msp430_becomes_a_loop() {
    let mut ui = Driver::open(SHIFT);
    ui.is_on("shl i16")
        .go_to_stage("legalize")
        .is_on("MSP430ISD::SHL");
    ui.go_to_stage("isel").is_on("Shl16");
    ui.go_to_stage("finalize-isel")
        .is_on("◂ Shl16")
        .shows("bb.1")
        .shows("bb.2");
    assert_eq!(ui.pane(Pane::Code).matches("= PHI").count(), 3);
    ui.go_to_stage("asm").shows("jne");
    assert_eq!(ui.pane(Pane::Code).matches('►').count(), 2);
}

#[test]
fn the_line_of_ir_stays_lit_through_every_stage() {
    let mut ui = Driver::open(TAIL_CALL);
    ui.go_to_row("mul nsw");
    while ui.stage() != "asm" {
        ui.press("l");
        assert!(
            ui.lit_row(Pane::Ir).contains("%product = mul"),
            "{}",
            ui.screen()
        );
    }
    ui.is_on("mul");
}

#[test]
fn going_forth_and_back_returns_to_every_node() {
    let mut ui = Driver::open(TAIL_CALL);
    ui.go_to_stage("build").press("g");
    for _ in 0..ui.app.model.explorer.as_ref().unwrap().view().rows.len() {
        let row = ui.cursor_row();
        ui.go_to_stage("asm").go_to_stage("ir").go_to_stage("build");
        assert_eq!(ui.cursor_row(), row);
        ui.press("j");
    }
}

#[test]
fn a_line_of_assembly_leads_back_to_its_ir() {
    let mut ui = Driver::open(SEVERAL);
    ui.go_to_stage("asm").go_to_row("slli");
    ui.go_to_stage("build").is_on("mul");
    ui.go_to_stage("ir").is_on("%product = mul");
}

#[test]
fn a_phi_has_no_node_but_is_found_in_machine_code() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("f", "sum")
        .go_to_row("%total = phi")
        .go_to_stage("emit")
        .is_on("PHI");
    assert!(
        ui.lit_row(Pane::Ir).contains("%total = phi"),
        "{}",
        ui.screen()
    );
}

#[test]
fn a_stage_marks_what_it_added_and_removed() {
    let mut ui = Driver::open(SEVERAL);
    ui.go_to_stage("combine1").is_on("shl");
    assert!(ui.cursor_row().starts_with('+'), "{}", ui.screen());
    ui.press("k").is_on("mul");
    assert!(ui.cursor_row().starts_with('−'), "{}", ui.screen());
    ui.press("d").is_on("shl");
    assert!(!ui.pane(Pane::Code).contains("mul"), "{}", ui.screen());
}

#[test]
fn shift_skips_the_stages_that_changed_nothing() {
    let mut ui = Driver::open(ADD_ONE);
    ui.go_to_stage("combine1").press("⇧→");
    assert_eq!(ui.stage(), "isel");
    ui.go_to_stage("combine2").shows("changed nothing");
}

#[test]
fn a_step_shows_its_rule_and_reason() {
    let mut ui = Driver::open(SEVERAL);
    ui.go_to_stage("combine1")
        .press(".")
        .shows("step 1/")
        .is_on("shl");
    let step = ui
        .app
        .model
        .explorer
        .as_ref()
        .unwrap()
        .step()
        .unwrap()
        .clone();
    ui.shows(&format!("{}: {}", step.rule.unwrap(), step.reason));
    ui.press("Esc").lacks("step 1/").is_on("shl");
}

#[test]
fn a_step_that_changes_nothing_still_moves_the_cursor_to_its_work() {
    let mut ui = Driver::open(ADD_ONE);
    ui.go_to_stage("asm")
        .press("g .")
        .is_on("addi")
        .press(".")
        .is_on("ret");
}

#[test]
fn steps_run_to_the_end_and_look_the_same_on_the_way_back() {
    let mut ui = Driver::open(SHIFT);
    let rows = |ui: &Driver| {
        ui.pane(Pane::Code)
            .replace('▌', " ")
            .lines()
            .skip(1)
            .collect::<String>()
    };
    let mut seen = Vec::new();
    while !ui.press(".").screen().contains("no further step") {
        seen.push((ui.stage(), rows(&ui)));
    }
    assert!(seen.iter().any(|(stage, _)| stage == "finalize-isel"));
    for earlier in seen.into_iter().rev().skip(1) {
        ui.press(",");
        assert_eq!((ui.stage(), rows(&ui)), earlier);
    }
}

#[test]
fn the_history_lists_each_form_and_leads_to_it() {
    let mut ui = Driver::open(SHIFT);
    let history = ui.pane(Pane::Inspector);
    let places = ["shl i16", "MSP430ISD::SHL", "Shl16", "asm"].map(|form| history.find(form));
    assert!(places[0].is_some() && places.is_sorted(), "{history}");
    ui.press("i j j Enter").is_on("MSP430ISD::SHL");
    assert_eq!(ui.stage(), "legalize");
    ui.press("Backspace").is_on("shl i16");
}
