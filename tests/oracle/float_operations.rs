//! IR that applies each float operation to values at the edges of its type.
//!
//! On RISC-V the results are real. On MSP430 the runtime's stand-ins note the calls instead.

use std::fmt::{self, Write};

use crate::machine::Machine;

/// Some operations on one type, which make one program.
#[derive(Clone, Copy)]
pub(crate) struct Batch {
    float: Float,
    group: Group,
}

#[derive(Clone, Copy, PartialEq)]
struct Float {
    name: &'static str,
    bits: u32,
    fraction_bits: u32,
}

#[derive(Clone, Copy, Debug)]
enum Group {
    Arithmetic,
    Comparisons,
    Conversions,
    Maths,
}

const FLOATS: [Float; 4] = [
    Float::new("half", 16, 10),
    Float::new("float", 32, 23),
    Float::new("double", 64, 52),
    Float::new("fp128", 128, 112),
];
const HALF: Float = FLOATS[0];
const QUAD: Float = FLOATS[3];

const PREDICATES: &str = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
const ROUNDINGS: &str = "sqrt floor ceil trunc rint nearbyint round";
const TRANSCENDENTALS: &str = "sin cos tan exp exp2 log log2 log10";

/// Instructions that compute `%result` from the floats `%a` and `%b`.
struct Operation {
    name: String,
    code: String,
    result: Outcome,
}

enum Outcome {
    Integer(u32),
    /// One NaN is as good as another.
    Float(Float),
}

impl Batch {
    pub(crate) fn all(machine: Machine) -> impl Iterator<Item = Self> {
        use Group::{Arithmetic, Comparisons, Conversions, Maths};
        let floats = FLOATS.into_iter().filter(move |float| float.suits(machine));
        floats.flat_map(|float| {
            [Arithmetic, Comparisons, Conversions, Maths].map(|group| Self { float, group })
        })
    }

    pub(crate) fn program(self, machine: Machine) -> String {
        let operations = match self.group {
            Group::Arithmetic => self.float.arithmetic(),
            Group::Comparisons => self.float.comparisons(),
            Group::Conversions => self.float.conversions(machine),
            Group::Maths => self.float.maths(),
        };
        let mut text = self.float.driver(machine);
        let mut main = String::new();
        for (number, operation) in operations.iter().enumerate() {
            let (name, ty) = (&operation.name, self.float.name);
            let _ = write!(
                text,
                "\n@name{number} = constant [{} x i8] c\"{name}\\00\"\n\
                 define void @operation{number}({ty} %a, {ty} %b) {{\n{}\n{}\nret void\n}}\n",
                name.len() + 1,
                operation.code,
                operation.result.noting(),
            );
            let _ = writeln!(
                main,
                "call void @run(ptr @operation{number}, ptr @name{number})"
            );
        }
        format!("{text}\ndefine signext i16 @main() {{\n{main}ret i16 0\n}}\n")
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let group = format!("{:?}", self.group).to_lowercase();
        write!(f, "{}-{group}", self.float.name)
    }
}

impl Float {
    const fn new(name: &'static str, bits: u32, fraction_bits: u32) -> Self {
        Self {
            name,
            bits,
            fraction_bits,
        }
    }

    /// C has no `half` or `fp128` on MSP430.
    fn suits(self, machine: Machine) -> bool {
        !matches!(machine, Machine::Msp430 | Machine::Mips32) || ![HALF, QUAD].contains(&self)
    }

    fn sign(self) -> u128 {
        1 << (self.bits - 1)
    }

    fn infinity(self) -> u128 {
        self.sign() - (1 << self.fraction_bits)
    }

    /// The bits of the values to try.
    fn edges(self) -> Vec<u128> {
        let (sign, infinity, twice) = (self.sign(), self.infinity(), 1 << self.fraction_bits);
        let one = (sign >> 1) - twice;
        let (tie, nan) = (one + twice + twice / 4, infinity + twice / 2);
        let (third, large) = (one - 2 * twice + twice / 3, one + 14 * twice + twice / 7);
        let few = [one, sign | tie, third, nan, 0];
        let more = [
            sign,
            1,
            one + 1,
            tie,
            large,
            infinity - 1,
            infinity,
            sign | infinity,
        ];
        [&few[..], &more].concat()
    }

