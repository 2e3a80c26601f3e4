//! The speedup of a program, its bound, and where the difference went.

use super::Cluster;
use super::client::Completion;
use super::thread::Losses;
use crate::runner::{Measure, Outcome, Run, Table};
use crate::units::{Seconds, counted, significant};

/// A loss below this share of the run is not worth advice.
const NOTABLE: f64 = 0.05;

pub struct Results<'a> {
    pub cluster: &'a Cluster,
    pub done: Completion,
    /// When the client was to start.
    pub start: f64,
}

impl Results<'_> {
    fn client_speed(&self) -> f64 {
        self.cluster.platform.host(self.cluster.client).speed
    }

    /// The whole program on one core of the client.
    fn sequential_seconds(&self) -> f64 {
        let program = &self.cluster.program;
        (program.serial_flops + program.parallel_flops + program.locked_flops()) / self.client_speed()
    }

    /// The flop/s of the servers' cores, fastest first, as many as there are threads.
    fn core_speeds(&self) -> Vec<f64> {
        let mut hosts: Vec<_> = self.cluster.servers.iter().map(|&host| self.cluster.platform.host(host)).collect();
        hosts.sort_by(|a, b| b.speed.total_cmp(&a.speed));
        hosts
            .iter()
            .flat_map(|host| std::iter::repeat_n(host.speed, host.cores as usize))
            .take(self.cluster.program.count)
            .collect()
    }

    /// Amdahl's law: the serial part, then the threads' work spread over those cores at no cost.
    fn amdahl_bound(&self) -> f64 {
        let (program, capacity) = (&self.cluster.program, self.core_speeds().iter().sum::<f64>());
        self.sequential_seconds()
            / (program.serial_flops / self.client_speed()
                + (program.parallel_flops + program.locked_flops()) / capacity)
    }

    fn elapsed(&self) -> f64 {
        self.done.end - self.start
    }

    /// The mean over the threads.
    fn lost(&self, account: fn(&Losses) -> f64) -> f64 {
        self.done.threads.iter().map(|thread| account(&thread.losses)).sum::<f64>() / self.done.threads.len() as f64
    }

    fn restart_time(&self) -> f64 {
        self.done.start - self.start + self.lost(|losses| losses.restarts)
    }

    pub fn report(&self, run: &Run, outcome: &mut Outcome) {
        let (Cluster { program, platform, servers, restarts, .. }, threads) = (self.cluster, &self.done.threads);
        outcome.headline("makespan", self.done.end, Measure::Time);
        outcome.headline("speedup", self.sequential_seconds() / self.elapsed(), Measure::Number);
        outcome.headline("amdahl_bound", self.amdahl_bound(), Measure::Number);
        outcome.detail("sequential_time", self.sequential_seconds(), Measure::Time);
        outcome.headline("migration_time", self.lost(|losses| losses.migration), Measure::Time);
        outcome.headline("lock_wait", self.lost(|losses| losses.lock), Measure::Time);
        outcome.detail("lock_queue_time", self.lost(|losses| losses.queue), Measure::Time);
        outcome.detail("checkpoint_time", self.lost(|losses| losses.checkpoints), Measure::Time);
        outcome.headline("restart_time", self.restart_time(), Measure::Time);
        outcome.headline("restarts", restarts.get() as f64, Measure::Count);
        outcome.detail("delegated", threads.iter().filter(|thread| thread.is_delegated).count() as f64, Measure::Count);
        if !run.metrics_only {
            let (count, client) = (counted(program.count, "thread"), platform.host_name(self.cluster.client));
            outcome
                .notes
                .push(format!("The client `{client}` migrates {count} to {}.", counted(servers.len(), "server")));
            let table = Table::new("threads", threads.len())
                .text("thread", |number| number.to_string())
                .hosts("host", platform, threads.iter().map(|thread| servers[thread.server]))
                .numbers("migration_time", Measure::Time, threads.iter().map(|thread| thread.losses.migration))
                .numbers("lock_wait", Measure::Time, threads.iter().map(|thread| thread.losses.lock))
                .numbers("end", Measure::Time, threads.iter().map(|thread| thread.end));
            outcome.tables.push(table.summary());
        }
        if run.explain {
            outcome.explanation = self.explain();
        }
    }

    fn explain(&self) -> Vec<String> {
        let (alone, elapsed) = (self.sequential_seconds(), self.elapsed());
        let verdict = if alone > elapsed { "gains from the cluster" } else { "does not gain from the cluster" };
        let mut lines = vec![format!(
            "The program {verdict}: it takes {}, and would take {} on one core of the client.",
            Seconds(elapsed),
            Seconds(alone)
        )];
        let serial = self.done.fork - self.done.start;
        if serial > 0.0 {
            lines.push(format!(
                "The serial part takes {}, so no number of servers gives a speedup above {}.",
                Seconds(serial),
                significant(alone / serial)
            ));
        }
        let last = self.done.threads.iter().map(|thread| self.done.end - thread.end).sum::<f64>()
            / self.done.threads.len() as f64;
        let mut losses = [
            (
                self.lost(|losses| losses.migration),
                "migrating",
                "Mark more of the state as transient, or give each thread more work.",
            ),
            (self.lost(|losses| losses.lock), "at the lock", self.lock_advice()),
            (self.lost(|losses| losses.checkpoints), "on checkpoints", "Take them less often."),
            (self.restart_time(), "to restarts", self.restart_advice()),
            (
                last,
                "waiting for the last one",
                "More threads, or another placement, would spread the work more evenly.",
            ),
        ];
        losses.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (seconds, what, advice) in losses.into_iter().filter(|(seconds, ..)| *seconds > NOTABLE * elapsed) {
            lines.push(format!(
                "A thread loses {} {what} on average, {} of the run. {advice}",
                Seconds(seconds),
                Measure::Share.show(seconds / elapsed)
            ));
        }
        lines
    }

    fn lock_advice(&self) -> &'static str {
        let program = &self.cluster.program;
        let moving = self.lost(|losses| losses.lock - losses.queue) * program.count as f64;
        match moving > program.locked_flops() / self.core_speeds()[0] {
            true if program.changed_bytes.is_none() && program.shared_bytes > 0.0 => {
                "Its messages outweigh its sections: send only `changed_bytes`, or enter less often."
            }
            true => "Its messages outweigh its sections: enter less often.",
            false => "Its sections run one at a time: shorten them.",
        }
    }

    fn restart_advice(&self) -> &'static str {
        match self.cluster.program.checkpoint {
            Some(_) => "Take checkpoints more often.",
            None => "With `checkpoint=SECONDS` only the lost threads would restart.",
        }
    }
}
