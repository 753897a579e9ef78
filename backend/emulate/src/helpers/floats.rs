//! The helpers on floats. Each only brings its operands into the form that `float.ll` works on.

use object::Architecture;

use crate::machine::Machine;

/// A format, and what each family of names calls it.
#[derive(Clone, Copy)]
struct Format {
    ty: &'static str,
    width: u32,
    mantissa: u32,
    /// In libgcc's names.
    mode: &'static str,
    /// In the names of ARM and the MSP430.
    letter: char,
    /// In the names of C's library.
    suffix: &'static str,
}

const HALF: Format = Format {
    ty: "half",
    width: 16,
    mantissa: 10,
    mode: "hf",
    letter: 'h',
    suffix: "",
};
const FLOAT: Format = Format {
    ty: "float",
    width: 32,
    mantissa: 23,
    mode: "sf",
    letter: 'f',
    suffix: "f",
};
const DOUBLE: Format = Format {
    ty: "double",
    width: 64,
    mantissa: 52,
    mode: "df",
    letter: 'd',
    suffix: "",
};

/// A function of C's library, its number of operands, and what `float.ll` does it with.
const LIBRARY: [(&str, usize, &str, &str); 12] = [
    ("sqrt", 1, "sqrt", ""),
    ("fma", 3, "fma", ""),
    ("fmod", 2, "fmod", ""),
    ("fmin", 2, "pick", "$word 1, "),
    ("fmax", 2, "pick", "$word -1, "),
    ("rint", 1, "whole", "i64 0, i64 0, "),
    ("nearbyint", 1, "whole", "i64 0, i64 0, "),
    ("roundeven", 1, "whole", "i64 0, i64 0, "),
    ("trunc", 1, "whole", "i64 1, i64 1, "),
    ("floor", 1, "whole", "i64 1, i64 2, "),
    ("ceil", 1, "whole", "i64 2, i64 1, "),
    ("round", 1, "whole", "i64 3, i64 3, "),
];

/// A comparison's name, with a place for the format, and its result if the first operand is less,
/// equal, greater or unordered.
const COMPARISONS: [(&str, [i8; 4]); 13] = [
    ("__eq{mode}2", [-1, 0, 1, 1]),
    ("__ne{mode}2", [-1, 0, 1, 1]),
    ("__lt{mode}2", [-1, 0, 1, 1]),
    ("__le{mode}2", [-1, 0, 1, 1]),
    ("__gt{mode}2", [-1, 0, 1, -1]),
    ("__ge{mode}2", [-1, 0, 1, -1]),
    ("__unord{mode}2", [0, 0, 0, 1]),
    ("__aeabi_{letter}cmpeq", [0, 1, 0, 0]),
    ("__aeabi_{letter}cmplt", [1, 0, 0, 0]),
    ("__aeabi_{letter}cmple", [1, 1, 0, 0]),
    ("__aeabi_{letter}cmpgt", [0, 0, 1, 0]),
    ("__aeabi_{letter}cmpge", [0, 1, 1, 0]),
    ("__aeabi_{letter}cmpun", [0, 0, 0, 1]),
];

/// The IR of all of them.
pub(super) fn text(machine: &Machine) -> String {
    let mut text = String::new();
    for format in [FLOAT, DOUBLE] {
        let Format {
            mode,
            letter,
            suffix,
            ..
        } = format;
        for operation in ["add", "sub", "mul", "div"] {
            text += &arithmetic(&format!("__{operation}{mode}3"), format, 2, operation, "");
        }
        for (name, count, core, constants) in LIBRARY {
            text += &arithmetic(&format!("{name}{suffix}"), format, count, core, constants);
        }
        for (name, results) in COMPARISONS {
            let name = name
                .replace("{mode}", mode)
                .replace("{letter}", &letter.to_string());
            text += &comparison(&name, format, results);
        }
        text += &on_signs(format);
        for (integer, width) in [("si", 32), ("di", 64), ("ti", 128)] {
            text += &to_integer(&format!("__fix{mode}{integer}"), format, width);
            text += &to_integer(&format!("__fixuns{mode}{integer}"), format, width);
            text += &from_integer(&format!("__float{integer}{mode}"), format, width, true);
            text += &from_integer(&format!("__floatun{integer}{mode}"), format, width, false);
        }
    }
    // The older names, and on most machines the newer ones too, take a half as an integer.
    let bits = Format { ty: "i16", ..HALF };
    let half = match machine.architecture {
        Architecture::X86_64 | Architecture::I386 | Architecture::Aarch64 => HALF,
        Architecture::Riscv32 | Architecture::Riscv64 | Architecture::S390x => HALF,
        _ => bits,
    };
    let conversions = [
        ("__extendsfdf2", FLOAT, DOUBLE),
        ("__truncdfsf2", DOUBLE, FLOAT),
        ("__extendhfsf2", half, FLOAT),
        ("__extendhfdf2", half, DOUBLE),
        ("__truncsfhf2", FLOAT, half),
        ("__truncdfhf2", DOUBLE, half),
        ("__gnu_h2f_ieee", bits, FLOAT),
        ("__gnu_f2h_ieee", FLOAT, bits),
    ];
    text.extend(conversions.map(|(name, from, to)| conversion(name, from, to)));
    text
}

