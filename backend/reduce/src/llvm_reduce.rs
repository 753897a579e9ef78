//! Lets llvm-reduce propose the cuts, and has our judge decide on each.
//!
//! llvm-reduce asks by running a program. Ours is a line of shell, which passes the name of the file
//! on through one named pipe, and takes its exit status from another.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use dagdbg_llc::{Launch, Module, Scratch, tool};

use crate::measure::Hazards;
use crate::search::Search;
use crate::{Case, Judge, measure};

const TEST: &str = "test";
const SCRIPT: &str = r#"#!/bin/sh
echo "$1" >questions
read -r status <answers
exit "$status"
"#;
const PREPARATION: &str = "command -p mkfifo questions answers && command -p chmod +x test";

/// Says whether it found a smaller case. If `is_shrunk`, our own passes have done what they can.
pub(crate) fn finish<J: Judge>(search: &mut Search<'_, J>, is_shrunk: bool) -> bool {
    let mut programs = search.setting.finishers.iter();
    // Whatever keeps it from running leaves the case as good as it was.
    let Some(case) = programs.find_map(|program| run(program, search, is_shrunk).ok()?) else {
        return false;
    };
    let is_better =
        !is_shrunk || measure::size(&case.text) < measure::size(&search.best().case.text);
    is_better && search.attempt(case)
}

/// Whether a proposal is worth a compile, after the one that was last accepted.
///
/// Once a function is shrunk, a constant in place of an argument makes it no better, and undef
/// makes it worse.
fn is_promising(text: &str, last: &str, is_shrunk: bool) -> bool {
    let (new, old) = (Hazards::of(text), Hazards::of(last));
    let is_gain = || measure::size(text) < measure::size(last) && new.undefined <= old.undefined;
    text == last || new.fatal <= old.fatal && (!is_shrunk || is_gain())
}

/// The last case that showed the symptom, unless the program could not even write the first.
fn run<J: Judge>(
    program: &Path,
    search: &mut Search<'_, J>,
    is_shrunk: bool,
) -> io::Result<Option<Case>> {
    let start = search.best().case.clone();
    let scratch = Scratch::new().map_err(io::Error::other)?;
    let (folder, cancel) = (scratch.path(), &search.setting.cancel);
    let input = format!("input.{}", Module::new(start.text.clone()).extension());
    fs::write(folder.join(&input), &start.text)?;
    fs::write(folder.join(TEST), SCRIPT)?;
    let mut shell = Launch::new("/bin/sh");
    shell.arguments(["-c", PREPARATION]).start_in(folder);
    tool::run(shell, cancel).map_err(io::Error::other)?;

    // A pipe that is open at both ends neither waits to be opened nor comes to an end.
    let open = |name| (File::options().read(true).write(true)).open(folder.join(name));
    let (questions, mut answers) = (open("questions")?, open("answers")?);
    let mut launch = Launch::new(program);
    let test = format!("--test={}", folder.join(TEST).display());
    launch.arguments([test, input]).confine_to(folder);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let _ = tool::run(launch, cancel);
            writeln!(&questions)
        });
        let mut last: Option<Case> = None;
        let lines = BufReader::new(&questions).lines().map_while(Result::ok);
        for path in lines.take_while(|it| !it.is_empty()) {
            let case = Case {
                text: fs::read_to_string(folder.join(path)).unwrap_or_default(),
                ..start.clone()
            };
            let is_wanted = |it: &Case| is_promising(&case.text, &it.text, is_shrunk);
            let works = last.as_ref().is_none_or(is_wanted) && search.verdict(&case).is_some();
            last = works.then_some(case).or(last);
            writeln!(answers, "{}", u8::from(!works))?;
        }
        Ok(last)
    })
}
