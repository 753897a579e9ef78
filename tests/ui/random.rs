//! Random keys, clicks, saves and sizes. The seeds are fixed, so a failure comes back.

use crossterm::event::{MouseButton, MouseEventKind};
use fastrand::Rng;

use super::driver::Driver;
use super::{SEVERAL, SHIFT, TAIL_CALL, UNSUPPORTED, other_producer};
use crate::tui::keymap;

const EVENTS: usize = 800;
const FILES: [&str; 6] = [SEVERAL, SHIFT, TAIL_CALL, UNSUPPORTED, "define oops", ""];

#[test]
fn nothing_upsets_the_app() {
    for (seed, ir) in (0..).zip(&FILES[..5]) {
        exercise(&mut Driver::open(ir), seed, true);
    }
}

#[test]
fn nothing_upsets_it_on_a_damaged_trace() {
    exercise(&mut other_producer::open(4), 9, false);
}

fn exercise(ui: &mut Driver, seed: u64, may_save: bool) {
    let mut random = Rng::with_seed(seed);
    let keys: Vec<_> = keymap::commands()
        .flat_map(|command| command.default_keys)
        .collect();
    for event in 0..EVENTS {
        let screen = ui.buffer().area;
        let (column, row) = (random.u16(..=screen.width), random.u16(..=screen.height));
        match random.u8(..100) {
            0 => ui.resize(random.u16(1..8), random.u16(1..8)),
            1..4 => ui.resize(random.u16(1..150), random.u16(1..40)),
            4 if may_save => ui.save(random.choice(FILES).unwrap()),
            5..20 => ui.mouse(MouseEventKind::Down(MouseButton::Left), column, row),
            20..23 => ui.mouse(MouseEventKind::ScrollDown, column, row),
            23..25 => ui.mouse(MouseEventKind::ScrollUp, column, row),
            25..45 => ui.press(random.choice(["l", ".", "j", "Enter"]).unwrap()),
            _ => ui.press(random.choice(&keys).unwrap()),
        };
        if let Some(explorer) = &ui.app.model.explorer {
            let view = explorer.view();
            let is_visible = view.rows.is_empty() || view.unfolded().contains(&explorer.cursor());
            assert!(
                is_visible,
                "seed {seed}, event {event}: the cursor is lost\n{}",
                ui.screen()
            );
        }
    }
}
