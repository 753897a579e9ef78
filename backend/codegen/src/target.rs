//! A target: what its `.td` file describes, joined with the hooks that the file borrows.

mod builtin;

use std::sync::Arc;

use dagdbg_ir::DataLayout;
use dagdbg_tablegen::{Error, Location, SourceFile};
use dagdbg_trace::{Architecture, Conventions, Name, Processor, Prototype, Signature};

pub use builtin::{BuiltinTarget, builtin_file};

use crate::combine;
use crate::description::{Description, TargetWarning};
use crate::targets::{self, AllHooks};

/// A processor to compile for.
pub struct Target {
    pub(crate) description: Description,
    pub(crate) hooks: Arc<dyn AllHooks>,
}

impl Target {
    /// Reads a description.
    ///
    /// `include` gets the path as written and the name of the including file. If it finds nothing,
    /// the built-in files are tried, so `include "Target.td"` works anywhere.
    pub fn load(
        file: SourceFile,
        include: &mut dyn FnMut(&str, &str) -> Result<SourceFile, String>,
    ) -> Result<Self, Error> {
        let start = Location {
            file: file.name.clone(),
            line: 1,
            column: 1,
        };
        let records = dagdbg_tablegen::read(file, &mut |path, from| {
            include(path, from).or_else(|error| builtin_file(path).ok_or(error))
        })?;
        let mut bound = None;
        let description = Description::of(&records, start, &mut |name, lookup| {
            Ok(bound.insert(targets::hooks(name, lookup)?).clone())
        })?;
        let hooks = bound.expect("a description that loads has bound its hooks");
        Ok(Self { description, hooks })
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

    /// All of its features switched on, as `-mattr` takes them.
    pub fn all_features(&self) -> String {
        let names = self.description.features.all().iter();
        Vec::from_iter(names.map(|name| format!("+{name}"))).join(",")
    }

    /// The sizes and alignments that its code gives to types.
    pub fn layout(&self) -> &DataLayout {
        &self.description.layout
    }

    /// What a simulator needs, unless the description does not say where a call returns to.
    pub fn processor(&self) -> Option<Processor> {
        self.description.processor()
    }

    /// The patterns that can never win, and the legal operations that no pattern covers, by line.
    pub fn warnings(&self) -> Vec<TargetWarning> {
        self.description.warnings()
    }

    /// How much the description holds, in a line.
    pub fn summary(&self) -> String {
        format!(
            "{} registers, {} instructions, {} patterns",
            self.description.registers.count(),
            self.description.instructions.count(),
            self.description.patterns.count()
        )
    }

    /// The names that [`Options::disabled_rules`](crate::Options::disabled_rules) can hold, sorted:
    /// those of the combiner's rules and of this target's patterns.
    pub fn rules(&self) -> Vec<Name> {
        let patterns = self
            .description
            .patterns
            .groups()
            .flat_map(|(_, group)| group);
        let patterns = patterns.map(|pattern| pattern.name.clone());
        let mut names: Vec<_> = combine::rule_names().chain(patterns).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl Conventions for Target {
    fn assign(&self, prototype: &Prototype) -> Option<Signature> {
        crate::calls::signature(&self.description, prototype)
    }
}
