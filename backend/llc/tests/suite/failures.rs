use std::io::Read;

use dagdbg_llc::Log;
use dagdbg_trace::{Certainty, DagId, Failure, FailureKind, FunctionTrace, Item, State};

use crate::{blamed, log_text, path, read, stage, stage_names};

const START: &str = "Optimized lowered selection DAG: %bb.0 'f:'
  t0: ch = EntryToken
    t1: i128 = wide t0
  t2: ch = user t0, t1

";

fn failure(trace: &FunctionTrace) -> &Failure {
    trace.failure.as_ref().unwrap()
}

#[test]
fn cannot_select_points_at_its_node_and_spares_other_functions() {
    let log = Log::open(&path("logs/fence.log")).unwrap();
    assert_eq!(Vec::from_iter(log.functions()), ["same", "publish"]);
    assert_eq!(log.last_function(), 1);
    assert_eq!(log.trace(0, None).unwrap().failure, None);

    let trace = read(log_text("fence.log"));
    assert_eq!(failure(&trace).kind, FailureKind::Target);
    assert!(stage_names(&trace).ends_with("combine2 isel"));
    assert_eq!(blamed(&trace).unwrap(), "AtomicFence");
}

#[test]
fn a_bare_message_of_a_release_build_gets_short_ids() {
    let text = log_text("fence-release.log");
    for text in [
        text.clone(),
        text.replace("LLVM ERROR: ", "fatal error: error in backend: "),
    ] {
        let trace = read(text);
        assert_eq!(
            (trace.name.as_str(), stage_names(&trace).as_str()),
            ("publish", "isel")
        );
        let expected =
            "Cannot select: t0: ch = AtomicFence t1, TargetConstant:i16<5>, TargetConstant:i16<1>";
        assert_eq!(failure(&trace).message, expected);
    }
}

#[test]
fn an_intrinsic_that_cannot_be_selected_is_found_by_its_name() {
    let trace = read(format!(
        "{}LLVM ERROR: Cannot select: intrinsic %llvm.odd",
        START.replace("wide", "llvm.odd")
    ));
    assert_eq!(blamed(&trace).unwrap(), "llvm.odd");
}

#[test]
fn a_legalizer_error_points_at_the_node_that_it_names() {
    let error = "ExpandIntegerResult #0: t1: i128 = wide t0\n\nLLVM ERROR: No way to expand this";
    let trace = read(format!("{START}{error}"));
    assert_eq!(failure(&trace).stage.as_str(), "legalize-types");
    assert_eq!(failure(&trace).message, "No way to expand this");
    assert_eq!(blamed(&trace).unwrap(), "wide");
}

#[test]
fn an_assertion_points_at_the_node_being_worked_on() {
    let visit = "Legalizing node: t2: ch = user t0, t1";
    let trace = read(format!(
        "{START}{visit}\nllc: a.cpp:7: void f(): Assertion `x' failed."
    ));
    assert_eq!(failure(&trace).kind, FailureKind::Crash);
    assert_eq!(failure(&trace).message, "Assertion `x' failed.");
    assert_eq!(blamed(&trace).unwrap(), "user");
}

#[test]
fn a_crash_while_building_shows_the_nodes_so_far() {
    let node = "Creating new node: t2: i32,ch = CopyFromReg t0, Register:i32 %0";
    let trace = read(format!(
        "=== f\n{node}\nNo calls yet\nUNREACHABLE executed at a.cpp:7!"
    ));
    assert_eq!(stage_names(&trace), "build");
    assert_eq!(
        failure(&trace).message,
        "No calls yet (UNREACHABLE executed at a.cpp:7!)"
    );
    assert_eq!(stage(&trace, "build").steps.len(), 1);
}

#[test]
fn the_verifier_points_at_its_instruction_among_similar_ones() {
    let trace = read(log_text("broken.log"));
    assert_eq!(
        failure(&trace).message,
        "Bad machine code: Using an undefined physical register"
    );
    let State::Machine(code) = &trace.stages[0].state else {
        panic!("not machine code");
    };
    assert_eq!(
        failure(&trace).item,
        Some(Item::Instruction(code.blocks[0].instructions[1].id))
    );
}

