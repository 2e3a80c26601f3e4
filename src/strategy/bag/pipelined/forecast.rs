//! When each slave and link will be free, if every link carries one message after the other at its full rate.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::strategy::bag::tournament::Tournament;
use crate::strategy::bag::{Crew, Slave, SlaveId, sort_key};
use crate::workload::bag::Task;

#[derive(Clone, Default)]
struct Clocks {
    slaves: Vec<f64>,
    links: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Forecast {
    crew: Arc<Crew>,
    /// The crew's, at the speeds that they have shown.
    pub slaves: Vec<Slave>,
    /// After all that was sent.
    sent: Clocks,
    /// After all that was sent or booked.
    booked: Clocks,
    /// By link: the least latency of its slaves, which passes before it can carry anything new.
    lags: Vec<f64>,
    /// The slaves with their booked clocks, and for each node the links that all slaves beneath it cross.
    tournament: Tournament,
    common_links: Vec<Option<SmallVec<[usize; 4]>>>,
}

impl Forecast {
    pub fn new(crew: &Arc<Crew>) -> Self {
        let clocks = Clocks { slaves: vec![0.0; crew.slaves.len()], links: vec![0.0; crew.link_count] };
        let mut lags = vec![f64::INFINITY; crew.link_count];
        for (id, slave) in crew.slaves.iter().enumerate() {
            crew.crossings(id)
                .iter()
                .for_each(|crossing| lags[crossing.link] = lags[crossing.link].min(slave.input.latency));
        }
        let mut forecast =
            Self { crew: Arc::clone(crew), sent: clocks.clone(), booked: clocks, lags, ..Self::default() };
        forecast.set_slaves(crew.slaves.clone());
        forecast
    }

    /// Slaves that share their busiest links stand side by side in the tournament, the fastest first.
    pub fn set_slaves(&mut self, slaves: Vec<Slave>) {
        let links_of =
            |slave| self.crew.crossings(slave).iter().map(|crossing| crossing.link).collect::<SmallVec<[_; 4]>>();
        let mut users = vec![0_usize; self.crew.link_count];
        (0..slaves.len()).flat_map(links_of).for_each(|link| users[link] += 1);
        let mut order: Vec<SlaveId> = (0..slaves.len()).collect();
        order.sort_by_cached_key(|&slave| {
            let mut shared = links_of(slave);
            shared.retain(|link| users[*link] > 1);
            shared.sort_unstable_by_key(|link| (!users[*link], *link));
            (shared, !sort_key(slaves[slave].speed))
        });
        self.tournament = Tournament::new(&slaves, order);
        self.common_links = self
            .tournament
            .fold(links_of, |left, right| left.iter().filter(|link| right.contains(link)).copied().collect());
        self.slaves = slaves;
        (0..self.slaves.len()).for_each(|slave| self.tournament.set_ready(slave, self.booked.slaves[slave]));
    }

    /// When the slave will have computed all that is booked for it. Infinite while it is down.
    pub fn free_at(&self, slave: SlaveId) -> f64 {
        self.booked.slaves[slave]
    }

    /// When the first byte of a new message to the slave can move.
    pub fn slot(&self, slave: SlaveId, now: f64) -> f64 {
        self.booked.slot(&self.crew, slave, now)
    }

    /// The slave that would be first to end the task.
    pub fn best(&self, task: &Task, now: f64) -> Option<SlaveId> {
        let [best] = self.tournament.best(|node, terms| {
            let Some(links) = &self.common_links[node] else { return f64::INFINITY };
            let slot = links.iter().fold(now + terms.latency, |slot, link| slot.max(self.booked.links[*link]));
            terms.ready.max(slot + task.bytes * terms.per_byte) + terms.later_seconds(task)
        });
        best.map(|(_, slave)| slave)
    }

    /// When the slave would have computed `load`, and returned its result.
    pub fn end(&self, slave: SlaveId, load: &Task, now: f64) -> f64 {
        let figures = &self.slaves[slave];
        let result = if load.result_bytes > 0.0 { figures.output.seconds(load.result_bytes) } else { 0.0 };
        let arrival = self.slot(slave, now) + load.bytes * figures.input.per_byte;
        self.free_at(slave).max(arrival) + load.flops / figures.speed + result
    }

    pub fn book(&mut self, slave: SlaveId, load: &Task, now: f64) {
        self.booked.add(&self.crew, &self.lags, (slave, &self.slaves[slave]), load, now);
        self.tournament.set_ready(slave, self.booked.slaves[slave]);
    }

    /// Notes that something booked has left, and returns when it should arrive.
    pub fn send(&mut self, slave: SlaveId, load: &Task, now: f64) -> f64 {
        self.sent.add(&self.crew, &self.lags, (slave, &self.slaves[slave]), load, now)
    }

    /// Forgets all that was booked but not sent.
    pub fn unbook(&mut self) {
        self.booked.clone_from(&self.sent);
        (0..self.slaves.len()).for_each(|slave| self.tournament.set_ready(slave, self.booked.slaves[slave]));
    }

    /// Forgets that the links are busy.
    pub fn free_links(&mut self) {
        self.sent.links.fill(0.0);
    }

    /// When the slave will have computed all that was sent to it.
    pub fn sent_until(&self, slave: SlaveId) -> f64 {
        self.sent.slaves[slave]
    }

    /// Corrects [`sent_until`](Self::sent_until). What is booked for the slave takes `booked_seconds` more.
    pub fn correct(&mut self, slave: SlaveId, sent_until: f64, booked_seconds: f64) {
        self.sent.slaves[slave] = sent_until;
        self.booked.slaves[slave] = match self.booked.slaves[slave] {
            booked if booked_seconds > 0.0 && booked.is_finite() => booked.max(sent_until + booked_seconds),
            _ => sent_until,
        };
        self.tournament.set_ready(slave, self.booked.slaves[slave]);
    }
}

impl Clocks {
    fn slot(&self, crew: &Crew, slave: SlaveId, now: f64) -> f64 {
        let earliest = now + crew.slaves[slave].input.latency;
        crew.crossings(slave).iter().fold(earliest, |slot, crossing| slot.max(self.links[crossing.link]))
    }

    fn add(&mut self, crew: &Crew, lags: &[f64], (slave, figures): (SlaveId, &Slave), load: &Task, now: f64) -> f64 {
        let arrival = self.slot(crew, slave, now) + load.bytes * figures.input.per_byte;
        self.slaves[slave] = self.slaves[slave].max(arrival) + load.flops / figures.speed;
        for crossing in crew.crossings(slave) {
            self.links[crossing.link] =
                self.links[crossing.link].max(now + lags[crossing.link]) + crossing.seconds(load);
        }
        arrival
    }
}
