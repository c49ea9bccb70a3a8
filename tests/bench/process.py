"""Runs a program, and measures its time and peak memory."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass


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
