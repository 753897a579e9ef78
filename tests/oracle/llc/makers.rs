//! The C++ that is named for a step, and running without it.

use std::path::Path;

use dagdbg_trace::{Change, FunctionTrace, IrLine, Item, Spot, StageName, State, Timeline};

use crate::round_trip::portable_ir;
use crate::stories::{says, told};
use crate::{developers_llc, input, record, with_assertions};

const SEVENTH: &str = "define i32 @seventh(i32 %x) {
  %q = udiv i32 %x, 7
  ret i32 %q
}
";

const REMAINDER: &str = "define i8 @remainder(i8 %a, i8 %b, ptr %p) {
  store i8 1, ptr %p
  %m = mul i8 %a, 8
  %d = urem i8 %m, %b
  store i8 1, ptr %p
  ret i8 %d
}
";

const RISCV: &str = "-- -mtriple=riscv64 -mattr=+m";

fn rules(trace: &FunctionTrace) -> Vec<&str> {
    let steps = trace.stages.iter().flat_map(|stage| &stage.steps);
    steps.filter_map(|step| step.rule.as_deref()).collect()
}

#[test]
fn a_wrong_combine_is_named_with_its_line() {
    let text = SEVENTH.replace(", 7", ", 3000000000");
    let words = ["foldLargeDivisor", "MyCombines.cpp:13", "t3: i32 = udiv"];
    says(&text, &format!("check FILE --llc DEV {RISCV}"), &words);
}

#[test]
fn each_build_names_what_it_has_symbols_for() {
    let options = ["-mtriple=riscv64", "-mattr=+m"];
    let exported = record(Path::new("llc-22"), SEVENTH, &options);
    assert!(rules(&exported[0]).contains(&"BuildUDIV"));
    let whole = record(&with_assertions(22), SEVENTH, &options);
    let mut steps = whole[0].stages.iter().flat_map(|stage| &stage.steps);
    assert!(steps.any(|step| step.makers.iter().any(|it| it.stack.has("visitUDIVLike"))));

    let shift = "define i16 @f(i16 %x, i16 %n) {\n  %r = shl i16 %x, %n\n  ret i16 %r\n}";
    let inserted = record(&developers_llc(), shift, &["-mtriple=msp430"]);
    assert!(rules(&inserted[0]).contains(&"EmitShiftInstr"));
}

#[test]
fn nearly_every_new_node_has_a_named_function() {
    for llc in [developers_llc(), with_assertions(22)] {
        let traces = record(&llc, &portable_ir("riscv32"), &["-mtriple=riscv32"]);
        let stages = traces.iter().flat_map(|trace| &trace.stages);
        let later = stages.filter(|stage| stage.name != StageName::BUILD);
        let (mut all, mut named) = (0, 0);
        for step in later.flat_map(|stage| &stage.steps) {
            let is_new = |it: &&Change| matches!(it, Change::Node { before: None, after: Some(node) } if !node.is_leaf());
            let new = step.changes.iter().filter(is_new).count();
            all += new;
            named += if step.rule.is_some() { new } else { 0 };
        }
        assert!(
            all > 100 && 100 * named >= 95 * all,
            "{llc:?}: {named} of {all}"
        );
    }
}

#[test]
fn a_division_stays_one_without_its_rewrite() {
    let two = SEVENTH.replace("seventh", "first") + SEVENTH;
    for (text, options) in [
        (SEVENTH, "--llc llc-22 --disable-rule BuildUDIV"),
        (SEVENTH, "--llc ASSERT --disable-rule visitUDIVLike"),
        (&two, "--llc llc-22 -f seventh --disable-rule BuildUDIV"),
    ] {
        let assembly = told(text, &format!("asm FILE {options} {RISCV}"));
        assert!(
            assembly.contains("\tdivu") && !assembly.contains("\tmul"),
            "{assembly}"
        );
    }
}

#[test]
fn a_pass_can_be_left_out() {
    let pair = "define void @f(ptr %p, i64 %a, i64 %b) {
  %q = getelementptr i64, ptr %p, i64 1
  store i64 %a, ptr %p
  store i64 %b, ptr %q
  ret void
}";
    let assembly = |more: &str| {
        told(
            pair,
            &format!("asm FILE --llc llc-22 {more} -- -mtriple=aarch64"),
        )
    };
    assert!(assembly("").contains("\tstp"));
    assert_eq!(
        assembly("--disable-rule aarch64-ldst-opt")
            .matches("\tstr")
            .count(),
        2
    );

    let stages = |more: &str| {
        told(
            REMAINDER,
            &format!("dump FILE --llc llc-19 {more} -- -mtriple=aarch64"),
        )
    };
    assert!(stages("").contains("remainder: machine-scheduler\n"));
    let without = stages("--disable-rule machine-scheduler");
    assert!(without.contains("remainder: asm") && !without.contains(": machine-scheduler\n"));
}

