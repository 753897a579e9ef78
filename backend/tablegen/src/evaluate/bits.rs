//! `bits<n>` values and ranges.

use std::rc::Rc;
use std::sync::Arc;

use super::{Evaluator, Located, Scope};
use crate::source::Result;
use crate::syntax::{Expr, Range, Type};
use crate::{Value, limits};

type Bits = Arc<[Option<bool>]>;

/// A number fits if it does so either signed or unsigned. Bits past the 64th are zero.
pub(super) fn int_to_bits(number: i64, width: usize) -> Option<Bits> {
    let fits = width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1);
    let bit = |index| Some(index < 64 && number >> index & 1 == 1);
    fits.then(|| (0..width).map(bit).collect())
}

impl<'a> Evaluator<'a> {
    pub(super) fn bits_literal(&mut self, parts: &'a [Expr<'a>], scope: Scope) -> Result<Value> {
        let mut bits = Vec::new();
        for part in parts {
            let part = self.locate(part, scope)?;
            match &part.value {
                Value::Bits(more) => bits.extend(more.iter().rev()),
                Value::Int(bit @ (0 | 1)) => bits.push(Some(*bit == 1)),
                Value::Unset => bits.push(None),
                _ => return Err(self.expected("a bit or a `bits<n>`", &part)),
            }
            if bits.len() > limits::BITS {
                let message = format!("this makes more than {} bits", limits::BITS);
                return Err(self.error(part.position, message));
            }
        }
        Ok(Value::Bits(bits.into_iter().rev().collect()))
    }

    pub(super) fn bit_slice(
        &mut self,
        value: &'a Expr<'a>,
        ranges: &'a [Range<'a>],
        scope: Scope,
    ) -> Result<Value> {
        let whole = self.locate(value, scope)?;
        let bits = match &whole.value {
            Value::Bits(bits) => Some(bits.clone()),
            Value::Int(number) => int_to_bits(*number, 64),
            _ => None,
        };
        let bits = bits.ok_or_else(|| self.expected("an integer or a `bits<n>`", &whole))?;
        let pick = |this: &Self, index: usize| {
            bits.get(index).copied().ok_or_else(|| {
                this.error(
                    whole.position,
                    format!("a `bits<{}>` has no bit {index}", bits.len()),
                )
            })
        };
        let indices = self.bit_indices(ranges, scope)?;
        let picked = indices.iter().map(|&index| pick(self, index));
        picked.collect::<Result<_>>().map(Value::Bits)
    }

    /// `let name{indices} = part`, where the field holds `whole` so far.
    pub(super) fn set_bits(
        &mut self,
        name: &str,
        whole: &Value,
        indices: &[usize],
        part: &Located,
    ) -> Result<Value> {
        let Value::Bits(bits) = whole else {
            let message = format!("`{name}` is not a `bits<n>`, so it has no bits to set");
            return Err(self.error(part.position, message));
        };
        self.spend_on(whole, 0, part.position)?;
        let ty = Type::Bits(indices.len());
        let Value::Bits(new) = self.convert_for(&format!("{name}{{...}}"), part, &ty)? else {
            unreachable!("whatever converts to `bits<n>` is bits");
        };
        let mut bits = bits.to_vec();
        for (&index, &bit) in indices.iter().zip(new.iter()) {
            let Some(place) = bits.get_mut(index) else {
                return Err(self.error(part.position, format!("`{name}` has no bit {index}")));
            };
            *place = bit;
        }
        Ok(Value::Bits(bits.into()))
    }

    pub(super) fn assigned_bits(
        &mut self,
        ranges: Option<&'a [Range<'a>]>,
        scope: Scope,
    ) -> Result<Option<Rc<[usize]>>> {
        ranges
            .map(|ranges| self.bit_indices(ranges, scope))
            .transpose()
    }

    /// Ranges name the most significant bit first, and the result has it last.
    fn bit_indices(&mut self, ranges: &'a [Range<'a>], scope: Scope) -> Result<Rc<[usize]>> {
        let indices = self.expand_ranges(ranges, limits::BITS, scope)?;
        Ok(indices.into_iter().rev().collect())
    }

    pub(super) fn range_list(&mut self, ranges: &'a [Range<'a>], scope: Scope) -> Result<Value> {
        let numbers = self.expand_ranges(ranges, limits::LIST_LENGTH, scope)?;
        Ok(Value::List(
            numbers
                .into_iter()
                .map(|number| Value::Int(number as i64))
                .collect(),
        ))
    }

    fn expand_ranges(
        &mut self,
        ranges: &'a [Range<'a>],
        most: usize,
        scope: Scope,
    ) -> Result<Vec<usize>> {
        let mut numbers = Vec::new();
        for range in ranges {
            let first = self.range_end(&range.first, scope)?;
            let last = match &range.last {
                Some(last) => self.range_end(last, scope)?,
                None => first,
            };
            let count = first.abs_diff(last).saturating_add(1);
            if count > most - numbers.len() {
                let message = format!("this range has more than {most} elements");
                return Err(self.error(range.first.position, message));
            }
            self.spend(count, range.first.position)?;
            if first <= last {
                numbers.extend(first..=last);
            } else {
                numbers.extend((last..=first).rev());
            }
        }
        Ok(numbers)
    }

    fn range_end(&mut self, end: &'a Expr<'a>, scope: Scope) -> Result<usize> {
        let end = self.locate(end, scope)?;
        self.natural(&end)
    }
}
