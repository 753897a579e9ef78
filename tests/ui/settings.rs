//! The settings file.

use std::collections::HashSet;
use std::fs;

use annotate_snippets::Renderer;
use tempfile::TempDir;

use super::ADD_ONE;
use super::driver::Driver;
use crate::problem::Problem;
use crate::tui::Settings;
use crate::tui::keymap::{self, Key};

fn read(text: &str) -> Result<Settings, Problem> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("settings.toml");
    fs::write(&path, text).unwrap();
    fs::write(folder.path().join("own.toml"), "inherits = 'dark'").unwrap();
    Settings::read(&path)
}

fn open(text: &str) -> Driver {
    Driver::open_with(ADD_ONE, |start| start.keymap = read(text).unwrap().keymap)
}

#[test]
fn the_users_keys_work_and_are_the_ones_shown() {
    let mut ui = open("[keys]\nnext-stage = [']', 'ctrl-n']\nprevious-stage = '['");
    ui.shows("[] stage").shows("the stages with ]");
    assert_eq!(ui.press("l →").stage(), "ir");
    assert_eq!(ui.press("] Ctrl-n [").stage(), "build");
    ui.press("?").shows("[ ] Ctrl-n").press("Esc");
    ui.press(":").shows("] Ctrl-n");
}

#[test]
fn a_command_that_loses_its_key_stays_in_the_palette() {
    let mut ui = open("keys.next-stage = '/'");
    assert_eq!(ui.lacks("/ search").press("/").stage(), "build");
    ui.press("?").shows("no key       search").press("Esc");
    ui.pick(":", "search").shows("Search ›");
}

#[test]
fn the_keys_of_quit_can_be_taken_if_it_gets_another() {
    let mut ui = open("[keys]\nzoom = ['q', 'ctrl-c']\nquit = 'Q'");
    assert!(!ui.press("q").has_quit);
    assert!(ui.press("Q").has_quit);
}

#[test]
fn the_manuals_example_is_read() {
    let manual = include_str!("../../docs/settings.md");
    let example = manual.split("```").nth(1).unwrap().strip_prefix("toml");
    let settings = read(example.unwrap()).unwrap();
    assert_eq!(settings.theme.as_deref(), Some("light"));
}

#[test]
fn a_theme_file_is_found_beside_the_settings() {
    let theme = read("theme = 'own.toml'").unwrap().theme.unwrap();
    assert!(theme.ends_with("/own.toml"), "{theme}");
}

#[test]
fn a_key_has_several_spellings() {
    for (typed, shown) in [
        ("Shift-Left", "⇧←"),
        ("CTRL-N", "Ctrl-n"),
        ("shift-a", "A"),
        ("alt-ctrl-up", "Ctrl-Alt-↑"),
        ("alt--", "Alt--"),
        ("shift-tab", "⇧Tab"),
        (" ", "Space"),
        ("f12", "F12"),
        ("é", "é"),
    ] {
        let key: Key = typed.parse().unwrap();
        assert_eq!((key.to_string().as_str(), shown.parse()), (shown, Ok(key)));
    }
}

#[test]
fn mistakes_are_refused_at_their_line() {
    for (text, line, message) in [
        ("\ncolour = 'red'", 2, "unknown field `colour`"),
        ("theme = 'drak'", 1, "there is no theme `drak`"),
        ("theme = 'gone.toml'", 1, "cannot read"),
        ("[keys]\nnext_step = 'a'", 2, "choose from next-step"),
        ("[keys]\nzoom = 'zz'", 2, "`zz` is not a key"),
        ("[keys]\nzoom = ''", 2, "`` is not a key"),
        ("[keys]\nzoom = 5", 2, "expected a key in quotes"),
        ("[keys]\nzoom = 'ctrl-i'", 2, "cannot tell `ctrl-i`"),
        ("[keys]\nzoom = 'shift-1'", 2, "cannot tell `shift-1`"),
        ("[keys]\nzoom = 'A'\nfold = 'shift-a'", 3, "key of `zoom`"),
        ("[keys]\nzoom = 'a'\nzoom = 'b'", 3, "duplicate key"),
        ("[keys]\nquit = []", 2, "no key for `quit`"),
        ("[keys]\nzoom = 'q'\nup = 'ctrl-c'", 3, "no key for `quit`"),
    ] {
        let error = read(text).err().expect(text).render(&Renderer::plain());
        let is_located = error.contains(&format!("settings.toml:{line}:"));
        assert!(is_located && error.contains(message), "{error}");
    }
}

/// Add new names to the list, and never take one out: users' files have them.
#[test]
fn commands_keep_their_names() {
    let mut names = HashSet::new();
    for command in keymap::commands() {
        assert!(names.insert(command.name), "{} is used twice", command.name);
    }
    let promised = include_str!("command-names.txt").lines();
    assert_eq!(names, promised.collect());
}
