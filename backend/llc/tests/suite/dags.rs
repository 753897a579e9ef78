use dagdbg_trace::{
    Certainty, Conversion, DagId, Detail, EdgeKind, NodeId, OpcodeKind, Relation, ValueType,
};

use crate::{history, log_text, read, stage, stage_names};

#[test]
fn stages_have_the_standard_names() {
    let trace = read(log_text("scale.log"));
    let expected = "isel-input build combine1 legalize-types combine-lt legalize combine2 \
                    isel sched emit postrapseudos";
    assert!(
        stage_names(&trace).starts_with(expected),
        "{}",
        stage_names(&trace)
    );
    let blocks: Vec<_> = trace.dags.iter().map(|block| block.name.as_str()).collect();
    assert_eq!(blocks, ["entry", "done", "more"]);
}

#[test]
fn a_node_is_followed_from_its_ir_line_into_machine_code() {
    let trace = read(log_text("scale.log"));
    let forms = history(&trace, "build", "mul");
    assert_eq!(
        forms[..5],
        ["%times = mul i32 %n, 8", "mul", "shl", "SLLI", "SLLI"]
    );
}

#[test]
fn a_logged_rewrite_is_a_step_with_a_recorded_link() {
    let trace = read(log_text("scale.log"));
    let combine = stage(&trace, "combine1");
    let is_wanted = |reason: &str| reason.contains(" mul became ") && reason.ends_with(" shl");
    let step = combine
        .steps
        .iter()
        .position(|step| is_wanted(&step.reason))
        .unwrap();
    let link = combine
        .links
        .iter()
        .find(|link| link.step == Some(step as u32))
        .unwrap();
    assert_eq!(
        (link.relation, link.certainty),
        (Relation::Became, Certainty::Recorded)
    );
}

#[test]
fn without_rewrites_in_the_log_the_same_link_is_inferred() {
    let is_rewrite = |line: &&str| {
        ["Combining:", " ... into:", "Creating"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let text = log_text("scale.log");
    let trace = read(Vec::from_iter(text.lines().filter(|line| !is_rewrite(line))).join("\n"));
    assert_eq!(
        history(&trace, "build", "mul")[1..4],
        ["mul", "shl", "SLLI"]
    );
    let links = &stage(&trace, "combine1").links;
    assert!(
        links
            .iter()
            .all(|link| link.certainty == Certainty::Inferred)
    );
}

#[test]
fn the_schedule_keeps_glued_nodes_in_one_unit() {
    let trace = read(log_text("scale.log"));
    let state = stage(&trace, "sched").dag(DagId(1)).unwrap();
    let last = state.schedule.as_ref().unwrap().units.last().unwrap();
    let opcodes = last
        .nodes
        .iter()
        .map(|id| state.graph.node(*id).unwrap().opcode.as_str());
    assert_eq!(Vec::from_iter(opcodes), ["CopyToReg", "PseudoRET"]);
    assert_eq!((last.depth, last.height), (1, 0));
}

#[test]
fn selection_attempts_are_notes_on_their_steps() {
    let trace = read(log_text("toy.log"));
    let step = &stage(&trace, "isel").steps[0];
    assert_eq!(step.reason, "t5 add became t5 ADD");
    assert_eq!(
        step.notes[..2],
        ["Match failed at index 7", "Match failed at index 23"]
    );
}

#[test]
fn an_old_log_is_read_with_its_details() {
    let trace = read(log_text("llvm10.log"));
    assert_eq!(
        stage_names(&trace),
        "build finalize-isel live-variable-analysis regalloc"
    );
    let graph = &stage(&trace, "build").dag(DagId(0)).unwrap().graph;
    let expected = Detail::Memory {
        access: dagdbg_trace::Access::parse("(load 1 from %ir.p)").into(),
        conversion: Some((Conversion::SignExtend, ValueType::Integer(8))),
    };
    assert_eq!(graph.node(NodeId(5)).unwrap().detail, expected);
    let root = graph.node(NodeId(8)).unwrap();
    assert_eq!(root.kind, OpcodeKind::Target);
    assert_eq!(graph.edge_kind(root.operands[2]), EdgeKind::Glue);
}

#[test]
fn a_pasted_dag_prints_as_it_was_pasted() {
    let nodes = "  t0: ch = EntryToken
    t2: v4i32,ch = CopyFromReg # D:1 t0, Register:v4i32 %0
    t3: i64 = X86ISD::Wrapper TargetConstantPool:i64<<2 x i32> <i32 1, i32 2>> 0
  t5: i32,ch = load<(load (s32) from `ptr getelementptr (i8, ptr @a, i64 4)`, !tbaa !5)> t0, t3, undef:i64, a b.c:3:9
  t6: ch = CALL nofpexcept TargetExternalSymbol:i32'a, b' [TF=2], RegisterMask:Untyped, t2, t5, t5:1
";
    for text in [
        nodes.to_owned(),
        format!("It prints:\n```\nSelectionDAG has 11 nodes:\n{nodes}```\nWhy?"),
    ] {
        let trace = read(text);
        let graph = &stage(&trace, "dag").dag(DagId(0)).unwrap().graph;
        let lines = |text: &str| {
            let mut lines: Vec<_> = text.lines().map(|line| line.trim().to_owned()).collect();
            lines.sort();
            lines
        };
        assert_eq!(
            lines(&graph.to_string()),
            lines(&format!("SelectionDAG has 10 nodes:\n{nodes}"))
        );
    }
}

#[test]
fn an_id_that_wraps_around_names_a_new_node() {
    let trace = read(
        "Initial selection DAG: %bb.0 'f:'
  t0: ch = EntryToken
  t1: ch = old t0

Combining: t1: ch = old t0
Creating new node: t2: ch = middle t0
 ... into: t2: ch = middle t0
Combining: t2: ch = middle t0
Creating new node: t1: ch = new t0
 ... into: t1: ch = new t0
Optimized lowered selection DAG: %bb.0 'f:'
  t0: ch = EntryToken
  t1: ch = new t0
",
    );
    let graph = &stage(&trace, "combine1").dag(DagId(0)).unwrap().graph;
    assert_eq!(graph.root().unwrap().node, NodeId(65_537));
    assert_eq!(history(&trace, "build", "old"), ["old", "new"]);
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let chain = |opcode: &str, first: u32| -> String {
        let line = |id: u32| {
            format!(
                "  t{id}: ch = {opcode} t{}\n",
                if id == first { 0 } else { id - 1 }
            )
        };
        (first..first + 30_000).map(line).collect()
    };
    let (before, after) = (chain("a", 1), chain("b", 30_001));
    let entry = "%bb.0 'f:'\n  t0: ch = EntryToken";
    let trace = read(format!(
        "Initial selection DAG: {entry}\n{before}\nLegalized selection DAG: {entry}\n{after}"
    ));
    assert_eq!(
        stage(&trace, "legalize")
            .dag(DagId(0))
            .unwrap()
            .graph
            .nodes()
            .len(),
        30_001
    );
}
