//! Files as people really save them, and names that mean something to a terminal or a format.

use crate::{Output, Workspace, llc};

/// The same text, saved in each way that should make no difference.
fn variants(text: &str, comment: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        let marked = format!("\u{feff}{windows}");
        marked.encode_utf16().flat_map(bytes).collect()
    };
    let each_line = |change: fn(&str) -> String| -> Vec<u8> {
        let lines = text.lines().map(|line| change(line) + "\n");
        lines.collect::<String>().into()
    };
    vec![
        ("CRLF", windows.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("tabs", text.replace("\n  ", "\n\t").into()),
        (
            "no-break spaces",
            text.replace(" = ", "\u{a0}=\u{2009}").into(),
        ),
        ("fence", format!("\n```llvm\n{text}```\n").into()),
        ("no final newline", text.trim_end().into()),
        (
            "colours",
            each_line(|line| format!("\x1b[1;32m{line}\x1b[m\x1b[K")),
        ),
        (
            "UTF-8 comment",
            format!("{comment} größer 大\n{text}").into(),
        ),
        (
            "Latin-1 comment",
            [comment.as_bytes(), b" \"gr\xf6\xdfer\"\n", text.as_bytes()].concat(),
        ),
        (
            "RUN line",
            format!("{comment} RUN: llc < %s | FileCheck %s\n{text}").into(),
        ),
    ]
}

#[test]
fn the_way_ir_was_saved_makes_no_difference() {
    let here = Workspace::new();
    let expected = here.output("asm several.ll");
    for (way, bytes) in variants(&here.read("several.ll"), ";") {
        here.write("my größe.ll", &bytes);
        let output = Output::of(here.command("asm").arg("my größe.ll"));
        assert_eq!(output.stdout, expected, "{way}: {}", output.stderr);
        here.write("piped", bytes);
        assert_eq!(here.output("asm - < piped"), expected, "{way}");
    }
}

#[test]
fn the_way_a_description_was_saved_makes_no_difference() {
    let here = Workspace::new();
    here.output("target new mine");
    let expected = here.output("asm several.ll -t mine.td");
    for (way, bytes) in variants(&here.read("mine.td"), "//") {
        here.write("odd.td", bytes);
        assert_eq!(here.output("asm several.ll -t odd.td"), expected, "{way}");
    }
}

#[test]
fn the_way_a_log_was_saved_makes_no_difference() {
    let here = llc::workspace();
    let expected = here.output("dump logs/scale.log -s isel");
    for (way, bytes) in variants(&here.read("logs/scale.log"), ";") {
        here.write("odd", bytes);
        assert_eq!(here.output("dump odd -s isel"), expected, "{way}");
        assert_eq!(here.output("dump - -s isel < odd"), expected, "{way}");
    }
}

#[test]
fn llc_gets_the_plain_text() {
    let here = llc::workspace();
    let text = here.read("logs/scale.ll");
    here.write(
        "web.ll",
        format!("```\n{}```", text.replace("  ", "\u{a0} ")),
    );
    here.output("asm web.ll --llc mock/llc -- --keep=given.ll");
    assert_eq!(here.read("given.ll").trim(), text.trim());
}

#[test]
fn what_is_in_quotes_is_kept_as_it_is() {
    let here = Workspace::new();
    here.write("raw.ll", "@text\u{a0}= global [5 x i8] c\"\u{a0}\x1b[m\"");
    here.write("spelled.ll", r#"@text = global [5 x i8] c"\C2\A0\1B[m""#);
    assert_eq!(here.output("asm raw.ll"), here.output("asm spelled.ll"));
}

#[test]
fn a_line_keeps_its_number_inside_a_fence() {
    let here = Workspace::new();
    here.write("web.ll", "```llvm\r\n\r\noops\r\n```");
    here.refuses("dump web.ll", &["web.ll:3:1"]);
}

const NAMES: &str = r#"
@"g\1B[2J\22\0A" = external global i32
define i32 @"f\1B]0;x\07\22\5C"(i32 %"a\C2\9B2J") { ; ESCAPE[2J
"b\1B[2J\22|{<\5C":
  store i32 %"a\C2\9B2J", ptr @"g\1B[2J\22\0A"
  ret i32 0
}"#;

#[test]
fn no_name_can_steer_the_terminal() {
    let here = Workspace::new();
    here.write("names.ll", NAMES.replace("ESCAPE", "\x1b"));
    for line in [
        "dump names.ll",
        "dump names.ll --format json",
        "dump names.ll --format dot",
        "dump names.ll -f nope",
        "dump names.ll -b nope",
        "explain names.ll t2",
        "diff names.ll add-one.ll",
    ] {
        let output = here.run(line);
        let text = output.stdout + &output.stderr;
        assert!(
            text.contains("[2J") || text.contains("]0;x"),
            "{line}: {text}"
        );
        let is_obeyed = |it: char| it.is_control() && !matches!(it, '\n' | '\t');
        assert!(!text.contains(is_obeyed), "{line}: {text:?}");
    }
}

#[test]
fn json_gives_a_name_back_as_it_was() {
    let here = Workspace::new();
    here.write("names.ll", NAMES);
    let json = here.output("dump names.ll -s build --format json");
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["functions"][0]["name"], "f\x1b]0;x\x07\"\\");
}
