//! The C++ behind steps and items. Each run has been saved and opened again.

use std::sync::Arc;

use dagdbg_trace::{Change, Hit, Item, Location, Maker, SavedRun, Stack, StackFrame, StageName};

use super::driver::Driver;
use super::saved;

/// A call of `function`, at a line, under one that has none.
fn maker(item: Item, function: &str, line: u32) -> Maker {
    let file = "Mine.cpp".into();
    let frames = [
        (function, Some(Location { file, line })),
        ("Outer::run", None),
    ];
    let frames = frames.map(|(function, location)| StackFrame {
        function: Some(function.into()),
        location,
    });
    let symbol = "make".into();
    Maker {
        item: Some(item),
        stack: Arc::new(Stack {
            frames: frames.into(),
        }),
        route: vec![Hit {
            symbol,
            count: line,
        }],
        visit: None,
    }
}

/// A log in which the combiner's shifts, and two kinds of emitted instruction, have makers.
fn open() -> Driver {
    let mut trace = saved::log("scale.log").remove(0);
    for stage in &mut trace.stages {
        let is_emit = stage.name == StageName::EMIT;
        for step in &mut stage.steps {
            let makers = step.changes.iter().filter_map(|change| match change {
                Change::Node {
                    before: None,
                    after: Some(node),
                } if node.opcode == "shl" => {
                    Some(maker(Item::Node(step.dag?, node.id), "Mine::foldShift", 13))
                }
                Change::Instruction {
                    after: Some(code), ..
                } if is_emit => {
                    let item = Item::Instruction(code.id);
                    match code.opcode.as_str() {
                        "COPY" => Some(maker(item, "Mine::emitCopy", 20)),
                        "SLLI" => Some(maker(item, "Mine::emitShift", 30)),
                        _ => None,
                    }
                }
                _ => None,
            });
            step.makers = makers.collect();
        }
    }
    let mut ui = saved::open(SavedRun::open(saved::file_of(&trace)).unwrap());
    ui.resize(160, 50);
    ui
}

fn edited_line(ui: &mut Driver) -> Option<u32> {
    ui.press("e").edited.take().map(|it| it.line)
}

#[test]
fn an_item_opens_the_line_that_made_it_in_any_later_stage() {
    let mut ui = open();
    for (stage, row, line) in [
        ("combine1", "shl", 13),
        ("combine2", "shl", 13),
        ("emit", "SLLI", 30),
        ("asm", "slli", 30),
    ] {
        ui.go_to_stage(stage).go_to_row(row).shows("Made in");
        assert_eq!(edited_line(&mut ui), Some(line), "{stage}");
    }
}

#[test]
fn each_instruction_of_a_pass_has_its_own_maker() {
    let mut ui = open();
    ui.go_to_stage("emit").go_to_row("SLLI");
    ui.shows("in Mine::emitShift at Mine.cpp:30")
        .lacks("emitCopy");
    ui.press("w")
        .shows("in   Mine::emitShift")
        .lacks("emitCopy");
    ui.press("Esc").go_to_row("PseudoRET").lacks("Mine::");
    ui.press("w").lacks("Mine::");
}

#[test]
fn any_function_of_a_stack_finds_items_and_steps() {
    let mut ui = open();
    ui.go_to_stage("combine1")
        .pick("/", "Outer::run")
        .is_on("shl");
    ui.pick("/", "fold").says("is not in this stage");
    assert_eq!(ui.pick("m", "emitShift").stage(), "emit");
    ui.go_to_stage("build").pick("B", "call Mine::foldShift");
    assert_eq!(ui.press(">").stage(), "combine1");
    ui.is_on("shl");
}

#[test]
fn a_saved_run_has_no_compiler_to_stop() {
    let mut ui = open();
    for key in ["a", "A"] {
        ui.go_to_stage("emit")
            .press(key)
            .says("only a run with --llc has a compiler");
    }
}
