//! The producer that runs our own backend.

mod assembling;
mod simulating;
mod varying;

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use dagdbg_check::Reference;
use dagdbg_check::{Execution, Inputs, Judgement};
use dagdbg_codegen::{Compiler, Options, Target};
use dagdbg_ir::{Body, FunctionId, Module};
use dagdbg_trace::{
    Failure, FailureKind, FunctionTrace, Listing, Moment, Name, Stage, StageName, State, TargetInfo,
};

use super::input::Code;
use super::sources::Locator;
use super::target::Sources;
use super::translate::Translator;
use super::{
    Call, Consent, Ending, FunctionIndex, Interest, OnRead, Overview, Program, Request,
    TargetChoice, join_notes, stand_in, width,
};
use crate::panics;
use crate::problem::{Position, Problem};
use crate::text::TextFile;

pub(super) struct Builtin {
    overview: Overview,
    file: TextFile,
    is_source: bool,
    /// Whether the user chose the target, and not the triple.
    names_target: bool,
    locator: Locator,
    module: Arc<Module>,
    definitions: Vec<FunctionId>,
    findings: Vec<Findings>,
    target: Arc<Target>,
    description: (TargetChoice, Sources),
    rules: Vec<Name>,
    options: Options,
    reference: OnceLock<Result<Reference, String>>,
    assembled: Mutex<Option<Arc<Result<assembling::Assembled, String>>>>,
}

/// What is known so far about one function.
#[derive(Clone, Default)]
struct Findings {
    is_valid: OnceLock<()>,
    fails: OnceLock<bool>,
}

impl Builtin {
    pub(super) fn load(
        code: Code,
        request: &Request,
        interest: &Interest,
        on_read: OnRead<'_>,
    ) -> Result<Self, Problem> {
        let translator = Translator {
            llc: None,
            optimize: request.optimize,
            wants_lines: request.wants_lines,
            interest,
        };
        let machine = |on_read: OnRead<'_>| width::machine(request.target.as_ref(), on_read);
        let is_made_for_target = matches!(&code, Code::Foreign(foreign) if foreign.is_c());
        let ir = translator.ir(code, machine, on_read)?;
        let file = ir.file;
        let module = parse(&file)?;
        let (choice, note) = match request.target.clone() {
            Some(choice) => (choice, None),
            None => TargetChoice::default_for(&module),
        };
        let (target, sources) = choice.load(on_read)?;
        if is_made_for_target && matches!(request.target, Some(TargetChoice::File(_))) {
            stand_in::check_own_c(&module, &target)?;
        }
        let note = note.or_else(|| foreign_note(&module, &target).filter(|_| !is_made_for_target));
        let options = Options {
            features: request.features.clone(),
            optimize: request.optimize,
            disabled_rules: request.disabled_rules.clone(),
        };
        let note = join_notes([ir.note, note]);
        let mut program = Self::new(file, module, target.into(), (choice, sources), options);
        (program.overview.note, program.is_source) = (note, ir.is_source);
        program.locator = Locator::new(program.file.text.clone(), ir.twin);
        program.names_target = request.target.is_some();
        Ok(program)
    }

    fn new(
        file: TextFile,
        module: Module,
        target: Arc<Target>,
        description: (TargetChoice, Sources),
        options: Options,
    ) -> Self {
        let (definitions, functions) = module
            .definitions()
            .map(|(id, function)| (id, bare_name(&function.name)))
            .unzip();
        let overview = Overview {
            file: file.name.clone(),
            target: target.name().to_owned(),
            functions,
            note: None,
        };
        Self {
            findings: vec![Findings::default(); overview.functions.len()],
            overview,
            locator: Locator::new(file.text.clone(), None),
            file,
            is_source: false,
            names_target: false,
            module: Arc::new(module),
            definitions,
            rules: target.rules(),
            target,
            description,
            options,
            reference: OnceLock::new(),
            assembled: Mutex::default(),
        }
    }

