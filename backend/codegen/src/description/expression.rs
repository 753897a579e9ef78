//! The C expressions of `ImmLeaf` and `SDNodeXForm`.
//!
//! LLVM compiles them. We read descriptions at run time, so we interpret the subset that such code
//! is usually written in.

mod number;

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::vec::IntoIter;

use number::{Kind, Number};

/// A function of one number, `Imm`, which is an `int64_t`.
#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Imm,
    Number(Number),
    /// The second operand is a call's `<N>`, or else unused.
    Apply(Operation, Box<[Expression; 2]>),
}

type Operation = fn(Number, Number) -> Number;

/// Bounds the depth of the tree, which is walked recursively.
const MAX_TOKENS: usize = 256;

/// From the loosest binding to the tightest.
const BINARY: [&[(&str, Operation)]; 10] = [
    &[("||", |a, b| (a.is_true() || b.is_true()).into())],
    &[("&&", |a, b| (a.is_true() && b.is_true()).into())],
    &[("|", |a, b| a.combine(b, |a, b| a | b))],
    &[("^", |a, b| a.combine(b, |a, b| a ^ b))],
    &[("&", |a, b| a.combine(b, |a, b| a & b))],
    &[
        ("==", |a, b| a.compare(b).is_eq().into()),
        ("!=", |a, b| a.compare(b).is_ne().into()),
    ],
    &[
        ("<", |a, b| a.compare(b).is_lt().into()),
        ("<=", |a, b| a.compare(b).is_le().into()),
        (">", |a, b| a.compare(b).is_gt().into()),
        (">=", |a, b| a.compare(b).is_ge().into()),
    ],
    &[
        ("<<", |a, b| a.map(|a| a.wrapping_shl(b.bits() as u32))),
        (">>", |a, b| a.map(|a| a.wrapping_shr(b.bits() as u32))),
    ],
    &[
        ("+", |a, b| a.combine(b, i128::wrapping_add)),
        ("-", |a, b| a.combine(b, i128::wrapping_sub)),
    ],
    &[("*", |a, b| a.combine(b, i128::wrapping_mul))],
];

const UNARY: [(&str, Operation); 5] = [
    ("-", |a, _| a.map(|a| -a)),
    ("~", |a, _| a.map(|a| !a)),
    ("!", |a, _| (!a.is_true()).into()),
    ("isPowerOf2_64", |a, _| (a.bits().count_ones() == 1).into()),
    ("Log2_64", |a, _| {
        Number::new(63 - i128::from(a.bits().leading_zeros()), Kind::Unsigned)
    }),
];

const WITH_WIDTH: [(&str, Operation); 3] = [
    ("isInt", |a, width| {
        (sign_extend(a, width).bits() == a.bits()).into()
    }),
    ("isUInt", |a, width| {
        (a.bits().cast_unsigned().unbounded_shr(width.bits() as u32) == 0).into()
    }),
    ("SignExtend64", sign_extend),
];

fn sign_extend(value: Number, width: Number) -> Number {
    let unused = 64 - width.bits();
    (value.bits() << unused >> unused).into()
}

fn find(table: &[(&str, Operation)], token: &str) -> Option<Operation> {
    table
        .iter()
        .find(|(name, _)| *name == token)
        .map(|(_, operation)| *operation)
}

impl Expression {
    /// Reads `return EXPRESSION;`, or the expression alone.
    pub(super) fn parse(code: &str) -> Result<Self, String> {
        let tokens = split_tokens(code);
        if tokens.len() > MAX_TOKENS {
            return Err(format!("the expression has over {MAX_TOKENS} tokens"));
        }
        let mut parser = Parser(tokens.into_iter().peekable());
        parser.0.next_if_eq(&"return");
        let expression = parser.binary(0)?;
        parser.0.next_if_eq(&";");
        match parser.0.next() {
            Some(token) => Err(format!("unexpected `{token}`")),
            None => Ok(expression),
        }
    }

    /// The expression in some code, without `return` and `;`.
    pub(super) fn bare(code: &str) -> &str {
        let code = code.trim().trim_end_matches(';');
        code.strip_prefix("return").unwrap_or(code).trim()
    }

    /// The numbers that code accepts, if all that it does is to ask for a width.
    pub(crate) fn range(bare_code: &str) -> Option<RangeInclusive<i128>> {
        let [function, "<", width, ">", "(", "Imm", ")"] = split_tokens(bare_code)[..] else {
            return None;
        };
        let count = 1_i128
            << Number::parse(width)
                .map(Number::bits)
                .filter(|width| (1..64).contains(width))?;
        match function {
            "isInt" => Some(-count / 2..=count / 2 - 1),
            "isUInt" => Some(0..=count - 1),
            _ => None,
        }
    }

    pub(crate) fn evaluate(&self, imm: i64) -> i64 {
        self.value(imm).bits()
    }

    fn value(&self, imm: i64) -> Number {
        match self {
            Self::Imm => imm.into(),
            Self::Number(value) => *value,
            Self::Apply(operation, operands) => {
                operation(operands[0].value(imm), operands[1].value(imm))
            }
        }
    }

