//! Tells a log from a program by its first lines.

use std::io::{self, Read};

use super::margin;
use crate::dag::Report;
use crate::encoding::decoded;
use crate::syntax::heading::Heading;
use crate::syntax::node::split_label;
use crate::syntax::text::clean;

/// A log shows itself within this many bytes.
const START_SIZE: u64 = 256 << 10;

/// How far to look for a second dump of IR. The first may be of a whole module.
const MODULE_SIZE: u64 = 128 << 20;

/// Recent versions print this as a comment, so one dump alone is still a file of IR.
const IR_DUMP: &str = "; *** IR Dump ";

pub(super) fn read_start(mut input: impl Read) -> io::Result<(bool, Vec<u8>)> {
    let mut start = Vec::new();
    input.by_ref().take(START_SIZE).read_to_end(&mut start)?;
    let mut text = Vec::new();
    // What could be decoded is enough to go by.
    let _ = decoded(start.as_slice()).and_then(|mut start| start.read_to_end(&mut text));
    let mut lines = text.split(|&byte| byte == b'\n');
    if lines.any(|line| is_only_in_logs(&clean(margin::strip(line)))) {
        return Ok((true, start));
    }

    if !text.trim_ascii_start().starts_with(IR_DUMP.as_bytes()) {
        return Ok((false, start));
    }
    let has_second_dump = |text: &[u8]| memchr::memmem::find_iter(text, IR_DUMP).nth(1).is_some();
    if has_second_dump(&text) {
        return Ok((true, start));
    }
    input.take(MODULE_SIZE).read_to_end(&mut start)?;
    Ok((has_second_dump(&start), start))
}

fn is_only_in_logs(line: &str) -> bool {
    const STARTS: [&str; 6] = [
        "Stack dump:",
        "UNREACHABLE executed",
        "Args: ",
        "*** Final LLVM Code",
        "*** IR Dump ",
        "Cannot select: ",
    ];
    match Heading::parse(line) {
        Some(Heading::Ir(_) | Heading::Assembly(_)) => false,
        Some(_) => true,
        None if line.trim_start().starts_with([';', '#', '/', '@', '!']) => false,
        None => {
            let is_node = split_label(line).is_some() || Report::parse(line).is_some();
            is_node
                || STARTS.iter().any(|start| line.starts_with(start))
                || line.contains(": Cannot select: ")
                || (line.contains(": Assertion `") && line.ends_with("' failed."))
        }
    }
}