    fn backend(&self) -> Compiler<'_> {
        Compiler::new(&self.module, &self.target, &self.options)
    }

    fn body(&self, function: FunctionIndex) -> Result<(FunctionId, Body), Problem> {
        let id = self.definitions[function.0];
        let body = self.module.body(id);
        let body = body.map_err(|error| problem(&self.file, error))?;
        self.findings[function.0].is_valid.get_or_init(|| ());
        Ok((id, body))
    }

    fn compile(
        &self,
        function: FunctionIndex,
        interest: &Interest,
    ) -> Result<Option<String>, Problem> {
        let (id, body) = self.body(function)?;
        let is_cancelled = || interest.is_gone();
        let compiler = self.backend().cancelled_when(&is_cancelled);
        let assembly = panics::catch(|| compiler.assembly(id, &body));
        Ok(assembly.ok().and_then(Result::ok))
    }

    /// The functions whose IR means what it does in `earlier`.
    fn with_same_ir(&self, earlier: &Self) -> Vec<FunctionIndex> {
        if !self.module.has_same_top_level(&earlier.module) {
            return Vec::new();
        }
        let has_same_text = |function: &FunctionIndex| {
            let id = self.definitions[function.0];
            self.module.source(id) == earlier.module.source(id)
        };
        self.overview.indices().filter(has_same_text).collect()
    }

    fn has_same_backend(&self, earlier: &Self) -> bool {
        self.description == earlier.description && self.options == earlier.options
    }

    fn record(
        &self,
        function: FunctionIndex,
        interest: &Interest,
        trace: fn(&Compiler<'_>, FunctionId, &Body) -> FunctionTrace,
    ) -> Result<FunctionTrace, Problem> {
        let (id, body) = self.body(function)?;
        let is_cancelled = || interest.is_gone();
        let compiler = self.backend().cancelled_when(&is_cancelled);
        Ok(self.trace_or_bug(function, || trace(&compiler, id, &body)))
    }

    /// What was recorded is lost with a panic, so then the trace has only the IR.
    fn trace_or_bug(
        &self,
        function: FunctionIndex,
        compile: impl FnOnce() -> FunctionTrace,
    ) -> FunctionTrace {
        let message = match panics::catch(compile) {
            Ok(trace) => return trace,
            Err(message) => message,
        };
        let id = self.definitions[function.0];
        let listing = Listing::new(self.module.function(id).line, self.module.source(id));
        let mut target = TargetInfo::default();
        target.name = self.target.name().into();
        let mut trace = FunctionTrace::new(self.overview.name(function).clone(), target);
        trace.stages = vec![Stage::new(StageName::IR, State::Ir(listing))];
        trace.failure = Some(Failure::new(FailureKind::Bug, StageName::IR, message));
        trace
    }
}

impl Program for Builtin {
    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn compiler(&self) -> Option<&dyn super::Compiler> {
        Some(self)
    }

