//! Makes records: applies classes, bodies and `let`s to a draft, in TableGen's order.

use std::sync::Arc;

use super::draft::{Assignment, Draft, Source};
use super::statement::Surroundings;
use super::{Evaluator, Scope, Variable};
use crate::source::{Error, Position, Result};
use crate::syntax::{Call, Class, ClassId, Item, NAME, RecordBody, RecordName};
use crate::{Record, RecordId, Value, limits};

impl<'a> Evaluator<'a> {
    /// Looks for unknown names now, so that they are found even if nothing uses the class.
    pub(super) fn define_class(&mut self, id: ClassId, here: &Surroundings<'a>) -> Result<()> {
        let class = &self.program.classes[id.0];
        if let Some(name) = class
            .globals
            .iter()
            .find(|name| self.global(name.text, name.position).is_none())
        {
            let parameters = class.parameters.iter().map(|parameter| parameter.name.text);
            let nearby = parameters.chain(class.fields.iter().copied());
            return Err(self.unknown_name(name.text, name.position, nearby));
        }
        self.classes.insert(id, here.clone());
        Ok(())
    }

    pub(super) fn def(
        &mut self,
        name: Option<&'a RecordName<'a>>,
        body: &'a RecordBody<'a>,
        position: Position,
        here: &Surroundings<'a>,
    ) -> Result<()> {
        let name = name
            .map(|name| self.record_name(name, here.scope))
            .transpose()?;
        let position = self
            .expansions
            .first()
            .map_or(position, |defm| defm.position);
        let id = self.make_record(name, position, |this| {
            this.apply_body(body, here)?;
            // What a `defm` adds comes last, so a `let` around it overrides the `def`'s body.
            for expansion in this.expansions.clone().iter().rev() {
                for class in expansion.classes {
                    this.inherit(class, expansion.surroundings.scope)?;
                }
                this.apply_lets(&expansion.surroundings)?;
            }
            Ok(())
        })?;
        self.defined.push(id);
        Ok(())
    }

    /// `Class<arguments>` as a value.
    pub(super) fn instance(&mut self, call: &'a Call<'a, ClassId>, scope: Scope) -> Result<Value> {
        let class = &self.program.classes[call.template.0];
        let home = self.classes.get(&call.template).map(|home| home.scope);
        let (_, arguments) = self.with_temporary_bindings(|this| {
            this.bind_arguments(call, &class.parameters, scope, home.unwrap_or_default())
        })?;
        let key = (call.template, arguments);
        if let Some(&id) = self.instances.get(&key) {
            return Ok(Value::Record(id));
        }
        // The record is the same everywhere, so no loop around this use has a say in it.
        let iterators = std::mem::take(&mut self.iterators);
        let id = self.make_record(None, call.position, |this| {
            this.apply_class(call, |_, index, _| {
                Ok(Variable::Known(key.1[index].clone()))
            })
        })?;
        self.iterators = iterators;
        self.instances.insert(key, id);
        Ok(Value::Record(id))
    }

