//! Lowerings, combines and addressing modes: a tree to match, and the nodes to make of it.

use std::cmp::Reverse;

use dagdbg_tablegen::{Dag, DagArgument, Value};
use dagdbg_trace::{Conversion, Name, ValueType};

use super::{Kind, Reader, Test, Tree, conversion_of, unnamed};
use crate::description::expression::Computed;
use crate::description::fields::{Def, Loaded};
use crate::description::nodes::Profile;
use crate::description::{Heading, Lookup, PhysReg};
use crate::opcode::{ByOpcode, CondCode, Opcode};

/// Each list is best first.
pub(crate) struct DagRules {
    pub(crate) lowerings: ByOpcode<DagRule>,
    pub(crate) combines: ByOpcode<DagRule>,
    /// By the position of their `SelectFunc` in [`address_functions`].
    pub(crate) address_modes: Vec<Vec<DagRule>>,
    /// The constants that are loaded from memory.
    pub(crate) pooled: Vec<(Tree, dagdbg_trace::Location)>,
}

pub(crate) struct DagRule {
    pub(crate) heading: Heading,
    pub(crate) tree: Tree,
    pub(crate) result: Made,
}

/// How to make one value.
pub(crate) enum Made {
    Variable(usize),
    Number(Computed),
    Code(CondCode),
    Type(ValueType),
    Register(PhysReg),
    Typed(ValueType, Box<Made>),
    /// The `Target...` twin of a leaf, with these target flags.
    Twin(u8, Box<Made>),
    WithOffset(Box<Made>, Computed),
    Node(Box<MadeNode>),
    ResultOf(Box<MadeNode>, u32),
    /// The results of the matched node, or the parts of an address.
    Several(Vec<Made>),
    Unsupported(Name),
}

pub(crate) struct MadeNode {
    pub(crate) opcode: Opcode,
    pub(crate) profile: Profile,
    /// Without the chain. Glue is the last.
    pub(crate) operands: Vec<Made>,
    /// For a load or a store that changes the width.
    pub(crate) conversion: Option<(Conversion, ValueType)>,
}

/// The functions that have an `AddressMode`.
pub(super) fn address_functions<'r>(lookup: &Lookup<'r>) -> Vec<&'r str> {
    let modes = lookup.all("AddressMode");
    let mut names = Vec::from_iter(modes.filter_map(|def| def.string("SelectFunc").ok()));
    names.sort_unstable();
    names.dedup();
    names
}

impl DagRules {
    pub(in crate::description) fn read(lookup: &Lookup<'_>) -> Loaded<Self> {
        let functions = address_functions(lookup);
        let read = |class, keep: &dyn Fn(Def<'_>) -> bool| {
            let defs = lookup.all(class).filter(|def| keep(*def));
            let rules = defs.map(|def| Reader::new(lookup, def, &functions).dag_rule());
            let mut rules: Vec<_> = rules.filter_map(Result::transpose).collect::<Loaded<_>>()?;
            rules.sort_by_key(|rule| Reverse(rule.heading.complexity));
            Ok(rules)
        };
        let by_root = |class| {
            let rules: Vec<DagRule> = read(class, &|_| true)?;
            Ok(rules
                .into_iter()
                .map(|rule| (rule.tree.root(), rule))
                .collect())
        };
        let modes = |name: &&str| read("AddressMode", &|def| def.string("SelectFunc") == Ok(name));
        let pooled = |def: Def<'_>| {
            let leaf = DagArgument {
                value: Value::Record(def.def("Constants")?.id),
                name: None,
            };
            let mut reader = Reader::new(lookup, def, &functions);
            let source = reader.source(&leaf)?;
            Ok((reader.tree(source)?, def.location()))
        };
        Ok(Self {
            lowerings: by_root("Lower")?,
            combines: by_root("Combine")?,
            address_modes: functions.iter().map(modes).collect::<Loaded<_>>()?,
            pooled: lookup
                .all("PooledConstants")
                .map(pooled)
                .collect::<Loaded<_>>()?,
        })
    }
}

