//! Writes a module as a test for lit: RUN lines, a comment, and the IR.

use std::path::Path;

use dagdbg_llc::Module;

use super::compiler_of;
use crate::problem::Problem;
use crate::producer::reproducer::for_shell;
use crate::producer::{Interest, Overview, Program};
use crate::text::printable;

/// lit obeys these before a colon anywhere in a file, also in a string or a comment.
const KEYWORDS: [&str; 5] = ["RUN", "DEFINE", "REQUIRES", "UNSUPPORTED", "XFAIL"];

pub(crate) struct LitTest {
    pub(crate) text: String,
    /// That of the last RUN line.
    call: Call,
}

/// What stands before the IR.
#[derive(Clone)]
pub(super) struct Heading {
    calls: Vec<Call>,
    comment: Vec<String>,
}

#[derive(Clone)]
struct Call {
    tool: Tool,
    options: Vec<String>,
}

#[derive(Clone)]
enum Tool {
    /// As the user names it. In a test it is plain `llc`.
    Llc(String),
    /// One of our commands.
    Own(&'static str),
}

/// `llc 22.1.8`, or `dagdbg`.
pub(super) fn compiler_name(overview: &Overview) -> String {
    let version = overview.llc_version();
    version.map_or("dagdbg".to_owned(), |it| format!("llc {it}"))
}

impl Heading {
    /// With a RUN line for each of the programs.
    pub(super) fn new(
        programs: &[&dyn Program],
        function: &str,
        comment: Vec<String>,
        interest: &Interest,
    ) -> Result<Self, Problem> {
        let call = |program: &&dyn Program| {
            let compiler = compiler_of(*program)?;
            let llc = compiler.llc().map(|it| it.program().display().to_string());
            Ok(Call {
                tool: llc.map_or(Tool::Own("asm"), Tool::Llc),
                options: compiler.arguments(function, interest)?,
            })
        };
        let calls = programs.iter().map(call).collect::<Result<_, Problem>>()?;
        Ok(Self { calls, comment })
    }

    /// Has the built-in backend's code checked, so that the test fails until that is right.
    pub(super) fn checking(mut self) -> Self {
        for call in &mut self.calls {
            if let Tool::Own(command) = &mut call.tool {
                *command = "check";
            }
        }
        self
    }
}

impl LitTest {
    pub(super) fn new(heading: &Heading, module: &str) -> Self {
        let is_machine_ir = Module::is_machine_ir(module);
        let mark = if is_machine_ir { '#' } else { ';' };
        let mut lines = Vec::from_iter(heading.calls.iter().map(|it| it.run_line(is_machine_ir)));
        lines.dedup();
        lines.extend(heading.comment.iter().map(|it| one_line(it)));
        let mut text = String::from_iter(lines.iter().map(|line| format!("{mark} {line}\n")));
        text.push('\n');
        // The old RUN and CHECK lines go, with the gaps that stand for other functions.
        for line in module
            .lines()
            .filter(|it| !it.trim_start().starts_with(mark))
        {
            if !line.is_empty() || !text.ends_with("\n\n") {
                text.extend([&disarmed(line, r"\3A"), "\n"]);
            }
        }
        text.truncate(text.trim_end().len() + 1);
        let call = heading.calls.last().expect("a test has a RUN line").clone();
        Self { text, call }
    }

    /// What runs the test in a shell, once it is at `path`.
    pub(crate) fn command(&self, path: &Path) -> String {
        let (path, options) = (path.display().to_string(), self.call.options.clone());
        for_shell(&match &self.call.tool {
            Tool::Llc(llc) => [
                vec![llc.clone()],
                options,
                vec![path, "-o".into(), "-".into()],
            ]
            .concat(),
            Tool::Own(command) => {
                [vec!["dagdbg".into(), (*command).into(), path], options].concat()
            }
        })
    }
}

impl Call {
    fn run_line(&self, is_machine_ir: bool) -> String {
        let options = one_line(&for_shell(&self.options)).replace('%', "%%");
        match self.tool {
            Tool::Llc(_) if is_machine_ir => format!("RUN: llc {options} %s -o -"),
            Tool::Llc(_) => format!("RUN: llc {options} < %s"),
            Tool::Own(command) => format!("RUN: dagdbg {command} %s {options}"),
        }
    }
}

fn one_line(text: &str) -> String {
    disarmed(&printable(text).replace(['\n', '\t'], " "), " :")
}

/// `colon` is written for the one after a keyword.
fn disarmed(line: &str, colon: &str) -> String {
    let disarm = |line: String, word| line.replace(&format!("{word}:"), &format!("{word}{colon}"));
    let found = KEYWORDS.iter().filter(|it| line.contains(**it));
    found.fold(line.to_owned(), disarm)
}
