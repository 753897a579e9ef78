//! The text of one row of the main pane: a margin, the item, and a note at the right edge.

use dagdbg_trace::{
    BlockHeader, BlockNumber, DagId, Instruction, Item, MachineFunction, Mark, NodeId, Relation,
    Snapshot, State,
};

use super::turns;
use crate::blocks;
use crate::phrase::{Phrase, Role};
use crate::questions::notation::Length;
use crate::questions::spill::Spill;
use crate::questions::view::{Row, Subject, View};
use crate::questions::{notation, syntax};
use crate::tui::explorer::{Explorer, Progress};
use crate::workspace::valuation::Reading;

/// The parts of a row after its margin.
#[derive(Default)]
struct Parts {
    body: Phrase,
    /// Follows the body, if all the rest has its room.
    tail: Phrase,
    /// Shown only if the body needs none of its room.
    aside: Phrase,
    /// Always shown, at the right edge.
    note: Phrase,
}

pub(super) fn text(explorer: &Explorer, index: usize, width: usize) -> Phrase {
    let view = explorer.view();
    let row = &view.rows[index];
    let Parts {
        mut body,
        tail,
        mut aside,
        mut note,
    } = match row.subject {
        Subject::Item(item) => item_parts(explorer, row, item).unwrap_or_default(),
        Subject::Block(number) => heading(explorer, number),
        Subject::Preamble(line) => preamble(view.frame.after(), line).into(),
    };
    let mut room = width / 3;
    let playback = explorer.playback();
    let value = match playback {
        Some(playback) => turns::value(playback, index),
        None => row.item().and_then(|item| value(explorer, item, width / 2)),
    };
    if let Some(value) = value {
        (aside, note, room) = (Phrase::default(), value, width / 2);
    } else if playback.is_some() {
        (aside, note) = Default::default();
    }
    if playback.is_some_and(|it| it.progress(index) == Progress::Never) {
        body = body.recast(Role::Dim);
    }
    if row.mark == Some(Mark::Removed) {
        (body, note) = (body.recast(Role::Removed), note.recast(Role::Dim));
    }
    let fault = explorer.failure().and_then(|failure| failure.item);
    if fault.is_some() && fault == row.item() {
        body = body.recast(Role::Error);
        note = Phrase::of(Role::Error, "✗ ").then(note);
    }
    let mut left = margin(explorer, index);
    if matches!(
        view.frame.after().state(),
        State::Dags(_) | State::Machine(_)
    ) {
        left.push(Role::Dim, fold_marker(view, index));
    }
    left.append(body);
    note = note.fitted(room.max(width.saturating_sub(left.width() + 1)));
    if left.width() + aside.width() + note.width() < width {
        note = aside.then(note);
    }
    if left.width() + tail.width() + note.width() < width && playback.is_none() {
        left.append(tail);
    }
    left.beside(note, width)
}

impl From<Phrase> for Parts {
    fn from(body: Phrase) -> Self {
        Self {
            body,
            ..Self::default()
        }
    }
}

/// All that stands before a row's fold marker.
pub(super) fn margin(explorer: &Explorer, index: usize) -> Phrase {
    let view = explorer.view();
    let row = &view.rows[index];
    let progress = explorer.playback().map(|it| it.progress(index));
    let path = explorer.runs_code().then(|| turns::path(progress));
    let sign = row.mark.map(notation::sign);
    let indent = match view.frame.after().state() {
        State::Dags(_) => "  ".repeat(row.depth),
        _ => " ".repeat(row.depth),
    };
    sign.unwrap_or_else(|| Phrase::of(Role::Text, ' '))
        .then(path.unwrap_or_default())
        .with(Role::Dim, view.arrows.margin(index))
        .with(Role::Text, indent)
}

fn fold_marker(view: &View, index: usize) -> &'static str {
    match view.has_children(index) {
        true if view.is_folded(index) => "▸ ",
        true => "▾ ",
        false => "  ",
    }
}

fn item_parts(explorer: &Explorer, row: &Row, item: Item) -> Option<Parts> {
    let snapshot = explorer.view().frame.holding(item);
    let body = match (item, snapshot.state()) {
        (Item::IrLine(line), State::Ir(listing)) => {
            let digits = (listing.first_line as usize + listing.lines.len())
                .to_string()
                .len();
            let number = format!("{:>digits$} ", listing.first_line + line.0);
            let text = listing.lines.get(line.0 as usize)?;
            let text = match explorer.length() {
                Length::Full => syntax::ir(text),
                Length::Brief => syntax::ir(&syntax::without_location(text)),
            };
            return Some(Phrase::of(Role::Dim, number).then(text).into());
        }
        (Item::Node(dag, id), _) => return node_parts(explorer, row, dag, id),
        (Item::Instruction(id), _) => {
            return Some(instruction_parts(explorer, snapshot.instruction(id)?));
        }
        (Item::AssemblyLine(line), State::Assembly(lines)) => {
            let text = &lines.get(line as usize)?.text;
            match explorer.length() {
                Length::Full => syntax::assembly(text),
                Length::Brief => syntax::assembly(&syntax::narrowed(text)),
            }
        }
        _ => return None,
    };
    let provenance = provenance(explorer, item).unwrap_or_default();
    Some(Parts { body, ..provenance })
}

