//! `dagdbg reduce`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dagdbg_trace::Timeline;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::{Outcome, load, parallel, refuse_overwriting};
use crate::cli::ReduceArgs;
use crate::console::Progress;
use crate::problem::Problem;
use crate::producer::{Assembled, Consent, FunctionIndex, Interest, Program};
use crate::questions::demangle::demangled;
use crate::text::counted;
use crate::workspace::checks::Checked;
use crate::workspace::reduction::{self, LitTest, Symptom, Tally, compiler_of};
use crate::{console, files};

/// The functions among which a symptom is looked for.
struct Survey {
    program: Arc<dyn Program>,
    functions: Vec<FunctionIndex>,
    interest: Interest,
}

pub(super) fn run(arguments: &ReduceArgs) -> Result<Outcome, Problem> {
    let output = arguments.output.as_deref().filter(|path| *path != "-");
    let (first, second) = programs(arguments, output)?;
    let program = second.as_ref().unwrap_or(&first);
    program.overview().require_functions()?;
    let survey = Survey {
        functions: arguments.compile.functions(&**program)?,
        program: program.clone(),
        interest: Interest::default(),
    };
    let (symptom, if_none) = match (&arguments.fires, &second) {
        (Some(rule), _) => (survey.rule(rule)?, format!("no step uses `{rule}`")),
        (None, Some(_)) => (
            survey.difference(&first)?,
            "the two runs do not differ".into(),
        ),
        (None, None) => (
            survey.fault()?,
            "nothing fails, and no code that `check` can run is wrong".into(),
        ),
    };
    match symptom {
        Some(symptom) => reduce(&symptom, output).map(|()| Outcome::Success),
        None => {
            console::note(&format!("{if_none}, so there is nothing to reduce"));
            Ok(Outcome::NothingCompared)
        }
    }
}

type Programs = (Arc<dyn Program>, Option<Arc<dyn Program>>);

/// The second is that of `--against`.
fn programs(arguments: &ReduceArgs, output: Option<&Path>) -> Result<Programs, Problem> {
    let compile = &arguments.compile;
    let against = arguments.against.as_deref().map(|it| compile.against(it));
    let (against, input) = (against.transpose()?, compile.required_input()?);
    let mut inputs = Vec::new();
    let on_read = &mut |path: &Path| inputs.push(PathBuf::from(path));
    let first = compile.load_request(&compile.request(input.clone())?, on_read)?;
    compiler_of(&*first)?;
    let second = against.map(|it| load(&it.request(input)?, on_read));
    let second = second.transpose()?;
    refuse_overwriting(output, inputs)?;
    Ok((first, second))
}

fn reduce(symptom: &Symptom, output: Option<&Path>) -> Result<(), Problem> {
    let stop = stop_on_signal()?;
    let function = demangled(symptom.function());
    let activity = format!("reducing {symptom}");
    let progress = Progress::waiting(&activity);
    let mut on_try = |Tally {
                          tries,
                          instructions,
                      }| {
        let size = counted(instructions, "instruction");
        progress.say(&format!(
            "{activity}: {size} after {tries} tries; Ctrl-C stops here"
        ));
    };
    // A file always has the best so far, however we end. A device must get only the last.
    let file = output.filter(|path| path.is_file() || !path.exists());
    let mut on_better = |test: &LitTest| file.map_or(Ok(()), |it| files::replace(it, &test.text));
    let (test, tally) = reduction::reduce(symptom, &stop, &mut on_better, &mut on_try)?;
    progress.end();
    match output {
        Some(path) => files::replace(path, &test.text)?,
        None => console::print(&test.text)?,
    }
    let outcome = symptom.outcome(tally, stop.is_gone());
    console::note(&format!("`{function}`: {outcome}"));
    Ok(())
}

fn stop_on_signal() -> Result<Interest, Problem> {
    let signals = Signals::new([SIGINT, SIGTERM]);
    let mut signals = signals.map_err(|error| Problem::io("cannot catch Ctrl-C", &error))?;
    let interest = Interest::default();
    let stop = interest.clone();
    std::thread::spawn(move || signals.forever().for_each(|_| stop.withdraw()));
    Ok(interest)
}

impl Survey {
    fn timeline(&self, function: FunctionIndex) -> Result<Timeline, Problem> {
        let trace = self.program.trace(function, &self.interest)?;
        Ok(Timeline::new(trace))
    }

