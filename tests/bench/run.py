#!/usr/bin/env python3
"""Races stormglass against its peers, and prints ratios of medians. See docs/performance.md."""

import argparse
import json
import os
import pty
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from workload import NATIVE_SPLIT, SCRIPTED_SPLIT, Corpus, wide_scenario

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
# Storm's embedded ZooKeeper listens on every interface, so JVMs get a network with loopback only.
ON_LOOPBACK = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
TUPLES_PER_SENTENCE = 17


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    peak_megabytes: float


def execute(*command: object) -> Finished:
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as peak:
        began = time.perf_counter()
        # A child of Python would inherit Python's peak memory; a child of `time` does not.
        timed = ["/usr/bin/time", "--format=%M", f"--output={peak.name}", *words]
        done = subprocess.run(timed, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - began
        if done.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return Finished(done.stdout, seconds, int(peak.read()) / 1024)


def require(actual: object, expected: object, what: str) -> None:
    if actual != expected:
        sys.exit(f"wrong result: {what} gave {actual}, not {expected}")


class Bench:
    """Each method runs one contender once, checks its output and returns its figures."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder
        self.corpus = Corpus.write(folder / "sentences.txt", 10_000)
        self.five = Corpus.write(folder / "five.txt", 5)

    def check_counts(self) -> None:
        """Timed runs are checked by their totals per task; this checks every running count once."""
        scenario = self.corpus.scenario(2, acking=True)
        report = json.loads(execute(self.binary, "run", scenario, "--collect=sink", "--format=json").output)
        received = sorted(tuple(it["values"]) for it in report["received"]["sink"])
        counts = self.corpus.counts.items()
        expected = sorted((word, n) for word, total in counts for n in range(1, 2 * total + 1))
        require(received == expected, True, "comparing the sink's tuples")

    def stormglass(
        self, name: str, repeat: int, acking: bool, *flags: object, split: str = NATIVE_SPLIT
    ) -> dict[str, float]:
        done = execute(self.binary, "run", self.corpus.scenario(repeat, acking, split), "--format=json", *flags)
        components = json.loads(done.output)["components"]
        require(components["sink"]["executed"], self.corpus.words(repeat), name)
        require([it["executed"] for it in components["count"]["tasks"]], self.corpus.words_by_counter(repeat), name)
        require(components["source"]["acked"], self.corpus.sentences * repeat * acking, name)
        return {name: self.corpus.sentences * repeat / done.seconds, f"{name} MB": done.peak_megabytes}

    def recorded(self, repeat: int) -> dict[str, float]:
        trace = self.folder / "run.trace"
        figures = self.stormglass("recorded", repeat, True, "--threads=2", "--record", trace)
        tuples = self.corpus.sentences * repeat * TUPLES_PER_SENTENCE
        return figures | {"trace bytes a tuple": trace.stat().st_size / tuples}

    def peer(self, name: str, command: Sequence[object], corpus: Corpus, repeat: int) -> Finished:
        done = execute(*command, corpus.path, repeat)
        tuples, total, *seconds = re.findall(r"^\d+ \d+(?: [\d.E-]+)?$", done.output, re.MULTILINE)[-1].split()
        require((int(tuples), int(total)), (corpus.words(repeat), corpus.sum_of_running_counts(repeat)), name)
        is_self_timed = bool(seconds) and corpus is self.corpus
        return Finished(done.output, float(seconds[0]), done.peak_megabytes) if is_self_timed else done

    def peer_rate(self, name: str, command: Sequence[object], repeat: int) -> dict[str, float]:
        done = self.peer(name, command, self.corpus, repeat)
        return {name: self.corpus.sentences * repeat / done.seconds, f"{name} MB": done.peak_megabytes}

    def verdict(self) -> dict[str, float]:
        return {"verdict s": execute(self.binary, "test", self.five.scenario(1, acking=True)).seconds}

    def storm_verdict(self) -> dict[str, float]:
        return {"storm verdict s": self.peer("Storm", java("Storm", self.folder), self.five, 1).seconds}

    def wide(self, components: int) -> dict[str, float]:
        rows = 2000
        scenario = wide_scenario(self.folder, components, rows)
        done = execute(self.binary, "run", scenario, "--format=json")
        executed = sum(it["executed"] for it in json.loads(done.output)["components"].values())
        require(executed, rows * (components - 1), scenario.name)
        planned = execute(self.binary, "plan", scenario, "--format=json")
        return {
            f"run {components} s": done.seconds,
            f"plan {components} s": planned.seconds,
            f"layout {components} s": seconds_to_draw(self.binary, scenario),
        }


def seconds_to_draw(binary: Path, scenario: Path) -> float:
    """From starting the debugger in a pseudo-terminal to its first screen."""
    began = time.perf_counter()
    child, terminal = pty.fork()
    if child == 0:
        termios.tcsetwinsize(0, (50, 200))
        os.execve(binary, [str(binary), str(scenario)], {"TERM": "xterm-256color"})
    screen = b""
    while b"PAUSED" not in screen:
        screen += os.read(terminal, 1 << 16)
    seconds = time.perf_counter() - began
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(terminal)
    return seconds


def java(peer: str, scratch: Path) -> list[object]:
    build = HERE / "java" / "target" / peer
    classpath = f"{build / 'classes'}:{(build / 'classpath').read_text()}"
    options = ["-XX:+UseParallelGC", "-Xms2g", "-Xmx2g", f"-Djava.io.tmpdir={scratch}"]
    return [*ON_LOOPBACK, "java", *options, "-cp", classpath, f"bench.{peer}WordCount"]


def contenders(bench: Bench, with_jvms: bool) -> list[Callable[[], dict[str, float]]]:
    peers = HERE / "rust" / "target" / "release" / "stormglass-bench-peers"
    races: list[Callable[[], dict[str, float]]] = [
        lambda: bench.peer_rate("loop", [peers, "loop"], 500),
        lambda: bench.peer_rate("timely", [peers, "timely"], 500),
        lambda: bench.stormglass("unacked", 500, False, "--threads=2"),
        lambda: bench.stormglass("acked", 500, True, "--threads=2"),
        lambda: bench.stormglass("acked, a tenth", 50, True, "--threads=2"),
        lambda: bench.stormglass("digested", 500, True, "--threads=2", "--digest"),
        lambda: bench.recorded(500),
        lambda: bench.stormglass("scripted split", 20, True, "--threads=2", split=SCRIPTED_SPLIT),
        lambda: bench.stormglass("seeded", 20, True, "--seed=0"),
        lambda: bench.stormglass("seeded, no findings", 20, True, "--seed=0", "--no-findings"),
        bench.verdict,
        lambda: bench.wide(100),
        lambda: bench.wide(1000),
    ]
    if with_jvms:
        races.append(lambda: bench.peer_rate("flink", java("Flink", bench.folder), 300))
        races.append(lambda: bench.peer_rate("storm", java("Storm", bench.folder), 60))
        races.append(bench.storm_verdict)
    return races


# The measure, the two figures whose ratio it is, and its target.
RATIOS = [
    ("Without acking, against timely", "unacked", "timely", "at least 1"),
    ("Without acking, against a plain loop", "unacked", "loop", ""),
    ("With acking, against Flink", "acked", "flink", "at least 2"),
    ("With acking, against Storm", "acked", "storm", "at least 5"),
    ("With acking, against without", "acked", "unacked", "at least 0.65"),
    ("Time when recording, digests on in both", "digested", "recorded", "at most 1.1"),
    ("Seeded with findings, against threads", "seeded", "acked", "at least 0.1"),
    ("Start to verdict, Storm's time against ours", "storm verdict s", "verdict s", "at least 200"),
    ("Ten times the input: time a sentence", "acked, a tenth", "acked", "at most 1.1"),
    ("Ten times the input: memory", "acked MB", "acked, a tenth MB", "about 1"),
    ("Ten times the components: plan", "plan 1000 s", "plan 100 s", "about 10"),
    ("Ten times the components: layout", "layout 1000 s", "layout 100 s", "about 10"),
    ("Ten times the components: run", "run 1000 s", "run 100 s", "about 10"),
]


def build(with_jvms: bool, binary: Path | None) -> Path:
    execute("cargo", "build", "--release", "--locked", "--manifest-path", HERE / "rust" / "Cargo.toml")
    for peer in ["Flink", "Storm"] if with_jvms else []:
        execute("mvn", "--batch-mode", "--file", HERE / "java" / "pom.xml", "-P", peer, "compile")
    if binary is None:
        execute("cargo", "build", "--release", "--locked", "--manifest-path", ROOT / "Cargo.toml")
    return binary or ROOT / "target" / "release" / "stormglass"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--no-jvm", action="store_true", help="leave out Flink and Storm")
    parser.add_argument("--binary", type=Path, help="measure this stormglass instead of building one")
    options = parser.parse_args()
    binary = build(not options.no_jvm, options.binary)
    samples: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(binary, Path(folder))
        bench.check_counts()
        for round_number in range(options.rounds):
            print(f"round {round_number + 1} of {options.rounds}, load {os.getloadavg()[0]:.1f}", file=sys.stderr)
            for contender in contenders(bench, not options.no_jvm):
                for name, figure in contender().items():
                    samples[name].append(figure)
    medians = {name: statistics.median(figures) for name, figures in samples.items()}
    print("Sentences a second unless a unit is given: median (least, most)")
    for name, figures in samples.items():
        digits = 0 if medians[name] > 1000 else 3
        print(f"  {name:24}{medians[name]:14,.{digits}f} ({min(figures):,.{digits}f}, {max(figures):,.{digits}f})")
    print("Ratios of medians")
    for measure, ours, theirs, target in RATIOS:
        if ours in medians and theirs in medians:
            print(f"  {measure:46}{medians[ours] / medians[theirs]:10.2f}  {target}")


if __name__ == "__main__":
    main()
