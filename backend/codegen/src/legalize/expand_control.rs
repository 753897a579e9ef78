//! Expansions of selects and branches, and of the nodes that move the stack pointer.

use dagdbg_trace::{NodeId, ValueType};
use smallvec::smallvec;

use super::expand::{Expansion, one};
use crate::calls::CallSequence;
use crate::dag::{Access, Dag, ENTRY, Payload, Place, Value, result};
use crate::opcode::Condition;
use crate::opcode::Opcode::*;
use crate::symbol::SymbolName;

pub(super) fn expand(dag: &mut Dag<'_>, node: NodeId) -> Option<Expansion> {
    comparison(dag, node)
        .or_else(|| stack(dag, node))
        .or_else(|| through_memory(dag, node))
}

/// Moves a comparison into or out of the node that acts on it.
fn comparison(dag: &mut Dag<'_>, node: NodeId) -> Option<Expansion> {
    let (ty, operands) = (dag[node].types[0], dag[node].operands.clone());
    let is_set = |dag: &mut Dag<'_>, flag| {
        [
            dag.constant(dag.ty(flag), 0),
            dag.condition_code(Condition::Ne),
        ]
    };
    match (dag[node].opcode, &operands[..]) {
        (SetCC, &[left, right, code]) => {
            let [yes, no] = [1, 0].map(|value| dag.constant(ty, value));
            one(
                dag.unfolded(SelectCC, ty, &[left, right, yes, no, code]),
                "a select_cc of 1 and 0",
            )
        }
        (Select, &[flag, yes, no]) => {
            let [zero, code] = is_set(dag, flag);
            one(
                dag.unfolded(SelectCC, ty, &[flag, zero, yes, no, code]),
                "a select_cc that compares with 0",
            )
        }
        (BrCond, &[chain, flag, target]) => {
            let [zero, code] = is_set(dag, flag);
            one(
                dag.unfolded(BrCC, ty, &[chain, code, flag, zero, target]),
                "a br_cc that compares with 0",
            )
        }
        (SelectCC, &[left, right, yes, no, code]) => {
            let flag = dag.compare_by(code, left, right);
            one(dag.select(flag, yes, no), "a setcc and a select")
        }
        (BrCC, &[chain, code, left, right, target]) => {
            let flag = dag.compare_by(code, left, right);
            one(
                dag.unfolded(BrCond, ValueType::Chain, &[chain, flag, target]),
                "a setcc and a brcond",
            )
        }
        _ => None,
    }
}

/// The markers of a call keep any real call from being under way while the stack pointer moves.
fn stack(dag: &mut Dag<'_>, node: NodeId) -> Option<Expansion> {
    let (opcode, operands) = (dag[node].opcode, dag[node].operands.clone());
    if !matches!(opcode, DynamicStackAlloc | StackSave | StackRestore) {
        return None;
    }
    let target = dag.context.target;
    let stack_pointer = target.abi.stack_pointer?.into();
    let (sequence, chain) = CallSequence::start(dag, operands[0], 0);
    let end = |dag: &mut Dag<'_>, chain| result(sequence.end(dag, chain, None), 0);
    if opcode == StackRestore {
        let chain = dag.copy_to_register(chain, stack_pointer, operands[1]);
        return one(end(dag, chain), "a copy to the stack pointer");
    }
    let top = dag.copy_from_register(chain, stack_pointer, target.pointer_type);
    let chain = result(top.node, 1);
    if opcode == StackSave {
        return Some((
            smallvec![top, end(dag, chain)],
            "a copy of the stack pointer",
        ));
    }
    let mut address = dag.binary(Sub, top, operands[1]);
    if let Some(align) = dag
        .as_constant(operands[2])
        .filter(|align| !align.is_zero())
    {
        address = dag.with_constant(And, address, (-align).signed());
    }
    let chain = dag.copy_to_register(chain, stack_pointer, address);
    Some((
        smallvec![address, end(dag, chain)],
        "a move of the stack pointer",
    ))
}

fn through_memory(dag: &mut Dag<'_>, node: NodeId) -> Option<Expansion> {
    let target = dag.context.target;
    let word = |base: &'static str| {
        let place = Place {
            base: base.into(),
            ..Place::aligned(target.pointer_bytes())
        };
        Access::new(target.pointer_type, place)
    };
    match (dag[node].opcode, &dag[node].operands.clone()[..]) {
        (BrJt, &[chain, table, index]) => {
            let offset = dag.shift(Shl, index, target.pointer_bytes().ilog2());
            let entry = dag.binary(Add, offset, table);
            let [address, chain] = dag.load(chain, entry, word("jump-table"));
            let jump = dag.unfolded(BrInd, ValueType::Chain, &[chain, address]);
            one(jump, "a load from the table, and a jump to that address")
        }
        (VaStart, &[chain, list]) => {
            let first = dag.frame_address(dag.frame.first_vararg?);
            let stored = dag.store(chain, first, list, word(""));
            one(
                stored,
                "a store of the address of the first variadic argument",
            )
        }
        (Constant | ConstantFP, []) => one(
            load_from_pool(dag, node)?,
            "cheaper to load than to compute",
        ),
        (GlobalTLSAddress, []) => {
            let symbol = dag[node].payload.clone();
            let global = dag.leaf(GlobalAddress, target.pointer_type, symbol);
            one(global, "a plain address where there is only one thread")
        }
        (DebugTrap, &[chain]) => one(dag.unfolded(Trap, ValueType::Chain, &[chain]), "a trap"),
        _ => None,
    }
}

fn load_from_pool(dag: &mut Dag<'_>, constant: NodeId) -> Option<Value> {
    let Payload::Constant(int) = dag[constant].payload else {
        return None;
    };
    let (bits, value) = (int.bits(), i64::try_from(int.signed()).ok()?);
    let address = dag.symbol(ConstantPool, SymbolName::Pooled { bits, value });
    let place = Place {
        base: "constant-pool".into(),
        ..Place::aligned((bits / 8).into())
    };
    Some(dag.load(ENTRY, address, Access::new(dag[constant].types[0], place))[0])
}
