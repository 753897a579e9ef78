//! The answer to "why?": how an item was selected, or why it could not be, and its history.

pub(crate) mod allocator;

use dagdbg_trace::{
    Candidate, Failure, Item, Location, Name, Spot, Stack, Stage, StageName, State, Step, Timeline,
    Verdict,
};

use super::analysis::Analysis;
use super::story::{Chapter, Outcome, Story, is_inferred};
use crate::phrase::{Phrase, Role};
use crate::questions::{maker, notation, source, syntax};

pub(crate) struct Answer {
    pub(crate) subject: Phrase,
    pub(crate) paragraphs: Vec<Paragraph>,
    /// What can be done about it with one key.
    pub(crate) offer: Phrase,
}

#[derive(Default)]
pub(crate) struct Paragraph {
    pub(crate) indent: usize,
    pub(crate) text: Phrase,
    /// Where the thing that it tells of is written.
    pub(crate) place: Phrase,
}

/// How far the reasons stand in, under what they are about.
const INDENT: usize = 2;
/// How many other parts of a split item are named in one stage.
const MAX_PARTS: usize = 8;
/// Only so many of a stack's innermost functions are shown.
const MAX_FRAMES: usize = 12;

/// The answer about an item, as plain text.
pub(crate) fn explain(analysis: &Analysis, spot: Spot) -> String {
    let line = |it: Paragraph| {
        let line = format!("{}{}  {}", " ".repeat(it.indent), it.text, it.place);
        format!("{}\n", line.trim_end())
    };
    paragraphs(analysis, spot).into_iter().map(line).collect()
}

pub(crate) fn paragraphs(analysis: &Analysis, spot: Spot) -> Vec<Paragraph> {
    let story = Story::of(&analysis.timeline, spot);
    let answer = allocator::about(analysis, spot);
    let has_decisions = answer.as_ref().is_some_and(|it| !it.decisions.is_empty());
    let first = story
        .failure()
        .map(failure)
        .or_else(|| Some(allocation(&analysis.timeline, answer?)));
    let sections = [
        first.unwrap_or_else(|| selection(&story)),
        legality(&story),
        history(&story, has_decisions),
    ];
    let mut paragraphs = Vec::new();
    for section in sections.into_iter().filter(|section| !section.is_empty()) {
        paragraphs.extend((!paragraphs.is_empty()).then(Paragraph::default));
        paragraphs.extend(section);
    }
    paragraphs
}

impl Paragraph {
    fn new(indent: usize, text: Phrase) -> Self {
        Self {
            indent,
            text,
            place: Phrase::default(),
        }
    }

    fn heading(text: impl std::fmt::Display) -> Self {
        Self::new(0, Phrase::of(Role::Heading, text))
    }

    /// A line of the compiler's own, which keeps its indent. The deepest are the reasons.
    fn quoted(line: &str) -> Self {
        let line = line.replace('\t', " ");
        let text = line.trim_start_matches(' ');
        let depth = line.len() - text.len();
        let role = match depth {
            0 if text.ends_with(':') => Role::Title,
            0..=INDENT => Role::Text,
            _ => Role::Warning,
        };
        Self::new(INDENT + depth, Phrase::of(role, text))
    }

    fn at(self, location: Option<&Location>) -> Self {
        let place = location.map(|location| Phrase::of(Role::Dim, location));
        Self {
            place: place.unwrap_or_default(),
            ..self
        }
    }
}

/// An item by the name that it has in its stage, or had until that removed it.
fn name(timeline: &Timeline, spot: Spot) -> Phrase {
    let mut snapshots = (0..=spot.stage)
        .rev()
        .take(2)
        .map(|stage| timeline.snapshot(stage));
    let holder = snapshots.find(|snapshot| snapshot.contains(spot.item));
    holder
        .map(|snapshot| notation::item_name(snapshot, spot.item))
        .unwrap_or_default()
}

