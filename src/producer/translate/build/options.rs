//! Decides which of a command's options reach clang, and which of those carry over to llc.
//!
//! A file's options are under the rule for RUN lines. To load a library, start a program or write a
//! file, an option needs a name for it. So switches and plain words pass, and other text passes
//! only for the options that are listed here. The same lists serve the driver and `-cc1`.

use dagdbg_llc::{Cancel, Llc};

/// They choose what is written or printed, which is for us to say. None changes the code.
const OURS: &str = "-c -S -E -M -MM -MD -MMD -MP -MG -H -v -w -pipe -pedantic -pedantic-errors \
    -emit-obj -emit-llvm -emit-llvm-bc -emit-llvm-uselists -fsyntax-only -sys-header-deps \
    -discard-value-names -fcolor-diagnostics -fdiagnostics-color -save-temps --save-temps \
    -save-stats -stats-file -ftime-trace -ftime-trace-granularity -fcrash-diagnostics-dir \
    -fsave-optimization-record -fstack-usage -coverage-notes-file -coverage-data-file";
const OURS_WITH_VALUE: &str = "-o -MF -MT -MQ -MJ -dependency-file -dumpdir -ferror-limit \
    -fdebug-compilation-dir -fcoverage-compilation-dir -serialize-diagnostic-file \
    --serialize-diagnostics -split-dwarf-output -opt-record-file -stack-usage-file";

/// Their text is a macro, or a path that is only read.
const WITH_TEXT: &str = "-D -U -I -include -imacros -isystem -iquote -idirafter -isysroot \
    --sysroot -internal-isystem -internal-externc-isystem -main-file-name -split-dwarf-file \
    -fdebug-prefix-map -ffile-prefix-map -fmacro-prefix-map -fcoverage-prefix-map";
/// Their text may be joined to them.
const JOINED: [&str; 7] = ["-D", "-U", "-I", "-O", "-isystem", "-iquote", "-idirafter"];
/// Their word names something within LLVM.
const WITH_WORD: &str = "-x -arch -target --target -triple -aux-triple -target-cpu -tune-cpu \
    -target-feature -target-abi -pic-level -stack-protector -stack-protector-buffer-size \
    -function-alignment";
const HARMLESS: &str = "-cc1 -std -stdlib -ansi -pthread -undef -static -shared -pie -nostdinc \
    -nostdinc++ -nostdlib -nostdlibinc -nostdsysteminc -nobuiltininc -disable-free \
    -clear-ast-before-backend -disable-llvm-verifier -disable-llvm-passes -disable-O0-optnone \
    -disable-red-zone -vectorize-loops -vectorize-slp -relaxed-aliasing -pic-is-pie -static-define \
    -no-implicit-float -no-opaque-pointers -opaque-pointers -debug-info-kind -dwarf-version \
    -debugger-tuning -exception-model -target-sdk-version -target-linker-version";

/// An option for the language, the machine or debug information is harmless without these words.
const OUTWARD_WORDS: &str = "plugin load save dump trace view file dir path cache output profile \
    coverage module modules crash mmlir gen link ld";

/// The options of `-cc1` that the IR does not record, with llc's names for them.
const CARRIED: [(&str, &str); 11] = [
    ("-target-cpu", "-mcpu"),
    ("-target-abi", "-target-abi"),
    ("-mrelocation-model", "-relocation-model"),
    ("-mcmodel", "-code-model"),
    ("-mfloat-abi", "-float-abi"),
    ("-meabi", "-meabi"),
    ("-mthread-model", "-thread-model"),
    ("-exception-model", "-exception-model"),
    ("-ffunction-sections", "-function-sections"),
    ("-fdata-sections", "-data-sections"),
    ("-femulated-tls", "-emulated-tls"),
];

const TO_LLVM: &str = "-mllvm";
const FEATURE: &str = "-target-feature";

/// It follows each option that is not known to stand alone. If that takes a value after all, clang
/// takes this, and still reads the words after it as we did.
const INERT: &str = "-w";

