//! What a machine pass's stage is called.

use dagdbg_trace::{Name, StageName};

#[derive(Clone, Debug)]
pub(crate) struct Pass {
    pub(crate) name: StageName,
    pub(crate) title: Name,
}

impl Pass {
    /// `name` is the pass's name on LLVM's command line, which older versions do not print.
    pub(crate) fn new(title: &str, name: Option<&str>) -> Self {
        let by_title = StageName::STANDARD
            .into_iter()
            .find(|stage| stage.title() == title);
        let name = match (name, title) {
            _ if title.contains("Instruction Selection") => StageName::EMIT,
            (Some("prolog-epilog"), _) => StageName::PROLOG_EPILOG,
            (Some("two-address-instruction"), _) => StageName::TWO_ADDRESS,
            (Some(name), _) => StageName::new(name),
            (None, "Virtual Register Rewriter") => StageName::new("virtregrewriter"),
            (None, "Fast Register Allocator") => StageName::new("regallocfast"),
            (None, _) => by_title.unwrap_or_else(|| StageName::new(&slug(title))),
        };
        Self {
            name,
            title: title.into(),
        }
    }

    /// The state in which this pass finds the function, when the pass before is not known.
    pub(crate) fn input(&self) -> Self {
        if self.name == StageName::FINALIZE_ISEL {
            return Self::new(StageName::EMIT.title(), None);
        }
        Self {
            name: StageName::new(&format!("before-{}", self.name)),
            title: format!("Before {}", self.title).into(),
        }
    }
}

/// Whether a pass of this name replaces virtual registers by physical ones.
pub(super) fn assigns_registers(name: &StageName) -> bool {
    matches!(name.as_str(), "virtregrewriter" | "regallocfast")
}

fn slug(title: &str) -> String {
    let words = title.split(|character: char| !character.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}
