//! Shrinking a program to a test that still shows its symptom.

mod difference;
mod failure;
mod lit_test;
mod symptom;
mod wrong_code;

use std::path::PathBuf;
use std::sync::Arc;

use dagdbg_reduce::{Case, Found, Judge, Setting};
use dagdbg_trace::{Name, Timeline};

pub(crate) use lit_test::LitTest;
pub(crate) use symptom::Symptom;

use super::checks::Checked;
use crate::files;
use crate::problem::Problem;
use crate::producer::{Compiler, FunctionIndex, Interest, Program, Reproducer, reproducer};
use lit_test::Heading;

const NO_COMPILER: &str = "a log or a saved run has no compiler to try a smaller input on";

const NO_SYMPTOM: &str = "nothing is known to be wrong here, so the function is whole";

/// The first LLVM that reads `ptr`.
const OPAQUE_POINTERS_SINCE: u32 = 15;

/// How far a reduction has got.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) tries: usize,
    /// Those of the best test so far.
    pub(crate) instructions: usize,
}

/// Gets each test that is the best so far, which comes before any try.
pub(crate) type OnBetter<'a> = &'a mut dyn FnMut(&LitTest) -> Result<(), Problem>;

pub(crate) fn compiler_of(program: &dyn Program) -> Result<&dyn Compiler, Problem> {
    program.compiler().ok_or_else(|| Problem::new(NO_COMPILER))
}

/// The module with external linkage for all that is local to it, if anything is.
pub(crate) fn exported(module: &str) -> Option<String> {
    let export = |line: &str| {
        let starts = ["define internal ", "define private "];
        let variable = line.split_once(" = ").filter(|_| line.starts_with('@'));
        match (starts.iter().find_map(|it| line.strip_prefix(it)), variable) {
            (Some(rest), _) => Some(format!("define {rest}")),
            (None, Some((name, rest))) => {
                let rest = rest
                    .strip_prefix("internal ")
                    .or(rest.strip_prefix("private "))?;
                Some(format!("{name} = {rest}"))
            }
            (None, None) => None,
        }
    };
    let lines = module.split_inclusive('\n');
    let text = String::from_iter(lines.map(|it| export(it).unwrap_or_else(|| it.to_owned())));
    (text != module).then_some(text)
}

/// Returns the best test so far once `stop` is withdrawn, or when there is no smaller one.
pub(crate) fn reduce(
    symptom: &Symptom,
    stop: &Interest,
    on_better: OnBetter<'_>,
    on_try: &mut dyn FnMut(Tally),
) -> Result<(LitTest, Tally), Problem> {
    let compiler = compiler_of(&*symptom.program)?;
    let start = Case {
        text: symptom.module(compiler),
        function: symptom.function.to_string(),
        options: compiler.options(),
    };
    let setting = Setting {
        line: symptom.line(),
        needs_typed_pointers: (symptom.compilers()).any(|it| {
            it.llc()
                .is_some_and(|llc| llc.major_version() < OPAQUE_POINTERS_SINCE)
        }),
        finishers: compiler.tools("llvm-reduce"),
        cancel: stop.cancel().clone(),
    };
    let mut referee = Referee {
        symptom,
        stop,
        on_better,
        on_try,
        tally: Tally::default(),
        problem: None,
    };
    let found = dagdbg_reduce::reduce(start, symptom.heading()?, &setting, &mut referee);
    match referee.problem {
        Some(problem) => Err(problem),
        None => Ok((
            LitTest::new(&found.evidence, &found.case.text),
            referee.tally,
        )),
    }
}

struct Referee<'a> {
    symptom: &'a Symptom,
    stop: &'a Interest,
    on_better: OnBetter<'a>,
    on_try: &'a mut dyn FnMut(Tally),
    tally: Tally,
    problem: Option<Problem>,
}

impl Judge for Referee<'_> {
    type Evidence = Heading;

    fn test(&mut self, case: &Case) -> Option<Heading> {
        (self.on_try)(self.tally);
        self.tally.tries += 1;
        self.symptom.in_case(case, self.stop)
    }

    fn keep(&mut self, best: &Found<Heading>) {
        self.tally.instructions = best.instructions;
        if let Err(problem) = (self.on_better)(&LitTest::new(&best.evidence, &best.case.text)) {
            self.problem = Some(problem);
            self.stop.withdraw();
        }
    }
}

/// A reduction that the debugger asks for, of the function on the screen.
pub(crate) struct Work {
    pub(crate) program: Arc<dyn Program>,
    pub(crate) function: FunctionIndex,
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) checked: Option<Arc<Checked>>,
    /// The run that the user compares it with.
    pub(crate) other: Option<Arc<dyn Program>>,
    /// That of the step on the screen.
    pub(crate) rule: Option<Name>,
    /// Unlike a job's interest, it leaves the best so far to be reported.
    pub(crate) stop: Interest,
}

pub(crate) struct Written {
    pub(crate) reproducer: Reproducer,
    /// How far it was reduced, in a few words.
    pub(crate) outcome: String,
}

impl Work {
    /// The file is written anew with each better test, so it survives however we end.
    pub(crate) fn run(&self, on_try: &mut dyn FnMut(Tally)) -> Result<Written, Problem> {
        let (file, name) = (&self.program.overview().file, &self.timeline.trace().name);
        let mut written: Option<PathBuf> = None;
        let mut write = |test: &LitTest| {
            match &written {
                Some(path) => files::replace(path, &test.text)?,
                None => written = Some(reproducer::create(file, name, &test.text)?),
            }
            Ok(())
        };
        let (test, outcome) = match self.symptom() {
            Some(symptom) => {
                let (test, tally) = reduce(&symptom, &self.stop, &mut write, on_try)?;
                (test, symptom.outcome(tally, self.stop.is_gone()))
            }
            None => {
                let test = self.function_alone()?;
                write(&test)?;
                (test, NO_SYMPTOM.to_owned())
            }
        };
        let path = written.unwrap_or_default();
        let command = test.command(&path);
        Ok(Written {
            reproducer: Reproducer { path, command },
            outcome,
        })
    }

    /// The gravest that there is.
    fn symptom(&self) -> Option<Symptom> {
        let (program, timeline, stop) = (&self.program, &*self.timeline, &self.stop);
        Symptom::failure(program, timeline)
            .or_else(|| Symptom::wrong_code(program, timeline, self.checked.as_ref()?, stop))
            // A saved run, or one of another file, gives no difference that could be kept.
            .or_else(|| Symptom::difference(self.other.as_ref()?, program, timeline, stop).ok()?)
            .or_else(|| Symptom::rule(program, timeline, self.rule.as_ref()?))
    }

    fn function_alone(&self) -> Result<LitTest, Problem> {
        let name = self.program.overview().name(self.function);
        let compiler = compiler_of(&*self.program)?;
        let heading = Heading::new(&[&*self.program], name, Vec::new(), &self.stop)?;
        let module = dagdbg_llc::Module::new(compiler.module_for(name));
        // The built-in backend compiles each function by itself.
        let mut others = module.functions();
        others.retain(|it| it != name && compiler.llc().is_none());
        Ok(LitTest::new(&heading, &module.without(&others)))
    }
}
