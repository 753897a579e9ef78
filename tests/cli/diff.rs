//! `dagdbg diff`.

use crate::Workspace;
use crate::llc::workspace;

/// What a comparison prints, which must find a difference.
#[track_caller]
fn difference(workspace: &Workspace, line: &str) -> String {
    let output = workspace.run(line);
    assert_eq!(output.status, Some(1), "{output:?}");
    output.stdout
}

#[test]
fn an_edit_is_shown_where_it_first_tells() {
    let workspace = Workspace::new();
    workspace.write(
        "new.ll",
        workspace.read("several.ll").replace("%x, 8", "%x, 16"),
    );
    let text = difference(&workspace, "diff several.ll new.ll");
    assert!(text.starts_with("--- several.ll\n+++ new.ll\n\ntimes8: differs in build to asm\n"));
    let lines = "-   t4: i32 = mul t2, Constant:i32<8>\n+   t4: i32 = mul t2, Constant:i32<16>\n";
    assert!(text.contains(lines), "{text}");
    assert!(text.ends_with("\n1 of 3 functions differs\n"));
    let other = workspace.output("diff several.ll new.ll -f sum");
    assert_eq!(other, "no difference in 1 function\n");
}

#[test]
fn a_function_more_renumbers_the_labels_of_the_others_and_nothing_else() {
    let workspace = Workspace::new();
    let more = "define void @first() {\n  ret void\n}\n".to_owned() + &workspace.read("several.ll");
    workspace.write(
        "more.ll",
        more.replace("%slot", "%place").replace("loop", "again"),
    );
    for files in ["several.ll more.ll", "more.ll several.ll"] {
        let text = difference(&workspace, &format!("diff {files}"));
        let end = "\n\nfirst: only in more.ll\n\n1 of 4 functions differs\n";
        assert!(text.ends_with(end), "{text}");
    }
}

#[test]
fn swapped_arguments_differ_from_the_first_dag_on() {
    let workspace = Workspace::new();
    for (name, operands) in [("a.ll", "%a, %b"), ("b.ll", "%b, %a")] {
        let body = format!("%r = sub i32 {operands}\n ret i32 %r");
        workspace.write(
            name,
            format!("define i32 @f(i32 %a, i32 %b) {{\n{body}\n}}"),
        );
    }
    assert!(difference(&workspace, "diff a.ll b.ll").contains("first difference, in build:"));
}

#[test]
fn the_second_run_has_the_options_of_the_first_but_for_those_given() {
    let workspace = Workspace::new();
    let text = difference(&workspace, "diff several.ll -f times8 --against -O0");
    assert!(text.contains("+++ several.ll -O0") && text.contains("first difference, in combine1:"));
    let same = workspace.run("diff several.ll -t msp430 --against -O1");
    assert_eq!(same.status, Some(0));
    workspace.output("diff several.ll -O0 --against -mtriple=riscv32");
    workspace.output("diff - --against -O1 < several.ll");
    difference(
        &workspace,
        "diff several.ll -t msp430 --against -march=riscv32",
    );
}

#[test]
fn a_failure_is_a_difference_from_either_side() {
    let workspace = Workspace::new();
    let good = workspace.read("shift.ll");
    let lacking = "  %p = call ptr @llvm.thread.pointer()\n  store ptr %p, ptr null\n  ret";
    workspace.write("bad.ll", good.replace("  ret", lacking));
    workspace.write("good.ll", good);
    assert_eq!(workspace.run("dump bad.ll").status, Some(3));
    for files in ["good.ll bad.ll", "bad.ll good.ll"] {
        let text = difference(&workspace, &format!("diff {files}"));
        assert!(text.contains("\nbad.ll fails in isel\n"), "{text}");
    }
    workspace.output("diff bad.ll bad.ll");
}

#[test]
fn the_built_in_backend_and_a_saved_run_are_compared_with_llc() {
    let workspace = workspace();
    let llc = "--llc mock/llc -- --replay=logs/scale.log";
    let mut command = workspace.command("diff logs/scale.ll --against");
    let output = command
        .arg(llc.replace("mock/llc", "'mock/llc'"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("+++ logs/scale.ll --llc"));

    workspace.output(&format!("record logs/scale.ll -o saved {llc}"));
    let output = workspace.run(&format!("diff saved logs/scale.ll {llc}"));
    assert_eq!(output.stdout, "no difference in 1 function\n");
}

#[test]
fn one_stage_is_compared_alone() {
    let workspace = Workspace::new();
    workspace.write(
        "new.ll",
        workspace.read("several.ll").replace("%x, 8", "%x, 16"),
    );
    let text = difference(&workspace, "diff several.ll new.ll -s asm");
    assert!(
        text.contains("times8: differs in asm\nfirst difference, in asm:\n"),
        "{text}"
    );
    let before = workspace.output("diff several.ll -s build --against --disable-rule=mul-pow2");
    assert_eq!(before, "no difference in 3 functions\n");
    workspace.refuses("diff several.ll several.ll -s nope", &["nope"]);
    workspace.refuses("diff several.ll new.ll -s ir", &["not compared"]);
}

#[test]
fn bad_usage_is_explained() {
    let workspace = Workspace::new();
    workspace.refuses("diff several.ll", &["--against"]);
    workspace.refuses("diff several.ll missing.ll", &["missing.ll"]);
    workspace.refuses(
        "diff several.ll --against --fast",
        &["in --against", "--fast"],
    );
    workspace.refuses("diff several.ll --against '-O0", &["in --against", "quote"]);
    workspace.refuses("diff several.ll --against shift.ll", &["how to compile"]);
    workspace.refuses("diff - - < several.ll", &["only one"]);
    workspace.refuses("diff several.ll shift.ll -f nope", &["nope"]);
}
