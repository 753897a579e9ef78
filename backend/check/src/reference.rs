//! What a function's IR does, on inputs that are chosen to reach a fault.

mod confirm;
pub(crate) mod generator;
mod recorder;
mod search;
mod shrink;

use std::sync::{Arc, OnceLock};

use dagdbg_ir::{CallingConvention, DataLayout, FunctionId, Module};

use crate::inputs::{Input, Inputs};
use crate::interpreter::library;
use crate::program::{Addresses, Image, Placement, Stop, Types};
use crate::trial::Trial;
use recorder::Recording;

/// How many instructions one input may take when it is asked for, or when no other input ends.
const MAX_STEPS: u64 = 3_000_000;
/// How many other placements must agree before a difference is believed.
const PLACEMENTS: usize = 12;

/// A module's IR, as the measure of its code.
pub struct Reference {
    pub(crate) image: Image,
    /// The same program, with all that is not fixed put elsewhere.
    others: [OnceLock<Option<Image>>; PLACEMENTS],
}

impl Reference {
    /// `linked` says where a real linker has put the module. Without it, the module is laid out
    /// for the simulator.
    pub fn new(
        module: Arc<Module>,
        layout: DataLayout,
        linked: Option<Addresses>,
    ) -> Result<Self, String> {
        let image = Image::new(
            Types::new(module, layout),
            linked.as_ref(),
            Placement::default(),
        );
        Ok(Self {
            image: image.ok_or("the module's variables do not fit the address space")?,
            others: Default::default(),
        })
    }

    /// Whether calls to a function of this name are interpreted, rather than recorded.
    pub fn is_library(name: &str) -> bool {
        library::is_known(name)
    }

    /// Inputs on which a function is defined and ends, the most telling first, or else why there
    /// is none.
    pub fn trials(
        &self,
        function: FunctionId,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Vec<Trial>, String> {
        Ok(self.search(function, is_cancelled)?.trials)
    }

    pub(crate) fn search(
        &self,
        function: FunctionId,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<search::Found, String> {
        self.require_plain(function).map_err(|stop| reason(&stop))?;
        search::search(&self.image, function, is_cancelled).map_err(|stop| reason(&stop))
    }

    /// What a function does on one input, or why that is not known.
    pub fn trial(&self, function: FunctionId, inputs: &Inputs) -> Result<Trial, String> {
        self.record(function, inputs)
            .trial
            .map_err(|stop| match stop {
                Stop::Undefined(what) => format!("on this input its IR {what}"),
                Stop::Endless => "on this input it runs too long".to_owned(),
                _ => reason(&stop),
            })
    }

    /// The inputs that a function asks for, with their values, even if it then comes to no end.
    pub fn drawn(&self, function: FunctionId, inputs: &Inputs) -> Vec<Input> {
        let drawn = self.record(function, inputs).drawn.into_iter();
        drawn.map(|drawn| drawn.input()).collect()
    }

    fn record(&self, function: FunctionId, inputs: &Inputs) -> Recording {
        recorder::record(&self.image, function, inputs, MAX_STEPS)
    }

    /// Fails for a function that no ordinary call can enter or leave.
    fn require_plain(&self, id: FunctionId) -> Result<(), Stop> {
        let function = self.image.types.module.function(id);
        if matches!(&function.convention, CallingConvention::Other(name) if name.contains("intr")) {
            return Err(Stop::unknown("the convention of an interrupt"));
        }
        let special = ["naked", "interrupt", "signal", "prologue", "split-stack"];
        match special
            .into_iter()
            .find(|it| function.attribute(it).is_some())
        {
            Some(attribute) => Err(Stop::unknown(format_args!("the attribute `{attribute}`"))),
            None => self.image.body(id).map(drop),
        }
    }
}

fn reason(stop: &Stop) -> String {
    match stop {
        Stop::Unknown(what) => format!("it has {what}"),
        Stop::Endless => "it runs too long on every input on which it is defined".to_owned(),
        Stop::Undefined(_) | Stop::Exited => {
            "its IR is undefined on every input that was tried".to_owned()
        }
    }
}
