//! Stands in for the terminal and the threads: it types, runs jobs in turn, and reads the screen.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::{Frame, Terminal};
use tempfile::TempDir;

use crate::problem::Problem;
use crate::producer::{self, Input, Program, Request};
use crate::tui::app::App;
use crate::tui::editor::Destination;
use crate::tui::model::Effect;
use crate::tui::panes::Pane;
use crate::tui::{Start, Theme, editing, screen};
use crate::workspace::worker::{Job, Report, Task};

pub(super) struct Driver {
    pub(super) app: App,
    pub(super) theme: Theme,
    /// While this is `Some`, jobs wait in it.
    pub(super) held: Option<Vec<Job>>,
    pub(super) has_quit: bool,
    pub(super) copied: Option<String>,
    pub(super) edited: Option<Destination>,
    terminal: Terminal<TestBackend>,
    folder: TempDir,
}

impl Driver {
    pub(super) fn open(ir: &str) -> Self {
        Self::open_with(ir, |_| {})
    }

    pub(super) fn open_with(ir: &str, adjust: impl FnOnce(&mut Start)) -> Self {
        Self::start(ir, adjust, |request| producer::load(request, &mut |_| {}))
    }

    pub(super) fn open_program(program: impl Program + 'static) -> Self {
        Self::start("", |_| {}, |_| Ok(Arc::new(program)))
    }

