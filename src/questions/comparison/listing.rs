//! A stage as the lines that are compared.

use std::collections::BTreeSet;

use dagdbg_trace::{
    AssemblyLine, BlockNumber, DagId, DagState, Detail, FunctionTrace, Graph, Item, MachineBlock,
    Node, Register, State, Timeline,
};
use rustc_hash::FxHashMap;

use super::line::{self, Line};
use super::{Strictness, noise, order};
use crate::questions::notation::says_nothing;

type Blocks<'a> = FxHashMap<&'a str, Option<BlockNumber>>;

/// What the names in a node refer to.
struct Scope<'a> {
    dag: DagId,
    graph: &'a Graph,
    blocks: &'a Blocks<'a>,
    strictness: Strictness,
}

pub(super) fn stage(timeline: &Timeline, stage: usize, strictness: Strictness) -> Vec<Line> {
    match timeline.snapshot(stage).state() {
        State::Ir(_) => Vec::new(),
        State::Dags(dags) => {
            let blocks = blocks_by_name(timeline.trace());
            let lines = |state| dag(timeline.trace(), &blocks, state, strictness);
            dags.iter().flat_map(lines).collect()
        }
        State::Machine(code) => {
            let preamble = code
                .preamble
                .iter()
                .map(ToString::to_string)
                .filter(|it| !says_nothing(it));
            let preamble = preamble.map(|text| Line::of_text(&text, None));
            let blocks = code.blocks.iter().flat_map(|it| block(it, strictness));
            preamble.chain(blocks).collect()
        }
        State::Assembly(lines) => {
            let counts = |(line, _): &(&AssemblyLine, u32)| {
                let label = line::block_label(&line.text);
                match strictness {
                    Strictness::Everything => true,
                    Strictness::CodeOnly => noise::is_code(&line.text) || label.is_some(),
                    // A block that nothing jumps to has only a comment for a label.
                    Strictness::Instructions => match label {
                        Some(label) => !label.contains("%bb."),
                        None => noise::is_code(noise::without_comment(&line.text)),
                    },
                }
            };
            let counted = lines.iter().zip(0..).filter(counts);
            counted
                .map(|(line, position)| assembly(line, position, strictness))
                .collect()
        }
    }
}

/// The message does not count, since it names nodes by their ids.
pub(super) fn failure(trace: &FunctionTrace) -> Option<Line> {
    let failure = trace.failure.as_ref()?;
    let message = failure.message.lines().next().unwrap_or_default();
    let line = Line::new(format!("fails in {}: {message}", failure.stage), None);
    Some(line.with_words(&format!("fails {:?} {}", failure.kind, failure.stage)))
}

fn dag(
    trace: &FunctionTrace,
    blocks: &Blocks<'_>,
    state: &DagState,
    strictness: Strictness,
) -> Vec<Line> {
    let DagState { dag, graph, .. } = state;
    let mut lines = Vec::new();
    if let Some(block) = trace.dags.get(dag.0 as usize) {
        let text = format!("{} {}", block.number, trace.label(block));
        let heading = Line::new(format!("{}:", text.trim_end()), None);
        lines.push(heading.with_words(&block.number.to_string()));
    }
    if *dag == DagId(0) {
        lines.extend(arguments(graph));
    }
    let scope = Scope {
        dag: *dag,
        graph,
        blocks,
        strictness,
    };
    let nodes = match &state.schedule {
        Some(schedule) => {
            let ids = schedule.units.iter().flat_map(|unit| &unit.nodes);
            ids.filter_map(|&id| Some(&**graph.node(id)?)).collect()
        }
        None => order::nodes(graph, |it| scope.line(it).shape),
    };
    lines.extend(nodes.into_iter().map(|it| scope.line(it)));
    lines
}

/// Only their order tells the arguments' registers apart. Without this line, `a - b` would be a
/// renumbering of `b - a`.
fn arguments(graph: &Graph) -> Option<Line> {
    let copies = graph.nodes().iter().filter(|it| it.opcode == "CopyFromReg");
    let numbers: BTreeSet<_> = copies
        .filter_map(
            |copy| match graph.node(copy.operands.get(1)?.node)?.detail {
                Detail::Register(Register::Virtual(number)) => Some(number),
                _ => None,
            },
        )
        .collect();
    list("arguments", numbers.into_iter().map(Register::Virtual))
}

