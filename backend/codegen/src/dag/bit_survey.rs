//! The known bits of a whole DAG, for a trace.
//!
//! Asking node by node would go through the same operands again and again. This works up from the
//! greatest depth instead, and gets the same answers in one pass for each depth.

use dagdbg_trace::{self as trace, Graph, ValueType};

use super::known_bits::MAX_DEPTH;
use super::{Dag, KnownBits, Value, result};

/// By node id: the known bits and the sign bits of its first result.
type Answers = Vec<Option<(KnownBits, u32)>>;

impl Dag<'_> {
    /// For the nodes of a snapshot of which anything is known. A constant speaks for itself.
    pub(crate) fn survey_known_bits(&self, graph: &Graph) -> Vec<(Value, trace::KnownBits)> {
        let firsts = graph.nodes().iter().map(|node| result(node.id, 0));
        let is_integer =
            |value: &Value| matches!(self[value.node].types[..], [ValueType::Integer(..=128), ..]);
        let mut values: Vec<_> = firsts.filter(is_integer).collect();
        values.sort_unstable();
        let answer = |deeper, depth| self.answers_at(&values, depth, &deeper);
        let answers = (0..=MAX_DEPTH).rev().fold(Answers::new(), answer);
        values.retain(|value| !self[value.node].operands.is_empty());
        let describe = |value: Value| {
            let (known, sign_bits) = answers[value.node.0 as usize]?;
            let described = trace::KnownBits {
                zeros: known.zeros.unsigned(),
                ones: known.ones.unsigned(),
                sign_bits: sign_bits.max(known.sign_bits()),
            };
            let tells = described.zeros | described.ones != 0 || described.sign_bits > 1;
            tells.then_some((value, described))
        };
        values.into_iter().filter_map(describe).collect()
    }

    fn answers_at(&self, values: &[Value], depth: u32, deeper: &Answers) -> Answers {
        let ask = |operand: Value| {
            let answer = deeper[operand.node.0 as usize].filter(|_| operand.result == 0);
            answer.unwrap_or_else(|| (KnownBits::unknown(self.bits(operand)), 1))
        };
        let mut answers = vec![None; self.id_count()];
        for &value in values {
            answers[value.node.0 as usize] = Some((
                self.known_bits_given(value, depth, |operand| ask(operand).0),
                self.sign_bits_given(value, depth, |operand| ask(operand).1),
            ));
        }
        answers
    }
}
