//! The lines that give a log its structure. The index and the reader both go by these.

use std::borrow::Cow;

use dagdbg_trace::BlockNumber;

use super::text::{ir_name, leading_number};
use crate::dag::DagStage;

const FATAL: [&str; 3] = [
    "LLVM ERROR: ",
    "rustc-LLVM ERROR: ",
    "fatal error: error in backend: ",
];
const BLAME: &str = "In function: ";

/// A line that starts a part of the log.
#[derive(Debug, PartialEq)]
pub(crate) enum Heading<'a> {
    /// `Initial selection DAG: %bb.0 'f:entry'`.
    Dag(DagTitle<'a>),
    /// `=== f`: instruction selection begins.
    Selection(&'a str),
    /// `*** IR Dump After Title (name) ***`, which says whose dump comes next.
    Pass(PassTitle<'a>),
    /// `# Machine code for function f: IsSSA`.
    MachineCode {
        function: &'a str,
        /// Whether the lines carry the first column of `-print-changed=diff`.
        is_diff: bool,
    },
    /// `define i32 @f() {`.
    Ir(Cow<'a, str>),
    /// `# -- Begin function f`.
    Assembly(&'a str),
    /// The first line of a report that names its function only further down.
    Fatal,
    /// A line of a report that names the function, such as `In function: f`.
    Blamed(&'a str),
}

#[derive(Debug, PartialEq)]
pub(crate) struct DagTitle<'a> {
    pub(crate) stage: DagStage,
    pub(crate) number: BlockNumber,
    pub(crate) function: &'a str,
    pub(crate) block: &'a str,
}

#[derive(Debug, PartialEq)]
pub(crate) struct PassTitle<'a> {
    pub(crate) moment: Moment,
    pub(crate) title: &'a str,
    /// The pass's name on the command line, which older versions do not print.
    pub(crate) name: Option<&'a str>,
    /// The function, which only `-print-changed` names here.
    pub(crate) function: Option<&'a str>,
}

/// When a dump was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    Before,
    After,
    /// After a pass that changed nothing, so that no dump follows.
    Unchanged,
}

impl<'a> Heading<'a> {
    /// This sees every line of a large log, so it decides on the first letter where it can.
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let text = line.trim_ascii_start();
        match text.as_bytes().first()? {
            b'#' | b'*' | b'+' | b'-' if line.contains("# Machine code for") => machine_code(line),
            b'#' | b'*' if text.contains("*** ") => pass_title(text).map(Self::Pass),
            b'=' => {
                let function = text.strip_prefix("=== ")?;
                (!function.contains(' ')).then_some(Self::Selection(function))
            }
            b'd' if text.starts_with("define ") && text.ends_with('{') => {
                let (_, rest) = text.split_once('@')?;
                Some(Self::Ir(ir_name(rest)?.0))
            }
            b'.' | b'#' | b';' | b'/' | b'@' | b'!' => {
                let (_, function) = text.split_once("-- Begin function ")?;
                Some(Self::Assembly(function))
            }
            b'I' if text.starts_with(BLAME) => Some(Self::Blamed(&text[BLAME.len()..])),
            b'L' | b'f' | b'r' if FATAL.iter().any(|start| text.starts_with(start)) => {
                let named = text
                    .strip_suffix(')')
                    .and_then(|it| it.rsplit_once("(in function: "));
                Some(named.map_or(Self::Fatal, |(_, function)| Self::Blamed(function)))
            }
            b'0'..=b'9' if text.get(1..).is_some_and(|rest| rest.starts_with('.')) => {
                let (_, function) = text.split_once("' on function '@")?;
                Some(Self::Blamed(function.strip_suffix('\'')?.trim_matches('"')))
            }
            b'I' | b'O' | b'T' | b'V' | b'L' | b'S' if text.ends_with('\'') => {
                dag_title(text).map(Self::Dag)
            }
            _ => None,
        }
    }

    /// The function that the lines from here on are about.
    pub(crate) fn function(&self) -> Option<&str> {
        match self {
            Self::Dag(title) => Some(title.function),
            Self::Pass(title) => title.function,
            Self::Ir(function) => Some(function),
            Self::Selection(function)
            | Self::MachineCode { function, .. }
            | Self::Assembly(function)
            | Self::Blamed(function) => Some(function),
            Self::Fatal => None,
        }
    }
}

fn machine_code(line: &str) -> Option<Heading<'_>> {
    let (margin, rest) = line.split_once("# Machine code for function ")?;
    // A test that checks for this line has it in a comment.
    if !matches!(margin.trim(), "" | "+" | "-") {
        return None;
    }
    let function = rest.rsplit_once(": ").map_or(rest, |(name, _)| name);
    Some(Heading::MachineCode {
        function: function.strip_suffix(':').unwrap_or(function),
        is_diff: matches!(margin, " " | "+" | "-"),
    })
}

fn dag_title(line: &str) -> Option<DagTitle<'_>> {
    let (title, rest) = line.split_once(" selection DAG: %bb.")?;
    let (number, rest) = leading_number(rest)?;
    let (function, block) = rest
        .strip_prefix(" '")?
        .strip_suffix('\'')?
        .rsplit_once(':')?;
    Some(DagTitle {
        stage: DagStage::from_title(title)?,
        number: BlockNumber(number),
        function,
        block,
    })
}

fn pass_title(line: &str) -> Option<PassTitle<'_>> {
    let text = line.trim_start_matches(['#', ' ']).strip_prefix("*** ")?;
    let text = text.trim_end_matches(':').strip_suffix(" ***")?;
    if text == "MachineFunction at end of ISel" {
        return Some(PassTitle {
            moment: Moment::After,
            title: text,
            name: None,
            function: None,
        });
    }

    let (moment, text) = match text.strip_prefix("IR Dump ")?.split_once(' ')? {
        ("Before", text) => (Moment::Before, text),
        ("After", text) => match text.strip_suffix(" omitted because no change") {
            Some(text) => (Moment::Unchanged, text),
            None => (Moment::After, text),
        },
        _ => return None,
    };
    // The line of `-print-after-all` starts with `#`, and its title may itself hold " on ".
    let (text, function) = match text.rsplit_once(" on ") {
        Some((text, function)) if !line.starts_with('#') => (text, Some(function)),
        _ => (text, None),
    };
    let named = text
        .strip_suffix(')')
        .and_then(|text| text.rsplit_once(" ("));
    let named = named.filter(|(_, name)| !name.contains(' '));
    Some(PassTitle {
        moment,
        title: named.map_or(text, |(title, _)| title),
        name: named.map(|(_, name)| name),
        function,
    })
}
