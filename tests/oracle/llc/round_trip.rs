//! Every DAG of a log, printed from the graph that was read, must be the log's own text.

use std::path::Path;
use std::process::Command;

use dagdbg_llc::Log;
use dagdbg_trace::{FunctionTrace, StageName, State};

use crate::{input, invariants, record, succeed, with_assertions};

const TARGETS: [&str; 5] = [
    "riscv32",
    "msp430",
    "x86_64",
    "aarch64",
    "amdgcn-amd-amdhsa",
];

#[test]
fn llvm_14() {
    check_version(14);
}

#[test]
fn llvm_20() {
    check_version(20);
}

#[test]
fn llvm_22() {
    check_version(22);
}

fn check_version(version: u8) {
    let llc = with_assertions(version);
    for target in TARGETS {
        let ir = portable_ir(target);
        let triple = format!("-mtriple={target}");
        let log = plain_log(&llc, &ir, &triple);
        let expected = dags_of_log(&log);
        assert!(
            expected.len() > 50,
            "{target} has only {} DAGs",
            expected.len()
        );

        let opened = Log::read(log.as_bytes()).unwrap();
        let read = |function| opened.trace(function, None).unwrap();
        let traces: Vec<_> = (0..opened.functions().len()).map(read).collect();
        traces.iter().for_each(invariants::check);
        compare(&expected, &dags_of_traces(&traces), target);

        // A run of our own logs verbosely and with every rewrite, and must come to the same DAGs.
        let traces = record(&llc, &ir, &[&triple]);
        let blur = |dags: Vec<String>| {
            Vec::from_iter(dags.iter().map(|dag| without_run_details(dag, version)))
        };
        compare(&blur(expected), &blur(dags_of_traces(&traces)), target);
        traces.iter().for_each(check_reaches_assembly);
        println!(
            "LLVM {version}, {target}: {} DAGs",
            dags_of_traces(&traces).len()
        );
    }
}

/// IR with debug information that all three versions read, without one processor's attributes.
pub(crate) fn portable_ir(target: &str) -> String {
    let source_target = if target == "msp430" { target } else { "x86_64" };
    let mut clang = Command::new("clang-14");
    clang.args(["-O1", "-g", "-S", "-emit-llvm", "-o", "-", "mixed.c"]);
    clang
        .arg(format!("--target={source_target}"))
        .current_dir(input(""));
    let ir = String::from_utf8(succeed(&mut clang).stdout).unwrap();
    let lines = ir.lines().filter(|line| !line.starts_with("target "));
    let lines = lines.map(|line| match line.split_once(" = {") {
        Some((group, _)) if line.starts_with("attributes") => format!("{group} = {{ nounwind }}\n"),
        _ => format!("{line}\n"),
    });
    lines.collect()
}

fn plain_log(llc: &Path, ir: &str, triple: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, ir).unwrap();
    let mut command = Command::new(llc);
    command
        .args([triple, "-debug-only=isel,isel-dump"])
        .arg(file.path());
    String::from_utf8(succeed(&mut command).stderr).unwrap()
}

/// Each DAG from its title to its last node, found without the code under test.
fn dags_of_log(log: &str) -> Vec<String> {
    let lines: Vec<_> = log.lines().collect();
    let titles = (0..lines.len()).filter(|&at| lines[at].contains(" selection DAG: %bb."));
    let dag = |title: usize| {
        let own = lines[title..].iter().take_while(|line| !line.is_empty());
        own.map(|line| format!("{line}\n")).collect()
    };
    titles.map(dag).collect()
}

fn dags_of_traces(traces: &[FunctionTrace]) -> Vec<String> {
    let mut dags = Vec::new();
    for trace in traces {
        let mut own = Vec::new();
        for stage in trace
            .stages
            .iter()
            .filter(|stage| stage.name != StageName::SCHED)
        {
            let State::Dags(states) = &stage.state else {
                continue;
            };
            for state in states {
                let block = &trace.dags[state.dag.0 as usize];
                let title = format!(
                    "{}: {} '{}:{}'",
                    stage.title(),
                    block.number,
                    trace.name,
                    block.name
                );
                own.push((state.dag, format!("{title}\n{}", state.graph)));
            }
        }
        own.sort_by_key(|(dag, _)| *dag);
        dags.extend(own.into_iter().map(|(_, text)| text));
    }
    dags
}

fn compare(expected: &[String], actual: &[String], target: &str) {
    for (expected, actual) in expected.iter().zip(actual) {
        assert!(
            expected == actual,
            "{target}\n{expected}\nwas read as\n{actual}"
        );
    }
    assert_eq!(expected.len(), actual.len(), "{target}");
}

/// Addresses differ from run to run, and metadata is numbered anew in a module of one function.
/// LLVM 14 marks divergent nodes only in a verbose dump.
fn without_run_details(dag: &str, version: u8) -> String {
    let dag = if version == 14 {
        &dag.replace(" # D:1", "")
    } else {
        dag
    };
    let mut text = String::new();
    let mut is_skipping = false;
    for character in dag.chars() {
        is_skipping = text.ends_with(" 0x") || text.ends_with(" !") || is_skipping;
        is_skipping &= character.is_ascii_hexdigit();
        text.extend((!is_skipping).then_some(character));
    }
    text
}

fn check_reaches_assembly(trace: &FunctionTrace) {
    assert_eq!(trace.failure, None);
    for name in [
        StageName::SCHED,
        StageName::EMIT,
        StageName::REGALLOC,
        StageName::ASM,
    ] {
        assert!(trace.stage(&name).is_some(), "{} lacks {name}", trace.name);
    }
    let assembly = trace.stage(&StageName::ASM).unwrap();
    assert!(
        !assembly.links.is_empty(),
        "{}'s assembly has no links",
        trace.name
    );
}
