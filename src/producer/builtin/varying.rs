//! Compiling other IR for the same target.

use std::sync::Arc;

use dagdbg_codegen::Options;
use dagdbg_llc::{FileCheck, RunLine};

use super::{Builtin, parse};
use crate::problem::Problem;
use crate::producer::compiler::{gather_features, join_features, split_features};
use crate::producer::{Compiler, Interest, Program, TargetChoice};
use crate::text::TextFile;

const UNOPTIMIZED: &str = "-O0";
const WITHOUT: &str = "--disable-rule=";

impl Compiler for Builtin {
    fn module(&self) -> &str {
        &self.file.text
    }

    fn options(&self) -> Vec<String> {
        let mut words = split_features(vec![format!("-mattr={}", self.options.features)]);
        words.extend((!self.options.optimize).then(|| UNOPTIMIZED.to_owned()));
        let rules = self.options.disabled_rules.iter();
        words.extend(rules.map(|rule| format!("{WITHOUT}{rule}")));
        words
    }

    fn arguments(&self, _: &str, _: &Interest) -> Result<Vec<String>, Problem> {
        let mut target = vec!["-t".to_owned(), self.description.0.to_string()];
        if let TargetChoice::File(file) = &self.description.0 {
            target.extend(file.folders.iter().map(|it| format!("-I{}", it.display())));
        }
        Ok([target, join_features(&self.options())].concat())
    }

    fn with(&self, module: &str, options: &[String]) -> Result<Arc<dyn Program>, Problem> {
        let (features, others) = gather_features(options);
        let rules = others.iter().filter_map(|it| it.strip_prefix(WITHOUT));
        let options = Options {
            features,
            optimize: others.iter().all(|it| it != UNOPTIMIZED),
            disabled_rules: rules.map(Into::into).collect(),
        };
        let file = TextFile {
            name: self.file.name.clone(),
            text: module.into(),
        };
        let (module, target) = (parse(&file)?, self.target.clone());
        let description = self.description.clone();
        Ok(Arc::new(Self::new(
            file,
            module,
            target,
            description,
            options,
        )))
    }

    /// The CHECK lines of a test for llc are about other code than ours.
    fn checks(&self) -> Vec<FileCheck> {
        let check = FileCheck::plain(&self.file.text).filter(|_| self.is_source);
        Vec::from_iter(check.filter(|_| !RunLine::is_any_in(&self.file.text)))
    }
}
