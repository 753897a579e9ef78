//! The functions that compiled code calls of its own accord: those of libgcc, libm and libatomic.

mod maths;

use dagdbg_ir::{AtomicOp, FloatKind, Type};
use dagdbg_trace::Name;

use super::Simulator;
use super::interface::{Declared, Interface};
use crate::interpreter::compute::{self, plain};
use crate::interpreter::{Interpreter, library};
use crate::libcall::Libcall;
use crate::operation::Operation;
use crate::program::{Stop, Value};
use crate::word::Sign::{self, Signed, Unsigned};
use crate::word::Word;
use maths::Maths;

pub(super) enum Helper {
    Pure(Libcall),
    Maths(Maths),
    /// The interpreter has it, and its result is of this type.
    Library(Name, Type),
    /// On an integer of so many bits.
    Atomic(Atomic, u32),
    /// The same on any number of bytes, which it is given by their addresses.
    WideAtomic(Atomic),
    Abort,
}

#[derive(Clone, Copy)]
pub(super) enum Atomic {
    Load,
    Store,
    Update(AtomicOp),
    CompareExchange,
}

impl Helper {
    /// `None` if no function of this name is known. `promised` is how a call in the IR says that
    /// the result is extended.
    pub(super) fn named(
        simulator: &Simulator<'_>,
        name: &Name,
        promised: Option<Sign>,
    ) -> Option<(Self, Interface)> {
        let (helper, arguments, result) = Self::with_types(name, simulator.stack_pointer().width)?;
        let arguments = arguments.into_iter().map(|ty| Declared::plain(ty, None));
        // A narrow result is a C `int`, or at least as wide, and a flag is a `bool`.
        let extension = if result == Type::Int(1) {
            Unsigned
        } else {
            Signed
        };
        let extension = promised
            .or(Some(extension))
            .filter(|_| !matches!(result, Type::Float(_)));
        let result = Declared::plain(result, extension);
        let interface = Interface::new(
            simulator,
            arguments.collect(),
            None,
            result,
            Some(name.clone()),
        );
        Some((helper, interface.ok()?))
    }

    /// With the types of its arguments and of its result. `width` is that of an address.
    fn with_types(name: &Name, width: u32) -> Option<(Self, Vec<Type>, Type)> {
        let word = Type::Int(width);
        if let Some((arguments, result)) = library::prototype(name, &word) {
            return Some((
                Self::Library(name.clone(), result.clone()),
                arguments,
                result,
            ));
        }
        if let Some(libcall) = Libcall::named(name) {
            let [takes_floats, gives_float] = match libcall.operation {
                Operation::Float(operation) => operation.has_floats(),
                _ => [false; 2],
            };
            let arguments = libcall
                .arguments
                .iter()
                .map(|it| scalar(*it, takes_floats))
                .collect();
            let result = scalar(libcall.result, gives_float);
            return Some((Self::Pure(libcall), arguments, result));
        }
        if let Some(maths) = Maths::named(name, width) {
            let (arguments, result) = maths.types(width);
            return Some((Self::Maths(maths), arguments, result));
        }
        match name.as_str() {
            "abort" | "__stack_chk_fail" => Some((Self::Abort, Vec::new(), Type::Void)),
            _ => wide_atomic(name, &word).or_else(|| atomic(name, word)),
        }
    }

    pub(super) fn run(
        &self,
        interpreter: &mut Interpreter<'_, '_>,
        arguments: &[Value],
    ) -> Result<Value, Stop> {
        match self {
            Self::Pure(libcall) => {
                let operands = Vec::from_iter(arguments.iter().flatten());
                Ok([plain(libcall.operation, libcall.result, &operands)].into())
            }
            Self::Maths(maths) => Ok([maths.run(interpreter, arguments)?].into()),
            Self::Library(name, result) => interpreter.library(name, arguments, result),
            Self::Atomic(atomic, width) => atomic.run(interpreter, &Type::Int(*width), arguments),
            Self::WideAtomic(atomic) => atomic.run_wide(interpreter, arguments),
            Self::Abort => Err(Stop::Undefined("aborts")),
        }
    }
}

