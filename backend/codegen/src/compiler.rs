//! The way in: a module and a target, compiled one function at a time.

use std::collections::BTreeSet;

use dagdbg_ir::{Body, FunctionId, Linkage, Module};
use dagdbg_trace::{
    Failure, FailureKind, FunctionTrace, Listing, MachineFunction, Name, Stage, StageName, State,
    TargetInfo,
};

use crate::context::Context;
use crate::description::{Description, Subtarget, Wishes};
use crate::pipeline::Pipeline;
use crate::recording::Recording;
use crate::target::{Machine, Target};

/// What llc takes on its command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// As for `-mattr`: `+m,-c`. They override a function's `target-features`.
    pub features: String,
    /// Without this, as at `-O0`, only the rewrites that correctness needs are made.
    pub optimize: bool,
    /// The combines and patterns that are not to be used, by their names in [`Target::rules`].
    pub disabled_rules: Vec<Name>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            features: String::new(),
            optimize: true,
            disabled_rules: Vec::new(),
        }
    }
}

/// Compiles the functions of one module. They do not depend on each other, so any may be compiled,
/// in any order and on any thread.
pub struct Compiler<'a> {
    module: &'a Module,
    target: &'a Target,
    options: &'a Options,
    is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Compiler<'a> {
    /// A compiler for `module`, whatever triple that names.
    pub fn new(module: &'a Module, target: &'a Target, options: &'a Options) -> Self {
        Self {
            module,
            target,
            options,
            is_cancelled: &|| false,
        }
    }

    /// Makes a compile fail soon after `is_cancelled` starts to hold. Its result then means nothing.
    pub fn cancelled_when(self, is_cancelled: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self {
            is_cancelled,
            ..self
        }
    }

    fn description(&self) -> &'a Description {
        &self.target.description
    }

    fn subtarget(&self, function: FunctionId) -> Subtarget<'a> {
        let wishes = Wishes {
            module: self.module,
            own: self.module.function(function).target_features(),
            overrides: &self.options.features,
        };
        Subtarget::new(self.description(), &wishes)
    }

    /// What an llc must be given, as for `-mattr`, to assemble this module's code and to call it. The
    /// features decide the ABI, so one that no function has is switched off.
    pub fn real_features(&self) -> String {
        let functions = self.module.definitions();
        let used =
            BTreeSet::from_iter(functions.flat_map(|(id, _)| self.subtarget(id).feature_names()));
        let switch = |name| format!("{}{name}", if used.contains(name) { '+' } else { '-' });
        let mut switches = Vec::from_iter(self.description().features.all().map(switch));
        switches.extend(
            self.description()
                .triple_features
                .split_terminator(',')
                .map(str::to_owned),
        );
        switches.join(",")
    }

    /// What a simulator must know to run a function's code.
    pub fn machine(&self, function: FunctionId) -> Machine<'a> {
        Machine(self.subtarget(function))
    }

    fn context<'c>(&'c self, target: &'c Subtarget<'c>, recording: bool) -> Context<'c> {
        Context {
            module: self.module,
            target,
            optimize: self.options.optimize,
            disabled_rules: &self.options.disabled_rules,
            recording,
            explains: false,
            is_cancelled: self.is_cancelled,
        }
    }

    /// Runs a function's pipeline. If the target is at fault, all that it lacks is listed.
    fn run<T>(
        context: Context<'_>,
        (function, body): (FunctionId, &Body),
        recording: &mut Recording,
        run: impl FnOnce(Pipeline<'_, '_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let outcome = match context.target.lacking_essentials().first() {
            Some(part) => {
                let message = format!("nothing can be compiled without {part}");
                Err(Failure::new(FailureKind::Target, StageName::IR, message))
            }
            None => run(Pipeline::new(context, function, body, recording)),
        };
        outcome.map_err(|mut failure| {
            let lacking = context.target.lacking_parts();
            if failure.kind == FailureKind::Target && !lacking.is_empty() {
                failure
                    .details
                    .push("The description still lacks:".to_owned());
                failure
                    .details
                    .extend(lacking.iter().map(|part| format!("  {part}")));
            }
            failure
        })
    }

    /// Compiles a function, and records every stage and step. A failure is part of the trace.
    pub fn trace(&self, function: FunctionId, body: &Body) -> FunctionTrace {
        self.record(function, body, false)
    }

    /// The same trace, which also says how each pattern fared and which bits are known. It takes
    /// longer, so it is for when someone may ask.
    pub fn explained_trace(&self, function: FunctionId, body: &Body) -> FunctionTrace {
        self.record(function, body, true)
    }

    fn record(&self, function: FunctionId, body: &Body, explains: bool) -> FunctionTrace {
        let (header, subtarget) = (self.module.function(function), self.subtarget(function));
        let context = Context {
            explains,
            ..self.context(&subtarget, true)
        };
        let mut target = TargetInfo::default();
        target.name = self.target.name().into();
        target.features = subtarget.feature_names();
        target.instructions = self.description().instruction_infos.clone();
        target.architecture = Some(self.target.architecture().clone());
        target.zero_registers = Some(self.description().zero_registers());
        let kept = subtarget.preserved.iter();
        target.kept_by_calls = Some(
            kept.map(|it| subtarget.registers[*it].name.clone())
                .collect(),
        );
        let name = header
            .name
            .text()
            .map_or_else(|| header.name.to_string().into(), Into::into);
        let mut trace = FunctionTrace::new(name, target);
        let listing = Listing::new(header.line, self.module.source(function));
        trace
            .stages
            .push(Stage::new(StageName::IR, State::Ir(listing)));

        let mut recording = Recording::of(trace);
        let outcome = Self::run(context, (function, body), &mut recording, |it| it.run());
        recording
            .finish(&subtarget, outcome.err())
            .expect("the recording was given a trace")
    }

    /// Compiles a function without recording anything.
    pub fn assembly(&self, function: FunctionId, body: &Body) -> Result<String, Failure> {
        // Such a body is only there to be inlined; its code is in another file.
        let global = self.module.global(self.module.function(function).global);
        if global.linkage == Linkage::AvailableExternally {
            return Ok(String::new());
        }
        self.unrecorded(function, body, |pipeline| pipeline.run())
    }

    /// The same, up to the instructions that are printed.
    pub fn machine_code(
        &self,
        function: FunctionId,
        body: &Body,
    ) -> Result<MachineFunction, Failure> {
        self.unrecorded(function, body, |pipeline| pipeline.machine_code())
    }

    fn unrecorded<T>(
        &self,
        function: FunctionId,
        body: &Body,
        run: impl FnOnce(Pipeline<'_, '_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let subtarget = self.subtarget(function);
        let context = self.context(&subtarget, false);
        Self::run(context, (function, body), &mut Recording::default(), run)
    }

    /// What goes before the functions: the target's directives, and the module's own assembly, since
    /// they may use its macros.
    pub fn preamble(&self) -> String {
        let directives = self.description().options.file_directives.iter();
        let directives = String::from_iter(directives.map(|line| format!("\t{line}\n")));
        match self.module.assembly() {
            [] => directives,
            lines => format!("{directives}\t.text\n{}\n", lines.join("\n")),
        }
    }

    /// The assembly of the module's variables and aliases, which goes after that of its functions.
    pub fn data(&self) -> Result<String, dagdbg_ir::Error> {
        crate::asm::data::print(self.module, self.description())
    }
}
