"""Large inputs, which take 2.5 GB of scratch space."""

import random
from collections.abc import Iterator

from bench import Bench, header, row
from workloads import bag, cluster, exchanges, write_xml


def meshed_graph(rng: random.Random, routing: str, nodes: int) -> Iterator[str]:
    """A random tree with half as many edges again, so that it has many cycles and ties."""
    yield f'<zone id="net" routing="{routing}">'
    yield from (f'<host id="h{node}" speed="1Gf"/>' for node in range(nodes))
    edges = {(rng.randrange(node), node) for node in range(1, nodes)}
    edges |= {(min(pair), max(pair)) for pair in (rng.sample(range(nodes), 2) for _ in range(nodes // 2))}
    yield from (f'<link id="l{a}-{b}" bandwidth="1GBps" latency="1ms"/>' for a, b in sorted(edges))
    yield from (f'<route src="h{a}" dst="h{b}"><link_ctn id="l{a}-{b}"/></route>' for a, b in sorted(edges))
    yield "</zone>"


def run(bench: Bench) -> None:
    platform, deployment = bench.scratch / "platform.xml", bench.scratch / "deployment.xml"

    def measure(title: str, messages: int = 0, repetitions: int = 1) -> None:
        timing = bench.gridloom("run", platform, deployment, "--format", "json", repetitions=repetitions)
        row(title, timing.seconds, timing.megabytes, 1e6 * timing.seconds / messages if messages else "")

    header("input", "CPU s", "MB", "µs per message")
    bench.workload("mesh", 16)
    measure("mesh of 4,000 hosts: 2 GB of XML")
    for scale, repetitions in [(1, 5), (33, 1)]:
        bench.workload("peers", scale)
        measure(f"{30_000 * scale:,} peers", 300_000 * scale, repetitions)
    write_xml(platform, [cluster("n", 1_000_000)])
    bag(bench.scratch, ["RR", 10, 1e9, 1e6], ["n0", "n999999"])
    measure("a cluster of a million hosts, ten tasks", repetitions=3)
    for tasks in (1_000_000, 100_000_000):
        write_xml(platform, [cluster("n", 1000)])
        bag(bench.scratch, ["RR", tasks, 5e9, 1e5], [f"n{host}" for host in range(1000)])
        measure(f"a bag of {tasks:,} equal tasks", tasks)
    for routing in ("Floyd", "Dijkstra"):
        rng = random.Random(bench.seed)
        write_xml(platform, meshed_graph(rng, routing, 20_000))
        exchanges(bench.scratch, rng, [f"h{node}" for node in rng.sample(range(20_000), 1000)], 1, lambda: 1e6)
        measure(f"{routing} zone of 20,000 nodes, 1,000 pairs", repetitions=3)
