//! Spills, moves and lines of source, from real builds of llc and by the keys that a user presses.

use std::path::Path;

use dagdbg_trace::{Fate, FunctionTrace, Register, Stage, State};
use portable_pty::CommandBuilder;

use crate::pty::Pty;
use crate::round_trip::portable_ir;
use crate::{record, with_assertions};

fn open_spill(llc: &Path) -> Pty {
    let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_dagdbg"));
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/spill.c"));
    command.arg("--llc");
    command.arg(llc);
    command.args(["--", "-mtriple=x86_64-linux-gnu"]);
    command.env("DAGDBG_SETTINGS", "");
    command.env("TERM", "xterm");
    let mut pty = Pty::spawn(command);
    pty.resize(200, 50);
    pty.wait_until("the end of the run", |pty| {
        let text = pty.text();
        text.contains("R spills") && text.contains("p source") && !text.contains("cancel")
    });
    pty
}

fn wait_for_cursor(pty: &mut Pty, text: &str) {
    let is_on = |row: &str| row.split('▌').skip(1).any(|it| it.contains(text));
    pty.wait_until(text, |pty| pty.text().lines().any(is_on));
}

#[test]
fn the_keys_lead_from_a_spill_to_its_reason_and_its_reload() {
    let mut pty = open_spill(&with_assertions(22));
    pty.send("R");
    pty.wait_for("w why  u reloads");
    pty.send("w");
    for words in [
        "This spills %27",
        "across the call of g",
        "spill.c:4:52",
        "leaves $rbx to %6",
    ] {
        pty.wait_for(words);
    }
    pty.send("wu\r");
    wait_for_cursor(&mut pty, "= MOV64rm %stack.0");
}

#[test]
fn a_release_build_names_the_spilled_value_too() {
    let mut pty = open_spill(Path::new("llc-22"));
    pty.send("Rw");
    for words in ["This spills %27", "spill.c:4:52", "not on record"] {
        pty.wait_for(words);
    }
}

#[test]
fn the_keys_lead_from_a_line_to_its_assembly_and_from_a_branch_to_its_flags() {
    let mut pty = open_spill(&with_assertions(22));
    pty.send("pjj\r");
    wait_for_cursor(&mut pty, "callq");
    pty.send("/jne\r");
    pty.wait_for("2 $eflags from DEC32r");
    pty.send("2");
    wait_for_cursor(&mut pty, "decl");
    pty.send("\x7f\x7f\x7f");
    pty.wait_for("[ir]");
    wait_for_cursor(&mut pty, "call void @g()");
}

/// Every virtual register that the rewriter is given must have got a register in the last decision
/// about it.
#[test]
fn the_decisions_of_each_version_account_for_the_code() {
    let ir = portable_ir("x86_64");
    for version in [14, 20, 22] {
        let traces = record(&with_assertions(version), &ir, &["-mtriple=i686"]);
        let spills: usize = traces.iter().map(check_decisions).sum();
        assert!(spills > 0, "LLVM {version} spills nothing");
    }
}

/// Returns how many values were spilled.
fn check_decisions(trace: &FunctionTrace) -> usize {
    let is_greedy = |it: &&Stage| it.name.as_str().starts_with("greedy");
    let stage = trace.stages.iter().rfind(is_greedy).unwrap();
    let decisions = Vec::from_iter(stage.steps.iter().filter_map(|it| it.decision.as_deref()));
    let State::Machine(code) = &stage.state else {
        panic!("{} has no machine code", stage.name);
    };
    let instructions = code.instructions().filter(|(_, it)| !it.is_debug());
    for (_, operand) in instructions.flat_map(|(_, it)| it.registers()) {
        if let Register::Virtual(number) = operand.register {
            let last = decisions.iter().rfind(|it| it.register == number);
            let is_assigned = matches!(last.map(|it| &it.fate), Some(Fate::Assigned(_)));
            assert!(is_assigned, "{}: %{number} has {last:?}", trace.name);
        }
    }
    decisions
        .iter()
        .filter(|it| matches!(it.fate, Fate::Spilled(_)))
        .count()
}

#[test]
fn each_version_gives_its_schedulers_reasons() {
    let ir = portable_ir("aarch64");
    for version in [14, 20, 22] {
        let traces = record(&with_assertions(version), &ir, &["-mtriple=aarch64"]);
        let stages = traces.iter().flat_map(|it| &it.stages);
        let mut reasons = stages.flat_map(|it| &it.steps).map(|it| &it.reason);
        assert!(
            reasons.any(|it| it.contains("placed next from the") && !it.contains("latency 0")),
            "LLVM {version}"
        );
    }
}

/// The line of IR that the first instruction with some text comes from.
fn line_behind<'t>(trace: &'t FunctionTrace, stage: &str, text: &str) -> &'t str {
    let stage = trace.stages.iter().find(|it| it.name.as_str() == stage);
    let State::Machine(code) = &stage.unwrap().state else {
        panic!("{text} is not in machine code");
    };
    let mut instructions = code.instructions().map(|(_, it)| it);
    let found = instructions
        .find(|it| it.to_string().contains(text))
        .unwrap();
    &trace.ir().unwrap().lines[found.origin.unwrap().line.0 as usize]
}

#[test]
fn results_that_arrive_in_one_register_keep_their_lines() {
    let ir = "declare double @f(double)
    define double @g(double %x) {
      %s = call double @f(double %x)
      %t = call double @f(double %s)
      %sum = fadd double %s, %t
      ret double %sum
    }";
    for llc in [with_assertions(22), "llc-22".into()] {
        let trace = &record(&llc, ir, &["-mtriple=x86_64"])[0];
        for (stage, instruction, line) in [
            ("finalize-isel", "%0:fr64 = COPY", "define "),
            ("finalize-isel", "%1:fr64 = COPY", "%s ="),
            ("finalize-isel", "%2:fr64 = COPY", "%t ="),
            ("prologepilog", "ADDSDrm", "%sum ="),
        ] {
            let found = line_behind(trace, stage, instruction);
            assert!(
                found.contains(line),
                "{llc:?}: {instruction} is from {found}"
            );
        }
    }
}

#[test]
fn a_scalable_slot_is_an_object_of_the_frame() {
    let ir = "declare void @g()
    define <vscale x 2 x i32> @f(<vscale x 2 x i32> %v) {
      call void @g()
      ret <vscale x 2 x i32> %v
    }";
    let options = ["-mtriple=riscv64", "-mattr=+v"];
    let trace = &record(Path::new("llc-22"), ir, &options)[0];
    let has_slot = |stage: &Stage| match &stage.state {
        State::Machine(code) => code
            .stack_objects()
            .any(|it| it.is_scalable() && it.size == 8),
        _ => false,
    };
    assert!(trace.stages.iter().any(has_slot));
}
