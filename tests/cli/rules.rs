//! Rules in descriptions: an edit changes the code, and a mistake is put on the rule's own line.

use crate::Workspace;
use crate::lines::assert_has_lines;

const SHIFT: &str = "define i16 @f(i16 %a, i16 %n) {\n  %r = shl i16 %a, %n\n  ret i16 %r\n}\n";
const MAGNITUDE: &str = "define i32 @f(i32 %x) {\n  %r = call i32 @llvm.abs.i32(i32 %x, i1 0)\n  \
                         ret i32 %r\n}\ndeclare i32 @llvm.abs.i32(i32, i1)\n";

/// Writes `mine.td`, a copy of a target with one edit. Returns the edit's line.
fn edit(here: &Workspace, target: &str, old: &str, new: &str) -> usize {
    here.output(&format!("target new mine --from {target}"));
    let copy = here.read("mine.td");
    here.write("mine.td", copy.replacen(old, new, 1));
    copy[..copy.find(old).unwrap()].split('\n').count()
}

/// What goes wrong in compiling `abs` with these additions to the teaching target. The rule is on line 3.
fn complaint(pseudo_flags: &str, rule: &str) -> String {
    let here = Workspace::new();
    here.output("target new base");
    let pseudo = "def ABS : Pseudo<(outs GPR:$d), (ins GPR:$x), [(set GPR:$d, (abs GPR:$x))]>;";
    let legal = "def : OperationAction<[abs], [i32], Legal>;";
    here.write(
        "mine.td",
        format!("include \"base.td\"\n{legal} {pseudo_flags} {pseudo}\n{rule}\n"),
    );
    here.write("f.ll", MAGNITUDE);
    let output = here.run("asm f.ll -t mine.td");
    assert!(matches!(output.status, Some(2 | 3)), "{output:?}");
    output.stderr
}

#[test]
fn a_wrong_shift_loop_is_blamed_on_its_inserter() {
    let here = Workspace::new();
    here.write("f.ll", SHIFT);
    let line = edit(
        &here,
        "msp430",
        "(Add $x, $x, $x),",
        "(Add $x, $x, $x), (Add $x, $x, $x),",
    );
    let output = here.run("check f.ll -t mine.td");
    assert_eq!(output.status, Some(1));
    // The loop's body is two lines below the start of its rule.
    let rule = format!("rule insert-shift-loop, at mine.td:{}", line - 2);
    assert_has_lines(&output.stdout, &["=== f: finalize-isel changes …", &rule]);
}

#[test]
fn a_wrong_return_is_blamed_on_its_expansion() {
    let here = Workspace::new();
    let old = "[(MYRISCVXRet)]>, PseudoInstExpansion<(JALR ZERO, RA, 0)>";
    let line = edit(&here, "myriscvx", old, &old.replace("RA, 0", "RA, 4"));
    let output = here.run("check add-one.ll -t mine.td");
    assert_eq!(output.status, Some(1));
    let rule = format!("rule expand-pseudo, at mine.td:{line}");
    assert_has_lines(
        &output.stdout,
        &["=== next: postrapseudos changes …", &rule],
    );
}

#[test]
fn a_rule_that_makes_an_impossible_instruction_is_named() {
    let wanted =
        "…the rule mine at mine.td:3 makes a wrong SUB: operand `$rs2` must be a register…";
    let expansion = r#"def : Expansion<"mine", (ABS $d, $x), [(SUB $d, $x, 5)]>;"#;
    assert_has_lines(&complaint("", expansion), &[wanted]);
    let inserter = r#"def : CustomInserter<"mine", (ABS $d, $x), [(block "a", (SUB $d, $x, 5))]>;"#;
    assert_has_lines(
        &complaint("let usesCustomInserter = 1 in", inserter),
        &[wanted],
    );
}

