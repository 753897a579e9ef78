//! The opcodes that a description's `SDNode`s name.

use dagdbg_tablegen::{RecordId, Records};
use dagdbg_trace::Name;
use rustc_hash::FxHashMap;

use super::fields::{Def, Loaded};
use crate::opcode::{Opcode, TargetNode};

#[derive(Default)]
pub(crate) struct Nodes {
    names: Vec<Name>,
    opcodes: FxHashMap<RecordId, Opcode>,
    /// What patterns call each opcode.
    operators: FxHashMap<Opcode, Name>,
}

impl Nodes {
    pub(super) fn read(records: &Records) -> Loaded<Self> {
        let mut nodes = Self::default();
        for def in Def::all(records, "SDNode") {
            let name = def.string("Opcode")?;
            let opcode = match name.strip_prefix("ISD::") {
                Some(generic) => Opcode::generic(generic)
                    .ok_or_else(|| def.error(format!("this backend has no node `{name}`")))?,
                None => Opcode::Target(nodes.intern(name)),
            };
            nodes.opcodes.insert(def.id, opcode);
            nodes.operators.entry(opcode).or_insert(def.name().into());
        }
        Ok(nodes)
    }

    fn intern(&mut self, name: &str) -> TargetNode {
        let position = self
            .names
            .iter()
            .position(|known| known == name)
            .unwrap_or_else(|| {
                self.names.push(name.into());
                self.names.len() - 1
            });
        TargetNode(position as u32)
    }

    pub(super) fn opcode(&self, def: Def<'_>) -> Loaded<Opcode> {
        let opcode = self.opcodes.get(&def.id).copied();
        opcode.ok_or_else(|| def.error(format!("`{}` is used as an `SDNode`", def.name())))
    }

    /// What patterns call an opcode, if they can name it.
    pub(crate) fn operator(&self, opcode: Opcode) -> Option<&Name> {
        self.operators.get(&opcode)
    }

    pub(crate) fn name(&self, node: TargetNode) -> &Name {
        &self.names[node.0 as usize]
    }
}
