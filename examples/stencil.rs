//! A Jacobi solver on a grid of 4 by 4 ranks, timed under each algorithm for its `allreduce`.
//!
//! Run it with `cargo run --example stencil`.

use gridloom::actor::Failure;
use gridloom::mpi::{Algorithms, Allreduce, Comm, Job};
use gridloom::{Bytes, Flops, Platform};

const SIDE: usize = 4;
/// Each rank holds a square of this many doubles across.
const CELLS: f64 = 256.0;

async fn jacobi(mpi: Comm) -> Result<(), Failure> {
    let (row, column) = (mpi.rank() / SIDE, mpi.rank() % SIDE);
    let neighbours = [(1, 0), (SIDE - 1, 0), (0, 1), (0, SIDE - 1)]
        .map(|(down, right)| (row + down) % SIDE * SIDE + (column + right) % SIDE);
    for _ in 0..100 {
        let mut halos = Vec::new();
        for neighbour in neighbours {
            halos.push(mpi.irecv(neighbour, 0)?);
            halos.push(mpi.isend(neighbour, 0, Bytes(8.0 * CELLS)).await?);
        }
        mpi.waitall(halos).await?;
        mpi.compute(Flops(5.0 * CELLS * CELLS)).await?;
        // The residual, to tell whether it has converged.
        mpi.allreduce(Bytes(8.0)).await?;
    }
    Ok(())
}

fn main() -> Result<(), gridloom::Error> {
    let platform = std::sync::Arc::new(Platform::load("platforms/fat-tree.xml")?);
    let hosts = platform.hosts_matching("node-*")?;
    for allreduce in [Allreduce::ReduceBcast, Allreduce::Linear, Allreduce::Ring, Allreduce::RecursiveDoubling] {
        let job =
            Job::new(platform.clone(), hosts.clone()).algorithms(Algorithms { allreduce, ..Algorithms::default() });
        let report = job.run(jacobi)?;
        println!("{allreduce:?}: {} with {} messages", report.finish.end_time, report.messages);
    }
    Ok(())
}
