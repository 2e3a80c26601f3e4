//! `dynamic`: a work queue.

use super::{Decisions, Event, Protocol, Strategy, View};
use crate::spec::Parameter;
use crate::strategy::{Entry, Listing};
use crate::units::Dimension;

pub(super) const ENTRY: Entry<Box<dyn Strategy>> = Entry {
    listing: Listing {
        name: "dynamic",
        aliases: &["work-queue"],
        summary: "Answers each request of an idle slave with the next task.",
        parameters: &[
            Parameter { name: "request_flops", default: Some("0"), meaning: "what the master computes per request" },
            Parameter { name: "request_bytes", default: Some("0"), meaning: "the size of a request" },
        ],
        source: "Tang and Yew 1986 (self-scheduling)",
    },
    build: |arguments| {
        let protocol = Protocol::Pull {
            request_flops: arguments.quantity("request_flops", Dimension::Work)?,
            request_bytes: arguments.quantity("request_bytes", Dimension::Size)?,
        };
        Ok(Box::new(Dynamic(protocol)))
    },
};

struct Dynamic(Protocol);

impl Strategy for Dynamic {
    fn protocol(&self) -> Protocol {
        self.0
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        if matches!(event, Event::Turn)
            && view.waiting_count() > 0
            && let Some(slave) = view.idle().next()
        {
            decisions.assign_first(1, slave);
        }
    }
}
