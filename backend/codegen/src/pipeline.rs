//! The stages in order, and the loop that runs, verifies and records them.

use dagdbg_ir::{Body, FunctionId};
use dagdbg_trace::{DagBlock, DagId, Failure, FailureKind, IrLine, Item, StageName};

use crate::asm::Printer;
use crate::build::{self, FunctionInfo, Job};
use crate::context::Context;
use crate::dag::{Dag, Room};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::MachineFunction;
use crate::passes::*;
use crate::recording::Recording;
use crate::schedule::Schedule;

use crate::{combine, emit, isel, legalize, legalize_types, regalloc, schedule};

type DagStage = for<'b, 'a> fn(&mut Block<'b, 'a>) -> Result<()>;
type MachineStage = for<'a> fn(&mut MachineFunction<'a>) -> Result<()>;

/// Each block goes through all of these, and is emitted, before the next block is built.
const DAG_STAGES: [(StageName, DagStage); 8] = [
    (StageName::BUILD, |block| block.build()),
    (StageName::COMBINE1, |block| combine::run(&mut block.dag)),
    (StageName::LEGALIZE_TYPES, |block| {
        legalize_types::run(&mut block.dag)
    }),
    (StageName::COMBINE_LT, |block| combine::run(&mut block.dag)),
    (StageName::LEGALIZE, |block| legalize::run(&mut block.dag)),
    (StageName::COMBINE2, |block| {
        combine::run(&mut block.dag).map(|()| block.note_live_outs())
    }),
    (StageName::ISEL, |block| isel::run(&mut block.dag)),
    (StageName::SCHED, |block| {
        schedule::run(&mut block.dag).map(|order| block.schedule = Some(order))
    }),
];

const MACHINE_STAGES: [(StageName, MachineStage); 7] = [
    (StageName::FINALIZE_ISEL, finalize_isel::run),
    (StageName::PHI_ELIMINATION, phi_elimination::run),
    (StageName::TWO_ADDRESS, two_address::run),
    (StageName::REGALLOC, regalloc::run),
    (StageName::PROLOG_EPILOG, prolog_epilog::run),
    (StageName::POST_RA_PSEUDOS, post_ra_pseudos::run),
    (StageName::BRANCH_RELAXATION, branch_relaxation::run),
];

const DELAY_SLOTS: (StageName, MachineStage) = (StageName::DELAY_SLOTS, delay_slots::run);

/// How many other blocks' failures are listed with the first.
const MAX_OTHER_FAILURES: usize = 4;

pub(crate) type Outcome<T> = std::result::Result<T, Failure>;

/// One function on its way to assembly.
pub(crate) struct Pipeline<'a, 'r> {
    id: FunctionId,

    info: FunctionInfo<'a>,
    function: MachineFunction<'a>,
    /// How many nodes the blocks so far have had.
    node_count: usize,
    room: Room,
    /// Whether to check the backend's own rules after each stage.
    verify: bool,
    recording: &'r mut Recording,
}

/// One block on its way through the DAG stages.
struct Block<'b, 'a> {
    dag: Dag<'a>,
    info: &'b mut FunctionInfo<'a>,
    function: &'b mut MachineFunction<'a>,
    /// The blocks still to build, this one last.
    jobs: &'b mut Vec<Job>,
    schedule: Option<Schedule>,
}

impl Block<'_, '_> {
    fn build(&mut self) -> Result<()> {
        let job = self
            .jobs
            .pop()
            .ok_or_else(|| Fault::bug("no block is left to build"))?;
        self.jobs
            .extend(build::run(&mut self.dag, self.info, self.function, job)?);
        Ok(())
    }

    fn note_live_outs(&mut self) {
        if self.dag.context.optimize {
            self.info.note_live_outs(&self.dag);
        }
    }
}

impl<'a, 'r> Pipeline<'a, 'r> {
    pub(crate) fn new(
        context: Context<'a>,

        id: FunctionId,
        body: &'a Body,
        recording: &'r mut Recording,
    ) -> Self {
        let mut function = MachineFunction::new(context);
        function.make_room_for(body);
        let info = FunctionInfo::new(context.module.function(id), body, &mut function);
        Self {
            id,
            info,
            function,
            node_count: 0,
            room: Room::default(),
            verify: context.recording || cfg!(debug_assertions),
            recording,
        }
    }

    /// Runs every stage but the printer.
    pub(crate) fn machine_code(mut self) -> Outcome<dagdbg_trace::MachineFunction> {
        self.compile()?;
        Ok(self.function.snapshot())
    }

    fn compile(&mut self) -> Outcome<()> {
        self.select_instructions()?;
        let has_delay_slots = self.function.context.target.has_delay_slots();
        let last = has_delay_slots.then_some(DELAY_SLOTS);
        MACHINE_STAGES
            .into_iter()
            .chain(last)
            .try_for_each(|(name, stage)| {
                let outcome = stage(&mut self.function);
                self.end_machine_stage(name, outcome)
            })
    }

    pub(crate) fn run(mut self) -> Outcome<String> {
        self.compile()?;
        let mut printer = Printer::new(&self.function, self.id);
        let outcome = printer.print();
        self.recording.add_assembly(&mut printer);
        outcome.map_err(|fault| self.machine_failure(StageName::ASM, fault))?;
        Ok(printer.text)
    }

