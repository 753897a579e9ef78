//! Selection patterns: a tree to match, and the instructions that replace it.

mod dag_rule;
mod result;
mod source;

use dagdbg_tablegen::{Dag, DagArgument, Error, RecordId, Value};
use dagdbg_trace::{Conversion, Location, Name, ValueType};
use rustc_hash::FxHashMap;

pub(crate) use dag_rule::{DagRule, DagRules, Made, MadeNode};
pub(super) use source::conversion_of;

use super::expression::{Computed, Expression};
use super::features::Requirement;
use super::fields::{Def, Loaded};
use super::{ClassId, Lookup, PhysReg};
use crate::opcode::{ByOpcode, CondCode, MachineOpcode, Opcode};
use crate::text::text;

pub(crate) struct Patterns {
    /// Best first.
    by_root: ByOpcode<Pattern>,
    /// Whether any has a load below its root.
    pub(crate) can_fold_loads: bool,
    /// How many were left out, as they depend on C++.
    pub(crate) unusable: usize,
}

pub(crate) struct Pattern {
    /// The instruction at the root of the result.
    pub(crate) name: Name,
    /// The source tree as written.
    pub(crate) text: Name,
    /// What a trace says of a node that it selects.
    pub(crate) reason: Name,
    pub(crate) location: Location,
    pub(crate) requirement: Requirement,
    pub(crate) complexity: i64,
    pub(crate) tree: Tree,
    pub(crate) result: Output,
}

/// What a pattern or a rule matches.
pub(crate) struct Tree {
    pub(crate) source: Matcher,
    /// For each variable, the class that the result needs its value to fit.
    pub(crate) variables: Vec<Option<ClassId>>,
    /// With its code as written.
    pub(crate) condition: Option<(Name, Expression)>,
}

/// A test of one value.
#[derive(Clone)]
pub(crate) struct Matcher {
    pub(crate) test: Test,
    pub(crate) ty: Option<ValueType>,
    /// The variable that is bound to the value. Binding one twice asks for the same value.
    pub(crate) variable: Option<usize>,
}

#[derive(Clone)]
pub(crate) enum Test {
    Any,
    Class(ClassId),
    Literal(i64),
    Condition(CondCode),
    Type(ValueType),
    Node(Box<NodeTest>),
    Address(Box<AddressTest>),
}

/// A `ComplexPattern`.
#[derive(Clone)]
pub(crate) struct AddressTest {
    /// A position in [`DagRules::address_modes`].
    pub(crate) function: usize,
    /// The variable of each part.
    pub(crate) parts: Vec<usize>,
    /// The node that it selects, if it is the whole of a pattern.
    root: Option<Opcode>,
    complexity: i64,
}

#[derive(Clone)]
pub(crate) struct NodeTest {
    pub(crate) opcode: Opcode,
    /// The operands after the chain.
    pub(crate) operands: Vec<Matcher>,
    pub(crate) predicates: Vec<Predicate>,
    pub(crate) is_commutative: bool,
    pub(crate) is_variadic: bool,
    /// Whether it always has a chain or glue.
    pub(super) is_ordered: bool,
    has_glue: bool,
    pub(super) results: usize,
}

#[derive(Clone)]
pub(crate) enum Predicate {
    Immediate {
        /// The fragment that asks it, and its code as written.
        name: Name,
        code: Name,
        expression: Expression,
    },
    Conversion(Option<Conversion>),
    MemoryType(ValueType),
}

/// How to make one operand of the selected code.
pub(crate) enum Output {
    /// A matched value, as it is.
    Variable(usize),
    /// A matched stack object or symbol, as its `Target...` twin with these target flags.
    Twin(usize, u8),
    /// A `TargetConstant`.
    Immediate(Computed, ValueType),
    Register(PhysReg, ValueType),
    Instruction(OutputInstruction),
    /// Nothing may come between these. Its results are all of theirs.
    Glued(Vec<OutputInstruction>),
}

pub(crate) struct OutputInstruction {
    pub(crate) opcode: MachineOpcode,
    pub(crate) operands: Vec<Output>,
    /// The result's type, unless it is whatever the matched node has.
    pub(crate) ty: Option<ValueType>,
}

/// What a name in the source tree stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Value,
    Constant,
    StackObject,
    /// A symbol, a block or a `TargetConstant`: nothing that a register could hold.
    Symbol,
    /// An address that is not yet one of those.
    Address,
    /// What an addressing mode gives, which may be any of these.
    Part,
}

/// The names of one pattern. An addressing mode can give one name two variables.
#[derive(Default)]
struct Variables {
    names: FxHashMap<Name, Vec<usize>>,
    /// The `OperandTransform` of the fragment that each was matched by.
    transforms: FxHashMap<usize, RecordId>,
    kinds: Vec<Kind>,
    classes: Vec<Option<ClassId>>,
}

