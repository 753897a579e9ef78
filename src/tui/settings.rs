//! Reading the settings file.

use std::collections::BTreeMap;
use std::env;
use std::ops::Range;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::Deserialize;
use toml::Spanned;
use toml::Value;

use super::action::Action;
use super::keymap::{self, Command, Key, Keymap};
use super::picker;
use super::theme::{BUILTIN, Theme};
use crate::files;
use crate::problem::{Position, Problem};
use crate::text::TextFile;

/// Names the file to read in place of the usual one. If it is empty, none is read.
const VARIABLE: &str = "DAGDBG_SETTINGS";
const MAX_SUGGESTIONS: usize = 5;

#[derive(Default)]
pub(crate) struct Settings {
    /// A built-in theme's name, or a file's path.
    pub(crate) theme: Option<String>,
    pub(crate) keymap: Keymap,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    theme: Option<Spanned<String>>,
    #[serde(default)]
    keys: KeyTable,
}

type KeyTable = BTreeMap<Spanned<String>, Spanned<Value>>;

impl Settings {
    /// The user's settings. Only a file that was asked for by name has to exist.
    pub(crate) fn load() -> Result<Self, Problem> {
        let path = match env::var_os(VARIABLE) {
            Some(path) => (!path.is_empty()).then(|| path.into()),
            None => usual_path().filter(|path| path.exists()),
        };
        path.map_or_else(|| Ok(Self::default()), |path| Self::read(&path))
    }

    /// The theme to use: the one that the command line asks for, or else this one.
    pub(crate) fn theme(&self, asked_for: Option<&str>) -> Result<Theme, Problem> {
        Theme::choose(asked_for.or(self.theme.as_deref()))
    }

    pub(super) fn read(path: &Path) -> Result<Self, Problem> {
        let file = files::read(path)?;
        let contents: Contents = toml::from_str(&file.text).map_err(|error| {
            located(&file, error.span().unwrap_or_default())(Problem::new(error.message()))
        })?;
        let theme = contents
            .theme
            .map(|name| theme(name.get_ref(), path).map_err(located(&file, name.span())));
        Ok(Self {
            theme: theme.transpose()?,
            keymap: keymap(&file, &contents.keys)?,
        })
    }
}

fn usual_path() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.config_dir().join("dagdbg").join("settings.toml"))
}

/// A theme file is looked for beside the settings, so that it is found from any folder.
fn theme(name: &str, settings: &Path) -> Result<String, Problem> {
    let names = BUILTIN.map(|(name, _)| name);
    if names.contains(&name) {
        return Ok(name.to_owned());
    }
    let path = settings.with_file_name("").join(name);
    if !name.ends_with(".toml") && !path.is_file() {
        return Err(Problem::unknown("theme", name, names));
    }
    let path = path.to_string_lossy().into_owned();
    Theme::load(&path)?;
    Ok(path)
}

/// The user's keys may take the place of the table's, or a new default would break old files.
fn keymap(file: &TextFile, table: &KeyTable) -> Result<Keymap, Problem> {
    let mut entries = Vec::from_iter(table);
    entries.sort_by_key(|(name, _)| name.span().start);
    let mut keymap = Keymap::default();
    let mut taken = Vec::new();
    for (name, value) in entries {
        let command = command(name.get_ref()).map_err(located(file, name.span()))?;
        let keys = keys(value.get_ref()).map_err(located(file, value.span()))?;
        claim(&mut taken, command, &keys).map_err(located(file, value.span()))?;
        keymap.rebind(command, &keys);
        let is_quit_settled = command.action == Action::Quit || !table.contains_key("quit");
        if is_quit_settled && keymap.keys(&Action::Quit).next().is_none() {
            let problem = Problem::new("this leaves no key for `quit`");
            return Err(located(file, value.span())(problem));
        }
    }
    Ok(keymap)
}

fn command(name: &str) -> Result<&'static Command, Problem> {
    let commands = Vec::from_iter(keymap::commands());
    let found = commands.iter().find(|command| command.name == name);
    found.copied().ok_or_else(|| {
        let letters = name.to_lowercase().replace(['-', '_'], " ");
        let near = picker::ranked(&letters, commands.iter().map(|command| command.name));
        let near = near.into_iter().take(MAX_SUGGESTIONS);
        Problem::new(format!("there is no command `{name}`"))
            .with_help("write COMMAND = \"KEY\"; in the debugger, `:` lists the commands")
            .with_choices(near.map(|position| commands[position].name))
    })
}

fn keys(value: &Value) -> Result<Vec<Key>, Problem> {
    let key = |value: &Value| match value {
        Value::String(name) => name.parse(),
        _ => Err(Problem::new("expected a key in quotes, or a list of them")),
    };
    match value {
        Value::Array(values) => values.iter().map(key).collect(),
        value => Ok(vec![key(value)?]),
    }
}

/// Adds a command's keys to those that the file has given out.
fn claim(
    taken: &mut Vec<(Key, &'static str)>,
    command: &Command,
    keys: &[Key],
) -> Result<(), Problem> {
    for &key in keys {
        if let Some((_, owner)) = taken.iter().find(|(other, _)| *other == key) {
            let message = format!("`{key}` is already the key of `{owner}`");
            return Err(Problem::new(message));
        }
        taken.push((key, command.name));
    }
    Ok(())
}

/// A fault in a theme file keeps its own place.
fn located(file: &TextFile, bytes: Range<usize>) -> impl FnOnce(Problem) -> Problem {
    |problem| match problem.is_located() {
        true => problem,
        false => problem.at(file, Position::of(&file.text, bytes)),
    }
}
