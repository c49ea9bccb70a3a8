# Reasoned from Storm's source: main's own calls get results and the server's two kinds of failure, and pass them on.
topology: {main: cases.drpc.Topo, run_main: true, jars: [case.jar, lib/*]}
config: {drpc.request.timeout.secs: 20}
expect:
  - {drpc: reverse, args: stop FAILED_REQUEST SERVER_TIMEOUT, returns: TUOEMIT_REVRES TSEUQER_DELIAF pots}
  - {status: drained}
