//! The IR that stands between the driver and a module's code.
//!
//! A caller loads arguments, makes one call and stores the result. A stub does the reverse. Neither
//! computes anything, so there is next to nothing in them to miscompile.

use std::fmt::Write;

use dagdbg_ir::{DataLayout, GlobalId, Module};
use rustc_hash::FxHashMap;

use crate::interface::{Interface, needs_stub};
use crate::machine::Machine;
use crate::script::Event;
use crate::signature::{Extension, Part, Passed, Signature};

/// A variable that is declared without a size gets this many bytes.
const UNKNOWN_SIZE: u64 = 256;

/// The functions of the harness for one module.
pub(crate) struct Harness {
    pub(crate) text: String,
    /// The number of each signature's caller and echo.
    numbers: FxHashMap<Signature, usize>,
}

impl Harness {
    pub(crate) fn new(
        module: &Module,
        layout: &DataLayout,
        interface: &Interface,
        machine: &Machine,
    ) -> Self {
        let mut writer = Writer {
            text: format!("declare void @dagdbg.event({})\n", machine.word_type()),
            machine,
            count: 0,
        };
        let mut numbers = FxHashMap::default();
        for (id, signature) in &interface.signatures {
            let Ok(signature) = signature else { continue };
            if !numbers.contains_key(signature) {
                writer.caller(&caller_name(numbers.len()), signature);
                writer.stub(&echo_name(numbers.len()), signature, Event::Echo);
                numbers.insert(signature.clone(), numbers.len());
            }
            if needs_stub(module, *id) {
                writer.stub(
                    &module.global(*id).name.to_string(),
                    signature,
                    Event::call(*id),
                );
            }
        }
        let undefined = module
            .variables()
            .filter(|(_, it)| it.initializer.is_none());
        undefined.for_each(|(id, _)| writer.variable(module, layout, id));
        Self {
            text: writer.text,
            numbers,
        }
    }

    /// The function that calls any function of this signature.
    pub(crate) fn caller(&self, signature: &Signature) -> String {
        caller_name(self.numbers[signature])
    }

    /// A stub of this signature, against which its caller can be tested.
    pub(crate) fn echo(&self, signature: &Signature) -> String {
        echo_name(self.numbers[signature])
    }
}

fn caller_name(number: usize) -> String {
    format!("dagdbg.call.{number}")
}

fn echo_name(number: usize) -> String {
    format!("dagdbg.echo.{number}")
}

struct Writer<'a> {
    text: String,
    machine: &'a Machine,
    /// How many values have been named.
    count: usize,
}

impl Writer<'_> {
    fn caller(&mut self, name: &str, signature: &Signature) {
        let Signature {
            convention,
            parameters,
            result,
            settings,
            ..
        } = signature;
        self.line(format_args!("define void @{name}() nounwind{settings} {{"));
        let types = parameters.iter().map(|it| it.ty.clone());
        let ty = format!("{} ({})", result.ty, list(types, signature));
        let holder = self.address(&format!("{ty}*"), 0);
        let callee = self.value(format_args!("load {ty}*, {holder}"));
        let argument = |it: &Passed| format!("{}{} {}", it.ty, it.attributes, self.load(it));
        let arguments = parameters
            .iter()
            .map(argument)
            .collect::<Vec<_>>()
            .join(", ");
        let call = format!(
            "call {convention}{} {ty} {callee}({arguments})",
            result.attributes
        );
        if result.ty == "void" {
            self.line(format_args!("  {call}"));
        } else {
            let value = self.value(format_args!("{call}"));
            self.store(result, &value);
        }
        self.line(format_args!("  ret void\n}}"));
    }

    fn stub(&mut self, name: &str, signature: &Signature, event: Event) {
        let Signature {
            convention,
            parameters,
            result,
            settings,
            ..
        } = signature;
        let declared = parameters.iter().enumerate();
        let declared = declared.map(|(at, it)| format!("{}{} %p{at}", it.ty, it.attributes));
        self.line(format_args!(
            "define {convention}{} {} @{name}({}) nounwind{settings} {{",
            result.attributes,
            result.ty,
            list(declared, signature),
        ));
        for (position, parameter) in parameters.iter().enumerate() {
            self.store(parameter, &format!("%p{position}"));
        }
        let word = self.machine.word_type();
        self.line(format_args!(
            "  call void @dagdbg.event({word} {})",
            event.number()
        ));
        let value = match signature.returned {
            _ if result.ty == "void" => String::new(),
            Some(position) if parameters[position].ty == result.ty => format!("%p{position}"),
            _ => self.load(result),
        };
        self.line(format_args!("  ret {} {value}\n}}", result.ty));
    }

    fn variable(&mut self, module: &Module, layout: &DataLayout, id: GlobalId) {
        let global = module.global(id);
        let size = match layout.alloc_size(module, &global.value_type) {
            0 => UNKNOWN_SIZE,
            size => size,
        };
        let preferred = layout.preferred_align(module, &global.value_type);
        let align = global.align.unwrap_or(1).max(preferred);
        let kind = if global.thread_local.is_some() {
            "thread_local "
        } else {
            ""
        };
        if let Some(name) = global.name.text().map(|_| &global.name) {
            self.line(format_args!(
                "@{name} = weak {kind}global [{size} x i8] zeroinitializer, align {align}"
            ));
        }
    }

    /// The loads are volatile, so that they keep the noise above a narrow integer.
    fn load(&mut self, passed: &Passed) -> String {
        let mut whole = "undef".to_owned();
        for part @ Part {
            ty,
            container,
            path,
            ..
        } in &passed.parts
        {
            let place = self.place(part);
            let mut value = self.value(format_args!("load volatile {container}, {place}"));
            if ty != container {
                value = self.value(format_args!("trunc {container} {value} to {ty}"));
            }
            whole = match path.is_empty() {
                true => value,
                false => self.value(format_args!(
                    "insertvalue {} {whole}, {ty} {value}{path}",
                    passed.ty
                )),
            };
        }
        whole
    }

    fn store(&mut self, passed: &Passed, whole: &str) {
        for part @ Part {
            ty,
            container,
            path,
            ..
        } in &passed.parts
        {
            let mut value = match path.is_empty() {
                true => whole.to_owned(),
                false => self.value(format_args!("extractvalue {} {whole}{path}", passed.ty)),
            };
            if ty != container {
                let cast = if passed.extension == Some(Extension::Sign) {
                    "sext"
                } else {
                    "zext"
                };
                value = self.value(format_args!("{cast} {ty} {value} to {container}"));
            }
            let place = self.place(part);
            self.line(format_args!(
                "  store volatile {container} {value}, {place}"
            ));
        }
    }

    fn place(&self, part: &Part) -> String {
        format!(
            "{}, align {}",
            self.address(&part.container, part.offset),
            part.alignment()
        )
    }

    fn address(&self, ty: &str, offset: usize) -> String {
        let address = self.machine.memory().values.start + offset as u64;
        format!(
            "{ty}* inttoptr ({} {address} to {ty}*)",
            self.machine.word_type()
        )
    }

    /// Writes an instruction, and returns the name of its result.
    fn value(&mut self, instruction: std::fmt::Arguments<'_>) -> String {
        self.count += 1;
        let name = format!("%v{}", self.count);
        self.line(format_args!("  {name} = {instruction}"));
        name
    }

    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        writeln!(self.text, "{line}").expect("a string accepts any write");
    }
}

fn list(parameters: impl Iterator<Item = String>, signature: &Signature) -> String {
    let rest = signature.is_variadic.then(|| "...".to_owned());
    parameters.chain(rest).collect::<Vec<_>>().join(", ")
}
