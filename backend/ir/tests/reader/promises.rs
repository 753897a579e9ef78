//! The attributes and metadata that make an input undefined or poison.

use dagdbg_ir::{BlockId, Promises};

use crate::{body, module};

#[test]
fn attributes_make_promises() {
    let module = module(
        "declare range(i8 -3, 5) i8 @f(i8 signext, i8 noundef,
           ptr noalias nonnull align 8 dereferenceable(24), float nofpclass(nan pinf),
           ptr byval(i32) align 16)",
    );
    let function = module.function(module.find_function("f").unwrap());
    let of = |index: usize| function.parameters[index].attributes.promises.as_deref();
    let result = function.return_attributes.promises.as_deref();
    assert_eq!(result.unwrap().ranges, [[253, 5]]);
    assert_eq!(of(0), None);
    assert!(of(1).unwrap().noundef);
    let pointer = Promises {
        nonnull: true,
        dereferenceable: 24,
        align: Some(8),
        ..Promises::default()
    };
    assert_eq!(of(2), Some(&pointer));
    assert!(function.parameters[2].attributes.noalias);
    assert_eq!(of(3).unwrap().nofpclass, 0x203);
    assert_eq!(of(4), None);
}

#[test]
fn metadata_makes_promises() {
    let body = body(
        "define void @f(ptr %p) {
           %a = load i8, ptr %p, !range !0, !noundef !{}
           %b = load ptr, ptr %p, align 8, !nonnull !{}, !align !{i64 4}, !dereferenceable !1
           %c = load i8, ptr %p, !range !9
           ret void
         }
         !0 = !{i8 0, i8 2, i8 -2, i8 -1}
         !1 = !{i64 12}",
    );
    let instructions = &body.block(BlockId::ENTRY).instructions;
    let of = |index: usize| instructions[index].promises.as_deref();
    let number = Promises {
        ranges: vec![[0, 2], [254, 255]],
        noundef: true,
        ..Promises::default()
    };
    let pointer = Promises {
        nonnull: true,
        dereferenceable: 12,
        align: Some(4),
        ..Promises::default()
    };
    assert_eq!([of(0), of(1), of(2)], [Some(&number), Some(&pointer), None]);
    assert!(!body.has_alias_metadata());
}

#[test]
fn alias_metadata_is_noticed() {
    let text = "define void @f(ptr %p) {\n store i8 0, ptr %p, !tbaa !0\n ret void\n}";
    assert!(body(text).has_alias_metadata());
}
