//! Legal operations that would end in "Cannot select".
//!
//! It looks at what plain arithmetic, memory accesses and branches need, with the default features
//! and with each one switched. A target's own nodes are left out, as only its rules know which they
//! make, and so is the fence, which a target without threads can do without.

use dagdbg_trace::{Conversion, ValueType};

use super::TargetWarning;
use crate::description::actions::Setting;
use crate::description::{Action, Description, Features, Matcher, Pattern, Predicate, Test};
use crate::int::Int;
use crate::opcode::Condition;
use crate::opcode::Opcode::{self, *};
use crate::types::bits_of;

/// Those that can occur at any legal type.
#[rustfmt::skip]
const OPERATIONS: &[Opcode] = &[
    Constant, Add, Sub, Mul, MulHs, MulHu, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, Sra, Srl,
    Rotl, Rotr, Fshl, Fshr, SMin, SMax, UMin, UMax, Abs, BitReverse, Ctpop, Ctlz, Cttz,
    CtlzZeroUndef, CttzZeroUndef, AddC, AddE, SubC, SubE, SAddSat, UAddSat, SSubSat, USubSat, Select,
];

/// A kind of node that needs a pattern if it is legal.
#[derive(Clone, Copy)]
struct Need {
    opcode: Opcode,
    /// The type that its action is set for; for a store, that of the value.
    ty: ValueType,
    variety: Variety,
}

#[derive(Clone, Copy)]
enum Variety {
    Plain,
    Comparing(Condition),
    /// With the type in memory.
    Converting(Conversion, ValueType),
}

pub(super) fn warnings(target: &Description) -> Vec<TargetWarning> {
    let singles = target.features.single_switches();
    let switches: Vec<_> = [String::new()].into_iter().chain(singles).collect();
    let warning = |need: Need| switches.iter().find_map(|it| need.warning(target, it));
    needs(target).into_iter().filter_map(warning).collect()
}

fn needs(target: &Description) -> Vec<Need> {
    let mut needs = Vec::new();
    let mut add = |opcodes: &[Opcode], ty, variety| {
        needs.extend(opcodes.iter().map(|&opcode| Need {
            opcode,
            ty,
            variety,
        }));
    };
    add(&[Br, BrCond, Trap], ValueType::Chain, Variety::Plain);
    add(&[GlobalAddress], target.pointer_type, Variety::Plain);
    let mut legal = target.legal_types();
    legal.retain(|ty| !ty.is_float());
    for &ty in &legal {
        add(OPERATIONS, ty, Variety::Plain);
        add(&[Load, Store], ty, Variety::Plain);
        for condition in Condition::ALL {
            add(&[SetCC], ty, Variety::Comparing(condition));
        }
        if bits_of(ty).is_multiple_of(16) {
            add(&[Bswap], ty, Variety::Plain);
        }
        if legal.iter().any(|other| bits_of(*other) < bits_of(ty)) {
            add(&[SignExtend, ZeroExtend, AnyExtend], ty, Variety::Plain);
        }
        if legal.iter().any(|other| bits_of(*other) > bits_of(ty)) {
            add(&[Truncate], ty, Variety::Plain);
        }
        let narrower = [8, 16, 32].into_iter().filter(|bits| *bits < bits_of(ty));
        for narrow in narrower.map(ValueType::Integer) {
            add(&[SignExtendInReg], narrow, Variety::Plain);
            add(
                &[Store],
                ty,
                Variety::Converting(Conversion::Truncate, narrow),
            );
            for extension in [
                Conversion::AnyExtend,
                Conversion::SignExtend,
                Conversion::ZeroExtend,
            ] {
                add(&[Load], ty, Variety::Converting(extension, narrow));
            }
        }
    }
    needs
}

impl Need {
    fn warning(self, target: &Description, switch: &str) -> Option<TargetWarning> {
        let features = target.features.switched(switch);
        let setting = self.setting(target, features);
        let patterns = target.patterns.for_root(self.opcode).iter();
        let mut usable = patterns.filter(|it| it.requirement.holds(features));
        if setting.is_some_and(|it| it.action != Action::Legal)
            || usable.any(|pattern| self.is_met_by(target, pattern))
        {
            return None;
        }
        let with = match switch {
            "" => String::new(),
            _ => format!(" with -mattr={switch}"),
        };
        let name = self.name(target)?;
        Some(TargetWarning {
            location: setting.map_or(&target.location, |it| &it.location).clone(),
            message: format!("{name} is legal{with}, but no pattern matches it for all operands"),
        })
    }

    fn setting(self, target: &Description, features: Features) -> Option<&Setting> {
        match self.variety {
            Variety::Converting(how, ty) => target.actions.extending_load((how, ty), features),
            _ => target.actions.operation((self.opcode, self.ty), features),
        }
    }

    /// As patterns call it.
    fn name(self, target: &Description) -> Option<String> {
        let name = match (self.variety, self.opcode) {
            (Variety::Comparing(condition), _) => condition.name().to_owned(),
            (Variety::Converting(Conversion::AnyExtend, ty), _) => format!("extload{ty}"),
            (Variety::Converting(Conversion::SignExtend, ty), _) => format!("sextload{ty}"),
            (Variety::Converting(Conversion::ZeroExtend, ty), _) => format!("zextload{ty}"),
            (Variety::Converting(Conversion::Truncate, ty), _) => format!("truncstore{ty}"),
            (Variety::Plain, Load | Store) => self.opcode.generic_name().to_owned(),
            (Variety::Plain, opcode) => target.nodes.operator(opcode)?.to_string(),
        };
        Some(match self.ty {
            ValueType::Chain => name,
            ty => format!("{name} on {ty}"),
        })
    }

    fn is_met_by(self, target: &Description, pattern: &Pattern) -> bool {
        let Some(root) = pattern.tree.source.node() else {
            return false;
        };
        let types = match (self.opcode, root.operands.first()) {
            (Store, Some(stored)) => target.admitted(pattern, stored),
            _ => target.action_types(pattern),
        };
        types.contains(&self.ty)
            && pattern.tree.condition.is_none()
            && !pattern.tree.source.repeats_a_variable()
            && root.predicates.iter().all(|it| self.satisfies(it))
            && root
                .operands
                .iter()
                .all(|it| self.always_passes(target, it))
    }

    fn satisfies(self, predicate: &Predicate) -> bool {
        let (conversion, in_memory) = match self.variety {
            Variety::Converting(conversion, ty) => (Some(conversion), ty),
            _ => (None, self.ty),
        };
        match predicate {
            // It is taken to accept every number if it accepts these, at both ends and between.
            Predicate::Immediate { expression, .. } => {
                let least = -1_i128 << (bits_of(self.ty).min(64) - 1);
                let samples = [least, least / 3, -1, 0, 1, !least / 3, !least];
                samples
                    .into_iter()
                    .all(|it| expression.of(Int::from_signed(bits_of(self.ty), it)) != 0)
            }
            Predicate::Conversion(wanted) => *wanted == conversion,
            Predicate::MemoryType(wanted) => *wanted == in_memory,
        }
    }

    fn always_passes(self, target: &Description, operand: &Matcher) -> bool {
        match &operand.test {
            Test::Any | Test::Class(_) | Test::Type(_) => true,
            Test::Address(address) => target.takes_any_address(address.function),
            Test::Literal(_) => false,
            Test::Condition(wanted) => {
                matches!(self.variety, Variety::Comparing(it) if Some(it) == wanted.integer)
            }
            Test::Node(node) => node.opcode.is_operand_only(),
        }
    }
}
