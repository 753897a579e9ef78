//! Running a program for the MSP430 on mspdebug's simulator.

use std::io::BufReader;
use std::ops::Range;
use std::path::Path;

use dagdbg_llc::tool::Output;
use dagdbg_llc::{Cancel, Launch};

use super::{Binary, NEVER_ENDS, Run, Runner, STEPPING_SECONDS, bare};
use crate::driver::{ENTRY, HALT};
use crate::registers::{self, Registers};

/// About how many instructions mspdebug simulates in a second.
const STEPS_PER_SECOND: u64 = 50_000_000;
/// How many instructions it is asked to show, those of callees included.
const LOGGED_STEPS: usize = 10_000;
const STACK: u16 = 0xffc0;

impl Runner {
    pub(super) fn on_mspdebug(
        &self,
        binary: &Binary,
        script: &[u8],
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Run, String> {
        let file = self.add(script)?;
        let (start, length) = (self.machine.memory().script.start, script.len());
        let commands = format!(
            "step {}\nsave_raw {start} {length} {}\nregs\n",
            seconds * STEPS_PER_SECOND,
            bare(&file)
        );
        let output = self.simulate(binary, &file, &commands, seconds, cancel)?;
        let has_stopped = output.messages.contains("sim:");
        let counter = output.text().ok().and_then(|text| {
            let digits = text.rsplit_once("PC: ")?.1.split(')').next()?;
            u64::from_str_radix(digits, 16).ok()
        });
        let counter = counter.ok_or("mspdebug did not run it")?;
        let halt = binary.symbols[HALT];
        let crash = match has_stopped {
            true if (halt..=halt + 2).contains(&counter) => None,
            true => Some("crashes on what is no instruction".to_owned()),
            false => Some(NEVER_ENDS.to_owned()),
        };
        let answer = std::fs::read(&file).map_err(|error| error.to_string())?;
        let _ = std::fs::remove_file(file);
        Ok(Run { answer, crash })
    }

    /// Has mspdebug load a program and the script in a file, and then follow `commands`.
    fn simulate(
        &self,
        binary: &Binary,
        script: &Path,
        commands: &str,
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Output, String> {
        let room = self.machine.memory().script;
        let commands = format!(
            "prog {}\nfill {} {} 0\nload_raw {} {}\nset sp {STACK}\nset pc {}\n{commands}",
            bare(&binary.path),
            room.start,
            room.end - room.start,
            bare(script),
            room.start,
            binary.symbols[ENTRY],
        );
        let mut launch = Launch::new(self.emulator.clone()?);
        launch.arguments(["-n", "-q", "sim"]);
        // It stops by its count of steps, and so can still save the script.
        self.start(launch, commands.as_bytes(), 10 * seconds, cancel)
    }

    pub(super) fn step_on_mspdebug(
        &self,
        binary: &Binary,
        script: &[u8],
        watched: &[Range<u64>],
        visit: &mut dyn FnMut(Registers) -> bool,
        cancel: &Cancel,
    ) -> Result<(), String> {
        let commands = format!(
            "setbreak {}\nsetbreak {}\nrun\n",
            watched[0].start, binary.symbols[HALT]
        );
        let commands = commands + &"step\n".repeat(LOGGED_STEPS);
        let output = self.simulate(
            binary,
            &self.add(script)?,
            &commands,
            STEPPING_SECONDS,
            cancel,
        )?;
        let is_watched = |it: &Registers| watched.iter().any(|range| range.contains(&it.counter));
        let mut visit = |registers| !is_watched(&registers) || visit(registers);
        registers::read(BufReader::new(output.printed), "pc", &mut visit);
        Ok(())
    }
}
