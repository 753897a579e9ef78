use dashu_int::UBig;
use fastrand::Rng;

use super::Function;
use crate::operation::{Operation, Promises};
use crate::word::{Sign, Word};

type Native = fn(u8, u8) -> Option<u8>;

/// `None` is poison.
const NATIVE: [(&str, &str, Native); 36] = [
    ("add", "", |a, b| Some(a.wrapping_add(b))),
    ("add", "nuw", u8::checked_add),
    ("add", "nsw", |a, b| signed(a, b, i8::checked_add)),
    ("sub", "nuw", u8::checked_sub),
    ("sub", "nsw", |a, b| signed(a, b, i8::checked_sub)),
    ("mul", "", |a, b| Some(a.wrapping_mul(b))),
    ("mul", "nsw", |a, b| signed(a, b, i8::checked_mul)),
    ("mulhu", "", |a, b| {
        Some(((u16::from(a) * u16::from(b)) >> 8) as u8)
    }),
    ("mulhs", "", |a, b| {
        Some(((a as i8 as i16 * b as i8 as i16) >> 8) as u8)
    }),
    ("udiv", "", u8::checked_div),
    ("urem", "", u8::checked_rem),
    ("sdiv", "", |a, b| signed(a, b, i8::checked_div)),
    ("srem", "", |a, b| signed(a, b, i8::checked_rem)),
    ("and", "", |a, b| Some(a & b)),
    ("or", "", |a, b| Some(a | b)),
    ("or", "disjoint", |a, b| (a & b == 0).then_some(a | b)),
    ("xor", "", |a, b| Some(a ^ b)),
    ("shl", "", |a, b| a.checked_shl(b.into())),
    ("shl", "nuw", |a, b| {
        a.checked_shl(b.into()).filter(|it| it >> b == a)
    }),
    ("srl", "", |a, b| a.checked_shr(b.into())),
    ("srl", "exact", |a, b| {
        a.checked_shr(b.into()).filter(|it| it << b == a)
    }),
    ("sra", "", |a, b| {
        signed(a, b, |a, b| a.checked_shr(b as u32))
    }),
    ("smin", "", |a, b| signed(a, b, |a, b| Some(a.min(b)))),
    ("umax", "", |a, b| Some(a.max(b))),
    ("abds", "", |a, b| Some((a as i8).abs_diff(b as i8))),
    ("avgflooru", "", |a, b| Some(a.midpoint(b))),
    ("saddsat", "", |a, b| {
        signed(a, b, |a, b| Some(a.saturating_add(b)))
    }),
    ("usubsat", "", |a, b| Some(a.saturating_sub(b))),
    ("abs", "", |a, _| Some((a as i8).unsigned_abs())),
    ("bitreverse", "", |a, _| Some(a.reverse_bits())),
    ("ctpop", "", |a, _| Some(a.count_ones() as u8)),
    ("ctlz", "", |a, _| Some(a.leading_zeros() as u8)),
    ("cttz_zero_undef", "", |a, _| {
        (a != 0).then(|| a.trailing_zeros() as u8)
    }),
    // These get their first operand again as their third.
    ("fshl", "", |a, b| {
        Some((u16::from_be_bytes([a, b]) << (a % 8) >> 8) as u8)
    }),
    ("fshr", "", |a, b| {
        Some((u16::from_be_bytes([a, b]) >> (a % 8)) as u8)
    }),
    ("select", "", |a, b| Some(if a == 0 { a } else { b })),
];

fn signed(a: u8, b: u8, operation: fn(i8, i8) -> Option<i8>) -> Option<u8> {
    operation(a as i8, b as i8).map(i8::cast_unsigned)
}

fn apply(opcode: &str, flags: &str, [a, b]: &[Word; 2]) -> Word {
    let (operation, count) = Operation::named(opcode).unwrap();
    let function = Function {
        operation,
        promises: Promises::of(&dagdbg_trace::Flags::parse(flags)),
        width: 8,
    };
    function.apply(&[a, b, a][..count], 0)
}

fn byte(random: &mut Rng) -> u8 {
    let choices = [
        0,
        1,
        127,
        128,
        255,
        random.u8(..9),
        random.u8(..),
        random.u8(..),
    ];
    choices[random.usize(..choices.len())]
}

#[test]
fn operations_agree_with_the_hosts() {
    let mut random = Rng::with_seed(1);
    for (opcode, flags, native) in NATIVE {
        for _ in 0..2000 {
            let (a, b) = (byte(&mut random), byte(&mut random));
            let result = apply(opcode, flags, &[a, b].map(|it| Word::new(8, it)));
            let expected = native(a, b).map(u128::from);
            assert_eq!(result.to_u128(), expected, "{opcode} {flags} {a}, {b}");
        }
    }
}

/// This is what keeps the check from raising false alarms.
#[test]
fn no_choice_of_undefined_bits_changes_a_bit_that_is_called_defined() {
    let mut random = Rng::with_seed(2);
    for (opcode, flags, native) in NATIVE {
        for _ in 0..2000 {
            let operands = [(); 2].map(|()| (byte(&mut random), byte(&mut random)));
            let word = |(bits, mask): (u8, u8)| Word::new(8, bits).with_undefined(UBig::from(mask));
            let result = apply(opcode, flags, &operands.map(word));
            let [a, b] = operands.map(|(bits, mask)| bits ^ (random.u8(..) & mask));
            let is_allowed = match native(a, b) {
                Some(other) => result.allows(&Word::new(8, other)),
                None => result.is_poison,
            };
            assert!(
                is_allowed,
                "{opcode} {flags} {operands:?} gives {result}, but not on {a}, {b}"
            );
        }
    }
}

#[test]
fn the_short_cut_for_narrow_values_changes_no_result() {
    let mut random = Rng::with_seed(1);
    let names = "add sub mul mulhs mulhu sdiv udiv srem urem and or xor shl sra srl";
    let operations = names.split(' ').map(|it| Operation::named(it).unwrap().0);
    let conditions = ["seteq", "setlt", "setuge"].map(crate::condition::Condition::named);
    let comparisons = conditions.map(|it| Operation::Compare(it.unwrap()));
    let signs = [Sign::Signed, Sign::Unsigned].into_iter();
    let unary = signs.flat_map(|sign| [Operation::Assert(sign, 7), Operation::Resize(sign)]);
    let unary = Vec::from_iter(unary.chain([Operation::Slice(5), Operation::Freeze]));
    let operations = operations.chain(comparisons).chain([Operation::Join]);
    for operation in operations.chain(unary.clone()) {
        for _ in 0..2000 {
            let width = [1, 7, 8, 32, 63, 64][random.usize(..6)];
            let promises = Promises {
                no_signed_wrap: random.u8(..4) == 0,
                no_unsigned_wrap: random.u8(..4) == 0,
                exact: random.u8(..4) == 0,
                disjoint: random.u8(..4) == 0,
                not_negative: random.u8(..4) == 0,
                ..Promises::default()
            };
            let [a, b] = [(); 2].map(|()| Word::wrapping(width, random.i64(..) >> random.u8(..64)));
            let operands = &[&a, &b][..if unary.contains(&operation) { 1 } else { 2 }];
            let width = match operation {
                Operation::Resize(_) | Operation::Slice(_) | Operation::Join => random.u32(1..=64),
                _ => width,
            };
            let function = Function {
                operation,
                promises,
                width,
            };
            let (short, long) = (function.apply(operands, 0), function.on_any(operands, 0));
            assert_eq!(short, long, "{function:?} of {a} and {b}");
        }
    }
}
