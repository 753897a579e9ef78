//! The nodes that every target knows.

use smallvec::smallvec;

use super::{Application, Evaluator, Flow, Glue, Item, Numbers};
use crate::arithmetic::Function;
use crate::chain::{Destination, Effect};
use crate::column::Column;
use crate::condition::Condition;
use crate::dialect::width_of;
use crate::float::FloatOperation;
use crate::memory::{Access, Direction};
use crate::operation::Exact::{self, Difference, Product, Sum};
use crate::operation::{ADD, MULTIPLY, Operation, Promises, SUBTRACT};
use crate::word::Sign::{self, Signed, Unsigned};

impl Evaluator<'_> {
    pub(super) fn generic_node(
        &mut self,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Numbers> {
        if let Some((operation, count)) = Operation::named(node.opcode) {
            // LLVM 10 compares floats with the node that later versions keep for integers.
            if operation == SUBTRACT && node.operand_type(0).is_some_and(|ty| ty.is_float()) {
                return None;
            }
            return self.promising(operation, node, &node.numbers(count)?);
        }
        match node.opcode {
            "EntryToken" | "TokenFactor" | "callseq_start" | "callseq_end" | "lifetime.start"
            | "AtomicFence" | "MemBarrier" | "nothing" => Some(Numbers::new()),
            "CopyFromReg" => self.copy_from_register(node, flow).map(one),
            "CopyToReg" => self.copy_to_register(node, flow).map(none),
            "load" => self.load(node, flow).map(one),
            "store" => self.store(node, flow).map(none),
            "lifetime.end" => self.end_lifetime(node, flow).map(none),
            "stacksave" | "stackrestore" | "dynamic_stackalloc" => self.stack_node(node, flow),
            "thread_pointer" => self.thread_pointer(node.width()?).map(one),
            "call" | "tail_call" | "return" | "set_flags" | "test_flags" | "carry_bit" => {
                self.primitive(node, flow)
            }
            "br_jt" => self.branch_through_table(node, flow).map(none),
            "trap" | "debugtrap" => self.trap(flow).map(none),
            "br" | "brind" | "brcond" | "br_cc" => self.generic_branch(node, flow).map(none),
            "addc" | "adde" => self.with_glued_carry(Sum, node, flow).map(one),
            "subc" | "sube" => self.with_glued_carry(Difference, node, flow).map(one),
            _ => self
                .with_two_results(node)
                .or_else(|| self.compound(node).map(one))
                .or_else(|| self.on_floats(node)),
        }
    }

    fn promising(
        &mut self,
        operation: Operation,
        node: &Application<'_>,
        operands: &[Column],
    ) -> Option<Numbers> {
        let width = node.width()?;
        let function = Function {
            operation,
            promises: self.promises(node, operation),
            width,
        };
        let result = self.columns.call(function, operands);
        let is_shift = matches!(operation, Operation::ShiftLeft | Operation::ShiftRight(_));
        let on_machine =
            is_shift.then(|| self.shift_on_machine(operation, operands[0], operands[1]));
        Some(one(match on_machine.flatten() {
            Some(shifted) => self.columns.binary(Operation::Otherwise, result, shifted),
            None => result,
        }))
    }

    /// What a shift gives for any count, if the target's lowering relies on that.
    fn shift_on_machine(
        &mut self,
        shift: Operation,
        value: Column,
        count: Column,
    ) -> Option<Column> {
        let (architecture, columns) = (self.dialect.architecture, &mut self.columns);
        let width = columns.width(value);
        if architecture.masks_shift_counts {
            let count = columns.with_constant(Operation::And, count, (width - 1).into());
            return Some(columns.binary(shift, value, count));
        }
        if !architecture.saturates_shift_counts {
            return None;
        }
        // Twice the width has room for a shift that leaves nothing of the value.
        let sign = if shift == Operation::ShiftRight(Signed) {
            Signed
        } else {
            Unsigned
        };
        let wide = columns.resize(sign, value, 2 * width);
        let count = columns.extend_from(Unsigned, count, 8, u32::BITS);
        let count = columns.with_constant(Operation::Minimum(Unsigned), count, width.into());
        let shifted = columns.binary(shift, wide, count);
        Some(columns.resize(Unsigned, shifted, width))
    }

    /// A function's attributes can relax all its operations on floats.
    fn promises(&self, node: &Application<'_>, operation: Operation) -> Promises {
        let is_relaxed =
            matches!(operation, Operation::Float(_)) && self.dialect.allows_fast_math();
        Promises {
            fast_math: node.promises.fast_math || is_relaxed,
            ..node.promises
        }
    }

    /// The nodes that are more than one operation, or have an operand that is no number.
    fn compound(&mut self, node: &Application<'_>) -> Option<Column> {
        let (a, width) = (node.number(0)?, node.width()?);
        let narrow = || match node.operands.get(1)? {
            Item::Type(ty) => width_of(*ty),
            _ => None,
        };
        let columns = &mut self.columns;
        Some(match node.opcode {
            "AssertSext" => columns.apply(Operation::Assert(Signed, narrow()?), width, &[a]),
            "AssertZext" => columns.apply(Operation::Assert(Unsigned, narrow()?), width, &[a]),
            "sign_extend_inreg" => columns.extend_from(Signed, a, narrow()?, width),
            "rotl" => columns.apply(Operation::FunnelLeft, width, &[a, a, node.number(1)?]),
            "rotr" => columns.apply(Operation::FunnelRight, width, &[a, a, node.number(1)?]),
            "extract_element" => {
                let index = columns.as_constant(node.number(1)?).filter(|it| *it < 2)?;
                columns.apply(Operation::Slice(index as u32 * width), width, &[a])
            }
            "setcc" => {
                let flag = self.flag(node, [0, 1, 2])?;
                self.columns.resize(Unsigned, flag, width)
            }
            "setcccarry" => self.compare_with_borrow(node)?,
            "select_cc" => {
                let choice = [
                    self.flag(node, [0, 1, 4])?,
                    node.number(2)?,
                    node.number(3)?,
                ];
                self.columns.apply(Operation::Select, width, &choice)
            }
            _ => return None,
        })
    }

    /// Compares the operands at the first two positions, by the condition at the third.
    fn flag(&mut self, node: &Application<'_>, [a, b, code]: [usize; 3]) -> Option<Column> {
        let Item::Condition(condition) = *node.operands.get(code)? else {
            return None;
        };
        let sides = [node.number(a)?, node.number(b)?];
        let on_floats = FloatOperation::Compare(condition);
        let operation = match node.operand_type(a).is_some_and(|ty| ty.is_float()) {
            true if on_floats.works_on(self.columns.width(sides[0]), 1) => {
                Operation::Float(on_floats)
            }
            true => return None,
            false => Operation::Compare(condition),
        };
        let function = Function {
            operation,
            promises: self.promises(node, operation),
            width: 1,
        };
        Some(self.columns.call(function, &sides))
    }

    /// Compares upper halves. The borrow says that the left lower half was less than the right.
    fn compare_with_borrow(&mut self, node: &Application<'_>) -> Option<Column> {
        let Item::Condition(condition) = *node.operands.get(3)? else {
            return None;
        };
        let (a, b, columns) = (node.number(0)?, node.number(1)?, &mut self.columns);
        let lows = [
            columns.constant(1, 0),
            columns.resize(Unsigned, node.number(2)?, 1),
        ];
        let width = columns.width(a) + 1;
        let mut join = |low, high| columns.apply(Operation::Join, width, &[low, high]);
        let (a, b) = (join(lows[0], a), join(lows[1], b));
        Some(self.compare(condition, a, b))
    }

    pub(super) fn compare(&mut self, condition: Condition, a: Column, b: Column) -> Column {
        self.columns
            .apply(Operation::Compare(condition), 1, &[a, b])
    }

    fn with_two_results(&mut self, node: &Application<'_>) -> Option<Numbers> {
        let pair = |first, second, count| Some((first, second, count));
        let overflowing = |exact, sign: Sign, count| {
            pair(
                Operation::Wrapping(exact),
                Operation::Overflows(exact, sign),
                count,
            )
        };
        let (first, second, count) = match node.opcode {
            "saddo" => overflowing(Sum, Signed, 2),
            "uaddo" => overflowing(Sum, Unsigned, 2),
            "ssubo" => overflowing(Difference, Signed, 2),
            "usubo" => overflowing(Difference, Unsigned, 2),
            "smulo" => overflowing(Product, Signed, 2),
            "umulo" => overflowing(Product, Unsigned, 2),
            "addcarry" | "uaddo_carry" => overflowing(Sum, Unsigned, 3),
            "subcarry" | "usubo_carry" => overflowing(Difference, Unsigned, 3),
            "saddo_carry" => overflowing(Sum, Signed, 3),
            "ssubo_carry" => overflowing(Difference, Signed, 3),
            "smul_lohi" => pair(MULTIPLY, Operation::HighProduct(Signed), 2),
            "umul_lohi" => pair(MULTIPLY, Operation::HighProduct(Unsigned), 2),
            "sdivrem" => pair(Operation::Divide(Signed), Operation::Remainder(Signed), 2),
            "udivrem" => pair(
                Operation::Divide(Unsigned),
                Operation::Remainder(Unsigned),
                2,
            ),
            "shl_parts" => return self.shift_parts(Operation::ShiftLeft, node),
            "sra_parts" => return self.shift_parts(Operation::ShiftRight(Signed), node),
            "srl_parts" => return self.shift_parts(Operation::ShiftRight(Unsigned), node),
            _ => None,
        }?;
        let operands = node.numbers(count)?;
        let results = [first, second].into_iter().zip(&node.widths);
        let results = results.map(|(it, width)| self.columns.apply(it, *width, &operands));
        Some(results.collect())
    }

    fn shift_parts(&mut self, shift: Operation, node: &Application<'_>) -> Option<Numbers> {
        let (width, columns) = (node.width()?, &mut self.columns);
        let whole = columns.apply(Operation::Join, 2 * width, &node.numbers(2)?);
        let shifted = columns.binary(shift, whole, node.number(2)?);
        let halves = [0, width].map(|at| columns.apply(Operation::Slice(at), width, &[shifted]));
        Some(halves.into())
    }

    fn with_glued_carry(
        &mut self,
        exact: Exact,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Column> {
        let mut operands = node.numbers(2)?;
        if matches!(node.opcode, "adde" | "sube") {
            operands.push(match flow.glue {
                Glue::Carry(of, carry) if of == exact => carry,
                _ => self.columns.apply(Operation::Undef, 1, &[]),
            });
        }
        let carry = Operation::Overflows(exact, Unsigned);
        flow.glue = Glue::Carry(exact, self.columns.apply(carry, 1, &operands));
        let operation = Operation::Wrapping(exact);
        Some(self.columns.apply(operation, node.width()?, &operands))
    }

    fn on_floats(&mut self, node: &Application<'_>) -> Option<Numbers> {
        let (a, width) = (node.number(0)?, node.width()?);
        let Some((operation, count)) = FloatOperation::named(node.opcode) else {
            return self.with_other_sign(node, a, width).map(one);
        };
        if !operation.works_on(self.columns.width(a), width) {
            return None;
        }
        self.promising(Operation::Float(operation), node, &node.numbers(count)?)
    }

    fn with_other_sign(&mut self, node: &Application<'_>, a: Column, width: u32) -> Option<Column> {
        let columns = &mut self.columns;
        let mut sign_of = |of| columns.apply(Operation::Slice(columns.width(of) - 1), 1, &[of]);
        let sign = match node.opcode {
            "fneg" => {
                let sign = sign_of(a);
                columns.with_constant(Operation::Xor, sign, 1)
            }
            "fcopysign" => sign_of(node.number(1)?),
            "fabs" => columns.constant(1, 0),
            _ => return None,
        };
        let size = columns.resize(Unsigned, a, (width - 1).max(1));
        let function = Function {
            operation: Operation::Join,
            promises: Promises {
                fast_math: node.promises.fast_math || self.dialect.allows_fast_math(),
                ..Promises::default()
            },
            width,
        };
        Some(columns.call(function, &[size, sign]))
    }

    fn generic_branch(&mut self, node: &Application<'_>, flow: &mut Flow<'_>) -> Option<()> {
        let flag = match node.opcode {
            "brcond" => Some(node.number(0)?),
            "br_cc" => Some(self.flag(node, [1, 2, 0])?),
            _ => None,
        };
        self.branch(flag, node.operands.last()?, flow)
    }

    fn branch_through_table(&mut self, node: &Application<'_>, flow: &mut Flow<'_>) -> Option<()> {
        let table = node
            .number(0)
            .filter(|_| self.dialect.architecture.has_plain_lowering)?;
        let bytes = self.columns.width(table).div_ceil(8);
        let offset = self
            .columns
            .with_constant(MULTIPLY, node.number(1)?, bytes.into());
        let address = self.columns.binary(ADD, table, offset);
        let entry = self.read(flow.chain, Access { address, bytes }, None);
        flow.accesses
            .push((Access { address, bytes }, Direction::Load));
        self.branch(None, &Item::Number(entry), flow)
    }

    pub(super) fn branch(
        &mut self,
        flag: Option<Column>,
        to: &Item,
        flow: &mut Flow<'_>,
    ) -> Option<()> {
        let to = match to {
            Item::Block(name) => Destination::Block(name.clone()),
            Item::Number(address) => Destination::Address(*address),
            _ => return None,
        };
        // One width for all flags, so that the same branch is the same effect.
        let flag = flag.map(|flag| {
            let [yes, no] = [1, 0].map(|bit| self.columns.constant(1, bit));
            self.columns.apply(Operation::Select, 1, &[flag, yes, no])
        });
        flow.chain = self.chains.then(flow.chain, Effect::Branch { flag, to });
        Some(())
    }
}

pub(super) fn one(number: Column) -> Numbers {
    smallvec![number]
}

pub(super) fn none((): ()) -> Numbers {
    Numbers::new()
}