    fn make_record(
        &mut self,
        name: Option<Arc<str>>,
        position: Position,
        describe: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<RecordId> {
        let id = self.add_record(name, position)?;
        self.drafts.push(Draft::new(id));
        let fields = self.with_temporary_bindings(|this| {
            describe(this)?;
            this.finish_draft()
        });
        self.drafts.pop();
        self.records.all[id.0].fields = fields.map_err(|error| self.blame(id, error))?;
        Ok(id)
    }

    fn add_record(&mut self, name: Option<Arc<str>>, position: Position) -> Result<RecordId> {
        let id = RecordId(self.records.all.len());
        if id.0 >= limits::RECORDS {
            let message = format!("the description has more than {} records", limits::RECORDS);
            return Err(self.error(position, message));
        }
        let is_anonymous = name.is_none();
        let name = name.unwrap_or_else(|| self.anonymous_name());
        self.require_unused(&name, position)?;
        let side = self.sources.side(position);
        self.records.by_name.insert(side, name.clone(), id);
        self.records.all.push(Record {
            name,
            is_anonymous,
            location: self.sources.locate(position),
            classes: Vec::new(),
            fields: Vec::new(),
        });
        Ok(id)
    }

    /// An error in a class or a multiclass also says which use of it went wrong.
    fn blame(&self, id: RecordId, mut error: Error) -> Error {
        let Record {
            name,
            location,
            is_anonymous,
            ..
        } = &self.records[id];
        let is_above = error.location.file != location.file || error.location.line < location.line;
        if is_above && self.drafts.is_empty() {
            error.message += &if *is_anonymous {
                format!(" (in the record at {location})")
            } else {
                format!(" (in `{}` at {location})", name.escape_debug())
            };
        }
        error
    }

    fn inherit(&mut self, call: &'a Call<'a, ClassId>, caller: Scope) -> Result<()> {
        let parameters = &self.program.classes[call.template.0].parameters;
        self.apply_class(call, |this, index, scope| {
            let parameter = &parameters[index];
            let (value, scope) = this.argument(call, index, parameter, caller, scope)?;
            Ok(this.defer(parameter.name.text, Some(&parameter.ty), value, scope))
        })
    }

    /// `argument` gets the index of a parameter, and the scope that holds those before it.
    fn apply_class(
        &mut self,
        call: &'a Call<'a, ClassId>,
        mut argument: impl FnMut(&mut Self, usize, Scope) -> Result<Variable>,
    ) -> Result<()> {
        let class = &self.program.classes[call.template.0];
        let id = self.draft().id;
        self.add_class(id, class, call.position)?;
        let Some(home) = self.classes.get(&call.template).cloned() else {
            return Ok(());
        };
        self.spend(
            class.parameters.len() + class.body.items.len(),
            call.position,
        )?;
        let name = Value::String(self.records[id].name.clone());
        let mut scope = self.bind_value(home.scope, NAME, name);
        for (index, parameter) in class.parameters.iter().enumerate() {
            let variable = argument(self, index, scope)?;
            scope = self.bind(scope, parameter.name.text, variable);
        }
        self.nested(call.position, |this| {
            this.apply_body(&class.body, &home.with_scope(scope))
        })
    }

    fn add_class(&mut self, id: RecordId, class: &Class, position: Position) -> Result<()> {
        let classes = &mut self.records.all[id.0].classes;
        if !classes.contains(&class.name) {
            classes.push(class.name.clone());
            // A record that this one's fields make has a later id, and may be here already.
            let members = self.records.by_class.entry(class.name.clone()).or_default();
            members.insert(members.partition_point(|&other| other < id), id);
        }
        if classes.len() > limits::RECORD_WIDTH {
            let message = format!("a record may have at most {} classes", limits::RECORD_WIDTH);
            return Err(self.error(position, message));
        }
        Ok(())
    }

    fn apply_body(&mut self, body: &'a RecordBody<'a>, here: &Surroundings<'a>) -> Result<()> {
        for parent in &body.parents {
            self.inherit(parent, here.scope)?;
        }
        self.apply_lets(here)?;
        let mut scope = here.scope;
        body.items
            .iter()
            .try_for_each(|item| self.apply_item(item, &mut scope))
    }

    fn apply_lets(&mut self, here: &Surroundings<'a>) -> Result<()> {
        for (field, assignment) in here.lets.iter() {
            self.assign(*field, assignment.clone())?;
        }
        Ok(())
    }

    fn apply_item(&mut self, item: &'a Item<'a>, scope: &mut Scope) -> Result<()> {
        match item {
            Item::Field(field) => self.declare(field, *scope)?,
            Item::Let(written) => {
                let bits = self.assigned_bits(written.bits.as_deref(), *scope)?;
                let source = Source::Deferred(&written.value, *scope);
                self.assign(written.field, Assignment { bits, source })?;
            }
            Item::Variable(name, value) => {
                let variable = self.defer(name.text, None, value, *scope);
                *scope = self.bind(*scope, name.text, variable);
            }
            Item::Assert(assertion) => self.defer_assertion(assertion, *scope),
        }
        Ok(())
    }
}
