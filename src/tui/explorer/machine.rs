//! The machine code behind the rows that are shown, be they instructions or lines of assembly.

use dagdbg_trace::{InstructionId, Item, MachineFunction, Snapshot, Spot, StageName, State};

use super::Explorer;
use crate::questions::flow::Flow;
use crate::questions::lineage::lineage;
use crate::questions::spill::SpillSlots;
use crate::questions::view::Side;

#[derive(Clone, Copy)]
pub(in crate::tui) struct Machine<'e> {
    pub(in crate::tui) stage: usize,
    pub(in crate::tui) snapshot: &'e Snapshot,
    pub(in crate::tui) code: &'e MachineFunction,
    pub(in crate::tui) flow: &'e Flow,
}

impl Explorer {
    fn shows_assembly(&self) -> bool {
        matches!(self.view.frame.after().state(), State::Assembly(_))
    }

    /// Whether [`machine`](Self::machine) has an answer. This works nothing out.
    pub(in crate::tui) fn has_machine(&self) -> bool {
        let stage = self
            .moment()
            .stage
            .checked_sub(self.shows_assembly().into());
        stage.is_some_and(|it| self.timeline.snapshot(it).code().is_some())
    }

    /// The code that is shown or, for assembly, that it was printed from.
    pub(in crate::tui) fn machine(&self) -> Option<Machine<'_>> {
        self.machine_on(Side::After)
    }

    fn machine_on(&self, side: Side) -> Option<Machine<'_>> {
        let moment = self.moment();
        let is_earlier = self.shows_assembly() || side == Side::Before && moment.step.is_none();
        let stage = moment.stage.checked_sub(is_earlier.into())?;
        let (snapshot, flow) = match moment.step.filter(|_| !self.shows_assembly()) {
            Some(_) => self.view.flow_in_step(&self.timeline, side)?,
            None => (self.timeline.snapshot(stage), self.analysis().flow(stage)?),
        };
        Some(Machine {
            stage,
            snapshot,
            code: snapshot.code()?,
            flow,
        })
    }

    /// The instruction that an item is, or was printed from.
    pub(in crate::tui) fn instruction_of(&self, item: Item) -> Option<InstructionId> {
        lineage(&self.timeline, self.spot_of(item))
            .next()
            .map(|(_, id)| id)
    }

    /// The same, with code that has it. For a removed row, that is the code before.
    pub(in crate::tui) fn machine_with(&self, item: Item) -> Option<(Machine<'_>, InstructionId)> {
        let id = self.instruction_of(item)?;
        let side = if self.view.frame.after().contains(item) {
            Side::After
        } else {
            Side::Before
        };
        Some((self.machine_on(side)?, id))
    }

    /// The row that stands for an instruction of [`machine`](Self::machine). One that prints as
    /// nothing is found only in the stage before the assembly.
    pub(in crate::tui) fn spot_of_instruction(&self, id: InstructionId) -> Spot {
        let spot = self.spot_of(Item::Instruction(id));
        if !self.shows_assembly() {
            return spot;
        }
        match self.timeline.links_from(spot).next() {
            Some(link) => self.spot_of(link.to),
            None => Spot {
                stage: spot.stage.saturating_sub(1),
                ..spot
            },
        }
    }

    pub(in crate::tui) fn shows_ranges(&self) -> bool {
        self.options.shows_ranges && self.has_machine()
    }

    /// From a stage without machine code, it goes to the first spill, or else to the code that the
    /// allocator is given. Gives a remark if it finds no spill.
    pub(in crate::tui) fn toggle_ranges(&mut self) -> Option<&'static str> {
        if self.has_machine() {
            self.options.shows_ranges = !self.options.shows_ranges;
            return None;
        }
        let stages = &self.timeline.trace().stages;
        let allocator = stages.iter().position(|it| it.name == StageName::REGALLOC);
        let has_code = |it: &usize| self.timeline.snapshot(*it).code().is_some();
        let input = (0..allocator.unwrap_or(stages.len())).rfind(has_code);
        let spill = SpillSlots::of(&self.timeline).and_then(|it| it.first_store(self.analysis()));
        match (spill, input) {
            (Some(spill), _) => self.jump(spill),
            (None, Some(stage)) => self.go_to_stage(stage),
            (None, None) => return Some("this run has no machine code"),
        }
        self.options.shows_ranges = true;
        spill
            .is_none()
            .then_some("nothing is spilled in this function")
    }
}
