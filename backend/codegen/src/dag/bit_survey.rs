//! The known bits of a whole DAG, for a trace.
//!
//! Asking node by node would go through the same operands again and again. This gets the same
//! answers in rounds, each of which looks one operand deeper. Of most nodes nothing is known, so a
//! later round asks only the users of those that the last one learnt something about.

use dagdbg_trace::{self as trace, NodeId};
use rustc_hash::FxHashMap;

use super::known_bits::MAX_DEPTH;
use super::{Dag, KnownBits, Value, result};
use crate::opcode::Opcode;
use crate::types::is_plain_integer;

#[derive(Clone, Copy, PartialEq)]
struct Answer {
    known: KnownBits,
    sign_bits: u32,
}

/// About first results. Constants and the nodes of which nothing is known are absent.
type Answers = FxHashMap<NodeId, Answer>;

impl Dag<'_> {
    /// For the nodes of which anything is known, in order. A constant speaks for itself.
    pub(crate) fn survey_known_bits(&self) -> Vec<(Value, trace::KnownBits)> {
        let mut answers = Answers::default();
        let mut asked = Vec::with_capacity(self.id_count());
        asked.extend(self.live_nodes().filter(|id| self.may_tell(*id)));
        for _ in 0..MAX_DEPTH {
            let news = |node: NodeId| {
                let answer = self.deeper_answer(result(node, 0), &answers);
                (answer != self.answer(result(node, 0), &answers)).then_some((node, answer))
            };
            let learnt: Vec<_> = asked.drain(..).filter_map(news).collect();
            for (node, answer) in learnt {
                answers.insert(node, answer);
                asked.extend(self.users(node).filter(|user| self.may_tell(*user)));
            }
            asked.sort_unstable();
            asked.dedup();
        }
        let describe = |(node, answer): (_, Answer)| Some((result(node, 0), answer.describe()?));
        let mut described: Vec<_> = answers.into_iter().filter_map(describe).collect();
        described.sort_unstable_by_key(|(value, _)| *value);
        described
    }

    fn may_tell(&self, node: NodeId) -> bool {
        let node = &self[node];
        !matches!(node.opcode, Opcode::Machine(_) | Opcode::CopyFromReg)
            && !node.operands.is_empty()
            && is_plain_integer(node.types[0])
    }

    /// What the rounds so far have found.
    fn answer(&self, value: Value, answers: &Answers) -> Answer {
        if let Some(known) = self.as_constant(value).map(KnownBits::of) {
            let sign_bits = known.sign_bits();
            return Answer { known, sign_bits };
        }
        match answers.get(&value.node) {
            Some(answer) if value.result == 0 => *answer,
            _ => Answer {
                known: KnownBits::unknown(self.bits(value)),
                sign_bits: 1,
            },
        }
    }

    fn deeper_answer(&self, value: Value, answers: &Answers) -> Answer {
        let ask = |operand| self.answer(operand, answers);
        Answer {
            known: self.known_bits_given(value, |operand| ask(operand).known),
            sign_bits: self.sign_bits_given(value, |operand| ask(operand).sign_bits),
        }
    }
}

impl Answer {
    fn describe(self) -> Option<trace::KnownBits> {
        let described = trace::KnownBits {
            zeros: self.known.zeros.unsigned(),
            ones: self.known.ones.unsigned(),
            sign_bits: self.sign_bits.max(self.known.sign_bits()),
        };
        (described.zeros | described.ones != 0 || described.sign_bits > 1).then_some(described)
    }
}