fn failure(failure: &Failure) -> Vec<Paragraph> {
    let mut paragraphs = vec![
        Paragraph::heading(format_args!("Failed in {}", failure.stage)),
        Paragraph::new(INDENT, Phrase::of(Role::Error, &failure.message)),
    ];
    // LLVM prints the same frames where it finds a symbolizer.
    let is_frame = |line: &&String| failure.stack.is_some() && line.starts_with("  in ");
    let details = failure.details.iter().filter(|line| !is_frame(line));
    paragraphs.extend(details.map(|line| Paragraph::quoted(line)));
    paragraphs.extend(failure.stack.iter().flat_map(|it| stack(it, 2 * INDENT)));
    paragraphs
}

fn allocation(timeline: &Timeline, answer: allocator::Answer<'_>) -> Vec<Paragraph> {
    let mut paragraphs = vec![
        Paragraph::heading("Register allocation"),
        Paragraph::new(INDENT, Phrase::of(Role::Title, answer.sentence)),
    ];
    paragraphs.extend(
        answer
            .origin
            .map(|(register, spot)| origin(timeline, register, spot)),
    );
    if !answer.decisions.is_empty() {
        paragraphs.extend([
            Paragraph::default(),
            Paragraph::heading("The allocator's decisions"),
        ]);
    }
    paragraphs.extend(
        answer
            .decisions
            .iter()
            .map(|it| Paragraph::new(INDENT, notation::reason(it.step, Role::Key))),
    );
    if !answer.rivals.is_empty() {
        paragraphs.extend([Paragraph::default(), Paragraph::heading("In the way")]);
    }
    paragraphs.extend(
        answer
            .rivals
            .into_iter()
            .map(|it| Paragraph::new(INDENT, it)),
    );
    paragraphs
}

/// Says what a virtual register is, by the line of IR or else the instruction that computes it.
fn origin(timeline: &Timeline, register: u32, definition: Spot) -> Paragraph {
    let line = timeline.ir_line(definition).zip(timeline.trace().ir());
    let line = line.and_then(|(line, ir)| ir.lines.get(line.0 as usize));
    let (words, text) = match line {
        Some(line) if line.starts_with("define ") => {
            ("is an argument of the function", Phrase::default())
        }
        Some(line) => (
            "is the IR's",
            syntax::ir(line.split(", !").next().unwrap_or(line).trim()),
        ),
        None => ("is the result of", name(timeline, definition)),
    };
    let places = source::places(timeline, timeline.snapshot(definition.stage), definition);
    Paragraph {
        indent: INDENT,
        text: Phrase::of(Role::Dim, format_args!("%{register} {words} ")).then(text),
        place: places
            .first()
            .map(|it| notation::source_place(it, 0))
            .unwrap_or_default(),
    }
}

fn selection(story: &Story<'_>) -> Vec<Paragraph> {
    let Some(step) = story.selection() else {
        let text = Phrase::of(Role::Text, why_unselected(story));
        return vec![
            Paragraph::heading("Selection"),
            Paragraph::new(INDENT, text),
        ];
    };
    let mut paragraphs = vec![selection_heading(story, step)];
    if step.candidates.is_empty() {
        paragraphs.push(reason(step, INDENT));
    }
    paragraphs.extend(step.candidates.iter().flat_map(candidate));
    paragraphs.extend(attempts(&step.notes));
    paragraphs
}

/// Without the matcher's table a failed match is only a number, and there can be dozens.
fn attempts(notes: &[Name]) -> Vec<Paragraph> {
    const MAX_LINES: usize = 4;
    const START: &str = "Match failed at index ";
    let indexes = Vec::from_iter(notes.iter().filter_map(|it| it.strip_prefix(START)));
    if indexes.len() <= MAX_LINES {
        return notes.iter().map(|it| Paragraph::quoted(it)).collect();
    }
    let all = format!(
        "{} matches failed, at the indexes {}",
        indexes.len(),
        indexes.join(", ")
    );
    let others = notes.iter().filter(|it| !it.starts_with(START));
    [all.as_str()]
        .into_iter()
        .chain(others.map(Name::as_str))
        .map(Paragraph::quoted)
        .collect()
}

