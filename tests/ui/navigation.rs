//! Moving about within a stage, by key and by mouse.

use crossterm::event::MouseEventKind;
use dagdbg_trace::BlockFilter;

use super::driver::{Driver, key};
use super::{ADD_ONE, SEVERAL, TAIL_CALL, UNSUPPORTED};
use crate::examples::Example;
use crate::tui::keymap;
use crate::tui::panes::Pane;

fn tail_call_dag() -> Driver {
    Driver::open_with(TAIL_CALL, |start| start.stage = Some("bu".to_owned()))
}

#[test]
fn digits_follow_operands_and_backspace_returns() {
    let mut ui = tail_call_dag();
    ui.go_to_row("t23 store")
        .press("2")
        .is_on("t22 add")
        .press("1")
        .is_on("t21 shl");
    ui.press("Backspace")
        .is_on("t22 add")
        .press("Backspace")
        .is_on("t23 store");
    ui.press("9")
        .shows("there is no operand 9")
        .is_on("t23 store");
}

#[test]
fn a_leaf_is_inspected_from_the_row_of_its_user() {
    let mut ui = tail_call_dag();
    ui.go_to_row("t21 shl").press("1").is_on("t21 shl");
    assert!(
        ui.pane(Pane::Inspector).starts_with("╭ t20 Constant 2"),
        "{}",
        ui.screen()
    );
}

#[test]
fn the_use_list_can_be_followed() {
    let mut ui = tail_call_dag();
    ui.go_to_row("t19 shl")
        .shows("t23 store, op 1")
        .shows("t26 CopyToReg, op 2");
    ui.press("u j Enter").is_on("t26 CopyToReg");
}

#[test]
fn a_virtual_register_leads_to_its_definition_and_its_uses() {
    let mut ui = Driver::open(TAIL_CALL);
    ui.go_to_stage("emit")
        .go_to_row("MUL")
        .press("1")
        .is_on("LW");
    ui.press("u Enter").is_on("MUL");
}

#[test]
fn a_fold_hides_operands_until_one_is_visited() {
    let mut ui = tail_call_dag();
    ui.go_to_row("t22 add").press("Space").is_on("▸");
    assert!(!ui.pane(Pane::Code).contains("t21 shl"));
    ui.press("1").is_on("t21 shl");
}

#[test]
fn the_block_filter_keeps_one_dag_and_its_steps() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("f", "sum").go_to_stage("build").shows("RET_FLAG");
    ui.pick("b", "loop")
        .shows("only loop")
        .shows("load")
        .lacks("RET_FLAG");
    while ui.press(".").stage() == "build" {
        ui.shows("sum › loop");
    }
    ui.go_to_stage("build").pick("b", "all").shows("RET_FLAG");
}

#[test]
fn the_command_line_picks_function_stage_and_block() {
    let mut ui = Driver::open_with(SEVERAL, |start| {
        start.function = Some("@sum".to_owned());
        start.stage = Some("isel".to_owned());
        start.block = Some(BlockFilter::new("exit"));
    });
    ui.shows("[isel]").shows("sum › exit · only exit");
}

#[test]
fn an_unknown_stage_or_block_is_remarked_on() {
    Driver::open_with(ADD_ONE, |start| start.stage = Some("nope".to_owned()))
        .shows("there is no stage `nope`");
    Driver::open_with(ADD_ONE, |start| {
        start.block = Some(BlockFilter::new("nope"))
    })
    .shows("has no block `nope`");
}

#[test]
fn the_outline_opens_functions_and_blocks_and_keeps_the_stage() {
    let mut ui = Driver::open(SEVERAL);
    ui.go_to_stage("isel")
        .press("Tab Tab j Enter")
        .shows("[isel]")
        .shows("sum › entry");
    ui.click("bb.2 exit").shows("sum › exit");
    ui.click("wide").shows("wide › bb.0");
}

#[test]
fn moving_in_the_ir_pane_moves_the_cursor() {
    let mut ui = tail_call_dag();
    ui.is_on("t14 load").press("⇧Tab j").is_on("t16 and");
    ui.click("store i32").is_on("t23 store");
}

#[test]
fn the_mouse_picks_stages_rows_and_operands() {
    let mut ui = Driver::open(TAIL_CALL);
    ui.click("build").click("t22 add").is_on("t22 add");
    ui.click("─ t21 shl").is_on("t21 shl");
    let (column, row) = ui.press("g").find("t22 add");
    ui.mouse(MouseEventKind::ScrollDown, column, row);
    assert_eq!(ui.app.model.explorer.as_ref().unwrap().cursor(), 3);
}

