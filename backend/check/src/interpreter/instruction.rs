//! What each instruction does.

use dagdbg_ir::{
    BinaryOp, BlockId, Constant, Flags, Instruction, InstructionKind as Kind, IntPredicate, Operand,
};

use super::{Flow, Interpreter, Site, Traced, compute};
use crate::operation::Operation;
use crate::program::{Code, Stop, Value};
use crate::word::Word;

impl<'i> Interpreter<'_, 'i> {
    pub(super) fn execute(&mut self, instruction: &'i Instruction) -> Result<Flow, Stop> {
        let ty = self.result_type(instruction);
        Ok(match &instruction.kind {
            Kind::Br { target } => Flow::Jump(*target),
            Kind::CondBr {
                condition,
                if_true,
                if_false,
            } => match self.decisive_operand(condition)? {
                0 => Flow::Jump(*if_false),
                _ => Flow::Jump(*if_true),
            },
            Kind::Switch {
                value,
                default,
                cases,
            } => Flow::Jump(
                self.case(instruction.line, value, cases)?
                    .unwrap_or(*default),
            ),
            Kind::IndirectBr { address, targets } => Flow::Jump(self.label(address, targets)?),
            Kind::Ret { value: None } => Flow::Return(Traced::default()),
            Kind::Ret { value: Some(value) } => Flow::Return(self.traced(value)?),
            Kind::Unreachable => return Err(Stop::Undefined("reaches `unreachable`")),
            Kind::Call(call) | Kind::Invoke { call, .. } => self.call(instruction, call)?,
            Kind::Alloca { ty, count, align } => {
                Flow::Next(self.alloca(ty, count.as_ref(), *align)?.into())
            }
            Kind::Load { pointer, access } => {
                Flow::Next(self.load(self.aligned(pointer, ty, access)?, ty)?)
            }
            Kind::Store {
                value,
                pointer,
                access,
            } => {
                let ty = self.type_of(value);
                self.store(self.aligned(pointer, ty, access)?, ty, &self.traced(value)?)?;
                Flow::Next(Traced::default())
            }
            Kind::AtomicRmw {
                op,
                pointer,
                value,
                access,
            } => Flow::Next(self.update(*op, self.aligned(pointer, ty, access)?, value)?),
            Kind::CmpXchg {
                pointer,
                expected,
                new,
                access,
                ..
            } => {
                let address = self.aligned(pointer, self.type_of(new), access)?;
                Flow::Next(self.exchange(instruction.line, address, expected, new)?)
            }
            Kind::VaArg { list } => Flow::Next(self.next_variadic(list, ty)?),
            Kind::Fence { .. } => Flow::Next(Traced::default()),
            kind => {
                let mut origin = None;
                kind.for_each_operand(|operand| origin = origin.or_else(|| self.origin(operand)));
                let value = self.compute(instruction)?;
                Flow::Next(Traced { value, origin })
            }
        })
    }

    /// The instructions that have no effect but their result.
    fn compute(&mut self, instruction: &'i Instruction) -> Result<Value, Stop> {
        let (types, flags) = (&self.image.types, instruction.flags);
        let ty = self.result_type(instruction);
        let of = |operand| self.value(operand);
        match &instruction.kind {
            Kind::Binary { op, left, right } => {
                compute::require_ieee(ty)?;
                let origins = [self.origin(left), self.origin(right)];
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                // A machine divides a wide number bit by bit, and its code gets time by the steps.
                if matches!(
                    op,
                    BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem
                ) {
                    self.spend(u64::from(left[0].width).pow(2) / 512 * left.len() as u64)?;
                    // A quotient first changes where the two are equal, so inputs are steered there.
                    let (line, sides) = (
                        instruction.line,
                        [(&left[0], origins[0]), (&right[0], origins[1])],
                    );
                    self.outside.compare(Site { line, case: 0 }, sides);
                }
                compute::binary(*op, flags, &left, &right)
            }
            Kind::FNeg { value } => super::floats::negated(flags, &of(value)?, ty),
            Kind::ICmp {
                predicate,
                left,
                right,
            } => self.compare(instruction.line, *predicate, flags, [left, right]),
            Kind::FCmp {
                predicate,
                left,
                right,
            } => {
                compute::require_ieee(self.type_of(left))?;
                compute::compare_floats(*predicate, flags, &of(left)?, &of(right)?)
            }
            Kind::Cast { op, value } => {
                compute::cast(types, *op, flags, &of(value)?, [self.type_of(value), ty])
            }
            Kind::Select {
                condition,
                if_true,
                if_false,
            } => compute::select(flags, &of(condition)?, &of(if_true)?, &of(if_false)?),
            Kind::Freeze { value } => {
                let freeze = |word: &Word| compute::plain(Operation::Freeze, word.width, &[word]);
                Ok(of(value)?.iter().map(freeze).collect())
            }
            Kind::GetElementPtr {
                source_type,
                base,
                indices,
                inbounds,
            } => {
                let (base, indices) = (of(base)?, indices.iter().map(of));
                let indices: smallvec::SmallVec<[_; 3]> = indices.collect::<Result<_, _>>()?;
                let results = compute::element_address(types, source_type, &base, &indices, ty)?;
                Ok(self.bounded(&base, results, *inbounds || flags.nusw, flags.nuw))
            }
            Kind::ExtractValue { aggregate, indices } => {
                let start = types.position(self.type_of(aggregate), indices)?;
                Ok(of(aggregate)?[start..][..types.count(ty)?].into())
            }
            Kind::InsertValue {
                aggregate,
                value,
                indices,
            } => {
                let (mut whole, part) = (of(aggregate)?, of(value)?);
                whole[types.position(ty, indices)?..][..part.len()].clone_from_slice(&part);
                Ok(whole)
            }
            Kind::ExtractElement { vector, index } => {
                let vector = of(vector)?;
                let element = lane(&of(index)?[0], &vector).map(|lane| vector[lane].clone());
                Ok([element.unwrap_or_else(|| Word::poison(vector[0].width, 0))].into())
            }
            Kind::InsertElement {
                vector,
                value,
                index,
            } => {
                let mut vector = of(vector)?;
                match lane(&of(index)?[0], &vector) {
                    Some(lane) => vector[lane] = of(value)?.remove(0),
                    None => vector.iter_mut().for_each(|it| it.is_poison = true),
                }
                Ok(vector)
            }
            Kind::ShuffleVector { left, right, mask } => {
                let both = [of(left)?.as_slice(), &of(right)?].concat();
                let pick = |lane: &Option<u32>| match lane {
                    Some(lane) => both[*lane as usize].clone(),
                    None => Word::poison(both[0].width, 0),
                };
                Ok(mask.iter().map(pick).collect())
            }
            kind => Err(Stop::unknown(format_args!("`{}`", kind.opcode()))),
        }
    }

    /// A machine does not know which of its bits are undefined, so it divides by them.
    fn operand(&self, operand: &Operand) -> Result<Value, Stop> {
        let value = self.value(operand)?;
        Ok(match self.rigour {
            super::Rigour::Strict => value,
            super::Rigour::Lenient => value.into_iter().map(Word::settled).collect(),
        })
    }

    fn compare(
        &mut self,
        line: u32,
        predicate: IntPredicate,
        flags: Flags,
        [left, right]: [&'i Operand; 2],
    ) -> Result<Value, Stop> {
        let (a, b) = (self.traced(left)?, self.traced(right)?);
        let sides = [(&a.value[0], a.origin), (&b.value[0], b.origin)];
        self.outside.compare(Site { line, case: 0 }, sides);
        let mut result = compute::compare(predicate, flags, &a.value, &b.value)?;
        // The compiler chooses the order of the objects on the stack.
        let is_order = !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        if is_order && self.type_of(left).is_pointer() {
            let start = |word: &Word| Some(self.stack.object(word.low_u64())?.range.start);
            if start(&a.value[0]) != start(&b.value[0]) {
                result[0] = result[0].clone().with_undefined(1u8.into());
            }
        }
        Ok(result)
    }

    fn case(
        &mut self,
        line: u32,
        value: &Operand,
        cases: &[(Constant, BlockId)],
    ) -> Result<Option<BlockId>, Stop> {
        let Traced { value, origin } = self.traced(value)?;
        self.decisive(&value[0])?;
        self.spend(cases.len() as u64 / 4)?;
        let mut chosen = None;
        for ((constant, target), case) in cases.iter().zip(0..) {
            let constant = self.image.constant(constant)?;
            let sides = [(&value[0], origin), (&constant[0], None)];
            self.outside.compare(Site { line, case }, sides);
            chosen = chosen.or((constant[0].bits == value[0].bits).then_some(*target));
        }
        Ok(chosen)
    }

    fn label(&self, address: &Operand, targets: &[BlockId]) -> Result<BlockId, Stop> {
        let address = self.decisive_operand(address)?;
        let block = match self.image.code_at(address) {
            Some(Code::Label(name)) => self.frame().body.find_block(name),
            _ => None,
        };
        let block = block.filter(|block| targets.contains(block));
        block.ok_or(Stop::Undefined("jumps to what is not one of its labels"))
    }
}

fn lane(index: &Word, vector: &[Word]) -> Option<usize> {
    let lane = usize::try_from(index.to_u128()?).ok()?;
    (lane < vector.len()).then_some(lane)
}
