//! `dagdbg dump`.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};

use dagdbg_trace::{BlockFilter, Document, Format, FunctionTrace, Selection};
use rayon::prelude::*;

use super::Outcome;
use crate::blocks;
use crate::cli::{DumpArgs, DumpFormat, PlaceArgs};
use crate::console::{self, Progress};
use crate::problem::{Problem, stage_named};
use crate::producer::{self, FunctionIndex, Interest, Program};

/// Functions are printed a batch at a time, so that memory does not grow with the file.
const BATCH_PER_JOB: usize = 8;

/// One function's share of the output.
enum Part {
    Printed {
        text: String,
        notes: Vec<String>,
        failure: Option<Problem>,
    },
    /// It does not have the block that was asked for, but these.
    OtherBlocks(Vec<String>),
}

/// The output, and what has come of the parts so far.
struct Printer {
    document: Document<io::StdoutLock<'static>>,
    outcome: Outcome,
    has_printed: bool,
    other_blocks: BTreeSet<String>,
    /// Many functions have the same note, which is told once.
    notes: BTreeSet<String>,
}

pub(super) fn run(arguments: &DumpArgs) -> Result<Outcome, Problem> {
    let program = arguments.compile.load(&mut |_| {})?;
    program.overview().require_functions()?;
    let functions = arguments.compile.functions(&*program)?;
    if functions.len() > 1 {
        // Bad input is reported before anything is printed.
        producer::check_all(&*program, &Interest::default())?;
    }

    let mut printer = Printer::new(arguments.format.into());
    let progress = Progress::counting("compiling", functions.len());
    for batch in functions.chunks(BATCH_PER_JOB * rayon::current_num_threads()) {
        let parts = batch
            .par_iter()
            .map(|&index| progress.count(part(&*program, index, arguments)));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        // From here on, the output itself shows how far it has got.
        if io::stdout().is_terminal() {
            progress.end();
        }
        if let Err(error) = parts.into_iter().try_for_each(|part| printer.print(part)) {
            return console::written(Err(error)).map(|()| printer.outcome);
        }
    }
    match &arguments.place.block {
        Some(block) if !printer.has_printed => {
            Err(Problem::unknown("block", block, printer.other_blocks))
        }
        _ => console::written(printer.document.finish()).map(|()| printer.outcome),
    }
}

impl Printer {
    fn new(format: Format) -> Self {
        Self {
            document: Document::new(format, io::stdout().lock()),
            outcome: Outcome::Success,
            has_printed: false,
            other_blocks: BTreeSet::new(),
            notes: BTreeSet::new(),
        }
    }

    fn print(&mut self, part: Part) -> io::Result<()> {
        match part {
            Part::OtherBlocks(names) => self.other_blocks.extend(names),
            Part::Printed {
                text,
                notes,
                failure,
            } => {
                self.has_printed = true;
                self.document.push(&crate::text::printable(&text))?;
                let fresh = notes.iter().filter(|&note| self.notes.insert(note.clone()));
                fresh.for_each(|note| console::note(note));
                if let Some(failure) = failure {
                    console::report(&failure);
                    self.outcome = Outcome::BackendFailed;
                }
            }
        }
        Ok(())
    }
}

fn part(
    program: &dyn Program,
    index: FunctionIndex,
    arguments: &DumpArgs,
) -> Result<Part, Problem> {
    let trace = program.trace(index, &Interest::default())?;
    let selection = selection(&trace, &arguments.place)?;
    let failure = program.overview().failure(&trace);
    let lacks_block = |filter: &BlockFilter| !filter.matches_any(&trace);
    if failure.is_none() && selection.block.as_ref().is_some_and(lacks_block) {
        let names = trace.dags.iter().map(|block| blocks::name(&trace, block));
        return Ok(Part::OtherBlocks(names.collect()));
    }
    let printed = Part::Printed {
        text: Format::from(arguments.format).render(&trace, &selection),
        notes: trace.notes.clone(),
        failure,
    };
    if arguments.compile.function.is_some() {
        // The process is about to end, and freeing a long trace would add a tenth to its time.
        std::mem::forget(trace);
    }
    Ok(printed)
}

fn selection(trace: &FunctionTrace, place: &PlaceArgs) -> Result<Selection, Problem> {
    let selection = Selection {
        block: place.block.as_deref().map(BlockFilter::new),
        stage: place
            .stage
            .as_deref()
            .map(|name| stage_named(trace, name))
            .transpose()?,
    };
    Ok(selection)
}

impl From<DumpFormat> for Format {
    fn from(format: DumpFormat) -> Self {
        match format {
            DumpFormat::Text => Self::Text,
            DumpFormat::Json => Self::Json,
            DumpFormat::Dot => Self::Dot,
        }
    }
}
