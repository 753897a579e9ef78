//! The part of a test program that is the same for every module.

use object::Architecture;

use crate::machine::{Format, Machine, Platform};
use crate::script::Event;

pub(crate) const ENTRY: &str = "dagdbg.start";

/// Where a program for the MSP430 ends, since it has no system to return to.
pub(crate) const HALT: &str = "dagdbg.halt";

/// Holds [`Machine::memory`].
pub(crate) const SECTION: &str = ".dagdbg";

/// For an ELF program that does not map that memory. Other formats get it when they become ELF.
const FIXED_MEMORY: &str = r#"
module asm ".pushsection $section,\22aw\22,%nobits; .skip $extent; .popsection"

; The linker puts that section after this variable's.
@dagdbg.last = global i8 0, section ".bss"
"#;

const LINUX: &str = r#"
define internal $word @dagdbg.system($word %call, $word %a, $word %b, $word %c) #0 {
  %result = call $word asm sideeffect "$trap", "$constraints,~{memory}"($word %call, $word %a, $word %b, $word %c$more)
  ret $word %result
}
"#;

/// The simulator loads the script, stops at a word that is no instruction, and saves the script.
const MSP430: &str = r#"
define internal i16 @dagdbg.system(i16 %call, i16 %a, i16 %b, i16 %c) #0 {
  %is_exit = icmp eq i16 %call, $exit
  br i1 %is_exit, label %halt, label %ignore
halt:
  call void asm sideeffect "dagdbg.halt: .short 0", ""()
  br label %ignore
ignore:
  ret i16 0
}
"#;

const WEB_ASSEMBLY: &str = r#"
declare i32 @dagdbg.system(i32, i32, i32, i32) "wasm-import-module"="dagdbg" "wasm-import-name"="system"
"#;

/// The driver's IR. Its functions get `attributes`.
pub(crate) fn text(machine: &Machine, attributes: &str) -> String {
    let (mut more, mut start) = (String::new(), String::new());
    let system = match (machine.platform, machine.mapping()) {
        (Platform::Linux(linux), Some(mapping)) => {
            more = format!(", $word {}, $word -1, $word 0", mapping.flags);
            start = format!(
                "call $word @dagdbg.system($word {}, $word $values, $word $extent, $word 3)",
                mapping.call
            );
            system_call(
                linux.trap,
                &[linux.constraints, mapping.constraints].join(","),
            )
        }
        (Platform::Linux(linux), None) if machine.format == Format::Native => {
            system_call(linux.trap, linux.constraints) + FIXED_MEMORY
        }
        (Platform::Linux(linux), None) => system_call(linux.trap, linux.constraints),
        (Platform::Msp430, _) => MSP430.to_owned(),
        (Platform::WebAssembly, _) => WEB_ASSEMBLY.to_owned(),
    };
    // Linux starts a program without the return address that x86 expects on its stack.
    let entry = match machine.architecture {
        Architecture::X86_64 | Architecture::I386 => "alignstack=16 \"stackrealign\"",
        _ => "",
    };
    let (memory, calls) = (machine.memory(), machine.system_calls());
    let values = [
        ("$more", more),
        ("$map", start),
        ("$values", memory.values.start.to_string()),
        ("$word", machine.word_type()),
        ("$size", machine.word.to_string()),
        ("$padding", (machine.word - 1).to_string()),
        ("$script", memory.script.start.to_string()),
        (
            "$capacity",
            (memory.script.end - memory.script.start).to_string(),
        ),
        ("$section", SECTION.to_owned()),
        (
            "$extent",
            (memory.arena.end - memory.values.start).to_string(),
        ),
        ("$read", calls.read.to_string()),
        ("$write", calls.write.to_string()),
        ("$exit", calls.exit.to_string()),
        ("$prctl", calls.prctl.to_string()),
        ("$entry", entry.to_owned()),
        ("$attributes", attributes.to_owned()),
    ];
    fill(&(system + include_str!("driver.ll")), &values)
}

fn system_call(trap: &str, constraints: &str) -> String {
    LINUX
        .replace("$trap", trap)
        .replace("$constraints", constraints)
}

/// The IR of the function that runs a caller, and returns the event of its end.
///
/// It holds more values across the call than any machine has registers that a callee must save.
/// Once it is optimised, those registers are all in use, and it sees if one is not kept.
pub(crate) fn guard(machine: &Machine, attributes: &str) -> String {
    const WORDS: u64 = 20;
    const DOUBLES: u64 = 18;
    let word = machine.word_type();
    let words = (1..=WORDS).map(|it| (word.as_str(), word.as_str(), (0x0505 * it).to_string()));
    let has_floats = !matches!(machine.platform, Platform::Msp430);
    let doubles = (1..=DOUBLES)
        .filter(|_| has_floats)
        .map(|it| ("double", "i64", format!("{it}.0e-1")));
    let (mut variables, mut before, mut after) = (String::new(), String::new(), String::new());
    for (at, (ty, bits, value)) in words.chain(doubles).enumerate() {
        variables += &format!("@kept.{at} = private global {ty} {value}\n");
        before += &format!("  %held.{at} = load volatile {ty}, {ty}* @kept.{at}\n");
        after += &format!(
            "  store volatile {ty} %held.{at}, {ty}* @found.{ty}
  %found.{at} = load volatile {bits}, {bits}* bitcast ({ty}* @found.{ty} to {bits}*)
  %right.{at} = load volatile {bits}, {bits}* bitcast ({ty}* @kept.{at} to {bits}*)
  %is_kept.{at} = icmp eq {bits} %found.{at}, %right.{at}
  br i1 %is_kept.{at}, label %next.{at}, label %changed
next.{at}:
"
        );
    }
    let [returned, changed] = [Event::Returned, Event::Clobbered].map(Event::number);
    format!(
        "{variables}@found.{word} = private global {word} 1
@found.double = private global double 1.0

define {word} @dagdbg.guard({word} %address) nounwind {attributes} {{
  %caller = inttoptr {word} %address to void ()*
{before}  call void %caller()
{after}  ret {word} {returned}
changed:
  ret {word} {changed}
}}
"
    )
}

/// Replaces each placeholder of a template, in order.
pub(crate) fn fill(template: &str, values: &[(&str, String)]) -> String {
    let replace = |text: String, (name, value): &(&str, String)| text.replace(name, value);
    values.iter().fold(template.to_owned(), replace)
}
