//! Checking the open function in the background, and going to wrong code.

use std::sync::Arc;

use dagdbg_check::{Finding, Miscompile};
use dagdbg_trace::{Item, Moment, Timeline};

use super::explorer::Explorer;
use super::model::{Effect, Message, Model, Run};
use crate::producer::Consent;
use crate::workspace::checks::{Fault, Found, Scope};
use crate::workspace::valuation::Unit;
use crate::workspace::worker::{Claim, Job};

#[derive(Default)]
pub(super) struct Checking {
    /// Whether the last action was to ask for a check, which has no answer yet.
    pub(super) is_awaited: bool,
    /// The trace that is being checked for the screen, and how far that may go.
    open: Option<(Arc<Timeline>, Consent, Claim)>,
}

impl Checking {
    /// The job that checks the trace on the screen. It cancels the one for any other trace.
    pub(super) fn job_for_open_function(&mut self, model: &Model) -> Option<Job> {
        let last = self.open.take();
        let run = model.run.as_ref().filter(|_| lacks_check(model))?;
        let (timeline, consent) = (run.timeline()?, model.consent);
        self.open = last.filter(|(old, with, _)| Arc::ptr_eq(old, timeline) && *with == consent);
        if self.open.is_some() {
            return None;
        }
        let (.., claim) = self
            .open
            .insert((timeline.clone(), consent, Claim::default()));
        Some(run.check(claim, Scope::Open(timeline.clone()), consent, &run.checks))
    }

    /// Goes to the next wrong code, now or as soon as it is known.
    pub(super) fn check(&mut self, model: &mut Model) {
        (model.consent, model.loading.may_open_failure) = (Consent::Emulate, false);
        let Some(run) = &model.run else {
            return;
        };
        let here = model.fault_here();
        let next = model
            .faults()
            .iter()
            .skip_while(|it| Some(*it) != here)
            .nth(1);
        let later = run.checks.wrong().find(|other| *other > run.function);
        let elsewhere = later.or(run.checks.wrong().next());
        self.is_awaited = next.is_none();
        match (next.cloned(), elsewhere) {
            (Some(next), _) => go_to_fault(&next, model),
            (None, Some(function)) if here.is_some() && function != run.function => {
                model.open_function(function);
            }
            _ => {}
        }
        check_others(model, None);
        self.answer(model);
    }

    /// Does what the user has asked for, if enough is known by now.
    pub(super) fn answer(&mut self, model: &mut Model) {
        let Some(run) = model.run.as_ref().filter(|_| self.is_awaited) else {
            return;
        };
        let (first, elsewhere) = (model.faults().first().cloned(), run.checks.wrong().next());
        let (done, all) = (run.checks.count(), run.overview().functions.len());
        if let Some(fault) = first {
            self.is_awaited = false;
            go_to_fault(&fault, model);
        } else if !run.is_compiling() && !model.shows_whole_trace() {
            self.is_awaited = false;
            model.say("this run is not complete, so it cannot be checked");
        } else if run.is_compiling() || lacks_check(model) {
            model.say("checking…");
        } else if let Some(function) = elsewhere {
            model.open_function(function);
            self.answer(model);
        } else if check_others(model, None) {
            model.say(format!("checking… {done} of {all} functions"));
        } else {
            let summary = model.run.iter().map(|it| it.checks.summary());
            let rest = format!(
                " Not checked until opened: {} of {all} functions.",
                all - done
            );
            let scope = (done < all).then_some(rest);
            model.notice = Some(summary.chain(scope).collect());
            self.is_awaited = false;
        }
    }

    /// No emulator starts again until the user asks anew.
    pub(super) fn cancel(&mut self, model: &mut Model) {
        (self.open, model.consent) = (None, Consent::Simulate);
        model.run.iter_mut().for_each(Run::cancel_checks);
    }
}

/// Whether a check that the user has asked for is under way.
pub(super) fn is_running(model: &Model) -> bool {
    let has_others = model.run.iter().any(|run| run.checks.is_under_way);
    model.consent == Consent::Emulate && (lacks_check(model) || has_others)
}

fn lacks_check(model: &Model) -> bool {
    let lacks = |run: &Run| !run.checks.has(run.function, model.consent);
    model.shows_whole_trace() && model.run.as_ref().is_some_and(lacks)
}

/// Checks the functions that are not open: those that differ from `earlier`'s, or else all. Says
/// whether that is under way.
pub(super) fn check_others(model: &mut Model, earlier: Option<&Run>) -> bool {
    let Some(run) = &mut model.run else {
        return false;
    };
    model
        .effects
        .extend(run.check_others(earlier).map(Effect::Work));
    run.checks.is_under_way
}

pub(super) fn take(model: &mut Model, found: Found) {
    if let Some(run) = &mut model.run {
        run.checks.take(found);
    }
}

/// Goes to the culprit, with values on and the input that shows it.
fn go_to_fault(fault: &Fault, model: &mut Model) {
    model.notice = None;
    let Some(explorer) = &mut model.explorer else {
        return;
    };
    if explorer.filter().is_some() {
        explorer.set_filter(None);
    }
    match fault.moment() {
        Moment { stage, step: None } => explorer.go_to_stage(stage),
        moment => explorer.go_to_step(moment),
    }
    let (unit, inputs) = match fault {
        Fault::Block(finding) => {
            select_replacement(finding, explorer);
            (Unit::Block(finding.dag), &finding.inputs)
        }
        Fault::Function(miscompile, _) => {
            select_culprit(miscompile, explorer);
            (Unit::Function, &miscompile.inputs)
        }
    };
    explorer
        .valuation
        .get_or_insert_default()
        .give(unit, inputs.clone());
    model.send(Message::FocusCode);
}

/// A single step has put the cursor on its work already.
fn select_replacement(finding: &Finding, explorer: &mut Explorer) {
    if finding.moment.step.is_none() {
        explorer.select_block(explorer.timeline().trace().dags[finding.dag.0 as usize].number);
        if let Some((id, _)) = finding.replacement {
            explorer.jump(explorer.spot_of(Item::Node(finding.dag, id)));
        }
    }
}

fn select_culprit(miscompile: &Miscompile, explorer: &mut Explorer) {
    let culprit = miscompile.culprit.as_ref();
    match (
        culprit.and_then(|(item, _)| explorer.view().row_of(*item)),
        miscompile.line,
    ) {
        (Some(row), _) => explorer.select_row(row),
        (None, Some(line)) if explorer.step().is_none() => explorer.select_ir_line(line),
        (None, _) => {}
    }
}
