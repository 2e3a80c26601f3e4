//! Operations: what actors have asked for, from the request until nobody holds its result.

use super::world::{NOBODY, World};
use super::{Failure, Notice};
use crate::engine::{ActivityId, Engine, Token};
use crate::platform::HostId;

/// The side of whoever starts an operation, or sends its message.
pub const SENDER: usize = 0;
pub const RECEIVER: usize = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verb {
    #[default]
    Sleep,
    Compute,
    Access,
    Message,
    AwaitRoute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Not yet in the engine.
    Waiting,
    Running,
    Over(Result<(), Failure>),
}

/// One activity. The two sides of a message share it.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub verb: Verb,
    pub state: State,
    /// A bit for each side: whether a future stands for it.
    held: u8,
    /// Likewise: whether its end is to be announced.
    announced: u8,
    /// The side that is in the mailbox's queue, waiting for the other.
    pub queued: Option<u8>,
    /// By side: the process that is blocked on it.
    pub waiters: [u32; 2],
    pub hosts: [HostId; 2],
    activity: ActivityId,
    pub mailbox: u32,
    /// Where the message is, or `NOBODY`.
    pub slot: u32,
    bytes: f64,
    previous: u32,
    pub next: u32,
}

impl Default for Operation {
    #[inline]
    fn default() -> Self {
        Self {
            verb: Verb::Sleep,
            state: State::Waiting,
            held: 0,
            announced: 0,
            queued: None,
            waiters: [NOBODY; 2],
            hosts: [HostId::new(0); 2],
            activity: ActivityId::default(),
            mailbox: NOBODY,
            slot: NOBODY,
            bytes: 0.0,
            previous: NOBODY,
            next: NOBODY,
        }
    }
}

impl World {
    /// An operation with one side, in this state.
    #[inline]
    pub fn open(&mut self, verb: Verb, hosts: [HostId; 2], state: State) -> u32 {
        self.operations.insert(Operation { verb, state, hosts, held: 1 << SENDER, ..Operation::default() })
    }

    /// An operation with one side, which `begin` hands to the engine.
    #[inline]
    pub fn start(&mut self, verb: Verb, host: HostId, begin: impl FnOnce(&mut Engine, Token) -> ActivityId) -> u32 {
        let id = self.open(verb, [host; 2], State::Running);
        self.operations[id].activity = begin(&mut self.engine, id.into());
        id
    }

    #[inline(always)]
    pub fn send(&mut self, mailbox: u32, host: HostId, slot: u32, bytes: f64) -> u32 {
        let (id, matched) = self.meet(mailbox, SENDER, host);
        let operation = &mut self.operations[id];
        (operation.slot, operation.bytes) = (slot, bytes);
        if matched {
            self.launch(id);
        } else if let Some(receiver) = self.post.queues[mailbox as usize].eager_host {
            operation.hosts[RECEIVER] = receiver;
            self.launch(id);
        }
        id
    }

    #[inline(always)]
    pub fn recv(&mut self, mailbox: u32, host: HostId) -> u32 {
        let (id, matched) = self.meet(mailbox, RECEIVER, host);
        if matched && self.operations[id].state == State::Waiting {
            self.launch(id);
        }
        id
    }

    /// Whether this side is the one that waits in a mailbox.
    #[inline]
    pub fn is_queued(&self, mailbox: u32, side: usize) -> bool {
        let first = self.post.queues[mailbox as usize].first;
        first != NOBODY && self.operations[first].queued == Some(side as u8)
    }

    /// Joins the oldest operation of the other side, or else queues a new one. Returns whether it joined.
    #[inline(always)]
    fn meet(&mut self, mailbox: u32, side: usize, host: HostId) -> (u32, bool) {
        if let Some(turn) = self.turns.get_mut(self.current as usize) {
            turn.mailboxes[side] = mailbox;
        }
        let matched = self.is_queued(mailbox, 1 - side);
        let queue = &mut self.post.queues[mailbox as usize];
        let id = if matched {
            let id = queue.first;
            if queue.last != id {
                self.crowded_mailbox = Some(mailbox);
            }
            self.unqueue(id);
            id
        } else {
            let (queued, previous) = (Some(side as u8), queue.last);
            let id = self.operations.insert(Operation {
                verb: Verb::Message,
                mailbox,
                queued,
                previous,
                ..Operation::default()
            });
            *(if previous == NOBODY { &mut queue.first } else { &mut self.operations[previous].next }) = id;
            queue.last = id;
            id
        };
        let operation = &mut self.operations[id];
        (operation.held, operation.hosts[side]) = (operation.held | 1 << side, host);
        (id, matched)
    }

