"""Workflows: CPU seconds to read, plan and simulate with contention."""

from itertools import combinations, pairwise
from pathlib import Path

from bench import PEERS, Bench, header, python_with, row

BANDWIDTH = 1.25e9
SIZES = (10_000, 100_000, 1_000_000)


def speed(site: int) -> float:
    return 1e9 * (1 + site % 4 / 2)


def grid(bench: Bench, sites: int, hosts: int, slowed: bool = False) -> Path:
    """Clusters, each behind one link. If `slowed`, a quarter of the hosts soon become three times slower."""
    parts = [
        f'<cluster id="s{site}" prefix="s{site}-" suffix="" radical="1-{hosts}" speed="{speed(site)}f" '
        f'bw="{BANDWIDTH}Bps" lat="50us" router_id="gw{site}"/>'
        f'<link id="up{site}" bandwidth="{BANDWIDTH}Bps" latency="1ms"/>'
        for site in range(sites)
    ]
    names = [f"s{site}-{host + 1}" for site in range(sites) for host in range(hosts)]
    parts += [
        f'<trace id="{name}" periodicity="-1">0.5 {1 / 3}</trace>'
        f'<trace_connect kind="SPEED" trace="{name}" element="{name}"/>'
        for name in (names[::4] if slowed else [])
    ]
    parts += [
        f'<zoneRoute src="s{a}" dst="s{b}" gw_src="gw{a}" gw_dst="gw{b}">'
        f'<link_ctn id="up{a}"/><link_ctn id="up{b}"/></zoneRoute>'
        for a, b in combinations(range(sites), 2)
    ]
    zone = f'<zone id="world" routing="Full">{"".join(parts)}</zone>'
    return bench.write(f"grid-{sites}.xml", f'<platform version="4.1">{zone}</platform>')


def graph(bench: Bench, tasks: int) -> Path:
    path = bench.scratch / f"random-{tasks}.json"
    options = ["--tasks", tasks, "--ccr", 0.1, "--heterogeneity", 1, "--seed", bench.seed, "-o", path]
    bench.gridloom("generate", "workflow", "random", *options, repetitions=1)
    return path


def seconds(bench: Bench, platform: Path, workflow: Path, strategy: str, repetitions: int = 1) -> float:
    return bench.gridloom("run", platform, workflow, "--strategy", strategy, repetitions=repetitions).seconds


def growth(bench: Bench, platform: Path, graphs: dict[int, Path], strategies: list[str]) -> None:
    header("100 hosts", *(f"{tasks:,} tasks" for tasks in graphs), "most growth for 10x")
    for strategy in strategies:
        times = [seconds(bench, platform, path, strategy, 1 if tasks > 10**5 else 3) for tasks, path in graphs.items()]
        row(strategy, *times, f"{max(after / before for before, after in pairwise(times)):.1f}x")
    print()


def run(bench: Bench) -> None:
    platform = grid(bench, 4, 25)
    graphs = {tasks: graph(bench, tasks) for tasks in (1000, *SIZES)}
    growth(bench, platform, {tasks: graphs[tasks] for tasks in SIZES}, ["heft", "cpop", "peft", "dynamic"])
    others = ["dls", "etf", "min-min", "max-min", "sufferage", "lookahead"]
    growth(bench, platform, {tasks: graphs[tasks] for tasks in (1000, 10_000)}, others)

    header("1,000 tasks, 100 hosts", "seconds", "over heft")
    heft = seconds(bench, platform, graphs[1000], "heft", 3)
    # The package also asks for solvers and Graphviz, which HEFT does not use.
    python_with("networkx", "numpy", "scipy", "pydantic", "pysmt")
    python = python_with("--no-deps", "anrg-saga==2.0.2")
    speeds = [speed(host // 25) for host in range(100)]
    saga = bench.time(python, PEERS / "saga_heft.py", graphs[1000], BANDWIDTH, *speeds).seconds
    search = seconds(bench, platform, graphs[1000], "search")
    for name, time in (("heft", heft), ("search", search), ("HEFT of anrg-saga 2.0.2, planning only", saga)):
        row(name, time, f"{time / heft:,.0f}x")
    print()

    header("100,000 tasks, 1,000 hosts in 20 sites, a quarter slowed", "seconds", "over heft")
    platform = grid(bench, 20, 50, slowed=True)
    times = {name: seconds(bench, platform, graphs[100_000], name) for name in ("heft", "hybrid", "hierarchical")}
    for name, time in times.items():
        row(name, time, f"{time / times['heft']:.1f}x")
