use super::*;
use crate::producer::Input;

const TWO: &str = "
define i8 @f(i8 %x) {
  ret i8 %x
}
define i8 @g(i8 %x) {
  ret i8 1
}";

const FIRST: FunctionIndex = FunctionIndex(0);
const SECOND: FunctionIndex = FunctionIndex(1);

fn load(text: &str, target: &'static str, optimize: bool) -> Builtin {
    let file = TextFile {
        name: "f.ll".to_owned(),
        text: text.into(),
    };
    let request = Request {
        input: Input::Text(file.clone()),
        target: Some(TargetChoice::Builtin(target)),
        features: String::new(),
        optimize,
        disabled_rules: Vec::new(),
        llvm: Default::default(),
        wants_lines: false,
    };
    Builtin::load(Code::Ir(file), &request, &Interest::default(), &mut |_| {}).unwrap()
}

/// For each function, whether it is known to be valid, and whether it is known to compile or not.
fn knowledge(program: &Builtin) -> Vec<(bool, bool)> {
    let known = |it: &Findings| (it.is_valid.get().is_some(), it.fails.get().is_some());
    program.findings.iter().map(known).collect()
}

#[test]
fn a_panic_of_the_compiler_is_a_trace_that_blames_us() {
    let trace = load(TWO, "riscv32", true).trace_or_bug(FIRST, || panic!("a bug"));
    assert_eq!(trace.ir().unwrap().first_line, 2);
    assert_eq!(trace.failure.unwrap().kind, FailureKind::Bug);
}

#[test]
fn only_what_a_save_cannot_have_changed_is_taken_over() {
    let old = load(TWO, "riscv32", true);
    assert_eq!(
        [FIRST, SECOND].map(|it| old.fails(it, &Interest::default())),
        [Ok(false), Ok(false)]
    );

    let edited = load(&TWO.replace("ret i8 %x", "\nret i8 %y"), "riscv32", true);
    edited.learn_from(&old);
    assert_eq!(knowledge(&edited), [(false, false), (true, true)]);
    assert_eq!(edited.unchanged_since(&old), [SECOND].into());
    assert!(edited.check(FIRST).is_err());

    for other_backend in [load(TWO, "msp430", true), load(TWO, "riscv32", false)] {
        other_backend.learn_from(&old);
        assert_eq!(knowledge(&other_backend), [(true, false); 2]);
        assert_eq!(other_backend.unchanged_since(&old), [].into());
    }

    let other_top_level = load(&format!("{TWO}\n@v = global i8 0"), "riscv32", true);
    other_top_level.learn_from(&old);
    assert_eq!(knowledge(&other_top_level), [(false, false); 2]);
}
