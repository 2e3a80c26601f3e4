//! A forwarder: it hands on one order at a time, and passes back what its slaves say.

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};

use rustc_hash::FxHashSet;

use super::messages::{Command, News, Order, Report, Signal};
use super::recorder::Recorder;
use super::slave::poll_now;
use super::team::Team;
use crate::actor::{Actor, Failure, Notice};
use crate::strategy::bag::SlaveId;
use crate::units::Bytes;

/// Goes on until it loses a message to or from above.
pub(super) async fn relay<A: Actor>(
    me: &A,
    id: usize,
    team: &Team,
    recorder: &Recorder,
) -> Result<Infallible, Failure> {
    let mut state = Forwarder {
        me,
        id,
        team,
        recorder,
        incoming: None,
        outgoing: None,
        from_below: me.recv(team.members[id].reports),
        to_above: Vec::new(),
        down: FxHashSet::default(),
    };
    poll_fn(|context| state.advance(context).map_or_else(|failure| Poll::Ready(Err(failure)), |()| Poll::Pending)).await
}

struct Forwarder<'a, A: Actor> {
    me: &'a A,
    id: usize,
    team: &'a Team,
    recorder: &'a Recorder,
    /// It asks for the next order only when it is rid of the last.
    incoming: Option<A::Incoming<Order>>,
    /// With its slave, and whether it is a stop.
    outgoing: Option<(A::Pending, SlaveId, bool)>,
    from_below: A::Incoming<Report>,
    to_above: Vec<A::Pending>,
    /// The slaves whose orders it drops.
    down: FxHashSet<SlaveId>,
}

impl<A: Actor> Forwarder<'_, A> {
    /// Does all that can be done at this date.
    fn advance(&mut self, context: &mut Context) -> Result<(), Failure> {
        while let Poll::Ready(notice) = Pin::new(&mut self.me.notice()).poll(context) {
            let Notice::Told(word) = notice else { continue };
            match Signal::from(word) {
                Signal::Reset => return Err(Failure::PeerGone),
                Signal::Back(slave) => _ = self.down.remove(&slave),
                Signal::Cut(slave) => {
                    self.down.insert(slave);
                    // An order that is on its way to another forwarder is left for that one to drop.
                    let is_stranded =
                        self.team.members[slave].parent == Some(self.id) || !self.is_next_hop_alive(slave);
                    self.outgoing.take_if(|(_, addressee, _)| *addressee == slave && is_stranded);
                }
            }
        }
        self.pass_down(context)?;
        self.pass_up(context)
    }

    fn is_next_hop_alive(&self, slave: SlaveId) -> bool {
        self.me.is_running(self.team.members[self.team.next_hop(Some(self.id), slave)].process)
    }

    fn pass_down(&mut self, context: &mut Context) -> Result<(), Failure> {
        loop {
            if let Some((activity, slave, is_stop)) = &mut self.outgoing {
                match Pin::new(activity).poll(context) {
                    Poll::Pending => return Ok(()),
                    Poll::Ready(Ok(())) if *is_stop => self.me.stand_by(),
                    Poll::Ready(Ok(())) => {}
                    Poll::Ready(Err(_)) => {
                        let child = self.team.next_hop(Some(self.id), *slave);
                        self.me.tell(self.team.members[child].process, Signal::Reset.into());
                    }
                }
                self.outgoing = None;
            }
            let incoming = self.incoming.get_or_insert_with(|| self.me.recv(self.team.members[self.id].inbox));
            let Some(order) = poll_now(Some(incoming), context)? else { return Ok(()) };
            self.incoming = None;
            self.me.resume();
            let (slave, bytes, is_stop) = (order.slave, order.bytes(), matches!(order.command, Command::Stop));
            self.recorder.borrow_mut().bytes_moved += bytes;
            if !self.down.contains(&slave) {
                let inbox = self.team.members[self.team.next_hop(Some(self.id), slave)].inbox;
                self.outgoing = Some((self.me.send(inbox, order, Bytes(bytes)), slave, is_stop));
            }
        }
    }

    fn pass_up(&mut self, context: &mut Context) -> Result<(), Failure> {
        while let Poll::Ready(received) = Pin::new(&mut self.from_below).poll(context) {
            self.from_below = self.me.recv(self.team.members[self.id].reports);
            // The sender of a lost report knows of the loss, and deals with it.
            let Ok(report) = received else { continue };
            let mailbox = match report.news {
                News::Request => self.team.requests_from(self.id),
                _ => self.team.reports_from(self.id, report.slave),
            };
            let bytes = report.bytes;
            self.recorder.borrow_mut().bytes_moved += bytes;
            self.to_above.push(self.me.send(mailbox, report, Bytes(bytes)));
        }
        let mut outcome = Ok(());
        self.to_above.retain_mut(|activity| {
            let polled = poll_now(Some(activity), context);
            outcome = outcome.and(polled.map(drop));
            polled == Ok(None)
        });
        outcome
    }
}
