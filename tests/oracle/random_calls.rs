//! Seeded pairs of C files: one calls functions of many signatures, and the other defines them.
//!
//! dagdbg compiles one and clang the other, and each prints the values that did not arrive.

use std::fmt::Write;

use fastrand::Rng;

use crate::machine::Machine;

const FUNCTIONS: usize = 12;

/// Floats are compared by their bits, so MSP430 needs no float library.
const PRELUDE: &str = r#"#include <stdarg.h>
int printf(const char *, ...);
int memcmp(const void *, const void *, __SIZE_TYPE__);
#define CHECK(holds) if (!(holds)) printf("%s:%d\n", SIDE, __LINE__)
#define SAME_BITS(type, a, b) ({ type x = a, y = b; !memcmp(&x, &y, sizeof x); })
"#;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Caller,
    Callee,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Caller, Self::Callee];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Caller => "caller",
            Self::Callee => "callee",
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Caller => Self::Callee,
            Self::Callee => Self::Caller,
        }
    }
}

pub(crate) fn program(seed: u64, side: Side, machine: Machine) -> String {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        machine,
        types: String::new(),
        type_count: 0,
    };
    let (mut functions, mut main) = (String::new(), String::new());
    for number in 0..FUNCTIONS {
        let call = generator.call(number);
        functions += &match side {
            Side::Caller => call.caller(),
            Side::Callee => call.callee(),
        };
        let _ = writeln!(main, "  call_{}();", call.name);
    }
    if side == Side::Caller {
        let _ = write!(functions, "int main(void) {{\n{main}  return 0;\n}}\n");
    }
    let (side, types) = (side.name(), generator.types);
    format!("#define SIDE \"{side}\"\n{PRELUDE}\n{types}\n{functions}")
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Varargs promote it, so it cannot be one.
    Narrow,
    Integer,
    Float,
    Double,
}

const SCALARS: [(&str, Kind); 15] = [
    ("_Bool", Kind::Narrow),
    ("signed char", Kind::Narrow),
    ("unsigned char", Kind::Narrow),
    ("short", Kind::Narrow),
    ("unsigned short", Kind::Narrow),
    ("int", Kind::Integer),
    ("unsigned", Kind::Integer),
    ("long", Kind::Integer),
    ("unsigned long", Kind::Integer),
    ("long long", Kind::Integer),
    ("unsigned long long", Kind::Integer),
    ("char *", Kind::Integer),
    ("float", Kind::Float),
    ("double", Kind::Double),
    ("long double", Kind::Double),
];

/// A type, and one value of it.
struct Value {
    ty: String,
    initializer: String,
    leaves: Vec<Leaf>,
    may_be_vararg: bool,
}

/// A scalar within a value.
struct Leaf {
    /// Such as `.m1[2]`.
    path: String,
    ty: &'static str,
    is_float: bool,
    literal: String,
}

struct Call {
    name: String,
    result: Value,
    fixed: Vec<Value>,
    varargs: Vec<Value>,
    is_indirect: bool,
}

struct Generator {
    random: Rng,
    machine: Machine,
    /// The typedefs so far.
    types: String,
    type_count: usize,
}

impl Generator {
    fn call(&mut self, number: usize) -> Call {
        // Enough to use up the registers now and then.
        let most = if self.machine == Machine::Msp430 {
            5
        } else {
            11
        };
        let is_variadic = self.random.u8(..3) == 0;
        let mut fixed: Vec<_> = (0..self.random.usize(1..=most))
            .map(|_| self.value(0))
            .collect();
        let mut varargs = Vec::new();
        if is_variadic {
            let kept = self.random.usize(..fixed.len());
            fixed.truncate(kept);
            fixed.push(self.vararg());
            varargs.extend((0..self.random.usize(1..=most)).map(|_| self.vararg()));
        }
        Call {
            name: format!("f{number}"),
            result: self.value(0),
            fixed,
            varargs,
            is_indirect: self.random.u8(..4) == 0,
        }
    }

    fn vararg(&mut self) -> Value {
        loop {
            let value = self.value(0);
            if value.may_be_vararg {
                return value;
            }
        }
    }

    fn value(&mut self, depth: u8) -> Value {
        match self.random.u8(..12) {
            0..3 if depth < 2 => self.structure(depth),
            3 if depth == 0 => self.vector(),
            4 if self.machine == Machine::Riscv64 => self.scalar("__int128", Kind::Integer),
            _ => {
                let (ty, kind) = SCALARS[self.random.usize(..SCALARS.len())];
                self.scalar(ty, kind)
            }
        }
    }

    fn scalar(&mut self, ty: &'static str, kind: Kind) -> Value {
        let (low, high) = (self.random.u64(..), self.random.u64(..));
        let is_float = matches!(kind, Kind::Float | Kind::Double);
        let literal = match ty {
            "_Bool" => format!("{}", low & 1),
            "__int128" => format!("(__int128)((unsigned __int128){high:#x} << 64 | {low:#x})"),
            _ if is_float => format!("({ty})-0x1.{high:x}{low:x}p{}L", low % 40),
            _ => format!("({ty}){low:#x}"),
        };
        Value {
            ty: ty.to_owned(),
            initializer: literal.clone(),
            leaves: vec![Leaf {
                path: String::new(),
                ty,
                is_float,
                literal,
            }],
            may_be_vararg: matches!(kind, Kind::Integer | Kind::Double),
        }
    }

