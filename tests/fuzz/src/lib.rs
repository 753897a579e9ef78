//! What the fuzz targets share.

pub mod compiler;
pub mod saved;
pub mod text;

use dagdbg_trace::{Format, FunctionTrace, Moment, Selection, Spot, Timeline};

/// How many of a stage's items are followed, and how many of its steps are shown.
const SAMPLE: usize = 8;

/// Asks of a trace what the commands and the debugger ask.
pub fn look_at(trace: FunctionTrace) {
    for format in [Format::Text, Format::Dot] {
        format.render(&trace, &Selection::default());
    }
    let json = Format::Json.render(&trace, &Selection::default());
    serde_json::from_str::<serde_json::Value>(&json).expect("the JSON format is JSON");

    let timeline = Timeline::new(trace);
    for (stage, record) in timeline.trace().stages.iter().enumerate() {
        for item in timeline.snapshot(stage).items().take(SAMPLE) {
            timeline.history(Spot { stage, item });
            timeline.ir_line(Spot { stage, item });
        }
        let mut frame = timeline.frame(Moment::after(stage), None);
        for step in (0..record.steps.len()).rev().take(SAMPLE) {
            let step = Some(step);
            frame = timeline.frame(Moment { stage, step }, Some(&frame));
        }
    }
}
