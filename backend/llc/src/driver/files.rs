//! The input and output of one run of llc, and the command that names them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Job, Launch, Options, Scratch};
use crate::Error;

pub(super) struct Files<'a> {
    job: &'a Job,
    scratch: Scratch,
    input: PathBuf,
    text: &'a str,
}

impl<'a> Files<'a> {
    pub(super) fn new(job: &'a Job, text: &'a str) -> Result<Self, Error> {
        let scratch = Scratch::new()?;
        let name = Path::new(&job.file_name).file_name();
        let input = scratch.path().join(name.unwrap_or("input".as_ref()));
        let input = input.with_extension(job.module().extension());
        if !job.compilation.reads_stdin {
            std::fs::write(&input, text).map_err(|error| Error::file(&input, error))?;
        }
        Ok(Self {
            job,
            scratch,
            input,
            text,
        })
    }

    pub(super) fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub(super) fn output_path(&self) -> PathBuf {
        self.folder().join("output.s")
    }

    pub(super) fn arguments(&self, options: Options) -> Vec<OsString> {
        let input = match self.job.compilation.reads_stdin {
            true => "-".into(),
            false => self.input.clone().into(),
        };
        let options = options.into_words().into_iter().map(OsString::from);
        let files = [input, "-o".into(), self.output_path().into()];
        options.chain(files).collect()
    }

    /// Runs llc itself with these options.
    pub(super) fn launch(&self, options: Options) -> Result<Launch, Error> {
        let mut launch = Launch::new(&self.job.llc.file);
        launch.arguments(self.arguments(options));
        launch.command.env("TMPDIR", self.folder());
        if !self.job.symbolizes {
            launch.command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        }
        if self.job.compilation.reads_stdin {
            launch.input(self.text.as_bytes())?;
        }
        if self.job.compilation.is_confined {
            launch.confine_to(self.folder());
        }
        Ok(launch)
    }

    /// Has what llc said name the user's file, and not our copy.
    pub(super) fn in_users_terms(&self, mut error: Error) -> Error {
        if let Error::Rejected { message, .. } = &mut error {
            *message = message.replace(&*self.input.to_string_lossy(), &self.job.file_name);
        }
        error
    }

    /// Empty if llc's options kept it from writing any. It names the user's file, too.
    pub(super) fn output(&self) -> String {
        let bytes = std::fs::read(self.output_path()).unwrap_or_default();
        String::from_utf8_lossy(&bytes).replace(&*self.input.to_string_lossy(), &self.job.file_name)
    }
}
