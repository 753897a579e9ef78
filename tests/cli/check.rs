//! `dagdbg check`.

use std::fs;
use std::path::Path;

use crate::Workspace;

const DIFFERENCE: &str = "define i32 @difference(i32 %a, i32 %b) {
entry:
  %r = sub i32 %a, %b
  ret i32 %r
}
";

/// Has `mine.td`, whose pattern for `sub` is the wrong way round.
fn with_wrong_pattern() -> Workspace {
    let workspace = Workspace::new();
    let wrong =
        "def : Pat<(sub GPR:$a, GPR:$b), (SUB GPR:$b, GPR:$a)> { let AddedComplexity = 9; }";
    workspace.write("mine.td", format!("include \"riscv32.td\"\n{wrong}\n"));
    workspace.write("difference.ll", DIFFERENCE);
    workspace
}

#[test]
fn a_wrong_step_is_reported_with_its_rule_a_small_input_and_both_results() {
    let output = with_wrong_pattern().run("check difference.ll -t mine.td");
    assert_eq!((output.status, &*output.stderr), (Some(1), ""));
    let lines = output
        .stdout
        .lines()
        .filter(|it| !it.starts_with("  reason"));
    let expected = [
        "=== difference, bb.0 entry: isel changes what the block does",
        "  rule    SUB, at mine.td:2",
        "  node    t5: i32 = sub t2, t4",
        "  became  t5: i32 = SUB t4, t2",
        "  from    line 3: %r = sub i32 %a, %b",
        "  input   %0=0 %1=1",
        "  before  $x10 at the return: 0xffffffff (-1)",
        "  after   $x10 at the return: 0x00000001 (1)",
        "  run     %a=0 %b=1, on the simulator",
        "  IR      the result: 0xffffffff (-1)",
        "  code    the result: 0x00000001 (1)",
        "",
        "Ran 1 of 1 functions to their final code, on the simulator: 1 wrong",
        "1 block: 0 checked, 0 not checked, 1 failed",
        "Covered: each step from build to isel. Later stages are covered in the functions that ran.",
        "Each block ran on at least 64 inputs. This is testing, not proof.",
    ];
    assert_eq!(Vec::from_iter(lines), expected);
}

#[test]
fn a_saved_run_has_all_that_the_check_of_its_blocks_needs() {
    let workspace = with_wrong_pattern();
    workspace.output("record difference.ll -t mine.td -o saved.run");
    let [live, saved] = ["difference.ll -t mine.td", "saved.run"]
        .map(|input| workspace.run(&format!("check {input}")));
    let (report, _) = saved.stdout.split_once("\n\nRan 0 of 1").unwrap();
    assert!(live.stdout.starts_with(report), "{saved:?}");
    assert_eq!(saved.status, Some(1));
}

#[test]
fn a_run_without_meanings_is_checked_up_to_selection() {
    let output = Workspace::new().run("check version-1.run");
    assert_eq!(
        output.status,
        Some(3),
        "one of its functions cannot be selected"
    );
    assert!(
        output.stdout.contains(" 0 not checked, 0 failed"),
        "{output:?}"
    );
    assert!(
        output
            .stdout
            .contains("does not say what its instructions do")
    );
}

#[test]
fn a_wrong_step_is_found_among_thousands() {
    let workspace = with_wrong_pattern();
    let mut body = String::new();
    for index in 0..600 {
        let (opcode, next) = (if index == 437 { "sub" } else { "add" }, index + 1);
        body += &format!("  %m{index} = mul i32 %v{index}, %odd\n");
        body += &format!("  %v{next} = {opcode} i32 %m{index}, %b\n");
    }
    let head = "define i32 @long(i32 %v0, i32 %b) {\n  %odd = or i32 %b, 1\n";
    workspace.write("long.ll", format!("{head}{body}  ret i32 %v600\n}}\n"));
    let output = workspace.run("check long.ll -t mine.td").stdout;
    assert!(output.contains("%v438 = sub i32 %m437, %b"), "{output}");
}

