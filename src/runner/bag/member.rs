//! What slaves and forwarders have in common: they start afresh when a message is lost.

use std::convert::Infallible;
use std::rc::Rc;

use smallvec::SmallVec;

use super::messages::Signal;
use super::recorder::Recorder;
use super::team::Team;
use super::{forwarder, slave};
use crate::actor::{Actor, Either, Failure, Notice, any, either};
use crate::strategy::bag::Protocol;

/// A place in a team.
#[derive(Clone)]
pub(super) struct Engagement {
    pub id: usize,
    pub team: Rc<Team>,
    pub recorder: Rc<Recorder>,
}

/// The body of a slave or forwarder. It stands by once it is stopped, since a master may need it again.
pub(super) async fn serve<A: Actor>(me: A, engagements: SmallVec<[Engagement; 1]>) -> Result<(), Failure> {
    if engagements.iter().all(|engagement| engagement.recorder.borrow().is_closed) {
        return Ok(());
    }
    loop {
        // The usual case stays in this frame, which keeps the many slaves of a large run small.
        let Err(failure) = match &engagements[..] {
            [Engagement { id, team, recorder }] if team.is_plain_slave(*id) => {
                slave::one_at_a_time(&me, *id, team, recorder).await
            }
            all => Box::pin(serve_until_reset(&me, all)).await,
        };
        if matches!(failure, Failure::NoRoute | Failure::Invalid) {
            return Err(failure);
        }
        Box::pin(recover(&me, &engagements)).await?;
    }
}

async fn recover<A: Actor>(me: &A, engagements: &[Engagement]) -> Result<(), Failure> {
    engagements.iter().for_each(|Engagement { id, team, .. }| me.tell(team.master, Signal::Cut(*id).into()));
    for Engagement { id, team, .. } in engagements {
        me.await_route(team.host_above(*id)).await?;
    }
    while me.try_notice().is_some() {}
    engagements.iter().for_each(|Engagement { id, team, .. }| me.tell(team.master, Signal::Back(*id).into()));
    Ok(())
}

async fn serve_until_reset<A: Actor>(me: &A, engagements: &[Engagement]) -> Result<Infallible, Failure> {
    if let [Engagement { id, team, recorder }] = engagements
        && *id >= team.slave_count
    {
        return forwarder::relay(me, *id, team, recorder).await;
    }
    let work = engagements.iter().map(|Engagement { id, team, recorder }| {
        Box::pin(async move {
            match team.protocol {
                Protocol::Overlapped => slave::overlapping(me, *id, team, recorder).await,
                _ => slave::one_at_a_time(me, *id, team, recorder).await,
            }
        })
    });
    let reset =
        async { while !matches!(me.notice().await, Notice::Told(word) if Signal::from(word) == Signal::Reset) {} };
    match either(reset, any(&mut work.collect())).await {
        Either::Second(Some((_, failure))) => failure,
        _ => Err(Failure::PeerGone),
    }
}
