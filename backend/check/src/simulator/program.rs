//! Runs a whole program's final code.

use std::io::Write;

use dagdbg_ir::{ConstantKind, FunctionId, GlobalKind, Type};
use dagdbg_trace::{IrLine, MachineFunction};

use super::Simulator;
use super::libc::Libc;
use super::session::{Failure, Loaded, Session};
use crate::program::{Code, Ram, Stop};
use crate::word::Word;

/// What to run, and what it needs from outside.
pub struct Run<'r> {
    /// The function to call.
    pub function: FunctionId,
    /// The scalars of each of its arguments.
    pub arguments: Vec<Vec<Word>>,
    /// Gives a function's final code, or `None` if it does not compile.
    pub compile: &'r mut dyn FnMut(FunctionId) -> Option<MachineFunction>,
    /// Gets what the program prints.
    pub output: &'r mut dyn Write,
    /// How many instructions may run.
    pub limit: u64,
}

/// How a program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The function returned these scalars.
    Returned(Vec<Word>),
    /// It called `exit` with this status.
    Exited(Word),
    /// It went wrong, or needs something that the simulator lacks.
    Crashed(Crash),
    /// This function was called, and does not compile.
    NotCompiled(FunctionId),
}

/// Where and how a program went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crash {
    /// The function that was running.
    pub function: FunctionId,
    /// What it does, to follow its name.
    pub what: String,
    /// The last instruction that ran, as a dump has it.
    pub instruction: Option<String>,
    /// The IR that that came from.
    pub line: Option<IrLine>,
    /// What kind of trouble it is.
    pub cause: Cause,
}

/// What kind of trouble a [`Crash`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The program or its compiler is at fault.
    Fault,
    /// It has run as many instructions as it may.
    Limit,
    /// It needs something that the simulator lacks.
    Unsupported,
}

