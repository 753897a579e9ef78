//! Graphviz, drawn as llc's `-view-*-dags` flags draw it: operands on top, results below.

use std::fmt;

use super::{Selection, dag_title};
use crate::{EdgeKind, FunctionTrace, Graph, MachineFunction, Node, Schedule, State};

pub(super) fn function(trace: &FunctionTrace, selection: &Selection) -> String {
    let mut graphs = Vec::new();
    for stage in selection.stages(trace) {
        for (block, state) in selection.dags(trace, stage) {
            let title = dag_title(trace, stage, block);
            graphs.push(match &state.schedule {
                Some(schedule) => digraph(&title, |f| write_units(f, schedule, &state.graph)),
                None => digraph(&title, |f| write_dag(f, &state.graph)),
            });
        }
        if let State::Machine(code) = &stage.state {
            let title = format!("{}: '{}'", stage.title(), trace.name);
            graphs.push(digraph(&title, |f| write_blocks(f, code)));
        }
    }
    graphs.join("\n")
}

fn digraph(title: &str, body: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result) -> String {
    let (title, body) = (escaped(title, QUOTED), fmt::from_fn(body));
    format!("digraph \"{title}\" {{\n  label=\"{title}\";\n{body}}}\n")
}

fn write_dag(f: &mut fmt::Formatter<'_>, graph: &Graph) -> fmt::Result {
    writeln!(f, "  rankdir=BT;\n  node [shape=Mrecord];")?;
    for node in graph.nodes() {
        writeln!(f, "  {} [label=\"{}\"];", node.id, record(node))?;
        for (index, &operand) in node.operands.iter().enumerate() {
            let (to, result) = (operand.node, operand.result);
            let style = edge_style(graph.edge_kind(operand));
            writeln!(f, "  {}:o{index} -> {to}:r{result}{style};", node.id)?;
        }
    }
    let Some(root) = graph.root() else {
        return Ok(());
    };
    let style = edge_style(graph.edge_kind(root));
    writeln!(f, "  root [shape=plaintext, label=\"GraphRoot\"];")?;
    writeln!(f, "  root -> {}:r{}{style};", root.node, root.result)
}

fn record(node: &Node) -> String {
    let operands = (0..node.operands.len()).map(|index| format!("<o{index}>{index}"));
    let results = node.types.iter().enumerate();
    let results = results.map(|(index, ty)| format!("<r{index}>{}", escaped(ty, RECORD)));
    let name = escaped(format_args!("{}{}", node.opcode, node.details()), RECORD);
    let rows = [
        ports(operands),
        Some(name),
        Some(node.id.to_string()),
        ports(results),
    ];
    let rows: Vec<_> = rows.into_iter().flatten().collect();
    format!("{{{}}}", rows.join("|"))
}

fn ports(cells: impl Iterator<Item = String>) -> Option<String> {
    let cells: Vec<_> = cells.collect();
    (!cells.is_empty()).then(|| format!("{{{}}}", cells.join("|")))
}

fn write_units(f: &mut fmt::Formatter<'_>, schedule: &Schedule, graph: &Graph) -> fmt::Result {
    writeln!(f, "  rankdir=BT;\n  node [shape=box];")?;
    for unit in &schedule.units {
        write!(f, "  su{} [label=\"{}\\l", unit.id.0, unit.id)?;
        for node in unit.nodes.iter().filter_map(|&id| graph.node(id)) {
            write!(f, "{}\\l", escaped(graph.line(node), QUOTED))?;
        }
        writeln!(f, "\"];")?;
        for edge in &unit.predecessors {
            let style = edge_style(edge.kind);
            writeln!(f, "  su{} -> su{}{style};", unit.id.0, edge.unit.0)?;
        }
    }
    Ok(())
}

fn write_blocks(f: &mut fmt::Formatter<'_>, code: &MachineFunction) -> fmt::Result {
    writeln!(f, "  node [shape=box];")?;
    for block in &code.blocks {
        let (number, label) = (block.header.number.0, block.header.label());
        write!(f, "  bb{number} [label=\"{}:\\l", escaped(label, QUOTED))?;
        for instruction in &block.instructions {
            write!(f, "  {}\\l", escaped(instruction, QUOTED))?;
        }
        writeln!(f, "\"];")?;
        for next in &block.header.successors {
            writeln!(f, "  bb{number} -> bb{};", next.0)?;
        }
    }
    Ok(())
}

fn edge_style(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Data => "",
        EdgeKind::Chain => " [color=blue, style=dashed]",
        EdgeKind::Glue => " [color=red, style=bold]",
    }
}

/// What has a meaning in any quoted string, and in the label of a record.
const QUOTED: &str = "\"\\";
const RECORD: &str = "\"\\{}|<>";

fn escaped(text: impl fmt::Display, special: &str) -> String {
    let mut output = String::new();
    for character in text.to_string().chars() {
        match character {
            '&' => output.push_str("&amp;"),
            _ if special.contains(character) => output.extend(['\\', character]),
            _ if character.is_control() => output += &format!("\\\\{:02X}", u32::from(character)),
            _ => output.push(character),
        }
    }
    output
}
