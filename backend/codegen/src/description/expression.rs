//! The C expressions of leaves, transforms and rules.
//!
//! LLVM compiles them. We read descriptions at run time, so we interpret the subset that such code
//! is usually written in.

mod functions;
mod number;
mod parse;

use std::ops::RangeInclusive;

use number::Number;

use crate::int::Int;

/// A function of the values that a pattern or a rule has matched, which are numbered.
#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Fact(Fact, usize),
    Number(Number),
    /// The second operand of a function of one is unused.
    Apply(Operation, Box<[Expression; 2]>),
    /// `a ? b : c`, of which only one side is worked out.
    Choice(Box<[Expression; 3]>),
}

/// What an expression can ask about a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    /// Of a constant.
    Signed,
    Unsigned,
    Width,
    /// Of a symbol from the start of its object, and the size of that.
    Offset,
    Size,
    IsLocal,
    IsConstant,
    IsFrameIndex,
    HasOneUse,
}

/// Answers for the value of a number, or gives `None` if the question does not fit it.
pub(crate) type Facts<'f> = &'f dyn Fn(Fact, usize) -> Option<i64>;

/// The number of the value that a `$name` stands for.
pub(super) type Names<'n> = &'n dyn Fn(&str) -> Option<usize>;

type Operation = fn(Number, Number) -> Number;

impl Fact {
    pub(crate) fn of_constant(self, int: Int) -> Option<i64> {
        Some(match self {
            Self::Signed => int.signed() as i64,
            Self::Unsigned => int.unsigned() as i64,
            Self::Width => int.bits().into(),
            Self::IsConstant => 1,
            Self::IsFrameIndex => 0,
            Self::Offset | Self::Size | Self::IsLocal | Self::HasOneUse => return None,
        })
    }
}

impl Expression {
    /// Reads code about one value, which it calls `Imm` or `N`.
    pub(super) fn parse(code: &str) -> Result<Self, String> {
        parse::parse(code, None)
    }

    /// Reads code about the `$names` of a rule.
    pub(super) fn parse_with(code: &str, names: Names<'_>) -> Result<Self, String> {
        parse::parse(code, Some(names))
    }

    /// Whether code that cannot be read is meant for LLVM, rather than mistyped.
    pub(super) fn is_cpp(code: &str) -> bool {
        code.contains("->") || code.contains("::") || code.contains("(N")
    }

    /// The expression in some code, without `return` and `;`.
    pub(super) fn bare(code: &str) -> &str {
        let code = code.trim().trim_end_matches(';');
        code.strip_prefix("return").unwrap_or(code).trim()
    }

    /// The numbers that code accepts, if all that it does is to ask for a width.
    pub(crate) fn range(bare_code: &str) -> Option<RangeInclusive<i128>> {
        let [function, "<", width, ">", "(", "Imm", ")"] = parse::split_tokens(bare_code)[..]
        else {
            return None;
        };
        let width = Number::parse(width).map(Number::bits);
        let count = 1_i128 << width.filter(|width| (1..64).contains(width))?;
        match function {
            "isInt" => Some(-count / 2..=count / 2 - 1),
            "isUInt" => Some(0..=count - 1),
            _ => None,
        }
    }

    /// Its value for a constant.
    pub(crate) fn of(&self, int: Int) -> i64 {
        self.evaluate(&|fact, _| fact.of_constant(int)).unwrap_or(0)
    }

    pub(crate) fn holds(&self, facts: Facts<'_>) -> bool {
        self.value(facts).is_some_and(Number::is_true)
    }

    pub(crate) fn evaluate(&self, facts: Facts<'_>) -> Option<i64> {
        self.value(facts).map(Number::bits)
    }

    fn value(&self, facts: Facts<'_>) -> Option<Number> {
        Some(match self {
            Self::Fact(Fact::Unsigned, value) => Number::unsigned(facts(Fact::Unsigned, *value)?),
            Self::Fact(fact, value) => facts(*fact, *value)?.into(),
            Self::Number(value) => *value,
            Self::Apply(operation, operands) => {
                operation(operands[0].value(facts)?, operands[1].value(facts)?)
            }
            Self::Choice(parts) => match parts[0].value(facts)?.is_true() {
                true => parts[1].value(facts)?,
                false => parts[2].value(facts)?,
            },
        })
    }

    fn size(&self) -> usize {
        let parts: &[Self] = match self {
            Self::Apply(_, parts) => &**parts,
            Self::Choice(parts) => &**parts,
            _ => &[],
        };
        1 + parts.iter().map(Self::size).sum::<usize>()
    }
}

/// A number in the result of a pattern or a rule.
#[derive(Clone)]
pub(crate) enum Computed {
    Literal(i64),
    Variable(usize),
    Expression(Expression),
    /// By an `SDNodeXForm`.
    Transformed(Expression, Box<Computed>),
}

impl Computed {
    pub(crate) fn evaluate(&self, facts: Facts<'_>) -> Option<i64> {
        match self {
            Self::Literal(value) => Some(*value),
            Self::Variable(variable) => facts(Fact::Signed, *variable),
            Self::Expression(expression) => expression.evaluate(facts),
            Self::Transformed(expression, number) => match **number {
                Self::Variable(variable) => expression.evaluate(&|fact, _| facts(fact, variable)),
                _ => Some(expression.of(Int::from_signed(64, number.evaluate(facts)?.into()))),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Expression;
    use crate::int::Int;

    fn evaluate(code: &str, imm: i64) -> i64 {
        let expression = Expression::parse(code).unwrap();
        expression.of(Int::from_signed(64, imm.into()))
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
    fn the_usual_cpp_of_a_leaf_runs() {
        let of = |code, imm| {
            Expression::parse(code)
                .unwrap()
                .of(Int::from_signed(32, imm))
        };
        let high = "return getImm(N, (N->getZExtValue() >> 16) & 0xffff);";
        assert_eq!(of(high, -2), 0xffff);
        let negated = "return CurDAG->getTargetConstant(-N->getSExtValue(), SDLoc(N), MVT::i32);";
        assert_eq!(of(negated, -2), 2);
        let short = "// Whether it fits.\n if (N->getValueType(0) == MVT::i32) {
                       uint32_t V = N->getZExtValue(); return V == (unsigned short)V;
                     } else return false;";
        assert_eq!(
            [of(short, 65535), of(short, 65536), of(short, -1)],
            [1, 0, 0]
        );
        let scaled = "isShiftedInt<4, 2>(Imm) ? Imm / 4 : -99";
        assert_eq!(
            [of(scaled, -32), of(scaled, 30), of(scaled, 32)],
            [-8, -99, -99]
        );
    }

    #[test]
    fn mistakes_are_named() {
        let error = |code| Expression::parse(code).unwrap_err();
        assert_eq!(
            error("Value + 1"),
            "`Value` is not a number, `Imm` or a known function"
        );
        assert_eq!(error("(Imm"), "the expression ends too soon");
        assert_eq!(error("isInt<0>(Imm)"), "the width 0 is not from 1 to 64");
    }
}
