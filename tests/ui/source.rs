//! The source pane, and finding and opening a line of source.

use std::fs;
use std::path::Path;

use super::driver::Driver;
use crate::producer::{Input, Source};
use crate::tui::panes::Pane;

fn spill() -> Driver {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/spill.ll");
    Driver::open_with("", |it| it.request.input = Input::File(path))
}

#[test]
fn a_line_of_source_leads_to_its_assembly_and_back() {
    let mut ui = spill();
    ui.resize(80, 24).shows("p source").press("p j j");
    assert_eq!(ui.lit_row(Pane::Source), "6 g();");
    ui.is_on("call void @g()").shows("Enter assembly");
    ui.press("Enter").is_on("call #g");
    assert_eq!(ui.stage(), "asm");
    assert_eq!(ui.lit_row(Pane::Source), "6 g();");
    ui.press("Backspace").is_on("call void @g()").lacks("!dbg");
    ui.go_to_stage("isel").press("p j j").shows("XOR16");
    assert_eq!(ui.lit_row(Pane::Source), "8 b ^= d + e;");
}

#[test]
fn a_line_is_found_in_every_stage_and_opened() {
    let mut ui = spill();
    for stage in ["ir", "build", "isel", "emit", "regalloc", "asm"] {
        ui.go_to_stage(stage)
            .pick("/", "spill.c:8")
            .says("`spill.c:8`: match");
        assert_eq!(ui.lit_row(Pane::Source), "8 b ^= d + e;", "in {stage}");
    }
    let edited = ui.press("e").edited.take().unwrap();
    assert!(matches!(&edited.source, Source::File(path) if path.ends_with("spill.c")));
    assert_eq!(edited.line, 8);
    ui.pick("/", "ill.c:8").says("is not in this stage");
}

const INLINED: &str = r#"
define i32 @outer(i32 %x) !dbg !1 {
  %twice = shl i32 %x, 1, !dbg !3
  ret i32 %twice, !dbg !5
}
!0 = !DIFile(filename: "a.c", directory: "FOLDER", checksumkind: CSK_MD5, checksum: "SUM")
!1 = distinct !DISubprogram(name: "outer", scope: !0, file: !0, line: 2)
!2 = distinct !DISubprogram(name: "inner", scope: !0, file: !0, line: 1)
!3 = !DILocation(line: 1, column: 29, scope: !2, inlinedAt: !4)
!4 = distinct !DILocation(line: 3, column: 10, scope: !1)
!5 = !DILocation(line: 3, column: 3, scope: !1)
"#;
const TEXT: &str =
    "int inner(int x) { return x * 2; }\nint outer(int x) {\n  return inner(x);\n}\n";

/// The file holds `saved`, and was compiled when it held `compiled`.
fn inlined(ir: &str, compiled: &[u8], saved: &[u8]) -> Driver {
    let folder = tempfile::TempDir::new().unwrap();
    fs::write(folder.path().join("a.c"), saved).unwrap();
    let ir = ir.replace("FOLDER", folder.path().to_str().unwrap());
    Driver::open(&ir.replace("SUM", &format!("{:x}", md5::compute(compiled))))
}

#[test]
fn the_pane_goes_through_inlining() {
    let mut ui = inlined(INLINED, TEXT.as_bytes(), TEXT.as_bytes());
    ui.go_to_stage("asm").is_on("slli").lacks("changed since");
    assert!(ui.lit_row(Pane::Source).starts_with("1 int inner"));
    assert!(
        ui.pane(Pane::Source)
            .contains("inlined at a.c:3:10 in outer")
    );
    ui.press("p ]").is_on("slli");
    assert_eq!(ui.lit_row(Pane::Source), "3 return inner(x);");
    ui.press("Esc")
        .pick("/", "a.c:3")
        .says("of 2 in this stage");
}

#[test]
fn a_file_reads_as_it_was_saved_and_a_later_edit_is_told() {
    let windows = TEXT.replace('\n', "\r\n");
    let wide = Vec::from_iter(
        format!("\u{feff}{windows}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let ui = inlined(INLINED, &wide, &wide);
    assert!(ui.lit_row(Pane::Source).starts_with("1 int inner(int x)"));
    inlined(INLINED, TEXT.as_bytes(), b"// One line.").shows("a.c (changed since)");
}

#[test]
fn damaged_locations_and_missing_files_only_lose_the_pane() {
    let circle = INLINED.replace(
        "column: 10, scope: !1",
        "column: 10, scope: !4, inlinedAt: !3",
    );
    inlined(&circle, TEXT.as_bytes(), TEXT.as_bytes())
        .go_to_stage("asm")
        .shows("a.c:1:29");
    let mut ui = inlined(&INLINED.replace("\"a.c\"", "\"/dev/zero\""), b"", b"");
    ui.shows("zero:1:29 in inner")
        .press("p")
        .says("there is no source to show");
}
