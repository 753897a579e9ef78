//! The producer that runs our own backend.

use dagdbg_codegen::{Compiler, Options, Target};
use dagdbg_ir::{Body, FunctionId, Module};
use dagdbg_trace::{
    Failure, FailureKind, FunctionTrace, Listing, Name, Stage, StageName, State, TargetInfo,
};

use super::input::Code;
use super::translate::Translator;
use super::{
    FunctionIndex, Interest, OnRead, Overview, Program, Request, TargetChoice, join_notes, width,
};
use crate::files::TextFile;
use crate::panics;
use crate::problem::{Position, Problem};

pub(super) struct Builtin {
    overview: Overview,
    file: TextFile,
    is_source: bool,
    module: Module,
    definitions: Vec<FunctionId>,
    target: Target,
    rules: Vec<Name>,
    options: Options,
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
            interest,
        };
        let machine = |on_read: OnRead<'_>| width::machine(request.target.as_ref(), on_read);
        let ir = translator.ir(code, machine, on_read)?;
        let file = ir.file;
        let module = parse(&file)?;
        let (choice, note) = match request.target.clone() {
            Some(choice) => (choice, None),
            None => TargetChoice::default_for(&module),
        };
        let target = choice.load(on_read)?;
        let mut options = Options::default();
        options.features = request.features.clone();
        options.optimize = request.optimize;
        options.disabled_rules = request.disabled_rules.clone();
        let (definitions, functions) = module
            .definitions()
            .map(|(id, function)| (id, bare_name(&function.name)))
            .unzip();
        let overview = Overview {
            file: file.name.clone(),
            target: target.name().to_owned(),
            functions,
            note: join_notes([ir.note, note]),
        };
        Ok(Self {
            overview,
            file,
            is_source: ir.is_source,
            module,
            definitions,
            rules: target.rules(),
            target,
            options,
        })
    }

    fn compiler(&self) -> Compiler<'_> {
        Compiler::new(&self.module, &self.target, &self.options)
    }

    fn body(&self, function: FunctionIndex) -> Result<(FunctionId, Body), Problem> {
        let id = self.definitions[function.0];
        let body = self.module.body(id);
        Ok((id, body.map_err(|error| problem(&self.file, error))?))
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

    fn rules(&self) -> &[Name] {
        &self.rules
    }

    fn check(&self, function: FunctionIndex) -> Result<(), Problem> {
        self.body(function).map(drop)
    }

    fn fails(&self, function: FunctionIndex) -> Result<bool, Problem> {
        Ok(self.assembly(function)?.is_none())
    }

    fn trace(&self, function: FunctionIndex, _: &Interest) -> Result<FunctionTrace, Problem> {
        let (id, body) = self.body(function)?;
        Ok(self.trace_or_bug(function, || self.compiler().trace(id, &body)))
    }

    fn assembly(&self, function: FunctionIndex) -> Result<Option<String>, Problem> {
        let (id, body) = self.body(function)?;
        let assembly = panics::catch(|| self.compiler().assembly(id, &body));
        Ok(assembly.ok().and_then(Result::ok))
    }

    fn has_source(&self) -> bool {
        self.is_source
    }

    fn is_self_contained(&self) -> bool {
        true
    }

    fn data(&self) -> Result<String, Problem> {
        let data = self.compiler().data();
        data.map_err(|error| problem(&self.file, error))
    }
}

fn parse(file: &TextFile) -> Result<Module, Problem> {
    if dagdbg_llc::Module::is_machine_ir(&file.text) {
        let message = format!("{} is machine IR, which only LLVM reads", file.name);
        return Err(Problem::new(message).with_help("name an llc with --llc"));
    }
    Module::parse(file.text.clone()).map_err(|error| problem(file, error))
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
mod tests {
    use super::*;
    use crate::producer::Input;

    #[test]
    fn a_panic_of_the_compiler_is_a_trace_that_blames_us() {
        let file = TextFile {
            name: "f.ll".to_owned(),
            text: "\ndefine void @f() {\n  ret void\n}".into(),
        };
        let request = Request {
            input: Input::Text(file.clone()),
            target: None,
            features: String::new(),
            optimize: true,
            disabled_rules: Vec::new(),
            llvm: Default::default(),
        };
        let interest = Interest::default();
        let program = Builtin::load(Code::Ir(file), &request, &interest, &mut |_| {}).unwrap();
        let trace = program.trace_or_bug(FunctionIndex(0), || panic!("a bug"));
        assert_eq!(trace.ir().unwrap().first_line, 2);
        assert_eq!(trace.failure.unwrap().kind, FailureKind::Bug);
    }
}
