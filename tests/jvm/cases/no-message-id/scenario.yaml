# Run on Storm 2.8.3: neither ack nor fail was called, and job 3 was lost (as in pystorm/streamparse#216).
topology: {main: cases.nomessageid.Topo, jars: [case.jar, lib/*]}
until: {time: 5s}
expect:
  - {finding: missing-message-id, at: jobs}
  - {at: sink, tuples: [1, 2, 4]}
  - {at: jobs, acked: 0, failed: 0}
