//! The interpreter, and the inputs that are found for a function.

use dagdbg_check::trial::{Ending, Observed, Trial};
use dagdbg_check::{Inputs, Reference, Word};
use dagdbg_ir::{DataLayout, FunctionId, Module};

/// The reference for a module, and its function `f`.
fn load(text: &str) -> (Reference, FunctionId) {
    let module = Module::parse(text.into()).unwrap();
    let function = module.find_function("f").unwrap();
    let layout = DataLayout::parse(module.data_layout().unwrap_or("e-p:32:32-i64:64")).unwrap();
    (
        Reference::new(module.into(), layout, None).unwrap(),
        function,
    )
}

fn trials(text: &str) -> Result<Vec<Trial>, String> {
    let (reference, function) = load(text);
    reference.trials(function, &|| false)
}

fn result(trial: &Trial) -> String {
    let words = trial.result.iter().flatten();
    let texts = words.map(|word| word.decimal().unwrap_or_else(|| word.to_string()));
    Vec::from_iter(texts).join(" ")
}

/// What a function of this type and body gives, or why it gives nothing.
fn value(ty: &str, body: &str) -> String {
    let (reference, function) = load(&format!("define {ty} @f() {{\n{body}\n}}"));
    let trial = reference.trial(function, &Inputs::default());
    trial.map_or_else(|reason| reason, |trial| result(&trial))
}

fn expression(ty: &str, instruction: &str) -> String {
    value(ty, &format!("%r = {instruction}\nret {ty} %r"))
}

#[test]
fn instructions_and_intrinsics_do_what_the_language_reference_says() {
    for (ty, instruction, expected) in [
        ("i8", "add nsw i8 127, 1", "poison"),
        ("i8", "shl i8 1, 8", "poison"),
        ("i7", "ashr i7 -64, 3", "-8"),
        (
            "i128",
            "mul i128 4294967296, 4294967296",
            "18446744073709551616",
        ),
        ("i8", "freeze i8 poison", "undef"),
        ("i16", "zext i8 undef to i16", "0x00??"),
        ("i8", "select i1 true, i8 1, i8 poison", "1"),
        ("i8", "fptoui float 256.0 to i8", "poison"),
        ("i16", "bitcast <2 x i8> <i8 1, i8 2> to i16", "513"),
        ("i4", "bitcast <4 x i1> <i1 1, i1 1, i1 0, i1 0> to i4", "3"),
        (
            "i8",
            "extractvalue {i8, [2 x i8]} {i8 1, [2 x i8] [i8 2, i8 3]}, 1, 1",
            "3",
        ),
        ("i8", "call i8 @llvm.fshl.i8(i8 129, i8 128, i8 9)", "3"),
        ("i8", "call i8 @llvm.abs.i8(i8 -128, i1 true)", "poison"),
        ("i8", "call i8 @llvm.ctlz.i8(i8 0, i1 false)", "8"),
        ("i8", "call i8 @llvm.usub.sat.i8(i8 3, i8 4)", "0"),
        (
            "{i2, i1}",
            "call {i2, i1} @llvm.smul.with.overflow.i2(i2 -2, i2 -1)",
            "-2 1",
        ),
        (
            "i8",
            "call i8 @llvm.vector.reduce.smin.v2i8(<2 x i8> <i8 1, i8 -2>)",
            "-2",
        ),
        ("i8", "call i8 @llvm.fptosi.sat.i8.f32(float 1000.0)", "127"),
        ("i32", "call i32 @llvm.lround.i32.f64(double -2.5)", "-3"),
        ("i32", "call i32 @llvm.lrint.i32.f64(double -2.5)", "-2"),
        (
            "i1",
            "call i1 @llvm.is.fpclass.f32(float -0.0, i32 32)",
            "1",
        ),
        ("i1", "fcmp ult float 0x7FF8000000000000, 0.0", "1"),
        (
            "i8",
            "call i8 @llvm.riscv.orc.b.i8(i8 1)",
            "it has llvm.riscv.orc.b",
        ),
    ] {
        assert_eq!(expression(ty, instruction), expected, "{instruction}");
    }
}

