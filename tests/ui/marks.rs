//! The rows take short cuts to find what changed. They must agree with the trace's own answer.

use dagdbg_trace::{Direction, Item};

use super::driver::Driver;
use super::{SEVERAL, SHIFT, TAIL_CALL};
use crate::questions::view::View;

#[test]
fn each_item_has_a_row_with_its_mark_in_every_stage_and_step() {
    for (ir, function) in [(SEVERAL, "sum"), (SHIFT, ""), (TAIL_CALL, "")] {
        let mut ui = Driver::open(ir);
        let explorer = ui.pick("f", function).app.model.explorer.as_mut().unwrap();
        for stage in (0..explorer.timeline().trace().stages.len()).rev() {
            explorer.go_to_stage(stage);
            check(explorer.view());
        }
        for direction in [Direction::Forwards, Direction::Backwards] {
            let mut steps = 0;
            while let Some(moment) = explorer.find_step(direction, |_| true) {
                explorer.go_to_step(moment);
                check(explorer.view());
                steps += 1;
            }
            assert!(steps > 20);
        }
    }
}

fn check(view: &View) {
    let frame = &view.frame;
    let is_code = |item: &Item| matches!(item, Item::Node(..) | Item::Instruction(_));
    let sides = frame.before().into_iter().chain([frame.after()]);
    for item in sides.flat_map(|side| side.items()).filter(is_code) {
        let side = frame.holding(item);
        let is_inside_a_user = side.is_leaf(item) && !side.users(item).is_empty();
        let mark = view.row_of(item).map(|row| view.rows[row].mark);
        // A schedule lists only the nodes that become instructions.
        let is_scheduled = view.rows.iter().any(|row| row.unit.is_some());
        if mark.is_some() || !is_scheduled {
            let expected = (!is_inside_a_user).then(|| frame.mark(item));
            assert_eq!(mark, expected, "{item:?} at {:?}", frame.moment());
        }
    }
}
