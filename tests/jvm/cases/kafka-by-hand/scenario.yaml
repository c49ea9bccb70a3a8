# Reasoned: an automatic commit passes a message that is still pending, and the worker's death loses it. The restarted
# consumer gets its partitions only when the dead one's session of 45 s has timed out.
topology: {main: cases.kafkabyhand.Topo, submission: kafka-by-hand, jars: [case.jar, lib/*]}
kafka:
  topics:
    jobs: {values: [[null, wash], [null, dry], {values: [null, fold], time: 20s}]}
faults:
  - {at: work, do: drop, when: input.job == "dry"}
  - {at: jobs, do: crash, time: 10s}
expect:
  - {at: work, tuples: [wash, greet, fold]}
  - {at: jobs, finding: lost-message}
  - {topic: jobs, group: hasty, lag: 0}
  - {status: drained, time: {min: 55s, max: 62s}}
