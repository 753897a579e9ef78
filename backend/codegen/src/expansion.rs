//! Turns pseudos and the backend's requests into instructions.
//!
//! A request is answered by the target's best rule, which may be one that follows from a meaning.
//! Without one, `defaults` breaks it into simpler requests.

mod clobbers;
mod constants;
mod defaults;
mod frames;
mod templates;

use dagdbg_trace::FailureKind;

pub(crate) use clobbers::LiveFlags;
pub(crate) use templates::{fill, instantiate, passes};

use crate::description::{Heading, Rule, Template, TemplateOperand};
use crate::fault::{Fault, Result};
use crate::machine::{FrameIndex, Instruction, MachineFunction, Reg};
use crate::opcode::{MachineOpcode, Request};

/// How many expansions may lie within each other.
pub(crate) const MAX_DEPTH: usize = 32;

/// The instructions that some others have become.
pub(crate) struct Expansion<'f, 'a> {
    function: &'f MachineFunction<'a>,
    code: Vec<Instruction>,
    /// The outermost rule that was used.
    rule: Option<&'a Heading>,
    depth: usize,
}

/// The instructions, and the first of the target's rules that had a part in them.
pub(crate) type Expanded<'a> = (Vec<Instruction>, Option<&'a Heading>);

pub(crate) fn expand<'a>(
    function: &MachineFunction<'a>,
    instruction: Instruction,
) -> Result<Expanded<'a>> {
    let mut expansion = Expansion::new(function);
    expansion.ask(instruction)?;
    Ok(expansion.finish())
}

/// The rules of a list that fit an instruction, best first.
pub(crate) fn matching<'r, T>(
    function: &MachineFunction<'_>,
    rules: &'r [Rule<T>],
    instruction: &Instruction,
) -> impl Iterator<Item = &'r Rule<T>> {
    rules
        .iter()
        .filter(|rule| fits(function, rule, instruction))
}

fn fits<T>(function: &MachineFunction<'_>, rule: &Rule<T>, instruction: &Instruction) -> bool {
    function.context.meets(rule.heading.requirement)
        && passes(function, &rule.tests, &instruction.operands)
}

pub(crate) fn rule_for<'a>(
    function: &MachineFunction<'a>,
    instruction: &Instruction,
) -> Option<&'a Rule<Vec<Template>>> {
    let rules = function
        .context
        .target
        .rules
        .expansions
        .get(instruction.opcode);
    matching(function, rules, instruction).next()
}

/// The instructions that would spill or reload a register, best first. A way that needs more than
/// one plain instruction stays a request until the slot's offset is known.
pub(crate) fn slot_accesses(
    function: &MachineFunction<'_>,
    access: Request,
    register: Reg,
    slot: FrameIndex,
) -> impl Iterator<Item = Instruction> {
    const OFFSET: usize = 2;
    let target = function.context.target;
    let request = match access {
        Request::Reload => Instruction::request(access).def(register),
        _ => Instruction::request(access).read(register),
    };
    let request = request.stack_object(slot);
    let is_plain = move |template: &Template| {
        let definition = &target.instructions[template.opcode];
        let takes_offset = template
            .operands
            .iter()
            .any(|it| matches!(it, TemplateOperand::Copied(OFFSET)));
        takes_offset && definition.syntax.is_some() && definition.implicit_defs.is_empty()
    };
    let rules = target
        .rules
        .expansions
        .get(request.opcode)
        .iter()
        .map(Some)
        .chain([None]);
    rules.filter_map(move |rule| match rule.map(|it| (it, &it.result[..])) {
        Some((rule, _)) if !fits(function, rule, &request) => None,
        Some((_, [only])) if is_plain(only) => fill(function, only, &request.operands, &[]).ok(),
        _ => Some(request.clone()),
    })
}

impl<'f, 'a> Expansion<'f, 'a> {
    pub(crate) fn new(function: &'f MachineFunction<'a>) -> Self {
        Self {
            function,
            code: Vec::new(),
            rule: None,
            depth: 0,
        }
    }

    pub(crate) fn finish(self) -> Expanded<'a> {
        (self.code, self.rule)
    }

    /// Expands it once, and the requests in that to their end. Other pseudos wait for their own step.
    fn ask(&mut self, instruction: Instruction) -> Result<()> {
        if defaults::does_nothing(&instruction) {
            return Ok(());
        }
        if self.depth == MAX_DEPTH {
            return Err(endless(self.function, &instruction));
        }
        self.depth += 1;
        match rule_for(self.function, &instruction) {
            Some(rule) => self.apply(rule, &instruction)?,
            None => self.by_default(&instruction)?,
        }
        self.depth -= 1;
        Ok(())
    }

    fn apply(&mut self, rule: &'a Rule<Vec<Template>>, instruction: &Instruction) -> Result<()> {
        self.rule.get_or_insert(&rule.heading);
        for template in &rule.result {
            let made = instantiate(
                self.function,
                &rule.heading,
                template,
                &instruction.operands,
                &[],
            )?;
            match made.opcode == MachineOpcode::COPY || Request::of(made.opcode).is_some() {
                true => self.ask(made)?,
                false => self.code.push(made),
            }
        }
        Ok(())
    }
}

pub(crate) fn endless(function: &MachineFunction<'_>, instruction: &Instruction) -> Fault {
    let name = &function.context.target.instructions[instruction.opcode].name;
    let place = rule_for(function, instruction).map_or_else(
        || name.to_string(),
        |rule| format!("{name} and {}", rule.heading),
    );
    Fault::new(
        FailureKind::Loop,
        format!("the expansions do not end: they keep coming back to {place}"),
    )
}
