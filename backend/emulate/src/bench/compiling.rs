//! Making the object file of a module, so that nothing in it can run that the interpreter has not.

use std::path::PathBuf;

use dagdbg_ir::{FunctionId, GlobalKind, Module};
use dagdbg_llc::{Assembled, Cancel, Job, Options};
use dagdbg_trace::Name;

use super::{Code, name_of};
use crate::helpers::{self, set_apart};
use crate::toolchain::Toolchain;

/// llc stops at the first function that it fails on, so each costs two more compiles.
const MAX_FAILURES: usize = 8;

/// A module's object file.
pub(super) struct Compiled {
    pub(super) object: PathBuf,
    /// What llc printed.
    pub(super) messages: String,
    source: Source,
}

enum Source {
    Ir(Box<Job>),
    Assembly(String),
}

impl Compiled {
    /// The functions `with_assembly` lose their bodies.
    pub(super) fn new(
        tools: &Toolchain,
        module: &Module,
        with_assembly: &[FunctionId],
        code: Code<'_>,
        cancel: &Cancel,
    ) -> Result<Self, String> {
        require_no_hidden_code(module)?;
        match code {
            Code::Compiled(options) => {
                let left_out = with_assembly.iter().map(|id| symbol_of(module, *id));
                let whole = dagdbg_llc::Module::new(without_helpers(module)?);
                compile(tools, &whole, left_out.collect(), &options, cancel)
            }
            Code::Assembly(_) if !with_assembly.is_empty() => {
                Err("its module has inline assembly".to_owned())
            }
            Code::Assembly(text) => {
                require_no_helpers(module)?;
                Ok(Self {
                    object: tools.assemble(text.as_bytes(), cancel)?,
                    messages: String::new(),
                    source: Source::Assembly(text.to_owned()),
                })
            }
        }
    }

    /// The same code as text.
    pub(super) fn assembly(&self, cancel: &Cancel) -> Result<String, String> {
        match &self.source {
            Source::Ir(job) => {
                let built = job.build(cancel).map_err(|error| error.to_string())?;
                Ok(String::from_utf8_lossy(&built.output).into_owned())
            }
            Source::Assembly(text) => Ok(text.clone()),
        }
    }
}

/// What a function that the module defines is called in its code.
pub(super) fn symbol_of(module: &Module, id: FunctionId) -> Name {
    let name = name_of(module, id);
    if helpers::has(&name) {
        set_apart(&name).into()
    } else {
        name
    }
}

fn require_no_hidden_code(module: &Module) -> Result<(), String> {
    let sections = module
        .variables()
        .filter_map(|(id, _)| module.global(id).section.as_ref());
    let is_for_code = |section: &String| {
        section
            .to_lowercase()
            .trim_start_matches(['.', '_'])
            .starts_with("text")
    };
    if module.assembly().iter().any(|line| !line.trim().is_empty()) {
        Err("its module has `module asm`".to_owned())
    } else if sections.into_iter().any(is_for_code) {
        Err("its module has data among its code".to_owned())
    } else {
        Ok(())
    }
}

/// The names of the helpers that a module defines. Compiled code may call those unasked.
fn own_helpers(module: &Module) -> impl Iterator<Item = &str> {
    let defined = module.globals().filter(|(_, global)| match &global.kind {
        GlobalKind::Function(id) => module.function(*id).is_definition(),
        _ => true,
    });
    let names = defined.filter_map(|(_, global)| global.name.text());
    names.filter(|name| {
        helpers::has(name.trim_start_matches(['\u{1}']))
            || name.strip_prefix("\u{1}_").is_some_and(helpers::has)
    })
}

fn require_no_helpers(module: &Module) -> Result<(), String> {
    match own_helpers(module).next() {
        Some(name) => Err(format!(
            "its module defines {name}, which compiled code may call unasked"
        )),
        None => Ok(()),
    }
}

/// The module's text, in which whatever has the name of a helper is [`set_apart`].
fn without_helpers(module: &Module) -> Result<String, String> {
    let names = Vec::from_iter(own_helpers(module));
    if names.is_empty() {
        return Ok(module.text().to_string());
    }
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || "-$._".contains(it);
    let mut text = String::new();
    for line in module.text().split_inclusive('\n') {
        // Every second piece is in quotes, and may be a string of the program's.
        for (number, piece) in line.split_inclusive('"').enumerate() {
            let mut words = piece.split('@');
            text.extend(words.next());
            for word in words {
                let (name, rest) =
                    word.split_at(word.find(|it| !is_in_name(it)).unwrap_or(word.len()));
                match number % 2 == 0 && names.contains(&name) {
                    true => text.extend(["@", &set_apart(name), rest]),
                    false => text.extend(["@", word]),
                }
            }
        }
    }
    require_no_helpers(&Module::parse(text.as_str().into()).map_err(crate::unreadable)?)?;
    Ok(text)
}

/// Compiles a module without the bodies of `left_out`, and of those that llc fails on.
fn compile(
    tools: &Toolchain,
    whole: &dagdbg_llc::Module,
    mut left_out: Vec<Name>,
    options: &Options,
    cancel: &Cancel,
) -> Result<Compiled, String> {
    let most = left_out.len() + MAX_FAILURES;
    loop {
        let job = tools.job.varied(whole.without(&left_out), options.clone());
        let (text, functions) = (job.module().text().to_owned(), job.module().functions());
        // A body stays if the address of one of its blocks is taken elsewhere.
        if let Some(name) = functions.iter().find(|it| left_out.contains(it)) {
            return Err(format!("its module needs {name}, which cannot be run"));
        }
        let complaint = match tools.compile(text, options.clone(), cancel) {
            Ok((object, messages)) => {
                let source = Source::Ir(Box::new(job));
                return Ok(Compiled {
                    object,
                    messages,
                    source,
                });
            }
            Err(complaint) => complaint,
        };
        match job.assemble(cancel) {
            Ok(Assembled::Failed {
                function: Some(name),
                ..
            }) if left_out.len() < most => left_out.push(name),
            _ => {
                return Err(format!(
                    "llc makes no object file of its module: {complaint}"
                ));
            }
        }
    }
}
