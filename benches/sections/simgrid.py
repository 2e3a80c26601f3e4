"""The same files in SimGrid and in gridloom: CPU seconds and peak memory of the whole process."""

import math
import statistics
import subprocess
import sys

from bench import PEERS, Bench, header, row
from workloads import WORKLOADS

# Under heavy contention SimGrid's default, lazy solver overloads links, so the answer comes from its full solver.
CONTENDED = {"backbone", "wide-area", "shuffle"}


def run(bench: Bench) -> None:
    driver = bench.scratch / "driver"
    subprocess.run(["g++", "-O2", "-std=c++17", PEERS / "simgrid_driver.cpp", "-lsimgrid", "-o", driver], check=True)
    header("workload", "SimGrid s", "with optim:Full", "gridloom s", "faster", "SimGrid MB", "gridloom MB")
    ratios = {}
    for name in WORKLOADS:
        files = bench.workload(name)
        default = bench.time(driver, *files)
        full = bench.time(driver, *files, "--cfg=network/optim:Full") if name in CONTENDED else default
        ours = bench.gridloom("run", *files, "--format", "json")
        if not math.isclose(ours.json()["makespan"], full.json()["makespan"], rel_tol=1e-6):
            sys.exit(f"{name}: the makespans differ: {ours.json()['makespan']} and {full.json()['makespan']}")
        ratios[name] = default.seconds / ours.seconds
        better = full.seconds if full.seconds < default.seconds else ""
        row(name, default.seconds, better, ours.seconds, f"{ratios[name]:.1f}x", default.megabytes, ours.megabytes)
    del ratios["mesh"]
    print(f"\nGeometric mean without mesh, which only reads XML: {statistics.geometric_mean(ratios.values()):.0f}x")
