//! All that the actors of one simulation share.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::mailbox::Post;
use super::operation::Operation;
use super::process::{Birth, Process};
use super::{Notice, ProcessId};
use crate::engine::Engine;
use crate::engine::pool::Pool;
use crate::platform::HostId;

/// No process, operation or slot.
pub const NOBODY: u32 = u32::MAX;

/// The part of a process that every message touches, kept small for the cache.
#[derive(Clone, Copy)]
pub struct Turn {
    pub runnable: bool,
    pub awaits_notice: bool,
    /// Spares a look-up where it has none.
    pub may_have_notice: bool,
    /// The number of its latest turn.
    pub number: u32,
    /// Where it last sent and received, and is likely to again.
    pub mailboxes: [u32; 2],
}

/// What an actor asks of the simulation that cannot be done during its turn.
pub enum Request {
    Birth(Birth),
    Kill(u32),
}

pub struct World {
    pub engine: Engine,
    pub operations: Pool<Operation>,
    pub post: Post,
    pub processes: Vec<Process>,
    pub turns: Vec<Turn>,
    /// Those from `next_runnable` on are yet to take their turn.
    runnable: Vec<u32>,
    next_runnable: usize,
    /// The process whose turn it is.
    pub current: u32,
    pub turn_count: u32,
    pub requests: VecDeque<Request>,
    /// By operation and side: whom to tell, and the key.
    pub announcements: FxHashMap<(u32, usize), (u32, u64)>,
    pub notices: FxHashMap<u32, VecDeque<Notice>>,
    pub watchers: FxHashMap<u32, Vec<u32>>,
    /// Operations that wait for links to come on.
    pub route_waits: Vec<u32>,
    /// Where a match has just left others waiting.
    pub crowded_mailbox: Option<u32>,
    pub missing_route: Option<(HostId, HostId)>,
}

impl World {
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            operations: Pool::default(),
            post: Post::default(),
            processes: Vec::new(),
            turns: Vec::new(),
            runnable: Vec::new(),
            next_runnable: 0,
            current: NOBODY,
            turn_count: 0,
            requests: VecDeque::new(),
            announcements: FxHashMap::default(),
            notices: FxHashMap::default(),
            watchers: FxHashMap::default(),
            route_waits: Vec::new(),
            crowded_mailbox: None,
            missing_route: None,
        }
    }

    pub fn add_process(&mut self, process: Process) -> ProcessId {
        self.processes.push(process);
        self.turns.push(Turn {
            runnable: false,
            awaits_notice: false,
            may_have_notice: false,
            number: 0,
            mailboxes: [NOBODY; 2],
        });
        ProcessId::new(self.processes.len() - 1)
    }

    #[inline]
    pub fn wake(&mut self, process: u32) {
        if !std::mem::replace(&mut self.turns[process as usize].runnable, true) {
            self.runnable.push(process);
        }
    }

    #[inline]
    pub fn can_others_run(&self) -> bool {
        !(self.runnable.is_empty() && self.requests.is_empty())
    }

    /// Gives the turn to the next process that can run.
    #[inline]
    pub fn next_turn(&mut self) -> Option<u32> {
        self.current = *self.runnable.get(self.next_runnable)?;
        self.next_runnable += 1;
        if self.next_runnable == self.runnable.len() {
            self.runnable.clear();
            self.next_runnable = 0;
        } else if self.next_runnable > self.turns.len() {
            // Actors that keep yielding to each other never let the list run out.
            self.runnable.drain(..std::mem::take(&mut self.next_runnable));
        }
        self.turn_count = self.turn_count.wrapping_add(1);
        let turn = &mut self.turns[self.current as usize];
        (turn.runnable, turn.awaits_notice, turn.number) = (false, false, self.turn_count);
        Some(self.current)
    }

    #[inline]
    pub fn waited_longer(&self, process: u32, other: u32) -> bool {
        let age = |process: u32| self.turn_count.wrapping_sub(self.turns[process as usize].number);
        age(process) > age(other)
    }

    pub fn notify(&mut self, process: u32, notice: Notice) {
        if self.processes[process as usize].is_running() {
            self.notices.entry(process).or_default().push_back(notice);
            self.turns[process as usize].may_have_notice = true;
            if self.turns[process as usize].awaits_notice {
                self.wake(process);
            }
        }
    }

    pub fn take_notice(&mut self, process: u32) -> Option<Notice> {
        let notices = self.notices.get_mut(&process)?;
        self.turns[process as usize].may_have_notice = notices.len() > 1;
        notices.pop_front()
    }

    pub fn notify_watchers(&mut self, process: u32, notice: Notice) {
        for watcher in self.watchers.get(&process).cloned().unwrap_or_default() {
            self.notify(watcher, notice);
        }
    }

    pub fn is_connected(&mut self, [from, to]: [HostId; 2]) -> bool {
        self.engine.is_connected(from, to)
    }

    /// Ends the waits for routes that are whole again.
    pub fn check_route_waits(&mut self) {
        for id in std::mem::take(&mut self.route_waits) {
            if self.is_connected(self.operations[id].hosts) {
                self.finish(id, Ok(()))
            } else {
                self.route_waits.push(id)
            }
        }
    }
}