#[test]
fn an_instruction_without_a_meaning_is_named_and_then_nothing_is_compared() {
    let workspace = with_wrong_pattern();
    let own = "def OWN : Instruction {
      let OutOperandList = (outs GPR:$rd);
      let InOperandList = (ins GPR:$a, GPR:$b);
      let AsmString = \"own $rd, $a, $b\";
      let Pattern = [(set GPR:$rd, (sub GPR:$a, GPR:$b))];
      let AddedComplexity = 9;
    }";
    workspace.write("mine.td", format!("include \"riscv32.td\"\n{own}\n"));
    let output = workspace.run("check difference.ll -t mine.td");
    let start = "\
Ran 0 of 1 functions to their final code
  1 not run: its code has OWN, whose meaning is not known
1 block: 0 checked, 1 not checked, 0 failed
  1 not checked: OWN
";
    assert!(output.stdout.starts_with(start), "{output:?}");
    assert_eq!(output.status, Some(4));
}

#[test]
fn a_function_and_a_block_can_be_picked() {
    let workspace = Workspace::new();
    let output = workspace.output("check several.ll -f sum -b bb.0");
    assert!(output.contains("\n1 block: 1 checked"), "{output}");
    workspace.refuses("check several.ll -b nowhere", &["no block `nowhere`"]);
}

#[test]
fn the_built_in_backend_raises_no_alarm() {
    let (workspace, home) = (Workspace::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let examples = fs::read_dir(home.join("examples")).unwrap();
    let files = examples.map(|entry| entry.unwrap().path());
    for file in files.chain([home.join("backend/codegen/tests/data/rules.ll")]) {
        workspace.write("input.ll", fs::read(&file).unwrap());
        for options in ["-t riscv32", "-t myriscvx -mattr=-m -O0", "-t msp430"] {
            let output = workspace.run(&format!("check input.ll {options}")).stdout;
            assert!(
                output.contains(", 0 failed") && !output.contains("==="),
                "{file:?} {options}:\n{output}"
            );
        }
    }
}

const GLOBAL: &str = "@count = global i32 0
define i32 @read() {
  %value = load i32, ptr @count
  ret i32 %value
}
";

#[test]
fn a_node_means_the_same_under_any_opcode_unless_its_description_says_otherwise() {
    let workspace = Workspace::new();
    workspace.write("global.ll", GLOBAL);
    workspace.output("target new mine --from riscv32");
    let copy = workspace.read("mine.td");
    let definition = r#""HI", SDTIntUnaryOp>;"#;
    assert!(copy.contains(definition));
    let check = |replacement: &str| {
        workspace.write("mine.td", copy.replace(definition, replacement));
        workspace.run("check global.ll -t mine.td")
    };
    let renamed = check(r#""RLA", SDTIntUnaryOp>;"#).stdout;
    assert!(renamed.contains("\n1 block: 1 checked"), "{renamed}");
    let wrong = check(r#""HI", SDTIntUnaryOp> { let Meaning = (shl $a, 11); }"#).stdout;
    assert!(wrong.contains("legalize changes what"), "{wrong}");
    let endless = check(r#""HI", SDTIntUnaryOp> { let Meaning = (riscv_call $a); }"#).stderr;
    assert!(
        endless.contains("must be made of generic nodes"),
        "{endless}"
    );
}

#[test]
fn a_store_of_an_undefined_bit_may_be_dropped() {
    let workspace = Workspace::new();
    let ir = "define void @f(ptr %p) {\n  store i1 undef, ptr %p\n  ret void\n}\n";
    workspace.write("undef.ll", ir);
    let report = workspace.output("check undef.ll");
    assert!(report.contains("\n1 block: 1 checked"), "{report}");
}

#[test]
fn an_address_is_split_where_the_descriptions_immediate_ends() {
    let workspace = Workspace::new();
    workspace.write("global.ll", GLOBAL);
    workspace.output("target new mine --from riscv32");
    let wider = workspace
        .read("mine.td")
        .replace("Width = 12", "Width = 16");
    let check = |description: &str| {
        workspace.write("mine.td", description);
        workspace.run("check global.ll -t mine.td").stdout
    };
    let report = check(&wider);
    assert!(report.contains("rule    LUI"), "{report}");
    let report = check(&wider.replace("(shl $imm, 12)", "(shl $imm, 16)"));
    assert!(report.contains("\n1 block: 1 checked"), "{report}");
}
