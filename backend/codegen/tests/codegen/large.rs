//! Nothing recurses on the size of a function. A test's thread has a small stack, so these would
//! overflow it.

use std::fmt::Write;

use dagdbg_trace::StageName;

use crate::{builtin, instructions, text, trace};

const SIZE: usize = 10_000;

#[test]
fn a_long_chain_of_nodes_compiles_and_prints_without_endless_indentation() {
    let mut ir = String::from("define i32 @f(i32 %v0, i32 %x) {\n");
    for index in 0..SIZE {
        let operation = ["add", "xor"][index % 2];
        writeln!(ir, "%v{} = {operation} i32 %v{index}, %x", index + 1).unwrap();
    }
    let trace = trace(&builtin("riscv32"), &format!("{ir}ret i32 %v{SIZE}\n}}"));
    assert_eq!(instructions(&trace).len(), SIZE + 1);
    assert!(
        text(&trace, &StageName::BUILD)
            .lines()
            .all(|line| line.len() < 160)
    );
}

#[test]
fn a_long_chain_of_blocks_gets_far_branches() {
    let mut ir = String::from("define void @f(ptr %p, i1 %c) {\nbr label %b0\n");
    for index in 0..SIZE / 5 {
        let next = index + 1;
        writeln!(
            ir,
            "b{index}:\nstore volatile i16 {index}, ptr %p\nbr i1 %c, label %b0, label %b{next}"
        )
        .unwrap();
    }
    let trace = trace(
        &builtin("msp430"),
        &format!("{ir}b{}:\nret void\n}}", SIZE / 5),
    );
    assert!(
        instructions(&trace)
            .iter()
            .any(|line| line == "br #.LBB0_1")
    );
}

#[test]
fn very_many_values_across_very_many_blocks_are_refused() {
    const COUNT: usize = 7_200;
    let mut ir = String::from("define void @f(ptr %p) {\n");
    for index in 0..COUNT {
        writeln!(ir, "%v{index} = load volatile i32, ptr %p").unwrap();
    }
    for index in 0..COUNT {
        writeln!(ir, "br label %b{index}\nb{index}:").unwrap();
    }
    for index in 0..COUNT {
        writeln!(ir, "store volatile i32 %v{index}, ptr %p").unwrap();
    }
    let trace = trace(&builtin("riscv32"), &format!("{ir}ret void\n}}"));
    let message = trace.failure.unwrap().message;
    assert!(message.contains("live in over"), "{message}");
}
