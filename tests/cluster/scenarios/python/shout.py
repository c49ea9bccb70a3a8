"""A multilang bolt that emits each word in capitals."""

import json
import os
import sys
from collections.abc import Iterator
from typing import Any


def messages() -> Iterator[Any]:
    text = ""
    for line in sys.stdin:
        if line == "end\n":
            yield json.loads(text)
            text = ""
        else:
            text += line


def send(**message: object) -> None:
    print(json.dumps(message), "end", sep="\n", flush=True)


for received in messages():
    if "conf" in received:
        send(pid=os.getpid())
    elif received["stream"] == "__heartbeat":
        send(command="sync")
    else:
        shouted = [received["tuple"][0].upper()]
        send(command="emit", tuple=shouted, anchors=[received["id"]], need_task_ids=False)
        send(command="ack", id=received["id"])