impl Simulator<'_> {
    /// Runs the module's constructors and then a function. Also returns how many instructions ran.
    pub fn run(&self, run: Run<'_>) -> (Outcome, u64) {
        let image = &self.reference.image;
        let mut state = (Ram::new(image), Libc::new(image, run.compile, run.output));
        let mut executed = 0;
        for constructor in self.constructors() {
            let outcome;
            (outcome, state) = self.call((constructor, &[]), state, run.limit, &mut executed);
            if !matches!(outcome, Outcome::Returned(_)) {
                return (outcome, executed);
            }
        }
        let (outcome, _) = self.call(
            (run.function, &run.arguments),
            state,
            run.limit,
            &mut executed,
        );
        (outcome, executed)
    }

    fn call<'i, 'l>(
        &'i self,
        (function, arguments): (FunctionId, &[Vec<Word>]),
        (ram, mut libc): (Ram<'i>, Libc<'l>),
        limit: u64,
        executed: &mut u64,
    ) -> (Outcome, (Ram<'i>, Libc<'l>)) {
        let loaded = libc
            .compiled(function)
            .and_then(|code| Loaded::new(self, function, &code, true));
        let mut loaded = match loaded {
            Ok(loaded) => loaded,
            Err(stop) => {
                return (
                    self.outcome(stop.into(), &libc, function, None),
                    (ram, libc),
                );
            }
        };
        let mut session = Session::new(
            self,
            &mut loaded,
            libc,
            ram,
            0,
            [limit - *executed, u64::MAX],
        );
        let ending = session.enter(arguments).and_then(|()| session.finish());
        *executed += session.machine.executed;
        let outcome = match ending {
            Ok(result) => Outcome::Returned(result.value.into_vec()),
            Err(failure) => {
                let code = &session.loaded.code;
                let row = code
                    .row_at(session.machine.last)
                    .filter(|_| session.machine.executed > 0 || session.machine.next > 0);
                self.outcome(
                    failure,
                    &session.world,
                    function,
                    row.map(|it| &code.rows[it]),
                )
            }
        };
        (outcome, (session.machine.ram, session.world))
    }

    fn outcome(
        &self,
        failure: Failure,
        libc: &Libc<'_>,
        first: FunctionId,
        row: Option<&super::code::Row>,
    ) -> Outcome {
        let (what, cause) = match (failure, &libc.ending) {
            (_, Some(outcome)) => return outcome.clone(),
            (Failure::Crashed(what, _), _) => (what, Cause::Fault),
            (Failure::Endless, _) => ("has not ended".to_owned(), Cause::Limit),
            (Failure::Unknown(what), _) => (format!("has {what}"), Cause::Unsupported),
            (Failure::Exited, _) => (
                "returns from a function that must not".to_owned(),
                Cause::Fault,
            ),
        };
        Outcome::Crashed(Crash {
            function: row.map_or(first, |it| it.function),
            what,
            instruction: row.map(|it| it.instruction.to_string()),
            line: row.and_then(|it| Some(it.instruction.origin?.line)),
            cause,
        })
    }

    /// Those of `llvm.global_ctors`, by rising priority.
    fn constructors(&self) -> Vec<FunctionId> {
        let image = &self.reference.image;
        let list = image.types.module.find_global("llvm.global_ctors");
        let initializer = list.and_then(|id| match &image.types.module.global(id).kind {
            GlobalKind::Variable(variable) => variable.initializer.as_ref(),
            _ => None,
        });
        let Some(ConstantKind::Aggregate(entries)) = initializer.map(|it| &it.kind) else {
            return Vec::new();
        };
        let read = |entry| match &image.constant(entry).ok()?[..] {
            [priority, address, ..] => match image.code_at(address.low_u64())? {
                Code::Function(id) => Some((priority.low_u64(), *id)),
                Code::Label(_) => None,
            },
            _ => None,
        };
        let mut constructors = Vec::from_iter(entries.iter().filter_map(read));
        constructors.sort_by_key(|(priority, _)| *priority);
        constructors.into_iter().map(|(_, id)| id).collect()
    }

    /// Reads a function's arguments from a list such as `1, -2, 0x10, 1.5, <1, 2>, @table`.
    pub fn arguments(&self, function: FunctionId, text: &str) -> Result<Vec<Vec<Word>>, String> {
        let types = &self.reference.image.types;
        let parameters = &types.module.function(function).parameters;
        let pieces = text
            .split([',', ' ', '<', '>', '{', '}', '[', ']'])
            .filter(|it| !it.is_empty());
        let scalars = parameters.iter().map(|it| types.scalars(&it.ty));
        let scalars: Vec<_> = scalars
            .collect::<Result<_, Stop>>()
            .map_err(|_| "it takes a type that cannot be given")?;
        let (wanted, given) = (
            scalars.iter().map(|it| it.len()).sum::<usize>(),
            pieces.clone().count(),
        );
        if wanted != given {
            let list = Vec::from_iter(
                parameters
                    .iter()
                    .map(|it| format!("{} %{}", it.ty, it.name)),
            );
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(format!(
                "it takes {wanted} number{plural} ({}), but got {given}",
                list.join(", ")
            ));
        }
        let mut pieces = pieces;
        let mut value = |types: &[&Type]| {
            types
                .iter()
                .zip(pieces.by_ref())
                .map(|(ty, it)| self.scalar(ty, it))
                .collect()
        };
        scalars.iter().map(|it| value(it)).collect()
    }

    fn scalar(&self, ty: &Type, text: &str) -> Result<Word, String> {
        let image = &self.reference.image;
        let wrong = || format!("`{text}` is no value of type {ty}");
        let width = image.types.width(ty).map_err(|_| wrong())?;
        let word = match (text, text.strip_prefix('@')) {
            ("true" | "false", _) if width == 1 => Some(Word::new(1, text == "true")),
            ("null", _) if ty.is_pointer() => Some(Word::new(width, 0u8)),
            (_, Some(name)) if ty.is_pointer() => {
                let address = image
                    .types
                    .module
                    .find_global(name)
                    .and_then(|id| image.address(id).ok());
                address.map(|it| Word::new(width, it))
            }
            _ if ty.is_float() && crate::float::is_supported(width) => text
                .parse()
                .ok()
                .map(|it| Word::of_float(width, it).settled()),
            _ => Word::parse(width, text),
        };
        word.ok_or_else(wrong)
    }
}