    fn vector(&mut self) -> Value {
        let elements = [SCALARS[2], SCALARS[3], SCALARS[5], SCALARS[9], SCALARS[12]];
        let (ty, kind) = elements[self.random.usize(..elements.len())];
        let fewest = match self.machine {
            // clang crashes if there is only one element.
            Machine::Msp430 => 1,
            // clang passes a vector that is smaller than a word at one end of it, and its `va_arg` reads the other.
            Machine::Mips32 if kind == Kind::Narrow => 2,
            _ => 0,
        };
        let count = 1 << self.random.u8(fewest..3);
        let parts = (0..count).map(|index| (format!("[{index}]"), self.scalar(ty, kind)));
        let parts = parts.collect();
        let definition = format!("{ty} __attribute__((vector_size({count} * sizeof({ty}))))");
        self.aggregate(&definition, parts)
    }

    fn structure(&mut self, depth: u8) -> Value {
        let (mut members, mut parts) = (String::new(), Vec::new());
        for number in 0..self.random.usize(1..=3) {
            if self.random.u8(..5) == 0 {
                let count = self.random.usize(1..=5);
                let _ = write!(members, " unsigned char m{number}[{count}];");
                parts.extend((0..count).map(|index| {
                    let byte = self.scalar("unsigned char", Kind::Narrow);
                    (format!(".m{number}[{index}]"), byte)
                }));
            } else {
                let member = self.value(depth + 1);
                let _ = write!(members, " {} m{number};", member.ty);
                parts.push((format!(".m{number}"), member));
            }
        }
        let attribute = match self.random.u8(..8) {
            0 => "__attribute__((packed)) ",
            1 if self.machine != Machine::Msp430 => "__attribute__((aligned(16))) ",
            _ => "",
        };
        self.aggregate(&format!("struct {attribute}{{{members} }}"), parts)
    }

    /// Each of the `parts` comes with its path.
    fn aggregate(&mut self, definition: &str, parts: Vec<(String, Value)>) -> Value {
        self.type_count += 1;
        let ty = format!("T{}", self.type_count);
        let _ = writeln!(self.types, "typedef {definition} {ty};");
        let initializers: Vec<_> = parts.iter().map(|(_, part)| &*part.initializer).collect();
        let initializer = format!("{{{}}}", initializers.join(", "));
        let leaves = parts.into_iter().flat_map(|(path, part)| {
            part.leaves.into_iter().map(move |leaf| Leaf {
                path: format!("{path}{}", leaf.path),
                ..leaf
            })
        });
        Value {
            ty,
            initializer,
            leaves: leaves.collect(),
            // For MSP430, clang passes an aggregate one way and its `va_arg` reads it in another.
            may_be_vararg: self.machine != Machine::Msp430,
        }
    }
}

impl Value {
    fn expression(&self) -> String {
        if self.initializer.starts_with('{') {
            format!("({}){}", self.ty, self.initializer)
        } else {
            self.initializer.clone()
        }
    }

    /// Statements that compare `variable` with this value.
    fn checks(&self, variable: &str) -> String {
        let check = |Leaf {
                         path,
                         ty,
                         is_float,
                         literal,
                     }: &Leaf| {
            if *is_float {
                format!("  CHECK(SAME_BITS({ty}, {variable}{path}, {literal}));\n")
            } else {
                format!("  CHECK({variable}{path} == {literal});\n")
            }
        };
        self.leaves.iter().map(check).collect()
    }
}

impl Call {
    fn prototype(&self) -> String {
        let parameter = |(index, value): (usize, &Value)| format!("{} p{index}", value.ty);
        let mut parameters: Vec<_> = self.fixed.iter().enumerate().map(parameter).collect();
        parameters.extend((!self.varargs.is_empty()).then(|| "...".to_owned()));
        format!(
            "{} {}({})",
            self.result.ty,
            self.name,
            parameters.join(", ")
        )
    }

    fn caller(&self) -> String {
        let Self { name, result, .. } = self;
        let arguments = self.fixed.iter().chain(&self.varargs);
        let arguments: Vec<_> = arguments.map(Value::expression).collect();
        let qualifier = if self.is_indirect {
            "volatile"
        } else {
            "const"
        };
        format!(
            "{};\nvoid call_{name}(void) {{\n  __typeof__({name}) *{qualifier} callee = {name};\n  \
             {} result = callee({});\n{}}}\n\n",
            self.prototype(),
            result.ty,
            arguments.join(", "),
            result.checks("result"),
        )
    }

    fn callee(&self) -> String {
        let mut body = String::new();
        for (index, value) in self.fixed.iter().enumerate() {
            body += &value.checks(&format!("p{index}"));
        }
        if !self.varargs.is_empty() {
            let _ = writeln!(
                body,
                "  va_list list;\n  va_start(list, p{});",
                self.fixed.len() - 1
            );
            for (index, value) in self.varargs.iter().enumerate() {
                let _ = writeln!(body, "  {0} v{index} = va_arg(list, {0});", value.ty);
                body += &value.checks(&format!("v{index}"));
            }
            body += "  va_end(list);\n";
        }
        format!(
            "{} {{\n{body}  return {};\n}}\n\n",
            self.prototype(),
            self.result.expression()
        )
    }
}