/// It names the selected node, which is another if that one's pattern took this one in.
fn selection_heading(story: &Story<'_>, step: &Step) -> Paragraph {
    let before = story
        .chapter(&StageName::ISEL)
        .and_then(|isel| isel.stage.checked_sub(1));
    let subject = before
        .zip(step.subject)
        .map(|(stage, item)| name(story.timeline, Spot { stage, item }));
    let mut heading = Paragraph::heading("Selection");
    if let Some(subject) = subject.filter(|subject| subject.width() > 0) {
        heading.text = heading.text.with(Role::Heading, " of ").then(subject);
    }
    if step.candidates.len() > 1 {
        heading
            .text
            .push(Role::Dim, ", in the order in which patterns are tried");
    }
    heading
}

fn why_unselected(story: &Story<'_>) -> String {
    let trace = story.timeline.trace();
    let isel = trace
        .stages
        .iter()
        .position(|stage| stage.name == StageName::ISEL);
    let last = story.chapters.last();
    let end = last
        .filter(|it| it.outcome == Outcome::Ended)
        .map(|it| it.stage);
    let is_early = |end: &usize| {
        let is_dag = !matches!(
            trace.stages[*end].state,
            State::Machine(_) | State::Assembly(_)
        );
        is_dag && isel.is_none_or(|isel| *end < isel)
    };
    match (end.filter(is_early), &trace.failure) {
        (Some(end), _) => format!(
            "Its trail ends in {}, before selection.",
            trace.stages[end].name
        ),
        (None, Some(failure)) if isel.is_none() || failure.stage == StageName::ISEL => {
            format!("The run failed in {}, on something else.", failure.stage)
        }
        (None, _) if isel.is_none() => "This run has no selection of DAGs.".to_owned(),
        (None, _) => "No pattern is on record for it. Copies, chains, operands and what later \
            stages add need none."
            .to_owned(),
    }
}

fn candidate(candidate: &Candidate) -> [Paragraph; 2] {
    let (sign, role, verdict) = match &candidate.verdict {
        Verdict::Chosen => ('✓', Role::Added, "chosen: the first that matches"),
        Verdict::Failed(reason) => ('✗', Role::Warning, reason.as_str()),
        _ => ('·', Role::Dim, "matches too, but comes later"),
    };
    let text = Phrase::of(role, format_args!("{sign} "))
        .with(Role::MachineOpcode, &candidate.name)
        .with(Role::Text, format_args!(" {}", candidate.pattern))
        .with(
            Role::Dim,
            format_args!("  complexity {}", candidate.complexity),
        );
    [
        Paragraph::new(INDENT, text).at(candidate.location.as_ref()),
        Paragraph::new(2 * INDENT, Phrase::of(role, verdict)),
    ]
}

/// What the stages before selection had against it.
fn legality(story: &Story<'_>) -> Vec<Paragraph> {
    let stages = &story.timeline.trace().stages;
    let chapters = story.chapters.iter();
    let is_early =
        |stage: &Stage| stage.name != StageName::ISEL && !matches!(stage.state, State::Machine(_));
    let others = chapters.filter(|chapter| is_early(&stages[chapter.stage]));
    let mut notes: Vec<_> = others
        .flat_map(|it| &it.steps)
        .flat_map(|step| &step.notes)
        .collect();
    notes.dedup();
    let heading = (!notes.is_empty()).then(|| Paragraph::heading("Legalization"));
    heading
        .into_iter()
        .chain(notes.into_iter().map(|note| Paragraph::quoted(note)))
        .collect()
}

/// The allocator's decisions are not told twice.
fn history(story: &Story<'_>, has_decisions: bool) -> Vec<Paragraph> {
    let mut paragraphs = vec![Paragraph::heading("History")];
    for chapter in &story.chapters {
        paragraphs.push(Paragraph::new(INDENT, outcome(story.timeline, chapter)));
        paragraphs.extend(other_parts(story.timeline, chapter));
        for step in &chapter.steps {
            let is_told = has_decisions && step.decision.is_some();
            paragraphs.extend((!is_told).then(|| reason(step, 2 * INDENT)));
            let notes = step.notes.iter().filter(|_| step.dag.is_none());
            paragraphs
                .extend(notes.map(|it| Paragraph::new(3 * INDENT, Phrase::of(Role::Dim, it))));
            let maker = maker::in_step(step, chapter.outcome.item());
            paragraphs.extend(
                maker
                    .into_iter()
                    .flat_map(|it| stack(&it.stack, 3 * INDENT)),
            );
        }
    }
    paragraphs.extend(what_a_fuller_build_adds(story));
    paragraphs
}

