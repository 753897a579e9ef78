//! Reading the registers that an emulator prints before each instruction.
//!
//! Each machine has its own layout, but in all of them a name is followed by its hexadecimal
//! value, which a wide register has in several groups.

use std::io::BufRead;

use dagdbg_check::Word;

/// What the emulator keeps for itself, or what changes with time.
const HIDDEN: [&str; 16] = [
    "ccs", "ccd", "tb", "decr", "hf", "mask", "hflags", "ds", "es", "cs", "ss", "fs", "gs", "res",
    "mstatus", "mstatush",
];

/// The rows that hold several registers under the name of the first.
const ROWS: [&str; 2] = ["gpr", "fpr"];

/// A machine's registers at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Registers {
    pub(crate) counter: u64,
    /// Each name with its digits, in the same order at every moment.
    values: Vec<(String, String)>,
}

impl Registers {
    /// Those that have another value than they had `earlier`.
    pub(crate) fn changed_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = (&'a str, Word)> {
        let pairs = self.values.iter().zip(&earlier.values);
        pairs
            .filter(|(now, then)| now != then)
            .map(|((name, digits), _)| (shown(name), word(digits)))
    }

    /// The register that is, or has as a part, the one that machine IR calls `name`.
    pub(crate) fn holding(&self, name: &str) -> Option<(&str, Word)> {
        let find = |wanted: String| {
            self.values
                .iter()
                .find(|(known, _)| known.split('/').any(|it| it == wanted))
        };
        let (name, digits) = wholes(name).into_iter().find_map(find)?;
        Some((shown(name), word(digits)))
    }
}

