//! One input of a function, with what its IR does on it, and how a run of its code can differ.
//!
//! A value is a list of its scalars: the fields of a struct and the elements of an array or a
//! vector, in order. A pointer is an integer of its width, and a float is its bits.

use dagdbg_ir::{GlobalId, Type};
use dagdbg_trace::Name;

use crate::behaviour::Difference;
use crate::inputs::Inputs;
use crate::word::Word;

/// An input on which a function's IR is defined and comes to an end, and all that it then does.
#[derive(Clone, Debug)]
pub struct Trial {
    /// Every input that was used, by name. They give this trial again.
    pub inputs: Inputs,
    /// The value of each parameter.
    pub arguments: Vec<Vec<Word>>,
    /// The memory outside the stack that it reads or writes, by rising address.
    pub memory: Vec<Region>,
    /// Its calls to functions that the module does not define, in order.
    pub calls: Vec<Call>,
    /// What it returns, or `None` if its last call never returns.
    pub result: Option<Vec<Word>>,
    /// How many instructions of IR it took.
    pub steps: u64,
}

/// A run of bytes that must be set before the code runs, and is compared after it.
#[derive(Clone, Debug)]
pub struct Region {
    /// Where it starts.
    pub address: u64,
    /// What a report calls the byte at that address, and how far from there it is: `%p` and 4.
    pub place: (Name, i64),
    /// What the function finds there.
    pub before: Vec<u8>,
    /// What it leaves there.
    pub after: Bytes,
}

/// Bytes, of which some bits may be undefined.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes {
    /// What one lawful run gives.
    pub values: Vec<u8>,
    /// For each byte, the bits in which another run may differ.
    pub undefined: Vec<u8>,
}

/// A call to a function that is not known. It changes no memory but its [`Pointee`]s.
#[derive(Clone, Debug)]
pub struct Call {
    /// What is called.
    pub callee: Callee,
    /// The callee's name for a report: `puts`, `%callback`.
    pub name: Name,
    /// The type and the value of each argument, the variadic ones included.
    pub arguments: Vec<(Type, Vec<Word>)>,
    /// What the arguments that are addresses on the stack point at.
    pub pointees: Vec<Pointee>,
    /// What it must return.
    pub result: Vec<Word>,
}

/// What a [`Call`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A function that the module only declares.
    Declared(GlobalId),
    /// Whatever is at an address that came from an input.
    At(u64),
}

/// Stack memory that a callee is shown. Its address differs from run to run, so it is compared
/// by what it holds.
#[derive(Clone, Debug)]
pub struct Pointee {
    /// The position of the argument that points at it.
    pub argument: usize,
    /// What the callee finds there.
    pub found: Bytes,
    /// What the callee writes over it, if it is wholly undefined until then.
    pub filling: Option<Vec<u8>>,
}

/// What a function's code did on a [`Trial`]'s input.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    /// The calls to unknown functions, up to the first that the trial does not expect.
    pub calls: Vec<ObservedCall>,
    /// How it ended.
    pub ending: Ending,
    /// What each of the trial's regions held then. Empty after a crash.
    pub memory: Vec<Vec<u8>>,
}

/// A call that code made to an unknown function.
#[derive(Clone, Debug)]
pub struct ObservedCall {
    /// What was called.
    pub callee: Callee,
    /// Its name for a report.
    pub name: Name,
    /// The value of each argument. Those of a call that was not expected may be left out.
    pub arguments: Vec<Vec<Word>>,
    /// What each of the expected call's pointees held.
    pub pointees: Vec<Vec<u8>>,
}

/// How a run of code ended.
#[derive(Clone, Debug, Default)]
pub enum Ending {
    /// With this value.
    Returned(Vec<Word>),
    /// In the last of its calls.
    #[default]
    InCall,
    /// What went wrong, to follow "the function": `crashes with SIGSEGV`, `never ends`.
    Crashed(String),
}

/// The first thing that code did differently from its IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// Which part of what it does.
    pub aspect: Aspect,
    /// Both sides, in words.
    pub difference: Difference,
}

/// A part of what a function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// The call to an unknown function at this position.
    Call(usize),
    /// Whether it returns at all.
    Ending,
    /// What it returns.
    Result,
    /// What it leaves at this address.
    Memory(u64),
}

