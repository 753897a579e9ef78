//! Shrinks a module of IR and its compiler's options, while they show a symptom.
//!
//! A [`Judge`] says whether a [`Case`] shows it, and nothing here knows what the symptom is. The
//! cuts go from the coarsest to the finest, and all but the first are repeated while they help:
//!
//! ```text
//! the slice of the line at fault ─► other functions ─► blocks ─► instructions ─► attributes, options
//! ```
//!
//! Whatever loses its definition becomes an argument, and whatever loses its last user is stored or
//! returned. So no cut brings in a null pointer or poison, or lets the code at fault die.
//!
//! The IR is edited as text, which keeps all that our reader does not understand or drops.

mod body_passes;
mod draft;
mod llvm_reduce;
mod measure;
mod module_passes;
mod outline;
mod search;

use std::path::PathBuf;

use dagdbg_llc::Cancel;

use search::Search;

/// With no more instructions than this, llvm-reduce has nothing to take away.
const SMALLEST: usize = 2;

/// Something to compile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// A module of IR, or of machine IR.
    pub text: String,
    /// The function that has the symptom, without its `@`.
    pub function: String,
    /// The compiler's options that may be left out, one word each.
    pub options: Vec<String>,
}

/// A case that shows the symptom.
#[derive(Clone, Debug)]
pub struct Found<E> {
    /// The case.
    pub case: Case,
    /// What the judge saw in it.
    pub evidence: E,
    /// How many instructions its functions have.
    pub instructions: usize,
}

/// Knows the symptom.
pub trait Judge {
    /// What there is to say about a case that shows it.
    type Evidence: Clone;

    /// Tries a case, which need not be valid.
    fn test(&mut self, case: &Case) -> Option<Self::Evidence>;

    /// Is told of each case that takes the place of the best so far.
    fn keep(&mut self, best: &Found<Self::Evidence>);
}

/// What is known besides the case.
#[derive(Default)]
pub struct Setting {
    /// The line of the instruction at fault, or of one in its block, from 1.
    pub line: Option<u32>,
    /// Whether the compiler is from before LLVM 15, and so cannot read `ptr`.
    pub needs_typed_pointers: bool,
    /// The builds of llvm-reduce to finish with. The first that can read the module is used.
    pub finishers: Vec<PathBuf>,
    /// Ends the search with the best so far.
    pub cancel: Cancel,
}

/// Returns the smallest case that was found. `start` must show the symptom, as `evidence` says.
pub fn reduce<J: Judge>(
    start: Case,
    evidence: J::Evidence,
    setting: &Setting,
    judge: &mut J,
) -> Found<J::Evidence> {
    let mut search = Search::new(start, evidence, setting, judge);
    if let Some(line) = setting.line {
        body_passes::slice(&mut search, line);
    }
    let is_readable = rounds(&mut search);
    let has_room = !is_readable || search.best().instructions > SMALLEST;
    if has_room && llvm_reduce::finish(&mut search, is_readable) {
        rounds(&mut search);
    }
    search.into_best()
}

/// Goes on for as long as instructions go. Says whether the function's body could be worked on.
fn rounds<J: Judge>(search: &mut Search<'_, J>) -> bool {
    loop {
        let before = search.best().instructions;
        module_passes::drop_other_functions(search);
        let is_readable = body_passes::shrink(search);
        module_passes::drop_other_functions(search);
        module_passes::drop_optional_words(search);
        module_passes::drop_options(search);
        if search.best().instructions >= before || search.is_stopped() {
            return is_readable;
        }
    }
}
