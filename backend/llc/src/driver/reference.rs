//! The compile of the whole module, which a recording of one function must agree with.
//!
//! A function's code can depend on the others: through the registers that they clobber, their
//! linkage, outlining and more. So only the whole module says what the user's compile gives.

use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use dagdbg_trace::Name;

use super::{Assembled, Cancel, Job, output};
use crate::Error;

/// llc stops at the first function that it fails on, so each such function costs another compile.
const MAX_FAILURES: usize = 8;

const PAUSE: Duration = Duration::from_millis(10);

/// Compiled when first needed, and only as far as is needed.
#[derive(Debug, Default)]
pub(super) struct Reference(Mutex<Findings>);

#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    /// The outcome of the first compile.
    whole: Option<Arc<Assembled>>,
    /// The functions that llc fails on, in the order that it meets them.
    pub(super) failing: Vec<Name>,
    /// Whether it fails outside any function.
    fails_elsewhere: bool,
    /// Its output, without the failing functions.
    text: Option<Arc<str>>,
    /// How long the latest compile took.
    pub(super) duration: Duration,
}

/// What the whole module says about one function.
pub(super) enum Expected<'a> {
    Fails,
    /// Its part of the output, unless it has none.
    Output(Option<&'a str>),
    /// Too many other functions fail before llc reaches it.
    Unknown,
}

impl Reference {
    /// Compiles until it is known what becomes of `function`. Only one thread compiles at a time.
    pub(super) fn findings(
        &self,
        job: &Job,
        function: &str,
        cancel: &Cancel,
    ) -> Result<Findings, Error> {
        let mut findings = self.lock(cancel)?;
        while !findings.settle(function) {
            findings.compile_more(job, cancel)?;
        }
        Ok(findings.clone())
    }

    /// What came of the module as it is.
    pub(super) fn whole(&self, job: &Job, cancel: &Cancel) -> Result<Assembled, Error> {
        let mut findings = self.lock(cancel)?;
        match &findings.whole {
            Some(whole) => Ok(Assembled::clone(whole)),
            None => findings.compile_more(job, cancel),
        }
    }

    /// Whether [`findings`](Self::findings) would answer at once.
    pub(super) fn is_ready_for(&self, function: &str) -> bool {
        self.0.try_lock().is_ok_and(|it| it.settle(function))
    }

    fn lock(&self, cancel: &Cancel) -> Result<MutexGuard<'_, Findings>, Error> {
        while !cancel.is_cancelled() {
            match self.0.try_lock() {
                Ok(findings) => return Ok(findings),
                Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            }
        }
        Err(Error::Cancelled)
    }
}

impl Findings {
    pub(super) fn expected(&self, job: &Job, function: &str) -> Expected<'_> {
        match &self.text {
            _ if self.fails(function) => Expected::Fails,
            Some(text) => Expected::Output(output::part(text, job.module(), function)),
            None => Expected::Unknown,
        }
    }

    fn fails(&self, function: &str) -> bool {
        self.fails_elsewhere || self.failing.iter().any(|name| name == function)
    }

    fn settle(&self, function: &str) -> bool {
        self.text.is_some() || self.fails(function) || self.failing.len() >= MAX_FAILURES
    }

    /// Compiles the module without the functions that are known to fail.
    fn compile_more(&mut self, job: &Job, cancel: &Cancel) -> Result<Assembled, Error> {
        let text = job.module().without(&self.failing);
        let mut options = job.compilation.options.clone();
        // The assembly's comments say where functions begin.
        options.remove("asm-verbose");
        let start = Instant::now();
        let assembled = job.compile(&text, options, cancel)?;
        self.duration = start.elapsed();
        self.whole.get_or_insert_with(|| assembled.clone().into());
        match &assembled {
            Assembled::Text(text) => self.text = Some(text.as_str().into()),
            Assembled::Failed {
                function: Some(name),
                ..
            } if job.module().functions().contains(name) && !self.failing.contains(name) => {
                self.failing.push(name.clone());
            }
            Assembled::Failed { .. } => self.fails_elsewhere = true,
        }
        Ok(assembled)
    }
}
