//! Operations on integers.

use dashu_int::ops::{Abs, BitTest};
use dashu_int::{IBig, UBig};

use crate::narrow;
use crate::operation::{Exact, OfZero, Operation, Promises};
use crate::word::Sign::{self, Signed, Unsigned};
use crate::word::{Word, ones, spread_top_bit};

/// An operation as one node does it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Function {
    pub(crate) operation: Operation,
    pub(crate) promises: Promises,
    /// Of the result.
    pub(crate) width: u32,
}

/// Whether a node's promises hold.
enum Kept {
    Always,
    /// In this run, but undefined bits could have broken them.
    ThisTime,
    No,
}

impl Function {
    /// It must get as many operands as it takes. `noise` fills whatever it leaves undefined.
    pub(crate) fn apply(self, operands: &[&Word], noise: u64) -> Word {
        match self.on_narrow(operands) {
            Some(bits) => Word::new(self.width, bits),
            None => self.on_any(operands, noise),
        }
    }

    /// A short cut for the common case, in which all is defined and fits a machine's word.
    fn on_narrow(self, operands: &[&Word]) -> Option<u64> {
        let mut bits = [0; 3];
        for (bits, operand) in bits.iter_mut().zip(operands) {
            *bits = operand.as_narrow()?;
        }
        self.on_bits(bits, operands.first()?.width)
    }

    /// The same for bare numbers, of which the first has `from` bits. `None` leaves it open.
    #[inline]
    pub(crate) fn on_bits(self, bits @ [a, b, _]: [u64; 3], from: u32) -> Option<u64> {
        if self.width > 64 {
            return None;
        }
        let mask = narrow::mask(self.width);
        let result = match self.operation {
            Operation::Slice(start) => a.unbounded_shr(start) & mask,
            Operation::Join => (a | b.unbounded_shl(from)) & mask,
            Operation::Freeze => a,
            Operation::Assert(sign, kept) if (1..=from).contains(&kept) => {
                let low = [a & narrow::mask(kept), 0, 0];
                (Operation::Resize(sign).on_narrow(low, kept, from)? == a).then_some(a & mask)?
            }
            operation => operation.on_narrow(bits, from, self.width)?,
        };
        let is_plain = self.promises == Promises::default();
        (is_plain || self.surely_keeps_promises(bits, from, result)).then_some(result)
    }

    fn surely_keeps_promises(self, bits @ [a, b, _]: [u64; 3], from: u32, result: u64) -> bool {
        let (promises, mut signs) = (self.promises, self.promises.without_wrap());
        let undone = |operation: Operation| operation.on_narrow([result, b, 0], from, from);
        match self.operation {
            _ if promises.fast_math => false,
            Operation::Resize(_) => promises.not_negative && narrow::signed(a, from) >= 0,
            _ if from != self.width => false,
            Operation::Wrapping(exact) => signs.all(|sign| narrow::fits(exact, sign, bits, from)),
            Operation::ShiftLeft => signs.all(|it| undone(Operation::ShiftRight(it)) == Some(a)),
            Operation::ShiftRight(_) => undone(Operation::ShiftLeft) == Some(a),
            Operation::Or => a & b == 0,
            _ => false,
        }
    }

    fn on_any(self, operands: &[&Word], noise: u64) -> Word {
        let Some(result) = self.result(operands, noise) else {
            return Word::poison(self.width, noise);
        };
        let stops_poison = matches!(self.operation, Operation::Select | Operation::Freeze);
        let inherits = !stops_poison && operands.iter().any(|operand| operand.is_poison);
        match self.kept(operands) {
            Kept::Always => result.poisoned_if(inherits || self.promises.fast_math),
            Kept::ThisTime => result.poisoned_if(true),
            Kept::No => Word::poison(self.width, noise),
        }
    }

