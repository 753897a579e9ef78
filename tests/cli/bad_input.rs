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
    cut_off_utf16: "dump bad.ll" with b"\xff\xfe\n\0 " => "bad.ll:2:1";
    unmarked_utf16: "dump bad.ll" with b"d\0e\0f\0" => "bad.ll:1:";
    not_ir: "dump bad.ll" with "\nint main() {}" => "bad.ll:2:1", "int main() {}", "^^^";
    cut_off_ir: "dump bad.ll" with "define void @f() {\n" => "bad.ll:";
    wide_characters: "dump bad.ll" with "@\"größe\" = glob i8 0" => "bad.ll:1:12";
    escape_in_the_line: "dump bad.ll" with "oops \"\u{1b}[2J\"" => "oops \"\u{fffd}[2J";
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

#[test]
fn of_many_errors_the_first_is_reported_whichever_thread_finds_it() {
    let here = Workspace::new();
    let function = |number| {
        let value = if number < 100 { "0" } else { "%x" };
        format!("define i8 @f{number}() {{ ret i8 {value} }}\n")
    };
    here.write("bad.ll", String::from_iter((0..400).map(function)));
    here.refuses("asm bad.ll -j 4", &["bad.ll:101:"]);
    here.refuses("record bad.ll -j 4 -o bad.run", &["bad.ll:101:"]);
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let here = Workspace::new();
    let sparse = std::fs::File::create(here.path("huge.ll")).unwrap();
    sparse.set_len((1 << 30) + 1).unwrap();
    here.refuses("dump huge.ll", &["huge.ll is larger than 1 GiB"]);
}
