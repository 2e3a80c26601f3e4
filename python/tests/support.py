"""Inputs whose times can be worked out on paper, and strategies that worker processes can import."""

import json
import os
import subprocess
import sys
from pathlib import Path

import gridloom

ROOT = Path(__file__).resolve().parents[2]
TWO_SITES, BAG = ROOT / "platforms/two-sites.xml", ROOT / "deployments/bag.xml"
# No protocol overhead: a transfer takes its bytes over its share of the bandwidth.
IDEAL = {"model": "cm02", "cfg": {"network/crosstraffic": 0}}
SMALL_BAG = gridloom.Workload("flops,bytes\n" + "1e9,1e6\n" * 30, "small.csv")


def pair(**slow):
    """`slow` has 1 Gflop/s and `fast` 2, with 100 MB/s between them."""
    hosts = {"slow": {"speed": "1Gf", **slow}, "fast": 2e9}
    return gridloom.Platform.build(hosts, {"wire": {"bandwidth": "100MBps"}}, [("slow", "fast", ["wire"])])


def fork():
    """`a` (2 Gflop) sends 100 MB each to `b` and `c` (4 Gflop each)."""
    workflow = gridloom.Workflow()
    workflow.add_task("a", 2e9)
    for child in "bc":
        workflow.add_task(child, "4Gf")
        workflow.add_edge("a", child, "100MB")
    return workflow


def stream(jobs):
    return gridloom.Workload(f'jobs = {jobs}\nwarmup = 0\n[[source]]\nload = 0.5\nflops = "exp(mean=1Gf)"\n')


def command(*words):
    return subprocess.run(
        [sys.executable, "-m", "gridloom", *map(str, words)], capture_output=True, text=True, check=False
    )


def command_json(*words):
    return json.loads(command(*words, "--format", "json").stdout)


class InTurn(gridloom.BagStrategy):
    protocol = "push"

    def place(self, task, view):
        return task % view.slave_count


class FirstIdle(gridloom.BagStrategy):
    protocol = "pull"

    def place(self, task, view):
        return view.first_idle()


class Broken(gridloom.BagStrategy):
    def place(self, task, view):
        return 1 // (5 - task) % view.slave_count


class EndsItsWorker(InTurn):
    """Ends the first process that runs it, in the middle of a run, unless the file `mark` exists."""

    def __init__(self, mark):
        self.mark = mark

    def place(self, task, view):
        if task == 10 and not self.mark.exists():
            self.mark.touch()
            os._exit(1)
        return super().place(task, view)
