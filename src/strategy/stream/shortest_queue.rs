//! `shortest-queue`, and `join-idle-queue`, which tells only idle servers from the rest.

use super::board::{Board, Information, Order};
use super::{Decisions, Event, Needs, Strategy, View};
use crate::diagnostic::Diagnostic;

pub struct ShortestQueue {
    board: Board,
    /// Whether a task that finds no idle server goes to a random one.
    idle_only: bool,
}

impl ShortestQueue {
    pub fn new(information: Information, idle_only: bool) -> Self {
        Self { board: Board::new(information, Some(Order::Shortest)), idle_only }
    }
}

impl Strategy for ShortestQueue {
    fn needs(&self) -> Needs {
        Needs { changes: true, ..Needs::default() }
    }

    fn begin(&mut self, view: &View) -> Result<(), Diagnostic> {
        self.board.begin(view);
        Ok(())
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        self.board.hear(event, view);
        if let Event::Ready(task) = event {
            let ranking = Some(self.board.ranking()).filter(|ranking| !self.idle_only || ranking.least_key() == 0.0);
            let shortest = ranking.and_then(|ranking| ranking.least(decisions.random()));
            let server = shortest.unwrap_or_else(|| view.any_server(decisions.random()));
            decisions.assign(task, server);
        }
    }

    fn peak_load(&self, view: &View) -> Option<f64> {
        if self.idle_only || !self.board.is_current() { view.load_if_equal() } else { Some(view.load()) }
    }
}
