//! The register allocator's decisions. A recorded compile also runs its checker.

use dagdbg_trace::StageName;

use crate::{builtin, instructions, text, trace};

/// The rules of the steps, the instructions and the whole assembly, for a body with `ptr %p` and
/// `i32 %x`.
fn allocate(body: &str) -> (Vec<String>, Vec<String>, String) {
    let ir =
        format!("declare void @g(i32)\ndefine void @f(ptr %p, i32 %x) {{\n{body}\nret void\n}}");
    let trace = trace(&builtin("riscv32"), &ir);
    assert_eq!(trace.failure, None);
    let steps = &trace.stage(&StageName::REGALLOC).unwrap().steps;
    let rules = steps.iter().flat_map(|step| &step.rule);
    let rules = rules.map(ToString::to_string).collect();
    (rules, instructions(&trace), text(&trace, &StageName::ASM))
}

/// Keeps more busy values alive across a call than there are callee-saved registers.
fn crowded_call() -> String {
    let values = 0..12;
    let loads = values
        .clone()
        .map(|n| format!("%v{n} = load volatile i32, ptr null\n"));
    let stores: String = values
        .map(|n| format!("store volatile i32 %v{n}, ptr null\n"))
        .collect();
    format!(
        "{}call void @g(i32 0)\n{}",
        loads.collect::<String>(),
        stores.repeat(20)
    )
}

fn count(lines: &[String], is_wanted: impl Fn(&str) -> bool) -> usize {
    lines.iter().filter(|line| is_wanted(line)).count()
}

fn is_reload(line: &str) -> bool {
    line.starts_with("lw") && line.ends_with("(sp)")
}

/// `ra`, and `s0` to `s11`.
const RESTORED: usize = 13;

#[test]
fn a_spilled_value_is_reloaded_once_for_uses_in_several_blocks() {
    let store = "store volatile i32 %x, ptr null";
    let (rules, lines, _) = allocate(&format!(
        "{}{store}\n%c = load volatile i1, ptr null\nbr i1 %c, label %a, label %b\n\
         a:\n{store}\nbr label %b\nb:\n{store}",
        crowded_call()
    ));
    assert!(rules.contains(&"split".to_owned()), "{rules:?}");
    assert_eq!(count(&lines, is_reload), RESTORED + 1, "{lines:#?}");
}

#[test]
fn a_reload_leaves_a_loop_that_has_a_register_to_spare() {
    let (rules, _, assembly) = allocate(&format!(
        "{}br label %loop\nloop:\n%c = load volatile i1, ptr %p\nbr i1 %c, label %loop, label %end\nend:",
        crowded_call()
    ));
    assert!(rules.contains(&"split-loop".to_owned()), "{rules:?}");
    let start = assembly.find("%loop").unwrap();
    let body = &assembly[start..assembly.find("%end").unwrap()];
    assert!(body.contains("lbu") && !body.contains("(sp)"), "{body}");
}

#[test]
fn a_constant_is_made_again_rather_than_kept_across_a_call() {
    let (rules, lines, _) = allocate("call void @g(i32 7)\ncall void @g(i32 7)");
    assert!(rules.contains(&"copy-constant".to_owned()), "{rules:?}");
    assert_eq!(count(&lines, |line| line == "li a0, 7"), 2, "{lines:#?}");
    assert_eq!(count(&lines, |line| line.contains("s0")), 0, "{lines:#?}");
}

#[test]
fn an_argument_is_not_moved_back_to_where_it_still_is() {
    let (rules, lines, _) = allocate("call void @f(ptr %p, i32 0)\nstore i32 0, ptr %p");
    assert!(rules.contains(&"already-there".to_owned()), "{rules:?}");
    assert_eq!(
        count(&lines, |line| line.starts_with("mv")),
        1,
        "{lines:#?}"
    );
}
