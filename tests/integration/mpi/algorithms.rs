//! Collectives and placements as strategies.

use super::{column, command, everyone, run};
use crate::support::assert_close;

#[test]
fn each_algorithm_takes_the_time_of_its_steps() {
    // One message of 99,984 bytes takes 0.11 s, three on one link 0.31 s, and one of twice the size 0.209984 s.
    let cases = [
        (4, "bcast 99984", "default", 2.0 * 0.11),
        (4, "bcast 99984 2", "linear", 0.31),
        (8, "bcast 99984 3", "recursive-doubling", 3.0 * 0.11),
        // Half, then a quarter, down the tree; then three steps round the ring.
        (4, "bcast 399936 1", "ring", 0.209984 + 0.11 + 3.0 * 0.11),
        (4, "allreduce 99984 0", "default", 0.31 + 2.0 * 0.11),
        (4, "allreduce 99984 0", "linear", 2.0 * 0.31),
        (4, "allreduce 399936 0", "ring", 6.0 * 0.11),
        (4, "allreduce 99984 0", "recursive-doubling", 2.0 * 0.11),
        // Two surplus ranks hand in their part first, and get the result last.
        (6, "allreduce 99984 0", "recursive-doubling", 4.0 * 0.11),
        (4, "alltoall 99984 99984", "linear", 0.31),
        (5, "alltoall 99984 99984", "ring", 4.0 * 0.11),
        (4, "alltoall 99984 99984", "collectives(alltoall=pairwise)", 3.0 * 0.11),
        (4, "alltoall 99984 99984", "recursive-doubling", 2.0 * 0.209984),
        // SimGrid 3.32 gives these two by its own choice of pairwise and Bruck.
        (4, "alltoall 599984 599984", "default", 1.83),
        (16, "alltoall 123 123", "default", 0.044),
    ];
    for (ranks, action, strategy, seconds) in cases {
        let result = run(&everyone(ranks, action), &format!("--strategy '{strategy}'")).json();
        assert_close(result["makespan"].as_f64().unwrap(), seconds, 1e-9);
    }
}

#[test]
fn a_placement_says_which_ranks_share_a_host() {
    let hosts = |options: &str| {
        let result =
            command("run", &everyone(6, "barrier"), options, &[("hosts", "# two\r\nn5:2\r\nn7 slots=1\r\n")]).json();
        column(&result, "host").iter().map(|host| host.as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(hosts("--hosts 'n[0-3]'"), ["n0", "n1", "n2", "n3", "n0", "n1"]);
    assert_eq!(hosts("--strategy block"), ["n0", "n0", "n1", "n1", "n2", "n2"]);
    assert_eq!(hosts("--hosts 'n[0-1]' --strategy 'ring + block'"), ["n0", "n0", "n0", "n1", "n1", "n1"]);
    assert_eq!(hosts("--hostfile hosts"), ["n5", "n5", "n7", "n5", "n5", "n7"]);
    assert_eq!(hosts("--hostfile hosts --strategy block"), ["n5", "n5", "n5", "n5", "n7", "n7"]);
    let mut random = hosts("--hosts 'n[0-2]' --strategy random");
    assert_ne!(random, hosts("--hosts 'n[0-2]' --strategy random --seed 1"));
    random.sort();
    assert_eq!(random, ["n0", "n0", "n1", "n1", "n2", "n2"]);
}

#[test]
fn a_ring_wins_on_large_vectors_and_doubling_on_small_ones() {
    for (bytes, winner) in [(8, "linear"), (8_000, "recursive-doubling"), (8_000_000, "ring")] {
        let options = "--strategy default --strategy linear --strategy ring --strategy recursive-doubling";
        let result = command("compare", &everyone(16, &format!("allreduce {bytes} 0")), options, &[]).json();
        // Tiny ones take two latencies when linear, and four when doubling.
        assert_eq!(result["results"][0]["strategy"], winner);
    }
}

#[test]
fn wrong_choices_are_refused() {
    run("0 barrier", "--strategy 'ring + linear'").complains(2, &["decide the same thing"]);
    run("0 barrier", "--strategy rnig").complains(2, &["did you mean `ring`"]);
    command("run", "0 barrier", "--hostfile hosts", &[("hosts", "n1\nn77\n")]).complains(2, &["hosts:2", "n77"]);
}
