//! The way in: a module and a target, compiled one function at a time.

use dagdbg_ir::{Body, FunctionId, Linkage, Module};
use dagdbg_trace::{
    Failure, FunctionTrace, Listing, MachineFunction, Name, Stage, StageName, State, TargetInfo,
};

use crate::context::Context;
use crate::description::Description;
use crate::description::variant::{Request, Variant};
use crate::pipeline::Pipeline;
use crate::recording::Recording;
use crate::target::Target;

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

    fn variant(&self, function: FunctionId) -> Variant {
        let request = Request {
            module: self.module,
            function: self.module.function(function),
            overrides: &self.options.features,
        };
        request.variant(self.description())
    }

    fn context<'c>(
        &'c self,
        function: FunctionId,
        variant: &'c Variant,
        recording: bool,
    ) -> Context<'c> {
        let own = self
            .module
            .function(function)
            .target_features()
            .unwrap_or_default();
        Context {
            module: self.module,
            target: self.description(),
            features: self.description().features.switched([
                variant.implied_features,
                own,
                &self.options.features,
            ]),
            variant,
            optimize: self.options.optimize,
            disabled_rules: &self.options.disabled_rules,
            recording,
            explains: false,
            is_cancelled: self.is_cancelled,
        }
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
        let (header, variant) = (self.module.function(function), self.variant(function));
        let context = Context {
            explains,
            ..self.context(function, &variant, true)
        };
        let mut target = TargetInfo::default();
        target.name = self.target.name().into();
        target.features = self.description().features.names(context.features);
        target.instructions = self.description().instruction_infos.clone();
        target.architecture = Some(self.target.architecture().clone());
        target.zero_registers = Some(self.description().zero_registers());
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
        let failure = Pipeline::new(context, &*self.target.hooks, function, body, &mut recording)
            .run()
            .err();
        recording
            .finish(self.description(), failure)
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
        run: impl FnOnce(Pipeline<'_, '_>) -> T,
    ) -> T {
        let variant = self.variant(function);
        let context = self.context(function, &variant, false);
        let (hooks, mut recording) = (&*self.target.hooks, Recording::default());
        run(Pipeline::new(
            context,
            hooks,
            function,
            body,
            &mut recording,
        ))
    }

    /// The module's own assembly, which goes before its functions, since they may use its macros.
    pub fn preamble(&self) -> String {
        match self.module.assembly() {
            [] => String::new(),
            lines => format!("\t.text\n{}\n", lines.join("\n")),
        }
    }

    /// The assembly of the module's variables and aliases, which goes after that of its functions.
    pub fn data(&self) -> Result<String, dagdbg_ir::Error> {
        crate::asm::data::print(self.module, self.description())
    }
}