    /// `@run`, which calls an operation on each pair of values, and prints what was noted.
    fn driver(self, machine: Machine) -> String {
        let Self { name, bits, .. } = self;
        let mut edges = self.edges();
        if machine == Machine::Msp430 {
            // The stand-ins do not look at the values, and the simulator is slow.
            edges.truncate(3);
        }
        let values: Vec<_> = edges.iter().map(|edge| format!("i{bits} {edge}")).collect();
        let (count, values) = (values.len(), values.join(", "));
        format!(
            "@edges = global [{count} x i{bits}] [{values}], align 16
declare void @note(i64)
declare void @print_notes(ptr)

define void @run(ptr %operation, ptr %name) {{
entry:
  br label %loop
loop:
  %pair = phi i16 [ 0, %entry ], [ %next, %loop ]
  %i = udiv i16 %pair, {count}
  %j = urem i16 %pair, {count}
  %at.i = getelementptr {name}, ptr @edges, i16 %i
  %at.j = getelementptr {name}, ptr @edges, i16 %j
  %a = load {name}, ptr %at.i
  %b = load {name}, ptr %at.j
  call void %operation({name} %a, {name} %b)
  %next = add i16 %pair, 1
  %is.last = icmp eq i16 %next, {}
  br i1 %is.last, label %end, label %loop
end:
  call void @print_notes(ptr %name)
  ret void
}}
",
            count * count
        )
    }

    fn operation(self, name: &str, code: String) -> Operation {
        Operation::new(name, code, Outcome::Float(self))
    }

    fn intrinsic(self, name: &str, arguments: &[&str]) -> Operation {
        let Self { name: ty, bits, .. } = self;
        let typed: Vec<_> = arguments
            .iter()
            .map(|value| format!("{ty} {value}"))
            .collect();
        let call = format!(
            "%result = call {ty} @llvm.{name}.f{bits}({})",
            typed.join(", ")
        );
        self.operation(name, call)
    }

    fn arithmetic(self) -> Vec<Operation> {
        let ty = self.name;
        let binary = |name| self.operation(name, format!("%result = {name} {ty} %a, %b"));
        let mut operations = Vec::from(["fadd", "fsub", "fmul", "fdiv", "frem"].map(binary));
        operations.extend([
            self.operation("fneg", format!("%result = fneg {ty} %a")),
            self.intrinsic("fabs", &["%a"]),
            self.intrinsic("copysign", &["%a", "%b"]),
            self.operation(
                "two roundings",
                format!("%product = fmul {ty} %a, %b\n%result = fsub {ty} %product, %a"),
            ),
        ]);
        operations
    }

    fn comparisons(self) -> Vec<Operation> {
        let Self { name: ty, bits, .. } = self;
        let mut operations = Vec::new();
        for predicate in PREDICATES.split(' ') {
            let test = format!("fcmp {predicate} {ty} %a, %b");
            let select = format!("%holds = {test}\n%result = select i1 %holds, {ty} %a, {ty} %b");
            let branch = format!(
                "%holds = {test}\nbr i1 %holds, label %yes, label %no\n\
                 yes:\ncall void @note(i64 1)\nbr label %join\nno:\nbr label %join\n\
                 join:\n%result = phi {ty} [ %a, %yes ], [ %b, %no ]"
            );
            operations.extend([
                Operation::new(predicate, format!("%result = {test}"), Outcome::Integer(1)),
                self.operation(&format!("select {predicate}"), select),
                self.operation(&format!("branch {predicate}"), branch),
            ]);
        }
        for class in (0..10).map(|bit| 1 << bit).chain([3, 504, 516]) {
            let call = format!("%result = call i1 @llvm.is.fpclass.f{bits}({ty} %a, i32 {class})");
            operations.push(Operation::new(
                &format!("class {class}"),
                call,
                Outcome::Integer(1),
            ));
        }
        operations
    }

    fn conversions(self, machine: Machine) -> Vec<Operation> {
        let mut operations = Vec::new();
        for other in FLOATS
            .into_iter()
            .filter(|other| *other != self && other.suits(machine))
        {
            let cast = if other.bits > self.bits {
                "fpext"
            } else {
                "fptrunc"
            };
            let code = format!("%result = {cast} {} %a to {}", self.name, other.name);
            operations.push(other.operation(&format!("{cast} {}", other.name), code));
        }
        let widths: &[u32] = match machine {
            Machine::Msp430 => &[8, 16, 32, 64],
            Machine::Riscv64 => &[1, 8, 16, 24, 32, 33, 64, 100, 128],
            _ => &[1, 8, 16, 24, 32, 33, 64],
        };
        for &width in widths {
            for sign in ['s', 'u'] {
                operations.push(self.made_of_integer(sign, width));
                if machine != Machine::Msp430 && width > 1 {
                    operations.push(self.to_saturated(sign, width));
                }
                if machine != Machine::Msp430 || width >= 32 {
                    operations.push(self.to_integer(sign, width, machine));
                }
            }
        }
        operations
    }

