//! Instructions that address, read or write memory.

use std::sync::Arc;

use super::{BodyParser, Parsed};
use crate::error::Result;
use crate::verify::{AddressWalk, expect_pointer_to};
use crate::{Access, AtomicOp, InstructionKind, Operand, Ordering, StructType, Type};

impl BodyParser<'_> {
    pub(super) fn alloca(&mut self) -> Result<Parsed> {
        self.input.eat_word("inalloca");
        self.input.eat_word("swifterror");
        let ty = self.input.sized_type()?;
        let (mut count, mut align, mut address_space) = (None, None, 0);
        while self.input.eat_operand_comma() {
            if self.input.eat_word("align") {
                align = Some(self.input.alignment()?);
            } else if self.input.word() == "addrspace" {
                address_space = self.input.address_space()?;
            } else if count.is_none() {
                count = Some(self.operand_that_is("an integer", Type::is_int)?.0);
            } else {
                return Err(self.input.missing("`align`"));
            }
        }
        let pointer = self.input.module.pointer_to(&ty, address_space);
        Ok((InstructionKind::Alloca { ty, count, align }, pointer))
    }

    pub(super) fn load(&mut self) -> Result<Parsed> {
        let atomic = self.input.eat_word("atomic");
        let volatile = self.input.eat_word("volatile");
        let ty = self.accessed_type(atomic)?;
        self.comma()?;
        let pointer = self.pointer_to(&ty)?;
        let refused = [Ordering::Release, Ordering::AcqRel];
        let access = self.plain_access(volatile, atomic.then_some(&refused))?;
        Ok((InstructionKind::Load { pointer, access }, ty))
    }

    pub(super) fn store(&mut self) -> Result<Parsed> {
        let atomic = self.input.eat_word("atomic");
        let volatile = self.input.eat_word("volatile");
        let ty = self.accessed_type(atomic)?;
        let value = self.operand(&ty)?;
        self.comma()?;
        let pointer = self.pointer_to(&ty)?;
        let refused = [Ordering::Acquire, Ordering::AcqRel];
        let access = self.plain_access(volatile, atomic.then_some(&refused))?;
        let kind = InstructionKind::Store {
            value,
            pointer,
            access,
        };
        Ok((kind, Type::Void))
    }

    pub(super) fn get_element_ptr(&mut self) -> Result<Parsed> {
        let inbounds = self.input.eat_word("inbounds");
        self.flags = self.input.flags("getelementptr")?;
        let inbounds = self.input.eat_word("inbounds") || inbounds;
        let source_type = self.input.sized_type()?;
        self.comma()?;
        let start = self.here();
        let (base, base_type) = self.typed_operand()?;
        let mut walk = self.input.check(
            start,
            AddressWalk::new(self.input.module, &source_type, &base_type),
        )?;
        let mut indices = Vec::new();
        while self.input.eat_operand_comma() {
            let start = self.here();
            let (index, ty) = self.typed_operand()?;
            self.input
                .check(start, walk.step(&ty, index.as_constant()))?;
            indices.push(index);
        }
        let ty = walk.result();
        let kind = InstructionKind::GetElementPtr {
            source_type,
            base,
            indices,
            inbounds,
        };
        Ok((kind, ty))
    }

    pub(super) fn atomic_rmw(&mut self) -> Result<Parsed> {
        let volatile = self.input.eat_word("volatile");
        let op = self.input.expect_keyword(
            AtomicOp::from_keyword,
            "an operation such as `add` or `xchg`",
        )?;
        let (pointer, value, ty) = self.atomic_operands(|ty| match op {
            AtomicOp::Xchg => true,
            AtomicOp::FAdd
            | AtomicOp::FSub
            | AtomicOp::FMax
            | AtomicOp::FMin
            | AtomicOp::FMaximum
            | AtomicOp::FMinimum => ty.scalar().is_float(),
            _ => ty.is_int(),
        })?;
        let mut access = self.atomic_access(volatile, &[Ordering::Unordered])?;
        access.align = self.trailing_align()?;
        let kind = InstructionKind::AtomicRmw {
            op,
            pointer,
            value,
            access,
        };
        Ok((kind, ty))
    }

    pub(super) fn cmpxchg(&mut self) -> Result<Parsed> {
        let weak = self.input.eat_word("weak");
        let volatile = self.input.eat_word("volatile");
        let (pointer, expected, ty) = self.atomic_operands(|ty| ty.is_int() || ty.is_pointer())?;
        self.comma()?;
        let new = self.operand_of_type(&ty)?;
        let mut access = self.atomic_access(volatile, &[Ordering::Unordered])?;
        let failure_ordering =
            self.ordering(&[Ordering::Unordered, Ordering::Release, Ordering::AcqRel])?;
        access.align = self.trailing_align()?;
        let result = Type::Struct(Arc::new(StructType {
            fields: vec![ty, Type::Int(1)],
            packed: false,
        }));
        let kind = InstructionKind::CmpXchg {
            pointer,
            expected,
            new,
            access,
            failure_ordering,
            weak,
        };
        Ok((kind, result))
    }

    pub(super) fn fence(&mut self) -> Result<Parsed> {
        let single_thread = self.single_thread()?;
        let ordering = self.ordering(&[Ordering::Unordered, Ordering::Monotonic])?;
        let kind = InstructionKind::Fence {
            ordering,
            single_thread,
        };
        Ok((kind, Type::Void))
    }

    pub(super) fn va_arg(&mut self) -> Result<Parsed> {
        let (list, _) = self.operand_that_is("a pointer", Type::is_pointer)?;
        self.comma()?;
        Ok((InstructionKind::VaArg { list }, self.input.sized_type()?))
    }

    fn accessed_type(&mut self, atomic: bool) -> Result<Type> {
        let start = self.here();
        let ty = self.input.sized_type()?;
        let is_whole_bytes = ty
            .int_bits()
            .is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
        if atomic && (ty.is_aggregate() || !is_whole_bytes) {
            let message = format!("`{ty}` cannot be accessed atomically");
            return Err(self.input.error(self.input.since(start), message));
        }
        Ok(ty)
    }

    fn pointer_to(&mut self, pointee: &Type) -> Result<Operand> {
        let start = self.here();
        let ty = self.input.ty()?;
        self.input.check(start, expect_pointer_to(pointee, &ty))?;
        self.operand(&ty)
    }

    /// A pointer, a value for what it points at, and that value's type.
    fn atomic_operands(
        &mut self,
        accepts: impl Fn(&Type) -> bool,
    ) -> Result<(Operand, Operand, Type)> {
        let start = self.here();
        let (pointer, pointer_type) = self.typed_operand()?;
        let pointer_span = self.input.since(start);
        self.comma()?;
        let start = self.here();
        let ty = self.accessed_type(true)?;
        if !accepts(&ty) {
            let message = format!("this atomic operation does not work on `{ty}`");
            return Err(self.input.error(self.input.since(start), message));
        }
        expect_pointer_to(&ty, &pointer_type)
            .map_err(|message| self.input.error(pointer_span, message))?;
        Ok((pointer, self.operand(&ty)?, ty))
    }

    /// The end of a load or a store. An atomic one has any ordering but those `refused`.
    fn plain_access(&mut self, volatile: bool, refused: Option<&[Ordering; 2]>) -> Result<Access> {
        let access = match refused {
            Some(refused) => self.atomic_access(volatile, refused)?,
            None => Access {
                volatile,
                ..Access::default()
            },
        };
        Ok(Access {
            align: self.trailing_align()?,
            ..access
        })
    }

    fn atomic_access(&mut self, volatile: bool, refused: &[Ordering]) -> Result<Access> {
        let single_thread = self.single_thread()?;
        let ordering = Some(self.ordering(refused)?);
        Ok(Access {
            align: None,
            volatile,
            ordering,
            single_thread,
        })
    }

    fn single_thread(&mut self) -> Result<bool> {
        if !self.input.eat_word("syncscope") {
            return Ok(false);
        }
        Ok(self.input.parenthesized(|input| input.string())? == "singlethread")
    }

    fn ordering(&mut self, refused: &[Ordering]) -> Result<Ordering> {
        let span = self.here();
        let ordering = self
            .input
            .expect_keyword(Ordering::from_keyword, "an ordering such as `seq_cst`")?;
        if refused.contains(&ordering) {
            let message = format!("the ordering `{ordering}` is not allowed here");
            return Err(self.input.error(span, message));
        }
        Ok(ordering)
    }

    fn trailing_align(&mut self) -> Result<Option<u64>> {
        if !self.input.eat_operand_comma() {
            return Ok(None);
        }
        self.input.expect_word("align")?;
        self.input.alignment().map(Some)
    }
}
