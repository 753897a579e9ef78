//! What the tracer records from a release build, held against the same LLVM's own log.

use std::collections::BTreeMap;
use std::path::Path;

use dagdbg_trace::{DagId, FunctionTrace, NodeId, StageName, State};

use crate::round_trip::portable_ir;
use crate::{record, with_assertions};

/// Debian's llc-14 and the one with assertions are both 14.0.6, so they make the same nodes. Ids
/// are right if they pair up one to one over all stages, although addresses are used again.
#[test]
fn short_ids_pair_up_with_llvms_own() {
    for target in ["riscv32", "msp430"] {
        let (ir, triple) = (portable_ir(target), format!("-mtriple={target}"));
        let logged = record(&with_assertions(14), &ir, &[&triple]);
        let recorded = record(Path::new("llc-14"), &ir, &[&triple]);
        for (logged, recorded) in logged.iter().zip(&recorded) {
            let (theirs, ours) = (nodes(logged), nodes(recorded));
            assert!(
                !theirs.is_empty() && theirs.len() == ours.len(),
                "{target}: {}",
                logged.name
            );
            let (mut forwards, mut backwards) = (BTreeMap::new(), BTreeMap::new());
            for ((their_id, their_place), (our_id, our_place)) in theirs.iter().zip(&ours) {
                assert_eq!(their_place, our_place);
                assert_eq!(
                    *forwards.entry(their_id).or_insert(our_id),
                    our_id,
                    "{our_place}"
                );
                assert_eq!(
                    *backwards.entry(our_id).or_insert(their_id),
                    their_id,
                    "{our_place}"
                );
            }
        }
    }
}

/// Every node but the leaves, in the order of the dumps, with its stage and opcode.
fn nodes(trace: &FunctionTrace) -> Vec<((DagId, NodeId), String)> {
    let mut nodes = Vec::new();
    for stage in trace
        .stages
        .iter()
        .filter(|stage| stage.name != StageName::SCHED)
    {
        let State::Dags(dags) = &stage.state else {
            continue;
        };
        for state in dags {
            for node in state.graph.nodes().iter().filter(|node| !node.is_leaf()) {
                let block = trace.dags[state.dag.0 as usize].number;
                nodes.push((
                    (state.dag, node.id),
                    format!("{} {block} {}", stage.name, node.opcode),
                ));
            }
        }
    }
    nodes
}
