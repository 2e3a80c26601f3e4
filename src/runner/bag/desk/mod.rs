//! The master's books: it tells the strategy what happens, turns decisions into orders, and stops the slaves.
//! Nothing here waits, and no message moves here.

mod decide;
mod recover;

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::master::Cargo;
use super::messages::{Command, Feat, Jobs, News, Order, Report};
use super::recorder::Recorder;
use super::survey::Shortcuts;
use crate::diagnostic::Error;
use crate::prefetch::prefetch;
use crate::random::Random;
use crate::strategy::bag::{Crew, Decisions, Event, Protocol, SlaveId, Strategy, TaskId, View};
use crate::workload::bag::{TaskQueue, Tasks};

/// What a desk starts from.
pub(super) struct Brief {
    pub strategy: Box<dyn Strategy>,
    pub random: Random,
    pub announced: Tasks,
    /// The same tasks at their true sizes, which only the slaves get to see.
    pub actual: Tasks,
    pub crew: Arc<Crew>,
    pub shortcuts: Shortcuts,
}

pub(super) struct Desk {
    strategy: Box<dyn Strategy>,
    protocol: Protocol,
    view: View,
    decisions: Decisions,
    actual: Tasks,
    shortcuts: Shortcuts,
    recorder: Rc<Recorder>,
    /// By slave.
    files: Vec<File>,
    /// The message in the making.
    packed: Jobs,
    /// The orders that can leave.
    sendable: VecDeque<(SlaveId, Command)>,
    /// By task: how many slaves hold it beside the first.
    copies: FxHashMap<TaskId, u32>,
    /// Whether the strategy has heard anything since it last had a turn and decided nothing.
    has_news: bool,
    wake_date: Option<f64>,
    release_date: Option<f64>,
    /// Once nothing is left to give out: the slaves that may be due for a stop, in order.
    dismissals: Option<VecDeque<SlaveId>>,
    /// The slaves that are up, and have not been reached by a stop since they were last given anything.
    unstopped: usize,
}

/// What the master keeps on one slave.
#[derive(Default)]
struct File {
    /// All that it was given and is not known to have ended.
    held: TaskQueue,
    /// Orders that wait until it can take them.
    outbox: VecDeque<Command>,
    /// Orders that have been cleared to leave, and have not arrived.
    under_way: u32,
    /// Whether a request of its is unanswered.
    has_asked: bool,
    stop: Stop,
    failures: u32,
    /// The victim whose answer it awaits, and how often that one had failed by then.
    robbing: Option<(SlaveId, u32)>,
    /// How many of its latest failures lost tasks while it ended none, and its count of tasks before those.
    fruitless: (u32, u32),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stop {
    #[default]
    NotYet,
    Sent,
    Delivered,
}

impl Desk {
    pub fn new(brief: Brief, recorder: Rc<Recorder>) -> Self {
        let Brief { strategy, random, announced, actual, crew, shortcuts } = brief;
        Self {
            protocol: strategy.protocol(),
            strategy,
            decisions: Decisions::new(random),
            actual,
            shortcuts,
            recorder,
            files: crew.slaves.iter().map(|_| File::default()).collect(),
            packed: Jobs::new(),
            sendable: VecDeque::new(),
            copies: FxHashMap::default(),
            has_news: true,
            wake_date: None,
            release_date: Some(0.0),
            dismissals: None,
            unstopped: crew.slaves.len(),
            view: View::new(announced, crew),
        }
    }

    pub fn expects_reports(&self) -> bool {
        self.protocol == Protocol::Overlapped || self.actual.have_results()
    }

    #[inline]
    pub fn prefetch(&self, slave: SlaveId) {
        prefetch(&self.files[slave]);
        self.view.prefetch(slave);
    }

    pub fn is_up(&self, slave: SlaveId) -> bool {
        self.view.is_up(slave)
    }

