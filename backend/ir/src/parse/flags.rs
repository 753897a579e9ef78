//! The flags after an opcode.

use super::Parser;
use crate::Flags;
use crate::error::Result;

const WRAPPING: &[&str] = &["add", "sub", "mul", "shl", "trunc"];
const DISCARDING: &[&str] = &["udiv", "sdiv", "lshr", "ashr"];
const FLOATING: &[&str] = &[
    "fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "fcmp", "fptrunc", "fpext", "phi", "select",
    "call",
];

impl Parser<'_> {
    pub(super) fn flags(&mut self, opcode: &str) -> Result<Flags> {
        let mut flags = Flags::default();
        while let Some(opcodes) = set_flag(&mut flags, self.word()) {
            let token = self.advance();
            if !opcodes.contains(&opcode) {
                let message = format!("`{}` does not apply to `{opcode}`", self.spelling(token));
                return Err(self.error(token.span, message));
            }
        }
        Ok(flags)
    }
}

/// Sets the flag called `word`, if there is one, and returns the opcodes that may have it.
fn set_flag(flags: &mut Flags, word: &str) -> Option<&'static [&'static str]> {
    let (flag, opcodes): (_, &[&str]) = match word {
        "nsw" => (&mut flags.nsw, WRAPPING),
        "nuw" => (
            &mut flags.nuw,
            &["add", "sub", "mul", "shl", "trunc", "getelementptr"],
        ),
        "nusw" => (&mut flags.nusw, &["getelementptr"]),
        "exact" => (&mut flags.exact, DISCARDING),
        "disjoint" => (&mut flags.disjoint, &["or"]),
        "nneg" => (&mut flags.nneg, &["zext", "uitofp"]),
        "samesign" => (&mut flags.samesign, &["icmp"]),
        "nnan" => (&mut flags.nnan, FLOATING),
        "ninf" => (&mut flags.ninf, FLOATING),
        "nsz" => (&mut flags.nsz, FLOATING),
        "arcp" => (&mut flags.arcp, FLOATING),
        "contract" => (&mut flags.contract, FLOATING),
        "afn" => (&mut flags.afn, FLOATING),
        "reassoc" => (&mut flags.reassoc, FLOATING),
        "fast" => {
            for part in ["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"] {
                set_flag(flags, part);
            }
            return Some(FLOATING);
        }
        _ => return None,
    };
    *flag = true;
    Some(opcodes)
}
