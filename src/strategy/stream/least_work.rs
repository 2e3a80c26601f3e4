//! `least-work-remaining`: the server that will be free first.

use super::ranking::Ranking;
use super::{Decisions, Event, Needs, Strategy, View};
use crate::diagnostic::Diagnostic;

#[derive(Default)]
pub struct LeastWork {
    by_date: Ranking,
}

impl Strategy for LeastWork {
    fn needs(&self) -> Needs {
        Needs { changes: true, ..Needs::default() }
    }

    fn begin(&mut self, view: &View) -> Result<(), Diagnostic> {
        self.by_date = Ranking::new(view.servers(), |server| view.free_at(server));
        Ok(())
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        match event {
            Event::Changed(server) => self.by_date.set(server, view.free_at(server)),
            Event::Ready(task) => {
                let server = self.by_date.least(decisions.random()).unwrap_or(view.servers().start);
                decisions.assign(task, server);
            }
            _ => {}
        }
    }

    fn peak_load(&self, view: &View) -> Option<f64> {
        Some(view.load())
    }
}
