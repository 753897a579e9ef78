//! From keys and clicks to actions.

use crossterm::event::{Event, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use dagdbg_trace::Direction;
use ratatui::layout::{Position, Rect};

use super::App;
use crate::tui::action::Action;
use crate::tui::graph::Pan;
use crate::tui::panes::Pane;
use crate::tui::popup::Ending;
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
        self.deliver_messages();
    }

    fn handle_key(&mut self, key: KeyEvent) {
        let action = self.model.keymap.action(key);
        let is_urgent = key.modifiers.contains(KeyModifiers::CONTROL)
            && matches!(action, Some(Action::Quit | Action::Suspend));
        match (&mut self.popup, action) {
            (_, Some(action)) if is_urgent => self.perform(action),
            (Some(popup), _) => match popup.handle_key(key, &mut self.model) {
                Some(Ending::Closed) => self.popup = None,
                Some(Ending::Chosen(action)) => self.choose(vec![action]),
                Some(Ending::Searched(search)) => {
                    self.searching.accept(search);
                    self.choose(vec![Action::NextMatch(Direction::Forwards)]);
                }
                None => {}
            },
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
            return self.panes.board.pan(pan);
        }
        let motion = match mouse.kind {
            MouseEventKind::ScrollUp => Motion::Rows(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => Motion::Rows(WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) => {
                if let Some(pane) = pane.filter(|_| self.popup.is_none()) {
                    self.panes.focus = pane;
                }
                return self.choose(topmost(&self.hotspots.clicks, position).unwrap_or_default());
            }
            _ => return,
        };
        match (&mut self.popup, pane) {
            (Some(popup), _) => popup.slide(motion),
            (None, Some(pane)) => self.move_in(pane, motion),
            (None, None) => {}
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
}

fn topmost<T: Clone>(areas: &[(Rect, T)], position: Position) -> Option<T> {
    let (_, found) = areas.iter().rfind(|(area, _)| area.contains(position))?;
    Some(found.clone())
}
