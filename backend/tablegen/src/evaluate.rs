//! Runs the syntax tree. This file holds the evaluator's state, its variables and its budget.
//!
//! Statements run in order. A `def` first collects what its classes and `let`s assign to each
//! field, unevaluated, in a [`Draft`]; only then are the fields evaluated, each on demand. That
//! gives TableGen's late binding: a field that mentions another sees its final value.

mod bits;
mod convert;
mod dag;
mod draft;
mod expression;
mod operation;
mod record;
mod sequence;
mod statement;
mod text;

use rustc_hash::FxHashMap;

use self::draft::{Draft, SlotId};
use self::statement::{Expansion, Surroundings};
use crate::names::Names;
use crate::source::{Error, Position, Result, Sources};
use crate::syntax::{ClassId, MulticlassId, Program};
use crate::{RecordId, Records, Value, limits};

/// How many bytes or bits cost as much as one list element.
const PER_STEP: usize = 16;

pub(crate) fn evaluate<'a>(sources: &'a Sources, program: &'a Program<'a>) -> Result<Records> {
    let mut evaluator = Evaluator {
        sources,
        program,
        records: Records::default(),
        globals: Names::default(),
        classes: FxHashMap::default(),
        multiclasses: FxHashMap::default(),
        instances: FxHashMap::default(),
        bindings: Vec::new(),
        iterators: Vec::new(),
        drafts: Vec::new(),
        expansions: Vec::new(),
        defined: Vec::new(),
        anonymous_names: 0,
        depth: 0,
        steps: 0,
    };
    evaluator.run_block(&program.statements, &Surroundings::default())?;

    let mut records = evaluator.records;
    for (_, value) in records.all.iter_mut().flat_map(|record| &mut record.fields) {
        *value = value.simplified();
    }
    Ok(records)
}

struct Evaluator<'a> {
    sources: &'a Sources,
    program: &'a Program<'a>,
    records: Records,
    /// Top-level `defvar`s, and `defset`s.
    globals: Names<&'a str, (Value, Position)>,
    /// What surrounded each template's definition. A class that is only declared has no entry.
    classes: FxHashMap<ClassId, Surroundings<'a>>,
    multiclasses: FxHashMap<MulticlassId, Surroundings<'a>>,
    /// `Class<arguments>` is the same record wherever it is used as a value.
    instances: FxHashMap<(ClassId, Vec<Value>), RecordId>,
    /// The storage of every [`Scope`].
    bindings: Vec<Binding<'a>>,
    /// The variables of the `foreach` statements being run, innermost last.
    iterators: Vec<(&'a str, Value)>,
    /// The records being defined, innermost last.
    drafts: Vec<Draft<'a>>,
    /// The `defm`s being expanded, innermost last.
    expansions: Vec<Expansion<'a>>,
    /// The records that `def` statements made, from which a `defset` takes its own.
    defined: Vec<RecordId>,
    anonymous_names: usize,
    depth: usize,
    steps: usize,
}

/// The visible variables: the head of a list that is linked through [`Evaluator::bindings`].
#[derive(Clone, Copy, Default)]
struct Scope(Option<usize>);

struct Binding<'a> {
    name: &'a str,
    variable: Variable,
    outer: Scope,
}

#[derive(Clone)]
enum Variable {
    Known(Value),
    /// It may depend on fields of the innermost draft, so it is evaluated with them.
    Deferred(SlotId),
}

/// A value with the place that it came from, so that a complaint about it can point there.
#[derive(Clone)]
struct Located {
    value: Value,
    position: Position,
}

impl<'a> Evaluator<'a> {
    fn bind(&mut self, outer: Scope, name: &'a str, variable: Variable) -> Scope {
        self.bindings.push(Binding {
            name,
            variable,
            outer,
        });
        Scope(Some(self.bindings.len() - 1))
    }

    fn bind_value(&mut self, outer: Scope, name: &'a str, value: Value) -> Scope {
        self.bind(outer, name, Variable::Known(value))
    }

    /// Innermost first.
    fn visible(&self, scope: Scope) -> impl Iterator<Item = &Binding<'a>> {
        let head = |scope: Scope| scope.0.map(|index| &self.bindings[index]);
        std::iter::successors(head(scope), move |binding| head(binding.outer))
    }

    /// Frees the bindings that `work` makes, which must not outlive it.
    fn with_temporary_bindings<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.bindings.len();
        let result = work(self);
        self.bindings.truncate(count);
        result
    }

    /// Every recursion of the evaluator goes through here, so the stack cannot overflow.
    fn nested<T>(
        &mut self,
        position: Position,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.spend(1, position)?;
        if self.depth >= limits::EVALUATION_DEPTH {
            let limit = limits::EVALUATION_DEPTH;
            let message = format!("this expands more than {limit} deep; is the recursion endless?");
            return Err(self.error(position, message));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn spend(&mut self, steps: usize, position: Position) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > limits::STEPS {
            let message = format!(
                "the description takes over {} steps to expand",
                limits::STEPS
            );
            return Err(self.error(position, message));
        }
        Ok(())
    }

    /// Pays for a value as if none of it were shared, since later walks over it cost that much.
    fn spend_on(&mut self, value: &Value, depth: usize, position: Position) -> Result<()> {
        if depth > limits::NESTING {
            let message = format!("this value is nested more than {} deep", limits::NESTING);
            return Err(self.error(position, message));
        }
        match value {
            Value::String(text) => self.spend(text.len() / PER_STEP, position),
            Value::Bits(bits) => self.spend(bits.len() / PER_STEP, position),
            Value::List(items) => {
                self.spend(items.len(), position)?;
                items
                    .iter()
                    .try_for_each(|item| self.spend_on(item, depth + 1, position))
            }
            Value::Dag(dag) => {
                self.spend(dag.arguments.len(), position)?;
                let mut values = dag.arguments.iter().map(|argument| &argument.value);
                values.try_for_each(|value| self.spend_on(value, depth + 1, position))
            }
            Value::Unset | Value::Int(_) | Value::Record(_) => Ok(()),
        }
    }

    fn error(&self, position: Position, message: impl Into<String>) -> Error {
        self.sources.error(position, message)
    }
}
