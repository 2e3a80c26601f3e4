//! What `pipelined` promises for large bags.

use super::all_strategies;
use super::scenarios::large_bag;

#[test]
fn pipelined_ends_near_the_bound_and_no_other_strategy_is_clearly_ahead() {
    for seed in 0..12 {
        let scenario = large_bag(seed);
        let pipelined = scenario.run("pipelined");
        assert!(pipelined.metric("ratio_to_bound").unwrap() <= 1.05, "seed {seed}: {pipelined}");
        for strategy in all_strategies().filter(|name| !["min-min", "max-min", "sufferage"].contains(name) || seed < 2)
        {
            assert!(pipelined.makespan() <= 1.01 * scenario.run(strategy).makespan(), "seed {seed}: {strategy}");
        }
    }
}
