//! The debugger, as its user feels it.

use std::fs;
use std::time::{Duration, Instant};

use dagdbg_ir::Module;
use dagdbg_trace::StageName;

use crate::measure::{milliseconds, percentile};
use crate::screen::Screen;
use crate::{Bench, inputs, row};

/// Each with the keys that switch it on. In a graph, `sched` shows SUnits, and the stages after it
/// show control flow.
const VIEWS: [(&str, &str); 6] = [
    ("tree", ""),
    ("graph", "v"),
    ("side by side", "vv"),
    ("chain", "vvv"),
    ("tree with values", "V"),
    ("graph with values", "Vv"),
];
/// What is pressed in each stage.
const KEYS: [&[&str]; 6] = [
    &[
        "j", "j", "k", PAGE_DOWN, PAGE_DOWN, "0", BACKSPACE, "]", " ", " ",
    ],
    &["G", "k", "k", "h", "l", "l", "h"],
    // Near the top is an argument, which thousands of nodes use.
    &["g", "j", "j", "u", "j", PAGE_DOWN, ESCAPE],
    // Through the inspector, the outline and the IR, and back to the code.
    &["\t", "\t", "j", "\t", "j", PAGE_DOWN, "\t"],
    &["d", "d", "z", "z"],
    // These come last, since they can lead to another stage.
    &[".", ".", ".", ",", "j"],
];
const PAGE_DOWN: &str = "\x1b[6~";
const ESCAPE: &str = "\x1b";
const BACKSPACE: &str = "\x7f";

const SAVES: usize = 11;
/// One save every 15 seconds, for more than eight hours.
const SAVES_IN_A_DAY: usize = 2_000;
const LOG_BYTES: usize = 500_000_000;

/// The debugger on a copy of a file, in which one function is edited.
struct Editing<'a> {
    bench: &'a Bench,
    module: Module,
    function: String,
    screen: Screen,
    saves: usize,
}

pub(crate) fn first_frame(bench: &Bench) {
    let llc = bench.llc_on_large().time;
    let name = inputs::function_at(&inputs::module(bench.large()), 90);
    let open = |_| {
        let mut screen = Screen::open(bench, &[bench.large(), "-f", &name]);
        screen.wait_for("define ") - screen.started
    };
    let time = percentile((0..bench.options.runs).map(open).collect(), 50);
    row(
        "First frame of a long function",
        llc.div_duration_f64(time),
        "× llc's speed",
        &format!("{time:.1?}"),
    );
}

pub(crate) fn saves(bench: &Bench) {
    for (which, path, pause) in [
        ("`tail-call.ll`", inputs::SMALL, 50),
        ("a long function of the large file", bench.large(), 1000),
    ] {
        let mut editing = Editing::open(bench, path);
        let save = |_| {
            editing.screen.rest(Duration::from_millis(pause));
            editing.save()
        };
        let times: Vec<_> = (0..SAVES).map(save).collect();
        let slowest = format!("slowest {:.1?}", percentile(times.clone(), 100));
        let median = milliseconds(percentile(times, 50));
        row(&format!("Save to frame, {which}"), median, "ms", &slowest);
    }
}

pub(crate) fn day_of_saves(bench: &Bench) {
    let mut editing = Editing::open(bench, inputs::SMALL);
    let mut memory_after = |saves| {
        while editing.saves < saves {
            editing.save();
        }
        editing.screen.rest(Duration::from_millis(100));
        editing.screen.memory("VmRSS")
    };
    let early = memory_after(SAVES_IN_A_DAY / 10);
    let late = memory_after(SAVES_IN_A_DAY);
    row(
        &format!("Memory after {SAVES_IN_A_DAY} saves"),
        late / early,
        "× that after a tenth of them",
        &format!("{early:.1} MB; then {late:.1} MB"),
    );
}

pub(crate) fn keys(bench: &Bench) {
    let path = bench.write("keys.ll", &inputs::nodes(10_000));
    for (view, switches) in VIEWS {
        let mut screen = Screen::open(bench, &[&path, "-s", "build"]);
        screen.wait_for("EntryToken");
        screen.type_text(switches);
        let mut times = Vec::new();
        for stage in StageName::STANDARD {
            screen.type_text(&format!("s{stage}"));
            times.push(screen.press("\r"));
            assert!(
                screen.shows(&format!("[{stage}]")),
                "{stage} was not reached"
            );
            times.extend(KEYS.concat().into_iter().map(|key| screen.press(key)));
        }
        let [median, tail, slowest] = [50, 99, 100].map(|it| percentile(times.clone(), it));
        row(
            &format!("Key to frame, 10,000 nodes, {view}"),
            milliseconds(tail),
            "ms at the 99th percentile",
            &format!("median {median:.1?}, slowest {slowest:.1?}"),
        );
    }
}

/// The keys that look at a whole function, in the longest one.
pub(crate) fn lists(bench: &Bench) {
    let name = inputs::function_at(&inputs::module(bench.large()), 100);
    let mut screen = Screen::open(bench, &[bench.large(), "-f", &name, "-s", "build"]);
    screen.wait_for("EntryToken");
    for (what, keys) in [
        ("search", "/add\rnN/zzz\t\r/\t\x1b"),
        ("`m`", "mload\t\x1b"),
        ("`B`", "Bload\x1b"),
    ] {
        let mut times = Vec::new();
        for stage in [StageName::BUILD, StageName::REGALLOC] {
            screen.type_text(&format!("s{stage}\r"));
            times.extend(keys.chars().map(|key| screen.press(&key.to_string())));
        }
        let [median, slowest] = [50, 100].map(|it| percentile(times.clone(), it));
        row(
            &format!("Key to frame, longest function, {what}"),
            milliseconds(slowest),
            "ms for the slowest",
            &format!("median {median:.1?}"),
        );
    }
}

pub(crate) fn log(bench: &Bench) {
    let path = bench.path("large.log");
    inputs::write_log(&path, LOG_BYTES);
    let mut screen = Screen::open(bench, &[&path, "-s", "build"]);
    let time = screen.wait_for("EntryToken") - screen.started;
    row("First frame of a 500 MB log", time.as_secs_f64(), "s", "");
    screen.rest(Duration::from_secs(1));
    row("Its memory", screen.memory("VmHWM"), "MB", "");
    fs::remove_file(path).unwrap();
}

impl<'a> Editing<'a> {
    fn open(bench: &'a Bench, path: &str) -> Self {
        let module = inputs::module(path);
        let function = inputs::function_at(&module, 90);
        let copy = bench.write("edited.ll", module.text());
        let mut screen = Screen::open(bench, &[&copy, "-f", &function]);
        screen.wait_for("define ");
        Self {
            bench,
            module,
            function,
            screen,
            saves: 0,
        }
    }

    /// Saves as most editors do, by a rename. Returns the time until the change is shown.
    fn save(&mut self) -> Duration {
        self.saves += 1;
        let text = inputs::edited(&self.module, &self.function, self.saves);
        let draft = self.bench.write("draft", &text);
        let saved = Instant::now();
        fs::rename(draft, self.bench.path("edited.ll")).unwrap();
        self.screen
            .wait_for(&format!("volatile i32 {},", self.saves))
            - saved
    }
}
