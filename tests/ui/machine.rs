//! Machine code: following physical registers, moves, and rows that can be read.

use super::driver::Driver;
use crate::tui::panes::Pane;

/// A log with a dump after each of some passes, for the machine that has this namespace.
fn log(namespace: &str, passes: &[(&str, &str)]) -> String {
    let mut text = format!(
        "Initial selection DAG: %bb.0 'f:'\nSelectionDAG has 2 nodes:\n  t0: ch = EntryToken\n  \
         t1: ch = {namespace}::RET t0\n\n"
    );
    for (pass, code) in passes {
        let (remarks, code) = code.split_once("---\n").unwrap_or(("", code));
        text += &format!(
            "{remarks}# *** IR Dump After A Pass ({pass}) ***:\n\
             # Machine code for function f: NoPHIs\n{code}\n# End machine code for function f.\n"
        );
    }
    text
}

fn open(namespace: &str, code: &str) -> Driver {
    let mut ui = Driver::open(&log(namespace, &[("only", code)]));
    ui.go_to_stage("only");
    ui
}

/// The lines of the inspector that stand under a heading.
fn section(ui: &Driver, title: &str) -> Vec<String> {
    let text = ui.pane(Pane::Inspector);
    let lines = text
        .lines()
        .map(|it| it.trim_matches(['│', '┃', ' ']).to_owned());
    let lines = lines.skip_while(|it| it != title).skip(1);
    lines.take_while(|it| !it.is_empty()).collect()
}

const X86: &str = "
bb.0:
  successors: %bb.1, %bb.2
  liveins: $edi, $esi
  renamable $eax = MOV32ri 256
  renamable $ebx = MOV32rr $edi
  TEST32rr $esi, $esi, implicit-def $eflags
  $al = MOV8ri 1
  JCC_1 %bb.2, 4, implicit $eflags
bb.1:
  successors: %bb.2
  $ecx = MOVZX32rr8 $ah
  CALL64pcrel32 @g, <regmask $bh $bl $bx $ebx $rbx>, implicit $rsp, implicit-def $rsp
  CMP64ri $rbx, 3, implicit-def $eflags
bb.2:
  $edx = CMOV32rr killed renamable $edx(tied-def 0), $eax, 4, implicit $eflags
  RET 0";

#[test]
fn a_branch_leads_to_what_last_set_its_flags() {
    let mut ui = open("X86ISD", X86);
    ui.go_to_row("JCC_1")
        .is_on("reads $eflags")
        .shows("0-9 operand");
    ui.press("2").is_on("TEST32rr");
    assert_eq!(
        section(&ui, "Uses").len(),
        2,
        "the branch, and the move after it"
    );
}

#[test]
fn the_parts_of_a_virtual_register_are_told_apart_unless_they_may_overlap() {
    let code = "
bb.0:
  undef %1.sub1:vreg_128 = V_MOV_B32_e32 1
  %1.sub0:vreg_128 = V_NOT_B32_e32 2
  %1.sub2_sub3:vreg_128 = V_MOV_B64_PSEUDO 3
  %2:vgpr_32 = V_FFBH_U32_e32 %1.sub1:vreg_128
  %3:vgpr_32 = V_BFREV_B32_e32 %1.sub3:vreg_128
  S_ENDPGM 0, implicit %1:vreg_128";
    let mut ui = open("AMDGPUISD", code);
    ui.go_to_row("V_FFBH")
        .shows("from V_MOV_B32")
        .lacks("or from");
    ui.go_to_row("V_BFREV")
        .shows("from V_MOV_B64")
        .lacks("or from");
    ui.go_to_row("V_NOT");
    assert_eq!(section(&ui, "Uses").len(), 1, "only the read of the whole");

    let mut ui = open("AMDGPUISD", &code.replace("%1.sub0", "%1.sub1_lo16"));
    ui.go_to_row("V_FFBH").shows("or from V_NOT");
}

#[test]
fn fast_math_and_numbers_for_debuggers_leave_room_for_the_operands() {
    let row =
        "%1:fr32 = nnan ninf nsz arcp contract afn reassoc ADDSSrr %0, %0, debug-instr-number 7";
    let mut ui = open("X86ISD", &format!("bb.0:\n  {row}"));
    ui.go_to_row("ADDSSrr").is_on("fast ADDSSrr %0, %0");
    assert!(!ui.pane(Pane::Code).contains("debug"));
    ui.resize(240, 40).press("T").is_on(row);
}

