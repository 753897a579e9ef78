//! Each file in `semantics/` states its own expectations as `assert`s, so `llvm-tblgen FILE`
//! checks them too.

use dagdbg_tablegen::{Error, Records, SourceFile, read};

fn read_text(name: &str, text: &str) -> Result<Records, Error> {
    let root = SourceFile {
        name: name.into(),
        text: text.into(),
    };
    read(root, &mut |_, _| Err("no such file".into()))
}

const FILES: &[(&str, &str)] = &[
    ("bits.td", include_str!("semantics/bits.td")),
    ("classes.td", include_str!("semantics/classes.td")),
    ("multiclasses.td", include_str!("semantics/multiclasses.td")),
    ("operators.td", include_str!("semantics/operators.td")),
    ("preprocessor.td", include_str!("semantics/preprocessor.td")),
];

#[test]
fn every_assertion_holds() {
    for (name, text) in FILES {
        assert_eq!(read_text(name, text).err(), None);
    }
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_change_nothing() {
    for (name, text) in FILES {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
        assert_eq!(read_text(name, &text).err(), None);
    }
}

#[test]
fn damage_anywhere_gives_records_or_an_error_inside_the_file() {
    for (name, text) in FILES {
        for (offset, _) in text
            .match_indices([' ', ',', ';', '<', '(', '{'])
            .step_by(3)
        {
            let (before, after) = text.split_at(offset);
            for damaged in [before.to_owned(), format!("{before}?{}", &after[1..])] {
                if let Err(error) = read_text(name, &damaged) {
                    assert!(error.location.line as usize <= damaged.split('\n').count());
                }
            }
        }
    }
}
