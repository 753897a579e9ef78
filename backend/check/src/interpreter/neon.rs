//! The intrinsics of ARM's vector unit on integers that generic operations can do.

use dagdbg_ir::Flags;

use super::compute::each;
use crate::operation::{MULTIPLY, Operation};
use crate::program::{Stop, Value};
use crate::word::Sign::{self, Signed, Unsigned};
use crate::word::Word;

/// An operation's name without its sign, and its generic node, in which `*` is `s` or `u`.
const LANE_BY_LANE: [(&str, &str); 7] = [
    ("min", "*min"),
    ("max", "*max"),
    ("qadd", "*addsat"),
    ("qsub", "*subsat"),
    ("abd", "abd*"),
    ("hadd", "avgfloor*"),
    ("rhadd", "avgceil*"),
];

/// `None` if it is none of them. The result's lanes have `width` bits.
pub(super) fn apply(stem: &str, values: &[Value], width: u32) -> Option<Result<Value, Stop>> {
    let run = |operation, operands: &[&[Word]]| each(operation, Flags::default(), width, operands);
    let (name, sign) = match stem {
        "aarch64.neon.addp" | "arm.neon.vpadd" => ("addp", Signed),
        "aarch64.neon.abs" | "arm.neon.vabs" => ("abs", Signed),
        _ => name_and_sign(stem)?,
    };
    let generic = |name: &str| {
        let (_, node) = LANE_BY_LANE.iter().find(|(known, _)| *known == name)?;
        Some(Operation::named(&node.replace('*', if sign == Signed { "s" } else { "u" }))?.0)
    };
    Some(match (name, values) {
        ("abs", [a]) if a[0].width == width => run(Operation::Absolute, &[a]),
        ("qxtn" | "qmovn", [a]) => Ok(a.iter().map(|it| saturated(it, sign, width)).collect()),
        (_, [a, b]) if a.len() != b.len() || a[0].width != b[0].width => return None,
        ("mull", [a, b]) => {
            let widen = |it: &Value| run(Operation::Resize(sign), &[it]);
            widen(a).and_then(|a| run(MULTIPLY, &[&a, &widen(b)?]))
        }
        (_, [a, _]) if a[0].width != width => return None,
        ("addp" | "minp" | "maxp" | "pmin" | "pmax", [a, b]) => {
            let operation = generic(name.trim_matches('p')).unwrap_or(crate::operation::ADD);
            let lanes = |first| Vec::from_iter(a.iter().chain(b).skip(first).step_by(2).cloned());
            run(operation, &[&lanes(0), &lanes(1)])
        }
        (_, [a, b]) => run(generic(name)?, &[a, b]),
        _ => return None,
    })
}

/// AArch64 has the sign before the name, `uqadd`, and ARM after it, `vqaddu`.
fn name_and_sign(stem: &str) -> Option<(&str, Sign)> {
    let (name, letter) = match stem.strip_prefix("arm.neon.v") {
        Some(rest) => rest.split_at_checked(rest.len().checked_sub(1)?)?,
        None => {
            let (letter, name) = stem.strip_prefix("aarch64.neon.")?.split_at_checked(1)?;
            (name, letter)
        }
    };
    match letter {
        "s" => Some((name, Signed)),
        "u" => Some((name, Unsigned)),
        _ => None,
    }
}

fn saturated(word: &Word, sign: Sign, width: u32) -> Word {
    let [least, greatest] = crate::arithmetic::limits(sign, width);
    Word::wrapping(width, word.number(sign).clamp(least, greatest)).poisoned_if(!word.is_defined())
}
