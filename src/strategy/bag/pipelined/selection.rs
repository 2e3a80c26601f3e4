//! Chooses the slaves to use where a link is the limit, and more slaves are behind it than it can feed.
//!
//! On a full link, a flow to a distant slave gets next to nothing beside one to a near slave. So the nearest slaves that
//! can keep the link busy are used, and they and their other links are left some time to spare.

use super::shares::period;
use crate::strategy::bag::steady::{Grade, Tiers};
use crate::strategy::bag::{Crew, Crossing, SlaveId};

/// The share of a slave or link that is used where there are enough to spare the rest.
const EASED: f64 = 0.7;
/// The share that is used where sparing more would bring in more distant slaves.
const PRESSED: f64 = 0.85;
/// The factor by which a choice may lengthen the steady state.
const TOLERANCE: f64 = 1.001;

/// The tiers of the chosen slaves, and by slave the speed that they count on: 0 for those left out.
pub(super) fn select(
    crew: &Crew,
    speeds: &[f64],
    load: impl Fn(&Crossing) -> f64,
    grades: &[Grade],
) -> (Tiers, Vec<f64>) {
    let all = Tiers::new(crew, speeds, &load);
    let (best, price) = period(grades, &all);
    let starved_tiers = all.tiers.iter().take_while(|tier| tier.level < price);
    let starved: Vec<SlaveId> = starved_tiers.flat_map(|tier| all.members(tier)).copied().collect();
    if starved.is_empty() {
        return (all, speeds.to_vec());
    }
    // `usable` is the share that may be used of the starved slaves, and of all links but the bottlenecks.
    let attempt = |usable: f64, chosen: &[SlaveId]| {
        let mut counted = speeds.to_vec();
        starved.iter().for_each(|&slave| counted[slave] = 0.0);
        chosen.iter().for_each(|&slave| counted[slave] = usable * speeds[slave]);
        let eased =
            |crossing: &Crossing| load(crossing) / if all.is_bottleneck(crossing.link, price) { 1.0 } else { usable };
        let tiers = Tiers::new(crew, &counted, eased);
        (period(grades, &tiers).0 <= best * TOLERANCE, tiers, counted)
    };
    let usable = if attempt(EASED, &starved).0 { EASED } else { 1.0 };
    let near = shortlist(&starved, |slave| crew.penalties[slave], |chosen| attempt(usable.max(PRESSED), chosen).0);
    let usable = if usable < PRESSED && !attempt(usable, &near).0 { PRESSED } else { usable };
    let suffice = |chosen: &[SlaveId]| attempt(usable, chosen).0;
    let (_, tiers, counted) = attempt(usable, &shortlist(&near, |slave| crew.slaves[slave].input.per_byte, suffice));
    (tiers, counted)
}

/// The slaves whose `drawback` is below the least limit that leaves enough of them. The limits that are tried double.
fn shortlist(
    slaves: &[SlaveId],
    drawback: impl Fn(SlaveId) -> f64,
    suffice: impl Fn(&[SlaveId]) -> bool,
) -> Vec<SlaveId> {
    let drawbacks = || slaves.iter().map(|&slave| drawback(slave));
    let (least, most) = (drawbacks().fold(f64::INFINITY, f64::min), drawbacks().fold(0.0, f64::max));
    let doublings = std::iter::successors(Some(2.0 * least), |limit| Some(2.0 * limit));
    let limits: Vec<f64> = doublings.take(64).take_while(|limit| *limit < most).collect();
    let within = |limit: f64| slaves.iter().copied().filter(|&slave| drawback(slave) <= limit).collect::<Vec<_>>();
    within(limits.get(limits.partition_point(|limit| !suffice(&within(*limit)))).copied().unwrap_or(most))
}
