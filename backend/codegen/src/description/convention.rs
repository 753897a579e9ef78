//! Calling conventions. `dagdbg/Calls.td` says what each action does.

use dagdbg_trace::{Location, Name, ValueType};

use super::fields::{Def, Loaded};
use super::{Lookup, PhysReg, Requirement};
use crate::text::text;

pub(crate) struct Convention {
    pub(crate) name: Name,
    pub(crate) actions: Vec<CcAction>,
    /// They carry the first words of the arguments that are assigned to the stack.
    pub(crate) homed: Vec<PhysReg>,
    pub(crate) max_parts: Option<usize>,
    /// Why it cannot place anything, if it is missing or has C++ in it.
    pub(crate) obstacle: Option<Name>,
    pub(super) location: Location,
}

pub(crate) enum CcAction {
    /// The second is whether the condition must hold.
    If(CcCondition, bool, Box<CcAction>),
    Delegate(Vec<CcAction>),
    Promote(ValueType),
    PromoteToUpperBits(ValueType),
    BitConvert,
    PassIndirect,
    PassByValue {
        size: u64,
        align: u64,
    },
    AssignToRegister {
        registers: Vec<PhysReg>,
        shadows: Vec<PhysReg>,
    },
    AssignToRegisterBlock(Vec<PhysReg>),
    /// A zero stands for the size of the part.
    AssignToStack {
        size: u64,
        align: u64,
        shadows: Vec<PhysReg>,
    },
}

pub(crate) enum CcCondition {
    Type(Vec<ValueType>),
    ByValue,
    InRegister,
    StructResult,
    SignExtended,
    ZeroExtended,
    Vector,
    CalleeIsVariadic,
    ArgumentIsVariadic,
    FirstOfSeveralParts,
    WiderThan(u32),
    Holds(Requirement),
}

/// Conventions nest a few deep; the bound only stops one that names itself, or another many times.
const MAX_ACTIONS: usize = 1024;
const MAX_DEPTH: usize = 32;

struct Reader<'a, 'r> {
    lookup: &'a Lookup<'r>,
    room: usize,
    /// The first action that is C++.
    cpp: Option<Location>,
}

impl Convention {
    /// The one that a field of the `Target` names.
    pub(super) fn of_target(lookup: &Lookup<'_>, field: &'static str) -> Loaded<Self> {
        let missing = || Self {
            name: Name::new_static(field),
            actions: Vec::new(),
            homed: Vec::new(),
            max_parts: None,
            obstacle: Some(text!(
                "this needs a CallingConv, as `{field}` of the Target"
            )),
            location: lookup.target.location(),
        };
        let def = lookup.target.optional_def(field);
        def.map_or_else(|| Ok(missing()), |def| Self::read(lookup, def))
    }

    pub(super) fn read(lookup: &Lookup<'_>, def: Def<'_>) -> Loaded<Self> {
        let mut reader = Reader {
            lookup,
            room: MAX_ACTIONS,
            cpp: None,
        };
        Ok(Self {
            name: def.name().into(),
            actions: reader.actions(def, 0)?,
            homed: lookup.registers.list(def, "HomedRegisters")?,
            max_parts: def.count("MaxParts").ok().map(|count| count as usize),
            obstacle: reader
                .cpp
                .map(|at| text!("{} has C++ at {at}, which dagdbg cannot run", def.name())),
            location: def.location(),
        })
    }
}

/// What a `CCIf` asks, and whether that must hold. `None` if it is C++ that is not known.
pub(super) fn written_condition(
    lookup: &Lookup<'_>,
    def: Def<'_>,
) -> Loaded<Option<(CcCondition, bool)>> {
    let text = def.string("Predicate")?.trim();
    let condition = match text.trim_start_matches('!') {
        "ArgFlags.isByVal()" => CcCondition::ByValue,
        "ArgFlags.isInReg()" => CcCondition::InRegister,
        "ArgFlags.isSRet()" => CcCondition::StructResult,
        "ArgFlags.isSExt()" => CcCondition::SignExtended,
        "ArgFlags.isZExt()" => CcCondition::ZeroExtended,
        "ArgFlags.isSplit()" => CcCondition::FirstOfSeveralParts,
        "ArgFlags.isVarArg()" => CcCondition::ArgumentIsVariadic,
        "State.isVarArg()" => CcCondition::CalleeIsVariadic,
        _ => {
            let requirement =
                Some(lookup.features.condition(def, text)?).filter(|it| !it.needs_cpp());
            return Ok(requirement.map(|it| (CcCondition::Holds(it), true)));
        }
    };
    Ok(Some((condition, !text.starts_with('!'))))
}

