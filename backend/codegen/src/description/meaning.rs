//! Spells out the `Meaning` of an instruction or a node for the trace. Nothing in the compiler
//! reads the result.
//!
//! This does not use the reader of patterns, so that a fault in one cannot hide in both.

use dagdbg_tablegen::{Dag, DagArgument, Value};
use dagdbg_trace::{Conversion, InputKind, InstructionInput, Name, Semantics, Term, ValueType};

use super::fields::{Def, Loaded};
use super::instructions::{Definition, OperandInfo, OperandKind, Properties};
use super::{Description, Registers};
use crate::opcode::Opcode;

/// Fragments can name each other, and so make a meaning endless or enormous.
const MAX_TERMS: usize = 1024;
/// Readers walk a term recursively, and a saved run nests it in JSON.
const MAX_DEPTH: usize = 24;

const CONVERSIONS: [(&str, Conversion); 4] = [
    ("IsAnyExtLoad", Conversion::AnyExtend),
    ("IsSignExtLoad", Conversion::SignExtend),
    ("IsZeroExtLoad", Conversion::ZeroExtend),
    ("IsTruncStore", Conversion::Truncate),
];

/// What the names in a dag stand for.
type Scope<'a> = [(&'a str, Term)];

impl Description {
    /// The registers that always read as zero, as dumps print them.
    pub(crate) fn zero_registers(&self) -> Vec<Name> {
        let constant = self.registers.iter().filter(|it| it.is_constant);
        constant.map(|register| register.name.clone()).collect()
    }
}

/// `None` if it states no meaning, or one that cannot be read.
pub(super) fn read(
    def: Def<'_>,
    definition: &Definition,
    registers: &Registers,
) -> Option<Semantics> {
    let mut statements = def.dags("Meaning").ok()?;
    if statements.is_empty() && definition.is(Properties::PSEUDO) {
        // No processor runs a pseudo, so it does whatever its own pattern says.
        statements = def.dags("Pattern").ok()?;
    }
    of_statements(def, definition, registers, &statements)
}

pub(super) fn of_statements(
    def: Def<'_>,
    definition: &Definition,
    registers: &Registers,
    statements: &[&Dag],
) -> Option<Semantics> {
    let mut semantics = Semantics {
        inputs: definition.inputs().iter().map(input).collect(),
        ..Semantics::default()
    };
    if statements.is_empty() {
        semantics.effects.push(plain_call(definition)?);
    }
    let scope = operand_terms(definition.inputs(), registers);
    let mut reader = Reader {
        def,
        room: MAX_TERMS,
    };
    for &statement in statements {
        match (def.operator(statement).ok()?.name(), &*statement.arguments) {
            ("implicit", _) => {}
            ("set", [register, value]) if register.name.is_none() => {
                let sides = [register, value].map(|it| reader.argument(it, &scope, 0));
                semantics
                    .effects
                    .push(node("set", sides.into_iter().collect::<Option<_>>()?));
            }
            ("set", [result, value]) => {
                let next =
                    definition.operands[..definition.results].get(semantics.results.len())?;
                (result.name.as_deref()? == next.name).then_some(())?;
                semantics.results.push(reader.argument(value, &scope, 0)?);
            }
            _ => semantics.effects.push(reader.dag(statement, &scope, 0)?),
        }
    }
    let mut terms = semantics.results.iter().chain(&semantics.effects);
    terms
        .all(|term| depth(term) <= MAX_DEPTH)
        .then_some(semantics)
}

/// The meaning of a target's own node, whose operands are `$a`, `$b` and so on.
pub(super) fn of_node(def: Def<'_>) -> Loaded<Term> {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let scope: Vec<_> = names.into_iter().zip((0..).map(Term::Input)).collect();
    let mut reader = Reader {
        def,
        room: MAX_TERMS,
    };
    let term = reader.dag(def.dag("Meaning")?, &scope, 0);
    let term = term.filter(|it| depth(it) <= MAX_DEPTH && !it.has_target_node());
    term.ok_or_else(|| {
        def.error("a node's `Meaning` must be made of generic nodes and its operands, `$a` to `$h`")
    })
}

fn input(operand: &OperandInfo) -> InstructionInput {
    let kind = match &operand.kind {
        OperandKind::Immediate { ty, range } if *range.start() == i64::MIN => {
            InputKind::Immediate(*ty)
        }
        OperandKind::Immediate { ty, range } => {
            let is_signed = *range.start() < 0;
            InputKind::Field {
                ty: *ty,
                width: range.end().count_ones() + u32::from(is_signed),
                is_signed,
            }
        }
        _ => InputKind::Register,
    };
    InstructionInput::new(operand.name.clone(), kind)
}

