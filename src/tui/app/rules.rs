//! Asking why, and what if: the answer about the cursor's item, and running without a rule.

use dagdbg_trace::{Name, Step};

use super::{App, Popup};
use crate::phrase::{Phrase, Role};
use crate::producer::{NO_RULES, TargetChoice};
use crate::questions::notation;
use crate::questions::story::{Story, rules_tried};
use crate::questions::why::{self, Answer};
use crate::tui::action::Action;
use crate::tui::picker::{Entry, Picker};

impl App {
    pub(super) fn ask_why(&mut self) {
        match self.answer() {
            Some(answer) => self.popup = Some(Popup::Why(answer, Default::default())),
            None => self.say("put the cursor on a node or a line first"),
        }
    }

    fn answer(&self) -> Option<Answer> {
        let explorer = self.explorer.as_ref()?;
        let spot = explorer.spot()?;
        // The name comes from the frame, since a node may exist only between two steps.
        let holder = explorer.view().frame.holding(spot.item);
        Some(Answer {
            subject: notation::item_name(holder, spot.item),
            paragraphs: why::paragraphs(explorer.timeline(), spot),
            offer: self.offer().unwrap_or_default(),
        })
    }

    /// An answer names many rules, so it says which of them the key would switch.
    fn offer(&self) -> Option<Phrase> {
        let rule = self.current_rule()?;
        let state = if self.request.disabled_rules.contains(&rule) {
            "on"
        } else {
            "off"
        };
        let key = self.keymap.mention(&Action::SwitchCurrentRule);
        let effect = format!(" switches {rule} {state} ");
        Some(Phrase::of(Role::Key, format_args!(" {key}")).with(Role::Text, effect))
    }

    /// Whether this run's compiler can do without a rule.
    pub(in crate::tui) fn has_rules(&self) -> bool {
        self.run.as_ref().is_some_and(|run| !run.rules().is_empty())
    }

    pub(super) fn switch_current_rule(&mut self) {
        match self.current_rule() {
            Some(rule) => self.switch_rule(&rule),
            None if self.has_rules() => {
                let key = self.keymap.mention(&Action::PickRule);
                self.say(format!(
                    "no combine or pattern is at work here; {key} lists them all"
                ));
            }
            None => self.say(NO_RULES),
        }
    }

    pub(super) fn switch_rule(&mut self, rule: &Name) {
        let disabled = &mut self.request.disabled_rules;
        let state = if disabled.contains(rule) {
            disabled.retain(|other| other != rule);
            "on again".to_owned()
        } else {
            disabled.push(rule.clone());
            let key = self.keymap.mention(&Action::PickRule);
            format!("off; {key} lists the rules")
        };
        self.reload();
        self.say(format!("{rule} is switched {state}"));
    }

    /// Rules are named by their target, so what was off for one means nothing to the next.
    pub(super) fn switch_target(&mut self, target: TargetChoice) {
        if !std::mem::take(&mut self.request.disabled_rules).is_empty() {
            self.say("every rule is on again for this target");
        }
        self.request.target = Some(target);
        self.reload();
    }

    /// Those that are off come first, so that `Enter` brings one back.
    pub(super) fn pick_rule(&mut self) {
        let disabled = &self.request.disabled_rules;
        let all = self.run.iter().flat_map(|run| run.rules());
        let entry = |rule: &Name, state| Entry {
            name: rule.to_string(),
            detail: Phrase::of(Role::Warning, state),
            action: Action::SwitchRule(rule.clone()),
        };
        let off = disabled.iter().rev().map(|rule| entry(rule, "off"));
        let on = all
            .filter(|rule| !disabled.contains(rule))
            .map(|rule| entry(rule, ""));
        let entries: Vec<_> = off.chain(on).collect();
        if entries.is_empty() {
            self.say(NO_RULES);
        } else {
            self.popup = Some(Popup::Picker(Picker::new("Switch a rule", entries, None)));
        }
    }

    /// The rule of the step that is shown, or else the nearest in the item's history. One that is
    /// off comes before any other, so that the key undoes itself.
    fn current_rule(&self) -> Option<Name> {
        let (explorer, rules) = (self.explorer.as_ref()?, self.run.as_ref()?.rules());
        let disabled = &self.request.disabled_rules;
        if explorer.failure().is_some() && !disabled.is_empty() {
            return disabled.last().cloned();
        }
        let steps: Vec<&Step> = match explorer.step() {
            Some(step) => vec![step],
            None => Story::of(explorer.timeline(), explorer.spot()?)
                .steps_by_nearness()
                .collect(),
        };
        let mut tried = steps.iter().flat_map(|step| rules_tried(step));
        let mut used = steps.iter().flat_map(|step| &step.rule);
        let off = tried.find(|rule| disabled.contains(rule));
        off.or_else(|| used.find(|rule| rules.contains(rule)))
            .cloned()
    }
}