#[derive(Default)]
pub(super) struct Sorted {
    pub(super) passed: Vec<String>,
    pub(super) left_out: Vec<String>,
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn name(option: &str) -> &str {
    option.split('=').next().unwrap_or(option)
}

fn takes_value(option: &str) -> bool {
    [TO_LLVM, "-Xclang"].contains(&option) || is_in(WITH_TEXT, option) || is_in(WITH_WORD, option)
}

pub(super) fn is_for_cc1(arguments: &[String]) -> bool {
    arguments.first().is_some_and(|it| it == "-cc1")
}

/// Leaves out the options that say what to write.
pub(super) fn without_output(arguments: &[String]) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), arguments.iter());
    while let Some(word) = words.next() {
        let is_warning = word.starts_with("-W") && !word.starts_with("-Wp,-D");
        if is_in(OURS_WITH_VALUE, word) {
            words.next();
        } else if takes_value(word) {
            kept.extend([word].into_iter().chain(words.next()).cloned());
        } else if !is_in(OURS, name(word)) && !is_in(OURS_WITH_VALUE, name(word)) && !is_warning {
            kept.push(word.clone());
        }
    }
    kept
}

/// Sorts a file's options. Its inputs are dropped. `llc` is asked about those for LLVM itself.
pub(super) fn vet(
    arguments: &[String],
    source: &str,
    llc: Option<&Llc>,
    cancel: &Cancel,
) -> Sorted {
    let (mut sorted, mut for_llvm) = (Sorted::default(), Vec::new());
    let is_operand = |word: &str| !word.starts_with(['-', '@']);
    let mut words = arguments.iter().peekable();
    while let Some(word) = words.find(|it| !is_operand(it)) {
        let is_value = |it: &str| is_operand(it) && !it.ends_with(source) && !word.contains('=');
        let value = words.next_if(|it| takes_value(word) || is_value(it));
        let option = [word].into_iter().chain(value).cloned();
        match value {
            Some(value) if word == TO_LLVM => for_llvm.push(value.clone()),
            Some(value) if word == FEATURE && is_for_cc1(arguments) && is_plain(value) => {
                sorted.passed.extend(option);
            }
            Some(value) if is_harmless(word, Some(value)) => sorted.passed.extend(option),
            None if !takes_value(word) && is_harmless(word, None) => {
                sorted.passed.extend(option.chain([INERT.to_owned()]));
            }
            _ => sorted.left_out.extend(option),
        }
    }
    let (passed, left_out) = match llc.map(|it| it.vet(&for_llvm, cancel)) {
        Some(vetted) => (vetted.passed, vetted.left_out),
        None => (Vec::new(), for_llvm),
    };
    let spelled =
        |options: Vec<String>| options.into_iter().flat_map(|it| [TO_LLVM.to_owned(), it]);
    sorted.passed.extend(spelled(passed));
    sorted.left_out.extend(spelled(left_out));
    sorted
}

fn is_harmless(option: &str, separate_value: Option<&str>) -> bool {
    let joined = JOINED.iter().find_map(|it| option.strip_prefix(it));
    let value = separate_value
        .or(joined)
        .or(option.split_once('=').map(|it| it.1));
    // The driver hands a value on as a word of its own, which must not read as an option.
    if value.is_some_and(|it| it.starts_with(['-', '@'])) {
        return false;
    }
    let name = name(option);
    let is_listed = is_in(WITH_WORD, name) || is_in(HARMLESS, name);
    joined.is_some()
        || is_in(WITH_TEXT, name)
        || (is_listed || is_tame(name)) && value.is_none_or(is_plain)
}

fn is_tame(name: &str) -> bool {
    let Some(rest) = ["-f", "-m", "-g"]
        .iter()
        .find_map(|it| name.strip_prefix(it))
    else {
        return false;
    };
    let mut words = name.split('-').chain(rest.split('-'));
    is_plain(name) && (name.starts_with("-fno-") || !words.any(|it| is_in(OUTWARD_WORDS, it)))
}

fn is_plain(text: &str) -> bool {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || "_+-,.:".contains(it);
    text.chars().all(is_in_word)
}

