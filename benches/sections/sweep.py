"""Sweeps on one and on two threads, and what a sweep adds to its runs."""

from bench import ROOT, Bench, header, row, run_rust


def run(bench: Bench) -> None:
    def wall_seconds(name: str, threads: int) -> float:
        experiment = ROOT / "experiments" / f"{name}.toml"
        options = ["--out", name, "--restart", "--replications", 200, "--threads", threads]
        return bench.gridloom("sweep", experiment, *options).wall_seconds

    header("experiment, 200 replications", "one thread, s", "two threads, s", "speedup")
    for name in ("task-weight", "static-hybrid"):
        one, two = wall_seconds(name, 1), wall_seconds(name, 2)
        row(name, one, two, one / two)
    print(flush=True)
    run_rust("tiny_runs")
