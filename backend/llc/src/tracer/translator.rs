//! Turns the tracer's events into what a log with assertions would have told the reader, and more.

use dagdbg_trace::Maker;

use super::Event;
use crate::dag::{BlockLog, DagStage, Report, Role};
use crate::log::{Reader, machine_lines, node_lines};
use crate::syntax::instruction::parse_label;
use crate::syntax::node::Label;

#[derive(Default)]
pub(crate) struct Translator {
    /// Whether llc's own log tells of each rewrite, so that the events only add to that.
    logs_rewrites: bool,
    /// The call that is making a node, and how many stages its block had finished by then.
    making: Option<(Maker, usize)>,
    /// The nodes that have been built for a DAG that has not been dumped yet.
    built: Vec<(String, Maker)>,
    stage: Option<DagStage>,
    /// The end of a sentence on why nothing could be watched.
    pub(crate) obstacle: Option<String>,
    pub(crate) is_overwhelmed: bool,
}

impl Translator {
    pub(crate) fn new(logs_rewrites: bool) -> Self {
        Self {
            logs_rewrites,
            ..Self::default()
        }
    }

    pub(crate) fn event(&mut self, event: Event, reader: &mut Reader) {
        match event {
            Event::Printed => {}
            Event::Obstacle(obstacle) => self.obstacle = Some(obstacle),
            Event::Overwhelmed => self.is_overwhelmed = true,
            Event::Focus => reader.arrive(),
            Event::Backtrace(backtrace) => reader.recording.add_backtrace(backtrace),
            Event::Crashed(maker) => reader.recording.set_crash_stack(maker.stack),
            // These come in the middle of a dump, or between it and its title.
            Event::Instruction(position, made) => reader.recording.add_made(position, made),
            Event::Rewritten(rewrite, dump) => {
                reader.recording.add_rewrite(rewrite, machine_lines(&dump))
            }
            event => {
                reader.end_section();
                self.on_course(event, reader);
            }
        }
    }

    fn on_course(&mut self, event: Event, reader: &mut Reader) {
        match event {
            Event::BeginIrBlock => reader.recording.begin_ir_block(),
            Event::FinishIrBlock => reader.recording.finish_ir_block(),
            Event::FastIsel => reader.recording.notice_fast_isel(),
            Event::Translating { text, is_backwards } => {
                reader.recording.translate(&text, is_backwards)
            }
            Event::Stage { entered, finished } => self.enter(entered, finished, reader),
            Event::Emit(schedule) => {
                (self.stage, self.built) = (None, Vec::new());
                if let Some(schedule) = schedule {
                    reader.expect_schedule();
                    schedule.lines().for_each(|line| reader.line(line));
                    reader.end_section();
                    reader.recording.end_block();
                }
            }
            event => match reader.recording.block().filter(|_| self.stage.is_some()) {
                Some(block) => self.in_stage(event, block),
                None => self.while_building(event),
            },
        }
    }

    fn enter(
        &mut self,
        entered: DagStage,
        finished: Option<(DagStage, String)>,
        reader: &mut Reader,
    ) {
        self.stage = Some(entered);
        if let Some((stage, dump)) = finished {
            reader.recording.block_for(stage, None);
            reader.recording.add_dag(Some(stage), &node_lines(&dump));
        }
        if let Some(block) = reader.recording.block() {
            block.announce(entered);
            for (node, maker) in self.built.drain(..) {
                block.add_maker(&node, 0, maker);
            }
        }
    }

    fn while_building(&mut self, event: Event) {
        match event {
            Event::Making(maker) => self.making = Some((maker, 0)),
            Event::Made { node, .. } => self
                .built
                .extend(self.making.take().map(|(maker, _)| (node, maker))),
            _ => {}
        }
    }

    fn in_stage(&mut self, event: Event, block: &mut BlockLog) {
        let is_selecting = self.stage == Some(DagStage::Select);
        // A log tells of the nodes that a target makes after selection, but not what they replace.
        let is_replacing = matches!(event, Event::Replacing { .. });
        let is_logged = self.logs_rewrites && !(is_replacing && block.has_visited_all);
        let describe = |block: &mut BlockLog, role: Role, node: &str| {
            if let Some(line) = node_lines(node).first().filter(|_| !is_logged) {
                block.report(Report::Node(role, line));
            }
        };
        match event {
            Event::Block(dump) => {
                let header = dump.lines().find_map(parse_label);
                block.identity = header.map(|it| (it.number, it.name));
            }
            Event::Freed(address) => block.forget(Label::Address(address)),
            Event::Making(maker) => self.making = Some((maker, block.finished_stages())),
            Event::Made { node, is_morphed } => {
                if !is_morphed {
                    describe(block, Role::Traced { is_selecting }, &node);
                }
                if let Some((maker, stage)) = self.making.take() {
                    block.add_maker(&node, stage, maker);
                }
            }
            Event::Replacing {
                from,
                to,
                results,
                maker,
            } => {
                describe(block, Role::Replaced, &from);
                describe(
                    block,
                    results.map_or(Role::Replacement, Role::ValueReplacement),
                    &to,
                );
                block.report(Report::Call(maker));
            }
            Event::Changed {
                before,
                after,
                maker,
            } => {
                describe(block, Role::Replaced, &before);
                describe(
                    block,
                    if is_selecting {
                        Role::Morphed
                    } else {
                        Role::Changed
                    },
                    &after,
                );
                block.report(Report::Call(maker));
            }
            Event::Settled(dag) => block.settle(dag.as_deref().map(node_lines)),
            _ => {}
        }
    }
}
