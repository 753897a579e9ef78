//! Every command, by its name.

use unicode_width::UnicodeWidthStr;

use super::App;
use crate::phrase::{Phrase, Role};
use crate::tui::keymap::{self, Binding, Command};
use crate::tui::picker::{Entry, Picker};

impl App {
    pub(super) fn command_picker(&self) -> Picker {
        let keys = |command: &Command| {
            let keys = self.keymap.keys(&command.action);
            Vec::from_iter(keys.map(|key| key.to_string())).join(" ")
        };
        let widths = keymap::commands().map(|command| keys(command).width());
        let width = widths.max().unwrap_or(0) + 2;
        let entry = |binding: &Binding, command: &Command| Entry {
            name: command.name.to_owned(),
            detail: Phrase::of(Role::Key, keys(command))
                .in_column(width)
                .with(Role::Dim, binding.help),
            action: command.action.clone(),
        };
        let entries = keymap::bindings().flat_map(|binding| {
            let commands = binding.commands.iter();
            commands.map(move |command| entry(binding, command))
        });
        Picker::new("Command", entries.collect(), None)
    }
}
