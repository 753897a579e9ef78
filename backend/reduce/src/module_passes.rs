//! The passes that leave the function's instructions alone.

use dagdbg_llc::Module;

use crate::outline::{Omissions, Outline};
use crate::search::Search;
use crate::{Case, Judge};

/// Makes declarations of them. Each line keeps its number, and the IR may be of any version.
pub(crate) fn drop_other_functions<J: Judge>(search: &mut Search<'_, J>) {
    let start = search.best().case.clone();
    let module = Module::new(start.text.clone());
    let mut others = module.functions();
    others.retain(|name| *name != start.function);
    let mut dropped = Vec::new();
    search.bisect(others, |search, more| {
        let without = [&dropped, more].concat();
        let case = Case {
            text: module.without(&without),
            ..start.clone()
        };
        let works = search.attempt(case);
        if works {
            dropped = without;
        }
        works
    });
}

/// Flags, attributes, linkage, metadata, initializers and the module's settings.
pub(crate) fn drop_optional_words<J: Judge>(search: &mut Search<'_, J>) {
    let case = &search.best().case;
    let Ok(module) = dagdbg_ir::Module::parse(case.text.as_str().into()) else {
        return;
    };
    let Some(outline) = Outline::new(&module, &case.function) else {
        return;
    };
    let mut omitted = Omissions::default();
    // What goes takes more with it: the words of all that only it refers to.
    let mut present = outline.print(None, &omitted).1;
    search.bisect(present.clone(), |search, more| {
        if !more.iter().any(|word| present.contains(word)) {
            return true;
        }
        let without = omitted.with(more);
        let (module, left) = outline.print(None, &without);
        let works = search.attempt_module(module);
        if works {
            (omitted, present) = (without, left);
        }
        works
    });
}

pub(crate) fn drop_options<J: Judge>(search: &mut Search<'_, J>) {
    search.bisect(search.best().case.options.clone(), |search, unwanted| {
        let mut case = search.best().case.clone();
        case.options.retain(|option| !unwanted.contains(option));
        search.attempt(case)
    });
}
