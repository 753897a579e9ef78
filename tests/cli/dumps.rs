//! `dagdbg check` on pairs of dumps, as a log of llc has them: what it finds, and what it blames.

use dagdbg_check::{Checker, Input, Verdict, Word};
use dagdbg_trace::DagId;

use crate::Workspace;

/// The log of a block whose first combine turns the nodes `before` into `after`.
///
/// Both may use the arguments `t1` to `t3`, and end in `t20`, which is returned if it is a value.
fn log(machine: &str, [before, after]: [&str; 2]) -> String {
    let dump = |title: &str, nodes: &str| {
        let mut lines = vec!["t0: ch = EntryToken".to_owned()];
        lines.extend((1..=3).map(|n| format!("t{n}: i32,ch = CopyFromReg t0, Register:i32 %{n}")));
        lines.extend(nodes.lines().map(|line| line.trim().to_owned()));
        if nodes.contains("t20: ch") {
            lines.push(format!("t22: ch = {machine}::RET_GLUE t20"));
        } else {
            lines.push("t21: ch,glue = CopyToReg t0, Register:i32 $r0, t20".to_owned());
            lines.push(format!(
                "t22: ch = {machine}::RET_GLUE t21, Register:i32 $r0, t21:1"
            ));
        }
        let (count, lines) = (lines.len(), lines.join("\n  "));
        format!("{title} selection DAG: %bb.0 'f:'\nSelectionDAG has {count} nodes:\n  {lines}\n\n")
    };
    dump("Initial", before) + &dump("Optimized lowered", after)
}

fn check(machine: &str, dags: [&str; 2]) -> String {
    let workspace = Workspace::new();
    workspace.write("f.log", log(machine, dags));
    let output = workspace.run("check f.log");
    output.stdout + &output.stderr
}

#[track_caller]
fn blames(node: &str, dags: [&str; 2]) {
    let report = check("X86ISD", dags);
    assert!(report.contains(&format!("  node    {node}: ")), "{report}");
}

#[test]
fn the_extension_of_a_wrong_value_is_not_blamed() {
    let before = "t4: i13 = truncate t1
        t5: i13 = rotr t4, Constant:i13<9>
        t6: i13 = rotl t5, Constant:i13<7>
        t20: i32 = any_extend t6";
    blames("t6", [before, "t20: i32 = freeze t1"]);
}

#[test]
fn the_users_that_were_rewritten_rightly_are_not_blamed() {
    let before = "t4: i32 = sdiv t1, Constant:i32<4>
        t5: i32 = mul t4, Constant:i32<8>
        t6: i32 = sub t5, Constant:i32<-3>
        t20: i32 = xor t6, t2";
    let after = "t10: i32 = sra t1, Constant:i32<2>
        t11: i32 = shl t10, Constant:i32<3>
        t12: i32 = add t11, Constant:i32<3>
        t20: i32 = xor t12, t2";
    blames("t4", [before, after]);
}

#[test]
fn an_operand_that_died_with_a_wrong_fold_is_not_blamed() {
    let before = "t4: i32 = mul t1, t2
        t5: i32 = and t4, t3
        t20: i32 = add t5, t1";
    blames("t5", [before, "t20: i32 = add Constant:i32<0>, t1"]);
}

#[test]
fn a_store_that_was_merged_wrongly_is_blamed() {
    let before = "t4: i32 = add t1, Constant:i32<1>
        t5: i32 = srl t2, Constant:i32<9>
        t6: ch = store<(store (s8)), trunc to i8> t0, t2, t1, undef:i32
        t7: ch = store<(store (s8)), trunc to i8> t0, t5, t4, undef:i32
        t20: ch = TokenFactor t6, t7";
    let after = "t8: ch = store<(store (s16)), trunc to i16> t0, t2, t1, undef:i32
        t20: ch = TokenFactor t8";
    blames("t7", [before, after]);
}

#[test]
fn every_value_of_a_narrow_field_is_tried() {
    // Nothing is compared, and the two differ only where the field is 0xa7.
    let field = "t4: i32 = srl t1, Constant:i32<11>\nt5: i8 = truncate t4";
    let before = format!("{field}\nt20: i32 = xor t2, t3\nt6: i32 = zero_extend t5");
    let after = format!(
        "{field}
        t7: i8 = mul t5, Constant:i8<23>
        t8: i8 = xor t7, Constant:i8<1>
        t9: i8 = ctlz t8
        t10: i8 = srl t9, Constant:i8<3>
        t11: i32 = zero_extend t10
        t12: i32 = xor t2, t3
        t20: i32 = add t12, t11"
    );
    let report = check("X86ISD", [&before, &after]);
    let input = report.split("%1=0x").nth(1).expect(&report);
    let input = u32::from_str_radix(input.split(' ').next().unwrap(), 16).unwrap();
    assert_eq!((input >> 11) as u8, 0xa7);
}

