//! Strategies that work together, such as a dispatch policy and migration.

use super::{Decision, Decisions, Event, Needs, Strategy, View};
use crate::diagnostic::Diagnostic;

/// Several strategies as one. Each hears the events that it needs, in the order given; only one may assign tasks.
pub struct Joined(Vec<(Box<dyn Strategy>, Needs)>);

impl Joined {
    /// Joins the parts, as `+` does.
    pub fn new(parts: impl IntoIterator<Item = Box<dyn Strategy>>) -> Self {
        let with_needs = |part: Box<dyn Strategy>| {
            let needs = part.needs();
            (part, needs)
        };
        Self(parts.into_iter().map(with_needs).collect())
    }
}

impl Strategy for Joined {
    fn needs(&self) -> Needs {
        self.0.iter().fold(Needs::default(), |all, (_, part)| Needs {
            changes: all.changes || part.changes,
            queueing: all.queueing || part.queueing,
            finishes: all.finishes || part.finishes,
            gangs: all.gangs || part.gangs,
            limits: all.limits || part.limits,
            migrates: all.migrates || part.migrates,
            pinned: all.pinned.max(part.pinned),
            co_allocation: all.co_allocation.or(part.co_allocation),
        })
    }

    fn begin(&mut self, view: &View) -> Result<(), Diagnostic> {
        self.0.iter_mut().try_for_each(|(part, _)| part.begin(view))
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        // A tag also tells whose it is: modulo the number of parts, it is the index of its part.
        let count = self.0.len() as u64;
        for (index, (part, needs)) in (0..).zip(&mut self.0) {
            let heard = match event {
                Event::Ready(_) => event,
                Event::Queued { .. } if needs.queueing => event,
                Event::Changed(_) if needs.changes => event,
                Event::Finished { .. } if needs.finishes => event,
                Event::Timer(tag) if tag % count == index => Event::Timer(tag / count),
                Event::Replies { tag, lengths } if tag % count == index => Event::Replies { tag: tag / count, lengths },
                _ => continue,
            };
            let earlier = decisions.list.len();
            part.on(heard, view, decisions);
            for decision in &mut decisions.list[earlier..] {
                if let Decision::Wake { tag, .. } | Decision::Probe { tag, .. } = decision {
                    *tag = tag.wrapping_mul(count).wrapping_add(index);
                }
            }
        }
    }

    fn note(&self) -> Option<String> {
        self.0.iter().filter_map(|(part, _)| part.note()).reduce(|all, note| format!("{all} {note}"))
    }
}
