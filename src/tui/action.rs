//! All that the user can ask for, by key, by mouse or from a picker.

use dagdbg_trace::{BlockFilter, BlockNumber, Direction, Format, IrLine, Location, Moment, Name};

use super::breakpoint::Breakpoint;
use super::explorer::Lead;
use super::facts::Section;
use super::graph::Pan;
use super::scroll::Motion;
use crate::producer::TargetChoice;
use crate::questions::source::SourceLine;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    NextStage(Direction),
    NextChange(Direction),
    NextStep(Direction),
    GoToStage(usize),
    GoToStep(Moment),
    GoToFault,
    ToggleBreakpoint(Breakpoint),
    Continue(Direction),
    GoToDifference,
    ToggleBothRuns,
    SelectComparedRow(usize),

    /// Moves in the pane that has the focus.
    Move(Motion),
    MoveSideways(Direction),
    Fold,
    SelectRow(usize),
    SelectIrLine(IrLine),
    SelectSourceLine(SourceLine),
    SelectBlock(BlockNumber),
    Search,
    NextMatch(Direction),

    Operand(usize),
    /// Moves the focus to a section of the inspector.
    Inspect(Section),
    Follow,
    Jump(Lead),
    Back,

    Check,
    ToggleValues,
    GiveInputs,
    OtherInputs(Direction),
    NextTurn(Direction),

    Why,
    SwitchCurrentRule,
    SwitchRule(Name),
    PickRule,

    Pick(Choice),
    OpenFunction(Name),
    OpenExample(&'static str),
    Filter(Option<BlockFilter>),
    SwitchTarget(TargetChoice),
    SwitchRunLine(usize),
    ToggleSelectionDag,
    Reload,
    Cancel,
    Reproduce,
    Debug,
    CopyDebugger,
    Edit,
    EditDefinition(Location),
    Copy(Clipping),

    NextPane(Direction),
    NextView,
    Pan(Pan),
    Zoom,
    ToggleRemoved,
    ToggleFullText,
    ToggleRanges,
    ToggleSource,
    /// Leaves whatever was entered last: a popup, a side pane, single steps.
    Escape,
    Help,
    Suspend,
    Quit,
}

/// What a picker picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    Function,
    Block,
    Stage,
    Target,
    Example,
    Step,
    Breakpoint,
    Clipping,
    Command,
}

/// What is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clipping {
    Row,
    /// The DAG that the cursor is in.
    Block(Format),
    /// The stage, or the state after the step.
    Stage(Format),
}
