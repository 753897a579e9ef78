//! Going to the steps that change what a block does.

use dagdbg_check::Finding;
use dagdbg_trace::Item;

use super::loading::Shown;
use super::{App, Effect, Pane, Run};
use crate::tui::explorer::Explorer;

impl App {
    /// The wrong steps of the trace that is shown.
    pub(in crate::tui) fn findings(&self) -> impl Iterator<Item = &Finding> {
        let run = self.run.iter().filter(|run| self.shows_trace_of(run));
        run.flat_map(|run| run.checks.findings(run.function))
    }

    /// The one that the user is looking at.
    pub(in crate::tui) fn finding_here(&self) -> Option<&Finding> {
        let explorer = self.explorer.as_ref()?;
        self.findings().find(|finding| is_at(explorer, finding))
    }

    fn shows_trace_of(&self, run: &Run) -> bool {
        !run.is_compiling() && !self.loading.was_stopped && self.loading.shown == Shown::Whole
    }

    /// Goes to the next wrong step, now or as soon as it is known.
    pub(super) fn check(&mut self) {
        self.check_others();
        let Some(run) = &self.run else {
            return;
        };
        self.loading.may_open_failure = false;
        let is_at_cursor = |finding: &&Finding| self.finding_here() == Some(*finding);
        let next = self.findings().skip_while(|it| !is_at_cursor(it)).nth(1);
        let later = run.checks.wrong().find(|other| *other > run.function);
        let elsewhere = later.or(run.checks.wrong().next());
        match (next.cloned(), elsewhere) {
            (Some(next), _) => return self.go_to_finding(&next),
            (None, Some(function)) if self.finding_here().is_some() && function != run.function => {
                self.open_function(function);
            }
            _ => {}
        }
        self.awaits_check = true;
        self.answer_check();
    }

    /// Does what the user has asked for, if enough is known by now.
    pub(super) fn answer_check(&mut self) {
        let Some(run) = self.run.as_ref().filter(|_| self.awaits_check) else {
            return;
        };
        let (first, elsewhere) = (self.findings().next().cloned(), run.checks.wrong().next());
        let (done, all) = (run.checks.count(), run.overview().functions.len());
        if let Some(finding) = first {
            self.go_to_finding(&finding);
        } else if !run.is_compiling() && !self.shows_trace_of(run) {
            self.awaits_check = false;
            self.say("this run is not complete, so it cannot be checked");
        } else if run.is_compiling() || !run.checks.has(run.function) {
            self.say("checking…");
        } else if let Some(function) = elsewhere {
            self.open_function(function);
            self.answer_check();
        } else if self.check_others() {
            self.say(format!("checking… {done} of {all} functions"));
        } else {
            let scope = match done < all {
                true => format!("In the {done} of {all} functions that were opened, "),
                false => String::new(),
            };
            self.notice = self.run.as_ref().map(|run| scope + &run.checks.summary());
            self.awaits_check = false;
        }
    }

    /// Says whether that is under way.
    fn check_others(&mut self) -> bool {
        let job = self.run.as_mut().and_then(|run| run.check_others(None));
        self.effects.extend(job.map(Effect::Work));
        self.run.as_ref().is_some_and(|run| run.checks.is_under_way)
    }

    fn go_to_finding(&mut self, finding: &Finding) {
        (self.awaits_check, self.notice) = (false, None);
        let Some(explorer) = &mut self.explorer else {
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
        self.focus = Pane::Code;
    }
}

fn is_at(explorer: &Explorer, finding: &Finding) -> bool {
    explorer.moment() == finding.moment && explorer.dag() == Some(finding.dag)
}
