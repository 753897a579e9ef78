//! What is measured on, besides the large file.

use std::fs::{self, File};
use std::io::Write;

use dagdbg_ir::Module;

use crate::measure::percentile;

pub(crate) const SMALL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/tail-call.ll");

/// Its argument is the number of turns.
pub(crate) const COUNTING_LOOP: &str = "define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [1, %entry], [%mixed, %loop]
  %product = mul i32 %sum, %i
  %mixed = xor i32 %product, %n
  %next = add i32 %i, 1
  %is_last = icmp eq i32 %next, %n
  br i1 %is_last, label %exit, label %loop
exit:
  ret i32 %mixed
}
";

const LOG: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/backend/llc/tests/logs/scale.log"
);

pub(crate) fn module(path: &str) -> Module {
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    Module::parse(text.into()).unwrap()
}

/// The name of the function that is at least as long as this share of all.
pub(crate) fn function_at(module: &Module, percent: usize) -> String {
    let functions = module.definitions();
    let sizes = functions.map(|(id, it)| (module.source(id).len(), it.name.to_string()));
    percentile(sizes.collect(), percent).1
}

/// The module's text, with a store of this number at the start of a function.
pub(crate) fn edited(module: &Module, function: &str, number: usize) -> String {
    let source = module.source(module.find_function(function).unwrap());
    // The lines before it are the head and perhaps a label, and neither is indented.
    let changed = source.replacen(
        "\n  ",
        &format!("\n  store volatile i32 {number}, i32* null\n  "),
        1,
    );
    module.text().replacen(source, &changed, 1)
}

/// One block of about this many nodes. Each step needs the last, and has a load and a store.
pub(crate) fn nodes(count: usize) -> String {
    const NODES_PER_STEP: usize = 6;
    let steps = count / NODES_PER_STEP;
    let body = (0..steps).map(|step| {
        let next = step + 1;
        format!(
            "  %p{step} = getelementptr i32, ptr %p, i32 {step}
  %a{step} = load i32, ptr %p{step}
  %b{step} = mul i32 %a{step}, %x{step}
  %x{next} = xor i32 %b{step}, %k
  store i32 %x{next}, ptr %p{step}\n"
        )
    });
    let body = String::from_iter(body);
    format!("define i32 @f(ptr %p, i32 %k, i32 %x0) {{\n{body}  ret i32 %x{steps}\n}}\n")
}

/// One function of this many blocks: a row of `if`s, each with a call and a PHI.
pub(crate) fn blocks(count: usize) -> String {
    let steps = count / 2;
    let body = (0..steps).map(|step| {
        let next = step + 1;
        format!(
            "  %c{step} = icmp slt i32 %x{step}, %k
  br i1 %c{step}, label %then{step}, label %join{next}
then{step}:
  %y{step} = call i32 @g(i32 %x{step})
  br label %join{next}
join{next}:
  %x{next} = phi i32 [%x{step}, %join{step}], [%y{step}, %then{step}]\n"
        )
    });
    let body = String::from_iter(body);
    format!(
        "declare i32 @g(i32)
define i32 @f(i32 %k, i32 %x0) {{\njoin0:\n{body}  ret i32 %x{steps}\n}}\n"
    )
}

/// This many values, each from a block of its own, that all stay live until the last block.
pub(crate) fn live_values(count: usize) -> String {
    let blocks = String::from_iter((0..count).map(|block| {
        let next = block + 1;
        format!(
            "b{block}:
  %v{block} = call i32 @g()
  %c{block} = icmp eq i32 %v{block}, 0
  br i1 %c{block}, label %out, label %b{next}\n"
        )
    }));
    let stores =
        String::from_iter((0..count).map(|it| format!("  store volatile i32 %v{it}, ptr %p\n")));
    format!(
        "declare i32 @g()
define void @f(ptr %p) {{\n{blocks}b{count}:\n{stores}  ret void\nout:\n  ret void\n}}\n"
    )
}

pub(crate) fn functions(count: usize) -> String {
    let function = nodes(30);
    let copies = (0..count).map(|number| function.replace("@f", &format!("@f{number}")));
    copies.collect()
}

/// Writes a real log again and again, each time under another function's name.
pub(crate) fn write_log(path: &str, bytes: usize) {
    let log = fs::read_to_string(LOG).unwrap();
    let mut file = File::create(path).unwrap();
    for number in 0..bytes.div_ceil(log.len()) {
        let copy = log.replace("scale", &format!("scale{number}"));
        file.write_all(copy.as_bytes()).unwrap();
    }
    file.sync_all().unwrap();
}
