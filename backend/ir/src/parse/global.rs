//! Variables and aliases, and the properties that they share with functions.
//!
//! A global is read in two steps. Its head gives its type. Its tail may hold constants, which
//! need the types of all the other globals.

use super::Parser;
use crate::error::Result;
use crate::text::{Kind, Token};
use crate::{
    Constant, ConstantKind, Global, GlobalKind, Linkage, Name, TlsModel, Type, Variable, Visibility,
};

/// What is written between a global's start and its type.
pub(super) struct Qualifiers {
    linkage: Option<Linkage>,
    visibility: Visibility,
    dso_local: bool,
    thread_local: Option<TlsModel>,
}

impl Qualifiers {
    pub(super) const NONE: Qualifiers = Qualifiers {
        linkage: None,
        visibility: Visibility::Default,
        dso_local: false,
        thread_local: None,
    };

    /// A global that lacks what its tail will add.
    pub(super) fn global(
        &self,
        name: Name,
        line: u32,
        value_type: Type,
        pointer_type: Type,
        kind: GlobalKind,
    ) -> Global {
        Global {
            name,
            line,
            value_type,
            pointer_type,
            linkage: self.linkage.unwrap_or(Linkage::External),
            visibility: self.visibility,
            dso_local: self.dso_local,
            unnamed_addr: false,
            thread_local: self.thread_local,
            section: None,
            comdat: None,
            align: None,
            kind,
        }
    }
}

impl Parser<'_> {
    pub(super) fn qualifiers(&mut self) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            if let Some(linkage) = self.eat_keyword(Linkage::from_keyword) {
                qualifiers.linkage = Some(linkage);
            } else if let Some(visibility) = self.eat_keyword(Visibility::from_keyword) {
                qualifiers.visibility = visibility;
            } else if self.eat_word("dso_local") {
                qualifiers.dso_local = true;
            } else if self.eat_word("thread_local") {
                qualifiers.thread_local = Some(self.tls_model()?);
            } else if matches!(self.word(), "dso_preemptable" | "dllimport" | "dllexport") {
                self.advance();
            } else {
                return Ok(qualifiers);
            }
        }
    }

    fn tls_model(&mut self) -> Result<TlsModel> {
        if !self.at(Kind::LeftParen) {
            return Ok(TlsModel::GeneralDynamic);
        }
        self.parenthesized(|parser| {
            parser.expect_keyword(TlsModel::from_keyword, "a model such as `localexec`")
        })
    }

    /// Whether there is an `unnamed_addr`. Its local form promises nothing to other modules.
    pub(super) fn unnamed_addr(&mut self) -> bool {
        !self.eat_word("local_unnamed_addr") && self.eat_word("unnamed_addr")
    }

    /// Reads up to the end of the type. Where the tail will give a constant, `undef` stands in.
    pub(super) fn data_head(&mut self) -> Result<Global> {
        let name = self.advance();
        self.expect(Kind::Equals)?;
        let qualifiers = self.qualifiers()?;
        let unnamed_addr = self.unnamed_addr();
        let address_space = self.address_space()?;
        self.eat_word("externally_initialized");
        let keyword = self.word();
        if !matches!(keyword, "global" | "constant" | "alias" | "ifunc") {
            return Err(self.missing("`global`, `constant` or `alias`"));
        }
        self.advance();
        let is_declaration = matches!(
            qualifiers.linkage,
            Some(Linkage::External | Linkage::ExternWeak)
        );
        let is_indirect = matches!(keyword, "alias" | "ifunc");
        let ty = if is_declaration || is_indirect {
            self.pointee_type()?
        } else {
            self.sized_type()?
        };
        let pending = Constant {
            ty: ty.clone(),
            kind: ConstantKind::Undef,
        };
        let kind = match keyword {
            "alias" => GlobalKind::Alias(pending),
            "ifunc" => GlobalKind::IFunc(pending),
            _ => GlobalKind::Variable(Variable {
                constant: keyword == "constant",
                initializer: (!is_declaration).then_some(pending),
            }),
        };
        let pointer_type = self.module.pointer_to(&ty, address_space);
        let global = qualifiers.global(self.name_of(name)?, name.line, ty, pointer_type, kind);
        Ok(Global {
            unnamed_addr,
            ..global
        })
    }

    pub(super) fn data_tail(&mut self, global: &mut Global) -> Result<()> {
        match &mut global.kind {
            GlobalKind::Variable(Variable {
                initializer: Some(value),
                ..
            }) => *value = self.constant(&global.value_type)?,
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                *target = self.alias_target()?
            }
            _ => {}
        }
        while self.eat(Kind::Comma) {
            if self.eat_word("code_model") {
                self.string()?;
            } else if self.word().contains("sanitize") {
                self.advance();
            } else if !self.property(global)? {
                return Err(self.missing("`align`, `section`, `comdat` or metadata"));
            }
        }
        while !self.eat(Kind::AttributeGroup) && self.at(Kind::String) {
            self.function_attribute()?;
        }
        self.finish_item()
    }

    fn alias_target(&mut self) -> Result<Constant> {
        self.expect(Kind::Comma)?;
        let start = self.token.span;
        let target = if self.at_expression() {
            self.expression()?
        } else {
            self.typed_constant()?
        };
        if !target.ty.is_pointer() {
            let message = format!("expected a pointer, found `{}`", target.ty);
            return Err(self.error(self.since(start), message));
        }
        Ok(target)
    }

    /// Reads one of the properties that any global's tail can hold, if one is next.
    pub(super) fn property(&mut self, global: &mut Global) -> Result<bool> {
        if self.at(Kind::Metadata) {
            self.skip_attachment()?;
        } else if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.eat_word("section") {
            global.section = Some(self.string()?.into_owned());
        } else if self.eat_word("partition") {
            self.string()?;
        } else if self.eat_word("comdat") {
            global.comdat = Some(match self.comdat_argument()? {
                Some(name) => self.name_of(name)?,
                None => global.name.clone(),
            });
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn comdat_argument(&mut self) -> Result<Option<Token>> {
        if !self.at(Kind::LeftParen) {
            return Ok(None);
        }
        self.parenthesized(|parser| parser.expect(Kind::Comdat))
            .map(Some)
    }
}
