use dagdbg_trace::{Certainty, FunctionTrace, State, Timeline};

use crate::{find, history, log_text, read, stage, stage_names};

fn code(trace: &FunctionTrace, name: &str) -> String {
    match &stage(trace, name).state {
        State::Machine(code) => code.to_string(),
        other => panic!("{name} is {other:?}"),
    }
}

#[test]
fn a_pseudo_is_linked_to_all_that_it_became() {
    let timeline = Timeline::new(read(log_text("shift-after.log")));
    let mut pseudo = find(&timeline, "emit", "Shl16");
    pseudo.stage += 1;
    assert!(
        timeline
            .links_from(pseudo)
            .all(|link| link.certainty == Certainty::Inferred)
    );
    let name = |item| timeline.snapshot(pseudo.stage).name(item).unwrap();
    let expansion: Vec<_> = timeline
        .links_from(pseudo)
        .map(|link| name(link.to))
        .collect();
    assert_eq!(
        expansion,
        [
            "CMP8ri", "JCC", "PHI", "PHI", "ADD16rr", "SUB8ri", "JCC", "PHI"
        ]
    );
}

#[test]
fn an_instruction_keeps_its_identity_into_the_assembly() {
    let trace = read(log_text("shift-after.log"));
    assert_eq!(
        history(&trace, "finalize-isel", "ADD16rr"),
        ["Shl16", "ADD16rr", "add r12, r12"]
    );
}

#[test]
fn a_pseudo_that_the_printer_expands_gets_all_its_lines() {
    let trace = read(
        "# *** IR Dump After Last (last) ***:
# Machine code for function f: NoPHIs
bb.0:
  $x10 = ADDI $x0, 7
  KILL $x11
  PseudoCALL target-flags(call) @g
  $x10 = ADDI $x10, 1
# End machine code for function f.
\t.globl\tf # -- Begin function f
# %bb.0:
\tli\ta0, 7
\tauipc\tra, %hi(g)
\tjalr\tra, %lo(g)(ra)
\taddi\ta0, a0, 1
\t# -- End function",
    );
    let timeline = Timeline::new(trace);
    let mut call = find(&timeline, "last", "PseudoCALL");
    call.stage += 1;
    let lines = timeline
        .links_from(call)
        .map(|link| timeline.snapshot(1).name(link.to).unwrap());
    assert_eq!(
        Vec::from_iter(lines),
        ["auipc\tra, %hi(g)", "jalr\tra, %lo(g)(ra)"]
    );
}

#[test]
fn passes_that_changed_nothing_are_folded_away() {
    let trace = read(log_text("shift-after.log"));
    assert!(!stage_names(&trace).contains("machine-cse"));
    let mut folded = trace.stages.iter().flat_map(|stage| &stage.folded);
    assert!(folded.any(|pass| pass.as_str() == "machine-cse"));
    assert!(stage(&trace, "postrapseudos").steps.is_empty());
}

#[test]
fn every_way_to_print_passes_gives_the_same_code() {
    let changed = read(log_text("shift-changed.log"));
    for log in ["shift-before.log", "shift-diff.log"] {
        let other = read(log_text(log));
        for name in [
            "finalize-isel",
            "phi-node-elimination",
            "regalloc",
            "postrapseudos",
        ] {
            // The diff was asked for only some passes, and says of the last that it is unchanged.
            if (log, name) != ("shift-diff.log", "postrapseudos") {
                assert_eq!(code(&other, name), code(&changed, name), "{name} of {log}");
            }
        }
    }
    assert!(code(&read(log_text("shift-before.log")), "emit").contains("Shl16"));
}

#[test]
fn a_saved_register_is_not_the_expansion_of_its_neighbour() {
    let dump = |pass: &str, first: &str| {
        format!(
            "# *** IR Dump After Pass ({pass}) ***:\n\
             # Machine code for function f: NoPHIs\nbb.0:\n  {first}\n  RET\n"
        )
    };
    let before = dump("one", "ADJCALLSTACKDOWN 0, 0, implicit $x2");
    let trace = read(before + &dump("two", "SD $x1, $x2, 8 :: (store (s64) into %stack.0)"));
    assert!(stage(&trace, "two").links.is_empty());
}
