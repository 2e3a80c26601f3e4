//! Simulated annealing over whole simulations.

use super::Trials;
use super::candidate::Candidate;
use super::moves::{Mover, Survey};
use crate::diagnostic::Error;
use crate::strategy::workflow::Schedule;

/// So many of the best starts share this part of the budget, and the winner gets the rest.
const RACERS: usize = 3;
const RACE_SHARE: f64 = 0.3;
/// The first temperature, in the makespan's share of one task, and the last one over the first.
const HEAT: f64 = 0.7;
const COOLING: f64 = 0.03;
/// With fewer steps for each task than this, there is no time to recover from the full heat.
const AMPLE_STEPS_PER_TASK: f64 = 300.0;
/// The evaluations that turn the best candidate into a plan.
const RESERVE: u64 = 2;

/// A candidate, and what its simulation showed.
#[derive(Clone, Default)]
struct State {
    candidate: Candidate,
    makespan: f64,
    energy: f64,
    survey: Survey,
}

/// What annealing lowers. Most moves leave the makespan as it is, and the ends of all tasks tell which lead somewhere.
fn energy(schedule: &Schedule) -> f64 {
    let squares = schedule.runs.iter().map(|run| run.end * run.end).sum::<f64>();
    schedule.makespan + (squares / schedule.runs.len() as f64).sqrt()
}

/// Spends what is left of the budget, and submits the best that it finds.
pub(super) fn improve(mut mover: Mover, starts: Vec<Candidate>, trials: &mut Trials) -> Result<(), Error> {
    let mut states = Vec::new();
    for mut candidate in starts {
        if trials.left > RESERVE
            && let Some(schedule) = trials.run(&mut candidate)?
        {
            let mut state =
                State { candidate, makespan: schedule.makespan, energy: energy(schedule), ..State::default() };
            mover.survey(schedule, &mut state.survey);
            states.push(state);
        }
    }
    states.sort_by(|a, b| a.makespan.total_cmp(&b.makespan));
    let steps = (trials.left.saturating_sub(RESERVE) as f64 * RACE_SHARE) as u64 / RACERS as u64;
    let raced = states.into_iter().take(RACERS).map(|state| anneal(&mut mover, state, steps, trials));
    let raced = raced.collect::<Result<Vec<_>, _>>()?;
    let Some(winner) = raced.into_iter().min_by(|a, b| a.makespan.total_cmp(&b.makespan)) else { return Ok(()) };
    let mut best = anneal(&mut mover, winner, trials.left.saturating_sub(RESERVE), trials)?;
    trials.submit_as_plan(&mut best.candidate)
}

/// Gives the state of least makespan that it met.
fn anneal(mover: &mut Mover, mut state: State, steps: u64, trials: &mut Trials) -> Result<State, Error> {
    let (mut best, mut next) = (state.clone(), Candidate::default());
    let tasks = state.candidate.workers.len() as f64;
    let hottest = HEAT * state.makespan / tasks * (steps as f64 / tasks / AMPLE_STEPS_PER_TASK).min(1.0).sqrt();
    for step in 0..steps {
        if !mover.vary(&state.candidate, &state.survey, &mut next) {
            continue;
        }
        let temperature = hottest * libm::pow(COOLING, step as f64 / steps as f64);
        let allowed = state.energy + super::leeway(temperature, &mut mover.random);
        let Some(schedule) = trials.run(&mut next)? else { continue };
        let energy = energy(schedule);
        if energy <= allowed || schedule.makespan < best.makespan {
            std::mem::swap(&mut state.candidate, &mut next);
            (state.makespan, state.energy) = (schedule.makespan, energy);
            mover.survey(schedule, &mut state.survey);
            if state.makespan < best.makespan {
                best.clone_from(&state);
            }
        }
    }
    Ok(best)
}
