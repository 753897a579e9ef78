//! The manual's pictures, taken of the real program. To write them anew:
//!
//!     UPDATE_PICTURES=1 cargo test --test manual pictures

use std::time::{Duration, Instant};
use std::{env, fs};

use crate::pty::Pty;
use crate::shell::{Shell, repository};
use crate::svg::{self, Cell};

/// When the pictures are written anew, a screen that has not changed for this long is finished.
const STILL: Duration = Duration::from_secs(3);

const COLUMNS: u16 = 140;

#[test]
fn graph() {
    let mut scene = Scene::open("dagdbg --example chain-and-glue -s build", 40);
    scene.press("v", "━━ glue");
    scene.compare("graph.svg");
}

#[test]
fn screen() {
    let mut scene = Scene::open("dagdbg examples/combine.ll -s combine1", 24);
    scene.press("...", "mul-pow2: ");
    scene.compare("screen.svg");
}

#[test]
fn expansion() {
    let mut scene = Scene::open("dagdbg examples/shift-loop.ll", 26);
    scene.press("LLLLLL", "[finalize-isel]");
    scene.compare("expansion.svg");
}

#[test]
fn stepping() {
    let mut scene = Scene::open("dagdbg examples/shift-loop.ll -s finalize-isel", 30);
    scene.press("V", "after instruction");
    scene.press(&"}".repeat(13), "turn 3 of 5");
    // An emulator that is installed checks the function meanwhile.
    let is_done = |pty: &mut Pty| !pty.text().contains("running the code");
    scene.pty.wait_until("the end of the check", is_done);
    scene.compare("stepping.svg");
}

#[test]
fn spill() {
    let cases = repository().join("tests/cases");
    let script = format!("cp '{}'/spill.* .; dagdbg spill.ll -s asm", cases.display());
    let mut scene = Scene::open(&script, 28);
    scene.press("/r9, 12(r1)\r", "match 1");
    scene.press("R", "u reloads");
    scene.compare("spill.svg");
}

#[test]
fn check() {
    let mistake =
        "def : Pat<(sub GPR:$a, GPR:$b), (SUB GPR:$b, GPR:$a)> { let AddedComplexity = 9; }";
    let function = "define i32 @distance(ptr %p, i32 %limit) {
entry:
  %x = load i32, ptr %p
  %d = sub i32 %limit, %x
  ret i32 %d
}";
    let script = format!(
        "echo 'include \"riscv32.td\"\n{mistake}' >mine.td
         echo '{function}' >distance.ll
         dagdbg distance.ll -t mine.td"
    );
    let mut scene = Scene::open(&script, 26);
    scene.pty.wait_for("✗ wrong code");
    scene.press("C", "╭ Wrong code");
    scene.compare("check.svg");
}

/// The debugger, and the folder that it must not outlive.
struct Scene {
    pty: Pty,
    _shell: Shell,
}

impl Scene {
    fn open(script: &str, rows: u16) -> Self {
        let shell = Shell::new();
        // The size is set before dagdbg starts, since what a pane has scrolled to depends on it.
        let mut pty = shell.start(&format!("read -r go; {script}"));
        pty.resize(COLUMNS, rows);
        pty.send("\r");
        pty.wait_for("w why");
        Self { pty, _shell: shell }
    }

    fn press(&mut self, keys: &str, result: &str) {
        self.pty.send(keys);
        self.pty.wait_for(result);
    }

    fn compare(&mut self, name: &str) {
        let path = repository().join("docs").join(name);
        let committed = fs::read_to_string(&path).unwrap_or_default();
        if env::var_os("UPDATE_PICTURES").is_none() {
            let what = format!(
                "the screen of docs/{name}. If this one is right, run \
                 `UPDATE_PICTURES=1 cargo test --test manual pictures`"
            );
            return self
                .pty
                .wait_until(&what, |pty| picture(pty.screen()) == committed);
        }
        let (mut latest, mut since) = (String::new(), Instant::now());
        self.pty.wait_until("a still screen", |pty| {
            let current = picture(pty.screen());
            if current != latest {
                (latest, since) = (current, Instant::now());
            }
            latest == committed || since.elapsed() > STILL
        });
        fs::write(path, latest).unwrap();
    }
}

fn picture(screen: &vt100::Screen) -> String {
    let mut rows = svg::cells(screen);
    hide_time(&mut rows[0]);
    rows.iter_mut().for_each(|row| hide_source_line(row));
    svg::render(&rows)
}

/// The top line ends in the time of the run, as in `watching · 12 ms`, which is never the same.
fn hide_time(row: &mut [Cell]) {
    let is_of_time = |cell: &&Cell| "·<0123456789 ms".contains(cell.character);
    let length = row.iter().rev().take_while(is_of_time).count();
    let middle = row.len() / 2;
    let right = &mut row[middle..];
    let shift = length.saturating_sub(1).min(right.len());
    let blank = right[0];
    right.rotate_right(shift);
    right[..shift].fill(blank);
    *right.last_mut().unwrap() = blank;
}

/// A rule's line in dagdbg's own source would make the picture stale with each edit above it.
fn hide_source_line(row: &mut [Cell]) {
    let is_mark = |cells: &[Cell]| cells.iter().map(|it| it.character).eq(".rs:".chars());
    if let Some(start) = row.windows(4).position(is_mark) {
        let number = row[start + 3..].iter_mut();
        for cell in number.take_while(|cell| cell.character != ' ') {
            cell.character = ' ';
        }
    }
}