#[test]
fn what_cannot_be_switched_off_is_refused() {
    for (options, words) in [
        (
            "--llc llc-19 --disable-rule BuildUDIV",
            "does not obey -debug-counter",
        ),
        ("--llc DEV --disable-rule LowerReturn", "it works in build"),
        (
            "--llc llc-22 --disable-rule regalloc",
            "no option that leaves that pass out",
        ),
        (
            "--llc llc-22 --disable-rule BuildUDIW",
            "Nothing was switched off for BuildUDIW",
        ),
    ] {
        says(SEVENTH, &format!("dump FILE {options} {RISCV}"), &[words]);
    }
}

/// The opcodes that the `urem` has from stage to stage, and at last its line of assembly.
fn trail(llc: &Path, text: &str, options: &[&str]) -> Vec<String> {
    let timeline = Timeline::new(record(llc, text, options).remove(0));
    let (stage, item) = (0, Item::IrLine(IrLine(3)));
    let form = |spot: Spot| {
        let snapshot = timeline.snapshot(spot.stage);
        match (snapshot.state(), spot.item) {
            (State::Ir(_), _) => None,
            _ => Some(snapshot.name(spot.item)?.trim().to_owned()),
        }
    };
    timeline
        .history(Spot { stage, item })
        .into_iter()
        .filter_map(form)
        .collect()
}

#[test]
fn an_instruction_is_followed_without_a_dag() {
    for llc in ["llc-22".into(), "llc-19".into(), developers_llc()] {
        let generic = trail(&llc, REMAINDER, &["-mtriple=aarch64", "-global-isel"]);
        assert_eq!(generic[..2], ["G_UREM", "G_SUB"], "{llc:?}");
        assert!(
            generic.last().unwrap().starts_with("msub"),
            "{llc:?}: {generic:?}"
        );
        let fast = trail(&llc, REMAINDER, &["-mtriple=x86_64", "-O0"]);
        assert!(fast.len() > 1, "{llc:?}: {fast:?}");
    }
}

#[test]
fn global_isel_has_single_steps() {
    let traces = record(
        &developers_llc(),
        REMAINDER,
        &["-mtriple=aarch64", "-global-isel"],
    );
    let steps = traces[0].stages.iter().flat_map(|stage| &stage.steps);
    let reasons = Vec::from_iter(steps.map(|step| step.reason.as_str()));
    for reason in ["G_UREM became G_UDIV, G_MUL, G_SUB", "G_UDIV became UDIVWr"] {
        assert!(reasons.contains(&reason), "{reasons:#?}");
    }
}

#[test]
fn a_cycle_names_both_of_its_functions() {
    let text = std::fs::read_to_string(input("llvm14-combine-loop.ll")).unwrap();
    let llc = with_assertions(14);
    let words = ["select became or in visitSELECT", "or became select in "];
    says(
        &text,
        &format!("dump FILE --llc '{}'", llc.display()),
        &words,
    );
}

#[test]
fn a_line_is_followed_after_global_isel_has_given_up() {
    let text = REMAINDER.replace(
        "  ret",
        "  %v = load volatile <vscale x 2 x i64>, ptr %p\n  ret",
    );
    let options = [
        "-mtriple=aarch64",
        "-mattr=+sve",
        "-global-isel",
        "-global-isel-abort=0",
    ];
    let trail = trail(Path::new("llc-22"), &text, &options);
    assert!(trail[0].contains("urem"), "{trail:?}");
    assert!(trail.last().unwrap().starts_with("msub"), "{trail:?}");
}

#[test]
fn a_wrong_expansion_is_named_by_its_inserter() {
    let text = std::fs::read_to_string(input("../../ir/msp430-byte-shift.ll")).unwrap();
    let words = ["by      MSP430TargetLowering::EmitShiftInstr\n"];
    says(&text, "check FILE --llc DEV -- -mtriple=msp430", &words);
}
