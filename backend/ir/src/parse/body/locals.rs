//! A function's values and labels, which share one namespace and may be used before they are
//! defined.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::parse::function::Numbering;
use crate::text::Span;
use crate::{BlockId, Error, Function, InstructionKind, Module, Name, Type, Value, ValueId};

pub(super) struct Locals<'m> {
    module: &'m Module,
    names: FxHashMap<Name, Local>,
    numbering: Numbering,
    values: Vec<Value>,
    /// For each value that is not defined yet, its first use.
    awaited: Vec<Option<Span>>,
    labels: Vec<Label>,
}

#[derive(Clone, Copy)]
enum Local {
    Value(ValueId),
    /// An index into `labels`. A branch holds it as its `BlockId` until all blocks are placed.
    Label(BlockId),
}

struct Label {
    name: Name,
    first_mention: Span,
    block: Option<BlockId>,
}

impl<'m> Locals<'m> {
    pub(super) fn new(module: &'m Module, function: &Function) -> Locals<'m> {
        let mut locals = Locals {
            module,
            names: FxHashMap::default(),
            numbering: Numbering::default(),
            values: Vec::new(),
            awaited: Vec::new(),
            labels: Vec::new(),
        };
        for (id, parameter) in (0..).map(ValueId).zip(&function.parameters) {
            let name = locals.numbering.assign(Some(parameter.name.clone()));
            locals.names.insert(name.clone(), Local::Value(id));
            locals.values.push(Value {
                name,
                ty: parameter.ty.clone(),
                definition: None,
            });
            locals.awaited.push(None);
        }
        locals
    }

    pub(super) fn use_value(&mut self, name: Name, span: Span, ty: &Type) -> Result<ValueId> {
        let id = self.value(name, span, ty)?;
        let value = &self.values[id.index()];
        if value.ty == *ty {
            return Ok(id);
        }
        let verb = if self.awaited[id.index()].is_some() {
            "was used earlier with"
        } else {
            "has"
        };
        let message = format!("`%{}` {verb} type `{}`, not `{ty}`", value.name, value.ty);
        Err(self.error(span, message))
    }

    pub(super) fn define_value(
        &mut self,
        name: Option<Name>,
        span: Span,
        ty: Type,
        place: (BlockId, u32),
    ) -> Result<ValueId> {
        let name = self.numbering.assign(name);
        let id = self.value(name, span, &ty)?;
        let Value {
            name, ty: used_as, ..
        } = &self.values[id.index()];
        match self.awaited[id.index()].take() {
            None => return Err(self.error(span, format!("`%{name}` is defined twice"))),
            Some(first_use) if *used_as != ty => {
                let message = format!("`%{name}` has type `{ty}`, not `{used_as}`");
                return Err(self.error(first_use, message));
            }
            Some(_) => self.values[id.index()].definition = Some(place),
        }
        Ok(id)
    }

    /// Finds a value, or adds one of type `ty` that awaits its definition.
    fn value(&mut self, name: Name, span: Span, ty: &Type) -> Result<ValueId> {
        match self.names.entry(name) {
            Entry::Occupied(entry) => match *entry.get() {
                Local::Value(id) => Ok(id),
                Local::Label(_) => Err(self
                    .module
                    .error(span, format!("`%{}` is a label, not a value", entry.key()))),
            },
            Entry::Vacant(entry) => {
                let id = ValueId(self.values.len() as u32);
                self.values.push(Value {
                    name: entry.key().clone(),
                    ty: ty.clone(),
                    definition: None,
                });
                self.awaited.push(Some(span));
                entry.insert(Local::Value(id));
                Ok(id)
            }
        }
    }

    /// Finds a label, or adds one that awaits its block.
    pub(super) fn label(&mut self, name: Name, span: Span) -> Result<BlockId> {
        match self.names.entry(name) {
            Entry::Occupied(entry) => match *entry.get() {
                Local::Label(id) => Ok(id),
                Local::Value(_) => Err(self
                    .module
                    .error(span, format!("`%{}` is a value, not a label", entry.key()))),
            },
            Entry::Vacant(entry) => {
                let id = BlockId(self.labels.len() as u32);
                self.labels.push(Label {
                    name: entry.key().clone(),
                    first_mention: span,
                    block: None,
                });
                entry.insert(Local::Label(id));
                Ok(id)
            }
        }
    }

    pub(super) fn define_block(
        &mut self,
        name: Option<Name>,
        span: Span,
        block: BlockId,
    ) -> Result<Name> {
        let name = self.numbering.assign(name);
        let label = self.label(name.clone(), span)?;
        match self.labels[label.index()].block.replace(block) {
            Some(_) => Err(self.error(span, format!("the label `%{name}` is defined twice"))),
            None => Ok(name),
        }
    }

    /// The block that a `blockaddress` at `span` names.
    pub(super) fn taken_block(&self, name: &Name, span: Span) -> Result<BlockId> {
        let block = match self.names.get(name) {
            Some(Local::Label(label)) => self.labels[label.index()].block,
            _ => None,
        };
        match block {
            Some(BlockId::ENTRY) => {
                Err(self.error(span, "the entry block's address cannot be taken".to_owned()))
            }
            Some(block) => Ok(block),
            None => Err(self.no_such_block(name, span)),
        }
    }

    /// The block of each label.
    pub(super) fn finish_labels(&self) -> Result<Vec<BlockId>> {
        let block = |label: &Label| {
            label
                .block
                .ok_or_else(|| self.no_such_block(&label.name, label.first_mention))
        };
        self.labels.iter().map(block).collect()
    }

    pub(super) fn finish_values(self) -> Result<Vec<Value>> {
        for (value, awaited) in self.values.iter().zip(&self.awaited) {
            if let Some(span) = awaited {
                return Err(self.error(*span, format!("`%{}` is not defined", value.name)));
            }
        }
        Ok(self.values)
    }

    fn no_such_block(&self, name: &Name, span: Span) -> Error {
        self.error(span, format!("no block has the label `%{name}`"))
    }

    fn error(&self, span: Span, message: String) -> Error {
        self.module.error(span, message)
    }
}

/// Visits every label that an instruction holds.
pub(super) fn for_each_label(kind: &mut InstructionKind, mut visit: impl FnMut(&mut BlockId)) {
    match kind {
        InstructionKind::Br { target } => visit(target),
        InstructionKind::CondBr {
            if_true: first,
            if_false: second,
            ..
        }
        | InstructionKind::Invoke {
            normal: first,
            unwind: second,
            ..
        } => {
            visit(first);
            visit(second);
        }
        InstructionKind::Switch { default, cases, .. } => {
            visit(default);
            cases.iter_mut().for_each(|(_, target)| visit(target));
        }
        InstructionKind::CallBr {
            fallthrough,
            targets,
            ..
        } => {
            visit(fallthrough);
            targets.iter_mut().for_each(visit);
        }
        InstructionKind::IndirectBr { targets, .. }
        | InstructionKind::Other {
            successors: targets,
            ..
        } => targets.iter_mut().for_each(visit),
        InstructionKind::Phi { incoming } => incoming.iter_mut().for_each(|(_, from)| visit(from)),
        _ => {}
    }
}
