//! Reads and verifies the IR files named on the command line, and says how long that took.

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use dagdbg_ir::Module;

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in std::env::args().skip(1) {
        match read(&path) {
            Ok(summary) => println!("{path}: {summary}"),
            Err(error) => {
                eprintln!("{path}:{error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

fn read(path: &str) -> Result<String, Box<dyn Error>> {
    let text = std::fs::read_to_string(path)?.into();
    let start = Instant::now();
    let module = Module::parse(text)?;
    let top_level = start.elapsed();
    let (mut functions, mut blocks) = (0, 0);
    for (id, _) in module.definitions() {
        functions += 1;
        blocks += module.body(id)?.block_count();
    }
    let bodies = start.elapsed() - top_level;
    Ok(format!(
        "{functions} functions, {blocks} blocks; top level {top_level:.1?}, bodies {bodies:.1?}"
    ))
}
