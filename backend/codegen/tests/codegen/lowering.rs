//! The paths through the stages that the manual describes.

use dagdbg_codegen::Options;
use dagdbg_trace::StageName;

use crate::{builtin, example, instructions, text, trace, traces_with};

fn rules(trace: &dagdbg_trace::FunctionTrace, stage: &StageName) -> Vec<String> {
    let steps = &trace.stage(stage).unwrap().steps;
    steps
        .iter()
        .map(|step| step.rule.as_deref().unwrap().to_owned())
        .collect()
}

#[test]
fn a_myriscvx_return_takes_four_forms() {
    let trace = trace(&builtin("myriscvx"), &example("return.ll"));
    let has = |stage, form| assert!(text(&trace, &stage).contains(form), "{stage} lacks {form}");
    has(
        StageName::BUILD,
        "= MYRISCVXISD::Ret t6, Register:i32 $ra, Register:i32 $a0, t6:1",
    );
    has(StageName::ISEL, "= RetRA ");
    has(StageName::PROLOG_EPILOG, "RetRA implicit $ra, implicit $a0");
    has(StageName::POST_RA_PSEUDOS, "$zero = JALR $ra, 0");
    assert_eq!(instructions(&trace), ["addi a0, a0, 1", "ret"]);
}

#[test]
fn a_variable_msp430_shift_becomes_three_blocks() {
    let trace = trace(&builtin("msp430"), &example("shift-loop.ll"));
    assert!(text(&trace, &StageName::LEGALIZE).contains("= MSP430ISD::SHL "));
    assert!(text(&trace, &StageName::EMIT).contains("= Shl16 "));
    let code = text(&trace, &StageName::FINALIZE_ISEL);
    let phis: Vec<_> = code
        .split("\nbb.")
        .skip(1)
        .map(|block| block.matches("= PHI").count())
        .collect();
    assert_eq!(phis, [0, 2, 1]);
    let expected = [
        "tst.b r13",
        "jeq .LBB0_2",
        "rla r12",
        "sub.b #1, r13",
        "jne .LBB0_1",
        "ret",
    ];
    assert_eq!(instructions(&trace), expected);
}

#[test]
fn a_constant_msp430_shift_is_one_node_per_bit_after_a_byte_swap() {
    let ir = "define i16 @f(i16 %a) {\n %r = lshr i16 %a, 11\n ret i16 %r\n}";
    let legal = text(&trace(&builtin("msp430"), ir), &StageName::LEGALIZE);
    let counts =
        ["= bswap", "MSP430ISD::RRC", "MSP430ISD::RRA"].map(|node| legal.matches(node).count());
    assert_eq!(counts, [1, 1, 2]);
}

#[test]
fn the_wide_msp430_helpers_take_their_first_operand_in_r8_to_r11() {
    let trace = trace(&builtin("msp430"), &example("libcall.ll"));
    let code = text(&trace, &StageName::EMIT);
    let call = code
        .lines()
        .find(|line| line.contains("&__mspabi_divull"))
        .unwrap();
    assert!(
        (8..=15).all(|number| call.contains(&format!("implicit $r{number},"))),
        "{call}"
    );
}

#[test]
fn a_feature_on_the_command_line_overrides_the_function() {
    let ir = "define i32 @f(i32 %a, i32 %b) \"target-features\"=\"+m,+c\" {\n %r = mul i32 %a, %b\n ret i32 %r\n}";
    let (target, mut options) = (builtin("riscv32"), Options::default());
    assert_eq!(instructions(&trace(&target, ir)), ["mul a0, a0, a1", "ret"]);
    options.features = "-m".to_owned();
    let without = traces_with(&target, &options, ir).remove(0);
    assert!(instructions(&without).contains(&"call __mulsi3".to_owned()));
    assert!(without.target.features.is_empty());
    options.features = "+m,\u{a0}-m".to_owned();
    let pasted = traces_with(&target, &options, ir).remove(0);
    assert_eq!(instructions(&pasted), instructions(&without));
}

#[test]
fn without_optimization_no_combine_fires() {
    let options = Options {
        optimize: false,
        ..Options::default()
    };
    let trace = traces_with(&builtin("riscv32"), &options, &example("combine.ll")).remove(0);
    assert_eq!(rules(&trace, &StageName::COMBINE1), ["dead-nodes"]);
    assert!(text(&trace, &StageName::ISEL).contains("= MUL "));
}

#[test]
fn known_bits_cross_blocks_and_phis() {
    let ir = "define i32 @f(i32 %a, i1 %c) {
        entry:
          %byte = and i32 %a, 255
          br i1 %c, label %other, label %join
        other:
          br label %join
        join:
          %r = phi i32 [ %byte, %entry ], [ 1000, %other ]
          ret i32 %r
        }";
    let first = text(&trace(&builtin("riscv32"), ir), &StageName::BUILD);
    assert!(first.contains("AssertZext t2, ValueType:ch:i10"), "{first}");
}

#[test]
fn a_phi_in_a_loop_has_no_known_bits() {
    let first = text(
        &trace(&builtin("riscv32"), &example("loop.ll")),
        &StageName::BUILD,
    );
    assert_eq!(
        first.matches("= Assert").count(),
        1,
        "only %limit is known:\n{first}"
    );
}

#[test]
fn the_allocator_records_each_kind_of_decision() {
    let trace = trace(&builtin("msp430"), &example("spill.ll"));
    let rules = rules(&trace, &StageName::REGALLOC);
    for rule in ["coalesce", "hint", "assign", "spill", "identity-copy"] {
        assert!(
            rules.iter().any(|fired| fired == rule),
            "no {rule} in {rules:?}"
        );
    }
}

#[test]
fn odd_names_stay_one_symbol_and_one_comment() {
    let ir = "define void @\"a b\\0A\\22\"() {\n\"x\\0Ay\":\n ret void\n}";
    let assembly = text(&trace(&builtin("riscv32"), ir), &StageName::ASM);
    assert!(assembly.contains("\n\"a b$0A$$22$\":\n"), "{assembly}");
    assert!(!assembly.contains("\ny"), "{assembly}");
}
