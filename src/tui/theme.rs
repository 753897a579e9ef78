//! What each kind of text looks like, and choosing a look that suits the terminal.

mod file;

use std::collections::HashMap;
use std::env;
use std::path::Path;

use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use terminal_colorsaurus::{QueryOptions, ThemeMode};

use crate::phrase::{Phrase, Role};
use crate::problem::Problem;
use crate::text::TextFile;
use crate::{console, files};

pub(super) const BUILTIN: [(&str, &str); 5] = [
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("colorblind", include_str!("../../themes/colorblind.toml")),
    ("ansi", include_str!("../../themes/ansi.toml")),
    ("mono", include_str!("../../themes/mono.toml")),
];

pub(crate) struct Theme {
    styles: HashMap<Role, Style>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ColorDepth {
    Basic,
    Indexed,
    Full,
}

impl Theme {
    pub(super) fn line(&self, phrase: Phrase) -> Line<'static> {
        let styled = |(role, text)| Span::styled(text, self.style(role));
        phrase.into_pieces().map(styled).collect()
    }

    /// The theme that the user asked for, or else the one that suits the terminal. This may ask
    /// the terminal a question, so nothing else may be reading from it yet.
    pub(crate) fn choose(wish: Option<&str>) -> Result<Self, Problem> {
        let depth = ColorDepth::detect();
        let mut theme = Self::load(wish.unwrap_or_else(|| default_name(depth)))?;
        if depth != ColorDepth::Full {
            for style in theme.styles.values_mut() {
                style.fg = style.fg.map(nearest_indexed);
                style.bg = style.bg.map(nearest_indexed);
            }
        }
        Ok(theme)
    }

    /// A built-in theme, or the one in a file.
    pub(super) fn load(name: &str) -> Result<Self, Problem> {
        let file = match builtin(name) {
            Some(file) => file,
            None if name.ends_with(".toml") || Path::new(name).exists() => {
                files::read(Path::new(name))?
            }
            None => return Err(unknown(name)),
        };
        let styles = file::styles(file)?;
        Ok(Self { styles })
    }

    /// The style of the whole screen, which every other is laid over.
    pub(super) fn base(&self) -> Style {
        self.styles.get(&Role::Text).copied().unwrap_or_default()
    }

    pub(super) fn style(&self, role: Role) -> Style {
        match role {
            // Plain text keeps the background of the bar or row that it is on.
            Role::Text => Style::new(),
            _ => self.styles.get(&role).copied().unwrap_or_default(),
        }
    }
}

fn builtin(name: &str) -> Option<TextFile> {
    let (name, text) = BUILTIN.into_iter().find(|(known, _)| *known == name)?;
    Some(TextFile {
        name: format!("{name}.toml"),
        text: text.into(),
    })
}

fn unknown(name: &str) -> Problem {
    Problem::unknown("theme", name, BUILTIN.map(|(name, _)| name))
}

fn default_name(depth: ColorDepth) -> &'static str {
    if console::wants_no_color() {
        return "mono";
    }
    if depth == ColorDepth::Basic {
        return "ansi";
    }
    match terminal_colorsaurus::theme_mode(QueryOptions::default()) {
        Ok(ThemeMode::Light) => "light",
        _ => "dark",
    }
}

impl ColorDepth {
    fn detect() -> Self {
        let has = |variable, word| env::var(variable).is_ok_and(|value| value.contains(word));
        if has("COLORTERM", "truecolor") || has("COLORTERM", "24bit") || has("TERM", "direct") {
            Self::Full
        } else if has("TERM", "256") {
            Self::Indexed
        } else {
            Self::Basic
        }
    }
}

fn nearest_indexed(color: Color) -> Color {
    let Color::Rgb(red, green, blue) = color else {
        return color;
    };
    Color::Indexed(anstyle_lossy::rgb_to_xterm(anstyle::RgbColor(red, green, blue)).0)
}
