//! Diffs, single steps, and following items.

mod sample;

use dagdbg_trace::{BlockFilter, Item, Mark, Moment, Spot, StageName, Timeline};
use sample::{instruction_item, line_item, node_item};

const IR: usize = 0;
const BUILD: usize = 1;
const COMBINE: usize = 2;
const LEGALIZE: usize = 3;
const EMIT: usize = 4;
const EXPAND: usize = 5;

fn timeline() -> Timeline {
    Timeline::new(sample::trace("f"))
}

fn spot(stage: usize, item: Item) -> Spot {
    Spot { stage, item }
}

#[test]
fn a_stage_marks_what_it_added_changed_and_removed() {
    let frame = timeline().frame(Moment::after(COMBINE), None);
    let marks = [0, 2, 3, 4, 5].map(|id| frame.mark(node_item(id)));
    assert_eq!(
        marks,
        [
            None,
            Some(Mark::Removed),
            Some(Mark::Changed),
            None,
            Some(Mark::Added)
        ]
    );
}

#[test]
fn states_of_different_kinds_are_not_compared() {
    assert_eq!(
        timeline()
            .frame(Moment::after(EMIT), None)
            .mark(instruction_item(0)),
        None
    );
}

#[test]
fn a_dag_that_skips_a_stage_is_still_there() {
    let timeline = timeline();
    assert!(timeline.snapshot(LEGALIZE).contains(node_item(5)));
    assert!(timeline.has_changed(COMBINE));
    assert!(!timeline.has_changed(LEGALIZE));
}

#[test]
fn a_step_shows_a_node_that_no_stage_has() {
    let moment = |step| Moment {
        stage: COMBINE,
        step: Some(step),
    };
    let timeline = timeline();
    assert_eq!(
        timeline.frame(moment(0), None).mark(node_item(4)),
        Some(Mark::Added)
    );
    assert_eq!(
        timeline.frame(moment(1), None).mark(node_item(4)),
        Some(Mark::Removed)
    );
}

#[test]
fn a_frame_is_the_same_from_wherever_it_is_reached() {
    let timeline = timeline();
    let moments =
        [COMBINE, EXPAND].map(|stage| [None, Some(0), Some(1)].map(|step| Moment { stage, step }));
    for &from in moments.as_flattened() {
        for &to in moments.as_flattened() {
            let near = timeline.frame(from, None);
            let items = |near| {
                let frame = timeline.frame(to, near);
                [frame.before().unwrap(), frame.after()]
                    .map(|side| side.items().collect::<Vec<_>>())
            };
            assert_eq!(items(Some(&near)), items(None), "{from:?} to {to:?}");
        }
    }
}

#[test]
fn following_passes_through_chained_links_in_both_directions() {
    let timeline = timeline();
    assert_eq!(
        timeline.follow(spot(IR, line_item(2)), COMBINE),
        Some(node_item(5))
    );
    assert_eq!(
        timeline.follow(spot(IR, line_item(3)), EXPAND),
        Some(instruction_item(2))
    );
    assert_eq!(
        timeline.follow(spot(EXPAND, instruction_item(0)), BUILD),
        Some(node_item(2))
    );
    assert_eq!(
        timeline.follow(spot(EXPAND, instruction_item(2)), IR),
        Some(line_item(3))
    );
}

#[test]
fn a_node_that_dies_without_a_link_is_followed_to_its_user() {
    assert_eq!(
        timeline().follow(spot(BUILD, node_item(1)), COMBINE),
        Some(node_item(5))
    );
}

#[test]
fn a_line_without_a_node_is_followed_to_the_next_that_has_one() {
    assert_eq!(
        timeline().follow(spot(IR, line_item(0)), BUILD),
        Some(node_item(1))
    );
}

#[test]
fn a_history_is_the_same_from_each_of_its_entries() {
    let timeline = timeline();
    let history = [
        spot(IR, line_item(3)),
        spot(BUILD, node_item(3)),
        spot(EMIT, instruction_item(1)),
        spot(EXPAND, instruction_item(2)),
    ];
    for entry in history {
        assert_eq!(timeline.history(entry), history);
    }
}

#[test]
fn a_history_starts_at_the_origin_whatever_else_links_to_the_node() {
    let mut trace = sample::trace("f");
    let mut link = trace.stages[BUILD].links[0];
    (link.from, link.to) = (line_item(0), node_item(3));
    trace.stages[BUILD].links.insert(0, link);
    assert_eq!(
        Timeline::new(trace).history(spot(BUILD, node_item(3)))[0],
        spot(IR, line_item(3))
    );
}

#[test]
fn a_history_guesses_nothing() {
    let timeline = timeline();
    let freeze = spot(BUILD, node_item(1));
    assert_eq!(timeline.history(freeze), [spot(IR, line_item(1)), freeze]);
    assert_eq!(timeline.end_of(freeze), Some(COMBINE));
}

#[test]
fn the_cause_of_a_node_is_the_step_that_made_or_removed_it() {
    let timeline = timeline();
    let rule = |id| {
        timeline
            .cause(spot(COMBINE, node_item(id)))?
            .rule
            .as_deref()
    };
    assert_eq!(
        [rule(2), rule(5), rule(0)],
        [Some("double"), Some("shift"), None]
    );
}

#[test]
fn a_whole_name_beats_the_names_that_it_starts() {
    let trace = sample::trace("f");
    assert_eq!(trace.stages_named("legalize"), [StageName::LEGALIZE]);
    assert_eq!(
        trace.stages_named("e"),
        [StageName::EMIT, StageName::new("expand")]
    );
    assert_eq!(trace.stages_named("reg"), [StageName::REGALLOC]);
}

#[test]
fn a_block_is_picked_by_label_or_number() {
    let trace = sample::trace("f");
    let matches = |name| BlockFilter::new(name).matches(&trace, sample::DAG);
    assert_eq!(
        ["entry", "%entry", "%bb.0", "bb.1", "ent"].map(matches),
        [true, true, true, false, false]
    );
}