#[test]
fn a_loop_is_cut_to_its_first_turn() {
    let trace = read(log_text("loop.log"));
    let expected = "2 rewrites undo each other: select became or, then or became select";
    assert_eq!(failure(&trace).message, expected);
    let steps = stage(&trace, "combine1").steps.len() as u32;
    assert_eq!(failure(&trace).cycle, Some(steps - 2..steps));
}

#[test]
fn the_same_rewrite_of_many_nodes_is_no_loop() {
    let rewrite = |lane: u32| {
        let new = format!("t{}: i32 = lane t1, Constant:i32<{lane}>", 2 * lane + 11);
        let old = format!("t{}: i8 = lane t1, Constant:i32<{lane}>", 2 * lane + 10);
        format!(
            "Creating new node: {old}\nCombining: {old}\n\
             Creating new node: {new}\n ... into: {new}\n"
        )
    };
    let trace = read(START.to_owned() + &String::from_iter((0..2000).map(rewrite)));
    assert_eq!(trace.failure, None);
}

/// Nodes with glue are never merged, so a block with many calls has many that are equal.
#[test]
fn the_same_rewrite_of_equal_nodes_is_no_loop() {
    let start = |id: u32| format!("t{id}: ch,glue = callseq_start t0, TargetConstant:i16<0>");
    let made = (10..110).map(|id| format!("Creating new node: {}\n", start(id)));
    let rewrite = |id: u32| {
        let new = format!("t{}: ch,glue = adjust t0", id + 100);
        format!(
            "Combining: {}\nCreating new node: {new}\n ... into: {new}\n",
            start(id)
        )
    };
    // Each of a node's two results is replaced in turn.
    let log = String::from_iter(made.chain((10..110).flat_map(|id| [id, id]).map(rewrite)));
    assert_eq!(read(START.to_owned() + &log).failure, None);
}

#[test]
fn rewrites_that_grow_for_ever_are_a_loop() {
    let rewrite = |id: u32| {
        let new = format!("t{}: i32 = wrap t{id}", id + 1);
        format!(
            "Combining: t{id}: i32 = wrap t{}\nCreating new node: {new}\n ... into: {new}\n",
            id - 1
        )
    };
    let trace = read(START.to_owned() + &String::from_iter((3..21_000).map(rewrite)));
    assert_eq!(failure(&trace).kind, FailureKind::Loop);
}

#[test]
fn an_endless_stream_is_read_until_it_shows_its_loop() {
    struct Endless(std::iter::Cycle<std::vec::IntoIter<u8>>);
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            buffer
                .iter_mut()
                .zip(&mut self.0)
                .for_each(|(slot, byte)| *slot = byte);
            Ok(buffer.len())
        }
    }
    let turn = "\
Combining: t1: i128 = wide t0
Creating new node: t3: i128 = narrow t0
 ... into: t3: i128 = narrow t0
Combining: t3: i128 = narrow t0
Creating new node: t1: i128 = wide t0
 ... into: t1: i128 = wide t0
";
    let log = Log::read(
        START
            .as_bytes()
            .chain(Endless(Vec::from(turn).into_iter().cycle())),
    );
    let trace = log.unwrap().trace(0, None).unwrap();
    assert!(failure(&trace).message.contains("wide became narrow"));
}

#[test]
fn a_backtrace_is_cut_down_to_its_functions() {
    let report = "Stack dump:
0.\tProgram arguments: llc f.ll
 #0 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/lib/libLLVM.so+0x4e)
 #1 0x00007f02 (/lib/libc.so.6+0x3c)
 #2 0x00007f03 (anonymous namespace)::ToyLowering::lowerCall(llvm::SDValue) const /src/Toy.cpp:70:3
#13 0x00007f04 llvm::SelectionDAG::Legalize() (/lib/libLLVM.so+0x58)";
    let trace = read(format!("{START}{report}"));
    assert_eq!(failure(&trace).message, "llc crashed");
    let expected = [
        "  in ToyLowering::lowerCall Toy.cpp:70:3",
        "  in llvm::SelectionDAG::Legalize",
    ];
    assert_eq!(failure(&trace).details, expected);
}