    /// Once a block has failed, the others still go as far as it did, so that they can be looked at.
    fn select_instructions(&mut self) -> Outcome<()> {
        let mut jobs = self.info.jobs();
        let mut failures: Vec<Failure> = Vec::new();
        let mut stages = &DAG_STAGES[..];
        for id in (0..).map(DagId) {
            let Some(job) = jobs.last() else {
                break;
            };
            let mut block = DagBlock::new(job.block, self.function[job.block].name.clone());
            block.lines = Some(self.info.lines(job.ir_block));
            self.recording.add_block(&block);
            if let Err(failure) = self.select_block(id, &block, &mut jobs, stages) {
                if (self.function.context.is_cancelled)() {
                    return Err(failure);
                }
                let reached = stages.iter().position(|(name, _)| *name == failure.stage);
                stages = &stages[..reached.map_or(stages.len(), |position| position + 1)];
                if failures.len() <= MAX_OTHER_FAILURES {
                    failures.push(failure);
                }
            }
        }
        match first_with_others(failures) {
            Some(failure) if failure.stage != StageName::EMIT => Err(failure),
            Some(failure) => self
                .end_machine_stage(StageName::EMIT, Ok(()))
                .and(Err(failure)),
            None => {
                let outcome = self.info.finish(&mut self.function);
                self.end_machine_stage(StageName::EMIT, outcome)
            }
        }
    }

    fn select_block(
        &mut self,
        id: DagId,
        place: &DagBlock,
        jobs: &mut Vec<Job>,
        stages: &[(StageName, DagStage)],
    ) -> Outcome<()> {
        let frame = std::mem::take(&mut self.function.frame);
        let room = std::mem::take(&mut self.room);
        let mut dag = Dag::new(self.function.context, id, frame, room);
        dag.nodes_before = self.node_count;
        let mut block = Block {
            dag,
            info: &mut self.info,
            function: &mut self.function,
            jobs,
            schedule: None,
        };
        let outcome = stages.iter().try_for_each(|(name, stage)| {
            self.recording.begin_dag(name, &mut block.dag);
            let mut outcome = stage(&mut block).and(block.dag.context.check_cancelled());
            // Tests do not take the recorder's word for it.
            let may_have_changed = cfg!(debug_assertions) || !block.dag.is_known_unchanged();
            if self.verify && may_have_changed {
                outcome = outcome.and_then(|()| block.dag.verify());
            }
            self.recording
                .add_dag(name, id, &mut block.dag, block.schedule.as_ref());
            outcome.map_err(|fault| dag_failure(name.clone(), id, &block.dag, fault))
        });
        let Block {
            mut dag, schedule, ..
        } = block;
        self.function.frame = std::mem::take(&mut dag.frame);
        self.node_count += dag.id_count();
        let Some(schedule) = outcome.map(|()| schedule)? else {
            return Ok(());
        };
        if self.function.has_open_step() {
            let why = Why::new(
                "machine-blocks",
                "blocks and their edges are made while the DAGs are built",
            );
            self.function.commit_about(None, |_| why);
        }
        let outcome = emit::run(&dag, id, &schedule, &mut self.function, place.number);
        outcome.map_err(|fault| dag_failure(StageName::EMIT, id, &dag, fault))?;
        self.room = dag.into_room();
        Ok(())
    }

    fn end_machine_stage(&mut self, name: StageName, outcome: Result<()>) -> Outcome<()> {
        let mut outcome = outcome.and(self.function.context.check_cancelled());
        // A description can break the rules about operands, so those are checked in any case.
        let is_first_or_last = name == StageName::EMIT || name == StageName::BRANCH_RELAXATION;
        if self.verify || is_first_or_last {
            outcome = outcome.and_then(|()| self.function.verify_operands());
        }
        if self.verify {
            outcome = outcome.and_then(|()| self.function.verify());
        }
        self.recording.add_machine(&name, &mut self.function);
        outcome.map_err(|fault| self.machine_failure(name, fault))
    }

    fn machine_failure(&self, stage: StageName, fault: Fault) -> Failure {
        let line = fault.instruction.and_then(|id| self.function[id].line);
        let item = fault.instruction.map(Item::Instruction);
        failure(stage, fault, item, line)
    }
}

/// A target that fails one block may fail others for want of something else.
fn first_with_others(failures: Vec<Failure>) -> Option<Failure> {
    let mut failures = failures.into_iter();
    let mut first = failures.next()?;
    let others = failures.filter(|it| it.kind == FailureKind::Target);
    let others = Vec::from_iter(others.map(|it| format!("  {}", it.message)));
    if !others.is_empty() {
        first.details.push("Other blocks fail too:".to_owned());
        first.details.extend(others);
    }
    Some(first)
}

fn dag_failure(stage: StageName, id: DagId, dag: &Dag<'_>, fault: Fault) -> Failure {
    let line = fault.node.and_then(|node| dag[node].line);
    let item = fault.node.map(|node| Item::Node(id, node));
    failure(stage, fault, item, line)
}

fn failure(stage: StageName, fault: Fault, item: Option<Item>, line: Option<IrLine>) -> Failure {
    let mut failure = Failure::new(fault.kind, stage, fault.message);
    failure.details = fault.details;
    failure.line = fault.line.or(line);
    failure.item = item.or(failure.line.map(Item::IrLine));
    failure
}
