//! Decides which of a file's options reach a tool.
//!
//! LLVM has thousands of options and adds more, so the dangerous ones cannot be listed. But to
//! load a library, start a chosen program or write to a chosen file, an option needs a name for
//! it, and so a value that is free text. Switches, numbers and choices pass. Free text passes only
//! for the options that are listed here.

use crate::driver::{Catalog, Kind, Options, Setting};
use crate::{Cancel, Llc};

/// The options of most RUN lines, which are known to do nothing but shape the code.
const KNOWN: &str = "O mtriple march mcpu mattr target-abi relocation-model code-model float-abi \
    frame-pointer verify-machineinstrs fast-isel global-isel x asm-verbose";

/// Their text names something within LLVM or within the program.
const HARMLESS_TEXT: &str = "mtune data-layout exception-model thread-model meabi fp-contract \
    denormal-fp-math denormal-fp-math-f32 debugger-tune swift-async-fp regalloc trap-func \
    binutils-version break-anti-dependencies debug-counter mips32-function-mask \
    pass-remarks pass-remarks-missed pass-remarks-analysis pass-remarks-filter \
    pass-remarks-format reserve-regs-for-regalloc bbsections-cold-text-prefix split-dwarf-file \
    x86-align-branch pgo-analysis-map M aa-pipeline func rfunc glob rglob alias ralias \
    internalize-public-api-list";

/// Their text is a list of passes, of which a few show or write things.
const PASS_LISTS: &str = "run-pass start-before start-after stop-before stop-after passes p";

/// Their text is a file or a folder that is only read.
const READERS: &str = "I basic-block-sections fs-profile-file prefetch-hints-file \
    sample-profile-file profile-summary-file";

/// They choose the output and what is logged, which is for dagdbg to say. None changes the code.
const OURS: &str = "o S f filetype debug debug-only debug-pass debug-pass-manager \
    filter-print-funcs filter-passes print-before print-before-all print-after print-after-all \
    print-changed print-isel-input print-after-isel print-module-scope print-machineinstrs";

/// A switch or a pass with one of these words in its name opens a viewer or writes a file.
const OUTWARD_WORDS: &str = "view dot gcov save trace filename";

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict<'a> {
    Known,
    /// It is given nothing that could name a file or a program.
    Plain,
    /// It reads this path.
    Reads(&'a str),
    Ours,
    LeftOut,
}

pub(super) fn judge<'a>(setting: &'a Setting, catalog: &Catalog) -> Verdict<'a> {
    let name = setting.name();
    let is_plain = match setting.value() {
        _ if is_in(OURS, name) => return Verdict::Ours,
        _ if is_in(KNOWN, name) => return Verdict::Known,
        _ if name.is_empty() || is_outward(name) => false,
        None => true,
        Some("all" | "labels" | "none") if name == "basic-block-sections" => true,
        Some(path) if is_in(READERS, name) => return Verdict::Reads(path),
        Some(passes) if is_in(PASS_LISTS, name) => !is_outward(passes),
        Some(_) if is_in(HARMLESS_TEXT, name) || names_rules(name) => true,
        Some(value) => match catalog.kind(name) {
            Some(Kind::Switch | Kind::Choice) => !is_outward(value),
            Some(Kind::Text) => false,
            Some(Kind::Other) | None => is_number_or_truth(value),
        },
    };
    if is_plain {
        Verdict::Plain
    } else {
        Verdict::LeftOut
    }
}

/// A switch that nobody has read up on might still write to a fixed place. But an option that
/// the user typed may be meant to reach outside, and then llc must be free to.
pub(crate) fn needs_confining(from_file: &Options, typed: &Options, catalog: &Catalog) -> bool {
    let stays_inside = |setting| match judge(setting, catalog) {
        Verdict::Known | Verdict::Plain | Verdict::Ours => true,
        Verdict::Reads(_) | Verdict::LeftOut => false,
    };
    let is_known = |setting| judge(setting, catalog) == Verdict::Known;
    !from_file.iter().all(is_known) && typed.iter().all(stays_inside)
}

/// A file's options for LLVM, one word each.
#[derive(Debug, Default)]
pub struct Vetted {
    /// Those that a RUN line could give.
    pub passed: Vec<String>,
    /// Those that could run a program, or read or write a file.
    pub left_out: Vec<String>,
}

impl Llc {
    /// Sorts the options that a file has for LLVM, as after clang's `-mllvm`.
    pub fn vet(&self, words: &[String], cancel: &Cancel) -> Vetted {
        let mut vetted = Vetted::default();
        let catalog = self.catalog(cancel);
        let (settings, _) = Setting::split(words, |name| catalog.takes_value(name));
        for setting in &settings {
            match judge(setting, catalog) {
                Verdict::Known | Verdict::Plain => vetted.passed.push(setting.to_string()),
                Verdict::Reads(_) | Verdict::LeftOut => vetted.left_out.push(setting.to_string()),
                Verdict::Ours => {}
            }
        }
        vetted
    }
}

/// Whether the option takes a value, for an llc whose catalog does not say.
pub(crate) fn is_known_to_take_value(name: &str) -> bool {
    let is_switch = is_in(
        "O verify-machineinstrs fast-isel global-isel asm-verbose",
        name,
    );
    let lists = [KNOWN, HARMLESS_TEXT, PASS_LISTS, READERS, "o filetype"];
    !is_switch && lists.iter().any(|list| is_in(list, name))
}

pub(super) fn only_prints_help(setting: &Setting) -> bool {
    is_in("version help help-hidden help-list", setting.name())
        || matches!(setting.value(), Some("help" | "+help" | "+cpuhelp"))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_outward(text: &str) -> bool {
    text.split(|character: char| !character.is_ascii_alphanumeric())
        .any(|word| is_in(OUTWARD_WORDS, word))
}

/// Each of GlobalISel's combiners has such a pair of options.
fn names_rules(name: &str) -> bool {
    name.ends_with("-only-enable-rule") || name.ends_with("-disable-rule")
}

fn is_number_or_truth(value: &str) -> bool {
    let is_number = |text: &str| {
        let hexadecimal = text.strip_prefix("0x");
        text.parse::<f64>().is_ok()
            || hexadecimal.is_some_and(|it| u64::from_str_radix(it, 16).is_ok())
    };
    value.split(',').all(is_number) || is_in("true false", &value.to_lowercase())
}
