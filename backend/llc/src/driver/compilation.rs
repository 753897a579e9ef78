//! What llc is asked to compile, and with which options.

use super::{Cancel, Llc, Options, Scratch};
use crate::lit::needs_confining;
use crate::syntax::text::clean;
use crate::{FileCheck, Module};

/// A module and llc's options for it, from the user or from a [`RunLine`](crate::RunLine).
#[derive(Debug)]
pub struct Compilation {
    /// llc's input.
    pub module: Module,
    /// How a RUN line made the module, if it is not the test itself: `part a.ll`.
    pub made_by: Option<String>,
    /// Whether each line of the module has the number that it has in the user's file.
    pub keeps_lines: bool,
    /// A RUN line's options that llc does not get, since they could run a program or write a file.
    pub left_out: Vec<String>,
    /// The options that it does get.
    pub options: Options,
    /// What the RUN lines check the output with.
    pub checks: Vec<FileCheck>,
    pub(crate) reads_stdin: bool,
    pub(crate) is_confined: bool,
    /// Keeps the files that the options name.
    pub(crate) _attachments: Option<Scratch>,
}

impl Compilation {
    /// Options that choose the output file and its type are ignored.
    pub fn new(text: String, typed: &[String]) -> Self {
        Self {
            module: Module::new(text),
            made_by: None,
            keeps_lines: true,
            left_out: Vec::new(),
            options: Options::parse(typed),
            checks: Vec::new(),
            reads_stdin: false,
            is_confined: false,
            _attachments: None,
        }
    }

    /// The same, for options that come from a file and have been [vetted](Llc::vet). Those that the
    /// user typed add to them.
    pub fn vetted(text: String, from_file: &[String], typed: &[String], llc: &Llc) -> Self {
        let (mut options, typed) = (Options::parse(from_file), Options::parse(typed));
        let is_confined = needs_confining(&options, &typed, llc.catalog(&Cancel::default()));
        options.add(typed);
        Self {
            options,
            is_confined,
            ..Self::new(text, &[])
        }
    }

    /// The triple or architecture that `llc` will compile for.
    pub fn target(&self, llc: &Llc) -> String {
        let target = self.named_target().unwrap_or(llc.default_triple());
        clean(target.as_bytes()).into_owned()
    }

    /// Whether the options or the module say what to compile for.
    pub fn names_target(&self) -> bool {
        self.named_target().is_some()
    }

    fn named_target(&self) -> Option<&str> {
        let given = self
            .options
            .value("march")
            .or(self.options.value("mtriple"));
        given.or(self.module.triple())
    }

    /// The features that the options switch on.
    pub(super) fn features(&self) -> impl Iterator<Item = &str> {
        let features = self.options.values("mattr").flat_map(|it| it.split(','));
        let enabled = features.filter(|feature| !feature.is_empty() && !feature.starts_with('-'));
        enabled.map(|feature| feature.trim_start_matches('+'))
    }
}