impl Bytes {
    /// The position of the first of `found` that differs in a defined bit.
    fn first_difference(&self, found: &[u8]) -> Option<usize> {
        let expected = self.values.iter().zip(&self.undefined);
        let mut pairs = expected.zip(found);
        pairs.position(|((value, undefined), found)| (value ^ found) & !undefined != 0)
    }

    fn byte(&self, position: usize) -> Word {
        Word::new(8, self.values[position]).with_undefined(self.undefined[position].into())
    }
}

impl Trial {
    /// The first thing in `observed` that the IR does not allow.
    pub fn compare(&self, observed: &Observed) -> Option<Mismatch> {
        let calls = (0..observed.calls.len()).find_map(|position| {
            let difference = self.compare_call(position, &observed.calls[position])?;
            Some((Aspect::Call(position), difference))
        });
        let (aspect, difference) = calls
            .or_else(|| self.compare_ending(observed))
            .or_else(|| self.compare_memory(&observed.memory))?;
        Some(Mismatch { aspect, difference })
    }

    fn compare_call(&self, position: usize, made: &ObservedCall) -> Option<Difference> {
        let expected = self.calls.get(position);
        let Some(call) = expected.filter(|call| call.callee == made.callee) else {
            let calls = format!("calls {}", made.name);
            return Some(Difference::new(
                "the function",
                self.action(position),
                calls,
            ));
        };
        let mut arguments = call.arguments.iter().zip(&made.arguments).zip(1..);
        let argument = arguments.find_map(|(((_, expected), found), number)| {
            let subject = || format!("argument {number} of the call to {}", call.name);
            compare_values(expected, found, subject)
        });
        argument.or_else(|| {
            let mut pointees = call.pointees.iter().zip(&made.pointees);
            pointees.find_map(|(pointee, found)| {
                let at = pointee.found.first_difference(found)?;
                let (number, name) = (pointee.argument + 1, &call.name);
                let subject = format!("byte {at} behind argument {number} of the call to {name}");
                let found = Word::new(8, found[at]);
                Some(Difference::new(subject, pointee.found.byte(at), found))
            })
        })
    }

    /// What the IR does once it has made so many calls.
    fn action(&self, calls: usize) -> String {
        match self.calls.get(calls) {
            Some(call) => format!("calls {}", call.name),
            None => "returns".to_owned(),
        }
    }

    fn compare_ending(&self, observed: &Observed) -> Option<(Aspect, Difference)> {
        let calls = observed.calls.len();
        let instead = match (&observed.ending, &self.result) {
            (Ending::Crashed(how), _) => how.as_str(),
            (Ending::Returned(found), Some(expected)) if calls == self.calls.len() => {
                let difference = compare_values(expected, found, || "the result".to_owned())?;
                return Some((Aspect::Result, difference));
            }
            (Ending::Returned(_), _) => "returns",
            (Ending::InCall, _) => return None,
        };
        let difference = Difference::new("the function", self.action(calls), instead);
        Some((Aspect::Ending, difference))
    }

    fn compare_memory(&self, memory: &[Vec<u8>]) -> Option<(Aspect, Difference)> {
        self.memory.iter().zip(memory).find_map(|(region, found)| {
            let at = region.after.first_difference(found)?;
            let subject = match (&region.place.0, region.place.1 + at as i64) {
                (name, 0) => format!("the byte at {name}"),
                (name, offset) => format!("the byte at {name}{offset:+}"),
            };
            let difference =
                Difference::new(subject, region.after.byte(at), Word::new(8, found[at]));
            Some((Aspect::Memory(region.address + at as u64), difference))
        })
    }
}

fn compare_values(
    expected: &[Word],
    found: &[Word],
    subject: impl Fn() -> String,
) -> Option<Difference> {
    let mut pairs = expected.iter().zip(found);
    let position = pairs.position(|(expected, found)| !expected.allows(found))?;
    let subject = match expected.len() {
        1 => subject(),
        _ => format!("element {position} of {}", subject()),
    };
    Some(Difference::new(
        subject,
        &expected[position],
        &found[position],
    ))
}
