//! Bad descriptions and their messages.

use dagdbg_tablegen::{SourceFile, read};

fn error_of(text: &str) -> String {
    let root = SourceFile {
        name: "a.td".into(),
        text: text.into(),
    };
    match read(root, &mut |_, _| Err("no such file".into())) {
        Ok(_) => "no error".into(),
        Err(error) => error.to_string(),
    }
}

/// Each paragraph of `errors.txt` is a description, then `=> ` and its error.
#[test]
fn each_fault_has_its_message() {
    let cases = include_str!("errors.txt").replace("\r\n", "\n");
    for case in cases.trim_end().split("\n\n") {
        let (text, expected) = case.split_once("\n=> ").unwrap();
        assert_eq!(error_of(text), expected, "in:\n{text}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nestings = [
        ("defvar x = ", "["),
        ("defvar x = ", "("),
        ("defvar x = ", "!add("),
        ("defvar x = y", ".z"),
        ("defvar x = y", "[y"),
        ("class A<int n>; defvar x = ", "A<"),
        ("def A { ", "list<"),
        ("", "if 1 then "),
        ("", "let x = 1 in {"),
    ];
    for (start, opener) in nestings {
        let error = error_of(&format!("{start}{}", opener.repeat(20_000)));
        assert!(error.ends_with("nested more than 100 deep"), "{error}");
    }
}

#[test]
fn multiclasses_that_double_at_each_level_are_stopped() {
    let mut text = String::from("multiclass M0 { defvar x = 0; }\n");
    for level in 1..60 {
        text += &format!("multiclass M{level} : M{0}, M{0};\n", level - 1);
    }
    let error = error_of(&(text + "defm A : M59;"));
    assert!(error.ends_with("steps to expand"), "{error}");
}
