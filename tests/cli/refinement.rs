//! What a step may do to a block and what it may not, on pairs of DAGs written as a log of llc.

use crate::Workspace;

/// Each DAG has these, and reads three registers through `t1`, `t2` and `t3`.
const HEAD: &str = "  t0: ch = EntryToken
  t1: i32,ch = CopyFromReg t0, Register:i32 %0
  t2: i32,ch = CopyFromReg t0, Register:i32 %1
  t3: i32,ch = CopyFromReg t0, Register:i32 %2
";

#[test]
fn a_step_may_make_a_result_more_defined_but_never_less() {
    let workspace = Workspace::new();
    let cases = include_str!("refinement.txt").split("\n\n");
    let mut wrong = Vec::new();
    for case in cases.filter(|case| !case.starts_with('#')) {
        let (title, dags) = case.split_once('\n').unwrap();
        let (first, second) = dags.split_once("  --\n").unwrap();
        let expected = match title.split_once(':').unwrap().0 {
            "same" => [0, 0],
            "more defined" => [0, 1],
            "different" => [1, 1],
            other => panic!("{other} is no relation"),
        };
        for ([before, after], failed) in [[first, second], [second, first]].iter().zip(expected) {
            let log = dump("Initial", before) + &dump("Optimized lowered", after);
            workspace.write("pair.log", log);
            let output = workspace.run("check pair.log").stdout;
            if !output.contains(&format!("0 not checked, {failed} failed")) {
                wrong.push(format!("{title}, from\n{before}\n{output}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The last line of `body` is a value to return, or a chain to return after.
fn dump(title: &str, body: &str) -> String {
    let (last, rest) = body
        .lines()
        .last()
        .unwrap()
        .trim()
        .split_once(": ")
        .unwrap();
    let end = match rest.starts_with("ch") {
        true => format!("  t99: ch = RISCVISD::RET_GLUE {last}"),
        false => format!(
            "  t98: ch,glue = CopyToReg t0, Register:i32 $x10, {last}\n  \
             t99: ch = RISCVISD::RET_GLUE t98, Register:i32 $x10, t98:1"
        ),
    };
    let body = body.trim_end();
    format!("{title} selection DAG: %bb.0 'f:'\nSelectionDAG has 9 nodes:\n{HEAD}{body}\n{end}\n\n")
}

/// A log does not tell which of its two orders MIPS has.
#[test]
fn the_first_byte_of_a_word_depends_on_the_machine() {
    let word = "  t4: i32,ch = load<(load (s32))> t0, t1, undef:i32";
    let low = format!("{word}\n  t5: i32 = and t4, Constant:i32<255>");
    let high = format!("{word}\n  t5: i32 = srl t4, Constant:i32<24>");
    let first = "  t6: i32,ch = load<(load (s8)), zext from i8> t0, t1, undef:i32";
    let workspace = Workspace::new();
    for (namespace, before, expected) in [
        ("X86ISD", &low, "1 checked"),
        ("X86ISD", &high, "1 failed"),
        ("SystemZISD", &low, "1 failed"),
        ("SystemZISD", &high, "1 checked"),
        ("MipsISD", &low, "1 not checked"),
    ] {
        let log = dump("Initial", before) + &dump("Optimized lowered", first);
        workspace.write("pair.log", log.replace("RISCVISD", namespace));
        let report = workspace.run("check pair.log").stdout;
        assert!(report.contains(expected), "{namespace}\n{before}\n{report}");
    }
}
