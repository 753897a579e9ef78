//! What a run of the machine code adds to a row: its place on the path, and what it wrote.

use dagdbg_check::Place;

use crate::phrase::{Phrase, Role};
use crate::tui::explorer::{Playback, Progress};
use crate::workspace::valuation::Reading;

pub(super) fn path(progress: Progress) -> Phrase {
    match progress {
        Progress::Passed => Phrase::of(Role::Value, '┃'),
        Progress::Ahead => Phrase::of(Role::Dim, '┆'),
        Progress::Never | Progress::Unknown => Phrase::of(Role::Text, ' '),
    }
}

/// What a row does in the turn that it stands for.
pub(super) fn value(playback: Playback<'_>, row: usize, room: usize) -> Option<Phrase> {
    let (replay, time) = (playback.replay, playback.time_of(row)?);
    let turn = replay.turn(time)?;
    Some(match (turn.is_taken, turn.writes.first()) {
        _ if replay.ends_at(time) => {
            let is_wrong = replay.execution.difference.is_some();
            let role = if is_wrong { Role::Error } else { Role::Value };
            Phrase::of(role, &replay.execution.ending)
        }
        (Some(is_taken), _) => branch(is_taken),
        (None, Some(write)) => {
            let place = place(&write.place).recast(Role::Dim).with(Role::Dim, " ← ");
            let room = room.saturating_sub(place.width());
            place.then(Reading::from(write.value.clone()).column(Role::Value, room))
        }
        (None, None) => return None,
    })
}

pub(super) fn branch(is_taken: bool) -> Phrase {
    match is_taken {
        true => Phrase::of(Role::Value, "taken"),
        false => Phrase::of(Role::Dim, "not taken"),
    }
}

pub(super) fn place(place: &Place) -> Phrase {
    match place {
        Place::Register(name) if name.starts_with('%') => Phrase::of(Role::Register, name),
        Place::Register(name) => Phrase::of(Role::PhysicalRegister, name),
        Place::Memory(_, name) => Phrase::of(Role::Symbol, format_args!("[{name}]")),
    }
}