impl Patterns {
    pub(super) fn read(lookup: &Lookup<'_>) -> Loaded<Self> {
        let functions = dag_rule::address_functions(lookup);
        let mut all = Vec::new();
        for (opcode, definition) in lookup.instructions.iter() {
            let def = lookup.def(definition.record);
            if let Some(source) = instruction_source(def)? {
                let reader = Reader::new(lookup, def, &functions);
                all.push(reader.pattern(&source, |reader| reader.itself(opcode))?);
            }
        }
        for def in lookup.all("Pat") {
            let (source, result) = (unnamed(def.dag("PatternToMatch")?), def.dag("Result")?);
            let reader = Reader::new(lookup, def, &functions);
            all.push(reader.pattern(&source, |reader| reader.result(result))?);
        }
        let unusable = all.iter().filter(|it| it.is_none()).count();
        let mut patterns = Vec::from_iter(all.into_iter().flatten());
        patterns.sort_by_key(|pattern| (-pattern.complexity, pattern.result.cost()));
        let can_fold_loads = patterns
            .iter()
            .any(|pattern| pattern.tree.source.has_load_below());
        Ok(Self {
            by_root: patterns
                .into_iter()
                .map(|pattern| (pattern.tree.root(), pattern))
                .collect(),
            can_fold_loads,
            unusable,
        })
    }

    pub(crate) fn for_root(&self, opcode: Opcode) -> &[Pattern] {
        self.by_root.get(opcode)
    }

    /// Those of each root opcode.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (Opcode, &[Pattern])> {
        self.by_root
            .lists()
            .map(|group| (group[0].tree.root(), group))
    }

    pub(crate) fn count(&self) -> usize {
        self.by_root.lists().map(<[_]>::len).sum()
    }
}

/// The tree in an instruction's own `Pattern`, without its `(set $result, ...)`.
fn instruction_source(def: Def<'_>) -> Loaded<Option<DagArgument>> {
    let is = |dag: &Dag, name: &str| {
        def.operator(dag)
            .is_ok_and(|operator| operator.name() == name)
    };
    let mut trees = def.dags("Pattern")?;
    trees.retain(|tree| !is(tree, "implicit"));
    match trees[..] {
        [] => Ok(None),
        [set] if is(set, "set") => match &set.arguments[..] {
            [_, .., tree] => Ok(Some(tree.clone())),
            _ => Err(def.error("write a `set` as (set Class:$result, tree)")),
        },
        [tree] => Ok(Some(unnamed(tree))),
        _ => Err(def.error("an instruction's `Pattern` can match only one tree")),
    }
}

fn unnamed(tree: &Dag) -> DagArgument {
    DagArgument {
        value: Value::Dag(tree.clone().into()),
        name: None,
    }
}

/// Reads one pattern or rule.
struct Reader<'a, 'r> {
    lookup: &'a Lookup<'r>,
    /// The record that errors point at.
    def: Def<'r>,
    address_functions: &'a [&'r str],
    /// It depends neither on C++ nor on a node that is never made.
    is_usable: bool,
    variables: Variables,
    /// What the instructions of the result ask for.
    requirement: Requirement,
    /// How many more tests the source may have.
    room: usize,
}

/// Fragments can nest, so a short description could otherwise make an enormous pattern.
const MAX_TESTS: usize = 200;

