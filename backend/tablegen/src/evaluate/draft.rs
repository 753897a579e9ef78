//! A record whose fields are assigned but not yet evaluated.

use std::rc::Rc;
use std::sync::Arc;

use super::{Evaluator, Located, Scope, Variable};
use crate::source::{Position, Result};
use crate::syntax::{Assertion, Expr, ExprKind, Field, Name, Type};
use crate::{RecordId, Value, limits, suggest};

/// Room for an instruction's fields and arguments, so that a draft seldom has to grow.
const USUAL_WIDTH: usize = 48;

pub(super) struct Draft<'a> {
    pub id: RecordId,
    slots: Vec<Slot<'a>>,
    fields: Vec<(&'a Field<'a>, SlotId)>,
    assertions: Vec<(&'a Assertion<'a>, Scope)>,
}

#[derive(Clone, Copy)]
pub(super) struct SlotId(usize);

/// A field, a template argument or a `defvar`, which is evaluated once, when first needed.
struct Slot<'a> {
    name: &'a str,
    ty: Option<&'a Type>,
    /// The last assignment of the whole value.
    source: Source<'a>,
    /// The assignments of some bits since then, in order.
    patches: Vec<(Rc<[usize]>, Source<'a>)>,
    state: State,
}

enum State {
    Waiting,
    Evaluating,
    Done(Value),
}

#[derive(Clone)]
pub(super) struct Assignment<'a> {
    /// The bits to set, least significant first, if not the whole field.
    pub bits: Option<Rc<[usize]>>,
    pub source: Source<'a>,
}

#[derive(Clone)]
pub(super) enum Source<'a> {
    Known(Located),
    Deferred(&'a Expr<'a>, Scope),
}

impl Source<'_> {
    fn position(&self) -> Position {
        match self {
            Self::Known(value) => value.position,
            Self::Deferred(expression, _) => expression.position,
        }
    }
}

impl<'a> Draft<'a> {
    pub(super) fn new(id: RecordId) -> Self {
        Self {
            id,
            slots: Vec::with_capacity(USUAL_WIDTH),
            fields: Vec::with_capacity(USUAL_WIDTH),
            assertions: Vec::new(),
        }
    }

    fn field(&self, name: &str) -> Option<SlotId> {
        let (_, slot) = self
            .fields
            .iter()
            .find(|(field, _)| field.name.text == name)?;
        Some(*slot)
    }

