"""The programs that the benchmark runs. Each is built when it is first needed."""

import shutil
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from process import execute

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
# The first release, which the rows without a peer are measured against.
BASELINE_COMMIT = "63f0c5c"
# Storm's embedded ZooKeeper listens on every interface, so JVMs get a network with loopback only.
ON_LOOPBACK = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@dataclass(frozen=True)
class Programs:
    scratch: Path
    given_stormglass: Path | None
    given_baseline: Path | None
    given_public_trait: Path | None

    @cached_property
    def stormglass(self) -> Path:
        return self.given_stormglass or cargo_build(ROOT, ROOT / "target", "--locked") / "stormglass"

    @cached_property
    def baseline(self) -> Path:
        if self.given_baseline:
            return self.given_baseline
        source = ROOT / "target" / "bench" / BASELINE_COMMIT
        if not (source / "Cargo.toml").exists():
            archive = self.scratch / "baseline.tar"
            execute("git", "-C", ROOT, "archive", f"--output={archive}", BASELINE_COMMIT)
            shutil.unpack_archive(archive, source)
        return cargo_build(source, source / "target", "--locked") / "stormglass"

    @cached_property
    def public_trait(self) -> Path:
        flags = ["--locked", "--example=word_count"]
        return self.given_public_trait or cargo_build(ROOT, ROOT / "target", *flags) / "examples" / "word_count"

    @cached_property
    def rust_peers(self) -> Path:
        return cargo_build(HERE / "rust", HERE / "rust" / "target", "--locked") / "stormglass-bench-peers"

    @cached_property
    def flink(self) -> list[object]:
        return self.java_command("Flink")

    @cached_property
    def storm_class_path(self) -> list[str]:
        return str(self.storm[-2]).split(":")

    @cached_property
    def storm(self) -> list[object]:
        return self.java_command("Storm")

    def java_command(self, peer: str) -> list[object]:
        print(f"building the {peer} peer", file=sys.stderr)
        execute("mvn", "--batch-mode", "--file", HERE / "java" / "pom.xml", "-P", peer, "compile")
        build = HERE / "java" / "target" / peer
        classpath = f"{build / 'classes'}:{(build / 'classpath').read_text()}"
        options = ["-XX:+UseParallelGC", "-Xms2g", "-Xmx2g", f"-Djava.io.tmpdir={self.scratch}"]
        return [*ON_LOOPBACK, "java", *options, "-cp", classpath, f"bench.{peer}WordCount"]


def cargo_build(package: Path, target: Path, *flags: str) -> Path:
    """Returns the folder with the binary."""
    print(f"building {package}", file=sys.stderr)
    execute("cargo", "build", "--release", "--manifest-path", package / "Cargo.toml", "--target-dir", target, *flags)
    return target / "release"