    /// The operations that tell which of their bits are defined. `None` is poison.
    fn result(self, operands: &[&Word], noise: u64) -> Option<Word> {
        let width = self.width;
        Some(match (self.operation, operands) {
            (Operation::Undef, _) => Word::undef(width, noise),
            (Operation::Poison, _) => return None,
            (Operation::Freeze, [a]) => frozen(a),
            (Operation::And, [a, b]) => Word::new(width, &a.bits & &b.bits).with_undefined(
                (&a.undefined | &b.undefined) & a.possible_ones() & b.possible_ones(),
            ),
            (Operation::Or, [a, b]) => Word::new(width, &a.bits | &b.bits).with_undefined(
                (a.possible_ones() | b.possible_ones()) ^ (a.certain_ones() | b.certain_ones()),
            ),
            (Operation::Xor, [a, b]) => {
                Word::new(width, &a.bits ^ &b.bits).with_undefined(&a.undefined | &b.undefined)
            }
            (Operation::Wrapping(exact), _) => wrapping(exact, width, operands),
            (Operation::ShiftLeft, [a, count]) => shift(a, count, |bits, count| bits << count)?,
            (Operation::ShiftRight(Unsigned), [a, count]) => {
                shift(a, count, |bits, count| bits >> count)?
            }
            (Operation::ShiftRight(Signed), [a, count]) => shift(a, count, |bits, count| {
                spread_top_bit(&(bits >> count), a.width - count as u32, a.width)
            })?,
            (Operation::FunnelLeft | Operation::FunnelRight, [high, low, count]) => {
                funnel(self.operation == Operation::FunnelLeft, high, low, count)
            }
            (Operation::SwapBytes, [a]) => move_bits(a, width, |bits| reverse(bits, width, 8)),
            (Operation::ReverseBits, [a]) => move_bits(a, width, |bits| reverse(bits, width, 1)),
            (Operation::Select, [flag, yes, no]) => select(flag, yes, no),
            (Operation::Resize(Signed), [a]) => {
                move_bits(a, width, |bits| spread_top_bit(bits, a.width, width))
            }
            (Operation::AnyExtend, [a]) if a.width < width => {
                a.joined(&Word::undef(width - a.width, noise))
            }
            (Operation::Otherwise, [a, b]) => (*if a.is_poison { b } else { a }).clone(),
            (Operation::Pad, [a]) if a.undefined == ones(a.width) => {
                a.slice(0, width).with_undefined(ones(width))
            }
            (
                Operation::Resize(Unsigned)
                | Operation::AnyExtend
                | Operation::Assert(..)
                | Operation::Pad,
                [a],
            ) => a.slice(0, width),
            (Operation::Slice(start), [a]) => a.slice(start, width),
            (Operation::Join, [low, high]) => low.joined(high).slice(0, width),
            (Operation::Float(operation), _) => operation.apply(width, operands)?,
            _ => self.opaque_result(operands)?,
        })
    }

    /// The operations of whose result any undefined bit of an operand can change any bit.
    fn opaque_result(self, operands: &[&Word]) -> Option<Word> {
        let number = match operands {
            [a] => unary(self.operation, a)?,
            [a, b] if !matches!(self.operation, Operation::Overflows(..)) => {
                binary(self.operation, a, b)?
            }
            _ => {
                let Operation::Overflows(exact, sign) = self.operation else {
                    return None;
                };
                (!fits(&exactly(exact, sign, operands), sign, operands[0].width)).into()
            }
        };
        let result = Word::wrapping(self.width, number);
        if operands.iter().all(|operand| operand.undefined.is_zero()) {
            return Some(result);
        }
        Some(match self.operation {
            Operation::Compare(_) | Operation::Overflows(..) => result.with_undefined(UBig::ONE),
            Operation::Divide(_)
            | Operation::Remainder(_)
            | Operation::SaturatingShift(_)
            | Operation::LeadingZeros(OfZero::Poison)
            | Operation::TrailingZeros(OfZero::Poison) => result.poisoned_if(true),
            _ => result.with_undefined(ones(self.width)),
        })
    }