fn stack(stack: &Stack, indent: usize) -> impl Iterator<Item = Paragraph> {
    let frames = stack.frames.iter().take(MAX_FRAMES).enumerate();
    frames.map(move |(depth, frame)| {
        let start = Phrase::of(Role::Dim, if depth == 0 { "in   " } else { "from " });
        let text = match &frame.function {
            Some(function) => start.with(Role::Text, function),
            None => start.with(Role::Dim, "a function without a symbol"),
        };
        Paragraph::new(indent, text).at(frame.location.as_ref())
    })
}

fn what_a_fuller_build_adds(story: &Story<'_>) -> Option<Paragraph> {
    let steps = story.chapters.iter().flat_map(|chapter| &chapter.steps);
    let makers = steps.flat_map(|step| &step.makers);
    let mut frames = makers.flat_map(|maker| &maker.stack.frames).peekable();
    frames.peek()?;
    let text = if frames.clone().any(|it| it.function.is_none()) {
        "This llc has only its exported symbols. A build that is not stripped would name every \
        function, and one with -g their lines."
    } else if frames.all(|it| it.location.is_none()) {
        "A build with -g or -gline-tables-only would give the files and lines of these functions."
    } else {
        return None;
    };
    Some(Paragraph::new(INDENT, Phrase::of(Role::Dim, text)))
}

fn outcome(timeline: &Timeline, chapter: &Chapter<'_>) -> Phrase {
    let stage = chapter.stage;
    let form = match chapter.outcome.item() {
        Some(item) => form(timeline, chapter, item).then(movement(timeline, Spot { stage, item })),
        None if chapter.steps.is_empty() => Phrase::of(Role::Dim, "no further trace"),
        None => Phrase::of(Role::Removed, "removed"),
    };
    Phrase::of(Role::Title, &timeline.trace().stages[stage].name)
        .with(Role::Dim, " › ")
        .then(form)
}

fn other_parts(timeline: &Timeline, chapter: &Chapter<'_>) -> Option<Paragraph> {
    let parts = &chapter.other_parts;
    let mut text = Phrase::default();
    for (position, &item) in parts.iter().take(MAX_PARTS).enumerate() {
        text.push(Role::Dim, if position == 0 { "and " } else { "; " });
        text.append(form(timeline, chapter, item));
    }
    if parts.len() > MAX_PARTS {
        text.push(
            Role::Dim,
            format_args!("; and {} more", parts.len() - MAX_PARTS),
        );
    }
    (!parts.is_empty()).then(|| Paragraph::new(2 * INDENT, text))
}

fn form(timeline: &Timeline, chapter: &Chapter<'_>, item: Item) -> Phrase {
    let stage = chapter.stage;
    let spot = Spot { stage, item };
    name(timeline, spot).then(doubt(timeline, chapter.earlier, spot))
}

pub(crate) fn movement(timeline: &Timeline, spot: Spot) -> Phrase {
    let text = |it| Phrase::of(Role::Changed, format_args!(" moved {it}"));
    timeline.movement(spot).map(text).unwrap_or_default()
}

/// The warning for a form that the compiler did not itself link to the one before.
pub(crate) fn doubt(timeline: &Timeline, earlier: Option<Item>, spot: Spot) -> Phrase {
    match is_inferred(timeline, earlier, spot) {
        true => Phrase::of(Role::Warning, " (inferred)"),
        false => Phrase::default(),
    }
}

fn reason(step: &Step, indent: usize) -> Paragraph {
    if maker::is_whole_pass(step) {
        return Paragraph::new(indent, Phrase::of(Role::Text, &step.reason));
    }
    let text = notation::reason(step, Role::Key);
    Paragraph::new(indent, text).at(step.location.as_ref())
}