    pub(super) fn field_names(&self) -> impl Iterator<Item = &'a str> {
        self.fields.iter().map(|(field, _)| field.name.text)
    }

    fn add_slot(&mut self, name: &'a str, ty: Option<&'a Type>, source: Source<'a>) -> SlotId {
        self.slots.push(Slot {
            name,
            ty,
            source,
            patches: Vec::new(),
            state: State::Waiting,
        });
        SlotId(self.slots.len() - 1)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn draft(&self) -> &Draft<'a> {
        self.drafts
            .last()
            .expect("fields exist only inside a record")
    }

    fn draft_mut(&mut self) -> &mut Draft<'a> {
        self.drafts
            .last_mut()
            .expect("fields exist only inside a record")
    }

    fn slot(&mut self, id: SlotId) -> &mut Slot<'a> {
        &mut self.draft_mut().slots[id.0]
    }

    pub(super) fn defer(
        &mut self,
        name: &'a str,
        ty: Option<&'a Type>,
        value: &'a Expr<'a>,
        scope: Scope,
    ) -> Variable {
        Variable::Deferred(
            self.draft_mut()
                .add_slot(name, ty, Source::Deferred(value, scope)),
        )
    }

    pub(super) fn defer_assertion(&mut self, assertion: &'a Assertion<'a>, scope: Scope) {
        self.draft_mut().assertions.push((assertion, scope));
    }

    /// Declaring a field again replaces its value, but not its type.
    pub(super) fn declare(&mut self, field: &'a Field<'a>, scope: Scope) -> Result<()> {
        let Name { text, position } = field.name;
        let source = Source::Deferred(&field.value, scope);
        let draft = self.draft_mut();
        if let Some(slot) = draft.field(text) {
            return match self.slot(slot).ty {
                Some(ty) if std::mem::discriminant(ty) != std::mem::discriminant(&field.ty) => {
                    let message = format!("`{text}` is already declared with the type `{ty}`");
                    Err(self.error(position, message))
                }
                _ => self.assign(field.name, Assignment { bits: None, source }),
            };
        }
        if draft.fields.len() >= limits::RECORD_WIDTH {
            let message = format!("a record may have at most {} fields", limits::RECORD_WIDTH);
            return Err(self.error(position, message));
        }
        let slot = draft.add_slot(text, Some(&field.ty), source);
        draft.fields.push((field, slot));
        Ok(())
    }

    pub(super) fn assign(&mut self, field: Name, assignment: Assignment<'a>) -> Result<()> {
        self.spend(1, field.position)?;
        let id = self.field_slot(field.text, field.position)?;
        let slot = self.slot(id);
        if !matches!(slot.state, State::Waiting) {
            let message = format!("`{}` cannot change after a bit range used it", field.text);
            return Err(self.error(field.position, message));
        }
        if let Some(bits) = assignment.bits {
            slot.patches.push((bits, assignment.source));
            return Ok(());
        }
        slot.patches.clear();
        let (name, ty) = (slot.name, slot.ty);
        let overridden = std::mem::replace(&mut slot.source, assignment.source);
        // An overridden value is never evaluated, but a literal can be checked without that.
        if let (Source::Deferred(expression, scope), Some(ty)) = (overridden, ty)
            && let ExprKind::Literal(Value::Int(_) | Value::Bits(_) | Value::String(_)) =
                expression.kind
        {
            let value = self.locate(expression, scope)?;
            self.convert_for(name, &value, ty)?;
        }
        Ok(())
    }

    fn field_slot(&self, name: &str, position: Position) -> Result<SlotId> {
        let draft = self.draft();
        draft.field(name).ok_or_else(|| {
            self.error(
                position,
                suggest::unknown("field", name, draft.field_names()),
            )
        })
    }

    /// TableGen fills in a `foreach` variable by name, before any field. So within the loop it
    /// takes the place of a field of that name, even in what a record inherits.
    pub(super) fn own_field(&mut self, name: &str, position: Position) -> Result<Value> {
        if let Some((_, value)) = self.iterators.iter().rfind(|(other, _)| *other == name) {
            return Ok(value.clone());
        }
        let slot = self.field_slot(name, position)?;
        self.force(slot)
    }

    pub(super) fn force(&mut self, id: SlotId) -> Result<Value> {
        let slot = self.slot(id);
        match &slot.state {
            State::Done(value) => return Ok(value.clone()),
            State::Waiting => slot.state = State::Evaluating,
            State::Evaluating => {
                let last = slot.patches.last().map_or(&slot.source, |patch| &patch.1);
                let (name, position) = (slot.name, last.position());
                return Err(self.error(position, format!("`{name}` depends on itself")));
            }
        }
        let value = self.compute(id)?;
        self.slot(id).state = State::Done(value.clone());
        Ok(value)
    }

    fn compute(&mut self, id: SlotId) -> Result<Value> {
        let slot = self.slot(id);
        let (name, ty) = (slot.name, slot.ty);
        let (source, patches) = (slot.source.clone(), slot.patches.clone());
        let whole = self.read_source(source)?;
        let mut value = match ty {
            Some(ty) => self.convert_for(name, &whole, ty)?,
            None => whole.value,
        };
        for (bits, source) in patches {
            let part = self.read_source(source)?;
            value = self.set_bits(name, &value, &bits, &part)?;
        }
        Ok(value)
    }

    fn read_source(&mut self, source: Source<'a>) -> Result<Located> {
        match source {
            Source::Deferred(expression, scope) => self.locate(expression, scope),
            Source::Known(known) => {
                self.spend_on(&known.value, 0, known.position)?;
                Ok(known)
            }
        }
    }

    /// Evaluates everything in the draft, and returns its fields.
    pub(super) fn finish_draft(&mut self) -> Result<Vec<(Arc<str>, Value)>> {
        // Assertions go first: their messages say more than the errors that they guard against.
        for (assertion, scope) in std::mem::take(&mut self.draft_mut().assertions) {
            self.check(assertion, scope)?;
        }
        for index in 0..self.draft().slots.len() {
            self.force(SlotId(index))?;
        }
        let fields = std::mem::take(&mut self.draft_mut().fields).into_iter();
        fields
            .map(|(field, slot)| Ok((field.shared_name.clone(), self.force(slot)?)))
            .collect()
    }
}