#[test]
fn undefined_behaviour_drops_the_input() {
    for (body, what) in [
        ("%r = sdiv i8 -128, -1", "divides by zero"),
        (
            "br i1 undef, label %a, label %a\na:",
            "depends on an undefined value",
        ),
        ("%r = load i8, ptr null", "outside every object"),
        (
            "%p = alloca i16\n%r = load i32, ptr %p, align 1",
            "outside every object",
        ),
        (
            "%p = alloca i64\n%q = getelementptr i8, ptr %p, i32 1\nstore i16 0, ptr %q",
            "misaligned",
        ),
        (
            "%p = alloca i8\ncall void @llvm.lifetime.end.p0(ptr %p)\nstore i8 0, ptr %p",
            "lifetime",
        ),
        ("call void @llvm.assume(i1 false)", "llvm.assume"),
    ] {
        let reason = value("void", &format!("{body}\nret void"));
        assert!(reason.contains(what), "{body}: {reason}");
    }
}

#[test]
fn memory_follows_the_byte_order() {
    let function = "define i8 @f() {
        %p = alloca i32
        store i32 u0x01020304, ptr %p
        %r = load i8, ptr %p
        ret i8 %r
    }";
    for (layout, expected) in [("e", "4"), ("E", "1")] {
        let found = trials(&format!("target datalayout = \"{layout}\"\n{function}"));
        assert_eq!(result(&found.unwrap()[0]), expected);
    }
}

#[test]
fn callees_in_the_module_run_and_others_are_recorded() {
    let found = trials(
        "declare i32 @g(i32)
        define i32 @twice(i32 %x) {
          %r = shl i32 %x, 1
          ret i32 %r
        }
        define i32 @f(i32 %x) {
          %a = call i32 @twice(i32 %x)
          %b = call i32 @g(i32 %a)
          ret i32 %b
        }",
    );
    let first = &found.unwrap()[0];
    assert_eq!(first.inputs.to_string(), "%x=3 g()=5");
    assert_eq!(first.calls[0].arguments[0].1[0].to_u128(), Some(6));
    assert_eq!(result(first), "5");
}

#[test]
fn inputs_are_steered_to_rare_branches() {
    let found = trials(
        "define i8 @f(i32 %x, ptr %p) {
          %sum = add i32 %x, 1234
          %first = icmp eq i32 %sum, 987654321
          br i1 %first, label %then, label %else
        then:
          %v = load i32, ptr %p
          %high = lshr i32 %v, 8
          %second = icmp eq i32 %high, 7654321
          %r = zext i1 %second to i8
          ret i8 %r
        else:
          ret i8 2
        }",
    );
    let results = Vec::from_iter(found.unwrap().iter().take(12).map(result));
    for expected in ["0", "1", "2"] {
        assert!(results.iter().any(|it| it == expected), "{results:?}");
    }
}

#[test]
fn a_byte_takes_every_value() {
    let found = trials("define i8 @f(i8 %x) {\n ret i8 %x\n}");
    assert_eq!(found.unwrap().len(), 256);
}

#[test]
fn an_endless_loop_and_inline_assembly_are_not_run() {
    let endless = trials("define void @f() {\n br label %a\na:\n br label %a\n}");
    assert!(endless.unwrap_err().contains("too long"));
    let assembly = trials("define void @f() {\n call void asm \"nop\", \"\"()\n ret void\n}");
    assert_eq!(assembly.unwrap_err(), "it has inline assembly");
}

fn returning(bytes: &[u8]) -> Observed {
    Observed {
        ending: Ending::Returned(vec![Word::from_le_bytes(32, bytes)]),
        ..Observed::default()
    }
}

#[test]
fn a_result_that_depends_on_the_stack_is_not_held_against_code() {
    let (reference, function) = load(
        "define i32 @f() {
          %p = alloca i32
          %r = ptrtoint ptr %p to i32
          ret i32 %r
        }",
    );
    let trial = reference.trial(function, &Inputs::default()).unwrap();
    assert!(trial.compare(&returning(&[4])).is_some());
    assert_eq!(reference.confirm(function, &trial, &returning(&[4])), None);
}

#[test]
fn a_failing_input_is_made_small() {
    let (reference, function) = load("define i32 @f(i32 %x, i32 %y) {\n ret i32 %x\n}");
    let is_wrong = |trial: &Trial| trial.arguments[0][0].to_u128().unwrap() & 0x40 != 0;
    let all = reference.trials(function, &|| false).unwrap();
    let large = all.into_iter().filter(is_wrong).nth(3).unwrap();
    let small = reference.shrink(function, large, &mut |batch| {
        batch.iter().position(is_wrong)
    });
    assert!(["%x=64 %y=0", "%x=-1 %y=0"].contains(&small.inputs.to_string().as_str()));
}
