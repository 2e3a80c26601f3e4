//! `central-queue`: tasks wait at the dispatcher until a server is idle.

use std::collections::VecDeque;

use super::board::{Board, Information, Order};
use super::{Decisions, Event, Needs, Strategy, TaskId, View};
use crate::diagnostic::Diagnostic;

pub struct CentralQueue {
    board: Board,
    queue: VecDeque<TaskId>,
}

impl Default for CentralQueue {
    fn default() -> Self {
        Self { board: Board::new(Information::Current, Some(Order::Shortest)), queue: VecDeque::new() }
    }
}

impl Strategy for CentralQueue {
    fn needs(&self) -> Needs {
        Needs { changes: true, ..Needs::default() }
    }

    fn begin(&mut self, view: &View) -> Result<(), Diagnostic> {
        self.board.begin(view);
        Ok(())
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        match event {
            Event::Ready(task) => {
                let ranking = Some(self.board.ranking()).filter(|ranking| ranking.least_key() == 0.0);
                match ranking.and_then(|ranking| ranking.least(decisions.random())) {
                    Some(idle) => decisions.assign(task, idle),
                    None => self.queue.push_back(task),
                }
            }
            Event::Changed(server) => match self.queue.front() {
                Some(&oldest) if view.length(server) == 0 => {
                    self.queue.pop_front();
                    decisions.assign(oldest, server);
                }
                _ => self.board.hear(event, view),
            },
            _ => {}
        }
    }

    fn peak_load(&self, view: &View) -> Option<f64> {
        Some(view.load())
    }
}
