use dagdbg_llc::Log;
use dagdbg_trace::{FunctionTrace, State};

use crate::{log_text, read, stage_names};

const LOGS: [&str; 7] = [
    "scale.log",
    "shift-diff.log",
    "fence.log",
    "fence-release.log",
    "broken.log",
    "toy.log",
    "llvm10.log",
];

fn is_log(text: &[u8]) -> bool {
    Log::recognize(text).unwrap().0
}

fn summary(trace: &FunctionTrace) -> String {
    let state = |state: &State| match state {
        State::Dags(dags) => dags.iter().map(|dag| dag.graph.to_string()).collect(),
        State::Machine(code) => code.to_string(),
        other => format!("{other:?}"),
    };
    let states = trace.stages.iter().map(|stage| state(&stage.state));
    format!(
        "{} {:?} {}",
        stage_names(trace),
        trace.failure,
        String::from_iter(states)
    )
}

#[test]
fn the_way_a_log_was_saved_makes_no_difference() {
    for name in LOGS {
        let text = log_text(name);
        let coloured: String = text
            .lines()
            .map(|line| format!("\x1b[1;32m{line}\x1b[0m\n"))
            .collect();
        let utf16 = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let variants: [Vec<u8>; 5] = [
            text.replace('\n', "\r\n").into(),
            format!("\u{feff}{}", text.trim_end()).into(),
            text.replace("  ", " \u{a0}").into(),
            coloured.into(),
            utf16,
        ];
        for (number, variant) in variants.iter().enumerate() {
            assert!(is_log(variant), "{name}, variant {number}");
            assert_eq!(
                summary(&read(variant)),
                summary(&read(&text)),
                "{name}, variant {number}"
            );
        }
    }
}

#[test]
fn stray_lines_make_no_difference() {
    let text = log_text("scale.log");
    let is_node = |line: &str| line.starts_with("  ") && line.trim_start().starts_with('t');
    let noisy = text.lines().map(
        |line| match is_node(line) || line.starts_with("Combining") {
            true => format!("{line}\nmy own debug output\n"),
            false => format!("{line}\n"),
        },
    );
    let dags =
        |trace: FunctionTrace| Vec::from_iter(trace.stages.iter().map(|stage| stage.steps.len()));
    assert_eq!(dags(read(String::from_iter(noisy))), dags(read(text)));
}

#[test]
fn a_log_can_end_anywhere() {
    for name in LOGS {
        let text = log_text(name);
        let whole = read(&text).stages.len();
        for end in (0..text.len()).step_by(text.len() / 150 + 1) {
            let trace = read(&text.as_bytes()[..end]);
            assert!(trace.stages.len() <= whole + 1, "{name} cut at {end}");
        }
    }
}

#[test]
fn a_scrambled_log_still_gives_a_sound_trace() {
    let mut state = 1_u64;
    let mut random = |below: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % below
    };
    for name in LOGS {
        for _ in 0..40 {
            let mut lines: Vec<_> = log_text(name).lines().map(str::to_owned).collect();
            for _ in 0..=lines.len() / 20 {
                let (one, other) = (random(lines.len()), random(lines.len()));
                let place = random(lines[one].len() + 1);
                match random(4) {
                    0 => lines.swap(one, other),
                    1 => lines[one] = lines[other].clone(),
                    2 if lines[one].is_char_boundary(place) => lines[one].truncate(place),
                    _ if lines[one].is_char_boundary(place) => {
                        lines[one].insert(place, ['é', '<', '"', ':', '9'][random(5)])
                    }
                    _ => {}
                }
            }
            read(lines.join("\n"));
        }
    }
}

#[test]
fn programs_are_not_logs() {
    for name in ["scale.ll", "loop.ll", "broken.mir", "toy.td"] {
        assert!(!is_log(log_text(name).as_bytes()), "{name}");
    }
    let quoting = "; LLVM ERROR: Cannot select: t1: i32 = add t2, t3\n; CHECK: t1: i32 = add\n";
    assert!(!is_log(quoting.as_bytes()));
}

#[test]
fn one_dump_of_ir_is_a_program_and_two_are_a_log() {
    for padding in [0, 1 << 20] {
        let dump = format!(
            "; *** IR Dump After Pass on f ***\n{}{}",
            log_text("scale.ll"),
            "\n".repeat(padding)
        );
        assert!(!is_log(dump.as_bytes()));
        assert!(is_log(dump.repeat(2).as_bytes()));
    }
}

#[test]
fn a_programs_own_strings_are_no_crash() {
    let strings = "@s = constant [12 x i8] c\"LLVM ERROR: \"\n\t.asciz \"Assertion failed: x\"\n";
    assert_eq!(read(log_text("llvm10.log") + strings).failure, None);
}
