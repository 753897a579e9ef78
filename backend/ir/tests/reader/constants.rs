//! The values of constants.

use dagdbg_ir::{CastOp, Constant, ConstantExpr, ConstantKind};

use crate::module;

fn constant(text: &str) -> Constant {
    let module = module(&format!("@c = global {text}\n@later = external global i32"));
    let (_, variable) = module.variables().next().unwrap();
    variable.initializer.clone().unwrap()
}

#[test]
fn integers_wrap_to_their_width() {
    for (text, value) in [
        ("i1 true", 1),
        ("i7 -1", 0x7f),
        ("i8 300", 44),
        ("i64 -9223372036854775808", 1 << 63),
        ("i128 -1", u128::MAX),
        ("i128 340282366920938463463374607431768211455", u128::MAX),
        ("i8 340282366920938463463374607431768211457", 1),
        ("i256 18446744073709551616", 1 << 64),
        ("i16 u0x8001", 0x8001),
        ("i16 s0x0A", 0xfffa),
        ("i32 zeroinitializer", 0),
    ] {
        assert_eq!(constant(text).kind, ConstantKind::Int(value), "{text}");
    }
}

#[test]
fn wide_integers_keep_all_their_words() {
    let wide = |words: &[u64]| ConstantKind::WideInt(words.into());
    assert_eq!(constant("i130 -2").kind, wide(&[u64::MAX - 1, u64::MAX, 3]));
    assert_eq!(
        constant("i256 340282366920938463463374607431768211457").kind,
        wide(&[1, 0, 1, 0])
    );
}

#[test]
fn integers_can_be_read_as_signed() {
    assert_eq!(constant("i7 -3").as_signed(), Some(-3));
    assert_eq!(constant("i1 true").as_signed(), Some(-1));
    assert_eq!(constant("i128 -1").as_signed(), Some(-1));
    assert_eq!(constant("i256 5").as_signed(), Some(5));
    assert_eq!(constant("i256 -5").as_signed(), None);
}

#[test]
fn floats_are_bits_of_their_own_format() {
    for (text, bits) in [
        ("double 1.000000e-01", 0x3fb9_9999_9999_999a),
        ("float -2.5", 0xc020_0000),
        ("float -0.0", 0x8000_0000),
        ("float 0x7FF0000020000000", 0x7f80_0001),
        ("float 0x36A0000000000000", 1),
        ("half 65504.0", 0x7bff),
        ("half 0xH3C00", 0x3c00),
        ("bfloat 1.0", 0x3f80),
        ("x86_fp80 0xK3FFFC000000000000000", 0x3fff_c000 << 48),
        (
            "fp128 0xL00000000000000013FFF000000000000",
            0x3fff << 112 | 1,
        ),
    ] {
        assert_eq!(constant(text).kind, ConstantKind::Float(bits), "{text}");
    }
}

proptest::proptest! {
    #[test]
    fn a_float_survives_being_written_as_a_double(bits: u32, shift in 0..32_u32) {
        // The shift makes subnormals likely.
        let value = f32::from_bits(bits >> shift);
        proptest::prop_assume!(!value.is_nan());
        let text = format!("float 0x{:016X}", f64::from(value).to_bits());
        proptest::prop_assert_eq!(constant(&text).kind, ConstantKind::Float(value.to_bits().into()));
    }
}

#[test]
fn strings_are_unescaped() {
    let bytes = b"a\n\\\xff;\\z\xc3\xa9".as_slice();
    assert_eq!(
        constant(r#"[9 x i8] c"a\0A\\\ff;\zé""#).kind,
        ConstantKind::Bytes(bytes.into())
    );
}

#[test]
fn aggregates_hold_their_elements() {
    let text = "<{ ptr, [9 x i8], <2 x i8>, {} }> \
        <{ ptr null, [9 x i8] zeroinitializer, <2 x i8> splat (i8 7), {} undef }>";
    let ConstantKind::Aggregate(fields) = constant(text).kind else {
        panic!()
    };
    let kinds: Vec<_> = fields.iter().map(|field| field.kind.clone()).collect();
    let splat = ConstantKind::Splat(constant("i8 7").into());
    assert_eq!(
        kinds,
        [
            ConstantKind::Null,
            ConstantKind::Zero,
            splat,
            ConstantKind::Undef
        ]
    );
}

#[test]
fn expressions_nest_and_refer_to_later_globals() {
    let ConstantKind::Expr(outer) =
        constant("i16 ptrtoint (i32* getelementptr inbounds (i32, i32* @later, i64 -2) to i16)")
            .kind
    else {
        panic!()
    };
    let ConstantExpr::Cast {
        op: CastOp::PtrToInt,
        value,
    } = &*outer
    else {
        panic!()
    };
    let ConstantKind::Expr(inner) = &value.kind else {
        panic!()
    };
    let ConstantExpr::GetElementPtr {
        base,
        indices,
        inbounds: true,
        ..
    } = &**inner
    else {
        panic!()
    };
    assert!(matches!(base.kind, ConstantKind::Global(id) if id.index() == 1));
    assert_eq!(indices[0].as_signed(), Some(-2));
}

#[test]
fn older_expressions_are_read() {
    let text = "i8 select (i1 icmp eq (i32* @later, i32* null), i8 add nsw (i8 1, i8 2), i8 4)";
    let ConstantKind::Expr(select) = constant(text).kind else {
        panic!()
    };
    let ConstantExpr::Select {
        condition,
        if_false,
        ..
    } = &*select
    else {
        panic!()
    };
    assert_eq!(condition.ty.to_string(), "i1");
    assert_eq!(if_false.as_unsigned(), Some(4));
}
