//! Compiling a wrong function in other ways, and running it on the input that shows the fault.

use std::sync::Arc;
use std::time::{Duration, Instant};

use dagdbg_check::Inputs;
use dagdbg_emulate::{Bench, Code, Outcome, Toolchain, find_function};
use dagdbg_ir::Module;
use dagdbg_llc::{Job, Options};
use dagdbg_trace::{FunctionTrace, Name};

use crate::producer::Interest;

/// No experiment starts later than this after the first.
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) struct Lab<'a> {
    pub(super) job: &'a Job,
    pub(super) function: &'a Name,
    /// A module in which the function is wrong.
    pub(super) module: Arc<Module>,
    bench: &'a Bench,
    inputs: &'a Inputs,
    interest: &'a Interest,
    deadline: Instant,
}

/// What came of one compile.
pub(super) struct Experiment {
    pub(super) is_wrong: bool,
    /// What llc printed.
    pub(super) messages: String,
}

impl<'a> Lab<'a> {
    /// It works on as little of the module as keeps the fault.
    pub(super) fn new(
        job: &'a Job,
        bench: &'a Bench,
        function: &'a Name,
        inputs: &'a Inputs,
        interest: &'a Interest,
    ) -> Self {
        let deadline = Instant::now() + TIME_LIMIT;
        let whole = Self {
            job,
            function,
            module: bench.module().clone(),
            bench,
            inputs,
            interest,
            deadline,
        };
        let callees = job.module().callees(function);
        let mut others = job.module().functions();
        others.retain(|name| name != function && !callees.contains(name));
        let smaller = (!others.is_empty()).then(|| whole.on(&job.module().without(&others)));
        smaller
            .flatten()
            .filter(|it| it.run(&[]).is_some_and(|it| it.is_wrong))
            .unwrap_or(whole)
    }

    /// The same lab, on another module.
    pub(super) fn on(&self, text: &str) -> Option<Self> {
        let module = Arc::new(Module::parse(text.into()).ok()?);
        Some(Self {
            module,
            ..self.clone()
        })
    }

    /// A lab on the IR that instruction selection is given, and whether the code differs from
    /// that too. If not, llc's passes on IR have changed what it does.
    pub(super) fn after_ir_passes(&self) -> Option<(Self, bool)> {
        let filter = format!("-filter-print-funcs={}", self.function);
        let options = self.options(&["-print-isel-input", "-print-module-scope", &filter]);
        let job = self.job.varied(self.module.text().to_string(), options);
        let messages = job.build(&self.interest.cancel).ok()?.messages;
        let mut text = messages[messages.find("; ModuleID")?..].to_owned();
        // llc adds WebAssembly's flags itself, and refuses a module that has them already.
        if text.contains("!\"wasm-feature-") {
            text = text.replacen("\n!llvm.module.flags", "\n; !llvm.module.flags", 1);
        }
        let later = self.on(&text)?;
        let is_wrong = later.run(&[])?.is_wrong;
        // A second round of the passes may just hide the fault, so the two IRs are compared too.
        (is_wrong || later.differs_from(self)?).then_some((later, is_wrong))
    }

    /// Whether the two modules' IRs do different things on the input.
    fn differs_from(&self, earlier: &Self) -> Option<bool> {
        let effects = |lab: &Self| {
            let function = find_function(&lab.module, lab.function)?;
            let trial = lab.bench(&[])?.trial(function, lab.inputs).ok()?;
            let written = trial
                .memory
                .into_iter()
                .filter(|it| it.before != it.after.values);
            let arguments = Vec::from_iter(trial.calls.into_iter().map(|it| it.arguments));
            Some((
                trial.result,
                Vec::from_iter(written.map(|it| it.after)),
                arguments,
            ))
        };
        Some(effects(earlier)? != effects(self)?)
    }

    /// Another target of the same llc, with pointers as wide, for which the code is wrong too.
    pub(super) fn other_wrong_target(&self) -> Option<&'static str> {
        let (own, cancel) = (self.bench.tools(), &self.interest.cancel);
        let other = own.other_target()?;
        let options = self.options(&[]).filtered(|name| name == "O");
        let options = options.with(&format!("-mtriple={other}"));
        let job = self
            .job
            .varied(self.module.text().to_string(), options.clone());
        let tools = Arc::new(Toolchain::new(Arc::new(job), &self.module, cancel).ok()?);
        let bench = Bench::new(tools, self.module.clone(), Code::Compiled(options), cancel).ok()?;
        let outcome = bench.replay(
            find_function(&self.module, self.function)?,
            self.inputs,
            cancel,
        );
        matches!(outcome, Ok(Outcome::Differs(_))).then_some(other)
    }

    /// Compiles with further options. `None` if the code cannot be made or run.
    pub(super) fn run(&self, options: &[&str]) -> Option<Experiment> {
        let bench = self.bench(options)?;
        let function = find_function(&self.module, self.function)?;
        let outcome = bench
            .replay(function, self.inputs, &self.interest.cancel)
            .ok()?;
        Some(Experiment {
            is_wrong: matches!(outcome, Outcome::Differs(_)),
            messages: bench.messages().to_owned(),
        })
    }

    pub(super) fn is_right_with(&self, options: &[&str]) -> bool {
        self.run(options).is_some_and(|it| !it.is_wrong)
    }

    /// Whether the code is wrong on any input. A function that was edited may need another one.
    pub(super) fn is_ever_wrong(&self) -> Option<bool> {
        let (bench, cancel) = (self.bench(&[])?, &self.interest.cancel);
        let function = find_function(&self.module, self.function)?;
        let outcome = match bench.replay(function, self.inputs, cancel) {
            Ok(wrong @ Outcome::Differs(_)) => wrong,
            _ => bench.search(function, cancel).ok()?,
        };
        Some(matches!(outcome, Outcome::Differs(_)))
    }

    pub(super) fn record(&self, options: &[&str]) -> Option<FunctionTrace> {
        let job = self
            .job
            .varied(self.module.text().to_string(), self.options(options));
        job.record(self.function, None, &self.interest.cancel, |_| {})
            .ok()
    }

    fn bench(&self, options: &[&str]) -> Option<Bench> {
        if Instant::now() > self.deadline {
            return None;
        }
        let (tools, code) = (
            self.bench.tools().clone(),
            Code::Compiled(self.options(options)),
        );
        Bench::new(tools, self.module.clone(), code, &self.interest.cancel).ok()
    }

    fn options(&self, further: &[&str]) -> Options {
        let own = self.job.compilation.options.clone();
        further
            .iter()
            .fold(own, |options, option| options.with(option))
    }
}

/// The least number above `right` for which `is_wrong` holds, given that it does for `wrong`.
pub(super) fn bisect(
    mut right: usize,
    mut wrong: usize,
    is_wrong: impl Fn(usize) -> Option<bool>,
) -> Option<usize> {
    while right + 1 < wrong {
        let middle = right.midpoint(wrong);
        match is_wrong(middle)? {
            true => wrong = middle,
            false => right = middle,
        }
    }
    Some(wrong)
}
