//! The entries of a data layout string, and the defaults for what it leaves out.

use std::collections::BTreeMap;

use crate::Error;
use crate::error::excerpt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rules {
    pub(super) big_endian: bool,
    pub(super) stack_align: Option<u64>,
    pub(super) aggregate: Alignment,
    /// By address space.
    pointers: BTreeMap<u32, Pointer>,
    /// By width, as are `floats` and `vectors`.
    integers: BTreeMap<u64, Alignment>,
    floats: BTreeMap<u64, Alignment>,
    vectors: BTreeMap<u64, Alignment>,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Alignment {
    pub(super) abi: u64,
    pub(super) preferred: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pointer {
    pub(super) bits: u32,
    pub(super) alignment: Alignment,
}

impl Alignment {
    pub(super) fn exactly(bytes: u64) -> Alignment {
        Alignment {
            abi: bytes,
            preferred: bytes,
        }
    }

    fn natural(bits: u64) -> Alignment {
        Alignment::exactly(bits.div_ceil(8).next_power_of_two())
    }
}

impl Default for Rules {
    fn default() -> Rules {
        let natural = |bits| (bits, Alignment::natural(bits));
        let mut integers = BTreeMap::from([1, 8, 16, 32].map(natural));
        integers.insert(
            64,
            Alignment {
                abi: 4,
                preferred: 8,
            },
        );
        let pointer = Pointer {
            bits: 64,
            alignment: Alignment::natural(64),
        };
        Rules {
            big_endian: false,
            stack_align: None,
            aggregate: Alignment {
                abi: 1,
                preferred: 8,
            },
            pointers: BTreeMap::from([(0, pointer)]),
            integers,
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
        }
    }
}

impl Rules {
    pub(super) fn parse(text: &str) -> Result<Rules, Error> {
        let mut rules = Rules::default();
        if text.is_empty() {
            return Ok(rules);
        }
        let mut column = 1;
        for entry in text.split('-') {
            let length = entry.chars().count() as u32;
            rules.add(entry).map_err(|cause| Error {
                line: 1,
                column,
                length: length.max(1),
                message: format!("bad data layout entry `{}`: {cause}", excerpt(entry)),
            })?;
            column += length + 1;
        }
        Ok(rules)
    }

    fn add(&mut self, entry: &str) -> Result<(), &'static str> {
        let (letter, rest) = entry.split_at_checked(1).ok_or("expected a letter")?;
        let fields: Vec<&str> = rest.split(':').collect();
        match (letter, &fields[..]) {
            ("e" | "E", [""]) => self.big_endian = letter == "E",
            ("S", ["0"]) => self.stack_align = None,
            ("S", [bits]) => self.stack_align = Some(align_bytes(bits)?),
            ("a", ["" | "0", aligns @ ..]) => self.aggregate = alignment(aligns)?,
            ("p", [space, bits, aligns @ ..]) => {
                // Later LLVMs put letters that describe the space before its number.
                let space = space.trim_start_matches(['u', 'e']);
                let space = if space.is_empty() { 0 } else { number(space)? };
                let bits = width(bits)?;
                let alignment = alignment(aligns)?;
                self.pointers.insert(space, Pointer { bits, alignment });
            }
            ("i" | "f" | "v", [bits, aligns @ ..]) => {
                let table = match letter {
                    "i" => &mut self.integers,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                table.insert(u64::from(width(bits)?), alignment(aligns)?);
            }
            // Mangling, native widths and default address spaces do not affect sizes.
            ("m" | "n" | "s" | "A" | "F" | "G" | "P", _) => {}
            _ => return Err("it has no known form"),
        }
        Ok(())
    }

    pub(super) fn pointer(&self, address_space: u32) -> Pointer {
        let own = self.pointers.get(&address_space);
        *own.unwrap_or_else(|| &self.pointers[&0])
    }

    /// A width without an entry takes that of the next wider one, or else of the widest.
    pub(super) fn integer(&self, bits: u64) -> Alignment {
        let wider = self.integers.range(bits..).next();
        let entry = wider.or_else(|| self.integers.last_key_value());
        *entry.expect("the default entries are never removed").1
    }

    pub(super) fn float(&self, bits: u64) -> Alignment {
        let own = self.floats.get(&bits).copied();
        own.unwrap_or(Alignment::natural(bits))
    }

    pub(super) fn vector(&self, bits: u64) -> Alignment {
        let own = self.vectors.get(&bits).copied();
        own.unwrap_or(Alignment::natural(bits))
    }
}

fn alignment(fields: &[&str]) -> Result<Alignment, &'static str> {
    let abi = align_bytes(fields.first().ok_or("the alignment is missing")?)?;
    let preferred = fields.get(1).map_or(Ok(abi), |bits| align_bytes(bits))?;
    if preferred < abi {
        return Err("the preferred alignment is below the required one");
    }
    Ok(Alignment { abi, preferred })
}

fn align_bytes(bits: &str) -> Result<u64, &'static str> {
    match number(bits)? {
        0 => Ok(1),
        bits @ 8..=32768 if bits.is_power_of_two() => Ok(u64::from(bits / 8)),
        _ => Err("an alignment must be a power of two from 8 to 32768 bits"),
    }
}

fn width(bits: &str) -> Result<u32, &'static str> {
    match number(bits)? {
        0 => Err("a width cannot be zero"),
        bits => Ok(bits),
    }
}

fn number(text: &str) -> Result<u32, &'static str> {
    text.parse().map_err(|_| "expected a number")
}
