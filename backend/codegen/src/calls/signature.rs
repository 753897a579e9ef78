//! Tells a simulator where the arguments and the results of a call go.

use dagdbg_trace::{self as trace, Member, Prototype, RegisterId, Returning, Signature, ValueType};

use super::convention::{Home, Passing, Placed, Slot, assign, assign_results};
use super::{Object, Parameter};
use crate::description::Subtarget;
use crate::opcode::Extension;
use crate::types::{bits_of, element_of, vector_of};

pub(crate) fn signature(target: &Subtarget<'_>, prototype: &Prototype) -> Option<Signature> {
    let results = parameters(target, &prototype.results);
    let results = assign_results(target, results.into_iter()).ok();
    let hidden = results
        .is_none()
        .then(|| Parameter::plain(target.pointer_type));
    let all = Vec::from_iter(
        hidden
            .into_iter()
            .chain(parameters(target, &prototype.arguments)),
    );
    let own = prototype
        .helper
        .as_ref()
        .and_then(|name| target.abi.convention_of(name));
    let convention = own.unwrap_or(&target.abi.arguments);
    let assignment = assign(
        target,
        convention,
        all.iter().copied(),
        prototype.is_variadic,
    )
    .ok()?;
    let passings = assignment.passings.iter().zip(&all);
    let mut arguments = passings.map(|(it, parameter)| passing(target, it, parameter));
    let results = match (results, hidden.and_then(|_| arguments.next())) {
        (Some(results), _) => {
            Returning::Parts(results.iter().map(|it| (slots(it), it.form)).collect())
        }
        (None, Some(trace::Passing::Parts(slots, _))) => Returning::Memory(slots[0]),
        (None, _) => return None,
    };
    Some(Signature {
        arguments: arguments.collect(),
        results,
        stack_bytes: assignment.stack_bytes,
    })
}

fn parameters(target: &Subtarget<'_>, members: &[Member]) -> Vec<Parameter> {
    let parameter = |member: &Member| {
        let element = member
            .float
            .map_or(ValueType::Integer(member.width), ValueType::Float);
        Parameter {
            by_value: member.copied.map(|(size, align)| Object { size, align }),
            is_variadic: member.is_variadic,
            is_in_register: member.is_in_register,
            is_struct_result: member.is_struct_result,
            extension: match member.is_signed {
                Some(true) => Extension::Sign,
                Some(false) => Extension::Zero,
                None => Extension::Any,
            },
            is_later_member: member.is_later_member,
            ..Parameter::plain(
                member
                    .lanes
                    .map_or(element, |lanes| vector_of(element, lanes)),
            )
        }
    };
    let mut parameters = Vec::from_iter(members.iter().map(parameter));
    Parameter::count_later_parts(target, &mut parameters);
    parameters
}

fn passing(target: &Subtarget<'_>, passing: &Passing, parameter: &Parameter) -> trace::Passing {
    match passing {
        Passing::Parts(placed) => trace::Passing::Parts(slots(placed), placed.form),
        Passing::ByValue(offset, registers) => trace::Passing::Copied(
            *offset,
            registers.iter().map(|it| RegisterId(it.index())).collect(),
        ),
        Passing::Indirect(address) => {
            let (part, count) = target.passed_parts(element_of(parameter.ty));
            trace::Passing::Indirect(slot(address), bits_of(part) * count)
        }
    }
}

fn slots(placed: &Placed) -> Vec<trace::Slot> {
    placed.slots.iter().map(slot).collect()
}

fn slot(slot: &Slot) -> trace::Slot {
    trace::Slot {
        width: bits_of(slot.ty),
        home: match slot.home {
            Home::Register(register) => trace::Home::Register(RegisterId(register.index())),
            Home::Stack(offset) => trace::Home::Stack(offset),
        },
    }
}
