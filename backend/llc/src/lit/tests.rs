use super::sed::Sed;
use super::{RunLine, split_file};
use crate::driver::Catalog;

const LISTING: &str = "\
  -O=<char>                      - Level
  --depth=<uint>                 - A number
  --new-plugin=<string>          - An option of some later LLVM
  --new-report=<filename>        - Another
  --print-changed                - An optional value
  --print-changed=<value>        - An optional value
    =diff                        -   One
  --scheduler=<value>            - A choice
    =fast                        -   One
  --some-switch                  -
";

fn lines(test: &str) -> Vec<RunLine> {
    let listing = format!("  {LISTING}");
    RunLine::read(test, &Catalog::parse(listing.lines()), "host")
}

fn calls(test: &str) -> Vec<String> {
    lines(test).iter().map(ToString::to_string).collect()
}

fn left_out(options: &str) -> Vec<String> {
    let call = lines(&format!("; RUN: llc {options} < %s")).remove(0).call;
    Vec::from_iter(call.unwrap().left_out.iter().map(ToString::to_string))
}

#[test]
fn each_call_is_found_once_wherever_it_stands_in_a_script() {
    let test = r#"; RUN: llc -mtriple=a -mattr="+m,+a" < %s \
; RUN:   -verify-machineinstrs|FileCheck %s
; RUN: rm -f %t; not --crash llc -O0 %s -o %t.s 2>&1 | FileCheck %s && llc -O1 <%s
; RUN: env A=b %llc_dwarf -O0 %s -filetype=obj > /dev/null
; RUN: llc --version
; END.
; RUN: llc -O3 %s
"#;
    let expected = [
        "-mtriple=a -mattr=+m,+a -verify-machineinstrs",
        "-O0",
        "-O1",
    ];
    assert_eq!(calls(test), expected);
    assert_eq!(
        Vec::from_iter(lines(test).iter().map(|it| it.line)),
        [1, 3, 3]
    );
}

#[test]
fn a_value_may_be_a_word_of_its_own() {
    let test = "; RUN: llc -mtriple a -mattr -vsx -some-switch %s -depth 3 -print-changed -O2";
    assert_eq!(
        calls(test),
        ["-mtriple=a -mattr=-vsx -some-switch -depth=3 -O2"]
    );
}

#[test]
fn definitions_and_conditions_are_filled_in() {
    let test = "; DEFINE: %{cpu} = one
; DEFINE: %{run} = llc -mcpu=%{cpu} \\
; DEFINE:   < %s
; RUN: %{run}
; REDEFINE: %{cpu} = two
; RUN: %if x86-registered-target && !ptxas %{ %{run} %if ptxas %{-O1%} %else %{-O2%} %}
; RUN: %if ptxas || (false) %{ llc -O3 %s %}
; RUN: llc -mtriple=%itanium_abi_triple %s
";
    assert_eq!(calls(test), ["-mcpu=one", "-mcpu=two -O2", "-mtriple=host"]);
}

#[test]
fn the_input_is_followed_through_pipes_and_files() {
    for (script, input) in [
        ("sed s/a/b/ %s | llc", "the output of sed s/a/b/"),
        ("split-file %s %t && cd %t && llc a.ll", "part a.ll"),
        ("opt -O2 %s -o %t.bc; llc %t.bc", "the output of opt"),
        ("echo a > %t; cat %s >> %t; llc < %t", "the output of cat"),
        ("llc %S/Inputs/b.ll", "./Inputs/b.ll"),
    ] {
        assert_eq!(
            calls(&format!("; RUN: {script}")),
            [format!("(on {input})")]
        );
    }
    assert_eq!(calls("; RUN: llvm-as < %s | llc -O1"), ["-O1"]);
}

