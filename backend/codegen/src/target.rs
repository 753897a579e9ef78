//! A target, as the users of this crate see it.

mod builtin;
mod loading;

use std::sync::Arc;

use dagdbg_ir::DataLayout;
use dagdbg_tablegen::{Error, SourceFile};
use dagdbg_trace::{Architecture, Conventions, Name, Processor, Prototype, Signature};

pub use builtin::{BuiltinTarget, skeleton};

use crate::combine;
use crate::description::{Description, Subtarget, TargetWarning};

/// A processor to compile for.
pub struct Target {
    pub(crate) description: Description,
}

/// A target with the features and the ABI that one function has.
pub struct Machine<'t>(pub(crate) Subtarget<'t>);

impl Target {
    /// Reads a description.
    ///
    /// `include` gets the path as written and the name of the including file. If it finds nothing,
    /// the built-in files are tried, so `include "Target.td"` works anywhere.
    pub fn load(
        file: SourceFile,
        include: &mut dyn FnMut(&str, &str) -> Result<SourceFile, String>,
    ) -> Result<Self, Error> {
        loading::load(file, include).map(|description| Self { description })
    }

    /// The name that the description gives it.
    pub fn name(&self) -> &str {
        self.description.name()
    }

    /// Whether IR with this triple is meant for it. IR without a triple suits every target.
    pub fn suits(&self, triple: &str) -> bool {
        self.description.suits(triple)
    }

    /// What is true of the machine that it describes.
    pub fn architecture(&self) -> &Arc<Architecture> {
        &self.description.architecture
    }

    /// The real machine that it says that it is.
    pub fn triple(&self) -> Option<&str> {
        self.description.triple.as_deref()
    }

    /// The sizes and alignments that its code gives to types.
    pub fn layout(&self) -> &DataLayout {
        &self.description.layout
    }

    /// The patterns that can never win, and the legal operations that no pattern covers, by line.
    pub fn warnings(&self) -> Vec<TargetWarning> {
        self.description.warnings()
    }

    /// How much the description holds, in a line.
    pub fn summary(&self) -> String {
        let Description {
            registers,
            instructions,
            patterns,
            ..
        } = &self.description;
        let unusable = match patterns.unusable {
            0 => String::new(),
            count => format!(", and {count} more that cannot be used"),
        };
        format!(
            "{} registers, {} instructions, {} patterns{unusable}",
            registers.count(),
            instructions.own_count(),
            patterns.count()
        )
    }

    /// The names that [`Options::disabled_rules`](crate::Options::disabled_rules) can hold, sorted:
    /// those of the combiner's rules, and of this target's combines and patterns.
    pub fn rules(&self) -> Vec<Name> {
        let patterns = self
            .description
            .patterns
            .groups()
            .flat_map(|(_, group)| group);
        let patterns = patterns.map(|pattern| pattern.name.clone());
        let combines = self.description.dag_rules.combines.lists().flatten();
        let own = patterns.chain(combines.map(|rule| rule.heading.name.clone()));
        let mut names: Vec<_> = combine::rule_names().chain(own).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl Machine<'_> {
    /// Its registers and instructions. The error is what the description lacks for that.
    pub fn processor(&self) -> Result<Processor, &'static str> {
        self.0.processor()
    }
}

impl Conventions for Machine<'_> {
    fn assign(&self, prototype: &Prototype) -> Option<Signature> {
        crate::calls::signature(&self.0, prototype)
    }
}
