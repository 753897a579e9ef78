//! What else than a miscompile could make code differ from its IR.

use dagdbg_check::trial::{Aspect, Call, Callee, Trial};
use dagdbg_check::{Inputs, Word};
use dagdbg_ir::{FunctionId, Type};
use dagdbg_llc::Cancel;
use object::Architecture;

use super::compiling::symbol_of;
use super::running::Session;
use super::{Bench, Outcome, Wrong, name_of};
use crate::assembly::function_lines;
use crate::helpers;
use crate::machine::Format;
use crate::script::{Entry, Event, Stub};
use crate::signature::settings;

const MAX_CALLS_TESTED: usize = 16;

/// Attributes with which code relies on a system around it.
const NEEDS_SYSTEM: [&str; 6] = [
    "ssp",
    "sspstrong",
    "sspreq",
    "safestack",
    "shadowcallstack",
    "split-stack",
];

/// Options and attributes with which llc may give other floats than the IR does.
const RELAXES_FLOATS: [&str; 7] = [
    "unsafe-fp-math",
    "no-signed-zeros-fp-math",
    "no-nans-fp-math",
    "no-infs-fp-math",
    "approx-func-fp-math",
    "denormal-fp-math",
    "fp-contract",
];

/// Units that LLVM is known to use although they do not follow IEEE 754, with what their
/// instructions have in a line of assembly.
const INEXACT_UNITS: [(&[Architecture], &[&str], &str); 3] = [
    (
        &[Architecture::I386, Architecture::X86_64],
        &[
            "\tfadd", "\tfsub", "\tfmul", "\tfdiv", "\tfsqrt", "\tfi", "\tfld",
        ],
        "the x87, which rounds twice and changes NaNs",
    ),
    (
        &[Architecture::Arm],
        &[".f32\tq", ".f32\td"],
        "ARM's NEON, which takes the smallest for zero",
    ),
    (
        &[Architecture::PowerPc, Architecture::PowerPc64],
        &["fp ", "fp. "],
        "AltiVec, which takes the smallest for zero",
    ),
];

impl Bench {
    /// Fails, with the reason why the function cannot be judged, unless only its code can be at fault.
    pub(super) fn dispel_doubts(
        &self,
        function: FunctionId,
        wrong: &Wrong,
        cancel: &Cancel,
    ) -> Result<(), String> {
        let reachable = self.reachable(function);
        for id in &reachable {
            self.require_self_sufficient(*id, wrong.mismatch.aspect)?;
        }
        if reachable
            .iter()
            .any(|id| has_floats(self.module.source(*id)))
        {
            self.require_exact_floats(&reachable, cancel)?;
        }
        self.test_harness(function, &wrong.trial, cancel)?;
        self.test_helpers(function, wrong, cancel)
    }

    fn require_self_sufficient(&self, id: FunctionId, aspect: Aspect) -> Result<(), String> {
        let (function, text) = (self.module.function(id), self.module.source(id));
        let options = &self.tools.job.compilation.options;
        let mut thread_locals = self
            .module
            .globals()
            .filter(|(_, it)| it.thread_local.is_some());
        if thread_locals.any(|(_, it)| text.contains(&format!("@{}", it.name))) {
            return Err("it has a thread-local variable".to_owned());
        }
        let needs_system = NEEDS_SYSTEM
            .iter()
            .find(|it| function.attribute(it).is_some());
        if let Some(attribute) =
            needs_system.filter(|_| matches!(aspect, Aspect::Ending | Aspect::Call(_)))
        {
            return Err(format!("with `{attribute}`, its code needs a C library"));
        }
        // On 32-bit Windows, a function links its handler into a list that the system starts.
        let has_handler = function.personality.is_some();
        if has_handler && self.tools.machine.format == Format::Coff && aspect == Aspect::Ending {
            return Err("its handler of exceptions needs Windows".to_owned());
        }
        let is_relaxed = |key: &&&str| {
            let is_set = function
                .attribute(key)
                .is_some_and(|it| !["false", "ieee", "ieee,ieee"].contains(&it));
            is_set || options.has(key) || options.has(&format!("enable-{key}"))
        };
        let has_floats = has_floats(text);
        if let Some(key) = RELAXES_FLOATS
            .iter()
            .find(is_relaxed)
            .filter(|_| has_floats)
        {
            return Err(format!("with `{key}`, its floats need not be exact"));
        }
        if has_floats && self.uses_helpers() && settings(function) != self.tools.settings {
            return Err("it has other features than the helpers that it may call".to_owned());
        }
        // With -enable-ipra, llc believes that it knows every caller of an internal function.
        let saves_none =
            options.has("enable-ipra") || function.attribute("no_callee_saved_registers").is_some();
        match saves_none && aspect == Aspect::Ending {
            true => Err("it saves no registers, so only its own module may call it".to_owned()),
            false => Ok(()),
        }
    }