/// What llc needs to compile `ir` as `clang -cc1` would with these arguments.
pub(super) fn for_llc(arguments: &[String], ir: &str) -> Vec<String> {
    let (mut level, mut options, mut features) = ("-O0", Vec::new(), Vec::new());
    let mut words = arguments.iter().map(String::as_str).peekable();
    while let Some(word) = words.next() {
        let carried = CARRIED.iter().find(|(own, _)| *own == name(word));
        match (word, carried) {
            ("-O0" | "-O1" | "-O2" | "-O3", _) => level = word,
            ("-O" | "-Og", _) => level = "-O1",
            ("-Os" | "-Oz", _) => level = "-O2",
            ("-O4" | "-Ofast", _) => level = "-O3",
            ("-ffp-contract=fast", _) => options.push("-fp-contract=fast".to_owned()),
            (FEATURE, _) => features.extend(words.next()),
            (TO_LLVM, _) => options.extend(words.next().map(str::to_owned)),
            (_, Some((own, theirs))) if own.starts_with("-f") => options.push((*theirs).to_owned()),
            (_, Some((_, theirs))) => {
                let value = word.split_once('=').map(|it| it.1).or_else(|| words.next());
                options.extend(value.map(|value| format!("{theirs}={value}")));
            }
            (_, None) => {}
        }
    }
    // Each function lists its features, and llc's option overrules it, so only what all have counts.
    let is_off = |name: &str| {
        [',', '"']
            .iter()
            .any(|end| ir.contains(&format!("-{name}{end}")))
    };
    features.retain(|it| it.strip_prefix('+').is_some_and(|name| !is_off(name)));
    options.extend((!features.is_empty()).then(|| format!("-mattr={}", features.join(","))));
    options.insert(0, level.to_owned());
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    fn sorted(line: &str) -> (String, String) {
        let sorted = vet(
            &without_output(&words(line)),
            "a.c",
            None,
            &Cancel::default(),
        );
        (
            sorted.passed.join(" ").replace(" -w", ""),
            sorted.left_out.join(" "),
        )
    }

    #[test]
    fn what_shapes_the_code_passes_and_what_says_where_it_goes_is_dropped() {
        let harmless = "-cc1 -triple msp430 -Os -D A=/x -I../inc -std=gnu11 -march=rv32im_zba \
            -fno-modules -mrelocation-model static -target-feature -sse -fPIC -g";
        let line = format!("{harmless} a.c -c -o a.o -MD -MF a.d -Wall -Wp,-MD,a.d");
        assert_eq!(sorted(&line), (harmless.to_owned(), String::new()));
    }

    #[test]
    fn what_could_load_run_or_write_something_is_left_out() {
        for option in [
            "-load x.so",
            "-load",
            "-plugin x",
            "-fplugin=x",
            "-fpass-plugin=x.so",
            "-Xclang -load",
            "-Btools",
            "--config=x.cfg",
            "@more",
            "-I @more",
            "-D@more",
            "-D-fplugin=x",
            "-mfpmath=-o",
            "-arch -load",
            "-target-feature -Btools",
            "--target=./x",
            "-fmodules",
            "-fprofile-generate",
            "-fanything=/tmp/x",
            "-module-dependency-dir x",
            "-mllvm -load=x.so",
            "-mllvm",
        ] {
            assert_eq!(sorted(option), (String::new(), option.to_owned()));
        }
    }

    #[test]
    fn an_option_that_may_take_a_value_cannot_take_the_next_option() {
        let line = words("-cc1 -mfpmath -target-feature -load");
        let passed = vet(&line, "a.c", None, &Cancel::default()).passed;
        assert_eq!(passed, words("-cc1 -w -mfpmath -w -target-feature -load"));
    }

    #[test]
    fn the_backends_options_carry_over_in_llcs_spelling() {
        let line = "-cc1 -Oz -mrelocation-model pic -mcmodel=medium -target-cpu x -target-feature +m \
            -target-feature -c -target-feature +v -ffunction-sections -mllvm -enable-misched=false";
        let expected = "-O2 -relocation-model=pic -code-model=medium -mcpu=x -function-sections \
            -enable-misched=false -mattr=+m";
        let ir = r#"attributes #0 = { "target-features"="+m,-c,-v" }"#;
        assert_eq!(for_llc(&words(line), ir), words(expected));
    }
}
