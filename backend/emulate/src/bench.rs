//! A compiled module that is ready to be run against its IR.

mod compiling;
mod doubts;
mod running;
mod stepping;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dagdbg_check::trial::{Mismatch, Trial};
use dagdbg_check::{Input, Inputs, Reference};
use dagdbg_ir::{FunctionId, Module};
use dagdbg_llc::{Cancel, Options};
use dagdbg_trace::Name;

use crate::executable::Executable;
use crate::harness::Harness;
use crate::interface::Interface;
use crate::toolchain::Toolchain;
use compiling::Compiled;
use running::Session;

/// A module's IR and its code, side by side. Any thread may use it.
pub struct Bench {
    tools: Arc<Toolchain>,
    module: Arc<Module>,
    /// The same module as text, which can be cut.
    outline: Arc<dagdbg_llc::Module>,
    interface: Arc<Interface>,
    harness: Arc<Harness>,
    compiled: Arc<Compiled>,
    executable: Executable,
    reference: Reference,
}

/// Where a module's code comes from.
pub enum Code<'a> {
    /// From the toolchain's llc, with these options.
    Compiled(Options),
    /// From this text, which must define all that the module does.
    Assembly(&'a str),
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
    /// Whether it is known to be right when the registers of narrow integers hold nothing else.
    pub needs_noise: bool,
}

impl Bench {
    /// Compiles or assembles a module, and links it. `Err` is the reason why it cannot be run.
    pub fn new(
        tools: Arc<Toolchain>,
        module: Arc<Module>,
        code: Code<'_>,
        cancel: &Cancel,
    ) -> Result<Self, String> {
        let interface = Interface::new(&module, &tools.machine)?;
        let harness = Harness::new(&module, &tools.layout, &interface, &tools.machine);
        // An llc that is slow to start takes as long for the harness as for a small module. The
        // toolchain keeps these objects for the link, which also reports any failure.
        let compiled = std::thread::scope(|scope| {
            scope.spawn(|| Executable::own_objects(&tools, &harness, cancel));
            Compiled::new(&tools, &module, &interface.with_assembly, code, cancel)
        })?;
        let [level, _] = tools.machine.helper_levels();
        let executable = Executable::link(&tools, &compiled.object, &harness, level, cancel)?;
        Ok(Self {
            reference: executable.reference(&module, &tools)?,
            outline: dagdbg_llc::Module::new(module.text().to_string()).into(),
            interface: interface.into(),
            harness: harness.into(),
            compiled: compiled.into(),
            tools,
            module,
            executable,
        })
    }

    /// The same module with another object, or with its helpers compiled at another level.
    fn relinked(&self, object: &Path, level: &str, cancel: &Cancel) -> Result<Self, String> {
        let executable = Executable::link(&self.tools, object, &self.harness, level, cancel)?;
        Ok(Self {
            tools: self.tools.clone(),
            module: self.module.clone(),
            outline: self.outline.clone(),
            interface: self.interface.clone(),
            harness: self.harness.clone(),
            compiled: self.compiled.clone(),
            reference: executable.reference(&self.module, &self.tools)?,
            executable,
        })
    }

    /// What llc printed while it compiled the module.
    pub fn messages(&self) -> &str {
        &self.compiled.messages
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
        let mut wrong = smaller.unwrap_or(wrong);
        let mut quiet = Session::new(self, function, cancel)?;
        quiet.noise = 0;
        wrong.needs_noise = matches!(
            quiet.first_wrong(std::slice::from_ref(&wrong.trial)),
            Ok(None)
        );
        Ok(Outcome::Differs(wrong))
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

    fn shrink(&self, function: FunctionId, wrong: &Wrong, cancel: &Cancel) -> Option<Box<Wrong>> {
        /// Each run of code that never ends takes all the time that it is given.
        const TIME_LIMIT: Duration = Duration::from_secs(5);
        let session = Session::new(self, function, cancel).ok()?;
        let start = Instant::now();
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
