//! What a trace shares is stored once, in a table, and elsewhere as its position there.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::mirror::Mirror;
use super::node::with_typed_detail;
use super::{Result, damaged, schema};
use crate::{BlockHeader, FloatLiterals, FunctionTrace, Graph, Instruction, Node, Stack};

/// A function's part of the file.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredFunction {
    tables: Tables,
    trace: schema::FunctionTrace,
}

#[derive(Default, Serialize, Deserialize)]
struct Tables {
    nodes: Vec<schema::Node>,
    graphs: Vec<StoredGraph>,
    instructions: Vec<schema::Instruction>,
    headers: Vec<schema::BlockHeader>,
    #[serde(default)]
    stacks: Vec<schema::Stack>,
}

#[derive(Serialize, Deserialize)]
struct StoredGraph {
    nodes: Vec<NodeAt>,
    root: Option<schema::Value>,
}

#[derive(Default)]
pub(super) struct Writer {
    tables: Tables,
    /// By address, which is unique while the trace is borrowed.
    positions: FxHashMap<*const (), usize>,
}

#[derive(Default)]
pub(super) struct Reader {
    nodes: Vec<Arc<Node>>,
    graphs: Vec<Arc<Graph>>,
    instructions: Vec<Arc<Instruction>>,
    headers: Vec<Arc<BlockHeader>>,
    stacks: Vec<Arc<Stack>>,
}

impl StoredFunction {
    pub(super) fn store(trace: &FunctionTrace) -> Self {
        let mut writer = Writer::default();
        Self {
            trace: Mirror::store(trace, &mut writer),
            tables: writer.tables,
        }
    }

    pub(super) fn target(&mut self) -> &mut Option<schema::TargetInfo> {
        self.trace.target()
    }

    pub(super) fn restore(self, version: u32) -> Result<FunctionTrace> {
        let mut reader = Reader::default();
        let literals = FloatLiterals::of(self.trace.ir_lines());
        let nodes: Vec<Node> = self.tables.nodes.restore(&reader)?;
        let nodes = nodes.into_iter().map(|it| with_typed_detail(it, &literals));
        reader.nodes = nodes.map(Arc::new).collect();
        reader.graphs = reader.shared(self.tables.graphs)?;
        reader.instructions = reader.shared(self.tables.instructions)?;
        reader.headers = reader.shared(self.tables.headers)?;
        reader.stacks = reader.shared(self.tables.stacks)?;
        let mut trace: FunctionTrace = self.trace.restore(&reader)?;
        // Version 1 did not say so, but only the built-in backend's steps are whole and have rules.
        for stage in trace.stages.iter_mut().filter(|_| version == 1) {
            stage.has_whole_steps = stage.steps.iter().all(|step| step.rule.is_some());
        }
        Ok(trace)
    }
}

impl Reader {
    fn shared<M>(&self, table: Vec<impl Mirror<M>>) -> Result<Vec<Arc<M>>> {
        let entries = table.into_iter();
        entries
            .map(|entry| entry.restore(self).map(Arc::new))
            .collect()
    }
}

impl Mirror<Graph> for StoredGraph {
    fn store(graph: &Graph, writer: &mut Writer) -> Self {
        let nodes = graph.nodes().iter();
        Self {
            nodes: nodes.map(|node| NodeAt::store(node, writer)).collect(),
            root: Mirror::store(&graph.root(), writer),
        }
    }

    fn restore(self, reader: &Reader) -> Result<Graph> {
        let root = self.root.restore(reader)?;
        Ok(Graph::new(self.nodes.restore(reader)?, root))
    }
}

macro_rules! position_in {
    ($table:ident: $name:ident => $model:ty) => {
        #[derive(Serialize, Deserialize)]
        pub(super) struct $name(usize);

        impl Mirror<Arc<$model>> for $name {
            fn store(model: &Arc<$model>, writer: &mut Writer) -> Self {
                let address = Arc::as_ptr(model).cast();
                if let Some(&position) = writer.positions.get(&address) {
                    return Self(position);
                }
                let entry = Mirror::<$model>::store(model, writer);
                let position = writer.tables.$table.len();
                writer.tables.$table.push(entry);
                writer.positions.insert(address, position);
                Self(position)
            }

            fn restore(self, reader: &Reader) -> Result<Arc<$model>> {
                let (table, position) = (stringify!($table), self.0);
                let entry = reader.$table.get(position).cloned();
                entry.ok_or_else(|| damaged(format!("its {table} have no entry {position}")))
            }
        }
    };
}

position_in!(nodes: NodeAt => Node);
position_in!(graphs: GraphAt => Graph);
position_in!(instructions: InstructionAt => Instruction);
position_in!(headers: HeaderAt => BlockHeader);
position_in!(stacks: StackAt => Stack);
