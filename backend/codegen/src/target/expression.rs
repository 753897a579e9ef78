//! The C expressions of `ImmLeaf` and `SDNodeXForm`.
//!
//! LLVM compiles them. We read descriptions at run time, so we interpret the subset that such code
//! is usually written in.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::vec::IntoIter;

/// A function of one number, `Imm`.
#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Imm,
    Number(i64),
    /// The second operand is a call's `<N>`, or else unused.
    Apply(Operation, Box<[Expression; 2]>),
}

type Operation = fn(i64, i64) -> i64;

/// Bounds the depth of the tree, which is walked recursively.
const MAX_TOKENS: usize = 256;

/// From the loosest binding to the tightest.
const BINARY: [&[(&str, Operation)]; 10] = [
    &[("||", |a, b| i64::from(a != 0 || b != 0))],
    &[("&&", |a, b| i64::from(a != 0 && b != 0))],
    &[("|", |a, b| a | b)],
    &[("^", |a, b| a ^ b)],
    &[("&", |a, b| a & b)],
    &[
        ("==", |a, b| i64::from(a == b)),
        ("!=", |a, b| i64::from(a != b)),
    ],
    &[
        ("<", |a, b| i64::from(a < b)),
        ("<=", |a, b| i64::from(a <= b)),
        (">", |a, b| i64::from(a > b)),
        (">=", |a, b| i64::from(a >= b)),
    ],
    &[
        ("<<", |a, b| a.wrapping_shl(b as u32)),
        (">>", |a, b| a.wrapping_shr(b as u32)),
    ],
    &[("+", i64::wrapping_add), ("-", i64::wrapping_sub)],
    &[("*", i64::wrapping_mul)],
];

const UNARY: [(&str, Operation); 5] = [
    ("-", |a, _| a.wrapping_neg()),
    ("~", |a, _| !a),
    ("!", |a, _| i64::from(a == 0)),
    ("isPowerOf2_64", |a, _| i64::from(a.count_ones() == 1)),
    ("Log2_64", |a, _| 63 - i64::from(a.leading_zeros())),
];

const WITH_WIDTH: [(&str, Operation); 3] = [
    ("isInt", |a, width| i64::from(sign_extend(a, width) == a)),
    ("isUInt", |a, width| {
        i64::from(a.cast_unsigned().unbounded_shr(width as u32) == 0)
    }),
    ("SignExtend64", sign_extend),
];

fn sign_extend(value: i64, width: i64) -> i64 {
    value << (64 - width) >> (64 - width)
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
            return Err("the expression is too long".to_owned());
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
        let count = 1_i128 << number(width).ok().filter(|width| (1..64).contains(width))?;
        match function {
            "isInt" => Some(-count / 2..=count / 2 - 1),
            "isUInt" => Some(0..=count - 1),
            _ => None,
        }
    }

    pub(crate) fn evaluate(&self, imm: i64) -> i64 {
        match self {
            Self::Imm => imm,
            Self::Number(value) => *value,
            Self::Apply(operation, operands) => {
                operation(operands[0].evaluate(imm), operands[1].evaluate(imm))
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
            return Ok(Expression::apply(
                operation,
                self.unary()?,
                Expression::Number(0),
            ));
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
        match width {
            1..=64 => Ok(Expression::Number(width)),
            _ => Err(format!("the width {width} is not from 1 to 64")),
        }
    }
}

fn number(token: &str) -> Result<i64, String> {
    let digits = token.trim_end_matches(['u', 'U', 'l', 'L']);
    let value = match digits.strip_prefix("0x") {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
        None => digits.parse(),
    };
    let unknown = |_| format!("`{token}` is not a number, `Imm` or a known function");
    value.map(u64::cast_signed).map_err(unknown)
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