#[test]
fn rules_that_loop_are_stopped() {
    let expansion = r#"def : Expansion<"mine", (ABS $d, $x), [(ABS $d, $x)]>;"#;
    assert_has_lines(
        &complaint("", expansion),
        &["…looped in postrapseudos: …the rule mine at mine.td:3"],
    );
    let inserter = r#"def : CustomInserter<"mine", (ABS $d, $x), [(block "a", (ABS $d, $x))]>;"#;
    let refusal = complaint("let usesCustomInserter = 1 in", inserter);
    assert_has_lines(
        &refusal,
        &["…ABS needs an inserter itself…", "--> mine.td:3:…"],
    );
    let combines = r#"def : Combine<"there", (abs $x), (smax $x, (sub 0, $x))>;
                      def : Combine<"back", (smax $x, (sub 0, $x)), (abs $x)>;"#;
    let cycle = complaint("", combines);
    assert!(
        ["looped in combine1", "there", "back"]
            .iter()
            .all(|it| cycle.contains(it)),
        "{cycle}"
    );
}

#[test]
fn what_stays_out_is_refused_by_name() {
    let vectors = r#"def VR : RegisterClass<"My", [v4i32], 128, (add A0)>;"#;
    assert_has_lines(
        &complaint("", vectors),
        &["…vectors in registers are not supported"],
    );
    let pair = r#"def lo : SubRegIndex<32>; def hi : SubRegIndex<32, 32>;
                  def A01 : Register<"a01"> { let SubRegs = [A0, A1]; let SubRegIndices = [lo, hi]; }
                  def Pairs : RegisterClass<"My", [i64], 64, (add A01)>;"#;
    assert_has_lines(&complaint("", pair), &["…register pairs are not supported"]);
}

#[test]
fn a_description_that_borrows_rules_gets_frames_that_suit_its_own_instructions() {
    let here = Workspace::new();
    let all_right = [
        "Ran 8 of 8 functions …: 0 wrong, 8 right …",
        "10 blocks: 10 checked, …",
    ];
    assert_has_lines(&here.output("check kite.ll -t kite.td"), &all_right);

    let swapped = here.read("kite.td").replace(
        "def SW : I<(outs), (ins GPR:$a, GPR:$b,",
        "def SW : I<(outs), (ins GPR:$b, GPR:$a,",
    );
    let swapped = swapped.replace("(SW GPR:$a, GPR:$b,", "(SW GPR:$b, GPR:$a,");
    here.write("swapped.td", swapped);
    assert_eq!(
        here.output("asm kite.ll -t swapped.td"),
        here.output("asm kite.ll -t kite.td")
    );
}

#[test]
fn each_built_in_target_climbs_the_whole_ladder() {
    let here = Workspace::new();
    for target in ["riscv32", "riscv64", "myriscvx", "msp430", "mips32"] {
        here.output(&format!("target new my_{target} --from {target}"));
        let climb = here.output(&format!("target test my_{target}.td"));
        assert_has_lines(&climb, &["11 of 11 rungs pass"]);
    }
}

#[test]
fn files_that_were_written_for_llvm_load_and_their_cpp_is_named() {
    let here = Workspace::new();
    std::fs::create_dir(here.path("parts")).unwrap();
    here.write("parts/Book.td", include_str!("book.td"));
    here.write(
        "top.td",
        "include \"llvm/Target/Target.td\"\ninclude \"Book.td\"\n",
    );
    here.refuses("target check top.td", &["top.td:2:", "Book.td"]);
    let report = here.output("target check top.td -I parts");
    let wanted = [
        "…Book.td:…: warning: `SelectAddr` is C++, …write `def : AddressMode<…",
        "…Book.td:…: warning: `CC_Book_Split` is C++, …",
        "…Book.td:…: warning: the description lacks what LLVM has in C++…",
    ];
    assert_has_lines(&report, &wanted);
    assert_eq!(report.matches("warning").count(), wanted.len(), "{report}");
}
