//! Text, JSON and DOT.

mod sample;

use dagdbg_trace::{Document, Format, Selection, StageName};
use serde_json::{Value, json};

const ODD_NAME: &str = "a\"b\\c{d}\u{1b}";

fn document(format: Format, names: &[&str], stage: StageName) -> String {
    let mut selection = Selection::default();
    selection.stage = Some(stage);
    let mut output = Vec::new();
    let mut document = Document::new(format, &mut output);
    for name in names {
        document
            .push(&format.render(&sample::trace(name), &selection))
            .unwrap();
    }
    document.finish().unwrap();
    String::from_utf8(output).unwrap()
}

#[test]
fn text_puts_one_blank_line_between_functions() {
    let dag = |name| {
        format!(
            "Optimized lowered selection DAG: %bb.0 '{name}:entry'
SelectionDAG has 4 nodes:
  t0: ch = EntryToken
      t6: i32 = CopyFromReg t0
    t5: i32 = shl t6
  t3: ch = Ret t0, t5
"
        )
    };
    let text = document(Format::Text, &["f", "g"], StageName::COMBINE1);
    assert_eq!(text, format!("{}\n{}", dag("f"), dag("g")));
}

#[test]
fn json_is_one_object_for_any_number_of_functions() {
    for names in [&[][..], &["f"], &["f", ODD_NAME]] {
        let json: Value =
            serde_json::from_str(&document(Format::Json, names, StageName::BUILD)).unwrap();
        let functions = json["functions"].as_array().unwrap();
        let found: Vec<_> = functions.iter().map(|function| &function["name"]).collect();
        assert_eq!(found, names);
        assert_eq!(json["version"], 1);
    }
}

#[test]
fn json_gives_the_kind_of_each_edge_and_the_line_in_the_file() {
    let json: Value =
        serde_json::from_str(&document(Format::Json, &["f"], StageName::BUILD)).unwrap();
    let operands = json!([
        {"node": "t0", "result": 0, "kind": "chain"},
        {"node": "t2", "result": 0, "kind": "data"},
    ]);
    assert_eq!(
        json["functions"][0]["snapshots"][0]["nodes"][3],
        json!({"id": "t3", "opcode": "Ret", "types": ["ch"], "operands": operands, "line": 13})
    );
}

#[test]
fn dot_quotes_names_and_dashes_chains() {
    let dot = document(Format::Dot, &[ODD_NAME], StageName::BUILD);
    assert!(
        dot.contains(r#"label="Initial selection DAG: %bb.0 'a\"b\\c{d}\\1B:entry'";"#),
        "{dot}"
    );
    assert!(
        dot.contains("t3:o0 -> t0:r0 [color=blue, style=dashed];"),
        "{dot}"
    );
    assert!(dot.contains("t3:o1 -> t2:r0;"), "{dot}");
}
