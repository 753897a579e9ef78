//! Aliases must end somewhere, so that following them does too.

use crate::{Constant, ConstantExpr, ConstantKind, GlobalId, GlobalKind, Module};

/// An alias that leads back to itself, if there is one.
pub(crate) fn find_alias_cycle(module: &Module) -> Option<GlobalId> {
    let mut reached_from = vec![None; module.global_count()];
    for (start, _) in module.globals() {
        let mut next = Some(start);
        while let Some(id) = next {
            match reached_from[id.index()].replace(start) {
                Some(earlier) if earlier == start => return Some(id),
                Some(_) => break,
                None => {}
            }
            next = match &module.global(id).kind {
                GlobalKind::Alias(target) => base_global(target),
                _ => None,
            };
        }
    }
    None
}

fn base_global(constant: &Constant) -> Option<GlobalId> {
    match &constant.kind {
        ConstantKind::Global(id) => Some(*id),
        ConstantKind::Expr(expression) => match &**expression {
            ConstantExpr::GetElementPtr { base, .. } => base_global(base),
            ConstantExpr::Cast { value, .. } => base_global(value),
            ConstantExpr::Binary { left, right, .. } => {
                base_global(left).or_else(|| base_global(right))
            }
            _ => None,
        },
        _ => None,
    }
}
