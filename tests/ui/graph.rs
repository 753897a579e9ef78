//! The drawn graph.

use crossterm::event::MouseEventKind;

use super::driver::Driver;
use super::{ADD_ONE, SHIFT, TAIL_CALL, chain_of_values, other_producer};
use crate::tui::panes::Pane;
use crate::tui::theme::Theme;

const EXPAND: &str = include_str!("../../examples/expand.ll");
const LOOP: &str = include_str!("../../examples/loop.ll");
const SHIFT_LOOP: &str = include_str!("../../examples/shift-loop.ll");

fn graph(ir: &str, stage: &str) -> Driver {
    let mut ui = Driver::open(ir);
    ui.resize(140, 40).go_to_stage(stage).press("v");
    ui
}

/// The text of the cursor's line, up to the border of its box.
fn cursor(ui: &Driver) -> String {
    let row = ui.cursor_row();
    row.split('│').next().unwrap().trim().to_owned()
}

/// The characters straight above the first one of some text, nearest first.
fn above(ui: &Driver, text: &str, offset: u16, count: u16) -> String {
    let (column, row) = ui.find(text);
    let symbol = |up| ui.buffer()[(column + offset, row - up)].symbol();
    (1..=count).map(symbol).collect()
}

#[test]
fn a_tail_call_fits_the_screen_and_chain_differs_from_glue_without_colour() {
    let mut ui = Driver::open(TAIL_CALL);
    ui.theme = Theme::load("mono").unwrap();
    ui.resize(140, 40).press("l").shows(" v view ").press("v");
    ui.lacks("· more").shows("── data  ┄┄ chain  ━━ glue");
    let pane = ui.pane(Pane::Code);
    let boxes = [
        "t0 EntryToken",
        "t2 CopyFromReg %0",
        "t4 CopyFromReg %1",
        "t6 CopyFromReg %2",
        "t8 CopyFromReg %3",
        "t10 AssertZext t8, i8",
        "t11 truncate t10",
        "t12 Constant 0",
        "t14 load ┄t0, t2, undef",
        "t16 and t11, 31",
        "t17 zero_extend t16",
        "t18 mul nsw t14, t6",
        "t19 shl t18, t17",
        "t21 shl t4, 2",
        "t22 add t2, t21",
        "t23 store ┄t14:1, t19, t22, undef",
        "t24 GlobalAddress @report",
        "t26 CopyToReg ┄t23, $x10, t19",
        "t28 RISCVISD::TAIL ┄t26, @report, $x10, ━t26:1",
    ];
    for text in boxes {
        assert!(pane.contains(&format!("{text} │")), "{text}:\n{pane}");
    }
    assert_eq!(above(&ui, "┄t26,", 1, 2), "┆┆");
    assert_eq!(above(&ui, "━t26:1", 1, 2), "┃┃");
    assert_eq!(above(&ui, "t19 │", 1, 2), "┴│");
}

#[test]
fn the_manual_shows_what_is_drawn() {
    let mut ui = graph(ADD_ONE, "build");
    let pane = ui.resize(60, 23).pane(Pane::Code);
    assert!(
        include_str!("../../docs/graph.md").contains(&pane),
        "\n{pane}"
    );
}

#[test]
fn the_views_come_in_turn_and_side_by_side_only_where_there_is_room() {
    let tree = "▾ t19 shl";
    let mut ui = graph(TAIL_CALL, "build");
    ui.shows("╰ graph").lacks(tree);
    ui.press("v").shows("╰ graph").shows(tree);
    ui.press("v").shows("╰ chain only");
    ui.press("v").lacks("┄┄ chain").shows(tree);
    ui.resize(80, 24).press("v v").shows("╰ chain only");
}

#[test]
fn a_stage_of_text_stays_text_and_says_so() {
    let mut ui = Driver::open(ADD_ONE);
    ui.press("v").shows("this stage has no graph");
    ui.press("l").shows("╰ graph");
}

#[test]
fn the_chain_view_has_the_side_effects_in_order() {
    let mut ui = graph(TAIL_CALL, "combine1");
    ui.press("v v k").lacks("t19 shl");
    for node in ["t0 ", "t14 ", "t23 ", "t26 ", "t28 "] {
        assert!(cursor(&ui).starts_with(node), "{}", ui.screen());
        ui.press("j");
    }
    // A jump can lead off the chain, and the cursor is still seen.
    ui.press("k 2").is_on("t19 shl");
}

#[test]
fn keys_and_clicks_move_the_one_cursor() {
    let mut ui = graph(TAIL_CALL, "build");
    let script = [
        ("j", "t18 mul"),
        ("j", "t19 shl"),
        ("1", "t17 zero_extend"),
        ("k", "t16 and"),
        ("[", "t6 CopyFromReg"),
        ("] Space", "t16 and"),
        ("u Enter", "t17 zero_extend"),
        ("Backspace", "t16 and"),
    ];
    for (keys, node) in script {
        ui.press(keys);
        assert!(cursor(&ui).starts_with(node), "{keys}:\n{}", ui.screen());
    }
    ui.click("t22 add t2").shows("╭ t22 add ─");
    assert_eq!(cursor(ui.go_to_stage("isel")), "t22 ADD t2, t21");
}

