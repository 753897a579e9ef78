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
