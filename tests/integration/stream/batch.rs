//! Logs, and jobs that need several cores at once.

use proptest::prelude::*;

use super::*;
use crate::support::{folder, gridloom_in, seeded};

/// Its date, seconds, cores and requested seconds.
type Job = (u32, u32, u32, u32);

#[test]
fn a_job_passes_the_oldest_only_if_it_cannot_delay_it() {
    // On 4 cores, the second job must wait until 10. The third would still run then; the fourth will not.
    let jobs = log(&[(0, 10, 3, 10), (1, 5, 4, 5), (2, 4, 1, 20), (3, 2, 1, 7)]);
    // They start at 0, 10, 15 and 15, or with the last at 3.
    holds(&run(&cluster(4), &jobs, "fcfs"), &[("mean_wait", (9.0 + 13.0 + 12.0) / 4.0), ("makespan", 19.0)]);
    let backfilled = [("mean_wait", (9.0 + 13.0) / 4.0), ("utilisation", 56.0 / (4.0 * 19.0))];
    holds(&run(&cluster(4), &jobs, "easy-backfill"), &backfilled);
}

#[test]
fn a_job_takes_the_fastest_idle_cores_and_runs_at_the_pace_of_its_slowest() {
    // Seconds are taken at the fastest speed: 6 on the two fast cores, and 18 with a slow one.
    let platform = zone(r#"<host id="slow" speed="1f" core="2"/><host id="fast" speed="3f" core="2"/>"#);
    holds(&run(&platform, &log(&[(0, 6, 2, 6), (100, 6, 3, 6)]), "fcfs"), &[("mean_response", 12.0)]);
}

#[test]
fn wide_jobs_are_refused_narrowed_or_split() {
    let jobs = log(&[(0, 3, 4, 3)]);
    refused(&cluster(2), &jobs, "fcfs", "`--max-cores 2`");
    refused(&cluster(4), &jobs, "random", "cannot run jobs that need several cores at once");
    let split = "[[source]]\ntrace = 'jobs.swf'\nrigid = false";
    let files = folder(&[("p.xml", &cluster(2)), ("jobs.swf", &jobs), ("split.toml", split)]);
    let json = |arguments| gridloom_in(&files, &format!("run p.xml {arguments} --format json")).json();
    assert_eq!(json("jobs.swf --max-cores 2")["makespan"], 6.0);
    assert_eq!(json("jobs.swf --max-cores 2 --reference-speed 2f")["makespan"], 12.0);
    assert_eq!(json("split.toml --strategy round-robin")["mean_task_response"], 4.5);
}

#[test]
fn a_load_stretches_the_dates_of_a_log() {
    // 6 seconds of work come within 10. For a load of 0.3 they must come within 20.
    let jobs = log(&[(0, 2, 1, 2), (5, 2, 1, 2), (10, 2, 1, 2)]);
    let stream = "[[source]]\ntrace = 'jobs.swf'\nload = 0.3";
    let files = folder(&[("p.xml", &cluster(1)), ("jobs.swf", &jobs), ("s.toml", stream)]);
    let json = gridloom_in(&files, "run p.xml s.toml --format json").json();
    assert_close(json["makespan"].as_f64().unwrap(), 22.0, 1e-12);
}

#[test]
fn a_log_is_read_as_its_definition_allows() {
    let text = "; Version: 2.2\r\n;\r\n; Preemption: Double\r\n\r\n\
        1  0 0 10.5  1 -1 -1 -1 -1 -1  1 1 1 -1 1 -1 -1 -1\r\n\
        2  1 5   -1 -1 -1 -1  4 60 -1  5 1 1 -1 1 -1 -1 -1\r\n\
        3  2 0    4 -1 -1 -1  2 60 -1  5 1 1 -1 1 -1 -1 -1\r\n\
        4  3 0   -1  1 -1 -1  1 60 -1  0 1 1 -1 1 -1 -1 -1\r\n\
        5  4 0    7  1 -1 -1  1 60 -1  1 1 1 -1 1 -1 -1 -1\r\n\
        5  4 0    3  1 -1 -1  1 60 -1  2 1 1 -1 1 -1 -1 -1\r\n\
        5 -1 9    4  1 -1 -1  1 60 -1  3 1 1 -1 1 -1 -1 -1\r\n\
        6  6 0    1  1 -1 -1  1 60 -1  2 1 1 -1 1 -1 -1 -1\r\n\
        6 -1 9    2  1 -1 -1  1 60 -1  4 1 1 -1 1 -1 -1 -1\r\n\
        7\t5\t0\t0\t1 -1 -1  1 60 -1 -1 1 1 -1 1 -1 -1 -1";
    // Job 2 never started and job 4 has no run time. Job 3 ran until it was cancelled, 5 counts once, and 6 is two stretches.
    holds(&run(&cluster(8), text, "fcfs"), &[("jobs", 5.0), ("mean_response", (10.5 + 4.0 + 7.0 + 3.0) / 5.0)]);
    let warnings = Workload::parse(text).unwrap().warnings;
    assert_eq!(warnings.iter().map(|warning| warning.location.as_ref().unwrap().span.line).collect::<Vec<_>>(), [6, 8]);
    refused(&cluster(8), &format!("{text}\n8 9 0 1"), "fcfs", "this line has 4 fields");
    refused(&cluster(8), &text.replace("3  2 0", "3 nan 0"), "fcfs", "field 2, `nan`, is not a number");
}

/// The sum of the waits, second by second and with a scan of the whole queue, after Mu'alem and Feitelson (2001).
fn plain_waits(cores: u32, jobs: &[Job], backfills: bool) -> u32 {
    let (mut queue, mut running, mut waits) = (Vec::<Job>::new(), Vec::<(u32, Job)>::new(), 0);
    for now in 0..jobs.iter().map(|job| job.0 + job.1).sum::<u32>() {
        let before = running.len();
        running.retain(|(start, job)| start + job.1 > now);
        let completion = (running.len() < before).then_some(None);
        for arrival in completion.into_iter().chain(jobs.iter().filter(|job| job.0 == now).map(Some)) {
            queue.extend(arrival);
            let idle = |running: &[(u32, Job)], date| {
                cores - running.iter().filter(|(start, job)| start + job.3 > date).map(|(_, job)| job.2).sum::<u32>()
            };
            let mut place = 0;
            while let Some(&job) = queue.get(place).filter(|_| place == 0 || backfills) {
                let shadow = |running: &[(u32, Job)]| (now..).find(|&date| idle(running, date) >= queue[0].2);
                let with_it = [&running[..], &[(now, job)]].concat();
                if job.2 <= idle(&running, now) && (place == 0 || shadow(&with_it) == shadow(&running)) {
                    (running, waits) = (with_it, waits + now - queue.remove(place).0);
                } else {
                    place += 1;
                }
            }
        }
    }
    waits
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_schedules_are_those_of_a_plain_program(drawn in prop::collection::vec((0..60u32, 1..20u32, 1..=8u32, 0..15u32), 1..40)) {
        let mut jobs: Vec<Job> = drawn.into_iter().map(|(date, seconds, cores, slack)| (date, seconds, cores, seconds + slack)).collect();
        jobs.sort_by_key(|job| job.0);
        for (strategy, backfills) in [("fcfs", false), ("easy-backfill", true)] {
            let expected = f64::from(plain_waits(8, &jobs, backfills)) / jobs.len() as f64;
            holds(&run(&cluster(8), &log(&jobs), strategy), &[("mean_wait", expected)]);
        }
    }
}
