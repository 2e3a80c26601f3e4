"""Each strategy for bags on a million tasks of different sizes and 1,000 slaves, beside `dynamic`."""

import random

from bench import Bench, header, row
from workloads import bag, write_tasks, write_xml

SLAVES = 1000
TASKS = 1_000_000


def write_star(bench: Bench, rng: random.Random) -> None:
    """No two slaves are alike, which is the hardest case for the strategies that look for the best one."""
    lines = ['<zone id="star" routing="Full">', '<host id="master" speed="1Gf"/>']
    lines.append('<link id="uplink" bandwidth="1.25GBps" latency="20us"/>')
    for slave in range(SLAVES):
        bandwidth, latency = rng.uniform(10, 125), rng.uniform(20, 200)
        lines.append(f'<host id="n{slave}" speed="{rng.uniform(1, 8):.4f}Gf"/>')
        lines.append(f'<link id="l{slave}" bandwidth="{bandwidth:.2f}MBps" latency="{latency:.1f}us"/>')
    for slave in range(SLAVES):
        lines.append(f'<route src="master" dst="n{slave}"><link_ctn id="uplink"/><link_ctn id="l{slave}"/></route>')
    write_xml(bench.scratch / "platform.xml", [*lines, "</zone>"])


def run(bench: Bench) -> None:
    rng = random.Random(bench.seed)
    write_star(bench, rng)
    write_tasks(bench.scratch, rng, TASKS, 5e10)
    bag(
        bench.scratch,
        ["tasks.csv"],
        ["master", *(f"n{slave}" for slave in range(SLAVES))],
    )
    listed = bench.gridloom("strategies", "--format", "json", repetitions=1).json()["strategies"]
    command = (
        "run",
        "platform.xml",
        "deployment.xml",
        "--format",
        "json",
        "--strategy",
    )
    names = [entry["name"] for entry in listed if entry["workload"] == "bag"]
    timings = {name: bench.gridloom(*command, name, repetitions=3 if name == "dynamic" else 1) for name in names}
    header("strategy", "CPU s", "times `dynamic`", "MB", "makespan over the bound")
    for name, timing in timings.items():
        slowdown = timing.seconds / timings["dynamic"].seconds
        row(
            name,
            timing.seconds,
            slowdown,
            timing.megabytes,
            float(timing.json()["ratio_to_bound"]),
        )
