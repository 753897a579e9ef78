//! Known bugs of LLVM are found and blamed rightly, and a release with the fix raises no alarm.

use std::path::Path;

use crate::check::check;
use crate::{input, with_assertions};

struct Case {
    file: &'static str,
    options: &'static str,
    wrong: &'static str,
    right: &'static str,
    /// What the report must hold: the stage, and then the node or the instruction and its line.
    blame: &'static [&'static str],
}

const CASES: [Case; 10] = [
    Case {
        file: "count-with-noise.ll",
        options: "-mtriple=x86_64",
        wrong: "llc-19",
        right: "llc-22",
        blame: &["combine1 changes", "has other bits set"],
    },
    Case {
        file: "abs-diff-pattern.ll",
        options: "-mtriple=aarch64",
        wrong: "llc-14",
        right: "llc-22",
        blame: &[
            "flip_by_third: isel changes",
            "v8i16 = xor",
            "line 7: %out = xor",
        ],
    },
    Case {
        file: "compare-as-rotate.ll",
        options: "-mtriple=x86_64",
        wrong: "llc-22",
        right: "llc-14",
        blame: &["combine1 changes", "i1 = setcc", "line 6: %same = icmp"],
    },
    Case {
        file: "gisel-frozen-zext.ll",
        options: "-mtriple=aarch64 -global-isel",
        wrong: "llc-14",
        right: "llc-22",
        blame: &[
            "instruction-select changes",
            "= G_ZEXT",
            "line 4: %wide = zext",
        ],
    },
    Case {
        file: "gisel-or-and.ll",
        options: "-mtriple=aarch64 -global-isel",
        wrong: "llc-14",
        right: "llc-19",
        blame: &[
            "aarch64-prelegalizer-combiner changes",
            "= G_AND",
            "line 3: %out = and",
        ],
    },
    Case {
        file: "merged-byte-stores.ll",
        options: "-mtriple=aarch64",
        wrong: "llc-14",
        right: "llc-22",
        blame: &["combine1 changes", "ch = store", "line 8: store i8 %hi"],
    },
    Case {
        file: "mul-overflow-i2.ll",
        options: "-mtriple=aarch64",
        wrong: "llc-14",
        right: "llc-22",
        blame: &["combine1 changes", "= smulo", "line 3: %pair = call"],
    },
    Case {
        file: "promoted-constant.ll",
        options: "-mtriple=aarch64",
        wrong: "llc-14",
        right: "llc-19",
        blame: &[
            "isel-input changes",
            "the next pass, Type Promotion,",
            "3: %is = icmp",
        ],
    },
    Case {
        file: "two-rotates.ll",
        options: "-mtriple=aarch64",
        wrong: "llc-14",
        right: "llc-22",
        blame: &["combine1 changes", "i13 = rotl", "line 5: %back = call"],
    },
    Case {
        file: "wasm-fast-isel.ll",
        options: "-mtriple=wasm32 -mattr=+simd128 -O0",
        wrong: "llc-19",
        right: "llc-22",
        blame: &[
            "emit changes",
            "With -fast-isel=false",
            "line 3: %bytes = trunc",
        ],
    },
];

fn assert_blames(file: &Path, llc: &Path, options: &[&str], blame: &[&str]) {
    let (status, report) = check(file, llc, options);
    assert_eq!(status, Some(1), "{report}");
    assert!(!report.contains(": 0 wrong"), "{report}");
    for part in blame {
        assert!(report.contains(part), "no `{part}` in:\n{report}");
    }
}

#[test]
fn each_is_blamed_on_its_stage_and_its_line() {
    for case in CASES {
        let file = input("wrong").join(case.file);
        let options = Vec::from_iter(case.options.split(' '));
        assert_blames(&file, case.wrong.as_ref(), &options, case.blame);
        let (status, report) = check(&file, case.right.as_ref(), &options);
        assert_eq!(status, Some(0), "{report}");
        assert!(report.starts_with("Ran 1 of 1 functions"), "{report}");
    }
}

/// The build with assertions writes no object files, so its assembly is assembled.
#[test]
fn the_shift_loop_of_the_msp430_is_blamed_on_its_custom_inserter() {
    let file = input("../../ir/msp430-byte-shift.ll");
    let blame = [
        "low_byte_shifted: finalize-isel changes",
        "= Shl8 ",
        "%moved = shl i8 %byte, %count",
        "%count=0",
        "It calls low_byte_shifted, whose own code is wrong.",
    ];
    for llc in ["llc-22".into(), with_assertions(22)] {
        assert_blames(&file, &llc, &["-mtriple=msp430"], &blame);
    }
}
