//! Softening: a float lives in an integer of its size, and arithmetic is left to the runtime.

mod bits;
mod compare;
mod convert;

use dagdbg_trace::{FloatType, Name, NodeId, TypeAction, ValueType};
use smallvec::smallvec;

use super::{action, commit, types_of};
use crate::calls::call_runtime;
use crate::dag::{Access, Dag, ENTRY, Format, Place, Value, replacing, result};
use crate::description::Action;
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::legalize::{Results, action_type};
use crate::opcode::Opcode::*;
use crate::opcode::{Extension, MathFunction, MathResult};
use crate::text::text;
use crate::types::bits_of;

const FLOAT: ValueType = ValueType::Float(FloatType::F32);

/// Rewrites one node, and remembers what it called for that.
struct Softener<'d, 'a> {
    dag: &'d mut Dag<'a>,
    node: NodeId,
    /// By their usual names.
    helpers: Vec<Name>,
}

/// Whether a node on floats that registers hold is to be done on integers all the same. That can
/// bring in types which are not legal, so it does not wait for the operations' turn.
pub(super) fn is_asked_for(dag: &Dag<'_>, node: NodeId) -> bool {
    if !dag.context.target.has_legal_floats() {
        return false;
    }
    if let Some(access) = dag[node].access() {
        return access.ty.is_float() && access.place.align() < access.bytes();
    }
    let (opcode, ty) = (dag[node].opcode, action_type(dag, node));
    let has_expansion = matches!(opcode, SetCC | Select | SelectCC | BrCC | ConstantFP);
    ty.is_float()
        && match dag.context.action(opcode, ty) {
            Action::Expand => !has_expansion,
            action => action == Action::LibCall,
        }
}

/// Whether a node with a float among its types is softened. If not, its integers are promoted.
pub(super) fn is_needed(dag: &Dag<'_>, node: NodeId) -> bool {
    let is_beyond_registers = |ty| match action(dag, ty) {
        TypeAction::Legal => false,
        TypeAction::Promote(_) => dag[node].opcode == Bitcast,
        _ => true,
    };
    types_of(dag, node).any(is_beyond_registers) || is_asked_for(dag, node)
}

/// `ty` is the first float type among the node's results and operands.
pub(super) fn legalize(dag: &mut Dag<'_>, node: NodeId, ty: ValueType) -> Result<()> {
    if let Some(value) = through_stack(dag, node) {
        let reason = "no instruction moves these bits between the two kinds of registers";
        dag.commit(node, &replacing(node, &[value]), |_| {
            Why::new("through-stack", reason)
        });
        return Ok(());
    }
    match moved(dag, node) {
        Some(values) if dag.context.target.is_legal(ty) => {
            let reason = "the target cannot do this to a float, so it is done to its bits";
            dag.commit(node, &replacing(node, &values), |_| {
                Why::new("soften-float", reason)
            });
            return Ok(());
        }
        Some(values) => return commit(dag, node, Some(values), "soften-float", ty),
        None => {}
    }
    let (value, why) = match bits::rewrite(dag, node).or_else(|| convert::rewrite(dag, node)) {
        Some(rewritten) => rewritten,
        None if is_half(ty) && !matches!(dag[node].opcode, FpExtend | FpRound) => {
            let reason = "the runtime only converts 16-bit floats, so this is done in f32";
            (in_float(dag, node), Why::new("promote-half", reason))
        }
        None => Softener::call_helpers(dag, node, ty)?,
    };
    dag.commit(node, &replacing(node, &[value]), |_| why);
    Ok(())
}

fn is_half(ty: ValueType) -> bool {
    ty.is_float() && bits_of(ty) == 16
}

/// A bitcast between an integer and a float that a register holds.
fn through_stack(dag: &mut Dag<'_>, node: NodeId) -> Option<Value> {
    let [value] = dag.matches(result(node, 0), Bitcast)?;
    let (from, to) = (dag.ty(value), dag[node].types[0]);
    if [from, to]
        .iter()
        .any(|ty| ty.is_float() && !dag.context.target.is_legal(*ty))
    {
        return None;
    }
    let size = to.store_size()?;
    let slot = dag.temporary(size, size);
    // The slot has the stack's alignment at most, and a misaligned float would come back here.
    let place = Place {
        base_align: size,
        ..slot.place
    };
    let stored = dag.store(ENTRY, value, slot.address, Access::new(from, place.clone()));
    Some(dag.load(stored, slot.address, Access::new(to, place))[0])
}

