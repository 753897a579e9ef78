//! The one table of keys. The help and the hints are made from it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use dagdbg_trace::Direction::{Backwards, Forwards};

use super::action::Action::{self, *};
use super::action::Choice;
use super::facts::Section;
use super::scroll::Motion;

/// Keys that are explained together.
pub(super) struct Binding {
    /// Each key by the name that [`key_name`] gives it.
    pub(super) keys: &'static [(&'static str, Action)],
    /// A word for the bottom line.
    pub(super) hint: &'static str,
    pub(super) help: &'static str,
}

macro_rules! bind {
    ($hint:literal, $help:literal, $($key:literal => $action:expr),+) => {
        Binding { keys: &[$(($key, $action)),+], hint: $hint, help: $help }
    };
}

#[rustfmt::skip]
pub(super) const GROUPS: &[(&str, &[Binding])] = &[
    ("Time", &[
        bind!("stage", "previous, next stage",
            "←" => NextStage(Backwards), "→" => NextStage(Forwards),
            "h" => NextStage(Backwards), "l" => NextStage(Forwards)),
        bind!("change", "…that changed something",
            "⇧←" => NextChange(Backwards), "⇧→" => NextChange(Forwards),
            "H" => NextChange(Backwards), "L" => NextChange(Forwards)),
        bind!("step", "previous, next step", "," => NextStep(Backwards), "." => NextStep(Forwards)),
        bind!("stages", "pick a stage", "s" => Pick(Choice::Stage)),
        bind!("fault", "go to the fault", "!" => GoToFault),
    ]),
    ("Cursor", &[
        bind!("move", "up, down",
            "↑" => Move(Motion::Rows(-1)), "↓" => Move(Motion::Rows(1)),
            "k" => Move(Motion::Rows(-1)), "j" => Move(Motion::Rows(1))),
        bind!("page", "a page up, down",
            "PgUp" => Move(Motion::Pages(-1)), "PgDn" => Move(Motion::Pages(1))),
        bind!("ends", "first, last row",
            "g" => Move(Motion::First), "G" => Move(Motion::Last),
            "Home" => Move(Motion::First), "End" => Move(Motion::Last)),
        bind!("fold", "fold, unfold", "Space" => Fold),
    ]),
    ("Edges", &[
        bind!("operand", "go to that operand",
            "0" => Operand(0), "1" => Operand(1), "2" => Operand(2), "3" => Operand(3),
            "4" => Operand(4), "5" => Operand(5), "6" => Operand(6), "7" => Operand(7),
            "8" => Operand(8), "9" => Operand(9)),
        bind!("operands", "list the operands", "o" => Inspect(Section::Operands)),
        bind!("uses", "list the uses", "u" => Inspect(Section::Uses)),
        bind!("history", "list the history", "i" => Inspect(Section::History)),
        bind!("go", "follow the entry", "Enter" => Follow),
        bind!("back", "go back", "Backspace" => Back),
    ]),
    ("Input", &[
        bind!("function", "pick a function", "f" => Pick(Choice::Function)),
        bind!("block", "filter the DAGs by block", "b" => Pick(Choice::Block)),
        bind!("target", "switch target or RUN line", "t" => Pick(Choice::Target)),
        bind!("examples", "pick another example", "x" => Pick(Choice::Example)),
        bind!("reload", "run again", "r" => Reload),
        bind!("cancel", "stop llc", "c" => Cancel),
        bind!("reproducer", "llc's command, reproducer", "Y" => Reproduce),
    ]),
    ("Screen", &[
        bind!("pane", "next, previous pane", "Tab" => NextPane(Forwards), "⇧Tab" => NextPane(Backwards)),
        bind!("zoom", "hide, show the side panes", "z" => Zoom),
        bind!("removed", "hide, show removed rows", "d" => ToggleRemoved),
        bind!("leave", "leave a popup, pane, step", "Esc" => Escape),
        bind!("help", "this help", "?" => Help),
        bind!("suspend", "suspend", "Ctrl-z" => Suspend),
        bind!("quit", "quit", "q" => Quit, "Ctrl-c" => Quit),
    ]),
];

/// More keys than this are written as a range.
const MAX_LISTED: usize = 4;

pub(super) fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

pub(super) fn action(key: KeyEvent) -> Option<Action> {
    let name = key_name(key);
    let mut keys = bindings().flat_map(|binding| binding.keys);
    keys.find(|(known, _)| *known == name)
        .map(|(_, action)| action.clone())
}

pub(super) fn binding(action: &Action) -> Option<&'static Binding> {
    bindings().find(|binding| binding.keys.iter().any(|(_, other)| other == action))
}

fn key_name(key: KeyEvent) -> String {
    let name = match key.code {
        KeyCode::Left => "←",
        KeyCode::Right => "→",
        KeyCode::Up => "↑",
        KeyCode::Down => "↓",
        KeyCode::PageUp => "PgUp",
        KeyCode::PageDown => "PgDn",
        KeyCode::BackTab => return "⇧Tab".to_owned(),
        KeyCode::Char(' ') => "Space",
        KeyCode::Char(character) => &character.to_string(),
        code => &format!("{code:?}"),
    };
    let prefix = match key.modifiers {
        modifiers if modifiers.contains(KeyModifiers::CONTROL) => "Ctrl-",
        modifiers if modifiers.contains(KeyModifiers::ALT) => "Alt-",
        KeyModifiers::SHIFT if key.code.as_char().is_none() => "⇧",
        _ => "",
    };
    format!("{prefix}{name}")
}

impl Binding {
    /// All its keys.
    pub(super) fn label(&self) -> String {
        let names: Vec<_> = self.keys.iter().map(|(name, _)| *name).collect();
        match names.as_slice() {
            [first, .., last] if names.len() > MAX_LISTED => format!("{first}-{last}"),
            _ => names.join(" "),
        }
    }

    /// Enough of its keys for a hint.
    pub(super) fn short_label(&self) -> String {
        let is_glyph = |name: &str| name.chars().count() == 1;
        match self.keys {
            _ if self.keys.len() > MAX_LISTED => self.label(),
            [(first, _), (second, _), ..] if is_glyph(second) => format!("{first}{second}"),
            keys => keys
                .first()
                .map(|(name, _)| name.to_string())
                .unwrap_or_default(),
        }
    }
}
