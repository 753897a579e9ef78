//! What came of checking one function: its DAGs step by step, and its code against its IR.

use std::sync::Arc;

use dagdbg_check::{Checker, Finding, Judgement, Miscompile, Verdict};
use dagdbg_trace::{DagId, FunctionTrace, Item, Moment};

use crate::producer::{Consent, FunctionIndex, Interest, Program};

#[derive(Default)]
pub(crate) struct Checked {
    pub(super) verdicts: Arc<[Verdict]>,
    /// Whether the blocks could be compared only up to instruction selection.
    pub(super) lacks_selection: bool,
    /// Once its code has been run. Wrong code counts as run with every consent, since no other way
    /// of running it can clear it.
    pub(super) judgement: Option<(Consent, Judgement)>,
    faults: Vec<Fault>,
}

/// Wrong code, and where it is made.
#[derive(Clone, PartialEq)]
pub(crate) enum Fault {
    /// A step changes what a block does.
    Block(Box<Finding>),
    /// The function's code differs from its IR. If no stage is blamed, the moment is the last.
    Function(Box<Miscompile>, Moment),
}

impl Checked {
    /// With its blocks checked and its code run.
    pub(crate) fn of(
        program: &dyn Program,
        function: FunctionIndex,
        trace: &FunctionTrace,
        consent: Consent,
        interest: &Interest,
    ) -> Self {
        let judge = || program.judge(function, trace, consent, interest);
        Self::of_blocks(trace, interest).judged(trace, consent, judge)
    }

    /// Once `interest` is gone, any result will do.
    pub(super) fn of_blocks(trace: &FunctionTrace, interest: &Interest) -> Self {
        let checker = Checker::new(trace);
        let dags = (0..trace.dags.len() as u32).take_while(|_| !interest.is_gone());
        let checked = Self {
            verdicts: dags.map(|dag| checker.block(DagId(dag))).collect(),
            lacks_selection: !checker.covers_selection(),
            ..Self::default()
        };
        checked.only_blocks()
    }

    pub(super) fn of_bad_input() -> Self {
        let judgement = Judgement::NotRun("its IR is not valid".to_owned());
        Self {
            judgement: Some((Consent::Emulate, judgement)),
            ..Self::default()
        }
    }

    /// The same, as if its code had not been run.
    pub(super) fn only_blocks(&self) -> Self {
        let faults = self.verdicts.iter().filter_map(|verdict| match verdict {
            Verdict::Failed(finding) => Some(Fault::Block(finding.clone())),
            _ => None,
        });
        Self {
            verdicts: self.verdicts.clone(),
            lacks_selection: self.lacks_selection,
            judgement: None,
            faults: faults.collect(),
        }
    }

    /// The same, with its code run by `judge`.
    pub(super) fn judged(
        &self,
        trace: &FunctionTrace,
        mut consent: Consent,
        judge: impl FnOnce() -> Judgement,
    ) -> Self {
        let judgement = match trace.failure {
            Some(_) => Judgement::NotRun("it does not compile".to_owned()),
            None => judge(),
        };
        let mut checked = self.only_blocks();
        if let Judgement::Wrong(miscompile) = &judgement {
            consent = Consent::Emulate;
            let last = Moment::after(trace.stages.len().saturating_sub(1));
            let fault = Fault::Function(miscompile.clone(), miscompile.moment.unwrap_or(last));
            // A block's wrong step is the more exact story, unless something went wrong before it.
            if checked.faults.iter().all(|it| it.order() > fault.order()) {
                checked.faults.insert(0, fault);
            }
        }
        checked.judgement = Some((consent, judgement));
        checked
    }

    pub(super) fn consent(&self) -> Option<Consent> {
        Some(self.judgement.as_ref()?.0)
    }

    pub(crate) fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// The run on which the function's code is wrong, whichever fault explains it.
    pub(crate) fn miscompile(&self) -> Option<&Miscompile> {
        match &self.judgement {
            Some((_, Judgement::Wrong(miscompile))) => Some(miscompile),
            _ => None,
        }
    }

    pub(crate) fn blames_a_stage(&self) -> bool {
        self.faults.iter().any(|fault| match fault {
            Fault::Block(_) => true,
            Fault::Function(miscompile, _) => miscompile.moment.is_some(),
        })
    }
}

impl Fault {
    pub(crate) fn moment(&self) -> Moment {
        match self {
            Self::Block(finding) => finding.moment,
            Self::Function(_, moment) => *moment,
        }
    }

    /// The node or the instruction at fault.
    pub(crate) fn culprit(&self) -> Option<Item> {
        match self {
            Self::Block(finding) => Some(Item::Node(finding.dag, finding.node.as_ref()?.0)),
            Self::Function(miscompile, _) => Some(miscompile.culprit.as_ref()?.0),
        }
    }

    /// A whole stage comes after each of its steps.
    fn order(&self) -> (usize, usize) {
        let Moment { stage, step } = self.moment();
        (stage, step.unwrap_or(usize::MAX))
    }
}