    fn kept(self, operands: &[&Word]) -> Kept {
        let is_assertion = matches!(self.operation, Operation::Assert(..));
        if self.promises == Promises::default() && !is_assertion {
            Kept::Always
        } else if !self.keeps_promises(operands) {
            Kept::No
        } else if operands.iter().all(|operand| operand.undefined.is_zero()) {
            Kept::Always
        } else {
            Kept::ThisTime
        }
    }

    /// Asked only where there is a result, so a count is in range and a divisor is not zero.
    fn keeps_promises(self, operands: &[&Word]) -> bool {
        let promises = self.promises;
        let does_not_wrap = |number: &dyn Fn(Sign) -> IBig| {
            let mut signs = promises.without_wrap();
            signs.all(|sign| fits(&number(sign), sign, self.width))
        };
        match (self.operation, operands) {
            (Operation::Wrapping(exact), _) => {
                does_not_wrap(&|sign| exactly(exact, sign, operands))
            }
            (Operation::ShiftLeft, [a, count]) => {
                does_not_wrap(&|sign| a.number(sign) << count.low_u64() as usize)
            }
            (Operation::ShiftRight(_), [a, count]) if promises.exact => {
                let zeros = a.bits.trailing_zeros();
                zeros.is_none_or(|zeros| zeros as u64 >= count.low_u64())
            }
            (Operation::Divide(sign), [a, b]) if promises.exact => {
                (a.number(sign) % b.number(sign)).is_zero()
            }
            (Operation::Or, [a, b]) if promises.disjoint => (&a.bits & &b.bits).is_zero(),
            (Operation::Resize(_), [a]) if promises.not_negative => !a.is_negative(),
            (Operation::Resize(_), [a]) => does_not_wrap(&|sign| a.number(sign)),
            (Operation::Compare(_), [a, b]) if promises.same_sign => {
                a.is_negative() == b.is_negative()
            }
            (Operation::Assert(sign, width), [a]) => fits(&a.number(sign), sign, width),
            _ => true,
        }
    }
}

fn unary(operation: Operation, a: &Word) -> Option<IBig> {
    let width = a.width as usize;
    Some(match operation {
        Operation::LeadingZeros(OfZero::Poison) | Operation::TrailingZeros(OfZero::Poison)
            if a.bits.is_zero() =>
        {
            return None;
        }
        Operation::LeadingZeros(_) => (width - a.bits.bit_len()).into(),
        Operation::TrailingZeros(_) => a.bits.trailing_zeros().unwrap_or(width).into(),
        Operation::CountOnes => a.bits.count_ones().into(),
        Operation::Parity => (a.bits.count_ones() % 2).into(),
        Operation::Absolute => a.number(Signed).abs(),
        _ => return None,
    })
}

fn binary(operation: Operation, a: &Word, b: &Word) -> Option<IBig> {
    let order = |sign| a.order(b, sign);
    let exactly = |exact, sign| exactly(exact, sign, &[a, b]);
    Some(match operation {
        Operation::Compare(condition) => condition.holds(order(condition.sign())).into(),
        Operation::Order(sign) => (order(sign) as i8).into(),
        Operation::Minimum(sign) => a.number(sign).min(b.number(sign)),
        Operation::Maximum(sign) => a.number(sign).max(b.number(sign)),
        Operation::HighProduct(sign) => exactly(Exact::Product, sign) >> a.width as usize,
        Operation::Distance(sign) => exactly(Exact::Difference, sign).abs(),
        Operation::AverageDown(sign) => exactly(Exact::Sum, sign) >> 1,
        Operation::AverageUp(sign) => (exactly(Exact::Sum, sign) + IBig::ONE) >> 1,
        Operation::Saturating(exact, sign) => {
            let [least, greatest] = limits(sign, a.width);
            exactly(exact, sign).clamp(least, greatest)
        }
        Operation::SaturatingShift(sign) => {
            let count = u32::try_from(&b.bits).ok().filter(|it| *it < a.width)?;
            let [least, greatest] = limits(sign, a.width);
            (a.number(sign) << count as usize).clamp(least, greatest)
        }
        Operation::Divide(sign) => quotient(sign, a, b)?,
        Operation::Remainder(sign) => a.number(sign) - quotient(sign, a, b)? * b.number(sign),
        _ => return None,
    })
}

