//! The commands that print.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use dagdbg_codegen::{BuiltinTarget, Compiler, Options};
use dagdbg_ir::{Body, FunctionId};
use dagdbg_trace::SavedRun;

use crate::measure::{Cost, percentile, timed};
use crate::{Bench, inputs, row};

/// How often to run a command that takes a few milliseconds.
const SHORT_RUNS: usize = 101;

pub(crate) fn asm(bench: &Bench) {
    let crate::Options {
        llc, dagdbg, runs, ..
    } = &bench.options;
    let [one, two] = ["1", "2"].map(|jobs| ["asm", bench.large(), "-j", jobs]);
    let programs = [
        (&**llc, &bench.llc_arguments()[..]),
        (dagdbg, &one),
        (dagdbg, &two),
    ];
    let [llc, one, two] = Cost::in_turns(programs, *runs);
    bench.llc_on_large.get_or_init(|| llc);
    for (jobs, ours) in [(1, one), (2, two)] {
        let work = format!("`asm -j {jobs}` of the large file");
        let speed = llc.time.div_duration_f64(ours.time);
        let measured = format!("{ours}; llc {llc}");
        row(&work, speed, "× llc's speed", &measured);
        if jobs == 1 {
            let share = ours.megabytes / llc.megabytes;
            row("Its memory", share, "× llc's", "");
        }
    }
}

/// With vectors of 32-bit elements, LLVM 22 cannot legalize one of SQLite's comparisons.
pub(crate) fn reduce(bench: &Bench) {
    const OPTION: &str = "-mattr=+zve32x";
    const MESSAGE: &str = "Do not know how to scalarize the result";
    let options = &bench.options;
    let (llc, output) = (options.llc.display().to_string(), bench.path("reduced.ll"));
    let script = format!("'{llc}' {OPTION} \"$1\" -o /dev/null 2>&1 | grep -q '{MESSAGE}'\n");
    let test = format!("--test-arg={}", bench.write("is-interesting", &script));
    let theirs = ["--test=/bin/sh", &test, bench.large(), "-o", &output];
    let ours = [
        "reduce",
        bench.large(),
        "--llc",
        &llc,
        "-o",
        &output,
        "--",
        OPTION,
    ];
    let programs = [
        (&*options.llvm_reduce, &theirs[..]),
        (&*options.dagdbg, &ours[..]),
    ];
    let [theirs, ours] = Cost::in_turns(programs, options.runs);
    let test = fs::read_to_string(&output).unwrap();
    assert!(test.contains(MESSAGE), "{test}");
    let size = test.lines().filter(|it| it.starts_with("  ")).count();
    row(
        "`reduce` of a crash of llc in the large file",
        theirs.time.div_duration_f64(ours.time),
        "× llvm-reduce's speed",
        &format!("{ours}, to {size} instructions; llvm-reduce {theirs}"),
    );
}

/// No command records without also printing or packing, so this calls the library.
pub(crate) fn recording(bench: &Bench) {
    let module = inputs::module(bench.large());
    let target = BuiltinTarget::named("riscv32").unwrap().load().unwrap();
    let options = Options::default();
    let compiler = Compiler::new(&module, &target, &options);
    let time = |compile: &dyn Fn(FunctionId, &Body)| {
        let began = Instant::now();
        for (id, _) in module.definitions() {
            compile(id, &module.body(id).unwrap());
        }
        began.elapsed()
    };
    let turn = |_| {
        let plain = time(&|id, body| drop(compiler.assembly(id, body).unwrap()));
        let recorded = time(&|id, body| assert!(compiler.trace(id, body).failure.is_none()));
        (plain, recorded)
    };
    let (plain, recorded) = (0..bench.options.runs).map(turn).unzip();
    let [plain, recorded]: [Duration; 2] = [plain, recorded].map(|times| percentile(times, 50));
    row(
        "Recording each step of each function",
        recorded.div_duration_f64(plain),
        "× the plain compile",
        &format!("{recorded:.1?}; plain {plain:.1?}"),
    );
}

pub(crate) fn record(bench: &Bench) {
    let path = bench.path("large.run");
    let [ours] = bench.dagdbg([&["record", bench.large(), "-o", &path]]);
    let megabytes = fs::metadata(&path).unwrap().len() as f64 / 1e6;
    row(
        "A saved run of the large file",
        megabytes,
        "MB",
        &format!("{ours}"),
    );
}

