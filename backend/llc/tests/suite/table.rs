use dagdbg_llc::{Cancel, Error, IselTable, Llc, Log};
use dagdbg_trace::FunctionTrace;

use crate::{path, stage};

fn explained(table: &str) -> FunctionTrace {
    let table = IselTable::open(&path("logs").join(table)).unwrap();
    Log::open(&path("logs/toy.log"))
        .unwrap()
        .trace(0, Some(&table))
        .unwrap()
}

#[test]
fn an_index_becomes_its_check_and_the_patterns_under_it() {
    let trace = explained("ToyGenDAGISel.inc");
    let notes = stage(&trace, "isel")
        .steps
        .iter()
        .flat_map(|step| &step.notes);
    let expected = [
        "At index 7, operand 1 is not the constant that the pattern asks for. That rules out:",
        "  (add:i32 GPR:$a, 1) → (INC:i32 GPR:$a)",
        "At index 23, operand 1 fails the predicate simm8. That rules out:",
        "  (add:i32 GPR:$a, (imm)<<simm8>>:$b) → (ADDI:i32 GPR:$a, (imm):$b)",
        "At index 48, the subtarget does not meet (Subtarget->hasMul()). That rules out:",
        "  (mul:i32 GPR:$a, GPR:$b) → (MUL:i32 GPR:$a, GPR:$b)",
    ];
    assert_eq!(Vec::from_iter(notes), expected);
    assert!(trace.notes.is_empty());
}

#[test]
fn the_table_of_another_build_is_refused() {
    let trace = explained("Toy14GenDAGISel.inc");
    assert!(trace.notes[0].starts_with("Toy14GenDAGISel.inc does not fit this log at index 23"));
    assert_eq!(
        stage(&trace, "isel").steps[0].notes[0],
        "Match failed at index 7"
    );
}

#[test]
fn a_table_without_offsets_says_how_to_get_them() {
    let error = IselTable::open(&path("logs/toy.td")).unwrap_err();
    assert!(matches!(error, Error::NoOffsets(_)));
    assert!(error.to_string().contains("LLVM_OMIT_DAGISEL_COMMENTS=OFF"));
}

#[test]
fn the_table_is_found_in_the_build_of_llc() {
    let build = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for target in ["ARM", "RISCV", "X86"] {
        let folder = build.path().join("lib/Target").join(target);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("{target}GenDAGISel.inc")), "").unwrap();
    }
    let program = build.path().join("bin/llc");
    std::fs::create_dir(build.path().join("bin")).unwrap();
    // A copy made in this process could be open for writing in a child that another test forks.
    let copy = std::process::Command::new("cp")
        .arg(path("mock/llc"))
        .arg(&program)
        .status();
    assert!(copy.unwrap().success());

    let llc = Llc::probe(&program, &Cancel::default()).unwrap();
    let found = |triple| Some(llc.isel_table(triple)?.file_name()?.to_str()?.to_owned());
    assert_eq!(found("riscv32-unknown-elf").unwrap(), "RISCVGenDAGISel.inc");
    assert_eq!(found("thumbv7m").unwrap(), "ARMGenDAGISel.inc");
    assert_eq!(found("msp430"), None);
}
