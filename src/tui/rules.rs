//! Asking why, and what if: the answer about the cursor's item, and running without a rule.

use dagdbg_trace::{Name, Step};

use super::action::Action;
use super::model::Model;
use super::picker::{Entry, Picker};
use super::popup::Popup;
use crate::phrase::{Phrase, Role};
use crate::producer::{NO_RULES, Rules, TargetChoice};
use crate::questions::notation;
use crate::questions::story::{Story, rules_tried};
use crate::questions::why::{self, Answer};

pub(super) fn why(model: &mut Model) -> Option<Popup> {
    let popup = answer(model).map(|answer| Popup::Why(answer, Default::default()));
    if popup.is_none() {
        model.say("put the cursor on a node or a line first");
    }
    popup
}

fn answer(model: &Model) -> Option<Answer> {
    let explorer = model.explorer.as_ref()?;
    let spot = explorer.spot()?;
    // The name comes from the frame, since a node may exist only between two steps.
    let holder = explorer.view().frame.holding(spot.item);
    Some(Answer {
        subject: notation::item_name(holder, spot.item),
        paragraphs: why::paragraphs(explorer.analysis(), spot),
        offer: offer(model).unwrap_or_default(),
    })
}

/// An answer names many rules, so it says which of them the key would switch.
fn offer(model: &Model) -> Option<Phrase> {
    let rule = current_rule(model)?;
    let is_off = model.request.disabled_rules.contains(&rule);
    let state = if is_off { "on" } else { "off" };
    let key = model.keymap.mention(&Action::SwitchCurrentRule);
    let effect = format!(" switches {rule} {state} ");
    Some(Phrase::of(Role::Key, format_args!(" {key}")).with(Role::Text, effect))
}

pub(super) fn switch_current_rule(model: &mut Model) {
    match current_rule(model) {
        Some(rule) => switch_rule(model, &rule),
        None if model.rules() != Rules::None => {
            let key = model.keymap.mention(&Action::PickRule);
            model.say(format!(
                "no combine or pattern is at work here; {key} lists them all"
            ));
        }
        None => model.say(NO_RULES),
    }
}

pub(super) fn switch_rule(model: &mut Model, rule: &Name) {
    let disabled = &mut model.request.disabled_rules;
    let state = if disabled.contains(rule) {
        disabled.retain(|other| other != rule);
        "on again".to_owned()
    } else {
        disabled.push(rule.clone());
        let key = model.keymap.mention(&Action::PickRule);
        format!("off; {key} lists the rules")
    };
    model.reload();
    model.say(format!("{rule} is switched {state}"));
}

/// Rules are named by their target, so what was off for one means nothing to the next.
pub(super) fn switch_target(model: &mut Model, target: TargetChoice) {
    if !std::mem::take(&mut model.request.disabled_rules).is_empty() {
        model.say("every rule is on again for this target");
    }
    model.request.target = Some(target);
    model.reload();
}

/// Those that are off come first, so that `Enter` brings one back.
pub(super) fn picker(model: &mut Model) -> Option<Popup> {
    let disabled = &model.request.disabled_rules;
    let trace = model.explorer.as_ref().map(|it| it.timeline().trace());
    let all = model.rules().all(trace);
    let entry = |rule: &Name, state| Entry {
        name: rule.to_string(),
        detail: Phrase::of(Role::Warning, state),
        action: Action::SwitchRule(rule.clone()),
    };
    let off = disabled.iter().rev().map(|rule| entry(rule, "off"));
    let on = all.iter().filter(|rule| !disabled.contains(rule));
    let on = on.map(|rule| entry(rule, ""));
    let entries: Vec<_> = off.chain(on).collect();
    if entries.is_empty() {
        model.say(NO_RULES);
        return None;
    }
    Some(Popup::Picker(Picker::new("Switch a rule", entries, None)))
}

/// The rule of the step that is shown, or else the nearest in the item's history. One that is
/// off comes before any other, so that the key undoes itself.
fn current_rule(model: &Model) -> Option<Name> {
    let (explorer, rules) = (model.explorer.as_ref()?, model.rules());
    let disabled = &model.request.disabled_rules;
    if explorer.failure().is_some() && !disabled.is_empty() {
        return disabled.last().cloned();
    }
    let stages = &explorer.timeline().trace().stages;
    let steps: Vec<(usize, &Step)> = match explorer.step() {
        Some(step) => vec![(explorer.moment().stage, step)],
        None => Story::of(explorer.timeline(), explorer.spot()?)
            .steps_by_nearness()
            .collect(),
    };
    let mut tried = steps.iter().flat_map(|(_, step)| rules_tried(step));
    let mut used = steps
        .iter()
        .flat_map(|&(stage, step)| rules.behind(&stages[stage], step));
    let off = tried.find(|rule| disabled.contains(rule));
    off.cloned().or_else(|| used.next())
}
