//! A compiled module that is ready to be run against its IR.

mod doubts;
mod running;
mod stepping;

use std::path::PathBuf;
use std::sync::Arc;

use dagdbg_check::trial::{Mismatch, Trial};
use dagdbg_check::{Input, Inputs, Reference};
use dagdbg_ir::{FunctionId, GlobalKind, Module};
use dagdbg_llc::{Cancel, Job, Options};
use dagdbg_trace::Name;

use crate::executable::Executable;
use crate::harness::Harness;
use crate::helpers;
use crate::interface::Interface;
use crate::toolchain::Toolchain;
use running::Session;

/// A module's IR and its code, side by side. Any thread may use it.
pub struct Bench {
    tools: Arc<Toolchain>,
    module: Arc<Module>,
    /// The same module as text, which can be cut.
    outline: Arc<dagdbg_llc::Module>,
    interface: Arc<Interface>,
    harness: Arc<Harness>,
    source: Arc<Source>,
    object: PathBuf,
    executable: Executable,
    reference: Reference,
    /// What llc printed while it compiled the module.
    pub messages: String,
}

/// Where a module's code comes from.
pub enum Code<'a> {
    /// From the toolchain's llc, with these options.
    Compiled(Options),
    /// From this text, which must define all that the module does.
    Assembly(&'a str),
}

/// What the object file was made from.
enum Source {
    Compiled(Box<Job>),
    Assembly(String),
}

/// What came of running a function.
pub enum Outcome {
    /// It did what its IR does on so many inputs.
    Agrees(usize),
    /// It did not.
    Differs(Box<Wrong>),
}

/// An input on which code is wrong.
pub struct Wrong {
    /// The input, and what the IR does on it.
    pub trial: Trial,
    /// What the code does instead.
    pub mismatch: Mismatch,
}

impl Bench {
    /// Compiles or assembles a module, and links it. `Err` is the reason why it cannot be run.
    pub fn new(
        tools: Arc<Toolchain>,
        module: Arc<Module>,
        code: Code<'_>,
        cancel: &Cancel,
    ) -> Result<Self, String> {
        require_no_hidden_code(&module)?;
        let interface = Interface::new(&module, &tools.machine)?;
        let outline = Arc::new(dagdbg_llc::Module::new(module.text().to_string()));
        let (source, object, messages) = match code {
            Code::Compiled(options) => {
                let names = interface
                    .with_assembly
                    .iter()
                    .map(|id| name_of(&module, *id));
                compile(&tools, &outline, names.collect(), options, cancel)?
            }
            Code::Assembly(_) if !interface.with_assembly.is_empty() => {
                return Err("its module has inline assembly".to_owned());
            }
            Code::Assembly(text) => (
                Source::Assembly(text.to_owned()),
                tools.assemble(text.as_bytes(), cancel)?,
                String::new(),
            ),
        };
        let harness = Harness::new(&module, &tools.layout, &interface, &tools.machine);
        let executable = Executable::link(
            &tools,
            &object,
            &harness,
            tools.machine.helper_levels()[0],
            cancel,
        )?;
        let reference = executable.reference(&module, &tools)?;
        let (interface, harness) = (Arc::new(interface), Arc::new(harness));
        Ok(Self {
            tools,
            module,
            outline,
            interface,
            harness,
            source: Arc::new(source),
            object,
            executable,
            reference,
            messages,
        })
    }

    /// The same module with another object, or with its helpers compiled at another level.
    fn relinked(&self, object: PathBuf, level: &str, cancel: &Cancel) -> Result<Self, String> {
        let executable = Executable::link(&self.tools, &object, &self.harness, level, cancel)?;
        Ok(Self {
            tools: self.tools.clone(),
            module: self.module.clone(),
            outline: self.outline.clone(),
            interface: self.interface.clone(),
            harness: self.harness.clone(),
            object,
            source: self.source.clone(),
            reference: executable.reference(&self.module, &self.tools)?,
            executable,
            messages: String::new(),
        })
    }

    /// The module's IR.
    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    /// What compiled it.
    pub fn tools(&self) -> &Arc<Toolchain> {
        &self.tools
    }

    /// What runs the code, for a report: `qemu-riscv32`, `the host`.
    pub fn runner(&self) -> String {
        self.tools.runner.name()
    }

