#!/usr/bin/env python3
"""Measures a JUnit test from the start of its JVM to its verdict, against LocalCluster. See docs/performance.md."""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from builds import HERE, ON_LOOPBACK, ROOT, cargo_build
from process import execute

JARS = [
    "org.apache.storm:storm-server:2.8.3",
    "org.junit.jupiter:junit-jupiter:5.13.4",
    "org.junit.platform:junit-platform-launcher:1.13.4",
]
SIMULATED = "CountTest#simulated(stormglass.junit.Simulation)"
WAYS = {
    "LocalCluster": ("CountTest#onLocalCluster", 1),
    "stormglass": (SIMULATED, 1),
    "stormglass, 100 seeds": (SIMULATED, 100),
}


def prepare(work: Path) -> None:
    (work / "lib").symlink_to(execute(ROOT / "tests/jvm/jars", *JARS).output.strip())
    sources = [*(ROOT / "assets/jvm").glob("**/src/main/java/stormglass/junit/*.java"), *(HERE / "junit").glob("*.java")]
    execute("javac", "-proc:none", "-nowarn", "-d", work / "classes", "-cp", f"{work}/lib/*", *sources)


def seconds(binary: Path, work: Path, method: str, seeds: int) -> float:
    options = [f"-Dstormglass.binary={binary}", f"-Dstormglass.seeds={seeds}", f"-Djava.io.tmpdir={work}"]
    return execute("java", *options, "-cp", f"{work}/classes:{work}/lib/*", "RunOne", method).seconds


def measure(binary: Path, work: Path, runs: int) -> None:
    os.chdir(work)
    # The first run compiles the host.
    seconds(binary, work, SIMULATED, 1)
    print(f"load {os.getloadavg()[0]:.1f}")
    rounds = [[seconds(binary, work, *way) for way in WAYS.values()] for _ in range(runs)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(WAYS, medians, strict=True):
        print(f"{name}: {median:.2f} s, {median / medians[0]:.2f} of LocalCluster's time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="measure this stormglass instead of building one")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    binary = (options.binary or cargo_build(ROOT, ROOT / "target", "--locked") / "stormglass").resolve()
    if options.inside:
        measure(binary, options.inside, options.runs)
        return
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        inside = [f"--binary={binary}", f"--inside={scratch}", f"--runs={options.runs}"]
        print(execute(*ON_LOOPBACK, sys.executable, Path(__file__).resolve(), *inside).output, end="")


if __name__ == "__main__":
    main()
