//! The passes that shrink the function's body.

use dagdbg_ir::Module;

use crate::draft::{Draft, Reach};
use crate::outline::{Omissions, Outline};
use crate::search::Search;
use crate::{Judge, Setting};

/// As deep as most patterns and combines look.
const NEAR: Reach = Reach::Operands(3);

/// The line at fault may be only a guess, so some statements before it get a try too.
const MAX_NEIGHBOURS: usize = 8;

/// From the smallest slice to the largest.
const REACHES: [Reach; 6] = [
    Reach::Operands(0),
    NEAR,
    Reach::Users(3),
    Reach::Operands(usize::MAX),
    Reach::Straight,
    Reach::Block,
];

struct Passes<'p, 's, J: Judge> {
    search: &'p mut Search<'s, J>,
    editor: Editor<'p>,
}

/// The last draft that showed the symptom, and the rest of its module.
struct Editor<'m> {
    outline: Outline<'m>,
    omitted: Omissions,
    draft: Draft,
}

/// Tries the instruction on a line with what it needs, and without any other function.
pub(crate) fn slice<J: Judge>(search: &mut Search<'_, J>, line: u32) {
    let case = &search.best().case;
    let whole = dagdbg_llc::Module::new(case.text.clone());
    let mut others = whole.functions();
    others.retain(|name| *name != case.function);
    with_passes(search, &whole.without(&others), |passes| passes.slice(line));
}

/// Says whether the function could be read, and shows the symptom when it is written again.
pub(crate) fn shrink<J: Judge>(search: &mut Search<'_, J>) -> bool {
    let text = search.best().case.text.clone();
    with_passes(search, &text, |passes| {
        let is_started = passes.edit(|_| {});
        if is_started {
            passes.drop_metadata();
            passes.shrink_flow();
            passes.shrink_values();
            passes.shrink_signature();
        }
        is_started
    })
}

/// It is `false` if the function cannot be read.
fn with_passes<J: Judge>(
    search: &mut Search<'_, J>,
    text: &str,
    work: impl FnOnce(&mut Passes<'_, '_, J>) -> bool,
) -> bool {
    let Ok(module) = Module::parse(text.into()) else {
        return false;
    };
    let editor = Editor::new(&module, &search.best().case.function, search.setting);
    editor.is_some_and(|editor| work(&mut Passes { search, editor }))
}

impl<'m> Editor<'m> {
    fn new(module: &'m Module, function: &str, setting: &Setting) -> Option<Self> {
        let outline = Outline::new(module, function)?;
        let is_typed = module.has_typed_pointers()
            && (setting.needs_typed_pointers || outline.has_typed_pointer());
        Some(Self {
            draft: Draft::read(module, outline.function, is_typed)?,
            omitted: Omissions::default(),
            outline,
        })
    }

    /// Keeps an edit if the symptom stays.
    fn edit<J: Judge>(
        &mut self,
        search: &mut Search<'_, J>,
        edit: impl FnOnce(&mut Draft),
    ) -> bool {
        if search.is_stopped() {
            return false;
        }
        let mut draft = self.draft.clone();
        edit(&mut draft);
        draft.tidy();
        let (module, _) = self.outline.print(Some(&draft.to_string()), &self.omitted);
        let works = search.attempt_module(module);
        if works {
            self.draft = draft;
        }
        works
    }
}

impl<J: Judge> Passes<'_, '_, J> {
    fn edit(&mut self, edit: impl FnOnce(&mut Draft)) -> bool {
        self.editor.edit(self.search, edit)
    }

    /// Makes an edit to as many of the units as it can.
    fn edit_all<U>(&mut self, units: fn(&Draft) -> Vec<U>, edit: fn(&mut Draft, &[U])) {
        let editor = &mut self.editor;
        self.search.bisect(units(&editor.draft), |search, some| {
            editor.edit(search, |draft| edit(draft, some))
        });
    }

    /// Tries each of some edits that may exclude each other.
    fn edit_each<U>(&mut self, units: fn(&Draft) -> Vec<U>, edit: fn(&mut Draft, &U)) {
        for unit in units(&self.editor.draft) {
            self.edit(|draft| edit(draft, &unit));
        }
    }

    fn slice(&mut self, line: u32) -> bool {
        let Some(culprit) = self.editor.draft.statement_at(line) else {
            return false;
        };
        let own = REACHES.map(|reach| (culprit, reach));
        let earlier = self.editor.draft.statements_before(culprit).into_iter();
        let earlier = earlier.take(MAX_NEIGHBOURS).map(|it| (it, NEAR));
        let mut slices = own.into_iter().chain(earlier);
        slices.any(|(statement, reach)| self.edit(|draft| draft.slice(statement, reach)))
    }

    /// Debug information can be most of a module, and would slow every later compile.
    fn drop_metadata(&mut self) {
        let function = self.editor.draft.to_string();
        let outline = &self.editor.outline;
        let (_, mut words) = outline.print(Some(&function), &self.editor.omitted);
        words.retain(|word| word.is_annotation());
        let without = self.editor.omitted.with(&words);
        let (module, _) = outline.print(Some(&function), &without);
        if self.search.attempt_module(module) {
            self.editor.omitted = without;
        }
    }

    fn shrink_flow(&mut self) {
        self.edit(Draft::return_nothing);
        self.edit_all(Draft::invokes, Draft::make_calls);
        self.edit_all(Draft::later_blocks, Draft::remove_blocks);
        self.edit_all(Draft::removable_statements, Draft::remove_statements);
        self.edit_all(Draft::cases, Draft::remove_cases);
        self.edit_each(Draft::branches, Draft::always_take);
        self.edit_all(Draft::later_blocks, Draft::remove_blocks);
        self.edit_all(Draft::later_blocks, Draft::merge_blocks);
    }

    fn shrink_values(&mut self) {
        self.edit_each(Draft::shortcuts, Draft::take_shortcut);
        self.edit_all(Draft::symbolic_constants, Draft::make_arguments);
        self.edit_all(Draft::outputs, Draft::ignore_outputs);
    }

    fn shrink_signature(&mut self) {
        self.edit_all(Draft::unused_parameters, Draft::remove_parameters);
        self.edit_each(Draft::outputs, Draft::return_output);
    }
}
