//! What the screen shows, and how it gives way when it is small.

use super::driver::Driver;
use super::{ADD_ONE, SEVERAL, SHIFT, TAIL_CALL, chain_of_values};
use crate::phrase::{Phrase, Role};
use crate::tui::panes::Pane;
use crate::tui::theme::Theme;

#[test]
fn a_dag_reads_like_a_program() {
    let mut ui = Driver::open(ADD_ONE);
    ui.go_to_stage("build").resize(56, 12);
    let expected = "\
│    t0 EntryToken                                  ch │
│  ▾ t6 CopyToReg ┄t0, $x10, t4                ch,glue │
│▌   ▾ t4 add nsw t2, 1                            i32 │
│        t2 CopyFromReg ┄t0, %0                 i32,ch │
│    t7 RISCVISD::RET_FLAG ┄t6, $x10, ━t6:1         ch │";
    ui.shows(expected);
}

#[test]
fn a_long_chain_of_values_does_not_indent_without_bound() {
    let mut ui = Driver::open(&chain_of_values(200));
    ui.go_to_stage("build");
    let rows = &ui.app.model.explorer.as_ref().unwrap().view().rows;
    assert!(rows.len() > 200);
    assert_eq!(rows.iter().map(|row| row.depth).max(), Some(6));
}

#[test]
fn the_cursor_keeps_its_place_on_the_screen() {
    let stores = (0..80).map(|n| format!("  store volatile i32 {n}, i32* %p\n"));
    let body: String = stores.collect();
    let mut ui = Driver::open(&format!("define void @f(i32* %p) {{\n{body}  ret void\n}}"));
    let row = |ui: &Driver| {
        ui.pane(Pane::Code)
            .lines()
            .position(|line| line.contains('▌'))
    };
    let before = row(ui.go_to_row("i32 45,").press("k k k k"));
    for stage in ["build", "isel", "emit", "asm"] {
        assert_eq!(row(ui.go_to_stage(stage)), before, "{}", ui.screen());
    }
}

#[test]
fn the_inspector_says_what_becomes_of_a_type() {
    let mut ui = Driver::open(TAIL_CALL);
    ui.go_to_stage("build")
        .go_to_row("t16 and")
        .shows("i8 promoted to i32, integer, 1 byte");
}

#[test]
fn the_schedule_shows_glued_nodes_as_one_unit() {
    let mut ui = Driver::open(ADD_ONE);
    ui.go_to_row("ret")
        .go_to_stage("sched")
        .is_on("┗━")
        .shows("SU(")
        .shows("depth ");
}

#[test]
fn side_panes_fold_away_but_the_focus_is_always_shown() {
    let mut ui = Driver::open(SHIFT);
    let panes = |ui: &Driver| ui.app.hotspots.panes.len();
    assert_eq!(
        [(140, 40), (80, 24), (50, 24)].map(|(w, h)| panes(ui.resize(w, h))),
        [4, 3, 1]
    );
    for (width, height) in [(80, 24), (50, 24)] {
        ui.resize(width, height)
            .press("Esc Tab Tab")
            .shows("Functions");
    }
    assert_eq!(panes(ui.resize(140, 40).press("z")), 1);
}

#[test]
fn a_foreign_triple_is_remarked_on() {
    let mut ui = Driver::open(&ADD_ONE.replace("riscv32", "x86_64-unknown-linux-gnu"));
    ui.resize(80, 24)
        .shows("no built-in target for x86_64-unknown-linux-gnu; using riscv64");
}

#[test]
fn a_narrow_top_line_keeps_what_is_unusual() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("+", "mul-pow2").pick("B", "opcode mul");
    ui.shows("dagdbg  input.ll").shows("watching");
    ui.resize(80, 24)
        .shows("input.ll  riscv32")
        .shows("without mul-pow2");
    ui.shows("● mul").shows("≠ 1 differs");
}

#[test]
fn what_is_behind_a_popup_is_dim_on_the_plain_background() {
    let mut ui = Driver::open(ADD_ONE);
    let stage = ui.press("t").find("[ir]");
    let (cell, theme) = (&ui.buffer()[stage], &ui.theme);
    assert_eq!(Some(cell.fg), theme.style(Role::Dim).fg);
    assert_eq!(Some(cell.bg), theme.base().bg);
}

#[test]
fn what_a_node_was_never_pushes_its_types_out() {
    let mut ui = Driver::open(SHIFT);
    ui.resize(140, 40).go_to_stage("isel");
    ui.is_on("◂ MSP430ISD::SHL i16");
}

#[test]
fn control_characters_from_a_file_never_reach_a_cell() {
    let ir = "define void @\"a\\1B[2Jb\"() {
\"c\\07\":
  ret void ; \u{1b}]0;x\u{7} \u{9b} \u{202e}
}";
    let mut ui = Driver::open(ir);
    ui.shows("a\u{fffd}[2Jb");
    for _ in 0..18 {
        let screen = ui.screen().replace('\n', "");
        assert!(!screen.contains(crate::text::is_unprintable), "{screen:?}");
        ui.press("l");
    }
}

#[test]
fn a_phrase_is_cut_and_wrapped_by_cells() {
    let theme = Theme::load("mono").unwrap();
    let text = |phrase: Phrase| theme.line(phrase).to_string();
    let phrase = Phrase::of(Role::Text, "日本 語").with(Role::Dim, " long tail");
    assert_eq!(text(phrase.clone().fitted(4)), "日…");
    let lines: Vec<_> = phrase.wrapped(8, 2, 9).into_iter().map(text).collect();
    assert_eq!(lines, ["日本 語", "  long", "  tail"]);
}
