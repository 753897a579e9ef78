//! `dagdbg dump`.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};

use dagdbg_trace::{BlockFilter, Document, Format, FunctionTrace, Selection};
use rayon::prelude::*;

use super::Outcome;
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

pub(super) fn run(arguments: &DumpArgs) -> Result<Outcome, Problem> {
    let program = arguments.compile.load(&mut |_| {})?;
    program.overview().require_functions()?;
    let functions = arguments.compile.functions(&*program)?;
    if functions.len() > 1 {
        // Bad input is reported before anything is printed.
        producer::check_all(&*program)?;
    }

    let mut document = Document::new(arguments.format.into(), io::stdout().lock());
    let mut outcome = Outcome::Success;
    let mut other_blocks = BTreeSet::new();
    let mut has_printed = false;
    let mut told = BTreeSet::new();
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
        for part in parts {
            match part {
                Part::OtherBlocks(labels) => other_blocks.extend(labels),
                Part::Printed {
                    text,
                    notes,
                    failure,
                } => {
                    has_printed = true;
                    if let Err(error) = document.push(&console::printable(&text)) {
                        return console::written(Err(error)).map(|()| outcome);
                    }
                    let fresh = notes.iter().filter(|&note| told.insert(note.clone()));
                    fresh.for_each(|note| console::note(note));
                    if let Some(failure) = failure {
                        console::report(&failure);
                        outcome = Outcome::BackendFailed;
                    }
                }
            }
        }
    }
    match &arguments.place.block {
        Some(block) if !has_printed => Err(Problem::unknown("block", block, other_blocks)),
        _ => console::written(document.finish()).map(|()| outcome),
    }
}

fn part(
    program: &dyn Program,
    index: FunctionIndex,
    arguments: &DumpArgs,
) -> Result<Part, Problem> {
    let trace = program.trace(index, &Interest::default())?;
    let selection = selection(&trace, &arguments.place)?;
    let file = &program.overview().file;
    let failure = trace.failure.as_ref();
    let lacks_block = |filter: &BlockFilter| !filter.matches_any(&trace);
    if failure.is_none() && selection.block.as_ref().is_some_and(lacks_block) {
        return Ok(Part::OtherBlocks(labels(&trace)));
    }
    Ok(Part::Printed {
        text: Format::from(arguments.format).render(&trace, &selection),
        notes: trace.notes.clone(),
        failure: failure.map(|failure| Problem::of_failure(file, &trace, failure)),
    })
}

fn selection(trace: &FunctionTrace, place: &PlaceArgs) -> Result<Selection, Problem> {
    let mut selection = Selection::default();
    selection.block = place.block.as_deref().map(BlockFilter::new);
    selection.stage = place
        .stage
        .as_deref()
        .map(|name| stage_named(trace, name))
        .transpose()?;
    Ok(selection)
}

fn labels(trace: &FunctionTrace) -> Vec<String> {
    let blocks = trace.dags.iter();
    blocks
        .map(|block| match trace.label(block) {
            "" => format!("bb.{}", block.number.0),
            label => label.to_owned(),
        })
        .collect()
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
