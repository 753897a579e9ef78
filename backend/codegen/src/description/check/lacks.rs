//! The parts that a description still lacks, besides patterns for its operations.

use crate::description::machine_rules::OperandTest;
use crate::description::{Description, Properties};
use crate::opcode::{MachineOpcode, Opcode, Request};

impl Description {
    /// Without these, nothing can be compiled.
    pub(crate) fn lacking_essentials(&self) -> Vec<String> {
        let class = format!(
            "a RegisterClass of {}, to hold addresses",
            self.pointer_type
        );
        let parts = [
            (
                self.has_layout,
                "`DataLayout` in the Target, such as \"e-p:32:32-i64:64-n32-S64\"",
            ),
            (
                self.registers.class_for(self.pointer_type).is_some(),
                &class,
            ),
        ];
        absent(parts)
    }

    /// Each is a noun phrase that says what to write.
    pub(crate) fn lacking_parts(&self) -> Vec<String> {
        let (abi, options) = (&self.abi, &self.options);
        let has_pattern = |opcode: Opcode| !self.patterns.for_root(opcode).is_empty();
        let pattern_for = |opcode| {
            let node = self.nodes.operator(opcode).map_or("?", |it| it.as_str());
            format!("an instruction whose pattern is `{node}`")
        };
        let has_convention =
            |it: &crate::description::Convention| it.obstacle.is_none() || !it.actions.is_empty();
        let parts = [
            (abi.stack_pointer.is_some(), "`StackPointer` in the Target"),
            (has_convention(&abi.arguments), "`ArgumentCC` in the Target"),
            (has_convention(&abi.results), "`ReturnCC` in the Target"),
            (
                options.link_register.is_some() || options.pushes_return_address,
                "`LinkRegister` or `PushesReturnAddress` in the Target",
            ),
            (has_pattern(abi.ret), &pattern_for(abi.ret)),
            (has_pattern(abi.call), &pattern_for(abi.call)),
        ];
        let mut lacking = self.lacking_essentials();
        lacking.extend(absent(parts));
        lacking.extend(self.unanswered_requests().map(|it| self.answer_to(it)));
        lacking
    }

    fn unanswered_requests(&self) -> impl Iterator<Item = MachineOpcode> {
        let has_delay_slots = self.has_delay_slots();
        let needed = [Request::Spill, Request::Reload, Request::Jump];
        let needed = needed
            .into_iter()
            .chain(has_delay_slots.then_some(Request::NoOperation));
        let is_answered = |it: MachineOpcode| !self.rules.expansions.get(it).is_empty();
        let can_add = is_answered(Request::AddRegisters.opcode());
        let adding = (!can_add).then_some(Request::AddOffset);
        let all = needed
            .chain(adding)
            .map(Request::opcode)
            .chain([MachineOpcode::COPY]);
        all.filter(move |it| !is_answered(*it))
    }

    pub(crate) fn has_delay_slots(&self) -> bool {
        self.instructions
            .iter()
            .any(|(_, it)| it.is(Properties::DELAY_SLOT))
    }

    /// What would answer a request, as a noun phrase.
    pub(crate) fn answer_to(&self, request: MachineOpcode) -> String {
        let (does, meaning) = match Request::of(request) {
            None => ("copies a register", "(set $to, $from)"),
            Some(Request::Spill) => ("stores a register", "(store $value, (add $base, $offset))"),
            Some(Request::Reload) => ("loads a register", "(set $to, (load (add $base, $offset)))"),
            Some(Request::AddRegisters) => ("adds two registers", "(set $to, (add $a, $b))"),
            Some(Request::Jump) => ("jumps", "(br $target)"),
            Some(Request::FarJump) => ("jumps further", "(br $target)"),
            Some(Request::PushRegister) => (
                "pushes a register",
                "(store $value, (sub SP, n)), (set SP, (sub SP, n))",
            ),
            Some(Request::PopRegister) => (
                "pops a register",
                "(set $to, (load SP)), (set SP, (add SP, n))",
            ),
            Some(Request::NoOperation) => ("can fill a delay slot", "(nothing)"),
            Some(Request::LoadConstant) => {
                return "a pattern for this constant that needs one register".to_owned();
            }
            Some(_) => ("adds a number", "(set $to, (add $from, $number))"),
        };
        let name = &self.instructions[request].name;
        format!(
            "an instruction that {does}, with the Meaning {meaning}, or an Expansion of `{name}`"
        )
    }

    /// The offsets that the rules for a request take directly, at their widest.
    pub(crate) fn direct_offsets(
        &self,
        request: Request,
    ) -> Option<&std::ops::RangeInclusive<i64>> {
        let rules = self.rules.expansions.get(request.opcode()).iter();
        let ranges =
            rules
                .flat_map(|rule| &rule.tests.operands)
                .filter_map(|(_, test)| match test {
                    OperandTest::Within(range) => Some(range),
                    _ => None,
                });
        ranges.max_by_key(|range| *range.end())
    }
}

fn absent<const N: usize>(parts: [(bool, &str); N]) -> Vec<String> {
    let lacking = parts.into_iter().filter(|(is_there, _)| !is_there);
    lacking.map(|(_, part)| part.to_owned()).collect()
}
