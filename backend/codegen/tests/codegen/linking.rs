//! What an assembler, a linker and code from another compiler rely on.

use dagdbg_codegen::{Compiler, Options};
use dagdbg_ir::Module;
use dagdbg_trace::StageName;

use crate::{builtin, instructions, text, trace};

fn code(target: &str, ir: &str) -> Vec<String> {
    instructions(&trace(&builtin(target), ir))
}

fn data(ir: &str) -> String {
    let (module, target) = (Module::parse(ir.into()).unwrap(), builtin("riscv32"));
    Compiler::new(&module, &target, &Options::default())
        .data()
        .unwrap()
}

#[test]
fn a_dollar_sign_in_a_name_needs_no_quotes() {
    let ir = "define void @f() {\n call void @a$b()\n ret void\n}\ndeclare void @a$b()";
    assert!(code("riscv32", ir).contains(&"call a$b".to_owned()));
}

#[test]
fn an_aggregate_that_does_not_fit_the_msp430s_registers_is_all_on_the_stack() {
    let ir = "define i16 @f(i16 %a, {i16, i16, i32} %s) {
      %first = extractvalue {i16, i16, i32} %s, 0
      ret i16 %first
    }";
    assert_eq!(code("msp430", ir), ["mov 2(r1), r12", "ret"]);
}

#[test]
fn an_i48_takes_three_msp430_registers() {
    let ir = "define i16 @f(i48 %a, i16 %b) {\n ret i16 %b\n}";
    assert_eq!(code("msp430", ir), ["mov r15, r12", "ret"]);
}

#[test]
fn an_indirect_argument_is_extended_to_whole_words() {
    let ir = "define void @f() {\n call void @g(i65 zeroext 1)\n ret void\n}\ndeclare void @g(i65)";
    let code = code("riscv32", ir);
    assert!(!code.iter().any(|line| line.starts_with("sb")), "{code:?}");
}

#[test]
fn an_inline_memset_makes_no_call() {
    let ir = "define void @f(ptr %p) {
      call void @llvm.memset.inline.p0.i32(ptr align 4 %p, i8 0, i32 64, i1 false)
      ret void
    }
    declare void @llvm.memset.inline.p0.i32(ptr, i8, i32, i1)";
    let code = code("riscv32", ir);
    assert_eq!(code.iter().filter(|it| it.starts_with("sw")).count(), 16);
}

#[test]
fn a_section_is_declared_in_one_way() {
    let text = data(
        r#"@a = constant i32 1, section "s"
        @b = global i32 1, section "s"
        @c = global i32 0, section ".bss"
        @d = global i32 1, section ".rodata"
        @e = global ptr @a, section ".init_array.5""#,
    );
    let sections = text
        .lines()
        .filter_map(|it| it.strip_prefix("\t.section\t"));
    let expected = [
        r#"s,"aw",@progbits"#,
        r#"s,"aw",@progbits"#,
        r#".bss,"aw",@nobits"#,
        r#".rodata,"a",@progbits"#,
        r#".init_array.5,"aw",@init_array"#,
    ];
    assert_eq!(sections.take(5).collect::<Vec<_>>(), expected);
}

#[test]
fn a_function_declares_its_section_for_the_variables_in_it_too() {
    let ir = r#"@a = global i32 1, section "s"
        @b = global i32 1, section "other"
        define void @f() section "s" { ret void }"#;
    let expected = "\t.section\ts,\"awx\",@progbits\n";
    let function = text(&trace(&builtin("riscv32"), ir), &StageName::ASM);
    assert!(function.starts_with(expected), "{function}");
    assert!(data(ir).starts_with(expected));
}

#[test]
fn an_address_is_widened_without_a_sign() {
    let text = data("@a = global i64 ptrtoint (ptr inttoptr (i32 -1 to ptr) to i64)");
    assert!(text.contains("\t.quad\t4294967295\n"), "{text}");
}

#[test]
fn a_private_name_is_never_a_blocks_label() {
    let text = data("@BB0_1 = private global i8 0");
    assert!(text.contains("\n.LBB0_1.:\n"), "{text}");
}
