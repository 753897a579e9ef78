//! A user's own copy of a target: edits take effect, and mistakes are reported on their line.

use dagdbg_codegen::{BuiltinTarget, SourceFile, Target, TargetError};
use dagdbg_trace::{FailureKind, FunctionTrace, StageName};

use crate::{builtin, example, instructions, text, trace};

fn copy_of(name: &str) -> String {
    BuiltinTarget::named(name).unwrap().copy_as("mine")
}

fn load(text: &str) -> Result<Target, TargetError> {
    let file = SourceFile {
        name: "mine.td".into(),
        text: text.into(),
    };
    Target::load(file, &mut |path, _| Err(format!("no {path}")))
}

fn extended(addition: &str) -> Target {
    load(&(copy_of("myriscvx") + addition)).unwrap()
}

fn edited(old: &str, new: &str) -> Result<Target, TargetError> {
    let copy = copy_of("myriscvx");
    assert!(copy.contains(old), "{old}");
    load(&copy.replace(old, new))
}

/// The trace of a function that returns this instruction of `%a` and `%b`.
fn compile(target: &Target, instruction: &str) -> FunctionTrace {
    trace(
        target,
        &format!("define i32 @f(i32 %a, i32 %b) {{\n %r = {instruction}\n ret i32 %r\n}}"),
    )
}

#[test]
fn a_copy_compiles_like_its_original() {
    for original in BuiltinTarget::all() {
        let copy = load(&original.copy_as("mine")).unwrap();
        let ir = example("spill.ll");
        assert_eq!(copy.name(), "mine");
        assert_eq!(
            instructions(&trace(&copy, &ir)),
            instructions(&trace(&builtin(original.name), &ir))
        );
    }
}

#[test]
fn a_new_instruction_and_action_replace_an_expansion() {
    let target = extended(
        r#"def MAX : ALU_rr<"max", (smax $rs1, $rs2)>;
           def : PatGprGpr<smax, MAX>;
           def : OperationAction<[smax], [i32], Legal>;"#,
    );
    let trace = compile(&target, "call i32 @llvm.smax.i32(i32 %a, i32 %b)");
    assert_eq!(instructions(&trace), ["max a0, a0, a1", "ret"]);
    let info = trace
        .target
        .instructions
        .iter()
        .find(|info| info.name == "MAX")
        .unwrap();
    assert_eq!(
        info.meaning.as_deref(),
        Some("(set $rd, (smax $rs1, $rs2))")
    );
}

#[test]
fn the_more_complex_pattern_wins_and_ties_go_to_the_first() {
    let rival = "def : Pat<(add GPR:$a, GPR:$b), (SUB $a, $b)>";
    assert_eq!(
        instructions(&compile(&extended(&format!("{rival};")), "add i32 %a, %b"))[0],
        "add a0, a0, a1"
    );
    let favoured = extended(&format!("{rival} {{ let AddedComplexity = 1; }}"));
    assert_eq!(
        instructions(&compile(&favoured, "add i32 %a, %b"))[0],
        "sub a0, a0, a1"
    );
}

#[test]
fn a_commutative_pattern_matches_both_ways_round() {
    let target = extended(
        r#"def ANDN : ALU_rr<"andn", (and $rs1, (not $rs2))>;
           def : Pat<(and GPR:$a, (not GPR:$b)), (ANDN $a, $b)>;"#,
    );
    let trace = compile(
        &target,
        "xor i32 %a, -1\n %s = and i32 %r, %b\n ret i32 %s\nunused:",
    );
    assert_eq!(instructions(&trace), ["andn a0, a1, a0", "ret"]);
}

#[test]
fn a_deleted_pattern_cannot_be_selected() {
    let trace = compile(
        &edited("def : PatGprGpr<sub, SUB>;", "").unwrap(),
        "sub i32 %a, %b",
    );
    assert_eq!(
        trace.failure.unwrap().message,
        "Cannot select: t5: i32 = sub t2, t4"
    );
}

#[test]
fn a_libcall_action_makes_a_call() {
    let trace = compile(
        &extended("def : OperationAction<[mul], [i32], LibCall>;"),
        "mul i32 %a, %b",
    );
    assert!(text(&trace, &StageName::LEGALIZE).contains("'__mulsi3'"));
}

#[test]
fn actions_that_undo_each_other_are_stopped() {
    let target = extended("def : OperationAction<[select], [i32], Expand>;");
    let trace = compile(&target, "call i32 @llvm.smax.i32(i32 %a, i32 %b)");
    assert_eq!(trace.failure.unwrap().kind, FailureKind::Loop);
}

#[test]
fn an_immediate_that_does_not_fit_its_field_is_caught() {
    let target = edited(
        "return isInt<12>(Imm); }]> {",
        "return isInt<13>(Imm); }]> {",
    )
    .unwrap();
    let failure = compile(&target, "add i32 %a, 4000").failure.unwrap();
    assert!(
        failure
            .message
            .starts_with("operand `$imm` must be from -2048 to 2047"),
        "{failure:?}"
    );
}