/// RISC-V's registers have two names, `x10/a0`, and assembly uses the second.
fn shown(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// What a log may call a register of machine IR. No machine has two of these names but for
/// a register and its part.
fn wholes(name: &str) -> Vec<String> {
    let name = name.split('_').next().unwrap_or(name);
    let Some(start) = name.find(|it: char| it.is_ascii_digit()) else {
        // The old registers of x86 are `al`, `ax`, `eax` and `rax`, or `sil`, `si` and so on.
        let stem = match name.as_bytes() {
            [b'e' | b'r', _, _] => name[1..].to_owned(),
            [letter @ b'a'..=b'd', b'l' | b'h'] => format!("{}x", char::from(*letter)),
            _ => name.trim_end_matches('l').to_owned(),
        };
        return vec![name.to_owned(), format!("r{stem}"), format!("e{stem}")];
    };
    let (class, number) = (
        &name[..start],
        name[start..].trim_end_matches(char::is_alphabetic),
    );
    let wider: &[&str] = match class {
        "w" => &["x"],
        "x" => &["r"],
        "xmm" => &["ymm"],
        "b" | "h" | "s" | "d" | "q" => &["z", "q"],
        _ => &[],
    };
    [class]
        .iter()
        .chain(wider)
        .map(|class| format!("{class}{number}"))
        .collect()
}

/// Hands over each moment of a log, until `visit` wants no more.
pub(crate) fn read(log: impl BufRead, counter: &str, visit: &mut dyn FnMut(Registers) -> bool) {
    let (mut registers, mut first_name) = (Registers::default(), None);
    for line in log.lines().map_while(Result::ok) {
        for (name, digits) in assignments(&line) {
            match &first_name {
                None => first_name = Some(name.clone()),
                Some(first) if *first == name && !visit(std::mem::take(&mut registers)) => return,
                Some(_) => {}
            }
            if name == counter {
                registers.counter = u64::from_str_radix(&digits, 16).unwrap_or_default();
            } else if !HIDDEN.contains(&name.as_str()) {
                registers.values.push((name, digits));
            }
        }
    }
    if first_name.is_some() {
        visit(registers);
    }
}

/// The registers of a line such as `X00=0000002a X01=…`, `x10/a0 0000002a` or `( R4: 0002a)`.
fn assignments(line: &str) -> Vec<(String, String)> {
    // mspdebug also prints commands and code, and gives each register a fifth digit.
    if line.starts_with("(mspdebug)") {
        return Vec::new();
    }
    let is_msp430 = line.trim_start().starts_with('(');
    let least_digits = if is_msp430 { 5 } else { 8 };
    let mut found: Vec<(String, Vec<&str>)> = Vec::new();
    for token in line
        .split([' ', '=', ':', '(', ')'])
        .filter(|it| !it.is_empty())
    {
        let digits = token.trim_start_matches("0x");
        match found.last_mut() {
            Some((_, groups))
                if digits.len() >= least_digits
                    && digits.bytes().all(|it| it.is_ascii_hexdigit()) =>
            {
                groups.push(&digits[usize::from(is_msp430)..]);
            }
            _ => found.push((token.to_lowercase(), Vec::new())),
        }
    }
    found.retain(|(name, groups)| !groups.is_empty() && name.starts_with(char::is_alphabetic));
    found
        .into_iter()
        .flat_map(|(name, groups)| spread(&name, &groups))
        .collect()
}

/// Spells a name as assembly does, without the zero of `x08`.
fn spread(name: &str, groups: &[&str]) -> Vec<(String, String)> {
    // The rest of ARM's status changes for reasons that no instruction shows.
    if let ("pstate" | "psr", [digits]) = (name, groups) {
        return vec![("nzcv".to_owned(), digits[..1].to_owned())];
    }
    let name = if matches!(name, "efl" | "rfl") {
        "eflags"
    } else {
        name
    };
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let Ok(number) = name[stem.len()..].parse::<usize>() else {
        return vec![(name.to_owned(), groups.concat())];
    };
    match ROWS.contains(&stem) {
        true => {
            let letter = if stem == "gpr" { 'r' } else { 'f' };
            let numbered = groups.iter().zip(number..);
            numbered
                .map(|(digits, number)| (format!("{letter}{number}"), (*digits).to_owned()))
                .collect()
        }
        false => vec![(format!("{stem}{number}"), groups.concat())],
    }
}

fn word(digits: &str) -> Word {
    let pairs = digits.as_bytes().rchunks(2);
    let byte = |pair| u8::from_str_radix(std::str::from_utf8(pair).ok()?, 16).ok();
    let bytes = Vec::from_iter(pairs.map(|pair| byte(pair).unwrap_or_default()));
    Word::from_le_bytes(4 * digits.len() as u32, &bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The counter and the changes of each moment after the first.
    fn changes(log: &str, counter: &str) -> Vec<String> {
        let mut moments = Vec::new();
        read(log.as_bytes(), counter, &mut |it| {
            moments.push(it);
            true
        });
        let describe = |pair: &[Registers]| {
            let changed = pair[1].changed_since(&pair[0]);
            let changed: String = changed
                .map(|(name, it)| format!(" {name}={}", it.hexadecimal()))
                .collect();
            format!("{:x}{changed}", pair[1].counter)
        };
        moments.windows(2).map(describe).collect()
    }

    #[test]
    fn a_part_of_a_register_is_found_in_the_whole() {
        let names = ["rax", "rsi", "r8", "ymm1", "x3", "z2", "x10/a0"];
        let values = names.map(|name| (name.to_owned(), "00".to_owned())).into();
        let registers = Registers { counter: 0, values };
        let whole = |name| registers.holding(name).map_or("", |(whole, _)| whole);
        let parts = ["ah", "eax", "sil", "r8d", "xmm1", "w3", "d2", "x10", "wzr"];
        assert_eq!(
            parts.map(whole),
            ["rax", "rax", "rsi", "r8", "ymm1", "x3", "z2", "a0", ""]
        );
    }

    #[test]
    fn each_layout_gives_what_changed() {
        let riscv = " pc 00000010\n x10/a0 00000001 x11/a1 00000002\n\
                     pc 00000014\n x10/a0 00000001 x11/a1 00000003\n";
        assert_eq!(changes(riscv, "pc"), ["14 a1=0x00000003"]);
        let x86 = "R8 =00000000 RIP=00000010\nCCS=00000001\nXMM01=00000000 00000000\n\
                   R8 =00000000 RIP=00000012\nCCS=00000002\nXMM01=00000001 00000002\n";
        assert_eq!(changes(x86, "rip"), ["12 xmm1=0x0000000100000002"]);
        let powerpc =
            "NIP 00000010\nGPR04 00000000 00000000\nNIP 00000014\nGPR04 00000000 00000007\n";
        assert_eq!(changes(powerpc, "nip"), ["14 r5=0x00000007"]);
        let msp430 = "(mspdebug) fill 16384 2 0\n\
                      ( PC: 00202)  ( R4: 00000)\n(mspdebug) step\n    00202: ff 3f  JMP 0x0202\n\
                      ( PC: 00204)  ( R4: 0ffff)\n";
        assert_eq!(changes(msp430, "pc"), ["204 r4=0xffff"]);
    }
}