impl Reader<'_, '_> {
    fn actions(&mut self, convention: Def<'_>, depth: usize) -> Loaded<Vec<CcAction>> {
        let defs = convention.defs("Actions")?.into_iter();
        defs.map(|action| self.action(action, depth)).collect()
    }

    fn action(&mut self, def: Def<'_>, depth: usize) -> Loaded<CcAction> {
        let too_large = || {
            def.error(format!(
                "a convention has {MAX_ACTIONS} actions at most, {MAX_DEPTH} deep"
            ))
        };
        self.room = self
            .room
            .checked_sub(1)
            .filter(|_| depth <= MAX_DEPTH)
            .ok_or_else(too_large)?;
        if def.is_a("CCDelegateTo") {
            return self
                .actions(def.def("CC")?, depth + 1)
                .map(CcAction::Delegate);
        }
        if def.is_a("CCPredicateAction")
            && let Some((condition, wanted)) = self.condition(def)?
        {
            let action = self.action(def.def("SubAction")?, depth + 1)?;
            return Ok(CcAction::If(condition, wanted, action.into()));
        }
        if def.is_a("CCIf") || def.is_a("CCCustom") {
            self.cpp.get_or_insert(def.location());
            return Ok(CcAction::Delegate(Vec::new()));
        }
        self.plain_action(def)
    }

    fn plain_action(&self, def: Def<'_>) -> Loaded<CcAction> {
        let registers = |field| self.lookup.registers.list(def, field);
        let wider = || match super::legal_type(def, "DestTy", self.lookup.registers)? {
            ty if ty.is_float() => Err(def.error("only an integer can be promoted")),
            ty => Ok(ty),
        };
        let size = || def.count("Size").map(u64::from);
        Ok(if def.is_a("CCPromoteToType") {
            CcAction::Promote(wider()?)
        } else if def.is_a("CCPromoteToUpperBitsInType") {
            CcAction::PromoteToUpperBits(wider()?)
        } else if def.is_a("CCBitConvertToType") {
            CcAction::BitConvert
        } else if def.is_a("CCPassIndirect") {
            CcAction::PassIndirect
        } else if def.is_a("CCPassByVal") {
            CcAction::PassByValue {
                size: size()?,
                align: def.alignment("Align")?,
            }
        } else if def.is_a("CCAssignToRegWithShadow") {
            CcAction::AssignToRegister {
                registers: registers("RegList")?,
                shadows: registers("ShadowRegList")?,
            }
        } else if def.is_a("CCAssignToRegBlock") {
            CcAction::AssignToRegisterBlock(registers("RegList")?)
        } else if def.is_a("CCAssignToStackWithShadow") {
            let align = if def.count("Align")? == 0 {
                0
            } else {
                def.alignment("Align")?
            };
            CcAction::AssignToStack {
                size: size()?,
                align,
                shadows: registers("ShadowRegList")?,
            }
        } else {
            return Err(def.error("this is none of the actions of a calling convention"));
        })
    }

    fn condition(&self, def: Def<'_>) -> Loaded<Option<(CcCondition, bool)>> {
        let condition = if def.is_a("CCIf") {
            return written_condition(self.lookup, def);
        } else if def.is_a("CCIfType") {
            // No register holds a vector, but the other types that it lists may still come.
            let types = def
                .defs("VTs")?
                .into_iter()
                .filter_map(|it| it.value_type().ok());
            CcCondition::Type(types.collect())
        } else if def.is_a("CCIfVector") {
            CcCondition::Vector
        } else if def.is_a("CCIfHolds") {
            CcCondition::Holds(self.lookup.features.requirement(def)?)
        } else if def.is_a("CCIfWiderThan") {
            CcCondition::WiderThan(def.count("Width")?)
        } else {
            return Err(def.error("this is none of the conditions of a calling convention"));
        };
        Ok(Some((condition, true)))
    }
}