    pub(super) fn start(
        ir: &str,
        adjust: impl FnOnce(&mut Start),
        load: impl FnOnce(&Request) -> Result<Arc<dyn Program>, Problem>,
    ) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("input.ll");
        fs::write(&path, ir).unwrap();
        let mut start = Start {
            request: request(Input::File(path)),
            function: None,
            stage: None,
            block: None,
            offers_examples: false,
            watches: true,
            keymap: Default::default(),
            baseline: None,
        };
        adjust(&mut start);
        let loaded = load(&start.request);
        let mut driver = Self {
            app: App::new(start, loaded, Duration::ZERO).unwrap(),
            theme: Theme::load("dark").unwrap(),
            held: None,
            has_quit: false,
            copied: None,
            edited: None,
            terminal: Terminal::new(TestBackend::new(160, 40)).unwrap(),
            folder,
        };
        driver.settle();
        driver
    }

    /// Presses keys, which are named as in the help and separated by spaces.
    pub(super) fn press(&mut self, keys: &str) -> &mut Self {
        for name in keys.split_whitespace() {
            self.send(&Event::Key(key(name)));
        }
        self
    }

    /// Opens a picker, types a name into it and accepts.
    pub(super) fn pick(&mut self, picker: &str, name: &str) -> &mut Self {
        self.press(picker);
        for character in name.chars() {
            self.send(&Event::Key(KeyCode::Char(character).into()));
        }
        self.press("Enter")
    }

    pub(super) fn go_to_stage(&mut self, name: &str) -> &mut Self {
        self.pick("s", name);
        assert_eq!(self.stage(), name);
        self
    }

    /// Moves the cursor to the first row that has some text.
    pub(super) fn go_to_row(&mut self, text: &str) -> &mut Self {
        self.press("g");
        for _ in 0..100 {
            if self.cursor_row().contains(text) {
                return self;
            }
            self.press("j");
        }
        panic!("no row has `{text}`:\n{}", self.screen());
    }

    pub(super) fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        let modifiers = KeyModifiers::NONE;
        self.send(&Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers,
        }))
    }

    /// Clicks on the first place that shows some text.
    pub(super) fn click(&mut self, text: &str) -> &mut Self {
        let (column, row) = self.find(text);
        self.mouse(MouseEventKind::Down(MouseButton::Left), column, row)
    }

    pub(super) fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.send(&Event::Resize(width, height))
    }

    /// Writes the input file, and tells the app as the watcher would.
    pub(super) fn save(&mut self, ir: &str) -> &mut Self {
        fs::write(self.folder.path().join("input.ll"), ir).unwrap();
        self.app.model.reload();
        self.settle()
    }

    pub(super) fn deliver(&mut self, report: Report) -> &mut Self {
        self.app.handle_report(report);
        self.settle()
    }

    fn send(&mut self, event: &Event) -> &mut Self {
        self.app.handle_input(event);
        self.settle()
    }

    /// Does all that the app asks for, and draws it.
    pub(super) fn settle(&mut self) -> &mut Self {
        loop {
            let effects = std::mem::take(&mut self.app.model.effects);
            if effects.is_empty() {
                let draw = |frame: &mut Frame<'_>| screen::show(frame, &mut self.app, &self.theme);
                self.terminal.draw(draw).unwrap();
                let jobs = self.app.jobs_after_frame();
                if jobs.is_empty() {
                    return self;
                }
                jobs.into_iter().for_each(|job| self.work(job));
            }
            effects.into_iter().for_each(|it| self.carry_out(it));
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            // It writes into the working folder, which all these tests share.
            Effect::Work(job) if matches!(job.task, Task::Reduce(_)) => {}
            Effect::Work(job) => self.work(job),
            Effect::Quit => self.has_quit = true,
            Effect::Copy(text) => self.copied = Some(text),
            Effect::Edit(destination) => {
                editing::finish(&mut self.app.model, &destination, Ok(()));
                self.edited = Some(destination);
            }
            Effect::Debug(..) | Effect::Suspend => {}
        }
    }

    fn work(&mut self, job: Job) {
        match &mut self.held {
            Some(held) => held.push(job),
            None => job.run(&mut |_| {}, &mut |report| self.app.handle_report(report)),
        }
    }

    /// Runs the held jobs that are wanted, and those that they lead to.
    pub(super) fn run_held(&mut self, is_wanted: fn(&Job) -> bool) -> &mut Self {
        while let Some(position) = self.held.iter().flatten().position(is_wanted) {
            let job = self.held.as_mut().unwrap().remove(position);
            job.run(&mut |_| {}, &mut |report| self.app.handle_report(report));
            self.settle();
        }
        self
    }

    pub(super) fn buffer(&self) -> &Buffer {
        self.terminal.backend().buffer()
    }

    pub(super) fn screen(&self) -> String {
        self.text_of(self.buffer().area)
    }

    /// The text of a pane, border included. It is empty if the pane is folded away.
    pub(super) fn pane(&self, pane: Pane) -> String {
        let mut panes = self.app.hotspots.panes.iter();
        let found = panes.find(|(_, other)| *other == pane);
        found.map_or_else(String::new, |(area, _)| self.text_of(*area))
    }

    /// The row of a pane that has the cursor's bar, with single spaces.
    pub(super) fn lit_row(&self, pane: Pane) -> String {
        let text = self.pane(pane);
        let row = text
            .lines()
            .find_map(|row| row.split_once('▌'))
            .unwrap_or_default()
            .1;
        row.trim_end_matches(['│', '┃'])
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub(super) fn cursor_row(&self) -> String {
        self.lit_row(Pane::Code)
    }

    /// The stage that the bar has in brackets.
    pub(super) fn stage(&self) -> String {
        let screen = self.screen();
        let bar = screen.lines().nth(1).unwrap();
        let (_, rest) = bar.split_once('[').unwrap_or_default();
        rest.split(['⁺', ']']).next().unwrap().to_owned()
    }

    /// The column and row of the first place that shows some text.
    pub(super) fn find(&self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        let found = screen
            .lines()
            .zip(0..)
            .find_map(|(line, row)| Some((line[..line.find(text)?].chars().count() as u16, row)));
        found.unwrap_or_else(|| panic!("`{text}` is not on the screen:\n{screen}"))
    }

    #[track_caller]
    pub(super) fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(
            screen.contains(text),
            "`{text}` is not on the screen:\n{screen}"
        );
        self
    }

    /// Like [`shows`](Self::shows), for a sentence that may be broken into lines.
    #[track_caller]
    pub(super) fn says(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        let words = Vec::from_iter(screen.split_whitespace().filter(|word| *word != "│"));
        assert!(
            words.join(" ").contains(text),
            "`{text}` is not said:\n{screen}"
        );
        self
    }

    #[track_caller]
    pub(super) fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(
            !screen.contains(text),
            "`{text}` is on the screen:\n{screen}"
        );
        self
    }

    #[track_caller]
    pub(super) fn is_on(&mut self, text: &str) -> &mut Self {
        assert!(
            self.cursor_row().contains(text),
            "the cursor is not on `{text}`:\n{}",
            self.screen()
        );
        self
    }

    fn text_of(&self, area: Rect) -> String {
        let line = |row: Rect| {
            row.positions()
                .map(|at| self.buffer()[at].symbol())
                .collect::<String>()
        };
        area.rows().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// With no options.
pub(super) fn request(input: Input) -> Request {
    Request {
        input,
        target: None,
        features: String::new(),
        optimize: true,
        disabled_rules: Vec::new(),
        llvm: Default::default(),
        wants_lines: true,
    }
}

pub(super) fn key(name: &str) -> KeyEvent {
    if let Some(name) = name.strip_prefix("Ctrl-") {
        return KeyEvent::new(key(name).code, KeyModifiers::CONTROL);
    }
    if let Some(name) = name.strip_prefix("Alt-") {
        return KeyEvent::new(key(name).code, KeyModifiers::ALT);
    }
    if let Some(name) = name.strip_prefix('⇧').filter(|name| *name != "Tab") {
        return KeyEvent::new(key(name).code, KeyModifiers::SHIFT);
    }
    KeyEvent::from(match name {
        "←" => KeyCode::Left,
        "→" => KeyCode::Right,
        "↑" => KeyCode::Up,
        "↓" => KeyCode::Down,
        "PgUp" => KeyCode::PageUp,
        "PgDn" => KeyCode::PageDown,
        "Home" => KeyCode::Home,
        "End" => KeyCode::End,
        "Space" => KeyCode::Char(' '),
        "Enter" => KeyCode::Enter,
        "Backspace" => KeyCode::Backspace,
        "Tab" => KeyCode::Tab,
        "⇧Tab" => KeyCode::BackTab,
        "Esc" => KeyCode::Esc,
        _ => KeyCode::Char(name.parse().expect("the name of a key")),
    })
}
