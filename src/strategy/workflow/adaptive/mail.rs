//! Control messages between the levels of a hierarchy.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::picture::News;
use super::policy::Order;
use crate::strategy::workflow::{Decision, Worker};

/// Tags from here on are messages.
const FIRST_TAG: u32 = 1 << 30;

/// A scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Address {
    Global,
    Site(usize),
    Machine(Worker),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    News(News),
    Order(Order),
}

/// One way between two schedulers. One message is under way at a time, and carries all that has gathered since the last.
#[derive(Default)]
struct Channel {
    /// Those under way come first.
    items: Vec<Item>,
    under_way: usize,
    /// The hosts of the last message.
    ends: [Worker; 2],
}

#[derive(Default)]
pub(super) struct Mail {
    channels: IndexMap<[Address; 2], Channel, FxBuildHasher>,
    /// Channels that have items and no message under way.
    ready: Vec<usize>,
    /// Channels whose message has failed.
    broken: Vec<usize>,
    /// Messages that have set out from one host to another.
    pub sent: u64,
}

impl Mail {
    pub fn post(&mut self, from: Address, to: Address, item: Item) {
        let entry = self.channels.entry([from, to]);
        let (index, channel) = (entry.index(), entry.or_default());
        self.ready.extend(channel.items.is_empty().then_some(index));
        channel.items.push(item);
    }

    /// Sends what has gathered, between the hosts that `locate` gives.
    pub fn flush(&mut self, bytes: f64, locate: impl Fn([Address; 2]) -> [Worker; 2], decisions: &mut Vec<Decision>) {
        for index in self.ready.drain(..) {
            let (&addresses, channel) = self.channels.get_index_mut(index).expect("channels stay");
            let [from, to] = locate(addresses);
            (channel.under_way, channel.ends) = (channel.items.len(), [from, to]);
            self.sent += u64::from(from != to);
            decisions.push(Decision::Send { from, to, bytes, tag: FIRST_TAG + index as u32 });
        }
    }

    fn index(&self, tag: u32) -> Option<usize> {
        tag.checked_sub(FIRST_TAG).map(|index| index as usize).filter(|&index| index < self.channels.len())
    }

    /// If the tag is a message's, moves its items to `inbox`, and gives its sender and receiver.
    pub fn receive(&mut self, tag: u32, inbox: &mut Vec<Item>) -> Option<[Address; 2]> {
        let index = self.index(tag)?;
        let (&addresses, channel) = self.channels.get_index_mut(index)?;
        inbox.extend(channel.items.drain(..channel.under_way));
        self.ready.extend((!channel.items.is_empty()).then_some(index));
        Some(addresses)
    }

    /// A message has failed. It goes again at once if a scheduler has moved, and otherwise at the next [`retry`](Self::retry).
    pub fn bounce(&mut self, tag: u32, locate: impl Fn([Address; 2]) -> [Worker; 2]) {
        if let Some(index) = self.index(tag) {
            let (&addresses, channel) = self.channels.get_index(index).expect("channels stay");
            if locate(addresses) == channel.ends { &mut self.broken } else { &mut self.ready }.push(index);
        }
    }

    pub fn retry(&mut self) {
        self.ready.append(&mut self.broken);
    }
}
