//! A thread on its server.

use std::cell::{Cell, RefCell};
use std::future::{pending, poll_fn};
use std::rc::Rc;
use std::task::Poll;

use super::Cluster;
use super::loads::Loads;
use super::lock::Lock;
use crate::actor::{Actor, Either, Failure, Notice, ProcessId, Simulated, either};
use crate::platform::HostId;
use crate::units::{Bytes, Flops, Seconds};

/// One start of the program: all that is lost when everything restarts.
pub struct Attempt {
    pub cluster: Rc<Cluster>,
    pub client: ProcessId,
    pub lock: RefCell<Lock>,
    /// By server, the version of the shared data that it has.
    pub copies: Vec<Cell<Option<u64>>>,
    pub loads: Option<Rc<Loads>>,
    pub threads: Vec<Cell<Thread>>,
}

/// How far a thread has come.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    sections: usize,
    /// Since the last section.
    flops: f64,
}

/// The seconds that a thread has spent on other things than computing.
#[derive(Clone, Copy, Default)]
pub struct Losses {
    /// Its state going out, and its result coming back.
    pub migration: f64,
    /// Entering and leaving.
    pub lock: f64,
    /// The part of that in the queue.
    pub queue: f64,
    pub checkpoints: f64,
    /// From its last checkpoint until it is sent out again.
    pub restarts: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Thread {
    pub server: usize,
    /// Whether its server has taken it, and counts it as load.
    pub is_settled: bool,
    /// Set where it has ended only to go on at `server`, coming from this host.
    pub handed_on_by: Option<HostId>,
    pub is_delegated: bool,
    /// The last checkpoint: the progress, the losses until then, and its date.
    pub saved: (Progress, Losses, f64),
    pub losses: Losses,
    pub end: f64,
}

impl Attempt {
    pub fn edit(&self, thread: usize, change: impl FnOnce(&mut Thread)) {
        let mut record = self.threads[thread].get();
        change(&mut record);
        self.threads[thread].set(record);
    }
}

/// Runs a thread whose state comes from the host `origin`. If the client is lost, it gives up after the timeout.
pub async fn run(me: Simulated, attempt: Rc<Attempt>, number: usize, origin: HostId) -> Result<(), Failure> {
    let cluster = &attempt.cluster;
    me.watch(attempt.client);
    // Taking every notice, this also has the thread woken when it is granted the lock.
    let abandonment = async {
        while me.is_running(attempt.client) && !matches!(me.notice().await, Notice::Ended(..)) {}
        me.sleep(Seconds(cluster.program.timeout)).await
    };
    let work = async {
        let result = Life { me: &me, attempt: &attempt, number, server: attempt.threads[number].get().server }
            .live(origin)
            .await;
        if me.is_running(attempt.client) && me.is_up(cluster.client) { result } else { pending().await }
    };
    match either(abandonment, work).await {
        Either::First(_) => {
            cluster.given_up.set(Some(me.now()));
            Err(Failure::Timeout)
        }
        Either::Second(result) => result,
    }
}

struct Life<'a> {
    me: &'a Simulated,
    attempt: &'a Attempt,
    number: usize,
    server: usize,
}

