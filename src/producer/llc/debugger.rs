//! Turns the route to a call of llc's into the command that stops a debugger in it.
//!
//! Nothing else knows that the debugger is gdb.

use std::path::{self, Path};
use std::process::Command;

use dagdbg_llc::{Job, Rerun, Scratch};
use dagdbg_trace::{Maker, Stack};

use crate::files;
use crate::problem::Problem;
use crate::producer::{Debugger, Reproducer, llvm, reproducer};

const PROGRAM: &str = "gdb";
const IF_MISSING: &str = "gdb is not installed; it is in the package `gdb`";

/// The constructor of `LLVMContext`. When llc gets there, LLVM is loaded and has compiled nothing.
const LOADED: &str = "_ZN4llvm11LLVMContextC1Ev";

/// If a script has ended without becoming llc, it is run again with its children watched, which is
/// slow. Each other child is let go just before it ends: gdb hangs if it hears of that end only
/// after the script's next `vfork`.
const AMONG_CHILDREN: [&str; 7] = [
    "set detach-on-fork off",
    "set schedule-multiple on",
    "break -qualified _exit",
    r#"python if not gdb.selected_thread(): gdb.execute("run")"#,
    concat!(
        "python has_ended = lambda: not gdb.selected_thread() ",
        r#"or str(gdb.selected_frame().name()).endswith("_exit")"#,
    ),
    concat!(
        "python while has_ended() and gdb.inferiors()[0].pid: ",
        r#"gdb.selected_thread() and gdb.execute("detach"); "#,
        r#"gdb.execute("inferior 1"); gdb.execute("continue")"#,
    ),
    "delete $bpnum",
];

/// A debugger whose input goes away with it.
pub(super) fn prepare(job: &Job, function: &str, call: &Maker) -> Result<Debugger, Problem> {
    let rerun = rerun(job, function)?;
    let folder = Scratch::new().map_err(|error| llvm::problem(error, None))?;
    let input = folder.path().join("input");
    let input = input.with_extension(job.module().extension());
    files::create(&input, &rerun.text)?;
    let mut command = Command::new(PROGRAM);
    // Whatever such an option makes llc write stays out of the user's folder.
    if rerun.is_confined {
        command.args(["-ex", &format!("set cwd {}", folder.path().display())]);
    }
    command.args(arguments(&rerun, &input, call));
    Ok(Debugger {
        command,
        if_missing: IF_MISSING,
        _folder: folder,
    })
}

/// A command for a shell in any folder, with an input that stays.
pub(super) fn write(job: &Job, function: &str, call: &Maker) -> Result<Reproducer, Problem> {
    let rerun = rerun(job, function)?;
    let path = reproducer::create(&job.file_name, function, &rerun.text)?;
    let input = path::absolute(&path).unwrap_or_else(|_| path.clone());
    let words = [vec![PROGRAM.to_owned()], arguments(&rerun, &input, call)].concat();
    let command = reproducer::for_shell(&words);
    Ok(Reproducer { path, command })
}

fn rerun(job: &Job, function: &str) -> Result<Rerun, Problem> {
    let rerun = job.rerun(function);
    rerun.ok_or_else(|| Problem::new("llc has not finished recording this function"))
}

fn arguments(rerun: &Rerun, input: &Path, call: &Maker) -> Vec<String> {
    let mut words = vec!["-q".to_owned()];
    for command in loading(rerun).into_iter().chain(stopping(call)) {
        words.extend(["-ex".to_owned(), command]);
    }
    words.push("--args".to_owned());
    words.extend(rerun.command(input));
    words
}

/// Runs until LLVM's symbols are there, which a library's are not at the start.
fn loading(rerun: &Rerun) -> Vec<String> {
    let stop = format!("tbreak {LOADED}");
    let mut commands = vec![
        "set pagination off",
        "set breakpoint pending on",
        &stop,
        "run",
    ];
    if rerun.is_wrapped {
        commands.extend(AMONG_CHILDREN);
    }
    commands.into_iter().map(str::to_owned).collect()
}

fn stopping(call: &Maker) -> Vec<String> {
    let mut commands = Vec::new();
    for hit in &call.route {
        // Without the star, the places where the function is inlined would count too.
        commands.push(format!("tbreak *'{}'", hit.symbol));
        commands.extend((hit.count > 1).then(|| format!("ignore $bpnum {}", hit.count - 1)));
        commands.push("continue".to_owned());
    }
    // A crash has no route, and stops llc by itself.
    commands.extend(call.route.is_empty().then(|| "continue".to_owned()));
    if let Some(climb) = climb_to_name(&call.stack) {
        commands.extend(["python import re".to_owned(), climb]);
    }
    commands.push("frame".to_owned());
    commands
}

/// Goes up to the innermost function that has a name. gdb's own `frame function` goes by
/// addresses, and so cannot tell a function from those that are inlined in it.
fn climb_to_name(stack: &Stack) -> Option<String> {
    let function = stack.frames.iter().find_map(|it| it.function.as_ref())?;
    let name = function.rsplit("::").next()?.trim_start_matches('~');
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || it == '_');
    let is_there = format!(r#"re.search(r"\b{name}\b(?!::)", str(gdb.selected_frame().name()))"#);
    let up = r#"gdb.execute("up-silently")"#;
    is_plain.then(|| format!("python while gdb.selected_thread() and not {is_there}: {up}"))
}
