//! Classes and multiclasses: their definitions, and calls of them.

use super::{Parser, count};
use crate::source::{Error, Position, Result};
use crate::suggest;
use crate::syntax::{
    Call, Class, ClassId, Expr, Multiclass, MulticlassId, NAME, Name, Parameter, RecordBody,
    StatementKind,
};

/// A template argument as written: `value` or `name = value`.
type Argument<'a> = (Option<Name<'a>>, Expr<'a>);

impl<'a> Parser<'a> {
    pub(super) fn class(&mut self) -> Result<StatementKind<'a>> {
        let name = self.name("the name of a class")?;
        let id = self.declare_class(name)?;
        if self.eat(";") {
            return Ok(StatementKind::Nothing);
        }
        self.scope.globals.clear();
        self.scoped(|parser| {
            // The parameters go in first, because the body may call the class itself.
            parser.program.classes[id.0].parameters = parser.parameters()?;
            let (body, fields) = parser.record_body()?;
            let class = &mut parser.program.classes[id.0];
            class.position = name.position;
            class.body = body;
            class.fields = fields;
            class.globals = std::mem::take(&mut parser.scope.globals);
            Ok(StatementKind::Class(id))
        })
    }

    fn declare_class(&mut self, name: Name<'a>) -> Result<ClassId> {
        let side = self.sources.side(name.position);
        if let Some(&id) = self.classes.own(side, name.text) {
            let Class {
                parameters,
                body,
                position,
                ..
            } = &self.program.classes[id.0];
            if parameters.is_empty() && body.parents.is_empty() && body.items.is_empty() {
                return Ok(id);
            }
            return Err(self.redefinition("class", name, *position));
        }
        let id = ClassId(self.program.classes.len());
        // Records name their classes, so the second of one name must be told from the first.
        let mark = if self.classes.has(name.text) { "'" } else { "" };
        self.classes.insert(side, name.text, id);
        self.program.classes.push(Class {
            name: [name.text, mark].concat().into(),
            position: name.position,
            parameters: Vec::new(),
            body: RecordBody::default(),
            fields: Vec::new(),
            globals: Vec::new(),
        });
        Ok(id)
    }

    pub(super) fn multiclass(&mut self) -> Result<StatementKind<'a>> {
        let name = self.name("the name of a multiclass")?;
        let side = self.sources.side(name.position);
        if let Some(id) = self.multiclasses.own(side, name.text) {
            let first = self.program.multiclasses[id.0].name.position;
            return Err(self.redefinition("multiclass", name, first));
        }
        self.scope.is_in_multiclass = true;
        let multiclass = self.scoped(|parser| parser.multiclass_definition(name))?;
        self.scope.is_in_multiclass = false;

        // It gets its name only now, so it cannot call itself.
        let id = MulticlassId(self.program.multiclasses.len());
        self.multiclasses.insert(side, name.text, id);
        self.program.multiclasses.push(multiclass);
        Ok(StatementKind::Multiclass(id))
    }

    fn multiclass_definition(&mut self, name: Name<'a>) -> Result<Multiclass<'a>> {
        self.scope.repeater = Some("multiclass");
        let parameters = self.parameters()?;
        let mut parents = Vec::new();
        while self.eat(if parents.is_empty() { ":" } else { "," }) {
            parents.push(self.multiclass_call()?);
        }
        let body = match self.text {
            "{" => self.scoped(Self::block)?,
            _ if parents.is_empty() => return Err(self.missing("`{`")),
            _ => self.expect(";").map(|()| Vec::new())?,
        };
        Ok(Multiclass {
            name,
            parameters,
            parents,
            body,
        })
    }

    fn redefinition(&self, kind: &str, name: Name, first: Position) -> Error {
        let first = self.sources.locate(first);
        self.error(
            name.position,
            format!("{kind} `{}` is already defined at {first}", name.text),
        )
    }

    /// Also declares `NAME`, which every template has.
    fn parameters(&mut self) -> Result<Vec<Parameter<'a>>> {
        self.declare_variable(Name {
            text: NAME,
            position: self.position(),
        })?;
        if !self.eat("<") {
            return Ok(Vec::new());
        }
        self.separated(">", |parser| {
            let ty = parser.ty()?;
            let name = parser.name("the name of a template argument")?;
            let default = parser.eat("=").then(|| parser.expression()).transpose()?;
            parser.declare_variable(name)?;
            Ok(Parameter { name, ty, default })
        })
    }

    pub(super) fn class_name(&mut self, what: &str) -> Result<(Name<'a>, ClassId)> {
        let name = self.name(&format!("a {what}"))?;
        let message = match self
            .classes
            .get(self.sources.side(name.position), name.text)
        {
            Some(&id) => return Ok((name, id)),
            None if self.multiclasses.has(name.text) => {
                format!(
                    "`{}` is a multiclass, not a class; use it with `defm`",
                    name.text
                )
            }
            None => suggest::unknown(what, name.text, self.classes.keys()),
        };
        Err(self.error(name.position, message))
    }

    pub(super) fn class_call(&mut self) -> Result<Call<'a, ClassId>> {
        let (name, template) = self.class_name("class")?;
        let written = self.arguments()?;
        let parameters = &self.program.classes[template.0].parameters;
        let arguments = self.match_arguments(name, parameters, written)?;
        Ok(Call {
            template,
            position: name.position,
            arguments,
        })
    }

    pub(super) fn multiclass_call(&mut self) -> Result<Call<'a, MulticlassId>> {
        let name = self.name("a multiclass")?;
        let side = self.sources.side(name.position);
        let Some(&template) = self.multiclasses.get(side, name.text) else {
            let message = if self.classes.has(name.text) {
                format!(
                    "`{}` is a class, not a multiclass; use it with `def`",
                    name.text
                )
            } else {
                suggest::unknown("multiclass", name.text, self.multiclasses.keys())
            };
            return Err(self.error(name.position, message));
        };
        let written = self.arguments()?;
        let parameters = &self.program.multiclasses[template.0].parameters;
        let arguments = self.match_arguments(name, parameters, written)?;
        Ok(Call {
            template,
            position: name.position,
            arguments,
        })
    }

    fn arguments(&mut self) -> Result<Vec<Argument<'a>>> {
        if !self.eat("<") {
            return Ok(Vec::new());
        }
        self.separated(">", |parser| {
            let mut name = None;
            if parser.text_after_next() == "=" {
                name = Some(parser.name("the name of a template argument")?);
                parser.advance();
            }
            Ok((name, parser.expression()?))
        })
    }

    /// Checks the arguments against the parameters, and pairs each with its parameter's index.
    fn match_arguments(
        &self,
        template: Name,
        parameters: &[Parameter],
        written: Vec<Argument<'a>>,
    ) -> Result<Vec<(usize, Expr<'a>)>> {
        let given = written.len();
        let wrong_count = |detail: &str| {
            let message = wrong_count(template.text, parameters, given);
            self.error(template.position, message + detail)
        };
        let mut arguments: Vec<(usize, Expr)> = Vec::with_capacity(given);
        for (place, (name, value)) in written.into_iter().enumerate() {
            let index = match name {
                Some(name) => self.parameter_index(parameters, name)?,
                None if place < parameters.len() => place,
                None => return Err(wrong_count("")),
            };
            if arguments.iter().any(|argument| argument.0 == index) {
                let message = format!("`{}` is given twice", parameters[index].name.text);
                return Err(self.error(value.position, message));
            }
            arguments.push((index, value));
        }
        for (index, Parameter { name, ty, default }) in parameters.iter().enumerate() {
            if default.is_none() && arguments.iter().all(|argument| argument.0 != index) {
                return Err(wrong_count(&format!("; `{ty} {}` is missing", name.text)));
            }
        }
        Ok(arguments)
    }

    fn parameter_index(&self, parameters: &[Parameter], name: Name) -> Result<usize> {
        let names = || parameters.iter().map(|parameter| parameter.name.text);
        names().position(|known| known == name.text).ok_or_else(|| {
            self.error(
                name.position,
                suggest::unknown("template argument", name.text, names()),
            )
        })
    }
}

fn wrong_count(template: &str, parameters: &[Parameter], given: usize) -> String {
    let required = parameters
        .iter()
        .filter(|parameter| parameter.default.is_none());
    let expected = count(required.count(), parameters.len(), "template argument");
    format!("`{template}` takes {expected} but got {given}")
}
