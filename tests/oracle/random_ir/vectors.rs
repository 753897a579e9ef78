//! The operations that make vectors, and take them apart.

use super::Generator;
use super::number::Number;
use super::value::{Type, Value};

pub(super) const COUNTS: [u32; 11] = [1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 16];
const REDUCTIONS: [&str; 9] = [
    "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax",
];

impl Generator {
    pub(super) fn vector_operation(&mut self, first: &Value) -> Value {
        if first.ty.count.is_none() {
            return self.bitcast(first);
        }
        match self.random.u8(..7) {
            0..2 => self.shuffle(first),
            2..4 => self.bitcast(first),
            4 => self.insert(first),
            5 => self.extract(first),
            _ => self.reduce(first),
        }
    }

    fn shuffle(&mut self, first: &Value) -> Value {
        let second = self.second_operand(first.ty);
        let both = [&first.lanes[..], &second.lanes].concat();
        let most = self.shape.largest_vector / first.ty.bits;
        let count = self.pick(&COUNTS).min(most);
        let indices: Vec<_> = (0..count)
            .map(|_| self.random.usize(..both.len()))
            .collect();
        let mask = indices.iter().map(|&index| Number::new(32, index));
        let mask = Value::literal(Type::vector(count, 32), mask.collect());
        let lanes = indices.iter().map(|&index| both[index].clone()).collect();
        let ty = Type::vector(count, first.ty.bits);
        self.value(
            &format!("shufflevector {first}, {second}, {mask}"),
            ty,
            lanes,
        )
    }

    fn bitcast(&mut self, value: &Value) -> Value {
        let size = value.ty.size();
        let counts = COUNTS
            .into_iter()
            .filter(|&count| size.is_multiple_of(count));
        let mut types: Vec<_> = counts
            .map(|count| Type::vector(count, size / count))
            .collect();
        types.push(Type::scalar(size));
        types.retain(|ty| ty.bits <= 128);
        let ty = self.pick(&types);
        // The first lane is at the lowest address, so byte order decides which end it is.
        let lowest_first = |mut lanes: Vec<Number>| {
            if self.is_big_endian {
                lanes.reverse();
            }
            lanes
        };
        let whole = Number::join(&lowest_first(value.lanes.clone()));
        let lanes = lowest_first(whole.split(ty.bits));
        self.value(&format!("bitcast {value} to {ty}"), ty, lanes)
    }

    /// A constant or a variable index into `vector`.
    fn index(&mut self, vector: &Value) -> (usize, Value) {
        let index = self.random.usize(..vector.lanes.len());
        let bits = self.pick(&[8, 32, 64]);
        (
            index,
            self.fresh(Type::scalar(bits), vec![Number::new(bits, index)]),
        )
    }

    fn insert(&mut self, vector: &Value) -> Value {
        let element = self.second_operand(Type::scalar(vector.ty.bits));
        let (index, operand) = self.index(vector);
        let mut lanes = vector.lanes.clone();
        lanes[index] = element.lanes[0].clone();
        self.value(
            &format!("insertelement {vector}, {element}, {operand}"),
            vector.ty,
            lanes,
        )
    }

    fn extract(&mut self, vector: &Value) -> Value {
        let (index, operand) = self.index(vector);
        let (ty, lane) = (Type::scalar(vector.ty.bits), vector.lanes[index].clone());
        self.value(
            &format!("extractelement {vector}, {operand}"),
            ty,
            vec![lane],
        )
    }

    fn reduce(&mut self, vector: &Value) -> Value {
        let (name, ty) = (self.pick(&REDUCTIONS), Type::scalar(vector.ty.bits));
        let combine = |a: Number, b| a.binary(name, &b).expect("no reduction divides");
        let result = vector.lanes.iter().cloned().reduce(combine);
        let call = format!(
            "call {ty} @llvm.vector.reduce.{name}.{}({vector})",
            vector.ty.suffix()
        );
        self.value(&call, ty, Vec::from_iter(result))
    }
}