    /// Whether all was given out and every slave stopped.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.unstopped == 0 && self.is_bag_empty()
    }

    #[inline]
    fn is_bag_empty(&self) -> bool {
        self.view.waiting_count() == 0 && self.release_date.is_none()
    }

    /// When [`advance_to`](Self::advance_to) next has something to do.
    #[inline]
    pub fn next_date(&self) -> Option<f64> {
        match (self.wake_date, self.release_date) {
            (Some(wake), Some(release)) => Some(wake.min(release)),
            (wake, release) => wake.filter(|_| self.view.held_count > 0 || self.view.waiting_count() > 0).or(release),
        }
    }

    pub fn start(&mut self, now: f64) -> Result<(), Error> {
        self.view.now = now;
        self.tell(Event::Start)?;
        (0..self.files.len()).try_for_each(|slave| self.offer(slave))
    }

    #[inline]
    pub fn advance_to(&mut self, now: f64) -> Result<(), Error> {
        self.view.now = self.view.now.max(now);
        if self.release_date.is_some_and(|date| date <= now) {
            let released = self.view.released()..self.actual.released_by(now);
            self.release_date = (released.end < self.actual.count()).then(|| self.actual.get(released.end).release);
            self.view.release_until(released.end);
            if !released.is_empty() {
                self.tell(Event::Ready(released))?;
            }
        }
        match self.wake_date.take_if(|date| *date <= now) {
            Some(_) => self.tell(Event::Timer),
            None => Ok(()),
        }
    }

    /// The next order to send. The strategy has its turns here.
    #[inline(always)]
    pub fn next_order(&mut self) -> Result<Option<Order>, Error> {
        while self.sendable.is_empty() && self.has_news {
            self.strategy.on(Event::Turn, &self.view, &mut self.decisions);
            self.has_news = self.carry_out()?;
        }
        if self.sendable.is_empty() && self.is_bag_empty() {
            self.dismiss_one();
        }
        Ok(self.sendable.pop_front().map(|(slave, command)| Order { slave, date: self.view.now, command }))
    }

    #[inline(always)]
    pub fn note_delivery(&mut self, slave: SlaveId, cargo: Cargo) -> Result<(), Error> {
        let file = &mut self.files[slave];
        // An order may reach a forwarder after its slave has failed.
        file.under_way = file.under_way.saturating_sub(1);
        if !self.view.is_up(slave) {
            return Ok(());
        }
        if cargo == Cargo::Stop && file.stop == Stop::Sent {
            file.stop = Stop::Delivered;
            self.unstopped -= 1;
        }
        if self.protocol != Protocol::Overlapped {
            // These slaves do not report, so the file is kept short by the recorder.
            let record = self.recorder.borrow();
            while file.held.front().is_some_and(|task| record.is_finished(task)) {
                file.held.pop_front(1);
                self.view.held_count -= 1;
            }
        }
        if cargo == Cargo::Work {
            self.tell(Event::Delivered(slave))?;
        }
        if matches!(self.protocol, Protocol::Queued | Protocol::Overlapped) { self.offer(slave) } else { Ok(()) }
    }

    #[inline]
    pub fn take_request(&mut self, slave: SlaveId) -> Result<(), Error> {
        self.files[slave].has_asked = self.view.is_up(slave);
        self.offer(slave)
    }

    pub fn take_report(&mut self, Report { slave, bytes, news }: Report) -> Result<(), Error> {
        let mut record = self.recorder.borrow_mut();
        record.bytes_moved += bytes;
        record.tallies[slave].result_bytes += bytes;
        drop(record);
        match news {
            News::Request => Ok(()),
            News::Done(feats) => feats.into_iter().try_for_each(|feat| self.take_feat(slave, feat)),
            News::Yielded { jobs, thief, directly } => self.take_yield(slave, jobs, thief, directly),
        }?;
        if self.protocol == Protocol::Overlapped { self.offer(slave) } else { Ok(()) }
    }

