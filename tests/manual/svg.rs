//! A terminal's screen as SVG that looks the same in any monospace font.
//!
//! Each run of text is stretched to its cells. Lines are drawn as paths, because a font's
//! box-drawing characters join only in cells of its own size.

use std::collections::{BTreeMap, BTreeSet};

use vt100::Color;

const WIDTH: usize = 10;
const HEIGHT: usize = 20;
const BASELINE: usize = 15;
const MARGIN: usize = 8;
const FONT: &str = "font-size=\"16.6\" \
    font-family=\"'DejaVu Sans Mono',Menlo,Consolas,'Liberation Mono',monospace\"";

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cell {
    pub(crate) character: char,
    style: Style,
    background: Color,
}

#[derive(Clone, Copy, PartialEq)]
struct Style {
    color: Color,
    is_bold: bool,
    is_italic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stroke {
    Light,
    Dashed,
    Heavy,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Axis {
    Horizontal,
    Vertical,
}

/// A straight piece of a line. In this order of fields, pieces that touch are sorted together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Segment {
    axis: Axis,
    offset: usize,
    start: usize,
    end: usize,
}

/// All lines of one colour and stroke.
#[derive(Default)]
struct Lines {
    segments: BTreeSet<Segment>,
    corners: String,
}

#[derive(Default)]
struct Drawing {
    rectangles: String,
    lines: BTreeMap<(String, Stroke), Lines>,
    /// By the attributes of their style.
    texts: BTreeMap<String, String>,
}

pub(crate) fn cells(screen: &vt100::Screen) -> Vec<Vec<Cell>> {
    let row = |row| (0..).map_while(move |column| screen.cell(row, column).map(Cell::of));
    let rows = (0..).map(|number| Vec::from_iter(row(number)));
    rows.take_while(|cells| !cells.is_empty()).collect()
}

pub(crate) fn render(rows: &[Vec<Cell>]) -> String {
    // The row of stages has no colour of its own.
    let paper = rows[1][0].background;
    let mut drawing = Drawing::default();
    for (number, row) in rows.iter().enumerate() {
        let y = MARGIN + number * HEIGHT;
        for (x, run) in runs(row, |left, right| left.background == right.background) {
            if run[0].background != paper {
                drawing.rectangle(x, y, run.len() * WIDTH, run[0].background);
            }
        }
        for (x, run) in runs(row, continues_word) {
            drawing.run(x, y, run);
        }
    }
    let width = rows[0].len() * WIDTH + 2 * MARGIN;
    let height = rows.len() * HEIGHT + 2 * MARGIN;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" {FONT}>\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"{}\"/>\n{}</svg>\n",
        hex(paper),
        drawing.finish()
    )
}

/// Each run of cells that belong together, with its left edge.
fn runs(row: &[Cell], joins: fn(&Cell, &Cell) -> bool) -> impl Iterator<Item = (usize, &[Cell])> {
    row.chunk_by(joins).scan(MARGIN, |x, run| {
        let left = *x;
        *x += run.len() * WIDTH;
        Some((left, run))
    })
}

/// Any other character may come from a second font, with a width of its own, so it stands alone.
fn continues_word(left: &Cell, right: &Cell) -> bool {
    let is_letter = |cell: &Cell| cell.character.is_ascii_graphic();
    is_letter(left) && is_letter(right) && left.style == right.style
}

/// The stroke of a box-drawing character, and the sides that it reaches: up, down, left or right.
fn arms(character: char) -> Option<(Stroke, &'static str)> {
    const SIDES: [&str; 11] = [
        "lr", "ud", "dr", "dl", "ur", "ul", "udr", "udl", "dlr", "ulr", "udlr",
    ];
    let alphabets = [
        (Stroke::Light, "─│╭╮╰╯├┤┬┴┼"),
        (Stroke::Heavy, "━┃┏┓┗┛┣┫┳┻╋"),
        (Stroke::Dashed, "┄┆"),
    ];
    alphabets.into_iter().find_map(|(stroke, alphabet)| {
        let position = alphabet.chars().position(|other| other == character)?;
        Some((stroke, SIDES[position]))
    })
}

fn hex(color: Color) -> String {
    match color {
        Color::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
        // Only a cell that has not been drawn yet has no colour of the theme.
        _ => "none".to_owned(),
    }
}

