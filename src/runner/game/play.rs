//! One process that plays for all: it makes the updates, and moves them between the hosts.
//!
//! An update travels in one or two legs. Before each it may have to wait, for the sender's window or for earlier updates of
//! its author. A newer one then takes its place, so at most one waits for each player and leg.

use std::collections::VecDeque;
use std::sync::Arc;

use rand::RngExt;

use super::Game;
use super::map::{Attendance, Map};
use super::regions::Regions;
use super::results::Tally;
use crate::actor::{Activity, Actor, Either, Failure, Notice, Simulated, either};
use crate::engine::pool::Pool;
use crate::random::{Purpose, Seed};
use crate::strategy::game::Relay;
use crate::units::{Bytes, Seconds};

/// The legs: from the author to the relay, and on to those who see the author.
const INWARD: usize = 0;
const OUTWARD: usize = 1;

/// The latest update of a player, which also brings the news of those that it has replaced.
#[derive(Clone, Copy, Default)]
struct Update {
    made: f64,
    /// How many it stands for; 0 if there is none.
    count: u32,
    /// The peer that is to send it.
    sender: u32,
}

/// One leg of one player's updates.
#[derive(Clone, Copy, Default)]
struct Lane {
    waiting: Update,
    under_way: u32,
    is_queued: bool,
}

#[derive(Default)]
struct Outbox {
    under_way: u32,
    /// Players and legs that wait for the window, oldest first.
    queue: VecDeque<(u32, u8)>,
}

/// The messages that carry one update over one leg.
#[derive(Clone, Copy, Default)]
struct Burst {
    update: Update,
    author: u32,
    leg: u8,
    /// Where an inward one goes.
    relay: u32,
    left: u32,
}

#[derive(Clone, Copy)]
enum Cargo {
    Burst(u32),
    Region(u32),
}

struct Play {
    me: Simulated,
    game: Arc<Game>,
    relay: Relay,
    map: Map,
    attendance: Attendance,
    regions: Option<Regions>,
    lanes: Vec<[Lane; 2]>,
    outboxes: Vec<Outbox>,
    bursts: Pool<Burst>,
    flights: Pool<Option<(<Simulated as Actor>::Pending, Cargo)>>,
    /// The peers that a burst goes to; kept for its buffer.
    audience: Vec<usize>,
    tally: Tally,
}

pub async fn play(me: Simulated, game: Arc<Game>, relay: Relay, seed: Seed) -> Result<Tally, Failure> {
    let (rules, start) = (game.rules, me.now().0);
    let mut random = seed.stream(Purpose::Workload, 0);
    let mut phases: Vec<f64> = (0..rules.players).map(|_| random.random::<f64>() * rules.period).collect();
    phases.sort_unstable_by(f64::total_cmp);
    let mut play = Play::new(me, game, relay, seed);
    for round in (0..).map(|round| f64::from(round) * rules.period).take_while(|&round| round < rules.seconds) {
        play.serve_until(start + round).await?;
        play.survey(round);
        for (player, phase) in phases.iter().enumerate().take_while(|(_, phase)| round + *phase < rules.seconds) {
            play.serve_until(start + round + phase).await?;
            play.make_update(player);
        }
    }
    play.serve_until(start + rules.seconds).await?;
    while play.flights.len() > 0 {
        let notice = play.me.notice().await;
        play.land(notice).await;
    }
    (play.tally.joins, play.tally.leaves) = (play.attendance.joins, play.attendance.leaves);
    (play.tally.start, play.tally.end) = (start, play.me.now().0);
    play.tally.delays.close();
    Ok(play.tally)
}

impl Play {
    fn new(me: Simulated, game: Arc<Game>, relay: Relay, seed: Seed) -> Self {
        let (rules, peers) = (&game.rules, game.peers.all.len());
        Self {
            me,
            relay,
            map: Map::new(rules, &mut seed.stream(Purpose::Workload, 1)),
            attendance: Attendance::new(rules, seed.stream(Purpose::Workload, 2)),
            regions: if let Relay::Regions { players } = relay {
                Some(Regions::new(rules.players, players))
            } else {
                None
            },
            lanes: vec![Default::default(); rules.players],
            outboxes: (0..peers).map(|_| Outbox::default()).collect(),
            bursts: Pool::default(),
            flights: Pool::default(),
            audience: Vec::new(),
            tally: Tally::new(peers),
            game,
        }
    }

    async fn serve_until(&mut self, date: f64) -> Result<(), Failure> {
        let mut timer = self.me.sleep(Seconds(date - self.me.now().0));
        loop {
            match either(self.me.notice(), &mut timer).await {
                Either::First(notice) => self.land(notice).await,
                Either::Second(slept) => return slept,
            }
        }
    }

    /// Moves the players on to so many seconds into the game. One whose host is off is out of it.
    fn survey(&mut self, seconds: f64) {
        let (rules, peers) = (&self.game.rules, &self.game.peers);
        let is_up = |peer: usize| self.me.is_up(peers.all[peer].host);
        self.map.survey(rules.speed * seconds, |player| {
            self.attendance.is_in(player, seconds) && is_up(peers.of_player(player))
        });
        let hand_overs = self.regions.as_mut().map(|regions| regions.elect(&self.map, rules.players, peers, is_up));
        for hand_over in hand_overs.unwrap_or_default() {
            self.tally.hand_overs += 1;
            let bytes = self.game.rules.bytes * f64::from(hand_over.players);
            self.launch(hand_over.from, hand_over.to, bytes, Cargo::Region(hand_over.region as u32));
        }
    }