    fn rules(&self) -> super::Rules<'_> {
        super::Rules::Listed(&self.rules)
    }

    fn check(&self, function: FunctionIndex) -> Result<(), Problem> {
        match self.findings[function.0].is_valid.get() {
            Some(()) => Ok(()),
            None => self.body(function).map(drop),
        }
    }

    fn fails(&self, function: FunctionIndex, interest: &Interest) -> Result<bool, Problem> {
        let known = &self.findings[function.0].fails;
        if let Some(&fails) = known.get() {
            return Ok(fails);
        }
        let fails = self.compile(function, interest)?.is_none();
        // A compile that was cancelled has failed too, which says nothing about the function.
        Ok(!interest.is_gone() && *known.get_or_init(|| fails))
    }

    fn unchanged_since(&self, earlier: &dyn Program) -> BTreeSet<FunctionIndex> {
        let earlier = as_builtin(earlier).filter(|earlier| self.has_same_backend(earlier));
        earlier
            .into_iter()
            .flat_map(|earlier| self.with_same_ir(earlier))
            .collect()
    }

    fn learn_from(&self, earlier: &dyn Program) {
        let Some(earlier) = as_builtin(earlier) else {
            return;
        };
        let has_same_backend = self.has_same_backend(earlier);
        for function in self.with_same_ir(earlier) {
            let (old, new) = (&earlier.findings[function.0], &self.findings[function.0]);
            if old.is_valid.get().is_some() {
                new.is_valid.get_or_init(|| ());
            }
            if let Some(&fails) = old.fails.get().filter(|_| has_same_backend) {
                new.fails.get_or_init(|| fails);
            }
        }
    }

    fn trace(
        &self,
        function: FunctionIndex,
        interest: &Interest,
    ) -> Result<FunctionTrace, Problem> {
        self.record(function, interest, |compiler, id, body| {
            compiler.trace(id, body)
        })
    }

    fn explained_trace(
        &self,
        function: FunctionIndex,
        interest: &Interest,
    ) -> Result<FunctionTrace, Problem> {
        let trace = self.record(function, interest, |compiler, id, body| {
            compiler.explained_trace(id, body)
        })?;
        Ok(self.locator.locate(trace))
    }

    fn judge(
        &self,
        function: FunctionIndex,
        trace: &FunctionTrace,
        consent: Consent,
        interest: &Interest,
    ) -> Judgement {
        let id = self.definitions[function.0];
        let judgement = self.simulate(id, |it| it.judge(id, trace, &|| interest.is_gone()));
        match judgement.unwrap_or_else(Judgement::NotRun) {
            wrong @ Judgement::Wrong(_) => wrong,
            other => self.judge_text((function, trace), other, consent, interest),
        }
    }

    fn execute(
        &self,
        function: FunctionIndex,
        trace: &FunctionTrace,
        moment: Moment,
        inputs: &Inputs,
        _interest: &Interest,
    ) -> Result<Execution, String> {
        let id = self.definitions[function.0];
        self.simulate(id, |it| it.execute(id, trace, moment, inputs))?
    }

    fn require_runnable(&self) -> Result<(), Problem> {
        stand_in::check_foreign(&self.module, &self.target, self.names_target)
    }

    fn run(&self, call: Call<'_>) -> Result<Ending, Problem> {
        self.run_program(call)
    }

    fn assembly(&self, function: FunctionIndex) -> Result<Option<String>, Problem> {
        self.compile(function, &Interest::default())
    }

    fn has_source(&self) -> bool {
        self.is_source
    }

    fn is_self_contained(&self) -> bool {
        true
    }

    fn warnings(&self) -> Vec<String> {
        if !matches!(self.description.0, TargetChoice::File(_)) {
            return Vec::new();
        }
        let warnings = self.target.warnings();
        warnings.iter().map(ToString::to_string).collect()
    }

    fn preamble(&self) -> String {
        self.backend().preamble()
    }

    fn data(&self) -> Result<String, Problem> {
        let data = self.backend().data();
        data.map_err(|error| problem(&self.file, error))
    }
}

fn as_builtin(program: &dyn Program) -> Option<&Builtin> {
    (program as &dyn Any).downcast_ref()
}

fn parse(file: &TextFile) -> Result<Module, Problem> {
    if dagdbg_llc::Module::is_machine_ir(&file.text) {
        let message = format!("{} is machine IR, which only LLVM reads", file.name);
        return Err(Problem::new(message).with_help("name an llc with --llc"));
    }
    Module::parse(file.text.clone()).map_err(|error| problem(file, error))
}

fn foreign_note(module: &Module, target: &Target) -> Option<String> {
    let triple = module.triple().filter(|triple| !target.suits(triple))?;
    Some(format!("the IR is for {triple}, not for {}", target.name()))
}

fn bare_name(name: &dagdbg_ir::Name) -> Name {
    name.text()
        .map_or_else(|| name.to_string().into(), Name::from)
}

fn problem(file: &TextFile, error: dagdbg_ir::Error) -> Problem {
    let position = Position {
        line: error.line as usize,
        column: error.column as usize,
        length: error.length as usize,
    };
    Problem::new(error.message).at(file, position)
}

#[cfg(test)]
mod tests;