fn instruction_parts(explorer: &Explorer, instruction: &Instruction) -> Parts {
    let (frame, length) = (&explorer.view().frame, explorer.length());
    let item = Item::Instruction(instruction.id);
    let mut parts = Parts {
        body: notation::instruction(instruction, length),
        ..provenance(explorer, item).unwrap_or_default()
    };
    if length == Length::Brief && frame.after().contains(item) {
        parts.tail = notation::implicit_registers(instruction);
    }
    if let Some(movement) = frame.movement(item) {
        parts.note = Phrase::of(Role::Changed, movement);
    } else if let Some(spill) = Spill::at(explorer.analysis(), explorer.spot_of(item)) {
        let word = if spill.is_reload() { "reload" } else { "spill" };
        (parts.aside, parts.note) = (Phrase::of(Role::Warning, word), Phrase::default());
    }
    parts
}

fn node_parts(explorer: &Explorer, row: &Row, dag: DagId, id: NodeId) -> Option<Parts> {
    let frame = &explorer.view().frame;
    let state = frame.holding(Item::Node(dag, id)).dag(dag)?;
    let node = state.graph.node(id)?;
    let mut text = notation::node(&state.graph, node);
    let schedule = state.schedule.as_ref();
    if let Some(unit) = row.unit.and_then(|unit| schedule?.units.get(unit)) {
        let label = match unit.nodes.as_slice() {
            [first, ..] if *first == id => Phrase::of(Role::Label, unit.id),
            [.., last] if *last == id => Phrase::of(Role::Glue, "  ┗━"),
            _ => Phrase::of(Role::Glue, "  ┣━"),
        };
        let width = unit.id.to_string().len().max("SU(99)".len());
        text = label.in_column(width + 1).then(text);
    }
    let old = frame.before().and_then(|before| before.node(dag, id));
    let was = old.filter(|old| old.opcode != node.opcode);
    let was = was.map(|old| Phrase::of(Role::Dim, format_args!("◂ {}  ", old.opcode)));
    Some(Parts {
        body: text,
        aside: was.unwrap_or_default(),
        note: notation::types(node),
        ..Parts::default()
    })
}

/// What a node gives, in place of its types, and what it gave before if that was something else.
fn value(explorer: &Explorer, item: Item, room: usize) -> Option<Phrase> {
    let (Item::Node(dag, id), values) = (item, explorer.values_around(item)?) else {
        return None;
    };
    let node = explorer.view().frame.holding(item).node(dag, id)?;
    Some(
        match (values.takes_branch(id), explorer.earlier_value(dag, node)) {
            (Some(is_taken), _) => turns::branch(is_taken),
            (None, None) => Reading::of(&values, node, 0)?.column(Role::Value, room),
            (None, Some(old)) => {
                let was = Phrase::of(Role::Dim, format_args!("{} → ", old.brief()));
                let room = room.saturating_sub(was.width());
                was.then(Reading::of(&values, node, 0)?.column(Role::Changed, room))
            }
        },
    )
}

/// What an instruction or a line was before this stage, if it was something else. This puts a
/// pseudo beside each instruction of its expansion.
fn provenance(explorer: &Explorer, item: Item) -> Option<Parts> {
    let (timeline, spot) = (explorer.timeline(), explorer.spot_of(item));
    let before = timeline.snapshot(spot.stage.checked_sub(1)?);
    let link = timeline
        .links_to(spot)
        .find(|link| link.relation == Relation::Became);
    let source = link
        .or(timeline.links_to(spot).next())
        .map_or(item, |link| link.from);
    let name = before.name(source)?;
    let is_renamed = Some(name) != explorer.view().frame.holding(item).name(item);
    let text = match source {
        Item::Node(_, id) => id.to_string(),
        _ if is_renamed => name.to_owned(),
        _ => return None,
    };
    let arrow = Phrase::of(Role::Dim, "◂ ");
    let mut parts = Parts::default();
    match source {
        Item::Instruction(id) if before.instruction(id)?.is_pseudo => {
            parts.note = arrow.with(Role::TargetOpcode, text);
        }
        _ => parts.aside = arrow.with(Role::Dim, text),
    }
    Some(parts)
}

fn heading(explorer: &Explorer, number: BlockNumber) -> Parts {
    let name = block_name(explorer, number);
    let Some(header) = machine_header(explorer, number) else {
        let body = Phrase::of(Role::Label, format_args!("{name}:"));
        return Parts {
            aside: Phrase::of(Role::Dim, number),
            ..body.into()
        };
    };
    let mut text = Phrase::of(Role::Label, format_args!("{}:", header.label()));
    for (index, register) in header.live_ins.iter().enumerate() {
        text.push(Role::Dim, if index == 0 { " liveins " } else { ", " });
        text.append(notation::short_register(register).recast(Role::Dim));
    }
    let mut successors = Phrase::default();
    for (index, next) in header.successors.iter().enumerate() {
        successors.push(
            Role::Dim,
            format_args!("{} bb.{}", if index == 0 { "→" } else { "," }, next.0),
        );
    }
    Parts {
        note: successors,
        ..text.into()
    }
}

/// Later stages make blocks that no DAG was built for.
pub(super) fn block_name(explorer: &Explorer, number: BlockNumber) -> String {
    let trace = explorer.timeline().trace();
    let block = trace.dags.iter().find(|block| block.number == number);
    block.map_or_else(|| format!("bb.{}", number.0), |it| blocks::name(trace, it))
}

fn machine_header(explorer: &Explorer, number: BlockNumber) -> Option<&BlockHeader> {
    let frame = &explorer.view().frame;
    [Some(frame.after()), frame.before()]
        .into_iter()
        .find_map(|snapshot| {
            let mut headers = snapshot?.code()?.blocks.iter().map(|block| &*block.header);
            headers.find(|header| header.number == number)
        })
}

fn preamble(snapshot: &Snapshot, line: usize) -> Phrase {
    let text = |code: &MachineFunction| code.preamble[line].to_string();
    Phrase::of(
        Role::Comment,
        snapshot.code().map(text).unwrap_or_default().trim_start(),
    )
}