/// The nodes that only move a float, and so can move an integer in its place.
fn moved(dag: &mut Dag<'_>, node: NodeId) -> Option<Results> {
    let (ty, operands) = (dag[node].types[0], dag[node].operands.clone());
    if let Some(store) = dag.as_store(node) {
        let bits = dag.as_integer(store.value);
        let access = store.access.part_as(0, dag.ty(bits));
        let stored = dag.store(store.chain, bits, store.address, access);
        return Some(smallvec![stored]);
    }
    let mut values: Results = match (dag[node].opcode, &operands[..]) {
        (Load, _) => {
            let load = dag.as_load(node)?;
            dag.load(load.chain, load.address, load.access.part(0, bits_of(ty)))
                .into()
        }
        (Bitcast, &[value]) => smallvec![dag.as_integer(value)],
        (Freeze, &[value]) => {
            let bits = dag.as_integer(value);
            smallvec![dag.unary(Freeze, bits)]
        }
        (Select, &[flag, if_true, if_false]) => {
            let [if_true, if_false] = [if_true, if_false].map(|value| dag.as_integer(value));
            smallvec![dag.select(flag, if_true, if_false)]
        }
        _ => return None,
    };
    dag.link(node, values[0].node);
    values[0] = dag.bitcast(values[0], ty);
    Some(values)
}

/// The same operation, with `f32` for each 16-bit float.
fn in_float(dag: &mut Dag<'_>, node: NodeId) -> Value {
    let (ty, mut operands) = (dag[node].types[0], dag[node].operands.clone());
    for operand in &mut operands {
        if is_half(dag.ty(*operand)) {
            *operand = dag.resize_float(*operand, FLOAT);
        }
    }
    let wide = if is_half(ty) { FLOAT } else { ty };
    let value = result(dag.node_like(node, &[wide], &operands), 0);
    dag.link(node, value.node);
    dag.resize_float(value, ty)
}

impl Softener<'_, '_> {
    fn call_helpers(dag: &mut Dag<'_>, node: NodeId, ty: ValueType) -> Result<(Value, Why)> {
        let mut softener = Softener {
            dag,
            node,
            helpers: Vec::new(),
        };
        let value = softener.operation(Format::of(ty).mode)?;
        let Softener { dag, helpers, .. } = softener;
        let renamed = |usual: &Name| dag.context.target.abi.renamed_libcall(usual);
        let names = helpers
            .iter()
            .map(|usual| renamed(usual).map_or(usual, |it| &it.name));
        let names = Vec::from_iter(names.map(Name::as_str)).join(" and ");
        let reason = text!("{} on {ty} is left to {names}", dag.opcode_name(node));
        let location = helpers.first().and_then(renamed).map(|it| &it.location);
        Ok((value, Why::new("soften-libcall", reason).at_any(location)))
    }

    fn operation(&mut self, mode: &str) -> Result<Value> {
        let node = &self.dag[self.node];
        let (opcode, ty, operands) = (node.opcode, node.types[0], node.operands.clone());
        let stem = match (opcode, &operands[..]) {
            (FAdd, _) => "add",
            (FSub, _) => "sub",
            (FMul, _) => "mul",
            (FDiv, _) => "div",
            (FPowI, _) => return self.call(&format!("__powi{mode}2"), &operands, ty),
            (Math(function), _) => return self.math(function, &operands, ty),
            (SetCC, &[left, right, code]) => return self.compare([left, right], code, ty),
            (FpExtend | FpRound, &[value, ..]) => return self.resize(value, ty),
            (FpToSint | FpToUint, &[value]) => return self.float_to_integer(opcode, value, ty),
            (SintToFp | UintToFp, &[value]) => return self.integer_to_float(opcode, value, ty),
            _ => {
                return Err(Fault::bug(format!(
                    "no rule softens {}",
                    self.dag.show(self.node)
                )));
            }
        };
        self.call(&format!("__{stem}{mode}3"), &operands, ty)
    }

    fn math(&mut self, function: MathFunction, operands: &[Value], ty: ValueType) -> Result<Value> {
        let suffix = Format::c_suffix(self.dag.ty(operands[0]));
        let name = format!("{}{suffix}", function.c_name());
        let long = bits_of(self.dag.context.target.pointer_type).max(32);
        let returned = match function.result() {
            MathResult::Float => return self.call(&name, operands, ty),
            MathResult::Long => ValueType::Integer(long),
            MathResult::LongLong => ValueType::Integer(64),
        };
        let value = self.call(&name, operands, returned)?;
        Ok(self.dag.resize(Extension::Sign, value, ty))
    }

    /// A helper touches no memory, so the call hangs off the entry.
    fn call(&mut self, name: &str, arguments: &[Value], ty: ValueType) -> Result<Value> {
        let lowered = call_runtime(self.dag, ENTRY, name, arguments, Some(ty))?;
        self.dag.link(self.node, lowered.node);
        self.helpers.push(name.into());
        lowered.value()
    }
}
