//! Tells a simulator where the arguments and the results of a call go.

use dagdbg_trace::{self as trace, Member, Prototype, RegisterId, Returning, Signature, ValueType};

use super::convention::{Home, Passing, Slot, assign, assign_results};
use super::{Object, Parameter};
use crate::description::Description;
use crate::types::{bits_of, element_of, vector_of};

pub(crate) fn signature(target: &Description, prototype: &Prototype) -> Option<Signature> {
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
    let in_register = |(register, ty)| {
        let home = Home::Register(register);
        slot(&Slot { ty, home })
    };
    let results = match (results, hidden.and_then(|_| arguments.next())) {
        (Some(results), _) => Returning::Parts(
            results
                .into_iter()
                .map(|it| it.into_iter().map(in_register).collect())
                .collect(),
        ),
        (None, Some(trace::Passing::Parts(slots))) => Returning::Memory(slots[0]),
        (None, _) => return None,
    };
    Some(Signature {
        arguments: arguments.collect(),
        results,
        stack_bytes: assignment.stack_bytes,
    })
}

fn parameters(target: &Description, members: &[Member]) -> Vec<Parameter> {
    let parameter = |member: &Member| {
        let element = ValueType::Integer(member.width);
        Parameter {
            by_value: member.copied.map(|(size, align)| Object { size, align }),
            is_variadic: member.is_variadic,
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

fn passing(target: &Description, passing: &Passing, parameter: &Parameter) -> trace::Passing {
    match passing {
        Passing::Parts(slots) => trace::Passing::Parts(slots.iter().map(slot).collect()),
        Passing::ByValue(offset) => trace::Passing::Copied(*offset),
        Passing::Indirect(address) => {
            let (part, count) = target.passed_parts(element_of(parameter.ty));
            trace::Passing::Indirect(slot(address), bits_of(part) * count)
        }
    }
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
