"""HEFT in the Python package anrg-saga, without contention: saga_heft.py WORKFLOW.json BANDWIDTH SPEED..."""

import json
import sys
from itertools import combinations
from pathlib import Path

from saga import Network, TaskGraph
from saga.schedulers.heft import HeftScheduler


def main() -> None:
    workflow = json.loads(Path(sys.argv[1]).read_text())
    bandwidth, *speeds = map(float, sys.argv[2:])
    hosts = [(f"h{number}", speed) for number, speed in enumerate(speeds)]
    network = Network.create(hosts, [(one, other, bandwidth) for (one, _), (other, _) in combinations(hosts, 2)])
    graph = TaskGraph.create(
        [(task["id"], task["flops"]) for task in workflow["tasks"]],
        [(edge["from"], edge["to"], edge["bytes"]) for edge in workflow["edges"]],
    )
    print(json.dumps({"makespan": HeftScheduler().schedule(network, graph).makespan}))


if __name__ == "__main__":
    main()
