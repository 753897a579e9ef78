//! A function that cannot be compiled still has a trace.

use dagdbg_codegen::Options;
use dagdbg_trace::{FailureKind, IrLine, Item, StageName, State};

use crate::{builtin, example, trace, traces_with};

#[test]
fn cannot_select_points_at_the_node_and_spares_other_functions() {
    let traces = traces_with(
        &builtin("msp430"),
        &Options::default(),
        &example("cannot-select.ll"),
    );
    assert_eq!(traces[0].failure, None);
    let failure = traces[1].failure.as_ref().unwrap();
    let last = traces[1].stages.last().unwrap();
    assert_eq!(
        (failure.kind, &last.name),
        (FailureKind::Target, &StageName::ISEL)
    );
    let Some(Item::Node(dag, node)) = failure.item else {
        panic!("{failure:?} names no node");
    };
    assert_eq!(
        last.dag(dag).unwrap().graph.node(node).unwrap().opcode,
        "thread_pointer"
    );
}

#[test]
fn the_other_blocks_get_as_far_as_the_one_that_failed() {
    let ir = "define ptr @f() {\n br label %a\na:\n %p = call ptr @llvm.thread.pointer()\n \
              br label %b\nb:\n ret ptr %p\n}";
    let trace = trace(&builtin("msp430"), ir);
    let last = trace.stages.last().unwrap();
    assert_eq!(last.name, StageName::ISEL);
    assert!(matches!(&last.state, State::Dags(dags) if dags.len() == 3));
}

#[test]
fn what_is_not_supported_is_named_with_its_line() {
    let cases = [
        (
            "%r = load <vscale x 4 x i8>, ptr %p",
            "values of type `<vscale x 4 x i8>`",
        ),
        (
            "%r = load i65536, ptr %p",
            "values of over 16384 bits, such as `i65536`",
        ),
        (
            "%r = call i32 asm \"$0\", \"=0,0\"(i32 %n)",
            "the constraint `=0` for this operand of inline assembly",
        ),
        ("%r = load ppc_fp128, ptr %p", "values of type `ppc_fp128`"),
        (
            "%r = load <4096 x i64>, ptr %p",
            "values of over 16384 bits, such as `<4096 x i64>`",
        ),
        (
            "%r = load [9000 x i8], ptr %p",
            "a value with over 4096 members",
        ),
        (
            "call void @llvm.x86.sse2.pause()",
            "the intrinsic `llvm.x86.sse2.pause`",
        ),
        (
            "%r = call i32 @llvm.smax.i32(i32 %n)",
            "`llvm.smax.i32` with the type i32 (i32)",
        ),
        (
            "%r = call i32 @llvm.sqrt.f32(i32 %n)",
            "`llvm.sqrt.f32` with the type i32 (i32)",
        ),
        (
            "call x86_stdcallcc void %p()",
            "the calling convention `x86_stdcallcc`",
        ),
        (
            "call void asm \"\", \"{ax}\"(i32 %n)",
            "the constraint `{ax}` for this operand of inline assembly",
        ),
        (
            "call void asm \"\", \"I\"(i32 2048)",
            "the constraint `I` for this operand of inline assembly",
        ),
        (
            "call void asm \"$0\", \"\"()",
            "inline assembly that names an operand which it lacks",
        ),
    ];
    let target = builtin("riscv32");
    for (instruction, what) in cases {
        let ir =
            format!("define void @f(ptr %p, i32 %n) {{\nentry:\n {instruction}\n ret void\n}}");
        let failure = trace(&target, &ir).failure.unwrap();
        assert_eq!(
            failure.message,
            format!("the built-in backend does not support {what}")
        );
        assert_eq!(
            (failure.kind, failure.line),
            (FailureKind::Unsupported, Some(IrLine(2)))
        );
    }
}

#[test]
fn a_frame_that_addresses_cannot_span_is_refused() {
    let ir =
        "define void @f() {\n %a = alloca [40000 x i8]\n store volatile i8 0, ptr %a\n ret void\n}";
    let failure = trace(&builtin("msp430"), ir).failure.unwrap();
    assert!(
        failure.message.contains("a frame of 40000 bytes"),
        "{failure:?}"
    );
}

#[test]
fn a_value_at_a_limit_compiles_and_one_past_it_is_told_the_limit() {
    let message = |ty: &str| {
        let ir = format!("define void @f(ptr %p) {{\n%x = load {ty}, ptr %p\nret void\n}}");
        trace(&builtin("riscv32"), &ir).failure.map(|it| it.message)
    };
    assert_eq!(message("[2048 x {i8, i8}]"), None);
    assert!(
        message("[4097 x i8]")
            .unwrap()
            .contains("over 4096 members")
    );
    assert!(
        message("[70000 x {}]")
            .unwrap()
            .contains("over 65536 arrays")
    );
    assert!(message("i16385").unwrap().contains("over 16384 bits"));
}