#[test]
fn a_register_is_followed_through_its_parts_and_across_blocks_and_calls() {
    let mut ui = open("X86ISD", X86);
    ui.go_to_row("MOVZX32rr8")
        .shows("1 $ah from MOV32ri in bb.0")
        .lacks("or from");
    ui.go_to_row("CMP64ri").shows("0 $rbx from MOV32rr in bb.0");
    ui.go_to_row("CMOV32rr");
    let operands = section(&ui, "Operands").join("\n");
    let expected = "or from MOV8ri in bb.0\nor from MOV32ri in bb.0";
    assert!(
        operands.contains("2 $eax clobbered by CALL64pcrel32"),
        "{operands}"
    );
    assert!(operands.contains(expected), "{operands}");
    assert!(
        operands.ends_with("4 $eflags from CMP64ri in bb.1\nor from TEST32rr in bb.0"),
        "{operands}"
    );
    ui.press("4").is_on("CMP64ri");
}

#[test]
fn a_mask_that_is_cut_short_clobbers_nothing() {
    let mut ui = open("X86ISD", &X86.replace("$rbx>", "$rbx and 9 more...>"));
    ui.go_to_row("CMOV32rr").lacks("clobbered");
}

#[test]
fn tuples_and_groups_overlap_their_members() {
    let cases = [
        ("AMDGPUISD", "$sgpr4_sgpr5", "$sgpr5", "$sgpr6"),
        ("AMDGPUISD", "$vcc", "$vcc_lo", "$exec_lo"),
        ("RISCVISD", "$v8m4", "$v10m2", "$v12"),
        ("RISCVISD", "$f10_d", "$f10_f", "$f11_f"),
        ("AArch64ISD", "$q0_q1", "$d1", "$x1"),
        ("AArch64ISD", "$fp", "$w29", "$w30"),
        ("ARMISD", "$q1", "$s5", "$s3"),
    ];
    for (namespace, written, inside, outside) in cases {
        let mut ui = open(
            namespace,
            &format!("bb.0:\n  {written} = MAKE\n  TAKE {inside}, {outside}"),
        );
        ui.go_to_row("TAKE");
        let expected = [
            format!("0 {inside} from MAKE"),
            format!("1 {outside} from the entry"),
        ];
        assert_eq!(section(&ui, "Operands"), expected);
    }
}

#[test]
fn a_delay_slot_runs_before_its_call() {
    let code = "bb.0:\n  $a0 = EARLY\n  JAL @g, implicit $a0 {\n    $a0 = LATE\n  }";
    open("MipsISD", code)
        .go_to_row("JAL")
        .shows("$a0 from LATE");
}

#[test]
fn only_the_bytes_that_a_store_covers_are_overwritten() {
    let code = "Frame Objects:\n  fi#0: size=8, align=8, at location [SP]\nbb.0:
  WHOLE :: (store (s64) into %stack.0)
  UPPER :: (store (s32) into %stack.0 + 4)
  LOW :: (load (s32) from %stack.0, align 8)
  BOTH :: (load (s64) from %stack.0)";
    let mut ui = open("X86ISD", code);
    assert_eq!(
        section(ui.go_to_row("LOW"), "Operands"),
        ["0 %stack.0 from WHOLE"]
    );
    assert_eq!(
        section(ui.go_to_row("BOTH"), "Operands"),
        ["0 %stack.0 from UPPER", "or from WHOLE"]
    );
}

#[test]
fn rows_are_brief_until_the_full_text_is_asked_for() {
    let code = X86.replace("  RET 0", "  DBG_VALUE $edx, $noreg\n  RET 0");
    let mut ui = open(
        "X86ISD",
        &format!("save/restore points:\nsave points are empty{code}"),
    );
    ui.go_to_row("CMOV32rr")
        .shows("1 folded")
        .lacks("DBG_VALUE")
        .lacks("are empty");
    assert_eq!(
        ui.cursor_row(),
        "$edx = CMOV32rr $edx, $eax, 4 reads $eflags"
    );
    ui.press("z T")
        .is_on("killed renamable $edx(tied-def 0)")
        .shows("DBG_VALUE")
        .shows("are empty");
    ui.press("T")
        .lacks("DBG_VALUE")
        .pick("/", "DBG_VALUE")
        .is_on("DBG_VALUE");
}