    #[inline(always)]
    fn unqueue(&mut self, id: u32) {
        let Operation { mailbox, previous, next, .. } = self.operations[id];
        let queue = &mut self.post.queues[mailbox as usize];
        *(if previous == NOBODY { &mut queue.first } else { &mut self.operations[previous].next }) = next;
        *(if next == NOBODY { &mut queue.last } else { &mut self.operations[next].previous }) = previous;
        self.operations[id].queued = None;
    }

    #[inline(never)]
    fn launch(&mut self, id: u32) {
        let operation = &mut self.operations[id];
        let [from, to] = operation.hosts;
        (operation.state, operation.activity) =
            (State::Running, self.engine.transfer(from, to, operation.bytes, id.into()));
    }

    /// Records the result, and wakes those who wait for it in the order in which they began to.
    #[inline(always)]
    pub fn finish(&mut self, id: u32, result: Result<(), Failure>) {
        let operation = &mut self.operations[id];
        operation.state = State::Over(result);
        let Operation { waiters: [first, second], announced, queued, held, .. } = *operation;
        let (first, second) = if second != NOBODY && (first == NOBODY || self.waited_longer(second, first)) {
            (second, first)
        } else {
            (first, second)
        };
        if first != NOBODY {
            self.wake(first);
        }
        if second != NOBODY {
            self.wake(second);
        }
        if announced != 0 || queued.is_some() || held == 0 {
            self.finish_unusual(id, result);
        }
    }

    #[inline(never)]
    fn finish_unusual(&mut self, id: u32, result: Result<(), Failure>) {
        let Operation { announced, queued, .. } = self.operations[id];
        for side in [SENDER, RECEIVER].into_iter().filter(|side| announced & 1 << side != 0) {
            if let Some((process, key)) = self.announcements.remove(&(id, side)) {
                self.notify(process, Notice::Over(key));
            }
        }
        if result.is_err() && queued.is_some() {
            self.unqueue(id);
        }
        self.free_if_unneeded(id);
    }

    pub fn announce(&mut self, id: u32, side: usize, key: u64) {
        if let State::Over(_) = self.operations[id].state {
            self.notify(self.current, Notice::Over(key));
        } else {
            self.operations[id].announced |= 1 << side;
            self.announcements.insert((id, side), (self.current, key));
        }
    }

    /// Lets go of one side. An operation that is not over is cancelled if `cancel` is set, and otherwise goes on.
    #[inline(always)]
    pub fn release(&mut self, id: u32, side: usize, cancel: bool) {
        let operation = &mut self.operations[id];
        (operation.held, operation.waiters[side]) = (operation.held & !(1 << side), NOBODY);
        if let State::Over(_) = operation.state {
            self.free_if_unneeded(id);
        } else if cancel {
            self.cancel(id, side);
        }
    }

    #[inline(never)]
    fn cancel(&mut self, id: u32, side: usize) {
        let Operation { state, activity, announced, verb, .. } = self.operations[id];
        if announced & 1 << side != 0 {
            self.announcements.remove(&(id, side));
        }
        if state == State::Running {
            self.engine.cancel(activity);
        } else if verb == Verb::AwaitRoute {
            self.route_waits.retain(|&other| other != id);
        }
        self.finish(id, Err(Failure::PeerGone));
    }

    #[inline(always)]
    fn free_if_unneeded(&mut self, id: u32) {
        let Operation { held, queued, mailbox, slot, .. } = self.operations[id];
        if held == 0 && queued.is_none() {
            if slot != NOBODY {
                self.post.discard(mailbox, slot);
            }
            self.operations.free(id);
        }
    }
}
