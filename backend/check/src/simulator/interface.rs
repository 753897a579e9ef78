//! What a call hands over, and where the calling convention has each piece of it.

use dagdbg_ir::{Attributes, Body, Call, FloatKind, Function, Type};
use dagdbg_trace::{FloatType, Member, Name, Passing, Prototype, Signature};

use super::Simulator;
use crate::program::{Stop, Types};
use crate::word::Sign::{self, Signed, Unsigned};

/// An argument or a result, as the IR declares it.
#[derive(Clone)]
pub(super) struct Declared {
    pub(super) ty: Type,
    /// How the rest of its register must be filled.
    pub(super) extension: Option<Sign>,
    /// The size and the alignment of what it points at, if the callee gets a copy.
    pub(super) copied: Option<(u64, u64)>,
    is_in_register: bool,
    is_struct_result: bool,
}

/// How one call hands over its values.
pub(super) struct Interface {
    pub(super) arguments: Vec<Declared>,
    pub(super) result: Declared,
    pub(super) prototype: Prototype,
    pub(super) signature: Signature,
}

impl Declared {
    pub(super) fn plain(ty: Type, extension: Option<Sign>) -> Self {
        Self {
            ty,
            extension,
            copied: None,
            is_in_register: false,
            is_struct_result: false,
        }
    }

    /// Attributes may be written at the call, at the declaration, or at both.
    fn new(types: &Types, ty: &Type, attributes: [Option<&Attributes>; 2]) -> Self {
        let all = || attributes.into_iter().flatten();
        let extension = |it: &Attributes| {
            it.signext
                .then_some(Signed)
                .or(it.zeroext.then_some(Unsigned))
        };
        let copied = |it: &Attributes| {
            let pointee = it.byval.as_ref()?;
            Some((
                types.size(pointee),
                it.align.unwrap_or_else(|| types.align(pointee)),
            ))
        };
        Self {
            ty: ty.clone(),
            extension: all().find_map(extension),
            copied: all().find_map(copied),
            is_in_register: all().any(|it| it.inreg),
            is_struct_result: all().any(|it| it.sret),
        }
    }

    fn add_members(&self, types: &Types, ty: &Type, members: &mut Vec<Member>) -> Result<(), Stop> {
        if types.count(ty)? == 0 {
            return Ok(());
        }
        if ty.is_aggregate() {
            let mut fields = (0..).map_while(|index| types.member(ty, index));
            return fields.try_for_each(|(_, field)| self.add_members(types, field, members));
        }
        members.push(Member {
            width: types.width(ty)?,
            lanes: (ty != ty.scalar()).then_some(types.count(ty)? as u32),
            copied: self.copied,
            float: float_type(ty.scalar()),
            is_in_register: self.is_in_register,
            is_struct_result: self.is_struct_result,
            is_signed: self.extension.map(|it| it == Signed),
            is_variadic: false,
            is_later_member: !members.is_empty(),
        });
        Ok(())
    }

    fn members(&self, types: &Types) -> Result<Vec<Member>, Stop> {
        let mut members = Vec::new();
        self.add_members(types, &self.ty, &mut members)?;
        Ok(members)
    }
}

impl Interface {
    pub(super) fn of_function(
        simulator: &Simulator<'_>,
        function: &Function,
    ) -> Result<Self, Stop> {
        let types = &simulator.reference.image.types;
        let declare = |ty, attributes| Declared::new(types, ty, [Some(attributes), None]);
        let arguments = function
            .parameters
            .iter()
            .map(|it| declare(&it.ty, &it.attributes));
        let result = declare(&function.ty.return_type, &function.return_attributes);
        let fixed = function.ty.varargs.then_some(function.parameters.len());
        Self::new(simulator, arguments.collect(), fixed, result, None)
    }

