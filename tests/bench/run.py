#!/usr/bin/env python3
"""Races stormglass against its peers, and prints ratios of medians. See docs/performance.md."""

import argparse
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from builds import BASELINE_COMMIT, Programs
from contenders import ON_JVM, Bench
from table import ROWS, Figure, Row

ROW_NAMES = list(dict.fromkeys(row.name for row in ROWS))


def row_names(text: str) -> list[str]:
    names = text.split(",")
    if unknown := [name for name in names if name not in ROW_NAMES]:
        raise argparse.ArgumentTypeError(f"no row is called {unknown[0]}; there are {', '.join(ROW_NAMES)}")
    return names


def binary(text: str) -> Path:
    if not (os.path.isfile(text) and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return Path(text).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--rounds", type=int, default=5)
    add("--only", type=row_names, default=ROW_NAMES, metavar="NAME,...", help=f"of: {', '.join(ROW_NAMES)}")
    add("--no-jvm", action="store_true", help="leave out Flink and Storm")
    add("--scale", type=float, default=1, help="multiply the inputs by this; a small one only tries the benchmark")
    add("--binary", type=binary, help="measure this stormglass instead of building one")
    add("--baseline", type=binary, metavar="BINARY", help=f"use this build of {BASELINE_COMMIT} instead of making one")
    add("--public-trait", type=binary, metavar="BINARY", help="use this build of examples/word_count.rs")
    options = parser.parse_args()
    if options.rounds < 1 or options.scale <= 0:
        parser.error("--rounds and --scale must be above zero")
    return options


def measure(bench: Bench, rows: list[Row], rounds: int) -> dict[Figure, list[float]]:
    needed = {name for row in rows for name in row.contenders()}
    contenders = {name: contender for name, contender in bench.contenders().items() if name in needed}
    samples: dict[Figure, list[float]] = defaultdict(list)
    for round_number in range(rounds):
        print(f"round {round_number + 1} of {rounds}, load {os.getloadavg()[0]:.1f}", file=sys.stderr)
        for name, contender in contenders.items():
            try:
                for unit, figure in contender().items():
                    samples[name, unit].append(figure)
            except SystemExit as failure:
                sys.exit(f"{name}: {failure}")
    return samples


def main() -> None:
    options = parse_options()
    rows = [row for row in ROWS if row.name in options.only and not (options.no_jvm and row.contenders() & ON_JVM)]
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(Path(scratch), options.binary, options.baseline, options.public_trait)
        samples = measure(Bench(programs, options.scale), rows, options.rounds)
    medians = {figure: statistics.median(values) for figure, values in samples.items()}
    print("Figures: median (least, most)")
    for (name, unit), values in samples.items():
        digits = 0 if medians[name, unit] > 1000 else 3
        median, least, most = (f"{value:,.{digits}f}" for value in [medians[name, unit], min(values), max(values)])
        print(f"  {name:36}{median:>12} {unit:14} ({least}, {most})")
    scale = "" if options.scale == 1 else f", with inputs of {options.scale:g} times the stated size"
    print(f"Ratios of medians{scale}. The baseline is a build of {BASELINE_COMMIT}.")
    for row in rows:
        print(row.line(medians))


if __name__ == "__main__":
    main()
