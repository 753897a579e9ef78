//! The compiles that a function has when some of llc's rewrites or passes are switched off.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use dagdbg_llc::{Cancel, Error, Job};
use dagdbg_trace::Name;

use super::running::Linked;

/// A way to compile a function.
pub(super) struct Variant {
    pub(super) job: Arc<Job>,
    pub(super) linked: Linked,
    pub(super) note: Option<String>,
}

pub(super) struct Variants {
    pub(super) plain: Arc<Variant>,
    pub(super) disabled: Vec<Name>,
    /// llc switches rewrites by their numbers, which hold for only one function.
    found: Mutex<BTreeMap<Name, Arc<Variant>>>,
}

impl Variant {
    fn new(job: Job, note: Option<String>) -> Arc<Self> {
        let (job, linked) = (Arc::new(job), Linked::default());
        Arc::new(Self { job, linked, note })
    }
}

impl Variants {
    pub(super) fn new(job: Job, disabled: Vec<Name>) -> Self {
        Self {
            plain: Variant::new(job, None),
            disabled,
            found: Mutex::default(),
        }
    }

    pub(super) fn of(&self, function: &str, cancel: &Cancel) -> Result<Arc<Variant>, Error> {
        if self.disabled.is_empty() {
            return Ok(self.plain.clone());
        }
        let found = || self.found.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = found().get(function) {
            return Ok(known.clone());
        }
        let (job, idle) = self.plain.job.without(function, &self.disabled, cancel)?;
        let note = (!idle.is_empty()).then(|| {
            format!(
                "Nothing was switched off for {}: no rewrite or pass of that name changes this function",
                idle.join(", ")
            )
        });
        let variant = Variant::new(job, note);
        found().insert(function.into(), variant.clone());
        Ok(variant)
    }
}
