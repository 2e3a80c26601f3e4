//! What a master knows of its slaves and of the network before the run.

use crate::platform::HostId;
use crate::workload::bag::Task;

/// A slave's place in its master's list, counted from 0.
pub type SlaveId = usize;

/// The figures of a slave, as the platform declares them. Profiles and other traffic are not in them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slave {
    /// Where it runs.
    pub host: HostId,
    /// Flop/s: a core, or its share of the cores if the host has more slaves than cores. Above 0.
    pub speed: f64,
    /// From the master to the slave.
    pub input: Way,
    /// From the slave to the master; free if there is no such route.
    pub output: Way,
}

/// What a message takes when it is alone on the network, under the model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Way {
    /// Seconds, whatever its size.
    pub latency: f64,
    /// Seconds for each byte.
    pub per_byte: f64,
}

impl Way {
    /// The seconds for a message of this size.
    #[inline]
    pub fn seconds(&self, bytes: f64) -> f64 {
        self.latency + bytes * self.per_byte
    }
}

impl Slave {
    /// The seconds for a task's input, computing and result, one after the other.
    #[inline]
    pub fn seconds(&self, task: &Task) -> f64 {
        let result = if task.result_bytes > 0.0 { self.output.seconds(task.result_bytes) } else { 0.0 };
        self.input.seconds(task.bytes) + task.flops / self.speed + result
    }
}

/// The load that a slave's traffic puts on a shared link, in seconds of the whole link per byte.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Crossing {
    /// Below [`Crew::link_count`].
    pub link: usize,
    pub input: f64,
    pub result: f64,
}

impl Crossing {
    #[inline]
    pub fn seconds(&self, task: &Task) -> f64 {
        self.input * task.bytes + self.result * task.result_bytes
    }
}

/// The slaves of one master.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crew {
    pub slaves: Vec<Slave>,
    pub link_count: usize,
    /// By slave: what the master hands its messages to, if not the slave itself. Numbers of forwarders, nearest first.
    pub forwarders: Vec<Vec<usize>>,
    /// By slave: its flows get shares of a link in inverse proportion to this.
    pub penalties: Vec<f64>,
    crossings: Vec<Crossing>,
    /// By slave: where its crossings end.
    ends: Vec<usize>,
}

impl Crew {
    pub fn push(&mut self, slave: Slave, forwarders: Vec<usize>, penalty: f64, crossings: &[Crossing]) {
        self.slaves.push(slave);
        self.forwarders.push(forwarders);
        self.penalties.push(penalty);
        self.crossings.extend(crossings);
        self.ends.push(self.crossings.len());
        self.link_count = crossings.iter().fold(self.link_count, |count, crossing| count.max(crossing.link + 1));
    }

    /// Each link once.
    #[inline]
    pub fn crossings(&self, slave: SlaveId) -> &[Crossing] {
        &self.crossings[slave.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[slave]]
    }
}
