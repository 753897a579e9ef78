//! Compiles that are not recorded, and that may differ from the user's own.

use std::time::Duration;

use super::files::Files;
use super::{Cancel, Compilation, Job, Options, tool};
use crate::{Error, Module};

/// Nothing tells how far such a compile has got, so it is given time by the size of its input.
const LEAST_TIME: Duration = Duration::from_secs(20);
const BYTES_PER_SECOND: u64 = 20_000;

/// What a run of llc made.
pub struct Built {
    /// Its output file.
    pub output: Vec<u8>,
    /// What it printed on the way.
    pub messages: String,
}

impl Job {
    /// A job for the same llc, under the same guards, with another module and other options. It
    /// must not outlive this one, which keeps the files that the options name.
    pub fn varied(&self, text: String, options: Options) -> Self {
        let compilation = Compilation {
            module: Module::new(text),
            options,
            reads_stdin: self.compilation.reads_stdin,
            is_confined: self.compilation.is_confined,
            ..Compilation::new(String::new(), &[])
        };
        let mut job = Self::new(self.llc.clone(), compilation);
        (job.file_name, job.timeout) = (self.file_name.clone(), self.timeout);
        job
    }

    /// Runs llc with exactly the job's options. Any failure is an error.
    pub fn build(&self, cancel: &Cancel) -> Result<Built, Error> {
        let text = self.module().text();
        let files = Files::new(self, text)?;
        let allowed = LEAST_TIME + Duration::from_secs(text.len() as u64 / BYTES_PER_SECOND);
        let launch = files.launch(self.compilation.options.clone())?;
        let run = tool::run_within(launch, self.timeout.unwrap_or(allowed), cancel)?;
        if !run.status.success() {
            let (message, position) = (run.complaint(), None);
            return Err(files.in_users_terms(Error::Rejected { message, position }));
        }
        Ok(Built {
            output: std::fs::read(files.output_path()).unwrap_or_default(),
            messages: run.messages,
        })
    }
}
