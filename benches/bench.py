"""What the sections of the benchmark share: timing whole processes, and printing tables."""

import json
import random
import resource
import subprocess
import sys
import time
import venv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workloads import WORKLOADS

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "benches" / "peers"


@dataclass
class Timing:
    """One process. `seconds` is user plus system time."""

    seconds: float
    wall_seconds: float
    megabytes: float
    output: str

    def json(self) -> Any:
        return json.loads(self.output)


@dataclass
class Bench:
    binary: Path
    scratch: Path
    seed: int

    def time(self, *command: object, repetitions: int = 1) -> Timing:
        """Runs a command in the scratch folder, and gives the run of median CPU time."""
        runs = [self._time_once([str(word) for word in command]) for _ in range(repetitions)]
        return sorted(runs, key=lambda run: run.seconds)[repetitions // 2]

    def gridloom(self, *arguments: object, repetitions: int = 3) -> Timing:
        return self.time(self.binary, *arguments, repetitions=repetitions)

    def write(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text)
        return self.scratch / name

    def workload(self, name: str, scale: float = 1.0) -> tuple[Path, Path]:
        """Writes a platform and a deployment of workloads.py, over the last ones."""
        WORKLOADS[name](self.scratch, random.Random(f"{name}{self.seed}"), scale)
        return self.scratch / "platform.xml", self.scratch / "deployment.xml"

    def _time_once(self, command: list[str]) -> Timing:
        peak = self.scratch / "peak"
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        timed = ["/usr/bin/time", "-f", "%M", "-o", str(peak), *command]
        done = subprocess.run(timed, cwd=self.scratch, capture_output=True, text=True, check=False)
        after, ended = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Timing(seconds, ended - started, int(peak.read_text()) / 1024, done.stdout)


def python_with(*packages: str) -> Path:
    """An interpreter that has these packages."""
    folder = ROOT / "target" / "peers"
    if not folder.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([folder / "bin" / "pip", "install", "--quiet", "--disable-pip-version-check", *packages], check=True)
    return folder / "bin" / "python"


def run_rust(program: str) -> None:
    """Runs one of the Rust programs in benches/, which prints its own table."""
    subprocess.run(["cargo", "run", "--quiet", "--release", "--example", program], cwd=ROOT, check=True)


def header(*titles: str) -> None:
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    """Floats get three significant digits, or all of their whole part."""
    shown = (f"{cell:,.0f}" if cell >= 1000 else f"{cell:.3g}" for cell in cells if isinstance(cell, float))
    print("|", " | ".join(next(shown) if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