fn arithmetic(name: &str, format: Format, count: usize, core: &str, constants: &str) -> String {
    let operands: String = (0..count).map(|it| format!("i64 %d{it}, ")).collect();
    let call = format!(
        "  %bits = call i64 @dagdbg.{core}({operands}{constants}{})\n",
        format.shape()
    );
    format.header(format.ty, name, count) + &call + &format.footer()
}

fn comparison(name: &str, format: Format, results: [i8; 4]) -> String {
    let results: String = results.iter().map(|it| format!(", $word {it}")).collect();
    let call = format!("  %order = call $word @dagdbg.order(i64 %d0, i64 %d1{results})\n");
    format.header("$word", name, 2) + &call + "  ret $word %order\n}\n\n"
}

fn conversion(name: &str, from: Format, to: Format) -> String {
    let call = format!(
        "  %bits = call i64 @dagdbg.convert(i64 %d0, {}, {})\n",
        DOUBLE.shape(),
        to.shape()
    );
    from.header(to.ty, name, 1) + &call + &to.footer()
}

fn to_integer(name: &str, format: Format, width: u32) -> String {
    let result = format!("{}i{width}", if width == 32 { "signext " } else { "" });
    format.header(&result, name, 1)
        + "  %wide = call i128 @dagdbg.to_integer(i64 %d0)\n"
        + &resize("%value", "%wide", 128, width, "zext")
        + &format!("  ret i{width} %value\n}}\n\n")
}

fn from_integer(name: &str, format: Format, width: u32, is_signed: bool) -> String {
    let shape = format.shape();
    format!("define {} @{name}(i{width} %value) #0 {{\n", format.ty)
        + &resize(
            "%wide",
            "%value",
            width,
            128,
            if is_signed { "sext" } else { "zext" },
        )
        + &format!("  %bits = call i64 @dagdbg.from_integer(i128 %wide, i1 {is_signed}, {shape})\n")
        + &format.footer()
}

/// `fabs` and `copysign`, which must keep the bits of a NaN.
fn on_signs(format: Format) -> String {
    let Format {
        ty, width, suffix, ..
    } = format;
    let size = u64::MAX >> (65 - width);
    format!(
        "define {ty} @copysign{suffix}({ty} %a, {ty} %b) #0 {{
  %left = bitcast {ty} %a to i{width}
  %right = bitcast {ty} %b to i{width}
  %changes = xor i{width} %left, %right
  %size_changes = and i{width} %changes, {size}
  %bits = xor i{width} %right, %size_changes
  %result = bitcast i{width} %bits to {ty}
  ret {ty} %result
}}

define {ty} @fabs{suffix}({ty} %a) #0 {{
  %result = call {ty} @copysign{suffix}({ty} %a, {ty} 0.0)
  ret {ty} %result
}}

"
    )
}

impl Format {
    /// The arguments by which `float.ll` knows it.
    fn shape(&self) -> String {
        format!(
            "i64 {}, i64 {}",
            self.mantissa,
            self.width - self.mantissa - 1
        )
    }

    /// Starts a function of so many floats, and gives their bits as doubles in `%d0` and on.
    fn header(&self, result: &str, name: &str, count: usize) -> String {
        let (ty, width, shapes) = (
            self.ty,
            self.width,
            [self.shape(), DOUBLE.shape()].join(", "),
        );
        let parameters = Vec::from_iter((0..count).map(|it| format!("{ty} %p{it}"))).join(", ");
        let widen = |at| {
            format!("  %i{at} = bitcast {ty} %p{at} to i{width}\n")
                + &resize(&format!("%w{at}"), &format!("%i{at}"), width, 64, "zext")
                + &format!("  %d{at} = call i64 @dagdbg.convert(i64 %w{at}, {shapes})\n")
        };
        format!("define {result} @{name}({parameters}) #0 {{\n")
            + &String::from_iter((0..count).map(widen))
    }

    /// Returns `%bits` as a float.
    fn footer(&self) -> String {
        let (ty, width) = (self.ty, self.width);
        resize("%narrow", "%bits", 64, width, "zext")
            + &format!("  %result = bitcast i{width} %narrow to {ty}\n  ret {ty} %result\n}}\n\n")
    }
}

fn resize(result: &str, value: &str, from: u32, to: u32, extension: &str) -> String {
    let cast = match from.cmp(&to) {
        std::cmp::Ordering::Less => extension,
        std::cmp::Ordering::Equal => "bitcast",
        std::cmp::Ordering::Greater => "trunc",
    };
    format!("  {result} = {cast} i{from} {value} to i{to}\n")
}
