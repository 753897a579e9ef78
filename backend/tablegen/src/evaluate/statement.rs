//! Statements, and the expansion of multiclasses.

use std::rc::Rc;
use std::sync::Arc;

use super::draft::{Assignment, Source};
use super::{Evaluator, Located, Scope};
use crate::source::{Position, Result};
use crate::syntax::{
    Assertion, Call, ClassId, Defm, Expr, Let, MulticlassId, NAME, Name, Parameter, RecordName,
    Statement, StatementKind, Type,
};
use crate::{Value, limits};

/// What the enclosing statements provide.
#[derive(Clone, Default)]
pub(super) struct Surroundings<'a> {
    pub scope: Scope,
    /// Outermost first.
    pub lets: Rc<[(Name<'a>, Assignment<'a>)]>,
}

/// What a `defm` adds to each record that its multiclasses define.
#[derive(Clone)]
pub(super) struct Expansion<'a> {
    pub name: Arc<str>,
    pub position: Position,
    pub classes: &'a [Call<'a, ClassId>],
    pub surroundings: Surroundings<'a>,
}

impl Surroundings<'_> {
    pub(super) fn with_scope(&self, scope: Scope) -> Self {
        Self {
            scope,
            lets: self.lets.clone(),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn run_block(
        &mut self,
        statements: &'a [Statement<'a>],
        outer: &Surroundings<'a>,
    ) -> Result<()> {
        self.run_statements(statements, &mut outer.clone())
    }

    fn run_statements(
        &mut self,
        statements: &'a [Statement<'a>],
        here: &mut Surroundings<'a>,
    ) -> Result<()> {
        statements.iter().try_for_each(|statement| {
            self.nested(statement.position, |this| this.run(statement, here))
        })
    }

    fn run(&mut self, statement: &'a Statement<'a>, here: &mut Surroundings<'a>) -> Result<()> {
        let position = statement.position;
        match &statement.kind {
            StatementKind::Nothing => Ok(()),
            StatementKind::Class(id) => self.define_class(*id, here),
            StatementKind::Multiclass(id) => {
                self.multiclasses.insert(*id, here.clone());
                Ok(())
            }
            StatementKind::Def(name, body) => self.def(name.as_ref(), body, position, here),
            StatementKind::Defm(defm) => self.defm(defm, position, here),
            StatementKind::GlobalVariable(name, value) => self
                .evaluate(value, here.scope)
                .and_then(|value| self.define_global(*name, value)),
            StatementKind::LocalVariable(name, value) => {
                let value = self.evaluate(value, here.scope)?;
                here.scope = self.bind_value(here.scope, name.text, value);
                Ok(())
            }
            StatementKind::Defset(name, ty, body) => self.defset(*name, ty, body, here),
            StatementKind::Let(lets, body) => self.let_in(lets, body, here),
            StatementKind::Foreach(name, list, body) => self.foreach(*name, list, body, here),
            StatementKind::If(condition, then, otherwise) => {
                let holds = self.condition(condition, here.scope)?;
                self.run_block(if holds { then } else { otherwise }, here)
            }
            StatementKind::Assert(assertion) => self.check(assertion, here.scope),
        }
    }

    fn define_global(&mut self, name: Name<'a>, value: Value) -> Result<()> {
        self.require_unused(name.text, name.position)?;
        let side = self.sources.side(name.position);
        self.globals.insert(side, name.text, (value, name.position));
        Ok(())
    }

    pub(super) fn require_unused(&self, name: &str, position: Position) -> Result<()> {
        let side = self.sources.side(position);
        let first = match (
            self.records.by_name.own(side, name),
            self.globals.own(side, name),
        ) {
            (Some(&record), _) => self.records[record].location.clone(),
            (None, Some(&(_, first))) => self.sources.locate(first),
            (None, None) => return Ok(()),
        };
        let name = name.escape_debug();
        Err(self.error(position, format!("`{name}` is already defined at {first}")))
    }

    fn defset(
        &mut self,
        name: Name<'a>,
        ty: &Type,
        body: &'a [Statement<'a>],
        here: &mut Surroundings<'a>,
    ) -> Result<()> {
        let first = self.defined.len();
        self.run_statements(body, here)?;
        let members = self.defined[first..].iter().copied().map(Value::Record);
        let set = Located {
            value: Value::List(members.collect()),
            position: name.position,
        };
        let set = self.convert_for(name.text, &set, ty)?;
        self.define_global(name, set)
    }

    fn let_in(
        &mut self,
        lets: &'a [Let<'a>],
        body: &'a [Statement<'a>],
        here: &Surroundings<'a>,
    ) -> Result<()> {
        let mut all = here.lets.to_vec();
        for Let { field, bits, value } in lets {
            self.spend(all.len(), field.position)?;
            let bits = self.assigned_bits(bits.as_deref(), here.scope)?;
            let source = Source::Known(self.locate(value, here.scope)?);
            all.push((*field, Assignment { bits, source }));
        }
        self.run_block(
            body,
            &Surroundings {
                scope: here.scope,
                lets: all.into(),
            },
        )
    }

    fn foreach(
        &mut self,
        variable: Name<'a>,
        sequence: &'a Expr<'a>,
        body: &'a [Statement<'a>],
        here: &Surroundings<'a>,
    ) -> Result<()> {
        let sequence = self.locate(sequence, here.scope)?;
        let items = match sequence.value {
            // A range of one.
            Value::Int(_) => std::slice::from_ref(&sequence.value),
            _ => self.list(&sequence)?,
        };
        items.iter().try_for_each(|item| {
            self.with_temporary_bindings(|this| {
                let scope = this.bind_value(here.scope, variable.text, item.clone());
                this.iterators.push((variable.text, item.clone()));
                let outcome = this.run_block(body, &here.with_scope(scope));
                this.iterators.pop();
                outcome
            })
        })
    }

    pub(super) fn check(&mut self, assertion: &'a Assertion<'a>, scope: Scope) -> Result<()> {
        if self.condition(&assertion.condition, scope)? {
            return Ok(());
        }
        let message = self.locate(&assertion.message, scope)?;
        let text = self.string(&message)?.replace(char::is_control, " ");
        Err(self.error(
            assertion.condition.position,
            format!("assertion failed: {text}"),
        ))
    }

    pub(super) fn record_name(
        &mut self,
        name: &'a RecordName<'a>,
        scope: Scope,
    ) -> Result<Arc<str>> {
        let written = self.locate(&name.value, scope)?;
        let text = self.string(&written)?;
        let prefix = match self.expansions.last() {
            Some(expansion) if name.needs_prefix => &*expansion.name,
            _ => return Ok(text.clone()),
        };
        if prefix.len() + text.len() > limits::STRING_BYTES {
            let message = format!("this makes a name of over {} bytes", limits::STRING_BYTES);
            return Err(self.error(written.position, message));
        }
        let name: Arc<str> = [prefix, text].concat().into();
        self.spend_on(&Value::String(name.clone()), 0, written.position)?;
        Ok(name)
    }

    pub(super) fn anonymous_name(&mut self) -> Arc<str> {
        loop {
            let name = format!("anonymous_{}", self.anonymous_names);
            self.anonymous_names += 1;
            if self.records.get(&name).is_none() {
                return name.into();
            }
        }
    }

    fn defm(
        &mut self,
        defm: &'a Defm<'a>,
        position: Position,
        here: &Surroundings<'a>,
    ) -> Result<()> {
        let name = match &defm.name {
            Some(name) => self.record_name(name, here.scope)?,
            None => self.anonymous_name(),
        };
        self.expansions.push(Expansion {
            name: name.clone(),
            position,
            classes: &defm.classes,
            surroundings: here.clone(),
        });
        for call in &defm.multiclasses {
            self.with_temporary_bindings(|this| this.expand(call, &name, here.scope))?;
        }
        self.expansions.pop();
        Ok(())
    }

    fn expand(
        &mut self,
        call: &'a Call<'a, MulticlassId>,
        name: &Arc<str>,
        caller: Scope,
    ) -> Result<()> {
        let multiclass = &self.program.multiclasses[call.template.0];
        let home = self.multiclasses[&call.template].clone();
        let scope = self.bind_value(home.scope, NAME, Value::String(name.clone()));
        let (scope, _) = self.bind_arguments(call, &multiclass.parameters, caller, scope)?;
        for parent in &multiclass.parents {
            self.nested(parent.position, |this| this.expand(parent, name, scope))?;
        }
        self.run_block(&multiclass.body, &home.with_scope(scope))
    }

    /// Evaluates a call's arguments now, and adds them to the template's `scope`.
    pub(super) fn bind_arguments<Id>(
        &mut self,
        call: &'a Call<'a, Id>,
        parameters: &'a [Parameter<'a>],
        caller: Scope,
        mut scope: Scope,
    ) -> Result<(Scope, Vec<Value>)> {
        let mut values = Vec::with_capacity(parameters.len());
        for (index, parameter) in parameters.iter().enumerate() {
            let (value, value_scope) = self.argument(call, index, parameter, caller, scope)?;
            let value = self.locate(value, value_scope)?;
            let value = self.convert_for(parameter.name.text, &value, &parameter.ty)?;
            scope = self.bind_value(scope, parameter.name.text, value.clone());
            values.push(value);
        }
        Ok((scope, values))
    }

    /// A parameter's value and the scope for it: an argument belongs to the caller, and a default
    /// to the template.
    pub(super) fn argument<Id>(
        &self,
        call: &'a Call<'a, Id>,
        index: usize,
        parameter: &'a Parameter<'a>,
        caller: Scope,
        template: Scope,
    ) -> Result<(&'a Expr<'a>, Scope)> {
        let given = call.argument(index).map(|value| (value, caller));
        let default = parameter.default.as_ref().map(|value| (value, template));
        // The parser lets this through only if it saw no more than a forward declaration.
        given.or(default).ok_or_else(|| {
            let name = parameter.name.text;
            self.error(
                call.position,
                format!("the template argument `{name}` is missing"),
            )
        })
    }
}
