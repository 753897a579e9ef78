//! Evaluates the built-in targets' TableGen, which would otherwise be half of a short run.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use dagdbg_tablegen::SourceFile;

const TARGETS: [&str; 5] = ["riscv32", "riscv64", "myriscvx", "msp430", "mips32"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=targets");
    let output = env::var_os("OUT_DIR").ok_or("cargo names no output folder")?;
    for name in TARGETS {
        let root = file(&format!("{name}.td"))?;
        let records = dagdbg_tablegen::read(root, &mut |path, _| file(path))?;
        fs::write(Path::new(&output).join(name), records.into_bytes())?;
    }
    Ok(())
}

fn file(name: &str) -> Result<SourceFile, String> {
    let text = fs::read_to_string(Path::new("targets").join(name));
    Ok(SourceFile {
        name: name.into(),
        text: text.map_err(|error| format!("{name}: {error}"))?.into(),
    })
}
