//! Running the text that the built-in backend prints, which only a real assembler can judge.

use std::sync::Arc;

use dagdbg_check::{Execution, Inputs, Judgement, Miscompile, Place, Turn, Word};
use dagdbg_emulate::{Bench, Code, Toolchain};
use dagdbg_ir::{DataLayout, FunctionId, Module};
use dagdbg_trace::{AssemblyLine, FunctionTrace, Item, Moment, State};
use rustc_hash::FxHashMap;

use crate::producer::Interest;

/// The mnemonics that run other code, which may write any register.
const CALLS: [&str; 5] = ["call", "tail", "jal", "jalr", "bl"];

/// The registers whose values the simulator and an emulator never share, by all their names.
const UNSHARED: [&str; 4] = ["sp", "sr", "fp", "ra"];

/// A module's assembly, assembled and linked. That takes long, so it is kept for all its functions.
pub(in crate::producer) struct Assembly(Bench);

impl Assembly {
    /// `text` gives all of the module's assembly, and `features` are as `-mattr` takes them. `Err` is
    /// the reason why it cannot be run, such as a tool that is missing.
    pub(in crate::producer) fn new(
        module: Arc<Module>,
        layout: DataLayout,
        text: impl FnOnce() -> Result<String, String>,
        triple: &str,
        features: &str,
        interest: &Interest,
    ) -> Result<Self, String> {
        let tools = Toolchain::installed(triple, features, &module, layout, &interest.cancel)?;
        Bench::new(
            Arc::new(tools),
            module,
            Code::Assembly(&text()?),
            &interest.cancel,
        )
        .map(Self)
    }

    /// `simulate` runs the last stage of `trace` on the simulator, which shows what was meant.
    pub(in crate::producer) fn judge(
        &self,
        function: FunctionId,
        trace: &FunctionTrace,
        simulate: impl FnOnce(&Inputs) -> Option<Execution>,
        interest: &Interest,
    ) -> Judgement {
        super::judge(&self.0, function, interest, |wrong, miscompile| {
            let Some(State::Assembly(lines)) = trace.stages.last().map(|stage| &stage.state) else {
                return;
            };
            miscompile.moment = Some(Moment::after(trace.stages.len() - 1));
            let inputs = &wrong.trial.inputs;
            let real = self.0.execute(function, trace, inputs, &interest.cancel);
            if let (Some(meant), Ok(real)) = (simulate(inputs), real) {
                blame_first_difference(lines, &meant, &real, miscompile);
            }
        })
    }
}

/// What is known of the registers of one run.
#[derive(Default)]
struct Registers<'a>(FxHashMap<&'a str, &'a Word>);

impl<'a> Registers<'a> {
    fn set(&mut self, writes: &'a [dagdbg_check::Write]) {
        self.0.extend(
            writes
                .iter()
                .filter_map(|it| Some((register(&it.place)?, &it.value))),
        );
    }
}

fn register(place: &Place) -> Option<&str> {
    match place {
        Place::Register(name) => Some(name.as_str()),
        Place::Memory(..) => None,
    }
}

/// Finds the first line that does something else than its instruction, from the same operands.
fn blame_first_difference(
    lines: &[AssemblyLine],
    meant: &Execution,
    real: &Execution,
    miscompile: &mut Miscompile,
) {
    let (mut ours, mut theirs) = (Registers::default(), Registers::default());
    ours.set(&meant.start);
    theirs.set(&real.start);
    for (position, (our_turn, their_turn)) in meant.turns.iter().zip(&real.turns).enumerate() {
        let (Item::AssemblyLine(number), true) = (our_turn.item, our_turn.item == their_turn.item)
        else {
            return;
        };
        let line = &lines[number as usize];
        let is_comparable = has_same_operands(&line.text, &ours, &theirs);
        ours.set(&our_turn.writes);
        theirs.set(&their_turn.writes);
        let next = |run: &Execution| run.turns.get(position + 1).map(|turn| turn.item);
        let branches_apart = our_turn.is_taken.is_some() && next(meant) != next(real);
        let fault = stray_write(&line.text, our_turn, their_turn)
            .or_else(|| other_value(our_turn, &theirs).filter(|_| is_comparable))
            .or_else(|| {
                (is_comparable && branches_apart).then(|| "it branches the other way".to_owned())
            });
        if let Some(fault) = fault {
            let text = Vec::from_iter(line.text.split_whitespace()).join(" ");
            miscompile.culprit = Some((our_turn.item, text));
            miscompile.line = line.origin.map(|origin| origin.line);
            let runner = &miscompile.runner;
            return miscompile.remarks.push(format!(
                "On {runner} {fault}, so this text is not the instruction that was meant."
            ));
        }
    }
}

/// Memory and symbols lie elsewhere in each run, and so a register that holds an address differs.
fn has_same_operands(text: &str, ours: &Registers<'_>, theirs: &Registers<'_>) -> bool {
    let words = text.split(|it: char| !it.is_alphanumeric());
    let differs = |name: &str| match (ours.0.get(name), theirs.0.get(name)) {
        (Some(ours), Some(theirs)) => !is_same(ours, theirs),
        _ => UNSHARED.contains(&name) || name == "r1",
    };
    let is_number = |it: &str| it.starts_with(|it: char| it.is_ascii_digit() || it == '-');
    let has_address = text.contains(['(', '@', '&']) || !text.split('#').skip(1).all(is_number);
    !has_address && !is_call(text) && !words.skip(1).any(differs)
}

fn is_call(text: &str) -> bool {
    text.split_whitespace()
        .next()
        .is_some_and(|it| CALLS.contains(&it))
}

/// The simulator may write only a part of a register.
fn is_same(ours: &Word, theirs: &Word) -> bool {
    ours.allows(&Word::from_le_bytes(ours.width(), &theirs.to_le_bytes()))
}

fn stray_write(text: &str, ours: &Turn, theirs: &Turn) -> Option<String> {
    let is_meant = |place: &Place| ours.writes.iter().any(|it| it.place == *place);
    let strays = theirs
        .writes
        .iter()
        .filter(|it| !is_call(text) && !is_meant(&it.place));
    let name = strays
        .filter_map(|it| register(&it.place))
        .find(|it| !UNSHARED.contains(it))?;
    Some(format!(
        "it writes {name}, which the instruction leaves alone"
    ))
}

fn other_value(ours: &Turn, theirs: &Registers<'_>) -> Option<String> {
    ours.writes.iter().find_map(|write| {
        let name = register(&write.place).filter(|it| !UNSHARED.contains(it))?;
        let found = theirs.0.get(name).filter(|it| !is_same(&write.value, it))?;
        Some(format!(
            "it leaves {found} in {name}, in place of {}",
            write.value
        ))
    })
}
