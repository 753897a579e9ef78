//! The table of opcodes, and the instructions that only compute.

use super::{BodyParser, Parsed};
use crate::error::{Result, excerpt};
use crate::text::Kind;
use crate::{BinaryOp, CastOp, InstructionKind, Operand, TailKind, Type, verify};

/// Reads an instruction, starting after its first word.
type Reader<'m> = fn(&mut BodyParser<'m>) -> Result<Parsed>;

impl<'m> BodyParser<'m> {
    fn reader(word: &str) -> Option<Reader<'m>> {
        Some(match word {
            "fneg" => Self::fneg,
            "icmp" => Self::icmp,
            "fcmp" => Self::fcmp,
            "select" => Self::select,
            "freeze" => Self::freeze,
            "alloca" => Self::alloca,
            "load" => Self::load,
            "store" => Self::store,
            "getelementptr" => Self::get_element_ptr,
            "atomicrmw" => Self::atomic_rmw,
            "cmpxchg" => Self::cmpxchg,
            "fence" => Self::fence,
            "va_arg" => Self::va_arg,
            "extractvalue" => Self::extract_value,
            "insertvalue" => Self::insert_value,
            "extractelement" => Self::extract_element,
            "insertelement" => Self::insert_element,
            "shufflevector" => Self::shuffle_vector,
            "call" => |parser| parser.call(TailKind::None),
            "tail" => |parser| parser.call(TailKind::Tail),
            "musttail" => |parser| parser.call(TailKind::MustTail),
            "notail" => |parser| parser.call(TailKind::NoTail),
            "invoke" => Self::invoke,
            "callbr" => Self::call_br,
            "phi" => Self::phi,
            "ret" => Self::ret,
            "br" => Self::br,
            "switch" => Self::switch,
            "indirectbr" => Self::indirect_br,
            "unreachable" => |_| Ok((InstructionKind::Unreachable, Type::Void)),
            "landingpad" => Self::landing_pad,
            "resume" => Self::resume,
            "catchswitch" => Self::catch_switch,
            "catchpad" => |parser| parser.funclet_pad("catchpad"),
            "cleanuppad" => |parser| parser.funclet_pad("cleanuppad"),
            "catchret" => Self::catch_ret,
            "cleanupret" => Self::cleanup_ret,
            _ => return None,
        })
    }

    pub(super) fn instruction(&mut self) -> Result<Parsed> {
        if let Some(read) = self.input.eat_keyword(Self::reader) {
            read(self)
        } else if let Some(op) = self.input.eat_keyword(BinaryOp::from_keyword) {
            self.binary(op)
        } else if let Some(op) = self.input.eat_keyword(CastOp::from_keyword) {
            self.cast(op)
        } else if self.input.at(Kind::Word) {
            let word = excerpt(self.input.word());
            let message = format!("there is no instruction called `{word}`");
            Err(self.input.error(self.here(), message))
        } else {
            Err(self.input.unexpected("an instruction"))
        }
    }

    pub(super) fn at_opcode(&self) -> bool {
        let word = self.input.word();
        Self::reader(word).is_some()
            || BinaryOp::from_keyword(word).is_some()
            || CastOp::from_keyword(word).is_some()
    }

    fn binary(&mut self, op: BinaryOp) -> Result<Parsed> {
        self.flags = self.input.flags(op.keyword())?;
        let (left, right, ty) = self.operand_pair(|ty| verify::binary(op, ty))?;
        Ok((InstructionKind::Binary { op, left, right }, ty))
    }

    fn icmp(&mut self) -> Result<Parsed> {
        self.flags = self.input.flags("icmp")?;
        let predicate = self.input.int_predicate()?;
        let (left, right, ty) = self.operand_pair(verify::icmp)?;
        let kind = InstructionKind::ICmp {
            predicate,
            left,
            right,
        };
        Ok((kind, ty))
    }

    fn fcmp(&mut self) -> Result<Parsed> {
        self.flags = self.input.flags("fcmp")?;
        let predicate = self.input.float_predicate()?;
        let (left, right, ty) = self.operand_pair(verify::fcmp)?;
        let kind = InstructionKind::FCmp {
            predicate,
            left,
            right,
        };
        Ok((kind, ty))
    }

    /// `type left, right`, and the result type that `rule` gives for them.
    fn operand_pair(
        &mut self,
        rule: impl FnOnce(&Type) -> Result<Type, String>,
    ) -> Result<(Operand, Operand, Type)> {
        let start = self.here();
        let ty = self.input.ty()?;
        let result = self.input.check(start, rule(&ty))?;
        let left = self.operand(&ty)?;
        self.comma()?;
        Ok((left, self.operand(&ty)?, result))
    }

    fn fneg(&mut self) -> Result<Parsed> {
        self.flags = self.input.flags("fneg")?;
        let (value, ty) =
            self.operand_that_is("a floating-point type", |ty| ty.scalar().is_float())?;
        Ok((InstructionKind::FNeg { value }, ty))
    }

    fn cast(&mut self, op: CastOp) -> Result<Parsed> {
        self.flags = self.input.flags(op.keyword())?;
        let (value, from) = self.typed_operand()?;
        let to = self.input.cast_destination(op, &from)?;
        Ok((InstructionKind::Cast { op, value }, to))
    }

    fn select(&mut self) -> Result<Parsed> {
        self.flags = self.input.flags("select")?;
        let start = self.here();
        let (condition, condition_type) = self.typed_operand()?;
        self.comma()?;
        let (if_true, ty) = self.typed_operand()?;
        let ty = self
            .input
            .check(start, verify::select(&condition_type, &ty))?;
        self.comma()?;
        let if_false = self.operand_of_type(&ty)?;
        let kind = InstructionKind::Select {
            condition,
            if_true,
            if_false,
        };
        Ok((kind, ty))
    }

    fn freeze(&mut self) -> Result<Parsed> {
        let (value, ty) = self.typed_operand()?;
        Ok((InstructionKind::Freeze { value }, ty))
    }
}