#[test]
fn a_block_that_was_never_named_is_the_next_in_llvms_order() {
    let text = log_text("scale.log");
    let second_block = text
        .match_indices("Initial selection DAG")
        .nth(1)
        .unwrap()
        .0;
    let trace = read(format!("{}UNREACHABLE executed", &text[..second_block]));
    assert_eq!(trace.dags[1].name, "done");
    let graph = &stage(&trace, "build").dag(DagId(1)).unwrap().graph;
    let origin = graph
        .nodes()
        .iter()
        .rev()
        .find_map(|node| node.origin)
        .unwrap();
    assert_eq!(
        trace.ir().unwrap().lines[origin.line.0 as usize],
        "  ret i32 %times"
    );
    assert_eq!(origin.certainty, Certainty::Inferred);
}

const UNSELECTED: &str = "rustc-LLVM ERROR: Cannot select: t9: i64 = odd t2, t3
  t2: f32,ch = CopyFromReg t0, Register:f32 %3
  t3: i32 = add t4, Constant:i32<1>
In function: half
";

#[test]
fn a_paste_reads_alike_behind_any_margin() {
    let facts = |text: String| {
        let trace = read(text);
        let graph = trace.stages[0].dag(DagId(0)).unwrap().graph.to_string();
        (trace.name, graph, trace.notes)
    };
    let plain = facts(UNSELECTED.to_owned());
    assert!(plain.0 == "half" && plain.1.contains("t3: i32 = add") && plain.2.is_empty());
    for margin in [
        "> ",
        ">> > ",
        "2025-03-02T10:15:42.1234567Z ",
        "build (linux)\tRun make\t2025-03-02T10:15:42Z ",
        "[10:15:42] ",
        "#12 34.56 ",
        "# | ",
    ] {
        let text: String = UNSELECTED
            .lines()
            .map(|it| format!("{margin}{it}\n"))
            .collect();
        assert!(Log::recognize(text.as_bytes()).unwrap().0, "{margin}");
        assert_eq!(facts(text), plain, "{margin}");
    }
}

#[test]
fn the_lines_of_a_paste_that_were_not_read_are_named() {
    let broken = UNSELECTED.replace("t0, ", "t0,\n").replace("  t3", "?? t3");
    assert!(read(broken).notes[0].starts_with("Lines 3, 4 could not be read"));
}

#[test]
fn a_report_without_dumps_names_its_function_and_its_stage() {
    let assertion = "llc: a.cpp:1: void f(): Assertion `x' failed.
Stack dump:
2.\tRunning pass 'Toy DAG->DAG Pattern Instruction Selection' on function '@above'
 #8 0x1000b80 (anonymous namespace)::SelectionDAGLegalize::LegalizeOp(llvm::SDNode*) a.cpp:0:0";
    let generic =
        "LLVM ERROR: unable to legalize instruction: %2:_(s8) = G_ODD %0:_ (in function: g)";
    let typed = "SoftenFloatOperand Op #1: t7: i8 = odd t4\n\nLLVM ERROR: Do not know how to";
    for (text, name, stage, item) in [
        (assertion, "above", "legalize", None),
        (generic, "g", "legalizer", Some("G_ODD")),
        (typed, "<unnamed>", "legalize-types", Some("odd")),
    ] {
        assert!(Log::recognize(text.as_bytes()).unwrap().0, "{text}");
        let trace = read(text);
        assert_eq!(
            (trace.name.as_str(), failure(&trace).stage.as_str()),
            (name, stage)
        );
        assert_eq!(blamed(&trace).as_deref(), item);
    }
}
