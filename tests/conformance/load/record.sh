#!/bin/sh
# Runs the scenarios of this folder on a real LocalCluster, and rewrites the .json beside each.
# Takes two minutes, on a machine that is otherwise idle. Needs Linux, Maven and JDK 17.
set -eu
cd "$(dirname "$0")"
jars=$(../../jvm/jars org.apache.storm:storm-server:2.8.3)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
javac -nowarn -proc:none -classpath "$jars/*" -d "$scratch" Record.java

# The embedded ZooKeeper listens on every interface, so the JVM gets a network with loopback only.
# shellcheck disable=SC2046 # one argument for each scenario
unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' sh \
    java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir="$scratch" -classpath "$scratch:$jars/*" \
    Record $(basename -s .yaml ./*.yaml) >"$scratch/cluster.log" || { tail -n 40 "$scratch/cluster.log"; exit 1; }
