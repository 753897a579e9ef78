//! What generic opcodes, flags and stages are.

use std::collections::HashMap;
use std::sync::LazyLock;

use dagdbg_trace::{Node, OpcodeKind, StageName};
use serde::Deserialize;

use super::{Fact, Section};
use crate::phrase::{Phrase, Role};

#[derive(Deserialize)]
struct Glossary {
    opcodes: Vec<Entry>,
    flags: HashMap<String, String>,
    stages: HashMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    names: Vec<String>,
    #[serde(default)]
    operands: Vec<String>,
    text: String,
}

static GLOSSARY: LazyLock<Glossary> = LazyLock::new(|| {
    toml::from_str(include_str!("glossary.toml")).expect("the glossary is well formed")
});

/// About a node's opcode, and each of its flags.
pub(super) fn of_node(node: &Node) -> Vec<Fact<'static>> {
    let opcode = match node.kind {
        OpcodeKind::Target => Some(
            "The target's own node. Only its lowering makes it, and only its patterns select it.",
        ),
        _ => entry(node).map(|entry| entry.text.as_str()),
    };
    let flags = node.flags.words().filter_map(|flag| {
        let text = GLOSSARY.flags.get(flag)?;
        Some(Phrase::of(Role::Keyword, format_args!("{flag} ")).with(Role::Text, text))
    });
    let opcode = opcode.map(|text| Phrase::of(Role::Text, text));
    let lines = opcode.into_iter().chain(flags);
    lines.map(|line| Section::Meaning.fact(line)).collect()
}

pub(super) fn of_stage(stage: &StageName) -> Option<Fact<'static>> {
    let text = GLOSSARY.stages.get(stage.as_str())?;
    Some(Section::Stage.fact(Phrase::of(Role::Dim, text)))
}

/// What an operand is for, in a word.
pub(super) fn role(node: &Node, operand: usize) -> Option<&'static str> {
    let role = entry(node)?.operands.get(operand)?;
    (!role.is_empty()).then_some(role)
}

fn entry(node: &Node) -> Option<&'static Entry> {
    let mut entries = GLOSSARY.opcodes.iter();
    let entry = entries.find(|entry| entry.names.iter().any(|name| *name == node.opcode));
    entry.filter(|_| node.kind == OpcodeKind::Generic)
}

#[cfg(test)]
mod tests {
    use dagdbg_trace::NodeId;

    use super::*;

    #[test]
    fn every_stage_is_explained() {
        for stage in StageName::STANDARD.iter().chain(&StageName::VECTOR_STAGES) {
            assert!(of_stage(stage).is_some(), "{stage}");
        }
    }

    #[test]
    fn every_opcode_of_the_built_in_backend_is_explained() {
        let table = include_str!("../../../backend/codegen/src/opcode.rs");
        let names = table
            .lines()
            .filter_map(|line| line.split_once(" = \"")?.1.strip_suffix("\","));
        // A condition is printed by its own name.
        let names: Vec<_> = names
            .map(|name| name.replace("CondCode", "seteq"))
            .collect();
        assert!(names.len() > 50);
        for name in names {
            assert!(
                entry(&Node::new(NodeId(0), name.as_str().into())).is_some(),
                "{name}"
            );
        }
    }
}
