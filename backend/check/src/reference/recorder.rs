//! Runs a function on one input, which is drawn piece by piece as the function asks for it.

mod drawing;

use std::ops::Range;

use dagdbg_ir::{FunctionId, Promises, Type};
use dagdbg_trace::Name;
use rustc_hash::FxHashMap;
use smol_str::{ToSmolStr, format_smolstr};

use super::generator::random_for;
use crate::inputs::Inputs;
use crate::interpreter::{Interpreter, Origin, Outside, Request, Rigour, Shown, Site, Traced};
use crate::program::{CHUNK, Image, Ram, Stop, Value};
use crate::trial::{Bytes, Call, Callee, Pointee, Region, Trial};
use crate::word::Sign::{Signed, Unsigned};
use crate::word::{Word, ones};
pub(super) use drawing::{Drawn, Kind, may_alias};

const MAX_CALLS: usize = 256;
/// Below this seed, the functions that the module defines are always run.
const FIRST_HIDING_SEED: u64 = 6;

pub(super) struct Recording {
    pub(super) trial: Result<Trial, Stop>,
    pub(super) drawn: Vec<Drawn>,
    /// In the order that they were first reached.
    pub(super) comparisons: Vec<Comparison>,
    pub(super) steps: u64,
}

pub(super) struct Comparison {
    pub(super) site: Site,
    /// A bit for each way in which its sides were ordered.
    pub(super) outcomes: u16,
    /// As they were the first time.
    pub(super) sides: [(Word, Origin); 2],
}

struct Recorder<'r> {
    drawer: drawing::Drawer<'r>,
    hides_callees: bool,
    calls: Vec<Call>,
    /// The origin of what was last stored at an address.
    origins: FxHashMap<u64, u16>,
    comparisons: Vec<Comparison>,
    sites: FxHashMap<Site, usize>,
}

pub(super) fn record(image: &Image, function: FunctionId, inputs: &Inputs, fuel: u64) -> Recording {
    let mut recorder = Recorder {
        drawer: drawing::Drawer::new(image, inputs, function),
        // The simulator can stand in for any callee. That reaches more of a function in fewer
        // steps, and its code must be right whatever its callees do.
        hides_callees: !image.is_linked
            && inputs.seed >= FIRST_HIDING_SEED
            && !inputs.seed.is_multiple_of(5),
        calls: Vec::new(),
        origins: FxHashMap::default(),
        comparisons: Vec::new(),
        sites: FxHashMap::default(),
    };
    let mut steps = 0;
    let trial = recorder.run(function, fuel, &mut steps);
    Recording {
        trial,
        drawn: recorder.drawer.drawn,
        comparisons: recorder.comparisons,
        steps,
    }
}

impl Recorder<'_> {
    fn run(&mut self, id: FunctionId, fuel: u64, steps: &mut u64) -> Result<Trial, Stop> {
        let image = self.drawer.image;
        let function = image.types.module.function(id);
        let mut passed = Vec::new();
        for parameter in &function.parameters {
            let (name, ty) = (format_smolstr!("%{}", parameter.name), &parameter.ty);
            passed.push((
                ty.clone(),
                self.drawer.value(&name, ty, &parameter.attributes)?,
            ));
        }
        let arguments = passed.iter().map(|(_, it)| it.value.to_vec()).collect();
        let mut ram = Ram::new(image);
        self.supply_copies(&mut ram, &function.parameters, &passed);
        let mut interpreter =
            Interpreter::new(&mut ram, self, Rigour::Strict, image.stack.end, fuel);
        let outcome = interpreter.run(id, passed);
        let stack = interpreter.used_stack();
        *steps = fuel - interpreter.fuel;
        let result = match outcome {
            Ok(value) => Some(as_compared(value, &function.ty.return_type, &stack)),
            Err(Stop::Exited) => None,
            Err(stop) => return Err(stop),
        };
        let mut calls = std::mem::take(&mut self.calls);
        for pointee in calls.iter_mut().flat_map(|call| &mut call.pointees) {
            hide_addresses(&mut pointee.found, image, &stack);
        }
        Ok(Trial {
            inputs: self.drawer.inputs_drawn(),
            arguments,
            memory: self.regions(&mut ram, &stack, result.is_some()),
            calls,
            result,
            steps: *steps,
        })
    }

    /// What a `byval` argument points at is copied before any load asks for it.
    fn supply_copies(
        &mut self,
        ram: &mut Ram<'_>,
        parameters: &[dagdbg_ir::Parameter],
        passed: &[(Type, Traced)],
    ) {
        let types = &self.drawer.image.types;
        for (parameter, (_, pointer)) in parameters.iter().zip(passed) {
            let fields = parameter
                .attributes
                .byval
                .as_ref()
                .map(|ty| types.fields(ty));
            for field in fields.and_then(Result::ok).unwrap_or_default() {
                let address = pointer.value[0].low_u64().wrapping_add(field.offset);
                self.drawer.supply(ram, address, field.ty, None);
            }
        }
    }

    fn regions(&self, ram: &mut Ram<'_>, stack: &Range<u64>, has_returned: bool) -> Vec<Region> {
        let image = self.drawer.image;
        let mut first = self.drawer.first_memory();
        let mut regions = Vec::new();
        for start in ram.touched_chunks() {
            for (range, place) in self.drawer.places_in(start..start + CHUNK) {
                let before = first.bytes(range.clone()).values;
                let mut after = ram.bytes(range.clone());
                if after.values != before {
                    hide_addresses(&mut after, image, stack);
                }
                if !has_returned {
                    after.undefined.fill(u8::MAX);
                }
                regions.push(Region {
                    address: range.start,
                    place,
                    before,
                    after,
                });
            }
        }
        regions
    }

    fn pointee(&self, ram: &mut Ram<'_>, shown: &Shown) -> Pointee {
        let found = ram.bytes(shown.range.clone());
        let is_blank = shown.is_writable && found.undefined.iter().all(|it| *it == u8::MAX);
        let mut random = random_for((self.drawer.inputs.seed, self.calls.len(), shown.argument));
        let filling = is_blank.then(|| {
            let mut bytes = vec![0; found.values.len()];
            // Zeros make null pointers, which code can test for, and anything else would be wild.
            if let Some(first) = bytes.first_mut().filter(|_| random.bool()) {
                *first = random.u8(..8);
            }
            ram.set_bytes(shown.range.start, &bytes);
            bytes
        });
        Pointee {
            argument: shown.argument,
            found,
            filling,
        }
    }

    fn callee_name(&self, callee: Callee) -> Name {
        match callee {
            Callee::Declared(id) => self.drawer.image.types.module.global(id).name.to_smolstr(),
            Callee::At(address) => self.drawer.address_name(address).to_smolstr(),
        }
    }
}

