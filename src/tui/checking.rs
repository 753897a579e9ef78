//! Going to the steps that change what a block does.

use dagdbg_check::Finding;
use dagdbg_trace::Item;

use super::model::{Effect, Message, Model, Run};
use crate::workspace::checks::Found;

#[derive(Default)]
pub(super) struct Checking {
    /// Whether the last action was to ask for a check, which has no answer yet.
    pub(super) is_awaited: bool,
}

impl Checking {
    /// Goes to the next wrong step, now or as soon as it is known.
    pub(super) fn check(&mut self, model: &mut Model) {
        check_others(model, None);
        let Some(run) = &model.run else {
            return;
        };
        model.loading.may_open_failure = false;
        let is_at_cursor = |finding: &&Finding| model.finding_here() == Some(*finding);
        let next = model.findings().skip_while(|it| !is_at_cursor(it)).nth(1);
        let later = run.checks.wrong().find(|other| *other > run.function);
        let elsewhere = later.or(run.checks.wrong().next());
        match (next.cloned(), elsewhere) {
            (Some(next), _) => return self.go_to_finding(&next, model),
            (None, Some(function))
                if model.finding_here().is_some() && function != run.function =>
            {
                model.open_function(function);
            }
            _ => {}
        }
        self.is_awaited = true;
        self.answer(model);
    }

    /// Does what the user has asked for, if enough is known by now.
    pub(super) fn answer(&mut self, model: &mut Model) {
        let Some(run) = model.run.as_ref().filter(|_| self.is_awaited) else {
            return;
        };
        let (first, elsewhere) = (model.findings().next().cloned(), run.checks.wrong().next());
        let (done, all) = (run.checks.count(), run.overview().functions.len());
        if let Some(finding) = first {
            self.go_to_finding(&finding, model);
        } else if !run.is_compiling() && !model.shows_whole_trace() {
            self.is_awaited = false;
            model.say("this run is not complete, so it cannot be checked");
        } else if run.is_compiling() || !run.checks.has(run.function) {
            model.say("checking…");
        } else if let Some(function) = elsewhere {
            model.open_function(function);
            self.answer(model);
        } else if check_others(model, None) {
            model.say(format!("checking… {done} of {all} functions"));
        } else {
            let scope = match done < all {
                true => format!("In the {done} of {all} functions that were opened, "),
                false => String::new(),
            };
            model.notice = model.run.as_ref().map(|run| scope + &run.checks.summary());
            self.is_awaited = false;
        }
    }

    fn go_to_finding(&mut self, finding: &Finding, model: &mut Model) {
        (self.is_awaited, model.notice) = (false, None);
        let Some(explorer) = &mut model.explorer else {
            return;
        };
        if explorer.filter().is_some() {
            explorer.set_filter(None);
        }
        let valuation = explorer.valuation.get_or_insert_default();
        valuation.give(finding.dag, finding.inputs.clone());
        let block = explorer.timeline().trace().dags[finding.dag.0 as usize].number;
        if finding.moment.step.is_some() {
            explorer.go_to_step(finding.moment);
        } else {
            explorer.go_to_stage(finding.moment.stage);
            explorer.select_block(block);
            if let Some((id, _)) = finding.replacement {
                explorer.jump(explorer.spot_of(Item::Node(finding.dag, id)));
            }
        }
        model.send(Message::FocusCode);
    }
}

/// Checks the functions that are not open: those that differ from `earlier`'s, or else all. Says
/// whether that is under way.
pub(super) fn check_others(model: &mut Model, earlier: Option<&Run>) -> bool {
    let job = model.run.as_mut().and_then(|run| run.check_others(earlier));
    model.effects.extend(job.map(Effect::Work));
    model.run.iter().any(|run| run.checks.is_under_way)
}

pub(super) fn take(model: &mut Model, found: Found) {
    if let Some(run) = &mut model.run {
        run.checks.take(found);
    }
}
