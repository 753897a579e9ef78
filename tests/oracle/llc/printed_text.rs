//! A description that prints the wrong text for the right instruction, which only a real assembler
//! can tell.

use std::fs;
use std::path::Path;
use std::process::Command;

const IR: &str = "
define i32 @difference(i32 %a, i32 %b) {
  %less = sub i32 %a, %b
  ret i32 %less
}

define i32 @second(i32 %a, i32 %b) {
  ret i32 %b
}";

fn dagdbg(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dagdbg"));
    let output = command
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

#[test]
fn swapped_operands_are_blamed_on_their_line_of_assembly() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("two.ll"), IR).unwrap();
    dagdbg(folder, "target new mine --from riscv32");
    let description = fs::read_to_string(folder.join("mine.td")).unwrap();
    let (status, report) = dagdbg(folder, "check two.ll -t mine.td");
    assert!(
        status == Some(0) && report.contains("on qemu-riscv32"),
        "{report}"
    );

    let mistakes = [
        (
            r#""\t$rd, $rs1, $rs2""#,
            r#""\t$rd, $rs2, $rs1""#,
            "sub a0, a1, a0",
        ),
        (r#""mv\t$rd, $rs""#, r#""mv\t$rs, $rd""#, "mv a1, a0"),
    ];
    for (right, wrong, line) in mistakes {
        fs::write(folder.join("wrong.td"), description.replace(right, wrong)).unwrap();
        let (status, report) = dagdbg(folder, "check two.ll -t wrong.td");
        assert_eq!(status, Some(1), "{report}");
        assert!(
            report.contains("asm changes") && report.contains(line),
            "{report}"
        );
    }
}
