//! Where a calling convention puts arguments and results.

use dagdbg_trace::{PassedAs, ValueType};
use smallvec::SmallVec;

use super::Parameter;
use super::assigner::Assigner;
use crate::description::{Convention, PhysReg, Subtarget};
use crate::fault::{Fault, Result};

pub(super) struct Assignment {
    pub(super) passings: Vec<Passing>,
    pub(super) stack_bytes: u64,
}

/// How one argument travels.
pub(super) enum Passing {
    Parts(Placed),
    /// The slot holds the address of a copy.
    Indirect(Slot),
    /// What it points at is copied to this offset on the stack. These registers carry its first words.
    ByValue(u64, Vec<PhysReg>),
}

/// The places of a value: element by element, and the low part of each first.
pub(super) struct Placed {
    pub(super) slots: SmallVec<[Slot; 2]>,
    pub(super) form: PassedAs,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) ty: ValueType,
    pub(super) home: Home,
}

#[derive(Clone, Copy)]
pub(super) enum Home {
    Register(PhysReg),
    Stack(u64),
}

impl Placed {
    /// Each with the type that it holds.
    pub(super) fn registers(&self) -> impl Iterator<Item = (PhysReg, ValueType)> {
        self.slots.iter().filter_map(|slot| match slot.home {
            Home::Register(register) => Some((register, slot.ty)),
            Home::Stack(_) => None,
        })
    }
}

pub(super) fn assign(
    target: &Subtarget<'_>,
    convention: &Convention,
    parameters: impl Iterator<Item = Parameter>,
    is_variadic: bool,
) -> Result<Assignment> {
    let mut assigner = Assigner::new(target, convention, is_variadic);
    let passings = parameters.map(|parameter| assigner.parameter(parameter));
    Ok(Assignment {
        passings: passings.collect::<Result<_>>()?,
        stack_bytes: assigner.stack_bytes(),
    })
}

/// If they do not, the caller passes the address of some memory for them, as a first argument.
pub(crate) fn fit_result_registers(target: &Subtarget<'_>, results: &[Parameter]) -> bool {
    // Without a convention it is not known, and whoever asks for the registers will say so.
    let is_unknown = target.abi.results.obstacle.is_some();
    results.is_empty() || is_unknown || assign_results(target, results.iter().copied()).is_ok()
}

/// Where `count` results of a legal type are returned.
pub(crate) fn result_registers(
    target: &Subtarget<'_>,
    ty: ValueType,
    count: usize,
) -> Result<Vec<PhysReg>> {
    let results = assign_results(target, std::iter::repeat_n(Parameter::plain(ty), count))?;
    Ok(results
        .iter()
        .flat_map(Placed::registers)
        .map(|(register, _)| register)
        .collect())
}

/// Whether a variadic argument of this type is the address of a copy.
pub(crate) fn is_passed_indirectly(target: &Subtarget<'_>, ty: ValueType) -> bool {
    let parameter = Parameter {
        is_variadic: true,
        ..Parameter::plain(ty)
    };
    let assignment = assign(target, &target.abi.arguments, [parameter].into_iter(), true);
    assignment.is_ok_and(|it| matches!(it.passings[..], [Passing::Indirect(_)]))
}

/// Every slot of these is a register.
pub(super) fn assign_results(
    target: &Subtarget<'_>,
    results: impl Iterator<Item = Parameter>,
) -> Result<Vec<Placed>> {
    let convention = &target.abi.results;
    let in_registers = |passing| match passing {
        Passing::Parts(placed) if placed.registers().count() == placed.slots.len() => Some(placed),
        _ => None,
    };
    let passings = assign(target, convention, results, false)?.passings;
    let all: Option<Vec<_>> = passings.into_iter().map(in_registers).collect();
    let parts = |all: &[Placed]| all.iter().map(|it| it.slots.len()).sum::<usize>();
    let all = all.filter(|all| convention.max_parts.is_none_or(|most| parts(all) <= most));
    all.ok_or_else(|| Fault::target("a result does not fit the return registers"))
}
