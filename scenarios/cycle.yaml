name: cycle
description: A crawler feeds its own links back to the fetcher. Storm runs it, and Flink refuses it.
spouts:
  seeds:
    fields: [page, depth]
    values: [[home, 0], [blog, 0]]
bolts:
  fetch:
    parallelism: 2
    inputs:
      - seeds
      - {from: parse, stream: links}
    fields: [page, depth]
    script: emit([input.page, input.depth]);
  parse:
    inputs: [fetch]
    streams: {default: [page], links: [page, depth]}
    script: |
      emit([input.page]);
      if input.depth < 2 { emit("links", [input.page + "/next", input.depth + 1]); }
  index:
    inputs: [parse]
expect:
  - {at: index, count: 6, contains: [[home], [home/next/next], [blog/next]]}
  - {at: seeds, acked: 2, failed: 0}
  - {finding: cycle}
  - {finding: flink-refused}
