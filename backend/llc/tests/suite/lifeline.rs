//! Tells when the mock llc and its child have ended, by a named pipe that they hold open.
//!
//! A process id would not do: an orphan stays a zombie where nothing reaps it, as in many containers.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};

pub(crate) struct Lifeline {
    started: Arc<OnceLock<()>>,
    reader: JoinHandle<()>,
}

impl Lifeline {
    /// Makes the pipe, which is to be given to the mock with `--hold=`.
    pub(crate) fn new(path: &Path) -> Self {
        assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
        let (path, started) = (path.to_owned(), Arc::new(OnceLock::new()));
        let signal = started.clone();
        let reader = thread::spawn(move || {
            let mut pipe = File::open(path).unwrap();
            pipe.read_exact(&mut [0]).unwrap();
            signal.set(()).unwrap();
            io::copy(&mut pipe, &mut io::sink()).unwrap();
        });
        Self { started, reader }
    }

    pub(crate) fn has_started(&self) -> bool {
        self.started.get().is_some()
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.has_started() && self.reader.is_finished()
    }
}
