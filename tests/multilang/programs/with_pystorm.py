"""Components on pystorm. The first argument names the class to run."""

import sys
from typing import Any

from pystorm import BatchingBolt, Bolt, Spout, TicklessBatchingBolt, Tuple


class Sentences(Spout):
    def initialize(self, storm_conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.waiting = ["my dog has fleas", "the dog ate my homework"]

    def next_tuple(self) -> None:
        if self.waiting:
            sentence = self.waiting.pop(0)
            self.emit([sentence], tup_id=sentence)

    def fail(self, tup_id: str) -> None:
        self.waiting.append(tup_id)


class Split(Bolt):
    def process(self, tup: Tuple) -> None:
        for word in tup.values.sentence.split():
            assert self.emit([word], need_task_ids=True)


class Picky(Bolt):
    def process(self, tup: Tuple) -> None:
        if "fleas" in tup.values.sentence:
            raise ValueError("no fleas here")
        self.emit(["clean"])


class Forgiving(Picky):
    exit_on_exception = False


class Ticked(BatchingBolt):
    def process_batch(self, key: None, tups: list[Tuple]) -> None:
        self.emit([len(tups)])


class Threaded(TicklessBatchingBolt):
    secs_between_batches = 0.05

    def process_batch(self, key: None, tups: list[Tuple]) -> None:
        for _ in tups:
            self.emit(["late"])


class Printing(Bolt):
    def process(self, tup: Tuple) -> None:
        print("got here", file=sys.__stdout__, flush=True)


globals()[sys.argv[1]]().run()