impl Life<'_> {
    async fn live(&self, origin: HostId) -> Result<(), Failure> {
        let (program, record) = (&self.attempt.cluster.program, self.attempt.threads[self.number].get());
        let arrival = self.me.transfer(origin, self.me.host(), Bytes(program.shipped_bytes));
        self.timed(|losses| &mut losses.migration, arrival).await?;
        if let Some(loads) = &self.attempt.loads {
            if let Some(server) = (!record.is_delegated).then(|| loads.hand_on(self.me, self.server)).flatten() {
                let handed_on_by = Some(self.me.host());
                self.attempt.edit(self.number, |thread| {
                    *thread = Thread { server, handed_on_by, is_delegated: true, ..*thread }
                });
                return Ok(());
            }
            loads.change(self.me, self.server, 1);
        }
        self.attempt.edit(self.number, |thread| thread.is_settled = true);
        self.work(record.saved.0).await?;
        self.timed(|losses| &mut losses.migration, self.send(program.result_bytes)).await
    }

    async fn work(&self, mut progress: Progress) -> Result<(), Failure> {
        let Cluster { program, platform, .. } = &*self.attempt.cluster;
        let interval = program
            .checkpoint
            .map(|seconds| seconds * platform.host(self.me.host()).speed)
            .filter(|flops| *flops > 0.0);
        let (stretch, mut until_due) = (program.stretch_flops(), interval.unwrap_or(f64::INFINITY));
        loop {
            let left = (stretch - progress.flops).max(0.0);
            // A checkpoint that falls at the end of a stretch, but for rounding, is left for the next.
            if until_due < left - 1e-9 * stretch || until_due < 0.0 && progress.sections < program.sections {
                self.me.compute(Flops(until_due.max(0.0))).await?;
                progress.flops += until_due.max(0.0);
                self.save(progress).await?;
                until_due = interval.unwrap_or(f64::INFINITY);
                continue;
            }
            self.me.compute(Flops(left)).await?;
            if progress.sections == program.sections {
                return Ok(());
            }
            self.section().await?;
            until_due -= left + program.section_flops;
            progress = Progress { sections: progress.sections + 1, flops: 0.0 };
        }
    }

    async fn save(&self, progress: Progress) -> Result<(), Failure> {
        self.timed(|losses| &mut losses.checkpoints, self.send(self.attempt.cluster.program.shipped_bytes)).await?;
        self.attempt.edit(self.number, |thread| thread.saved = (progress, thread.losses, self.me.now().0));
        Ok(())
    }

    async fn section(&self) -> Result<(), Failure> {
        let program = &self.attempt.cluster.program;
        for _ in 0..program.nesting {
            self.timed(|losses| &mut losses.lock, self.enter()).await?;
        }
        self.me.compute(Flops(program.section_flops)).await?;
        for _ in 0..program.nesting {
            self.timed(|losses| &mut losses.lock, self.leave()).await?;
        }
        Ok(())
    }

    /// An empty request goes to the client. The grant brings the shared data, if the server's copy is older.
    async fn enter(&self) -> Result<(), Failure> {
        let (Attempt { lock, cluster, copies, .. }, id) = (self.attempt, self.me.id());
        if lock.borrow().is_held_by(id) {
            lock.borrow_mut().ask(id);
            return Ok(());
        }
        self.send(0.0).await?;
        lock.borrow_mut().ask(id);
        let turn = poll_fn(|_| if lock.borrow().is_held_by(id) { Poll::Ready(Ok(())) } else { Poll::Pending });
        self.timed(|losses| &mut losses.queue, turn).await?;
        let behind = copies[self.server].get().map(|copy| lock.borrow().version - copy);
        self.me.transfer(cluster.client, self.me.host(), Bytes(cluster.program.bytes_to_catch_up(behind))).await
    }

    /// The lock is free once the client has the new version.
    async fn leave(&self) -> Result<(), Failure> {
        let Attempt { lock, cluster, copies, .. } = self.attempt;
        if lock.borrow_mut().leave_inner() {
            return Ok(());
        }
        self.send(cluster.program.bytes_to_catch_up(Some(1))).await?;
        let lock = &mut *lock.borrow_mut();
        lock.version += 1;
        copies[self.server].set(Some(lock.version));
        lock.pass_on(self.me);
        Ok(())
    }

    fn send(&self, bytes: f64) -> <Simulated as Actor>::Pending {
        self.me.transfer(self.me.host(), self.attempt.cluster.client, Bytes(bytes))
    }

    async fn timed(
        &self,
        account: fn(&mut Losses) -> &mut f64,
        step: impl Future<Output = Result<(), Failure>>,
    ) -> Result<(), Failure> {
        let start = self.me.now().0;
        step.await?;
        self.attempt.edit(self.number, |thread| *account(&mut thread.losses) += self.me.now().0 - start);
        Ok(())
    }
}
