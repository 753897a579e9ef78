//! Compiling other IR with the same llc.

use std::sync::{Arc, OnceLock};

use dagdbg_llc::{Assembled, FileCheck, Llc, Options};

use super::what_if::Variants;
use super::{Driven, RunLines};
use crate::problem::Problem;
use crate::producer::compiler::{join_features, split_features};
use crate::producer::sources::Locator;
use crate::producer::{Compiler, Interest, Overview, Program, llvm};
use crate::text::TextFile;

fn names_target(option: &str) -> bool {
    ["mtriple", "march"].contains(&option)
}

impl Driven {
    /// The triple becomes an option, so that a test means the same on any host.
    fn target_options(&self) -> Options {
        let job = &self.variants.plain.job;
        let given = job.compilation.options.filtered(names_target);
        match job.module().triple() {
            _ if given.has("mtriple") => given,
            Some(triple) => given.with(&format!("-mtriple={triple}")),
            None if given.has("march") => given,
            None => given.with(&format!("-mtriple={}", job.target())),
        }
    }
}

impl Compiler for Driven {
    fn module(&self) -> &str {
        &self.file.text
    }

    fn module_for(&self, function: &str) -> String {
        self.variants.plain.job.module_for(function)
    }

    fn options(&self) -> Vec<String> {
        let options = &self.variants.plain.job.compilation.options;
        split_features(options.filtered(|it| !names_target(it)).into_words())
    }

    fn arguments(&self, function: &str, interest: &Interest) -> Result<Vec<String>, Problem> {
        let variant = self.variants.of(function, &interest.cancel);
        let variant = variant.map_err(|error| llvm::problem(error, Some(&self.file)))?;
        let others = (variant.job.compilation.options).filtered(|it| !names_target(it));
        let others = join_features(&others.into_words());
        Ok([self.target_options().into_words(), others].concat())
    }

    fn with(&self, module: &str, options: &[String]) -> Result<Arc<dyn Program>, Problem> {
        let options = (options.iter()).fold(self.target_options(), |all, it| all.with(it));
        let job = self.variants.plain.job.varied(module.to_owned(), options);
        let job = job.without_backtraces();
        Ok(Arc::new(Self {
            overview: Overview {
                file: self.overview.file.clone(),
                target: self.overview.target.clone(),
                functions: job.module().functions(),
                note: None,
            },
            locator: Locator::new(Arc::default(), None),
            file: TextFile {
                name: self.file.name.clone(),
                text: module.into(),
            },
            is_source: false,
            variants: Variants::new(job, self.variants.disabled.clone()),
            run_lines: RunLines::default(),
            original: None,
            // Why a pattern lost is of no interest here, and the table is slow to read.
            table: OnceLock::from(Ok(None)),
        }))
    }

    fn may_be_wrong(&self, function: &str, interest: &Interest) -> bool {
        let variant = self.variants.of(function, &interest.cancel);
        variant.is_ok_and(|it| it.linked.differs(&it.job, function, interest))
    }

    fn checks(&self) -> Vec<FileCheck> {
        match self.run_lines.all.is_empty() && self.is_source {
            true => Vec::from_iter(FileCheck::plain(&self.file.text)),
            false => self.variants.plain.job.compilation.checks.clone(),
        }
    }

    fn lost_failure(&self, interest: &Interest) -> Option<String> {
        let original = self.original.as_ref()?;
        match self.variants.plain.job.assemble(&interest.cancel) {
            Ok(Assembled::Text(_)) => original.lost_failure(self.file.text.len(), interest),
            Ok(Assembled::Failed { .. }) | Err(_) => None,
        }
    }

    fn llc(&self) -> Option<&Llc> {
        Some(&self.variants.plain.job.llc)
    }
}