    /// Runs a function on many inputs. One on which it is wrong is made as small as it can be, and
    /// counts only if the harness is shown not to be at fault. `Err` is why it cannot be judged.
    pub fn judge(&self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, String> {
        let wrong = match self.search(function, cancel)? {
            Outcome::Differs(wrong) => wrong,
            agrees => return Ok(agrees),
        };
        self.dispel_doubts(function, &wrong, cancel)?;
        let smaller = self.shrink(function, &wrong, cancel);
        let smaller = smaller.filter(|it| self.dispel_doubts(function, it, cancel).is_ok());
        Ok(Outcome::Differs(smaller.unwrap_or(wrong)))
    }

    /// Runs a function on many inputs, up to the first on which it is wrong.
    pub fn search(&self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, String> {
        let trials = self.reference.trials(function, &|| cancel.is_cancelled())?;
        Session::new(self, function, cancel)?.outcome(trials)
    }

    /// What a function's IR does on one input.
    pub fn trial(&self, function: FunctionId, inputs: &Inputs) -> Result<Trial, String> {
        self.reference.trial(function, inputs)
    }

    /// The inputs that a function uses, with their values.
    pub fn drawn(&self, function: FunctionId, inputs: &Inputs) -> Vec<Input> {
        self.reference.drawn(function, inputs)
    }

    /// A function that `function` may call, and that is wrong even when it is called directly.
    pub fn wrong_callee(&self, function: FunctionId, cancel: &Cancel) -> Option<Name> {
        const MAX_CALLEES: usize = 32;
        let callees = self.reachable(function).into_iter().take(MAX_CALLEES);
        // Two that call each other would each be excused by the other.
        let mut below = callees.filter(|id| !self.reachable(*id).contains(&function));
        let wrong = below.find(|id| matches!(self.search(*id, cancel), Ok(Outcome::Differs(_))));
        wrong.map(|id| name_of(&self.module, id))
    }

    /// A function, those that it names, those that they name, and so on.
    fn reachable(&self, function: FunctionId) -> Vec<FunctionId> {
        let callees = self.outline.callees(&name_of(&self.module, function));
        let ids = self.module.definitions().map(|(id, _)| id);
        ids.filter(|id| *id == function || callees.contains(&name_of(&self.module, *id)))
            .collect()
    }

    /// Runs a function on one input.
    pub fn replay(
        &self,
        function: FunctionId,
        inputs: &Inputs,
        cancel: &Cancel,
    ) -> Result<Outcome, String> {
        let trial = self.reference.trial(function, inputs)?;
        Session::new(self, function, cancel)?.outcome(vec![trial])
    }

    /// The module's assembly.
    fn assembly(&self, cancel: &Cancel) -> Result<String, String> {
        match &*self.source {
            Source::Compiled(job) => {
                let built = job.build(cancel).map_err(|error| error.to_string())?;
                Ok(String::from_utf8_lossy(&built.output).into_owned())
            }
            Source::Assembly(text) => Ok(text.clone()),
        }
    }

    fn shrink(&self, function: FunctionId, wrong: &Wrong, cancel: &Cancel) -> Option<Box<Wrong>> {
        /// Each run of code that never ends takes all the time that it is given.
        const TIME_LIMIT: std::time::Duration = std::time::Duration::from_secs(5);
        let session = Session::new(self, function, cancel).ok()?;
        let start = std::time::Instant::now();
        let mut first_wrong = |trials: &[Trial]| {
            let has_time = start.elapsed() < TIME_LIMIT;
            Some(has_time.then(|| session.first_wrong(trials))?.ok()??.0)
        };
        let smaller = self
            .reference
            .shrink(function, wrong.trial.clone(), &mut first_wrong);
        match session.outcome(vec![smaller]).ok()? {
            Outcome::Differs(smaller) => Some(smaller),
            Outcome::Agrees(_) => None,
        }
    }
}

/// The name by which llc's driver and a trace know a function.
fn name_of(module: &Module, id: FunctionId) -> Name {
    let name = &module.function(id).name;
    name.text()
        .map_or_else(|| name.to_string().into(), Name::from)
}

/// The function that a trace has this name for.
pub fn find_function(module: &Module, name: &str) -> Option<FunctionId> {
    let mut ids = module.definitions().map(|(id, _)| id);
    module
        .find_function(name)
        .or_else(|| ids.find(|id| name_of(module, *id) == name))
}

/// Only what the interpreter has run may run, so there must be no other way into a module's code.
fn require_no_hidden_code(module: &Module) -> Result<(), String> {
    if module.assembly().iter().any(|line| !line.trim().is_empty()) {
        return Err("its module has `module asm`".to_owned());
    }
    for (_, global) in module.globals() {
        let name = global
            .name
            .text()
            .unwrap_or_default()
            .trim_start_matches('\u{1}');
        let is_defined = match &global.kind {
            GlobalKind::Function(id) => module.function(*id).is_definition(),
            _ => true,
        };
        if is_defined && helpers::has(name) {
            return Err(format!(
                "its module defines {name}, which compiled code may call unasked"
            ));
        }
        let is_data = matches!(global.kind, GlobalKind::Variable(_));
        if is_data
            && global
                .section
                .as_ref()
                .is_some_and(|it| it.starts_with(".text"))
        {
            return Err("its module has data among its code".to_owned());
        }
    }
    Ok(())
}

/// Compiles a module without the bodies of `left_out`, and of those that llc fails on.
fn compile(
    tools: &Toolchain,
    whole: &dagdbg_llc::Module,
    mut left_out: Vec<Name>,
    options: Options,
    cancel: &Cancel,
) -> Result<(Source, PathBuf, String), String> {
    const MAX_FAILURES: usize = 8;
    let mut failures = 0;
    loop {
        let job = tools.job.varied(whole.without(&left_out), options.clone());
        // A body stays if the address of one of its blocks is taken elsewhere.
        if let Some(name) = job
            .module()
            .functions()
            .iter()
            .find(|it| left_out.contains(it))
        {
            return Err(format!(
                "its module cannot be compiled without {name}, which cannot be run"
            ));
        }
        let complaint = match tools.compile(job.module().text().to_owned(), options.clone(), cancel)
        {
            Ok((object, messages)) => {
                return Ok((Source::Compiled(Box::new(job)), object, messages));
            }
            Err(complaint) => complaint,
        };
        failures += 1;
        match job.assemble(cancel) {
            Ok(dagdbg_llc::Assembled::Failed {
                function: Some(name),
                ..
            }) if failures <= MAX_FAILURES => {
                left_out.push(name);
            }
            _ => {
                return Err(format!(
                    "llc makes no object file of its module: {complaint}"
                ));
            }
        }
    }
}
