//! Searching, the palette, copying, and demangled names.

use super::driver::Driver;
use super::{ADD_ONE, SEVERAL};
use crate::questions::demangle::demangled;
use crate::questions::search::Query;
use crate::tui::panes::Pane;

fn in_sum(stage: &str) -> Driver {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("f", "sum").go_to_stage(stage);
    ui
}

#[test]
fn search_finds_an_opcode_an_id_a_type_a_register_and_an_ir_name() {
    for (words, row) in [
        ("LOAD", "load"),
        ("t0 entry", "t0 EntryToken"),
        ("i1 setcc", "setcc"),
        ("$x10", "CopyToReg"),
        ("%done", "setcc"),
        ("item", "load"),
    ] {
        in_sum("build").pick("/", words).is_on(row).is_on("•");
    }
}

#[test]
fn a_numbered_word_must_stand_alone() {
    let finds = |words, text| Query::new(words).matches(text);
    assert!(finds("t1", "add t1:1, t2") && finds("%1", "COPY %1"));
    assert!(!finds("t1", "t12") && !finds("t1", "%shift1") && !finds("i1", "i16"));
    assert!(finds("reg", "CopyToReg") && !finds("reg add", "CopyToReg"));
}

#[test]
fn n_goes_round_the_stage_and_backspace_returns() {
    let mut ui = in_sum("ir");
    ui.press("/ p h i").shows("2 matches here").press("Enter");
    ui.is_on("%index").shows("match 1 of 2").shows("nN match");
    ui.press("n").is_on("%total").press("n").is_on("%index");
    ui.press("N").is_on("%total");
    ui.press("Backspace").is_on("%index");
    ui.press("Esc").lacks("•").press("n").is_on("%total");
}

#[test]
fn a_search_widens_to_all_stages() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("/", "slli").shows("`slli` is not in this stage");
    assert_eq!(ui.stage(), "ir");
    assert_eq!(ui.press("/ Tab Enter").is_on("SLLI").stage(), "isel");
    assert_eq!(ui.press("N").is_on("slli").stage(), "asm");
    assert_eq!(ui.press("n n").stage(), "sched");
    ui.pick("/", "fdiv").shows("`fdiv` is in no stage");
}

#[test]
fn a_search_that_is_given_up_changes_nothing() {
    let mut ui = in_sum("ir");
    let before = ui.screen();
    assert!(!ui.press("/ q Esc").has_quit);
    assert_eq!(ui.screen(), before);
}

#[test]
fn the_palette_runs_a_command_by_its_name() {
    let mut ui = Driver::open(ADD_ONE);
    assert_eq!(ui.pick(":", "next-stage").stage(), "build");
    ui.pick(":", "list-steps").shows("Steps").press("Esc");
    assert!(ui.pick(":", "quit").has_quit);
}

#[test]
fn y_copies_a_row_a_block_or_a_stage() {
    let mut ui = in_sum("build");
    let mut copy = |what| ui.go_to_row("load").pick("y", what).copied.take().unwrap();
    let row = copy("row");
    assert!(row.contains(": i32,ch = load<") && !row.contains('\n'));
    let block = copy("block as text");
    assert!(block.contains(&row) && !block.contains("sum:exit"));
    assert!(copy("stage as text").contains("sum:exit"));
    assert_eq!(copy("block as DOT").matches("digraph").count(), 1);
    assert_eq!(copy("stage as DOT").matches("digraph").count(), 3);
    ui.go_to_stage("asm").press("y").lacks("DOT");
}

#[test]
fn a_step_is_copied_as_it_is_shown() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("m", "build-mul").pick("y", "stage as text");
    let text = ui.copied.take().unwrap();
    assert!(text.contains("= mul") && !text.contains("RET"), "{text}");
}

#[test]
fn functions_are_shown_demangled_and_named_mangled() {
    let ir = SEVERAL
        .replace("@times8", "@_ZN4math6times8Ei")
        .replace("@wide", "@_ZN4demo4wide17h0123456789abcdefE");
    let mut ui = Driver::open_with(&ir, |start| {
        start.function = Some("_ZN4demo4wide17h0123456789abcdefE".to_owned());
    });
    assert!(ui.pane(Pane::Outline).contains("math::times8(int)"));
    assert!(ui.pane(Pane::Code).contains("╭ demo::wide "));
    ui.pick("f", "math::times");
    assert!(ui.pane(Pane::Code).contains("╭ math::times8(int)"));
}

#[test]
fn only_mangled_names_change() {
    assert_eq!(demangled(&"_RNvC4demo4wide".into()), "demo::wide");
    for name in ["f", "i", "_start", "_Z", "_ZN3", "ZN1aE", "__mulsi3", "_é"] {
        assert_eq!(demangled(&name.into()), name);
    }
}

#[test]
fn a_name_that_doubles_at_every_level_is_cut() {
    let levels = "0123456789ABCDEFGHIJKLMNOPQRSTUVW".chars();
    let pairs = levels.map(|level| format!("S_IS{level}_S{level}_E"));
    let name = demangled(&format!("_Z1f1pIiiE{}", String::from_iter(pairs)).into());
    assert!(name.starts_with("f(p<int, int>, p<p<") && name.ends_with('…'));
    assert!(name.len() < 2000);
}

#[test]
fn a_command_is_found_by_the_words_of_its_help() {
    let mut ui = Driver::open(SEVERAL);
    ui.press(": D O T")
        .shows("copy as text or DOT")
        .lacks("go back");
}
