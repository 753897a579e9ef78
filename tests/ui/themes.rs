//! The built-in themes, and the user's own.

use annotate_snippets::Renderer;
use ratatui::style::{Color, Modifier, Style};

use super::SHIFT;
use super::driver::Driver;
use crate::phrase::Role;
use crate::problem::Problem;
use crate::tui::theme::{BUILTIN, Theme};

fn load(text: &str) -> Result<Theme, Problem> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Theme::load(file.path().to_str().unwrap())
}

fn colors_on_screen(theme: &str) -> Vec<Color> {
    let mut ui = Driver::open(SHIFT);
    ui.theme = Theme::load(theme).unwrap();
    let cells = &ui.go_to_stage("legalize").buffer().content;
    cells
        .iter()
        .flat_map(|cell| [cell.fg, cell.bg])
        .filter(|&color| color != Color::Reset)
        .collect()
}

#[test]
fn every_theme_makes_the_cursor_stand_out() {
    for (name, _) in BUILTIN {
        assert_ne!(
            Theme::load(name).unwrap().style(Role::Cursor),
            Style::new(),
            "{name}"
        );
    }
}

#[test]
fn mono_has_no_colour_and_ansi_only_sixteen() {
    assert_eq!(colors_on_screen("mono"), []);
    let ansi = colors_on_screen("ansi");
    assert!(
        !ansi.is_empty()
            && ansi
                .iter()
                .all(|color| matches!(color, Color::Indexed(0..16)))
    );
}

#[test]
fn a_theme_recolours_and_restyles_its_parent() {
    let text =
        "inherits = 'light'\n[palette]\nblue = '#010203'\n[styles]\nglue = 'italic 208 on blue'";
    let theme = load(text).unwrap();
    let blue = Color::Rgb(1, 2, 3);
    assert_eq!(theme.style(Role::Chain).fg, Some(blue));
    assert_eq!(
        theme.style(Role::Glue),
        Style::new()
            .fg(Color::Indexed(208))
            .bg(blue)
            .add_modifier(Modifier::ITALIC)
    );
    assert_eq!(theme.base(), Theme::load("light").unwrap().base());
}

#[test]
fn the_manual_names_every_style_and_its_example_loads() {
    let manual = include_str!("../../docs/themes.md");
    let dark: toml::Table = toml::from_str(BUILTIN[0].1).unwrap();
    for name in dark["styles"].as_table().unwrap().keys() {
        assert!(
            manual.contains(&format!("`{name}`")),
            "the manual lacks {name}"
        );
    }
    let example = manual
        .split("```")
        .find_map(|block| block.strip_prefix("toml"));
    load(example.unwrap()).unwrap();
}

#[test]
fn a_fault_in_a_theme_is_located() {
    let cases = [
        (
            "[styles]\nglue = 'bolt red'",
            "`bolt` is not a colour",
            ":2:8",
        ),
        (
            "[styles]\nglue = 'red on'",
            "a colour must follow `on`",
            ":2:8",
        ),
        ("[styles]\nglu = 'red'", "unknown variant `glu`", ":2:1"),
        ("[palette]\nink = '#12'", "`#12` is not a colour", ":2:7"),
        ("[palette]\nink = '#1é345'", "is not a colour", ":2:7"),
        ("inherits = 'dusk'", "there is no theme `dusk`", ":1:12"),
        ("colours = 1", "unknown field `colours`", ":1:1"),
        ("[styles", "table", ":1:8"),
    ];
    for (text, message, place) in cases {
        let report = load(text).err().unwrap().render(&Renderer::plain());
        assert!(
            report.contains(message) && report.contains(place),
            "{report}"
        );
    }
}
