//! Text, JSON and DOT.

mod sample;

use dagdbg_trace::{Document, Format, Selection, StageName};
use serde_json::{Value, json};

const ODD_NAME: &str = "a\"b\\c{d}\u{1b}";

fn document(format: Format, names: &[&str], stage: StageName) -> String {
    let selection = Selection {
        stage: Some(stage),
        ..Selection::default()
    };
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

#[test]
fn an_operand_that_is_an_address_is_read_into_its_parts() {
    use dagdbg_trace::{Address, MachineOperand, Object};
    let text = "target-flags(riscv-lo) @table - 8";
    let expected = Address {
        object: Object::Global("table".into()),
        offset: -8,
        target_flags: "riscv-lo".into(),
    };
    assert_eq!(Address::parse(text), Some(expected));
    let slot = Address::parse("%stack.2.a.addr").unwrap().object;
    assert_eq!(slot, Object::Local(2, "a.addr".into()));
    for text in [
        text,
        "%stack.x",
        "@\"a + 1\"",
        "<regmask $x1>",
        "%const.0 + 4",
        "é",
    ] {
        assert_eq!(MachineOperand::parse_other(text).to_string(), text);
    }
}

#[test]
fn a_fixed_stack_object_is_counted_from_the_lowest_index() {
    use dagdbg_trace::{Declaration, MachineFunction, Object, StackOffset};
    let lines = [
        "Frame Objects:",
        "  fi#-2: size=4, align=4, fixed, at location [SP+4]",
        "  fi#-1: size=4, align=16, fixed, at location [SP]",
        "  fi#0: dead",
        "  fi#1: size=8, align=8, at location [SP-16]",
    ];
    let code = MachineFunction {
        preamble: lines.map(Declaration::parse).into(),
        blocks: Vec::new(),
    };
    let offset = |object| {
        let index = code.frame_index(&object)?;
        assert_eq!(code.object_at(index), object);
        code.stack_objects().find(|it| it.index == index)?.offset
    };
    assert_eq!(offset(Object::Fixed(0)), Some(StackOffset::Call(4)));
    assert_eq!(offset(Object::Fixed(1)), Some(StackOffset::Call(0)));
    assert_eq!(offset(Object::Local(0, "".into())), None);
    assert_eq!(
        offset(Object::Local(1, "".into())),
        Some(StackOffset::Call(-16))
    );
    assert_eq!(code.to_string(), lines.join("\n") + "\n");
}
