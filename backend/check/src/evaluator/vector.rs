//! Nodes on vectors. A vector is the word that a load of it would give, so its first element is in
//! the lowest bits on a little-endian machine, and in the highest on a big-endian one.

use dagdbg_trace::{ByteOrder, Detail, ValueType};

use super::generic::one;
use super::{Application, Evaluator, Flow, Item, Numbers};
use crate::column::Column;
use crate::condition::Condition;
use crate::operation::Operation;
use crate::word::Sign::Unsigned;

impl Evaluator<'_> {
    pub(super) fn vector_node(
        &mut self,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Numbers> {
        match node.opcode {
            "load" | "store" if node.conversion.is_some() => None,
            "bitcast" if node.regroups() && self.dialect.architecture.byte_order.is_none() => None,
            "load" | "store" | "bitcast" | "undef" | "poison" | "freeze" | "CopyFromReg"
            | "CopyToReg" => self.generic_node(node, flow),
            "extract_vector_elt" => self.extract_element(node).map(one),
            "BUILD_VECTOR" | "splat_vector" | "scalar_to_vector" | "insert_vector_elt"
            | "concat_vectors" | "extract_subvector" | "insert_subvector" | "vector_shuffle" => {
                let elements = self.arranged_elements(node, flow)?;
                self.vector_of(&elements, node.width()? / node.count()?)
                    .map(one)
            }
            opcode => match opcode.strip_prefix("vecreduce_") {
                Some(operation) => self.reduce(operation, node).map(one),
                None => self.elementwise(node, flow),
            },
        }
    }

    fn elements(&mut self, node: &Application<'_>, operand: usize) -> Option<Vec<Column>> {
        let count = node.operand_type(operand)?.element_count()?;
        let vector = node.number(operand)?;
        let width = self.columns.width(vector) / count;
        let element = |index| {
            self.columns
                .apply(Operation::Slice(index * width), width, &[vector])
        };
        let lowest_first = (0..count).map(element).collect();
        Some(self.in_order(lowest_first))
    }

    /// Turns the order of a vector's elements into that of its bits, or back.
    fn in_order(&self, mut elements: Vec<Column>) -> Vec<Column> {
        if self.dialect.order() == ByteOrder::Big {
            elements.reverse();
        }
        elements
    }

    /// An element may be given in a wider type.
    fn vector_of(&mut self, elements: &[Column], width: u32) -> Option<Column> {
        let elements = self.in_order(elements.to_vec());
        let (first, others) = elements.split_first()?;
        let mut vector = self.columns.resize(Unsigned, *first, width);
        for element in others {
            let joined = self.columns.width(vector) + width;
            vector = self
                .columns
                .apply(Operation::Join, joined, &[vector, *element]);
        }
        Some(vector)
    }

    /// The elements of a node that only puts some in place.
    fn arranged_elements(
        &mut self,
        node: &Application<'_>,
        flow: &Flow<'_>,
    ) -> Option<Vec<Column>> {
        let count = node.count()? as usize;
        let undef = self
            .columns
            .apply(Operation::Undef, node.width()? / count as u32, &[]);
        let index = |position| Some(self.columns.as_constant(node.number(position)?)? as usize);
        let start = index(node.operands.len().checked_sub(1)?);
        let mut elements = match node.opcode {
            "BUILD_VECTOR" | "scalar_to_vector" => node.numbers(node.operands.len())?.to_vec(),
            "splat_vector" => vec![node.number(0)?; count],
            "insert_vector_elt" => self.with_element(node)?,
            "extract_subvector" => self.elements(node, 0)?.get(start?..)?.to_vec(),
            "insert_subvector" => {
                let (mut whole, part) = (self.elements(node, 0)?, self.elements(node, 1)?);
                whole
                    .get_mut(start?..)?
                    .get_mut(..part.len())?
                    .copy_from_slice(&part);
                whole
            }
            _ => {
                let parts = (0..node.operands.len()).map(|operand| self.elements(node, operand));
                parts.collect::<Option<Vec<_>>>()?.concat()
            }
        };
        if node.opcode == "vector_shuffle" {
            let Detail::Shuffle(lanes) = &flow.node.detail else {
                return None;
            };
            let pick = |lane: &Option<u32>| match lane {
                Some(lane) => elements.get(*lane as usize).copied(),
                None => Some(undef),
            };
            elements = lanes.iter().map(pick).collect::<Option<_>>()?;
        }
        elements.resize(count, undef);
        Some(elements)
    }

    fn with_element(&mut self, node: &Application<'_>) -> Option<Vec<Column>> {
        let (elements, index) = (self.elements(node, 0)?, node.number(2)?);
        let width = self.columns.width(*elements.first()?);
        let new = self.columns.resize(Unsigned, node.number(1)?, width);
        let poison = self.columns.apply(Operation::Poison, width, &[]);
        let choose = |(old, position)| {
            let chosen = self.select_by_index(index, ("seteq", position), [new, old])?;
            self.select_by_index(index, ("setult", node.count()?), [chosen, poison])
        };
        elements.into_iter().zip(0..).map(choose).collect()
    }

    fn extract_element(&mut self, node: &Application<'_>) -> Option<Column> {
        let (elements, index) = (self.elements(node, 0)?, node.number(1)?);
        let width = self.columns.width(*elements.first()?);
        let mut chosen = self.columns.apply(Operation::Poison, width, &[]);
        for (element, position) in elements.into_iter().zip(0..) {
            chosen = self.select_by_index(index, ("seteq", position), [element, chosen])?;
        }
        Some(
            self.columns
                .apply(Operation::AnyExtend, node.width()?, &[chosen]),
        )
    }

    fn select_by_index(
        &mut self,
        index: Column,
        (condition, number): (&str, u32),
        [yes, no]: [Column; 2],
    ) -> Option<Column> {
        let number = self.columns.constant(32, number.into());
        let flag = self.compare(Condition::named(condition)?, index, number);
        let width = self.columns.width(yes);
        Some(
            self.columns
                .apply(Operation::Select, width, &[flag, yes, no]),
        )
    }

    fn reduce(&mut self, opcode: &str, node: &Application<'_>) -> Option<Column> {
        let (operation, 2) = Operation::named(opcode)? else {
            return None;
        };
        let elements = self.elements(node, 0)?.into_iter();
        let result = elements.reduce(|a, b| self.columns.binary(operation, a, b))?;
        Some(
            self.columns
                .apply(Operation::AnyExtend, node.width()?, &[result]),
        )
    }

    pub(super) fn elementwise(
        &mut self,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Numbers> {
        let count = node.count()?;
        // What a wider flag holds is for each target to say.
        let flags = match node.opcode {
            "setcc" => node.ty,
            "vselect" => node.operand_type(0),
            _ => None,
        };
        if flags.is_some_and(|ty| ty.scalar_size_in_bits() != Some(1)) {
            return None;
        }
        let operands = (0..node.operands.len()).map(|operand| self.elements(node, operand));
        let operands: Vec<_> = operands.collect();
        if operands
            .iter()
            .flatten()
            .any(|it| it.len() != count as usize)
        {
            return None;
        }
        let mut results = Vec::new();
        for index in 0..count as usize {
            let element = node.of_element(&operands, index)?;
            results.push(self.apply(&element, flow)?);
        }
        let vector = |(result, width): (usize, &u32)| {
            let elements = results.iter().map(|it| it.get(result).copied());
            self.vector_of(&elements.collect::<Option<Vec<_>>>()?, width / count)
        };
        node.widths.iter().enumerate().map(vector).collect()
    }
}

impl Application<'_> {
    pub(super) fn has_vectors(&self) -> bool {
        let mut types = self.operand_types.iter().chain([&self.ty]).flatten();
        types.any(|ty| ty.element_count().is_some())
    }

    pub(super) fn is_vector_value(&self, operand: usize) -> bool {
        let count = self
            .operand_type(operand)
            .and_then(ValueType::element_count);
        count.is_some() && self.number(operand).is_some()
    }

    /// Whether its result has another number of elements than its first operand.
    fn regroups(&self) -> bool {
        let count = |ty: Option<ValueType>| ty?.element_count().or(Some(1));
        count(self.ty) != count(self.operand_type(0))
    }

    /// How many elements its first result has.
    fn count(&self) -> Option<u32> {
        self.ty?.element_count()
    }

    /// The same operation on one element of each operand that is a vector.
    fn of_element(&self, elements: &[Option<Vec<Column>>], index: usize) -> Option<Self> {
        let scalar = |ty: ValueType| ty.scalar().map(ValueType::from);
        let operand = |(item, elements): (&Item, &Option<Vec<Column>>)| match (item, elements) {
            (_, Some(elements)) => elements.get(index).copied().map(Item::Number),
            (Item::Type(ty), _) => scalar(*ty).map(Item::Type),
            _ => Some(item.clone()),
        };
        let count = self.count()?;
        let widths = self
            .widths
            .iter()
            .map(|width| Some(width / count).filter(|it| *it > 0));
        Some(Self {
            opcode: match self.opcode {
                "vselect" => "select",
                opcode => opcode,
            },
            widths: widths.collect::<Option<_>>()?,
            ty: self.ty.and_then(scalar),
            operands: self
                .operands
                .iter()
                .zip(elements)
                .map(operand)
                .collect::<Option<_>>()?,
            operand_types: self
                .operand_types
                .iter()
                .map(|ty| ty.and_then(scalar))
                .collect(),
            ..*self
        })
    }
}
