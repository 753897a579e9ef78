//! The list of steps, and breakpoints.

use super::SEVERAL;
use super::driver::Driver;

fn on_the_multiplication() -> Driver {
    let mut ui = Driver::open(SEVERAL);
    ui.go_to_stage("build").go_to_row("mul");
    ui
}

/// The stage of each stop, until a key goes no further.
fn stops(ui: &mut Driver, key: &str) -> Vec<String> {
    let stop = |_| {
        let has_moved = !ui.press(key).screen().contains("no step that way");
        has_moved.then(|| ui.stage())
    };
    (0..50).map_while(stop).collect()
}

#[test]
fn the_list_of_steps_narrows_to_typed_words_and_goes_to_a_step() {
    let mut ui = Driver::open(SEVERAL);
    ui.press("m").shows("build-ret").shows("mul-pow2");
    ui.press("p o w").lacks("build-ret").press("Enter");
    ui.shows("mul-pow2: multiplying").is_on("shl");
    assert_eq!(ui.stage(), "combine1");
    ui.press("m Enter").shows("mul-pow2: multiplying");
}

#[test]
fn tab_narrows_the_steps_to_the_cursors_node_or_rule() {
    let mut ui = on_the_multiplication();
    ui.press("m").shows("[all]").shows("build-ret");
    ui.press("Tab").shows("[node t4 mul]").lacks("build-ret");
    ui.shows("mul-pow2").shows("SLLI is printed");
    ui.press("Tab").shows("[rule build-mul]").lacks("mul-pow2");
    ui.press("Tab").shows("build-ret");
    ui.press("⇧Tab").shows("[rule build-mul]");
}

#[test]
fn a_breakpoint_on_a_rule_is_shown_stops_and_is_cleared() {
    let mut ui = Driver::open(SEVERAL);
    ui.press(">").shows("there is no breakpoint; B sets one");
    ui.pick("B", "mul-pow2")
        .shows("● mul-pow2")
        .shows("<> continue");
    assert_eq!(stops(&mut ui, ">"), ["combine1"]);
    ui.is_on("shl").is_on("●");
    assert_eq!(stops(ui.go_to_stage("asm"), "<"), ["combine1"]);
    ui.pick("B", "mul-pow2").lacks("●");
}

#[test]
fn a_breakpoint_on_an_opcode_stops_where_it_is_made_and_removed() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("B", "opcode shl");
    assert_eq!(stops(&mut ui, ">"), ["combine1", "isel"]);
    assert_eq!(stops(&mut ui, "<"), ["combine1"]);
}

#[test]
fn a_breakpoint_on_a_node_follows_it_and_stays_in_its_function() {
    let mut ui = on_the_multiplication();
    ui.pick("B", "node").shows("● t4 mul").is_on("●");
    let mut stages = stops(&mut ui, ">");
    stages.dedup();
    let expected = [
        "build", "combine1", "isel", "sched", "emit", "regalloc", "asm",
    ];
    assert_eq!(stages, expected);
    ui.pick("f", "sum").go_to_stage("ir");
    assert!(stops(&mut ui, ">").is_empty());
}

#[test]
fn a_breakpoint_does_not_pass_to_another_node_that_gets_its_id() {
    let mut ui = on_the_multiplication();
    ui.pick("B", "node")
        .save(&SEVERAL.replace("mul i32", "xor i32"));
    ui.is_on("t4 xor");
    assert!(!ui.cursor_row().contains('●'));
    ui.press(">").shows("there is no breakpoint");
}

#[test]
fn a_breakpoint_stays_on_its_node_when_a_save_renumbers_it() {
    let head = "define i32 @f(i32 %a) {\n";
    let tail = "  %m = mul i32 %a, 8\n  ret i32 %m\n}";
    let store = "  store i32 1, ptr null\n";
    let mut ui = Driver::open(&format!("{head}{tail}"));
    ui.go_to_stage("build").go_to_row("mul").pick("B", "node");
    ui.shows("● t4 mul").save(&format!("{head}{store}{tail}"));
    ui.lacks("● t4 mul").is_on("mul").is_on("●");
    assert!(stops(&mut ui, ">").contains(&"combine1".to_owned()));
    ui.save(&format!("{head}  ret i32 %a\n}}"));
    ui.shows("is gone, and its breakpoint with it").lacks("●");
}

#[test]
fn an_open_list_of_steps_follows_a_save_and_keeps_what_was_typed() {
    let mut ui = Driver::open(SEVERAL);
    ui.press("m b u i l d").shows("build-mul");
    ui.save(&SEVERAL.replace("mul i32", "xor i32"));
    ui.shows("build-xor").lacks("build-mul").lacks("is printed");
}
