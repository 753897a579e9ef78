//! What a function's attributes, features and module flags ask of its code.

use dagdbg_codegen::Options;
use dagdbg_trace::{FailureKind, FunctionTrace, IrLine};

use crate::{builtin, instructions, trace, traces_with};

fn flag(name: &str, value: &str) -> String {
    format!("\n!llvm.module.flags = !{{!7}}\n!7 = !{{i32 1, !\"{name}\", {value}}}\n")
}

/// A function on `riscv32` with these attributes and this body, and then the `rest` of a module.
fn compiled(attributes: &str, body: &str, rest: &str) -> FunctionTrace {
    let declarations = "declare void @g(ptr)\ndeclare void @h(double)\n@v = global i32 0";
    let ir = format!(
        "define i32 @f(i32 %a, i32 %b) {attributes} {{\n{body}\nret i32 %a\n}}\n{declarations}{rest}"
    );
    trace(&builtin("riscv32"), &ir)
}

fn code(attributes: &str, body: &str, rest: &str) -> String {
    instructions(&compiled(attributes, body, rest)).join("\n")
}

#[test]
fn what_is_not_implemented_fails_on_its_line() {
    let abi = |name| flag("target-abi", &format!("!\"{name}\""));
    let features = |list| format!("\"target-features\"=\"{list}\"");
    let (plain, none) = (String::new(), String::new());
    for (attributes, body, rest, words, line) in [
        (&features("+e"), "", &none, "E base", 0),
        (&plain, "", &abi("ilp32e"), "E base", 0),
        (&plain, "", &abi("il32pc64"), "this ABI", 0),
        (&features("+reserve-x10"), "", &none, "x10", 0),
        (
            &plain,
            "",
            &flag("Code Model", "i32 4"),
            "large code model",
            0,
        ),
        (
            &plain,
            "store i32 1, ptr @v",
            &flag("Code Model", "i32 3"),
            "medium",
            1,
        ),
        (
            &plain,
            "",
            &flag("cf-protection-branch", "i32 1"),
            "cf-protection",
            0,
        ),
        (&plain, "call void @g(ptr nest null)", &none, "`nest`", 1),
        (
            &plain,
            "call void @g(ptr null) [\"kcfi\"(i32 1)]",
            &none,
            "`kcfi`",
            1,
        ),
        (
            &"shadowcallstack".to_owned(),
            "",
            &none,
            "shadowcallstack",
            0,
        ),
        (&"alignstack(64)".to_owned(), "", &none, "64 bytes", 0),
        (
            &"sspreq".to_owned(),
            "",
            &flag("stack-protector-guard", "!\"tls\""),
            "guard",
            0,
        ),
        (
            &plain,
            "store i8 extractelement (<1 x i8> <i8 1>, i8 0), ptr @v",
            &none,
            "constant",
            1,
        ),
    ] {
        let failure = compiled(attributes, body, rest).failure.expect(words);
        assert_eq!(
            (failure.kind, failure.line),
            (FailureKind::Unsupported, Some(IrLine(line)))
        );
        assert!(failure.message.contains(words), "{}", failure.message);
    }
}

#[test]
fn what_another_abi_would_do_alike_compiles() {
    let single = flag("target-abi", "!\"ilp32f\"");
    assert!(code("", "call void @h(double 1.0)", &single).contains("call h"));
    let medium = flag("Code Model", "i32 3");
    assert!(code("", "call void @g(ptr null)", &medium).contains("call g"));
    assert_eq!(code("\"patchable-function-entry\"=\"0\"", "", ""), "ret");
}

#[test]
fn switching_the_float_extensions_off_gives_the_soft_float_abi() {
    let ir = "define double @f(double %a, double %b) { ret double %b }".to_owned()
        + &flag("target-abi", "!\"lp64d\"");
    let options = Options {
        features: "-f,-d".to_owned(),
        ..Options::default()
    };
    let traces = traces_with(&builtin("riscv64"), &options, &ir);
    assert_eq!(instructions(&traces[0]), ["mv a0, a1", "ret"]);
}

#[test]
fn ir_that_lists_its_features_gets_only_those() {
    let multiplies = |attributes, rest: &str| {
        !code(
            attributes,
            "%x = mul i32 %a, %b\nstore i32 %x, ptr @v",
            rest,
        )
        .contains("__mulsi3")
    };
    assert!(multiplies("", "") && multiplies("\"target-features\"=\"+m\"", ""));
    assert!(!multiplies("\"target-features\"=\"+relax\"", ""));
    assert!(!multiplies("", &flag("target-abi", "!\"ilp32\"")));
    assert!(multiplies(
        "\"target-features\"=\"+sse2\"",
        "\ntarget triple = \"i686\""
    ));
}

#[test]
fn a_reserved_register_is_left_alone() {
    let body = "call void @g(ptr null)\nstore i32 %b, ptr @v";
    assert!(code("", body, "").contains("s1"));
    assert!(!code("\"target-features\"=\"+reserve-x9\"", body, "").contains("s1"));
}

#[test]
fn each_level_of_the_stack_protector_guards_its_own_kind_of_locals() {
    let levels = ["ssp", "sspstrong", "sspreq"];
    for (locals, expected) in [
        ("%p = alloca i32\nstore i32 1, ptr %p", [false, false, true]),
        ("%p = alloca i32\ncall void @g(ptr %p)", [false, true, true]),
        ("%p = alloca [7 x i8]", [false, true, true]),
        ("%p = alloca {i32, [8 x i8]}", [true, true, true]),
        ("%p = alloca i8, i32 %a", [true, true, true]),
    ] {
        let is_guarded = |level| code(level, locals, "").contains("call __stack_chk_fail");
        assert_eq!(levels.map(is_guarded), expected, "{locals}");
    }
}

#[test]
fn a_frame_pointer_comes_with_the_record_that_a_debugger_follows() {
    let prologue = "addi sp, sp, -16\nsw ra, 12(sp)\nsw s0, 8(sp)\naddi s0, sp, 16";
    assert!(code("\"frame-pointer\"=\"all\"", "", "").starts_with(prologue));
    assert_eq!(code("\"frame-pointer\"=\"non-leaf\"", "", ""), "ret");
}

#[test]
fn floats_travel_as_the_abi_says() {
    let call = |attributes, abi: &str| {
        let named = flag("target-abi", &format!("!\"{abi}\""));
        code(attributes, "call void @h(double 0.0)", &named)
    };
    let both = r#""target-features"="+f,+d""#;
    assert!(call(both, "ilp32d").contains("fcvt.d.w fa0, zero"));
    for abi in ["ilp32", "ilp32f"] {
        assert!(!call(both, abi).contains("fa0, zero\ncall"), "{abi}");
        assert!(call(both, abi).contains(" a1, "), "{abi}");
    }
}
