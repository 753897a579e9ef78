//! The tree of functions, with the blocks of the open one.

use std::collections::{BTreeSet, HashSet};

use dagdbg_trace::BlockNumber;
use ratatui::layout::Rect;
use tui_tree_widget::{Tree, TreeItem};

use super::Canvas;
use super::canvas::cursor_role;
use super::comparison::MARK;
use crate::blocks;
use crate::phrase::{Phrase, Role};
use crate::producer::FunctionIndex;
use crate::tui::app::App;
use crate::tui::explorer::Explorer;
use crate::tui::model::Run;
use crate::tui::panes::{OutlineEntry, Pane};
use crate::tui::theme::Theme;

type Items = Vec<TreeItem<'static, OutlineEntry>>;

/// The height that shows all of it.
pub(super) fn wanted_height(app: &App) -> u16 {
    let (run, explorer) = (app.model.run.as_ref(), app.model.explorer.as_ref());
    let functions = run.map_or(0, |run| run.overview().functions.len());
    let blocks = explorer.map_or(0, |it| it.timeline().trace().dags.len());
    u16::try_from(functions + blocks + 2).unwrap_or(u16::MAX)
}

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let has_focus = app.panes.focus == Pane::Outline;
    let inner = canvas.pane(area, Phrase::of(Role::Title, "Functions"), has_focus);
    let Some(run) = &app.model.run else {
        return;
    };
    let function = run.overview().name(run.function);
    let explorer = app.model.explorer.as_ref();
    let explorer = explorer.filter(|explorer| explorer.timeline().trace().name == *function);
    let outline = &mut canvas.windows.outline;
    outline.follow(function, explorer.and_then(dag_block));
    outline.page.unmoved_window(0, inner.height.into());

    let items = function_items(run, &app.comparing.differing, explorer, canvas.theme);
    let Ok(tree) = Tree::new(&items) else {
        return;
    };
    let tree = tree
        .node_open_symbol(" ▾ ")
        .node_closed_symbol(" ▸ ")
        .node_no_children_symbol("   ")
        .highlight_style(canvas.theme.style(cursor_role(has_focus)));
    // The widget does not clip its indentation.
    if inner.width > 4 {
        canvas
            .frame
            .render_stateful_widget(tree, inner, &mut canvas.windows.outline.tree);
    }
    let mut previous = None;
    for row in inner.rows() {
        let path = canvas.windows.outline.tree.rendered_at(row.as_position());
        let entry = path.and_then(<[_]>::last).cloned();
        // Below its last row, the widget names that row again.
        let own = entry.as_ref().filter(|_| entry != previous);
        canvas.on_click(row, own.map(OutlineEntry::action));
        previous = entry;
    }
}

/// The cursor's block, if the outline has it: later stages make blocks of their own.
fn dag_block(explorer: &Explorer) -> Option<BlockNumber> {
    let number = explorer.row()?.block?;
    let mut blocks = explorer.timeline().trace().dags.iter();
    blocks.any(|block| block.number == number).then_some(number)
}

fn function_items(
    run: &Run,
    differing: &BTreeSet<FunctionIndex>,
    explorer: Option<&Explorer>,
    theme: &Theme,
) -> Items {
    // The widget refuses two siblings of one name.
    let mut seen = HashSet::new();
    let functions = run
        .overview()
        .indices()
        .filter(|&index| seen.insert(run.overview().name(index)));
    let item = |index| {
        let name = run.overview().name(index);
        let is_open = index == run.function;
        let role = if is_open { Role::Title } else { Role::Text };
        let mut text = Phrase::of(role, run.label(index));
        if differing.contains(&index) {
            text = Phrase::of(Role::Changed, format_args!("{MARK} ")).then(text);
        }
        if run.failing.contains(&index) || run.checks.is_wrong(index) {
            text = Phrase::of(Role::Error, "✗ ").then(text);
        }
        let blocks = explorer
            .filter(|_| is_open)
            .map(|explorer| block_items(explorer, theme));
        TreeItem::new(
            OutlineEntry::Function(name.clone()),
            theme.line(text),
            blocks.unwrap_or_default(),
        )
    };
    functions.flat_map(item).collect()
}

fn block_items(explorer: &Explorer, theme: &Theme) -> Items {
    let trace = explorer.timeline().trace();
    let mut seen = HashSet::new();
    let blocks = trace.dags.iter().filter(|block| seen.insert(block.number));
    blocks
        .map(|block| {
            let number = Phrase::of(Role::Dim, format_args!("bb.{} ", block.number.0));
            let text = number.with(Role::Label, blocks::shown(trace.label(block)));
            TreeItem::new_leaf(OutlineEntry::Block(block.number), theme.line(text))
        })
        .collect()
}
