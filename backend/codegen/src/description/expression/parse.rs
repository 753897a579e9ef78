//! Reads an expression, or the few statements that such code has around one.

use super::functions::{self, BINARY, find};
use super::number::Number;
use super::{Expression, Fact, Names, Operation};

type Parsed<T = Expression> = Result<T, String>;

/// Bounds the depth and the size of the tree, which is walked recursively.
const MAX_TOKENS: usize = 256;

pub(super) fn parse(code: &str, names: Option<Names<'_>>) -> Parsed {
    let tokens = split_tokens(code);
    if tokens.len() > MAX_TOKENS {
        return Err(format!("the expression has over {MAX_TOKENS} tokens"));
    }
    let mut parser = Parser {
        rest: &tokens,
        names,
        locals: Vec::new(),
        room: MAX_TOKENS,
    };
    let expression = parser.statement()?;
    match parser.rest.first() {
        Some(token) => Err(format!("unexpected `{token}`")),
        None => Ok(expression),
    }
}

pub(super) fn split_tokens(code: &str) -> Vec<&str> {
    const PAIRS: [&str; 10] = ["||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "->", "::"];
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let mut tokens = Vec::new();
    for line in code.lines() {
        let mut rest = line.split("//").next().unwrap_or_default().trim_start();
        while let Some(first) = rest.chars().next() {
            let length = match rest.get(..2).filter(|it| PAIRS.contains(it)) {
                Some(pair) => pair.len(),
                None if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                None => first.len_utf8(),
            };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

struct Parser<'a> {
    rest: &'a [&'a str],
    /// `None` in code about `Imm` or `N`.
    names: Option<Names<'a>>,
    /// Each use of one is a copy of its value.
    locals: Vec<(&'a str, Expression)>,
    /// How much those copies may still add.
    room: usize,
}

fn apply(operation: Operation, left: Expression, right: Expression) -> Expression {
    Expression::Apply(operation, Box::new([left, right]))
}

fn apply_unary(operation: Operation, operand: Expression) -> Expression {
    apply(operation, operand, constant(false))
}

fn choice(parts: [Expression; 3]) -> Expression {
    Expression::Choice(Box::new(parts))
}

fn constant(value: impl Into<Number>) -> Expression {
    Expression::Number(value.into())
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Parsed<&'a str> {
        let token = self.rest.split_off_first();
        token
            .copied()
            .ok_or_else(|| "the expression ends too soon".to_owned())
    }

    /// Takes these tokens, if they all come next.
    fn eat(&mut self, tokens: &[&str]) -> bool {
        let comes_next = self.rest.iter().take(tokens.len()).eq(tokens);
        self.rest = &self.rest[if comes_next { tokens.len() } else { 0 }..];
        comes_next
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        match self.next()? {
            token if token == wanted => Ok(()),
            token => Err(format!("expected `{wanted}`, not `{token}`")),
        }
    }

    /// The value that the statements from here on return.
    fn statement(&mut self) -> Parsed {
        self.eat(&["const"]);
        if let Some(conversion) = self.type_name() {
            let name = self.next()?;
            self.expect("=")?;
            let value = apply_unary(conversion, self.expression()?);
            self.locals.push((name, value));
            self.expect(";")?;
            return self.statement();
        }
        if self.eat(&["if"]) {
            let (condition, then) = (self.in_brackets()?, self.statement()?);
            self.eat(&["else"]);
            return Ok(choice([condition, then, self.statement()?]));
        }
        if self.eat(&["{"]) {
            let inner = self.statement()?;
            return self.expect("}").map(|()| inner);
        }
        self.eat(&["return"]);
        let value = self.expression()?;
        self.eat(&[";"]);
        Ok(value)
    }

    fn type_name(&mut self) -> Option<Operation> {
        let (length, conversion) = [2, 1].into_iter().find_map(|length| {
            let words = self.rest.get(..length)?.join(" ");
            Some((length, find(&functions::TYPES, &words)?))
        })?;
        self.rest = &self.rest[length..];
        Some(conversion)
    }

    fn in_brackets(&mut self) -> Parsed {
        self.expect("(")?;
        let inner = self.expression()?;
        self.expect(")").map(|()| inner)
    }

    fn expression(&mut self) -> Parsed {
        let mut left = self.conjunction()?;
        while self.eat(&["||"]) {
            let right = apply_unary(functions::TRUTH, self.conjunction()?);
            left = choice([left, constant(true), right]);
        }
        if !self.eat(&["?"]) {
            return Ok(left);
        }
        let then = self.expression()?;
        self.expect(":")?;
        Ok(choice([left, then, self.expression()?]))
    }

    fn conjunction(&mut self) -> Parsed {
        let mut left = self.binary(0)?;
        while self.eat(&["&&"]) {
            let right = apply_unary(functions::TRUTH, self.binary(0)?);
            left = choice([left, right, constant(false)]);
        }
        Ok(left)
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(operators) = BINARY.get(level) else {
            return self.unary();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(operation) = self.rest.first().and_then(|token| find(operators, token)) {
            self.next()?;
            left = apply(operation, left, self.binary(level + 1)?);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        self.eat(&["llvm", "::"]);
        let token = self.next()?;
        if let Some(operation) = find(&functions::UNARY, token) {
            return Ok(apply_unary(operation, self.unary()?));
        }
        if let Some(operation) = find(&functions::WITH_WIDTH, token) {
            self.expect("<")?;
            let width = self.width(1)?;
            self.expect(">")?;
            return Ok(apply(operation, self.unary()?, constant(width)));
        }
        match (token, self.names) {
            ("(", _) => self.bracket_or_cast(),
            ("isShiftedInt", _) => self.is_shifted(functions::WITH_WIDTH[0].1),
            ("isShiftedUInt", _) => self.is_shifted(functions::WITH_WIDTH[1].1),
            ("true" | "false", _) => Ok(constant(token == "true")),
            (_, Some(names)) => self.about_names(token, names),
            (_, None) => self.about_one_value(token),
        }
    }

    fn bracket_or_cast(&mut self) -> Parsed {
        if let Some(conversion) = self.type_name() {
            self.expect(")")?;
            return Ok(apply_unary(conversion, self.unary()?));
        }
        let inner = self.expression()?;
        self.expect(")").map(|()| inner)
    }

    fn width(&mut self, least: i64) -> Parsed<i64> {
        match self.number_token()?.bits() {
            width if (least..=64).contains(&width) => Ok(width),
            width => Err(format!("the width {width} is not from {least} to 64")),
        }
    }

    fn number_token(&mut self) -> Parsed<Number> {
        let token = self.next()?;
        Number::parse(token).ok_or_else(|| format!("`{token}` is not a number"))
    }

    /// `<N, S>(x)`: a number of N bits, shifted left by S.
    fn is_shifted(&mut self, fits: Operation) -> Parsed {
        self.expect("<")?;
        let width = self.width(1)?;
        self.expect(",")?;
        let shift = self.width(0)?;
        self.expect(">")?;
        let value = self.in_brackets()?;
        let is_aligned = apply(
            functions::IS_ALIGNED,
            self.copy_of(&value)?,
            constant(shift),
        );
        let fits = apply(fits, value, constant((width + shift).min(64)));
        Ok(choice([is_aligned, fits, constant(false)]))
    }

    fn copy_of(&mut self, value: &Expression) -> Parsed {
        let room = self.room.checked_sub(value.size());
        self.room = room.ok_or("the expression is too large once its variables are put in")?;
        Ok(value.clone())
    }

    fn about_names(&mut self, token: &str, names: Names<'_>) -> Parsed {
        let variable = |token: &str| {
            let found = token.strip_prefix('$').and_then(names);
            found.ok_or_else(|| format!("`{token}` is not one of the matched $names"))
        };
        if let Some(fact) = find(&functions::FACTS, token) {
            self.expect("(")?;
            let variable = variable(self.next()?)?;
            return self.expect(")").map(|()| Expression::Fact(fact, variable));
        }
        match token.starts_with('$') {
            true => Ok(Expression::Fact(Fact::Signed, variable(token)?)),
            false => self.local_or_number(token, "a $name"),
        }
    }

    fn about_one_value(&mut self, token: &str) -> Parsed {
        match token {
            "Imm" => Ok(Expression::Fact(Fact::Signed, 0)),
            "N" if self.eat(&["->"]) => {
                let method = self.next()?;
                let fact = find(&functions::METHODS, method);
                let fact = fact.ok_or_else(|| format!("`N->{method}` is not known"))?;
                self.expect("(")?;
                self.skip_arguments().map(|()| Expression::Fact(fact, 0))
            }
            "MVT" if self.eat(&["::"]) => {
                let name = self.next()?;
                let width = name.strip_prefix('i').and_then(Number::parse);
                Ok(constant(
                    width.ok_or_else(|| format!("`MVT::{name}` is not known"))?,
                ))
            }
            _ if self.starts_constant_node(token) => {
                let value = self.expression()?;
                self.skip_arguments().map(|()| value)
            }
            _ => self.local_or_number(token, "`Imm`"),
        }
    }

    /// Takes what comes before the value in a call that makes a node of it.
    fn starts_constant_node(&mut self, token: &str) -> bool {
        let makers = ["getTargetConstant", "getSignedTargetConstant"];
        match token {
            "getImm" => self.eat(&["(", "N", ","]),
            "getI32Imm" | "getI64Imm" => self.eat(&["("]),
            "CurDAG" => makers
                .into_iter()
                .any(|maker| self.eat(&["->", maker, "("])),
            _ => false,
        }
    }

    /// Goes past the bracket that ends the current call.
    fn skip_arguments(&mut self) -> Parsed<()> {
        let mut depth = 1;
        while depth > 0 {
            match self.next()? {
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn local_or_number(&mut self, token: &str, subject: &str) -> Parsed {
        if let Some((_, value)) = self.locals.iter().rfind(|(name, _)| *name == token) {
            return self.copy_of(&value.clone());
        }
        let unknown = || format!("`{token}` is not a number, {subject} or a known function");
        Number::parse(token).map(constant).ok_or_else(unknown)
    }
}
