//! `random` and `round-robin`, which look at no queue.

use super::{DOWN, Decisions, Event, Strategy, View};

pub struct Uniform;

impl Strategy for Uniform {
    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        if let Event::Ready(task) = event {
            let server = view.any_server(decisions.random());
            decisions.assign(task, server);
        }
    }

    fn peak_load(&self, view: &View) -> Option<f64> {
        Some(view.load_if_spread_evenly())
    }
}

#[derive(Default)]
pub struct RoundRobin {
    next: usize,
}

impl Strategy for RoundRobin {
    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        if let Event::Ready(task) = event {
            let servers = view.servers();
            let mut turns = (self.next.max(servers.start)..servers.end).chain(servers.clone());
            let server = turns.find(|&server| view.length(server) != DOWN).unwrap_or(servers.start);
            self.next = server + 1;
            decisions.assign(task, server);
        }
    }

    fn peak_load(&self, view: &View) -> Option<f64> {
        Some(view.load_if_spread_evenly())
    }
}
