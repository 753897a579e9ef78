//! What is written for an unwinder. `tests/oracle` throws through it.

use dagdbg_trace::{FailureKind, IrLine, StageName};

use crate::{builtin, text, trace};

const CATCHES: &str = "define i32 @f(i32 %a) personality ptr @reader {
  invoke void @g() to label %done unwind label %pad
pad:
  %why = phi i32 [ 77, %0 ]
  %caught = landingpad { ptr, i32 } catch ptr @kind
  ret i32 %why
done:
  ret i32 %a
}
declare void @g()
declare i32 @reader(...)
@kind = external constant ptr";

#[test]
fn what_a_landing_pad_needs_is_made_before_the_call() {
    let assembly = text(&trace(&builtin("riscv32"), CATCHES), &StageName::ASM);
    let place = |part| {
        assembly
            .find(part)
            .unwrap_or_else(|| panic!("no {part} in {assembly}"))
    };
    let order = [
        ".cfi_personality\t0, reader",
        ", 77",
        "call\tg",
        ".gcc_except_table",
        ".long\tkind",
    ];
    assert!(order.map(place).is_sorted(), "{assembly}");
}

#[test]
fn a_frame_is_described_only_if_an_unwinder_may_meet_it() {
    for (attributes, body, is_described) in [
        ("", "call void @g()", true),
        ("nounwind uwtable", "call void @g()", true),
        ("nounwind", "call void @g()", false),
        ("", "", false),
    ] {
        let ir =
            format!("define void @f() {attributes} {{\n{body}\nret void\n}}\ndeclare void @g()");
        let assembly = text(&trace(&builtin("riscv32"), &ir), &StageName::ASM);
        assert_eq!(
            assembly.contains(".cfi_offset\tra, -4"),
            is_described,
            "{assembly}"
        );
    }
}

#[test]
fn a_target_without_tables_refuses_an_invoke_in_its_last_stage() {
    let failure = trace(&builtin("msp430"), CATCHES).failure.unwrap();
    assert_eq!(failure.kind, FailureKind::Unsupported);
    assert_eq!(
        (failure.stage, failure.line),
        (StageName::ASM, Some(IrLine(1)))
    );
}
