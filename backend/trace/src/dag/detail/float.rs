//! Float constants, which a dump rounds to seven digits.

use rustc_hash::FxHashMap;

use super::Detail;
use crate::{FloatType, Name, Node, ResultType, ValueType};

/// What a function's IR tells about the floats that its dumps have rounded.
#[derive(Debug, Default)]
pub struct FloatLiterals {
    /// By what a dump would print. There is no number where two different ones print alike.
    by_spelling: FxHashMap<String, Option<f64>>,
    are_all_round: bool,
}

/// As C's `%e`, which LLVM uses.
pub(super) fn spell(ty: FloatType, bits: u128) -> String {
    match ty {
        FloatType::F32 => rounded(f32::from_bits(bits as u32).into()),
        FloatType::F64 => rounded(f64::from_bits(bits as u64)),
        _ => format!("APFloat({bits})"),
    }
}

fn rounded(number: f64) -> String {
    match format!("{number:.6e}").split_once('e') {
        Some((digits, exponent)) => {
            let exponent: i32 = exponent.parse().unwrap_or_default();
            format!("{digits}e{exponent:+03}")
        }
        None if number.is_nan() => "nan".to_owned(),
        None => number.to_string().to_uppercase(),
    }
}

/// Whether seven decimal digits say all there is to a number, as for 0.5 and unlike for 0.1.
fn is_round(number: f64) -> bool {
    let text = format!("{number:.40e}");
    let digits = text.split('e').next().unwrap_or_default();
    digits.trim_start_matches('-').trim_end_matches('0').len() <= "1.234567".len()
}

impl FloatLiterals {
    /// Collects those in some lines of IR.
    pub fn of<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut literals = Self {
            are_all_round: true,
            ..Self::default()
        };
        let words = lines
            .into_iter()
            .flat_map(|it| it.split([' ', ',', ')', '>', ']']));
        for number in words.filter_map(literal) {
            literals.are_all_round &= is_round(number);
            let known = literals.by_spelling.entry(rounded(number));
            known.or_insert(Some(number)).take_if(|it| *it != number);
        }
        literals
    }

    /// Gives a node with a rounded float its exact value, where only one is possible.
    pub fn make_exact(&self, node: &mut Node) {
        let (Detail::RoundedFloat(text), Some(ResultType::Known(ValueType::Float(ty)))) =
            (&node.detail, node.types.first())
        else {
            return;
        };
        let bits = match (ty, self.value(text)) {
            (FloatType::F32, Some(number)) => (number as f32).to_bits().into(),
            (FloatType::F64, Some(number)) => number.to_bits().into(),
            _ => return,
        };
        if *text == spell(*ty, bits) {
            node.detail = Detail::Float { ty: *ty, bits };
        }
    }

    fn value(&self, text: &Name) -> Option<f64> {
        let printed: f64 = text.parse().ok().filter(|it: &f64| !it.is_nan())?;
        match self.by_spelling.get(text.as_str()) {
            _ if printed == 0.0 || printed.is_infinite() => Some(printed),
            // A combine may have made the round number itself, which would print the same.
            Some(literal) => literal.filter(|it| *it == printed || !is_round(printed)),
            None => (self.are_all_round && is_round(printed)).then_some(printed),
        }
    }
}

fn literal(word: &str) -> Option<f64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(f64::from_bits),
        None => word.parse().ok().filter(|_| word.contains('.')),
    }
}

#[cfg(test)]
mod tests {
    use super::FloatLiterals;

    #[test]
    fn a_rounded_float_is_known_only_where_no_other_could_print_alike() {
        let value = |ir, text: &str| FloatLiterals::of([ir]).value(&text.into());
        assert_eq!(value("fdiv double %a, 2.0", "5.000000e-01"), Some(0.5));
        assert_eq!(value("fadd double %a, 0.1", "1.000000e-01"), Some(0.1));
        assert_eq!(value("fadd double %a, 0.50000001", "5.000000e-01"), None);
        assert_eq!(value("fadd double 0.1, 0.100000001", "1.000000e-01"), None);
        assert_eq!(value("fdiv double %a, 3.0", "3.333333e-01"), None);
    }
}
