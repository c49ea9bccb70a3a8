#!/usr/bin/env bash
# Runs the cases on the real systems and rewrites recorded/. See docs/fidelity.md.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
    echo "usage: JAVA8_HOME=DIR $0 [all|storm|flink|jstorm] [CASE...]" >&2
    echo "Needs Linux, Maven, JDK 17 or later on PATH, and JDK 8 for flink and jstorm." >&2
    exit 2
}

case "${1:-all}" in
    all) runtimes=(storm flink jstorm) ;;
    storm | flink | jstorm) runtimes=("$1") ;;
    *) usage ;;
esac
[[ ${runtimes[*]} == storm || -x ${JAVA8_HOME:-}/bin/java ]] || usage

files=(cases/*.yaml)
if (($# > 1)); then
    files=()
    for name in "${@:2}"; do
        [[ -f cases/$name.yaml ]] || { echo "there is no cases/$name.yaml" >&2; exit 2; }
        files+=("cases/$name.yaml")
    done
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The embedded ZooKeepers listen on every interface, so each JVM gets a network with loopback only.
on_loopback() {
    unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

for runtime in "${runtimes[@]}"; do
    echo "$runtime" >&2
    build=harness/target/$runtime
    java=java
    [[ $runtime == storm ]] || java=$JAVA8_HOME/bin/java
    # shellcheck disable=SC2086 # MAVEN_FLAGS holds several words.
    mvn --batch-mode --quiet --file harness/pom.xml -P "$runtime" ${MAVEN_FLAGS:-} compile
    mapfile -t cases < <(grep -lE "^runtimes:.*\b$runtime\b" "${files[@]}")
    # JStorm cannot stop one topology in local mode, and idle ones use CPU, so it gets a few per JVM.
    per_jvm=${#cases[@]}
    [[ $runtime != jstorm ]] || per_jvm=4
    for ((first = 0; first < ${#cases[@]}; first += per_jvm)); do
        on_loopback "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx3g -Dfile.encoding=UTF-8 \
            -Djava.io.tmpdir="$scratch" -cp "$build/classes:$(cat "$build/classpath")" \
            "conformance.$runtime.Main" "${cases[@]:first:per_jvm}" >"$build/cluster.log" ||
            { echo "failed; the cluster's log is $PWD/$build/cluster.log" >&2; exit 1; }
    done
done
