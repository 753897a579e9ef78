//! Running a program for WebAssembly on node.

use std::path::Path;

use dagdbg_llc::{Cancel, Launch};
use rustc_hash::FxHashMap;

use super::{Binary, Run, Runner, ending};

impl Runner {
    pub(super) fn on_node(
        &self,
        binary: &Binary,
        script: &[u8],
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Run, String> {
        let mut output = self.start(self.node(&binary.path)?, script, seconds + 1, cancel)?;
        let crash = match output.messages.lines().next().unwrap_or_default() {
            "mismatch" => {
                return Err("its code calls a function as another type".to_owned());
            }
            line => line
                .strip_prefix("trap: ")
                .map(|trap| format!("traps: {trap}")),
        };
        match crash {
            Some(_) => Ok(Run {
                answer: output.bytes().map_err(|it| it.to_string())?,
                crash,
            }),
            None => ending(output),
        }
    }

    /// The addresses of what a program for WebAssembly exports.
    pub(crate) fn exports(
        &self,
        program: &Path,
        cancel: &Cancel,
    ) -> Result<FxHashMap<String, u64>, String> {
        let mut launch = self.node(program)?;
        launch.arguments(["list"]);
        let output = self.start(launch, &[], 10, cancel)?;
        if !output.status.success() {
            let reason = output
                .messages
                .lines()
                .find_map(|it| it.strip_prefix("CompileError: "));
            return Err(format!(
                "node cannot load it: {}",
                reason.unwrap_or(&output.complaint())
            ));
        }
        let text = output.text().map_err(|error| error.to_string())?;
        let pairs = text.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs
            .filter_map(|(address, name)| Some((name.to_owned(), address.parse().ok()?)))
            .collect())
    }

    fn node(&self, program: &Path) -> Result<Launch, String> {
        let script = self.folder.join("run.cjs");
        if !script.exists() {
            let written = self.add(include_bytes!("run.js"))?;
            std::fs::rename(written, &script).map_err(|error| error.to_string())?;
        }
        let mut launch = Launch::new(self.emulator.clone()?);
        launch.arguments([&script, program]);
        Ok(launch)
    }
}