#[test]
fn a_failing_function_is_opened_first_and_hides_no_other() {
    let mut ui = Driver::open(UNSUPPORTED);
    ui.shows("`bad` stopped in build").shows("✗ bad");
    assert!(ui.lit_row(Pane::Ir).contains("call void"));
    ui.pick("f", "also")
        .lacks("stopped")
        .go_to_stage("asm")
        .shows("1 function fails");
    ui.press("!").shows("`bad` stopped in build");
}

#[test]
fn cannot_select_opens_on_the_node_at_fault_even_on_a_small_screen() {
    let mut ui = Driver::open(
        "target triple = \"msp430\"\ndefine ptr @f() {\n  %p = call ptr @llvm.thread.pointer()\n  \
         ret ptr %p\n}",
    );
    ui.resize(80, 24)
        .is_on("thread_pointer")
        .is_on("✗")
        .shows("Cannot select")
        .shows("3 │ %p = call ptr @llvm.thread.pointer()");
    ui.go_to_stage("ir")
        .press("j !")
        .shows("[isel ✗]")
        .is_on("thread_pointer");
}

#[test]
fn a_named_function_is_opened_even_if_another_fails() {
    let mut ui = Driver::open_with(UNSUPPORTED, |start| {
        start.function = Some("good".to_owned())
    });
    ui.shows("good › entry").shows("✗ bad");
}

#[test]
fn every_example_opens_from_the_picker() {
    let mut ui = Driver::open_with(ADD_ONE, |start| start.offers_examples = true);
    ui.shows("Example").press("Esc");
    assert!(Example::all().count() > 0);
    for example in Example::all() {
        assert!(!example.title().is_empty(), "{}", example.name);
        ui.pick("x", example.name)
            .shows(&format!("{}.ll", example.name))
            .lacks("╭ Error");
        let opening: String = example.title().chars().take(30).collect();
        ui.resize(160, 100).shows(&format!("╭ {opening}"));
    }
}

#[test]
fn q_is_a_letter_in_a_picker_but_ctrl_c_always_quits() {
    let mut ui = Driver::open(ADD_ONE);
    assert!(!ui.press("f q").has_quit);
    assert!(ui.press("Ctrl-c").has_quit);
}

#[test]
fn each_key_does_what_the_table_says_and_is_in_the_help_and_the_manual() {
    let manual = include_str!("../../docs/keys.md");
    let mut ui = Driver::open(ADD_ONE);
    let help = ui.resize(80, 24).press("?").screen() + &ui.press("PgDn").screen();
    let keys = &ui.app.model.keymap;
    for binding in keymap::bindings() {
        assert!(
            help.contains(binding.help),
            "the help lacks {}",
            binding.help
        );
        for command in binding.commands {
            for name in command.default_keys {
                let action = keys.action(key(name));
                assert_eq!(
                    action.as_ref(),
                    Some(&command.action),
                    "{name} is bound twice"
                );
            }
        }
        for name in keys.label(binding).split(' ') {
            assert!(
                manual.contains(&format!("`{name}`")),
                "the manual lacks {name}"
            );
        }
    }
}

#[test]
fn the_inspector_says_what_an_operand_points_at() {
    let mut ui = Driver::open(
        "@table = constant [3 x i16] zeroinitializer
define void @f() {
  %slot = alloca [5 x ptr]
  store volatile ptr @table, ptr %slot
  ret void
}
",
    );
    ui.go_to_stage("emit").press("/ L U I Enter");
    ui.shows("@table: size=6, align=2");
    ui.press("/ S W Enter").shows("%stack.0.slot: size=20");
}

#[test]
fn the_inspector_keeps_a_valid_cursor_when_its_entries_change() {
    // The root has no use to go to, so the cursor stays on its second operand.
    let mut ui = Driver::open(ADD_ONE);
    ui.go_to_stage("build").go_to_row("RET_FLAG");
    ui.press("o j u").shows("no uses to follow");
    ui.press("Enter");
    ui.shows("╭ t5 Register $x10");

    // Without values there are fewer entries, and the cursor moves on from the last of those.
    let steps_to_history = |ui: &mut Driver| {
        let leads_away = |ui: &mut Driver| ui.press("k Enter").stage() != "build";
        (1..20).find(|_| leads_away(ui)).unwrap()
    };
    let on_sum = |keys| {
        let mut ui = Driver::open(ADD_ONE);
        ui.go_to_stage("build").is_on("add nsw").press(keys);
        ui
    };
    assert_eq!(
        steps_to_history(&mut on_sum("V Enter G V")),
        steps_to_history(&mut on_sum("Enter G"))
    );
}
