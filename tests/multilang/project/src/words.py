"""The components of a streamparse project."""

from collections import Counter
from typing import Any

from streamparse import Bolt, Spout, Tuple


class Words(Spout):
    outputs = ("word",)

    def initialize(self, storm_conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.waiting = list(enumerate(storm_conf["words"]))

    def next_tuple(self) -> None:
        if self.waiting:
            number, word = self.waiting.pop()
            self.emit([word], tup_id=number)


class Count(Bolt):
    outputs = ("word", "count")

    def initialize(self, storm_conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.counts: Counter[str] = Counter()

    def process(self, tup: Tuple) -> None:
        self.counts[tup.values.word] += 1
        self.emit([tup.values.word, self.counts[tup.values.word]])


class Sink(Bolt):
    def process(self, tup: Tuple) -> None:
        self.log(f"{tup.values.word}: {tup.values[1]}")
