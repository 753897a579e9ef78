//! The first DAG is LLVM 14's, numbering and dead nodes aside.

use std::collections::HashMap;

use dagdbg_codegen::Options;
use dagdbg_trace::StageName;

use crate::{builtin, text, traces_with};

#[test]
fn straight_line_functions_agree_with_llvm_14() {
    let ir = include_str!("../data/first-dag.ll");
    let expected: Vec<_> = include_str!("../data/first-dag.txt")
        .split_terminator("\n\n")
        .collect();
    let traces = traces_with(&builtin("riscv32"), &Options::default(), ir);
    assert_eq!(traces.len(), expected.len());
    for (trace, expected) in traces.iter().zip(expected) {
        let actual = text(trace, &StageName::BUILD);
        assert_eq!(renumbered(&actual), renumbered(expected), "{}", trace.name);
        assert_eq!(trace.failure, None);
    }
}

/// The nodes that the root needs, numbered in the order in which a walk from the root meets them.
fn renumbered(dump: &str) -> Vec<String> {
    let lines = dump
        .lines()
        .filter_map(|line| line.trim_start().split_once(": "));
    let nodes: Vec<_> = lines.filter(|(id, _)| id.starts_with('t')).collect();
    let definitions: HashMap<_, _> = nodes.iter().copied().collect();
    let mut order = vec![nodes.last().unwrap().0];
    let mut renumbered = Vec::new();
    while let Some(id) = order.get(renumbered.len()) {
        let words = definitions[id]
            .split_inclusive([' ', ',', ':'])
            .map(|word| {
                let name = word.trim_end_matches([' ', ',', ':']);
                if !definitions.contains_key(name) {
                    return word.to_owned();
                }
                if !order.contains(&name) {
                    order.push(name);
                }
                let number = order.iter().position(|known| *known == name).unwrap();
                word.replace(name, &format!("n{number}"))
            });
        renumbered.push(words.collect());
    }
    renumbered
}