fn quotient(sign: Sign, a: &Word, b: &Word) -> Option<IBig> {
    let quotient = (!b.bits.is_zero()).then(|| a.number(sign) / b.number(sign))?;
    fits(&quotient, sign, a.width).then_some(quotient)
}

fn exactly(exact: Exact, sign: Sign, operands: &[&Word]) -> IBig {
    let (a, b) = (operands[0].number(sign), operands[1].number(sign));
    let carry = operands.get(2).map_or(0, |carry| carry.low_u64() & 1);
    match exact {
        Exact::Sum => a + b + carry,
        Exact::Difference => a - b - carry,
        Exact::Product => a * b,
    }
}

pub(crate) fn limits(sign: Sign, width: u32) -> [IBig; 2] {
    match sign {
        Signed => [!IBig::from(ones(width - 1)), ones(width - 1).into()],
        Unsigned => [IBig::ZERO, ones(width).into()],
    }
}

fn fits(number: &IBig, sign: Sign, width: u32) -> bool {
    let [least, greatest] = limits(sign, width);
    (least..=greatest).contains(number)
}

/// An undefined bit can change the bits above it, but none below.
fn wrapping(exact: Exact, width: u32, operands: &[&Word]) -> Word {
    let result = Word::wrapping(width, exactly(exact, Unsigned, operands));
    let undefined = operands.iter().map(|operand| &operand.undefined);
    match undefined.filter_map(UBig::trailing_zeros).min() {
        Some(lowest) => result.with_undefined(ones(width) << lowest),
        None => result,
    }
}

/// The compiler may choose any value for what was undefined, so the bits stay marked.
fn frozen(a: &Word) -> Word {
    match a.is_poison {
        true => Word::new(a.width, a.bits.clone()).with_undefined(ones(a.width)),
        false => a.clone(),
    }
}

fn move_bits(a: &Word, width: u32, movement: impl Fn(&UBig) -> UBig) -> Word {
    Word::new(width, movement(&a.bits)).with_undefined(movement(&a.undefined))
}

fn shift(a: &Word, count: &Word, movement: impl Fn(&UBig, usize) -> UBig) -> Option<Word> {
    let distance = u32::try_from(&count.bits).ok().filter(|it| *it < a.width)?;
    let result = move_bits(a, a.width, |bits| movement(bits, distance as usize));
    Some(result.poisoned_if(!count.undefined.is_zero()))
}

fn funnel(is_left: bool, high: &Word, low: &Word, count: &Word) -> Word {
    let (width, distance) = (low.width, &count.bits % low.width);
    let start = if is_left { width - distance } else { distance };
    let result = low.joined(high).slice(start, width);
    match count.undefined.is_zero() {
        true => result,
        false => result.with_undefined(ones(width)),
    }
}

/// Puts the groups of `group` bits in the opposite order.
fn reverse(bits: &UBig, width: u32, group: u32) -> UBig {
    let groups = (0..width / group).map(|index| (bits >> (index * group) as usize) & ones(group));
    groups.fold(UBig::ZERO, |high, low| (high << group as usize) | low)
}

fn select(flag: &Word, yes: &Word, no: &Word) -> Word {
    let chosen = if flag.bits.is_zero() { no } else { yes }.clone();
    if flag.is_decisive() {
        return chosen;
    }
    chosen
        .with_undefined((&yes.bits ^ &no.bits) | &yes.undefined | &no.undefined)
        .poisoned_if(flag.is_poison || yes.is_poison || no.is_poison)
}

#[cfg(test)]
mod tests;
