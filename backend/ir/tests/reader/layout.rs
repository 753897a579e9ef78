//! Sizes, alignments and offsets.

use dagdbg_ir::{DataLayout, Module, Type};

use crate::module;

const RISCV32: &str = "e-m:e-p:32:32-i64:64-n32-S128";
const MSP430: &str = "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16";

fn first_type(module: &Module) -> &Type {
    &module.globals().next().unwrap().1.value_type
}

/// The store size, the alloc size, and the ABI and preferred alignments.
fn measures(layout: &str, ty: &str) -> [u64; 4] {
    let layout = DataLayout::parse(layout).unwrap();
    let module = module(&format!("@g = external global {ty}\n%opaque = type opaque"));
    let queries = [
        DataLayout::store_size,
        DataLayout::alloc_size,
        DataLayout::abi_align,
        DataLayout::preferred_align,
    ];
    queries.map(|query| query(&layout, &module, first_type(&module)))
}

#[test]
fn types_are_measured_by_the_given_layout() {
    for (ty, riscv32, msp430) in [
        ("i1", [1, 1, 1, 1], [1, 1, 1, 1]),
        ("i24", [3, 4, 4, 4], [3, 4, 2, 2]),
        ("i65", [9, 16, 8, 8], [9, 10, 2, 2]),
        ("ptr", [4, 4, 4, 4], [2, 2, 2, 2]),
        ("double", [8, 8, 8, 8], [8, 8, 2, 2]),
        ("fp128", [16, 16, 16, 16], [16, 16, 16, 16]),
        ("<3 x i32>", [12, 16, 16, 16], [12, 16, 16, 16]),
        ("<9 x i1>", [2, 2, 2, 2], [2, 2, 2, 2]),
        ("[3 x i24]", [12, 12, 4, 4], [12, 12, 2, 2]),
        ("{ i8 }", [1, 1, 1, 8], [1, 1, 1, 1]),
        ("{ i64, i8 }", [16, 16, 8, 8], [10, 10, 2, 2]),
        ("<{ i8, i24 }>", [5, 5, 1, 8], [5, 5, 1, 1]),
        ("%opaque", [0, 0, 1, 1], [0, 0, 1, 1]),
    ] {
        assert_eq!(measures(RISCV32, ty), riscv32, "{ty}");
        assert_eq!(measures(MSP430, ty), msp430, "{ty}");
    }
    assert_eq!(measures("", "i64"), [8, 8, 4, 8]);
}

#[test]
fn one_module_serves_two_layouts() {
    let module =
        module("@g = external global %s\n%s = type { i8, %t, ptr }\n%t = type { i8, i64 }");
    let offsets = |layout| {
        let layout = DataLayout::parse(layout).unwrap();
        layout
            .struct_layout(&module, first_type(&module))
            .unwrap()
            .offsets
            .clone()
    };
    assert_eq!(offsets(RISCV32), [0, 8, 24]);
    assert_eq!(offsets(MSP430), [0, 2, 12]);
}

#[test]
fn structs_that_double_are_measured_once_each() {
    let mut text = String::from("@g = external global %s50\n%s0 = type { i8 }\n");
    text.extend(
        (0..50).map(|inner| format!("%s{} = type {{ %s{inner}, %s{inner} }}\n", inner + 1)),
    );
    let module = module(&text);
    assert_eq!(
        DataLayout::default().alloc_size(&module, first_type(&module)),
        1 << 50
    );
}

#[test]
fn the_targets_own_facts_are_read() {
    let layout = DataLayout::parse("E-m:o-p270:32:32-p:16:16-Fn32-ni:1-S128").unwrap();
    assert!(layout.is_big_endian());
    assert_eq!(
        (layout.pointer_bits(), layout.stack_align()),
        (16, Some(16))
    );
}

#[test]
fn a_bad_entry_is_located() {
    for (layout, message) in [
        (
            "e-p:32",
            "1:3: bad data layout entry `p:32`: the alignment is missing",
        ),
        (
            "e-i0:8",
            "1:3: bad data layout entry `i0:8`: a width cannot be zero",
        ),
        ("e--", "1:3: bad data layout entry ``: expected a letter"),
        (
            "q1",
            "1:1: bad data layout entry `q1`: it has no known form",
        ),
        (
            "i8:24",
            "1:1: bad data layout entry `i8:24`: an alignment must be a power of two from 8 to 32768 bits",
        ),
    ] {
        assert_eq!(DataLayout::parse(layout).unwrap_err().to_string(), message);
    }
}
