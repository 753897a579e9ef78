//! From keys and clicks to actions.

use crossterm::event::{Event, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::{App, Pane, Popup};
use crate::tui::action::Action;
use crate::tui::graph::Pan;
use crate::tui::scroll::Motion;

const WHEEL_ROWS: isize = 3;

/// What is where in the last frame. What was drawn later lies on top.
#[derive(Default)]
pub(in crate::tui) struct Hotspots {
    pub(in crate::tui) panes: Vec<(Rect, Pane)>,
    pub(in crate::tui) picture: Rect,
    pub(in crate::tui) clicks: Vec<(Rect, Vec<Action>)>,
}

impl App {
    pub(in crate::tui) fn handle_input(&mut self, input: &Event) {
        match *input {
            Event::Key(key) if !key.is_release() => self.handle_key(key),
            Event::Mouse(mouse) => self.handle_mouse(mouse),
            _ => {}
        }
    }

    fn handle_key(&mut self, key: KeyEvent) {
        let action = self.keymap.action(key);
        let is_urgent = key.modifiers.contains(KeyModifiers::CONTROL)
            && matches!(action, Some(Action::Quit | Action::Suspend));
        match (&mut self.popup, action) {
            (_, Some(action)) if is_urgent => self.perform(action),
            (Some(Popup::Picker(picker)), _) => {
                if let Some(action) = picker.handle_key(key) {
                    self.choose(vec![action]);
                }
            }
            (Some(Popup::Search(_)), _) => self.type_in_search(key),
            (Some(Popup::Inputs(_)), _) => self.type_in_inputs(key),
            (Some(Popup::Why(..)), Some(action @ Action::SwitchCurrentRule)) => {
                self.choose(vec![action])
            }
            (Some(Popup::Help(_) | Popup::Why(..)), Some(Action::Move(motion))) => {
                self.move_in_popup(motion)
            }
            (Some(Popup::Help(_) | Popup::Why(..)), _) => self.popup = None,
            (None, Some(action)) => self.perform(action),
            (None, None) => {}
        }
    }

    fn handle_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let pane = topmost(&self.hotspots.panes, position);
        if let Some(pan) = Pan::of_wheel(mouse)
            && self.popup.is_none()
            && self.hotspots.picture.contains(position)
        {
            return self.board.pan(pan);
        }
        let motion = match mouse.kind {
            MouseEventKind::ScrollUp => Motion::Rows(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => Motion::Rows(WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) => {
                if let Some(pane) = pane.filter(|_| self.popup.is_none()) {
                    self.focus = pane;
                }
                return self.choose(topmost(&self.hotspots.clicks, position).unwrap_or_default());
            }
            _ => return,
        };
        match pane {
            _ if self.popup.is_some() => self.move_in_popup(motion),
            Some(pane) => self.move_in(pane, motion),
            None => {}
        }
    }

    /// Closes any popup, and does what was chosen in it.
    fn choose(&mut self, actions: Vec<Action>) {
        let had_popup = self.popup.take().is_some();
        for action in actions {
            if !(had_popup && action == Action::Escape) {
                self.perform(action);
            }
        }
    }

    fn move_in_popup(&mut self, motion: Motion) {
        match &mut self.popup {
            Some(Popup::Picker(picker)) => picker.move_cursor(motion),
            Some(Popup::Help(scroll) | Popup::Why(_, scroll)) => scroll.slide(motion),
            Some(Popup::Search(_) | Popup::Inputs(_)) | None => {}
        }
    }
}

fn topmost<T: Clone>(areas: &[(Rect, T)], position: Position) -> Option<T> {
    let (_, found) = areas.iter().rfind(|(area, _)| area.contains(position))?;
    Some(found.clone())
}
