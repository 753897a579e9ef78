//! Text that is saved oddly, is very large or deep, or is damaged.

use proptest::prelude::*;
use proptest::sample::Index;

use crate::bodies::EVERY_INSTRUCTION;
use crate::{body, read};

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let clean = read(EVERY_INSTRUCTION).unwrap();
    for text in [
        EVERY_INSTRUCTION.replace('\n', "\r\n"),
        EVERY_INSTRUCTION.replace("  ", "\t"),
        EVERY_INSTRUCTION.replace("  ", "\u{a0} "),
        EVERY_INSTRUCTION.replace(" ; ", " ; größe \" } "),
        EVERY_INSTRUCTION.trim_end().to_owned(),
        format!("```llvm {EVERY_INSTRUCTION}```"),
    ] {
        assert_eq!(read(&text).unwrap(), clean);
    }
}

#[test]
fn rare_spellings_that_llvm_accepts_read_like_the_usual_ones() {
    let function = |line| format!("declare void @g(...)\ndefine void @f() {{\n{line} ret void\n}}");
    for (rare, usual) in [
        ("%x = add i32-1, 2", "%x = add i32 -1, 2"),
        ("%x = alloca <2x i8>", "%x = alloca <2 x i8>"),
        (
            "%x = fneg fp128 0xL1",
            "%x = fneg fp128 0xL00000000000000000000000000000001",
        ),
        ("%x = alloca [u0x10 x i8]", "%x = alloca [16 x i8]"),
        (
            "call void asm \"{\n}}\", \"\"()",
            "call void asm \"{\\0A}}\",\n\"\"()",
        ),
    ] {
        assert_eq!(
            read(&function(rare)).unwrap(),
            read(&function(usual)).unwrap()
        );
    }
    read(&function("call void @g()")).unwrap();
}

#[test]
fn a_name_is_the_same_however_it_is_spelled() {
    let body =
        body(r#"define i8 @f(i8 %"gr\C3\B6ße") { "a b": br label %"end" end: ret i8 %größe }"#);
    assert_eq!((body.value_count(), body.block_count()), (1, 2));
}

#[test]
fn an_empty_file_is_an_empty_module() {
    assert_eq!(read("").unwrap(), []);
}

#[test]
fn long_chains_and_long_tokens_need_no_stack() {
    const LENGTH: usize = 100_000;
    let mut text = format!(
        "@s = global [{LENGTH} x i8] c\"{}\"\n",
        "é".repeat(LENGTH / 2)
    );
    text += &"; é\n".repeat(LENGTH);
    text += "define void @f(i1 %c) {\n";
    text.extend((1..LENGTH).map(|next| format!("br i1 %c, label %{next}, label %exit\n")));
    text += "br label %1\nexit: ret void }";
    assert_eq!(body(&text).block_count(), LENGTH + 1);
}

/// Text whose nesting grows with `depth`, in each of the ways that it can.
fn nested(depth: usize) -> [String; 6] {
    let wrap = |open: &str, core: &str, close: &str, times| {
        open.repeat(times) + core + &close.repeat(times)
    };
    let structs = (0..depth).map(|outer| format!("%s{outer} = type {{ %s{} }}\n", outer + 1));
    let structs = structs.collect::<String>() + &format!("%s{depth} = type {{}}\n");
    let stars = format!("{}]", "*".repeat(depth / 11));
    [
        format!("@g = external global {}", wrap("{", "i8", "}", depth)),
        format!("@g = external global {}", wrap("", "i8", "*", depth)),
        format!("@g = external global {}", wrap("[1 x ", "i8", &stars, 10)),
        format!("@g = global {}", wrap("i8 add (i8 1, ", "i8 1", ")", depth)),
        format!(
            "@g = global {}",
            wrap("ptr getelementptr (i8, ", "ptr @g", ", i8 1)", depth)
        ),
        structs + "@g = global %s0 zeroinitializer",
    ]
}

#[test]
fn nesting_is_limited() {
    for text in nested(125) {
        assert_eq!(read(&text), Ok(Vec::new()));
    }
    for text in nested(140).into_iter().chain(nested(50_000)) {
        let message = read(&text).unwrap_err().message;
        assert!(message.ends_with("may nest at most 128 deep"), "{message}");
    }
}

#[test]
fn aliases_cannot_double_without_end() {
    let mut text = String::from("%t0 = type i8\n");
    text.extend((0..99).map(|inner| format!("%t{} = type %t{inner} (%t{inner})*\n", inner + 1)));
    let expected = "6:12: a type alias may expand to at most 64 types; use a struct";
    assert_eq!(read(&text).unwrap_err().to_string(), expected);
}

#[test]
fn what_is_short_to_write_cannot_fill_the_memory() {
    let globals = (0..17_000).map(|number| format!("@{number} = global i65536 0\n"));
    let shuffle = "shufflevector <1 x i8> undef, <1 x i8> undef, <65536 x i32> undef\n";
    let function = format!("define void @f() {{ {} ret void }}", shuffle.repeat(300));
    for (text, line) in [(globals.collect(), 16_385), (function, 257)] {
        let error = read(&text).unwrap_err();
        assert!(error.message.ends_with("more than 128 MiB"), "{error}");
        assert_eq!(error.line, line);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn damage_is_accepted_or_located(to: Index, from: Index, noisy: Index, noise in "[ -~é\n]{0,2}") {
        let mut words: Vec<&str> = EVERY_INSTRUCTION.split_inclusive([' ', '\n', '(', ',']).collect();
        let count = words.len();
        words[to.index(count)] = words[from.index(count)];
        words.insert(noisy.index(count), &noise);
        let text = words.concat();
        if let Err(error) = read(&text) {
            let line = text.lines().nth(error.line as usize - 1).unwrap();
            prop_assert!((error.column + error.length - 1) as usize <= line.chars().count());
        }
    }
}