    /// `callee` is the function that the call names, if it names one.
    pub(super) fn of_call(
        simulator: &Simulator<'_>,
        body: &Body,
        call: &Call,
        callee: Option<&Function>,
    ) -> Result<Self, Stop> {
        let types = &simulator.reference.image.types;
        let callee = callee.filter(|it| it.ty == call.ty);
        let arguments = call
            .arguments
            .iter()
            .enumerate()
            .map(|(position, argument)| {
                let declared = callee.and_then(|it| it.parameters.get(position));
                let attributes = [
                    Some(&argument.attributes),
                    declared.map(|it| &it.attributes),
                ];
                Declared::new(types, body.type_of(&argument.value), attributes)
            });
        let attributes = [
            Some(&call.return_attributes),
            callee.map(|it| &it.return_attributes),
        ];
        let result = Declared::new(types, &call.ty.return_type, attributes);
        let fixed = call.ty.varargs.then_some(call.ty.parameters.len());
        Self::new(simulator, arguments.collect(), fixed, result, None)
    }

    /// `fixed` is how many arguments come before the `...`, if the callee has that.
    pub(super) fn new(
        simulator: &Simulator<'_>,
        arguments: Vec<Declared>,
        fixed: Option<usize>,
        result: Declared,
        helper: Option<Name>,
    ) -> Result<Self, Stop> {
        let types = &simulator.reference.image.types;
        let mut prototype = Prototype {
            helper,
            arguments: Vec::new(),
            results: result.members(types)?,
            is_variadic: fixed.is_some(),
        };
        for (position, argument) in arguments.iter().enumerate() {
            let is_variadic = fixed.is_some_and(|fixed| position >= fixed);
            let members = argument.members(types)?.into_iter();
            prototype
                .arguments
                .extend(members.map(|it| Member { is_variadic, ..it }));
        }
        // A result that is extended fills a whole register, even where a narrower one could hold it.
        let mut widened = prototype.clone();
        for member in widened
            .results
            .iter_mut()
            .filter(|it| it.lanes.is_none() && result.extension.is_some())
        {
            member.width = member.width.max(types.pointer_width());
        }
        let signature = simulator.conventions.assign(&widened);
        Ok(Self {
            signature: signature
                .ok_or_else(|| Stop::unknown("a call that its convention has no place for"))?,
            arguments,
            result,
            prototype,
        })
    }

    /// How much memory a caller needs for copies and for the result, each aligned to `align`.
    pub(super) fn spare_bytes(&self, types: &Types, align: u64) -> u64 {
        let members = self
            .prototype
            .arguments
            .iter()
            .zip(&self.signature.arguments);
        let sizes = members.map(|(member, passing)| match (passing, member.copied) {
            (Passing::Indirect(..), Some((size, own))) => size + own,
            (Passing::Indirect(_, width), None) => u64::from(width / 8 * lanes(member)),
            _ => 0,
        });
        let result = types.size(&self.result.ty);
        sizes
            .chain([result])
            .map(|size| size.next_multiple_of(align) + align)
            .sum()
    }

    /// Each argument's members, with how they are passed.
    pub(super) fn members(
        &self,
        types: &Types,
    ) -> impl Iterator<Item = (usize, &Member, &Passing)> {
        let counts = self
            .arguments
            .iter()
            .map(|it| it.members(types).map_or(0, |it| it.len()));
        let owners = counts
            .enumerate()
            .flat_map(|(position, count)| std::iter::repeat_n(position, count));
        let members = self
            .prototype
            .arguments
            .iter()
            .zip(&self.signature.arguments);
        owners
            .zip(members)
            .map(|(position, (member, passing))| (position, member, passing))
    }
}

fn float_type(ty: &Type) -> Option<FloatType> {
    match ty {
        Type::Float(FloatKind::Half) => Some(FloatType::F16),
        Type::Float(FloatKind::BFloat) => Some(FloatType::Bf16),
        Type::Float(FloatKind::Float) => Some(FloatType::F32),
        Type::Float(FloatKind::Double) => Some(FloatType::F64),
        Type::Float(FloatKind::Fp128) => Some(FloatType::F128),
        _ => None,
    }
}

pub(super) fn lanes(member: &Member) -> u32 {
    member.lanes.unwrap_or(1)
}