    fn apply(operation: Operation, left: Self, right: Self) -> Self {
        Self::Apply(operation, Box::new([left, right]))
    }
}

fn split_tokens(code: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_pair = |text: &&str| BINARY.iter().any(|level| find(level, text).is_some());
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match rest.get(..2).filter(is_pair) {
            Some(pair) => pair.len(),
            None if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            None => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

struct Parser<'a>(Peekable<IntoIter<&'a str>>);

impl<'a> Parser<'a> {
    fn next(&mut self) -> Result<&'a str, String> {
        self.0
            .next()
            .ok_or_else(|| "the expression ends too soon".to_owned())
    }

    fn expect(&mut self, wanted: &str) -> Result<(), String> {
        match self.next()? {
            token if token == wanted => Ok(()),
            token => Err(format!("expected `{wanted}`, not `{token}`")),
        }
    }

    fn binary(&mut self, level: usize) -> Result<Expression, String> {
        let Some(operators) = BINARY.get(level) else {
            return self.unary();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(operation) = self.0.peek().and_then(|token| find(operators, token)) {
            self.0.next();
            left = Expression::apply(operation, left, self.binary(level + 1)?);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression, String> {
        let token = self.next()?;
        if let Some(operation) = find(&UNARY, token) {
            return Ok(Expression::apply(operation, self.unary()?, Expression::Imm));
        }
        if let Some(operation) = find(&WITH_WIDTH, token) {
            let width = self.width()?;
            return Ok(Expression::apply(operation, self.unary()?, width));
        }
        match token {
            "Imm" => Ok(Expression::Imm),
            "(" => {
                let inner = self.binary(0)?;
                self.expect(")").map(|()| inner)
            }
            _ => number(token).map(Expression::Number),
        }
    }

    fn width(&mut self) -> Result<Expression, String> {
        self.expect("<")?;
        let width = number(self.next()?)?;
        self.expect(">")?;
        match width.bits() {
            1..=64 => Ok(Expression::Number(width)),
            width => Err(format!("the width {width} is not from 1 to 64")),
        }
    }
}

fn number(token: &str) -> Result<Number, String> {
    let unknown = || format!("`{token}` is not a number, `Imm` or a known function");
    Number::parse(token).ok_or_else(unknown)
}

#[cfg(test)]
mod tests {
    use super::Expression;

    fn evaluate(code: &str, imm: i64) -> i64 {
        Expression::parse(code).unwrap().evaluate(imm)
    }

    #[test]
    fn widths_have_exact_bounds() {
        let fits = |code, imm| evaluate(code, imm) == 1;
        assert!(fits("return isInt<12>(Imm);", -2048) && fits("isInt<12>(Imm)", 2047));
        assert!(!fits("isInt<12>(Imm)", -2049) && !fits("isInt<12>(Imm)", 2048));
        assert!(fits("isUInt<5>(Imm)", 31) && !fits("isUInt<5>(Imm)", 32));
        assert!(!fits("isUInt<5>(Imm)", -1));
    }

    #[test]
    fn only_a_plain_width_is_a_range() {
        let range = |code| Expression::range(Expression::bare(code));
        assert_eq!(range(" return isInt<12>(Imm); "), Some(-2048..=2047));
        assert_eq!(range("isUInt<5>( Imm )"), Some(0..=31));
        assert_eq!(range("isInt<12>(Imm + 1)"), None);
    }

    #[test]
    fn operators_bind_as_in_c() {
        assert_eq!(evaluate("1 + 2 * Imm << 1 | 1", 3), 15);
        assert_eq!(evaluate("Imm - 1 - 1", 5), 3);
        assert_eq!(evaluate("Imm > 0 && Imm <= 4 || !Imm", 0), 1);
        assert_eq!(evaluate("Log2_64(Imm) + SignExtend64<4>(0xfULL)", 8), 2);
    }

    /// The values are those that clang computes for the same code.
    #[test]
    fn literals_have_the_base_and_the_type_that_c_gives_them() {
        for (code, imm, expected) in [
            ("010 + 0b11 + 0X1f", 0, 42),
            ("Imm < 32ULL", -5, 0),
            ("Imm < 32U", -5, 1),
            ("Imm & ~0xfU", -1, 0xffff_fff0),
            ("-0x80000000", 0, 0x8000_0000),
            ("-2147483648", 0, -0x8000_0000),
            ("1 << 31", 0, -0x8000_0000),
            ("(Imm + 0ULL) >> 60", -1, 15),
            ("Imm >> 60ULL", -1, -1),
            ("Imm < 0x8000000000000000", -1, 0),
            ("Log2_64(Imm) - 1 < 5", 1, 0),
        ] {
            assert_eq!(evaluate(code, imm), expected, "{code}");
        }
        assert!(Expression::parse("09").is_err() && Expression::parse("1uu").is_err());
    }

    #[test]
    fn mistakes_are_named() {
        let error = |code| Expression::parse(code).unwrap_err();
        assert_eq!(
            error("N->getValue()"),
            "`N` is not a number, `Imm` or a known function"
        );
        assert_eq!(error("(Imm"), "the expression ends too soon");
        assert_eq!(error("isInt<0>(Imm)"), "the width 0 is not from 1 to 64");
    }
}