    /// The integer is made of the operands' bits.
    fn made_of_integer(self, sign: char, width: u32) -> Operation {
        let Self { name: ty, bits, .. } = self;
        let code = format!(
            "%low = bitcast {ty} %a to i{bits}\n%high = bitcast {ty} %b to i{bits}\n\
             %bits = xor i{bits} %low, %high\n%wide = sext i{bits} %bits to i129\n\
             %integer = trunc i129 %wide to i{width}\n\
             %result = {sign}itofp i{width} %integer to {ty}"
        );
        self.operation(&format!("{sign}itofp i{width}"), code)
    }

    fn to_saturated(self, sign: char, width: u32) -> Operation {
        let Self { name: ty, bits, .. } = self;
        let name = format!("fpto{sign}i.sat.i{width}");
        let code = format!("%result = call i{width} @llvm.{name}.f{bits}({ty} %a)");
        Operation::new(&name, code, Outcome::Integer(width))
    }

    /// A value that might not fit would give poison, so it is passed over.
    fn to_integer(self, sign: char, width: u32, machine: Machine) -> Operation {
        let Self { name: ty, bits, .. } = self;
        let one = (self.sign() >> 1) - (1 << self.fraction_bits);
        let limit = (one + (u128::from(width - 1) << self.fraction_bits)).min(self.infinity());
        // An unsigned result also needs the sign to be clear; the stand-ins take any value.
        let mask = match (machine, sign) {
            (Machine::Msp430, _) => 0,
            (_, 's') => self.sign() - 1,
            _ => self.sign() | (self.sign() - 1),
        };
        let code = format!(
            "%raw = bitcast {ty} %a to i{bits}\n%size = and i{bits} %raw, {mask}\n\
             %fits = icmp ult i{bits} %size, {limit}\nbr i1 %fits, label %convert, label %skip\n\
             skip:\nret void\nconvert:\n%result = fpto{sign}i {ty} %a to i{width}"
        );
        Operation::new(
            &format!("fpto{sign}i i{width}"),
            code,
            Outcome::Integer(width),
        )
    }

    fn maths(self) -> Vec<Operation> {
        let unary = ROUNDINGS.split(' ').chain(TRANSCENDENTALS.split(' '));
        let mut operations: Vec<_> = unary.map(|name| self.intrinsic(name, &["%a"])).collect();
        let binary = |name| self.intrinsic(name, &["%a", "%b"]);
        operations.extend(["pow", "minnum", "maxnum"].map(binary));
        // How a fused operation on halves rounds depends on the type that it is done in.
        if self != HALF {
            operations.push(self.intrinsic("fma", &["%a", "%b", "%a"]));
        }
        operations.push(self.intrinsic("fmuladd", &["%a", "%b", "%a"]));
        operations
    }
}

impl Operation {
    fn new(name: &str, code: String, result: Outcome) -> Self {
        Self {
            name: name.to_owned(),
            code,
            result,
        }
    }
}

impl Outcome {
    /// Instructions that pass `%result` to `@note`.
    fn noting(&self) -> String {
        let (bits, code) = match *self {
            Self::Integer(bits) => (bits, format!("%noted = freeze i{bits} %result")),
            Self::Float(float @ Float { name, bits, .. }) => {
                let (magnitude, infinity) = (float.sign() - 1, float.infinity());
                let code = format!(
                    "%pattern = bitcast {name} %result to i{bits}\n\
                     %magnitude = and i{bits} %pattern, {magnitude}\n\
                     %is.nan = icmp ugt i{bits} %magnitude, {infinity}\n\
                     %noted = select i1 %is.nan, i{bits} -1, i{bits} %pattern"
                );
                (bits, code)
            }
        };
        match bits {
            ..64 => {
                format!("{code}\n%word = zext i{bits} %noted to i64\ncall void @note(i64 %word)")
            }
            64 => format!("{code}\ncall void @note(i64 %noted)"),
            _ => format!(
                "{code}\n%word = trunc i{bits} %noted to i64\ncall void @note(i64 %word)\n\
                 %rest = lshr i{bits} %noted, 64\n%top = trunc i{bits} %rest to i64\n\
                 call void @note(i64 %top)"
            ),
        }
    }
}