impl<'r> Reader<'_, 'r> {
    /// `None` if it depends on C++.
    fn dag_rule(mut self) -> Loaded<Option<DagRule>> {
        let def = self.def;
        let source = self.source(&unnamed(def.dag("Match")?))?;
        if !self.is_usable {
            return Ok(None);
        }
        if source
            .descendants()
            .iter()
            .any(|it| matches!(it.test, Test::Address(_)))
        {
            return Err(def.error("only a pattern can have a `ComplexPattern` in it"));
        }
        let result = match def.is_a("AddressMode") {
            true => self.address_parts(def.dag("Result")?)?,
            false => self.replacement(&source, def.dag("Result")?)?,
        };
        Ok(self.is_usable.then_some(DagRule {
            heading: Heading::read(self.lookup, def, source.complexity())?,
            tree: self.tree(source)?,
            result,
        }))
    }

    fn replacement(&mut self, source: &super::Matcher, dag: &Dag) -> Loaded<Made> {
        let results = match (&source.test, source.node()) {
            (_, Some(root)) if root.has_glue => {
                return Err(self.error("a rule cannot replace a node that has glue"));
            }
            (_, Some(root)) => root.results,
            (Test::Literal(_), _) => 1,
            _ => return Err(self.error("a rule must start with a node or a number")),
        };
        let made = self.made(&unnamed(dag))?;
        let found = match &made {
            Made::Several(values) => values.len(),
            Made::Node(node) => node.profile.results,
            Made::Unsupported(_) => results,
            _ => 1,
        };
        match found == results {
            true => Ok(made),
            false => Err(self.error(format!(
                "the matched node has {results} results, but what replaces it has {found}"
            ))),
        }
    }

    /// What was matched as a number or a symbol is an immediate of the instruction.
    fn address_parts(&mut self, dag: &Dag) -> Loaded<Made> {
        let function = self.def.string("SelectFunc");
        let mut users = self
            .lookup
            .all("ComplexPattern")
            .filter(|it| it.string("SelectFunc") == function);
        if let Some(user) = users.find(|it| it.int("NumOperands") != Ok(dag.arguments.len() as i64))
        {
            let (name, count) = (user.name(), user.int("NumOperands")?);
            return Err(self.error(format!(
                "`{name}` has {count} operands, but {} are given",
                dag.arguments.len()
            )));
        }
        let part = |argument| {
            let made = self.made(argument)?;
            let is_immediate = match made {
                Made::Variable(variable) => self.variables.kinds[variable] != Kind::Value,
                Made::Number(_) => true,
                _ => false,
            };
            Ok(if is_immediate {
                Made::Twin(0, made.into())
            } else {
                made
            })
        };
        dag.arguments
            .iter()
            .map(part)
            .collect::<Loaded<_>>()
            .map(Made::Several)
    }

    fn made(&mut self, argument: &DagArgument) -> Loaded<Made> {
        self.take_room(1)?;
        let dag = crate::description::fields::as_dag(&argument.value);
        if let Some(name) = argument
            .name
            .as_deref()
            .or_else(|| dag?.operator_name.as_deref())
        {
            return Ok(Made::Variable(self.variables_named(name)?[0]));
        }
        let def = self.def.as_def(&argument.value);
        let code = def
            .filter(|it| it.is_a("CondCode"))
            .and_then(|it| CondCode::named(it.name()));
        Ok(match (&argument.value, def, code) {
            (Value::Int(number), ..) => Made::Number(Computed::Literal(*number)),
            (Value::String(code), ..) => Made::Number(Computed::Expression(self.expression(code)?)),
            (Value::Dag(dag), ..) => self.applied(self.def.operator(dag)?, &dag.arguments)?,
            (.., Some(code)) => Made::Code(code),
            (_, Some(ty), _) if ty.is_a("ValueType") => Made::Type(ty.value_type()?),
            (_, Some(register), _) if register.is_a("Register") => {
                Made::Register(self.reserved(register)?.0)
            }
            (_, Some(leaf), _) => self.applied(leaf, &[])?,
            (value, ..) => {
                return Err(self.error(format!(
                    "a rule cannot make `{}`",
                    self.def.show_value(value)
                )));
            }
        })
    }

    fn applied(&mut self, operator: Def<'r>, arguments: &[DagArgument]) -> Loaded<Made> {
        if let (
            true,
            [
                DagArgument {
                    value: Value::String(what),
                    ..
                },
            ],
        ) = (operator.is_library("unsupported"), arguments)
        {
            return Ok(Made::Unsupported((**what).into()));
        }
        let operands = arguments.iter().map(|argument| self.made(argument));
        let mut operands = operands.collect::<Loaded<Vec<_>>>()?;
        let is_twin = operator.is_library("target")
            || self
                .lookup
                .nodes
                .opcode(operator)
                .is_ok_and(Opcode::is_operand_only);
        let flags = self
            .lookup
            .relocations
            .flags_of(operator)
            .or(is_twin.then_some(0));
        if flags.is_some() || operator.is_a("ValueType") || operator.is_a("SDNodeXForm") {
            self.expect_operands(operator, 1, operands.len())?;
            let operand = operands.remove(0);
            return Ok(match flags {
                Some(flags) => Made::Twin(flags, operand.into()),
                None if operator.is_a("ValueType") => {
                    Made::Typed(operator.value_type()?, operand.into())
                }
                None => {
                    let number = self.made_number(operator, operand)?;
                    Made::Number(self.transformed(operator, number)?)
                }
            });
        }
        if operator.is_library("results") {
            return Ok(Made::Several(operands));
        }
        if operator.is_library("with_offset") || operator.is_library("result_of") {
            self.expect_operands(operator, 2, operands.len())?;
            let number = self.made_number(operator, operands.remove(1))?;
            return match (operands.remove(0), number) {
                (symbol, offset) if operator.is_library("with_offset") => {
                    Ok(Made::WithOffset(symbol.into(), offset))
                }
                (Made::Node(node), Computed::Literal(index))
                    if (0..node.profile.results as i64).contains(&index) =>
                {
                    Ok(Made::ResultOf(node, index as u32))
                }
                _ => Err(self.error("write (result_of node, n), for a node that has a result n")),
            };
        }
        self.made_node(operator, operands)
    }

    fn made_number(&self, user: Def<'_>, made: Made) -> Loaded<Computed> {
        match made {
            Made::Number(number) => Ok(number),
            Made::Variable(variable) if self.variables.kinds[variable] == Kind::Constant => {
                Ok(Computed::Variable(variable))
            }
            _ => Err(self.error(format!("{} needs a constant", user.name()))),
        }
    }

    /// A fragment can be made if it is one node of its operands and of fixed ones, as `not` and `setlt` are.
    fn made_node(&mut self, operator: Def<'r>, mut operands: Vec<Made>) -> Loaded<Made> {
        let mut node = operator;
        if operator.is_a("PatFrag") {
            let (declared, body) = (operator.dag("Operands")?, operator.dag("Fragment")?);
            self.expect_operands(operator, declared.arguments.len(), operands.len())?;
            let named = body.arguments.iter().filter_map(|it| it.name.as_ref());
            if !named.eq(declared.arguments.iter().filter_map(|it| it.name.as_ref())) {
                return Err(self.error(format!(
                    "a rule cannot make the fragment `{}`; write its nodes",
                    operator.name()
                )));
            }
            for (at, fixed) in body
                .arguments
                .iter()
                .enumerate()
                .filter(|(_, it)| it.name.is_none())
            {
                operands.insert(at, self.made(fixed)?);
            }
            node = operator.operator(body)?;
        }
        if !node.is_a("SDNode") {
            return Err(self.error(format!(
                "`{}` is not a node that a rule can make",
                operator.name()
            )));
        }
        let (opcode, profile) = (self.lookup.nodes.opcode(node)?, Profile::read(node)?);
        if !opcode.can_be_made_by_rule() {
            return Err(self.error(format!("a rule cannot make `{}`", node.name())));
        }
        let expected = profile
            .operands
            .map(|count| count + usize::from(profile.takes_glue));
        self.expect_operands(node, expected.unwrap_or(operands.len()), operands.len())?;
        let in_memory = operator
            .optional_def("MemoryVT")
            .map(Def::value_type)
            .transpose()?;
        Ok(Made::Node(Box::new(MadeNode {
            opcode,
            profile,
            operands,
            conversion: conversion_of(operator).zip(in_memory),
        })))
    }
}
