//! What the IR tells about where a pointer points.

use dagdbg_ir::{
    CastOp, Constant, ConstantExpr, ConstantKind, GlobalKind, InstructionKind, Linkage, Module,
    Operand,
};
use dagdbg_trace::Name;

use super::Builder;
use crate::context::Context;
use crate::dag::Place;
use crate::layout::constant_offset;
use crate::text::text;

/// How many casts and constant offsets are looked through to find the object behind a pointer.
const MAX_POINTER_STEPS: usize = 8;

impl Builder<'_, '_> {
    pub(super) fn place(&self, pointer: &Operand, align: u64) -> Place {
        let context = self.dag.context;
        let base = match pointer {
            _ if !context.recording => Name::default(),
            Operand::Local(id) => text!("%ir.{}", self.info.body.value(*id).name),
            Operand::Constant(constant) => match constant.kind {
                ConstantKind::Global(id) => text!("@{}", context.module.global(id).name),
                _ => text!("`{}`", spell(context.module, constant)),
            },
        };
        Place {
            base,
            ..Place::aligned(align.max(1))
        }
    }

    /// How many bytes certainly exist from `pointer` on, if it points into a known object.
    pub(super) fn bytes_behind(&self, pointer: &Operand) -> Option<u64> {
        let Context { module, target, .. } = self.dag.context;
        let (object, offset) = self.underlying_object(pointer)?;
        let size = match object {
            Operand::Local(id) => self.dag.frame.size(self.info.stack_objects.get(&id)?.index),
            Operand::Constant(Constant {
                kind: ConstantKind::Global(id),
                ..
            }) => {
                let global = module.global(id);
                let exists = matches!(global.kind, GlobalKind::Variable(_))
                    && global.linkage != Linkage::ExternWeak;
                exists.then(|| target.layout.alloc_size(module, &global.value_type))?
            }
            Operand::Constant(_) => return None,
        };
        size.checked_sub(offset.try_into().ok()?)
    }

    /// What `pointer` is a constant number of bytes from, and that number.
    pub(super) fn underlying_object(&self, pointer: &Operand) -> Option<(Operand, i64)> {
        let (mut object, mut total) = (pointer.clone(), 0i64);
        for _ in 0..MAX_POINTER_STEPS {
            match self.pointer_step(&object) {
                Some((base, offset)) => (object, total) = (base, total.checked_add(offset)?),
                None => return Some((object, total)),
            }
        }
        None
    }

    /// The pointer that this one is a cast of, or a constant number of bytes from.
    fn pointer_step(&self, pointer: &Operand) -> Option<(Operand, i64)> {
        let context = self.dag.context;
        match pointer {
            Operand::Local(id) => instruction_step(context, &self.info.body.definition(*id)?.kind),
            Operand::Constant(constant) => {
                let (base, offset) = constant_step(context, constant)?;
                Some((Operand::Constant(base.clone()), offset))
            }
        }
    }
}

fn instruction_step(context: Context<'_>, kind: &InstructionKind) -> Option<(Operand, i64)> {
    match kind {
        InstructionKind::Cast { op, value } if *op == CastOp::Bitcast => Some((value.clone(), 0)),
        InstructionKind::GetElementPtr {
            source_type,
            base,
            indices,
            ..
        } => {
            let indices = indices.iter().map(Operand::as_constant);
            let offset =
                constant_offset(context.module, &context.target.layout, source_type, indices)?;
            Some((base.clone(), offset))
        }
        _ => None,
    }
}

fn constant_step<'c>(context: Context<'_>, constant: &'c Constant) -> Option<(&'c Constant, i64)> {
    let ConstantKind::Expr(expression) = &constant.kind else {
        return None;
    };
    match &**expression {
        ConstantExpr::Cast { op, value } if *op == CastOp::Bitcast => Some((value, 0)),
        ConstantExpr::GetElementPtr {
            source_type,
            base,
            indices,
            ..
        } => {
            let indices = indices.iter().map(Some);
            let offset =
                constant_offset(context.module, &context.target.layout, source_type, indices)?;
            Some((base, offset))
        }
        _ => None,
    }
}

/// A constant address with its type, as the IR spells the usual ones.
fn spell(module: &Module, constant: &Constant) -> String {
    let value = match &constant.kind {
        ConstantKind::Global(id) => format!("@{}", module.global(*id).name),
        ConstantKind::Int(_) => constant.as_signed().unwrap_or_default().to_string(),
        ConstantKind::Null => "null".to_owned(),
        ConstantKind::Expr(expression) => match &**expression {
            ConstantExpr::Cast { op, value } => {
                format!("{op} ({} to {})", spell(module, value), constant.ty)
            }
            ConstantExpr::GetElementPtr {
                source_type,
                base,
                indices,
                inbounds,
            } => {
                let operands: Vec<_> = [base]
                    .into_iter()
                    .chain(indices)
                    .map(|part| spell(module, part))
                    .collect();
                let inbounds = if *inbounds { "inbounds " } else { "" };
                format!(
                    "getelementptr {inbounds}({source_type}, {})",
                    operands.join(", ")
                )
            }
            _ => "...".to_owned(),
        },
        _ => "undef".to_owned(),
    };
    format!("{} {value}", constant.ty)
}