impl Outside for Recorder<'_> {
    fn call(&mut self, ram: &mut Ram<'_>, mut request: Request<'_>) -> Result<Traced, Stop> {
        if self.calls.len() == MAX_CALLS {
            return Err(Stop::Endless);
        }
        let name = self.callee_name(request.callee);
        let earlier = self.calls.iter().filter(|it| it.callee == request.callee);
        let input = match earlier.count() {
            0 => format_smolstr!("{name}()"),
            count => format_smolstr!("{name}()#{}", count + 1),
        };
        let result = match request.returned {
            Some(position) if request.shown.iter().any(|it| it.argument == position) => {
                return Err(Stop::unknown("a call that returns an address on the stack"));
            }
            Some(position) => request.arguments[position].1.clone().into(),
            None => self
                .drawer
                .value(&input, request.result, request.result_attributes)?,
        };
        let pointees = Vec::from_iter(request.shown.iter().map(|it| self.pointee(ram, it)));
        for pointee in &pointees {
            let address = &mut request.arguments[pointee.argument].1[0];
            address.undefined = ones(address.width);
        }
        let stack = &self.drawer.image.stack;
        let compared = |(ty, value): (Type, Value)| {
            let words = as_compared(value, &ty, &(stack.end..stack.end));
            (ty, words)
        };
        self.calls.push(Call {
            callee: request.callee,
            name,
            arguments: request.arguments.into_iter().map(compared).collect(),
            pointees,
            result: result.value.to_vec(),
        });
        Ok(result)
    }

    fn hides(&self, _function: FunctionId) -> bool {
        self.hides_callees
    }

    fn load(
        &mut self,
        ram: &mut Ram<'_>,
        address: u64,
        ty: &Type,
        promises: Option<&Promises>,
    ) -> Origin {
        let drawn = self.drawer.supply(ram, address, ty, promises);
        if drawn.is_some() {
            self.store(address, drawn);
        }
        drawn.or_else(|| self.origins.get(&address).copied())
    }

    fn store(&mut self, address: u64, origin: Origin) {
        match origin {
            Some(origin) => self.origins.insert(address, origin),
            None => self.origins.remove(&address),
        };
    }

    fn compare(&mut self, site: Site, [(a, a_origin), (b, b_origin)]: [(&Word, Origin); 2]) {
        let position = *self.sites.entry(site).or_insert(self.comparisons.len());
        if position == self.comparisons.len() {
            self.comparisons.push(Comparison {
                site,
                outcomes: 0,
                sides: [(a.clone(), a_origin), (b.clone(), b_origin)],
            });
        }
        self.comparisons[position].outcomes |= outcome(a, b);
    }
}

/// Less, equal and greater, as unsigned and then as signed numbers, and then whether the sides
/// are neighbours, where `<` and `<=` differ.
fn outcome(a: &Word, b: &Word) -> u16 {
    let bit = |sign| 1 << (a.order(b, sign) as i8 + 1);
    let distance = a.low_u64().wrapping_sub(b.low_u64());
    bit(Unsigned)
        | bit(Signed) << 3
        | u16::from(distance == 1) << 6
        | u16::from(distance == u64::MAX) << 7
}

/// Leaves open what a value need not keep on its way out of a function.
fn as_compared(value: Value, ty: &Type, stack: &Range<u64>) -> Vec<Word> {
    let loosen = |word: Word| {
        // The x87 makes a signalling NaN quiet when it only moves it.
        let is_nan = ty.scalar().is_float() && word.to_float().is_some_and(f64::is_nan);
        let is_dangling = ty.is_pointer() && stack.contains(&word.low_u64());
        word.poisoned_if(is_nan || is_dangling)
    };
    value.into_iter().map(loosen).collect()
}

/// Leaves open what looks like an address on the stack, since compiled code has another there.
fn hide_addresses(bytes: &mut Bytes, image: &Image, stack: &Range<u64>) {
    let size = image.types.pointer_width().div_ceil(8) as usize;
    let join = |high: u64, low: &u8| high << 8 | u64::from(*low);
    for (values, undefined) in bytes
        .values
        .chunks(size)
        .zip(bytes.undefined.chunks_mut(size))
    {
        let address = match image.types.layout.is_big_endian() {
            true => values.iter().fold(0, join),
            false => values.iter().rev().fold(0, join),
        };
        if stack.contains(&address) {
            undefined.fill(u8::MAX);
        }
    }
}
