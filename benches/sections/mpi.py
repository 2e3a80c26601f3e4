"""The same MPI traces in `smpirun -replay` and in gridloom: CPU seconds and peak memory of the whole process."""

import math
import random
import re
import sys
from collections.abc import Callable, Iterator

from bench import Bench, header, row
from workloads import cluster, write_xml

Program = Callable[[int, int, int, random.Random], Iterator[str]]


def stencil(rank: int, ranks: int, rounds: int, rng: random.Random) -> Iterator[str]:
    """Halos go to four neighbours on a square torus."""
    side = math.isqrt(ranks)
    line, column = divmod(rank, side)
    steps = [(1, 0), (-1, 0), (0, 1), (0, -1)]
    neighbours = [(line + down) % side * side + (column + right) % side for down, right in steps]
    for _ in range(rounds):
        yield from (f"irecv {neighbour} 1 1024 0" for neighbour in neighbours)
        yield from (f"isend {neighbour} 1 1024 0" for neighbour in neighbours)
        yield "waitall"
        yield f"compute {rng.uniform(4e6, 6e6):.0f}"


def allreduce(_rank: int, _ranks: int, rounds: int, rng: random.Random) -> Iterator[str]:
    for _ in range(rounds):
        yield f"compute {rng.uniform(4e6, 6e6):.0f}"
        yield "allreduce 128 1000 0"


def write(bench: Bench, program: Program, ranks: int, rounds: int) -> None:
    """A file for each rank, as SimGrid's tracer writes them."""
    rng = random.Random(bench.seed)
    write_xml(bench.scratch / "platform.xml", [cluster("n", ranks)])
    bench.write("hosts", "".join(f"n{rank}\n" for rank in range(ranks)))
    bench.write("index.txt", "".join(f"rank-{rank}.txt\n" for rank in range(ranks)))
    for rank in range(ranks):
        actions = ["init", *program(rank, ranks, rounds, rng), "finalize"]
        bench.write(f"rank-{rank}.txt", "".join(f"{rank} {action}\n" for action in actions))


def run(bench: Bench) -> None:
    header("trace", "ranks", "messages", "smpirun s", "gridloom s", "faster", "smpirun MB", "gridloom MB")
    for ranks, rounds in [(1024, 100), (65536, 20)]:
        for program in [stencil, allreduce]:
            write(bench, program, ranks, rounds)
            ours = bench.gridloom("run", "platform.xml", "index.txt", "--format", "json")
            start = program.__name__, f"{ranks:,}", f"{ours.json()['messages']:,}"
            if ranks > 1024:
                row(*start, "", ours.seconds, "", "", ours.megabytes)
                continue
            # It holds a file open for each rank, and prints the time on standard error.
            command = f"smpirun -np {ranks} -platform platform.xml -hostfile hosts -replay index.txt"
            theirs = bench.time("sh", "-c", f"ulimit -n 4096 && {command} 2>&1")
            makespan = float(re.findall(r"Simulation time ([\d.]+)", theirs.output)[0])
            if not math.isclose(ours.json()["makespan"], makespan, abs_tol=1e-6):
                sys.exit(f"{program.__name__}: the makespans differ: {ours.json()['makespan']} and {makespan}")
            faster = f"{theirs.seconds / ours.seconds:.0f}x"
            row(*start, theirs.seconds, ours.seconds, faster, theirs.megabytes, ours.megabytes)
