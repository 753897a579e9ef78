//! Selection patterns: a tree to match, and the instructions that replace it.

mod result;
mod source;

use dagdbg_tablegen::{Dag, DagArgument, Error, Value};
use dagdbg_trace::{Conversion, Location, Name, ValueType};
use rustc_hash::FxHashMap;

pub(super) use source::conversion_of;

use super::expression::Expression;
use super::features::{FeatureTable, Requirement};
use super::fields::{Def, Loaded};
use super::{ClassId, Hooks, Lookup, PhysReg};
use crate::opcode::{ByOpcode, Condition, MachineOpcode, Opcode};
use crate::text::text;

pub(crate) struct Patterns {
    /// Best first.
    by_root: ByOpcode<Pattern>,
    /// Whether any has a load below its root.
    pub(crate) can_fold_loads: bool,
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
    pub(crate) source: Matcher,
    pub(crate) result: Output,
    /// For each variable, the class that the result needs its value to fit.
    pub(crate) variables: Vec<Option<ClassId>>,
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
    Condition(Condition),
    Type(ValueType),
    Node(Box<NodeTest>),
    /// The target's addressing mode, which binds a base and an offset.
    Address([usize; 2]),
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
    /// A matched stack object, as a `TargetFrameIndex`.
    StackObject(usize),
    /// A `TargetConstant`.
    Immediate(Number, ValueType),
    Register(PhysReg, ValueType),
    Instruction(OutputInstruction),
}

pub(crate) struct OutputInstruction {
    pub(crate) opcode: MachineOpcode,
    pub(crate) operands: Vec<Output>,
    /// The result's type, unless it is whatever the matched node has.
    pub(crate) ty: Option<ValueType>,
}

pub(crate) enum Number {
    Literal(i64),
    Variable(usize),
    Transformed(Expression, Box<Number>),
}

/// What a name in the source tree stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Value,
    Constant,
    StackObject,
    /// A symbol, a block or a `TargetConstant`: nothing that a register could hold.
    Symbol,
}

/// The names of one pattern. An addressing mode can give one name two variables.
#[derive(Default)]
struct Variables {
    names: FxHashMap<Name, Vec<usize>>,
    kinds: Vec<Kind>,
    classes: Vec<Option<ClassId>>,
}

impl Patterns {
    pub(super) fn read(
        lookup: &Lookup<'_>,
        features: &FeatureTable,
        hooks: &dyn Hooks,
    ) -> Loaded<Self> {
        let mut patterns = Vec::new();
        for (opcode, definition) in lookup.instructions.iter() {
            let def = lookup.def(definition.record);
            if let Some(source) = instruction_source(def)? {
                let reader = Reader::new(lookup, def, hooks);
                patterns.push(reader.pattern(features, &source, |reader| reader.itself(opcode))?);
            }
        }
        for def in lookup.all("Pat") {
            let (source, result) = (unnamed(def.dag("PatternToMatch")?), def.dag("Result")?);
            let reader = Reader::new(lookup, def, hooks);
            patterns.push(reader.pattern(features, &source, |reader| reader.result(result))?);
        }
        patterns.sort_by_key(|pattern| (-pattern.complexity, pattern.result.cost()));
        let can_fold_loads = patterns
            .iter()
            .any(|pattern| pattern.source.has_load_below());
        Ok(Self {
            by_root: patterns
                .into_iter()
                .map(|pattern| (pattern.root(), pattern))
                .collect(),
            can_fold_loads,
        })
    }

    pub(crate) fn for_root(&self, opcode: Opcode) -> &[Pattern] {
        self.by_root.get(opcode)
    }

    /// Those of each root opcode.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (Opcode, &[Pattern])> {
        self.by_root.lists().map(|group| (group[0].root(), group))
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
            [_, tree] => Ok(Some(tree.clone())),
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

/// Reads one pattern.
struct Reader<'a, 'r> {
    lookup: &'a Lookup<'r>,
    /// The record that errors point at.
    def: Def<'r>,
    address_selector: &'static str,
    variables: Variables,
    /// What the instructions of the result ask for.
    requirement: Requirement,
    /// How many more tests the source may have.
    room: usize,
}

/// Fragments can nest, so a short description could otherwise make an enormous pattern.
const MAX_TESTS: usize = 200;

impl<'a, 'r> Reader<'a, 'r> {
    fn new(lookup: &'a Lookup<'r>, def: Def<'r>, hooks: &dyn Hooks) -> Self {
        Self {
            lookup,
            def,
            address_selector: hooks.address_selector(),
            variables: Variables::default(),
            requirement: Requirement::default(),
            room: MAX_TESTS,
        }
    }

    fn error(&self, message: impl Into<String>) -> Error {
        self.def.error(message)
    }

    fn pattern(
        mut self,
        features: &FeatureTable,
        tree: &DagArgument,
        read_result: impl FnOnce(&mut Self) -> Loaded<Output>,
    ) -> Loaded<Pattern> {
        let def = self.def;
        let mut source = self.source(tree)?;
        let source_results = match &source.test {
            Test::Node(node) => node.results,
            Test::Literal(_) => 1,
            _ => return Err(def.error("a pattern must start with a node or a number")),
        };
        let result = read_result(&mut self)?;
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
        source.ty = source.ty.or(ty);
        let text = def.show_value(&tree.value);
        let added = def.int("AddedComplexity")?;
        let complexity = source.complexity().saturating_add(added).max(-i64::MAX);
        Ok(Pattern {
            name,
            reason: text!("{text} is the best pattern that matches, with complexity {complexity}"),
            text: text.into(),
            location: def.location(),
            requirement: features.requirement(def)?.and(self.requirement),
            complexity,
            source,
            result,
            variables: self.variables.classes,
        })
    }

    /// The name, the number of results and the type of a pattern's whole result.
    fn describe(&self, result: &Output) -> Loaded<(Name, usize, Option<ValueType>)> {
        match result {
            Output::Instruction(made) => {
                let definition = &self.lookup.instructions[made.opcode];
                Ok((definition.name.clone(), definition.results, made.ty))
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

impl Pattern {
    fn root(&self) -> Opcode {
        self.source
            .node()
            .map_or(Opcode::Constant, |node| node.opcode)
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
            Test::Address(parts) => 3 * parts.len() as i64,
            Test::Any | Test::Class(_) | Test::Condition(_) | Test::Type(_) => 0,
        }
    }
}

impl Output {
    /// How many instructions it makes.
    fn cost(&self) -> usize {
        match self {
            Self::Instruction(made) => 1 + made.operands.iter().map(Self::cost).sum::<usize>(),
            _ => 0,
        }
    }
}
