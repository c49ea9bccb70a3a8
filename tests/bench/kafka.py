#!/usr/bin/env python3
"""Measures a Kafka-to-Kafka topology: many seeds against LocalCluster with a real broker, and memory. See docs/performance.md."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from builds import HERE, ON_LOOPBACK, ROOT, cargo_build
from process import execute

RECORDS = 1000
CLIENTS = ["org.apache.storm:storm-kafka-client:2.8.3", "org.apache.kafka:kafka-clients:3.9.0"]
JARS = {
    "client": ["org.apache.storm:storm-client:2.8.3", *CLIENTS],
    "server": ["org.apache.storm:storm-server:2.8.3", *CLIENTS],
    "broker": ["org.apache.kafka:kafka_2.13:3.9.0"],
}
CRASH = f"faults: [{{at: shout, do: crash, nth: {RECORDS // 2}}}]"


def scenario(work: Path, records: int, more: str, java_options: str = "") -> Path:
    file = work / "relay.yaml"
    file.write_text(f"""
topology: {{main: Relay, jars: [classes, client/*], env: {{JDK_JAVA_OPTIONS: '{java_options}'}}}}
kafka:
  topics:
    in: {{partitions: 3, generate: {{count: {records}, values: '["k" + n, "v" + n]'}}}}
    out: {{}}
expect:
  - {{topic: out, count: {{min: {records}}}}}
  - {{topic: in, group: in, lag: 0}}
{more}
""")
    return file


def prepare(work: Path) -> None:
    for name, coordinates in JARS.items():
        (work / name).symlink_to(execute(ROOT / "tests/jvm/jars", *coordinates).output.strip())
    javac = ["javac", "-proc:none", "-nowarn", "-d", work / "classes", "-cp"]
    execute(*javac, f"{work}/server/*", *(HERE / "kafka").glob("*.java"))
    execute(*javac, f"{work}/broker/*", ROOT / "tests/conformance/kafka/LoopbackBroker.java")


def real_runs(work: Path, runs: int) -> None:
    """Prints the seconds of each. They leave out the broker's start and the cluster's end, and no worker dies."""
    java = ["java", f"-Djava.io.tmpdir={work}", "-cp"]
    command = [*java, f"{work}/classes:{work}/broker/*", "LoopbackBroker", str(work)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as broker:
        address = broker.stdout.readline().strip() if broker.stdout else ""
        for run in range(runs):
            print(execute(*java, f"{work}/classes:{work}/server/*", "RealRelay", address, f"in{run}", RECORDS).seconds)


def peak_megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), default=0)


def memory(binary: Path, work: Path, records: int) -> None:
    """The JVM would fill any heap, so it gets one that leaves little room beside the two topics."""
    heap = 96 + records * 240 // 2**20
    file = scenario(work, records, "", f"-Xmx{heap}m")
    began, peak = time.perf_counter(), 0.0
    command = [str(binary), "test", "--exec", "--timeout=30m", "--max-steps=1000000000", str(file)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=work) as run:
        while run.poll() is None:
            peak = max(peak, peak_megabytes(run.pid))
            time.sleep(0.05)
    outcome = "passed" if run.returncode == 0 else "FAILED"
    seconds = time.perf_counter() - began
    print(f"{records:,} records {outcome} in {seconds:.1f} s: {peak:.0f} MB in the engine, and a heap of {heap} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="measure this stormglass instead of building one")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--real-runs", type=int, default=3)
    parser.add_argument("--records", type=int, nargs="*", default=[250_000, 1_000_000], help="for memory")
    parser.add_argument("--real-in", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.real_in:
        real_runs(options.real_in, options.real_runs)
        return
    binary = (options.binary or cargo_build(ROOT, ROOT / "target", "--locked") / "stormglass").resolve()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        prepare(work)
        file = scenario(work, RECORDS, CRASH)
        execute(binary, "check", "--exec", file)
        print(f"load {os.getloadavg()[0]:.1f}")
        ours = execute(binary, "test", "--exec", f"--seeds={options.seeds}", file).seconds
        print(f"{options.seeds} seeds of {RECORDS:,} records with a worker's death: {ours:.1f} s", flush=True)
        if options.real_runs:
            inside = [sys.executable, __file__, f"--real-in={work}", f"--real-runs={options.real_runs}"]
            real = statistics.median(map(float, execute(*ON_LOOPBACK, *inside).output.split()))
            print(f"one run on LocalCluster: {real:.1f} s, so the seeds take as long as {ours / real:.1f}", flush=True)
        for records in options.records:
            memory(binary, work, records)


if __name__ == "__main__":
    main()
