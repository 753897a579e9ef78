//! Large functions compile, and those past a limit are refused. A test's thread has a small stack,
//! which recursion on their size would overflow.

use std::fmt::Write;

use dagdbg_codegen::{Compiler, Options};
use dagdbg_ir::Module;
use dagdbg_trace::{FailureKind, StageName};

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

fn refusal(ir: &str) -> String {
    let module = Module::parse(ir.into()).unwrap();
    let (target, options) = (builtin("riscv32"), Options::default());
    let (id, _) = module.definitions().next().unwrap();
    let outcome = Compiler::new(&module, &target, &options).assembly(id, &module.body(id).unwrap());
    let failure = outcome.expect_err("it is past a limit");
    assert_eq!(failure.kind, FailureKind::Unsupported);
    failure.message
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn too_many_inputs_to_phis_are_refused() {
    const BLOCKS: usize = 4_000;
    let blocks = lines(BLOCKS, |it| {
        format!("b{it}: br i1 %c, label %end, label %b{}", it + 1)
    });
    let inputs = lines(BLOCKS, |it| format!("[%wide, %b{it}],"));
    let message = refusal(&format!(
        "define void @f(ptr %p, i1 %c) {{
           %wide = load i16384, ptr %p, align 4
           br label %b0
         {blocks}
         b{BLOCKS}: br label %end
         end:
           %phi = phi i16384 {inputs} [%wide, %b{BLOCKS}]
           store i16384 %phi, ptr %p, align 4
           ret void
         }}"
    ));
    assert!(
        message.contains("over 2 million inputs to its PHIs"),
        "{message}"
    );
}

#[test]
fn too_many_values_that_live_long_are_refused() {
    const BLOCKS: usize = 10_000;
    let loads = lines(4, |it| {
        format!("%v{it} = load volatile i16384, ptr %p, align 4")
    });
    let blocks = lines(BLOCKS, |it| format!("b{it}: br label %b{}", it + 1));
    let stores = lines(4, |it| {
        format!("store volatile i16384 %v{it}, ptr %p, align 4")
    });
    let message = refusal(&format!(
        "define void @f(ptr %p) {{
           {loads}
           br label %b0
         {blocks}
         b{BLOCKS}:
           {stores}
           ret void
         }}"
    ));
    assert!(message.contains("over 20 million live values"), "{message}");
}
