"""Components on Storm's own Python client. The first argument names the class to run."""

import sys
from typing import Any

import storm


class Sentences(storm.Spout):
    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.waiting = ["my dog has fleas", "the dog ate my homework"]

    def nextTuple(self) -> None:
        if self.waiting:
            sentence = self.waiting.pop(0)
            storm.emit([sentence], id=sentence)

    def fail(self, id: str) -> None:
        self.waiting.append(id)


class Split(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        for word in tup.values[0].split():
            storm.emit([word])


class Forgiving(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        if "fleas" in tup.values[0]:
            raise ValueError("no fleas here")
        storm.emit(["clean"])


globals()[sys.argv[1]]().run()
