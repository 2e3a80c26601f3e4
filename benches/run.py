#!/usr/bin/env python3
"""Build gridloom, time it beside its peers, and print the tables of docs/performance.md.

The section `simgrid` needs g++ and Debian's libsimgrid-dev; all need GNU time. Python peers are installed with pip,
into target/peers.
"""

import argparse
import importlib
import pkgutil
import subprocess
import tempfile
from pathlib import Path

from bench import ROOT, Bench

SECTIONS = [module.name for module in pkgutil.iter_modules([str(ROOT / "benches" / "sections")])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--seed", type=int, default=1, help="for the generated inputs")
    parser.add_argument("--binary", type=Path, help="a gridloom that is built already")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(sorted(unknown))}")
    if not options.binary:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    binary = (options.binary or ROOT / "target" / "release" / "gridloom").resolve()
    for name in options.sections or SECTIONS:
        section = importlib.import_module(f"sections.{name}")
        print(f"\n## {name}\n\n{section.__doc__}\n", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            section.run(Bench(binary, Path(scratch), options.seed))


if __name__ == "__main__":
    main()
