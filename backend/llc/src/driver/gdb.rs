//! Records the DAGs of an llc that has no assertions, and so no debug output.
//!
//! Such a build often still exports `SelectionDAG::dump`. `record.gdb` stops at the start of each
//! stage and calls it. The script is fixed: nothing of the user's is ever part of it.

mod translator;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub(super) use translator::Translator;

use super::{Launch, tool};

const SCRIPT: &str = include_str!("record.gdb");

const SETTINGS: [&str; 6] = [
    "set startup-with-shell off",
    "set auto-load off",
    "set auto-solib-add off",
    "set print inferior-events off",
    "set width 0",
    "set confirm off",
];

/// An error ends a script, but not a list of commands, so what may fail is here.
const PREPARATIONS: [&str; 5] = [
    "tbreak main",
    "run",
    "sharedlibrary LLVM",
    "set $dump = &_ZNK4llvm12SelectionDAG4dumpEv",
    "set $dump = &_ZNK4llvm12SelectionDAG4dumpEb",
];

const REMEDY: &str = "build LLVM with -DLLVM_ENABLE_ASSERTIONS=ON";

/// What runs `llc` under gdb, or the end of a sentence on why nothing can. With a `focus`, only the
/// function of that name is recorded, and the others run at full speed.
pub(super) fn launch(
    llc: &Path,
    arguments: &[OsString],
    folder: &Path,
    focus: Option<&str>,
) -> Result<Launch, String> {
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Err(format!("gdb can read them only on x86-64 Linux; {REMEDY}"));
    }
    let Some(gdb) = tool::locate(Path::new("gdb")) else {
        return Err(format!("gdb is not installed; install it, or {REMEDY}"));
    };
    // Without a shell, gdb cannot pass an argument that holds a space. LLVM can read them from a
    // file, whose name holds none.
    let (script, argument_file) = (folder.join("record.gdb"), folder.join("arguments"));
    std::fs::write(&script, SCRIPT)
        .and_then(|()| std::fs::write(&argument_file, response_file(arguments)))
        .map_err(|error| format!("gdb's script cannot be written: {error}"))?;

    let mut launch = Launch::new(gdb);
    let command = &mut launch.command;
    command
        .args(["-nx", "-batch", "-readnever"])
        .env_remove("DEBUGINFOD_URLS");
    command.args(SETTINGS.iter().flat_map(|setting| ["-iex", setting]));
    command.args(
        PREPARATIONS
            .iter()
            .flat_map(|preparation| ["-ex", preparation]),
    );
    if let Some(name) = focus {
        // As numbers, no name can be taken for a command.
        let bytes: String = name.bytes().map(|byte| format!("{byte}, ")).collect();
        command.args(["-ex", &format!("set $focus = {{{bytes}0, 0}}")]);
    }
    let mut argument = OsString::from("@");
    argument.push(argument_file);
    command
        .arg("-x")
        .arg(script)
        .arg("--args")
        .arg(llc)
        .arg(argument);
    Ok(launch)
}

/// One argument to a line, in quotes, as LLVM's tools read an `@file`.
fn response_file(arguments: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for argument in arguments {
        text.push(b'"');
        for &byte in argument.as_bytes() {
            text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    text
}