#[test]
fn every_box_can_be_reached_and_is_brought_into_view() {
    let mut ui = graph(TAIL_CALL, "build");
    ui.resize(80, 24).press(&"[ ".repeat(19));
    let mut seen: Vec<_> = (0..19)
        .map(|_| {
            let text = cursor(&ui);
            ui.press("]");
            text
        })
        .collect();
    seen.retain(|text| text.starts_with('t'));
    seen.sort();
    seen.dedup();
    assert_eq!(seen.len(), 19, "{seen:?}");
}

#[test]
fn panning_leaves_the_cursor_and_the_next_move_returns_to_it() {
    let mut ui = graph(TAIL_CALL, "build");
    let (column, row) = ui.resize(80, 24).find("t16 and");
    assert_eq!(ui.press("Ctrl-→").find("t16 and"), (column - 8, row));
    assert_eq!(ui.press("Alt-h Alt-j").find("t16 and"), (column, row - 3));
    for _ in 0..10 {
        ui.mouse(MouseEventKind::ScrollDown, 40, 10);
    }
    ui.lacks("▌").shows("RISCVISD::TAIL");
    assert_eq!(cursor(ui.press("j")), "t18 mul nsw t14, t6");
}

#[test]
fn a_step_marks_its_work_and_leaves_its_users_in_place() {
    let mut ui = graph(EXPAND, "legalize-types");
    let others = [
        "t28 extract_element t44",
        "t30 extract_element t28",
        "t44 build_pair t47",
    ];
    ui.press(". .");
    let before = others.map(|text| ui.find(text));
    ui.press(".");
    assert_eq!(others.map(|text| ui.find(text)), before);
    assert_eq!(above(&ui, " t50 build_pair t48", 0, 1), "+");
    assert_eq!(above(&ui, " t44 build_pair t47", 0, 1), "~");
    ui.shows("│−t43 adde t19");
}

#[test]
fn every_step_has_a_picture_with_the_cursor_in_it() {
    for (ir, keys) in [(LOOP, ""), (SHIFT_LOOP, "v v")] {
        let mut ui = graph(ir, "build");
        ui.press(keys).resize(80, 24).press(".");
        while ui.app.model.notice.is_none() && ui.stage() != "asm" {
            assert!(!ui.app.hotspots.picture.is_empty(), "{}", ui.screen());
            ui.shows("▌").press(".");
        }
        assert!(ui.app.model.explorer.unwrap().moment().stage > 12);
    }
}

#[test]
fn glued_nodes_share_the_box_of_their_unit() {
    let mut ui = graph(TAIL_CALL, "sched");
    ui.shows("╰ SUnits").shows("┬SU(4)").press("G");
    assert!(cursor(&ui).starts_with("┗━ t28 PseudoTAIL"));
    assert!(cursor(ui.press("k")).starts_with("11. t26 CopyToReg"));
    assert!(cursor(ui.press("k")).starts_with("10. t23 SW"));
}

#[test]
fn machine_code_shows_its_branches_and_the_way_back() {
    let mut ui = graph(SHIFT_LOOP, "emit");
    ui.shows("╰ control flow").lacks("▼").lacks("▲");
    let pane = ui.press("l").pane(Pane::Code);
    assert_eq!(pane.matches('▼').count(), 2, "{pane}");
    assert_eq!(pane.matches('▲').count(), 1, "{pane}");
    ui.shows("− %3:gr16 = Shl16").shows("┬bb.1");
}

#[test]
fn down_from_the_root_leads_to_the_next_block() {
    let mut ui = graph(LOOP, "combine1");
    ui.press("g").shows("› entry");
    ui.press("PgDn").lacks("› entry");
}

#[test]
fn a_large_dag_is_drawn_around_the_cursor() {
    let mut ui = graph(&chain_of_values(10_000), "build");
    ui.shows("graph near the cursor").press("G k k");
    let mut ids = Vec::new();
    for _ in 0..40 {
        let text = cursor(ui.press("k"));
        let (id, _) = text.split_once(" udiv").expect(&text);
        ids.push(id[1..].parse::<u32>().unwrap());
    }
    assert!(ids.windows(2).all(|pair| pair[0] == pair[1] + 1), "{ids:?}");
    ui.press("1").shows("i32⋯99");
}

#[test]
fn a_long_block_turns_its_pages() {
    let mut ui = graph(&chain_of_values(60), "emit");
    ui.press("g").shows(" more ").press(&"j ".repeat(64));
    ui.is_on("PseudoRET").shows("⋯ 48 more");
}

#[test]
fn a_cycle_and_a_missing_operand_are_drawn() {
    let mut ui = other_producer::open(4);
    ui.go_to_stage("knot").press("v");
    ui.shows("t4 hen t5 │")
        .shows("t5 egg t4, t99 │")
        .shows("t6 self t6 │");
    assert_eq!(ui.pane(Pane::Code).matches('▲').count(), 3);
}

#[test]
fn every_view_of_every_stage_fits_any_screen() {
    let mut ui = Driver::open(SHIFT);
    for _ in 0..4 {
        ui.press("v").resize(140, 40).go_to_stage("ir");
        for _ in 0..18 {
            for (width, height) in [(1, 1), (2, 9), (3, 8), (9, 7), (30, 12)] {
                ui.resize(width, height).press("j ] Alt-l");
            }
            ui.resize(130, 24).press("l").shows("▌");
        }
    }
}
