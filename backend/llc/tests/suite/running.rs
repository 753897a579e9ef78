use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dagdbg_llc::{Assembled, Cancel, Compilation, Error, Job, Llc, Progress};
use dagdbg_trace::{FailureKind, FunctionTrace, IrLine, State};

use crate::lifeline::Lifeline;
use crate::{invariants, log_text, path, stage_names};

/// Runs a mock on a function of `fence.ll` or `scale.ll`.
struct Run {
    llc: Arc<Llc>,
    text: String,
    options: Vec<String>,
    timeout: Option<Duration>,
    cancel: Cancel,
}

impl Run {
    fn new(mock: &str, input: &str, options: &[&str]) -> Self {
        Self {
            llc: Llc::probe(&path("mock").join(mock), &Cancel::default())
                .unwrap()
                .into(),
            text: log_text(input),
            options: options.iter().map(|option| option.to_string()).collect(),
            timeout: None,
            cancel: Cancel::default(),
        }
    }

    fn job(&self) -> Job {
        let compilation = Compilation::new(self.text.clone(), &self.options);
        let mut job = Job::new(self.llc.clone(), compilation);
        job.timeout = self.timeout;
        job
    }

    fn watch(&self, on_progress: impl FnMut(Progress<'_>)) -> Result<FunctionTrace, Error> {
        let job = self.job();
        let function = job.module().functions().pop().unwrap();
        job.record(&function, None, &self.cancel, on_progress)
            .inspect(invariants::check)
    }

    fn record(&self) -> Result<FunctionTrace, Error> {
        self.watch(|_| {})
    }
}

fn option(name: &str, file: &Path) -> String {
    format!("--{name}={}", file.display())
}

fn replay(log: &str) -> String {
    option("replay", &path("logs").join(log))
}

#[test]
fn a_run_goes_from_the_source_to_the_assembly() {
    let trace = Run::new("llc", "scale.ll", &[&replay("scale.log"), "-mattr=+m,-c"])
        .record()
        .unwrap();
    let names = stage_names(&trace);
    assert!(
        names.starts_with("ir isel-input build") && names.ends_with(" asm"),
        "{names}"
    );
    assert_eq!(trace.target.name, "riscv32");
    assert_eq!(trace.target.features, ["m"]);
}

#[test]
fn llc_gets_one_function_on_its_own_lines_and_its_options_as_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let (input, words) = (folder.path().join("the input"), folder.path().join("words"));
    let odd = "-odd=$(a b); 'c'";
    let options = [
        &*option("keep", &input),
        &option("words", &words),
        odd,
        "-o",
        "x.o",
        "-filetype=obj",
    ];
    let mut first_input = None;
    let run = Run::new("llc", "fence.ll", &options);
    run.watch(|_| first_input = std::fs::read_to_string(&input).ok())
        .unwrap();

    let input = first_input.unwrap();
    let line_of = |text: &str| text.lines().position(|line| line.contains("fence"));
    assert!(input.contains("declare i16 @same(i16 %n) nounwind\n"));
    assert_eq!(line_of(&input), line_of(&log_text("fence.ll")));
    let words = std::fs::read_to_string(words).unwrap();
    assert!(words.lines().any(|word| word == odd));
    assert!(!words.contains("x.o") && !words.contains("filetype"));
}

/// `scale.ll` after another function, in which the mock finds these options.
fn after_another(options: &[&str]) -> Run {
    let mut run = Run::new("llc", "scale.ll", &[&replay("scale.log")]);
    let orders: String = options.iter().map(|it| format!("; MOCK: {it}\n")).collect();
    let other = format!("define void @other() {{\n{orders}  ret void\n}}\ndefine");
    run.text = run.text.replace("define", &other);
    run
}

