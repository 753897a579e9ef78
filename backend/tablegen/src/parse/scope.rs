//! What each name means at the place where it is written.

use super::Parser;
use crate::limits;
use crate::source::Result;
use crate::syntax::{ExprKind, NAME, Name};

#[derive(Default)]
pub(super) struct Scope<'a> {
    variables: Vec<&'a str>,
    /// Where the innermost block's variables start.
    block_start: usize,
    /// Where the variables of the current record's body start. They hide fields, and fields hide
    /// all other variables.
    body_start: usize,
    /// The fields that the current record has so far.
    pub fields: Vec<&'a str>,
    /// The globals mentioned since the start of the last class.
    pub globals: Vec<Name<'a>>,
    /// Whether `NAME` was used since the start of the last record's name.
    pub mentions_name: bool,
    /// The keyword of the innermost statement that may run its body many times or never.
    pub repeater: Option<&'static str>,
    pub is_in_multiclass: bool,
    pub is_in_block: bool,
}

impl<'a> Scope<'a> {
    pub(super) fn resolve(&mut self, name: Name<'a>) -> ExprKind<'a> {
        self.mentions_name |= name.text == NAME;
        let variable = self.variables.iter().rposition(|&known| known == name.text);
        let is_field = self.fields.contains(&name.text);
        match variable {
            Some(index) if index >= self.body_start || !is_field => ExprKind::Local(name.text),
            _ if is_field => ExprKind::OwnField(name.text),
            _ => {
                self.globals.push(name);
                ExprKind::Global(name.text)
            }
        }
    }

    pub(super) fn start_record(&mut self) {
        self.body_start = self.variables.len();
    }
}

impl<'a> Parser<'a> {
    /// Variables declared during `parse` end with it.
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Scope {
            block_start,
            is_in_block,
            repeater,
            ..
        } = self.scope;
        self.scope.block_start = self.scope.variables.len();
        self.scope.is_in_block = true;
        let result = parse(self);
        self.scope.variables.truncate(self.scope.block_start);
        self.scope.block_start = block_start;
        self.scope.is_in_block = is_in_block;
        self.scope.repeater = repeater;
        result
    }

    pub(super) fn declare_variable(&mut self, name: Name<'a>) -> Result<()> {
        let variables = &self.scope.variables;
        if variables[self.scope.block_start..].contains(&name.text) {
            return Err(self.error(name.position, format!("`{}` is already defined", name.text)));
        }
        if variables.len() >= limits::VARIABLES {
            let message = format!("more than {} variables are in scope", limits::VARIABLES);
            return Err(self.error(name.position, message));
        }
        self.scope.variables.push(name.text);
        Ok(())
    }

    pub(super) fn declare_field(&mut self, name: Name<'a>) -> Result<()> {
        if !self.scope.fields.contains(&name.text) {
            self.scope.fields.push(name.text);
        }
        if self.scope.fields.len() > limits::RECORD_WIDTH {
            let message = format!("a record may have at most {} fields", limits::RECORD_WIDTH);
            return Err(self.error(name.position, message));
        }
        Ok(())
    }
}