impl Scope<'_> {
    fn line(&self, node: &Node) -> Line {
        let Self { dag, graph, .. } = *self;
        let text = format!("  {}", graph.line(node));
        let line = Line::new(text, Some(Item::Node(dag, node.id))).with_node(dag, node.id);
        let mut line = self.with_own_parts(line, node);
        for (position, value) in node.operands.iter().enumerate() {
            // A build that adds an intrinsic numbers the later ones anew, too.
            let may_differ =
                self.strictness == Strictness::CodeOnly || node.opcode.starts_with("llvm.");
            if may_differ && noise::is_table_number(graph, node, position) {
                continue;
            }
            line = match graph.node(value.node).filter(|operand| operand.is_leaf()) {
                Some(leaf) => self.with_own_parts(line, leaf),
                None => line.with_node(dag, value.node),
            };
            line = line.with_words(&format!(":{},", value.result));
        }
        line
    }

    /// Adds all of a node but its operands.
    fn with_own_parts(&self, line: Line, node: &Node) -> Line {
        let line = line.with_words(&node.opcode);
        let line = match (node.opcode.as_str(), &node.detail) {
            (_, Detail::Block { number, .. }) => line.with_words(&number.to_string()),
            ("BasicBlock", Detail::Verbatim(text) | Detail::BlockAt { text, .. }) => {
                match self.block_named_in(text) {
                    Some(number) => line.with_words(&number.to_string()),
                    None => line.with_symbol(text),
                }
            }
            // llc prints these as addresses, which change from run to run.
            ("SrcValue" | "MDNode", Detail::Verbatim(text)) => line.with_symbol(text),
            // Newer LLVMs give it a glue result, which would always be the first difference.
            ("EntryToken", _) => line,
            _ => line.with_words(&format!("{} {}", node.type_list(), node.details())),
        };
        let divergence = if node.is_divergent { "divergent" } else { "" };
        line.with_words(divergence).with_words(&node.suffix)
    }

    /// llc prints a branch target as `<loop 0x5555567c610>`, without its number.
    fn block_named_in(&self, text: &str) -> Option<BlockNumber> {
        let (name, _address) = text.strip_prefix('<')?.rsplit_once(' ')?;
        self.blocks.get(name).copied().flatten()
    }
}

/// The block of each name, unless several have it.
fn blocks_by_name(trace: &FunctionTrace) -> Blocks<'_> {
    let mut blocks = Blocks::default();
    for block in trace.dags.iter().filter(|block| !block.name.is_empty()) {
        let entry = blocks.entry(block.name.as_str());
        entry
            .and_modify(|it| *it = None)
            .or_insert(Some(block.number));
    }
    blocks
}

fn block(block: &MachineBlock, strictness: Strictness) -> Vec<Line> {
    let header = &block.header;
    let heading = Line::new(format!("{}:", header.label()), None);
    let mut lines = vec![heading.with_words(&header.number.to_string())];
    lines.extend(list("successors", &header.successors));
    lines.extend(list("liveins", &header.live_ins));
    lines.extend(block.instructions.iter().filter_map(|instruction| {
        let (text, item) = (
            format!("  {instruction}"),
            Some(Item::Instruction(instruction.id)),
        );
        Some(match strictness {
            Strictness::Everything => Line::of_text(text, item),
            Strictness::CodeOnly | Strictness::Instructions => {
                Line::new(text, item).with_words(&noise::instruction(instruction)?)
            }
        })
    }));
    lines
}

fn list(title: &str, items: impl IntoIterator<Item = impl ToString>) -> Option<Line> {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    (!items.is_empty()).then(|| Line::of_text(format!("  {title}: {}", items.join(", ")), None))
}

fn assembly(line: &AssemblyLine, position: u32, strictness: Strictness) -> Line {
    let counted = line::block_label(&line.text).unwrap_or(match strictness {
        Strictness::Instructions => noise::without_comment(&line.text),
        Strictness::Everything | Strictness::CodeOnly => &line.text,
    });
    Line::new(&line.text, Some(Item::AssemblyLine(position))).with_words(counted)
}
