//! Reads the tree that a pattern matches, with its fragments inlined.

use dagdbg_tablegen::{DagArgument, Value};
use dagdbg_trace::Conversion;

use super::{AddressTest, Kind, MAX_TESTS, Matcher, NodeTest, Predicate, Reader, Test};
use crate::description::expression::Expression;
use crate::description::fields::{Def, Loaded, as_dag};
use crate::description::nodes::Profile;
use crate::opcode::{CondCode, Opcode};

/// What the names in a fragment stand for. In the pattern itself there are none.
type Parameters<'a> = Option<&'a [(&'a str, Matcher)]>;

impl<'r> Reader<'_, 'r> {
    pub(super) fn source(&mut self, tree: &DagArgument) -> Loaded<Matcher> {
        self.matcher(tree, None)
    }

    fn matcher(&mut self, tree: &DagArgument, parameters: Parameters<'_>) -> Loaded<Matcher> {
        self.take_room(1)?;
        // `(imm:$x)` is the same as `imm:$x`.
        let operator_name = as_dag(&tree.value).and_then(|dag| dag.operator_name.as_deref());
        let name = tree.name.as_deref().or(operator_name);
        let parameter = parameters
            .into_iter()
            .flatten()
            .find(|(known, _)| Some(*known) == name);
        if let Some((_, argument)) = parameter {
            self.take_room(argument.complexity().unsigned_abs() as usize / 3)?;
            return Ok(argument.clone());
        }
        let mut matcher = match (&tree.value, self.def.as_def(&tree.value)) {
            (Value::Unset, _) => Matcher::of(Test::Any),
            (Value::Int(value), _) => Matcher::of(Test::Literal(*value)),
            (Value::Dag(dag), _) => {
                self.apply(self.def.operator(dag)?, &dag.arguments, parameters)?
            }
            (_, Some(mode)) if mode.is_a("ComplexPattern") => {
                let count = mode.count("NumOperands")? as usize;
                self.take_room(count)?;
                return self.address(mode, &vec![name; count]);
            }
            (_, Some(leaf)) => self.leaf(leaf, name.is_some())?,
            (other, None) => {
                let shown = self.def.show_value(other);
                return Err(self.error(format!("a pattern cannot match `{shown}`")));
            }
        };
        if let Some(name) = name {
            let variable = self.bind(name, matcher.kind());
            let transform = self
                .def
                .as_def(&tree.value)
                .and_then(|it| it.optional_def("OperandTransform"));
            self.variables
                .transforms
                .extend(transform.map(|it| (variable, it.id)));
            matcher.variable = Some(variable);
        }
        Ok(matcher)
    }

    pub(super) fn take_room(&mut self, tests: usize) -> Loaded<()> {
        let too_large = || {
            self.error(format!(
                "this pattern has over {MAX_TESTS} parts once its fragments are inlined"
            ))
        };
        self.room = self.room.checked_sub(tests).ok_or_else(too_large)?;
        Ok(())
    }

    fn leaf(&mut self, leaf: Def<'r>, is_named: bool) -> Loaded<Matcher> {
        let condition = || CondCode::named(leaf.name());
        Ok(if let Some(class) = self.lookup.registers.class(leaf) {
            Matcher::of(Test::Class(class))
        } else if leaf.name() == "node" {
            Matcher::of(Test::Any)
        } else if leaf.is_a("ValueType") && is_named {
            Matcher {
                ty: Some(leaf.value_type()?),
                ..Matcher::of(Test::Any)
            }
        } else if leaf.is_a("ValueType") {
            Matcher::of(Test::Type(leaf.value_type()?))
        } else if let Some(condition) = leaf.is_a("CondCode").then(condition).flatten() {
            Matcher::of(Test::Condition(condition))
        } else {
            self.apply(leaf, &[], None)?
        })
    }

    /// Reads `(operator arguments...)`.
    fn apply(
        &mut self,
        operator: Def<'r>,
        arguments: &[DagArgument],
        parameters: Parameters<'_>,
    ) -> Loaded<Matcher> {
        if operator.is_a("ComplexPattern") {
            self.expect_operands(
                operator,
                operator.count("NumOperands")? as usize,
                arguments.len(),
            )?;
            let names = Vec::from_iter(arguments.iter().map(|part| part.name.as_deref()));
            return self.address(operator, &names);
        }
        if operator.is_a("NeverMatches") {
            self.is_usable = false;
            return Ok(Matcher::of(Test::Any));
        }
        let operands = arguments
            .iter()
            .map(|argument| self.matcher(argument, parameters));
        let mut operands = operands.collect::<Loaded<Vec<_>>>()?;
        if operator.is_a("SDNode") {
            self.node(operator, operands)
        } else if operator.is_a("PatFrag") {
            self.fragment(operator, operands)
        } else if operator.is_library("node") {
            Ok(Matcher::of(Test::Any))
        } else if operator.is_a("ValueType") {
            self.expect_operands(operator, 1, operands.len())?;
            Ok(Matcher {
                ty: Some(operator.value_type()?),
                ..operands.remove(0)
            })
        } else {
            let name = operator.name();
            Err(self.error(format!(
                "`{name}` is not a node or a fragment that can be matched"
            )))
        }
    }

    pub(super) fn expect_operands(
        &self,
        operator: Def<'_>,
        expected: usize,
        found: usize,
    ) -> Loaded<()> {
        if expected == found {
            return Ok(());
        }
        let name = operator.name();
        Err(self.error(format!(
            "`{name}` has {expected} operands, but {found} are given"
        )))
    }

    fn node(&self, node: Def<'r>, operands: Vec<Matcher>) -> Loaded<Matcher> {
        let profile = Profile::read(node)?;
        self.expect_operands(
            node,
            profile.operands.unwrap_or(operands.len()),
            operands.len(),
        )?;
        let has_glue = profile.takes_glue || profile.makes_glue;
        Ok(Matcher::of(Test::Node(Box::new(NodeTest {
            opcode: self.lookup.nodes.opcode(node)?,
            is_commutative: profile.is_commutative && operands.len() >= 2,
            is_ordered: profile.has_chain || has_glue,
            has_glue: has_glue || profile.is_variadic,
            is_variadic: profile.is_variadic || profile.operands.is_none(),
            results: profile.results,
            operands,
            predicates: Vec::new(),
        }))))
    }

    fn fragment(&mut self, fragment: Def<'r>, operands: Vec<Matcher>) -> Loaded<Matcher> {
        let declared = &fragment.dag("Operands")?.arguments;
        self.expect_operands(fragment, declared.len(), operands.len())?;
        let names = declared
            .iter()
            .map(|operand| operand.name.as_deref().unwrap_or_default());
        let parameters: Vec<_> = names.zip(operands).collect();
        let body = fragment.dag("Fragment")?;
        self.take_room(1)?;
        let mut matcher =
            self.apply(fragment.operator(body)?, &body.arguments, Some(&parameters))?;
        let predicates = predicates_of(fragment)?;
        self.is_usable &= predicates.is_some();
        let predicates = predicates.unwrap_or_default();
        match &mut matcher.test {
            Test::Node(node) => node.predicates.extend(predicates),
            _ if predicates.is_empty() => {}
            _ => return Err(fragment.error("only a node can have a predicate")),
        }
        Ok(matcher)
    }

    /// An addressing mode whose parts have these names, or share one.
    fn address(&mut self, mode: Def<'r>, names: &[Option<&str>]) -> Loaded<Matcher> {
        let written = mode.string("SelectFunc")?;
        let function = self.address_functions.iter().position(|it| *it == written);
        self.is_usable &= function.is_some();
        let parts = Vec::from_iter(names.iter().map(|_| self.new_variable(Kind::Part)));
        for (name, part) in names
            .iter()
            .zip(&parts)
            .filter_map(|(name, part)| name.zip(Some(*part)))
        {
            self.variables
                .names
                .entry(name.into())
                .or_default()
                .push(part);
        }
        let root = mode
            .defs("RootNodes")?
            .first()
            .map(|it| self.lookup.nodes.opcode(*it));
        let stated = mode.count("Complexity").ok();
        let test = AddressTest {
            function: function.unwrap_or_default(),
            root: root.transpose()?,
            complexity: stated.map_or(3 * parts.len() as i64, i64::from),
            parts,
        };
        let ty = mode.def("Ty")?.value_type()?;
        Ok(Matcher {
            ty: Some(ty),
            ..Matcher::of(Test::Address(test.into()))
        })
    }

    fn bind(&mut self, name: &str, kind: Kind) -> usize {
        if let Some(known) = self.variables.names.get(name) {
            return known[0];
        }
        let variable = self.new_variable(kind);
        self.variables.names.insert(name.into(), vec![variable]);
        variable
    }

    fn new_variable(&mut self, kind: Kind) -> usize {
        self.variables.kinds.push(kind);
        self.variables.classes.push(None);
        self.variables.kinds.len() - 1
    }
}

impl Matcher {
    fn of(test: Test) -> Self {
        Self {
            test,
            ty: None,
            variable: None,
        }
    }

    fn kind(&self) -> Kind {
        match &self.test {
            Test::Literal(_) => Kind::Constant,
            Test::Node(node) if node.opcode == Opcode::Constant => Kind::Constant,
            Test::Node(node) if node.opcode == Opcode::FrameIndex => Kind::StackObject,
            Test::Node(node) if node.opcode.is_operand_only() => Kind::Symbol,
            Test::Node(node) if node.opcode.is_address() => Kind::Address,
            _ => Kind::Value,
        }
    }
}

/// `None` if one is C++.
fn predicates_of(fragment: Def<'_>) -> Loaded<Option<Vec<Predicate>>> {
    let mut predicates = Vec::new();
    if let Some(field) = fragment.condition_field() {
        let Some(expression) = fragment.code(field)? else {
            return Ok(None);
        };
        predicates.push(Predicate::Immediate {
            name: fragment.name().into(),
            code: Expression::bare(fragment.string(field)?).into(),
            expression,
        });
    }
    let conversion = conversion_of(fragment);
    if conversion.is_some() || fragment.flag("IsNonExtLoad") || fragment.flag("IsNonTruncStore") {
        predicates.push(Predicate::Conversion(conversion));
    }
    if let Some(ty) = fragment.optional_def("MemoryVT") {
        predicates.push(Predicate::MemoryType(ty.value_type()?));
    }
    Ok(Some(predicates))
}

/// The conversion that a load or store fragment asks for.
pub(in crate::description) fn conversion_of(fragment: Def<'_>) -> Option<Conversion> {
    let fields = [
        ("IsAnyExtLoad", Conversion::AnyExtend),
        ("IsSignExtLoad", Conversion::SignExtend),
        ("IsZeroExtLoad", Conversion::ZeroExtend),
        ("IsTruncStore", Conversion::Truncate),
    ];
    let (_, conversion) = fields.into_iter().find(|(field, _)| fragment.flag(field))?;
    Some(conversion)
}
