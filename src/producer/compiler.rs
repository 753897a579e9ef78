//! What a program has only if a compiler is behind it, and not a log or a saved run.

use std::path::PathBuf;
use std::sync::Arc;

use dagdbg_llc::{FileCheck, Llc, tool};

use super::{Interest, Program};
use crate::problem::Problem;

pub(crate) trait Compiler {
    /// The IR that it reads.
    fn module(&self) -> &str;

    /// As little of that as is known to give a function the same code. Each line keeps its number.
    fn module_for(&self, _function: &str) -> String {
        self.module().to_owned()
    }

    /// The options that it could do without, one word each. Those that name the target are not.
    fn options(&self) -> Vec<String>;

    /// All the options that another run needs, to compile a function as this one does.
    fn arguments(&self, function: &str, interest: &Interest) -> Result<Vec<String>, Problem>;

    /// The same compiler on other IR, with some of its [`options`](Self::options).
    fn with(&self, module: &str, options: &[String]) -> Result<Arc<dyn Program>, Problem>;

    /// Whether a function's code may differ from its IR. It is quicker than to find out why.
    fn may_be_wrong(&self, _function: &str, _interest: &Interest) -> bool {
        true
    }

    /// What the file's CHECK lines ask of the assembly.
    fn checks(&self) -> Vec<FileCheck>;

    /// Says so, if the IR comes from a command that fails and this compiler does not.
    fn lost_failure(&self, _interest: &Interest) -> Option<String> {
        None
    }

    fn llc(&self) -> Option<&Llc> {
        None
    }

    /// Each installed build of one of LLVM's tools, the most fitting first.
    fn tools(&self, name: &str) -> Vec<PathBuf> {
        tool::find(name, self.llc())
    }
}

const FEATURES: &str = "-mattr=";

/// Gives each feature an option of its own, so that it can be left out by itself.
pub(super) fn split_features(options: Vec<String>) -> Vec<String> {
    let split = |option: String| match features(&option) {
        Some(list) => (list.split(',').filter(|it| !it.is_empty()))
            .map(|feature| format!("{FEATURES}{feature}"))
            .collect(),
        None => vec![option],
    };
    options.into_iter().flat_map(split).collect()
}

/// All the features in one list, and the other options.
pub(super) fn gather_features(options: &[String]) -> (String, Vec<String>) {
    let list = Vec::from_iter(options.iter().filter_map(|it| features(it))).join(",");
    let others = options.iter().filter(|it| features(it).is_none());
    (list, others.cloned().collect())
}

pub(super) fn join_features(options: &[String]) -> Vec<String> {
    let (list, mut others) = gather_features(options);
    others.extend((!list.is_empty()).then(|| format!("{FEATURES}{list}")));
    others
}

fn features(option: &str) -> Option<&str> {
    option.trim_start_matches('-').strip_prefix(&FEATURES[1..])
}