impl<'a, 'r> Reader<'a, 'r> {
    fn new(lookup: &'a Lookup<'r>, def: Def<'r>, address_functions: &'a [&'r str]) -> Self {
        Self {
            lookup,
            def,
            address_functions,
            is_usable: true,
            variables: Variables::default(),
            requirement: Requirement::default(),
            room: MAX_TESTS,
        }
    }

    fn error(&self, message: impl Into<String>) -> Error {
        self.def.error(message)
    }

    fn expression(&self, code: &str) -> Loaded<Expression> {
        let variable = |name: &str| Some(self.variables.names.get(name)?[0]);
        Expression::parse_with(code, &variable).map_err(|message| self.error(message))
    }

    fn tree(&self, source: Matcher) -> Loaded<Tree> {
        let code = self
            .def
            .string("Condition")
            .ok()
            .filter(|it| !it.trim().is_empty() && !self.def.is_a("Instruction"));
        let condition =
            code.map(|code| Ok((Expression::bare(code).into(), self.expression(code)?)));
        Ok(Tree {
            source,
            variables: self.variables.classes.clone(),
            condition: condition.transpose()?,
        })
    }

    /// `None` if it is not usable.
    fn pattern(
        mut self,
        tree: &DagArgument,
        read_result: impl FnOnce(&mut Self) -> Loaded<Output>,
    ) -> Loaded<Option<Pattern>> {
        let def = self.def;
        let source = self.source(tree);
        if !self.is_usable {
            return Ok(None);
        }
        let mut source = source?;
        let source_results = match &source.test {
            Test::Node(node) => node.results,
            Test::Literal(_) => 1,
            Test::Address(address) if address.root.is_some() => 1,
            _ => return Err(def.error("a pattern must start with a node or a number")),
        };
        let result = read_result(&mut self)?;
        let requirement = self.lookup.features.requirement(def)?.and(self.requirement);
        if !self.is_usable || requirement.needs_cpp() {
            return Ok(None);
        }
        let (name, results, ty) = self.describe(&result)?;
        if results != source_results {
            let counts = format!("{source_results} results, but {name} has {results}");
            return Err(def.error(format!("the matched node has {counts}")));
        }
        if source
            .ty
            .zip(ty)
            .is_some_and(|(matched, made)| matched != made)
        {
            return Err(def.error(format!("{name} does not make the type of the matched node")));
        }
        if let (Output::Glued(all), Some(root)) = (&result, source.node())
            && all
                .last()
                .is_some_and(|last| self.results_of(last) != results)
            && (root.is_ordered || source.has_load_below())
        {
            return Err(def.error(
                "with a chain or glue, only the last of the glued instructions can have results",
            ));
        }
        source.ty = source.ty.or(ty);
        let text = def.show_value(&tree.value);
        let added = def.int("AddedComplexity")?;
        let tree = self.tree(source)?;
        let complexity = tree.source.complexity() + i64::from(tree.condition.is_some());
        let complexity = complexity.saturating_add(added).max(-i64::MAX);
        Ok(Some(Pattern {
            name,
            reason: text!("{text} is the best pattern that matches, with complexity {complexity}"),
            text: text.into(),
            location: def.location(),
            requirement,
            complexity,
            tree,
            result,
        }))
    }

    fn results_of(&self, made: &OutputInstruction) -> usize {
        self.lookup.instructions[made.opcode].results
    }

    /// The name, the number of results and the type of a pattern's whole result.
    fn describe(&self, result: &Output) -> Loaded<(Name, usize, Option<ValueType>)> {
        match result {
            Output::Instruction(made) => {
                let definition = &self.lookup.instructions[made.opcode];
                Ok((definition.name.clone(), definition.results, made.ty))
            }
            Output::Glued(all) => {
                let name = all
                    .first()
                    .map(|it| self.lookup.instructions[it.opcode].name.clone());
                let results = all.iter().map(|it| self.results_of(it)).sum();
                Ok((
                    name.unwrap_or_default(),
                    results,
                    all.iter().find_map(|it| it.ty),
                ))
            }
            Output::Register(register, ty) => Ok((
                format!("${}", self.lookup.registers[*register].name).into(),
                1,
                Some(*ty),
            )),
            _ => Err(self.error("a pattern's result must be an instruction or a register")),
        }
    }
}

impl Tree {
    pub(super) fn root(&self) -> Opcode {
        match &self.source.test {
            Test::Node(node) => node.opcode,
            Test::Address(address) => address.root.unwrap_or(Opcode::FrameIndex),
            _ => Opcode::Constant,
        }
    }
}

impl Matcher {
    fn has_load_below(&self) -> bool {
        let mut operands = self.node().into_iter().flat_map(|node| &node.operands);
        operands
            .any(|it| it.has_load_below() || it.node().is_some_and(|it| it.opcode == Opcode::Load))
    }

    /// LLVM's measure of how specific a pattern is.
    fn complexity(&self) -> i64 {
        match &self.test {
            Test::Node(node) => {
                let operands: i64 = node.operands.iter().map(Self::complexity).sum();
                3 + i64::from(!node.predicates.is_empty()) + operands
            }
            Test::Literal(_) => 5,
            Test::Address(address) => address.complexity,
            Test::Any | Test::Class(_) | Test::Condition(_) | Test::Type(_) => 0,
        }
    }
}

impl Output {
    /// The instructions at its root.
    pub(crate) fn instructions(&self) -> &[OutputInstruction] {
        match self {
            Self::Instruction(made) => std::slice::from_ref(made),
            Self::Glued(all) => all,
            _ => &[],
        }
    }

    /// How many instructions it makes.
    fn cost(&self) -> usize {
        let operands = self.instructions().iter().flat_map(|made| &made.operands);
        self.instructions().len() + operands.map(Self::cost).sum::<usize>()
    }
}
