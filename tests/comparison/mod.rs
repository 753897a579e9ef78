//! What is a difference, on traces that are made by hand.

use std::sync::Arc;

use dagdbg_trace::{
    AssemblyLine, BlockNumber, DagBlock, DagId, DagState, Detail, FunctionTrace, Graph, Node,
    NodeId, Stage, StageName, State, Timeline, Value,
};

use super::Comparison;
use super::Strictness;

/// A node's id, opcode and operands.
type Sketch<'a> = (u32, &'a str, Vec<u32>);

fn timeline(state: State) -> Timeline {
    let mut trace = FunctionTrace::new("f".into(), Default::default());
    trace.dags.push(DagBlock::new(BlockNumber(0), "".into()));
    trace.stages.push(Stage::new(StageName::BUILD, state));
    Timeline::new(trace)
}

/// The first node is the root, and t0 is the entry token.
fn dag(sketches: &[Sketch<'_>]) -> Timeline {
    let value = |id| Value {
        node: NodeId(id),
        result: 0,
    };
    let node = |(id, opcode, operands): &Sketch<'_>| {
        let mut node = Node::new(NodeId(*id), (*opcode).into());
        node.operands = operands.iter().copied().map(value).collect();
        Arc::new(node)
    };
    let entry = (0, "EntryToken", vec![]);
    let nodes = sketches.iter().chain([&entry]).map(node).collect();
    let graph = Graph::new(nodes, Some(value(sketches[0].0)));
    timeline(State::Dags(vec![DagState::new(DagId(0), Arc::new(graph))]))
}

fn assembly(text: &str) -> Timeline {
    let lines = text.lines().map(|line| AssemblyLine::new(line.into()));
    timeline(State::Assembly(lines.collect()))
}

/// How many rows differ. The verdict must agree with them.
fn differences(old: &Timeline, new: &Timeline) -> usize {
    let comparison = Comparison::new(old, new, Strictness::Everything);
    let count = comparison.rows(0).iter().filter(|row| row.differs).count();
    assert_eq!(comparison.differs(), count > 0);
    count
}

#[test]
fn ids_and_the_order_of_dead_nodes_do_not_count() {
    let old = [(1, "ret", vec![0]), (2, "a", vec![0]), (3, "b", vec![0])];
    let new = [(9, "ret", vec![0]), (4, "b", vec![0]), (7, "a", vec![0])];
    assert_eq!(differences(&dag(&old), &dag(&new)), 0);
}

#[test]
fn one_node_used_twice_is_not_two_alike() {
    let old = [(1, "add", vec![2, 2]), (2, "load", vec![0])];
    let new = [
        (1, "add", vec![2, 3]),
        (2, "load", vec![0]),
        (3, "load", vec![0]),
    ];
    assert!(differences(&dag(&old), &dag(&new)) > 0);
}

#[test]
fn a_change_at_the_bottom_of_a_long_chain_is_one_difference() {
    const LENGTH: u32 = 30_000;
    let chain = |bottom| {
        let opcode = |id| if id == 1 { bottom } else { "store" };
        let sketches = (1..=LENGTH).rev().map(|id| (id, opcode(id), vec![id - 1]));
        dag(&sketches.collect::<Vec<_>>())
    };
    assert_eq!(differences(&chain("load"), &chain("call")), 1);
}

#[test]
fn runs_with_no_stage_in_common_are_not_called_the_same() {
    let old = assembly("ret");
    let mut trace = old.trace().clone();
    trace.stages[0].name = StageName::ASM;
    assert!(Comparison::new(&old, &Timeline::new(trace), Strictness::Everything).differs());
}

#[test]
fn the_address_of_a_branch_target_does_not_count_but_the_block_does() {
    let branch = |target: &str| {
        let mut trace = dag(&[(1, "br", vec![2])]).trace().clone();
        let mut leaf = Node::new(NodeId(2), "BasicBlock".into());
        leaf.detail = Detail::Verbatim(target.into());
        let graph = &trace.stages[0].dag(DagId(0)).unwrap().graph;
        let nodes = [graph.nodes(), &[Arc::new(leaf)]].concat();
        let graph = Arc::new(Graph::new(nodes, graph.root()));
        trace.stages[0].state = State::Dags(vec![DagState::new(DagId(0), graph)]);
        trace.dags[0].name = "loop".into();
        trace
            .dags
            .push(DagBlock::new(BlockNumber(1), "exit".into()));
        Timeline::new(trace)
    };
    assert_eq!(
        differences(&branch("<loop 0x10>"), &branch("<loop 0x2f>")),
        0
    );
    assert_eq!(differences(&branch("< 0x10>"), &branch("< 0x2f>")), 0);
    assert_eq!(
        differences(&branch("<loop 0x10>"), &branch("<exit 0x10>")),
        1
    );
}

#[test]
fn a_cycle_is_compared_too() {
    let cycle = |opcode| dag(&[(1, "ret", vec![0]), (2, "a", vec![3]), (3, opcode, vec![2])]);
    assert_eq!(differences(&cycle("b"), &cycle("b")), 0);
    assert_eq!(differences(&cycle("b"), &cycle("c")), 1);
}

#[test]
fn names_may_be_renumbered_but_not_confused() {
    for (old, new, count) in [
        (".LBB0_1:  # %a\nj .LBB0_1", ".LBB12_3: # %b\nj .LBB12_3", 0),
        (
            ".LBB0_1:\n.LBB0_2:\nj .LBB0_1",
            ".LBB0_1:\n.LBB0_2:\nj .LBB0_2",
            1,
        ),
        (
            "%1:gpr = ADD %2.sub, %bb.1",
            "%7:gpr = ADD %1.sub, %bb.4",
            0,
        ),
        ("ADD %1, %2", "ADD %3, %3", 1),
        ("ADD %3, %3", "ADD %1, %2", 1),
        ("COPY %1.low", "COPY %1.high", 1),
        ("LW %stack.0", "LW %stack.1", 1),
        ("call BB1", "call BB2", 1),
        ("li t1, 1", "li t2, 1", 1),
    ] {
        assert_eq!(differences(&assembly(old), &assembly(new)), count, "{old}");
    }
}
