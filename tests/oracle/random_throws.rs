//! Seeded C++ programs that throw, catch and clean up, with more live values than registers.
//!
//! Each function prints a digest of its variables, so a value that is lost on the way to a landing
//! pad changes the output.

use std::fmt::Write;

use fastrand::Rng;

use crate::machine::Machine;

const FUNCTIONS: usize = 6;
const DEEPEST: usize = 3;

const PRELUDE: &str = r#"extern "C" int printf(const char *, ...);
#define KEPT __attribute__((noinline))
struct Base { unsigned code; };
struct Derived : Base {};
struct Large { unsigned words[5]; };
struct Guard {
  unsigned value;
  ~Guard() { printf("~%x\n", value); }
};
KEPT unsigned risk(unsigned x) {
  switch (x % 23) {
    case 0: throw int(x);
    case 1: throw char(x);
    case 2: throw Base{x};
    case 3: { Derived derived; derived.code = x; throw derived; }
  }
  return x * 2654435761u >> 3;
}
KEPT unsigned filtered(unsigned x) throw(char, Base, int) { return risk(x) + 1; }
KEPT Large large(Large in) { in.words[1] += risk(in.words[0]); return in; }
KEPT unsigned many(unsigned first, ...) { return risk(first) + 2; }
KEPT void touch(unsigned *words) { words[0] += 1; }
void (*volatile indirect)(unsigned) = [](unsigned x) { risk(x); };
"#;

pub(crate) fn program(seed: u64, machine: Machine) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = PRELUDE.to_owned();
    for number in 0..FUNCTIONS {
        let function = Function {
            number,
            variables: random.usize(2..24),
            has_floats: machine.has_float_registers(),
            random: random.fork(),
        };
        text += &function.write();
    }
    text += "int main() {\n  for (unsigned x = 0; x < 12; x++) {\n";
    for number in 0..FUNCTIONS {
        let call = format!(r#"printf("%x\n", f{number}(x));"#);
        let _ = writeln!(
            text,
            r#"    try {{ {call} }} catch (...) {{ printf("thrown\n"); }}"#
        );
    }
    text + "  }\n}\n"
}

struct Function {
    number: usize,
    variables: usize,
    has_floats: bool,
    random: Rng,
}

impl Function {
    fn write(mut self) -> String {
        let real = if self.has_floats {
            "double"
        } else {
            "unsigned"
        };
        let mut text = format!(
            "KEPT unsigned f{}(unsigned x) {{\n{real} real = x;\n",
            self.number
        );
        for variable in 0..self.variables {
            let _ = writeln!(text, "unsigned v{variable} = x * {}u;", self.random.u32(..));
        }
        match self.random.u8(..4) {
            0 => text += "unsigned words[x % 5 + 1];\n",
            1 => text += "unsigned words[9000];\n",
            _ => text += "unsigned words[1];\n",
        }
        text += "words[0] = x;\ntouch(words);\n";
        text += &self.attempt(0);
        text += &self.statements(1);
        let digest = (0..self.variables).fold("words[0]".to_owned(), |digest, variable| {
            format!("({digest}) * 31 + v{variable}")
        });
        text + &format!("return {digest} + unsigned(real);\n}}\n")
    }

    fn variable(&mut self) -> String {
        format!("v{}", self.random.usize(..self.variables))
    }

    fn statements(&mut self, depth: usize) -> String {
        (0..self.random.usize(1..5))
            .map(|_| self.statement(depth) + "\n")
            .collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let [a, b, c] = [(); 3].map(|()| self.variable());
        let kinds = if depth < DEEPEST { 15 } else { 10 };
        match self.random.u8(..kinds) {
            0 => format!("{a} = {};", self.random.u8(..4)),
            1 => format!("{a} = {b}; {b} += {c} >> 1;"),
            2 => format!("real += {a} % 16;"),
            3 => format!("{a} = filtered({b}) + {c};"),
            4 => format!("{a} ^= large({{{{{b}, {c}}}}}).words[1];"),
            5 => format!("{a} += many({b}, 1, 2, 3, 4, 5, 6, 7, 8, {c});"),
            6 => format!("indirect({a} + {b});"),
            7 if self.number > 0 => format!("{a} += f{}({b});", self.random.usize(..self.number)),
            7..=9 => format!("{a} = risk({b} + {c});"),
            10 => format!("{{ Guard guard{{{a}}};\n{}}}", self.statements(depth + 1)),
            11 => format!("if ({a} & 4) {{\n{}}}", self.statements(depth + 1)),
            12 => {
                let body = self.attempt(depth + 1);
                format!("for (unsigned n = {a} % 3 + 1; n; n--) {{\n{body}{b} += n;\n}}")
            }
            _ => self.attempt(depth + 1),
        }
    }

    /// A `try` with some of the handlers.
    fn attempt(&mut self, depth: usize) -> String {
        let mut text = format!("try {{\n{}}}", self.statements(depth));
        let mut handlers = vec![
            ("int thrown", "thrown"),
            ("Derived &thrown", "thrown.code + 1"),
            ("Base &thrown", "thrown.code"),
            ("char thrown", "thrown"),
            ("...", "7"),
        ];
        let certain = self.random.usize(..handlers.len());
        let certain = handlers[certain];
        handlers.retain(|handler| *handler == certain || self.random.bool());
        for (caught, value) in handlers {
            let (changed, more) = (self.variable(), self.statement(DEEPEST));
            let again = if self.random.u8(..8) == 0 {
                "throw;"
            } else {
                ""
            };
            let _ = write!(
                text,
                " catch ({caught}) {{ {changed} += {value}; {more} {again} }}"
            );
        }
        text + "\n"
    }
}