    fn require_exact_floats(
        &self,
        functions: &[FunctionId],
        cancel: &Cancel,
    ) -> Result<(), String> {
        let mut units = INEXACT_UNITS.iter();
        let Some((_, marks, flaw)) =
            units.find(|it| it.0.contains(&self.tools.machine.architecture))
        else {
            return Ok(());
        };
        let assembly = self.compiled.assembly(cancel)?;
        let has_mark = |id: &FunctionId| {
            let code = function_lines(&assembly, &symbol_of(&self.module, *id));
            assembly
                .lines()
                .take(code.end)
                .skip(code.start)
                .any(|line| marks.iter().any(|it| line.contains(it)))
        };
        match functions.iter().any(has_mark) {
            true => Err(format!("its floats are computed by {flaw}")),
            false => Ok(()),
        }
    }

    /// Passes the trial's values from each caller of the harness straight to a stub, and back.
    fn test_harness(
        &self,
        function: FunctionId,
        trial: &Trial,
        cancel: &Cancel,
    ) -> Result<(), String> {
        let session = Session::new(self, function, cancel)?;
        let symbols = &self.executable.binary.symbols;
        let parameters = self.module.function(function).ty.parameters.iter().cloned();
        let own = Call {
            callee: Callee::At(0),
            name: name_of(&self.module, function),
            arguments: parameters.zip(trial.arguments.clone()).collect(),
            pointees: Vec::new(),
            result: trial.result.clone().unwrap_or_default(),
        };
        let mut calls = vec![(session.entry.signature, &own)];
        for call in trial.calls.iter().take(MAX_CALLS_TESTED) {
            calls.push((session.stub(call)?.signature, call));
        }
        for (signature, call) in calls {
            let entry = Entry {
                signature,
                caller: symbols[&self.harness.caller(signature)],
                function: symbols[&self.harness.echo(signature)],
            };
            let mut call = Call {
                pointees: Vec::new(),
                ..call.clone()
            };
            call.arguments.truncate(signature.fixed);
            for (parameter, (_, value)) in signature.parameters.iter().zip(&mut call.arguments) {
                if parameter.is_copied {
                    *value = vec![self.spare_address()];
                }
            }
            let echo = passing_through(call, signature.returned);
            let stub = Stub {
                signature,
                event: Event::Echo,
            };
            let observed = session.observe(entry, std::slice::from_ref(&echo), &|_| Ok(stub))?;
            if echo.compare(&observed[0]).is_some() {
                return Err(
                    "its values do not pass unchanged through a call on this machine".to_owned(),
                );
            }
        }
        Ok(())
    }

    fn spare_address(&self) -> Word {
        let machine = &self.tools.machine;
        Word::from_le_bytes(
            8 * machine.word as u32,
            &machine.memory().arena.start.to_le_bytes(),
        )
    }

    fn uses_helpers(&self) -> bool {
        self.executable
            .supplied
            .iter()
            .any(|name| helpers::has(name))
    }

    /// The helpers are compiled by the llc that is in doubt, so they are compiled in another way too.
    fn test_helpers(
        &self,
        function: FunctionId,
        wrong: &Wrong,
        cancel: &Cancel,
    ) -> Result<(), String> {
        if !self.uses_helpers() {
            return Ok(());
        }
        let other = self.relinked(
            &self.compiled.object,
            self.tools.machine.helper_levels()[1],
            cancel,
        )?;
        match other.replay(function, &wrong.trial.inputs, cancel)? {
            Outcome::Differs(_) => Ok(()),
            Outcome::Agrees(_) => {
                Err("what it does depends on how llc compiles its helpers".to_owned())
            }
        }
    }
}

fn has_floats(text: &str) -> bool {
    ["half", "float", "double"]
        .iter()
        .any(|it| text.contains(it))
}

/// The trial of a function that is itself the callee of its only call.
fn passing_through(call: Call, returned: Option<usize>) -> Trial {
    let value = |(_, value): &(Type, Vec<Word>)| value.clone();
    let result = returned.and_then(|position| call.arguments.get(position));
    Trial {
        inputs: Inputs::default(),
        arguments: call.arguments.iter().map(value).collect(),
        memory: Vec::new(),
        result: Some(result.map_or_else(|| call.result.clone(), value)),
        calls: vec![call],
        steps: 0,
    }
}
