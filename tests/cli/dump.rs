//! `dagdbg dump`, and the ways to name its input.

use std::process::Stdio;

use dagdbg_trace::StageName;
use serde_json::{Value, json};

use crate::Workspace;

#[test]
fn the_first_dag_is_llvms() {
    let here = Workspace::new();
    for case in ["add-one", "tail-call"] {
        let expected = here.read(&format!("{case}.build.txt"));
        assert_eq!(
            here.output(&format!("dump {case}.ll --stage build")),
            expected
        );
    }
}

#[test]
fn without_a_stage_each_is_printed_under_a_heading() {
    let text = Workspace::new().output("dump add-one.ll");
    let headings: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix("=== next: "))
        .collect();
    assert_eq!(headings, StageName::STANDARD.map(|stage| stage.to_string()));
}

#[test]
fn there_are_many_ways_to_ask_for_one_thing() {
    let here = Workspace::new();
    let expected = here.read("add-one.build.txt");
    for line in [
        "add-one.ll -s build",
        "dump -s bu - < add-one.ll",
        "dump -s build /dev/stdin < add-one.ll",
        "dump add-one.ll -view-dag-combine1-dags -filter-view-dags=entry \
         -mtriple=riscv32-unknown-elf",
        "dump add-one.ll -s build -march riscv32 -mattr -m -O0 -j 1 -f @next -b bb.0",
    ] {
        assert_eq!(here.output(line), expected, "{line}");
    }
}

#[test]
fn each_view_flag_shows_the_dag_that_llc_would_draw() {
    let here = Workspace::new();
    for (flag, title) in [
        ("legalize-types", "Optimized lowered"),
        ("dag-combine-lt", "Type-legalized"),
        ("legalize", "Optimized type-legalized"),
        ("dag-combine2", "Legalized"),
        ("isel", "Optimized legalized"),
        ("sched", "Selected"),
        ("sunit", "Final schedule"),
    ] {
        let text = here.output(&format!("tail-call.ll -view-{flag}-dags"));
        assert!(text.starts_with(title), "{flag}: {text}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let here = Workspace::new();
    let text = here
        .read("add-one.ll")
        .replace("ret i32 %sum", "ret i32 %sum ; größer");
    here.write("plain.ll", &text);
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let encodings: [Vec<u8>; 4] = [
        windows.clone().into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        text.replace('\n', "\r").into_bytes(),
    ];
    for bytes in encodings {
        here.write("saved.ll", bytes);
        assert_eq!(here.output("dump saved.ll"), here.output("dump plain.ll"));
    }
}

#[test]
fn a_function_and_a_block_narrow_the_output() {
    let here = Workspace::new();
    let titles = |options| {
        let text = here.output(&format!("dump several.ll -s build {options}"));
        let titles = text.lines().filter(|line| line.starts_with("Initial"));
        titles
            .map(|line| line.split('\'').nth(1).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(titles("-f sum"), ["sum:entry", "sum:loop", "sum:exit"]);
    assert_eq!(titles("-b entry"), ["times8:entry", "sum:entry"]);
}

#[test]
fn json_has_the_promised_keys() {
    let text = Workspace::new().output("dump tail-call.ll --format json");
    let json: Value = serde_json::from_str(&text).unwrap();
    let snapshots = json["functions"][0]["snapshots"].as_array().unwrap();
    assert_eq!((&json["version"], snapshots.len()), (&json!(1), 18));
    let build = &snapshots[1];
    assert_eq!(
        (&build["stage"], &build["block"]),
        (&json!("build"), &json!("entry"))
    );
    let nodes = build["nodes"].as_array().unwrap();
    assert_eq!(nodes.len(), 29);
    let tail = nodes.last().unwrap();
    assert_eq!(tail["types"], json!(["ch", "glue"]));
    assert_eq!(
        tail["operands"][3],
        json!({"node": "t26", "result": 1, "kind": "glue"})
    );
}

#[test]
fn dot_draws_glue_and_escapes_the_brackets_of_a_record() {
    let dot = Workspace::new().output("dump add-one.ll -s build --format dot");
    assert!(
        dot.contains("t7:o2 -> t6:r1 [color=red, style=bold];"),
        "{dot}"
    );
    assert!(
        dot.contains(r#"t3 [label="{Constant\<1\>|t3|{<r0>i32}}"];"#),
        "{dot}"
    );
}

#[test]
fn control_characters_are_spelled_out_in_every_format() {
    let here = Workspace::new();
    here.write(
        "odd.ll",
        "define void @\"a\\1B\\22\\7F\"() {\n  ret void ; \u{1b}[2J\u{9b}\n}\n",
    );
    for format in ["text", "json", "dot"] {
        let text = here.output(&format!("dump odd.ll --format {format}"));
        assert!(!text.contains(['\u{1b}', '\u{7f}', '\u{9b}']), "{text:?}");
    }
    let json: Value = serde_json::from_str(&here.output("dump odd.ll --format json")).unwrap();
    assert_eq!(json["functions"][0]["name"], "a\u{1b}\"\u{7f}");
}

#[test]
fn a_failure_is_located_and_hides_no_other_function() {
    let output = Workspace::new().run("dump unsupported.ll");
    assert_eq!(output.status, Some(3));
    for heading in ["=== good: asm", "=== bad: ir", "=== also_good: asm"] {
        assert!(output.stdout.contains(heading), "{output:?}");
    }
    for words in [
        "`bad` stopped in build",
        "unsupported.ll:8:3",
        "call void @llvm.x86.sse2.pause()",
    ] {
        assert!(output.stderr.contains(words), "{}", output.stderr);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let here = Workspace::new();
    for line in [
        "dump several.ll",
        "asm several.ll",
        "target list",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = here
            .command(line)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(0), Vec::new()),
            "{line}"
        );
    }
}

#[test]
fn completions_know_the_commands_and_options() {
    let script = Workspace::new().output("completions fish");
    assert!(
        script.contains("dump") && script.contains("no-watch"),
        "{script}"
    );
}