#[test]
fn a_pseudo_that_nothing_expands_is_caught() {
    let target = edited(
        "[(MYRISCVXRet)]>, PseudoInstExpansion<(JALR ZERO, RA, 0)>",
        "[(MYRISCVXRet)]>",
    )
    .unwrap();
    let failure = compile(&target, "add i32 %a, 1").failure.unwrap();
    assert_eq!(failure.stage, StageName::POST_RA_PSEUDOS);
    assert!(
        failure.message.starts_with("RetRA has no assembly string"),
        "{failure:?}"
    );
}

#[test]
fn mistakes_are_reported_on_their_line() {
    let cases = [
        (
            "def : Pat<(add GPR:$a), (ADD $a, $a)>;",
            "`add` has 2 operands, but 1 are given",
        ),
        (
            "def : Pat<(add GPR:$a, GPR:$b), (ADD $a)>;",
            "ADD has 2 inputs, but 1 are given",
        ),
        (
            "def : Pat<(add GPR:$a, GPR:$b), (ADD $a, $c)>;",
            "`$c` is not in the matched tree",
        ),
        (
            "def : Pat<(add GPR:$a, imm:$b), (ADD $a, $b)>;",
            "operand `$rs2` of ADD must be a register",
        ),
        (
            "def : Pat<(add GPR:$a, GPR:$b), (ADDI $a, $b)>;",
            "operand `$imm` of ADDI must be an immediate",
        ),
        (
            "def : Pat<(add GPR:$a, GPR:$b), (add $a, $b)>;",
            "`add` is not an instruction",
        ),
        (
            "def : Pat<(add GPR:$a, GPR:$b), (SW $a, $b, 0)>;",
            "the matched node has 1 results, but SW has 0",
        ),
        (
            "def : Pat<(ADD GPR:$a, GPR:$b), (ADD $a, $b)>;",
            "`ADD` is not a node or a fragment that can be matched",
        ),
        (
            "def : Pat<(add GPR:$a, 1), (ADD $a, A0)>;",
            "$a0 must be reserved, and in a register class",
        ),
        (
            "def odd : ImmLeaf<i32, [{ Imm @ 2 }]>; def : Pat<(odd:$i), (LUI $i)>;",
            "unexpected `@`",
        ),
        (
            "def fadd : SDNode<\"ISD::NOPE\", SDTIntBinOp>;",
            "this backend has no node `ISD::NOPE`",
        ),
        (
            "def X : RVInst<(outs), (ins), \"x $y\", []>;",
            "\"x $y\" has `$y`, which is not an operand",
        ),
        (
            "def : InstAlias<\"x\", (ADD ZERO)>;",
            "ADD is written (ADD $rd, $rs1, $rs2), but here its operands number 1",
        ),
        (
            "def P : Predicate<\"q\">; def : OperationAction<[add], [i32], Legal>, Requires<[P]>;",
            "no `SubtargetFeature` is named \"q\"",
        ),
        (
            "def C : RegisterClass<\"\", [i32], 32, (sequence \"A%u\", 0, 8)>;",
            "there is no register `A8`",
        ),
        (
            "def : RV32Target;",
            "a description has one `Target`; this is the second",
        ),
    ];
    let copy = copy_of("myriscvx");
    for (addition, message) in cases {
        let error = load(&format!("{copy}{addition}"))
            .err()
            .unwrap_or_else(|| panic!("{addition} loads"));
        assert_eq!(error.message, message);
        assert_eq!(
            error.location.line as usize,
            copy.lines().count() + 1,
            "{addition}"
        );
    }
}

#[test]
fn hooks_name_what_they_miss() {
    let released = include_str!("../data/release-0.1/toy.td");
    let error = load(&released.replace("PseudoJump", "LongJump"))
        .err()
        .unwrap();
    let (start, end) = (
        "the hooks \"riscv32\" do not fit",
        "unknown name `PseudoJump`",
    );
    assert!(
        error.message.starts_with(start) && error.message.ends_with(end),
        "{}",
        error.message
    );
}

#[test]
fn a_terminator_in_the_middle_of_a_block_is_the_descriptions_fault() {
    let target = edited("def SUB :", "let isTerminator = 1 in def SUB :").unwrap();
    let failure = compile(&target, "sub i32 %a, %b").failure.unwrap();
    assert_eq!(failure.kind, FailureKind::Target);
    assert!(failure.message.starts_with("SUB has `isTerminator`"));
}

#[test]
fn what_would_give_wrong_code_is_an_error() {
    let vector =
        "def v4i8 : ValueType<32>;\ndef V : RegisterClass<\"V\", [v4i8], 32, (add A0)>;\ndef SUB :";
    let cases = [
        ("  let isTerminator = 1;", "", "BEQ branches but lacks"),
        ("isReturn = 1, ", "", "RetRA leaves the function but lacks"),
        ("isCall = 1, ", "", "PseudoCALL calls but lacks `isCall`"),
        ("def SUB :", vector, "`v4i8` is a vector"),
    ];
    for (old, new, start) in cases {
        let message = edited(old, new).err().expect(start).message;
        assert!(message.starts_with(start), "{message}");
    }
}
