//! Checks a strategy's decisions and carries them out.

use std::ops::Range;

use super::{Desk, Stop};
use crate::diagnostic::{Diagnostic, Error};
use crate::runner::bag::messages::{Command, Job, Jobs, Thief};
use crate::strategy::bag::{Decision, Event, Protocol, SlaveId, TaskId};
use crate::units::Seconds;

impl Desk {
    /// Returns whether anything was decided that concerns a slave.
    #[inline]
    pub(super) fn carry_out(&mut self) -> Result<bool, Error> {
        if self.decisions.list.is_empty() { Ok(false) } else { self.carry_out_all() }
    }

    fn carry_out_all(&mut self) -> Result<bool, Error> {
        if let [Decision::SendFirst { count, slave }] = self.decisions.list[..] {
            self.decisions.list.clear();
            return self.send_first(count, slave);
        }
        self.carry_out_several()
    }

    #[inline(never)]
    fn carry_out_several(&mut self) -> Result<bool, Error> {
        let (mut list, mut has_acted) = (std::mem::take(&mut self.decisions.list), false);
        for decision in list.drain(..) {
            match decision {
                Decision::SendFirst { count, slave } => has_acted |= self.send_first(count, slave)?,
                Decision::Pack { tasks } => self.pack(tasks)?,
                Decision::Send { slave } => has_acted |= self.send_packed(slave)?,
                Decision::WakeAt { date } if date.is_nan() => return Err(self.misuse("asked to be woken at no date")),
                Decision::WakeAt { date } => self.wake_date = Some(date).filter(|date| date.is_finite()),
                Decision::Copy { task, slave } => (self.copy(task, slave)?, has_acted = true).0,
                Decision::Cancel { task, slave } => (self.cancel(task, slave)?, has_acted = true).0,
                Decision::Steal { victim, thief } => (self.steal(victim, thief)?, has_acted = true).0,
            }
        }
        self.decisions.list = list;
        Ok(has_acted)
    }

    #[cold]
    fn misuse(&self, what: impl std::fmt::Display) -> Error {
        Diagnostic::error(format!("at {} the strategy {what}", Seconds(self.view.now)))
            .help("a strategy can check its decisions with the view's `is_waiting` and `is_up`")
            .into()
    }

    #[inline]
    fn check_up(&self, slave: SlaveId) -> Result<(), Error> {
        match self.view.is_up(slave) {
            true => Ok(()),
            false if slave < self.files.len() => Err(self.misuse(format_args!("chose slave {slave}, which is down"))),
            false => Err(self.misuse(format_args!("chose slave {slave}, but the last is {}", self.files.len() - 1))),
        }
    }

    fn check_overlapped(&self, slave: SlaveId) -> Result<(), Error> {
        if self.protocol != Protocol::Overlapped {
            return Err(self.misuse("copied, cancelled or stole a task, which only the `Overlapped` protocol allows"));
        }
        self.check_up(slave)
    }

    #[inline(always)]
    fn send_first(&mut self, count: u32, slave: SlaveId) -> Result<bool, Error> {
        for _ in 0..count {
            let Some(task) = self.view.first_waiting() else { break };
            self.view.take(task);
            if count == 1 && self.view.is_up(slave) {
                // The usual message, of one task, is made in place.
                self.entrust(slave, task..task + 1);
                self.post(slave, Command::Work([Job::new(task..task + 1, self.actual.get(task))].into()));
                return Ok(true);
            }
            self.add_to_packed(task);
        }
        self.send_packed(slave)
    }

    fn pack(&mut self, tasks: Range<TaskId>) -> Result<(), Error> {
        for task in tasks {
            if !self.view.take(task) {
                return Err(self.misuse(format_args!("assigned task {task}, which is not waiting")));
            }
            self.add_to_packed(task);
        }
        Ok(())
    }

    #[inline]
    fn add_to_packed(&mut self, task: TaskId) {
        match self.packed.last_mut() {
            Some(last) if last.tasks.end == task && self.actual.are_equal() => last.tasks.end += 1,
            _ => self.packed.push(Job::new(task..task + 1, self.actual.get(task))),
        }
    }

    #[inline]
    fn send_packed(&mut self, slave: SlaveId) -> Result<bool, Error> {
        self.check_up(slave)?;
        let jobs: Jobs = std::mem::take(&mut self.packed);
        if jobs.is_empty() {
            return Ok(false);
        }
        jobs.iter().for_each(|job| self.entrust(slave, job.tasks.clone()));
        self.post(slave, Command::Work(jobs));
        Ok(true)
    }

    /// Enters tasks in a slave's file.
    #[inline(always)]
    pub(super) fn entrust(&mut self, slave: SlaveId, tasks: Range<TaskId>) {
        let file = &mut self.files[slave];
        file.held.push(tasks.clone());
        self.view.held_count += tasks.len() as u64;
        self.unstopped += usize::from(std::mem::take(&mut file.stop) == Stop::Delivered);
        self.dismissals = None;
        self.view.occupy(slave, tasks);
    }

    fn copy(&mut self, task: TaskId, slave: SlaveId) -> Result<(), Error> {
        self.check_overlapped(slave)?;
        if task >= self.view.released() || self.view.is_waiting(task) {
            return Err(self.misuse(format_args!("copied task {task}, which no slave has")));
        }
        *self.copies.entry(task).or_default() += 1;
        self.add_to_packed(task);
        self.send_packed(slave).map(drop)
    }

    fn cancel(&mut self, task: TaskId, slave: SlaveId) -> Result<(), Error> {
        self.check_overlapped(slave)?;
        if self.let_go(slave, task..task.saturating_add(1)) == 0 {
            return Err(self.misuse(format_args!("cancelled task {task} on slave {slave}, which does not hold it")));
        }
        self.post(slave, Command::Cancel(task));
        if self.put_back(task) {
            self.tell(Event::Ready(task..task + 1))?;
        }
        self.offer(slave)
    }

    fn steal(&mut self, victim: SlaveId, thief: SlaveId) -> Result<(), Error> {
        self.check_overlapped(victim).and(self.check_up(thief))?;
        // A slave that awaits loot may hold tasks that are still in another's file.
        let awaits_loot = |slave: SlaveId| {
            self.files[slave].robbing.is_some_and(|(other, failures)| self.files[other].failures == failures)
        };
        if victim == thief || awaits_loot(victim) || awaits_loot(thief) {
            return self.tell(Event::Stolen { victim, thief, count: 0 });
        }
        self.files[thief].robbing = Some((victim, self.files[victim].failures));
        let directly = self.shortcuts.allow(victim, thief);
        self.post(
            victim,
            Command::Yield { thief: Thief { slave: thief, failures: self.files[thief].failures }, directly },
        );
        Ok(())
    }
}
