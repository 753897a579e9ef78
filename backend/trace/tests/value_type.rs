//! The questions that a type answers.

use dagdbg_trace::ValueType;

fn ty(text: &str) -> ValueType {
    ValueType::parse(text).unwrap_or_else(|| panic!("{text} is a type"))
}

#[test]
fn names_survive_a_round_trip() {
    let names = "i1 i7 i1024 f16 bf16 ppcf128 v4i32 nxv2f64 v3bf16 ch glue Untyped isVoid iPTRAny";
    for name in names.split(' ') {
        assert_eq!(ty(name).to_string(), name);
    }
}

#[test]
fn nonsense_is_no_type() {
    for text in ["", "i", "i0", "v0i8", "v4", "v4ch", "v2v2i8", "x86mmx"] {
        assert_eq!(ValueType::parse(text), None, "{text}");
    }
}

#[test]
fn sizes() {
    assert_eq!(ty("i1").store_size(), Some(1));
    assert_eq!(ty("i33").store_size(), Some(5));
    assert_eq!(ty("nxv4f32").size_in_bits(), Some(128));
    assert_eq!(ty("nxv4f32").scalar_size_in_bits(), Some(32));
    assert_eq!(ty("ch").size_in_bits(), None);
}

#[test]
fn families() {
    assert!(ty("v4i32").is_integer() && !ty("v4i32").is_scalar_integer());
    assert!(ty("v2f64").is_float() && ty("v2f64").is_fixed_vector());
    assert!(ty("nxv1i8").is_scalable_vector());
    assert!(ty("i32").is_simple() && !ty("i7").is_simple());
}
