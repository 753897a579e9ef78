//! Which key runs which command.

mod key;
mod table;

use crossterm::event::KeyEvent;

pub(super) use key::Key;
pub(super) use table::GROUPS;

use super::action::Action;

/// The keys in force: the table's, but for those that the user has changed.
pub(crate) struct Keymap {
    keys: Vec<(Key, &'static Command)>,
}

/// Commands that are explained together.
pub(super) struct Binding {
    pub(super) commands: &'static [Command],
    /// A word for the bottom line.
    pub(super) hint: &'static str,
    pub(super) help: &'static str,
}

pub(super) struct Command {
    pub(super) name: &'static str,
    pub(super) default_keys: &'static [&'static str],
    pub(super) action: Action,
}

pub(super) fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

pub(super) fn commands() -> impl Iterator<Item = &'static Command> {
    bindings().flat_map(|binding| binding.commands)
}

pub(super) fn binding(action: &Action) -> Option<&'static Binding> {
    bindings().find(|binding| binding.commands.iter().any(|it| it.action == *action))
}

impl Default for Keymap {
    fn default() -> Self {
        let keys = commands().flat_map(|command| {
            let keys = command.default_keys.iter().flat_map(|name| name.parse());
            keys.map(move |key| (key, command))
        });
        Self {
            keys: keys.collect(),
        }
    }
}

impl Keymap {
    /// Gives a command exactly these keys, and takes them from any other.
    pub(super) fn rebind(&mut self, command: &'static Command, keys: &[Key]) {
        self.keys
            .retain(|(key, owner)| owner.name != command.name && !keys.contains(key));
        self.keys.extend(keys.iter().map(|&key| (key, command)));
    }

    pub(super) fn action(&self, event: KeyEvent) -> Option<Action> {
        let pressed = Key::from(event);
        let (_, command) = self.keys.iter().find(|(key, _)| *key == pressed)?;
        Some(command.action.clone())
    }

    pub(super) fn keys(&self, action: &Action) -> impl Iterator<Item = Key> {
        let keys = self.keys.iter();
        keys.filter(move |(_, command)| command.action == *action)
            .map(|(key, _)| *key)
    }

    /// How a sentence tells the user to do something: by its key, or else by its command.
    pub(super) fn mention(&self, action: &Action) -> String {
        let key = self.keys(action).next().map(|key| key.to_string());
        let command = || commands().find(|command| command.action == *action);
        key.or_else(|| Some(format!("the command {}", command()?.name)))
            .unwrap_or_default()
    }

    /// All the keys of a binding: each command's first, then each one's second.
    pub(super) fn label(&self, binding: &Binding) -> String {
        let rounds = (0..).map(|rank| self.nth_keys(binding, rank));
        let rounds = rounds.take_while(|names| !names.is_empty());
        let labels: Vec<_> = rounds.map(|names| joined(&names, " ")).collect();
        labels.join(" ")
    }

    /// Enough of a binding's keys for a hint, if it has any.
    pub(super) fn short_label(&self, binding: &Binding) -> Option<String> {
        let names = self.nth_keys(binding, 0);
        let are_glyphs = names.iter().all(|name| name.chars().count() == 1);
        match names.as_slice() {
            [] => None,
            _ if are_glyphs => Some(joined(&names, "")),
            // Shift turning a key round goes without saying.
            [key, shifted] if shifted.strip_prefix('⇧') == Some(key) => Some(key.clone()),
            _ => Some(joined(&names, " ")),
        }
    }

    fn nth_keys(&self, binding: &Binding, rank: usize) -> Vec<String> {
        let commands = binding.commands.iter();
        let keys = commands.filter_map(|command| self.keys(&command.action).nth(rank));
        keys.map(|key| key.to_string()).collect()
    }
}

fn joined(names: &[String], separator: &str) -> String {
    match names.concat().as_str() {
        "0123456789" => "0-9".to_owned(),
        _ => under_one_modifier(names).unwrap_or_else(|| names.join(separator)),
    }
}

/// `Alt-hjkl`, if each key is one character with the same modifier.
fn under_one_modifier(names: &[String]) -> Option<String> {
    let (modifier, _) = names
        .first()?
        .split_once('-')
        .filter(|(it, _)| !it.is_empty())?;
    let keys = names.iter().map(|name| {
        let key = name.strip_prefix(modifier)?.strip_prefix('-')?;
        (key.chars().count() == 1).then_some(key)
    });
    Some(format!("{modifier}-{}", keys.collect::<Option<String>>()?))
}
