//! The opcodes that a description's `SDNode`s name, and the shapes of those nodes.

use dagdbg_tablegen::{RecordId, Records};
use dagdbg_trace::{Name, ValueType};
use rustc_hash::FxHashMap;

use super::fields::{Def, Loaded};
use crate::opcode::{Opcode, TargetNode};

#[derive(Default)]
pub(crate) struct Nodes {
    names: Vec<Name>,
    opcodes: FxHashMap<RecordId, Opcode>,
    /// What patterns call each opcode.
    operators: FxHashMap<Opcode, Name>,
    intrinsics: Vec<Intrinsic>,
}

/// A function of the IR whose calls become one of the target's own nodes.
pub(crate) struct Intrinsic {
    /// Without its `llvm.`.
    name: String,
    pub(crate) opcode: Opcode,
    pub(crate) results: Vec<ValueType>,
    pub(crate) parameters: Vec<ValueType>,
    pub(crate) has_chain: bool,
}

/// What an `SDNode` says about its results and operands. Positions count the results first.
pub(crate) struct Profile {
    pub(crate) results: usize,
    /// `None` if their number varies.
    pub(crate) operands: Option<usize>,
    pub(crate) has_chain: bool,
    pub(crate) takes_glue: bool,
    pub(crate) makes_glue: bool,
    pub(super) is_commutative: bool,
    pub(super) is_variadic: bool,
    fixed_types: Vec<(usize, ValueType)>,
    same_types: Vec<(usize, usize)>,
}

impl Nodes {
    pub(super) fn read(records: &Records) -> Loaded<Self> {
        let mut nodes = Self::default();
        for def in Def::all(records, "SDNode") {
            let name = def.string("Opcode")?;
            let opcode = match name.strip_prefix("ISD::") {
                Some(generic) => Opcode::generic(generic)
                    .ok_or_else(|| def.error(format!("this backend has no node `{name}`")))?,
                None => Opcode::Target(nodes.intern(name)),
            };
            nodes.opcodes.insert(def.id, opcode);
            nodes.operators.entry(opcode).or_insert(def.name().into());
            if def.is_a("Intrinsic") {
                nodes.intrinsics.push(Intrinsic::read(def, opcode)?);
            }
        }
        Ok(nodes)
    }

    fn intern(&mut self, name: &str) -> TargetNode {
        let known = self.names.iter().position(|known| known == name);
        let position = known.unwrap_or(self.names.len());
        self.names.extend(known.is_none().then(|| name.into()));
        TargetNode(position as u32)
    }

    pub(super) fn opcode(&self, def: Def<'_>) -> Loaded<Opcode> {
        let opcode = self.opcodes.get(&def.id).copied();
        opcode.ok_or_else(|| def.error(format!("`{}` is used as an `SDNode`", def.name())))
    }

    /// What patterns call an opcode, if they can name it.
    pub(crate) fn operator(&self, opcode: Opcode) -> Option<&Name> {
        self.operators.get(&opcode)
    }

    pub(crate) fn name(&self, node: TargetNode) -> &Name {
        &self.names[node.0 as usize]
    }

    /// `name` is without its `llvm.`.
    pub(crate) fn intrinsic(&self, name: &str) -> Option<&Intrinsic> {
        self.intrinsics.iter().find(|it| it.name == name)
    }
}

impl Intrinsic {
    fn read(def: Def<'_>, opcode: Opcode) -> Loaded<Self> {
        let stated = def.string("LLVMName")?.strip_prefix("llvm.");
        let name = match (stated, def.name().strip_prefix("int_")) {
            (Some(name), _) => name.to_owned(),
            (_, Some(name)) => name.replace('_', "."),
            _ => return Err(def.error("an intrinsic's name starts with `int_`")),
        };
        let intrinsic = Self {
            name,
            opcode,
            results: def.value_types("ResultTypes")?,
            parameters: def.value_types("ParameterTypes")?,
            has_chain: Profile::read(def)?.has_chain,
        };
        match intrinsic.has_chain || !intrinsic.results.is_empty() {
            true => Ok(intrinsic),
            false => Err(def.error("an intrinsic without a result needs IntrHasSideEffects")),
        }
    }
}

impl Profile {
    pub(super) fn read(node: Def<'_>) -> Loaded<Self> {
        let (types, properties) = (node.def("TypeProfile")?, node.defs("Properties")?);
        let has = |name| properties.iter().any(|property| property.name() == name);
        let mut profile = Self {
            results: types.count("NumResults")? as usize,
            operands: usize::try_from(types.int("NumOperands")?).ok(),
            has_chain: has("SDNPHasChain"),
            takes_glue: has("SDNPInGlue"),
            makes_glue: has("SDNPOutGlue"),
            is_commutative: has("SDNPCommutative"),
            is_variadic: has("SDNPVariadic"),
            fixed_types: Vec::new(),
            same_types: Vec::new(),
        };
        for constraint in types.defs("Constraints")? {
            let position = constraint.count("OperandNum")? as usize;
            if let Some(ty) = constraint.optional_def("VT") {
                profile.fixed_types.push((position, ty.value_type()?));
            } else if let Ok(other) = constraint.count("OtherOperandNum") {
                profile.same_types.push((position, other as usize));
            }
        }
        Ok(profile)
    }

    /// The type that a constraint gives to one position, or else what `known` says of one that must
    /// have the same.
    pub(crate) fn type_at(
        &self,
        position: usize,
        known: impl Fn(usize) -> Option<ValueType>,
    ) -> Option<ValueType> {
        let mut alike: smallvec::SmallVec<[usize; 6]> = smallvec::smallvec![position];
        while let Some((a, b)) = self
            .same_types
            .iter()
            .find(|(a, b)| alike.contains(a) != alike.contains(b))
        {
            alike.push(if alike.contains(a) { *b } else { *a });
        }
        alike.sort_unstable();
        let fixed = self.fixed_types.iter().find(|(at, _)| alike.contains(at));
        fixed
            .map(|(_, ty)| *ty)
            .or_else(|| alike.into_iter().find_map(known))
    }
}
