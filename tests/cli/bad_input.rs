//! Each kind of bad input or usage, and what is said about it.

use crate::Workspace;

macro_rules! refusals {
    ($($name:ident: $line:literal $(with $contents:literal)? => $($words:literal),+;)+) => {$(
        #[test]
        fn $name() {
            let here = Workspace::new();
            $(here.write("bad.ll", $contents);)?
            here.refuses($line, &[$($words),+]);
        }
    )+};
}

refusals! {
    no_file: "dump" => "name a FILE";
    no_arguments: "" => "name a FILE";
    missing_file: "dump nope.ll" => "cannot read nope.ll: No such file";
    folder: "dump ." => "cannot read .";
    empty_file: "dump bad.ll" with "" => "bad.ll defines no function";
    latin_1: "dump bad.ll" with b"\n@\"gr\xf6\xdfer\"\n" => "not UTF-8", "bad.ll:2:5";
    cut_off_utf16: "dump bad.ll" with b"\xff\xfe;\0 " => "UTF-16";
    not_ir: "dump bad.ll" with "\nint main() {}" => "bad.ll:2:1", "int main() {}", "^^^";
    cut_off_ir: "dump bad.ll" with "define void @f() {\n" => "bad.ll:";
    wide_characters: "dump bad.ll" with "@\"größe\" = glob i8 0" => "bad.ll:1:12";
    escape_in_the_line: "dump bad.ll" with "oops ; \u{1b}[2J" => "oops ; \u{fffd}[2J";
    later_function_in_dump: "dump bad.ll"
        with "define void @f() {\n ret void\n}\ndefine i8 @g() {\n ret i8 %x\n}" => "bad.ll:5:9";
    later_function_in_asm: "asm bad.ll"
        with "define void @f() {\n ret void\n}\ndefine i8 @g() {\n ret i8 %x\n}" => "bad.ll:5:9";
    standard_input: "dump - < bad.ll" with "oops" => "<stdin>:1:1";
    unknown_function: "dump several.ll -f nope" => "no function `nope`", "times8, sum, wide";
    unknown_block: "dump several.ll -b nope" => "no block `nope`", "entry, exit, loop";
    unknown_stage: "dump add-one.ll -s nope" => "no stage `nope`", "ir, build, combine1";
    ambiguous_stage: "dump add-one.ll -s comb" => "combine1, combine-lt, combine2";
    unknown_target: "dump add-one.ll -t z80" => "no target `z80`", "riscv32";
    missing_target_file: "dump add-one.ll -t nope.td" => "cannot read nope.td";
    unknown_triple: "dump add-one.ll -mtriple=z80" => "no target for `z80`";
    unknown_example: "dump --example nope" => "no example `nope`", "choose from";
    unknown_format: "dump add-one.ll --format yaml" => "json";
    unknown_option: "dump add-one.ll --frobnicate" => "--frobnicate";
    no_jobs: "dump add-one.ll -j 0" => "--jobs";
}
