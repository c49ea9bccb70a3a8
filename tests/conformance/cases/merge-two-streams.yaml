name: merge-two-streams
description: Two streams of one producer keep their names through a merge.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4]]}
bolts:
  sorter:
    inputs: [source]
    streams: {even: [v], odd: [v]}
    script: emit(if input.v % 2 == 0 { "even" } else { "odd" }, [input.v]);
  sink: {inputs: [{from: sorter, stream: even}, {from: sorter, stream: odd}]}