/// A convention may put a float elsewhere than an integer of its width.
fn scalar(width: u32, is_float: bool) -> Type {
    match (width, is_float) {
        (16, true) => Type::Float(FloatKind::Half),
        (32, true) => Type::Float(FloatKind::Float),
        (64, true) => Type::Float(FloatKind::Double),
        (128, true) => Type::Float(FloatKind::Fp128),
        _ => Type::Int(width),
    }
}

/// `__atomic_fetch_add_4` and the like. The orderings at the end mean nothing to one thread.
fn atomic(name: &str, address: Type) -> Option<(Helper, Vec<Type>, Type)> {
    let (function, size) = name.strip_prefix("__atomic_")?.rsplit_once('_')?;
    let width = 8 * u32::from(size.parse::<u8>().ok().filter(|it| *it > 0)?);
    let ty = Type::Int(width);
    let (atomic, arguments, result) = match function {
        "load" => (Atomic::Load, vec![address], ty),
        "store" => (Atomic::Store, vec![address, ty], Type::Void),
        "compare_exchange" => (
            Atomic::CompareExchange,
            vec![address.clone(), address, ty],
            Type::Int(1),
        ),
        "exchange" => (
            Atomic::Update(AtomicOp::Xchg),
            vec![address, ty.clone()],
            ty,
        ),
        _ => {
            let op = AtomicOp::from_keyword(function.strip_prefix("fetch_")?)?;
            (Atomic::Update(op), vec![address, ty.clone()], ty)
        }
    };
    Some((Helper::Atomic(atomic, width), arguments, result))
}

/// `__atomic_load` and the like, which take a size and the object's address first.
fn wide_atomic(name: &str, word: &Type) -> Option<(Helper, Vec<Type>, Type)> {
    let (atomic, count, result) = match name.strip_prefix("__atomic_")? {
        "load" => (Atomic::Load, 3, Type::Void),
        "store" => (Atomic::Store, 3, Type::Void),
        "exchange" => (Atomic::Update(AtomicOp::Xchg), 4, Type::Void),
        "compare_exchange" => (Atomic::CompareExchange, 4, Type::Int(1)),
        _ => return None,
    };
    Some((
        Helper::WideAtomic(atomic),
        vec![word.clone(); count],
        result,
    ))
}

impl Atomic {
    fn run_wide(
        self,
        interpreter: &mut Interpreter<'_, '_>,
        arguments: &[Value],
    ) -> Result<Value, Stop> {
        let address = |position: usize| arguments[position][0].low_u64();
        let ty = Type::Int(
            u32::try_from(address(0))
                .unwrap_or(u32::MAX)
                .max(1)
                .saturating_mul(8),
        );
        let (given, last) = (address(2), address(arguments.len() - 1));
        let operands = match self {
            Self::Load => vec![],
            Self::Store | Self::Update(_) => vec![interpreter.load(given, &ty)?.value],
            Self::CompareExchange => vec![arguments[2].clone(), interpreter.load(last, &ty)?.value],
        };
        let result = self.run(interpreter, &ty, &[&arguments[1..2], &operands].concat())?;
        match self {
            Self::Load | Self::Update(_) => interpreter
                .store(last, &ty, &result.into())
                .map(|()| Value::new()),
            Self::Store | Self::CompareExchange => Ok(result),
        }
    }

    fn run(
        self,
        interpreter: &mut Interpreter<'_, '_>,
        ty: &Type,
        arguments: &[Value],
    ) -> Result<Value, Stop> {
        let address = arguments[0][0].low_u64();
        let old = interpreter.load(address, ty)?.value;
        let (new, result) = match self {
            Self::Load => return Ok(old),
            Self::Store => (arguments[1].clone(), Value::new()),
            Self::Update(op) => (compute::updated(op, &old, &arguments[1])?, old),
            Self::CompareExchange => {
                let expected = arguments[1][0].low_u64();
                let is_equal = interpreter.load(expected, ty)?.value[0].bits == old[0].bits;
                interpreter.store(expected, ty, &old.clone().into())?;
                let new = if is_equal { arguments[2].clone() } else { old };
                (new, [Word::new(1, is_equal)].into())
            }
        };
        interpreter.store(address, ty, &new.into())?;
        Ok(result)
    }
}