impl Cell {
    fn of(cell: &vt100::Cell) -> Self {
        Self {
            character: cell.contents().chars().next().unwrap_or(' '),
            style: Style {
                color: cell.fgcolor(),
                is_bold: cell.bold(),
                is_italic: cell.italic(),
            },
            background: cell.bgcolor(),
        }
    }
}

impl Style {
    fn attributes(self) -> String {
        let mut attributes = format!("fill=\"{}\"", hex(self.color));
        if self.is_bold {
            attributes += " font-weight=\"bold\"";
        }
        if self.is_italic {
            attributes += " font-style=\"italic\"";
        }
        attributes
    }
}

impl Stroke {
    fn attributes(self) -> &'static str {
        match self {
            Self::Light => "stroke-width=\"1.4\"",
            Self::Dashed => "stroke-width=\"1.4\" stroke-dasharray=\"3 2\"",
            Self::Heavy => "stroke-width=\"3\"",
        }
    }
}

impl Drawing {
    fn rectangle(&mut self, x: usize, y: usize, width: usize, color: Color) {
        let fill = hex(color);
        self.rectangles +=
            &format!("<path d=\"M{x} {y}h{width}v{HEIGHT}H{x}z\" fill=\"{fill}\"/>\n");
    }

    fn run(&mut self, x: usize, y: usize, run: &[Cell]) {
        let (character, style) = (run[0].character, run[0].style);
        match (character, arms(character)) {
            (' ', _) => {}
            ('▌', _) => self.rectangle(x, y, WIDTH / 2, style.color),
            (_, Some((stroke, sides))) => {
                let lines = self.lines.entry((hex(style.color), stroke)).or_default();
                lines.add(x + WIDTH / 2, y + HEIGHT / 2, sides);
            }
            (_, None) => self.text(x, y + BASELINE, run),
        }
    }

    fn text(&mut self, x: usize, y: usize, run: &[Cell]) {
        let text: String = run.iter().map(|cell| cell.character).collect();
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        let text = text.replace('>', "&gt;");
        let place = match run.len() {
            1 => format!("x=\"{}\" y=\"{y}\" text-anchor=\"middle\"", x + WIDTH / 2),
            length => format!("x=\"{x}\" y=\"{y}\" textLength=\"{}\"", length * WIDTH),
        };
        let group = self.texts.entry(run[0].style.attributes()).or_default();
        *group += &format!("<text {place}>{text}</text>\n");
    }

    fn finish(self) -> String {
        let mut svg = self.rectangles;
        for ((color, stroke), lines) in self.lines {
            let (path, stroke) = (lines.path(), stroke.attributes());
            svg += &format!("<path d=\"{path}\" fill=\"none\" stroke=\"{color}\" {stroke}/>\n");
        }
        for (style, texts) in self.texts {
            svg += &format!("<g {style}>\n{texts}</g>\n");
        }
        svg
    }
}

impl Lines {
    /// Draws from the middle of a cell to each of these sides.
    fn add(&mut self, x: usize, y: usize, sides: &str) {
        let edge = |side| match side {
            b'u' => y - HEIGHT / 2,
            b'd' => y + HEIGHT / 2,
            b'l' => x - WIDTH / 2,
            _ => x + WIDTH / 2,
        };
        if let &[vertical @ (b'u' | b'd'), horizontal @ (b'l' | b'r')] = sides.as_bytes() {
            let (end_x, end_y) = (edge(horizontal), edge(vertical));
            let bend = y.midpoint(end_y);
            self.corners += &format!("M{end_x} {y}Q{x} {y} {x} {bend}V{end_y}");
            return;
        }
        for side in sides.bytes() {
            let (axis, offset, middle) = match side {
                b'u' | b'd' => (Axis::Vertical, x, y),
                _ => (Axis::Horizontal, y, x),
            };
            self.segments.insert(Segment {
                axis,
                offset,
                start: middle.min(edge(side)),
                end: middle.max(edge(side)),
            });
        }
    }

    fn path(self) -> String {
        let segments = Vec::from_iter(self.segments);
        let touch = |first: &Segment, second: &Segment| {
            (first.axis, first.offset, first.end) == (second.axis, second.offset, second.start)
        };
        let mut path = self.corners;
        for line in segments.chunk_by(touch) {
            let (offset, start, end) = (line[0].offset, line[0].start, line[line.len() - 1].end);
            path += &match line[0].axis {
                Axis::Horizontal => format!("M{start} {offset}H{end}"),
                Axis::Vertical => format!("M{offset} {start}V{end}"),
            };
        }
        path
    }
}