    fn take_feat(&mut self, slave: SlaveId, Feat { tasks, seconds, has_results }: Feat) -> Result<(), Error> {
        if has_results {
            let mut record = self.recorder.borrow_mut();
            tasks.clone().for_each(|task| record.finish(task, slave, seconds / tasks.len() as f64, self.view.now));
        }
        if self.protocol != Protocol::Overlapped {
            return Ok(());
        }
        self.let_go(slave, tasks.clone());
        self.tell(Event::Finished { slave, tasks, seconds })
    }

    /// Strikes tasks from a slave's file. Returns how many of them were in it.
    fn let_go(&mut self, slave: SlaveId, tasks: Range<TaskId>) -> u32 {
        let held = &mut self.files[slave].held;
        let before = held.len();
        held.remove(tasks);
        self.view.held_count -= u64::from(before - held.len());
        before - held.len()
    }

    /// Clears the slave's next order to leave if it can take one, or else finds out whether it is idle.
    #[inline]
    fn offer(&mut self, slave: SlaveId) -> Result<(), Error> {
        if self.can_take(slave)
            && let Some(command) = self.files[slave].outbox.pop_front()
        {
            self.clear_to_leave(slave, command);
        }
        let file = &self.files[slave];
        let is_idle = match self.protocol {
            Protocol::Push => false,
            Protocol::Overlapped => file.held.is_empty(),
            _ => self.can_take(slave),
        };
        if !is_idle || !self.view.is_up(slave) || self.view.is_idle(slave) {
            return Ok(());
        }
        self.view.set_idle(slave, true);
        self.dismissals.iter_mut().for_each(|dismissals| dismissals.push_back(slave));
        self.tell(Event::Idle(slave))
    }

    /// Under `Overlapped` this is only asked about orders that must not overtake tasks.
    #[inline]
    fn can_take(&self, slave: SlaveId) -> bool {
        match self.protocol {
            Protocol::Push => true,
            Protocol::Pull { .. } | Protocol::Survey => self.files[slave].has_asked,
            Protocol::Queued | Protocol::Overlapped => self.files[slave].under_way == 0,
        }
    }

    #[inline(always)]
    fn post(&mut self, slave: SlaveId, command: Command) {
        let is_eager = self.protocol == Protocol::Overlapped && matches!(command, Command::Work(_));
        if is_eager || self.can_take(slave) {
            self.clear_to_leave(slave, command);
        } else {
            self.files[slave].outbox.push_back(command);
        }
    }

    #[inline(always)]
    fn clear_to_leave(&mut self, slave: SlaveId, command: Command) {
        let file = &mut self.files[slave];
        // A stopped slave goes on listening without asking again.
        file.has_asked &= matches!(command, Command::Stop);
        file.under_way += 1;
        self.sendable.push_back((slave, command));
    }

    /// Posts the next stop, if the protocol allows one now.
    fn dismiss_one(&mut self) {
        let all_at_once = matches!(self.protocol, Protocol::Survey | Protocol::Overlapped);
        if all_at_once && self.view.idle_count() < self.view.up_count() {
            return;
        }
        let mut dismissals = self.dismissals.take().unwrap_or_else(|| self.view.up().collect());
        while self.sendable.is_empty()
            && let Some(slave) = dismissals.pop_front()
        {
            let is_free =
                if self.protocol == Protocol::Push { self.view.is_up(slave) } else { self.view.is_idle(slave) };
            if is_free && self.files[slave].stop == Stop::NotYet {
                self.files[slave].stop = Stop::Sent;
                self.post(slave, Command::Stop);
            }
        }
        self.dismissals = Some(dismissals);
    }

    #[inline(always)]
    fn tell(&mut self, event: Event) -> Result<(), Error> {
        self.strategy.on(event, &self.view, &mut self.decisions);
        self.has_news = true;
        self.carry_out().map(drop)
    }
}
