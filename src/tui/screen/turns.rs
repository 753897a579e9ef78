//! What a run of the machine code adds to a row: its place on the path, and what it wrote.

use dagdbg_check::{Place, Write};

use crate::phrase::{Phrase, Role};
use crate::tui::explorer::{Playback, Progress};

/// A longer number is most likely an address or a mask, and is shown only in hexadecimal.
const DECIMAL_WIDTH: usize = 5;
/// The values of up to this many bits stand in one column.
const ALIGNED_BITS: u32 = 64;

pub(super) fn path(progress: Option<Progress>) -> Phrase {
    match progress {
        Some(Progress::Passed) => Phrase::of(Role::Value, '┃'),
        Some(Progress::Ahead) => Phrase::of(Role::Dim, '┆'),
        Some(Progress::Never | Progress::Unknown) | None => Phrase::of(Role::Text, ' '),
    }
}

/// What a row does in the turn that it stands for.
pub(super) fn value(playback: Playback<'_>, row: usize) -> Option<Phrase> {
    let (replay, time) = (playback.replay, playback.time_of(row)?);
    let turn = replay.turn(time)?;
    Some(match (turn.is_taken, turn.writes.first()) {
        _ if replay.ends_at(time) => {
            let is_wrong = replay.execution.difference.is_some();
            let role = if is_wrong { Role::Error } else { Role::Value };
            Phrase::of(role, &replay.execution.ending)
        }
        (Some(is_taken), _) => branch(is_taken),
        (None, Some(write)) => written(write, replay.bits),
        (None, None) => return None,
    })
}

/// `%5 ←    24  0x0018`, among values of up to `bits`.
fn written(write: &Write, bits: u32) -> Phrase {
    let place = place(&write.place).recast(Role::Dim).with(Role::Dim, " ← ");
    if let Some(absence) = write.value.absence() {
        return place.with(Role::Warning, absence);
    }
    let decimal = write.value.decimal().filter(|it| it.len() <= DECIMAL_WIDTH);
    let role = if decimal.is_some() {
        Role::Dim
    } else {
        Role::Value
    };
    let (decimal, hexadecimal) = (decimal.unwrap_or_default(), write.value.hexadecimal());
    let digits = "0x".len() + bits.min(ALIGNED_BITS).div_ceil(4) as usize;
    place
        .with(Role::Value, format_args!("{decimal:>DECIMAL_WIDTH$}"))
        .with(role, format_args!("  {hexadecimal:>digits$}"))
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