#[test]
fn a_function_alone_stands_in_until_the_whole_module_confirms_it() {
    let run = after_another(&[]);
    let (job, mut stand_in) = (run.job(), None);
    let trace = job.record("scale", None, &run.cancel, |progress| {
        stand_in = Some(progress.trace()).filter(|_| progress.is_complete());
    });
    assert!(stand_in.unwrap().notes[0].starts_with("Unconfirmed"));
    assert_eq!(trace.unwrap().notes, [""; 0]);
    assert!(job.module_for("scale").contains("declare void @other"));
}

#[test]
fn code_that_depends_on_another_function_is_recorded_with_it() {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, log_text("scale.log").replace("\tslli\t", "\tother\t")).unwrap();
    let run = after_another(&[&option("replay", log.path())]);
    let job = run.job();
    let trace = job.record("scale", None, &run.cancel, |_| {}).unwrap();
    let State::Assembly(lines) = &trace.stages.last().unwrap().state else {
        panic!("no assembly");
    };
    assert!(lines.iter().any(|line| line.text.starts_with("\tother\t")));
    assert!(job.module_for("scale").contains("define void @other"));
}

#[test]
fn a_function_is_shown_though_llc_dies_on_another() {
    let pass = "--say=[now] 0x1   Executing Pass 'Any' on Function 'other'...";
    let trace = after_another(&[pass, "--then=segfault"]).record().unwrap();
    assert!(trace.failure.is_none());
    assert!(trace.notes[0].starts_with("llc fails on `other`"));
}

#[test]
fn a_failure_that_needs_the_other_functions_is_found() {
    let pass = "--say=[now] 0x1   Executing Pass 'Any' on Function 'scale'...";
    let trace = after_another(&[pass, "--then=segfault"]).record().unwrap();
    assert_eq!(trace.failure.unwrap().kind, FailureKind::Crash);
}

