#!/bin/sh
# Asks Storm and Flux what they accept. Rewrites settings.json, the verdicts in flux.tsv, and
# assets/storm/settings.json. Needs JDK 17 and Maven; starts no cluster.
set -eu
cd "$(dirname "$0")"
jars=$PWD/../../../target/submission
maven="mvn --batch-mode --quiet --file ../../cluster/pom.xml -Dstorm.version=2.8.3"
$maven -DoutputDirectory="$jars" dependency:copy-dependencies
$maven -DoutputDirectory="$jars" dependency:copy -Dartifact=org.apache.storm:flux-core:2.8.4
java -classpath "$jars/storm-client-2.8.3.jar:$jars/*:resources" Record.java
