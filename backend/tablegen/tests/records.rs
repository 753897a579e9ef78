//! What callers see: values, order, locations and includes.

use dagdbg_tablegen::{DagArgument, Error, Record, Records, SourceFile, Value, read};

/// The first file is the root.
fn read_files(files: &[(&str, &str)]) -> Result<Records, Error> {
    let open = |&(name, text): &(&str, &str)| SourceFile {
        name: name.into(),
        text: text.into(),
    };
    read(open(&files[0]), &mut |path, from| {
        let found = files.iter().find(|file| file.0 == path);
        found.map(open).ok_or(format!("it is not beside {from}"))
    })
}

fn read_text(text: &str) -> Records {
    read_files(&[("a.td", text)]).unwrap()
}

fn record<'a>(records: &'a Records, name: &str) -> &'a Record {
    &records[records.get(name).unwrap()]
}

#[test]
fn bits_become_integers_when_they_are_known() {
    let records = read_text(
        "def A { bits<4> Known = -1; bits<4> Blank; bits<2> Half = {1, ?};
                 list<bits<2>> Many = [1, 0b10]; bit Flag = 0b1; code Text = [{a\r\nb}]; }",
    );
    let field = |name| record(&records, "A").field(name).cloned();
    assert_eq!(field("Known"), Some(Value::Int(15)));
    assert_eq!(field("Blank"), Some(Value::Unset));
    assert_eq!(field("Half"), Some(Value::Bits([None, Some(true)].into())));
    assert_eq!(
        field("Many"),
        Some(Value::List([Value::Int(1), Value::Int(2)].into()))
    );
    assert_eq!(field("Flag"), Some(Value::Int(1)));
    assert_eq!(field("Text"), Some(Value::String("a\nb".into())));
    assert_eq!(field("Absent"), None);
}

#[test]
fn dags_keep_their_names_and_nesting() {
    let records = read_text("def op; def A { dag D = (op:$whole 0b11:$x, $y, (op), op); }");
    let op = Value::Record(records.get("op").unwrap());
    let Some(Value::Dag(dag)) = record(&records, "A").field("D") else {
        panic!("D is a dag");
    };
    let argument = |value, name: Option<&str>| DagArgument {
        value,
        name: name.map(Into::into),
    };
    assert_eq!(dag.operator, op);
    assert_eq!(dag.operator_name.as_deref(), Some("whole"));
    assert_eq!(dag.arguments[0], argument(Value::Int(3), Some("x")));
    assert_eq!(dag.arguments[1], argument(Value::Unset, Some("y")));
    assert!(matches!(&dag.arguments[2].value, Value::Dag(inner) if inner.operator == op));
    assert_eq!(dag.arguments[3], argument(op, None));
}

#[test]
fn records_come_in_definition_order_with_their_locations() {
    let records = read_text(
        "class Base; class Derived : Base;
multiclass Inner { def x : Derived; }
multiclass Outer { defm y : Inner; }
def Z : Base;
def Unrelated;
  defm M : Outer;
def : Derived;",
    );
    let summary = |id| {
        let record: &Record = &records[id];
        format!(
            "{} {} {}",
            record.name(),
            record.location(),
            record.is_anonymous()
        )
    };
    assert_eq!(
        records
            .derived_from("Base")
            .map(summary)
            .collect::<Vec<_>>(),
        [
            "Z a.td:4:1 false",
            "Myx a.td:6:3 false",
            "anonymous_0 a.td:7:1 true"
        ]
    );
}

#[test]
fn a_file_is_included_once() {
    let records = read_files(&[
        (
            "a.td",
            "include \"base.td\"\ninclude \"b.td\"\ndef A : Base;",
        ),
        ("b.td", "include \"base.td\"\ndef B : Base;"),
        ("base.td", "class Base { int N = 1; }"),
    ])
    .unwrap();
    assert_eq!(record(&records, "B").location().to_string(), "b.td:2:1");
    assert_eq!(record(&records, "A").field("N"), Some(&Value::Int(1)));
}

#[test]
fn a_bad_include_is_reported_where_it_is_written() {
    let cycle = read_files(&[("a.td", "include \"b.td\""), ("b.td", "\ninclude \"a.td\"")]);
    assert_eq!(
        cycle.unwrap_err().to_string(),
        r#"b.td:2:9: the includes form a cycle: "a.td" includes "b.td" includes "a.td""#
    );
    assert_eq!(
        read_files(&[("a.td", "include \"c.td\"")])
            .unwrap_err()
            .to_string(),
        r#"a.td:1:9: cannot include "c.td": it is not beside a.td"#
    );
}

#[test]
fn includes_under_ever_new_names_are_stopped() {
    let file = |name: String| SourceFile {
        name: name.into(),
        text: "include \"next\"".into(),
    };
    let error = read(file("a".into()), &mut |_, from| {
        Ok(file(format!("./{from}")))
    })
    .unwrap_err();
    assert_eq!(error.message, "includes are nested more than 100 deep");
}

#[test]
fn records_can_be_shared_between_threads() {
    let records = std::sync::Arc::new(read_text("def A;"));
    assert!(
        std::thread::spawn(move || records.get("A").is_some())
            .join()
            .unwrap()
    );
}

#[test]
fn a_library_and_its_user_each_see_their_own_names() {
    let library = "#library\ndef X { int N = 1; }\nclass Theirs { int Seen = X.N; }";
    let user = "include \"b.td\"\ndef X { int N = 2; }\ndef A : Theirs { int Own = X.N; }";
    let records = read_files(&[("a.td", user), ("b.td", library)]).unwrap();
    let field = |name| record(&records, "A").field(name);
    assert_eq!(
        [field("Seen"), field("Own")],
        [Some(&Value::Int(1)), Some(&Value::Int(2))]
    );
    assert_ne!(records.of_library("X"), records.get("X"));
}

#[test]
fn an_unknown_name_with_an_implicit_prefix_is_a_copy_of_its_model() {
    let text = "def Model { int N = 7; }\n#implicit int_ Model\ndef A { int N = int_new.N; }\n";
    assert_eq!(
        record(&read_text(text), "A").field("N"),
        Some(&Value::Int(7))
    );
    assert!(read_files(&[("a.td", &text.replace("int_new", "other"))]).is_err());
}