#[test]
fn a_cancelled_run_showed_its_progress_and_leaves_no_process() {
    const GIVE_UP: Duration = Duration::from_secs(60);
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    let lifeline = Lifeline::new(&pipe);
    let run = Run::new(
        "llc",
        "scale.ll",
        &[&option("hold", &pipe), &replay("scale.log"), "--then=hang"],
    );
    let mut seen = String::new();
    let result = run.watch(|progress| {
        seen = stage_names(&progress.trace());
        if seen.contains("build") {
            run.cancel.cancel();
        }
    });
    assert!(matches!(result, Err(Error::Cancelled)), "{seen}");
    let began = Instant::now();
    while !lifeline.has_ended() {
        assert!(began.elapsed() < GIVE_UP, "llc or its child lives on");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_timeout_stops_a_silent_llc_and_a_noisy_one() {
    for action in ["--then=hang", "--then=chatter"] {
        let mut run = Run::new("llc", "scale.ll", &[action]);
        run.timeout = Some(Duration::from_millis(200));
        let failure = run.record().unwrap().failure.unwrap();
        assert_eq!(failure.kind, FailureKind::Timeout);
        assert!(
            failure.message.contains("after 0.2 s"),
            "{}",
            failure.message
        );
    }
}

#[test]
fn a_loop_is_stopped_without_a_timeout() {
    let mut run = Run::new("llc", "loop.ll", &[&replay("loop.log"), "--then=hang"]);
    run.timeout = Some(Duration::MAX);
    assert!(run.record().unwrap().failure.unwrap().cycle.is_some());
}

#[test]
fn a_signal_is_a_failure_after_the_stages_that_ran() {
    let trace = Run::new(
        "llc",
        "scale.ll",
        &[&replay("llvm10.log"), "--then=segfault"],
    )
    .record()
    .unwrap();
    let failure = trace.failure.unwrap();
    assert_eq!(failure.kind, FailureKind::Crash);
    assert!(
        failure
            .message
            .starts_with("llc stopped past virtregrewriter: signal: 11"),
        "{}",
        failure.message
    );
}

#[test]
fn refused_input_is_an_error_with_its_place() {
    let run = Run::new(
        "llc",
        "scale.ll",
        &[
            "--say=llc: error: llc: /x/input.ll:5:12: error: expected type",
            "--then=fail",
        ],
    );
    let Err(Error::Rejected { message, position }) = run.record() else {
        panic!("not rejected");
    };
    assert_eq!(
        (message.as_str(), position),
        ("expected type", Some((5, 12)))
    );
}

#[test]
fn a_release_llc_that_gdb_cannot_enter_still_shows_its_passes() {
    let trace = Run::new("release-llc", "shift.ll", &[&replay("shift-after.log")])
        .record()
        .unwrap();
    assert!(stage_names(&trace).starts_with("ir isel-input emit finalize-isel"));
    assert!(trace.notes[0].starts_with("No DAGs: this llc has no assertions, and "));
    assert!(trace.notes[0].ends_with("-DLLVM_ENABLE_ASSERTIONS=ON"));
}

#[test]
fn a_half_linked_program_is_told_from_a_wrong_one() {
    let folder = tempfile::tempdir().unwrap();
    let probe = |program: &Path| Llc::probe(program, &Cancel::default()).unwrap_err();
    let mut cut_short = b"\x7fELF\x02\x01".to_vec();
    cut_short.resize(4096, 0);
    // Its sections are said to lie at 1 MB.
    cut_short[0x2a] = 0x10;
    for content in [Vec::new(), vec![0; 4096], cut_short] {
        let program = folder.path().join("llc");
        std::fs::write(&program, content).unwrap();
        std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
        assert!(matches!(probe(&program), Error::Unfinished(_)));
    }
    assert!(matches!(probe(Path::new("true")), Error::NotLlc { .. }));
    assert!(matches!(
        probe(&folder.path().join("absent")),
        Error::File { .. }
    ));
}

#[test]
fn lines_of_the_source_are_matched_with_the_ir_that_llc_printed() {
    let mut run = Run::new("llc", "scale.ll", &[&replay("scale.log")]);
    run.text = run.text.replace("entry:", "; one\n; two\nentry:");
    let trace = run.record().unwrap();
    let line = trace
        .ir()
        .unwrap()
        .lines
        .iter()
        .position(|line| line.contains(" mul "))
        .unwrap();
    assert_eq!(
        trace.source_line(IrLine(line as u32)),
        Some((7, "  %times = mul i32 %n, 8"))
    );
}

#[test]
fn a_run_on_the_whole_module_names_the_function_that_it_died_in() {
    let pass =
        |function| format!("--say=[now] 0x1   Executing Pass 'Any' on Function '{function}'...");
    let run = Run::new(
        "llc",
        "fence.ll",
        &[&pass("same"), &pass("publish"), "--then=segfault"],
    );
    let Assembled::Failed { function, message } = run.job().assemble(&run.cancel).unwrap() else {
        panic!("it did not fail");
    };
    assert_eq!(function.unwrap(), "publish");
    assert!(message.contains("SIGSEGV"), "{message}");
}

#[test]
fn a_large_module_has_its_passes_named_only_if_a_crash_names_no_function() {
    let folder = tempfile::tempdir().unwrap();
    let words = folder.path().join("words");
    let dump = "--say=2. Running pass 'Any' on function '@\"pub\\6Cish\"'";
    for (said, names_passes) in [(dump, false), ("--say=nothing", true)] {
        let options = [&option("words", &words), said, "--then=segfault"];
        let mut run = Run::new("llc", "fence.ll", &options);
        run.text += &"; padding\n".repeat(120_000);
        let Assembled::Failed { function, .. } = run.job().assemble(&run.cancel).unwrap() else {
            panic!("it did not fail");
        };
        assert_eq!(function.as_deref(), (!names_passes).then_some("publish"));
        let words = std::fs::read_to_string(&words).unwrap();
        assert_eq!(words.contains("-debug-pass"), names_passes);
    }
}
