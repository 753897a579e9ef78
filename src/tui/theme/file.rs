//! Reading a theme file.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;
use toml::Spanned;

use crate::phrase::Role;
use crate::problem::{Position, Problem};
use crate::text::TextFile;

const MODIFIERS: [(&str, Modifier); 6] = [
    ("bold", Modifier::BOLD),
    ("dim", Modifier::DIM),
    ("italic", Modifier::ITALIC),
    ("underlined", Modifier::UNDERLINED),
    ("reversed", Modifier::REVERSED),
    ("crossed-out", Modifier::CROSSED_OUT),
];

/// In the order of their numbers.
const ANSI_NAMES: [&str; 8] = [
    "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    inherits: Option<Spanned<String>>,
    #[serde(default)]
    palette: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    styles: BTreeMap<Role, Spanned<String>>,
}

type Palette<'a> = HashMap<&'a str, Color>;

/// The styles of a theme and its ancestors. All are read with the final palette, so a theme can
/// recolour its parent without repeating a style.
pub(super) fn styles(file: TextFile) -> Result<HashMap<Role, Style>, Problem> {
    let family = family(file)?;
    let mut palette = Palette::new();
    for (file, contents) in &family {
        for (name, value) in &contents.palette {
            let color = color(value.get_ref(), &Palette::new());
            palette.insert(name, color.map_err(located(file, value.span()))?);
        }
    }
    let mut styles = HashMap::new();
    for (file, contents) in &family {
        for (&role, value) in &contents.styles {
            let style = style(value.get_ref(), &palette);
            styles.insert(role, style.map_err(located(file, value.span()))?);
        }
    }
    Ok(styles)
}

/// A theme after its ancestors. A parent is always built in, so there can be no cycle.
fn family(file: TextFile) -> Result<Vec<(TextFile, Contents)>, Problem> {
    let contents: Contents = toml::from_str(&file.text).map_err(|error| {
        located(&file, error.span().unwrap_or_default())(Problem::new(error.message()))
    })?;
    let mut ancestors = Vec::new();
    if let Some(name) = &contents.inherits {
        let parent = super::builtin(name.get_ref()).ok_or_else(|| super::unknown(name.get_ref()));
        ancestors = family(parent.map_err(located(&file, name.span()))?)?;
    }
    ancestors.push((file, contents));
    Ok(ancestors)
}

fn located(file: &TextFile, bytes: Range<usize>) -> impl FnOnce(Problem) -> Problem {
    |problem| problem.at(file, Position::of(&file.text, bytes))
}

/// Reads `bold red on #202020`.
fn style(text: &str, palette: &Palette<'_>) -> Result<Style, Problem> {
    let mut style = Style::new();
    let mut words = text.split_whitespace();
    while let Some(word) = words.next() {
        style = match MODIFIERS.iter().find(|(name, _)| *name == word) {
            Some(&(_, modifier)) => style.add_modifier(modifier),
            None if word == "on" => {
                let word = words
                    .next()
                    .ok_or(Problem::new("a colour must follow `on`"))?;
                style.bg(color(word, palette)?)
            }
            None => style.fg(color(word, palette)?),
        };
    }
    Ok(style)
}

fn color(word: &str, palette: &Palette<'_>) -> Result<Color, Problem> {
    let named = || {
        let (name, offset) = word
            .strip_prefix("bright-")
            .map_or((word, 0), |name| (name, 8));
        let number = ANSI_NAMES.iter().position(|known| *known == name)?;
        Some(Color::Indexed(number as u8 + offset))
    };
    let rgb = || {
        word.parse()
            .ok()
            .filter(|color| matches!(color, Color::Rgb(..)))
    };
    let default = (word == "default").then_some(Color::Reset);
    let numbered = word.parse().ok().map(Color::Indexed);
    let color = palette.get(word).copied().or(default).or(numbered);
    color.or_else(named).or_else(rgb).ok_or_else(|| {
        Problem::new(format!("`{word}` is not a colour"))
            .with_help("write #rrggbb, 0 to 255, default, or a name such as red or bright-red")
    })
}