    fn make_update(&mut self, player: usize) {
        if self.map.place(player).is_some() {
            self.tally.updates += 1;
            let update = Update { made: self.me.now().0, count: 1, sender: self.game.peers.of_player(player) as u32 };
            self.offer(player, if self.relay == Relay::Direct { OUTWARD } else { INWARD }, update);
        }
    }

    /// Lets an update wait for a leg, in place of any that does.
    fn offer(&mut self, author: usize, leg: usize, update: Update) {
        let lane = &mut self.lanes[author][leg];
        let Update { made, count, sender } = lane.waiting;
        lane.waiting = if count == 0 {
            update
        } else {
            self.tally.replaced += 1;
            Update {
                made: made.max(update.made),
                count: count + update.count,
                sender: if lane.is_queued { sender } else { update.sender },
            }
        };
        self.advance(author, leg);
    }

    /// Sends what waits in a lane, or queues it for the window, unless too many of its updates are under way.
    fn advance(&mut self, author: usize, leg: usize) {
        let lane = &mut self.lanes[author][leg];
        if lane.waiting.count == 0 || lane.is_queued || lane.under_way >= self.game.peers.depth {
            return;
        }
        let sender = lane.waiting.sender as usize;
        let outbox = &mut self.outboxes[sender];
        if outbox.queue.is_empty() && outbox.under_way < self.game.peers.all[sender].window {
            self.send(author, leg);
        } else {
            lane.is_queued = true;
            outbox.queue.push_back((author as u32, leg as u8));
        }
    }

    fn send(&mut self, author: usize, leg: usize) {
        let lane = &mut self.lanes[author][leg];
        let (update, peers) = (std::mem::take(&mut lane.waiting), &self.game.peers);
        let (sender, mut audience) = (update.sender as usize, std::mem::take(&mut self.audience));
        lane.is_queued = false;
        audience.clear();
        let relay = if leg == INWARD { self.relay_of(author).unwrap_or(sender) } else { sender };
        if leg == OUTWARD {
            self.map.look_around(author, |player, _| audience.push(peers.of_player(player as usize)));
        } else if relay == sender {
            self.audience = audience;
            return self.offer(author, OUTWARD, update);
        } else {
            audience.push(relay);
        }
        let id =
            self.bursts.insert(Burst { update, author: author as u32, leg: leg as u8, relay: relay as u32, left: 0 });
        for &peer in &audience {
            if peer == sender {
                // Players on one host need no network.
                self.tally.messages += 1;
                self.deliver(update);
            } else {
                self.bursts[id].left += 1;
                self.launch(sender, peer, self.game.rules.bytes, Cargo::Burst(id));
            }
        }
        self.audience = audience;
        self.outboxes[sender].under_way += self.bursts[id].left;
        if self.bursts[id].left == 0 { self.bursts.free(id) } else { self.lanes[author][leg].under_way += 1 }
    }

    fn relay_of(&self, author: usize) -> Option<usize> {
        match &self.regions {
            Some(regions) => {
                regions.coordinator(self.map.place(author)?).map(|player| self.game.peers.of_player(player))
            }
            None => Some(self.game.peers.server()),
        }
    }

    fn launch(&mut self, from: usize, to: usize, bytes: f64, cargo: Cargo) {
        let peers = &self.game.peers.all;
        let (id, transfer) = (self.flights.claim(), self.me.transfer(peers[from].host, peers[to].host, Bytes(bytes)));
        transfer.announce(id.into());
        self.flights[id] = Some((transfer, cargo));
        self.tally.messages += 1;
        self.tally.sent[from] += bytes;
    }

    /// Takes the message that a notice is about. It is over, so this never waits.
    async fn land(&mut self, notice: Notice) {
        let Notice::Over(id) = notice else { return };
        let Some((transfer, cargo)) = self.flights[id as u32].take() else { return };
        self.flights.free(id as u32);
        let has_arrived = transfer.await.is_ok();
        match cargo {
            Cargo::Burst(id) => self.land_update(id, has_arrived),
            Cargo::Region(region) => self.regions.iter_mut().for_each(|regions| regions.inherit(region as usize)),
        }
    }

    fn land_update(&mut self, id: u32, has_arrived: bool) {
        self.bursts[id].left -= 1;
        let Burst { update, author, leg, relay, left } = self.bursts[id];
        let (author, leg, sender) = (author as usize, usize::from(leg), update.sender as usize);
        match (leg, has_arrived) {
            (INWARD, true) => self.offer(author, OUTWARD, Update { sender: relay, ..update }),
            (INWARD, false) => self.map.look_around(author, |_, _| self.tally.lost += u64::from(update.count)),
            (_, true) => self.deliver(update),
            (_, false) => self.tally.lost += u64::from(update.count),
        }
        self.outboxes[sender].under_way -= 1;
        while self.outboxes[sender].under_way < self.game.peers.all[sender].window
            && let Some((author, leg)) = self.outboxes[sender].queue.pop_front()
        {
            self.send(author as usize, leg.into());
        }
        if left == 0 {
            self.bursts.free(id);
            self.lanes[author][leg].under_way -= 1;
            self.advance(author, leg);
        }
    }

    /// The delay of a replaced update lasts until the news of it arrives, so that replacing hides no lateness.
    fn deliver(&mut self, update: Update) {
        let (rules, age) = (&self.game.rules, self.me.now().0 - update.made);
        for older in 0..update.count {
            self.tally.add_delay(age + f64::from(older) * rules.period, rules.deadline);
        }
    }
}
