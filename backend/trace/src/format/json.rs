//! JSON. Scripts are written against these keys, so they are spelled out here and do not follow
//! the model's fields.

use serde::Serialize;

use super::Selection;
use crate::{
    DagBlock, DagState, Failure, FailureKind, FunctionTrace, Graph, Instruction, MachineBlock,
    Node, Origin, State, Unit,
};

pub(super) const START: &str = "{\"version\":1,\"functions\":[\n";
pub(super) const END: &str = "\n]}\n";

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    target: &'a str,
    snapshots: Vec<Snapshot<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Fault<'a>>,
}

#[derive(Serialize)]
struct Fault<'a> {
    kind: &'static str,
    stage: &'a str,
    message: &'a str,
}

#[derive(Serialize)]
struct Snapshot<'a> {
    stage: &'a str,
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text {
        lines: Vec<&'a str>,
    },
    Dag {
        block: &'a str,
        number: u32,
        root: Option<String>,
        nodes: Vec<DagNode<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        schedule: Option<Vec<ScheduleUnit>>,
    },
    Machine {
        blocks: Vec<Block<'a>>,
    },
}

#[derive(Serialize)]
struct DagNode<'a> {
    id: String,
    opcode: &'a str,
    types: Vec<String>,
    operands: Vec<Operand>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<&'a str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

#[derive(Serialize)]
struct Operand {
    node: String,
    result: u32,
    kind: String,
}

#[derive(Serialize)]
struct ScheduleUnit {
    unit: u32,
    nodes: Vec<String>,
    predecessors: Vec<Predecessor>,
}

#[derive(Serialize)]
struct Predecessor {
    unit: u32,
    kind: String,
}

#[derive(Serialize)]
struct Block<'a> {
    block: &'a str,
    number: u32,
    successors: Vec<u32>,
    instructions: Vec<MachineInstruction<'a>>,
}

#[derive(Serialize)]
struct MachineInstruction<'a> {
    id: u32,
    opcode: &'a str,
    operands: Vec<String>,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

pub(super) fn function(trace: &FunctionTrace, selection: &Selection) -> String {
    let mut snapshots = Vec::new();
    for stage in selection.stages(trace) {
        let contents = match &stage.state {
            State::Ir(listing) => vec![text(listing.lines.iter().map(String::as_str))],
            State::Dags(_) => {
                let dags = selection.dags(trace, stage);
                dags.map(|(block, state)| dag(trace, block, state))
                    .collect()
            }
            State::Machine(code) => {
                let blocks = code.blocks.iter().map(|each| block(trace, each)).collect();
                vec![Content::Machine { blocks }]
            }
            State::Assembly(lines) => vec![text(lines.iter().map(|line| line.text.as_str()))],
        };
        let stage = stage.name.as_str();
        snapshots.extend(
            contents
                .into_iter()
                .map(|content| Snapshot { stage, content }),
        );
    }
    let function = Function {
        name: &trace.name,
        target: &trace.target.name,
        snapshots,
        failure: trace.failure.as_ref().map(fault),
    };
    serde_json::to_string(&function).expect("every key is a string")
}

fn text<'a>(lines: impl Iterator<Item = &'a str>) -> Content<'a> {
    Content::Text {
        lines: lines.collect(),
    }
}

fn dag<'a>(trace: &'a FunctionTrace, block: &'a DagBlock, state: &'a DagState) -> Content<'a> {
    let graph = &state.graph;
    let nodes = graph.nodes().iter();
    let schedule = state.schedule.as_ref();
    Content::Dag {
        block: trace.label(block),
        number: block.number.0,
        root: graph.root().map(|root| root.node.to_string()),
        nodes: nodes.map(|each| node(trace, graph, each)).collect(),
        schedule: schedule.map(|schedule| schedule.units.iter().map(unit).collect()),
    }
}

fn node<'a>(trace: &FunctionTrace, graph: &Graph, node: &'a Node) -> DagNode<'a> {
    let operands = node.operands.iter().map(|&value| Operand {
        node: value.node.to_string(),
        result: value.result,
        kind: graph.edge_kind(value).to_string(),
    });
    DagNode {
        id: node.id.to_string(),
        opcode: &node.opcode,
        types: strings(&node.types),
        operands: operands.collect(),
        flags: node.flags.words().collect(),
        detail: node.detail.to_string().trim_start().to_owned(),
        line: file_line(trace, node.origin),
    }
}

fn unit(unit: &Unit) -> ScheduleUnit {
    let predecessors = unit.predecessors.iter().map(|edge| Predecessor {
        unit: edge.unit.0,
        kind: edge.kind.to_string(),
    });
    ScheduleUnit {
        unit: unit.id.0,
        nodes: strings(&unit.nodes),
        predecessors: predecessors.collect(),
    }
}

fn block<'a>(trace: &FunctionTrace, block: &'a MachineBlock) -> Block<'a> {
    let instructions = block.instructions.iter();
    Block {
        block: &block.header.name,
        number: block.header.number.0,
        successors: block.header.successors.iter().map(|next| next.0).collect(),
        instructions: instructions.map(|each| instruction(trace, each)).collect(),
    }
}

fn instruction<'a>(trace: &FunctionTrace, instruction: &'a Instruction) -> MachineInstruction<'a> {
    MachineInstruction {
        id: instruction.id.0,
        opcode: &instruction.opcode,
        operands: strings(&instruction.operands),
        text: instruction.to_string(),
        line: file_line(trace, instruction.origin),
    }
}

fn fault(failure: &Failure) -> Fault<'_> {
    Fault {
        kind: match failure.kind {
            FailureKind::Unsupported => "unsupported",
            FailureKind::Target => "target",
            FailureKind::Loop => "loop",
            FailureKind::Bug => "bug",
            FailureKind::Crash => "crash",
            FailureKind::Timeout => "timeout",
        },
        stage: failure.stage.as_str(),
        message: &failure.message,
    }
}

fn file_line(trace: &FunctionTrace, origin: Option<Origin>) -> Option<u32> {
    Some(trace.source_line(origin?.line)?.0)
}

fn strings(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
