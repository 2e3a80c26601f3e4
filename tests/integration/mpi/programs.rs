//! The Rust interface.

use std::cell::RefCell;
use std::rc::Rc;

use gridloom::mpi::{Algorithms, Allreduce, Alltoall, Bcast, Job};
use gridloom::{Bytes, Error, Platform, Seconds};
use proptest::prelude::*;

use super::PLATFORM;
use crate::support::{assert_close, seeded};

fn job(ranks: usize) -> Job<'static> {
    let platform = Platform::parse(PLATFORM).unwrap();
    let hosts = platform.hosts().cycle().take(ranks).collect();
    Job::new(platform, hosts)
}

#[test]
fn a_receive_tells_whose_message_it_got() {
    let report = job(3).run(async |mpi| {
        if mpi.rank() > 0 {
            mpi.sleep(Seconds(3.0 - mpi.rank() as f64)).await?;
            return mpi.send(0, 10 + mpi.rank() as u32, Bytes(99_984.0)).await;
        }
        let (first, second) = (mpi.recv(None, None).await?, mpi.recv(None, 11).await?);
        assert_eq!((first.source, first.tag, first.size, second.source), (2, 12, Bytes(99_984.0), 1));
        Ok(())
    });
    assert_close(report.unwrap().finish.end_time.0, 2.11, 1e-9);
}

#[test]
fn a_rank_out_of_range_fails_the_job() {
    let error = job(2).run(async |mpi| mpi.send(2, 0, Bytes(1.0)).await).unwrap_err();
    assert!(matches!(&error, Error::Stuck(stuck) if stuck.waits[0].starts_with("rank 0 has failed")), "{error}");
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Large messages block, so any that an algorithm leaves unmatched is a deadlock.
    #[test]
    fn every_algorithm_ends_on_any_number_of_ranks(ranks in 1..20usize, root in 0..20usize, choice in 0..5usize) {
        let algorithms = Algorithms {
            bcast: [Bcast::Binomial, Bcast::Linear, Bcast::Ring, Bcast::RecursiveDoubling][choice % 4],
            allreduce: [Allreduce::ReduceBcast, Allreduce::Linear, Allreduce::Ring, Allreduce::RecursiveDoubling][choice % 4],
            alltoall: [Alltoall::Auto, Alltoall::Linear, Alltoall::Ring, Alltoall::Pairwise, Alltoall::Bruck][choice],
        };
        let report = job(ranks).algorithms(algorithms).run(move |mpi| async move {
            mpi.bcast(Bytes(4e6), root % ranks).await?;
            mpi.allreduce(Bytes(4e6)).await?;
            mpi.alltoall(Bytes(6e5)).await?;
            mpi.reduce_scatter(&(1..=ranks as u64).collect::<Vec<_>>(), Bytes(1e5)).await
        });
        prop_assert!(report.is_ok(), "{report:?}");
    }

    /// Against a plain list: each receive takes the oldest message that it admits.
    #[test]
    fn receives_match_oldest_first(
        sent in prop::collection::vec((1..4usize, 0..3u32), 1..30),
        wanted in prop::collection::vec((prop::option::of(1..4usize), prop::option::of(0..3u32)), 30),
    ) {
        let mut left: Vec<_> = sent.iter().copied().enumerate().collect();
        let mut expected = Vec::new();
        for (from, tag) in wanted {
            let found = left.iter().position(|(_, message)| (from.unwrap_or(message.0), tag.unwrap_or(message.1)) == *message);
            expected.extend(found.map(|at| (from, tag, left.remove(at).0)));
        }
        let got = Rc::new(RefCell::new(Vec::new()));
        let shared = Rc::new((sent, expected.clone(), Rc::clone(&got)));
        let report = job(4).run(move |mpi| {
            let shared = Rc::clone(&shared);
            async move {
                // Message i leaves at i + 1 seconds, and has i bytes.
                for (index, &(from, tag)) in shared.0.iter().enumerate() {
                    mpi.sleep(Seconds(1.0)).await?;
                    if from == mpi.rank() {
                        mpi.send(0, tag, Bytes(index as f64)).await?;
                    }
                }
                mpi.sleep(Seconds(1.0)).await?;
                for &(from, tag, _) in shared.1.iter().filter(|_| mpi.rank() == 0) {
                    let index = mpi.recv(from, tag).await?.size.0 as usize;
                    shared.2.borrow_mut().push((from, tag, index));
                }
                Ok(())
            }
        });
        prop_assert!(report.is_ok());
        prop_assert_eq!(got.take(), expected);
    }
}
