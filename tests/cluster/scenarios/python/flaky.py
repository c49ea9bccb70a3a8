"""A bolt that fails count 3 once, and dies of count 15 once. Files in the folder MARKS remember which."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def messages() -> Iterator[Any]:
    for line in sys.stdin:
        if line.strip() not in ("", "end"):
            yield json.loads(line)


def send(message: object) -> None:
    print(json.dumps(message), "end", sep="\n", flush=True)


def is_first_time(event: str) -> bool:
    mark = Path(os.environ["MARKS"]) / event
    was_seen = mark.exists()
    mark.touch()
    return not was_seen


incoming = messages()
next(incoming)
send({"pid": os.getpid()})
for message in incoming:
    if message["stream"] == "__heartbeat":
        send({"command": "sync"})
        continue
    count = message["tuple"][1]
    if count == 3 and is_first_time("failed"):
        send({"command": "fail", "id": message["id"]})
    elif count == 15 and is_first_time("died"):
        sys.exit("fifteen is too many")
    else:
        send({"command": "emit", "tuple": [count], "anchors": [message["id"]], "need_task_ids": False})
        send({"command": "ack", "id": message["id"]})
