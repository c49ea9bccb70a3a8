#!/usr/bin/env python3
"""Measures the word count that `stormglass migrate` writes against the hand-written Flink job, as ratios."""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from builds import HERE, Programs
from process import execute
from workload import Corpus, WordCount, java_scenario

SENTENCES = 20_000
TARGETS = {"built-ins": 0.8, "Java bolts behind the adapter": 0.4}


def migrated(programs: Programs, scenario: Path, project: Path, *flags: str) -> list[object]:
    """The command that times the project, in a JVM like that of the hand-written job."""
    execute(programs.stormglass, "migrate", scenario, "--out", project, "--max-steps=20000", *flags)
    *java, class_path, _ = programs.flink
    class_path = f"{class_path}:{project}/classes:{project}/src/main/resources:{project}/lib/*"
    sources = [*(project / "src/main/java").rglob("*.java"), HERE / "migrated/MigratedWordCount.java"]
    execute("javac", "-proc:none", "-nowarn", "-d", project / "classes", "-cp", class_path, *sources)
    return [*java, class_path, "wordcount.MigratedWordCount"]


def seconds(command: list[object], corpus: Corpus, repeat: int) -> float:
    tuples, total, taken = execute(*command).output.split()[-3:]
    if (int(tuples), int(total)) != (corpus.words(repeat), corpus.sum_of_running_counts(repeat)):
        sys.exit(f"{command[-2]} gave {tuples} tuples whose counts add up to {total}, which is wrong")
    return float(taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="generate with this stormglass instead of building one")
    parser.add_argument("--repeat", type=int, default=150, help=f"how often the {SENTENCES:,} sentences are sent")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work, repeat = Path(scratch), options.repeat
        programs = Programs(work, options.binary and options.binary.resolve(), None, None)
        corpus = Corpus.write(work / "sentences.txt", SENTENCES)
        # The hand-written job reads with two subtasks too.
        built_ins = migrated(programs, WordCount(corpus, repeat).write(), work / "a", "--set=source.parallelism=2")
        java = migrated(programs, java_scenario(corpus, repeat, programs.storm_class_path), work / "b", "--exec")
        generated = {name: [*it, corpus.words(repeat)] for name, it in zip(TARGETS, [built_ins, java], strict=True)}
        commands = {"hand-written": [*programs.flink, corpus.path, repeat], **generated}
        print(f"load {os.getloadavg()[0]:.1f}", flush=True)
        runs = [{name: seconds(it, corpus, repeat) for name, it in commands.items()} for _ in range(options.runs)]
        medians = {name: statistics.median(run[name] for run in runs) for name in commands}
        for name, taken in medians.items():
            target = f" (target {TARGETS[name]})" if name in TARGETS else ""
            rate = corpus.words(repeat) / taken / 1e6
            print(f"{name}: {rate:.2f} M words/s, {medians['hand-written'] / taken:.2f}x{target}")


if __name__ == "__main__":
    main()
