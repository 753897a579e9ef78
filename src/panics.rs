//! A panic in the compiler costs one function. Any other ends the program, with the terminal
//! restored so that the report can be read.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};

/// The status with which Rust ends a program that panicked.
const PANIC_STATUS: i32 = 101;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(crate) fn install_hook(restore_terminal: fn()) -> color_eyre::Result<()> {
    let (report, error_hook) = color_eyre::config::HookBuilder::default()
        .panic_section("This is a bug in dagdbg. Please report it, with the file that you opened.")
        .try_into_hooks()?;
    error_hook.install()?;
    panic::set_hook(Box::new(move |panic| {
        if IS_CATCHING.get() {
            return CAUGHT.set(Some(describe(panic)));
        }
        restore_terminal();
        let _ = writeln!(io::stderr(), "{}", report.panic_report(panic));
        // Unwinding would end only this thread, and leave the others waiting for it.
        std::process::exit(PANIC_STATUS);
    }));
    Ok(())
}

/// Runs `work`, and turns its panic into a sentence without printing anything.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let was_catching = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    result.map_err(|_| {
        CAUGHT
            .take()
            .unwrap_or_else(|| "dagdbg panicked".to_owned())
    })
}

fn describe(panic: &PanicHookInfo<'_>) -> String {
    let message = panic.payload_as_str().unwrap_or("no message");
    match panic.location() {
        Some(location) => format!("dagdbg panicked at {location}: {message}"),
        None => format!("dagdbg panicked: {message}"),
    }
}