    /// The symptom of the first function that has one.
    fn first(
        &self,
        activity: &str,
        mut look: impl FnMut(FunctionIndex) -> Result<Option<Symptom>, Problem>,
    ) -> Result<Option<Symptom>, Problem> {
        let progress = Progress::counting(activity, self.functions.len());
        let mut found = self.functions.iter().map(|it| progress.count(look(*it)));
        found.find_map(Result::transpose).transpose()
    }

    fn rule(&self, rule: &str) -> Result<Option<Symptom>, Problem> {
        self.first("looking for the rule", |function| {
            Ok(Symptom::rule(
                &self.program,
                &self.timeline(function)?,
                rule,
            ))
        })
    }

    fn difference(&self, other: &Arc<dyn Program>) -> Result<Option<Symptom>, Problem> {
        self.first("comparing", |function| {
            let timeline = self.timeline(function)?;
            Symptom::difference(other, &self.program, &timeline, &self.interest)
        })
    }

    fn fault(&self) -> Result<Option<Symptom>, Problem> {
        if let Some(function) = self.failing()? {
            let _progress = Progress::waiting("recording the function");
            let failure = Symptom::failure(&self.program, &self.timeline(function)?);
            if failure.is_some() {
                return Ok(failure);
            } else if self.functions.len() > 1 {
                let name = self.program.overview().name(function);
                let message = format!("`{name}` fails only while it is not recorded");
                return Err(Problem::new(message));
            }
        }
        if let Some(symptom) = self.wrong_run()? {
            return Ok(Some(symptom));
        }
        let Some(llc) = compiler_of(&*self.program)
            .ok()
            .filter(|it| it.llc().is_some())
        else {
            return Ok(None);
        };
        // An emulator cannot call a function, or watch a variable, that has no symbol.
        if let Some(module) = reduction::exported(llc.module()) {
            let exported = Self {
                program: llc.with(&module, &llc.options())?,
                functions: self.functions.clone(),
                interest: self.interest.clone(),
            };
            if let Some(symptom) = exported.wrong_run()? {
                return Ok(Some(symptom));
            }
        }
        self.first("checking the DAGs", |function| {
            Ok(self.wrong_code(function, Consent::Simulate)?.map(|it| it.0))
        })
    }

    /// An llc's code is run before it is recorded, which takes much longer.
    fn wrong_run(&self) -> Result<Option<Symptom>, Problem> {
        let compiler = compiler_of(&*self.program)?;
        let mut unexplained = None;
        let explained = self.first("running", |function| {
            if !compiler.may_be_wrong(self.program.overview().name(function), &self.interest) {
                return Ok(None);
            }
            // A function may be wrong only because its callee is, which then has the better story.
            match self.wrong_code(function, Consent::Emulate)? {
                Some((symptom, true)) => return Ok(Some(symptom)),
                Some((symptom, false)) => drop(unexplained.get_or_insert(symptom)),
                None => {}
            }
            Ok(None)
        })?;
        Ok(explained.or(unexplained))
    }

    /// A function that is known to fail, or the only one.
    fn failing(&self) -> Result<Option<FunctionIndex>, Problem> {
        if let [only] = self.functions[..] {
            return Ok(Some(only));
        }
        match super::asm::assemble_whole(&*self.program)? {
            Some(Assembled::Text(_)) => Ok(None),
            Some(Assembled::Failed { function, message }) => match function {
                Some(name) => self.program.overview().find(&name).map(Some),
                None => Err(
                    Problem::new(format!("llc fails outside any function: {message}"))
                        .with_help("only the failure of a function can be reduced"),
                ),
            },
            None => {
                let fails = |it: &FunctionIndex| self.program.fails(*it, &self.interest);
                let verdicts = parallel::map("compiling", &self.functions, fails)?;
                let first = verdicts.iter().position(|it| *it);
                Ok(first.map(|it| self.functions[it]))
            }
        }
    }

    /// With whether a stage is blamed for it.
    fn wrong_code(
        &self,
        function: FunctionIndex,
        consent: Consent,
    ) -> Result<Option<(Symptom, bool)>, Problem> {
        let (program, timeline) = (&self.program, self.timeline(function)?);
        let checked = Checked::of(
            &**program,
            function,
            timeline.trace(),
            consent,
            &self.interest,
        );
        let symptom = Symptom::wrong_code(program, &timeline, &checked, &self.interest);
        Ok(symptom.map(|it| (it, checked.blames_a_stage())))
    }
}