pub(crate) fn run(bench: &Bench) {
    const TURNS: u32 = 2_000_000;
    let path = bench.write("run.ll", inputs::COUNTING_LOOP);
    let assembly = Command::new(&bench.options.dagdbg)
        .args(["asm", &path])
        .output()
        .unwrap();
    let assembly = String::from_utf8(assembly.stdout).unwrap();
    let body = assembly
        .lines()
        .skip_while(|it| !it.starts_with(".LBB"))
        .skip(1);
    let length = body.take_while(|it| !it.contains(".LBB")).count() + 1;
    let [ours] = bench.dagdbg([&["run", &path, "--args", &TURNS.to_string()]]);
    row(
        "`run` of a loop",
        f64::from(TURNS) * length as f64 / ours.time.as_secs_f64() / 1e6,
        "million instructions a second",
        &format!("{ours}, for {TURNS} turns of {length} instructions"),
    );
}

pub(crate) fn check(bench: &Bench) {
    let [ours] = bench.dagdbg([&["check", bench.large()]]);
    row(
        "`check` of the large file, to the final code",
        ours.time.as_secs_f64(),
        "s",
        &format!("{ours}; llc {}", bench.llc_on_large()),
    );
}

/// An llc without assertions has no log, so each step and its C++ function come from the tracer.
pub(crate) fn named_steps(bench: &Bench) {
    let options = &bench.options;
    let llc = options.llc.display().to_string();
    let (input, path) = (
        bench.write("named.ll", &inputs::blocks(200)),
        bench.path("named.run"),
    );
    let ours = [
        "record",
        &input,
        "--llc",
        &llc,
        "-o",
        &path,
        "--",
        "-mtriple=riscv32",
    ];
    let plain = [&input, "-o", "-", "-mtriple=riscv32"];
    let programs = [(&*options.dagdbg, &ours[..]), (&*options.llc, &plain[..])];
    let [ours, plain] = Cost::in_turns(programs, options.runs);
    let run = SavedRun::open(fs::read(&path).unwrap()).unwrap();
    let trace = run.trace(0).unwrap();
    let steps = trace.stages.iter().flat_map(|stage| &stage.steps);
    let named = steps.filter(|step| !step.makers.is_empty()).count();
    assert!(named > 0, "{llc} cannot be traced");
    row(
        "llc's steps in 200 blocks, with their C++ names",
        ours.time.as_secs_f64(),
        "s",
        &format!("{ours}, for {named} steps; llc alone {plain}"),
    );
}

pub(crate) fn one_function(bench: &Bench) {
    let module = inputs::module(bench.large());
    let llc = bench.llc_on_large().time;
    for (which, percent) in [("a long function", 90), ("the longest function", 100)] {
        let name = inputs::function_at(&module, percent);
        let [ours] = bench.dagdbg([&["dump", bench.large(), "-f", &name]]);
        let speed = llc.div_duration_f64(ours.time);
        let measured = format!("{ours}, for `{name}`");
        row(
            &format!("`dump` of {which}"),
            speed,
            "× llc's speed",
            &measured,
        );
    }
}

pub(crate) fn small(bench: &Bench) {
    let mut ours = Command::new(&bench.options.dagdbg);
    ours.args(["dump", inputs::SMALL]);
    let mut llc = Command::new(&bench.options.llc);
    llc.args(["-O2", "-mattr=+m", inputs::SMALL, "-o", "-"]);
    let pairs = (0..SHORT_RUNS).map(|_| (timed(&mut ours).0, timed(&mut llc).0));
    let (ours, llc): (Vec<Duration>, Vec<Duration>) = pairs.unzip();
    let (ours, llc) = (percentile(ours, 50), percentile(llc, 50));
    row(
        "`dump` of `tail-call.ll`",
        llc.div_duration_f64(ours),
        "× llc's speed",
        &format!("{ours:.1?}; llc {llc:.1?}"),
    );
}

pub(crate) fn scaling(bench: &Bench) {
    scale(bench, "nodes in a block", 20_000, inputs::nodes);
    scale(bench, "blocks in a function", 4_000, inputs::blocks);
    scale(bench, "functions", 2_000, inputs::functions);
    scale(bench, "live values", 400, inputs::live_values);
}

fn scale(bench: &Bench, what: &str, count: usize, program: fn(usize) -> String) {
    let paths =
        [count, 10 * count].map(|count| bench.write(&format!("{count}.ll"), &program(count)));
    for (how, command) in [("", &["asm"][..]), (", recorded", &["dump", "-s", "asm"])] {
        let [small, large] = paths
            .each_ref()
            .map(|path| [command, &[path, "-j", "1"]].concat());
        let [small, large] = bench.dagdbg([&small, &large]);
        let time = large.time.div_duration_f64(small.time);
        row(
            &format!("Ten times {count} {what}{how}"),
            time.max(large.megabytes / small.megabytes),
            "× the time or memory",
            &format!("{small}; then {large}"),
        );
    }
}
