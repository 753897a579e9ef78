//! The one table of commands. The help, the hints and the palette are made from it.
//!
//! Settings files use the commands' names, so a name never changes.

use dagdbg_trace::Direction::{Backwards, Forwards};

use super::{Binding, Command};
use crate::tui::action::Action::*;
use crate::tui::action::Choice;
use crate::tui::facts::Section;
use crate::tui::graph::Pan::{Down, Left, Right, Up};
use crate::tui::scroll::Motion;

/// A word for the hints, a line for the help, and then `"name" ["key", …] => action` for each
/// command.
macro_rules! bind {
    ($hint:literal, $help:literal, $($name:literal $keys:tt => $action:expr),+) => {
        Binding {
            commands: &[$(Command { name: $name, default_keys: &$keys, action: $action }),+],
            hint: $hint,
            help: $help,
        }
    };
}

#[rustfmt::skip]
pub(in crate::tui) const GROUPS: &[(&str, &[Binding])] = &[
    ("Time", &[
        bind!("stage", "previous, next stage",
            "previous-stage" ["←", "h"] => NextStage(Backwards),
            "next-stage" ["→", "l"] => NextStage(Forwards)),
        bind!("change", "…that changed something",
            "previous-changed-stage" ["⇧←", "H"] => NextChange(Backwards),
            "next-changed-stage" ["⇧→", "L"] => NextChange(Forwards)),
        bind!("step", "previous, next step",
            "previous-step" [","] => NextStep(Backwards),
            "next-step" ["."] => NextStep(Forwards)),
        bind!("stages", "pick a stage", "pick-stage" ["s"] => Pick(Choice::Stage)),
        bind!("steps", "list the steps", "list-steps" ["m"] => Pick(Choice::Step)),
        bind!("break", "set, clear a breakpoint", "breakpoint" ["B"] => Pick(Choice::Breakpoint)),
        bind!("continue", "continue back, forwards",
            "reverse-continue" ["<"] => Continue(Backwards),
            "continue" [">"] => Continue(Forwards)),
        bind!("fault", "go to the fault", "go-to-fault" ["!"] => GoToFault),
        bind!("difference", "go to a difference", "go-to-difference" ["D"] => GoToDifference),
        bind!("both runs", "show, hide the other run", "toggle-other-run" ["="] => ToggleBothRuns),
    ]),
    ("Why", &[
        bind!("why", "why this instruction?", "why" ["w"] => Why),
        bind!("rule off/on", "switch this rule off, on", "switch-rule" ["-"] => SwitchCurrentRule),
        bind!("rules", "switch any rule", "pick-rule" ["+"] => PickRule),
    ]),
    ("Run", &[
        bind!("check", "find the wrong code", "check" ["C"] => Check),
        bind!("values", "show, hide values", "toggle-values" ["V"] => ToggleValues),
        bind!("inputs", "type the inputs", "give-inputs" ["I"] => GiveInputs),
        bind!("other inputs", "generate other inputs",
            "previous-inputs" ["("] => OtherInputs(Backwards),
            "next-inputs" [")"] => OtherInputs(Forwards)),
        bind!("execute", "run back, on by one row",
            "previous-turn" ["{"] => NextTurn(Backwards),
            "next-turn" ["}"] => NextTurn(Forwards)),
    ]),
    ("Cursor", &[
        bind!("move", "up, down",
            "up" ["↑", "k"] => Move(Motion::Rows(-1)),
            "down" ["↓", "j"] => Move(Motion::Rows(1))),
        bind!("page", "a page up, down",
            "page-up" ["PgUp"] => Move(Motion::Pages(-1)),
            "page-down" ["PgDn"] => Move(Motion::Pages(1))),
        bind!("ends", "first, last row",
            "first-row" ["g", "Home"] => Move(Motion::First),
            "last-row" ["G", "End"] => Move(Motion::Last)),
        bind!("fold", "fold, unfold", "fold" ["Space"] => Fold),
        bind!("search", "search", "search" ["/"] => Search),
        bind!("match", "next, previous match",
            "next-match" ["n"] => NextMatch(Forwards),
            "previous-match" ["N"] => NextMatch(Backwards)),
    ]),
    ("Edges", &[
        bind!("operand", "go to that operand",
            "operand-0" ["0"] => Operand(0), "operand-1" ["1"] => Operand(1),
            "operand-2" ["2"] => Operand(2), "operand-3" ["3"] => Operand(3),
            "operand-4" ["4"] => Operand(4), "operand-5" ["5"] => Operand(5),
            "operand-6" ["6"] => Operand(6), "operand-7" ["7"] => Operand(7),
            "operand-8" ["8"] => Operand(8), "operand-9" ["9"] => Operand(9)),
        bind!("operands", "list the operands", "list-operands" ["o"] => Inspect(Section::Operands)),
        bind!("uses", "list the uses", "list-uses" ["u"] => Inspect(Section::Uses)),
        bind!("history", "list the history", "list-history" ["i"] => Inspect(Section::History)),
        bind!("go", "follow the entry", "follow" ["Enter"] => Follow),
        bind!("back", "go back", "back" ["Backspace"] => Back),
    ]),
    ("Views", &[
        bind!("ranges", "live ranges and frame", "toggle-ranges" ["R"] => ToggleRanges),
        bind!("source", "to the source and back", "toggle-source" ["p"] => ToggleSource),
        bind!("view", "tree, graph, both, chain", "next-view" ["v"] => NextView),
        bind!("box", "previous, next box",
            "previous-box" ["["] => MoveSideways(Backwards),
            "next-box" ["]"] => MoveSideways(Forwards)),
        bind!("pan", "pan the graph",
            "pan-left" ["Ctrl-←", "Alt-h"] => Pan(Left),
            "pan-down" ["Ctrl-↓", "Alt-j"] => Pan(Down),
            "pan-up" ["Ctrl-↑", "Alt-k"] => Pan(Up),
            "pan-right" ["Ctrl-→", "Alt-l"] => Pan(Right)),
    ]),
    ("Screen", &[
        bind!("commands", "run a command by name", "palette" [":"] => Pick(Choice::Command)),
        bind!("pane", "next, previous pane",
            "next-pane" ["Tab"] => NextPane(Forwards),
            "previous-pane" ["⇧Tab"] => NextPane(Backwards)),
        bind!("zoom", "hide, show side panes", "zoom" ["z"] => Zoom),
        bind!("removed", "hide, show removed rows", "toggle-removed" ["d"] => ToggleRemoved),
        bind!("full text", "full or brief rows", "toggle-full-text" ["T"] => ToggleFullText),
        bind!("leave", "leave popup, pane, step", "leave" ["Esc"] => Escape),
        bind!("help", "this help", "help" ["?"] => Help),
        bind!("suspend", "suspend", "suspend" ["Ctrl-z"] => Suspend),
        bind!("quit", "quit", "quit" ["q", "Ctrl-c"] => Quit),
    ]),
    ("Input and output", &[
        bind!("function", "pick a function", "pick-function" ["f"] => Pick(Choice::Function)),
        bind!("block", "filter the DAGs by block", "pick-block" ["b"] => Pick(Choice::Block)),
        bind!("target", "switch target, RUN line", "pick-target" ["t"] => Pick(Choice::Target)),
        bind!("selector", "SelectionDAG only, or not", "toggle-selection-dag" ["S"] => ToggleSelectionDag),
        bind!("examples", "pick another example", "pick-example" ["x"] => Pick(Choice::Example)),
        bind!("edit", "edit the rule, C++ or IR", "edit" ["e"] => Edit),
        bind!("reload", "run again", "reload" ["r"] => Reload),
        bind!("cancel", "stop what is running", "stop-llc" ["c"] => Cancel),
        bind!("copy", "copy as text or DOT", "copy" ["y"] => Pick(Choice::Clipping)),
        bind!("reduce", "reduce to a lit test", "write-reproducer" ["Y"] => Reproduce),
        bind!("gdb", "gdb, where this is made", "open-debugger" ["a"] => Debug),
        bind!("gdb command", "copy that gdb command", "copy-debugger-command" ["A"] => CopyDebugger),
    ]),
];