/// An operand of several parts is an address, and stands for their sum. A float has its type stated.
fn operand_terms<'o>(inputs: &'o [OperandInfo], registers: &Registers) -> Vec<(&'o str, Term)> {
    let mut terms: Vec<(&str, Term)> = Vec::new();
    for (operand, position) in inputs.iter().zip(0..) {
        let mut term = match operand.kind {
            OperandKind::Register(class) if registers[class].ty().is_float() => {
                Term::Typed(registers[class].ty(), Term::Input(position).into())
            }
            _ => Term::Input(position),
        };
        if let Some((_, earlier)) = terms.pop_if(|(name, _)| *name == operand.name) {
            term = node("add", vec![earlier, term]);
        }
        terms.push((&operand.name, term));
    }
    terms
}

/// A call of its only operand, if the instruction is marked as one.
fn plain_call(definition: &Definition) -> Option<Term> {
    let opcode = match definition.is(Properties::RETURN) {
        true => "tail_call",
        false => "call",
    };
    let is_call = definition.is(Properties::CALL) && definition.inputs().len() == 1;
    is_call.then(|| node(opcode, vec![Term::Input(0)]))
}

pub(super) fn node(opcode: &str, operands: Vec<Term>) -> Term {
    Term::Node {
        opcode: opcode.into(),
        operands,
        conversion: None,
    }
}

fn children(term: &Term) -> &[Term] {
    match term {
        Term::Typed(_, inner) => std::slice::from_ref(inner),
        Term::Node { operands, .. } => operands,
        _ => &[],
    }
}

fn depth(term: &Term) -> usize {
    1 + children(term).iter().map(depth).max().unwrap_or(0)
}

fn size(term: &Term) -> usize {
    1 + children(term).iter().map(size).sum::<usize>()
}

struct Reader<'r> {
    def: Def<'r>,
    /// How many more terms it may make.
    room: usize,
}

impl Reader<'_> {
    fn argument(&mut self, argument: &DagArgument, scope: &Scope, depth: usize) -> Option<Term> {
        if let Some(name) = argument.name.as_deref() {
            let (_, term) = scope.iter().find(|(known, _)| *known == name)?;
            self.room = self.room.checked_sub(size(term))?;
            return Some(term.clone());
        }
        match (&argument.value, self.def.as_def(&argument.value)) {
            (Value::Int(number), _) => Some(Term::Number(*number)),
            (Value::Dag(dag), _) => self.dag(dag, scope, depth + 1),
            (_, Some(ty)) if ty.is_a("ValueType") => ty.value_type().ok().map(Term::Type),
            (_, Some(code)) if code.is_a("CondCode") => {
                Some(node(&code.name().to_lowercase(), Vec::new()))
            }
            (_, Some(register)) if register.flag("isConstant") => Some(Term::Number(0)),
            (_, Some(register)) if register.is_a("Register") => {
                Some(Term::Register(register.name().to_lowercase().into()))
            }
            _ => None,
        }
    }

    fn dag(&mut self, dag: &Dag, scope: &Scope, depth: usize) -> Option<Term> {
        self.room = self.room.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        let operator = self.def.operator(dag).ok()?;
        let arguments = dag.arguments.iter();
        let operands = arguments.map(|argument| self.argument(argument, scope, depth));
        let mut operands: Vec<_> = operands.collect::<Option<_>>()?;
        if operator.is_a("PatFrag") {
            self.fragment(operator, operands, depth)
        } else if operator.is_a("ValueType") && operands.len() == 1 {
            let ty = operator.value_type().ok()?;
            Some(Term::Typed(ty, Box::new(operands.pop()?)))
        } else {
            let name = match operator.is_a("MeaningOperator") {
                true => operator.name(),
                false => operator.string("Opcode").ok()?,
            };
            let generic = name.strip_prefix("ISD::").and_then(Opcode::generic);
            Some(node(generic.map_or(name, |it| it.generic_name()), operands))
        }
    }

    fn fragment(&mut self, fragment: Def<'_>, operands: Vec<Term>, depth: usize) -> Option<Term> {
        let declared = &fragment.dag("Operands").ok()?.arguments;
        let names = declared.iter().filter_map(|it| it.name.as_deref());
        let scope: Vec<_> = names.zip(operands).collect();
        let mut term = self.dag(fragment.dag("Fragment").ok()?, &scope, depth + 1)?;
        if let Term::Node { conversion, .. } = &mut term {
            *conversion = conversion_of(fragment).or(*conversion);
        }
        Some(term)
    }
}

fn conversion_of(fragment: Def<'_>) -> Option<(Conversion, ValueType)> {
    let (_, conversion) = CONVERSIONS.iter().find(|(field, _)| fragment.flag(field))?;
    let ty = fragment.optional_def("MemoryVT")?.value_type().ok()?;
    Some((*conversion, ty))
}