#[test]
fn what_cannot_be_followed_is_named() {
    let doubling = "cat %t %t > %t; ".repeat(40);
    for (script, words) in [
        ("%python %s | llc", "`%python`"),
        ("./make.sh -o %t.ll; llc %t.ll", "`./make.sh`"),
        ("llc -mtriple=%odd_triple %s", "-mtriple=%odd_triple"),
        ("llc %{flags} %s", "%{flags}"),
        ("sh -c 'llc %s'", "`sh`"),
        ("sed 'w out' %s | llc", "`w out`"),
        ("sed 's/a/b/e' %s | llc", "s/a/b/e"),
        ("sed -i s/a/b/ %s | llc", "sed -i"),
        ("llc %t.ll", "`%t.ll`"),
        ("llc '%s", "closing '"),
        ("%if a %{ llc %s", "%if"),
        (&format!("cp %s %t; {doubling} llc %t"), "64 steps"),
    ] {
        let found = calls(&format!("; RUN: {script}"));
        let is_named = found[0].starts_with("(needs ") && found[0].contains(words);
        assert!(is_named, "{script}: {found:?}");
    }
}

#[test]
fn only_options_that_can_name_nothing_outside_are_kept() {
    let harmless = "-some-switch=false -depth=0x10 -scheduler=fast -unlisted -unlisted-size=4 \
                    -run-pass=greedy,virtregrewriter -trap-func=stop";
    assert_eq!(left_out(harmless), [""; 0]);
    for option in [
        "-new-plugin=x.so",
        "-new-report=1",
        "--unlisted=name",
        "-depth=../file",
        "@arguments",
        "-view-isel-dags",
        "-run-pass=dot-machine-cfg",
    ] {
        assert_eq!(left_out(option), [option]);
    }
    assert_eq!(left_out("-new-report %t.yaml"), ["-new-report=%t.yaml"]);
}

#[test]
fn sed_edits_as_posix_says() {
    for (arguments, text, expected) in [
        (&["s/iXLen/i32/g"][..], "iXLen iXLen", "i32 i32\n"),
        (&["-e", "s/a/b/", "-e", "s,b,/,"], "aab", "/ab\n"),
        (&[r"s/\(a\+\)(b)/$\1&/"], "aa(b)", "$aaaa(b)\n"),
        (&["-E", r"s/(a|b)+[][\]/\1/"], r"ab\", "b\n"),
        (&["/^;[[:digit:]]/d; s/^;T: //"], ";1\n;T: x", "\nx\n"),
    ] {
        let arguments = Vec::from_iter(arguments.iter().map(ToString::to_string));
        let (sed, _) = Sed::parse(&arguments).unwrap();
        assert_eq!(sed.apply(text, 1000).unwrap(), expected, "{arguments:?}");
    }
}

#[test]
fn a_part_keeps_its_line_numbers() {
    let text = "; RUN\n;--- a.ll\none\n//--- b.ll\ntwo\n";
    assert_eq!(split_file::part(text, "a.ll").unwrap(), "\n\none\n");
    assert_eq!(split_file::part(text, "b.ll").unwrap(), "\n\n\n\ntwo\n");
    assert_eq!(split_file::part(text, "c.ll"), None);
}

#[test]
fn a_call_of_file_check_belongs_to_the_call_whose_plain_output_it_gets() {
    let test = "; RUN: llc -O1 < %s | FileCheck %s --check-prefix A -DN=1 -dump-input always
; RUN: llc -O1 < %s > %t.s
; RUN: FileCheck --input-file=%t.s --check-prefixes=B,C %s
; RUN: llc -O1 < %s 2>&1 | FileCheck %s --check-prefix=MESSAGES
; RUN: llc -O1 -filetype=obj < %s | FileCheck %s --check-prefix=OBJECT
; RUN: llc -O2 < %s | not FileCheck %s
; RUN: llc -O2 < %s | sort | FileCheck %s";
    let options = |line: &RunLine| {
        let all = line.checks.iter().flat_map(|it| &it.options);
        Vec::from_iter(all.map(ToString::to_string)).join(" ")
    };
    let found = lines(test);
    let first = "--check-prefix=A -DN=1 --check-prefixes=B,C";
    assert_eq!(options(&found[0]), first);
    let counts = Vec::from_iter(found.iter().map(|it| it.checks.len()));
    assert_eq!(counts, [2, 0]);
}