const BEFORE: &str = "bb.0:\n  successors: %bb.1\n  %0:gr32 = FIRST\n  %1:gr32 = SECOND\n  \
    %2:gr32 = THIRD\n  JMP %bb.1\nbb.1:\n  RET";

#[test]
fn a_sunk_instruction_is_marked_and_its_history_says_so() {
    let sunk = BEFORE
        .replace("  %1:gr32 = SECOND\n", "")
        .replace("  RET", "  %1:gr32 = SECOND\n  RET");
    let renumbered = sunk.replace("bb.1", "bb.7");
    let passes = [
        ("start", BEFORE),
        ("machine-sink", &sunk),
        ("block-placement", &renumbered),
    ];
    let mut ui = Driver::open(&log("X86ISD", &passes));
    ui.go_to_stage("machine-sink")
        .shows("↕1")
        .go_to_row("SECOND")
        .is_on("↕")
        .is_on("from bb.0");
    ui.go_to_stage("block-placement").lacks("↕");
    assert!(
        section(&ui, "History")
            .join(" ")
            .contains("machine-sink SECOND moved from bb.0")
    );
}

#[test]
fn the_scheduler_gives_its_reason_and_the_latency() {
    let remarks = "********** MI Scheduling **********\nf:%bb.0 \n\
        SU(2):   %2:gr32 = THIRD\n  Latency            : 5\n  Depth              : 0\n  \
        Height             : 7\nPick Top TOP-PATH   [pre-RA]\nScheduling SU(2) %2:gr32 = THIRD\n---\n";
    let third = "  %2:gr32 = THIRD\n";
    let after = BEFORE
        .replace(third, "")
        .replace("  %0:", &format!("{third}  %0:"));
    let passes = [
        ("start", BEFORE),
        ("machine-scheduler", &format!("{remarks}{after}")),
    ];
    let mut ui = Driver::open(&log("X86ISD", &passes));
    ui.go_to_stage("machine-scheduler").go_to_row("THIRD").is_on("up by 2").says(
        "THIRD moved up by 2: placed next from the top, as the longest path follows it (TOP-PATH); \
         latency 5, depth 0, height 7",
    );
}

#[test]
fn a_branch_target_is_a_block_and_never_an_address() {
    let text = "Selected selection DAG: %bb.0 'f:'\nSelectionDAG has 3 nodes:\n    t0: ch = EntryToken\n  \
        t2: ch = JMP BasicBlock:ch< 0x55d0c1a2b3c0>, t0\n\n";
    let mut ui = Driver::open(text);
    ui.go_to_row("JMP").is_on("JMP %bb.?");
    let emitted = "# *** IR Dump After X86 DAG->DAG Instruction Selection (x86-isel) ***:\n\
        # Machine code for function f: IsSSA\nbb.0:\n  JMP %bb.3\n# End machine code for function f.\n";
    let mut ui = Driver::open(&format!("{text}{emitted}"));
    ui.go_to_stage("isel").go_to_row("JMP").is_on("JMP %bb.3");
}

#[test]
fn a_shared_constant_counts_to_the_line_that_needs_it_in_a_register() {
    let ir = "define i16 @f(ptr %p, ptr %q) {
      %first = load i16, ptr %p
      %low = icmp eq i16 %first, 0
      br i1 %low, label %done, label %more
    more:
      store volatile i16 5, ptr %p
      %result = call i16 @f(ptr %q, ptr inttoptr (i16 5 to ptr))
      ret i16 %result
    done:
      ret i16 %first
    }";
    let target = Some(crate::producer::TargetChoice::Builtin("msp430"));
    let mut ui = Driver::open_with(ir, |it| it.request.target = target);
    ui.press("R").says("nothing is spilled");
    ui.go_to_stage("asm").go_to_row("#5, r13");
    ui.go_to_stage("ir").is_on("%result = call");
}