#[test]
fn inputs_are_steered_to_the_edges_of_a_conjunction() {
    let with = |condition: &str| {
        format!(
            "t4: i32 = xor t1, Constant:i32<305419896>
            t5: i32 = add t4, Constant:i32<-77777>
            t6: i1 = setcc t5, Constant:i32<1000000>, seteq:ch
            t7: i32 = sub t2, Constant:i32<123456>
            t8: i1 = setcc t7, Constant:i32<7654321>, {condition}:ch
            t9: i1 = and t6, t8
            t20: i32 = zero_extend t9"
        )
    };
    let report = check("X86ISD", [&with("setult"), &with("setule")]);
    assert!(report.contains("%1=0x12242469 %2=0x76adf1"), "{report}");
    assert!(report.contains("  node    t8: "), "{report}");
}

#[test]
fn a_lane_in_the_wrong_place_is_found_and_its_input_is_a_list() {
    let with = |lane: u8| {
        format!(
            "t6: v2i64,ch = CopyFromReg t0, Register:v2i64 %4
            t4: v4f32 = bitcast t6
            t5: f32 = extract_vector_elt t4, Constant:i32<{lane}>
            t20: i32 = bitcast t5"
        )
    };
    let report = check("X86ISD", [&with(2), &with(3)]);
    assert!(report.contains("%4=<0.0, 0.0, 0.0, 1.0>"), "{report}");
}

#[test]
fn a_hint_finds_a_fault_that_shows_on_one_rare_input() {
    let before = "t4: i32 = mul t1, t2\nt20: i32 = xor t4, t3";
    let after = "t4: i32 = mul t1, t2
        t5: i32 = xor t4, t3
        t6: i1 = setcc t5, Constant:i32<1234567>, seteq:ch
        t20: i32 = select t6, t1, t5";
    let log = dagdbg_llc::Log::read(log("X86ISD", [before, after]).as_bytes()).unwrap();
    let trace = log.trace(0, None).unwrap();
    assert_eq!(Checker::new(&trace).block(DagId(0)), Verdict::Checked);

    // The second argument is in two registers, and the first is not used.
    let wide = 1001 | ((1_234_567 ^ (1001 * 999)) << 32);
    let hints = [("%x", 32, 5), ("%a", 32, 999), ("%b", 64, wide)];
    let hint = |(name, width, bits): (&str, u32, u64)| {
        Input::new(name, Word::from_le_bytes(width, &bits.to_le_bytes()))
    };
    let checker = Checker::new(&trace).with_hints(hints.map(hint).into());
    assert!(matches!(checker.block(DagId(0)), Verdict::Failed(_)));
}

/// Each lowering selects `t3` if `t1 <= t2`, signed, with the first of its codes for `CC`.
#[test]
fn a_wrong_condition_on_a_machines_flags_is_found() {
    let before = "t4: i1 = setcc t1, t2, setle:ch\nt20: i32 = select t4, t3, t1";
    let x86 = "t5: i32,i32 = X86ISD::SUB t1, t2
        t20: i32 = X86ISD::CMOV t1, t3, TargetConstant:i8<CC>, t5:1";
    let aarch64 = "t5: i32,i32 = AArch64ISD::SUBS t1, t2
        t20: i32 = AArch64ISD::CSEL t3, t1, Constant:i32<CC>, t5:1";
    let arm_with_glue = "t5: glue = ARMISD::CMP t1, t2
        t20: i32 = ARMISD::CMOV t1, t3, Constant:i32<CC>, Register:i32 $cpsr, t5";
    let arm = "t5: i32 = ARMISD::CMP t1, t2
        t20: i32 = ARMISD::CMOV t1, t3, Constant:i32<CC>, t5";
    for (machine, after, [right, strict, unsigned]) in [
        ("X86ISD", x86, ["14", "12", "6"]),
        ("AArch64ISD", aarch64, ["13", "11", "9"]),
        ("ARMISD", arm_with_glue, ["13", "11", "9"]),
        ("ARMISD", arm, ["13", "11", "9"]),
    ] {
        let with = |code| check(machine, [before, &after.replace("CC", code)]);
        assert!(
            with(right).contains(" 1 checked"),
            "{after}\n{}",
            with(right)
        );
        for wrong in [strict, unsigned].map(with) {
            assert!(wrong.contains(" 1 failed"), "{after}\n{wrong}");
        }
    }
}

#[test]
fn a_root_that_is_printed_twice_is_still_the_root() {
    let root = "t4: i32,ch = load<(volatile load (s32))> t0, t1, undef:i32";
    let dump = |title: &str, nodes: &str| {
        let start = "t0: ch = EntryToken\n  t1: i32,ch = CopyFromReg t0, Register:i32 %1";
        format!(
            "{title} selection DAG: %bb.0 'f:'\nSelectionDAG has 6 nodes:\n  {start}\n  {nodes}\n\n"
        )
    };
    let before = dump(
        "Initial",
        &format!("  {root}\n  t5: i8 = truncate t4\n  {root}"),
    );
    let log = before + &dump("Optimized lowered", root);
    let log = dagdbg_llc::Log::read(log.as_bytes()).unwrap();
    let mut trace = log.trace(0, None).unwrap();
    trace.target.architecture = dagdbg_codegen::architecture_of_triple("i686").map(Into::into);
    assert_eq!(Checker::new(&trace).block(DagId(0)), Verdict::Checked);
}
